//! An edited frame equals one that is built from the same voxels.

use kuzure_sparse::Mat6;
use kuzure_statics::frame::{Frame, FrameMaterial, FrameSettings, Status};
use kuzure_voxel::Joins;

use crate::shapes::{assert_alike, empty, house, peak, rubble, stone};

fn rebuilt(frame: &Frame) -> Frame {
    let voxels: Vec<_> = frame.nodes().map(|n| (frame.cell(n), frame.frame_material(n))).collect();
    empty(frame.setup()).0.with_voxels(&voxels)
}

#[test]
fn any_history_of_edits_gives_the_stresses_of_a_fresh_frame() {
    for (seed, joins) in (0..).zip([Joins::Faces, Joins::Touching, Joins::Faces, Joins::Touching]) {
        let setup = FrameSettings { joins, ..FrameSettings::default() };
        let (mut frame, frame_materials) = (rubble(setup, [6, 7, 5], 0.4, seed), empty(setup).1);
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..300 {
            for _ in 0..random.usize(1..4) {
                let cell = [random.i32(0..6), random.i32(0..7), random.i32(0..5)];
                match (frame.node_at(cell), random.usize(..40)) {
                    (Some(node), 4..) => frame.dig(node),
                    (_, 0) => drop(frame.place(cell, FrameMaterial::ANCHOR)),
                    (_, pick @ ..28) => drop(frame.place(cell, frame_materials[pick % 4])),
                    _ => {}
                }
            }
            if random.usize(..4) == 0 {
                frame.solve(random.u64(..20_000));
                continue;
            }
            let mut fresh = rebuilt(&frame);
            assert_eq!(frame.bonds().count(), fresh.bonds().count());
            assert_alike(&mut frame, &mut fresh, 1e-6);
        }
    }
}

#[test]
fn softening_and_cutting_bonds_one_by_one_is_the_same_as_all_at_once() {
    let mut stepwise = stone(FrameSettings::default(), house([0; 3], [6, 5, 6]));
    let mut at_once = stepwise.clone();
    for (count, bond) in at_once.bonds().step_by(5).collect::<Vec<_>>().into_iter().enumerate() {
        let mut springs = at_once.section(bond).springs;
        [0, 4, 5].into_iter().for_each(|open| springs[open] *= 1e-6);
        for frame in [&mut stepwise, &mut at_once] {
            if count % 2 == 0 {
                frame.cut(bond)
            } else {
                frame.set_stiffness(bond, &Mat6::from_diagonal(springs))
            }
        }
        peak(&mut stepwise);
    }
    assert_alike(&mut stepwise, &mut at_once, 1e-6);
}

#[test]
fn an_edit_costs_a_fraction_of_the_first_solve() {
    let mut frame = stone(FrameSettings::default(), house([0; 3], [12, 9, 12]));
    peak(&mut frame);
    let first = frame.work();
    frame.remove(frame.node_at([0, 4, 5]).unwrap());
    assert_eq!(frame.status(), Status::Unfinished);
    peak(&mut frame);
    assert!(5 * (frame.work() - first) < first);
}

#[test]
fn a_solve_in_small_budgets_ends_with_the_bits_of_a_whole_one() {
    for size in [[8, 6, 8], [30, 12, 30]] {
        let mut whole = stone(FrameSettings::default(), house([0; 3], size));
        let (mut pieces, mut calls) = (whole.clone(), 0);
        while pieces.solve(2000) == Status::Unfinished {
            calls += 1;
        }
        assert!(calls > 10);
        assert_eq!(peak(&mut pieces).to_bits(), peak(&mut whole).to_bits());
    }
}
