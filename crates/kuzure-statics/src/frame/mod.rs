//! The frame model: voxels are rigid cubes, and six springs join each to its neighbours.
//!
//! A [`Frame`] holds the voxels that carry load. Edits are only noted; [`Frame::solve`] applies
//! their net effect, starting from the last solution. To try an edit, make it on a clone.

mod bound;
mod build;
mod direct;
mod dissect;
mod edit;
mod iterative;
mod joint;
mod kinds;
mod loads;
mod results;
mod solver;
mod solving;
mod standing;
mod step;
mod support;

use std::sync::{Arc, OnceLock};

use kuzure_core::executor::{Executor, ParallelScope};
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{Cell, Chunks, Joins, Material};

pub use joint::{Cause, Joint, Solid, Stress, axes};
pub use solver::{Method, Status};
pub use standing::{Bed, Grain, Standing};
pub use step::{Step, beyond, bonded_steps};

use crate::solve::block::{Block, Six};
use crate::solve::spring::{GROUND, Link};
use kinds::Kinds;

/// The acceleration of gravity on buildings, in m/s².
pub const GRAVITY: f64 = 9.81;

/// Utilisations within this share of each other count as equal.
pub const TIE: f64 = 1e-6;

/// Below this many voxels, waking other threads costs more than it saves.
const MIN_THREADED: usize = 8192;

/// What is the same throughout a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Setup {
    /// The edge of a voxel, in metres.
    pub voxel_size: f64,
    /// Which voxels are bonded.
    pub joins: Joins,
    /// The layer whose bottom faces are bonded to the ground, if there is one.
    pub ground: Option<i32>,
    /// A factor on all strengths.
    pub strength: f64,
}

impl Default for Setup {
    fn default() -> Self {
        Self { voxel_size: 1.0, joins: Joins::Faces, ground: Some(0), strength: 1.0 }
    }
}

/// A material that a frame has been told of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Substance(u32);

impl Substance {
    /// What a fixed, rigid, unbreakable and weightless voxel is made of.
    pub const ANCHOR: Self = Self(0);

