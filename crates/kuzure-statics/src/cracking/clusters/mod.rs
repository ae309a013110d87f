//! A reduced model for cracking: a few hundred rigid clusters of voxels, for buildings that are too
//! large to solve in every round.
//!
//! Clusters separate only at their interfaces. With one voxel a cluster, this is the frame model.

mod bisect;
mod build;
mod cluster;
mod interface;

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;
use kuzure_core::union_find::UnionFind;
use kuzure_sparse::{CostLimit, EliminationOrder, Ldlt, Mat6, NotPositiveDefinite, Vec6};
use kuzure_voxel::Cell;

pub(crate) use build::ClusterPlan;
pub(crate) use cluster::{Cluster, cell_centre};
pub(crate) use interface::{Interface, InterfaceBond};

use super::{CrackModel, Load, is_overloaded, select_worst};
use crate::frame::{Bond, Frame, Node, Status};
use crate::spring::{GROUND, displacement_at, force_about_centre, force_transfer};
use crate::tuning;

/// What balances the loads on the clusters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ClusterMode {
    /// The ground and the anchors. Gravity is one of the loads.
    Grounded,
    /// Their own inertia. Gravity drops out.
    FreeBody,
}

/// Clusters of `N`, which are joined by bonds of `B`.
#[derive(Clone)]
pub(crate) struct Clusters<N = Node, B = Bond> {
    clusters: Vec<Cluster<N>>,
    /// The cluster of each node, if they were made from a frame.
    cluster_of: Vec<u32>,
    interfaces: Vec<Interface<B>>,
    /// The interfaces whose stiffness has changed since the factorisation was updated.
    dirty_interfaces: Vec<usize>,
    factor: Ldlt,
    simd_level: SimdLevel,
    voxel_size: f64,
    mode: ClusterMode,
    gravity: [f64; 3],
    pub work: u64,
}

impl Clusters {
    /// Partitions a frame that stands on the ground.
    pub fn new(frame: &Frame, plan: &ClusterPlan, simd_level: SimdLevel) -> Self {
        let (clusters, cluster_of) = build::clusters(frame, plan);
        let interfaces = build::interfaces(frame, plan, &clusters, &cluster_of);
        let (parts, voxel_size) = ((clusters, interfaces), frame.setup().voxel_size);
        let model =
            Self::assembled(parts, ClusterMode::Grounded, frame.gravity(), voxel_size, simd_level);
        Self {
            cluster_of,
            work: model.work + tuning::CLUSTER_VOXEL_WORK * frame.len() as u64,
            ..model
        }
    }

    /// Replaces every load but the weights.
    pub fn set_loads(&mut self, frame: &Frame, loads: impl Iterator<Item = (Node, Load)>) {
        self.clusters.iter_mut().for_each(|cluster| cluster.load = Vec6::ZERO);
        for (node, load) in loads {
            self.add_load(self.cluster_of[node.index()], frame.cell(node), load);
        }
    }
}

impl<N, B: Copy> Clusters<N, B> {
    pub fn assembled(
        (clusters, interfaces): (Vec<Cluster<N>>, Vec<Interface<B>>),
        mode: ClusterMode,
        gravity: [f64; 3],
        voxel_size: f64,
        simd_level: SimdLevel,
    ) -> Self {
        let edges =
            interfaces.iter().map(|interface| interface.clusters).filter(|&[_, b]| b != GROUND);
        let mut order = EliminationOrder::default();
        order.analyse(clusters.len(), edges, CostLimit::Unlimited).expect("there is no limit");
        let factor = Ldlt::new(&order);
        let (cluster_of, dirty_interfaces, work) = Default::default();
        let mut model = Self {
            clusters,
            cluster_of,
            interfaces,
            dirty_interfaces,
            factor,
            simd_level,
            voxel_size,
            mode,
            gravity,
            work,
        };
        model.assemble();
        model
    }

    /// Whether so many clusters have detached that the rest should be partitioned again.
    pub fn needs_repartition(&self) -> bool {
        let detached = self.clusters.iter().filter(|cluster| cluster.nodes.is_empty()).count();
        detached as f64 > tuning::MAX_DETACHED_FRACTION * self.clusters.len() as f64
    }

