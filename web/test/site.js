// Serves the built site on loopback, and opens its pages in headless Chromium.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";

import { chromium } from "playwright-core";
import { preview } from "vite";

import { launchOptions, watch } from "../../checks/chromium.js";

export const web = join(import.meta.dirname, "..");
const server = await preview({ root: web, logLevel: "silent", preview: { host: "127.0.0.1", port: 0 } });
const [address] = server.resolvedUrls.local;
const browser = await chromium.launch(launchOptions);
after(() => Promise.all([browser.close(), server.close()]));

export const PHONE = { viewport: { width: 375, height: 700 }, hasTouch: true, isMobile: true };

/** Opens a page for one test, which fails if the page logs an error or asks for anything elsewhere. */
export async function open(test, path, { prepare, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 800, height: 480 }, ...options });
  const errors = watch(page);
  page.setDefaultTimeout(120_000);
  page.on("request", (request) => request.url().includes(address.slice(0, -1)) || errors.push(request.url()));
  test.after(async () => {
    await page.close();
    assert.deepEqual(errors, []);
  });
  await prepare?.(page);
  await page.goto(address + path);
  return page;
}

/** Waits until an element's text matches, and returns the match. */
export async function waitForText(page, selector, pattern) {
  return (await page.locator(selector).filter({ hasText: pattern }).first().textContent()).match(pattern);
}

export const upload = (page, name, content) =>
  page.setInputFiles("[type=file]", { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) });
