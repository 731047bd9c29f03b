import { addressOf, onNavigation, reveal } from "./address.js";
import { breakable, html } from "./dom.js";
import { onSearch } from "./search.js";

// The whole suite fits, so the browser's own search finds any of its rows.
const ROWS_AT_ONCE = 1000;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => string | (Node | string)[]} show
 * @property {(row: Row) => number | string | null | undefined} [sortBy]
 * @property {string} [kind] the cells' class
 */

/**
 * @param {string[]} titles
 * @param {string[][]} rows
 */
export function plainTable(titles, rows) {
  const head = html(
    "tr",
    {},
    titles.map((title) => html("th", {}, [title])),
  );
  const body = rows.map((cells) =>
    html(
      "tr",
      {},
      cells.map((cell) => html("td", {}, [cell])),
    ),
  );
  return html("table", { class: "plain" }, [html("thead", {}, [head]), html("tbody", {}, body)]);
}

/** @param {string} name of a row */
export function rowLink(name, text = name) {
  return html("a", { class: "name", href: addressOf({ row: name }) }, breakable(text));
}

/**
 * A cell whose name opens to show the details.
 * @param {object} parts
 * @param {string} parts.name
 * @param {string} [parts.key] of its link, if that is not its name
 * @param {(string | false | undefined)[]} parts.notes shown under the name, open or not
 * @param {Node[]} parts.details
 * @param {boolean} [parts.printed] whether it is opened for printing
 */
export function openingCell({ name, key = name, notes, details, printed = false }) {
  const lines = notes.flatMap((note) =>
    note ? [html("span", { class: "note" }, breakable(note))] : [],
  );
  const link = html("a", { class: "row-link", href: addressOf({ row: key }) }, [
    "Link to this row",
  ]);
  return [
    html("details", printed ? { "data-print": "" } : {}, [
      html("summary", {}, [html("span", { class: "name" }, breakable(name)), ...lines]),
      html("div", { class: "details" }, [...details, link]),
    ]),
  ];
}

/**
 * Rows without a value come last in either direction.
 * @template Row
 * @param {Row[]} rows
 * @param {NonNullable<Column<Row>["sortBy"]>} keyOf
 * @param {number} direction
 */
function sorted(rows, keyOf, direction) {
  const collator = new Intl.Collator("en", { numeric: true });
  return [...rows].sort((one, other) => {
    const [a, b] = [keyOf(one) ?? null, keyOf(other) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return direction * (typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b));
  });
}

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {(sort: (rows: Row[]) => Row[]) => void} onSort
 */
function sortingHead(columns, onSort) {
  const cells = columns.map(({ title, sortBy, kind = "" }) => {
    if (!sortBy) return html("th", { class: `${kind} unsorted` }, [title]);
    const cell = html("th", { class: kind }, [html("button", {}, [title])]);
    cell.addEventListener("click", () => {
      const ascending = cell.getAttribute("aria-sort") !== "ascending";
      for (const other of cells) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      onSort((rows) => sorted(rows, sortBy, ascending ? 1 : -1));
    });
    return cell;
  });
  return html("thead", {}, [html("tr", {}, cells)]);
}

/**
 * A table that follows the page's search and its links to rows, and whose headings sort it.
 * @template {{name: string}} Row
 * @param {(query: string) => Row[]} find
 * @param {Column<Row>[]} columns
 * @param {(row: Row) => string} keyOf of its link
 */
export function searchableTable(find, columns, keyOf = (row) => row.name) {
  const rows = find("");
  const count = html("p", { class: "faint", role: "status" });
  const body = html("tbody");
  const more = html("button", {}, ["Show more"]);
  let matching = rows;
  let sort = (/** @type {Row[]} */ unsorted) => unsorted;
  let limit = ROWS_AT_ONCE;

  // Kept, so that a row stays open through a search or a sort.
  /** @type {Map<Row, HTMLElement>} */
  const drawn = new Map();
  /** @param {Row} row */
  const lineOf = (row) => {
    const cellOf = (/** @type {Column<Row>} */ { title, show, kind = "" }) =>
      html("td", { class: kind, "data-title": title }, [show(row)].flat().filter(Boolean));
    const line = drawn.get(row) ?? html("tr", {}, columns.map(cellOf));
    drawn.set(row, line);
    return line;
  };
  const draw = () => {
    const shown = sort(matching).slice(0, limit);
    body.replaceChildren();
    for (const row of shown) body.append(lineOf(row));
    more.hidden = shown.length === matching.length;
    const [found, all, first] = [matching, rows, shown].map(({ length }) =>
      length.toLocaleString("en"),
    );
    count.textContent = `${found} of ${all}${more.hidden ? "" : `; the first ${first} are shown`}`;
  };

  onSearch((query) => {
    [matching, limit] = [find(query), ROWS_AT_ONCE];
    draw();
  });
  onNavigation((place) => {
    const row = place.row ? rows.find((each) => keyOf(each) === place.row) : undefined;
    if (!row) return;
    const line = lineOf(row);
    if (!line.isConnected) body.prepend(line);
    line.querySelector("details")?.setAttribute("open", "");
    reveal(line);
  });
  more.addEventListener("click", () => {
    limit *= 2;
    draw();
  });
  const head = sortingHead(columns, (chosen) => {
    sort = chosen;
    draw();
  });
  draw();
  return html("div", { class: "rows" }, [count, html("table", {}, [head, body]), more]);
}
