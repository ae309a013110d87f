//! Finds the static drawables that would hide the action, which are drawn translucent.

use std::collections::HashSet;
use std::f32::consts::TAU;

use kuzure_core::math::Vec3;

use super::Action;
use crate::camera::View;
use crate::drawable::{Drawable, DrawableId, half_extents};
use crate::tuning::{MAX_OCCLUDED, MAX_OCCLUDED_IN_ORBIT, OCCLUDER_SAMPLES, ORBIT_VIEWPOINTS};

/// The static drawables that hide the action from the view or, unless `one_sided`, from around it.
pub fn find_occluders(action: &Action, view: &View, one_sided: bool) -> HashSet<DrawableId> {
    let moving = action.clusters.concat();
    let stride = (moving.len() / OCCLUDER_SAMPLES).max(1);
    let points: Vec<_> = moving.iter().step_by(stride).map(|it| it.centre()).collect();
    let eye = |index: usize| {
        Vec3::from(
            View { azimuth: view.azimuth + TAU * index as f32 / ORBIT_VIEWPOINTS as f32, ..*view }
                .eye(),
        )
    };
    let eyes: Vec<_> = (0..if one_sided { 1 } else { ORBIT_VIEWPOINTS }).map(eye).collect();
    let is_occluder = |drawable: &&Drawable| {
        let hidden = |eye| points.iter().filter(|&&point| occludes(drawable, eye, point)).count();
        let limits = std::iter::once(MAX_OCCLUDED).chain(std::iter::repeat(MAX_OCCLUDED_IN_ORBIT));
        eyes.iter()
            .zip(limits)
            .any(|(&eye, limit)| hidden(eye) as f32 > limit * points.len() as f32)
    };
    let mut largest: Vec<_> = action.statics.iter().collect();
    let length = |drawable: &Drawable| half_extents(drawable.primitive).length();
    largest.sort_by(|a, b| length(b).total_cmp(&length(a)));
    largest
        .into_iter()
        .take(OCCLUDER_SAMPLES)
        .filter(is_occluder)
        .map(|drawable| drawable.id)
        .collect()
}

/// Whether a drawable's oriented bounding box cuts the segment from `point` to `eye` (slab test).
fn occludes(drawable: &Drawable, eye: Vec3, point: Vec3) -> bool {
    let local = |vector| drawable.pose.rotation.inverse().rotate(vector).to_array();
    let (origin, direction) = (local(point - drawable.pose.position), local(eye - point));
    let (mut enter, mut exit) = (0f32, 1f32);
    for (axis, half) in half_extents(drawable.primitive).to_array().into_iter().enumerate() {
        let [a, b] = [-half, half].map(|side| (side - origin[axis]) / direction[axis]);
        (enter, exit) = (enter.max(a.min(b)), exit.min(a.max(b)));
    }
    enter < exit
}
