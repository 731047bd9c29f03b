import { barChart, logChart, logScale } from "./chart.js";
import { formatAxisValue, formatPercent, formatRatio, formatTime } from "./format.js";
import { rowLink } from "./table.js";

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
 * @property {import("./details.js").Launch[]} launches
 * @property {Timed[]} [variants] all that ran its shape, fastest first, if there are several
 *
 * @typedef {Benchmark & {ns: number}} Timed
 * @typedef {{caption: string, members: Timed[], draw: (caption: string) => HTMLElement, figure?: HTMLElement}} Chart
 */

const BARS_IN_A_CHART = 50;
// More variants than this without any axis are a list of different calls, and no rivals.
const MOST_RIVALS_WITHOUT_AXES = 4;

const COLD_START_PHASES = [
  "process_start",
  "driver_start",
  "context",
  "first_malloc",
  "first_launch",
  "cublas_create",
  "cublas_first_call",
  "cufft_create",
  "cufft_first_call",
  "cudnn_create",
  "cudnn_query",
  "cudnn_first_call",
];

/** @param {Timed[]} timed */
export function linkVariants(timed) {
  for (const rivals of Map.groupBy(timed, ({ family, axes }) => `${family}/${axes}`).values()) {
    const variants = new Set(rivals.map(({ variant }) => variant)).size;
    if (variants < 2 || (!rivals[0].axes.length && variants > MOST_RIVALS_WITHOUT_AXES)) continue;
    rivals.sort((one, other) => one.ns - other.ns);
    for (const each of rivals) each.variants = rivals;
  }
}

/** @param {Timed} benchmark */
function timeAndRatio({ ns, noise, variant, variants }) {
  const fastest = variants?.[0];
  const isSlower = fastest && fastest.variant !== variant;
  const ratio = isSlower ? `, ${formatRatio(ns / fastest.ns)} ${fastest.variant}` : "";
  return `${formatTime(ns)}${noise && noise >= 0.0005 ? ` ± ${formatPercent(noise)}` : ""}${ratio}`;
}

/** @param {Timed} benchmark */
export function tipOf(benchmark) {
  return `${benchmark.name}\n${timeAndRatio(benchmark)}`;
}

/** @param {[string, string][]} axes */
function describeAxes(axes) {
  return axes.map(([axis, value]) => `${axis} ${formatAxisValue(value)}`).join(", ");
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
  const sweeps = [...Map.groupBy(placed, ({ axis, fixed }) => `${axis}\n${fixed}`).values()];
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
 * A line's time over that of the variant that is most often the fastest of its shapes.
 * @param {Timed[]} line
 * @param {Map<string, Timed[]>} wins the chart's benchmarks, by their fastest variant
 */
function ratioToBest(line, wins) {
  const winsOf = (/** @type {string} */ variant) => wins.get(variant)?.length ?? 0;
  const [best] = [
    ...new Set(line.flatMap(({ variants = [] }) => variants.map((each) => each.variant))),
  ].sort((one, other) => winsOf(other) - winsOf(one) || one.localeCompare(other));
  if (best === undefined || best === line[0].variant) return "";
  const ratios = line
    .flatMap(({ ns, variants }) => {
      const rival = variants?.find(({ variant }) => variant === best);
      return rival ? [ns / rival.ns] : [];
    })
    .sort((a, b) => a - b);
  const ends = new Set(
    [ratios[0], ratios[ratios.length - 1]].map((ratio) => formatRatio(ratio, 2)),
  );
  return `: ${[...ends].join(" to ")} ${best}`;
}

/**
 * @param {ReturnType<typeof sweepsOf>[number]} sweep
 * @param {string[]} styles the family's series, so that each looks the same in every chart
 * @returns {Chart}
 */
function sweepChart(sweep, styles) {
  const { axis, fixed, benchmark: first } = sweep.sort((one, other) => one.x - other.x)[0];
  const members = sweep.map(({ benchmark }) => benchmark);
  /** @param {string} caption */
  const draw = (caption) => {
    const wins = Map.groupBy(members, ({ variants }) => variants?.[0].variant ?? "");
    const lines = [...Map.groupBy(sweep, ({ benchmark }) => seriesOf(benchmark))].map(
      ([label, own]) => ({
        label:
          label +
          ratioToBest(
            own.map(({ benchmark }) => benchmark),
            wins,
          ),
        style: styles.indexOf(label),
        points: own.map(({ benchmark, x }) => ({
          x,
          y: benchmark.ns,
          noise: benchmark.noise ?? 0,
          tip: tipOf(benchmark),
          row: benchmark.name,
        })),
      }),
    );
    return logChart(caption, lines, {
      x: {
        title: axis === "us" ? "µs" : axis,
        format: formatAxisValue,
        ticks: sweep.map(({ x }) => x),
      },
      y: { title: "time", format: formatTime },
    });
  };
  return { caption: [first.family, fixed].filter(Boolean).join(": "), members, draw };
}

/**
 * @param {Timed[]} members
 * @returns {Chart}
 */
function singlesChart(members) {
  const scale = logScale(
    members.flatMap(({ ns }) => [ns, ns / 2]),
    0,
    1,
  );
  const oneFamily = members.every(({ family }) => family === members[0].family);
  /** @param {Timed} benchmark */
  const barOf = (benchmark) => {
    const { name, family, variant, axes, ns } = benchmark;
    const label = [!oneFamily && family, variant, describeAxes(axes)].filter(Boolean).join(": ");
    return {
      label: rowLink(name, label || name),
      from: 0,
      to: scale.at(ns),
      text: timeAndRatio(benchmark),
    };
  };
  return {
    caption: "Time, on a log scale",
    members,
    draw: (caption) => barChart(caption, members.map(barOf)),
  };
}

/**
 * @param {Timed[]} benchmarks
 * @returns {Chart[]}
 */
function coldStartTimeline(benchmarks) {
  const members = COLD_START_PHASES.flatMap((phase) =>
    benchmarks.filter(({ family, variant }) => family === "ColdStart" && variant === phase),
  );
  if (!members.length) return [];
  const total = members.reduce((sum, { ns }) => sum + ns, 0);
  let elapsed = 0;
  const bars = members.map(({ name, variant, ns }) => {
    elapsed += ns;
    return {
      label: rowLink(name, variant),
      from: (elapsed - ns) / total,
      to: elapsed / total,
      text: formatTime(ns),
    };
  });
  return [
    {
      caption: `A fresh process, phase after phase: ${formatTime(total)}`,
      members,
      draw: (caption) => barChart(caption, bars),
    },
  ];
}

/**
 * A chart for each sweep, and bars for the benchmarks that are in none.
 * @param {Timed[]} benchmarks
 */
export function familyCharts(benchmarks) {
  const sweeps = sweepsOf(benchmarks);
  const swept = new Set(sweeps.flat().map(({ benchmark }) => benchmark));
  const styles = [...new Set([...swept].map(seriesOf))];
  const charts = [
    ...coldStartTimeline(benchmarks),
    ...sweeps.map((sweep) => sweepChart(sweep, styles)),
  ];
  const singles = benchmarks.filter((benchmark) => !swept.has(benchmark));
  for (let first = 0; first < singles.length; first += BARS_IN_A_CHART)
    charts.push(singlesChart(singles.slice(first, first + BARS_IN_A_CHART)));
  return charts;
}
