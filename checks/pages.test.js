// Uses the player and the flip book as a person would, and looks at what they show.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";

import { open } from "./browser.js";
import { kuzure, MIXED, run } from "./kuzure.js";

const TAKE = ["--seconds", "2", "--fps", "30"];
const PLAYER = run(MIXED, "take.html", ...TAKE);

/** Opens a player. It starts paused for those who ask for less motion. */
async function openPlayer(t, options, path = PLAYER) {
  const page = await open(t, path, { reducedMotion: "reduce", ...options });
  await page.waitForFunction(() => window.player);
  return page;
}

const frame = (page) => page.evaluate(() => window.player.frame);
const camera = (page) => page.evaluate(() => window.player.viewer.camera);

/** How many pixels of the canvas are red, green and clear, and a hash of them all. */
const look = (page) => page.evaluate(() => {
  const { viewer } = window.player;
  const { width, height } = (viewer.draw(), viewer.canvas);
  const copy = new OffscreenCanvas(width, height).getContext("2d");
  copy.drawImage(viewer.canvas, 0, 0);
  const { data } = copy.getImageData(0, 0, width, height);
  const seen = { red: 0, green: 0, clear: 0, hash: 0 };
  for (let at = 0; at < data.length; at += 4) {
    const [r, g, b, alpha] = data.subarray(at, at + 4);
    seen.red += r > 2 * Math.max(g, b);
    seen.green += g > 2 * Math.max(r, b);
    seen.clear += alpha === 0;
    seen.hash = (Math.imul(seen.hash, 31) + r + g + b) | 0;
  }
  return seen;
});

test("the player starts by itself, and pausing holds the picture", async (t) => {
  const page = await openPlayer(t, { reducedMotion: "no-preference" });
  await page.waitForFunction(() => window.player.frame > 3);
  await page.getByRole("button", { name: "Pause" }).click();
  const [held, picture] = [await frame(page), await look(page)];
  await page.waitForTimeout(300);
  assert.deepEqual([await frame(page), await look(page)], [held, picture]);
  await page.locator("canvas").press("Space");
  await page.waitForFunction((was) => window.player.frame !== was, held);
});

test("scrubbing shows that moment, with only the bodies that are present", async (t) => {
  const page = await openPlayer(t);
  const start = await look(page);
  assert.ok(start.red > 200 && start.green > 200, "both bodies show through the wall");
  await page.getByRole("slider").fill("45");
  const later = await look(page);
  assert.ok(later.red > 200 && later.green === 0);
  assert.equal(await page.locator("time").textContent(), "1.50 s");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await frame(page), 44);
  await page.keyboard.press("Home");
  assert.deepEqual(await look(page), start);
});

test("the clip holds the simulation's poses", async (t) => {
  const { frames } = JSON.parse(readFileSync(run(MIXED, "take.json", ...TAKE), "utf8"));
  const page = await openPlayer(t);
  const clip = await page.evaluate(() =>
    Array.from({ length: 61 }, (_, at) => [...window.player.clip.posesAt(at)]));
  clip.forEach((poses, at) => MIXED.bodies.forEach((_, body) => {
    const [shown, truth] = [poses.slice(7 * body, 7 * body + 7), frames[2 * at][body]];
    const length = Math.hypot(...shown.slice(3));
    assert.equal(length === 0, truth === null);
    if (!truth) return;
    assert.ok([0, 1, 2].every((axis) => Math.abs(shown[axis] - truth[axis]) < 0.002));
    const alike = [3, 4, 5, 6].reduce((sum, part) => sum + shown[part] * truth[part], 0);
    assert.ok(Math.abs(alike) / length > 0.9999);
  }));
});

