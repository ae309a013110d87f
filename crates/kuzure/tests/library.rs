//! The built-in scenes, the wrecking ball and the jobs, through the public API.

use std::sync::Mutex;

use kuzure::{BodyReport, Outputs, RunOptions, Scene, SceneOptions, Settings, run};

fn scene(name: &str, options: SceneOptions) -> Scene {
    Scene::built_in(name, &options, &()).unwrap()
}

fn after(scene: &Scene, seconds: f64) -> Vec<BodyReport> {
    let report = run(scene, &RunOptions::default().seconds(seconds), &()).unwrap();
    report.bodies.into_iter().flatten().collect()
}

fn mean_height(bodies: &[BodyReport]) -> f32 {
    bodies.iter().map(|body| body.position[1]).sum::<f32>() / bodies.len() as f32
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
