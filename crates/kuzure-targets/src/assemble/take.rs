//! A finished animation, and its statistics.

use kuzure_core::frames::{Motion, Recording, Track};
use kuzure_core::shape::BodyKind;

use super::framing::Framing;
use crate::piece::Group;
use crate::tuning::MIN_IMPACT_SPEED;

pub(super) const OPENS_IN_FLIGHT: &str =
    "time is short, so the take opens with pieces already in flight";

/// A piece hits something.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impact {
    /// Seconds from the first frame.
    pub time: f32,
    /// The index of its track.
    pub piece: usize,
    /// By how much its velocity changes, in m/s.
    pub speed: f32,
}

/// A finished animation.
pub struct Take {
    /// The motion.
    pub recording: Recording,
    /// What the camera frames, before `camera_scale` is applied.
    pub framing: Framing,
    /// The factor from the framing's lengths to the recording's.
    pub camera_scale: f32,
    /// The frame in which every piece is in its place.
    pub formed_frame: usize,
    /// The factor by which the scene was enlarged to set the pace.
    pub scale: f32,
    /// The milliseconds taken to find the motion.
    pub solve_ms: f64,
    /// The fraction of impacts that departed from the nominal restitution or support.
    pub bent_share: f32,
    /// Remarks for the user.
    pub notes: Vec<String>,
}

/// The name of a piece's actor. Outputs know its group by the prefix.
pub(super) fn piece_name(group: Group, index: usize) -> Option<String> {
    Some(format!("{}/{index}", group.name()))
}

impl Take {
    /// The tracks of the pieces, without the walls of a bin.
    pub fn pieces(&self) -> impl Iterator<Item = &Track> {
        self.recording.tracks().iter().filter(|track| track.actor().kind == BodyKind::Dynamic)
    }

    /// The number of pieces in a group.
    pub fn count(&self, group: Group) -> usize {
        let names = self.pieces().filter_map(|track| track.actor().name.as_ref()?.split_once('/'));
        names.filter(|&(prefix, _)| prefix == group.name()).count()
    }

    /// The highest speed of any piece up to the formed frame, in m/s.
    pub fn peak_speed(&self) -> f32 {
        self.peaks(|motion| motion.velocity.length()).fold(0.0, f32::max)
    }

    /// The median over the pieces of their highest angular speed up to the formed frame, in rad/s.
    pub fn median_peak_spin(&self) -> f32 {
        kuzure_rewind::median(self.peaks(|motion| motion.angular_velocity.length()))
    }

    /// The impacts, in order of time. One that lasts several frames counts once, at its hardest.
    pub fn impacts(&self) -> Vec<Impact> {
        let (header, mut impacts) = (self.recording.header(), Vec::<Impact>::new());
        for (piece, track) in self.recording.tracks().iter().enumerate() {
            let (mut last, mut was_hit) = (track.at(0), false);
            for frame in 1..self.recording.frame_count() {
                let now = track.at(frame);
                let speed = last.zip(now).map_or(0.0, |(last, now)| {
                    let change = now.velocity - last.velocity;
                    change.length().min((change - header.gravity * header.dt).length())
                });
                let impact = Impact { time: frame as f32 * header.dt, piece, speed };
                match impacts.last_mut() {
                    Some(same) if was_hit && speed > same.speed => *same = impact,
                    _ if !was_hit && speed > MIN_IMPACT_SPEED => impacts.push(impact),
                    _ => {}
                }
                (last, was_hit) = (now, speed > MIN_IMPACT_SPEED);
            }
        }
        impacts.sort_by(|a, b| a.time.total_cmp(&b.time));
        impacts
    }

    fn peaks(&self, measure: fn(&Motion) -> f32) -> impl Iterator<Item = f32> {
        self.pieces().map(move |track| {
            let motions = (0..=self.formed_frame).filter_map(|frame| track.at(frame));
            motions.map(|motion| measure(&motion)).fold(0.0, f32::max)
        })
    }
}
