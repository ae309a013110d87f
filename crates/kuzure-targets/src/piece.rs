//! One box of a target.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_voxel::Region;

/// Red, green and blue in sRGB.
pub type Color = [u8; 3];

/// The purpose of a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// Shows the text, image or model.
    Artwork,
    /// Fills a wall, a mosaic or a pile around the artwork.
    Filler,
    /// Supports a part of a model that could not stand.
    Props,
}

impl Group {
    /// The group's name in outputs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Artwork => "artwork",
            Self::Filler => "filler",
            Self::Props => "props",
        }
    }
}

/// An axis-aligned box of a target. The target stands on y = 0, centred over the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// Its extent, in cells.
    pub bounds: Aabb,
    /// Its colour.
    pub color: Color,
    /// Its purpose.
    pub group: Group,
}

impl Piece {
    /// The piece that fills a region, but for a `gap` to its neighbours along each axis.
    pub(crate) fn filling(region: Region, gap: Vec3, color: Color, group: Group) -> Self {
        let [min, max] = [region.min, region.max].map(|cell| Vec3::from(cell.map(|at| at as f32)));
        Self { bounds: Aabb { min: min + gap * 0.5, max: max - gap * 0.5 }, color, group }
    }
}

/// Moves pieces onto the floor, with their middle over the origin.
pub(crate) fn centred(mut pieces: Vec<Piece>) -> Vec<Piece> {
    let all = pieces.iter().fold(Aabb::EMPTY, |all, piece| all.union(piece.bounds));
    let base_centre = Vec3 { y: all.min.y, ..all.centre() };
    for Piece { bounds, .. } in &mut pieces {
        *bounds = Aabb { min: bounds.min - base_centre, max: bounds.max - base_centre };
    }
    pieces
}
