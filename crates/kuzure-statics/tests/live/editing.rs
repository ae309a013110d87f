use kuzure_voxel::Joins;

use super::*;

/// A random edit in a small box, which may place an anchor or sand.
fn edit(rng: &mut fastrand::Rng) -> (Cell, Option<kuzure_statics::cracking::Voxel>) {
    let kinds = [STONE, MaterialId::WOOD, MaterialId::DIRT, MaterialId::DIRT, MaterialId::SAND];
    let voxel = kuzure_statics::cracking::Voxel {
        anchor: rng.u8(..20) == 0,
        ..kinds[rng.usize(..kinds.len())].into()
    };
    ([rng.i32(-3..3), rng.i32(0..5), rng.i32(-2..2)], (rng.u8(..4) > 0).then_some(voxel))
}

#[test]
fn edits_in_any_budget_end_with_the_stresses_of_a_fresh_solve() {
    for joins in [Joins::Faces, Joins::Touching] {
        let factory = factory(FrameSettings { joins, ..FrameSettings::default() });
        let (mut live, mut rng) =
            (LiveStructure::new(factory.clone(), false, false), fastrand::Rng::with_seed(2));
        for round in 0..600 {
            let (cell, voxel) = edit(&mut rng);
            live.set(cell, voxel);
            live.solve(rng.u64(..3000), &mut Update::default());
            if round % 20 == 0 {
                let mut fresh = LiveStructure::new(factory.clone(), false, false);
                live.voxels().for_each(|(cell, voxel)| fresh.inherit(cell, voxel));
                settle(&mut live);
                settle(&mut fresh);
                for (cell, _) in live.voxels() {
                    let (got, wanted) = (live.utilisation(cell), fresh.utilisation(cell));
                    assert!((got - wanted).abs() <= 1e-4 * wanted.max(1.0), "{cell:?} in {round}");
                }
            }
        }
    }
}

#[test]
fn no_voxel_is_lost_whatever_is_edited() {
    for (joins, exact) in [(Joins::Faces, 2000), (Joins::Touching, 2000), (Joins::Touching, 10)] {
        let mut live = LiveStructure::new(
            factory(FrameSettings { joins, ..FrameSettings::default() }),
            false,
            true,
        );
        live.set_resolution(kuzure_statics::live::CrackResolution {
            max_voxels: exact,
            clusters: 8,
            ..Default::default()
        });
        let (mut rng, mut update, mut count) = (fastrand::Rng::with_seed(3), Update::default(), 0);
        for _ in 0..2000 {
            let (cell, voxel) = edit(&mut rng);
            count += usize::from(voxel.is_some());
            count -= usize::from(live.set(cell, voxel).is_some());
            live.solve(rng.u64(..30_000), &mut update);
            live.slump(&mut update);
        }
        let fallen = fallen(&update) + fallen(&settle(&mut live));
        assert!(update.cracked > 0);
        assert_eq!((live.len(), live.voxels().count()), (count - fallen, count - fallen));
    }
}

#[test]
fn a_small_budget_gives_the_same_pieces_in_many_calls() {
    let mut live = world();
    cantilever(&mut live, [0, 9, 0], 60, STONE);
    anchor(&mut live, [61, 9, 0]);
    let whole = settle(&mut live.clone());
    let (mut update, mut calls) = (Update::default(), 0);
    while live.status() == Status::Unfinished {
        let before = update.work;
        live.solve(1000, &mut update);
        // The longest step is the first factorisation, whose work is proportional to the voxels.
        assert!(update.work - before < 1000 + 500 * 60);
        calls += 1;
    }
    assert!(calls > 10 && fallen(&whole) > 0);
    assert_eq!(update.pieces, whole.pieces);
}

#[test]
fn a_preview_predicts_an_edit_and_does_not_make_it() {
    let (mut live, mut rng, mut falls) = (world(), fastrand::Rng::with_seed(4), 0);
    for _ in 0..400 {
        let (cell, voxel) = edit(&mut rng);
        let voxel = voxel.filter(|voxel| voxel.material != MaterialId::SAND);
        let before: Vec<_> = live.voxels().collect();
        let (status, predicted) = live.preview(cell, voxel, u64::MAX);
        assert!(live.voxels().eq(before) && live.is_still() && status == Status::Converged);
        live.set(cell, voxel);
        let update = settle(&mut live);
        assert_eq!((fallen(&predicted), predicted.cracked), (fallen(&update), update.cracked));
        assert!((predicted.penalty - update.penalty).abs() < 1e-4);
        falls += usize::from(fallen(&update) > 0);
    }
    assert!(falls > 10);
}

#[test]
fn the_persistent_state_continues_like_the_original_even_in_mid_solve() {
    let mut live = world();
    cantilever(&mut live, [0, 9, 0], 30, STONE);
    anchor(&mut live, [31, 9, 0]);
    live.solve(20_000, &mut Update::default());
    assert_eq!(live.status(), Status::Unfinished);
    let mut copy = LiveStructure::from(live.state());
    for live in [&mut live, &mut copy] {
        assert_eq!(fallen(&settle(live)), 0);
    }
    assert!(
        live.broken_bonds().eq(copy.broken_bonds())
            && (live.penalty() - copy.penalty()).abs() < 1e-4
    );

    let saved = live.state();
    live.set([31, 9, 0], None);
    assert!(fallen(&settle(&mut live)) > 0);
    live.restore(saved);
    assert!(live.voxels().eq(copy.voxels()) && live.broken_bonds().eq(copy.broken_bonds()));
}

#[test]
fn screening_skips_solves_and_changes_nothing_that_falls_or_is_charged() {
    for (joins, falls) in [(Joins::Faces, true), (Joins::Touching, true), (Joins::Faces, false)] {
        let mut plain = LiveStructure::new(
            factory(FrameSettings { joins, ..FrameSettings::default() }),
            false,
            falls,
        );
        let (mut screened, mut rng, mut skipped) = (plain.clone(), fastrand::Rng::with_seed(5), 0);
        screened.set_resolution(kuzure_statics::live::CrackResolution {
            skips_safe_solves: true,
            ..Default::default()
        });
        for round in 0..3000 {
            let (cell, voxel) = edit(&mut rng);
            // Dirt is always near its strength, so it is placed only in the second half.
            let voxel = voxel.filter(|voxel| voxel.material != MaterialId::DIRT || round > 1500);
            let [exact, quick] = [&mut plain, &mut screened].map(|live| {
                live.set(cell, voxel);
                settle(live)
            });
            assert_eq!((exact.cracked, &exact.pieces), (quick.cracked, &quick.pieces), "{round}");
            assert!((exact.penalty - quick.penalty).abs() < 1e-4, "{round}");
            skipped += usize::from(exact.peak > 0.0 && quick.peak == 0.0);
        }
        assert!(skipped > 300 && plain.penalty() > 10.0, "{skipped}");
    }
}
