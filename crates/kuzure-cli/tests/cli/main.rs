//! The command, run as a user runs it.

mod check;
mod clock;
mod collapse;
mod diffusion;
mod errors;
mod folders;
mod info;
mod lab;
mod play;
mod repair;
mod runs;
mod unfall;
#[cfg(unix)]
mod video;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

/// A cube 3 m up, and a ball that is removed after half a second.
const SCENE: &str = r#"
[[bodies]]
shape = { type = "box", half_extents = [0.5, 0.5, 0.5] }
position = [0, 3, 0]

[[bodies]]
shape = { type = "sphere", radius = 0.5 }
position = [3, 0.5, 0]
remove_at = 0.5
"#;

/// The number of awake parts from which a step uses threads.
const MIN_THREADED_COLLIDERS: usize = 256;

/// A working folder that starts with only `scene.toml`.
struct TestDir(TempDir);

impl TestDir {
    fn new() -> Self {
        let dir = Self(tempfile::tempdir().unwrap());
        dir.write("scene.toml", SCENE);
        dir
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names in a folder, sorted.
    fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap());
        let mut names: Vec<String> =
            entries.map(|entry| entry.file_name().to_string_lossy().into()).collect();
        names.sort();
        names
    }

    /// The width of a PNG, and the bytes of each pixel.
    fn pixels(&self, name: &str) -> (usize, Vec<Vec<u8>>) {
        let mut reader =
            png::Decoder::new(std::io::Cursor::new(self.read(name))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        (info.width as usize, bytes.chunks(info.color_type.samples()).map(Vec::from).collect())
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kuzure"));
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command
    }

    /// What a command that must succeed prints.
    fn ok(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }
}

/// A path from the root of the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
