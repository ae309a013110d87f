//! What grids store.

use kuzure_voxel::{Block, Cell, Grid, Region};

fn grid_of(boxes: &[(Cell, [i32; 3])]) -> Grid {
    let mut grid = Grid::default();
    let grey = grid.define(Block::colored([128; 3]));
    boxes.iter().for_each(|&(min, size)| grid.fill(Region::new(min, size), grey));
    grid
}

#[test]
fn a_grid_holds_voxels_across_chunks_and_far_apart() {
    let far = Grid::REACH;
    let mut grid = grid_of(&[([-9, -1, 7], [18, 2, 2]), ([far, -far, 0], [1; 3])]);
    assert_eq!(grid.len(), 73);
    assert!(grid.voxels().all(|(cell, block)| grid.get(cell) == Some(block)));
    grid.set([far, -far, 0], None);
    assert_eq!(grid.voxels().count(), 72);
    assert_eq!(grid.bounds(), Some(Region::new([-9, -1, 7], [18, 2, 2])));
}
