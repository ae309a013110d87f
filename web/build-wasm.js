// Compiles the WebAssembly modules, and writes their bindings into the npm package.
//
// KUZURE_WASM_RUST may name a Rust installation that has the target wasm32-unknown-unknown.

import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

const TARGET = "wasm32-unknown-unknown";
// With these packages and features, shared dependencies have the same features in every module, and
// are compiled once. The linker drops what a module does not call.
const PACKAGES = ["wasm", "render", "targets"].map((name) => `--package=kuzure-${name}`);
const SHARED_FEATURES = "kuzure-targets/unfall";
const root = resolve(import.meta.dirname, "..");
const built = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
const rust = process.env.KUZURE_WASM_RUST;

const cargo = (args, env) =>
  execFileSync("cargo", args, { cwd: root, stdio: "inherit", env: { ...process.env, ...env } });

// The workspace leaves these readers unoptimised to shorten a native build, which would enlarge a download.
const READERS = Object.entries({ "read-fonts": 1, skrifa: 3, usvg: 3 }).map(
  ([name, level]) => `--config=profile.release.package.${name}.opt-level=${level}`,
);

for (const module of ["clock", "engine", "unfall"]) {
  const folder = join(built, "wasm");
  const selection = [...PACKAGES, `--features=kuzure-wasm/${module},${SHARED_FEATURES}`, "--release", "--locked"];
  cargo(["build", ...selection, ...READERS, `--target=${TARGET}`, `--target-dir=${folder}`], {
    PATH: rust ? join(rust, "bin") + delimiter + process.env.PATH : process.env.PATH,
    CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS: `-Ctarget-feature=+simd128 --remap-path-prefix=${root}=.`,
  });
  const tool = ["--manifest-path=web/bindgen/Cargo.toml", `--target-dir=${join(built, "bindgen")}`];
  const file = join(folder, TARGET, "release/kuzure_wasm.wasm");
  cargo(["run", "--quiet", "--locked", ...tool, "--", file, "web/kuzure/wasm", module]);
}
for (const name of ["LICENSE-MIT", "LICENSE-APACHE"]) copyFileSync(join(root, name), join(root, "web/kuzure", name));
