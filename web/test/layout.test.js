import assert from "node:assert/strict";
import { test } from "node:test";

import { open, PHONE } from "./site.js";

for (const [width, height] of [[320, 568], [568, 320]]) {
  test(`every page fits ${width} × ${height}`, async (t) => {
    for (const path of ["index.html", "unfall.html", "stand.html", "wreck.html", "lab.html"]) {
      const page = await open(t, path, { ...PHONE, viewport: { width, height } });
      const boxes = await page.$$eval("nav a, form > *, main", (all) => all.map((it) => it.getBoundingClientRect().toJSON()));
      assert.ok(boxes.every(({ left, right }) => left >= 0 && right <= width), path);
      assert.ok((await page.locator("main").boundingBox()).height > 240, path);
      await page.close();
    }
  });
}
