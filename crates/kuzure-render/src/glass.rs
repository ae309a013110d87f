//! Chooses the static solids that are drawn as glass, because they would hide the action.

use std::collections::BTreeSet;
use std::f32::consts::TAU;

use kuzure_core::math::Vec3;

use crate::camera::{Action, View};
use crate::solids::{PartId, Solid, half_extents};

/// A solid turns to glass if it hides more than this share of the action from the camera,
const HIDDEN: f32 = 0.25;
/// or more than this share from some other side.
const HIDDEN_ELSEWHERE: f32 = 0.6;
/// Only so many of the largest solids are tried, against so many places of the action.
const TRIED: usize = 256;
/// Eyes all round the action, so that a bin's walls match and the player can orbit it.
const EYES: usize = 8;

/// The static solids that would hide the action from the view or, unless `one_sided`, all round.
pub fn choose(action: &Action, view: &View, one_sided: bool) -> BTreeSet<PartId> {
    let moving = action.crowds.concat();
    let stride = (moving.len() / TRIED).max(1);
    let places: Vec<_> = moving.iter().step_by(stride).map(|it| it.centre()).collect();
    let eye = |turn: usize| {
        Vec3::from(View { azimuth: view.azimuth + TAU * turn as f32 / EYES as f32, ..*view }.eye())
    };
    let eyes: Vec<_> = (0..if one_sided { 1 } else { EYES }).map(eye).collect();
    let hides_much = |solid: &&Solid| {
        let hidden = |eye| places.iter().filter(|&&place| hides(solid, eye, place)).count();
        let limits = std::iter::once(HIDDEN).chain(std::iter::repeat(HIDDEN_ELSEWHERE));
        eyes.iter().zip(limits).any(|(&eye, most)| hidden(eye) as f32 > most * places.len() as f32)
    };
    let mut largest: Vec<_> = action.fixed.iter().collect();
    let length = |solid: &Solid| half_extents(solid.primitive).length();
    largest.sort_by(|a, b| length(b).total_cmp(&length(a)));
    largest.into_iter().take(TRIED).filter(hides_much).map(|solid| solid.id).collect()
}

/// Whether the box around a solid, in its own frame, cuts the line from an eye to a place.
fn hides(solid: &Solid, eye: Vec3, place: Vec3) -> bool {
    let local = |vector| solid.pose.rotation.inverse().rotate(vector).to_array();
    let (from, along) = (local(place - solid.pose.position), local(eye - place));
    let (mut enter, mut leave) = (0f32, 1f32);
    for (axis, half) in half_extents(solid.primitive).to_array().into_iter().enumerate() {
        let [a, b] = [-half, half].map(|side| (side - from[axis]) / along[axis]);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    enter < leave
}
