import assert from "node:assert/strict";
import { test } from "node:test";

import { open, PHONE, waitForText, upload } from "./site.js";

const post = (height) => Array.from({ length: height }, (_, y) => [0, y, 0, "stone"]);
const load = (page, voxels) => upload(page, "it.json", JSON.stringify({ voxels }));
const waitForRest = (page) => page.waitForSelector('#stage[aria-busy="false"]');

test("every built-in building stands", async (t) => {
  const page = await open(t, "stand.html?building=bridge");
  let before = "";
  for (const building of ["bridge", "house", "tower", "castle"]) {
    await page.selectOption("[name=building]", building);
    [before] = await waitForText(page, "#why", new RegExp(`^(?!${before} )\\d+(?= blocks)`));
    assert.equal(await page.textContent("#verdict"), "It stands", building);
  }
});

test("the keyboard cuts a post, whose top falls, and undoes that", async (t) => {
  const page = await open(t, "stand.html");
  await load(page, post(9));
  await waitForText(page, "#why", /^9 blocks/);
  await page.locator("canvas").press("Enter");
  await waitForText(page, "#why", /^4 blocks, \d fallen/);
  await page.keyboard.press("Control+z");
  await waitForText(page, "#why", /^9 blocks\./);
});

test("on a phone, a tap adds a block and throws a ball", async (t) => {
  const page = await open(t, "stand.html?tool=add", PHONE);
  await load(page, post(9));
  await waitForText(page, "#why", /^9 blocks/);
  await page.tap("canvas");
  await waitForText(page, "#why", /^10 blocks/);
  await page.tap("[value=ball]");
  await page.tap("canvas");
  await waitForText(page, "#verdict", /gave way/);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 375);
});

test("a long arm is overloaded and falls by the frame model, and stands by diffusion", async (t) => {
  const page = await open(t, "stand.html?model=diffusion");
  await load(page, [...post(4), ...Array.from({ length: 7 }, (_, x) => [x + 1, 3, 0, "stone"])]);
  await waitForText(page, "#why", /^11 blocks\./);
  assert.equal(await page.textContent("#verdict"), "It stands");
  await page.check("[value=frame]");
  await waitForText(page, "#why", /overloaded. The most loaded is at \d{3}%/);
  await page.click("#release");
  await waitForText(page, "#verdict", /gave way/);
  await waitForRest(page);
});

test("a bad file gets a message, and leaves the building", async (t) => {
  const page = await open(t, "stand.html");
  const [blocks] = await waitForText(page, "#why", /^\d+ blocks/);
  await upload(page, "house.schem", "no building");
  await waitForText(page, "#message.error", /house\.schem/);
  await page.check("[value=diffusion]");
  await waitForText(page, "#why", new RegExp(blocks));
});
