//! Turning debris back into voxels.

use kuzure_core::math::{Pose, Vec3};
use kuzure_statics::cracking::Voxel;
use kuzure_statics::live::Live;
use kuzure_voxel::{Cell, Grid};

use super::lump::{Lump, centre};

/// The most cells that a voxel is moved up or down to find its place.
const SEARCH: i32 = 256;

/// The cell that holds a point.
pub(super) fn cell_at(point: Vec3, origin: Cell, size: f32) -> Cell {
    let reach = Grid::REACH as f32;
    [0, 1, 2].map(|axis| {
        origin[axis] + (point.to_array()[axis] / size).floor().clamp(-reach, reach) as i32
    })
}

/// Each voxel of a lump at a pose, in the cell that holds its centre.
pub(super) fn scatter(lump: &Lump, pose: Pose, origin: Cell, size: f32) -> Vec<(Cell, Voxel)> {
    let place = |cell| cell_at(pose.transform(centre(cell, lump.corner, size)), origin, size);
    lump.piece.voxels.iter().map(|&(cell, voxel)| (place(cell), voxel)).collect()
}

/// Puts a voxel in the nearest cell above or below that is empty and has something under it, so
/// that rubble never hangs. Gives that cell, unless there is none.
pub(super) fn land(live: &mut Live, [x, y, z]: Cell, voxel: Voxel) -> Option<Cell> {
    let open = (y..y + SEARCH).find(|&y| live.is_air([x, y, z]))?;
    let floor = (open - SEARCH..=open).rev().find(|&y| !live.is_air([x, y - 1, z]))?;
    live.land([x, floor, z], voxel);
    Some([x, floor, z])
}