    /// Adds a load on one of a cluster's cells.
    pub fn add_load(&mut self, cluster: u32, cell: Cell, Load { force, torque }: Load) {
        let cluster = &mut self.clusters[cluster as usize];
        let arm = (cell_centre(cell) - cluster.centre) * self.voxel_size;
        let load = Vec6::new(force.to_array(), torque.to_array());
        cluster.load += force_about_centre(load, arm.to_array());
    }

    /// The interfaces whose utilisation is above `threshold`, with that utilisation.
    pub fn stressed(&mut self, threshold: f64) -> Vec<(usize, f64)> {
        self.work += tuning::INTERFACE_BOND_WORK
            * self.interfaces.iter().map(|interface| interface.members.len() as u64).sum::<u64>();
        let utilisations = self.interfaces.iter().map(Interface::utilisation).enumerate();
        utilisations.filter(|&(_, utilisation)| utilisation > threshold).collect()
    }

    pub fn bonds(&self, interface: usize) -> impl Iterator<Item = B> {
        self.interfaces[interface].members.iter().map(|member| member.bond)
    }

    /// Of [stressed](Self::stressed) interfaces, cracks the worst of each connected component.
    pub fn crack_worst(&mut self, mut stressed: Vec<(usize, f64)>, fraction: f64) -> Vec<B> {
        stressed.retain(|&(_, utilisation)| is_overloaded(utilisation));
        let mut components = self.components();
        let chosen = select_worst(&stressed, fraction, |interface| {
            components.find(self.interfaces[interface].clusters[0] as usize)
        });
        self.dirty_interfaces.extend(&chosen);
        chosen.into_iter().flat_map(|interface| self.interfaces[interface].crack()).collect()
    }

    /// Removes the cracked bonds of each interface for which `should_cut` holds, and returns them.
    fn cut_cracks_where(&mut self, should_cut: impl Fn(&Interface<B>) -> bool) -> Vec<B> {
        let mut cut = Vec::new();
        for (index, interface) in self.interfaces.iter_mut().enumerate() {
            if interface.has_cracks && should_cut(interface) {
                cut.extend(interface.cut_cracks());
                self.dirty_interfaces.push(index);
            }
        }
        cut
    }

    pub fn cut_cracks(&mut self) -> Vec<B> {
        self.cut_cracks_where(|_| true)
    }

    /// Removes and returns the voxels with no load path to the ground.
    pub fn take_unsupported(&mut self) -> Vec<N> {
        let (mut components, mut supported) = (self.components(), vec![false; self.clusters.len()]);
        for interface in self
            .interfaces
            .iter()
            .filter(|interface| interface.clusters[1] == GROUND && !interface.members.is_empty())
        {
            supported[components.find(interface.clusters[0] as usize)] = true;
        }
        let mut is_detached = |cluster: usize| !supported[components.find(cluster)];
        for interface in self
            .interfaces
            .iter_mut()
            .filter(|interface| is_detached(interface.clusters[0] as usize))
        {
            // The factorisation keeps this stiffness, which joins only detached clusters.
            (interface.members, interface.has_cracks) = Default::default();
        }
        let detached =
            self.clusters.iter_mut().enumerate().filter(|&(index, _)| is_detached(index));
        detached.flat_map(|(_, cluster)| std::mem::take(&mut cluster.nodes)).collect()
    }

    fn components(&self) -> UnionFind {
        let sets = UnionFind::new(self.clusters.len());
        for interface in self
            .interfaces
            .iter()
            .filter(|interface| interface.clusters[1] != GROUND && !interface.members.is_empty())
        {
            sets.union(interface.clusters[0] as usize, interface.clusters[1] as usize);
        }
        sets
    }

    /// The clusters of an interface, each with the matrix that transfers its force to their centre.
    fn ends(interface: &Interface<B>) -> Vec<(u32, Mat6)> {
        let transfers = [force_transfer(interface.arms[0]), -force_transfer(interface.arms[1])];
        interface
            .clusters
            .into_iter()
            .zip(transfers)
            .filter(|&(cluster, _)| cluster != GROUND)
            .collect()
    }

