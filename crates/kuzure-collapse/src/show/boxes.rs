//! Voxels as few boxes, for pictures.
//!
//! No box crosses the mould of a fixed bond of bricks, so the seams of a wall stay where they were
//! when it breaks.

use kuzure_voxel::{Cell, Region};

pub(super) type Color = [u8; 3];

/// The most voxels that get each mould, and its size in cells.
const MOULDS: [(usize, Cell); 4] =
    [(8_000, [1, 1, 1]), (40_000, [2, 2, 2]), (250_000, [4, 4, 4]), (usize::MAX, [8, 8, 8])];

#[derive(Clone, Copy, Debug)]
pub(super) struct Mould(Cell);

impl Mould {
    pub fn for_count(voxels: usize) -> Self {
        Self(MOULDS.iter().find(|mould| voxels <= mould.0).map_or([1; 3], |mould| mould.1))
    }

    /// The brick that holds a cell. Every other course is shifted by half a brick.
    pub fn brick(self, [x, y, z]: Cell) -> Region {
        let [wide, high, deep] = self.0;
        let odd = y.div_euclid(high) & 1;
        let start = |at: i32, side: i32| at - (at + odd * side / 2).rem_euclid(side);
        Region::new([start(x, wide), y - y.rem_euclid(high), start(z, deep)], self.0)
    }

    /// Boxes of one colour each that fill exactly these voxels. A brick in which no voxel
    /// `shows` is left out.
    pub fn boxes(
        self,
        voxels: Vec<(Cell, Color)>,
        shows: impl Fn(Cell) -> bool,
    ) -> Vec<(Region, Color)> {
        let mut voxels: Vec<_> = voxels.into_iter().map(|it| (self.brick(it.0).min, it)).collect();
        voxels.sort_by_key(|voxel| voxel.0);
        let (mut boxes, mut left) = (Vec::new(), Vec::new());
        for members in voxels.chunk_by(|a, b| a.0 == b.0) {
            if !members.iter().any(|(_, (cell, _))| shows(*cell)) {
                continue;
            }
            let brick = Region::new(members[0].0, self.0);
            let at = |cell: Cell| {
                let [x, y, z] = [0, 1, 2].map(|axis| cell[axis] - brick.min[axis]);
                ((y * self.0[2] + z) * self.0[0] + x) as usize
            };
            left.resize(brick.volume() as usize, None);
            members.iter().for_each(|&(_, (cell, color))| left[at(cell)] = Some(color));
            for cell in brick.cells() {
                let Some(color) = left[at(cell)] else { continue };
                let region = grow(cell, brick, |cell| left[at(cell)] == Some(color));
                region.cells().for_each(|cell| left[at(cell)] = None);
                boxes.push((region, color));
            }
        }
        boxes
    }
}

/// The box from a cell that reaches as far along x, then z, then y, as its cells all fit.
fn grow(cell: Cell, within: Region, fits: impl Fn(Cell) -> bool) -> Region {
    let mut region = Region::of(cell);
    for axis in [0, 2, 1] {
        while region.max[axis] < within.max[axis] {
            let mut next = region;
            (next.min[axis], next.max[axis]) = (region.max[axis], region.max[axis] + 1);
            if !next.cells().all(&fits) {
                break;
            }
            region.max[axis] += 1;
        }
    }
    region
}
