import { heading, html, section, warningLines } from "./dom.js";
import { rowFinder, searchBox } from "./search.js";
import { bannerTone } from "./signoff.js";
import { searchableTable, subjectColumn } from "./table.js";

/**
 * @typedef {{name: string, architecture: string, verdict: string, changed: boolean, cause: string, fails: boolean}} KernelDiff
 * @typedef {object} DiffData
 * @property {string} summary
 * @property {boolean} pass
 * @property {boolean} inconclusive
 * @property {string} base
 * @property {string} new
 * @property {string[]} warnings
 * @property {KernelDiff[]} kernels
 */

// A template's name can fill the screen.
const MOST_OF_A_NAME = 160;

/** @param {DiffData} data */
export function drawDiff(data) {
  const kernels = data.kernels
    .filter(({ changed }) => changed)
    .toSorted((one, other) => Number(other.fails) - Number(one.fails))
    .map((kernel, rank) => ({
      ...kernel,
      key: `${kernel.architecture}/${kernel.name}`,
      title:
        kernel.name.length > MOST_OF_A_NAME
          ? `${kernel.name.slice(0, MOST_OF_A_NAME)}…`
          : kernel.name,
      rank,
    }));
  const find = rowFinder(kernels, (kernel) => [kernel.architecture, kernel.verdict, kernel.cause]);
  const table = searchableTable(find, [
    {
      title: "Verdict",
      kind: "lead",
      sortBy: (kernel) => kernel.rank,
      show: (kernel) => html(kernel.fails ? "strong" : "span", {}, kernel.verdict),
    },
    subjectColumn(
      "Kernel",
      (kernel) => [kernel.cause],
      (kernel) => [html("p", {}, kernel.name)],
    ),
    {
      title: "Architecture",
      sortBy: (kernel) => kernel.architecture,
      show: (kernel) => kernel.architecture,
    },
  ]);
  const subject = `The machine code of ${data.new} against ${data.base}. Nothing was run.`;
  return [
    heading(data.summary, [subject], bannerTone(data)),
    ...warningLines(data.warnings),
    ...(kernels.length
      ? [searchBox("kernels, verdicts and causes"), section("Kernels that changed", [table])]
      : []),
  ];
}
