//! The ground: a plane in the backdrop's colour, with a faint grid that shows depth and scale.

use kuzure_core::math::Vec3;

use super::lighting::Visibility;
use super::projection::ScreenPlane;
use super::rasterizer::Rasterizer;
use crate::shot::Shot;
use crate::tuning::GRID_LINE_DARKNESS;

/// The inverse depth of the ground. It is 0 if there is none, or if the eye is below it.
pub fn inverse_depth(shot: &Shot, rasterizer: &Rasterizer, up: Vec3) -> ScreenPlane {
    let height = rasterizer.projection.eye.y;
    if shot.has_ground() && height > 0.0 {
        rasterizer.projection.plane(up, -height)
    } else {
        ScreenPlane::default()
    }
}

/// For each pixel, the factor by which the grid lines darken it.
pub fn grid_lines(shot: &Shot, rasterizer: &Rasterizer, ground: ScreenPlane) -> Vec<f32> {
    if shot.options.transparent || !shot.options.backdrop.has_grid() {
        return vec![1.0; rasterizer.width * rasterizer.height];
    }
    let (projection, spacing) = (&rasterizer.projection, shot.grid_spacing());
    let radius = 1.25 * shot.view.half_height() * shot.view.aspect.max(1.0);
    let ground_point = |x: f32, y: f32| {
        let inverse_depth = ground.at(x - projection.centre[0], y - projection.centre[1]);
        (inverse_depth > 0.0).then(|| {
            projection.eye + projection.axes * projection.ray(x, y) * (1.0 / inverse_depth)
        })
    };
    let strength = |x: f32, y: f32| {
        let (here, right, below) =
            (ground_point(x, y)?, ground_point(x + 1.0, y)?, ground_point(x, y + 1.0)?);
        let line = |axis: fn(Vec3) -> f32| {
            let footprint = libm::hypotf(axis(right - here), axis(below - here));
            let distance = (axis(here) - (axis(here) / spacing).round() * spacing).abs();
            // Lines fade out before they are close enough to alias.
            (1.0 - distance / footprint).max(0.0) * (1.0 - 5.0 * footprint / spacing).max(0.0)
        };
        let radial = Vec3 { y: 0.0, ..here - shot.view.target } * (1.0 / radius);
        Some(line(|it| it.x).max(line(|it| it.z)) * (1.0 - radial.dot(radial)).max(0.0))
    };
    let factor = |index: usize| {
        let (x, y) = ((index % rasterizer.width) as f32, (index / rasterizer.width) as f32);
        1.0 - GRID_LINE_DARKNESS * strength(x + 0.5, y + 0.5).unwrap_or(0.0)
    };
    (0..rasterizer.width * rasterizer.height).map(factor).collect()
}

/// The fraction of its full light that the ground receives.
#[inline(always)]
pub fn light_fraction(light: Visibility) -> f32 {
    0.58 * light.sky * light.sky + 0.42 * light.sun * (0.6 + 0.4 * light.sky)
}

/// The linear colour of ground that receives a fraction of its full light. All its shades lie on
/// this one curve, so a few palette entries cover them.
pub fn shaded(lit_color: Vec3, light_fraction: f32) -> Vec3 {
    let blue_tint = Vec3::new(-0.17, 0.0, 0.30) * (1.0 - light_fraction) + Vec3::splat(1.0);
    lit_color.component_mul(blue_tint) * light_fraction
}
