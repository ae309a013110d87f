use kuzure_core::math::Vec3;
use kuzure_statics::cracking::Load;

use super::*;

/// A stone cantilever of 5 has a utilisation of 3 ρ g h L² / tensile strength at its root.
fn damaged_cantilever(live: &mut LiveStructure, z: i32) -> f64 {
    cantilever(live, [0, 9, z], 5, STONE);
    ((3.0 * 2400.0 * 9.81 * 25.0 / 2e6 - 0.8) / 0.2_f64).powi(2)
}

fn assert_charged(live: &mut LiveStructure, expected: f64) {
    let penalty = settle(live).penalty;
    assert!((penalty - expected).abs() < 1e-5, "{penalty}, not {expected}");
}

#[test]
fn damage_grows_quadratically_from_four_fifths_to_full_strength() {
    let mut live = world();
    cantilever(&mut live, [0, 9, 9], 4, STONE);
    assert_charged(&mut live, 0.0);
    let damage = damaged_cantilever(&mut live, 0);
    assert_charged(&mut live, damage);
}

#[test]
fn sound_voxels_do_not_dilute_the_penalty() {
    let mut live = world();
    fill(&mut live, span([-5, 0, -2], [0, 8, 2]), STONE);
    let damage = damaged_cantilever(&mut live, 0);
    assert_charged(&mut live, damage);
}

#[test]
fn one_overloaded_bond_does_not_hide_others() {
    let mut live = world();
    cantilever(&mut live, [0, 9, 9], 6, STONE);
    assert_charged(&mut live, 12.0);
    let damage = damaged_cantilever(&mut live, 0) + damaged_cantilever(&mut live, 2);
    assert_charged(&mut live, damage);
}

#[test]
fn demolition_and_repair_refund_nothing_and_a_new_block_starts_undamaged() {
    let mut live = world();
    let damage = damaged_cantilever(&mut live, 0);
    assert_charged(&mut live, damage);
    fill(&mut live, span([5, 0, 0], [5, 8, 0]), STONE);
    assert_charged(&mut live, 0.0);
    span([5, 0, 0], [5, 8, 0]).for_each(|cell| _ = live.set(cell, None));
    assert_charged(&mut live, 0.0);
    span([1, 9, 0], [5, 9, 0]).for_each(|cell| _ = live.set(cell, None));
    assert_charged(&mut live, 0.0);
    assert!((live.penalty() - damage).abs() < 1e-5);
    damaged_cantilever(&mut live, 0);
    assert_charged(&mut live, damage);
}

#[test]
fn the_penalty_counts_volume_and_not_mass() {
    for material in [MaterialId::LEAVES, MaterialId::STEEL, MaterialId::SAND] {
        let mut live = LiveStructure::new(
            factory(FrameSettings { voxel_size: 0.5, ..FrameSettings::default() }),
            false,
            true,
        );
        fill(&mut live, [[0, 5, 0]], material);
        assert_charged(&mut live, 2.0 * 0.125);
    }
}

#[test]
fn a_block_that_the_host_leaves_hanging_is_charged_once() {
    let mut live = LiveStructure::new(factory(FrameSettings::default()), false, false);
    fill(&mut live, span([0, 0, 0], [0, 3, 0]), STONE);
    fill(&mut live, [[0, 4, 0]], MaterialId::SAND);
    assert_charged(&mut live, 0.0);
    live.set([0, 1, 0], None);
    assert_charged(&mut live, 6.0);
    fill(&mut live, [[1, 3, 0]], STONE);
    assert_charged(&mut live, 2.0);
    assert_eq!(live.len(), 5);
}

#[test]
fn damage_at_the_start_is_free_but_making_it_worse_is_not() {
    let (mut model, mut live) = (world(), world());
    let damage = damaged_cantilever(&mut model, 0);
    model.voxels().for_each(|(cell, voxel)| live.inherit(cell, voxel));
    assert_charged(&mut live, 0.0);
    live.set([0, 9, 0], None);
    assert_charged(&mut live, 10.0 - damage);
}

#[test]
fn a_solve_that_fails_is_not_scored_as_safe() {
    let mut live = world();
    fill(&mut live, span([0, 0, 0], [0, 2, 0]), STONE);
    live.set_load([0, 2, 0], Load { force: Vec3::splat(f64::NAN), ..Load::default() });
    assert_eq!((live.settle().penalty, live.status()), (3.0, Status::Failed));
    live.set_load([0, 2, 0], Load::default());
    assert_charged(&mut live, 0.0);
}
