//! The frame model: voxels are rigid cubes, joined to their neighbours by bonds of six springs.
//!
//! A [`Frame`] holds the voxels that carry load. Edits are recorded; [`Frame::solve`] applies their
//! net effect, starting from the last solution. To try an edit, make it on a clone.

mod adjoint;
mod bound;
mod build;
mod direct;
mod dissection;
mod edit;
mod iterative;
mod kinds;
mod loads;
mod model;
pub(crate) mod offset;
mod results;
mod section;
mod solve;
mod solver_state;
mod support;

use std::sync::{Arc, OnceLock};

use kuzure_core::executor::{Executor, ParallelScope};
use kuzure_core::lanes::SimdLevel;
use kuzure_sparse::{Mat6, Vec6};
use kuzure_voxel::{Cell, Chunks, Joins, Material};

pub use model::{LooseSupport, LooseVoxel, ModelFrame};
pub use offset::{Offset, beyond, bonded_offsets};
pub use section::{Cause, Section, SectionMaterial, Stress, axes};
pub use solver_state::{Method, Status};

use crate::spring::{GROUND, Neighbour};
use crate::tuning;
use kinds::BondKinds;

/// The default magnitude of gravity, in m/s².
pub const GRAVITY: f64 = 9.81;

/// Utilisations with a relative difference under this count as equal.
pub const TIE: f64 = 1e-6;

/// The settings of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameSettings {
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// Which voxels are bonded.
    pub joins: Joins,
    /// The layer whose bottom faces are bonded to the ground, if there is one.
    pub ground: Option<i32>,
    /// A factor on all strengths.
    pub strength: f64,
}

impl Default for FrameSettings {
    fn default() -> Self {
        Self { voxel_size: 1.0, joins: Joins::Faces, ground: Some(0), strength: 1.0 }
    }
}

/// A material that has been added with [`Frame::define`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FrameMaterial(u32);

impl FrameMaterial {
    /// The material of an anchor: a fixed, rigid, unbreakable and weightless voxel.
    pub const ANCHOR: Self = Self(0);

    /// 0 for the anchor, then counting up in the order of [`Frame::define`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A voxel of a frame. The index of a removed voxel is reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// Its index, which is below [`Frame::index_bound`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The bond from a voxel to a neighbouring cell.
///
/// Either end identifies it. The canonical end, from which a frame lists it, is the higher cell, or
/// the only voxel of a bond to the ground or an anchor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Bond {
    pub node: Node,
    pub step: Offset,
}

