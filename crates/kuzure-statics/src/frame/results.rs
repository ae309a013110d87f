//! Forces and stresses, from the current displacements. They are valid once a solve has converged.

use kuzure_sparse::Vec6;

use super::kinds::BondKind;
use super::{Bond, Frame, Node, Stress, with_scope};
use crate::spring::{self, Neighbour};
use crate::tuning;

impl Frame {
    /// A voxel's displacement in metres and rotation in radians.
    pub fn displacement(&self, node: Node) -> Vec6 {
        let base = self.base_displacements.get(node.index()).unwrap_or(&Vec6::ZERO);
        let Vec6([x, y, z, a, b, c]) = self.displacements[node.index()] + *base;
        let voxel_size = self.setup.voxel_size;
        Vec6([x, y, z, a / voxel_size, b / voxel_size, c / voxel_size])
    }

    /// A bond's axial and two shear deformations in metres, then its twist and two bending
    /// rotations in radians.
    pub fn deformation(&self, bond: Bond) -> Vec6 {
        let (kind, deformation) = self.world_deformation(bond);
        kind.to_local(deformation, 1.0 / self.setup.voxel_size)
    }

    /// A bond's N, V1 and V2 in newtons and T, M1 and M2 in newton metres, as its higher side
    /// exerts them on its lower. A positive N is tension.
    pub fn force(&self, bond: Bond) -> [f64; 6] {
        let (kind, deformation) = self.world_deformation(bond);
        kind.to_local(kind.spring.stiffness.mul_vec(deformation), self.setup.voxel_size).0
    }

    /// A bond's stresses, as fractions of its strengths.
    pub fn stress(&self, bond: Bond) -> Stress {
        if self.is_supported(bond.node) {
            self.stress_towards(bond.node, self.neighbour_across(bond))
        } else {
            Stress::default()
        }
    }

    /// Every bond between voxels that do not float, with its stresses.
    pub fn stresses(&self) -> impl Iterator<Item = (Bond, Stress)> {
        self.supported().flat_map(move |node| {
            let own = self
                .neighbours_of(node)
                .iter()
                .filter(|neighbour| self.kinds[neighbour.kind].is_canonical);
            own.map(move |&neighbour| {
                (
                    Bond { node, step: self.kinds[neighbour.kind].offset },
                    self.stress_towards(node, neighbour),
                )
            })
        })
    }

    /// The largest utilisation among a voxel's bonds. It is 0 for an anchor or a floating voxel.
    pub fn utilisation(&self, node: Node) -> f64 {
        let mut peak = 0.0;
        if self.is_supported(node) {
            for &neighbour in self.neighbours_of(node) {
                let utilisation = self.stress_towards(node, neighbour).utilisation();
                peak = if utilisation > peak { utilisation } else { peak };
            }
        }
        peak
    }

    /// Every voxel's [`Frame::utilisation`], by its index.
    pub fn utilisations(&self, utilisations: &mut Vec<f64>) {
        if utilisations.len() != self.voxels.len() {
            *utilisations = vec![0.0; self.voxels.len()];
        }
        with_scope(&self.executor, utilisations.len(), |scope| {
            scope.for_chunks(utilisations, tuning::CHUNK_MULTIPLE, |start, chunk| {
                chunk.fill(0.0);
                for own in 0..chunk.len() {
                    let node = Node((start + own) as u32);
                    if !self.is_supported(node) {
                        continue;
                    }
                    for &neighbour in self.neighbours_of(node) {
                        // A bond within the chunk is evaluated once, from its later end.
                        let other = (neighbour.other as usize).wrapping_sub(start);
                        if other < own || other >= chunk.len() {
                            let utilisation = self.stress_towards(node, neighbour).utilisation();
                            for index in [own, other.min(own)] {
                                let peak = &mut chunk[index];
                                *peak = if utilisation > *peak { utilisation } else { *peak };
                            }
                        }
                    }
                }
            });
        });
    }

    /// The force in newtons with which the ground and the anchors hold the frame.
    pub fn reaction(&self) -> [f64; 3] {
        let mut sum = Vec6::ZERO;
        for node in self.supported() {
            for &neighbour in self
                .neighbours_of(node)
                .iter()
                .filter(|neighbour| neighbour.other == spring::GROUND)
            {
                sum += self.end_forces(node, neighbour).0;
            }
        }
        sum.linear()
    }

    /// A supported voxel's out-of-balance force: its load plus the forces of its bonds.
    pub(super) fn residual(&self, node: Node) -> Vec6 {
        let mut sum = self.load(node);
        for &neighbour in self.neighbours_of(node) {
            sum += self.end_forces(node, neighbour).0;
        }
        sum
    }

    #[inline(always)]
    fn stress_towards(&self, node: Node, neighbour: Neighbour) -> Stress {
        self.force_and_stress(node, neighbour).1
    }

    /// A bond's force on this end's centre, with lengths in cells, and its stresses.
    #[inline(always)]
    pub(super) fn force_and_stress(&self, node: Node, neighbour: Neighbour) -> (Vec6, Stress) {
        let (force_on_centre, local) = self.end_forces(node, neighbour);
        let forces = local.mul_elements(Vec6::new([1.0; 3], [self.setup.voxel_size; 3]));
        (force_on_centre, self.kinds[neighbour.kind].section.stress(forces))
    }

    #[inline(always)]
    fn end_forces(&self, node: Node, neighbour: Neighbour) -> (Vec6, Vec6) {
        let (kind, [own, other]) =
            (&self.kinds[neighbour.kind], end_displacements(&self.displacements, node, neighbour));
        let (force_on_centre, local) = kind.end_forces(own, other);
        if self.base_displacements.is_empty() {
            return (force_on_centre, local);
        }
        let [own, other] = end_displacements(&self.base_displacements, node, neighbour);
        let (base_force, base_local) = kind.end_forces(own, other);
        (force_on_centre + base_force, local + base_local)
    }

    /// A bond's deformation in world axes and cells, seen from its voxel.
    fn world_deformation(&self, bond: Bond) -> (&BondKind, Vec6) {
        let neighbour = self.neighbour_across(bond);
        let kind = &self.kinds[neighbour.kind];
        let terms = [&self.displacements, &self.base_displacements].into_iter();
        let deformations =
            terms.filter(|term| !term.is_empty() && self.is_supported(bond.node)).map(|term| {
                let [own, other] = end_displacements(term, bond.node, neighbour);
                spring::deformation(own, other, kind.spring.arm)
            });
        (kind, deformations.fold(Vec6::ZERO, |sum, term| sum + term))
    }
}

/// The displacements at the two ends of a bond.
#[inline(always)]
fn end_displacements(displacements: &[Vec6], node: Node, neighbour: Neighbour) -> [&Vec6; 2] {
    [
        &displacements[node.index()],
        displacements.get(neighbour.other as usize).unwrap_or(&Vec6::ZERO),
    ]
}
