import { logScale } from "./chart.js";
import { folded, heading, html, section, svg } from "./dom.js";
import { formatChange, formatMetric, formatTime } from "./format.js";
import { plainTable, searchableTable, withNotes } from "./table.js";

/**
 * As `compare --format=json` writes them.
 * @typedef {object} Judged
 * @property {string} name
 * @property {string} verdict
 * @property {boolean} fails
 * @property {boolean} open
 * @property {number | null} base_ns
 * @property {number | null} new_ns
 * @property {number | null} [base_value]
 * @property {number | null} [new_value]
 * @property {number | null} ratio
 * @property {number | null} ratio_low
 * @property {number | null} ratio_high
 * @property {number} threshold_percent
 * @property {number[]} base_samples
 * @property {number[]} new_samples
 * @property {string} [note]
 * @property {string} [cause]
 * @property {string[]} [kernels_gone]
 * @property {string[]} [kernels_new]
 *
 * @typedef {object} ComparisonData
 * @property {string} summary
 * @property {string} evidence
 * @property {string[]} caveats
 * @property {string[]} [account]
 * @property {string} base
 * @property {string} new
 * @property {string} metric
 * @property {string[]} warnings
 * @property {{key: string, base: string, new: string}[]} environment
 * @property {{name: string, ratio: number, count: number}[]} families
 * @property {string} [reproduce]
 * @property {Judged[]} benchmarks
 */

const STRIP_WIDTH = 150;

/**
 * The interval, over a band that marks the threshold. All rows share one scale.
 * @param {Judged} row
 * @param {number} widest the log ratio at the strip's ends
 */
function intervalStrip(
  { ratio, ratio_low: low, ratio_high: high, threshold_percent: threshold },
  widest,
) {
  if (ratio === null || low === null || high === null) return [];
  const at = (/** @type {number} */ value) =>
    (STRIP_WIDTH / 2) * (1 + Math.max(-1, Math.min(1, Math.log(value) / widest)));
  const edge = at(1 / (1 + threshold / 100));
  const tip = `${formatChange(ratio)}, from ${formatChange(low)} to ${formatChange(high)}\nThe band is the threshold, ${Number(threshold.toPrecision(6))}%.`;
  return [
    svg("svg", { width: STRIP_WIDTH, height: 22, "data-tip": tip }, [
      svg("rect", { class: "band", x: edge, width: STRIP_WIDTH - 2 * edge, height: 22 }),
      svg("path", { class: "guide", d: `M${STRIP_WIDTH / 2} 0v22` }),
      svg("path", { d: `M${at(low)} 11H${at(high)}`, stroke: "currentColor", "stroke-width": 2 }),
      svg("circle", { cx: at(ratio), cy: 11, r: 3.5, fill: "currentColor" }),
    ]),
  ];
}

/**
 * A mark for each process: the base's rings above, the new side's dots below.
 * @param {Judged} row
 * @param {(value: number) => string} format
 */
function sampleStrip({ base_samples: base, new_samples: changed }, format) {
  const positive = [...base, ...changed].filter((value) => value > 0);
  if (!positive.length) return [];
  const { at } = logScale(positive, 0, STRIP_WIDTH);
  const marks = (
    /** @type {number[]} */ values,
    /** @type {import("./dom.js").Attributes} */ look,
  ) =>
    values
      .filter((value) => value > 0)
      .map((value) => svg("circle", { cx: at(value), r: 3, ...look }));
  const tip = `base: ${base.map(format).join(", ")}\nnew: ${changed.map(format).join(", ")}`;
  return [
    svg("svg", { width: STRIP_WIDTH, height: 22, "data-tip": tip }, [
      ...marks(base, { cy: 6, fill: "none", stroke: "var(--series-0)" }),
      ...marks(changed, { cy: 16, fill: "var(--series-1)", opacity: 0.8 }),
    ]),
  ];
}

/** @param {ComparisonData} data */
function comparisonTable({ benchmarks, metric }) {
  const format = metric === "real_time" || metric === "cpu_time" ? formatTime : formatMetric;
  const largest = benchmarks.reduce(
    (most, { ratio }) => Math.max(most, Math.abs(Math.log(ratio ?? 1))),
    0.1,
  );
  const widest = Math.min(1.3 * largest, Math.log(4));
  const baseOf = (/** @type {Judged} */ row) => row.base_ns ?? row.base_value;
  const newOf = (/** @type {Judged} */ row) => row.new_ns ?? row.new_value;
  const toneOf = (/** @type {Judged} */ row) =>
    row.fails ? "bad" : ({ faster: "good", same: "faint" }[row.verdict] ?? "");
  return searchableTable(benchmarks, [
    {
      title: "Verdict",
      sortBy: (row) => row.verdict,
      show: (row) => [html("span", { class: toneOf(row) }, [row.verdict])],
    },
    {
      title: "Change",
      kind: "number",
      sortBy: (row) => row.ratio,
      show: (row) => formatChange(row.ratio),
    },
    {
      title: "Benchmark",
      kind: "name",
      sortBy: (row) => row.name,
      show: ({ name, open, note, cause, kernels_gone: gone = [], kernels_new: added = [] }) =>
        withNotes(name, [
          open ? "open: it may hide a regression" : undefined,
          cause,
          note,
          ...gone.map((kernel) => `− ${kernel}`),
          ...added.map((kernel) => `+ ${kernel}`),
        ]),
    },
    { title: "Interval", show: (row) => intervalStrip(row, widest) },
    { title: "Base", kind: "number", sortBy: baseOf, show: (row) => format(baseOf(row)) },
    { title: "New", kind: "number", sortBy: newOf, show: (row) => format(newOf(row)) },
    { title: "Processes: ○ base, ● new", show: (row) => sampleStrip(row, format) },
  ]);
}

/** @param {ComparisonData} data */
export function drawComparison(data) {
  const changes = data.environment.map((change) => [change.key, change.base, change.new]);
  const means = data.families.map(({ name, ratio, count }) => [
    name,
    formatChange(ratio),
    String(count),
  ]);
  return [
    ...heading(
      data.summary,
      `${data.metric} of ${data.new} against ${data.base}. ${data.evidence} ${data.caveats.join(" ")}`,
      data.warnings,
    ),
    ...section(
      "Where the device time went",
      data.account
        ? [
            plainTable(
              ["Change"],
              data.account.map((line) => [line]),
            ),
          ]
        : [],
    ),
    ...section(
      "What differs in the environment",
      changes.length ? [plainTable(["Setting", "Base", "New"], changes)] : [],
    ),
    ...section("Benchmarks, worst first", [
      folded("Geometric mean by family", false, () =>
        plainTable(["Family", "Change", "Benchmarks"], means),
      ),
      comparisonTable(data),
    ]),
    ...section(
      "To reproduce the worst",
      data.reproduce ? [html("p", { class: "code" }, [data.reproduce])] : [],
    ),
  ];
}
