//! The built-in scenes, the wrecking ball and the jobs, through the public API.

use std::error::Error;
use std::io;
use std::sync::Mutex;

use kuzure::{BodyReport, JobErrorKind, Outputs, RunOptions, Scene, SceneOptions, Settings, run};

fn scene(name: &str, options: SceneOptions) -> Scene {
    Scene::built_in(name, &options, &()).unwrap()
}

fn after(scene: &Scene, seconds: f64) -> Vec<BodyReport> {
    let report = run(scene, &RunOptions::default().seconds(seconds), &()).unwrap();
    report.bodies.into_iter().flatten().collect()
}

/// How far each body is from its start after a time.
fn moves(scene: &Scene, seconds: f64) -> Vec<f32> {
    let distance = |(a, b): (BodyReport, BodyReport)| {
        (0..3).map(|axis| (a.position[axis] - b.position[axis]).powi(2)).sum::<f32>().sqrt()
    };
    after(scene, 0.0).into_iter().zip(after(scene, seconds)).map(distance).collect()
}

fn mean_height(bodies: &[BodyReport]) -> f32 {
    bodies.iter().map(|body| body.position[1]).sum::<f32>() / bodies.len() as f32
}

#[test]
fn no_built_in_scene_starts_with_an_overlap() {
    for (name, _) in Scene::catalogue() {
        for options in [SceneOptions::default(), SceneOptions::default().pieces(1)] {
            let scene = scene(name, options);
            let (mut world, _) = scene.world(Settings::default()).unwrap();
            world.step(1e-5).unwrap();
            let deepest = world.contacts().map(|contact| contact.depth()).fold(0.0, f32::max);
            assert!(deepest < 1e-4, "{name}: {deepest}");
        }
    }
}

#[test]
fn the_stacks_stand_without_the_help_of_sleep() {
    let limits = [
        ("tower", 0.005),
        ("pyramid", 0.005),
        ("jenga", 0.001),
        ("arch", 0.005),
        ("overhang", 0.005),
    ];
    for (name, limit) in limits {
        let scene = scene(name, SceneOptions::default().set("sleep", "false"));
        let furthest = moves(&scene, 5.0).into_iter().fold(0.0, f32::max);
        assert!(furthest < limit, "{name} moved {furthest} m");
    }
}

#[test]
fn the_arch_falls_under_too_heavy_a_keystone_or_without_friction() {
    for (key, value) in [("bodies.keystone.mass", "60000"), ("bodies.*.friction", "0.02")] {
        let scene = scene("arch", SceneOptions::default().set(key, value));
        assert!(mean_height(&after(&scene, 5.0)) < 0.6 * mean_height(&after(&scene, 0.0)), "{key}");
    }
}

#[test]
fn the_top_plank_of_the_overhang_is_clear_of_the_table() {
    assert!(after(&scene("overhang", SceneOptions::default()), 0.0)[9].position[0] - 1.0 > 0.5);
}

#[test]
fn every_domino_falls() {
    let scene = scene("dominoes", SceneOptions::default());
    let report = run(&scene, &RunOptions::default(), &()).unwrap();
    assert!(report.bodies.iter().flatten().all(|domino| domino.position[1] < 0.35));
}

#[test]
fn the_cradle_passes_all_the_speed_to_its_last_ball() {
    let scene = scene("cradle", SceneOptions::default());
    let speed = after(&scene, 0.0)[0].velocity[0];
    let balls = after(&scene, 0.7);
    for (ball, expected) in balls.iter().zip([0.0, 0.0, 0.0, 0.0, speed]) {
        assert!((ball.velocity[0] - expected).abs() < 0.02 * speed, "{balls:?}");
    }
}

#[test]
fn the_castle_stands_until_the_ball_knocks_it_down() {
    let options = SceneOptions::default().pieces(1500);
    let alone = scene("castle", options.clone().set("sleep", "false"));
    assert_eq!(alone.model().unwrap().unsupported, 0);
    assert!(moves(&alone, 3.0).into_iter().all(|distance| distance < 0.5));
    let hit = scene("castle", options.ball(true));
    assert!(mean_height(&after(&hit, 7.0)) < 0.5 * mean_height(&after(&hit, 0.0)));
}

#[test]
fn held_bricks_slow_the_ball_no_more_than_loose_ones() {
    for pieces in [1500, 5000] {
        let [held, loose] = ["auto", "soft"].map(|solver| {
            let options = SceneOptions::default().pieces(pieces).ball(true).set("solver", solver);
            let [x, _, z] = after(&scene("castle", options), 1.4).last().unwrap().velocity;
            x.hypot(z)
        });
        assert!(held > 0.8 * loose, "{pieces} pieces: {held} m/s against {loose}");
    }
}