test("the mouse and the keys orbit and zoom, and the view can be reset", async (t) => {
  const page = await openPlayer(t);
  const [home, start] = [await camera(page), await look(page)];
  await page.mouse.move(240, 150);
  await page.mouse.down();
  await page.mouse.move(300, 180);
  await page.mouse.up();
  const turned = await camera(page);
  assert.ok(turned.azimuth < home.azimuth && turned.elevation > home.elevation);
  assert.notEqual((await look(page)).hash, start.hash);
  await page.mouse.wheel(0, 400);
  await page.waitForFunction((was) => window.player.viewer.camera.distance > was, home.distance);
  assert.ok((await look(page)).green < start.green);
  await page.keyboard.press("d");
  assert.ok(Math.abs((await camera(page)).azimuth - turned.azimuth - 0.1) < 1e-9);
  await page.getByRole("button", { name: "Reset the view" }).click();
  assert.deepEqual([await look(page), await frame(page)], [start, 0]);
});

test("one finger orbits and two zoom", async (t) => {
  const page = await openPlayer(t, { hasTouch: true, isMobile: true });
  const [home, session] = [await camera(page), await page.context().newCDPSession(page)];
  const touch = (type, ...xs) => session.send("Input.dispatchTouchEvent",
    { type, touchPoints: xs.map((x, id) => ({ x, y: 150, id })) });
  const swipe = async (from, to) => {
    await touch("touchStart", ...from);
    await touch("touchMove", ...to);
    await touch("touchEnd");
  };
  await swipe([200], [120]);
  await page.waitForFunction((was) => window.player.viewer.camera.azimuth > was, home.azimuth);
  await swipe([200, 280], [160, 320]);
  await page.waitForFunction((was) => window.player.viewer.camera.distance < 0.51 * was, home.distance);
});

test("the picture comes back after the browser takes the GPU away", async (t) => {
  const page = await openPlayer(t);
  const start = await look(page);
  await page.evaluate(() => new Promise((resolve) => {
    const { canvas } = window.player.viewer;
    const gpu = canvas.getContext("webgl2").getExtension("WEBGL_lose_context");
    canvas.addEventListener("webglcontextlost", () => setTimeout(() => gpu.restoreContext()));
    canvas.addEventListener("webglcontextrestored", () => resolve());
    gpu.loseContext();
  }));
  assert.deepEqual(await look(page), start);
});

test("a transparent player lets the page through, even with nothing to show", async (t) => {
  const path = run({ bodies: [] }, "empty.html", "--steps", "0", "--transparent");
  assert.equal((await look(await openPlayer(t, {}, path))).clear, 480 * 360);
});

test("the flip book plays, pauses and scrubs", async (t) => {
  const folder = run(MIXED, "frames/", "--seconds", "1", "--fps", "10", "--size", "96x54");
  const page = await open(t, join(folder, "index.html"));
  await page.waitForFunction(() => document.images[0].hidden);
  await page.getByRole("slider").fill("7");
  await page.keyboard.press("ArrowRight");
  await page.waitForTimeout(300);
  const shown = await page.locator("img:visible").evaluateAll((images) =>
    images.map(({ alt, naturalWidth }) => [alt, naturalWidth]));
  assert.deepEqual(shown, [["0008.png", 96]]);
});

test("a heat map rings its weakest place, and cuts to it", async (t) => {
  // A long arm in a closed box of steel.
  const voxels = [];
  for (let x = -1; x <= 9; x++) for (let y = 0; y <= 6; y++) for (let z = -2; z <= 2; z++) {
    if (x === -1 || x === 9 || y === 6 || Math.abs(z) === 2) voxels.push([x, y, z, "steel"]);
    else if (z === 0 && (x === 1 ? y <= 3 : y === 3 && x > 1 && x < 8)) voxels.push([x, y, z, "brick"]);
  }
  const [model, map] = ["inside.json", "inside.html"].map((name) => join(dirname(PLAYER), name));
  writeFileSync(model, JSON.stringify({ voxels }));
  assert.throws(() => kuzure("check", model, "-o", map));
  const page = await openPlayer(t, {}, map);
  await page.waitForSelector("#marker");
  assert.equal((await look(page)).red, 0);
  await page.check("#cut");
  assert.ok((await look(page)).red > 100);
});
