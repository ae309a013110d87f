//! A site as a world, for a picture.

use kuzure_core::frames::Surface;
use kuzure_core::shape::{BodyKind, Part, Shape};
use kuzure_rigid::{Body, Settings, World};
use kuzure_voxel::Cell;

pub(super) const TERRAIN_COLOR: [u8; 3] = [132, 168, 112];

/// The colour of a block that stands. A material's own, such as brick's, could pass for a failure.
pub(super) const SOUND_COLOR: [u8; 3] = [214, 190, 150];

/// The colour of a block that has failed, or would fall.
pub(super) const FAILED_COLOR: [u8; 3] = [222, 70, 62];

/// One static body of metre cubes in these colours.
pub(super) fn world(
    cubes: impl Iterator<Item = (Cell, [u8; 3])>,
    has_ground: bool,
) -> Result<World, kuzure_rigid::Error> {
    let cube = |(cell, color): (Cell, [u8; 3])| {
        let centre = cell.map(|coordinate| coordinate as f32 + 0.5);
        Part::new(Shape::cuboid([0.5; 3])).at(centre).colored(color)
    };
    let parts: Vec<_> = cubes.map(cube).collect();
    let mut world = World::new(Settings::default().ground(has_ground.then(Surface::default)))?;
    if !parts.is_empty() {
        world.add(Body::new(Shape::compound(parts)).kind(BodyKind::Static))?;
    }
    Ok(world)
}
