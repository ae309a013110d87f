//! `.mp4` outputs when `ffmpeg` warns, fails or is interrupted.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use crate::TestDir;

/// A command whose `ffmpeg` is a script. `body` runs with the output's path in `$out`.
fn with_ffmpeg(dir: &TestDir, body: &str, arguments: &str) -> Command {
    let script = format!(
        "#!/bin/sh\ncase \"$*\" in *-encoders*) echo libx264; exit;; esac\n\
         for out; do :; done\nout=${{out#file:}}\n{body}\n"
    );
    fs::create_dir(dir.path("bin")).unwrap();
    dir.write("script", script);
    // Another process writes the executable, so that no thread of this one can hold it open.
    assert!(
        Command::new("cp")
            .args([dir.path("script"), dir.path("bin/ffmpeg")])
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(dir.path("bin/ffmpeg"), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = dir.command(arguments);
    command.env("PATH", format!("{}:{}", dir.path("bin").display(), env::var("PATH").unwrap()));
    command
}

/// Runs with an `ffmpeg` that writes `video`, prints a warning and exits with 0.
fn run_with_warning(dir: &TestDir, video: &[u8]) -> Output {
    dir.write("video", video);
    let body = "cat >/dev/null; cp video \"$out\"; echo 'a warning' >&2";
    with_ffmpeg(dir, body, "run scene.toml --steps 2 --size 16x16 -o a.mp4").output().unwrap()
}

const VIDEO: &[u8] = b"\0\0\0\x08ftyp\0\0\0\x08moov\0\0\0\x0cmdatdata";

#[test]
fn a_complete_file_is_kept_despite_a_warning() {
    let dir = TestDir::new();
    assert!(run_with_warning(&dir, VIDEO).status.success());
    assert_eq!(dir.read("a.mp4"), VIDEO);
}

#[test]
fn a_truncated_file_is_an_error_despite_status_0() {
    for length in [8, 20, VIDEO.len() - 1] {
        let dir = TestDir::new();
        let output = run_with_warning(&dir, &VIDEO[..length]);
        assert!(String::from_utf8_lossy(&output.stderr).contains("a warning"));
        assert!(!output.status.success() && !dir.path("a.mp4").exists());
    }
}

#[test]
fn a_signal_to_the_process_group_cancels_and_leaves_no_temporary_file() {
    for signal in ["INT", "HUP"] {
        let dir = TestDir::new();
        let arguments = "run scene.toml --seconds 600 --size 320x180 -o a.mp4";
        let mut command = with_ffmpeg(&dir, ": >started; exec cat >/dev/null", arguments);
        let mut child =
            command.process_group(0).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let deadline = Instant::now() + Duration::from_secs(120);
        while !dir.path("started").exists() && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(10));
        }
        // A terminal signals the whole foreground process group.
        let kill = format!("kill -{signal} -{}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal}");
        assert_eq!(dir.list("."), ["bin", "scene.toml", "script", "started"], "{signal}");
    }
}

#[test]
fn a_video_has_colour_tags() {
    if Command::new("ffprobe").arg("-version").output().is_err() {
        return eprintln!("skipped: there is no ffprobe");
    }
    let dir = TestDir::new();
    dir.ok("run scene.toml --steps 2 --size 64x48 -o a.mp4");
    let entries = "stream=color_space,color_transfer,color_primaries";
    let probe = Command::new("ffprobe")
        .args(["-v", "error", "-of", "csv=p=0", "-show_entries", entries])
        .arg(dir.path("a.mp4"))
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&probe.stdout).trim(), "bt709,iec61966-2-1,bt709");
}
