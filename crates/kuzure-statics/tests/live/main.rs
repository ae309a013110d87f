//! The laws of cracking, of the live structure and of the penalty.

mod cracking;
mod editing;
mod endless;
mod gravity;
mod penalty;
mod sand;

use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_statics::cracking::FrameFactory;
use kuzure_statics::frame::{FrameSettings, Status};
use kuzure_statics::live::{LiveStructure, Update};
use kuzure_voxel::{Cell, MaterialId, Materials, Region};

const STONE: MaterialId = MaterialId::STONE;

fn factory(setup: FrameSettings) -> Arc<FrameFactory> {
    FrameFactory::new(setup, Materials::default(), &Executor::new(1), SimdLevel::default()).into()
}

fn world() -> LiveStructure {
    LiveStructure::new(factory(FrameSettings::default()), false, true)
}

/// The cells from one corner to another, both included.
fn span(from: Cell, to: Cell) -> impl Iterator<Item = Cell> {
    Region::of(from).union(Region::of(to)).cells()
}

fn fill(live: &mut LiveStructure, cells: impl IntoIterator<Item = Cell>, material: MaterialId) {
    for cell in cells {
        live.set(cell, Some(material.into()));
    }
}

fn anchor(live: &mut LiveStructure, cell: Cell) {
    live.set(cell, Some(kuzure_statics::cracking::Voxel { anchor: true, ..STONE.into() }));
}

/// A cantilever along x from an anchor at `root`.
fn cantilever(live: &mut LiveStructure, root @ [x, y, z]: Cell, length: i32, material: MaterialId) {
    anchor(live, root);
    fill(live, span([x + 1, y, z], [x + length, y, z]), material);
}

fn settle(live: &mut LiveStructure) -> Update {
    let update = live.settle();
    assert_eq!(live.status(), Status::Converged);
    update
}

fn fallen(update: &Update) -> usize {
    update.pieces.iter().map(|piece| piece.voxels.len()).sum()
}