impl Bond {
    /// Its local [`axes`].
    pub fn axes(self) -> [[f64; 3]; 3] {
        axes(self.step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum NodeState {
    Vacant,
    Anchor,
    Floating,
    /// It has a load path to the ground, and so has degrees of freedom.
    Supported,
}

#[derive(Clone, Copy, Debug)]
struct NodeData {
    cell: Cell,
    frame_material: FrameMaterial,
    /// Its neighbours are `len` of the `capacity` entries from `start`, sorted by offset.
    start: u32,
    len: u8,
    capacity: u8,
    state: NodeState,
}

/// Voxels, their bonds and their loads, with the displacements of their equilibrium.
///
/// Methods panic on a node or a bond that the frame does not hold.
#[derive(Clone, Debug)]
pub struct Frame {
    setup: FrameSettings,
    executor: Executor,
    simd_level: SimdLevel,
    /// Shared between clones until one of them needs a new kind.
    kinds: Arc<BondKinds>,
    /// The mass of one voxel of each material, in kilograms.
    masses: Vec<f64>,
    voxels: Vec<NodeData>,
    free_list: Vec<Node>,
    neighbours: Vec<Neighbour>,
    /// The node in each cell. Built on first use: a frame that is never edited does not need it.
    index: OnceLock<Chunks<Option<Node>>>,
    /// Whether each voxel's state is up to date.
    is_support_known: bool,
    gravity: [f64; 3],
    /// External loads by node, without trailing zeros.
    loads: Vec<Vec6>,
    /// By node, relative to `base_displacements`.
    displacements: Vec<Vec6>,
    /// Empty, or the bulk of the displacements, stored apart so that corrections keep their
    /// precision.
    base_displacements: Vec<Vec6>,
    /// The inverse of each node's diagonal block, cached until its bonds change.
    compliances: Vec<Option<Mat6>>,
    solver: solver_state::SolverState,
}

impl Frame {
    /// An empty frame under gravity.
    pub fn new(setup: FrameSettings) -> Self {
        Self {
            setup,
            executor: Executor::default(),
            simd_level: SimdLevel::default(),
            kinds: Arc::new(BondKinds::new(setup.voxel_size)),
            masses: vec![0.0],
            voxels: Vec::new(),
            free_list: Vec::new(),
            neighbours: Vec::new(),
            index: OnceLock::new(),
            is_support_known: true,
            gravity: [0.0, -GRAVITY, 0.0],
            loads: Vec::new(),
            displacements: Vec::new(),
            base_displacements: Vec::new(),
            compliances: Vec::new(),
            solver: solver_state::SolverState::default(),
        }
    }

    /// Chooses the threads and the instruction set, which change no bit of any result.
    pub fn set_executor(&mut self, executor: Executor, simd_level: SimdLevel) {
        (self.executor, self.simd_level) = (executor, simd_level);
    }

    /// Adds a material.
    pub fn define(&mut self, material: &Material) -> FrameMaterial {
        let voxel_size = self.setup.voxel_size;
        self.masses.push(material.density * voxel_size * voxel_size * voxel_size);
        Arc::make_mut(&mut self.kinds)
            .add_material(SectionMaterial::new(material, self.setup.strength))
    }

    /// The frame's settings.
    pub fn setup(&self) -> FrameSettings {
        self.setup
    }

    /// The number of voxels, anchors included.
    pub fn len(&self) -> usize {
        self.voxels.len() - self.free_list.len()
    }

    /// Whether there are no voxels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the highest [`Node::index`] so far.
    pub fn index_bound(&self) -> usize {
        self.voxels.len()
    }

    /// Every voxel, by index.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let occupied =
            (0..).zip(&self.voxels).filter(|(_, voxel)| voxel.state != NodeState::Vacant);
        occupied.map(|(index, _)| Node(index))
    }

    /// The voxel in a cell.
    pub fn node_at(&self, cell: Cell) -> Option<Node> {
        self.cell_index().get(cell)
    }

    /// Where a voxel is.
    pub fn cell(&self, node: Node) -> Cell {
        self.voxels[node.index()].cell
    }

    /// What a voxel is made of.
    pub fn frame_material(&self, node: Node) -> FrameMaterial {
        self.voxels[node.index()].frame_material
    }

    /// In kilograms.
    pub fn mass(&self, node: Node) -> f64 {
        self.masses[self.frame_material(node).index()]
    }

    /// Every bond, once.
    pub fn bonds(&self) -> impl Iterator<Item = Bond> {
        self.nodes().flat_map(move |node| {
            let kinds =
                self.neighbours_of(node).iter().map(|neighbour| &self.kinds[neighbour.kind]);
            kinds.filter(|kind| kind.is_canonical).map(move |kind| Bond { node, step: kind.offset })
        })
    }

    /// The bonds of a voxel, each from its canonical end. An anchor lists none.
    pub fn bonds_of(&self, node: Node) -> impl Iterator<Item = Bond> {
        self.neighbours_of(node).iter().map(move |neighbour| match &self.kinds[neighbour.kind] {
            kind if kind.is_canonical => Bond { node, step: kind.offset },
            kind => Bond { node: Node(neighbour.other), step: offset::reversed(kind.offset) },
        })
    }

    /// Whether there is such a bond.
    pub fn has(&self, bond: Bond) -> bool {
        self.find(bond).is_ok()
    }

    /// The voxel at a bond's other end, unless that is the ground or an anchor.
    pub fn other(&self, bond: Bond) -> Option<Node> {
        Some(self.neighbour_across(bond).other).filter(|&other| other != GROUND).map(Node)
    }

    /// The section, strengths and springs that a bond has when intact.
    pub fn section(&self, bond: Bond) -> &Section {
        &self.kinds[self.neighbour_across(bond).kind].section
    }

    #[inline(always)]
    fn neighbours_of(&self, node: Node) -> &[Neighbour] {
        let voxel = &self.voxels[node.index()];
        &self.neighbours[voxel.start as usize..][..voxel.len.into()]
    }

    /// A bond's index among its voxel's neighbours, or the index at which to insert it.
    fn find(&self, bond: Bond) -> Result<usize, usize> {
        let index_of = |neighbour: &Neighbour| offset::index(self.kinds[neighbour.kind].offset);
        self.neighbours_of(bond.node).binary_search_by_key(&offset::index(bond.step), index_of)
    }

    fn neighbour_across(&self, bond: Bond) -> Neighbour {
        self.neighbours_of(bond.node)[self.find(bond).expect("the frame has this bond")]
    }

    fn cell_index(&self) -> &Chunks<Option<Node>> {
        self.index.get_or_init(|| {
            let mut index = Chunks::default();
            self.nodes().for_each(|node| *index.get_mut(self.cell(node)) = Some(node));
            index
        })
    }
}

/// Runs a job in parallel if there are enough voxels to repay waking the threads.
fn with_scope<R: Send>(
    executor: &Executor,
    voxels: usize,
    job: impl FnOnce(&ParallelScope<'_>) -> R + Send,
) -> R {
    executor.scope_if(voxels >= tuning::MIN_PARALLEL_VOXELS, job)
}
