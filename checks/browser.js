// Opens pages from disk in headless Chromium.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) =>
  ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");

// The first flag gives WebGL to machines that have no GPU.
const browser = await chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
after(() => browser.close());

/**
 * Opens a page for one test, which fails if the page logs an error or asks for anything online.
 * @param {import("node:test").TestContext} test
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(test, path, options) {
  const page = await browser.newPage({ viewport: { width: 480, height: 360 }, offline: true, ...options });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("requestfailed", (request) => faults.push(request.url()));
  page.on("console", (message) => {
    // WebGL reports a wrong call as a warning.
    if (message.type() === "error" || /INVALID_/.test(message.text())) faults.push(message.text());
  });
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(path).href);
  return page;
}
