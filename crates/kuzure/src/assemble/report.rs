//! What came of the job, as read from its recording.

use kuzure_core::frames::{Motion, Track};
use kuzure_core::math::Aabb;
use kuzure_targets::Group;

use super::Take;
use crate::{Animation, BodyKind};

/// What came of [`assemble`](crate::assemble).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct AssembleReport {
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
    /// The share of impacts, from 0 to 1, at which the solver bent the material.
    pub bent_share: f32,
    /// What a user should be told, such as that props were added.
    pub notes: Vec<String>,
    /// The motion itself, with the camera that it was made for.
    pub animation: Animation,
}

impl AssembleReport {
    pub(super) fn of(take: Take, notes: &[String]) -> Self {
        let tracks = take.recording.tracks().iter();
        let pieces: Vec<_> = tracks.filter(|it| it.actor().kind == BodyKind::Dynamic).collect();
        let count = |group: Group| {
            let names = pieces.iter().filter_map(|it| it.actor().name.as_ref()?.split_once('/'));
            names.filter(|&(name, _)| name == group.name()).count()
        };
        let peaks = |measure: fn(&Motion) -> f32| {
            let peak = |track: &&Track| {
                let motions = (0..=take.formed_frame).filter_map(|frame| track.at(frame));
                motions.map(|motion| measure(&motion)).fold(0.0, f32::max)
            };
            let mut peaks: Vec<_> = pieces.iter().map(peak).collect();
            peaks.sort_unstable_by(f32::total_cmp);
            peaks
        };

        let (props, mut notes) = (count(Group::Props), [notes, &take.notes].concat());
        if props > 0 {
            notes.push(format!("{props} plain props hold up overhangs that no box could bridge"));
        }
        let view = take.look.hold.unwrap_or(Aabb::EMPTY);
        Self {
            pieces: pieces.len(),
            filler: count(Group::Filler),
            props,
            solve_ms: take.solve_ms,
            formed_frame: take.formed_frame,
            frames: take.recording.frame_count(),
            dt: take.recording.header().dt,
            view: [view.min.into(), view.max.into()],
            scale: take.scale,
            peak_speed: peaks(|motion| motion.velocity.length())[pieces.len() - 1],
            median_peak_spin: peaks(|motion| motion.angular_velocity.length())[pieces.len() / 2],
            bent_share: take.bent_share,
            notes,
            animation: Animation::of(take.recording, take.look),
        }
    }
}
