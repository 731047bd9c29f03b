// What a row shows when it is opened.

import { bullets, html } from "./dom.js";
import { counted, formatBytes, formatTime } from "./format.js";

/**
 * A kernel, or without a grid a copy or a memset.
 * @typedef {object} Launch
 * @property {string} name
 * @property {number} launches
 * @property {number[]} [grid]
 * @property {number[]} [block]
 * @property {number} [registers]
 * @property {number} [occupancy]
 * @property {number} [ns]
 * @property {number} [shared_bytes]
 * @property {number} [local_bytes]
 * @property {number} [bytes]
 * @property {string} [code_hash]
 */

/**
 * Those without a value are left out.
 * @param {import("./dom.js").Part[][]} facts each a title and a value
 */
export function factList(facts, kind = "facts") {
  const items = facts.map(
    ([title, value]) => value && html("div", {}, [html("dt", {}, title), html("dd", {}, value)]),
  );
  return html("dl", { class: kind }, items);
}

/** @param {Launch} launch */
function describeLaunch(launch) {
  return [
    launch.launches > 1 && counted(launch.launches, "time"),
    launch.ns && formatTime(launch.ns),
    launch.bytes && formatBytes(launch.bytes),
    launch.grid?.length && `grid ${launch.grid.join("×")}, block ${launch.block?.join("×")}`,
    launch.registers && counted(launch.registers, "register"),
    launch.occupancy && `${Number((100 * launch.occupancy).toFixed(1))}% occupancy`,
    launch.shared_bytes && `${counted(launch.shared_bytes, "byte")} of shared memory`,
    launch.local_bytes && `${counted(launch.local_bytes, "byte")} of local memory`,
    launch.code_hash && `code ${launch.code_hash}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * A titled list, or nothing if it has no items.
 * @param {string} title
 * @param {import("./dom.js").Content[]} items
 */
export function titledList(title, items) {
  return items.length ? [html("h4", {}, title), bullets(items)] : [];
}

/** @param {Launch[]} launches */
export function launchList(launches, title = "Kernels, copies and memsets") {
  const items = launches.map((launch) => [
    html("code", {}, launch.name),
    html("div", { class: "faint" }, describeLaunch(launch)),
  ]);
  return titledList(title, items);
}
