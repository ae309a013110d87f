//! The rules of the stand-or-fall page: a building to look into, aim at and let go.
//!
//! A block's tag is its colour, as `0xRRGGBB`.

mod parts;
mod tools;

use kuzure_collapse::debris::{DebrisConfig, DebrisSystem};
use kuzure_collapse::erosion::ErosionSchedule;
use kuzure_collapse::simulation::DT;
use kuzure_collapse::structure::{self, Block, StructureError, StructureSettings};
use kuzure_core::progress::{Cancelled, Progress};
use kuzure_rigid::{Settings, Solver, World};
use kuzure_statics::diffusion::Params;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Cell, Chunks};

pub use parts::{Cut, Stress, VisiblePart};
pub use tools::{CellHit, Ray};

use crate::tuning::playground::{EROSION_ROUND_STEPS, MAX_BLOCKS, MAX_BODIES, STEP_BUDGET};

/// Why the playground refused a building or an action.
#[derive(Debug, thiserror::Error)]
pub enum PlaygroundError {
    /// The building of this name has too many blocks.
    #[error("{0} has over {MAX_BLOCKS} blocks, the most for a page; use the kuzure command")]
    TooLarge(String),
    /// The structure refused a setting or an edit.
    #[error(transparent)]
    Structure(#[from] StructureError),
    /// The rigid world refused a body or a ray.
    #[error(transparent)]
    Rigid(#[from] kuzure_rigid::Error),
    /// The progress callback cancelled the action.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

/// A description of the building to start from.
pub struct Building<'a> {
    /// Its name, for errors.
    pub name: &'a str,
    /// Its materials, scale, joins and ground.
    pub settings: StructureSettings,
    /// The layer that stands on the ground.
    pub ground_level: i32,
    /// The lowest cell of its bounds.
    pub min_cell: Cell,
    /// The size of its bounds, in cells.
    pub size: [i32; 3],
    /// The number of its voxels, without liquids.
    pub voxel_count: usize,
    /// In kilograms.
    pub mass: f32,
}

/// A building with its debris.
pub struct Playground {
    structure: LiveStructure,
    world: World,
    debris: DebrisSystem,
    cut: Option<Cut>,
    /// The result of the last stress check.
    stresses: Chunks<Stress>,
    /// The erosion that is under way.
    erosion: Option<ErosionSchedule>,
    /// The size in cells and the mass in kilograms of the building at the start.
    size: [i32; 3],
    mass: f32,
    /// Whether the visible parts have changed since they were last taken.
    is_dirty: bool,
}

impl Playground {
    /// `voxels` lists each cell with its colour, and with its block if that carries load. It is not
    /// called if the building is too large.
    pub fn new(
        building: Building,
        voxels: impl FnOnce() -> Vec<(Cell, [u8; 3], Option<Block>)>,
    ) -> Result<Self, PlaygroundError> {
        let Building { name, settings, ground_level, min_cell, size, voxel_count, mass } = building;
        if voxel_count > MAX_BLOCKS {
            return Err(PlaygroundError::TooLarge(name.into()));
        }
        let mut structure = structure::build(settings)?;
        for (cell, color, block) in voxels() {
            if let Some(block) = block.filter(|_| cell[1] >= ground_level) {
                structure::set(&mut structure, cell, Some(block.tagged(pack_color(color))))?;
            }
        }
        let middle = |axis: usize| min_cell[axis] + size[axis] / 2;
        let debris = DebrisSystem::new(DebrisConfig {
            origin: [middle(0), ground_level, middle(2)],
            min_shard_voxels: 1 + structure.len() / (3 * MAX_BODIES),
            max_bodies: MAX_BODIES,
            rest_time: None,
            ..DebrisConfig::default()
        });
        let world = World::new(Settings::default().solver(Solver::Soft))?;
        Ok(Self {
            structure,
            world,
            debris,
            cut: None,
            stresses: Chunks::default(),
            erosion: None,
            size,
            mass,
            is_dirty: true,
        })
    }

    /// The edge of a block, in metres.
    pub fn voxel_size(&self) -> f32 {
        self.structure.factory().setup().voxel_size as f32
    }

    /// The size of the building at the start, in metres.
    pub fn extent(&self) -> [f32; 3] {
        self.size.map(|cells| cells as f32 * self.voxel_size())
    }

    /// The building's materials, scale, joins and ground.
    pub fn settings(&self) -> StructureSettings {
        structure::settings_of(&self.structure)
    }

    /// The blocks that stand.
    pub fn blocks(&self) -> impl Iterator<Item = (Cell, Block)> {
        let voxels = self.structure.voxels();
        voxels.map(|(cell, voxel)| (cell, structure::block_from_voxel(voxel)))
    }

    /// Sets what the standing blocks are coloured by.
    pub fn set_stresses(&mut self, stresses: impl IntoIterator<Item = (Cell, Stress)>) {
        (self.stresses, self.is_dirty) = (Chunks::default(), true);
        stresses.into_iter().for_each(|(cell, stress)| _ = self.stresses.set(cell, stress));
    }

    /// Takes a step under the frame model, and returns whether anything still moves.
    pub fn step(&mut self) -> Result<bool, PlaygroundError> {
        let Self { structure, world, debris, .. } = self;
        let events = debris.step(structure, world, DT, STEP_BUDGET)?;
        self.is_dirty |=
            !(events.changed.is_empty() && events.added.is_empty() && events.removed.is_empty());
        let is_solved = structure::report(structure, events.update).solved;
        Ok(!is_solved || self.dynamic_bodies().any(|body| !body.is_asleep()))
    }

    /// Removes the next blocks that fail under the diffusion model, and returns whether any did.
    pub fn erode(&mut self, progress: &dyn Progress) -> Result<bool, PlaygroundError> {
        let mut erosion = match self.erosion.take() {
            Some(erosion) => erosion,
            None => {
                let model = structure::model_from_blocks(&self.settings(), self.blocks())?;
                let world = &self.world;
                ErosionSchedule::new(&model, Params::default(), world, None, progress)?
            }
        };
        let Some(step) = erosion.next_step() else { return Ok(false) };
        for cell in erosion.take_due(step + EROSION_ROUND_STEPS - 1) {
            self.structure.set(cell, None);
        }
        (self.erosion, self.is_dirty) = (Some(erosion), true);
        Ok(true)
    }
}

fn pack_color([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}
