//! The report of the job.

use kuzure_core::math::Aabb;
use kuzure_targets::Group;
use kuzure_targets::assemble::Take;

use super::Ending;
use crate::Animation;

/// The result of [`assemble`](crate::assemble).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssembleReport {
    /// How the pieces became the target.
    pub ending: Ending,
    /// The pieces, filler and props included.
    pub pieces: usize,
    /// How many of them fill a wall, a mosaic or a pile around the artwork.
    pub filler: usize,
    /// How many of them hold up what could not stand.
    pub props: usize,
    /// The milliseconds that it took to find the motion, without loading, hold or output.
    pub solve_ms: f64,
    /// The frame of the trajectory in which every piece is in its place. Frame 0 has no piece.
    pub formed_frame: usize,
    /// The frames of the trajectory.
    pub frames: usize,
    /// Seconds between them.
    pub dt: f32,
    /// The least and the greatest corner of a box that holds the target and lies in the camera's
    /// view, in metres. No piece appears or vanishes in it.
    pub view: [[f32; 3]; 2],
    /// The factor by which the target was enlarged about the origin, to set the pace.
    pub scale: f32,
    /// The highest speed of any piece up to the formed frame, in m/s.
    pub peak_speed: f32,
    /// The median over the pieces of their highest spin up to the formed frame, in rad/s.
    pub median_peak_spin: f32,
    /// The fraction of impacts, from 0 to 1, at which the solver departed from the nominal
    /// restitution, or used a support that would have rocked.
    #[doc(alias = "adjusted_impact_fraction")]
    pub bent_share: f32,
    /// Every impact, in order of time.
    pub impacts: Vec<Impact>,
    /// What a user should be told, such as that props were added.
    pub notes: Vec<String>,
    /// The motion itself, with the camera that it was made for.
    pub animation: Animation,
}

/// A piece hits something, for sound.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Seconds from the first frame.
    pub time: f32,
    /// The piece, by its place among the bodies of a trajectory.
    pub piece: usize,
    /// By how much its velocity changes, in m/s.
    pub speed: f32,
}

impl AssembleReport {
    pub(super) fn new(
        ending: Ending,
        take: Take,
        look: kuzure_render::Options,
        notes: &[String],
    ) -> Self {
        let (props, mut notes) = (take.count(Group::Props), [notes, &take.notes].concat());
        if props > 0 {
            notes.push(format!("{props} plain props hold up overhangs that no box could bridge"));
        }
        let view = look.hold.unwrap_or(Aabb::EMPTY);
        Self {
            ending,
            pieces: take.pieces().count(),
            filler: take.count(Group::Filler),
            props,
            solve_ms: take.solve_ms,
            formed_frame: take.formed_frame,
            frames: take.recording.frame_count(),
            dt: take.recording.header().dt,
            view: [view.min.into(), view.max.into()],
            scale: take.scale,
            peak_speed: take.peak_speed(),
            median_peak_spin: take.median_peak_spin(),
            bent_share: take.bent_share,
            impacts: take
                .impacts()
                .iter()
                .map(|it| Impact { time: it.time, piece: it.piece, speed: it.speed })
                .collect(),
            notes,
            animation: Animation::of(take.recording, look),
        }
    }
}
