//! The inputs that all endings share.

use kuzure_core::frames::Recording;
use kuzure_core::progress::Progress;
use kuzure_rewind::Frustum;
use kuzure_rigid::Settings;

use super::framing::Framing;
use crate::error::{Error, invalid};
use crate::piece::{Color, Group};
use crate::tuning::MAX_RECORDED_STATES;

/// The user's options.
#[derive(Clone, Debug)]
pub struct Request {
    /// The most pieces, or `None` for a budget that suits the target.
    pub pieces: Option<usize>,
    /// Whether all motion is in x and y.
    pub planar: bool,
    /// Whether the target lies on the floor.
    pub flat: bool,
    /// The height at which the target forms in flight, over its own height.
    pub lift: Option<f32>,
    /// Seconds from the first frame to the formed target.
    pub land_at: Option<f32>,
    /// Seconds that follow the formed target.
    pub hold: f32,
    /// The seed of all random choices.
    pub seed: u64,
    /// The share of the take over which pieces come to rest.
    pub stagger: Option<f32>,
    /// Whether the hold is a still of the formed target.
    pub freeze: bool,
    /// Whether the floor goes after the hold.
    pub drop_out: bool,
    /// Whether bricks do without filler and props.
    pub no_filler: bool,
    /// The thickness of cut artwork, as a share of its height.
    pub depth: Option<f32>,
    /// The colour of the cut faces of shards.
    pub inside_color: Option<Color>,
    /// Overrides the colour of filler.
    pub filler_color: Option<Color>,
    /// Overrides the colour of props.
    pub prop_color: Option<Color>,
    /// The settings of forward simulations.
    pub settings: Settings,
}

/// What the calling job provides.
pub struct Context<'a> {
    /// The camera's frustum for a framing, once the scene is scaled about the origin by a factor.
    pub frustum: &'a dyn Fn(&Framing, f32) -> Result<Frustum, String>,
    /// Makes an empty recording, which may spill to a file.
    pub new_recording: fn() -> Recording,
    /// The progress callback.
    pub progress: &'a dyn Progress,
}

impl Request {
    /// The colour of a piece of a group: the user's override, or else `own`.
    pub(super) fn color(&self, group: Group, own: Color) -> Color {
        match group {
            Group::Artwork => own,
            Group::Filler => self.filler_color.unwrap_or(own),
            Group::Props => self.prop_color.unwrap_or(own),
        }
    }
}

/// Refuses a forward simulation whose recording would be too large.
pub(super) fn check_recording_size(pieces: usize, seconds: f32) -> Result<(), Error> {
    if pieces as f32 * seconds * 60.0 > MAX_RECORDED_STATES {
        return Err(invalid(format!(
            "{pieces} pieces for {seconds} s are over the limit of {MAX_RECORDED_STATES} recorded \
             states; use fewer pieces or less time"
        )));
    }
    Ok(())
}
