import { addressOf, onNavigation } from "./address.js";
import { html } from "./dom.js";
import { formatAxisValue } from "./format.js";

/** @type {((query: string) => void)[]} */
const searchers = [];

/** @param {(query: string) => void} narrow called whenever the page's search changes */
export function onSearch(narrow) {
  searchers.push(narrow);
}

/** @param {string} subjects what the search looks in */
export function searchBox(subjects) {
  const title = `Search ${subjects}`;
  const box = html("input", { type: "search", placeholder: title, "aria-label": title });
  const narrow = () => searchers.forEach((searcher) => searcher(box.value.trim()));
  box.addEventListener("input", () => {
    narrow();
    history.replaceState(null, "", addressOf({ q: box.value }));
  });
  onNavigation(({ q = "" }) => {
    if (q === box.value) return;
    box.value = q;
    narrow();
  });
  return box;
}

/** @param {string} query */
function wordsOf(query) {
  return query
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(/[,:]$/, ""));
}

/**
 * @param {string} text
 * @param {string} query
 */
export function hasWords(text, query) {
  return wordsOf(query).every((word) => text.toLowerCase().includes(word));
}

/**
 * Finds the rows that have all the words of a query. An axis and a number, as a caption has them
 * ("n 2" or "bytes 64K"), find just that value.
 * @template {{name: string, axes?: string[][]}} Row
 * @param {Row[]} rows
 * @param {(row: Row) => (string | undefined)[]} textsOf apart from its name
 * @returns {(query: string) => Row[]}
 */
export function rowFinder(rows, textsOf) {
  const axisNames = new Set();
  /** @param {Row} row */
  const indexed = (row) => {
    const axes = row.axes ?? row.name.split("/").map((part) => part.split(":"));
    const lines = axes.flatMap(([axis, value]) => {
      if (value === undefined) return [];
      axisNames.add(axis.toLowerCase());
      return [`${axis} ${value}`, `${axis} ${formatAxisValue(value)}`];
    });
    return [row.name, ...lines, ...textsOf(row), ""].join("\n").toLowerCase();
  };
  /** @type {string[] | undefined} */
  let texts;
  return (query) => {
    if (!query) return rows;
    const all = (texts ??= rows.map(indexed));
    /** @type {string[]} */
    const terms = [];
    for (const word of wordsOf(query)) {
      const isValue = /^\d/.test(word) && axisNames.has(terms.at(-1));
      terms.push(isValue ? `\n${terms.pop()} ${word}\n` : word);
    }
    return rows.filter((_, index) => terms.every((term) => all[index].includes(term)));
  };
}
