import assert from "node:assert/strict";
import { test } from "node:test";

import { open, PHONE, upload, waitForText } from "./site.js";

const WHOLE_HOUSE = /^9,111$/;
const figures = async (page, selector) => (await page.textContent(selector)).split(", ").map((it) => Number(it.replace(",", "")));
const untilDamaged = (page) => page.locator("#standing").filter({ hasNotText: WHOLE_HOUSE }).waitFor();
const untilNearer = (page, z) =>
  page.waitForFunction((limit) => Number(document.querySelector("#place").textContent.split(", ")[2]) < limit, z);

async function openGame(t, query, options = { viewport: { width: 780, height: 260 } }) {
  const page = await open(t, `wreck.html${query}`, options);
  await waitForText(page, "#standing", WHOLE_HOUSE);
  return page;
}

test("the keys walk in through the door, blow up the house and rewind it", async (t) => {
  const page = await openGame(t, "");
  await page.keyboard.down("w");
  await untilNearer(page, 5.5);
  await page.keyboard.up("w");
  await waitForText(page, "#standing", WHOLE_HOUSE);
  await page.keyboard.press("3");
  await page.keyboard.press("Enter");
  await untilDamaged(page);
  await page.keyboard.down("r");
  await waitForText(page, "#standing", WHOLE_HOUSE);
  await waitForText(page, "#pieces", /^0$/);
});

test("the mouse takes the picture and shoots", async (t) => {
  const page = await openGame(t, "");
  await page.click("canvas");
  await page.waitForFunction(() => document.pointerLockElement);
  await page.mouse.down();
  await untilDamaged(page);
});

test("fingers dig, turn and walk", async (t) => {
  const page = await openGame(t, "?tool=dig", { ...PHONE, viewport: { width: 320, height: 480 } });
  await page.tap("#use");
  await untilDamaged(page);
  const [x, , z] = await figures(page, "#place");
  const screen = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => screen.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 200, y: 120 });
  await touch("touchMove", { x: 280, y: 120 });
  await touch("touchEnd");
  await touch("touchStart", { x: 60, y: 200 });
  await touch("touchMove", { x: 60, y: 140 });
  await untilNearer(page, z - 1);
  assert.ok((await figures(page, "#place"))[0] > x + 0.3);
});

test("a model of one's own is played, and a bad file leaves the game running", async (t) => {
  const page = await openGame(t, "");
  await upload(page, "broken.vox", "VOX nonsense");
  await waitForText(page, "#message.error", /./);
  await upload(page, "post.json", JSON.stringify({ voxels: [[0, 0, 0, "stone"], [0, 1, 0, "wood"]] }));
  await waitForText(page, "#standing", /^2$/);
  assert.equal(await page.textContent("#message"), "");
});
