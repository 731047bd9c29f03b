import { noteInAddress, onNavigation } from "./address.js";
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
    noteInAddress({ q: box.value });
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
 * All that a typed number may mean: "10k" is 10,000 or 10,240.
 * @param {string} typed
 */
function valuesOf(typed) {
  const [, digits, suffix] = typed.replaceAll(",", "").match(/^(\d+(?:\.\d+)?)([kmg]?)$/) ?? [];
  if (digits === undefined) return [typed];
  const power = " kmg".indexOf(suffix || " ");
  return [1000, 1024].map((base) => String(Number(digits) * base ** power));
}

/**
 * Finds the rows that have all the words of a query. An axis and a number ("n 2", "m=150",
 * "batch:1000" or "bytes 64K") find just that value, and "150x2x256" those values in a row.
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
    const sizes = `x${axes.flatMap(([, value]) => value ?? []).join("x")}x`;
    return [row.name, ...lines, sizes, ...textsOf(row), ""].join("\n").toLowerCase();
  };
  /** @type {string[] | undefined} */
  let texts;
  return (query) => {
    if (!query) return rows;
    const all = (texts ??= rows.map(indexed));
    /** @type {string[][]} each is met by any of its texts */
    const terms = [];
    for (const word of wordsOf(query)) {
      const [, axis, typed] = word.match(/^(\w+)[:=](\d[^/]*)$/) ?? [];
      const isValue = /^\d/.test(word) && axisNames.has(terms.at(-1)?.[0]);
      if (isValue || axisNames.has(axis)) {
        const name = isValue ? terms.pop()?.[0] : axis;
        terms.push(valuesOf(isValue ? word : typed).map((value) => `\n${name} ${value}\n`));
      } else if (/^\d+([x×]\d+)+$/.test(word)) {
        const sizes = word.replaceAll("×", "x");
        terms.push([
          `x${sizes}x`,
          ...(all.some((text) => text.includes(`x${sizes}x`)) ? [] : [sizes]),
        ]);
      } else {
        terms.push([word]);
      }
    }
    return rows.filter((_, index) =>
      terms.every((term) => term.some((text) => all[index].includes(text))),
    );
  };
}
