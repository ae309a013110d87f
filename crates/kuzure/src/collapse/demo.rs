//! The whole story in one take: the castle un-falls, shows its stresses, and is wrecked.

use std::io;

use kuzure_collapse::show::{Damage, Film};
use kuzure_core::frames::{Actor, FrameSink, Motion, Recording};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::progress::Progress;
use kuzure_render::{Camera, Options as Look};
use kuzure_rewind::{Ending, Piece, View};
use kuzure_voxel::{Cell, Region};

use super::{CollapseOptions, CollapseReport, Take};
use crate::output::Remains;
use crate::{JobError, Model, ModelOptions, Shape};

/// The most bricks that un-fall, and the seconds that they take.
const BRICKS: usize = 900;
const UNFALL: f32 = 4.0;

/// Layers of cells that the stresses climb in one move, and the steps between moves.
const CLIMB: (i32, usize) = (4, 3);

/// Steps for which the castle is shown as it is, and for which its stresses are.
const PAUSES: [usize; 2] = [20, 50];

/// Steps of the collapse, unless the options say.
const FALL: u64 = 300;

/// The default camera's azimuth and elevation in radians, and its zoom.
const CAMERA: (f32, f32, f32) = (0.5, 0.33, 1.0);

/// Shows the built-in castle un-falling, then its stresses, then its collapse under a ball.
///
/// The options are those of that collapse, and so is the report. The stresses are coloured by
/// rank, since all are far below the castle's strength.
pub fn demo(
    options: &CollapseOptions,
    progress: &dyn Progress,
) -> Result<CollapseReport, JobError> {
    let steps = options.check()?.unwrap_or(FALL);
    let model = Model::castle(&ModelOptions::default())?;
    let mut outputs = options.outputs.clone();
    let remains = Remains::take(&mut outputs, &model)?;
    let mut pictures = outputs.prepare_for(&model.name, None)?;

    let mut take = Take::new(&model.inner, options)?;
    take.collapse.crack(progress).map_err(super::failure)?;
    if !outputs.is_empty() {
        let (bricks, bounds) = bricks(&model.inner, take.collapse.origin(), options, progress)?;
        pictures.look.hold = Some(bounds);
        pictures.look.ruin = true;
        if pictures.look.camera == Camera::default() {
            pictures.look.camera =
                Camera::orbit(CAMERA.0, CAMERA.1, CAMERA.2).map_err(JobError::new)?;
        }
        take.film(unfall(&bricks, &pictures.look, options, progress)?);
        show_stresses(&mut take)?;
    }
    let damage = Damage { ball: true, ..options.damage.clone() };
    let steps = take.fall(&damage, Some(steps), progress)?;
    take.write(pictures, remains, progress)?;
    Ok(take.report(&model.inner, &damage, steps))
}

/// The castle as bricks where its voxels will stand, and the box around them.
fn bricks(
    model: &kuzure_voxel::Model,
    origin: Cell,
    options: &CollapseOptions,
    progress: &dyn Progress,
) -> Result<(Vec<Piece>, Aabb), JobError> {
    let cells = kuzure_targets::standing_model(&model.grid, BRICKS.min(options.pieces), progress);
    let (cells, size) = (cells.map_err(JobError::new)?, model.voxel_size as f32);
    let Region { min, max } = model.grid.bounds().unwrap_or(Region::of(origin));
    let metres = |cell: Cell| Vec3::from([0, 1, 2].map(|at| (cell[at] - origin[at]) as f32)) * size;
    let all = Aabb { min: metres(min), max: metres(max) };
    let piece = |cell: kuzure_targets::Piece| {
        let shape = Shape::cuboid(cell.bounds.size() * (0.5 * size));
        let place = cell.bounds.centre() * size + Vec3 { y: 0.0, ..all.centre() };
        Piece { color: cell.color, ..Piece::new(shape, place) }
    };
    Ok((cells.into_iter().map(piece).collect(), all))
}

