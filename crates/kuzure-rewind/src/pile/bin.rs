//! The bin that a pile is poured into. Lengths are in cells: the side of an average piece.

use kuzure_core::math::{Aabb, Vec3};

use crate::tuning::{BIN_FREEBOARD, PIECES_PER_CELL, SLOT_DEPTH, WALL_THICKNESS};

/// An upright slot with a transparent front, or a tray on the floor.
#[derive(Clone, Copy)]
pub struct Bin {
    /// Whether it is a tray.
    pub flat: bool,
    /// Whether all motion is in x and y. The slot then has no front wall.
    pub planar: bool,
    /// The width and height of the picture that the pile will fill.
    pub size: [f32; 2],
}

impl Bin {
    /// The pieces that fill a picture of so many square cells.
    pub fn pieces_for(area: f32, flat: bool) -> usize {
        (area * PIECES_PER_CELL[usize::from(flat)]).ceil() as usize
    }

    /// The bin in which so many pieces have the proportions of a picture.
    pub fn new(pieces: usize, [width, height]: [f32; 2], flat: bool, planar: bool) -> Self {
        let scale = (pieces as f32 / (PIECES_PER_CELL[usize::from(flat)] * width * height)).sqrt();
        Self { flat, planar, size: [width * scale, height * scale] }
    }

    /// The space between the walls.
    pub fn inside(&self) -> Aabb {
        let [width, height] = self.size;
        let (base, top, depth) = match self.flat {
            true => (WALL_THICKNESS, BIN_FREEBOARD, height),
            false => (0.0, 1.05 * height + BIN_FREEBOARD, SLOT_DEPTH),
        };
        let half = Vec3::new(0.5 * width, 0.0, 0.5 * depth);
        Aabb { min: Vec3 { y: base, ..-half }, max: Vec3 { y: top, ..half } }
    }

    /// The bounds of the bin, walls included.
    pub fn outside(&self) -> Aabb {
        self.walls().into_iter().fold(Aabb::EMPTY, Aabb::union)
    }

    /// The walls. The one behind the picture comes first.
    pub fn walls(&self) -> Vec<Aabb> {
        let Aabb { min, max } = self.inside();
        let slab = |[left, right]: [f32; 2], [back, front]: [f32; 2], top| Aabb {
            min: Vec3::new(left, 0.0, back),
            max: Vec3::new(right, top, front),
        };
        let (across, through) = ([min.x, max.x], [min.z - WALL_THICKNESS, max.z + WALL_THICKNESS]);
        let mut walls = Vec::from_iter(self.flat.then(|| slab(across, [min.z, max.z], min.y)));
        walls.push(slab(across, [min.z - WALL_THICKNESS, min.z], max.y));
        walls.push(slab([min.x - WALL_THICKNESS, min.x], through, max.y));
        walls.push(slab([max.x, max.x + WALL_THICKNESS], through, max.y));
        walls.extend((!self.planar).then(|| slab(across, [max.z, max.z + WALL_THICKNESS], max.y)));
        walls
    }
}
