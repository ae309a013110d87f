import assert from "node:assert/strict";
import { test } from "node:test";

import { open, waitForText } from "./site.js";

test("the classic stack rests near its slop, sinks without correction, and the default does neither", async (t) => {
  const page = await open(t, "lab.html?boxes=3&iterations=40&slop=30", { prepare: (it) => it.clock.install() });
  const settled = async (name) => {
    await waitForText(page, `#${name}`, /mm/);
    await page.clock.runFor(5000);
    return Number.parseFloat(await page.textContent(`#${name}`));
  };
  const resting = await settled("classic");
  assert.ok(resting > 1 && resting < 32, `${resting} mm`);
  await page.fill("[name=iterations]", "1");
  await page.fill("[name=percent]", "0");
  assert.ok((await settled("classic")) > 100);
  assert.ok((await settled("default")) < 2);
  assert.equal(new URL(page.url()).search, "?iterations=1&slop=30&percent=0&boxes=3");
});

test("each slider has its label", async (t) => {
  const page = await open(t, "lab.html");
  const labels = await page.$$eval("[type=range]", (all) => all.map((slider) => slider.labels[0]?.textContent.split(/\W/)[0]));
  assert.deepEqual(labels, ["Iterations", "Slop", "Percent", "Boxes"]);
});
