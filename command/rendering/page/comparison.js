import { logScale } from "./chart.js";
import { factList, launchList, titledList } from "./details.js";
import { folded, html, section, svg } from "./dom.js";
import { formatChange, formatCounter, formatSetPercent, formatSetting, typeset } from "./format.js";
import { rowFinder, searchBox } from "./search.js";
import { signOff } from "./signoff.js";
import { openingCell, plainTable, searchableTable } from "./table.js";

/**
 * As `compare --format=json` writes them.
 * @typedef {object} Judged
 * @property {string} name
 * @property {string} verdict
 * @property {boolean} fails
 * @property {boolean} open
 * @property {boolean} weak
 * @property {boolean} [newly_skipped]
 * @property {number} [kernel_ratio]
 * @property {import("./details.js").Launch[]} [launches]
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
 * @property {boolean} pass
 * @property {boolean} inconclusive
 * @property {number} threshold_percent
 * @property {number} confidence_percent
 * @property {Record<string, string>} base_setting
 * @property {Record<string, string>} new_setting
 * @property {string[]} [account]
 * @property {{ns: number, benchmark: string, replaced: string}[]} [account_entries]
 * @property {string} base
 * @property {string} new
 * @property {string} metric
 * @property {string[]} warnings
 * @property {{key: string, base: string, new: string}[]} environment
 * @property {{name: string, ratio: number, count: number}[]} families
 * @property {string} [reproduce]
 * @property {Judged[]} benchmarks
 */

const STRIP_WIDTH = 130;
// The strips reach so many thresholds either way, whatever the rows hold.
const THRESHOLDS_IN_STRIP = 4;
const LEAST_STRIP_REACH = 0.02;

/**
 * The interval, over a band that marks the threshold. What lies beyond the strip is an arrow.
 * @param {Judged} row
 * @param {number} reach the log ratio at the strip's ends
 */
function intervalStrip(
  { ratio, ratio_low: low, ratio_high: high, threshold_percent: threshold },
  reach,
) {
  if (ratio === null || low === null || high === null) return [];
  const at = (/** @type {number} */ value) =>
    (STRIP_WIDTH / 2) * (1 + Math.max(-1, Math.min(1, Math.log(value) / reach)));
  const edge = at(1 / (1 + threshold / 100));
  const strip = svg("svg", { width: STRIP_WIDTH, height: 22, "aria-hidden": "true" }, [
    svg("rect", { class: "band", x: edge, width: STRIP_WIDTH - 2 * edge, height: 22 }),
    svg("path", { class: "guide", d: `M${STRIP_WIDTH / 2} 0v22` }),
    svg("path", { class: "interval", d: `M${at(low)} 11H${at(high)}` }),
  ]);
  if (Math.abs(Math.log(ratio)) <= reach)
    strip.append(svg("circle", { class: "mark", cx: at(ratio), cy: 11, r: 3 }));
  if (at(low) === 0) strip.append(svg("path", { class: "mark", d: "M-2 11l8-5v10z" }));
  if (at(high) === STRIP_WIDTH)
    strip.append(svg("path", { class: "mark", d: `M${STRIP_WIDTH + 2} 11l-8-5v10z` }));
  return [strip];
}

/**
 * A mark for each process: the base's rings above, the new side's dots below.
 * @param {Judged} row
 */
function sampleStrip({ base_samples: base, new_samples: changed }) {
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
  return [
    svg("svg", { width: STRIP_WIDTH, height: 22, "aria-hidden": "true" }, [
      ...marks(base, { cy: 6, fill: "none", stroke: "var(--series-0)" }),
      ...marks(changed, { cy: 16, fill: "var(--series-1)", opacity: 0.8 }),
    ]),
  ];
}

/** @param {Judged} row */
function intervalText({ ratio_low: low, ratio_high: high }) {
  if (low === null || high === null) return false;
  return high >= 100 * low ? "too wide to say" : `${formatChange(low)} to ${formatChange(high)}`;
}

/**
 * @param {Judged} row
 * @param {(value: number) => string} format
 */
