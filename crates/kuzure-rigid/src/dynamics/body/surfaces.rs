//! The surfaces that parts and cells have in place of their body's.

use kuzure_core::frames::Surface;
use kuzure_core::shape::{Part, Shape};

use super::collider_shapes;

/// Every such surface in a shape.
pub(crate) fn own_surfaces(shape: &Shape) -> Vec<Surface> {
    let of_part = |part: &Part| own_surfaces(part.shape()).into_iter().chain(part.surface());
    match shape {
        Shape::Voxels(voxels) => voxels.surfaces().map(|(_, surface)| surface).collect(),
        Shape::Compound(parts) => parts.iter().flat_map(of_part).collect(),
        _ => Vec::new(),
    }
}

/// The surface of each collider of a compound, or nothing if no part has its own.
pub(crate) fn part_surfaces(shape: &Shape) -> Vec<Option<Surface>> {
    fn list(shape: &Shape, surface: Option<Surface>) -> Vec<Option<Surface>> {
        match shape {
            Shape::Compound(parts) => parts
                .iter()
                .flat_map(|part| list(part.shape(), part.surface().or(surface)))
                .collect(),
            _ => vec![surface; collider_shapes(shape).map_or(0, |colliders| colliders.len())],
        }
    }
    let has_any = matches!(shape, Shape::Compound(_)) && !own_surfaces(shape).is_empty();
    if has_any { list(shape, None) } else { Vec::new() }
}
