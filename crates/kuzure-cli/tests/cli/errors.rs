use std::process::Command;

use crate::{SCENE, TestDir};

/// So many steps that the test would hang if a refusal came after the work.
const ENDLESS: &str = "run scene.toml --steps 40000000 --set sleep=false";

pub fn assert_refused(mut command: Command, message: &str) {
    let output = command.output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{command:?}: {stderr}");
    assert!(output.stdout.is_empty() && stderr.contains(message), "{command:?}: {stderr}");
}

#[test]
fn bad_input_gets_status_2_and_its_cause() {
    let dir = TestDir::new();
    dir.write("typo.toml", SCENE.replace("remove_at", "fricton"));
    dir.write("far.toml", SCENE.replace("[3,", "[3e30,"));
    dir.write("cut.json", "{\"bodies\": [\n{\"shape\"");
    dir.write("cut.vox", b"VOX \x96\0\0\0MAIN");
    let cases = [
        ("run typo.toml --json", "typo.toml:9: unknown key `fricton`; did you mean `friction`?"),
        ("run far.toml", "far.toml: `bodies.1`: `position` must be at most"),
        ("run cut.json", "cut.json:2: the file ends too early"),
        ("run cut.vox", "cut.vox: the file ends too early"),
        ("run absent.toml", "absent.toml: cannot read it"),
        ("run towr", "did you mean `tower`?"),
        ("run tower --set bodies.0.mass=0", "`bodies.0.mass` must be greater than 0"),
        ("run tower --set sleep", "KEY=VALUE"),
        ("run tower --set bodies.*.kind=static --ball", "no dynamic body"),
        ("run castle --pieces 0", "pieces must be from 1"),
        ("run castle --voxel-size nan", "voxel size must be"),
        ("run tower --seconds -1", "0 or more"),
        ("run tower --seconds inf", "over the limit"),
        ("run tower --steps 1 --seconds 1", "cannot be used with"),
        ("run tower --threads 0", "threads"),
        ("run tower --simd mmx", "mmx"),
        ("lab --percent 20", "percent"),
    ];
    cases.into_iter().for_each(|(line, message)| assert_refused(dir.command(line), message));
}

#[test]
fn outputs_are_refused_before_the_work_and_leave_nothing() {
    let dir = TestDir::new();
    let cases = [
        ("-o absent/a.gif", "the folder absent does not exist"),
        ("-o a.jpg", "unknown kind of output"),
        ("-o scene.toml/", "scene.toml"),
        ("--size 0x10", "0x10"),
        ("--fps 0", "frames a second"),
        ("--camera sideways", "not a camera"),
        ("-o a.mp4", "ffmpeg"),
    ];
    for (flags, message) in cases {
        let mut command = dir.command(&format!("{ENDLESS} -o fine.png -o frames/ {flags}"));
        command.env("PATH", dir.path("."));
        assert_refused(command, message);
        assert_eq!(dir.list("."), ["scene.toml"]);
    }
}

#[test]
fn an_output_never_replaces_the_input() {
    let dir = TestDir::new();
    dir.write("a.json", "{}");
    assert_refused(dir.command("run a.json -o ./a.json"), "would replace the input");
    dir.write("post.json", r#"{"voxels": [[0, 0, 0, "wood"]]}"#);
    let command = dir.command("collapse post.json --materials a.json -o a.json");
    assert_refused(command, "would replace the input");
    assert_eq!(dir.text("a.json"), "{}");
}

#[cfg(unix)]
#[test]
fn an_interruption_keeps_the_earlier_file_and_leaves_no_temporary_file() {
    let has_ffmpeg = Command::new("ffmpeg").arg("-version").output().is_ok();
    for (signal, name) in [("INT", "a.csv"), ("HUP", "a.csv"), ("INT", "a.mp4")] {
        if name == "a.mp4" && !has_ffmpeg {
            return eprintln!("skipped: there is no ffmpeg");
        }
        let dir = TestDir::new();
        dir.write(name, "earlier");
        let mut command = dir.command(&format!("{ENDLESS} -o {name}"));
        let mut child =
            std::os::unix::process::CommandExt::process_group(&mut command, 0).spawn().unwrap();
        // The temporary file appears once the job has begun.
        while dir.list(".").len() < 3 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        // A terminal signals the whole group, and so ffmpeg too.
        Command::new("sh")
            .args(["-c", &format!("kill -s {signal} -- -{}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130), "{signal} {name}");
        assert_eq!(dir.list("."), [name, "scene.toml"]);
        assert_eq!(dir.text(name), "earlier");
    }
}

#[cfg(unix)]
#[test]
fn escape_codes_in_names_are_shown_as_text() {
    let dir = TestDir::new();
    dir.write("a\u{1b}[2J.json", r#"{"voxels": [[0, 0, 0, "\u001b[2J\u009b"]]}"#);
    dir.write("b\u{1b}[2J.json", r#"{"voxels": [[0, 0, 0, "stone"]]}"#);
    for line in
        ["check a\u{1b}[2J.json", "info c\u{1b}[2J.json", "info b\u{1b}[2J.json -o b\u{1b}[2J.vox"]
    {
        let output = dir.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("\\u001b[2J") && !text.contains(['\u{1b}', '\u{9b}']), "{text:?}");
    }
}

/// A limit on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_keeps_the_earlier_file_and_leaves_no_temporary_file() {
    for name in ["a.png", "a.gif", "a.html", "a.glb", "a.json", "a.csv", "a/"] {
        let dir = TestDir::new();
        let earlier = name.replace('/', "/0000.png");
        std::fs::create_dir_all(dir.path(&earlier).parent().unwrap()).unwrap();
        dir.write(&earlier, "earlier");
        let script =
            format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" run tower --steps 9 -o {name}");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_kuzure")]).current_dir(dir.path("."));
        assert_refused(command, "cannot write it");
        assert_eq!(dir.list("."), [name.trim_end_matches('/'), "scene.toml"]);
        assert_eq!(dir.text(&earlier), "earlier");
    }
}

#[test]
fn a_closed_pipe_is_no_error_and_the_output_is_whole() {
    let (dir, (reader, writer)) = (TestDir::new(), std::io::pipe().unwrap());
    drop(reader);
    let mut command = dir.command("run tower --steps 2 --json -o a.csv");
    let status = command.stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
    assert!(status.success());
    assert_eq!(dir.text("a.csv").lines().count(), 1 + 3 * 20);
}

#[cfg(unix)]
#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let dir = TestDir::new();
    // It is sparse, and takes no room.
    std::fs::File::create(dir.path("huge.json")).unwrap().set_len(17 << 30).unwrap();
    assert_refused(dir.command("run huge.json"), "over the limit of 512 MiB");
    assert_refused(dir.command("play huge.json"), "over the limit of 16384 MiB");
}
