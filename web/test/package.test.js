import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";

import { kuzure } from "../../checks/kuzure.js";
import { open, web } from "./site.js";

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", maxBuffer: 1 << 26 });
const stored = (name) => readFileSync(join(web, "../crates/kuzure/tests/version-1", name));
const serve = (route) => route.fulfill({ path: join(web, new URL(route.request().url()).pathname) });

test("a browser reaches the same state as the native build", async (t) => {
  const page = await open(t, "lab.html", { prepare: (it) => it.route("**/kuzure/{dist,wasm}/*", serve) });
  for (const scene of ["pile", "jenga", "cart", "wrecker"]) {
    const native = JSON.parse(kuzure("run", scene, "--steps", "150", "--json"));
    const hash = await page.evaluate(async ([name, dt]) => {
      const { init, World } = await import("/kuzure/dist/index.js");
      await init();
      const world = World.fromScene(name);
      world.step(dt, 150);
      return world.stateHash();
    }, [scene, native.dt]);
    assert.equal(hash, native.state_hash, scene);
  }
});

test("the packed package runs its README's examples away from the checkout", (t) => {
  const folder = mkdtempSync(join(tmpdir(), "kuzure-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const archive = run(join(web, "kuzure"), "npm", "pack", "--silent", "--pack-destination", folder).trim();
  run(folder, "npm", "install", "--silent", "--offline", "--no-audit", "--prefix", ".", `./${archive}`);
  const examples = readFileSync(join(web, "kuzure/README.md"), "utf8").matchAll(/```js\n(.*?)```/gs);
  // Each example gives its output in comments. The first needs a stub of a three.js mesh.
  const mesh = "const mesh = { position: { fromArray() {} }, quaternion: { fromArray() {} } };\n";
  for (const [, code] of examples) {
    writeFileSync(join(folder, "example.mjs"), mesh + code);
    const expected = [...code.matchAll(/console\.log.*\/\/ (.*)/g)].map(([, line]) => `${line}\n`).join("");
    assert.equal(run(folder, process.execPath, "example.mjs"), expected);
  }
});

test("the module refuses bad input by name", async () => {
  const { init, Structure, World } = await import("kuzure");
  await init();
  assert.throws(() => new World().add({ shape: { type: "sphere", radius: 1 }, fricton: 1 }), /did you mean `friction`/);
  assert.throws(() => new World().body(5n), /body/);
  assert.throws(() => new Structure().place([0, 0.5, 0]), /cell/);
});

test("a clock's memory does not grow", async () => {
  const { init, Clock } = await import("kuzure/clock");
  await init();
  const { memory } = await (await import("../kuzure/wasm/clock.js")).default();
  const clock = new Clock(16 / 9);
  const after = (hours) => {
    for (let second = 0; second < 200; second++) clock.bars(3600 * hours + second);
    return memory.buffer.byteLength;
  };
  const [first, ...later] = [8, 20, 30, 47].map(after);
  assert.ok(later.every((bytes) => bytes < first + (1 << 20)));
});

test("the snapshots of version 1 open", async () => {
  const { init, Structure, World } = await import("kuzure");
  await init();
  assert.ok(World.restore(stored("world.snapshot")).ids().length > 0);
  const structure = Structure.restore(stored("structure.snapshot"));
  structure.place([40, 40, 40], "wood");
  assert.equal(Structure.restore(structure.snapshot()).settle().unsupported, 1);
});

test("a balcony that falls is sound once it is repaired and saved", async (t) => {
  const page = await open(t, "lab.html", { prepare: (it) => it.route("**/kuzure/{dist,wasm}/*", serve) });
  const found = await page.evaluate(async () => {
    const { check, init, repair } = await import("/kuzure/dist/index.js");
    await init();
    const voxels = Array.from({ length: 13 }, (_, at) => [Math.max(at - 3, 0), Math.min(at, 3), 0, "stone"]);
    const { stands, added, replaced, changes, file } = repair({ voxels }, { allow: ["props"] });
    return [check({ voxels }).verdict, stands, added === changes.length, replaced, check(file).verdict];
  });
  assert.deepEqual(found, ["falls", true, true, 0, "sound"]);
});