    /// 0 for the anchor, then counting up in the order of [`Frame::define`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A voxel of a frame. A removed voxel's number is given out again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

impl Node {
    /// Its number, which is below [`Frame::slots`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The bond from a voxel to the cell one step away.
///
/// Either end names it. A frame lists it from the higher cell, or, if it leads to the ground or an
/// anchor, from its one voxel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Bond {
    pub node: Node,
    pub step: Step,
}

impl Bond {
    /// Its own [`axes`].
    pub fn axes(self) -> [[f64; 3]; 3] {
        axes(self.step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum State {
    Vacant,
    Anchor,
    Floating,
    /// It has a path to the ground, and so has unknowns.
    Held,
}

#[derive(Clone, Copy, Debug)]
struct Voxel {
    cell: Cell,
    substance: Substance,
    /// Its links are `len` of the `room` from `start`, in the order of their steps.
    start: u32,
    len: u8,
    room: u8,
    state: State,
}

/// Voxels, their bonds and their loads, with the motions that balance them.
///
/// Methods panic on a node or a bond that the frame does not hold.
#[derive(Clone, Debug)]
pub struct Frame {
    setup: Setup,
    executor: Executor,
    path: SimdLevel,
    /// Shared between clones until one of them needs a new kind.
    kinds: Arc<Kinds>,
    /// In kilograms, by substance.
    masses: Vec<f64>,
    voxels: Vec<Voxel>,
    vacant: Vec<Node>,
    links: Vec<Link>,
    /// Made on first use: a frame that is only built and solved never needs it.
    index: OnceLock<Chunks<Option<Node>>>,
    /// Whether each voxel's state is up to date.
    support_known: bool,
    gravity: [f64; 3],
    /// By node, and no longer than they need be.
    loads: Vec<Six>,
    motion: Vec<Six>,
    /// Empty, or a part of the motion that is kept apart, so that the rest has digits to spare.
    settled: Vec<Six>,
    /// By node, what sweeps have worked out since its bonds last changed.
    compliances: Vec<Option<Block>>,
    solver: solver::Solver,
}

impl Frame {
    /// An empty frame under gravity.
    pub fn new(setup: Setup) -> Self {
        Self {
            setup,
            executor: Executor::default(),
            path: SimdLevel::default(),
            kinds: Arc::new(Kinds::new(setup.voxel_size)),
            masses: vec![0.0],
            voxels: Vec::new(),
            vacant: Vec::new(),
            links: Vec::new(),
            index: OnceLock::new(),
            support_known: true,
            gravity: [0.0, -GRAVITY, 0.0],
            loads: Vec::new(),
            motion: Vec::new(),
            settled: Vec::new(),
            compliances: Vec::new(),
            solver: solver::Solver::default(),
        }
    }

    /// Chooses the threads and the instruction set, which change no bit of any result.
    pub fn set_machine(&mut self, executor: Executor, path: SimdLevel) {
        (self.executor, self.path) = (executor, path);
    }

    /// Makes a material known.
    pub fn define(&mut self, material: &Material) -> Substance {
        let size = self.setup.voxel_size;
        self.masses.push(material.density * size * size * size);
        Arc::make_mut(&mut self.kinds).define(Solid::new(material, self.setup.strength))
    }

    /// What it was made with.
    pub fn setup(&self) -> Setup {
        self.setup
    }

    /// The number of voxels, anchors included.
    pub fn len(&self) -> usize {
        self.voxels.len() - self.vacant.len()
    }

    /// Whether there are no voxels.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// One more than the highest [`Node::index`] so far.
    pub fn slots(&self) -> usize {
        self.voxels.len()
    }

    /// Every voxel, by index.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let filled = (0..).zip(&self.voxels).filter(|(_, voxel)| voxel.state != State::Vacant);
        filled.map(|(index, _)| Node(index))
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
    pub fn substance(&self, node: Node) -> Substance {
        self.voxels[node.index()].substance
    }

    /// In kilograms.
    pub fn mass(&self, node: Node) -> f64 {
        self.masses[self.substance(node).index()]
    }

    /// Every bond, once.
    pub fn bonds(&self) -> impl Iterator<Item = Bond> {
        self.nodes().flat_map(move |node| {
            let kinds = self.links_of(node).iter().map(|link| &self.kinds[link.kind]);
            kinds.filter(|kind| kind.canonical).map(move |kind| Bond { node, step: kind.step })
        })
    }

    /// The bonds of a voxel, named as [`Frame::bonds`] names them. An anchor lists none.
    pub fn bonds_of(&self, node: Node) -> impl Iterator<Item = Bond> {
        self.links_of(node).iter().map(move |link| match &self.kinds[link.kind] {
            kind if kind.canonical => Bond { node, step: kind.step },
            kind => Bond { node: Node(link.other), step: kind.step.map(|part| -part) },
        })
    }

    /// Whether there is such a bond.
    pub fn has(&self, bond: Bond) -> bool {
        self.find(bond).is_ok()
    }

    /// The voxel at a bond's other end, unless that is the ground or an anchor.
    pub fn other(&self, bond: Bond) -> Option<Node> {
        Some(self.link(bond).other).filter(|&other| other != GROUND).map(Node)
    }

    /// The section, strengths and springs that a bond has when intact.
    pub fn joint(&self, bond: Bond) -> &Joint {
        &self.kinds[self.link(bond).kind].joint
    }

    #[inline(always)]
    fn links_of(&self, node: Node) -> &[Link] {
        let voxel = &self.voxels[node.index()];
        &self.links[voxel.start as usize..][..voxel.len.into()]
    }

    /// A bond's place among its voxel's links, or the place that it would take.
    fn find(&self, bond: Bond) -> Result<usize, usize> {
        let number = |link: &Link| step::number(self.kinds[link.kind].step);
        self.links_of(bond.node).binary_search_by_key(&step::number(bond.step), number)
    }

    fn link(&self, bond: Bond) -> Link {
        self.links_of(bond.node)[self.find(bond).expect("the frame has this bond")]
    }

    fn cell_index(&self) -> &Chunks<Option<Node>> {
        self.index.get_or_init(|| {
            let mut index = Chunks::default();
            self.nodes().for_each(|node| *index.get_mut(self.cell(node)) = Some(node));
            index
        })
    }
}

/// Runs a job on `voxels` voxels with as many of an executor's threads as pay.
fn with_scope<R: Send>(
    executor: &Executor,
    voxels: usize,
    job: impl FnOnce(&ParallelScope<'_>) -> R + Send,
) -> R {
    executor.scope_if(voxels >= MIN_THREADED, job)
}