function judgedDetails(row, format) {
  const codeItems = (/** @type {string[]} */ lines = []) =>
    lines.map((line) => [html("code", {}, [line])]);
  return [
    factList([
      ["Interval", intervalText(row)],
      ["Threshold", formatSetPercent(row.threshold_percent)],
      ["Kernels' own time", formatChange(row.kernel_ratio)],
      ["Noise", row.weak && "assumed, for want of processes"],
      ["Base, each process", row.base_samples.map(format).join(", ")],
      ["New, each process", row.new_samples.map(format).join(", ")],
    ]),
    ...titledList("Only in the base", codeItems(row.kernels_gone)),
    ...titledList("Only on the new side", codeItems(row.kernels_new)),
    ...launchList(
      row.launches ?? [],
      row.new_samples.length ? "All that the new side ran" : "All that it ran",
    ),
  ];
}

/**
 * @param {ComparisonData} data
 * @param {string} scope
 */
function comparisonTable({ benchmarks, metric, threshold_percent: threshold }, scope) {
  const format = (/** @type {number | null | undefined} */ value) => formatCounter(metric, value);
  const reach = Math.log1p(Math.max((THRESHOLDS_IN_STRIP * threshold) / 100, LEAST_STRIP_REACH));
  const baseOf = (/** @type {Judged} */ row) => row.base_ns ?? row.base_value;
  const newOf = (/** @type {Judged} */ row) => row.new_ns ?? row.new_value;
  const toneOf = (/** @type {Judged} */ row) =>
    row.fails ? "bad" : ({ faster: "good", same: "faint" }[row.verdict] ?? "wary");
  const notesOf = (/** @type {Judged} */ { open, cause = "", note = "" }) =>
    [open ? "open: it may hide a regression" : "", cause, note].map(typeset);
  // They come worst first.
  const severity = new Map(benchmarks.map((row, index) => [row, index]));
  const find = rowFinder(benchmarks, (row) => [
    row.verdict,
    ...notesOf(row),
    ...(row.kernels_gone ?? []),
    ...(row.launches ?? []).map(({ name }) => name),
  ]);
  return searchableTable(
    find,
    [
      {
        title: "Verdict",
        kind: "lead",
        sortBy: (row) => severity.get(row),
        show: (row) => [html("span", { class: toneOf(row) }, [row.verdict])],
      },
      {
        title: "Benchmark",
        kind: "subject",
        sortBy: (row) => row.name,
        show: (row) =>
          openingCell({
            name: row.name,
            key: scope + row.name,
            notes: notesOf(row),
            details: judgedDetails(row, format),
            printed: row.fails || row.open,
          }),
      },
      {
        title: "Change",
        kind: "number",
        sortBy: (row) => row.ratio,
        show: (row) => {
          const interval = intervalText(row);
          return [
            formatChange(row.ratio),
            ...(interval ? [html("span", { class: "note" }, [interval])] : []),
          ];
        },
      },
      {
        title: `${formatChange(Math.exp(-reach))} to ${formatChange(Math.exp(reach))}`,
        kind: "picture",
        show: (row) => intervalStrip(row, reach),
      },
      { title: "Base", kind: "number", sortBy: baseOf, show: (row) => format(baseOf(row)) },
      { title: "New", kind: "number", sortBy: newOf, show: (row) => format(newOf(row)) },
      { title: "○ base, ● new", kind: "picture optional", show: sampleStrip },
    ],
    (row) => scope + row.name,
  );
}

/** @param {ComparisonData["environment"][number]} change */
function settingChange({ key, base, new: changed }) {
  const [before, after] = [base, changed].map((text) => formatSetting(key, text));
  return before === after ? [key, base, changed] : [key, before, after];
}

/**
 * @param {ComparisonData} data
 * @param {string} scope within another page, what its rows' links start with
 */
export function drawComparison(data, scope = "") {
  const changes = data.environment.map(settingChange);
  const means = data.families.map(({ name, ratio, count }) => [
    name,
    formatChange(ratio),
    String(count),
  ]);
  const legend =
    "A strip shows the interval over a band that marks the threshold; an arrow leads off its scale.";
  return [
    ...signOff(data, scope),
    ...section(
      "What differs in the environment",
      changes.length ? [plainTable(["Setting", "Base", "New"], changes)] : [],
    ),
    ...section(
      "To reproduce the worst",
      data.reproduce ? [html("code", {}, [data.reproduce])] : [],
    ),
    ...section("Benchmarks, worst first", [
      ...(means.length
        ? [
            folded("Geometric mean by family", false, [
              plainTable(["Family", "Change", "Benchmarks"], means),
            ]),
          ]
        : []),
      ...(scope ? [] : [searchBox("names, verdicts, causes and kernels")]),
      html("p", { class: "note" }, [legend]),
      comparisonTable(data, scope),
    ]),
  ];
}
