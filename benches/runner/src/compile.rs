//! How each engine is built: the peers at their fastest, and Kuzure as a user would build it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::engine::Engine;

/// These come after the flags of `boxddd-sys`, which builds at `-O2` with assertions on and fused
/// multiply-add off. Fusing is the largest gain, and costs Box3D its sameness across machines.
const BOX3D_FLAGS: &str = "-O3 -DNDEBUG -ffp-contract=fast -fno-math-errno";
const NATIVE_C: &str = if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };
pub const NATIVE_RUST: &str = "-Ctarget-cpu=native";

/// Builds the worker that runs an engine fastest on this many threads, and returns its path.
pub fn compile(engine: Engine, threads: usize) -> Result<PathBuf> {
    let mut cargo = cargo_build("..");

    // Naming one package keeps its features apart from the others'.
    let (name, rustflags) = match engine {
        Engine::Kuzure => {
            cargo.args(["--package=bench-kuzure", "--release"]);
            ("kuzure", "")
        }
        // With `parallel` on, Rapier is slower on one thread than with it off.
        Engine::Rapier if threads == 1 => {
            cargo.args(["--package=bench-rapier", "--profile=peer", "--features=simd8"]);
            ("rapier", NATIVE_RUST)
        }
        Engine::Rapier => {
            cargo.args(["--package=bench-rapier", "--profile=peer", "--features=simd8,parallel"]);
            ("rapier-parallel", NATIVE_RUST)
        }
        Engine::Box3d => {
            cargo.args(["--package=bench-box3d", "--profile=peer"]);
            cargo.env("CFLAGS", format!("{BOX3D_FLAGS} {NATIVE_C}"));
            ("box3d", NATIVE_RUST)
        }
    };
    build(cargo, name, rustflags)
}

/// Builds a worker, and returns its path.
pub fn build(mut cargo: Command, name: &str, rustflags: &str) -> Result<PathBuf> {
    // This outranks RUSTFLAGS and every Cargo configuration file, even when it is empty.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", rustflags);

    let output = cargo.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
    ensure!(output.status.success(), "the {name} worker did not build");
    let built = executable(&output.stdout).context("cargo named no executable")?;

    // Cargo gives Rapier's two builds the same path, so each worker is kept under its own name.
    let kept = built.with_file_name(format!("worker-{name}{}", env::consts::EXE_SUFFIX));
    fs::copy(&built, &kept).with_context(|| format!("cannot write {}", kept.display()))?;
    Ok(kept)
}

/// Builds the `kuzure` command as a user would, and returns its path.
pub fn compile_command() -> Result<PathBuf> {
    let mut cargo = cargo_build("../..");
    cargo.args(["--package=kuzure-cli", "--release"]).env("CARGO_ENCODED_RUSTFLAGS", "");
    let output = cargo.stderr(Stdio::inherit()).output().context("cannot start cargo")?;
    ensure!(output.status.success(), "the kuzure command did not build");
    executable(&output.stdout).context("cargo named no executable")
}

/// `cargo build` in a workspace, which is named from the runner's folder. No profile comes from
/// the environment.
pub fn cargo_build(workspace: &str) -> Command {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join(workspace);
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(&workspace).args(["build", "--message-format=json-render-diagnostics"]);
    for (name, _) in env::vars_os() {
        if name.to_string_lossy().starts_with("CARGO_PROFILE_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

fn executable(messages: &[u8]) -> Option<PathBuf> {
    let messages = serde_json::Deserializer::from_slice(messages).into_iter::<Value>();
    messages.map_while(Result::ok).find_map(|it| it["executable"].as_str().map(PathBuf::from))
}
