/**
 * @param {number} value
 * @param {string[]} units each a thousand times the one before
 */
function scaled(value, units) {
  const rounded = Number(value.toPrecision(3));
  const step = Math.max(
    0,
    Math.min(units.length - 1, Math.floor(Math.log10(Math.abs(rounded)) / 3)),
  );
  return `${Number((rounded / 1000 ** step).toPrecision(3))}${units[step]}`;
}

/** @param {number | null | undefined} nanoseconds */
export function formatTime(nanoseconds) {
  return typeof nanoseconds === "number" ? scaled(nanoseconds, [" ns", " µs", " ms", " s"]) : "";
}

/** @param {number | null | undefined} value */
export function formatMetric(value) {
  return typeof value === "number" ? scaled(value, ["", " k", " M", " G", " T", " P"]) : "";
}

/** @param {number | null | undefined} share */
export function formatPercent(share) {
  return share ? `${(share * 100).toFixed(1)}%` : "";
}

/** @param {number | null} ratio */
export function formatChange(ratio) {
  if (ratio === null) return "";
  if (ratio >= 10) return `${Number(ratio.toPrecision(3))}×`;
  return `${ratio < 1 ? "−" : "+"}${Math.abs((ratio - 1) * 100).toFixed(1)}%`;
}

/**
 * As --sweep takes it: 65536 is 64K.
 * @param {number} value
 */
export function formatAxisValue(value) {
  for (const [suffix, size] of Object.entries({ G: 2 ** 30, M: 2 ** 20, K: 2 ** 10 })) {
    if (value >= size && value % size === 0) return `${value / size}${suffix}`;
  }
  return value.toLocaleString("en");
}
