import { addressOf } from "./address.js";
import { factList, launchList, titledList } from "./details.js";
import { bullets, folded, heading, html, section, warningLines } from "./dom.js";
import { familyCharts, linkVariants } from "./families.js";
import {
  LIBRARY_TITLES,
  formatCounter,
  formatPercent,
  formatRatio,
  formatSetting,
  formatTime,
  typeset,
  withGroupedDigits,
} from "./format.js";
import { rooflineCharts } from "./roofline.js";
import { chartFold } from "./run_charts.js";
import { onSearch, rowFinder, searchBox } from "./search.js";
import { numberColumn, plainTable, rowLink, searchableTable, subjectColumn } from "./table.js";

/**
 * @typedef {import("./families.js").Benchmark} Result
 * @typedef {{text: string, benchmark: string, family: string}} Finding
 * @typedef {object} RunData
 * @property {string} label
 * @property {Record<string, string>} environment
 * @property {string[]} warnings
 * @property {Finding[]} findings
 * @property {Result[]} benchmarks
 */

// Past these, charts are drawn on request, so that the page opens at once.
const MOST_OPEN_FAMILIES = 20;
const MOST_CHARTED_AT_ONCE = 1500;
const MOST_LINKED_FAMILIES = 40;
const MOST_LISTED_VARIANTS = 20;
const STATUS_BY_SEVERITY = ["failed", "skipped", "measured"];

/** @param {Result} row */
function resultDetails({ name, ns, counters, launches, variants = [] }) {
  const others = variants.filter((other) => other.name !== name).slice(0, MOST_LISTED_VARIANTS);
  const ratios = others.map((other) => {
    const ratio = other.ns / Number(ns);
    const compared =
      ratio < 1 ? `${formatRatio(1 / ratio)} as fast` : `${formatRatio(ratio)} as long`;
    return `${other.variant}: ${formatTime(other.ns)}, ${compared}`;
  });
  return [
    factList(Object.entries(counters).map(([key, value]) => [key, formatCounter(key, value)])),
    ...titledList("Other variants", ratios),
    ...launchList(launches),
  ];
}

/** @param {Result} row */
function notesOfResult({ message, noise, counters }) {
  // Less than this is the noise of the limit, which is measured too.
  const isBeyondLimit = Number(counters.roofline_share) > 1.05;
  return [
    message,
    isBeyondLimit
      ? "over the limit, which counts every byte as read from memory: some stayed in L2, or the algorithm saves operations"
      : undefined,
    Number(noise) > 1
      ? "its noise is larger than its time: some of its samples or processes took many times as long"
      : undefined,
  ];
}

/** @param {(query: string) => Result[]} find */
function runTable(find) {
  const benchmarks = find("");
  /** @type {import("./table.js").Column<Result>[]} */
  const columns = [
    subjectColumn("Benchmark", notesOfResult, resultDetails),
    numberColumn("Time", ({ ns }) => ns, formatTime),
    numberColumn("Noise", ({ noise }) => noise || null, formatPercent),
  ];
  if (benchmarks.some(({ status }) => status !== "measured")) {
    columns.unshift({
      title: "Status",
      kind: "lead",
      sortBy: ({ status }) => STATUS_BY_SEVERITY.indexOf(status),
      show: ({ status }) =>
        status !== "measured" &&
        html("span", { class: status === "failed" ? "bad" : "wary" }, status),
    });
  }
  const titles = {
    flops_per_second: "Arithmetic",
    bytes_per_second: "Traffic",
    items_per_second: "Items",
    roofline_share: "Of its limit",
  };
  for (const [key, title] of Object.entries(titles)) {
    const format = formatCounter.bind(null, key);
    if (benchmarks.some(({ counters }) => key in counters))
      columns.push(numberColumn(title, ({ counters }) => counters[key], format));
  }
  return searchableTable(find, columns);
}

