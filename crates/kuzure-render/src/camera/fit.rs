//! Places the camera so that the action just fills the picture.

use kuzure_core::math::{Aabb, Vec3};

use super::action::{Action, around};
use super::choice::Choice;
use super::view::View;
use crate::error::{Error, require};
use crate::options::Options;
use crate::solids::corners;

/// Radians across the picture's shorter side: a long lens, which keeps towers upright.
pub const FOV: f32 = 0.52;
/// The same for planar worlds, where perspective only distracts.
const PLANAR_FOV: f32 = 0.2;
/// The share of the picture's width or height that the action takes.
const FILL: f32 = 0.9;

/// The view that the options ask for.
pub fn fit(action: &Action, planar: bool, options: &Options) -> Result<View, Error> {
    let aspect = options.size[0] as f32 / options.size[1] as f32;
    let mut boxes = match options.hold {
        Some(hold) => vec![hold],
        None => [&action.moving[..], &action.setting].concat(),
    };
    if boxes.is_empty() {
        boxes.push(Aabb::around(Vec3::new(0.0, 1.0, 0.0), Vec3::splat(1.0)));
    }
    let orbit = |(azimuth, elevation), zoom: f32| {
        let slope = libm::tanf(0.5 * if planar { PLANAR_FOV } else { FOV }) / aspect.min(1.0);
        let aim = View { target: Vec3::ZERO, distance: 1.0, azimuth, elevation, slope, aspect };
        let view = frame(aim, &boxes);
        View { distance: view.distance / zoom, ..view }
    };
    let view = match options.camera.0 {
        Choice::Auto if planar => orbit((0.0, 0.1), 1.0),
        Choice::Auto => orbit(best_angles(around(&boxes).size()), 1.0),
        Choice::Orbit { azimuth, elevation, zoom } => orbit((azimuth, elevation), zoom),
        Choice::Placed { eye, target, fov } => {
            let back = eye - target;
            let azimuth = libm::atan2f(back.x, back.z);
            let elevation = libm::atan2f(back.y, libm::hypotf(back.x, back.z));
            let slope = libm::tanf(0.5 * fov);
            View { target, distance: back.length(), azimuth, elevation, slope, aspect }
        }
    };
    require(options.hold.is_none_or(|hold| view.holds(hold)), || {
        "this camera leaves part of the subject out of the picture; zoom out or move it back".into()
    })?;
    Ok(view)
}

/// An azimuth that faces the long side, and an elevation that is higher for flatter action.
fn best_angles(size: Vec3) -> (f32, f32) {
    let azimuth: f32 = if size.z > 1.5 * size.x { 60.0 } else { 30.0 };
    let tallness = (size.y / size.x.max(size.z).max(1e-9)).min(1.0);
    (azimuth.to_radians(), (30.0 - 14.0 * tallness).to_radians())
}

/// Moves a view, without turning it, to the nearest place from which it holds all the boxes.
fn frame(aim: View, boxes: &[Aabb]) -> View {
    let (axes, all) = (aim.axes(), around(boxes));
    let slopes = Vec3::new(aim.slope * aim.aspect, aim.slope, 0.0) * FILL;
    // Each side of the view is a plane, which is pushed in until it touches a corner.
    let (mut low, mut high) = (Aabb::EMPTY.min, Aabb::EMPTY.max);
    for corner in boxes.iter().flat_map(|&bounds| corners(bounds)) {
        let point = axes.project(corner - all.centre());
        low = low.min(point + slopes * point.z);
        high = high.max(point - slopes * point.z);
    }
    let (middle, half) = ((low + high) * 0.5, (high - low) * 0.5);
    let distance = (half.x / slopes.x).max(half.y / slopes.y).max(-1.1 * low.z).max(1e-4);
    View { target: all.centre() + axes * Vec3 { z: 0.0, ..middle }, distance, ..aim }
}
