import { followAddress } from "./address.js";
import { drawComparison } from "./comparison.js";
import { drawDiff } from "./diff.js";
import { openForPrinting } from "./dom.js";
import { drawFleet } from "./fleet.js";
import { drawHistory } from "./history.js";
import { drawRun } from "./run.js";
import { enableTooltips } from "./tooltip.js";
import { drawTrace } from "./trace.js";

const DRAWERS = {
  run: drawRun,
  comparison: drawComparison,
  diff: drawDiff,
  fleet: drawFleet,
  history: drawHistory,
  trace: drawTrace,
};

/** @type {{kind: keyof typeof DRAWERS, data: never}} */
const { kind, data } = JSON.parse(document.getElementById("data")?.textContent ?? "");

for (const part of DRAWERS[kind](data)) document.querySelector("main")?.append(part);
enableTooltips(/** @type {HTMLElement} */ (document.getElementById("tooltip")));
document.title = `warpwatch: ${document.querySelector("h1")?.textContent}`;
openForPrinting();
followAddress();
