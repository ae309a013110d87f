//! What users stored must open in every later release. The files in `version-*` never change.

use std::fs;
use std::path::{Path, PathBuf};

use kuzure::{
    Animation, CheckOptions, Material, Model, ModelOptions, RunOptions, Scene, SceneOptions,
    Settings, Structure, StructureSettings, World,
};

fn stored(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/version-1").join(name)
}

#[track_caller]
fn assert_near(place: [f32; 3], wanted: [f32; 3]) {
    assert!(place.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.01), "{place:?}");
}

#[test]
fn a_scene_opens_and_runs() {
    let scene = Scene::open(stored("scene.toml"), &SceneOptions::default(), &()).unwrap();
    let report = kuzure::run(&scene, &RunOptions::default(), &()).unwrap();
    assert_eq!((report.steps, report.bodies.iter().flatten().count()), (100, 9));
    // The rope is taut, the motor has turned for 2 s, and the slider is at its limit.
    let position = |joint: usize| report.joints[joint].as_ref().unwrap().position;
    assert_near([0, 1, 2].map(position), [1.0, 2.0, -1.0]);
}

#[test]
fn a_structure_file_opens() {
    let model = Model::open(stored("structure.json"), &ModelOptions::default(), &()).unwrap();
    let report = kuzure::check(&model, &CheckOptions::default(), &()).unwrap();
    assert_eq!((report.voxel_count, report.floating_count, report.mass), (5, 1, 1775.0));
}

#[test]
fn a_trajectory_opens() {
    let animation = Animation::open(stored("trajectory.json")).unwrap();
    assert_eq!((animation.body_count(), animation.frame_count(), animation.dt()), (10, 5, 0.02));
    assert_eq!(animation.body(0).unwrap().1, [0xc0, 0x80, 0x40]);
    assert_near(animation.pose(4, 3).unwrap().0, [0.0, 2.968, 6.0]);
    assert!(animation.pose(1, 9).is_some() && animation.pose(2, 9).is_none());
}

#[test]
fn the_snapshot_of_a_world_opens_and_goes_on() {
    let bytes = fs::read(stored("world.snapshot")).unwrap();
    let mut world = World::restore(&bytes, Settings::default()).unwrap();
    assert_eq!((world.bodies().count(), world.joints().count()), (10, 6));
    for _ in 0..50 {
        world.step(0.02).unwrap();
    }
    let bodies: Vec<_> = world.bodies().collect();
    assert_eq!((bodies[0].user_data(), bodies[0].mass()), (7, 20.0));
    assert_near(bodies[0].position(), [0.0, 0.5, 0.0]);
    assert_near(bodies[3].position(), [0.0, 2.0, 6.0]);
    assert_near(bodies[9].position(), [9.5, 5.0, 0.0]);
}

#[test]
fn the_snapshot_of_a_structure_opens_and_goes_on() {
    let bytes = fs::read(stored("structure.snapshot")).unwrap();
    let mut structure = Structure::restore(&bytes, StructureSettings::default()).unwrap();
    assert_eq!(structure.len(), 9);
    assert!((structure.penalty() - 0.2633).abs() < 1e-3);
    assert!(structure.get([0, 9, 0]).unwrap().is_anchor());
    assert_eq!(structure.get([0; 3]).unwrap().material(), Material::WOOD);
    assert!(structure.settle().holds());
}

#[test]
fn the_snapshot_of_a_structure_on_the_moon_keeps_its_gravity() {
    let bytes = include_bytes!("version-2/structure.snapshot");
    let mut structure = Structure::restore(bytes, StructureSettings::default()).unwrap();
    assert!(structure.settle().holds());
    // A stone arm of 10 m, whose root has a stress of 3 ρ g L² / h against a strength of 2 MPa.
    assert!((structure.utilisation([1, 9, 0]) - 3.0 * 2400.0 * 1.62 * 100.0 / 2e6).abs() < 1e-3);
}
