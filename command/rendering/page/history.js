import { logScale } from "./chart.js";
import { titledList } from "./details.js";
import { bullets, folded, heading, section, svg } from "./dom.js";
import { formatChange, formatSetting, formatTime, typeset } from "./format.js";
import { rowFinder, searchBox } from "./search.js";
import { numberColumn, plainTable, rowLink, searchableTable, subjectColumn } from "./table.js";

/**
 * @typedef {{run: number, ratio: number, gradual: boolean, last_run_alone: boolean}} Shift
 * @typedef {{name: string, first_run: number, values: (number | null)[], shifts: Shift[], failed_runs: number[], could_miss: number | null, lapse?: string}} Tracked
 * @typedef {{label: string, date: string, changes: string}} PastRun
 * @typedef {{files: number, runs: PastRun[], findings: string[], benchmarks: Tracked[]}} HistoryData
 */

const TREND = { width: 280, height: 44 };
// With more runs than this, only the shifts get a dot of their own.
const MOST_DOTS = 40;

/**
 * @param {Tracked} row
 * @param {PastRun[]} runs
 */
function trendLine({ values, shifts, failed_runs: failed }, runs) {
  const known = values.flatMap((value, run) => (value && value > 0 ? [{ run, value }] : []));
  if (!known.length) return [];
  // At least ten percent either way, so that noise does not look like a change.
  const up = logScale(
    [...known.map(({ value }) => value), known[0].value * 1.1, known[0].value / 1.1],
    TREND.height,
    0,
  );
  const across = (/** @type {number} */ run) => (run / (runs.length - 1 || 1)) * TREND.width;
  const line = svg("polyline", {
    points: known.map(({ run, value }) => `${across(run)},${up.at(value)}`).join(" "),
    fill: "none",
    stroke: "var(--series-0)",
    "stroke-width": 1.5,
  });
  const dots = known.flatMap(({ run, value }) => {
    const shifted = shifts.some((shift) => shift.run === run);
    if (!shifted && runs.length > MOST_DOTS) return [];
    const dot = svg("circle", {
      cx: across(run),
      cy: up.at(value),
      r: shifted ? 5 : 2.5,
      fill: shifted ? "var(--series-1)" : "var(--series-0)",
      class: "point",
      "data-tip": [runs[run].label, formatTime(value), runs[run].changes]
        .filter(Boolean)
        .join("\n"),
    });
    return [
      shifted && svg("path", { class: "guide", d: `M${across(run)} 0v${TREND.height}` }),
      dot,
    ];
  });
  const crosses = failed.map((run) =>
    svg("path", {
      d: `M${across(run) - 4} ${TREND.height / 2 - 4}l8 8m0 -8l-8 8`,
      class: "point",
      stroke: "var(--fail)",
      "stroke-width": 2,
      "data-tip": `${runs[run].label}\nfailed`,
    }),
  );
  const viewBox = `0 0 ${TREND.width} ${TREND.height}`;
  return svg("svg", { viewBox, width: TREND.width, "aria-hidden": "true" }, [line, dots, crosses]);
}

/** @param {Tracked} row */
function endsOf({ values, lapse }) {
  if (lapse) return { last: null, ratio: null };
  const known = values.flatMap((value) => (value ? [value] : []));
  return {
    last: known.at(-1),
    ratio: known.length > 1 ? known[known.length - 1] / known[0] : null,
  };
}

/** @param {HistoryData} data */
export function drawHistory({ files, runs, findings, benchmarks }) {
  const runsOf = (/** @type {Tracked} */ { first_run: first, values }) =>
    runs.slice(first, first + values.length);
  const worstShift = (/** @type {Tracked} */ row) =>
    row.lapse ? Number.MAX_VALUE : Math.max(0, ...row.shifts.map(({ ratio }) => ratio));
  const notesOf = (/** @type {Tracked} */ row) => [
    row.lapse,
    ...row.shifts.map(({ run, ratio, gradual, last_run_alone: alone }) => {
      const { label, changes } = runs[row.first_run + run];
      return `${gradual ? "crept" : "shifted"} ${formatChange(ratio)} at ${label}${changes ? ` (${changes})` : ""}${alone ? ", in the last run alone" : ""}`;
    }),
  ];
  const timesOf = (/** @type {Tracked} */ row) =>
    runsOf(row).flatMap(({ label }, run) => {
      const result = row.failed_runs.includes(run) ? "failed" : formatTime(row.values[run]);
      return result ? [`${label}: ${result}`] : [];
    });
  const worstFirst = benchmarks.toSorted((one, other) => worstShift(other) - worstShift(one));
  const table = searchableTable(rowFinder(worstFirst, notesOf), [
    subjectColumn("Benchmark", notesOf, (row) => titledList("Times", [timesOf(row).join("\n")])),
    numberColumn("First to last", (row) => endsOf(row).ratio, formatChange),
    numberColumn("Could have missed", (row) => row.could_miss, formatChange),
    numberColumn("Latest", (row) => endsOf(row).last, formatTime),
    { title: "Over the runs", kind: "picture", show: (row) => trendLine(row, runsOf(row)) },
  ]);
  const longestFirst = benchmarks
    .map(({ name }) => name)
    .sort((one, other) => other.length - one.length);
  /** @param {string} finding which may start with a benchmark's name */
  const linked = (finding) => {
    const name = longestFirst.find((each) => finding.startsWith(`${each} `));
    return name ? [rowLink(name), typeset(finding.slice(name.length))] : typeset(finding);
  };
  const past = runs.map(({ label, date, changes }) => [
    label,
    formatSetting("date", date),
    changes,
  ]);
  return [
    heading(`History of ${files} runs`, [`${runs[0].label} to ${runs[runs.length - 1].label}`]),
    section("Findings", bullets(findings.map(linked))),
    folded("Runs", runs.length <= 8, plainTable(["Run", "Date", "What changed"], past)),
    section("Benchmarks, failing and shifted first", [searchBox("names and shifts"), table]),
  ];
}
