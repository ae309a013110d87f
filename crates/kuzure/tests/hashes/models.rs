//! The voxel models that the tests share.

use kuzure::{Block, Material, Model, StructureSettings};

/// The cells of a box from the origin.
pub fn cells([width, height, depth]: [i32; 3]) -> impl Iterator<Item = [i32; 3]> {
    (0..width * height * depth).map(move |n| [n % width, n / (width * depth), n / width % depth])
}

/// Brick floors on stone columns, with a floor or a column in every fourth cell.
pub fn building(size: [i32; 3]) -> impl Iterator<Item = ([i32; 3], Block)> {
    cells(size).filter_map(|cell| match cell.map(|index| index % 4) {
        [_, 3, _] => Some((cell, Material::BRICK.into())),
        [0, _, 0] => Some((cell, Material::STONE.into())),
        _ => None,
    })
}

/// A stone block with tunnels. Statics uses threads from 8,192 voxels, and this has 8,832.
pub fn tunnels() -> impl Iterator<Item = ([i32; 3], Block)> {
    let solid = cells([24, 20, 24]).filter(|[x, y, _]| x % 6 < 2 || x % 6 > 3 || y % 10 > 6);
    solid.map(|cell| (cell, Material::STONE.into()))
}

pub fn model(blocks: impl IntoIterator<Item = ([i32; 3], Block)>) -> Model {
    Model::from_blocks(&StructureSettings::default(), blocks).unwrap()
}
