//! The bin that a pile is poured into. Lengths are in cells: the side of an average piece.

use kuzure_core::math::{Aabb, Vec3};

/// The pieces that a square cell of the picture takes: upright, and in a tray. A tray needs more
/// than one layer, because pieces land on each other and leave gaps.
const DENSITIES: [f32; 2] = [0.85, 1.25];

/// The depth of an upright bin. Pieces wobble in it but cannot turn over, so all show a face.
const SLOT: f32 = 1.12;

/// How far the walls reach above the pile, so that what bounces stays in.
const FREEBOARD: f32 = 3.0;

/// The thickness of the walls.
const WALL: f32 = 0.6;

/// A glass-fronted slot, or a tray on the floor.
#[derive(Clone, Copy)]
pub(super) struct Bin {
    pub flat: bool,
    pub planar: bool,
    /// The width and height of the picture that the pile will fill.
    pub size: [f32; 2],
}

impl Bin {
    /// The pieces that fill a picture of so many square cells.
    pub fn pieces_for(area: f32, flat: bool) -> usize {
        (area * DENSITIES[usize::from(flat)]).ceil() as usize
    }

    /// The bin in which so many pieces have the proportions of a picture.
    pub fn new(pieces: usize, [width, height]: [f32; 2], flat: bool, planar: bool) -> Self {
        let scale = (pieces as f32 / (DENSITIES[usize::from(flat)] * width * height)).sqrt();
        Self { flat, planar, size: [width * scale, height * scale] }
    }

    /// The space between the walls.
    pub fn inside(&self) -> Aabb {
        let [width, height] = self.size;
        let (base, top, depth) = match self.flat {
            true => (WALL, FREEBOARD, height),
            false => (0.0, 1.05 * height + FREEBOARD, SLOT),
        };
        let half = Vec3::new(0.5 * width, 0.0, 0.5 * depth);
        Aabb { min: Vec3 { y: base, ..-half }, max: Vec3 { y: top, ..half } }
    }

    /// The space that the bin takes up.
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
        let (across, through) = ([min.x, max.x], [min.z - WALL, max.z + WALL]);
        let mut walls = Vec::from_iter(self.flat.then(|| slab(across, [min.z, max.z], min.y)));
        walls.push(slab(across, [min.z - WALL, min.z], max.y));
        walls.push(slab([min.x - WALL, min.x], through, max.y));
        walls.push(slab([max.x, max.x + WALL], through, max.y));
        walls.extend((!self.planar).then(|| slab(across, [max.z, max.z + WALL], max.y)));
        walls
    }
}
