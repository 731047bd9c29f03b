// The report in a real browser. WARPWATCH names the program, and CHROMIUM the browser.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const HOSTILE = '</script><img src=x onerror="document.title=1">';
const executablePath =
  process.env.CHROMIUM ??
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync);

describe("report page", { skip: !executablePath && "no Chromium on PATH; set CHROMIUM" }, () => {
  let browser;
  let folder;
  let written = 0;

  before(async () => {
    folder = mkdtempSync(join(tmpdir(), "warpwatch-page-"));
    browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  });
  after(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });

  function results(times, context = {}) {
    const file = join(folder, `run${written++}.json`);
    const benchmarks = Object.entries(times).map(([name, real_time]) => ({ name, real_time }));
    writeFileSync(file, JSON.stringify({ context, benchmarks }));
    return file;
  }

  // Fails if the page logs an error, makes a request or is wider than the window.
  async function view(files, check, options = {}, [command, status] = ["report", 0]) {
    const out = join(folder, `page${written++}.html`);
    const ran = spawnSync(process.env.WARPWATCH ?? "build/warpwatch", [
      command,
      ...files,
      `--out=${out}`,
    ]);
    assert.equal(ran.status, status, String(ran.stderr));
    const page = await browser.newPage(options);
    const trouble = [];
    const address = pathToFileURL(out).href;
    page.on("console", (message) => message.type() === "error" && trouble.push(message.text()));
    page.on("pageerror", (error) => trouble.push(error.message));
    page.on("request", (request) => request.url() !== address && trouble.push(request.url()));
    await page.goto(address);
    assert.deepEqual(trouble, []);
    await check(page);
    assert.deepEqual(trouble, []);
    assert.equal(await page.locator("img").count(), 0);
    assert.ok(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"));
    await page.close();
  }

  const names = (page) => page.locator("#benchmarks td.name").allTextContents();

  test("a real run has findings, charts, a roofline and a timeline, also on a dark phone", async () => {
    for (const options of [{}, { viewport: { width: 360, height: 700 }, colorScheme: "dark" }]) {
      await view(
        ["examples/h200/suite.json"],
        async (page) => {
          const text = await page.locator("main").textContent();
          for (const part of [
            "overtakes cuBLAS",
            "the GPU pays",
            "FLOP per byte",
            "phase after phase",
          ]) {
            assert.ok(text.includes(part), part);
          }
          assert.ok((await page.locator("figure > svg").count()) > 20);
        },
        options,
      );
    }
  });

  test("search, sort and hover work, and names stay text", async () => {
    const file = results({ "A/x/8": 30, "A/x/64": 10, [HOSTILE]: 20 }, { gpu_name: HOSTILE });
    await view([file], async (page) => {
      await page.getByRole("button", { name: "Time" }).click();
      assert.deepEqual(await names(page), ["A/x/64", HOSTILE, "A/x/8"]);
      await page.getByRole("button", { name: "Time" }).click();
      await page.getByRole("searchbox").fill("a/X");
      assert.deepEqual(await names(page), ["A/x/8", "A/x/64"]);
      await page.locator("g[data-tip]").first().hover();
      assert.equal(await page.getByRole("tooltip").textContent(), "A/x/8\n30 ns");
      assert.equal(await page.locator("h1").textContent(), HOSTILE);
    });
  });

  test("a comparison puts the worst first and says what differs", async () => {
    const base = results({ steady: 100, [HOSTILE]: 100, gone: 1 }, { driver_version: "570" });
    const changed = results({ steady: 100, [HOSTILE]: 150 }, { driver_version: "580" });
    await view([base, changed], async (page) => {
      assert.deepEqual(await names(page), [HOSTILE, "gone", "steady"]);
      assert.match(
        await page.locator("main").textContent(),
        /FAIL.*driver_version570580.*\+50\.0%/s,
      );
    });
  });

  test("a history marks the run at which a benchmark shifted", async () => {
    const files = [100, 100, 130, 130].map((time) => results({ steady: 50, moved: time }));
    await view(files, async (page) => {
      assert.deepEqual(await names(page), [`movedshifted +30.0% at ${files[2]}`, "steady"]);
    });
  });

  test("a fleet leads with its odd cards, and shows what changed everywhere", async () => {
    const [before, after] = [1, 1.2].map((factor) => {
      const cards = join(folder, `fleet${factor}`);
      mkdirSync(cards);
      for (const card of [0, 1, 2, 3, 4]) {
        const time = card === 3 && factor > 1 ? 200 : 100;
        const benchmarks = ["a", "b", "c"].map((name) => ({
          name,
          real_time: time * (name === "a" ? factor : 1),
        }));
        const context = {
          host_name: card === 3 ? HOSTILE : `node${card}`,
          gpu_uuid: `GPU-${card}`,
        };
        writeFileSync(join(cards, `${card}.json`), JSON.stringify({ context, benchmarks }));
      }
      return cards;
    });
    await view(
      [before, after],
      async (page) => {
        assert.match(await page.title(), /FAIL: 1 slow, 4 ok; and a regression/);
        assert.equal(await page.locator(".tiles .tile").count(), 5);
        await page.getByText("FAIL: 1 slower, 2 same").click();
        await page.getByText("+20.0%").first().waitFor();
        assert.match(await page.title(), /4 ok/);
        assert.ok(
          (await page.locator("tbody").last().locator("tr").first().innerText()).includes(HOSTILE),
        );
      },
      {},
      ["fleet", 1],
    );
  });

  test("5,000 benchmarks are drawn in parts, and all can be found", async () => {
    const times = Array.from({ length: 5000 }, (_, i) => [
      `F${i % 10}/v${i % 3}/n:${i + 1}`,
      i + 1,
    ]);
    await view([results(Object.fromEntries(times))], async (page) => {
      assert.equal((await names(page)).length, 200);
      await page.getByRole("searchbox").fill("n:5000");
      assert.deepEqual(await names(page), ["F9/v1/n:5000"]);
    });
  });
});
