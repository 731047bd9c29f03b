import { logChart } from "./chart.js";
import { tipOf } from "./families.js";
import { formatMetric, formatPercent } from "./format.js";

// The bandwidth is measured in each process, so a roof this near the slope is on it.
const ON_THE_SLOPE = 0.97;

/** @param {import("./families.js").Timed} benchmark */
function rooflinePoint(benchmark) {
  const {
    flops_per_second: rate,
    bytes_per_second: traffic,
    roofline_share: share,
  } = benchmark.counters;
  return {
    x: rate / traffic,
    y: rate,
    limit: rate / share,
    noise: 0,
    tip: `${tipOf(benchmark)}\n${formatPercent(share)} of its limit`,
    row: benchmark.name,
    type: benchmark.axes.find(([axis]) => axis === "type")?.[1],
  };
}

/**
 * The slope that memory sets, and a level roof for each precision that bounds a result.
 * @param {ReturnType<typeof rooflinePoint>[]} points
 * @param {number} bandwidth
 * @returns {import("./chart.js").Guide[]}
 */
function roofsOver(points, bandwidth) {
  const intensities = points.map(({ x }) => x).sort((a, b) => a - b);
  const bounded = points.filter(({ x, limit }) => limit < ON_THE_SLOPE * x * bandwidth);
  /** @type {import("./chart.js").Guide[]} */
  const roofs = [...Map.groupBy(bounded, ({ limit }) => limit.toPrecision(3)).values()].map(
    (under) => {
      const peak = under[0].limit;
      const types = [...new Set(under.flatMap(({ type }) => type ?? []))].join(", ");
      return {
        from: [peak / bandwidth, peak],
        to: [intensities[intensities.length - 1], peak],
        label: `${types} ${formatMetric(peak)}`.trim(),
      };
    },
  );
  const corners = points.map(({ limit }) => limit / bandwidth).sort((a, b) => a - b);
  // There is room on the left for the roofs' labels.
  const [first, last] = [corners[0] / (roofs.length ? 4 : 1.5), corners[corners.length - 1]];
  return [{ from: [first, first * bandwidth], to: [last, last * bandwidth] }, ...roofs];
}

/**
 * @param {import("./families.js").Timed[]} timed
 * @param {number} bandwidth the card's, in bytes a second
 * @returns {import("./families.js").Chart[]}
 */
export function rooflineCharts(timed, bandwidth) {
  const rated = timed.filter(
    ({ counters: c }) => c.flops_per_second > 0 && c.bytes_per_second > 0 && c.roofline_share > 0,
  );
  if (!(bandwidth > 0)) return [];
  return [...Map.groupBy(rated, ({ family }) => family)].map(([family, members]) => ({
    caption: `${family} roofline: FLOP/s, each joined to its own limit (dashed)`,
    members,
    draw: (caption) => {
      const lines = [...Map.groupBy(members, ({ variant }) => variant)].map(
        ([label, own], style) => ({
          label,
          style,
          points: own.map(rooflinePoint),
        }),
      );
      return logChart(caption, lines, {
        x: { title: "FLOP per byte", format: formatMetric },
        y: { title: "FLOP/s", format: formatMetric },
        scatter: true,
        guides: roofsOver(
          lines.flatMap(({ points }) => points),
          bandwidth,
        ),
      });
    },
  }));
}
