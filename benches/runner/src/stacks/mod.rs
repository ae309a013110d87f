//! Whether stacks do what statics says.

mod holding;
mod picture;

use std::fs;

use anyhow::{Context, Result, ensure};
use bench_harness::{Outcome, Pose, Scene};

use crate::cli::Stacks;
use crate::measure;
use crate::scenes::stacks::{self, Stack};
use crate::table::{length, markdown};
use crate::worker::Worker;

/// Where one engine left the bodies of each stack.
struct Attempt {
    engine: String,
    ends: Vec<Outcome>,
}

pub fn compare(options: &Stacks) -> Result<()> {
    if let Some(path) = &options.output {
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        ensure!(folder.is_none_or(|it| it.is_dir()), "{}: no such folder", path.display());
    }
    let stacks = if options.large { stacks::large() } else { stacks::all() };
    let mut attempts = Vec::new();
    for worker in Worker::build_all(&options.shared.entrants(), 1)? {
        let engine = worker.entrant.name.clone();
        let run = |Stack { title, scene, .. }: &Stack| {
            let name = title.join(", ");
            eprintln!("{name}: {engine}");
            worker.run(scene, steps(scene, options.seconds)).context(name)
        };
        let ends = stacks.iter().map(run).collect::<Result<_>>()?;
        attempts.push(Attempt { engine, ends });
    }

    println!("{}", markdown(&rows(&stacks, &attempts)));
    println!("Each cell gives the largest move of any body after {} s.", options.seconds);
    println!("A stack falls if its top body ends under 70% of its height.");
    println!("✗ marks an outcome that statics rules out.");
    if let Some(path) = &options.output {
        let svg = picture::draw(&stacks, &attempts);
        fs::write(path, svg).with_context(|| path.display().to_string())?;
    }
    if options.large { Ok(()) } else { holding::compare(options) }
}

fn rows(stacks: &[Stack], attempts: &[Attempt]) -> Vec<Vec<String>> {
    let mut heading = vec!["Stack".to_owned(), "Statics".to_owned()];
    heading.extend(attempts.iter().map(|attempt| attempt.engine.clone()));
    let row = |(index, stack): (usize, &Stack)| {
        let mut row = vec![stack.title.join(", "), verb(stack.stands).to_owned()];
        row.extend(attempts.iter().map(|attempt| verdict(stack, &attempt.ends[index].poses)));
        row
    };
    [heading].into_iter().chain(stacks.iter().enumerate().map(row)).collect()
}

fn verdict(stack: &Stack, poses: &[Pose]) -> String {
    let stands = measure::stands(&stack.scene, poses);
    let mark = if stands == stack.stands { "" } else { "✗ " };
    format!("{mark}{}, {}", verb(stands), length(measure::largest_move(&stack.scene, poses)))
}

fn verb(stands: bool) -> &'static str {
    if stands { "stands" } else { "falls" }
}

fn steps(scene: &Scene, seconds: u16) -> u32 {
    (f32::from(seconds) / scene.dt).round() as u32
}
