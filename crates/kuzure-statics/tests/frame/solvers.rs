//! The two solvers agree, and nothing but the structure decides the answer.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::{Simd, SimdLevel};
use kuzure_statics::frame::{
    Frame, FrameSettings, GRAVITY, LooseSupport, Method, ModelFrame, Status,
};
use kuzure_voxel::{Cell, Joins, MaterialId, Model};

use crate::shapes::{assert_alike, assert_near, cuboid, empty, house, peak, rubble, stone};

fn with_method(method: Method, frame: &Frame) -> Frame {
    let mut frame = frame.clone();
    frame.set_method(Some(method));
    frame
}

#[test]
fn multigrid_agrees_with_the_factor_at_stiffness_ratios_of_a_thousand() {
    let sizes = [[1, 1, 1], [9, 9, 9], [3, 80, 3], [40, 8, 4], [30, 1, 30], [12, 12, 12]];
    for (seed, size) in (0..).zip(sizes) {
        for (joins, fill) in [(Joins::Faces, 0.7), (Joins::Touching, 0.3)] {
            let frame =
                rubble(FrameSettings { joins, ..FrameSettings::default() }, size, fill, seed);
            let mut iterated = with_method(Method::Multigrid, &frame);
            assert_alike(&mut iterated, &mut with_method(Method::Direct, &frame), 1e-4);
            assert_eq!(iterated.method().unwrap().0, Method::Multigrid);
        }
    }
}

#[test]
fn a_cantilever_too_slender_for_single_precision_is_solved() {
    let cells = cuboid([0; 3], [16; 3]).chain(cuboid([16, 8, 8], [900, 1, 1]));
    let stress = 3.0 * 2400.0 * GRAVITY * 900.0 * 900.0;
    assert_near(peak(&mut stone(FrameSettings::default(), cells)), stress / 2e6, 1e-4);
}

#[test]
fn every_instruction_set_and_thread_count_gives_the_same_bits() {
    for size in [[7, 7, 7], [40, 16, 18]] {
        let frame = rubble(FrameSettings::default(), size, 0.9, 5);
        let bits = |(threads, simd_level)| {
            let (mut frame, mut utilisations) = (frame.clone(), Vec::new());
            frame.set_executor(Executor::new(threads), simd_level);
            frame.solve(20_000_000);
            let node = frame.nodes().nth(100).unwrap();
            frame.remove(node);
            frame.solve(20_000_000);
            frame.utilisations(&mut utilisations);
            assert!(utilisations.iter().any(|&utilisation| utilisation > 0.0));
            utilisations.into_iter().map(f64::to_bits).collect::<Vec<_>>()
        };
        let simd_levels = Simd::ALL.iter().copied().filter_map(SimdLevel::new);
        let results: Vec<_> = [1, 2, 3].into_iter().cycle().zip(simd_levels).map(bits).collect();
        assert!(results.iter().all(|result| *result == results[0]));
    }
}

#[test]
fn order_translation_mirroring_and_turning_change_no_stress() {
    let setup = FrameSettings { joins: Joins::Touching, ..FrameSettings::default() };
    let transforms: [fn(Cell) -> Cell; 4] = [
        |[x, y, z]| [x + 1_000_001, y, z - 77],
        |[x, y, z]| [-x, y, z],
        |[x, y, z]| [x, y, -z],
        |[x, y, z]| [z, y, x],
    ];
    let mut frame = rubble(setup, [8, 9, 7], 0.25, 3);
    let limit = 1e-7 * peak(&mut frame);
    for transform in transforms {
        let mut voxels: Vec<_> =
            frame.nodes().map(|n| (transform(frame.cell(n)), frame.frame_material(n))).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut voxels);
        let mut transformed = empty(setup).0.with_voxels(&voxels);
        peak(&mut transformed);
        for node in frame.nodes() {
            let there =
                transformed.utilisation(transformed.node_at(transform(frame.cell(node))).unwrap());
            assert!((there - frame.utilisation(node)).abs() <= limit);
        }
    }
}

#[test]
fn multigrid_warm_starts_and_reports_when_it_is_unfinished() {
    let mut frame = stone(FrameSettings::default(), house([0; 3], [32, 16, 32]));
    assert_eq!(frame.solve(1_000_000), Status::Unfinished);
    peak(&mut frame);
    let (_, cold) = frame.method().unwrap();
    frame.remove(frame.node_at([0, 3, 9]).unwrap());
    assert_alike(&mut with_method(Method::Direct, &frame), &mut frame, 1e-5);
    assert!(frame.method().unwrap().1 < cold);
}

#[test]
fn sand_weighs_on_what_is_below_it_and_holds_nothing() {
    let (stone, sand) = (MaterialId::STONE, MaterialId::SAND);
    let column = [([0, 0, 0], stone), ([0, 1, 0], sand), ([0, 2, 0], sand), ([0, 3, 0], stone)];
    let model = Model::of(column.into_iter().chain([([1, 1, 0], sand), ([2, 0, 0], sand)]));
    let ModelFrame { mut frame, loose_voxels, .. } =
        ModelFrame::of(&model, [0.0; 2], &Executor::new(1), SimdLevel::default());
    assert_near(peak(&mut frame), (2400.0 + 2.0 * 1600.0) * GRAVITY / 20e6, 1e-9);
    assert_eq!(frame.floating().map(|node| frame.cell(node)).collect::<Vec<_>>(), [[0, 3, 0]]);
    let base = LooseSupport::On(frame.node_at([0; 3]).unwrap());
    assert_eq!(
        loose_voxels.iter().map(|loose_voxel| loose_voxel.support).collect::<Vec<_>>(),
        [base, base, LooseSupport::Air, LooseSupport::Ground]
    );
}
