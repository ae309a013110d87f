use super::*;

#[test]
fn a_column_of_sand_ends_as_a_heap_of_at_most_45_degrees() {
    let mut live = world();
    fill(&mut live, span([0, 0, 0], [0, 199, 0]), MaterialId::SAND);
    assert!(settle(&mut live).pieces.is_empty());
    assert_eq!(live.len(), 200);
    for ([x, y, z], _) in live.voxels().filter(|(cell, _)| cell[1] > 0) {
        let carried = span([x - 1, y - 1, z - 1], [x + 1, y - 1, z + 1]);
        assert!(carried.into_iter().all(|cell| live.get(cell).is_some()));
    }
}

#[test]
fn sand_falls_one_cell_a_sweep_and_keeps_its_tag() {
    let (mut live, mut update) = (world(), Update::default());
    let gravel = kuzure_statics::cracking::Voxel { tag: 7, ..MaterialId::GRAVEL.into() };
    live.set([0, 5, 0], Some(gravel));
    live.slump(&mut update);
    assert_eq!(update.moves, [([0, 5, 0], Some([0, 4, 0]))]);
    settle(&mut live);
    assert_eq!(live.get([0, 0, 0]), Some(gravel));
}

#[test]
fn sand_weighs_on_what_it_lands_on() {
    let mut live = world();
    cantilever(&mut live, [0, 9, 0], 5, STONE);
    // Anchors at the next level hold the sand in place, and touch no stone.
    for cell in [[4, 10, 1], [4, 10, -1], [6, 10, 0], [5, 10, 1], [5, 10, -1]] {
        anchor(&mut live, cell);
    }
    assert_eq!(fallen(&settle(&mut live)), 0);
    fill(&mut live, [[5, 14, 0]], MaterialId::SAND);
    assert_eq!(fallen(&settle(&mut live)), 5);
    assert!(live.get([5, 0, 0]).is_some());
}

#[test]
fn sand_leaves_a_world_with_no_ground() {
    let mut live = LiveStructure::new(
        factory(FrameSettings { ground: None, ..FrameSettings::default() }),
        false,
        true,
    );
    fill(&mut live, [[0, 5, 0]], MaterialId::SAND);
    assert_eq!(settle(&mut live).moves, [([0, 5, 0], None)]);
}
