use kuzure_statics::cracking::Voxel;
use kuzure_statics::live::CHUNK;

use super::*;

fn endless() -> LiveStructure {
    LiveStructure::new(
        factory(FrameSettings { ground: None, ..FrameSettings::default() }),
        true,
        true,
    )
}

#[test]
fn an_unloaded_neighbour_is_an_anchor_at_any_height() {
    let (mut live, y) = (endless(), -5000);
    let ledge = span([13, y, 4], [15, y, 4]).map(|cell| (cell, STONE.into()));
    let layer = y.div_euclid(CHUNK);
    live.load_chunk([0, layer, 0], ledge);
    assert_eq!(fallen(&settle(&mut live)), 0);

    live.load_chunk([1, layer, 0], [([16, y, 4], Voxel { anchor: true, ..STONE.into() })]);
    assert_eq!(fallen(&settle(&mut live)), 0);
    assert_eq!(live.unload_chunk([1, layer, 0]).len(), 1);
    assert_eq!(fallen(&settle(&mut live)), 0);

    live.load_chunk([1, layer, 0], []);
    assert_eq!(fallen(&settle(&mut live)), 3);
    assert_eq!(live.penalty(), 0.0, "loading chunks is not charged");
}

#[test]
fn a_structure_is_one_across_the_borders_of_chunks() {
    let mut live = endless();
    span([-1, 0, 0], [0, 0, 0]).for_each(|chunk| live.load_chunk(chunk, []));
    cantilever(&mut live, [-3, 5, 5], 5, STONE);
    assert_eq!(fallen(&settle(&mut live)), 0);
    live.set([3, 5, 5], Some(STONE.into()));
    assert_eq!(fallen(&settle(&mut live)), 6);
}

#[test]
fn an_edit_costs_the_same_work_among_ten_chunks_as_among_ten_thousand() {
    let work = [[5, 2], [100, 100]].map(|[wide, deep]| {
        let mut live = endless();
        for chunk @ [x, _, z] in span([0; 3], [wide - 1, 0, deep - 1]) {
            let at = |[i, y, k]: Cell| [x * CHUNK + i, y, z * CHUNK + k];
            let terrain = (at([4, 1, 4]), Voxel { anchor: true, ..STONE.into() });
            let post = span([4, 2, 4], [4, 4, 4]).map(|cell| (at(cell), STONE.into()));
            live.load_chunk(chunk, post.chain([terrain]));
            settle(&mut live);
        }
        // Only the latest buildings keep their solvers, so both worlds start with none.
        let mut live = LiveStructure::from(live.state());
        let edits = [[5, 4, 4], [6, 4, 4], [7, 4, 4]].map(|cell| {
            live.set(cell, Some(STONE.into()));
            settle(&mut live).work
        });
        live.set([4, 3, 4], None);
        let update = settle(&mut live);
        assert_eq!(fallen(&update), 4);
        (edits, update.work)
    });
    assert_eq!(work[0], work[1]);
}
