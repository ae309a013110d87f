use kuzure_targets::{Error, Group, Piece, loose_model, standing_model};
use kuzure_voxel::{Block, Grid, Region};

use crate::{all_are_supported, assert_apart};

fn model(parts: &[([i32; 3], [i32; 3])]) -> Grid {
    let mut grid = Grid::default();
    for (index, &(min, size)) in parts.iter().enumerate() {
        let block = grid.define(Block::colored([index as u8; 3]));
        grid.fill(Region::new(min, size), block);
    }
    grid
}

fn props(pieces: &[Piece]) -> usize {
    pieces.iter().filter(|piece| piece.group == Group::Props).count()
}

#[test]
fn a_model_within_the_budget_keeps_its_voxels() {
    let steps = model(&[([0; 3], [5, 2, 5]), ([1, 2, 1], [3, 2, 3])]);
    for build in [loose_model, standing_model] {
        let pieces = build(&steps, steps.len(), &()).unwrap();
        assert_eq!(pieces.len(), steps.len());
        assert_eq!(pieces.iter().filter(|piece| piece.color == [1; 3]).count(), 18);
    }
}

#[test]
fn a_doorway_is_bridged_and_needs_no_prop() {
    let gate = model(&[([0; 3], [1, 4, 1]), ([6, 0, 0], [1, 4, 1]), ([0, 4, 0], [7, 1, 1])]);
    let pieces = standing_model(&gate, 100, &()).unwrap();
    assert!(all_are_supported(&pieces) && props(&pieces) == 0);
    assert!(pieces.iter().any(|piece| piece.bounds.size().x > 6.5));
    assert!(!all_are_supported(&loose_model(&gate, 100, &()).unwrap()));
}

#[test]
fn what_no_box_can_bridge_gets_props_within_the_budget() {
    let cantilever = model(&[([0; 3], [3, 12, 3]), ([0, 12, 0], [14, 2, 3]), ([20, 6, 0], [4; 3])]);
    for budget in [60, 120, 1000] {
        let pieces = standing_model(&cantilever, budget, &()).unwrap();
        assert!(pieces.len() <= budget && props(&pieces) > 0 && all_are_supported(&pieces));
        assert_apart(&pieces);
    }
    let Err(Error::TooFew { minimum, .. }) = standing_model(&cantilever, 3, &()) else { panic!() };
    assert!(standing_model(&cantilever, minimum, &()).is_ok());
}

#[test]
#[cfg(feature = "unfall")]
fn a_flattened_model_shows_its_nearest_voxels() {
    let flat = kuzure_targets::flattened(&model(&[([0; 3], [4, 4, 4]), ([1, 1, 9], [1; 3])]));
    let color = |cell| flat.block(flat.get(cell).unwrap()).color;
    assert_eq!((flat.len(), color([0; 3]), color([1, 1, 0])), (16, [0; 3], [1; 3]));
}
