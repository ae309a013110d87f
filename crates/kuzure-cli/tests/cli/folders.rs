//! A folder output replaces Kuzure's earlier output, and nothing else.

use crate::Desk;

const FRAMES: &str = "run scene.toml --seconds 0.3 --fps 10 --size 16x16 -o site/";

fn contents(desk: &Desk) -> Vec<(String, Vec<u8>)> {
    let read = |name: String| (name.clone(), desk.read(&format!("site/{name}")));
    desk.list("site").into_iter().map(read).collect()
}

/// Asserts that the command fails with an error that names the file, and changes nothing.
fn assert_refused(desk: &Desk, command: &str, name: &str) {
    let before = contents(desk);
    let output = desk.command(command).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(2), "{name}: {message}");
    assert!(message.contains(&format!("{name} was not written by Kuzure")), "{message}");
    assert!(contents(desk) == before, "{name}");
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
            let desk = Desk::new();
            std::fs::create_dir(desk.path("site")).unwrap();
            desk.write(&format!("site/{name}"), "<img src=\"0001.png\" alt=\"0001.png\">");
            assert_refused(&desk, command, name);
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
        let desk = Desk::new();
        desk.ok(first);
        desk.write(&format!("site/{name}"), "mine");
        assert_refused(&desk, second, name);
    }
}

#[test]
fn a_command_can_run_again_over_its_own_output() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("site")).unwrap();
    desk.write("site/notes.txt", "mine");
    for command in [FRAMES, "lab -o site", FRAMES, "lab -o site"] {
        desk.ok(command);
        let first = contents(&desk);
        desk.ok(command);
        assert!(contents(&desk) == first);
    }
    assert_eq!(desk.text("site/notes.txt"), "mine");
}
