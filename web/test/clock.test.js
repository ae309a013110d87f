import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";

import { Clock, init } from "kuzure/clock";

import { open, PHONE } from "./site.js";

const DIGITS = [0x3f, 0x06, 0x5b, 0x4f, 0x66, 0x6d, 0x7d, 0x07, 0x7f, 0x6f];

/** Reads the time from the pixels, by which segments of each digit are opaque. */
async function readTime(page, label) {
  await page.waitForSelector(`canvas[aria-label="${label}"]`);
  const masks = await page.$eval("canvas", (canvas) => {
    const scale = Math.min((0.88 * canvas.width) / 12.9, (0.5 * canvas.height) / 2.7);
    const isLit = (x, y) => canvas.getContext("2d")
      .getImageData(canvas.width / 2 + x * scale, 0.42 * canvas.height - y * scale, 1, 1).data[3] > 240;
    const segments = [[0, 2], [1, 1], [1, -1], [0, -2], [-1, -1], [-1, 1], [0, 0]];
    return [-5.7, -3.7, -1, 1, 3.7, 5.7].map((middle) =>
      segments.reduce((mask, [x, y], bit) => mask | (isLit(middle + 0.6 * x, 0.6 * y) << bit), 0));
  });
  return masks.map((mask) => DIGITS.indexOf(mask)).join("");
}

const beforeMidnight = (page) => page.clock.setFixedTime("2026-10-24T21:59:59.5Z");

for (const [screen, options] of [["desktop", {}], ["phone", PHONE]]) {
  test(`on a ${screen}, the bars show the local time across midnight, a sleep and a change of clocks`, async (t) => {
    const page = await open(t, "?style=toss", { ...options, timezoneId: "Europe/Berlin", prepare: beforeMidnight });
    for (const [utc, local] of [
      ["2026-10-24T21:59:59.5Z", "23:59:59"],
      ["2026-10-24T22:00:00.5Z", "00:00:00"],
      ["2026-10-25T00:59:59.5Z", "02:59:59"],
      ["2026-10-25T01:00:00.5Z", "02:00:00"],
      ["2026-10-28T15:47:38.5Z", "16:47:38"],
    ]) {
      await page.clock.setFixedTime(utc);
      assert.equal(await readTime(page, local), local.replaceAll(":", ""));
    }
  });
}

test("the front page stands the blocks of the present second on a floor", async (t) => {
  const time = "2026-10-28T15:47:38.5Z";
  const page = await open(t, "", { timezoneId: "UTC", prepare: (it) => it.clock.setFixedTime(time) });
  await page.waitForSelector('canvas[aria-label="15:47:38"]');
  await init();
  const clock = new Clock(await page.$eval("canvas", (it) => it.clientWidth / it.clientHeight), 0, { style: "floor" });
  const second = 15 * 3600 + 47 * 60 + 38;
  const formed = clock.bars(second).filter((block) => block.age === 0);
  const fronts = clock.picture(second).filter((quad) => String(quad.color) === String(formed[0].color));
  assert.equal(fronts.length, formed.length);
  const middles = fronts.map(({ corners: [a, , c] }) => [(a[0] + c[0]) / 2, (a[1] + c[1]) / 2]);
  const shown = await page.$eval("canvas", (canvas, points) => points.map(([x, y]) =>
    String(canvas.getContext("2d").getImageData(x * canvas.width, y * canvas.height, 1, 1).data.slice(0, 3))), middles);
  const hidden = shown.filter((color) => color !== String(formed[0].color)).length;
  assert.ok(hidden < 0.15 * formed.length, `${hidden} of ${formed.length} blocks are not seen`);
});

test("the clock's page loads under 1 MB compressed", async (t) => {
  const bodies = [];
  const page = await open(t, "", { prepare: (it) => it.on("response", (response) => bodies.push(response.body())) });
  await page.waitForSelector('canvas[aria-label*=":"]');
  const size = (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
  t.diagnostic(`${size} bytes`);
  assert.ok(size > 100_000 && size < 1_000_000, `${size} bytes`);
});
