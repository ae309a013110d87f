//! All the bonds between two clusters, which act as one spring and break together.

use kuzure_core::math::{Mat3, Vec3};
use kuzure_sparse::{Mat6, Vec6};

use super::{Cluster, cell_centre};
use crate::cracking::contact::{ClosedCorners, CrackContact};
use crate::frame::{Offset, Section, axes};
use crate::spring::{displacement_at, force_about_centre};

/// One bond of an interface.
#[derive(Clone)]
pub(crate) struct InterfaceBond<B> {
    pub bond: B,
    pub section: Section,
    /// The bond's local axes, with the first pointing from the interface's first cluster to its
    /// second.
    pub axes: Mat3<f64>,
    /// Relative to the interface's centroid, in metres.
    pub position: Vec3<f64>,
    pub(super) crack: Option<ClosedCorners>,
}

fn rotate_parts(vector: Vec6, rotate: impl Fn(Vec3<f64>) -> Vec3<f64>) -> Vec6 {
    Vec6::new(rotate(vector.linear().into()).to_array(), rotate(vector.angular().into()).to_array())
}

impl<B> InterfaceBond<B> {
    /// A bond that leaves a point, in cells, along an offset. It `is_forward` if that leads from the
    /// interface's first cluster to its second.
    pub fn new(
        bond: B,
        section: Section,
        (from, offset): (Vec3<f64>, Offset),
        is_forward: bool,
        is_cracked: bool,
    ) -> Self {
        let along = cell_centre(offset.map(i32::from));
        let [normal, y, z] = axes(offset).map(Vec3::from);
        let sign = if (normal.dot(along) > 0.0) == is_forward { 1.0 } else { -1.0 };
        Self {
            bond,
            section,
            axes: Mat3 { x: normal * sign, y: y * sign, z },
            position: from + along * 0.5,
            crack: is_cracked.then_some(ClosedCorners::ALL),
        }
    }

    fn deformation(&self, interface_deformation: Vec6) -> Vec6 {
        rotate_parts(displacement_at(interface_deformation, self.position.to_array()), |vector| {
            self.axes.transpose_mul(vector)
        })
    }

    fn stiffness(&self) -> Mat6 {
        let local = self.crack.map_or_else(
            || Mat6::from_diagonal(self.section.springs),
            |corners| corners.stiffness(&self.section),
        );
        Mat6::from_linear_map(|unit| {
            let force = local.mul_vec(self.deformation(unit));
            force_about_centre(
                rotate_parts(force, |vector| self.axes * vector),
                self.position.to_array(),
            )
        })
    }
}

#[derive(Clone)]
pub(crate) struct Interface<B> {
    /// The second may be the ground.
    pub clusters: [u32; 2],
    /// From each cluster's centre of mass to the interface's centroid, in metres.
    pub arms: [[f64; 3]; 2],
    /// The fraction of the clusters' relative displacement that deforms the bonds. The rest stands
    /// for the clusters' own deformation, so that large clusters do not attract load by being
    /// rigid.
    pub strain_fraction: f64,
    pub members: Vec<InterfaceBond<B>>,
    /// Whether any bond is cracked.
    pub has_cracks: bool,
    /// The stiffness that the factorisation holds.
    pub factored_stiffness: Mat6,
    /// The deformation of a bond at the centroid, from the last solve.
    pub deformation: Vec6,
}

impl<B: Copy> Interface<B> {
    /// The interface of some bonds, the first of which lies along `offset`.
    pub fn new<N>(
        pair: [u32; 2],
        mut members: Vec<InterfaceBond<B>>,
        offset: Offset,
        clusters: &[Cluster<N>],
        voxel_size: f64,
    ) -> Self {
        let sum = members.iter().fold(Vec3::splat(0.0), |sum, member| sum + member.position);
        let centroid = sum * (1.0 / members.len() as f64);
        members
            .iter_mut()
            .for_each(|member| member.position = (member.position - centroid) * voxel_size);
        let clusters = pair.map(|cluster| clusters.get(cluster as usize));
        let arms = clusters
            .map(|cluster| cluster.map_or(Vec3::splat(0.0), |cluster| centroid - cluster.centre));
        let half_bond = 0.5 * cell_centre(offset.map(i32::from)).length();
        let bond_length = half_bond * clusters.iter().flatten().count() as f64;
        let mut interface = Self {
            clusters: pair,
            arms: arms.map(|arm| (arm * voxel_size).to_array()),
            strain_fraction: bond_length / bond_length.max(arms[0].length() + arms[1].length()),
            has_cracks: members.iter().any(|member| member.crack.is_some()),
            members,
            factored_stiffness: Mat6::ZERO,
            deformation: Vec6::ZERO,
        };
        interface.factored_stiffness = interface.stiffness();
        interface
    }

    pub fn stiffness(&self) -> Mat6 {
        let mut sum = Mat6::ZERO;
        for member in &self.members {
            sum.add_scaled(&member.stiffness(), self.strain_fraction);
        }
        sum
    }

    /// The mean utilisation of the intact bonds, weighted by utilisation and tensile capacity. The
    /// plain maximum would let one pane of glass break a wall.
    pub fn utilisation(&self) -> f64 {
        let (mut squares, mut sum) = (0.0, 0.0);
        for member in self.members.iter().filter(|member| member.crack.is_none()) {
            let Section { springs, side, strengths, .. } = &member.section;
            let force = member.deformation(self.deformation).mul_elements(*springs);
            let utilisation = member.section.stress(force).utilisation();
            let weight = utilisation * strengths[0] * side * side;
            (squares, sum) = (squares + weight * utilisation, sum + weight);
        }
        if sum > 0.0 { squares / sum } else { 0.0 }
    }

    /// Cracks the intact bonds, and returns them.
    pub fn crack(&mut self) -> Vec<B> {
        self.has_cracks = true;
        let intact = self.members.iter_mut().filter(|member| member.crack.is_none());
        let crack = |member: &mut InterfaceBond<B>| {
            member.crack = Some(ClosedCorners::from_deformation(
                &member.section,
                &member.deformation(self.deformation),
            ));
            member.bond
        };
        intact.map(crack).collect()
    }

    pub fn update_contacts(&mut self) -> bool {
        let mut has_changed = false;
        for member in self.members.iter_mut().filter(|member| member.crack.is_some()) {
            let closed = Some(ClosedCorners::from_deformation(
                &member.section,
                &member.deformation(self.deformation),
            ));
            has_changed |= std::mem::replace(&mut member.crack, closed) != closed;
        }
        has_changed
    }

    pub fn fails(&self, voxel_size: f64) -> bool {
        let mut contact = CrackContact::default();
        for member in self.members.iter().filter(|member| member.crack.is_some()) {
            contact.add(&member.section, &member.deformation(self.deformation));
        }
        contact.fails(voxel_size * self.strain_fraction)
    }

    /// Removes the cracked bonds, and returns them.
    pub fn cut_cracks(&mut self) -> Vec<B> {
        self.has_cracks = false;
        self.members
            .extract_if(.., |member| member.crack.is_some())
            .map(|member| member.bond)
            .collect()
    }
}
