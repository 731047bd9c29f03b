import { followAddress } from "./address.js";
import { drawComparison } from "./comparison.js";
import { openForPrinting } from "./dom.js";
import { drawFleet } from "./fleet.js";
import { drawHistory } from "./history.js";
import { drawRun } from "./run.js";
import { enableTooltips } from "./tooltip.js";

/**
 * @type {{kind: "run", data: import("./run.js").RunData}
 *   | {kind: "comparison", data: import("./comparison.js").ComparisonData}
 *   | {kind: "fleet", data: import("./fleet.js").FleetData}
 *   | {kind: "history", data: import("./history.js").HistoryData}}
 */
const report = JSON.parse(document.getElementById("data")?.textContent ?? "");

function drawReport() {
  if (report.kind === "run") return drawRun(report.data);
  if (report.kind === "fleet") return drawFleet(report.data);
  return report.kind === "comparison" ? drawComparison(report.data) : drawHistory(report.data);
}

for (const part of drawReport()) document.querySelector("main")?.append(part);
enableTooltips(/** @type {HTMLElement} */ (document.getElementById("tooltip")));
document.title = `warpwatch: ${document.querySelector("h1")?.textContent}`;
openForPrinting();
followAddress();
