import { barChart, logChart } from "./chart.js";
import { bullets, folded, groupBy, heading, html, section } from "./dom.js";
import { familyCharts, tipOf } from "./families.js";
import { formatMetric, formatPercent, formatTime } from "./format.js";
import { plainTable, searchableTable, withNotes } from "./table.js";

/**
 * @typedef {object} RunData
 * @property {string} label
 * @property {Record<string, string>} environment
 * @property {string[]} warnings
 * @property {string[]} findings
 * @property {import("./families.js").Benchmark[]} benchmarks
 */

// Past these, charts are drawn on request, so that the page opens at once.
const MOST_OPEN_FAMILIES = 20;
const MOST_CHARTED_AT_ONCE = 1500;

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

/** @param {import("./families.js").Timed[]} timed */
function coldStartTimeline(timed) {
  const phases = COLD_START_PHASES.flatMap((phase) =>
    timed.filter(({ family, variant }) => family === "ColdStart" && variant === phase),
  );
  const total = phases.reduce((sum, { ns }) => sum + ns, 0);
  let elapsed = 0;
  const bars = phases.map((phase) => {
    elapsed += phase.ns;
    return {
      label: phase.variant,
      from: (elapsed - phase.ns) / total,
      to: elapsed / total,
      text: formatTime(phase.ns),
      tip: tipOf(phase),
    };
  });
  return bars.length
    ? [barChart(`A fresh process, phase after phase: ${formatTime(total)}`, bars)]
    : [];
}

/**
 * @param {import("./families.js").Timed[]} timed
 * @param {Record<string, string>} environment
 */
function rooflines(timed, environment) {
  const bandwidth = Number(environment.read_bandwidth_bytes_per_second);
  const rated = timed.filter(
    ({ counters: c }) => c.flops_per_second > 0 && c.bytes_per_second > 0 && c.roofline_share > 0,
  );
  if (!(bandwidth > 0)) return [];
  return [...groupBy(rated, ({ family }) => family)]
    .slice(0, MOST_OPEN_FAMILIES)
    .map(([family, members]) => {
      const lines = [...groupBy(members, ({ variant }) => variant)].map(([label, own], style) => ({
        label,
        style,
        points: own.map((each) => ({
          x: each.counters.flops_per_second / each.counters.bytes_per_second,
          y: each.counters.flops_per_second,
          noise: 0,
          tip: tipOf(each),
        })),
      }));
      // The roof over a result is its rate divided by its share of the roofline.
      const peak = members.reduce(
        (most, { counters: c }) => Math.max(most, c.flops_per_second / c.roofline_share),
        0,
      );
      const intensities = lines.flatMap(({ points }) => points.map(({ x }) => x));
      const guide = [...intensities, peak / bandwidth]
        .sort((a, b) => a - b)
        .map((x) => /** @type {[number, number]} */ ([x, Math.min(peak, x * bandwidth)]));
      return logChart(`${family}: FLOP/s, under the card's limit (dashed)`, lines, {
        x: { title: "FLOP per byte", format: formatMetric },
        y: { title: "FLOP/s", format: formatMetric },
        scatter: true,
        guide,
      });
    });
}

/** @param {import("./families.js").Benchmark[]} benchmarks */
function runTable(benchmarks) {
  /** @type {import("./table.js").Column<import("./families.js").Benchmark>[]} */
  const columns = [
    {
      title: "Benchmark",
      kind: "name",
      sortBy: ({ name }) => name,
      show: (row) => withNotes(row.name, [row.message]),
    },
    {
      title: "Time",
      kind: "number",
      sortBy: ({ ns }) => ns,
      show: (row) => [
        html("span", { class: row.status === "failed" ? "bad" : "", "data-tip": tipOf(row) }, [
          row.status === "measured" ? formatTime(row.ns) : row.status,
        ]),
      ],
    },
    {
      title: "Noise",
      kind: "number",
      sortBy: ({ noise }) => noise,
      show: ({ noise }) => formatPercent(noise),
    },
  ];
  const titles = {
    flops_per_second: "FLOP/s",
    bytes_per_second: "Bytes/s",
    items_per_second: "Items/s",
    roofline_share: "Roofline",
  };
  for (const [key, title] of Object.entries(titles)) {
    if (!benchmarks.some(({ counters }) => key in counters)) continue;
    const format = key === "roofline_share" ? formatPercent : formatMetric;
    columns.push({
      title,
      kind: "number",
      sortBy: ({ counters }) => counters[key],
      show: ({ counters }) => format(counters[key]),
    });
  }
  return searchableTable(benchmarks, columns);
}

/** @param {RunData} data */
export function drawRun({ label, environment, warnings, findings, benchmarks }) {
  const timed = /** @type {import("./families.js").Timed[]} */ (
    benchmarks.filter(({ ns }) => ns !== null && ns > 0)
  );
  const sizes = groupBy(timed, ({ family }) => family);
  // A family of one has nothing to chart by itself.
  const families = groupBy(timed, ({ family }) =>
    sizes.get(family)?.length === 1 ? "Single benchmarks" : family,
  );
  const open = families.size <= MOST_OPEN_FAMILIES && timed.length <= MOST_CHARTED_AT_ONCE;
  const versions = {
    driver_version: "driver",
    cuda_runtime_version: "CUDA",
    cublas_version: "cuBLAS",
    cudnn_version: "cuDNN",
  };
  const about = Object.entries(versions).flatMap(([key, name]) =>
    environment[key] ? [`${name} ${environment[key]}`] : [],
  );
  const roofs = rooflines(timed, environment);
  return [
    ...heading(
      environment.gpu_name ?? label,
      [label, environment.date, ...about].filter(Boolean).join(" · "),
      warnings,
    ),
    folded("Environment", false, () =>
      plainTable(["Setting", "Value"], Object.entries(environment)),
    ),
    ...section("Findings", [bullets(findings)]),
    ...section("Cold start", coldStartTimeline(timed)),
    ...section(
      "Families",
      [...families].map(([family, members], index) =>
        folded(`${family} (${members.length})`, open || index === 0, () => familyCharts(members)),
      ),
    ),
    ...section("Roofline", roofs.length ? [html("div", { class: "charts" }, roofs)] : []),
    ...section("Benchmarks", [runTable(benchmarks)]),
  ];
}
