import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { kuzure } from "../../checks/kuzure.js";
import { open, PHONE, waitForText, upload, web } from "./site.js";

const post = (height) => Array.from({ length: height }, (_, y) => [0, y, 0, "stone"]);
const arm = (length) => [...post(4), ...Array.from({ length }, (_, x) => [x + 1, 3, 0, "stone"])];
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

test("an edit waits for Let go, and undo and redo go all the way", async (t) => {
  const page = await open(t, "stand.html");
  await load(page, post(9));
  await waitForText(page, "#why", /^9 blocks/);
  assert.equal(await page.textContent("[name=building] :checked"), "it.json");
  await page.locator("canvas").press("Enter");
  await waitForText(page, "#why", /^8 blocks\. 4 blocks float/);
  await page.click("#release");
  await waitForText(page, "#why", /^4 of 8 solid blocks came down/);
  await page.keyboard.press("Control+z");
  await waitForText(page, "#why", /^8 blocks\./);
  await page.keyboard.press("Control+z");
  await waitForText(page, "#why", /^9 blocks\./);
  await page.keyboard.press("Control+y");
  await waitForText(page, "#why", /^8 blocks\./);
});

test("reset undoes any number of edits", async (t) => {
  const page = await open(t, "stand.html?tool=add");
  await load(page, post(30));
  await waitForText(page, "#why", /^30 blocks/);
  for (let edit = 0; edit < 25; edit++) await page.locator("canvas").press("Enter");
  await waitForText(page, "#why", /^55 blocks/);
  await page.click("#reset");
  await waitForText(page, "#why", /^30 blocks/);
  assert.ok(await page.isDisabled("#undo"));
});

test("a double click edits once, and a drag that returns not at all", async (t) => {
  const page = await open(t, "stand.html?tool=add");
  await load(page, post(9));
  await waitForText(page, "#why", /^9 blocks/);
  await page.hover("canvas");
  const { x, y, width, height } = await page.locator("canvas").boundingBox();
  await page.mouse.down();
  for (const aside of [60, 0]) await page.mouse.move(x + width / 2 + aside, y + height / 2);
  await page.mouse.up();
  await page.dblclick("canvas");
  await waitForText(page, "#why", /^10 blocks/);
  await page.click("#undo");
  await waitForText(page, "#why", /^9 blocks/);
  assert.ok(await page.isDisabled("#undo"));
});

test("the weakest place is named and marked, and a press cuts to it", async (t) => {
  const page = await open(t, "stand.html");
  await load(page, [...arm(7), [0, 0, 3, "stone"]]);
  await waitForText(page, "#places button", /^1\. \d{3}% in tension at 0,\d,0$/);
  assert.ok(await page.isVisible("#markers b"));
  await page.click("#places button");
  await page.waitForFunction(() => document.querySelector("#depth").value === "3");
});

const balcony = join(web, "../../shared/faults/files/balcony.schem");

test("a balcony is repaired and downloaded, and the command finds it sound", { skip: !existsSync(balcony) && "there is no ../shared" }, async (t) => {
  const page = await open(t, "stand.html");
  await page.setInputFiles("[type=file]", balcony);
  await waitForText(page, "#verdict", /falls/);
  const [before] = await waitForText(page, "#why", /^\d+/);
  await page.click("#repair");
  await waitForText(page, "#verdict", /^It stands/);
  assert.ok(Number((await waitForText(page, "#why", /^\d+/))[0]) > Number(before) + 1);
  const [file] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  assert.equal(file.suggestedFilename(), "balcony-edited.schem");
  assert.equal(JSON.parse(kuzure("check", await file.path(), "--json")).verdict, "sound");
});

test("a cancel keeps the building and its edits", async (t) => {
  const page = await open(t, "stand.html?tool=add");
  await load(page, post(9));
  await waitForText(page, "#why", /^9 blocks/);
  await page.locator("canvas").press("Enter");
  await waitForText(page, "#why", /^10 blocks/);
  await page.evaluate(() => {
    document.querySelector("#repair").click();
    // The call has been made by then, and cannot have been answered.
    return Promise.resolve().then(() => {}).then(() => document.querySelector("#cancel").click());
  });
  await waitForText(page, "#message", /Cancelled/);
  await page.locator("canvas").press("Enter");
  await waitForText(page, "#why", /^11 blocks/);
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
  await load(page, arm(7));
  await waitForText(page, "#why", /^11 blocks\./);
  assert.equal(await page.textContent("#verdict"), "It stands");
  await page.check("[value=frame]");
  await waitForText(page, "#verdict", /falls/);
  await page.click("#release");
  // The fall goes on under the model that it began with.
  await page.check("[value=diffusion]");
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