/// A recording in which bricks come from outside the picture, land as the castle, and are gone.
fn unfall(
    bricks: &[Piece],
    look: &Look,
    options: &CollapseOptions,
    progress: &dyn Progress,
) -> Result<Recording, JobError> {
    let camera = kuzure_render::view(&Recording::default(), look).map_err(JobError::new)?;
    let view = View::from_planes(camera.sides().map(|normal| (normal, camera.eye().into())));
    let wishes = kuzure_rewind::Options {
        seed: options.damage.seed,
        land_at: Some(UNFALL),
        hold: 0.0,
        clearance: 0.0,
        forward: options.settings.clone(),
        ..kuzure_rewind::Options::new(Ending::Rest, view)
    };
    let history = kuzure_rewind::solve(bricks, &wishes, progress).map_err(JobError::new)?;
    let mut past = Recording::default();
    history.play(&mut past, progress).map_err(JobError::new)?;
    resized(&past, 1.0 / history.report().scale).map_err(JobError::new)
}

/// The same boxes at another scale, on a collapse's stage. The next frame will have none of them.
fn resized(past: &Recording, scale: f32) -> io::Result<Recording> {
    let mut recording = Recording::default();
    recording.begin(&Film::stage())?;
    let mut numbers = vec![None; past.tracks().len()];
    for frame in 0..=past.frame_count() {
        for (track, number) in past.tracks().iter().zip(&mut numbers) {
            let motion = track.at(frame).filter(|_| frame < past.frame_count()).map(|motion| {
                let pose = Pose { position: motion.pose.position * scale, ..motion.pose };
                Motion { pose, velocity: motion.velocity * scale, ..motion }
            });
            recording.set_motion(number, motion, || match track.actor().clone() {
                actor @ Actor { shape: Shape::Cuboid { half_extents }, .. } => {
                    Actor { shape: Shape::cuboid(half_extents.map(|half| half * scale)), ..actor }
                }
                actor => actor,
            })?;
        }
        if frame < past.frame_count() {
            recording.end_frame()?;
        }
    }
    Ok(recording)
}

/// The colours of stress climb the castle, stay a moment, and sink away.
fn show_stresses(take: &mut Take) -> Result<(), JobError> {
    let live = take.collapse.live();
    let stresses: Vec<_> = live.voxels().map(|(cell, _)| (cell, live.utilisation(cell))).collect();
    let mut ranked: Vec<_> = stresses.iter().map(|it| it.1).collect();
    ranked.sort_by(f32::total_cmp);
    let top = stresses.iter().map(|it| it.0[1]).max().unwrap_or(0) / CLIMB.0;
    let rising =
        (0..=top).map(|band| (band, band + 1, if band == top { PAUSES[1] } else { CLIMB.1 }));
    let sinking = (0..=top).rev().map(|band| (band, band, CLIMB.1 / 2));

    (0..PAUSES[0]).try_for_each(|_| take.frame())?;
    for (band, bands_shown, steps) in rising.chain(sinking) {
        let Take { collapse, reel: Some((film, recording)) } = take else { break };
        let paint = |cell: Cell, color| {
            let rank = ranked.partition_point(|&other| other < collapse.live().utilisation(cell));
            if cell[1] / CLIMB.0 < bands_shown {
                heat(rank as f32 / ranked.len() as f32)
            } else {
                color
            }
        };
        let cells = stresses.iter().map(|it| it.0).filter(|cell| cell[1] / CLIMB.0 == band);
        film.paint(collapse, cells.collect(), &paint, recording).map_err(JobError::new)?;
        (0..steps).try_for_each(|_| take.frame())?;
    }
    Ok(())
}

/// One of a few colours, from cool at 0 to hot at 1.
fn heat(share: f32) -> [u8; 3] {
    const RAMP: [u32; 8] =
        [0x3b6fc4, 0x4a9bd4, 0x5cc0c0, 0x8fd488, 0xe6dc5c, 0xf6ae44, 0xee7638, 0xd63a34];
    let [_, red, green, blue] = RAMP[((share * 8.0) as usize).min(7)].to_be_bytes();
    [red, green, blue]
}
