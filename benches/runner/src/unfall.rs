//! What it costs to compute a past, against simulating its target forward in Rapier.

use anyhow::{Context, Result};
use bench_harness::{Scene, Tuning};
use serde_json::{Value, json};

use crate::cli::Unfall;
use crate::command::Kuzure;
use crate::engine::{Engine, Entrant};
use crate::rounds::sort_for_median;
use crate::table::{markdown, number};
use crate::worker::Worker;

/// The budget of pieces and the time to land at. The first is the one that is scaled up last.
type Case = (&'static str, Option<&'static str>);
const BRICKS: &[Case] = &[("500", None), ("500", Some("4")), ("5000", None)];
const SHARDS: &[Case] = &[("300", None), ("3000", None)];

/// Rapier's steps in a second, however finely a take is recorded.
const RATE: f64 = 60.0;

pub fn compare(options: &Unfall) -> Result<()> {
    let kuzure = Kuzure::build()?;
    let rapier =
        Entrant { name: "Rapier".into(), engine: Engine::Rapier, tuning: Tuning::default() };
    let rapier = Worker::build_all(&[rapier], 1)?.remove(0);
    let target = match &options.input {
        Some(input) => vec![input.as_str()],
        None => vec!["--text", "KUZURE"],
    };

    let cases = if options.shards { SHARDS } else { BRICKS };
    let scaled = format!("Over {}", cases[0].0);
    let heading =
        ["Ending", "Pieces", "Lands at s", "Solve ms", "Rapier ms", "Over Rapier", &scaled];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for ending in &options.endings {
        let mut first = None;
        for &(pieces, land_at) in cases {
            let mut job = vec!["assemble", "--ending", ending, "--pieces", pieces, "--hold", "0"];
            job.extend(land_at.into_iter().flat_map(|seconds| ["--land-at", seconds]));
            job.extend(options.shards.then_some("--shards"));
            job.extend(&target);
            let is_small = pieces == cases[0].0;
            let take = measure(&kuzure, &job, is_small.then_some(&rapier), options.rounds)?;
            let base = *first.get_or_insert(take.solve_ms);
            let cell = |text: Option<String>| text.unwrap_or_else(|| "–".to_owned());
            rows.push(vec![
                format!("`{ending}`"),
                take.pieces.to_string(),
                format!("{:.1}", take.seconds),
                number(take.solve_ms),
                cell(take.rapier_ms.map(number)),
                cell(take.rapier_ms.map(|ms| format!("{:.2}×", take.solve_ms / ms))),
                cell((!is_small).then(|| format!("{:.1}×", take.solve_ms / base))),
            ]);
        }
    }
    println!("{}", markdown(&rows));
    println!("Figures are medians over rounds ({}), each with a seed of its own.", options.rounds);
    let clock = kuzure.run(&["clock", "--at", "12:00:00", "--seconds", "60"])?;
    let ms = figure(&clock, "solve_ms")?;
    println!("A second of the clock takes {} ms, or {:.2}% of a core.", number(ms), ms / 10.0);
    Ok(())
}

/// Medians over the rounds of one case.
struct Take {
    pieces: f64,
    seconds: f64,
    solve_ms: f64,
    rapier_ms: Option<f64>,
}

fn measure(kuzure: &Kuzure, job: &[&str], rapier: Option<&Worker>, rounds: u32) -> Result<Take> {
    let (mut pieces, mut seconds, mut solves, mut forwards) = (0.0, vec![], vec![], vec![]);
    for round in 1..=rounds {
        let seed = round.to_string();
        let take = [job, &["--seed", &seed]].concat();
        let (report, trajectory) = if rapier.is_some() {
            kuzure.record(&take)?
        } else {
            (kuzure.run(&take)?, Value::Null)
        };
        let steps = figure(&report, "formed_frame")?;
        pieces = figure(&report, "pieces")?;
        seconds.push(steps * figure(&report, "dt")?);
        solves.push(figure(&report, "solve_ms")?);
        eprintln!("{}, round {round}/{rounds}: {:.1} ms", job.join(" "), solves[solves.len() - 1]);
        if let Some(rapier) = rapier {
            let scene = formed_target(&trajectory, steps as usize)?;
            let steps = (seconds[seconds.len() - 1] * RATE).round();
            forwards.push(rapier.run(&scene, steps as u32)?.step_ms * steps);
        }
    }
    Ok(Take {
        pieces,
        seconds: sort_for_median(&mut seconds),
        solve_ms: sort_for_median(&mut solves),
        rapier_ms: rapier.map(|_| sort_for_median(&mut forwards)),
    })
}

/// The pieces in one frame of a trajectory, as a scene in which nothing sleeps.
fn formed_target(trajectory: &Value, frame: usize) -> Result<Scene> {
    let list = |value: &Value| value.as_array().cloned().context("the trajectory is malformed");
    let mut bodies = Vec::new();
    for (body, pose) in list(&trajectory["bodies"])?.iter().zip(list(&trajectory["frames"][frame])?)
    {
        if body["kind"] == "dynamic" {
            let pose = list(&pose)?;
            bodies.push(
                json!({ "shape": body["shape"], "position": pose[..3], "rotation": pose[3..] }),
            );
        }
    }
    Scene::from_json(&json!({ "sleep": false, "dt": 1.0 / RATE, "bodies": bodies }).to_string())
}

fn figure(report: &Value, key: &str) -> Result<f64> {
    report[key].as_f64().with_context(|| format!("kuzure did not report `{key}`"))
}
