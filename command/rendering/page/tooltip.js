import { keepingView } from "./address.js";
import { counted } from "./format.js";

// In pixels: how far a point is felt, and how near two have to be for both to be named.
const POINT_REACH = 12;
const POINT_OVERLAP = 1.5;
const MOST_TIPS = 6;

/**
 * A chart's points overlap, so it is the nearest that counts and not the topmost.
 * @param {MouseEvent} event
 */
function pointsNear({ target, clientX, clientY }) {
  const chart = target instanceof Element ? target.closest("svg") : null;
  const near = [...(chart?.querySelectorAll(".point") ?? [])]
    .map((point) => {
      const { x, y, width, height } = point.getBoundingClientRect();
      return { point, distance: Math.hypot(x + width / 2 - clientX, y + height / 2 - clientY) };
    })
    .filter(({ distance }) => distance <= POINT_REACH)
    .sort((one, other) => one.distance - other.distance);
  return near
    .filter(({ distance }) => distance <= near[0].distance + POINT_OVERLAP)
    .map(({ point }) => point);
}

/** @param {MouseEvent} event */
function tipAt(event) {
  const points = pointsNear(event);
  const sources = points.length || !(event.target instanceof Element) ? points : [event.target];
  const tips = sources.flatMap(
    (each) => each.closest("[data-tip]")?.getAttribute("data-tip") ?? [],
  );
  const more = tips.splice(MOST_TIPS).length;
  return [...tips, ...(more ? [`and ${counted(more, "other")}`] : [])].join("\n\n");
}

/**
 * Shows an element's data-tip beside the pointer, on hover or on a tap. A mouse's click on a point
 * follows its data-link.
 * @param {HTMLElement} tooltip
 */
export function enableTooltips(tooltip) {
  /** @param {PointerEvent} event */
  const follow = (event) => {
    tooltip.textContent = tipAt(event);
    tooltip.hidden = !tooltip.textContent;
    tooltip.style.left = "0";
    const { width, height } = tooltip.getBoundingClientRect();
    const below = event.clientY + 16 + height < innerHeight;
    tooltip.style.left = `${Math.max(4, Math.min(event.clientX + 12, innerWidth - width - 20))}px`;
    tooltip.style.top = `${below ? event.clientY + 16 : Math.max(0, event.clientY - height - 8)}px`;
  };
  document.addEventListener("pointermove", follow);
  document.addEventListener("pointerdown", follow);
  document.addEventListener("scroll", () => (tooltip.hidden = true));
  document.addEventListener("pointerup", (event) => {
    if (event.pointerType !== "mouse" || event.button !== 0) return;
    const link = pointsNear(event)[0]?.getAttribute("data-link");
    if (link) location.hash = keepingView(link);
  });
}
