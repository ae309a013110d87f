//! One box of a target.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_voxel::Region;

use crate::picture::Color;

/// What a piece is there for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// It shows the text, image or model.
    Artwork,
    /// It fills a wall or a mosaic around the artwork.
    Filler,
    /// It holds up a part of a model that could not stand.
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

/// An upright box in its place. A target stands on y = 0, with its middle over the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// The space that it takes up.
    pub bounds: Aabb,
    /// Its colour.
    pub color: Color,
    /// What it is there for.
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
    let foot = Vec3 { y: all.min.y, ..all.centre() };
    for Piece { bounds, .. } in &mut pieces {
        *bounds = Aabb { min: bounds.min - foot, max: bounds.max - foot };
    }
    pieces
}
