// Runs the `kuzure` command in a folder that is removed when the tests end.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const folder = mkdtempSync(join(tmpdir(), "kuzure-checks-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));

const manifest = fileURLToPath(new URL("../crates/kuzure-cli/Cargo.toml", import.meta.url));
const cargo = ["cargo", "run", "--quiet", "--manifest-path", manifest, "--"];
const [program, ...first] = process.env.KUZURE ? [process.env.KUZURE] : cargo;

/** Runs the command, and returns what it prints. */
export const kuzure = (...words) => execFileSync(program, [...first, ...words], { stdio: "pipe", encoding: "utf8" });

/**
 * Runs a built-in scene by name, or a scene given as an object, and returns the output's path.
 * @param {string | object} scene
 * @param {string} output
 * @param {string[]} flags
 */
export function run(scene, output, ...flags) {
  const input = typeof scene === "string" ? scene : join(folder, "scene.json");
  if (input !== scene) writeFileSync(input, JSON.stringify(scene));
  const path = join(folder, output);
  kuzure("run", input, "-o", path, ...flags);
  return path;
}

/** A red box that tumbles, a green ball that vanishes after a second, and a wall before them. */
export const MIXED = {
  bodies: [
    {
      name: "</script> \"崩れ\"",
      shape: { type: "box", half_extents: [0.5, 0.4, 0.3] },
      position: [-1, 3, 0],
      angular_velocity: [3, 9, 1],
      color: "#dc2828",
    },
    { shape: { type: "sphere", radius: 0.6 }, position: [1, 0.6, 0], color: "#1ec83c", remove_at: 1 },
    { shape: { type: "box", half_extents: [3, 3, 0.1] }, position: [0, 3, 2], kind: "static" },
  ],
};

/** Runs `kuzure assemble` and returns the path of its output. */
export function assemble(output, ...flags) {
  const path = join(folder, output);
  kuzure("assemble", "-o", path, ...flags);
  return path;
}
