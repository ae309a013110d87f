use kuzure_core::frames::Surface;
use kuzure_core::shape::{BodyKind, Part, Shape};
use kuzure_files::scene::{BodySpec, SceneSpec, SolverSpec, Weight};

const TOML: &str = r##"version = 1
gravity = [0, -10, 0.5]
dt = 0.01
seconds = 2
planar = true
ground = { friction = 0.25 }
sleep = false
solver = { type = "classic", iterations = 4, slop = 0.02 }

[[bodies]]
shape = { type = "sphere", radius = 2 }
kind = "kinematic"
position = [1, 2, 3]
rotation = [0, 0, 2, 2]
velocity = [4, 5, 6]
angular_velocity = [7, 8, 9]
mass = 3
friction = 0.1
restitution = 0.2
lock_rotation = true
linear_damping = 0.3
angular_damping = 0.4
name = "崩れ"
color = "#e6786e"
remove_at = 1.5

[[bodies]]
shape = { type = "compound", parts = [{ shape = { type = "box", half_extents = [1, 2, 3] }, position = [0, 1, 0] }] }
"##;

const JSON: &str = r##"{"gravity": [0, -1e1, 0.5], "dt": 0.01, "seconds": 2, "planar": true,
"ground": {"friction": 0.25}, "sleep": false,
"solver": {"iterations": 4.0, "slop": 0.02, "type": "classic"},
"bodies": [
{"shape": {"type": "sphere", "radius": 2}, "kind": "kinematic", "position": [1, 2, 3],
 "rotation": [0, 0, 2, 2], "velocity": [4, 5, 6], "angular_velocity": [7, 8, 9], "mass": 3,
 "friction": 0.1, "restitution": 0.2, "lock_rotation": true, "linear_damping": 0.3,
 "angular_damping": 0.4, "name": "\u5d29れ", "color": "#E6786E", "remove_at": 1.5},
{"name": null, "shape": {"type": "compound", "parts": [
 {"shape": {"type": "box", "half_extents": [1, 2, 3]}, "position": [0, 1, 0]}]}}]}"##;

fn expected() -> SceneSpec {
    let ball = BodySpec {
        kind: BodyKind::Kinematic,
        rotation: [0.0, 0.0, 2.0, 2.0],
        velocity: [4.0, 5.0, 6.0],
        angular_velocity: [7.0, 8.0, 9.0],
        weight: Weight::Mass(3.0),
        surface: Surface::new(0.1, 0.2),
        lock_rotation: true,
        linear_damping: 0.3,
        angular_damping: 0.4,
        name: Some("崩れ".into()),
        color: Some([230, 120, 110]),
        remove_at: Some(1.5),
        ..BodySpec::new(Shape::sphere(2.0), [1.0, 2.0, 3.0])
    };
    let part = Part::new(Shape::cuboid([1.0, 2.0, 3.0])).at([0.0, 1.0, 0.0]);
    SceneSpec {
        joints: Vec::new(),
        gravity: [0.0, -10.0, 0.5],
        dt: 0.01,
        seconds: 2.0,
        planar: true,
        ground: Some(Surface::new(0.25, 0.0)),
        sleep: false,
        solver: SolverSpec::Classic { iterations: Some(4), slop: Some(0.02), percent: None },
        bodies: vec![ball, BodySpec::new(Shape::compound([part]), [0.0; 3])],
    }
}

