use kuzure_core::math::Vec3;
use kuzure_statics::cracking::{BondFailure, Load, Piece};
use kuzure_statics::lattice::Lattice;
use kuzure_statics::live::CrackResolution;
use kuzure_voxel::Joins;

use super::*;

#[test]
fn a_stone_cantilever_of_five_stands_and_one_of_six_falls_whole() {
    for (length, pieces) in [(5, vec![]), (6, vec![6])] {
        let mut live = world();
        cantilever(&mut live, [0, 9, 0], length, STONE);
        let sizes: Vec<_> =
            settle(&mut live).pieces.iter().map(|piece| piece.voxels.len()).collect();
        assert_eq!(sizes, pieces);
    }
}

fn clamped_span(length: i32) -> LiveStructure {
    let mut live = world();
    cantilever(&mut live, [0, 9, 0], length, STONE);
    anchor(&mut live, [length + 1, 9, 0]);
    live
}

#[test]
fn a_clamped_span_of_forty_cracks_and_stands_as_an_arch() {
    let update = settle(&mut clamped_span(40));
    assert!(update.cracked >= 3, "an arch has three hinges");
    assert_eq!(fallen(&update), 0);
}

#[test]
fn an_arch_falls_when_its_thrust_crushes_it_or_its_abutment_goes() {
    assert!(fallen(&settle(&mut clamped_span(60))) > 40);
    let mut live = clamped_span(40);
    settle(&mut live);
    live.set([41, 9, 0], None);
    assert!(fallen(&settle(&mut live)) >= 35);
}

#[test]
fn a_cut_column_stands_until_its_centre_of_mass_leaves_its_base() {
    // A cantilever of 3 has a moment of 6 voxel metres about the axis, and the base reaches 0.5 m.
    for (height, stands) in [(8, false), (10, true)] {
        let mut live = world();
        fill(&mut live, span([0, 0, 0], [0, height, 0]), STONE);
        fill(&mut live, span([1, height, 0], [3, height, 0]), STONE);
        assert_eq!(fallen(&settle(&mut live)), 0);
        live.crack([[0, 0, 0], [0, 1, 0]]);
        assert_eq!(fallen(&settle(&mut live)), if stands { 0 } else { height as usize + 3 });
    }
}

#[test]
fn a_crack_slides_when_pushed_by_more_than_its_friction() {
    for (push, stands) in [(0.55, true), (0.65, false)] {
        let mut live = world();
        fill(&mut live, [[0, 0, 0], [0, 1, 0]], STONE);
        live.crack([[0, 0, 0], [0, 1, 0]]);
        let force = Vec3::new(push * 2400.0 * 9.81, 0.0, 0.0);
        live.set_load([0, 1, 0], Load { force, ..Load::default() });
        assert_eq!(fallen(&settle(&mut live)) == 0, stands);
    }
}

fn house_on_one_corner() -> Vec<Cell> {
    let shell = |&[x, y, z]: &Cell| x % 8 == 0 || z % 8 == 0 || y == 1 || y == 6;
    span([0, 1, 0], [8, 6, 8]).filter(shell).chain([[0, 0, 0]]).collect()
}

#[test]
fn a_house_on_one_corner_block_falls_in_one_piece() {
    let (mut live, house) = (world(), house_on_one_corner());
    fill(&mut live, house.iter().copied(), STONE);
    let update = settle(&mut live);
    assert!(update.pieces.iter().any(|piece| piece.voxels.len() >= house.len() - 4));
    assert_eq!(fallen(&update) + live.len(), house.len());
}

#[test]
fn the_order_of_the_input_changes_nothing() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut cells: Vec<_> = span([0, 0, 0], [11, 4, 3]).filter(|_| rng.u8(..10) < 5).collect();
    let outcomes = [(); 3].map(|()| {
        rng.shuffle(&mut cells);
        let mut live = world();
        fill(&mut live, cells.iter().copied(), MaterialId::DIRT);
        (settle(&mut live), live.broken_bonds().collect::<Vec<_>>())
    });
    assert!(outcomes[0].0.cracked > 0);
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn a_symmetric_roof_cracks_symmetrically() {
    let mut live = clamped_span(24);
    settle(&mut live);
    let places = |mirror: bool| {
        let broken_bonds =
            live.broken_bonds().map(|([a, b], failure)| (a[0] + b[0], failure == BondFailure::Cut));
        let mut all: Vec<_> =
            broken_bonds.map(|(x, cut)| (if mirror { 50 - x } else { x }, cut)).collect();
        all.sort_unstable();
        all
    };
    assert!(!places(false).is_empty());
    assert_eq!(places(false), places(true));
}

#[test]
fn clusters_of_one_voxel_break_as_voxels_do() {
    for length in [12, 40, 60] {
        let (mut exact, mut clustered) = (clamped_span(length), clamped_span(length));
        clustered.set_resolution(CrackResolution { max_voxels: 0, ..CrackResolution::default() });
        let (exact, clustered) = (settle(&mut exact), settle(&mut clustered));
        assert_eq!(fallen(&exact) == 0, fallen(&clustered) == 0, "a span of {length}");
        assert_eq!(exact.cracked == 0, clustered.cracked == 0, "a span of {length}");
    }
}

#[test]
fn a_large_building_loses_just_the_cantilever_that_is_too_long() {
    let mut live = world();
    live.set_resolution(CrackResolution {
        max_voxels: 100,
        clusters: 20,
        min_cluster_voxels: 8,
        ..CrackResolution::default()
    });
    fill(&mut live, span([-5, 0, 0], [0, 11, 5]), STONE);
    fill(&mut live, span([1, 9, 1], [6, 9, 1]), STONE);
    fill(&mut live, span([1, 9, 4], [5, 9, 4]), STONE);
    let update = settle(&mut live);
    assert_eq!((update.pieces.len(), fallen(&update)), (1, 6));
}

#[test]
fn a_free_beam_struck_at_its_middle_breaks_when_its_inertia_bends_it_too_far() {
    // A force F at the middle of a free beam of length L bends it by F L / 8.
    let beam = Piece {
        voxels: span([0; 3], [19, 0, 0]).map(|cell| (cell, STONE.into())).collect(),
        cuts: vec![],
    };
    let moment_per_force = (20.0 / 8.0) - 0.25;
    let strike = |load_factor: f64| {
        let force = Vec3::new(0.0, 0.5 * load_factor * (2e6 / 6.0) / moment_per_force, 0.0);
        let loads = [9, 10].map(|x| ([x, 0, 0], Load { force, ..Load::default() }));
        Lattice::of_piece(Joins::Faces, &beam).shatter(
            &factory(FrameSettings::default()),
            &loads,
            (96, 1),
            &mut 0,
        )
    };
    assert!(strike(0.97).is_none());
    let shards = strike(1.25).expect("it breaks");
    assert!((shards.borne - 0.8).abs() < 0.01, "{}", shards.borne);
    assert!(shards.shards.len() >= 2);
    assert_eq!(shards.shards.iter().map(Lattice::len).sum::<usize>(), 20);
}
