//! Merging voxels into bricks.

use std::collections::BTreeMap;

use kuzure_core::progress::Cancelled;
use kuzure_targets::{Brick, merge};
use kuzure_voxel::{Block, BlockId, Cell, Grid, Region};

fn grid_of(boxes: &[(Cell, [i32; 3])]) -> Grid {
    let mut grid = Grid::default();
    let grey = grid.define(Block::colored([128; 3]));
    boxes.iter().for_each(|&(min, size)| grid.fill(Region::new(min, size), grey));
    grid
}

fn bricks(grid: &Grid, budget: usize) -> Vec<Brick> {
    merge(grid, budget, &()).unwrap().bricks
}

/// The block in each cell that the bricks cover. Fails if two overlap.
fn covered(bricks: &[Brick]) -> BTreeMap<Cell, BlockId> {
    let mut cells = BTreeMap::new();
    for brick in bricks {
        for cell in brick.region.cells() {
            assert!(cells.insert(cell, brick.block).is_none(), "two bricks hold {cell:?}");
        }
    }
    cells
}

#[test]
fn voxels_that_are_far_apart_fit_a_budget_of_one() {
    let far = Grid::REACH;
    let grid = grid_of(&[([-9, -1, 7], [18, 2, 2]), ([far, -far, 0], [1; 3])]);
    assert_eq!(bricks(&grid, 1).len(), 1);
}

#[test]
fn a_model_within_the_budget_keeps_its_voxels() {
    let grid = grid_of(&[([3, 5, -2], [4, 3, 2])]);
    let bricks = bricks(&grid, 24);
    assert_eq!(bricks.len(), 24);
    assert_eq!(covered(&bricks), grid.voxels().collect());
}

#[test]
fn random_models_fit_any_budget_without_overlap() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let mut grid = Grid::default();
        for _ in 0..random.usize(1..12) {
            let block = grid.define(Block::colored([0; 3].map(|_| random.u8(..))));
            let min = [0; 3].map(|_| random.i32(-10..10));
            grid.fill(Region::new(min, [0; 3].map(|_| random.i32(1..12))), block);
        }
        for budget in [1, 7, 60, 500] {
            let masonry = merge(&grid, budget, &()).unwrap();
            assert!((1..=budget).contains(&masonry.bricks.len()));
            let cells = covered(&masonry.bricks);
            if masonry.coarseness == 1 {
                assert_eq!(cells.len(), grid.len());
                assert!(cells.keys().all(|&cell| grid.get(cell).is_some()));
            }
        }
    }
}

#[test]
fn a_plain_block_uses_the_budget_on_bricks_of_low_aspect_ratio() {
    let bricks = bricks(&grid_of(&[([0; 3], [30; 3])]), 2000);
    assert!((1700..=2000).contains(&bricks.len()), "{}", bricks.len());
    for size in bricks.iter().map(|brick| brick.region.size()) {
        assert!(*size.iter().max().unwrap() <= 6 * size.iter().min().unwrap(), "{size:?}");
    }
}

#[test]
fn the_joints_of_a_wall_are_staggered() {
    let bricks = bricks(&grid_of(&[([0; 3], [40, 12, 1])]), 130);
    let inner = || bricks.iter().map(|brick| brick.region).filter(|brick| brick.max[0] < 40);
    let in_line = inner().filter(|upper| {
        inner().any(|lower| lower.max[1] == upper.min[1] && lower.max[0] == upper.max[0])
    });
    assert!(in_line.count() * 5 < inner().count());
}

#[test]
fn a_picture_on_a_wall_keeps_its_colours() {
    let mut grid = grid_of(&[([0; 3], [32, 24, 6])]);
    let red = grid.define(Block::colored([255, 0, 0]));
    for (x, y) in [(3, 3), (11, 14), (21, 7)] {
        grid.fill(Region::new([x, y, 5], [3, 5, 1]), red);
    }
    let cells = covered(&bricks(&grid, 500));
    assert!(
        Region::new([0, 0, 5], [32, 24, 1])
            .cells()
            .all(|cell| Some(cells[&cell]) == grid.get(cell))
    );
}

#[test]
fn doorways_get_lintels_and_eaves_get_corbels() {
    let mut grid = grid_of(&[([0; 3], [20, 10, 8]), ([-1, 10, -1], [22, 1, 10])]);
    grid.fill(Region::new([6, 0, 0], [7, 6, 8]), None);
    assert!(bricks(&grid, 400).iter().all(|brick| brick.supported));
}

#[test]
fn floating_parts_are_kept_and_marked() {
    let grid = grid_of(&[([0; 3], [8, 4, 8]), ([0, 9, 0], [8, 4, 8])]);
    let bricks = bricks(&grid, 100);
    assert_eq!(covered(&bricks).len(), grid.len());
    assert!(bricks.iter().all(|brick| brick.supported == (brick.region.min[1] < 9)));
}

#[test]
fn merging_can_be_cancelled() {
    let stop = |_: &str, _: u64, _: u64| false;
    assert_eq!(merge(&grid_of(&[([0; 3], [8; 3])]), 50, &stop), Err(Cancelled));
}
