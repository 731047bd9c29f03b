// The first screen of a comparison: what someone needs to put their name to it.

import { barChart } from "./chart.js";
import { factList } from "./details.js";
import { breakable, bullets, heading, html, section, warningLines } from "./dom.js";
import {
  LIBRARY_TITLES,
  counted,
  formatChange,
  formatSetPercent,
  formatSetting,
  formatTime,
  shareOfBase,
  signedTime,
  typeset,
} from "./format.js";
import { rowLink } from "./table.js";

/**
 * @typedef {import("./comparison.js").ComparisonData} Comparison
 * @typedef {import("./comparison.js").Judged} Row
 */

const TRACE_TOTAL = "Trace/total";
const WALL_TOTAL = "Wall/total";
const MOST_CAUSES = 3;

/**
 * As "2 rows have errors", for each kind that has any.
 * @param {[Row[], string, string?][]} kinds each with what one does, and what several do
 * @param {(count: number) => string} subject
 */
function tally(kinds, subject) {
  return kinds.flatMap(([{ length }, one, many = one]) =>
    length ? `${subject(length)} ${length === 1 ? one : many}` : [],
  );
}

/**
 * What a PASS does not vouch for, gravest first.
 * @param {Row[]} rows
 */
function reservationsOf(rows) {
  const { slower = [], failed = [], unsure = [] } = Object.groupBy(rows, (row) => row.verdict);
  return tally(
    [
      [rows.filter((row) => row.verdict === "removed" || row.newly_skipped), "stopped running"],
      [slower, "is slower, and only warns", "are slower, and only warn"],
      [failed, "has an error", "have errors"],
      [unsure.length >= rows.length / 2 ? unsure : [], "is undecided", "are undecided"],
    ],
    (count) => `${count} of ${counted(rows.length, "benchmark")}`,
  );
}

/** @param {Comparison} data */
function conclusionInWords({ benchmarks, pass, inconclusive, metric, account }) {
  const noun = account ? "row" : "benchmark";
  const worse = metric.endsWith("_time") ? "slower" : `worse in ${metric}`;
  if (pass && benchmarks.some(({ verdict }) => verdict === "slower"))
    return `What is ${worse} only warns, and its note says why.`;
  if (pass) return `No ${noun} was found ${worse} by more than its threshold.`;
  if (inconclusive) return "No regression was proved, but one cannot be ruled out.";
  const failing = benchmarks.filter(({ fails }) => fails);
  const judged = (/** @type {string[]} */ ...verdicts) =>
    failing.filter(({ verdict }) => verdicts.includes(verdict));
  const parts = tally(
    [
      [judged("slower"), `is ${worse}`, `are ${worse}`],
      [judged("failed"), "has an error", "have errors"],
      [judged("removed", "skipped"), "stopped running"],
      [judged("added"), "is new, and adds time", "are new, and add time"],
      [
        judged("unsure"),
        "is undecided, which the policy fails",
        "are undecided, which the policy fails",
      ],
    ],
    (count) => counted(count, noun),
  );
  return parts.length ? `${new Intl.ListFormat("en").format(parts)}.` : "";
}

/** @param {{pass: boolean, inconclusive: boolean}} verdict */
export function bannerTone({ pass, inconclusive }) {
  return pass ? "pass" : inconclusive ? "doubt" : "fail";
}

/** @param {Comparison} data */
function verdictBanner(data) {
  const { summary, pass, benchmarks, account = [], wall = [] } = data;
  // A trace's rows come and go with its kernels, and its total counts them all.
  const counting = benchmarks.filter(
    ({ name }) => !account.length || name === TRACE_TOTAL || name.startsWith(WALL_TOTAL),
  );
  const total = account.slice(0, account.length - (data.account_entries?.length ?? 0));
  const headlines = wall.map(({ headline }) =>
    headline.replace(/^[A-Z]+: (.)/, (_, first) => first.toUpperCase()),
  );
  const lines = [...headlines, total.join(" ")].filter(Boolean).map((line) => typeset(line));
  const [gravest, ...others] = pass ? reservationsOf(counting) : [];
  const words = conclusionInWords(data);
  if (!gravest) return heading(summary, [words, ...lines], bannerTone(data));
  const also = others.map((text) => `Also, ${text}. `).join("");
  return heading(`PASS, but ${gravest}`, [`${summary}. ${also}${words}`, ...lines], "doubt");
}

/** @param {Comparison} data */
function settingFacts(data) {
  const sides = [data.base_setting, data.new_setting];
  const valuesOf = (/** @type {string} */ key) =>
    [...new Set(sides.map((side) => side[key] ?? "not recorded"))].join(" → ");
  const dated = (/** @type {string} */ label, /** @type {Record<string, string>} */ { date }) =>
    `${label}\n${date ? formatSetting("date", date) : "date not recorded"}`;
  const threshold = formatSetPercent(data.threshold_percent);
  const hasRules = data.benchmarks.some(
    (row) => formatSetPercent(row.threshold_percent) !== threshold,
  );
  const libraries = Object.entries(LIBRARY_TITLES).map(([key, title]) => [
    title,
    sides[0][key] === sides[1][key] ? "" : valuesOf(key),
  ]);
  const facts = [
    ["Card", valuesOf("gpu_name")],
    ["Driver", valuesOf("driver_version")],
    ...libraries,
    ["Base", dated(data.base, data.base_setting)],
    ["New", dated(data.new, data.new_setting)],
    ["Metric", data.metric === "real_time" ? "" : data.metric],
    ["Threshold", threshold + (hasRules ? "\nor as the policy says" : "")],
    ["Confidence", formatSetPercent(data.confidence_percent)],
  ];
  return factList(facts, "setting");
}

