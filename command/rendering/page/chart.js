import { addressOf } from "./address.js";
import { html, svg } from "./dom.js";

/**
 * A point's `row` is what a click opens, and a stem joins it to its `limit`.
 * @typedef {{x: number, y: number, noise: number, tip: string, row: string, limit?: number}} Point
 * @typedef {{from: [number, number], to: [number, number], label?: string}} Guide
 * @typedef {{label: string, style: number, points: Point[]}} Line
 * @typedef {{title: string, format: (value: number) => string, ticks?: number[]}} ChartAxis
 */

const CHART = { width: 380, height: 240, left: 54, right: 22, top: 10, bottom: 36 };
const MARKERS = [
  "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
  "M-3.2-3.2h6.4v6.4h-6.4z",
  "M0-4.5L4.2 3.2H-4.2z",
  "M0-4.6L4.6 0 0 4.6-4.6 0z",
  "M0 4.5L4.2-3.2H-4.2z",
  "M-1.3-4.4h2.6v3.1h3.1v2.6H1.3v3.1h-2.6V1.3h-3.1v-2.6h3.1z",
];
const COLOURS = 7;

/** @param {number} style */
function colourOf(style) {
  return `var(--series-${style % COLOURS})`;
}

/**
 * Past the last shape, markers are hollow: no two series differ by colour alone.
 * @param {number} style
 * @param {number} x
 * @param {number} y
 */
function marker(style, x, y) {
  const hollow = Math.floor(style / MARKERS.length) % 2 === 1;
  return svg("path", {
    d: MARKERS[style % MARKERS.length],
    transform: `translate(${x} ${y})`,
    fill: hollow ? "var(--panel)" : colourOf(style),
    stroke: colourOf(style),
  });
}

/**
 * Maps positive values to [from, to], with a margin.
 * @param {number[]} values
 * @param {number} from
 * @param {number} to
 */
export function logScale(values, from, to) {
  const least = Math.log(values.reduce((a, b) => Math.min(a, b)));
  const most = Math.log(values.reduce((a, b) => Math.max(a, b)));
  const margin = Math.max(0.04 * (most - least), 0.02);
  const [low, high] = [least - margin, most + margin];
  return {
    low: Math.exp(low),
    high: Math.exp(high),
    /** @param {number} value */
    at: (value) => from + ((Math.log(value) - low) / (high - low)) * (to - from),
  };
}

/**
 * Round values in a range: as coarse as still gives a few.
 * @param {{low: number, high: number}} scale
 */
function roundTicks({ low, high }) {
  for (const multiples of [[1], [1, 2, 5], [1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9]]) {
    const ticks = [];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
      ticks.push(
        ...multiples
          .map((multiple) => multiple * 10 ** power)
          .filter((tick) => tick >= low && tick <= high),
      );
    }
    if (ticks.length >= 3) return ticks;
  }
  return [low, high];
}

/**
 * @param {number[]} ticks
 * @param {(value: number) => number} at
 * @param {number} gap
 */
function spaced(ticks, at, gap) {
  let last = Infinity;
  return ticks.filter((tick) => {
    if (Math.abs(at(tick) - last) < gap) return false;
    last = at(tick);
    return true;
  });
}

/** @param {Point} point */
function noiseRange({ y, noise }) {
  return [y * (1 + noise), y / (1 + noise)];
}

/**
 * Log against log, with a bar for each point's noise.
 * @param {string} caption
 * @param {Line[]} lines
 * @param {{x: ChartAxis, y: ChartAxis, scatter?: boolean, guides?: Guide[]}} options
 */
export function logChart(caption, lines, { x, y, scatter = false, guides = [] }) {
  const { width, height, left, right, top, bottom } = CHART;
  const points = lines.flatMap((line) => line.points);
  const corners = guides.flatMap(({ from, to }) => [from, to]);
  const xs = [...points.map((point) => point.x), ...corners.map(([at]) => at)];
  const ys = [...points.flatMap(noiseRange), ...corners.map(([, at]) => at)];
  const across = logScale(xs, left, width - right);
  const up = logScale(ys, height - bottom, top);
  const plot = svg("svg", {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `${caption}: ${y.title} against ${x.title}`,
  });
  /** @type {(text: string, x: number, y: number, anchor?: string, look?: object) => void} */
  const write = (text, x, y, anchor = "middle", look = {}) =>
    plot.append(svg("text", { x, y, "text-anchor": anchor, ...look }, text));
  for (const tick of spaced(roundTicks(up), up.at, 18)) {
    plot.append(svg("path", { class: "grid", d: `M${left} ${up.at(tick)}H${width - right}` }));
    write(y.format(tick), left - 5, up.at(tick) + 4, "end");
  }
  for (const tick of spaced(x.ticks ?? roundTicks(across), across.at, 40)) {
    plot.append(svg("path", { class: "grid", d: `M${across.at(tick)} ${top}V${height - bottom}` }));
    write(x.format(tick), across.at(tick), height - bottom + 14);
  }
  write(x.title, (left + width - right) / 2, height - 4);
  for (const { from, to, label } of guides) {
    const [start, end] = [from, to].map(([a, b]) => `${across.at(a)} ${up.at(b)}`);
    plot.append(svg("path", { class: "guide", d: `M${start}L${end}` }));
    if (label)
      write(label, across.at(from[0]) - 6, up.at(from[1]) + 3, "end", { class: "guide-label" });
  }
  for (const { style, points: own } of lines) {
    const stroke = colourOf(style);
    const path = own.map((point) => `${across.at(point.x)},${up.at(point.y)}`).join(" ");
    if (!scatter)
      plot.append(svg("polyline", { points: path, fill: "none", stroke, "stroke-width": 1.5 }));
    for (const point of own) {
      const [cx, cy] = [across.at(point.x), up.at(point.y)];
      const bar = `M${cx} ${noiseRange(point).map(up.at).join("V")}`;
      if (point.limit)
        plot.append(
          svg("path", { class: "stem", d: `M${cx} ${cy}V${up.at(point.limit)}`, stroke }),
        );
      const link = addressOf({ row: point.row });
      plot.append(
        svg("path", { d: bar, stroke, "stroke-width": 5, opacity: 0.45 }),
        marker(style, cx, cy),
        svg("circle", { class: "point", cx, cy, r: 5, "data-tip": point.tip, "data-link": link }),
      );
    }
  }
  const legend = lines.map(
    ({ label, style }) =>
      label &&
      html("span", {}, [svg("svg", { width: 12, height: 12 }, marker(style, 6, 6)), label]),
  );
  return html("figure", {}, [
    html("figcaption", {}, caption),
    plot,
    html("div", { class: "legend" }, legend),
  ]);
}

/**
 * One labelled bar to a row; `from` and `to` are shares of the width, and `kind` is its class.
 * @param {string} caption
 * @param {{label: Node | string, from: number, to: number, text: string, kind?: string}[]} bars
 */
export function barChart(caption, bars) {
  const cells = bars.flatMap(({ label, from, to, text, kind = "" }) => [
    html("div", { class: "label" }, label),
    html("div", { class: "track" }, [
      html("div", { class: kind, style: `left: ${from * 100}%; width: ${(to - from) * 100}%` }),
    ]),
    html("div", { class: "number" }, text),
  ]);
  return html("figure", { class: "wide" }, [
    html("figcaption", {}, caption),
    html("div", { class: "bars" }, cells),
  ]);
}
