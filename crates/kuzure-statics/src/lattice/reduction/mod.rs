//! Reducing a lattice to a few hundred rigid clusters, in short steps.

mod boxes;
mod graph;

use kuzure_voxel::Cell;

use super::{Lattice, Part, mask};
use crate::cracking::{
    Cluster, ClusterMode, Clusters, FrameFactory, Interface, InterfaceBond, Link, Load, cell_centre,
};
use crate::frame::{Offset, Section, beyond};
use crate::spring::GROUND;
use crate::tuning;
use graph::Graph;

/// Bonds that leave some cells of a tile along one offset, from one cluster to another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Patch {
    /// The second may be the ground.
    pub clusters: [u32; 2],
    key: Cell,
    cells: u64,
    offset: Offset,
}

impl Patch {
    fn pair(&self) -> [u32; 2] {
        let [a, b] = self.clusters;
        [a.min(b), a.max(b)]
    }

    pub fn links(self) -> impl Iterator<Item = Link> {
        mask::cells(self.key, self.cells).map(move |cell| [cell, beyond(cell, self.offset)])
    }

    /// Appends its bonds to an interface. A square of like bonds across faces becomes one wide bond.
    fn add_to(
        self,
        members: &mut Vec<InterfaceBond<Self>>,
        lattice: &Lattice,
        factory: &FrameFactory,
    ) {
        let Self { clusters, key, cells: mut left, offset } = self;
        let tile = &lattice.tiles[&key];
        let cracked =
            tile.bonds.iter().find(|set| set.offset == offset).map_or(0, |set| set.cracked);
        let kind = |bit: u64| {
            let far = || lattice.get(beyond(mask::first_cell(key, bit), offset));
            let ends = [tile.get(bit), if clusters[1] == GROUND { None } else { far() }];
            (ends.map(|voxel| voxel.map(|voxel| voxel.material)), cracked & bit != 0)
        };
        let axis = (0..3).find(|&axis| offset[(axis + 1) % 3] == 0 && offset[(axis + 2) % 3] == 0);
        while let Some(corner) = mask::bits(left).next() {
            let first @ (materials, is_cracked) = kind(corner);
            let square = |width| {
                let cells =
                    mask::square(corner, axis?, width).filter(|cells| cells & !left == 0)?;
                mask::bits(cells).skip(1).all(|bit| kind(bit) == first).then_some((cells, width))
            };
            let (cells, width) = square(4).or_else(|| square(2)).unwrap_or((corner, 1));
            left &= !cells;
            let [a, b] = materials.map(|material| factory.section_material(material));
            let section = Section::wide(a, b, offset, factory.setup().voxel_size, f64::from(width));
            let corners =
                [corner, 1 << cells.ilog2()].map(|bit| cell_centre(mask::first_cell(key, bit)));
            let from = (corners[0] + corners[1]) * 0.5;
            let (patch, is_forward) = (Self { cells, ..self }, clusters[0] < clusters[1]);
            members.push(InterfaceBond::new(
                patch,
                section,
                (from, offset),
                is_forward,
                is_cracked,
            ));
        }
    }
}

/// How to reduce a lattice.
pub(crate) struct ReductionPlan {
    /// The number of boxes. Each connected component within a box becomes a cluster.
    pub boxes: usize,
    /// The fewest voxels worth a box.
    pub min_voxels: usize,
    /// The cells around which clusters should be small.
    pub focus: Vec<Cell>,
    /// Bonds that may break, and so must not be what holds a cluster together.
    pub weak: Vec<Link>,
    pub mode: ClusterMode,
    /// In m/s², along −y.
    pub gravity: f64,
}

/// A lattice as rigid clusters.
pub(crate) struct ReducedModel {
    pub clusters: Clusters<Part, Patch>,
    graph: Graph,
}

impl ReducedModel {
    /// Adds loads to the clusters that hold their cells.
    pub fn add_loads(&mut self, loads: impl IntoIterator<Item = (Cell, Load)>) {
        for (cell, load) in loads {
            if let Some(cluster) = self.graph.cluster_at(cell) {
                self.clusters.add_load(cluster, cell, load);
            }
        }
    }

    /// The cluster that holds the first cell of a part.
    pub fn cluster_of(&self, (key, cells): Part) -> Option<u32> {
        self.graph.cluster_at(mask::first_cell(key, cells))
    }
}

/// A reduction under way.
pub(crate) struct Reduction {
    plan: ReductionPlan,
    boxes: Option<Vec<Vec<Part>>>,
    graph: Option<Graph>,
    clusters: Vec<Cluster<Part>>,
    interfaces: Vec<Interface<Patch>>,
    /// The patches that are in `interfaces`.
    patches_done: usize,
}

impl Reduction {
    pub fn new(plan: ReductionPlan) -> Self {
        let (clusters, interfaces) = Default::default();
        Self { plan, boxes: None, graph: None, clusters, interfaces, patches_done: 0 }
    }

    /// Takes a step and adds its work to `work`. The last step returns the model.
    pub fn advance(
        &mut self,
        lattice: &Lattice,
        factory: &FrameFactory,
        work: &mut u64,
    ) -> Option<ReducedModel> {
        let ReductionPlan { boxes, min_voxels, ref focus, ref weak, mode, gravity } = self.plan;
        let Some(boxes) = &self.boxes else {
            let focus = focus.iter().copied().chain(weak.iter().map(|link| link[0]));
            let focus = focus.filter(|&cell| lattice.get(cell).is_some()).collect();
            self.boxes = Some(boxes::boxes(lattice.parts(), focus, (boxes, min_voxels), work));
            return None;
        };
        let Some(graph) = &mut self.graph else {
            self.graph = Some(Graph::new(lattice, boxes, weak, work));
            return None;
        };
        let (voxel_size, end) = (factory.setup().voxel_size, *work + tuning::SURVEY_STEP_WORK);
        while *work < end
            && let Some(parts) = graph.clusters.get_mut(self.clusters.len()).map(std::mem::take)
        {
            let voxels: Vec<_> = (parts.iter())
                .flat_map(|&(key, cells)| lattice.tiles[&key].voxels_in(key, cells))
                .map(|(cell, voxel)| (factory.mass(voxel), cell_centre(cell)))
                .collect();
            *work += tuning::MASS_WORK * voxels.len() as u64;
            self.clusters.push(Cluster::new(parts, voxels.into_iter(), voxel_size));
        }
        for patches in graph.patches[self.patches_done..].chunk_by(|a, b| a.pair() == b.pair()) {
            if *work >= end {
                return None;
            }
            let mut members = Vec::new();
            patches.iter().for_each(|patch| patch.add_to(&mut members, lattice, factory));
            *work += tuning::MEMBER_WORK * members.len() as u64;
            let (pair, offset) = (patches[0].pair(), patches[0].offset);
            self.interfaces.push(Interface::new(pair, members, offset, &self.clusters, voxel_size));
            self.patches_done += patches.len();
        }
        if *work >= end {
            return None;
        }
        let parts = (std::mem::take(&mut self.clusters), std::mem::take(&mut self.interfaces));
        let gravity = [0.0, -gravity, 0.0];
        let mut clusters =
            Clusters::assembled(parts, mode, gravity, voxel_size, factory.simd_level);
        *work += std::mem::take(&mut clusters.work)
            + tuning::ORDERING_WORK * graph.clusters.len() as u64;
        Some(ReducedModel { clusters, graph: self.graph.take()? })
    }
}
