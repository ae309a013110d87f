//! A mesh as voxels.

use std::collections::BTreeMap;

use kuzure_core::frames::Skin;
use kuzure_core::math::Vec3;

use super::{Interior, color_at, mean_color};
use crate::piece::Color;

/// The cells that the surface of a mesh, one unit across, passes through or surrounds, with
/// `across` cells along its longest side. Each has the colour of the surface there.
pub fn voxels_of_mesh(mesh: &Skin, across: usize) -> Vec<([i32; 3], Color)> {
    let (bounds, scale) = (mesh.bounds(), across as f32);
    let counts = bounds.size().to_array().map(|side| ((side * scale - 1e-3).ceil() as i32).max(1));
    let mut sums: BTreeMap<[i32; 3], (Vec3, f32)> = BTreeMap::new();
    for facet in &mesh.facets {
        let ([a, b, c], area) = (mesh.corners(facet), mesh.area_vector(facet));
        let longest =
            [(a, b), (b, c), (c, a)].map(|(from, to)| (to.position - from.position).length());
        let steps = (2.0 * scale * Vec3::from(longest).max_element()).ceil().max(1.0) as u32;
        let weight = area.length() / (steps * steps) as f32 + f32::MIN_POSITIVE;
        // Just behind the surface, so that a face between two cells fills the inner one.
        let inward = area.normalized() * (-0.01 / scale);
        for (row, column) in (0..steps).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            let across = b.lerp(c, (column as f32 + 0.5) / (row + 1) as f32);
            let point = a.lerp(&across, (row as f32 + 0.6) / steps as f32);
            let at = ((point.position + inward - bounds.min) * scale).to_array();
            let cell = [0, 1, 2].map(|axis| (at[axis] as i32).clamp(0, counts[axis] - 1));
            let sum = sums.entry(cell).or_default();
            *sum = (
                sum.0 + color_at(&mesh.paints[facet.paint as usize], &point) * weight,
                sum.1 + weight,
            );
        }
    }
    let mean =
        |(sum, weight): (Vec3, f32)| sum.to_array().map(|level| (level / weight).round() as u8);
    let (interior, inside, [width, height, depth]) =
        (Interior::new(mesh), mean_color(mesh), counts);
    let cells = (0..width * height * depth)
        .map(|at| [at % width, at / width % height, at / width / height]);
    let filled = cells.filter_map(|cell| {
        let centre = bounds.min + Vec3::from(cell.map(|it| (it as f32 + 0.5) / scale));
        let color = sums.get(&cell).copied().map(mean);
        Some((cell, color.or_else(|| interior.contains(centre).then_some(inside))?))
    });
    filled.collect()
}
