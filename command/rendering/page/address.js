// The page's state is in the address's fragment, so that a link can carry it: `q` is the search,
// `sort` a column's title, with a minus if it descends, `row` an open row, and `at` a section.

import { breakable, html } from "./dom.js";

/** @typedef {{q?: string, sort?: string, row?: string, at?: string}} Place */

/** @type {((place: Place) => void)[]} */
const followers = [];

/** @param {Place} place */
export function addressOf(place) {
  const parts = new URLSearchParams(Object.entries(place).filter(([, value]) => value));
  return `#${String(parts).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
}

/** @returns {Place} */
function placeIn(fragment = location.hash) {
  return Object.fromEntries(new URLSearchParams(fragment.slice(1)));
}

/** @param {Place} change of the search or the order, which the reader has just made */
export function noteInAddress(change) {
  const { q, sort } = placeIn();
  history.replaceState(null, "", addressOf({ q, sort, ...change }));
}

/** @param {string} address of a row or a section, to which the search and the order are added */
export function keepingView(address) {
  const { q, sort } = placeIn();
  return addressOf({ ...placeIn(address), q, sort });
}

/** @param {Event} event that follows a link, or copies it */
function completeLink({ target }) {
  const link = target instanceof Element && target.closest('a[href^="#"]');
  if (link) link.setAttribute("href", keepingView(link.getAttribute("href") ?? ""));
}

/** @type {Set<string>} */
const rowKeys = new Set();

/** @param {string[]} keys of rows that a link can lead to */
export function addRowKeys(keys) {
  for (const key of keys) rowKeys.add(key);
}

/** @param {string | undefined} row */
function sayIfMissing(row) {
  document.getElementById("missing-row")?.remove();
  if (!row || rowKeys.has(row)) return;
  const line = html("p", { id: "missing-row", class: "warning", role: "alert" }, [
    "This page has no row ",
    breakable(row),
  ]);
  document.querySelector("header")?.after(line);
  line.scrollIntoView({ block: "center" });
}

/** @param {(place: Place) => void} follow called at the start, and after each link */
export function onNavigation(follow) {
  followers.push(follow);
}

/** @param {HTMLElement} element */
export function reveal(element) {
  for (let fold = element.closest("details"); fold;) {
    fold.open = true;
    fold = fold.parentElement?.closest("details") ?? null;
  }
  element.scrollIntoView();
  (element.querySelector("summary") ?? element).focus({ preventScroll: true });
}

export function followAddress() {
  const follow = () => {
    const place = placeIn();
    for (const follower of followers) follower(place);
    sayIfMissing(place.row);
    const section = document.getElementById(place.at ?? "");
    if (section) reveal(section);
  };
  addEventListener("hashchange", follow);
  for (const kind of ["click", "contextmenu", "auxclick"])
    document.addEventListener(kind, completeLink, true);
  // A link to where the address is already changes no fragment.
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")?.href === location.href) follow();
  });
  follow();
}
