import assert from "node:assert/strict";
import { mkdtempSync, renameSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  HOSTILE,
  LAPTOP,
  PHONE,
  folder,
  inEachBrowser,
  names,
  results,
  search,
  text,
  texts,
} from "./browsers.js";

function fleet(factor) {
  const cards = mkdtempSync(join(folder, "fleet"));
  for (const card of [0, 1, 2, 3, 4]) {
    const time = card === 3 && factor > 1 ? 200 : 100;
    const context = { host_name: card === 3 ? HOSTILE : `node${card}`, gpu_uuid: `GPU-${card}` };
    renameSync(
      results({ a: time * factor, b: time, c: time }, context),
      join(cards, `${card}.json`),
    );
  }
  return cards;
}

inEachBrowser("many runs", (view) => {
  test("a history marks the run at which a benchmark shifted, and lists its times", async () => {
    const files = [100, 100, 130, 130].map((time) => results({ steady: 50, moved: time }));
    for (const size of [LAPTOP, PHONE]) {
      const check = async (page) => {
        assert.deepEqual(await names(page), ["moved", "steady"]);
        assert.equal(await text(page, ".rows .note"), `shifted +30.0% at ${files[2]}`);
        await page.click("#Findings a");
        await page.waitForSelector(".rows details[open]");
        assert.ok((await text(page, ".details")).includes(`${files[3]}: 130 ns`));
      };
      await view(files, check, { size });
    }
  });

  test("a fleet leads with the hosts to take out, and shows what changed everywhere", async () => {
    for (const size of [LAPTOP, PHONE]) {
      const check = async (page) => {
        assert.match(await page.title(), /FAIL: 1 slow, 4 ok; and a regression/);
        assert.equal((await texts(page, ".tiles .tile")).length, 5);
        assert.equal((await texts(page, "main > section:last-of-type .name"))[0], HOSTILE);
        assert.ok((await text(page, "section li")).startsWith(`${HOSTILE}: slow`));
        assert.match(await text(page, ".fold[open]"), /FAIL: 1 slower, 2 same.*\+20\.0%/s);
        await page.click(".tiles .tile.slow");
        await page.waitForSelector(".rows details[open]");
        const times = await texts(page, ".rows details[open] .plain tbody tr:first-child td");
        assert.deepEqual(times.slice(1), ["240 ns", "120 ns (+100.0%)", "100 ns (+140.0%)"]);
        await search(page, "gpu-1");
        assert.deepEqual(await names(page), ["node1"]);
      };
      await view([fleet(1), fleet(1.2)], check, { size, command: "fleet", status: 1 });
    }
  });
});
