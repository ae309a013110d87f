//! Places the camera so that the action just fills the picture.

use kuzure_core::math::{Aabb, Vec3};

use super::action::{Action, trimmed_union, union_of};
use crate::camera::{CameraMode, View};
use crate::error::{Error, require};
use crate::options::Options;
use crate::tuning::{CROPPED_FRACTION, FOV, FRAME_FILL, PLANAR_FOV, UNCROPPED_BODIES};

/// What is framed when there is nothing.
const EMPTY_SCENE: Aabb = Aabb { min: Vec3::new(-1.0, 0.0, -1.0), max: Vec3::new(1.0, 2.0, 1.0) };

/// The view that the options ask for.
pub fn fit(action: &Action, planar: bool, options: &Options) -> Result<View, Error> {
    let hold = options.hold.or(action.subject.is_empty().then_some(EMPTY_SCENE));
    let (subject, clusters) = match &hold {
        Some(_) => (hold.as_slice(), &[][..]),
        None => (&action.subject[..], &action.clusters[..]),
    };
    let view = frame(subject, clusters, planar, options);
    require(options.hold.is_none_or(|hold| view.holds(hold)), || {
        "this camera leaves part of the subject out of the picture; zoom out or move it back".into()
    })?;
    Ok(view)
}

/// The view of a box that the options ask for, even if it crops the box.
pub fn view_of(bounds: Aabb, options: &Options) -> View {
    frame(&[bounds], &[], false, options)
}

fn frame(subject: &[Aabb], clusters: &[Vec<Aabb>], planar: bool, options: &Options) -> View {
    let aspect = options.size[0] as f32 / options.size[1] as f32;
    let extent = union_of(subject).union(union_of(&clusters.concat())).size();
    let orbit = |azimuth, elevation, zoom: f32| {
        let tan_half_fov =
            libm::tanf(0.5 * options.lens.unwrap_or(if planar { PLANAR_FOV } else { FOV }))
                / aspect.min(1.0);
        let oriented =
            View { target: Vec3::ZERO, distance: 1.0, azimuth, elevation, tan_half_fov, aspect };
        let view = dolly_to_fit(oriented, subject, clusters);
        View { distance: view.distance / zoom, ..view }
    };
    match options.camera.0 {
        CameraMode::Auto if planar => orbit(0.0, 0.1, 1.0),
        CameraMode::Auto => {
            let (azimuth, elevation) = best_angles(extent);
            orbit(azimuth, elevation, 1.0)
        }
        CameraMode::Orbit { azimuth, elevation, zoom } => orbit(azimuth, elevation, zoom),
        CameraMode::LookAt { eye, target, fov } => {
            let back = eye - target;
            let azimuth = libm::atan2f(back.x, back.z);
            let elevation = libm::atan2f(back.y, libm::hypotf(back.x, back.z));
            let tan_half_fov = libm::tanf(0.5 * fov);
            View { target, distance: back.length(), azimuth, elevation, tan_half_fov, aspect }
        }
    }
}

/// An azimuth that faces the long side, and an elevation that is higher for flatter action.
fn best_angles(size: Vec3) -> (f32, f32) {
    let (short, long) = (size.x.min(size.z).max(1e-9), size.x.max(size.z));
    let yaw: f32 = if long > 3.0 * short { 20.0 } else { 30.0 };
    let azimuth = if size.z > 1.5 * size.x { 90.0 - yaw } else { yaw };
    let tallness = (size.y / short).min(1.0);
    (azimuth.to_radians(), (30.0 - 14.0 * tallness).to_radians())
}

/// Moves a view, without rotating it, to the nearest position from which it holds the subject and
/// most of each cluster.
fn dolly_to_fit(oriented: View, subject: &[Aabb], clusters: &[Vec<Aabb>]) -> View {
    let (axes, origin) = (oriented.axes(), union_of(subject).centre());
    // Each side plane of the frustum is moved in until it touches a box. The result holds where the
    // planes cross z = 0, and the smallest z.
    let tight_planes = |slopes: Vec3| {
        let touch = |bounds: &Aabb| {
            let points = bounds.corners().map(|corner| axes.transpose_mul(corner - origin));
            let sides = points.map(|it| Aabb { min: it + slopes * it.z, max: it - slopes * it.z });
            union_of(&sides)
        };
        let trimmed = clusters.iter().map(|cluster| {
            let sides: Vec<_> = cluster.iter().map(touch).collect();
            trimmed_union(
                &sides,
                (sides.len().saturating_sub(UNCROPPED_BODIES) as f32 * CROPPED_FRACTION) as usize,
            )
        });
        subject.iter().map(touch).chain(trimmed).fold(Aabb::EMPTY, Aabb::union)
    };
    let slopes =
        Vec3::new(oriented.tan_half_fov * oriented.aspect, oriented.tan_half_fov, 0.0) * FRAME_FILL;
    let mut sides = tight_planes(slopes);
    let half = sides.size() * 0.5;
    let distance = (half.x / slopes.x).max(half.y / slopes.y).max(-1.1 * sides.min.z).max(1e-4);
    // One pair of planes has slack. Narrowing that pair centres the subject in the picture, where
    // near bodies look larger.
    for _ in 0..3 {
        let needed = Vec3 { z: 0.0, ..sides.size() * (0.5 / distance) };
        sides = tight_planes(needed.max(Vec3::ZERO).min(slopes));
    }
    View { target: origin + axes * Vec3 { z: 0.0, ..sides.centre() }, distance, ..oriented }
}
