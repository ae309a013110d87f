// Khronos's validator must accept every glTF file without an error or a warning.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { validateBytes } from "gltf-validator";

import { assemble, MIXED, run } from "./kuzure.js";

const CASES = [
  { name: "a pile", scene: "pile", flags: ["--seconds", "1"], moves: true },
  { name: "a ball that vanishes behind glass", scene: MIXED, flags: ["--seconds", "2"], moves: true },
  { name: "an uneven frame rate", scene: MIXED, flags: ["--steps", "7", "--fps", "240"], moves: true },
  { name: "a single frame", scene: MIXED, flags: ["--steps", "0", "--camera", "top"], moves: false },
  { name: "no bodies", scene: { bodies: [] }, flags: ["--steps", "5"], moves: false },
  { name: "only a camera", scene: { bodies: [] }, flags: ["--transparent"], moves: false },
];

for (const { name, scene, flags, moves } of CASES) {
  test(`the glTF of ${name} is valid`, async () => {
    const bytes = new Uint8Array(readFileSync(run(scene, "take.glb", ...flags)));
    const { issues, info } = await validateBytes(bytes);
    assert.deepEqual(issues.messages.filter(({ severity }) => severity <= 1), []);
    assert.equal(info.animationCount, Number(moves));
  });
}

test("the glTF of shards is valid, and holds their print", async () => {
  const path = assemble("shards.glb", "--text", "Hi", "--shards", "--pieces", "30", "--hold", "0");
  const { issues, info } = await validateBytes(new Uint8Array(readFileSync(path)));
  assert.deepEqual(issues.messages.filter(({ severity }) => severity < 2), []);
  assert.ok(info.hasTextures);
});
