import { html } from "./dom.js";

const ROWS_AT_ONCE = 200;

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
      cells.map((cell) => html("td", { style: "white-space: normal" }, [cell])),
    ),
  );
  return html("table", {}, [html("thead", {}, [head]), html("tbody", {}, body)]);
}

/**
 * A name with lines of smaller text under it.
 * @param {string} name
 * @param {(string | undefined)[]} notes
 */
export function withNotes(name, notes) {
  return [name, ...notes.flatMap((note) => (note ? [html("div", { class: "note" }, [note])] : []))];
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
 * A table with a search box, whose headings sort it.
 * @template {{name: string}} Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
export function searchableTable(rows, columns) {
  const search = html("input", {
    type: "search",
    placeholder: "Search names",
    "aria-label": "Search names",
  });
  const count = html("span", { class: "faint", role: "status" });
  const body = html("tbody");
  const more = html("button", {}, ["Show more"]);
  let order = rows;
  let limit = ROWS_AT_ONCE;

  const draw = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    const matching = order.filter((row) =>
      words.every((word) => row.name.toLowerCase().includes(word)),
    );
    const cellsOf = (/** @type {Row} */ row) =>
      columns.map((column) => html("td", { class: column.kind ?? "" }, [column.show(row)].flat()));
    body.replaceChildren(...matching.slice(0, limit).map((row) => html("tr", {}, cellsOf(row))));
    count.textContent = `${matching.length} of ${rows.length}`;
    more.hidden = matching.length <= limit;
  };

  const headings = columns.map(({ title, sortBy, kind }) => {
    const cell = html("th", { class: kind === "number" ? kind : "" }, [
      sortBy ? html("button", {}, [title]) : title,
    ]);
    cell.addEventListener("click", () => {
      if (!sortBy) return;
      const ascending = cell.getAttribute("aria-sort") !== "ascending";
      for (const other of headings) other.removeAttribute("aria-sort");
      cell.setAttribute("aria-sort", ascending ? "ascending" : "descending");
      order = sorted(rows, sortBy, ascending ? 1 : -1);
      draw();
    });
    return cell;
  });
  search.addEventListener("input", () => {
    limit = ROWS_AT_ONCE;
    draw();
  });
  more.addEventListener("click", () => {
    limit *= 2;
    draw();
  });
  draw();
  const table = html("table", {}, [html("thead", {}, [html("tr", {}, headings)]), body]);
  return html("div", { id: "benchmarks" }, [
    search,
    count,
    html("div", { class: "scroller" }, [table]),
    more,
  ]);
}