#[test]
fn the_ball_wrecks_a_toy_as_it_does_a_tower() {
    for name in ["jenga", "tower", "pyramid"] {
        let scene = scene(name, SceneOptions::default().ball(true));
        assert!(
            mean_height(&after(&scene, 5.0)) < 0.5 * mean_height(&after(&scene, 0.0)),
            "{name}"
        );
    }
}

#[test]
fn overrides_reach_the_ball_and_may_come_in_any_order() {
    let options =
        SceneOptions::default().set("solver.iterations", "3").set("solver.type", "classic");
    let scene = scene("tower", options.set("bodies.ball.mass", "7").ball(true));
    let (world, ids) = scene.world(Settings::default()).unwrap();
    assert_eq!(world.body(ids[20]).unwrap().mass(), 7.0);
}

#[test]
fn a_job_cancelled_at_any_stage_writes_nothing() {
    let scene = scene("tower", SceneOptions::default().pieces(2));
    let folder = tempfile::tempdir().unwrap();
    let paths = ["a.gif", "a.json", "a.csv", "frames/"].map(|name| folder.path().join(name));
    let outputs = paths.iter().fold(Outputs::default().size(16, 16), Outputs::path);
    let options = RunOptions::default().steps(5).outputs(outputs);
    let mut passed = Vec::<String>::new();
    // Each round cancels at the first stage that no earlier round has reached.
    loop {
        let stopped_at = Mutex::new(None);
        let watcher = |stage: &str, _: u64, _: u64| {
            let known = passed.iter().any(|name| name == stage);
            if !known {
                *stopped_at.lock().unwrap() = Some(stage.to_string());
            }
            known
        };
        let Err(error) = run(&scene, &options, &watcher) else { break };
        assert!(error.is_cancelled(), "{error}");
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        passed.extend(stopped_at.into_inner().unwrap());
    }
    assert!(passed.len() >= 4 && paths.iter().all(|path| path.exists()));
}

#[test]
fn a_rope_bridge_that_snaps_taut_gains_no_energy() {
    let (mut world, _) =
        scene("bridge", SceneOptions::default()).world(Settings::default()).unwrap();
    let mut energy = || {
        world.step(1.0 / 60.0).unwrap();
        world.bodies().map(|body| body.energy()).sum::<f32>()
    };
    // The planks and barrels weigh 5 kN, so this is a rise of 2 cm.
    let start = energy() + 100.0;
    assert!((0..150).all(|_| energy() < start));
}

#[test]
fn a_job_error_has_a_kind_and_keeps_its_source() {
    let options = SceneOptions::default();
    let folder = tempfile::tempdir().unwrap();
    let missing = Scene::open(folder.path().join("missing.toml"), &options, &()).unwrap_err();
    assert_eq!(missing.kind(), JobErrorKind::Io);
    let source = missing.source().unwrap().downcast_ref::<io::Error>().unwrap();
    assert_eq!(source.kind(), io::ErrorKind::NotFound);

    let malformed = Scene::parse("bad.toml", b"dt = 0.1\nfricton = 1", &options, &()).unwrap_err();
    assert_eq!((malformed.kind(), malformed.line()), (JobErrorKind::InvalidInput, Some(2)));

    let tower = scene("tower", options);
    let no_threads = run(&tower, &RunOptions::default().threads(0), &()).unwrap_err();
    assert_eq!(no_threads.kind(), JobErrorKind::InvalidInput);
    assert!(no_threads.source().unwrap().is::<kuzure::Error>());

    let cancelled = run(&tower, &RunOptions::default(), &|_: &str, _, _| false).unwrap_err();
    assert_eq!(cancelled.kind(), JobErrorKind::Cancelled);
}

#[test]
fn voxels_too_far_apart_to_move_are_refused_by_their_span() {
    let file = br#"{"voxels": [[0, 0, 0, "stone"], [60000000, 0, 0, "stone"]]}"#;
    let model = kuzure::Model::parse("far.json", file, &Default::default()).unwrap();
    let collapsed = kuzure::collapse(&model, &Default::default(), &()).err();
    for error in [collapsed, kuzure::Target::try_from(model).err()] {
        assert!(error.unwrap().to_string().contains("spans 60000001 voxels"));
    }
}
