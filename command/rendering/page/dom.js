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
 * A heading with its content, or nothing if there is none.
 * @param {string} title
 * @param {Node[]} content
 */
export function section(title, content) {
  return content.length ? [html("h2", {}, [title]), ...content] : [];
}

/**
 * Drawn when first opened, which keeps a large page quick.
 * @param {string} title
 * @param {boolean} open
 * @param {() => Node} draw
 */
export function folded(title, open, draw) {
  const details = html("details", {}, [html("summary", {}, [title])]);
  const reveal = () => {
    if (details.open && details.children.length === 1) details.append(draw());
  };
  details.open = open;
  details.addEventListener("toggle", reveal);
  reveal();
  return details;
}

/**
 * @param {string} title
 * @param {string} subtitle
 * @param {string[]} warnings
 */
export function heading(title, subtitle, warnings = []) {
  document.title = `warpwatch: ${title}`;
  return [
    html("h1", {}, [title]),
    html("p", { class: "faint" }, [subtitle]),
    ...warnings.map((text) => html("p", { class: "warning" }, [`Warning: ${text}`])),
  ];
}

/** @param {string[]} sentences */
export function bullets(sentences) {
  return html(
    "ul",
    {},
    sentences.map((text) => html("li", {}, [text])),
  );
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

/**
 * Shows an element's data-tip beside the pointer, on hover or on a tap.
 * @param {HTMLElement} tooltip
 */
export function enableTooltips(tooltip) {
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const source = event.target instanceof Element ? event.target.closest("[data-tip]") : null;
    tooltip.hidden = !source;
    tooltip.textContent = source?.getAttribute("data-tip") ?? "";
    tooltip.style.left = "0";
    const { width, height } = tooltip.getBoundingClientRect();
    const below = event.clientY + 16 + height < innerHeight;
    tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - width - 20))}px`;
    tooltip.style.top = `${below ? event.clientY + 16 : event.clientY - height - 8}px`;
  };
  document.addEventListener("pointermove", follow);
  document.addEventListener("pointerdown", follow);
}
