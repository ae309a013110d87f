//! Places the camera so that the action just fills the picture.

use kuzure_core::math::{Aabb, Vec3};

use super::action::{Action, around, trimmed};
use super::choice::Choice;
use super::view::View;
use crate::error::{Error, require};
use crate::options::Options;
use crate::solids::corners;

/// Radians across the picture's shorter side: a long lens, which keeps towers upright.
const FOV: f32 = 0.4;
/// The same for planar worlds, where perspective only distracts.
const PLANAR_FOV: f32 = 0.2;
/// The share of the picture's width or height that the action takes.
const FILL: f32 = 0.9;
/// The share of a crowd that may spill over each side, so that debris does not dwarf the subject.
const OVERFLOW: f32 = 0.06;
/// A crowd of this many bodies or fewer does not spill at all.
const HANDFUL: usize = 60;
/// What is framed when there is nothing.
const EMPTY_STAGE: Aabb = Aabb { min: Vec3::new(-1.0, 0.0, -1.0), max: Vec3::new(1.0, 2.0, 1.0) };

/// The view that the options ask for.
pub fn fit(action: &Action, planar: bool, options: &Options) -> Result<View, Error> {
    let aspect = options.size[0] as f32 / options.size[1] as f32;
    let hold = options.hold.or(action.subject.is_empty().then_some(EMPTY_STAGE));
    let (subject, crowds) = match &hold {
        Some(_) => (hold.as_slice(), &[][..]),
        None => (&action.subject[..], &action.crowds[..]),
    };
    let extent = around(subject).union(around(&crowds.concat())).size();
    let orbit = |(azimuth, elevation), zoom: f32| {
        let slope = libm::tanf(0.5 * if planar { PLANAR_FOV } else { FOV }) / aspect.min(1.0);
        let aim = View { target: Vec3::ZERO, distance: 1.0, azimuth, elevation, slope, aspect };
        let view = frame(aim, subject, crowds);
        View { distance: view.distance / zoom, ..view }
    };
    let view = match options.camera.0 {
        Choice::Auto if planar => orbit((0.0, 0.1), 1.0),
        Choice::Auto => orbit(best_angles(extent), 1.0),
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
    let (short, long) = (size.x.min(size.z).max(1e-9), size.x.max(size.z));
    let turn: f32 = if long > 3.0 * short { 20.0 } else { 30.0 };
    let azimuth = if size.z > 1.5 * size.x { 90.0 - turn } else { turn };
    let tallness = (size.y / short).min(1.0);
    (azimuth.to_radians(), (30.0 - 14.0 * tallness).to_radians())
}

/// Moves a view, without turning it, to the nearest place from which it holds the subject and
/// most of each crowd.
fn frame(aim: View, subject: &[Aabb], crowds: &[Vec<Aabb>]) -> View {
    let (axes, origin) = (aim.axes(), around(subject).centre());
    // Each side of the view is a plane, which is pushed in until it touches a box. The result is
    // where the planes cross z = 0, and the least z.
    let pushed_in = |slopes: Vec3| {
        let touch = |bounds: &Aabb| {
            let points = corners(*bounds).map(|corner| axes.transpose_mul(corner - origin));
            let sides = points.map(|it| Aabb { min: it + slopes * it.z, max: it - slopes * it.z });
            around(&sides)
        };
        let most = crowds.iter().map(|crowd| {
            let sides: Vec<_> = crowd.iter().map(touch).collect();
            trimmed(&sides, (sides.len().saturating_sub(HANDFUL) as f32 * OVERFLOW) as usize)
        });
        subject.iter().map(touch).chain(most).fold(Aabb::EMPTY, Aabb::union)
    };
    let slopes = Vec3::new(aim.slope * aim.aspect, aim.slope, 0.0) * FILL;
    let mut sides = pushed_in(slopes);
    let half = sides.size() * 0.5;
    let distance = (half.x / slopes.x).max(half.y / slopes.y).max(-1.1 * sides.min.z).max(1e-4);
    // One pair of planes has room to spare. Closing them in shares that room out evenly on the
    // picture, where what is near looks larger.
    for _ in 0..3 {
        let needed = Vec3 { z: 0.0, ..sides.size() * (0.5 / distance) };
        sides = pushed_in(needed.max(Vec3::ZERO).min(slopes));
    }
    View { target: origin + axes * Vec3 { z: 0.0, ..sides.centre() }, distance, ..aim }
}
