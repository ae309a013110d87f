//! The places that a report names.

use std::cmp::Reverse;

use kuzure_statics::frame::{self, Bond, Frame, TIE, beyond};
use kuzure_voxel::{Cell, Chunks, Joins, Region};

use super::report::{BondReport, Cause, FloatingPart};

/// How many places and parts are named.
const NAMED: usize = 5;
/// Places are more than this many cells apart on some axis, so that one weak spot is named once.
const APART: u32 = 3;

pub fn describe(frame: &Frame, bond: Bond) -> BondReport {
    let ([normal, v1, v2, torque, m1, m2], stress) = (frame.force(bond), frame.stress(bond));
    BondReport {
        voxel: frame.cell(bond.node),
        step: bond.step,
        utilisation: stress.utilisation(),
        cause: match stress.cause() {
            frame::Cause::Tension => Cause::Tension,
            frame::Cause::Compression => Cause::Compression,
            frame::Cause::Shear => Cause::Shear,
        },
        force: [normal, v1, v2],
        moment: [torque, m1, m2],
    }
}

/// The most loaded bond, then the most loaded away from that, and so on. Of equals, the first by
/// cell and step is named.
pub fn weakest(frame: &Frame, shares: &[f64]) -> Vec<BondReport> {
    let mut found: Vec<BondReport> = Vec::new();
    while found.len() < NAMED {
        let near =
            |cell: Cell, to: &BondReport| (0..3).all(|a| cell[a].abs_diff(to.voxel[a]) <= APART);
        let left =
            || frame.nodes().filter(|&node| !found.iter().any(|to| near(frame.cell(node), to)));
        let least = left().map(|node| shares[node.index()]).fold(0.0, f64::max) * (1.0 - TIE);
        let voxels = left().filter(|node| least > 0.0 && shares[node.index()] >= least);
        let bonds = voxels.flat_map(|node| frame.bonds_of(node));
        let Some(bond) = bonds.filter(|&bond| frame.stress(bond).utilisation() >= least).min()
        else {
            break;
        };
        found.push(describe(frame, bond));
    }
    found
}

/// The largest groups of touching cells among some sorted ones.
pub fn parts(cells: &[Cell], joins: Joins) -> Vec<FloatingPart> {
    let steps = Region::new([-1; 3], [3; 3]).cells().map(|step| step.map(|part| part as i8));
    let joined =
        |step: &[i8; 3]| joins != Joins::Faces || step.iter().map(|s| s.abs()).sum::<i8>() == 1;
    let steps: Vec<_> = steps.filter(joined).collect();
    let (mut left, mut parts) = (Chunks::default(), Vec::new());
    cells.iter().for_each(|&cell| *left.get_mut(cell) = true);
    for &voxel in cells {
        let (mut reached, mut count) = (Vec::from_iter(left.set(voxel, false).then_some(voxel)), 0);
        while let Some(cell) = reached.pop() {
            count += 1;
            reached.extend(
                steps.iter().map(|&step| beyond(cell, step)).filter(|&n| left.set(n, false)),
            );
        }
        parts.extend((count > 0).then_some(FloatingPart { voxel, count }));
    }
    parts.sort_by_key(|part| Reverse(part.count));
    parts.truncate(NAMED);
    parts
}