    fn assemble(&mut self) {
        self.factor.clear();
        let regularisation = if self.mode == ClusterMode::FreeBody {
            tuning::FREE_CLUSTER_REGULARISATION
        } else {
            tuning::CLUSTER_REGULARISATION
        } / self.voxel_size.powi(2);
        for (index, Cluster { mass, inertia, .. }) in (0..).zip(&self.clusters) {
            let matrix = Mat6::from_linear_map(|Vec6([x, y, z, a, b, c])| {
                let angular = *inertia * Vec3::new(a, b, c);
                Vec6([mass * x, mass * y, mass * z, angular.x, angular.y, angular.z])
            });
            self.factor.add(index, index, &matrix, regularisation);
        }
        for interface in &self.interfaces {
            let ends = Self::ends(interface);
            for (index, (row, left)) in ends.iter().enumerate() {
                let left_stiffness = left.mul_mat(&interface.factored_stiffness);
                for (column, right) in &ends[index..] {
                    let value = left_stiffness.mul_mat_transpose(right);
                    self.factor.add(*row, *column, &value, 1.0);
                }
            }
        }
        self.work += tuning::INTERFACE_ASSEMBLY_WORK * self.interfaces.len() as u64;
    }

    /// Updates the factorisation for the changed interfaces, or reassembles if that is cheaper.
    fn update_factor(&mut self) {
        self.dirty_interfaces.sort_unstable();
        self.dirty_interfaces.dedup();
        let cost =
            |&interface: &usize| self.factor.update_work(self.interfaces[interface].clusters[0]);
        let mut updated = self.factor.is_factored()
            && self.dirty_interfaces.iter().map(cost).sum::<u64>() < self.factor.factor_work();
        for index in self.dirty_interfaces.drain(..) {
            let interface = &mut self.interfaces[index];
            let mut change = interface.stiffness();
            let before = std::mem::replace(&mut interface.factored_stiffness, change);
            change.add_scaled(&before, -1.0);
            self.work += tuning::INTERFACE_STIFFNESS_WORK * interface.members.len() as u64;
            if updated {
                let work = self.factor.update(self.simd_level, &Self::ends(interface), &change);
                (updated, self.work) = (work.is_ok(), self.work + work.unwrap_or(0));
            }
        }
        if !updated {
            self.assemble();
        }
    }
}

impl<N, B: Copy> CrackModel for Clusters<N, B> {
    type Bond = B;

    const MAX_CONTACT_ITERATIONS: u32 = tuning::CLUSTER_CONTACT_ITERATIONS;

    fn solve(&mut self, budget: u64) -> Status {
        if !self.dirty_interfaces.is_empty() {
            self.update_factor();
        }
        match self.factor.factor(self.simd_level, budget.max(1)) {
            Ok(work) => self.work += work,
            Err(NotPositiveDefinite) => return Status::Failed,
        }
        if !self.factor.is_factored() {
            return Status::Unfinished;
        }
        let load = |cluster: &Cluster<N>| match cluster.nodes.is_empty() {
            true => Vec6::ZERO,
            false if self.mode == ClusterMode::FreeBody => cluster.load,
            false => {
                cluster.load
                    + Vec6::new(self.gravity.map(|component| component * cluster.mass), [0.0; 3])
            }
        };
        let mut displacements: Vec<_> = self.clusters.iter().map(load).collect();
        self.factor.solve(self.simd_level, &mut displacements, &mut Vec::new());
        self.work += self.factor.solve_work()
            + tuning::INTERFACE_DEFORMATION_WORK * self.interfaces.len() as u64;
        for interface in &mut self.interfaces {
            let [a, b] = [0, 1].map(|end| {
                let displacement = displacements.get(interface.clusters[end] as usize);
                displacement_at(*displacement.unwrap_or(&Vec6::ZERO), interface.arms[end])
            });
            interface.deformation = (b - a) * interface.strain_fraction;
        }
        let is_finite = displacements.iter().all(|displacement| displacement.is_finite());
        if is_finite { Status::Converged } else { Status::Failed }
    }

    fn update_contacts(&mut self) -> bool {
        let candidates =
            self.interfaces.iter_mut().enumerate().filter(|(_, interface)| interface.has_cracks);
        self.dirty_interfaces.extend(
            candidates
                .filter_map(|(index, interface)| interface.update_contacts().then_some(index)),
        );
        !self.dirty_interfaces.is_empty()
    }

    fn cut_failed_cracks(&mut self) -> Vec<B> {
        let voxel_size = self.voxel_size;
        self.cut_cracks_where(|interface| interface.fails(voxel_size))
    }
}
