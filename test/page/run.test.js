import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HOSTILE,
  LAPTOP,
  PHONE,
  inEachBrowser,
  names,
  recording,
  results,
  search,
  sortBy,
  text,
  texts,
} from "./browsers.js";

const SUITE = ["examples/h200/suite.json"];
const rated = (ns, flops, bytes, roofline_share) => ({
  real_time: ns,
  flops_per_second: flops,
  bytes_per_second: bytes,
  roofline_share,
});

inEachBrowser("a run", (view) => {
  test("opens with the search, the contents and a few findings, also on a phone", async () => {
    for (const size of [LAPTOP, PHONE]) {
      const check = async (page) => {
        for (const part of ["input", "nav", "#Findings h2"])
          assert.ok(await (await page.$(part)).isIntersectingViewport({ threshold: 1 }), part);
        const leading = await texts(page, "#Findings li");
        assert.equal(leading.length, 4);
        assert.match(
          leading[1],
          /^Conv\/cudnn_fft_tiling\/batch:1\/.* of the card's limit.*tuned takes/,
        );
        const all = await page.$eval("main", (main) => main.textContent);
        for (const part of [
          "overtakes cuBLAS",
          "the GPU pays",
          "FLOP per byte",
          "phase after phase",
        ])
          assert.ok(all.includes(part), part);
        assert.ok((await page.$$("figure > svg")).length > 20);
        await page.locator("nav a::-p-text(Bfgs)").click();
        await page.waitForFunction(() => document.activeElement.textContent === "Bfgs");
      };
      await view(SUITE, check, { size });
    }
  });

  test("writes its numbers for a reader", async () => {
    await view(SUITE, async (page) => {
      const all = await page.$eval("main", (main) => {
        for (const each of main.querySelectorAll(".name, code")) each.remove();
        return [...main.querySelectorAll("li, dd, td, text")]
          .map((each) => each.textContent)
          .join("\n");
      });
      assert.doesNotMatch(all, /^.*(\d us\b|[−-]0\.0%|\b\d{7,}|\de\+\d|NaN|undefined).*$/m);
      assert.match(all, /^4\.7 TB\/s$/m);
    });
    await view([results({ only: 1 })], async (page) =>
      assert.match(await text(page, "#Findings li"), /^1 benchmark from 1 process:/),
    );
  });

  test("names its failures, and a click opens their rows", async () => {
    const broken = { error_occurred: true, error_message: HOSTILE };
    await view([results({ fine: 5, "Bad/n:1": broken })], async (page) => {
      assert.equal((await texts(page, "#Findings li"))[1], `Bad/n:1 failed: ${HOSTILE}`);
      await page.click("#Findings a");
      await page.waitForSelector(".rows details[open]");
      await sortBy(page, "Status");
      assert.deepEqual(await names(page), ["Bad/n:1", "fine"]);
    });
  });

  test("sorts and searches, keeps the search in its address, and leaves names as text", async () => {
    const file = results({ "A/x/8": 30, "A/x/64": 10, [HOSTILE]: 20 }, { gpu_name: HOSTILE });
    await view([file], async (page) => {
      await sortBy(page, "Time");
      assert.deepEqual(await names(page), ["A/x/64", HOSTILE, "A/x/8"]);
      await sortBy(page, "Time");
      await search(page, "a/X");
      assert.deepEqual(await names(page), ["A/x/8", "A/x/64"]);
      await page.reload();
      assert.equal(await page.$eval("input", (box) => box.value), "a/X");
      assert.equal((await names(page)).length, 2);
      assert.equal(await text(page, "h1"), HOSTILE);
    });
  });

  test("finds kernels, and the words of any caption", async () => {
    await view(SUITE, async (page) => {
      const captions = await texts(page, "figcaption");
      await search(page, "magma_sgemmEx");
      assert.ok(
        (await names(page)).includes("Sgemm/cublas/m:150/n:2/k:256/batch:10000/manual_time"),
      );
      await search(page, "Sgemm: m 150, n 2, k 256, batch 10,000");
      assert.deepEqual(
        new Set((await names(page)).map((name) => name.replace(/\/\w+/, ""))),
        new Set(["Sgemm/m:150/n:2/k:256/batch:10000/manual_time"]),
      );
      const lost = await page.evaluate(
        (all) => {
          const box = document.querySelector("input");
          return all.filter((caption) => {
            box.value = caption;
            box.dispatchEvent(new Event("input"));
            return ![...document.querySelectorAll("figcaption")].some(
              (each) => each.textContent === caption && each.checkVisibility(),
            );
          });
        },
        [...new Set(captions)],
      );
      assert.deepEqual(lost, []);
    });
  });

  test("finds a shape however it is typed, and no longer number", async () => {
    const shapes = [
      [150, 1000],
      [150, 10000],
      [1150, 10240],
    ].map(([m, batch]) => `G/a/m:${m}/n:2/k:256/batch:${batch}`);
    await view([results(Object.fromEntries(shapes.map((name) => [name, 5])))], async (page) => {
      for (const [query, found] of Object.entries({
        "150x2x256": [0, 1],
        "m=150": [0, 1],
        "batch 10k": [1, 2],
        "batch:1000": [0],
        "m:150/n:2": [0, 1],
        "2×256 batch=10,000": [1],
      })) {
        await search(page, query);
        assert.deepEqual(
          await names(page),
          found.map((place) => shapes[place]),
          query,
        );
      }
    });
  });

  test("a link keeps the search and the order, and says if its row is missing", async () => {
    await view([results({ "A/one": 1, "A/two": 3, "A/three": 2, "B/one": 9 })], async (page) => {
      await search(page, "A/");
      await sortBy(page, "Time");
      await sortBy(page, "Time");
      await page.click(".rows summary");
      await page.click(".rows details[open] .row-link");
      await page.waitForFunction(() => location.hash.includes("row="));
      await page.reload();
      assert.deepEqual(await names(page), ["A/two", "A/three", "A/one"]);
      assert.deepEqual(await texts(page, "details[open] > summary .name"), ["A/two"]);
      assert.deepEqual(await texts(page, "#missing-row"), []);
      await page.evaluate((name) => (location.hash = `row=${encodeURIComponent(name)}`), HOSTILE);
      await page.waitForSelector("#missing-row");
      assert.equal(await text(page, "#missing-row"), `This page has no row ${HOSTILE}`);
    });
  });

  test("explains a rate over the limit, and noise larger than the time", async () => {
    const rows = (wild) => ({
      "A/cached": rated(9, 1, 1, 1.36),
      "A/plain": rated(9, 1, 1, 0.9),
      "A/wild": wild,
    });
    await view([recording([1, 10, 9000].map(rows))], async (page) => {
      const notes = await texts(page, ".rows .note");
      assert.equal(notes.length, 2);
      assert.match(notes.join("\n"), /^over the limit.*\nits noise is larger/);
    });
  });

  test("a row opens by keyboard to all its kernels and counters, and has a link", async () => {
    const name = "A/b c&q=#%/n:1";
    const kernels = [1, 2, 3, 4, 5, 6].map((each) => ({
      name: `kernel${each}`,
      grid: [each],
      block: [32],
    }));
    const file = results({
      other: 1,
      [name]: { real_time: 9, flops_per_second: 1.71e12, kernels },
    });
    await view([file], async (page) => {
      await page.focus(".rows tr:last-child summary");
      await page.keyboard.press("Enter");
      assert.match(await text(page, ".details"), /1\.71 TFLOP\/s.*kernel6\s+grid 6, block 32/s);
      await page.keyboard.press("Tab");
      await page.keyboard.press("Enter");
      await page.waitForFunction(() => location.hash);
      await page.reload();
      assert.deepEqual(await texts(page, "details[open] > summary .name"), [name]);
    });
  });

  test("charts give the ratio between variants", async () => {
    const file = results({
      "A/lib/n:1": 200,
      "A/lib/n:2": 900,
      "A/mine/n:1": 100,
      "A/mine/n:2": 300,
      "B/lib": 50,
      "B/mine": 20,
    });
    await view([file], async (page) => {
      assert.deepEqual(await texts(page, ".legend span"), ["lib: 2× to 3× mine", "mine"]);
      assert.deepEqual(await texts(page, ".bars .number"), ["50 ns, 2.5× mine", "20 ns"]);
      await search(page, "B/lib");
      await page.click(".rows summary");
      assert.match(await text(page, ".details"), /mine: 20 ns, 2\.5× as fast/);
    });
  });

  test("every point shows its own tooltip", async () => {
    await view(SUITE, async (page) => {
      const { points, wrong } = await page.$$eval(".point", (all) => ({
        points: all.length,
        wrong: all.flatMap((point) => {
          point.scrollIntoView({ block: "center" });
          const { x, y, width, height } = point.getBoundingClientRect();
          const at = { clientX: x + width / 2, clientY: y + height / 2, bubbles: true };
          document
            .elementFromPoint(at.clientX, at.clientY)
            .dispatchEvent(new PointerEvent("pointermove", at));
          return document.getElementById("tooltip").textContent.includes(point.dataset.tip)
            ? []
            : [point.dataset.tip];
        }),
      }));
      assert.ok(points > 390);
      assert.deepEqual(wrong, []);
    });
    await view([results({ "A/x/8": 30, "A/x/64": 10 })], async (page) => {
      await page.hover(".point");
      assert.equal(await text(page, "#tooltip"), "A/x/8\n30 ns");
      await page.click(".point");
      await page.waitForSelector(".rows details[open]");
    });
  });

  test("a roofline has a roof for each precision", async () => {
    const file = results(
      {
        "M/lib/type:fp32": rated(1e5, 60e12, 60e9, 1.2),
        "M/lib/type:bf16": rated(1e5, 400e12, 200e9, 0.5),
      },
      { read_bandwidth_bytes_per_second: "3e12" },
    );
    await view([file], async (page) => {
      assert.deepEqual(
        await page.$$eval(".guide-label", (all) => all.map((each) => each.textContent)),
        ["fp32 50 T", "bf16 800 T"],
      );
      const heights = (selector) =>
        page.$$eval(selector, (all) =>
          all.map((each) => each.getBBox()).map(({ y, height }) => y + height / 2),
        );
      const [[fp32, bf16], [, fp32Roof, bf16Roof]] = [
        await heights(".point"),
        await heights(".guide"),
      ];
      const shares = [fp32Roof - fp32, bf16Roof - bf16].map(
        (above) => 16 ** (above / (fp32Roof - bf16Roof)),
      );
      assert.deepEqual(
        shares.map((share) => share.toFixed(1)),
        ["1.2", "0.5"],
      );
    });
  });

  test("a recording's rates are those of its median time", async () => {
    const processes = [400, 100, 150, 250].map((ns) => ({
      a: rated(ns, 1e12 / ns, 2e12 / ns, 40 / ns),
    }));
    await view([recording(processes)], async (page) => {
      const [time, , ...rates] = await texts(page, ".rows td.number");
      assert.deepEqual([time, ...rates], ["200 ns", "5 GFLOP/s", "10 GB/s", "20.0%"]);
    });
  });

  test("5,000 benchmarks are drawn in parts, and all can be found or linked", async () => {
    const times = Array.from({ length: 5000 }, (_, i) => [
      `F${i % 10}/v${i % 3}/n:${i + 1}`,
      i + 1,
    ]);
    await view([results(Object.fromEntries(times))], async (page) => {
      assert.equal(await page.$$eval(".rows tbody tr", (rows) => rows.length), 1000);
      await page.evaluate(() => (location.hash = "row=F8/v0/n:4999"));
      await page.waitForSelector(".rows details[open]");
      await search(page, "n:5000");
      assert.deepEqual(await names(page), ["F9/v1/n:5000"]);
    });
  });
});
