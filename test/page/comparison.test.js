import assert from "node:assert/strict";
import { test } from "node:test";
import {
  HOSTILE,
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

const TRACES = ["9.19", "9.14"].map((version) => `examples/h100/llama-cudnn-${version}.json`);
const launching = (real_time, local_bytes) => ({
  real_time,
  kernels: [{ name: "blur_kernel", grid: [1], block: [32], shared_bytes: 0, local_bytes }],
});

// What the window shows without scrolling.
const firstScreen = (page) =>
  page.$$eval("h1, h2, p, dd, li", (all) =>
    all
      .filter((each) => each.getBoundingClientRect().bottom <= innerHeight)
      .map((each) => each.innerText)
      .join("\n"),
  );
const tone = (page) => page.$eval("header", (header) => header.className);

inEachBrowser("a comparison", (view, browser) => {
  const base = results(
    { steady: 1e4, blur: launching(1e4, 0), [HOSTILE]: 1e4, gone: 1, better: 2e4 },
    { gpu_name: "H100", driver_version: "570", date: "2026-01-02T03:04:05+00:00" },
  );
  const changed = results(
    { steady: 9999, blur: launching(1e7, 504), [HOSTILE]: 11500, better: 1e4 },
    { gpu_name: "H100", driver_version: "580", date: "2026-02-03T03:04:05+00:00" },
  );

  test("has all that a sign-off needs on its first screen", async () => {
    await view([base, changed], async (page) => {
      const shown = await firstScreen(page);
      for (const part of [
        /^FAIL: 2 slower/,
        /2 benchmarks are slower\./,
        /^H100$/m,
        /570 → 580/,
        /2026-01-02/,
        /2026-02-03/,
        /^5%$/m,
        /^99%$/m,
        /keeps 504 bytes a thread/,
        /could have missed a slowdown/,
      ])
        assert.match(shown, part);
      assert.equal(await tone(page), "verdict fail");
    });
    await view(TRACES, async (page) =>
      assert.match(
        await firstScreen(page),
        /9\.19\.0 → 9\.14\.0.*in place of Attention\/pass:backward.*could have missed.*Compared/s,
      ),
    );
  });

  test("gives no plain PASS when benchmarks stopped running", async () => {
    const all = Object.fromEntries(Array.from({ length: 60 }, (_, i) => [`b${i}`, 100]));
    const skipped = Object.fromEntries(Object.keys(all).map((name) => [name, { skipped: true }]));
    await view([results(all), results({ b0: 100 })], async (page) => {
      assert.equal(await text(page, "h1"), "PASS, but 59 of 60 benchmarks stopped running");
      assert.equal(await tone(page), "verdict doubt");
    });
    await view([results(all), results({ ...skipped, b0: 100 })], async (page) =>
      assert.match(await text(page, "header"), /^FAIL.*59 benchmarks stopped running/s),
    );
    const steady = recording([all, all, all]);
    await view([steady, steady], async (page) => assert.equal(await tone(page), "verdict pass"));
  });

  test("sorts verdicts by severity, and finds them and kernels", async () => {
    await view([base, changed], async (page) => {
      const worstFirst = ["blur", HOSTILE, "gone", "better", "steady"];
      assert.deepEqual(await names(page), worstFirst);
      await sortBy(page, "Benchmark");
      await sortBy(page, "Verdict");
      assert.deepEqual(await names(page), worstFirst);
      await search(page, "faster");
      assert.deepEqual(await names(page), ["better"]);
      await search(page, "blur_kernel");
      assert.deepEqual(await names(page), ["blur"]);
    });
  });

  test("draws intervals that a huge ratio does not flatten, and gives them as text", async () => {
    const widths = [];
    for (const rows of [
      { a: 1e4, b: 1e4 },
      { a: 1e4, b: 1e8 },
    ]) {
      await view([results({ a: 1e4, b: 1e4 }), results(rows)], async (page) => {
        await search(page, "same");
        widths.push(await page.$eval(".interval", (line) => line.getBBox().width));
        assert.match(await text(page, ".rows td.number"), /^0\.0%\n−\d\.\d% to \+\d\.\d%/);
      });
    }
    assert.ok(widths[0] > 15);
    assert.equal(widths[1], widths[0]);
    await view([base, changed], async (page) =>
      assert.doesNotMatch(await text(page, "main"), /[−-]0\.0%/),
    );
  });

  test("leads from a trace's old total to its new one, step by step", async () => {
    await view(TRACES, async (page) => {
      const numbers = await texts(page, ".bars .number");
      assert.deepEqual([numbers[0], numbers[1], numbers.at(-1)], ["260 ms", "+39 ms", "318 ms"]);
      const bars = await page.$$eval(".track > div", (all) =>
        all.map(({ style, className }) => {
          const ends = [parseFloat(style.left), parseFloat(style.left) + parseFloat(style.width)];
          return className === "gain" ? ends.reverse() : ends;
        }),
      );
      bars.at(-1).reverse();
      for (let i = 1; i < bars.length; i++)
        assert.ok(Math.abs(bars[i][0] - bars[i - 1][1]) < 0.01, `bar ${i}`);
    });
  });

  test("leads with a trace's wall time, and its causes", async () => {
    const trace = (query) =>
      results({
        "Trace/total": { real_time: 1e7, calls: 10, clock: "device" },
        "Wall/total": { real_time: 1e6 + query, steps: 10, steps_are: "marked", clock: "host" },
        "Wall/busy": { real_time: 1e6, summed_ns: 1e6 },
        "Wall/idle/call/cudaMemGetInfo": {
          real_time: query,
          calls: query ? 2 : 0,
          origins: { "from <b>poll</b>": 1 },
        },
      });
    await view([trace(0), trace(3e6)], async (page) => {
      const shown = await firstScreen(page);
      assert.match(shown, /A step takes 4\.00.ms, from 1\.00.ms/);
      assert.match(
        shown,
        /\+3.ms \(\+300\.0%\) idle in cudaMemGetInfo: 2 new calls in a step, from <b>poll<\/b>/,
      );
    });
  });

  test("lists the failing rows of a trace by the time that they added", async () => {
    const sides = ["reused", "each-call"].map((side) => `examples/h200/plan-${side}.json`);
    await view(sides, async (page) => {
      assert.match(await text(page, "li"), /\+301.µs in all[^]*\+64\.5.µs in all/);
    });
  });

  test("keeps every character of a name on a phone", async () => {
    const sides = ["9.14", "9.19"].map((version) => `examples/h200/cudnn-${version}.json`);
    for (const files of [sides, TRACES]) {
      const check = async (page) => {
        await page.$$eval("details", (all) => all.forEach((each) => (each.open = true)));
        const broken = await page.$$eval(".rows summary .name", (all) =>
          all
            .flatMap((name) => [...name.childNodes])
            .filter((part) => {
              const range = document.createRange();
              range.selectNode(part);
              const lines = [...range.getClientRects()].filter(({ width }) => width > 0).length;
              return /^\w+:\w+\/$/.test(part.textContent) && lines > 1;
            })
            .map((part) => part.textContent),
        );
        assert.deepEqual(broken, []);
      };
      await view(files, check, { size: PHONE });
    }
  });

  test("prints its failing rows open, and then closes them", async () => {
    await view([base, changed], async (page) => {
      const openRows = () => texts(page, "details[open] > summary .name");
      await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
      assert.deepEqual(await openRows(), ["blur", HOSTILE]);
      await page.evaluate(() => dispatchEvent(new Event("afterprint")));
      assert.deepEqual(await openRows(), []);
      // Firefox's protocol cannot pretend to be a printer.
      if (browser === "firefox") return;
      await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
      const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);
      assert.notEqual(await background(), "rgb(255, 255, 255)");
      await page.emulateMediaType("print");
      await page.setViewport({ width: 700, height: 1000 });
      assert.equal(await background(), "rgb(255, 255, 255)");
      assert.deepEqual(await texts(page, "input"), []);
    });
  });
});
