// A run's charts and their findings, in folds that follow the search.

import { bullets, folded, html } from "./dom.js";
import { counted } from "./format.js";
import { hasWords } from "./search.js";

const CHARTS_AT_ONCE = 12;

/**
 * Its charts are drawn once it is open, a few at a time, which keeps a large page quick.
 * @param {string} title
 * @param {boolean} open
 * @param {import("./families.js").Chart[]} charts
 * @param {string[]} findings
 */
export function chartFold(title, open, charts, findings = []) {
  const said = html("div");
  const grid = html("div", { class: "charts" });
  const more = html("button");
  const fold = folded(title, open, [said, grid, more]);
  // Small families share a line.
  fold.classList.toggle("narrow", charts.length === 1);
  let wanted = charts;
  let limit = CHARTS_AT_ONCE;

  const draw = () => {
    if (!fold.open) return;
    const shown = wanted
      .slice(0, limit)
      .map((chart) => (chart.figure ??= chart.draw(chart.caption)));
    grid.replaceChildren(...shown);
    more.textContent = counted(wanted.length - shown.length, "more chart");
    more.hidden = shown.length === wanted.length;
  };
  /**
   * @param {string} query
   * @param {Set<import("./families.js").Benchmark>} [found] the benchmarks that match it
   */
  const narrow = (query, found) => {
    wanted = charts.filter(
      ({ caption, members }) =>
        !found || members.some((each) => found.has(each)) || hasWords(caption, query),
    );
    const sentences = findings.filter((text) => hasWords(text, query));
    said.replaceChildren(bullets(sentences) || "");
    fold.hidden = wanted.length + sentences.length === 0;
    limit = CHARTS_AT_ONCE;
    draw();
  };
  more.addEventListener("click", () => {
    limit += CHARTS_AT_ONCE;
    draw();
  });
  fold.addEventListener("toggle", draw);
  addEventListener("beforeprint", draw);
  narrow("");
  return { fold, narrow };
}
