//! Forces and stresses, from the motions as they stand. They mean something once a solve has
//! converged.

use kuzure_core::with_lanes;

use super::kinds::Kind;
use super::{Bond, Frame, Node, Stress, with_crew};
use crate::solve::block::{self, Six};
use crate::solve::spring::{self, Link};

impl Frame {
    /// How far a voxel has moved, in metres, and turned, in radians.
    pub fn displacement(&self, node: Node) -> Six {
        let settled = self.settled.get(node.index()).unwrap_or(&[0.0; 6]);
        let [x, y, z, a, b, c] = block::plus(self.motion[node.index()], settled);
        let size = self.setup.voxel_size;
        [x, y, z, a / size, b / size, c / size]
    }

    /// A bond's opening and two slips in metres, then its twist and two bends in radians.
    pub fn deformation(&self, bond: Bond) -> Six {
        let (kind, deformation) = self.strain_of(bond);
        kind.local(deformation, 1.0 / self.setup.voxel_size)
    }

    /// A bond's N, V1 and V2 in newtons and T, M1 and M2 in newton metres, as its higher side
    /// exerts them on its lower. A positive N is tension.
    pub fn force(&self, bond: Bond) -> Six {
        let (kind, deformation) = self.strain_of(bond);
        kind.local(kind.force(deformation), self.setup.voxel_size)
    }

    /// A bond's stresses, as shares of its strengths.
    pub fn stress(&self, bond: Bond) -> Stress {
        self.joint(bond).stress(self.force(bond))
    }

    /// Every bond between voxels that do not float, with its stresses.
    pub fn stresses(&self) -> impl Iterator<Item = (Bond, Stress)> {
        self.held().flat_map(move |node| {
            let own = self.links_of(node).iter().filter(|link| self.kinds[link.kind].canonical);
            own.map(move |&link| {
                (Bond { node, step: self.kinds[link.kind].step }, self.link_stress(node, link))
            })
        })
    }

    /// The largest utilisation among a voxel's bonds. It is 0 for an anchor or a floating voxel.
    #[inline(always)]
    pub fn utilisation(&self, node: Node) -> f64 {
        let mut worst = 0.0;
        if self.is_held(node) {
            for &link in self.links_of(node) {
                let share = self.link_stress(node, link).utilisation();
                worst = if share > worst { share } else { worst };
            }
        }
        worst
    }

    /// Every voxel's [`Frame::utilisation`], by its index.
    pub fn utilisations(&self, all: &mut Vec<f64>) {
        if all.len() != self.voxels.len() {
            *all = vec![0.0; self.voxels.len()];
        }
        with_crew(&self.executor, all.len(), |crew| {
            crew.chunks(all, 64, |start, part| {
                with_lanes!(self.path, _lanes => for (value, node) in part.iter_mut().zip(start as u32..) {
                    *value = self.utilisation(Node(node));
                });
            });
        });
    }

    /// The force in newtons with which the ground and the anchors hold the frame.
    pub fn reaction(&self) -> [f64; 3] {
        let mut sum = [0.0; 6];
        for node in self.held() {
            for &link in self.links_of(node).iter().filter(|link| link.other == spring::GROUND) {
                let kind = &self.kinds[link.kind];
                sum = block::plus(sum, &kind.force(self.strain(node, link, kind)));
            }
        }
        [sum[0], sum[1], sum[2]]
    }

    /// What is left of a held voxel's load after its bonds have pulled on it.
    #[inline(always)]
    pub(super) fn residual(&self, node: Node) -> Six {
        let mut sum = self.load(node);
        for &link in self.links_of(node) {
            let kind = &self.kinds[link.kind];
            let force = kind.force(self.strain(node, link, kind));
            sum = block::plus(sum, &spring::force_from(force, kind.spring.arm));
        }
        sum
    }

    #[inline(always)]
    fn link_stress(&self, node: Node, link: Link) -> Stress {
        let kind = &self.kinds[link.kind];
        let force = kind.force(self.strain(node, link, kind));
        kind.joint.stress(kind.local(force, self.setup.voxel_size))
    }

    fn strain_of(&self, bond: Bond) -> (&Kind, Six) {
        let link = self.link(bond);
        let kind = &self.kinds[link.kind];
        (kind, if self.is_held(bond.node) { self.strain(bond.node, link, kind) } else { [0.0; 6] })
    }

    /// A bond's deformation in world axes and cells, seen from `node`.
    #[inline(always)]
    fn strain(&self, node: Node, link: Link, kind: &Kind) -> Six {
        #[inline(always)]
        fn of(motion: &[Six], node: Node, link: Link, kind: &Kind) -> Six {
            let other = motion.get(link.other as usize).unwrap_or(&[0.0; 6]);
            spring::deformation(&motion[node.index()], other, kind.spring.arm)
        }
        let strain = of(&self.motion, node, link, kind);
        if self.settled.is_empty() {
            strain
        } else {
            block::plus(strain, &of(&self.settled, node, link, kind))
        }
    }
}
