import { addRowKeys, addressOf, noteInAddress, onNavigation, reveal } from "./address.js";
import { breakable, each, html } from "./dom.js";
import { onSearch } from "./search.js";

// The whole suite fits, so the browser's own search finds any of its rows.
const ROWS_AT_ONCE = 1000;
export const COLLATOR = new Intl.Collator("en", { numeric: true });

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => import("./dom.js").Content} show
 * @property {(row: Row) => number | string | null | undefined} [sortBy]
 * @property {string} [kind] the cells' class
 */

/**
 * @param {string[]} titles
 * @param {string[][]} rows
 */
export function plainTable(titles, rows) {
  const head = html("thead", {}, html("tr", {}, each("th", titles)));
  const body = rows.map((cells) => html("tr", {}, each("td", cells)));
  return rows.length > 0 && html("table", { class: "plain" }, [head, html("tbody", {}, body)]);
}

/** @param {string} name of a row */
export function rowLink(name, text = name) {
  return html("a", { class: "name", href: addressOf({ row: name }) }, breakable(text));
}

/**
 * The rows' names, which open to show their details.
 * @template {{name: string, key?: string, title?: string}} Row whose link has its key, or else its name
 * @param {string} title
 * @param {(row: Row) => (string | undefined)[]} notesOf shown under the name, open or not
 * @param {(row: Row) => import("./dom.js").Part[]} detailsOf
 * @param {(row: Row) => boolean} [isPrinted] whether it is opened for printing
 * @returns {Column<Row>}
 */
export function subjectColumn(title, notesOf, detailsOf, isPrinted) {
  const show = (/** @type {Row} */ row) => {
    const notes = notesOf(row).map(
      (note) => note && html("span", { class: "note" }, breakable(note)),
    );
    const href = addressOf({ row: row.key ?? row.name });
    const link = html("a", { class: "row-link", href }, "Link to this row");
    return html("details", isPrinted?.(row) ? { "data-print": "" } : {}, [
      html("summary", {}, [
        html("span", { class: "name" }, breakable(row.title ?? row.name)),
        notes,
      ]),
      html("div", { class: "details" }, [detailsOf(row), link]),
    ]);
  };
  return { title, kind: "subject", sortBy: (row) => row.name, show };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null | undefined} valueOf
 * @param {(value: number | null | undefined, row: Row) => import("./dom.js").Content} format
 * @returns {Column<Row>}
 */
export function numberColumn(title, valueOf, format) {
  return { title, kind: "number", sortBy: valueOf, show: (row) => format(valueOf(row), row) };
}

/**
 * Rows without a value come last in either direction.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {(order: (one: Row, other: Row) => number) => void} onSort
 */
function sortingHead(columns, onSort) {
  /** @param {string} sort as the address has it */
  const sortAs = (sort) => {
    const sign = sort.startsWith("-") ? -1 : 1;
    const place = columns.findIndex(({ title }) => title === sort.replace(/^-/, ""));
    const sortBy = columns[place]?.sortBy;
    for (const cell of cells) cell.removeAttribute("aria-sort");
    if (!sortBy) return onSort(() => 0);
    cells[place].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    onSort((one, other) => {
      const [a, b] = [sortBy(one) ?? null, sortBy(other) ?? null];
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "string" ? COLLATOR.compare(a, String(b)) : a - Number(b));
    });
  };
  let current = "";
  const cells = columns.map(({ title, sortBy, kind = "" }) => {
    if (!sortBy) return html("th", { class: `${kind} unsorted` }, title);
    const cell = html("th", { class: kind }, html("button", {}, title));
    cell.addEventListener("click", () => {
      sortAs((current = current === title ? `-${title}` : title));
      noteInAddress({ sort: current });
    });
    return cell;
  });
  onNavigation(({ sort = "" }) => sort !== current && sortAs((current = sort)));
  return html("thead", {}, html("tr", {}, cells));
}

/**
 * A table that follows the page's search and its links to rows, and whose headings sort it.
 * @template {{name: string, key?: string}} Row
 * @param {(query: string) => Row[]} find
 * @param {Column<Row>[]} columns
 */
export function searchableTable(find, columns) {
  const rows = find("");
  const count = html("p", { class: "faint", role: "status" });
  const body = html("tbody");
  const more = html("button", {}, "Show more");
  let matching = rows;
  /** @type {(one: Row, other: Row) => number} */
  let order = () => 0;
  let limit = ROWS_AT_ONCE;

  // Kept, so that a row stays open through a search or a sort.
  /** @type {Map<Row, HTMLElement>} */
  const drawn = new Map();
  /** @param {Row} row */
  const lineOf = (row) => {
    const cellOf = (/** @type {Column<Row>} */ { title, show, kind = "" }) =>
      html("td", { class: kind, "data-title": title }, show(row));
    const line = drawn.get(row) ?? html("tr", {}, columns.map(cellOf));
    drawn.set(row, line);
    return line;
  };
  const draw = () => {
    const shown = matching.toSorted(order).slice(0, limit);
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
  const head = sortingHead(columns, (chosen) => {
    order = chosen;
    draw();
  });
  addRowKeys(rows.map(({ name, key = name }) => key));
  onNavigation((place) => {
    const row = place.row ? rows.find(({ name, key = name }) => key === place.row) : undefined;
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
  draw();
  return html("div", { class: "rows" }, [count, html("table", {}, [head, body]), more]);
}
