use std::fs;
use std::io::{self, Write};
use std::path::Path;

use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, StreamHeader};
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, Part, Shape};
use kuzure_files::scene::SURFACE;
use kuzure_files::staged::{FolderKind, Staged};
use kuzure_files::{csv, trajectory};
use serde_json::{Value, json};

/// One body, 500 m out, that is there in the first of two frames.
fn recording() -> io::Result<Recording> {
    let mut recording = Recording::default();
    let gravity = Vec3::new(0.0, -9.8, 0.0);
    recording.begin(&StreamHeader { dt: 0.5, gravity, planar: false, ground: Some(SURFACE) })?;
    let shape = Shape::compound([Part::new(Shape::sphere(1.0))]);
    let name = Some("=\"a\",b".into());
    let actor = Actor {
        shape,
        kind: BodyKind::Dynamic,
        mass: 2.0,
        surface: SURFACE,
        color: [1, 2, 255],
        name,
        skin: None,
    };
    let pose = Pose { position: Vec3::new(500.0, 1.0, 0.0), ..Pose::IDENTITY };
    recording.spawn(
        &actor,
        &Motion { pose, velocity: gravity, angular_velocity: Vec3::ZERO, energy: 7.0 },
    )?;
    recording.end_frame()?;
    recording.despawn(0)?;
    recording.end_frame()?;
    Ok(recording)
}

fn names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_trajectory_has_every_frame_and_ends_with_the_ground() {
    let mut bytes = Vec::new();
    trajectory::write(&recording().unwrap(), &Default::default(), &mut bytes, &()).unwrap();
    let file: Value = serde_json::from_slice(&bytes).unwrap();
    assert_eq!((&file["format"], &file["dt"]), (&json!("kuzure-trajectory"), &json!(0.5)));
    assert_eq!(file["bodies"][0]["name"], "=\"a\",b");
    assert_eq!(file["bodies"][0]["shape"]["parts"][0]["shape"]["radius"], 1);
    assert_eq!(file["frames"][0][0], json!([500.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0]));
    assert_eq!(file["frames"][1][0], Value::Null);
    assert_eq!(file["bodies"][1]["kind"], "static");
    let half = |axis: usize| file["bodies"][1]["shape"]["half_extents"][axis].as_f64().unwrap();
    assert!(half(0) > 501.0);
    assert_eq!(file["frames"][1][1][1], -half(1));
}

#[test]
fn a_csv_has_a_row_for_each_present_body_and_names_stay_text() {
    let mut bytes = Vec::new();
    csv::write(&recording().unwrap(), &mut bytes, &()).unwrap();
    let row = r#"0,0,"'=""a"",b",500.0,1.0,0.0,0.0,0.0,0.0,1.0,0.0,-9.8,0.0,0.0,0.0,0.0,7.0"#;
    assert_eq!(String::from_utf8(bytes).unwrap().lines().skip(1).collect::<Vec<_>>(), [row]);
}

#[test]
fn a_file_is_replaced_only_by_a_whole_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.csv");
    fs::write(&path, "old").unwrap();
    for (finish, content) in [(false, "old"), (true, "new")] {
        let staged = Staged::file(&path).unwrap();
        staged.write(|out| Write::write_all(out, b"new")).unwrap();
        if finish {
            staged.commit().unwrap()
        } else {
            drop(staged)
        }
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
        assert_eq!(names(folder.path()), ["out.csv"]);
    }
}

#[test]
fn a_folder_appears_at_the_end_and_keeps_what_else_it_holds() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("new/frames/");
    drop(Staged::folder(&folder, FolderKind::Frames).unwrap());
    assert!(names(root.path()).is_empty());
    for name in ["first.png", "second.png"] {
        let staged = Staged::folder(&folder, FolderKind::Frames).unwrap();
        fs::write(staged.draft().join(name), "").unwrap();
        staged.commit().unwrap();
    }
    assert_eq!(names(&folder), ["first.png", "second.png"]);
}

#[test]
fn places_that_cannot_be_written_are_refused_at_once() {
    let root = tempfile::tempdir().unwrap();
    let file = root.path().join("file");
    fs::write(&file, "").unwrap();
    let cause = |staged: Result<Staged, _>| {
        staged.map_err(|e: kuzure_files::FileError| e.to_string()).unwrap_err()
    };
    assert!(cause(Staged::file(&root.path().join("absent/a.gif"))).contains("does not exist"));
    assert!(cause(Staged::file(root.path())).contains("is a folder"));
    assert!(cause(Staged::file(&file.join("a.gif"))).contains("cannot write"));
    assert!(
        cause(Staged::folder(&file.join("frames"), FolderKind::Frames)).contains("not a folder")
    );
}
