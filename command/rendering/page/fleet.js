import { drawComparison } from "./comparison.js";
import { folded, heading, html, section } from "./dom.js";
import { searchableTable, withNotes } from "./table.js";

/**
 * @typedef {{host: string, gpu_uuid: string, gpu_name: string, verdict: string, note: string}} Card
 * @typedef {{gpu_name: string, cards: number, comparison: import("./comparison.js").ComparisonData}} CommonChange
 * @typedef {object} FleetData
 * @property {string} summary
 * @property {string} folder
 * @property {string} [before]
 * @property {string[]} warnings
 * @property {CommonChange[]} everywhere
 * @property {Card[]} cards
 */

const CARD_VERDICTS = ["failed", "missing", "slow", "unsure", "ok"];

/** @param {Card} card */
function cardTile({ host, gpu_uuid: uuid, verdict, note }) {
  const tip = [`${host}: ${verdict}`, uuid, note].filter(Boolean).join("\n");
  return html("span", { class: `tile ${verdict}`, "data-tip": tip }, [
    verdict === "ok" ? "" : verdict[0],
  ]);
}

/** @param {CommonChange} change */
function commonChange({ gpu_name: model, comparison }) {
  return folded(`${comparison.summary}${model ? ` (${model})` : ""}`, false, () => {
    // Its own heading would replace the page's.
    const title = document.title;
    const parts = drawComparison(comparison).slice(1);
    document.title = title;
    return html("div", {}, parts);
  });
}

/** @param {FleetData} data */
export function drawFleet({ summary, folder, before, warnings, everywhere, cards }) {
  const table = searchableTable(
    cards.map((card) => ({
      ...card,
      name: `${card.host} ${card.gpu_uuid} ${card.verdict} ${card.note}`,
    })),
    [
      {
        title: "Verdict",
        sortBy: (card) => CARD_VERDICTS.indexOf(card.verdict),
        show: (card) => [cardTile(card), ` ${card.verdict}`],
      },
      { title: "Host", sortBy: (card) => card.host, show: (card) => card.host },
      { title: "What is odd", kind: "name", show: (card) => card.note },
      {
        title: "Card",
        kind: "name",
        sortBy: (card) => card.gpu_name,
        show: (card) => withNotes(card.gpu_name, [card.gpu_uuid]),
      },
    ],
  );
  const byHost = [...cards].sort((one, other) =>
    one.host.localeCompare(other.host, "en", { numeric: true }),
  );
  return [
    ...heading(
      summary,
      before
        ? `Each card's change from ${before} to ${folder}, against that of the others.`
        : `Each card of ${folder} against the others of its model.`,
      warnings,
    ),
    html("p", { class: "tiles", "aria-hidden": "true" }, byHost.map(cardTile)),
    ...section("What changed everywhere", everywhere.map(commonChange)),
    ...section("Cards, worst first", [table]),
  ];
}
