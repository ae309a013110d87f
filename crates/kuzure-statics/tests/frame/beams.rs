//! Answers that are known from statics and beam theory.

use kuzure_sparse::{Mat6, Vec6};
use kuzure_statics::frame::{Bond, Cause, Frame, FrameMaterial, FrameSettings, GRAVITY, Status};
use kuzure_voxel::Joins;

use crate::shapes::{assert_near, cuboid, empty, house, peak, stone};

/// The weight of a cubic metre of stone.
const WEIGHT: f64 = 2400.0 * GRAVITY;

/// A row of stone on an anchor.
fn cantilever(length: i32, voxel_size: f64) -> Frame {
    let mut frame = stone(
        FrameSettings { voxel_size, ..FrameSettings::default() },
        cuboid([1, 5, 0], [length, 1, 1]),
    );
    frame.place([0, 5, 0], FrameMaterial::ANCHOR);
    frame
}

#[test]
fn a_column_presses_on_the_ground_with_its_weight() {
    let mut frame = stone(FrameSettings::default(), cuboid([0; 3], [1, 351, 1]));
    assert_near(peak(&mut frame), 351.0 * WEIGHT / 20e6, 1e-9);
    assert_near(frame.reaction()[1], 351.0 * WEIGHT, 1e-9);
    assert!(frame.stresses().all(|(_, stress)| stress.cause() == Cause::Compression));
}

#[test]
fn a_stone_cantilever_of_five_stands_and_one_of_six_falls() {
    assert!(peak(&mut cantilever(5, 1.0)) < 1.0 && peak(&mut cantilever(6, 1.0)) > 1.0);
}

#[test]
fn the_root_stress_of_a_cantilever_grows_with_the_square_of_its_length() {
    for (length, size) in [(1, 1.0), (6, 0.25), (40, 3.0), (1500, 1.0)] {
        let stress = 3.0 * WEIGHT * size * f64::from(length * length);
        assert_near(peak(&mut cantilever(length, size)), stress / 2e6, 1e-6);
    }
}

#[test]
fn the_tip_of_a_cantilever_deflects_as_beam_theory_says() {
    let mut frame = cantilever(20, 1.0);
    peak(&mut frame);
    let Vec6([_, deflection, .., rotation]) =
        frame.displacement(frame.node_at([20, 5, 0]).unwrap());
    let bending = WEIGHT * 20_f64.powi(4) / (8.0 * 30e9 / 12.0);
    assert_near(-(deflection + 0.5 * rotation), bending, 0.01);
}

#[test]
fn a_house_stands_on_its_walls_but_not_on_one_corner_block() {
    assert!(peak(&mut stone(FrameSettings::default(), house([0; 3], [9, 5, 9]))) < 1.0);
    assert!(
        peak(&mut stone(FrameSettings::default(), house([0, 1, 0], [9, 5, 9]).chain([[0; 3]])))
            > 1.0
    );
}

#[test]
fn blocks_that_meet_at_an_edge_or_a_corner_hold_only_if_touching_joins_them() {
    let cells = [[0, 0, 0], [1, 1, 0], [2, 2, 1], [9, 9, 9]];
    for (joins, floating) in [(Joins::Faces, 3), (Joins::Touching, 1)] {
        let mut frame = stone(FrameSettings { joins, ..FrameSettings::default() }, cells);
        peak(&mut frame);
        assert_eq!(frame.floating().count(), floating);
        assert_near(frame.reaction()[1], (4 - floating) as f64 * WEIGHT, 1e-9);
    }
}

#[test]
fn a_free_bar_pushed_at_one_end_carries_the_inertia_of_what_lies_beyond() {
    let mut frame = stone(
        FrameSettings { ground: None, ..FrameSettings::default() },
        cuboid([0; 3], [10, 1, 1]),
    );
    let node_at_x = |frame: &Frame, x| frame.node_at([x, 0, 0]).unwrap();
    frame.add_load(node_at_x(&frame, 0), [1e6, 2e5, 0.0], [0.0, 0.0, 3e4]);
    let pin = frame.balance_by_inertia(node_at_x(&frame, 7)).unwrap();
    peak(&mut frame);
    assert_near(frame.force(Bond { node: node_at_x(&frame, 4), step: [-1, 0, 0] })[0], -6e5, 1e-9);
    assert!(frame.force(pin).iter().all(|component| component.abs() < 1e-2));
}

#[test]
fn a_bond_of_any_stiffness_obeys_hookes_law_in_its_own_axes() {
    for step in [[-1, 0, 0], [0, 1, 0], [0, 0, -1], [1, -1, 0], [-1, 1, 1]] {
        let (mut frame, [stone, ..]) =
            empty(FrameSettings { voxel_size: 0.5, ..FrameSettings::default() });
        let bond = Bond { node: frame.place([0, 3, 0], stone), step };
        frame.fix(bond);
        frame.add_load(bond.node, [1e3, 2e3, 3e3], [4e3, 5e3, 6e3]);
        let mut stiffness = Mat6::from_diagonal(frame.section(bond).springs);
        (stiffness[0][4], stiffness[4][0]) = (0.1 * stiffness[4][4], 0.1 * stiffness[4][4]);
        frame.set_stiffness(bond, &stiffness);
        peak(&mut frame);
        let expected = stiffness.mul_vec(frame.deformation(bond));
        frame.force(bond).iter().zip(expected.0).for_each(|(a, b)| assert!((a - b).abs() < 1e-6));
    }
}

#[test]
fn a_mechanism_is_never_reported_as_solved() {
    let mut frame = cantilever(4, 1.0);
    let root = Bond { node: frame.node_at([1, 5, 0]).unwrap(), step: [-1, 0, 0] };
    let mut hinge = frame.section(root).springs;
    hinge[5] = 0.0;
    frame.set_stiffness(root, &Mat6::from_diagonal(hinge));
    assert_eq!(frame.solve(u64::MAX), Status::Failed);
    frame.join(root);
    assert!(peak(&mut frame) < 1.0);
}
