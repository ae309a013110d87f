// Runs the commands of examples/lesson, and holds them to the figures that it gives.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { open } from "./browser.js";
import { folder, kuzure } from "./kuzure.js";

const example = fileURLToPath(new URL("../examples/lesson/", import.meta.url));

/** Runs a command, and returns the solver that the top box had and its rows of the table. */
function run(command) {
  const words = command.split(" ").slice(1).map((word) =>
    word.endsWith(".toml") ? join(example, word) : /\.(csv|html)$/.test(word) ? join(folder, word) : word);
  const { bodies } = JSON.parse(kuzure(...words, "--json"));
  const table = readFileSync(words.find((word) => word.endsWith(".csv")), "utf8");
  const [columns, ...lines] = table.trim().split(/\r?\n/).map((line) => line.replaceAll('"', "").split(","));
  const rows = lines.map((cells) => Object.fromEntries(columns.map((column, at) => [column, cells[at]])));
  return { solver: bodies.find(isTop).solver, rows: rows.filter(isTop) };
}

const isTop = ({ name }) => name === "top";

/** Asserts that a value rounds to a figure, in as many places as the figure is written with. */
function assertRoundsTo(value, figure) {
  const places = figure.split(".")[1].length;
  assert.ok(Math.abs(value - figure) <= 0.5 * 10 ** -places, `${value} is not ${figure}`);
}

const steps = readFileSync(join(example, "README.md"), "utf8").split(/^## /m).slice(1).map((text) => ({
  title: text.split("\n")[0],
  command: text.match(/^kuzure .*/m)[0],
  height: text.match(/\*\*(\S+) m\*\*/)[1],
  speed: text.match(/\*\*(\S+) m\/s\*\*/)?.[1],
}));
const [sink, push, , soft, , exact] = steps;

for (const { title, command, height, speed } of steps) {
  test(`the class sees the figures of step ${title}`, () => {
    const { time, y, vy } = run(command).rows.at(-1);
    assertRoundsTo(time, "10.00");
    assertRoundsTo(y, height);
    if (speed) assertRoundsTo(vy, speed);
  });
}

test("without correction, the stack sinks in a straight line", () => {
  for (const { time, y } of run(sink.command).rows) {
    assert.ok(Math.abs(4.5 + sink.speed * time - y) < 0.03, `${y} m at ${time} s`);
  }
});

test("with correction, the stack keeps its height although it has a speed", () => {
  for (const { time, y } of run(push.command).rows.filter((row) => row.time > 5)) {
    assert.ok(Math.abs(push.height - y) < 0.02, `${y} m at ${time} s`);
  }
});

test("the default is soft for the light stack, and exact under the tonne", () => {
  const chosen = [soft, exact].map(({ command }) => run(command.replace(/ --set solver=\w+/, "")).solver);
  assert.deepEqual(chosen, ["soft", "exact"]);
});

test("the lab's page shows the heights of its three stacks", async (t) => {
  const { classic } = JSON.parse(kuzure("lab", "-o", join(folder, "lab"), "--json"));
  const page = await open(t, join(folder, "lab/lesson.html"), { reducedMotion: "reduce" });
  const [bare, corrected, firm] = (await page.locator("output").allTextContents()).map(parseFloat);
  assert.ok(Math.abs(corrected - 100 * (4.5 - classic["06-stack.txt"].y5)) < 0.1, `${corrected} cm`);
  assert.ok(bare > 3 * corrected && firm < 1, `${bare} and ${firm} cm`);
  await page.locator("input").fill("0");
  assert.equal(await page.locator("output").first().textContent(), "440.0 cm above");
});