/**
 * @param {Row[]} rows
 * @param {string} name
 */
function briefName(rows, name) {
  return rows.find((row) => row.name === name)?.short_name ?? name;
}

/**
 * @param {Comparison} data
 * @param {string} scope
 */
function causeList({ benchmarks, wall = [], account_entries: entries = [] }, scope) {
  const explained = wall.filter(({ causes }) => causes.length);
  const rows = benchmarks.filter(
    ({ name }) => name !== TRACE_TOTAL && !explained.some(({ benchmark }) => benchmark === name),
  );
  const totalMoved = benchmarks.some(
    ({ name, verdict }) => name === TRACE_TOTAL && verdict !== "same",
  );
  const accounted = totalMoved
    ? entries.flatMap(({ benchmark }) => rows.find(({ name }) => name === benchmark) ?? [])
    : [];
  const moved = [
    ...new Set([
      ...[...accounted, ...rows].filter(({ fails, open }) => fails || open),
      ...accounted,
      ...rows.filter(({ verdict }) => ["slower", "faster", "failed"].includes(verdict)),
    ]),
  ];
  const total = benchmarks.find(({ name }) => name === TRACE_TOTAL)?.base_ns;
  /** @param {Row} row */
  const itemOf = ({ name, verdict, fails, ratio, cause, note }) => {
    const entry = entries.find(({ benchmark }) => benchmark === name);
    const replaces =
      entry?.replaced && `it came in place of ${briefName(benchmarks, entry.replaced)}`;
    const alone = { added: "only the new side has it", removed: "the new side lacks it" }[verdict];
    const why = [replaces || alone, cause, note].filter(Boolean).join("; ");
    const tone = fails ? "bad" : verdict === "faster" || (entry && entry.ns < 0) ? "good" : "wary";
    const share = entry && total ? ` (${shareOfBase(entry.ns / total)} of GPU time)` : "";
    const size = entry
      ? `${signedTime(entry.ns)} in all${share}`
      : `${verdict} ${formatChange(ratio)}`;
    const words = html("div", {}, breakable(typeset(why) || "the results do not say why"));
    return [
      html("span", { class: tone }, size),
      " ",
      rowLink(scope + name, briefName(benchmarks, name)),
      words,
    ];
  };
  const more = moved.length - MOST_CAUSES;
  const ofWall = explained.flatMap(({ benchmark, causes }) =>
    causes.map(({ ns, share, text }) => [
      html(
        "span",
        { class: ns > 0 ? "wary" : "good" },
        `${signedTime(ns)} (${shareOfBase(share)})`,
      ),
      " ",
      wall.length > 1 && rowLink(scope + benchmark, benchmark),
      html(wall.length > 1 ? "div" : "span", {}, breakable(typeset(text))),
    ]),
  );
  return [
    bullets([...ofWall, ...moved.slice(0, MOST_CAUSES).map(itemOf)]),
    more > 0 && html("p", { class: "faint" }, `The table below has ${more} more.`),
  ];
}

/**
 * From a trace's old total to its new one, by the rows that moved it.
 * @param {Comparison} data
 * @param {string} scope
 */
function waterfall({ benchmarks, account, account_entries: entries = [] }, scope) {
  const total = benchmarks.find(({ name }) => name === TRACE_TOTAL);
  if (!account || !total?.base_ns || !total.new_ns) return [];
  const levels = [total.base_ns];
  for (const { ns } of entries) levels.push(levels[levels.length - 1] + ns);
  const [least, most] = [Math.min, Math.max].map((pick) => pick(...levels, Number(total.new_ns)));
  const origin = Math.max(0, least - Math.max((most - least) / 3, most / 100));
  const at = (/** @type {number} */ ns) => (ns - origin) / (most - origin);
  const totalBar = (/** @type {string} */ label, /** @type {number} */ ns) => ({
    label,
    from: 0,
    to: at(ns),
    text: formatTime(ns),
    kind: "total",
  });
  const steps = entries.map(({ ns, benchmark, replaced }, index) => ({
    label: benchmark
      ? rowLink(
          scope + benchmark,
          briefName(benchmarks, benchmark) +
            (replaced && ` in place of ${briefName(benchmarks, replaced)}`),
        )
      : "All the other rows",
    from: at(Math.min(levels[index], levels[index + 1])),
    to: at(Math.max(levels[index], levels[index + 1])),
    text: signedTime(ns),
    kind: ns > 0 ? "loss" : "gain",
  }));
  const bars = [
    totalBar("Base total", total.base_ns),
    ...steps,
    totalBar("New total", total.new_ns),
  ];
  return barChart(
    `Time on the device; the bars of the totals start at ${formatTime(origin)}`,
    bars,
  );
}

/**
 * @param {Comparison} data
 * @param {string} scope what its rows' links start with
 */
export function signOff(data, scope) {
  const caveats = [...data.caveats, data.evidence].map((text) => breakable(typeset(text)));
  return [
    verdictBanner(data),
    settingFacts(data),
    ...warningLines(data.warnings),
    html("div", { class: "columns" }, [
      section("What changed, and why", causeList(data, scope)),
      section("What it could have missed", bullets(caveats)),
    ]),
    section("From the old total to the new", waterfall(data, scope)),
  ];
}
