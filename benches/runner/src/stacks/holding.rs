//! What it costs to hold up a tower of 100 cubes.

use anyhow::Result;

use super::{steps, verb};
use crate::cli::Stacks;
use crate::engine::Engine;
use crate::measure;
use crate::rounds::{Timing, interleave, ratio};
use crate::scenes::{on_the_ground, stacks::tower};
use crate::table::{length, markdown, number};
use crate::worker::Worker;

/// Box3D's sag falls with the square of this, and is a few millimetres here.
const SUBSTEPS: u16 = 128;
/// Box3D caps the stiffness of contacts at an eighth of the rate of substeps, and this is that cap.
const CONTACT_HERTZ: f32 = 960.0;

pub fn compare(options: &Stacks) -> Result<()> {
    let mut entrants = options.shared.entrants();
    entrants.retain(|entrant| entrant.engine != Engine::Rapier);
    if entrants.is_empty() {
        return Ok(());
    }
    for entrant in entrants.iter_mut().filter(|entrant| entrant.engine == Engine::Box3d) {
        entrant.name += &format!(", {SUBSTEPS} substeps at {CONTACT_HERTZ} Hz");
        entrant.tuning.substeps = Some(SUBSTEPS);
        entrant.tuning.contact_hertz = Some(CONTACT_HERTZ);
    }
    let workers = Worker::build_all(&entrants, 1)?;
    let scene = on_the_ground(tower(100));
    let (steps, rounds) = (steps(&scene, options.seconds), options.shared.rounds);
    let timings = interleave(&workers, "Resting tower", &scene, steps.into(), rounds)?;

    let heading = ["Holding 100 cubes", "ms a step", "Outcome", "Sag", "Largest move"];
    let mut rows = vec![heading.map(str::to_owned).to_vec()];
    for (entrant, timing) in entrants.iter().zip(&timings) {
        rows.push(vec![
            entrant.name.clone(),
            number(timing.step_ms),
            verb(measure::stands(&scene, &timing.poses)).to_owned(),
            length(measure::sag(&scene, &timing.poses)),
            length(measure::largest_move(&scene, &timing.poses)),
        ]);
    }
    println!("\n{}", markdown(&rows));
    println!("Times are medians over rounds ({rounds}) on one thread, with sleep off.");
    // A tower that fell was timed as a heap, which says nothing about holding it.
    let held = |timing: &Timing| measure::stands(&scene, &timing.poses);
    let both_held = timings.first().into_iter().chain(timings.last()).all(held);
    if let Some(ratio) = ratio(&entrants, &timings).filter(|_| both_held) {
        println!("Box3D takes {}× Kuzure's time.", number(ratio));
    }
    Ok(())
}
