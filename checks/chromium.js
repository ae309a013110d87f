// Finding Chromium, and hearing a page's complaints.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) =>
  ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");

// The flag gives WebGL to machines that have no GPU.
export const launchOptions = { executablePath, args: ["--enable-unsafe-swiftshader"] };

/** A list that grows by each error that a page throws or logs. */
export function watch(page) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // WebGL reports a wrong call as a warning.
    if (message.type() === "error" || /INVALID_/.test(message.text())) faults.push(message.text());
  });
  return faults;
}
