//! Forces and stresses, from the motions as they stand. They mean something once a solve has
//! converged.

use super::kinds::Kind;
use super::{Bond, Frame, Node, Stress, with_scope};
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
        kind.local(block::apply(&kind.spring.stiffness, &deformation), self.setup.voxel_size)
    }

    /// A bond's stresses, as shares of its strengths.
    pub fn stress(&self, bond: Bond) -> Stress {
        if self.is_held(bond.node) {
            self.link_stress(bond.node, self.link(bond))
        } else {
            Stress::default()
        }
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
        with_scope(&self.executor, all.len(), |scope| {
            scope.for_chunks(all, 1024, |start, part| {
                part.fill(0.0);
                for own in 0..part.len() {
                    let node = Node((start + own) as u32);
                    for &link in if self.is_held(node) { self.links_of(node) } else { &[] } {
                        // A bond within the part is judged once, from its later end.
                        let other = (link.other as usize).wrapping_sub(start);
                        if other < own || other >= part.len() {
                            let share = self.link_stress(node, link).utilisation();
                            for at in [own, other.min(own)] {
                                part[at] = if share > part[at] { share } else { part[at] };
                            }
                        }
                    }
                }
            });
        });
    }

    /// The force in newtons with which the ground and the anchors hold the frame.
    pub fn reaction(&self) -> [f64; 3] {
        let mut sum = [0.0; 6];
        for node in self.held() {
            for &link in self.links_of(node).iter().filter(|link| link.other == spring::GROUND) {
                sum = block::plus(sum, &self.respond(node, link).0);
            }
        }
        [sum[0], sum[1], sum[2]]
    }

    /// What is left of a held voxel's load after its bonds have pulled on it.
    pub(super) fn residual(&self, node: Node) -> Six {
        let mut sum = self.load(node);
        for &link in self.links_of(node) {
            sum = block::plus(sum, &self.respond(node, link).0);
        }
        sum
    }

    #[inline(always)]
    fn link_stress(&self, node: Node, link: Link) -> Stress {
        self.pull_and_stress(node, link).1
    }

    /// What a bond does to this end's centre, in cells, and its stresses.
    #[inline(always)]
    pub(super) fn pull_and_stress(&self, node: Node, link: Link) -> (Six, Stress) {
        let (size, (pull, local)) = (self.setup.voxel_size, self.respond(node, link));
        let forces = block::entrywise(local, &[1.0, 1.0, 1.0, size, size, size]);
        (pull, self.kinds[link.kind].joint.stress(forces))
    }

    #[inline(always)]
    fn respond(&self, node: Node, link: Link) -> (Six, Six) {
        let (kind, [own, other]) = (&self.kinds[link.kind], ends(&self.motion, node, link));
        let (pull, local) = kind.respond(own, other);
        if self.settled.is_empty() {
            return (pull, local);
        }
        let [own, other] = ends(&self.settled, node, link);
        let settled = kind.respond(own, other);
        (block::plus(pull, &settled.0), block::plus(local, &settled.1))
    }

    /// A bond's deformation in world axes and cells, seen from its voxel.
    fn strain_of(&self, bond: Bond) -> (&Kind, Six) {
        let link = self.link(bond);
        let kind = &self.kinds[link.kind];
        let parts = [&self.motion, &self.settled].into_iter();
        let strain = parts.filter(|part| !part.is_empty() && self.is_held(bond.node)).map(|part| {
            let [own, other] = ends(part, bond.node, link);
            spring::deformation(own, other, kind.spring.arm)
        });
        (kind, strain.fold([0.0; 6], |sum, part| block::plus(sum, &part)))
    }
}

/// The motions at the two ends of a link.
#[inline(always)]
fn ends(motion: &[Six], node: Node, link: Link) -> [&Six; 2] {
    [&motion[node.index()], motion.get(link.other as usize).unwrap_or(&[0.0; 6])]
}
