import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { LAPTOP, PHONE, inEachBrowser, names, search, text } from "./browsers.js";

const [BEFORE, AFTER] = [0, 1].map((side) => `build/test/first_dozen_${side}`);
const skip =
  spawnSync("cuobjdump").error || !existsSync(BEFORE) ? "it needs the CUDA toolkit" : false;

inEachBrowser("a diff", (view) => {
  test("leads with the kernels that fail, and finds one by its cause", { skip }, async () => {
    for (const size of [LAPTOP, PHONE]) {
      const check = async (page) => {
        assert.match(await page.title(), /FAIL: 3 worse/);
        assert.match((await names(page))[0], /^larger_scratch/);
        await search(page, "tensor");
        assert.equal((await names(page)).length, 1);
        assert.match(await text(page, ".rows .note"), /^its tensor-core instructions are gone/);
      };
      await view([BEFORE, AFTER], check, { size, command: "diff", status: 1 });
    }
    const check = async (page) => assert.match(await page.title(), /no kernel changed/);
    await view([BEFORE, BEFORE], check, { command: "diff" });
  });
});
