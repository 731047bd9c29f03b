import { barChart, logChart, logScale } from "./chart.js";
import { groupBy, html } from "./dom.js";
import { formatAxisValue, formatPercent, formatTime } from "./format.js";

/**
 * @typedef {object} Benchmark
 * @property {string} name
 * @property {string} family
 * @property {string} variant
 * @property {[string, string][]} axes
 * @property {"measured" | "skipped" | "failed"} status
 * @property {string} message
 * @property {number | null} ns
 * @property {number | null} noise
 * @property {Record<string, number>} counters
 * @property {string[]} kernels
 *
 * @typedef {Benchmark & {ns: number}} Timed
 */

const CHARTS_AT_ONCE = 12;
const BARS_IN_A_CHART = 50;

/** @param {Benchmark} benchmark */
function withNoise({ ns, noise }) {
  return `${formatTime(ns)}${noise ? ` ± ${formatPercent(noise)}` : ""}`;
}

/** @param {Benchmark} benchmark */
export function tipOf(benchmark) {
  const { name, counters, kernels } = benchmark;
  const facts = Object.entries(counters).map(
    ([key, value]) => `${key} ${Number(value.toPrecision(4))}`,
  );
  return [name, withNoise(benchmark), facts.join(", "), ...kernels.slice(0, 4)]
    .filter(Boolean)
    .join("\n");
}

/** @param {[string, string][]} axes */
function describeAxes(axes) {
  return axes
    .map(([axis, value]) => `${axis} ${Number(value) ? formatAxisValue(Number(value)) : value}`)
    .join(", ");
}

/**
 * The variant, with the axes whose values are words.
 * @param {Benchmark} benchmark
 */
function seriesOf({ variant, axes }) {
  return [variant, ...axes.map(([, value]) => value).filter((value) => Number.isNaN(Number(value)))]
    .join(" ")
    .trim();
}

/**
 * The sets of benchmarks that differ in just one number, apart from their series.
 * @param {Timed[]} benchmarks
 */
function sweepsOf(benchmarks) {
  const placed = benchmarks.flatMap((benchmark) => {
    const numeric = benchmark.axes.filter(([, value]) => !Number.isNaN(Number(value)));
    return numeric
      .filter(([, value]) => Number(value) > 0)
      .map(([axis, value]) => ({
        benchmark,
        axis,
        x: Number(value),
        fixed: describeAxes(numeric.filter(([other]) => other !== axis)),
      }));
  });
  const sweeps = [...groupBy(placed, ({ axis, fixed }) => `${axis}\n${fixed}`).values()];
  const lengthOf = (/** @type {typeof placed} */ sweep) => new Set(sweep.map(({ x }) => x)).size;
  // A sweep of two points is worth a chart only if it shows something that no other does.
  const shown = new Set();
  return sweeps
    .sort((one, other) => lengthOf(other) - lengthOf(one))
    .filter((sweep) => {
      const length = lengthOf(sweep);
      if (length < 2 || (length === 2 && sweep.every(({ benchmark }) => shown.has(benchmark))))
        return false;
      for (const { benchmark } of sweep) shown.add(benchmark);
      return true;
    });
}

/**
 * @param {ReturnType<typeof sweepsOf>[number]} sweep
 * @param {string[]} styles the family's series, so that each looks the same in every chart
 */
function sweepChart(sweep, styles) {
  sweep.sort((one, other) => one.x - other.x);
  const lines = [...groupBy(sweep, ({ benchmark }) => seriesOf(benchmark))].map(
    ([label, members]) => ({
      label,
      style: styles.indexOf(label),
      points: members.map(({ benchmark, x }) => ({
        x,
        y: benchmark.ns,
        noise: benchmark.noise ?? 0,
        tip: tipOf(benchmark),
      })),
    }),
  );
  const { axis, fixed, benchmark } = sweep[0];
  return logChart([benchmark.family, fixed].filter(Boolean).join(": "), lines, {
    x: { title: axis, format: formatAxisValue, ticks: sweep.map(({ x }) => x) },
    y: { title: "time", format: formatTime },
  });
}

/** @param {Timed[]} benchmarks */
function singlesChart(benchmarks) {
  const scale = logScale(
    benchmarks.flatMap(({ ns }) => [ns, ns / 2]),
    0,
    1,
  );
  return barChart(
    "Time, on a log scale",
    benchmarks.map((benchmark) => ({
      label:
        [benchmark.variant, describeAxes(benchmark.axes)].filter(Boolean).join(": ") ||
        benchmark.family,
      from: 0,
      to: scale.at(benchmark.ns),
      text: withNoise(benchmark),
      tip: tipOf(benchmark),
    })),
  );
}

/**
 * A chart for each sweep, and bars for the benchmarks that are in none.
 * @param {Timed[]} benchmarks
 */
export function familyCharts(benchmarks) {
  const sweeps = sweepsOf(benchmarks);
  const swept = new Set(sweeps.flat().map(({ benchmark }) => benchmark));
  const styles = [...new Set([...swept].map(seriesOf))];
  const waiting = sweeps.map((sweep) => () => sweepChart(sweep, styles));
  const singles = benchmarks.filter((benchmark) => !swept.has(benchmark));
  for (let first = 0; first < singles.length; first += BARS_IN_A_CHART) {
    waiting.push(() => singlesChart(singles.slice(first, first + BARS_IN_A_CHART)));
  }
  const charts = html("div", { class: "charts" });
  const more = html("button", {}, ["More charts"]);
  const drawSome = () => {
    charts.append(...waiting.splice(0, CHARTS_AT_ONCE).map((draw) => draw()));
    more.hidden = waiting.length === 0;
  };
  more.addEventListener("click", drawSome);
  drawSome();
  return html("div", {}, [charts, more]);
}
