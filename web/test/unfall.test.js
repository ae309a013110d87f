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
  assert.equal(await page.textContent("time"), "4.00 s");
  await page.getByLabel("Frame").fill("0");
  const empty = await canvas.screenshot();
  await page.getByLabel("Frame").fill("240");
  assert.equal(await page.textContent("time"), "4.00 s");
  assert.ok((await canvas.screenshot()).length > 1.3 * empty.length);

  const file = await gltf(page);
  const { nodes } = JSON.parse(file.subarray(20, 20 + file.readUInt32LE(12)));
  assert.equal(nodes.filter(({ name }) => /^(artwork|filler)\//.test(name)).length, Number(pieces));
  await page.fill("textarea", "not yet solved");
  await page.click("h1");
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

test("a link sets Japanese, and loads only the parts of the font that it needs", async (t) => {
  const fonts = [];
  const prepare = (it) => it.on("request", (request) => request.url().endsWith(".woff2") && fonts.push(request.url()));
  const page = await open(t, `unfall.html?ending=instant&text=${encodeURIComponent("山田さくら")}`, { ...STILL, prepare });
  await waitForText(page, "form p", /pieces land at/);
  assert.ok(fonts.length >= 1 && fonts.length <= 4, fonts.join());
});

test("a bad font can be taken away, and a link names the file that it lacks", async (t) => {
  const page = await open(t, "unfall.html?text=I&pieces=60&ending=instant", STILL);
  await upload(page, "torn.ttf", "no font");
  await waitForText(page, "#message.error", /font is no TTF/);
  await page.click("#remove");
  await page.waitForSelector("#download:enabled");
  await upload(page, "dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1"/></svg>');
  await page.waitForURL(/upload=dot\.svg/);
  await page.reload();
  await waitForText(page, "#message", /made with the file dot\.svg/);
  assert.equal(await page.locator("canvas").count(), 0);
});

test("an engine that failed to load is loaded by the next press", async (t) => {
  const torn = { contentType: "application/wasm", body: "torn" };
  const prepare = (it) => it.context().route("**/*.wasm", (route) => route.fulfill(torn), { times: 1 });
  const page = await open(t, "unfall.html?text=I&pieces=60", { ...STILL, prepare });
  await waitForText(page, "#message.error", /could not be loaded/);
  await page.click("button.primary");
  await waitForText(page, "form p", /pieces land at/);
});

test("the space bar plays and pauses, also after the speed was changed", async (t) => {
  const page = await open(t, "unfall.html?text=I&pieces=60", STILL);
  await page.click("#speed");
  const [speed, paused] = [await page.textContent("#speed"), await page.innerHTML("#play")];
  await page.keyboard.press(" ");
  assert.notEqual(await page.innerHTML("#play"), paused);
  await page.keyboard.press(" ");
  assert.deepEqual([await page.textContent("#speed"), await page.innerHTML("#play")], [speed, paused]);
});

test("a mesh lands in shards, on the backdrop that was chosen", async (t) => {
  const page = await open(t, "unfall.html?text=I&pieces=40&cut=shards&backdrop=%23102030", STILL);
  await page.waitForSelector("#download:enabled");
  const word = await gltf(page);
  assert.ok(word.includes("image/png"), "the shards of text are printed");
  await upload(page, "wedge.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  await page.waitForSelector("[value=instant]:checked");
  await page.waitForSelector("#download:enabled");
  const mesh = await gltf(page);
  const { materials } = JSON.parse(mesh.subarray(20, 20 + mesh.readUInt32LE(12)));
  const [red, , blue] = materials.at(-1).pbrMetallicRoughness.baseColorFactor;
  assert.ok(!mesh.includes("image/png") && red < 0.01 && blue < 0.04, `the floor is ${red}, ${blue}`);
});
