// Elements are built from nodes and text, never from markup, so a name cannot become one.

/**
 * @typedef {Record<string, string | number>} Attributes
 * @typedef {Node | string | false | undefined} Part left out if it is empty
 * @typedef {Part | (Part | Part[])[]} Content
 */

/** @param {Content} content */
function partsOf(content) {
  return [content].flat(2).flatMap((part) => part || []);
}

/**
 * @template {Element} T
 * @param {T} node
 * @param {Attributes} attributes
 * @param {Content} content
 */
function fill(node, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  for (const part of partsOf(content)) node.append(part);
  return node;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Content} [content]
 */
export function html(tag, attributes = {}, content) {
  return fill(document.createElement(tag), attributes, content);
}

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Content} [content]
 */
export function svg(tag, attributes, content) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, content);
}

/**
 * An element for each of the contents.
 * @param {keyof HTMLElementTagNameMap} tag
 * @param {Content[]} contents
 */
export function each(tag, contents) {
  return contents.map((content) => html(tag, {}, content));
}

/**
 * A heading with its content, hidden if there is none. A link finds it by its title.
 * @param {string} title
 * @param {Content} content
 */
export function section(title, content) {
  const parts = partsOf(content);
  if (!parts.length) return html("section", { hidden: "" });
  return html("section", { id: title, tabindex: -1 }, [html("h2", {}, title), parts]);
}

/**
 * Opened when the page is printed.
 * @param {string} title
 * @param {boolean} open
 * @param {Part | Part[]} content
 */
export function folded(title, open, content) {
  const attributes = { class: "fold", "data-print": "", ...(open && { open: "" }) };
  return html("details", attributes, [html("summary", {}, title), content]);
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
    html("h1", {}, title),
    each("p", lines),
  ]);
}

/** @param {string[]} warnings */
export function warningLines(warnings) {
  return warnings.map((text) => html("p", { class: "warning" }, `Warning: ${text}`));
}

/** @param {Content[]} items */
export function bullets(items) {
  return items.length > 0 && html("ul", {}, each("li", items));
}

/**
 * A name that breaks after its slashes, and not within a value.
 * @param {string} name
 */
export function breakable(name) {
  return name.split(/(?<=\/)/).flatMap((part, index) => (index ? [html("wbr"), part] : [part]));
}
