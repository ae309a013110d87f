//! Finds the weakest bonds and the floating parts that a report lists.

use std::cmp::Reverse;

use kuzure_voxel::{Cell, Chunks, Joins, Region, chebyshev_distance};

use super::report::{BondReport, Cause, FloatingPart};
use crate::frame::{self, Bond, Frame, TIE, beyond};

/// How many weakest bonds, and how many floating parts, are listed.
const LISTED: usize = 5;

/// Listed bonds are more than this many cells apart on some axis, so a weak spot appears once.
const MIN_SEPARATION: u32 = 3;

pub fn bond_report(frame: &Frame, bond: Bond) -> BondReport {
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

/// The most loaded bond, then the most loaded away from that, and so on. Ties go to the first by
/// cell and step.
pub fn weakest_bonds(frame: &Frame, utilisations: &[f64]) -> Vec<BondReport> {
    let is_near =
        |cell: Cell, bond: &BondReport| chebyshev_distance(cell, bond.voxel) <= MIN_SEPARATION;
    let mut found: Vec<BondReport> = Vec::new();
    while found.len() < LISTED {
        let candidates = || {
            frame.nodes().filter(|&node| !found.iter().any(|bond| is_near(frame.cell(node), bond)))
        };
        let peak = candidates().map(|node| utilisations[node.index()]).fold(0.0, f64::max);
        let threshold = peak * (1.0 - TIE);
        let nodes =
            candidates().filter(|node| threshold > 0.0 && utilisations[node.index()] >= threshold);
        let bonds = nodes.flat_map(|node| frame.bonds_of(node));
        let Some(bond) = bonds.filter(|&bond| frame.stress(bond).utilisation() >= threshold).min()
        else {
            break;
        };
        found.push(bond_report(frame, bond));
    }
    found
}

/// The largest connected components of sorted `cells`, by flood fill.
pub fn floating_parts(cells: &[Cell], joins: Joins) -> Vec<FloatingPart> {
    let steps = Region::new([-1; 3], [3; 3]).cells().map(|step| step.map(|offset| offset as i8));
    let is_bonded =
        |step: &[i8; 3]| joins != Joins::Faces || step.iter().map(|s| s.abs()).sum::<i8>() == 1;
    let steps: Vec<_> = steps.filter(is_bonded).collect();
    let (mut unvisited, mut parts) = (Chunks::default(), Vec::new());
    cells.iter().for_each(|&cell| *unvisited.get_mut(cell) = true);
    for &voxel in cells {
        let mut stack = Vec::from_iter(unvisited.set(voxel, false).then_some(voxel));
        let mut count = 0;
        while let Some(cell) = stack.pop() {
            count += 1;
            let neighbours = steps.iter().map(|&step| beyond(cell, step));
            stack.extend(neighbours.filter(|&neighbour| unvisited.set(neighbour, false)));
        }
        parts.extend((count > 0).then_some(FloatingPart { voxel, count }));
    }
    parts.sort_by_key(|part| Reverse(part.count));
    parts.truncate(LISTED);
    parts
}
