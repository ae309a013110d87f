import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { open, waitForText, upload } from "./site.js";

const STILL = { reducedMotion: "reduce" };

async function gltf(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), page.click("#download")]);
  return readFile(await download.path());
}

test("a word lands on time, can be scrubbed and downloaded, and its link gives the same take", async (t) => {
  const page = await open(t, "unfall.html?text=I&pieces=60", STILL);
  await page.waitForSelector("#download:enabled");
  await page.fill("textarea", "<b>");
  await page.fill("[name=pieces]", "300");
  await page.fill("[name=land]", "4");
  await page.click("button.primary");
  const [, pieces] = await waitForText(page, "form p", /(\d+) pieces land at 4.00 s/);

  const canvas = page.locator("canvas");
  const empty = await canvas.screenshot();
  await page.getByLabel("Frame").fill("240");
  assert.equal(await page.textContent("time"), "4.00 s");
  assert.ok((await canvas.screenshot()).length > 1.3 * empty.length);

  const file = await gltf(page);
  const { nodes } = JSON.parse(file.subarray(20, 20 + file.readUInt32LE(12)));
  assert.equal(nodes.filter(({ name }) => /^(artwork|filler)\//.test(name)).length, Number(pieces));
  const again = await open(t, page.url().split("/").at(-1), STILL);
  assert.equal(await again.inputValue("textarea"), "<b>");
  assert.ok(file.equals(await gltf(again)));
});

test("an image lands, and a bad file gets a message in which its name stays text", async (t) => {
  const page = await open(t, "unfall.html?text=I&pieces=60&ending=instant", STILL);
  await upload(page, "<img src=x>.vox", "VOX torn");
  await waitForText(page, "#message.error", /<img src=x>\.vox/);
  await upload(page, "dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1" fill="#00f"/></svg>');
  assert.match((await gltf(page)).toString("latin1"), /artwork #0000ff/);
});

test("a long solve shows its progress and can be cancelled", async (t) => {
  const page = await open(t, "unfall.html?ending=pile&pieces=10000", STILL);
  await page.waitForSelector("progress[value]:visible");
  await page.click("#cancel");
  await waitForText(page, "#message", /Cancelled/);
  await page.fill("[name=pieces]", "400");
  await page.check("[value=instant]");
  await waitForText(page, "form p", /pieces land at/);
});
