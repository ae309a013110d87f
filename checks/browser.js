// Opens pages from disk in headless Chromium.

import assert from "node:assert/strict";
import { after } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

import { launchOptions, watch } from "./chromium.js";

const browser = await chromium.launch(launchOptions);
after(() => browser.close());

/**
 * Opens a page for one test, which fails if the page logs an error or asks for anything online.
 * @param {import("node:test").TestContext} test
 * @param {string} path
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function open(test, path, options) {
  const page = await browser.newPage({ viewport: { width: 480, height: 360 }, offline: true, ...options });
  const faults = watch(page);
  page.on("requestfailed", (request) => faults.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(pathToFileURL(path).href);
  return page;
}
