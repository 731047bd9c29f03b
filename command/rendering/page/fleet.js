import { addressOf } from "./address.js";
import { drawComparison } from "./comparison.js";
import { factList } from "./details.js";
import { bullets, folded, heading, html, section, warningLines } from "./dom.js";
import { formatChange, formatMetric, formatTime, typeset } from "./format.js";
import { rowFinder, searchBox } from "./search.js";
import { bannerTone } from "./signoff.js";
import { plainTable, rowLink, searchableTable, subjectColumn } from "./table.js";

/**
 * @typedef {{name: string, value: number, before: number | null, others: number | null}} CardTime
 * @typedef {{host: string, gpu_uuid: string, gpu_name: string, file: string, verdict: string, fails: boolean, note: string, times: CardTime[]}} Card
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
 * @property {Card[]} cards
 */

const CARD_VERDICTS = ["failed", "missing", "slow", "unsure", "ok"];

/** @param {Card} card */
function cardKey({ gpu_uuid: uuid, file }) {
  return uuid || file;
}

/** @param {Card} card */
function cardTile(card) {
  const { host, gpu_uuid: uuid, verdict, note } = card;
  const tip = [`${host}: ${verdict}`, uuid, typeset(note)].filter(Boolean).join("\n");
  // The table has the same for a keyboard.
  const link = { href: addressOf({ row: cardKey(card) }), tabindex: -1, "aria-hidden": "true" };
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
    rowLink(cardKey(worst), host),
    `: ${worst.verdict}, ${typeset(worst.note)}${rest.length ? `; and ${rest.length} more of its cards` : ""}`,
  ]);
  return section("Hosts to take out, worst first", bullets(hosts));
}

/** @param {FleetData} data */
export function drawFleet(data) {
  const { summary, folder, metric, before, warnings, everywhere, cards } = data;
  const named = cards.map((card) => ({
    ...card,
    name: card.host || card.file,
    key: cardKey(card),
  }));
  const find = rowFinder(named, (card) => [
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
      sortBy: (card) => CARD_VERDICTS.indexOf(card.verdict),
      show: (card) => [cardTile(card), ` ${card.verdict}`],
    },
    subjectColumn(
      "Host",
      (card) => [card.gpu_uuid, typeset(card.note)],
      (card) => [factList([["File", card.file]]), timesTable(card.times, metric)],
    ),
    { title: "Card", sortBy: (card) => card.gpu_name, show: (card) => card.gpu_name },
  ]);
  const byHost = [...cards].sort((one, other) =>
    one.host.localeCompare(other.host, "en", { numeric: true }),
  );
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