fn error(name: &str, text: &str) -> String {
    SceneSpec::parse(name, text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn every_key_is_read_however_the_file_was_saved() {
    for text in [TOML, JSON] {
        let marked = format!("\u{feff}{text}");
        let saved: [Vec<u8>; 9] = [
            text.into(),
            marked.clone().into(),
            text.replace(' ', "\u{a0}").into(),
            text.replace('\n', "\r\n").into(),
            text.replace('\n', "\r").into(),
            text.replace("classic", "Classic").replace("lock_rotation", "LockRotation").into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ];
        for bytes in saved {
            assert_eq!(SceneSpec::parse("scene", &bytes).unwrap(), expected());
        }
    }
}

#[test]
fn an_error_names_the_file_the_line_and_the_cause() {
    let cases = [
        ("friction = 0.1", "fricton = 0.1", "18: unknown key `fricton`; did you mean `friction`?"),
        ("mass = 3", "mass = -3", "17: `bodies.0.mass` must be greater than 0, not -3"),
        ("mass = 3", "mass = 3\ndensity = 1", "17: `bodies.0.mass` and `density` are both given"),
        ("mass = 3", "mass = 3\nMass = 1", "18: `bodies.0.Mass` is given twice"),
        ("radius = 2", "radius = 0", "11: `bodies.0.shape.radius` must be greater than 0"),
        ("[4, 5, 6]", "[4, nan, 6]", "15: `bodies.0.velocity.1` must be a finite number"),
        ("dt = 0.01", "dt = 16", "3: `dt` must be from 1e-7 to 1 second"),
        ("dt = 0.01", "dt = 1e39", "3: `dt` must be a finite number"),
        ("[4, 5, 6]", "[4, 5]", "15: `bodies.0.velocity` must be a list of 3 numbers"),
        ("[0, 0, 2, 2]", "[0, 0, 0, 0]", "14: `bodies.0.rotation` is a zero quaternion"),
        ("\"sphere\"", "\"shpere\"", "11: unknown shape `shpere`; did you mean `sphere`?"),
        ("\"sphere\"", "\"box\"", "11: `bodies.0.shape.radius` is no key of a box"),
        ("\"classic\"", "\"soft\"", "8: `solver.iterations` needs `solver.type` to be `classic`"),
        ("#e6786e", "#é6786", "24: `bodies.0.color` must be a colour"),
        ("version = 1", "joints = []\nversion = 2", "2: `version` is 2, but this Kuzure reads up"),
    ];
    for (right, wrong, message) in cases {
        let error = error("a.toml", &TOML.replace(right, wrong));
        assert!(error.starts_with(&format!("a.toml:{message}")), "{error}");
    }
    let cases = [
        ("\"mass\"", "\"mas\"", "6: unknown key `mas`; did you mean `mass`?"),
        ("0.3", "NaN", "7: numbers must be finite, not NaN"),
        ("0.3", "-Infinity", "7: numbers must be finite, not Infinity"),
        ("0.3", "1e999", "7: `bodies.0.linear_damping` must be a finite number"),
        ("1.5}", "1.5,}", "8: JSON allows no comma"),
    ];
    for (right, wrong, message) in cases {
        let error = error("a.json", &JSON.replace(right, wrong));
        assert!(error.starts_with(&format!("a.json:{message}")), "{error}");
    }
}

#[test]
fn the_alternate_form_points_at_the_error() {
    let error = SceneSpec::parse("a.toml", b"sleep = true\ndt = -1\n").unwrap_err();
    assert!(format!("{error:#}").ends_with("\n  | dt = -1\n  |      ^"));
}

#[test]
fn a_file_that_is_cut_short_is_called_truncated() {
    for end in (1..JSON.len()).filter(|&end| JSON.is_char_boundary(end)) {
        let error = error("a.json", &JSON[..end]);
        assert!(error.contains("truncated"), "{end}: {error}");
    }
    for tail in ["[1, 2", "\"kinem", "{ type = \"sphere\", rad", "[[bod"] {
        let error = error("a.toml", &TOML[..TOML.find(tail).unwrap() + tail.len()]);
        assert!(error.contains("truncated"), "{error}");
    }
    assert!(error("a.toml", "\n").contains("empty"));
}

#[test]
fn deep_nesting_and_other_encodings_are_refused() {
    let deep = "[".repeat(50_000) + &"]".repeat(50_000);
    assert!(error("a.json", &deep).contains("nested"));
    assert!(error("a.toml", &format!("dt = {deep}")).starts_with("a.toml:1:"));
    assert!(error("a.nbt", "\n\0\0\u{3}\0\0").contains("binary data"));
    let latin = SceneSpec::parse("a.toml", b"dt = 1\n# caf\xe9").unwrap_err();
    assert_eq!(latin.line(), Some(2));
}

#[test]
fn an_override_changes_its_key_and_nothing_else() {
    let (mut scene, mut want) = (expected(), expected());
    let changes = [
        ("solver.percent", ".5"),
        ("gravity.y", "-1.62"),
        ("ground", "False"),
        ("bodies.*.friction", "0"),
        ("bodies.1.mass", "2"),
        ("bodies.崩れ.shape.radius", "4"),
        ("bodies.0.color", "#f00"),
        ("bodies.0.velocity", "0,0,1"),
        ("bodies.0.position", "[1, 2, 3]"),
    ];
    changes.iter().for_each(|(key, value)| scene.set(key, value).unwrap());
    want.solver = SolverSpec::Classic { iterations: Some(4), slop: Some(0.02), percent: Some(0.5) };
    (want.gravity[1], want.ground) = (-1.62, None);
    want.bodies.iter_mut().for_each(|body| body.surface.friction = 0.0);
    want.bodies[1].weight = Weight::Mass(2.0);
    let ball = &mut want.bodies[0];
    (ball.shape, ball.color, ball.velocity) =
        (Shape::sphere(4.0), Some([255, 0, 0]), [0.0, 0.0, 1.0]);
    assert_eq!(scene, want);

    scene.set("solver.type", "soft").unwrap();
    assert_eq!(scene.solver, SolverSpec::Soft);
    let mut refusal = |key, value| scene.set(key, value).unwrap_err().to_string();
    assert!(refusal("bodies.2.mass", "1").contains("from 0 to 1"));
    assert_eq!(refusal("slep", "1"), "slep=1: unknown key `slep`; did you mean `sleep`?");
}

#[test]
fn an_override_of_one_key_of_a_shape_keeps_the_others() {
    let cases = [
        ("'height_field', heights = [[0, 1], [2, 3]], spacing = 2", "spacing", "2", "5"),
        (
            "'height_field', heights = [[0, 1], [2, 3]], spacing = 2",
            "heights",
            "[[0, 1], [2, 3]]",
            "[[1, 1], [1, 1]]",
        ),
        ("'voxels', cells = [[1, 2, 3]], size = 4", "size", "4", "0.5"),
        ("'voxels', cells = [[1, 2, 3]], size = 4", "cells", "[[1, 2, 3]]", "[[0, 0, 0]]"),
        (
            "'mesh', vertices = [[0, 0, 0], [1, 0, 0], [0, 0, 1]], triangles = [[0, 1, 2]]",
            "triangles",
            "[[0, 1, 2]]",
            "[[0, 2, 1]]",
        ),
        (
            "'mesh', triangles = [[0, 1, 2]], vertices = [[0, 0, 0], [1, 0, 0], [0, 0, 1]]",
            "vertices",
            "[[0, 0, 0], [1, 0, 0], [0, 0, 1]]",
            "[[0, 0, 0], [7, 0, 0], [0, 0, 7]]",
        ),
    ];
    for (shape, key, old, new) in cases {
        let text = format!("[[bodies]]\nkind = 'static'\nshape = {{ type = {shape} }}");
        let parse = |text: &str| SceneSpec::parse("a.toml", text.as_bytes()).unwrap();
        let mut scene = parse(&text);
        scene.set(&format!("bodies.0.shape.{key}"), new).unwrap();
        assert_eq!(
            scene,
            parse(&text.replace(&format!("{key} = {old}"), &format!("{key} = {new}")))
        );
        assert_ne!(scene, parse(&text));
    }
}
