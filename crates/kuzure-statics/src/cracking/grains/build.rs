//! Gathering the voxels of a frame into grains.

use std::collections::{BTreeMap, BTreeSet};

use kuzure_core::math::{Mat3, Sym3, Vec3};
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::seam::{Face, Seam};
use super::{Grain, split};
use crate::cracking::Scar;
use crate::cracking::corners::Corners;
use crate::cracking::sets::Sets;
use crate::frame::{Bond, Frame, Node, Substance};
use crate::solve::spring::GROUND;

/// How to divide a frame.
#[derive(Default)]
pub(crate) struct Plan {
    /// The blocks to cut it into. A block becomes a grain for each connected part of it.
    pub blocks: usize,
    /// The fewest voxels worth a block.
    pub least: usize,
    /// The voxels around which grains should be small.
    pub focus: Vec<Node>,
    /// Bonds that must not be what holds a grain together, because they may break.
    pub weak: BTreeSet<Bond>,
    pub scars: BTreeMap<Bond, Scar>,
}

pub(super) fn centre(cell: Cell) -> Vec3<f64> {
    let [x, y, z] = cell.map(f64::from);
    Vec3::new(x, y, z)
}

/// The grains, and the number of each node's.
pub(super) fn grains(frame: &Frame, plan: &Plan) -> (Vec<Grain>, Vec<u32>) {
    let mut focused = vec![false; frame.slots()];
    let apart = || plan.weak.iter().chain(plan.scars.keys());
    let marked = plan.focus.iter().copied().chain(apart().map(|bond| bond.node));
    marked.for_each(|node| focused[node.index()] = true);
    let free = || frame.nodes().filter(|&node| frame.substance(node) != Substance::ANCHOR);
    let mut items: Vec<_> = free().map(|it| (frame.cell(it), it, focused[it.index()])).collect();

    let mut block_of = vec![0; frame.slots()];
    for run in split::blocks(&mut items, plan.blocks, plan.least) {
        items[run.clone()].iter().for_each(|item| block_of[item.1.index()] = run.start);
    }
    let mut sets = Sets::new(frame.slots());
    for bond in frame.bonds() {
        let (own, Some(other)) = (bond.node.index(), frame.other(bond)) else { continue };
        let parted = || plan.weak.contains(&bond) || plan.scars.contains_key(&bond);
        if block_of[own] == block_of[other.index()] && !(focused[own] && parted()) {
            sets.join(own, other.index());
        }
    }

    let (mut members, mut grain_of) = (Vec::new(), vec![GROUND; frame.slots()]);
    for node in free() {
        let first = sets.find(node.index());
        if first == node.index() {
            grain_of[first] = members.len() as u32;
            members.push(Vec::new());
        }
        grain_of[node.index()] = grain_of[first];
        members[grain_of[first] as usize].push(node);
    }
    (members.into_iter().map(|nodes| weigh(frame, nodes)).collect(), grain_of)
}

fn weigh(frame: &Frame, nodes: Vec<Node>) -> Grain {
    let size = frame.setup().voxel_size;
    let voxels = || nodes.iter().map(|&node| (frame.mass(node), centre(frame.cell(node))));
    let mass: f64 = voxels().map(|(mass, _)| mass).sum();
    let middle = voxels().fold(Vec3::splat(0.0), |sum, (own, at)| sum + at * (own / mass));
    let spread = voxels().fold(Sym3::from_diagonal(Vec3::splat(mass / 12.0)), |sum, (own, at)| {
        sum + Sym3::outer(at - middle).scaled(own)
    });
    let Vec3 { x, y, z } = spread.diagonal;
    let inertia =
        Sym3 { diagonal: Vec3::new(y + z, x + z, x + y), off_diagonal: -spread.off_diagonal };
    Grain { nodes, centre: middle, mass, inertia: inertia.scaled(size * size), load: [0.0; 6] }
}

pub(super) fn seams(frame: &Frame, plan: &Plan, grains: &[Grain], grain_of: &[u32]) -> Vec<Seam> {
    let (mut seams, mut known) = (Vec::new(), FxHashMap::default());
    for bond in frame.bonds() {
        let own = grain_of[bond.node.index()];
        let other = frame.other(bond).map_or(GROUND, |other| grain_of[other.index()]);
        if own == other {
            continue;
        }
        let pair = [own.min(other), own.max(other)];
        let index = *known.entry(pair).or_insert_with(|| {
            seams.push(Seam { grains: pair, ..Seam::default() });
            seams.len() - 1
        });
        let step = centre(bond.step.map(i32::from));
        let [normal, y, z] = bond.axes().map(|[x, y, z]| Vec3::new(x, y, z));
        let sign = if (normal.dot(step) > 0.0) == (own < other) { 1.0 } else { -1.0 };
        let crack = plan.scars.contains_key(&bond).then_some(Corners::CLOSED);
        seams[index].cracked |= crack.is_some();
        seams[index].faces.push(Face {
            bond,
            joint: *frame.joint(bond),
            axes: Mat3 { x: normal * sign, y: y * sign, z },
            offset: centre(frame.cell(bond.node)) + step * 0.5,
            crack,
        });
    }
    seams.iter_mut().for_each(|seam| measure(seam, grains, frame.setup().voxel_size));
    seams
}

/// Finds the middle of a seam whose faces hold their places in cells, and refers all to it.
fn measure(seam: &mut Seam, grains: &[Grain], size: f64) {
    let sum = seam.faces.iter().fold(Vec3::splat(0.0), |sum, face| sum + face.offset);
    let middle = sum * (1.0 / seam.faces.len() as f64);
    seam.faces.iter_mut().for_each(|face| face.offset = (face.offset - middle) * size);
    let grains = seam.grains.map(|grain| grains.get(grain as usize));
    let arms = grains.map(|grain| grain.map_or(Vec3::splat(0.0), |it| middle - it.centre));
    seam.arms = arms.map(|arm| (arm * size).to_array());
    let half_bond = 0.5 * centre(seam.faces[0].bond.step.map(i32::from)).length();
    let bond = half_bond * grains.iter().flatten().count() as f64;
    seam.share = bond / bond.max(arms[0].length() + arms[1].length());
}
