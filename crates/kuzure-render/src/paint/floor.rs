//! The ground: a plain of the backdrop's colour, with faint lines that give it depth and scale.

use kuzure_core::math::Vec3;

use super::lens::Slope;
use super::light::Light;
use super::raster::Raster;
use crate::shot::Shot;

/// How much light a line takes away.
const LINE: f32 = 0.11;

/// The nearness of the ground. From below, or if there is none, it is nowhere.
pub fn plane(shot: &Shot, raster: &Raster, up: Vec3) -> Slope {
    let height = raster.lens.eye.y;
    if shot.has_ground() && height > 0.0 {
        raster.lens.plane(up, -height)
    } else {
        Slope::default()
    }
}

/// For each pixel, the share of its light that the lines leave.
pub fn lines(shot: &Shot, raster: &Raster, ground: Slope) -> Vec<f32> {
    let (lens, spacing) = (&raster.lens, shot.grid());
    let radius = 1.25 * shot.view.reach() * shot.view.aspect.max(1.0);
    let place = |x: f32, y: f32| {
        let near = ground.at(x - lens.centre[0], y - lens.centre[1]);
        (near > 0.0).then(|| lens.eye + lens.axes * lens.ray(x, y) * (1.0 / near))
    };
    let strength = |x: f32, y: f32| {
        let (here, right, below) = (place(x, y)?, place(x + 1.0, y)?, place(x, y + 1.0)?);
        let line = |pick: fn(Vec3) -> f32| {
            let pixel = libm::hypotf(pick(right - here), pick(below - here));
            let away = (pick(here) - (pick(here) / spacing).round() * spacing).abs();
            // Lines that crowd together fade before they can shimmer.
            (1.0 - away / pixel).max(0.0) * (1.0 - 5.0 * pixel / spacing).max(0.0)
        };
        let out = Vec3 { y: 0.0, ..here - shot.view.target } * (1.0 / radius);
        Some(line(|it| it.x).max(line(|it| it.z)) * (1.0 - out.dot(out)).max(0.0))
    };
    let share = |index: usize| {
        let (x, y) = ((index % raster.width) as f32, (index / raster.width) as f32);
        1.0 - LINE * strength(x + 0.5, y + 0.5).filter(|_| !shot.options.transparent).unwrap_or(0.0)
    };
    (0..raster.width * raster.height).map(share).collect()
}

/// The share of its full light that the ground gets.
#[inline(always)]
pub fn lit(light: Light) -> f32 {
    0.58 * light.sky * light.sky + 0.42 * light.sun * (0.6 + 0.4 * light.sky)
}
