//! The time of a step in large scenes, with the quality that it bought.

use std::iter;

use anyhow::Result;
use bench_harness::{Length, Pose, Scene, Shape};

use crate::cli::Speed;
use crate::engine::Entrant;
use crate::rounds::{Timing, interleave, ratio};
use crate::table::{markdown, number};
use crate::worker::Worker;
use crate::{measure, scenes};

pub fn compare(options: &Speed) -> Result<()> {
    let scenes: Vec<_> = options.scenes.iter().map(|it| scenes::load(it)).collect::<Result<_>>()?;
    let entrants = options.shared.entrants();
    let build = |&threads: &u16| Worker::build_all(&entrants, threads.into());
    let teams: Vec<_> = options.threads.iter().map(build).collect::<Result<_>>()?;

    let mut rows = vec![heading(&entrants)];
    let names = entrants.iter().map(|entrant| format!("{} bytes a body", entrant.name));
    let mut memory = vec![iter::once("Scene".to_owned()).chain(names).collect::<Vec<_>>()];
    let mut results = Vec::new();
    for (name, scene) in &scenes {
        let (quality, length) = (Quality::of(scene), length(scene, options.steps));
        for (threads, workers) in options.threads.iter().zip(&teams) {
            let timings = interleave(workers, name, scene, length, options.shared.rounds)?;
            let sleep = if scene.sleep { " (sleep on)" } else { "" };
            let mut row =
                vec![format!("{name}{sleep}"), length.steps.to_string(), threads.to_string()];
            row.extend(timings.iter().map(|timing| number(timing.step_ms)));
            row.push(ratio(&entrants, &timings).map_or("–".to_owned(), |it| format!("{it:.2}×")));
            let serial = timings[0].serial_share.filter(|_| *threads == 1);
            row.push(serial.map_or("–".to_owned(), |it| format!("{:.0}%", 100.0 * it)));
            row.push(quality.name().to_owned());
            row.extend(timings.iter().map(|timing| quality.in_mm(scene, &timing.poses)));
            rows.push(row);
            if *threads == options.threads[0] && length.worlds == 1 {
                let each = |bytes: f64| format!("{:.0}", bytes / scene.bodies.len() as f64);
                let bytes = timings.iter().map(|timing| timing.memory.map_or("–".into(), each));
                memory.push(iter::once(name.clone()).chain(bytes).collect());
            }
            results.push((*threads, timings));
        }
    }

    println!("{}", markdown(&rows));
    println!(
        "Times are means over all steps, and medians over rounds ({}).",
        options.shared.rounds
    );
    println!("The ratio is the faster peer's time over Kuzure's.");
    if let Some(simd) = &options.shared.simd {
        println!("Kuzure ran with `--simd {simd}`.");
    }
    print_conditions(&entrants, &options.threads, &results);
    if memory.len() > 1 {
        println!("\n{}", markdown(&memory));
    }
    Ok(())
}

/// Small worlds are run many times. In one with sleepers, each engine first gets to index them,
/// and to put them back to sleep if that wakes them.
fn length(scene: &Scene, steps: Option<u32>) -> Length {
    /// A run steps at least so many bodies.
    const BODIES: usize = 1000;
    const STEPS: u32 = 300;

    let full = scene.seconds.map(|seconds| (seconds / scene.dt).round().max(1.0) as u32);
    let steps = steps.or(full).unwrap_or(STEPS);
    let warm_up = if scene.bodies.iter().any(|body| body.asleep) { 150 } else { 0 };
    let has_mesh = scene.bodies.iter().any(|body| matches!(body.shape, Shape::Mesh { .. }));
    let worlds = if has_mesh { 1 } else { BODIES.div_ceil(scene.bodies.len()) as u32 };
    Length { warm_up, steps, worlds }
}

fn heading(entrants: &[Entrant]) -> Vec<String> {
    let each = |unit| entrants.iter().map(move |entrant| format!("{} {unit}", entrant.name));
    let words = |words: [&str; 3]| words.map(str::to_owned).into_iter();
    let times = words(["Scene", "Steps", "Threads"]).chain(each("ms"));
    times.chain(words(["Ratio", "Serial", "Quality"])).chain(each("mm")).collect()
}

/// Says how far to trust the table: a busy machine shows as a wide spread or as idle cores.
fn print_conditions(entrants: &[Entrant], threads: &[u16], results: &[(u16, Vec<Timing>)]) {
    let spreads = results.iter().flat_map(|(_, timings)| timings).map(|timing| timing.spread);
    println!("Rounds differed by at most {:.0}%.", 100.0 * spreads.fold(0.0, f64::max));
    for count in threads {
        let least = |(index, entrant): (usize, &Entrant)| {
            let rows = results.iter().filter(|(threads, _)| threads == count);
            let cores = rows.map(|(_, timings)| timings[index].cores).fold(f64::MAX, f64::min);
            format!("{} {cores:.2}", entrant.name)
        };
        let list: Vec<_> = entrants.iter().enumerate().map(least).collect();
        println!("Cores busy out of {count}, at the least: {}.", list.join(", "));
    }
}

/// The figure that shows whether speed was bought with soft contacts.
#[derive(Clone, Copy)]
enum Quality {
    Sag,
    Overlap,
    JointGap,
}

impl Quality {
    /// Sag means something only where nothing was meant to move.
    fn of(scene: &Scene) -> Self {
        if !scene.joints.is_empty() {
            return Self::JointGap;
        }
        if measure::starts_stacked(scene) { Self::Sag } else { Self::Overlap }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Sag => "sag",
            Self::JointGap => "widest joint",
            Self::Overlap => "deepest (mean) overlap",
        }
    }

    fn in_mm(self, scene: &Scene, poses: &[Pose]) -> String {
        let mm = |metres: f64| number(metres * 1e3);
        match self {
            Self::Sag => mm(measure::sag(scene, poses)),
            Self::JointGap => mm(measure::joint_gap(scene, poses)),
            Self::Overlap => {
                let overlap = measure::overlap(scene, poses);
                format!("{} ({})", mm(overlap.deepest), mm(overlap.mean))
            }
        }
    }
}
