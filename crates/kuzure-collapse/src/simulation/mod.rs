//! The collapse of one model, from the first damage until everything is at rest.

mod attachments;
mod damage;
mod run;
mod settling;

use std::collections::BTreeMap;
use std::io;

use kuzure_core::frames::{StreamHeader, Surface};
use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;
use kuzure_core::progress::Cancelled;
use kuzure_rigid::{BodyId, Settings, Solver, World, executor_of};
use kuzure_statics::cracking::Voxel;
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{BlockId, Cell, GridPlacement, Model, Region};

pub use attachments::Attachments;
pub use damage::{Blast, Damage};
pub use settling::falling;

use crate::debris::{DebrisConfig, DebrisSystem, body_pose};
use crate::structure::structural_voxels;
use crate::tuning;

/// The time step of a collapse, in seconds.
pub const DT: f32 = tuning::DT;

/// The most fragments that impacts make, unless a user says otherwise.
pub const DEFAULT_MAX_BODIES: usize = 3000;

/// Why a collapse stopped early.
#[derive(Debug, thiserror::Error)]
pub enum CollapseError {
    /// The progress callback cancelled it.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// The rigid world refused a setting or a body.
    #[error(transparent)]
    Rigid(#[from] kuzure_rigid::Error),
    /// A frame could not be recorded.
    #[error(transparent)]
    Recording(#[from] io::Error),
    /// The stress solver did not converge.
    #[error("the forces could not be found; bring the materials' moduli closer together")]
    NotConverged,
}

/// The totals of a collapse. The first three add up to the model's voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    /// Voxels that are still in the grid, slumped sand included.
    pub standing: usize,
    /// Voxels in fragments.
    pub fallen: usize,
    /// Voxels that damage or erosion removed, or that were crushed.
    pub removed: usize,
    /// The number of fragments.
    pub fragments: usize,
    /// The bonds that cracked, in the structure and in fragments.
    pub cracked_bonds: usize,
    /// The structural penalty, in m³.
    pub penalty: f64,
}

/// A model as a structure, coupled to a rigid world for its fragments.
pub struct Collapse<'a> {
    model: &'a Model,
    bounds: Option<Region>,
    /// The palette entry for each voxel tag.
    blocks: BTreeMap<u32, BlockId>,
    attachments: Attachments,
    structure: LiveStructure,
    world: World,
    debris: DebrisSystem,
    /// The cell that each slumped voxel of sand began in, by the cell that it is in.
    sand_origins: BTreeMap<Cell, Cell>,
    projectile: Option<BodyId>,
    /// Running sums. [`Collapse::totals`] adds what can be counted from the state.
    totals: Totals,
    /// The cells that have changed since [`Collapse::take_changes`].
    changed: Vec<Cell>,
}

/// The time step, gravity and ground of every collapse.
pub fn stream_header() -> StreamHeader {
    let gravity = Vec3::new(0.0, -GRAVITY as f32, 0.0);
    StreamHeader { dt: DT, gravity, planar: false, ground: Some(Surface::default()) }
}

impl<'a> Collapse<'a> {
    /// The intact model. Impacts break it into about `max_bodies` fragments at most. `base` gives
    /// the threads and the SIMD level.
    pub fn new(model: &'a Model, base: Settings, max_bodies: usize) -> Result<Self, CollapseError> {
        let StreamHeader { gravity, planar, ground, .. } = stream_header();
        let settings = base.gravity(gravity).planar(planar).ground(ground);
        let world = World::new(settings.sleep(true).solver(Solver::Soft))?;

        let simd = SimdLevel::new(world.simd()).unwrap_or_default();
        let (mut structure, min_shard_voxels) =
            settling::structure(model, max_bodies, executor_of(&world), simd);
        let mut blocks = BTreeMap::new();
        for (cell, voxel) in structural_voxels(model) {
            blocks.entry(voxel.tag).or_insert_with(|| model.grid.get(cell).expect("a filled cell"));
        }
        // The first call starts the tracking of changes.
        structure.take_changes();

        let bounds = model.solid_bounds();
        let middle =
            |axis| bounds.map_or(0, |Region { min, max }| i32::midpoint(min[axis], max[axis]));
        let origin = [middle(0), model.ground_level, middle(2)];
        let config = DebrisConfig {
            origin,
            min_shard_voxels,
            max_bodies,
            rest_time: None,
            reviews: false,
            ..DebrisConfig::default()
        };
        Ok(Self {
            model,
            bounds,
            blocks,
            attachments: Attachments::new(model),
            structure,
            world,
            debris: DebrisSystem::new(config),
            sand_origins: BTreeMap::new(),
            projectile: None,
            totals: Totals::default(),
            changed: Vec::new(),
        })
    }

    /// The intact model.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// The voxels that still stand.
    pub fn structure(&self) -> &LiveStructure {
        &self.structure
    }

    /// The rigid bodies.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The fragments among those bodies.
    pub fn debris(&self) -> &DebrisSystem {
        &self.debris
    }

    /// The attached blocks.
    pub fn attachments(&self) -> &Attachments {
        &self.attachments
    }

    /// Where the model's cells lie in the rigid world.
    pub fn placement(&self) -> GridPlacement {
        self.debris.placement(&self.structure)
    }

    /// The colour in sRGB of a voxel of the structure or of a fragment.
    pub fn color(&self, voxel: Voxel) -> [u8; 3] {
        self.model.grid.block(self.blocks[&voxel.tag]).color
    }

    /// The cells of the structure that changed since the last call, perhaps with repeats.
    pub fn take_changes(&mut self) -> Vec<Cell> {
        std::mem::take(&mut self.changed)
    }

    /// The totals so far.
    pub fn totals(&self) -> Totals {
        let fragments = self.debris.fragments();
        let fallen: usize = fragments.values().map(|fragment| fragment.piece.len()).sum();
        Totals {
            standing: self.structure.len() + self.attachments.standing_cells().count(),
            fallen: fallen + self.attachments.fallen_count(),
            fragments: fragments.len(),
            penalty: self.totals.penalty + self.structure.penalty(),
            ..self.totals
        }
    }

    /// The voxels that are over a voxel's edge from where they began, with what is attached to them.
    pub fn displaced(&self) -> usize {
        let (placement, mut count) = (self.placement(), 0);
        let is_far = |cell, position: Vec3| {
            (position - placement.centre(cell)).length() > placement.voxel_size
        };
        for (&id, fragment) in self.debris.fragments() {
            let Ok(pose) = self.world.body(id).map(|body| body_pose(&body)) else { continue };
            let far = fragment
                .piece
                .voxels()
                .filter(|&(cell, _)| is_far(cell, pose.transform(fragment.placement.centre(cell))));
            count += far
                .map(|(cell, _)| 1 + self.attachments.fallen.get(&cell).map_or(0, Vec::len))
                .sum::<usize>();
        }
        count
            + self
                .sand_origins
                .iter()
                .filter(|&(&now, &origin)| is_far(origin, placement.centre(now)))
                .count()
    }

    /// What still stands as a model, with the original's liquids wherever their cells are free.
    pub fn remains(&self) -> Model {
        let mut model = Model { order: None, ..self.model.clone() };
        self.model.voxels().into_iter().for_each(|(cell, _)| model.grid.set(cell, None));
        for cell in self.attachments.standing_cells() {
            model.grid.set(cell, self.model.grid.get(cell));
        }
        for (cell, voxel) in self.structure.voxels() {
            model.grid.set(cell, Some(self.blocks[&voxel.tag]));
        }
        model.anchors.retain(|&cell| self.structure.get(cell).is_some_and(|voxel| voxel.anchor));
        model
    }
}
