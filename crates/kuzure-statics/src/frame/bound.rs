//! A proof that no bond is highly stressed, for a fraction of the cost of a solve.
//!
//! Take the forces of any motion, and balance them by a flow that carries each voxel's residual to
//! the ground along a tree. Measured in energy, the true forces lie on the sphere that has those two
//! sets as its poles (the hypercircle of Prager and Synge, 1947). Its radius limits every bond's
//! stress, and sweeps of over-relaxation shrink it.

use super::{Frame, Node};
use crate::solve::block::{self, Block, Six};
use crate::solve::products::{Column, Left};
use crate::solve::registers::{Registers, with_registers};
use crate::solve::spring::{GROUND, Link, force_from};

/// How far a sweep moves a voxel past its own balance.
const OVERSHOOT: f64 = 1.85;
/// The last sweeps do not overshoot, since a tree carries a rough residual badly.
const SMOOTHING_SWEEPS: u32 = 2;
/// The sweeps over the voxels that an edit has touched.
const LOCAL_SWEEPS: u32 = 3;
/// The fewest sweeps between two bounds, and the most in all, which cost a few solves.
const SWEEPS: [u32; 2] = [8, 64];
/// Once the doubt is this share of the peak, more sweeps would change little.
const SHARP: f64 = 0.25;
/// The work for each voxel of a sweep, and of a bound.
const SWEEP_WORK: u64 = 4;
const BOUND_WORK: u64 = 12;

impl Frame {
    /// Whether every utilisation is proved to be under `limit`. `false` says nothing. All bonds must
    /// be intact. The frame is left unsolved.
    pub fn proves_under(&mut self, limit: f64) -> bool {
        self.find_floating();
        if !self.settled.is_empty() {
            return false;
        }
        let tree = self.tree();
        let Some(edited) = self.update_compliances(&tree) else { return false };
        self.relax(&edited, LOCAL_SWEEPS);
        let mut swept = 0;
        loop {
            self.solver.work += BOUND_WORK * tree.len() as u64;
            let (peak, doubt) = self.bound(&tree);
            if peak + doubt < limit || swept >= SWEEPS[1] || doubt < SHARP * peak {
                return peak + doubt < limit;
            }
            let sweeps = swept.max(SWEEPS[0]);
            self.relax(&tree, sweeps);
            swept += sweeps;
        }
    }

    /// Each held voxel with the first link of a shortest path to the ground, the nearest first.
    fn tree(&self) -> Vec<(Node, Link)> {
        // Every candidate is written and only the good ones are counted, since branches here
        // cannot be predicted. The last flag is the ground's.
        let (slots, mut len, mut next) = (self.slots(), 0, 0);
        let mut tree = vec![(Node(0), Link::default()); slots + 1];
        let mut reached = vec![false; slots + 1];
        reached[slots] = true;
        for node in self.held() {
            for &link in self.links_of(node) {
                let is_new = (link.other == GROUND) & !reached[node.index()];
                reached[node.index()] |= is_new;
                tree[len] = (node, link);
                len += usize::from(is_new);
            }
        }
        while next < len {
            let node = tree[next].0;
            for link in self.links_of(node) {
                tree[len] = (Node(link.other), Link { other: node.0, kind: link.kind ^ 1 });
                len += usize::from(!std::mem::replace(
                    &mut reached[slots.min(link.other as usize)],
                    true,
                ));
            }
            next += 1;
        }
        tree.truncate(len);
        tree
    }

    /// The highest utilisation of the present motion, and the most by which the true one exceeds it.
    fn bound(&self, tree: &[(Node, Link)]) -> (f64, f64) {
        let (mut flows, mut peak): (Vec<Six>, _) = (vec![[0.0; 6]; self.slots()], 0.0);
        for &(node, _) in tree {
            let mut own = block::plus(flows[node.index()], &self.load(node));
            for &link in self.links_of(node) {
                let kind = &self.kinds[link.kind];
                if kind.canonical {
                    let (pull, stress) = self.pull_and_stress(node, link);
                    let share = stress.utilisation();
                    (own, peak) =
                        (block::plus(own, &pull), if share > peak { share } else { peak });
                    if let Some(other) = flows.get_mut(link.other as usize) {
                        *other = block::minus(
                            *other,
                            &force_from(pull, kind.spring.arm.map(|part| -2.0 * part)),
                        );
                    }
                }
            }
            flows[node.index()] = own;
        }
        let (mut energy, mut highest) = (0.0, 0.0);
        for &(node, link) in tree.iter().rev() {
            let kind = &self.kinds[link.kind];
            let back = kind.spring.arm.map(|part| -part);
            let flow = force_from(flows[node.index()], back);
            let own = kind.joint.energy(kind.local(flow, self.setup.voxel_size));
            (energy, highest) = (energy + own, if own > highest { own } else { highest });
            if let Some(parent) = flows.get_mut(link.other as usize) {
                *parent = block::plus(*parent, &force_from(flow, back));
            }
        }
        // The centre of the sphere adds half of the flow to a bond, and the radius half of all of it.
        (peak, 0.5 * self.kinds.frailty() * (highest.sqrt() + energy.sqrt()))
    }

    /// Gives the voxels whose bonds have changed, unless one of them has no compliance.
    fn update_compliances(&mut self, tree: &[(Node, Link)]) -> Option<Vec<(Node, Link)>> {
        self.compliances.resize(self.slots(), None);
        let stale = tree.iter().filter(|(node, _)| self.compliances[node.index()].is_none());
        let edited: Vec<_> = stale.copied().collect();
        for &(node, _) in &edited {
            self.compliances[node.index()] = Some(self.compliance(node)?);
        }
        Some(edited)
    }

    fn relax(&mut self, voxels: &[(Node, Link)], sweeps: u32) {
        self.solver.reload();
        self.solver.work += SWEEP_WORK * u64::from(sweeps) * voxels.len() as u64;
        with_registers!(self.path, on => for left in (0..sweeps).rev() {
            self.sweep(on, voxels, if left < SMOOTHING_SWEEPS { 1.0 } else { OVERSHOOT });
        });
    }

    /// From a voxel's load to its motion, while its neighbours keep still.
    fn compliance(&self, node: Node) -> Option<Block> {
        let mut stiffness = block::ZERO;
        for link in self.links_of(node) {
            block::add_scaled(&mut stiffness, &self.kinds[link.kind].own_block, 1.0);
        }
        block::inverse(&stiffness)
    }

    #[inline(always)]
    fn sweep<R: Registers>(&mut self, on: R, voxels: &[(Node, Link)], overshoot: f64) {
        for &(node, _) in voxels {
            let Some(compliance) = &self.compliances[node.index()] else { continue };
            let mut load = Column::new(on, &self.load(node));
            for link in self.links_of(node) {
                if let Some(motion) = self.motion.get(link.other as usize) {
                    load = load.plus(Left::new(on, &self.kinds[link.kind].coupling).apply(motion));
                }
            }
            let old = Column::new(on, &self.motion[node.index()]);
            let step = Left::new(on, compliance).apply(&load.get()).minus(old);
            self.motion[node.index()] = old.plus(step.scaled(on, overshoot)).get();
        }
    }
}
