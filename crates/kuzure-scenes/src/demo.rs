//! The demo: the castle un-falls and shows its stresses, and then the wrecking ball hits it.

use std::io;

use kuzure_collapse::simulation::{Collapse, CollapseError, stream_header};
use kuzure_core::frames::{Actor, FrameSink, Motion, Recording};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::progress::Progress;
use kuzure_core::shape::Shape;
use kuzure_render::Camera;
use kuzure_rewind::{Ending, Piece, View};
use kuzure_rigid::Settings;
use kuzure_voxel::{Cell, Region};

use crate::collapse::{CollapseRun, Recorder, Trigger};
use crate::tuning::demo::{
    BAND_LAYERS, CAMERA_AZIMUTH, CAMERA_ELEVATION, COLLAPSE_STEPS, INTACT_STEPS, MAX_BRICKS,
    RISE_STEPS, SINK_STEPS, STRESS_STEPS, UNFALL_SECONDS,
};

/// The error of whichever part of the demo failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each wraps the error of its name")]
pub enum DemoError {
    #[error(transparent)]
    Collapse(#[from] CollapseError),
    #[error(transparent)]
    Recording(#[from] io::Error),
    #[error(transparent)]
    Render(#[from] kuzure_render::Error),
    #[error(transparent)]
    Rewind(#[from] kuzure_rewind::Error),
    #[error(transparent)]
    Targets(#[from] kuzure_targets::Error),
}

/// The options of the demo.
pub struct Demo<'a> {
    /// Any damage, and the seed. The ball is always thrown.
    pub trigger: &'a Trigger,
    /// The length of the collapse.
    pub steps: Option<u64>,
    /// A limit on the number of bricks that un-fall.
    pub max_pieces: usize,
    /// The threads and the SIMD level.
    pub settings: &'a Settings,
}

impl Demo<'_> {
    /// Plays the demo, and returns the steps of its collapse. With `picture`, whose camera it
    /// frames on the castle, it records everything. Without, only the collapse is computed.
    pub fn play(
        &self,
        run: &mut CollapseRun,
        picture: Option<&mut kuzure_render::Options>,
        progress: &dyn Progress,
    ) -> Result<u64, DemoError> {
        run.collapse.crack(progress)?;
        if let Some(picture) = picture {
            let (bricks, bounds) = self.bricks(&run.collapse, progress)?;
            picture.hold = Some(bounds);
            if picture.camera == Camera::default() {
                picture.camera = Camera::orbit(CAMERA_AZIMUTH, CAMERA_ELEVATION, 1.0)?;
            }
            let recorder = Recorder::new(&run.collapse, self.unfall(&bricks, picture, progress)?);
            show_stresses(&mut run.collapse, run.recorder.insert(recorder))?;
        }
        let trigger = Trigger { ball: true, ..self.trigger.clone() };
        Ok(run.simulate(&trigger, Some(self.steps.unwrap_or(COLLAPSE_STEPS)), progress)?)
    }

    /// The castle as bricks in the place of its voxels, and their bounds.
    fn bricks(
        &self,
        collapse: &Collapse,
        progress: &dyn Progress,
    ) -> Result<(Vec<Piece>, Aabb), DemoError> {
        let (grid, placement) = (&collapse.model().grid, collapse.placement());
        let bricks =
            kuzure_targets::standing_model(grid, MAX_BRICKS.min(self.max_pieces), progress)?;
        let Region { min, max } = grid.bounds().unwrap_or(Region::of(placement.origin));
        let bounds = Aabb { min: placement.corner(min), max: placement.corner(max) };
        let piece = |brick: kuzure_targets::Piece| {
            let size = placement.voxel_size;
            let shape = Shape::cuboid(brick.bounds.size() * (0.5 * size));
            let position = brick.bounds.centre() * size + Vec3 { y: 0.0, ..bounds.centre() };
            Piece { color: brick.color, ..Piece::new(shape, position) }
        };
        Ok((bricks.into_iter().map(piece).collect(), bounds))
    }

    /// A recording in which bricks fly in from outside the picture and land as the castle.
    fn unfall(
        &self,
        bricks: &[Piece],
        picture: &kuzure_render::Options,
        progress: &dyn Progress,
    ) -> Result<Recording, DemoError> {
        let camera = kuzure_render::view(&Recording::default(), picture)?;
        let view = View::from_planes(camera.sides().map(|normal| (normal, camera.eye().into())));
        let options = kuzure_rewind::Options {
            seed: self.trigger.seed,
            land_at: Some(UNFALL_SECONDS),
            hold: 0.0,
            clearance: 0.0,
            forward: self.settings.clone(),
            ..kuzure_rewind::Options::new(Ending::Rest, view)
        };
        let history = kuzure_rewind::solve(bricks, &options, progress)?;
        let mut recording = Recording::default();
        history.play(&mut recording, progress)?;
        Ok(rescaled(&recording, 1.0 / history.report().scale)?)
    }
}

/// A recording of boxes at another scale, under a collapse's header. All despawn in the next frame.
fn rescaled(source: &Recording, scale: f32) -> io::Result<Recording> {
    let mut recording = Recording::default();
    recording.begin(&stream_header())?;
    let mut actors = vec![None; source.tracks().len()];
    for frame in 0..=source.frame_count() {
        let is_within = frame < source.frame_count();
        for (track, actor) in source.tracks().iter().zip(&mut actors) {
            let motion = track.at(frame).filter(|_| is_within).map(|motion| {
                let pose = Pose { position: motion.pose.position * scale, ..motion.pose };
                Motion { pose, velocity: motion.velocity * scale, ..motion }
            });
            recording.set_motion(actor, motion, || match track.actor().clone() {
                actor @ Actor { shape: Shape::Cuboid { half_extents }, .. } => {
                    Actor { shape: Shape::cuboid(half_extents.map(|half| half * scale)), ..actor }
                }
                actor => actor,
            })?;
        }
        if is_within {
            recording.end_frame()?;
        }
    }
    Ok(recording)
}

/// Records a heat map that rises up the castle band by band, holds, and sinks again. Colours
/// follow the rank of a voxel's utilisation, since all are far below 1.
fn show_stresses(collapse: &mut Collapse, recorder: &mut Recorder) -> io::Result<()> {
    let cells: Vec<_> = collapse.structure().voxels().map(|(cell, _)| cell).collect();
    let mut sorted: Vec<_> =
        cells.iter().map(|&cell| collapse.structure().utilisation(cell)).collect();
    sorted.sort_by(f32::total_cmp);
    let band_of = |cell: Cell| cell[1] / BAND_LAYERS;
    let top = cells.iter().copied().map(band_of).max().unwrap_or(0);

    (0..INTACT_STEPS).try_for_each(|_| recorder.frame(collapse))?;
    // Redraws one band, with the heat map on the bands below `first_plain`, and then waits.
    let mut show = |band: i32, first_plain: i32, steps: usize| {
        let overlay = |cell| {
            let utilisation = collapse.structure().utilisation(cell);
            let rank = sorted.partition_point(|&other| other < utilisation);
            (band_of(cell) < first_plain).then(|| heat_color(rank as f32 / sorted.len() as f32))
        };
        let in_band = cells.iter().copied().filter(|&cell| band_of(cell) == band);
        recorder.redraw(collapse, in_band.collect(), &overlay)?;
        (0..steps).try_for_each(|_| recorder.frame(collapse))
    };
    for band in 0..=top {
        show(band, band + 1, if band == top { STRESS_STEPS } else { RISE_STEPS })?;
    }
    (0..=top).rev().try_for_each(|band| show(band, band, SINK_STEPS))
}

/// One of eight colours, from blue at 0 to red at 1.
fn heat_color(fraction: f32) -> [u8; 3] {
    const RAMP: [u32; 8] =
        [0x3b6fc4, 0x4a9bd4, 0x5cc0c0, 0x8fd488, 0xe6dc5c, 0xf6ae44, 0xee7638, 0xd63a34];
    let [_, red, green, blue] = RAMP[((fraction * 8.0) as usize).min(7)].to_be_bytes();
    [red, green, blue]
}