/** @param {RunData} data */
function chartFolds({ environment, findings, benchmarks }) {
  const timed = /** @type {import("./families.js").Timed[]} */ (
    benchmarks.filter(({ ns }) => ns !== null && ns > 0)
  );
  linkVariants(timed);
  const sizes = Map.groupBy(timed, ({ family }) => family);
  // A family of one has nothing to chart by itself.
  const families = Map.groupBy(timed, ({ family }) =>
    sizes.get(family)?.length === 1 ? "Single benchmarks" : family,
  );
  const open = families.size <= MOST_OPEN_FAMILIES && timed.length <= MOST_CHARTED_AT_ONCE;
  const folds = [...families].map(([title, members], index) => {
    const said = findings
      .filter(({ family }) => family && family === title)
      .map(({ text }) => withGroupedDigits(typeset(text)));
    return { title, ...chartFold(title, open || index === 0, familyCharts(members), said) };
  });
  const rooflines = rooflineCharts(timed, Number(environment.read_bandwidth_bytes_per_second));
  if (rooflines.length)
    folds.push({ title: "Rooflines", ...chartFold("Rooflines", open, rooflines) });
  for (const { title, fold } of folds) fold.id = `Charts/${title}`;
  return folds;
}

/**
 * Links that go when the search hides their part.
 * @param {{title: string, fold: HTMLElement}[]} parts
 */
function contentsOf(parts) {
  const links = parts.map(({ title, fold }) => {
    const link = html("a", { href: addressOf({ at: fold.id }) }, title);
    onSearch(() => (link.hidden = fold.hidden));
    return link;
  });
  return html("nav", { "aria-label": "Contents" }, links);
}

/**
 * A run's file, date and versions.
 * @param {{label: string, environment: Record<string, string>}} data
 */
export function aboutRun({ label, environment }) {
  const versions = { driver_version: "driver", ...LIBRARY_TITLES };
  const about = Object.entries(versions).flatMap(([key, name]) =>
    environment[key] ? [`${name} ${environment[key]}`] : [],
  );
  const date = formatSetting("date", environment.date ?? "");
  return [label, date, ...about].filter(Boolean).join(" · ");
}

/** @param {Record<string, string>} environment */
export function environmentFold(environment) {
  const settings = Object.entries(environment).map(([key, text]) => [
    key,
    formatSetting(key, text),
  ]);
  const fold = folded("Environment", false, [plainTable(["Setting", "Value"], settings)]);
  fold.id = "Environment";
  return fold;
}

/** @param {RunData} data */
export function drawRun(data) {
  const find = rowFinder(data.benchmarks, ({ status, message, launches }) => [
    status,
    message,
    ...launches.map(({ name }) => name),
  ]);
  const folds = chartFolds(data);
  const leading = data.findings
    .filter(({ family }) => !family)
    .map(({ benchmark, text }) =>
      benchmark ? [rowLink(benchmark), ` ${typeset(text)}`] : typeset(text),
    );
  const findings = section("Findings", bullets(leading));
  const charts = section(
    "Charts",
    folds.map(({ fold }) => fold),
  );
  const table = section("Benchmarks", runTable(find));
  const environment = environmentFold(data.environment);

  onSearch((query) => {
    const found = query ? new Set(find(query)) : undefined;
    for (const { narrow } of folds) narrow(query, found);
    findings.hidden = Boolean(query);
    // The rows that were found come straight under the search.
    if (query) table.after(charts);
    else table.before(charts);
  });
  const charted = folds.length > MOST_LINKED_FAMILIES ? [{ title: "Charts", fold: charts }] : folds;
  const contents = contentsOf([
    { title: "Findings", fold: findings },
    { title: "All benchmarks", fold: table },
    { title: "Environment", fold: environment },
    ...charted,
  ]);
  return [
    heading(data.environment.gpu_name ?? data.label, [aboutRun(data)]),
    ...warningLines(data.warnings),
    html("div", { class: "toolbar" }, [searchBox("names, kernels, statuses and captions")]),
    contents,
    findings,
    charts,
    table,
    environment,
  ];
}
