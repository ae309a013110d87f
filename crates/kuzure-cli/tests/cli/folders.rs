//! A folder output replaces Kuzure's earlier output, and nothing else.

use crate::TestDir;

const FRAMES: &str = "run scene.toml --seconds 0.3 --fps 10 --size 16x16 -o site/";

fn contents(dir: &TestDir) -> Vec<(String, Vec<u8>)> {
    let read = |name: String| (name.clone(), dir.read(&format!("site/{name}")));
    dir.list("site").into_iter().map(read).collect()
}

/// Asserts that the command fails with an error that names the file, and changes nothing.
fn assert_refused(dir: &TestDir, command: &str, name: &str) {
    let before = contents(dir);
    let output = dir.command(command).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{name}: {message}");
    assert!(message.contains(&format!("{name} was not written by Kuzure")), "{message}");
    assert!(contents(dir) == before, "{name}");
}

#[test]
fn a_users_file_is_refused_before_any_work() {
    // These frames would take hours, so the test ends only if no step is taken.
    let endless = "run scene.toml --steps 50000000 -o site/";
    let lab_files = ["index.html", "lesson.html", "stack.png", "f03.png", "05-iters.txt"];
    for (command, names) in
        [(endless, &["index.html", "0001.png"][..]), ("lab -o site", &lab_files)]
    {
        for name in names {
            let dir = TestDir::new();
            std::fs::create_dir(dir.path("site")).unwrap();
            dir.write(&format!("site/{name}"), "<img src=\"0001.png\" alt=\"0001.png\">");
            assert_refused(&dir, command, name);
        }
    }
}

#[test]
fn a_users_file_among_earlier_output_is_kept() {
    let longer = FRAMES.replace("0.3", "1");
    let cases = [
        (FRAMES, "0001.png", FRAMES),
        (FRAMES, "0007.png", &longer),
        ("lab -o site", "03-sink.txt", "lab -o site"),
    ];
    for (first, name, second) in cases {
        let dir = TestDir::new();
        dir.ok(first);
        dir.write(&format!("site/{name}"), "mine");
        assert_refused(&dir, second, name);
    }
}

#[test]
fn a_command_can_run_again_over_its_own_output() {
    let dir = TestDir::new();
    std::fs::create_dir(dir.path("site")).unwrap();
    dir.write("site/notes.txt", "mine");
    for command in [FRAMES, "lab -o site", FRAMES, "lab -o site"] {
        dir.ok(command);
        let first = contents(&dir);
        dir.ok(command);
        assert!(contents(&dir) == first);
    }
    assert_eq!(dir.text("site/notes.txt"), "mine");
}
