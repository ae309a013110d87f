// Runs the command of examples/logo, and plays its glTF on that example's page, in three.js.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { launchOptions, watch } from "./chromium.js";
import { folder, kuzure } from "./kuzure.js";

const checks = fileURLToPath(new URL(".", import.meta.url));
const example = join(checks, "../examples/logo");

/** Where a file of the example is, with its outputs and its packages kept out of its folder. */
function locate(name) {
  if (name.startsWith("node_modules/")) return join(checks, name);
  return join(/\.(glb|png)$/.test(name) ? folder : example, name);
}

const [, command] = readFileSync(locate("README.md"), "utf8").match(/^kuzure (.*)/m);
const words = command.split(" ").map((word) => (word.startsWith("logo.") ? locate(word) : word));
const report = JSON.parse(kuzure(...words, "--json"));

const browser = await chromium.launch(launchOptions);
after(() => browser.close());
const page = await browser.newPage({ viewport: { width: 480, height: 360 } });
const faults = watch(page);
// Modules do not load from disk, so the page's requests are answered here.
await page.route("**/*", (route) => route.fulfill({ path: locate(new URL(route.request().url()).pathname.slice(1)) }));
await page.goto("http://localhost/index.html?t=4");
await page.waitForFunction(() => Boolean(window.logo));

/** The bricks at a time. They cross as text, which is many times faster. */
const bricks = async (seconds) => JSON.parse(await page.evaluate((time) => {
  const { scene, camera, mixer } = window.logo;
  mixer.setTime(time);
  const all = ["artwork", "filler"].flatMap((group) => scene.getObjectByName(group).children);
  return JSON.stringify(all.map(({ position, quaternion, scale }) => {
    const { x, y } = position.clone().project(camera);
    const inView = Math.abs(x) < 1 && Math.abs(y) < 1;
    return { position: position.toArray(), rotation: quaternion.toArray(), present: scale.x === 1, inView };
  }));
}, seconds));

// The clip wraps round at its very end.
const final = await bricks(5.999);

/** How many bricks are absent, or over 1.5 mm or 1° from their final pose. A brick is 39 mm high. */
async function astray(seconds) {
  return (await bricks(seconds)).filter(({ position, rotation, present }, at) => {
    const distance = Math.hypot(...position.map((value, axis) => value - final[at].position[axis]));
    const cosine = Math.abs(rotation.reduce((sum, value, axis) => sum + value * final[at].rotation[axis], 0));
    return !present || distance > 0.0015 || cosine < Math.cos(Math.PI / 360);
  }).length;
}

test("every brick is in its place from frame 96 on, and not before", async () => {
  assert.equal(final.length, report.pieces);
  assert.ok(await astray(3.5) > report.pieces / 10);
  assert.ok(await astray(95 / 24) > 0);
  for (const seconds of [4, 97 / 24, 5]) assert.equal(await astray(seconds), 0, `at ${seconds} s`);
});

test("the camera holds the whole logo, and sees no brick appear", async () => {
  assert.ok(final.every(({ inView }) => inView));
  let before = await bricks(0);
  assert.ok(before.every(({ present }) => !present));
  // Sampled just after each key, which is in single precision.
  for (let frame = 1; frame <= 96; frame++) {
    const now = await bricks(frame / 24 + 1e-5);
    const earlier = before;
    assert.deepEqual(now.filter(({ present, inView }, at) => present && inView && !earlier[at].present), []);
    before = now;
  }
});

test("the file has the parts that the example lists, in the colours of the SVG", async () => {
  const { parts, clip, materials } = await page.evaluate(() => {
    const { scene, clip: { name, duration } } = window.logo;
    const shared = new Set(scene.getObjectByName("artwork").children.map(({ material }) => material));
    return {
      parts: scene.getObjectByName("logo").children.map((part) => part.name),
      clip: [name, duration.toFixed(3)],
      materials: [...shared].map((material) => `${material.name} is #${material.color.getHexString()}`),
    };
  });
  const fills = readFileSync(locate("logo.svg"), "utf8").match(/#[0-9a-f]{6}/g);
  assert.deepEqual(parts.toSorted(), ["artwork", "camera", "filler", "ground"]);
  assert.deepEqual(clip, ["motion", "6.000"]);
  assert.deepEqual(materials.toSorted(), fills.map((fill) => `artwork ${fill} is ${fill}`).toSorted());
});

test("the page draws the teal peak on recoloured filler, without a complaint", async () => {
  const { teal, purple } = await page.evaluate(() => {
    window.logo.show(4);
    const { domElement: canvas } = window.logo.renderer;
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
    const shares = { teal: 0, purple: 0 };
    for (let at = 0; at < data.length; at += 4) {
      const [r, g, b] = data.subarray(at, at + 3);
      if (Math.min(g, b) > 3 * r) shares.teal += 4 / data.length;
      if (b > r && r > 1.2 * g) shares.purple += 4 / data.length;
    }
    return shares;
  });
  assert.ok(teal > 0.05 && purple > 0.05, `${teal} is teal, and ${purple} purple`);
  assert.deepEqual(faults, []);
});

test("a viewer that plays nothing shows the formed logo", () => {
  const file = readFileSync(locate("logo.glb"));
  const { nodes } = JSON.parse(file.subarray(20, 20 + file.readUInt32LE(12)));
  const pieces = nodes.filter(({ name }) => name.includes("/"));
  assert.equal(pieces.length, report.pieces);
  const [left, bottom, , right, top] = report.view;
  for (const { scale, translation: [x, y] } of pieces) assert.ok(scale[0] === 1 && left < x && x < right && bottom < y && y < top);
});
