// Elements are built from nodes and text, never from markup, so a name cannot become one.

/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const child of children) node.append(child);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function html(tag, attributes = {}, children = []) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes = {}, children = []) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * A heading with its content, or nothing if there is none. A link finds it by its title.
 * @param {string} title
 * @param {Node[]} content
 */
export function section(title, content) {
  if (!content.length) return [];
  return [html("section", { id: title, tabindex: -1 }, [html("h2", {}, [title]), ...content])];
}

/**
 * Opened when the page is printed.
 * @param {string} title
 * @param {boolean} open
 * @param {Node[]} content
 */
export function folded(title, open, content) {
  const details = html("details", { class: "fold", "data-print": "" }, [
    html("summary", {}, [title]),
    ...content,
  ]);
  details.open = open;
  return details;
}

/** Opens the folds and rows that are marked data-print, for as long as the page is printed. */
export function openForPrinting() {
  addEventListener("beforeprint", () => {
    const closed = document.querySelectorAll("details[data-print]:not([open])");
    for (const details of closed) details.setAttribute("open", "");
    const restore = () => closed.forEach((details) => details.removeAttribute("open"));
    addEventListener("afterprint", restore, { once: true });
  });
}

/**
 * @param {string} title
 * @param {string[]} lines
 * @param {"" | "pass" | "fail" | "doubt"} tone of a verdict
 */
export function heading(title, lines, tone = "") {
  return html("header", { class: tone && `verdict ${tone}` }, [
    html("h1", {}, [title]),
    ...lines.map((line) => html("p", {}, [line])),
  ]);
}

/** @param {string[]} warnings */
export function warningLines(warnings) {
  return warnings.map((text) => html("p", { class: "warning" }, [`Warning: ${text}`]));
}

/** @param {(string | (Node | string)[])[]} items */
export function bullets(items) {
  return html(
    "ul",
    {},
    items.map((item) => html("li", {}, [item].flat())),
  );
}

/**
 * A name that breaks after its slashes, and not within a value.
 * @param {string} name
 */
export function breakable(name) {
  return name.split(/(?<=\/)/).flatMap((part, index) => (index ? [html("wbr"), part] : [part]));
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}
