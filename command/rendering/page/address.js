// The page's state is in the address's fragment, so that a link can carry it: `q` is the search,
// `row` an open row, and `at` a section.

/** @typedef {{q?: string, row?: string, at?: string}} Place */

/** @type {((place: Place) => void)[]} */
const followers = [];

/** @param {Place} place */
export function addressOf(place) {
  const parts = new URLSearchParams(Object.entries(place).filter(([, value]) => value));
  return `#${String(parts).replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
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
    /** @type {Place} */
    const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
    for (const follower of followers) follower(place);
    const section = document.getElementById(place.at ?? "");
    if (section) reveal(section);
  };
  addEventListener("hashchange", follow);
  // A link to where the address is already changes no fragment.
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")?.href === location.href) follow();
  });
  follow();
}
