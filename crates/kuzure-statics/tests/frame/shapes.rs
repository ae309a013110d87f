//! Structures to test on.

use kuzure_statics::frame::{Frame, FrameMaterial, FrameSettings, Status};
use kuzure_voxel::{Cell, MaterialId, Materials, Region};

/// An empty frame, with stone, wood, steel and a material a thousand times softer than steel.
pub fn empty(setup: FrameSettings) -> (Frame, [FrameMaterial; 4]) {
    let (mut frame, table) = (Frame::new(setup), Materials::default());
    let mut soft = table[MaterialId::DIRT].clone();
    soft.youngs_modulus = table[MaterialId::STEEL].youngs_modulus / 1000.0;
    let all =
        [&table[MaterialId::STONE], &table[MaterialId::WOOD], &table[MaterialId::STEEL], &soft];
    let frame_materials = all.map(|material| frame.define(material));
    (frame, frame_materials)
}

pub fn stone(setup: FrameSettings, cells: impl IntoIterator<Item = Cell>) -> Frame {
    let (frame, [stone, ..]) = empty(setup);
    frame.with_voxels(&cells.into_iter().map(|cell| (cell, stone)).collect::<Vec<_>>())
}

pub fn cuboid(min: Cell, size: [i32; 3]) -> impl Iterator<Item = Cell> {
    Region::new(min, size).cells()
}

/// Four walls and a roof.
pub fn house(min: Cell, size: [i32; 3]) -> impl Iterator<Item = Cell> {
    let inside = move |cell: &Cell, axis: usize| cell[axis] < min[axis] + size[axis] - 1;
    let hollow = move |c: &Cell| c[0] > min[0] && c[2] > min[2] && (0..3).all(|a| inside(c, a));
    cuboid(min, size).filter(move |cell| !hollow(cell))
}

/// A box with holes, of all four materials.
pub fn rubble(setup: FrameSettings, size: [i32; 3], fill: f64, seed: u64) -> Frame {
    let (frame, frame_materials) = empty(setup);
    let mut random = fastrand::Rng::with_seed(seed);
    let pick = |cell| (random.f64() < fill).then(|| (cell, frame_materials[random.usize(..4)]));
    frame.with_voxels(&cuboid([0; 3], size).filter_map(pick).collect::<Vec<_>>())
}

/// Solves, and returns the highest utilisation.
pub fn peak(frame: &mut Frame) -> f64 {
    assert_eq!(frame.solve(u64::MAX), Status::Converged);
    frame.stresses().map(|(_, stress)| stress.utilisation()).fold(0.0, f64::max)
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance * expected.abs(), "{value} is not {expected}");
}

/// Solves both, and checks that they have the same voxels under the same stresses.
#[track_caller]
pub fn assert_alike(a: &mut Frame, b: &mut Frame, tolerance: f64) {
    let limit = tolerance * peak(a).max(peak(b));
    assert_eq!(a.len(), b.len());
    for node in a.nodes() {
        let counterpart = b.node_at(a.cell(node)).unwrap();
        assert_eq!(a.is_floating(node), b.is_floating(counterpart), "at {:?}", a.cell(node));
        let (one, other) = (a.utilisation(node), b.utilisation(counterpart));
        assert!((one - other).abs() <= limit, "{one} and {other} at {:?}", a.cell(node));
    }
}
