//! Kuzure's frame model, at its defaults.

use anyhow::{Context, Result, ensure};
use bench_harness::statics::{Job, Outcome, serve};
use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_statics::frame::{Frame, FrameSettings, Method, Status};
use kuzure_voxel::{MaterialId, Materials};

fn main() -> Result<()> {
    serve(run)
}

fn run(job: &Job) -> Result<Outcome> {
    let simd = job.simd.as_deref().unwrap_or("auto").parse()?;
    let mut empty = Frame::new(FrameSettings::default());
    let simd_level = SimdLevel::new(simd).context("this processor lacks that SIMD level")?;
    empty.set_executor(Executor::new(job.threads), simd_level);
    let stone = empty.define(&Materials::default()[MaterialId::STONE]);
    let voxels: Vec<_> = job.cells.iter().map(|&cell| (cell, stone)).collect();

    let (mut cold, mut edits, mut shares) = (Outcome::default(), Outcome::default(), Vec::new());
    let mut stress = |frame: &mut Frame| {
        ensure!(frame.solve(u64::MAX) == Status::Converged, "the solve did not converge");
        frame.utilisations(&mut shares);
        Ok(())
    };
    let mut frame = cold.time(|| empty.with_voxels(&voxels));
    cold.time(|| stress(&mut frame))?;
    let start = (!job.episodes.is_empty()).then(|| frame.clone());
    for (episode, start) in job.episodes.iter().zip(start.iter().cycle()) {
        frame = start.clone();
        edits.time(|| {
            episode.iter().try_for_each(|&cell| {
                match frame.node_at(cell) {
                    Some(node) => frame.dig(node),
                    None => drop(frame.place(cell, stone)),
                }
                stress(&mut frame)
            })
        })?;
    }

    let mut nodes: Vec<_> = frame.nodes().collect();
    nodes.sort_by_key(|&node| frame.cell(node));
    let steps = frame.method().filter(|used| used.0 == Method::Multigrid);
    Ok(Outcome {
        utilisation: nodes.iter().map(|node| shares[node.index()]).collect(),
        iterations: steps.map(|used| used.1),
        ..if start.is_some() { edits } else { cold }
    })
}
