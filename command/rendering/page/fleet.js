import { addressOf } from "./address.js";
import { drawComparison } from "./comparison.js";
import { factList } from "./details.js";
import { bullets, folded, heading, html, section, warningLines } from "./dom.js";
import { formatChange, formatMetric, formatTime, typeset } from "./format.js";
import { rowFinder, searchBox } from "./search.js";
import { bannerTone } from "./signoff.js";
import { COLLATOR, plainTable, rowLink, searchableTable, subjectColumn } from "./table.js";

/**
 * @typedef {{name: string, value: number, before: number | null, others: number | null}} CardTime
 * @typedef {{host: string, gpu_uuid: string, gpu_name: string, file: string, verdict: string, fails: boolean, note: string, times: CardTime[]}} Listed
 * @typedef {Listed & {name: string, key: string, rank: number}} Card
 * @typedef {{gpu_name: string, cards: number, comparison: import("./comparison.js").ComparisonData}} CommonChange
 * @typedef {object} FleetData
 * @property {string} summary
 * @property {boolean} pass
 * @property {boolean} inconclusive
 * @property {string} folder
 * @property {string} metric
 * @property {string} [before]
 * @property {string[]} warnings
 * @property {CommonChange[]} everywhere
 * @property {Listed[]} cards worst first
 */

/** @param {Card} card */
function cardTile({ host, gpu_uuid: uuid, key, verdict, note }) {
  const tip = [`${host}: ${verdict}`, uuid, typeset(note)].filter(Boolean).join("\n");
  // The table has the same for a keyboard.
  const link = { href: addressOf({ row: key }), tabindex: -1, "aria-hidden": "true" };
  return html(
    "a",
    { class: `tile ${verdict}`, "data-tip": tip, ...link },
    verdict !== "ok" && verdict[0],
  );
}

/** @param {CommonChange} change */
function commonChange({ gpu_name: model, comparison }) {
  const title = `${comparison.summary}${model ? ` (${model})` : ""}`;
  return folded(title, !comparison.pass, drawComparison(comparison, `${model}/`));
}

/**
 * @param {CardTime[]} times
 * @param {string} metric
 */
function timesTable(times, metric) {
  const format = (/** @type {number | null} */ value) =>
    value ? (metric.endsWith("_time") ? formatTime : formatMetric)(value) : "";
  const rows = times.map(({ name, value, before, others }) => {
    const against = (/** @type {number | null} */ base) =>
      base ? `${format(base)} (${formatChange(value / base)})` : "";
    return [name, format(value), against(others), against(before)];
  });
  const titles = ["Worst benchmarks", "This card", "The others", "Before"];
  const columns = times.some(({ before }) => before) ? 4 : 3;
  const shown = (/** @type {string[]} */ cells) => cells.slice(0, columns);
  return plainTable(shown(titles), rows.map(shown));
}

/** @param {Card[]} cards worst first */
function hostsToTakeOut(cards) {
  const failing = cards.filter(({ fails }) => fails);
  const hosts = [...Map.groupBy(failing, ({ host }) => host)].map(([host, [worst, ...rest]]) => [
    rowLink(worst.key, host),
    `: ${worst.verdict}, ${typeset(worst.note)}${rest.length ? `; and ${rest.length} more of its cards` : ""}`,
  ]);
  return section("Hosts to take out, worst first", bullets(hosts));
}

/** @param {FleetData} data */
export function drawFleet(data) {
  const { summary, folder, metric, before, warnings, everywhere } = data;
  const cards = data.cards.map((card, rank) => ({
    ...card,
    name: card.host || card.file,
    key: card.gpu_uuid || card.file,
    rank,
  }));
  const find = rowFinder(cards, (card) => [
    card.gpu_uuid,
    card.gpu_name,
    card.file,
    card.verdict,
    card.note,
  ]);
  const table = searchableTable(find, [
    {
      title: "Verdict",
      kind: "lead",
      sortBy: (card) => card.rank,
      show: (card) => [cardTile(card), ` ${card.verdict}`],
    },
    subjectColumn(
      "Host",
      (card) => [card.gpu_uuid, typeset(card.note)],
      (card) => [factList([["File", card.file]]), timesTable(card.times, metric)],
    ),
    { title: "Card", sortBy: (card) => card.gpu_name, show: (card) => card.gpu_name },
  ]);
  const byHost = cards.toSorted((one, other) => COLLATOR.compare(one.host, other.host));
  const subject = before
    ? `Each card's change from ${before} to ${folder}.`
    : `Each card of ${folder} against the others of its model.`;
  return [
    heading(summary, [subject], bannerTone(data)),
    ...warningLines(warnings),
    hostsToTakeOut(cards),
    html("p", { class: "tiles" }, byHost.map(cardTile)),
    searchBox("hosts, cards, verdicts and benchmarks"),
    section("What changed everywhere", everywhere.map(commonChange)),
    section("Cards, worst first", [table]),
  ];
}
