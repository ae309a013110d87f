//! The coupling of an editable structure to a rigid world.

mod excess_impulse;
mod fracture;
mod fragment;
mod impacts;
mod retire;
mod structure_body;

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, Error, World};
use kuzure_statics::cracking::{Piece, Voxel};
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::{LiveStructure, Update};
use kuzure_voxel::{Cell, GridPlacement};

pub use fragment::{Fragment, body_pose};

use crate::tuning::{EARTH_GRAVITY_TOLERANCE, MIN_SAND_GRAVITY, SAND_FALL_CELLS};
use excess_impulse::SavedVelocities;
use fragment::ParentMotion;
use impacts::Impacts;
use structure_body::StructureBody;

/// The settings of a [`DebrisSystem`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DebrisConfig {
    /// The cell whose lowest corner is the origin of the rigid world.
    pub origin: Cell,
    /// The approximate minimum number of voxels in a shard.
    pub min_shard_voxels: usize,
    /// With this many fragments, impacts split no more of them.
    pub max_bodies: usize,
    /// Seconds of sleep after which a fragment turns back into voxels. Unless this is `None`, so do
    /// the slowest fragments beyond `max_bodies`.
    pub rest_time: Option<f32>,
}

/// What happened in a step.
#[derive(Clone, Debug, Default)]
pub struct StepEvents {
    /// What happened in the structure. It lists no pieces, since they have become bodies.
    pub update: Update,
    /// The new bodies. None of them is also in `removed`.
    pub added: Vec<BodyId>,
    /// The bodies that split, turned back into voxels or were lost.
    pub removed: Vec<BodyId>,
    /// The cells of the structure that changed, perhaps with repeats.
    pub changed: Vec<Cell>,
    /// The voxels that are back in the structure.
    pub landed: Vec<(Cell, Voxel)>,
    /// The voxels that left the loaded chunks, or found no cell to rest in.
    pub lost: Vec<Voxel>,
}

/// What the stages of a step work on.
struct StepContext<'a> {
    structure: &'a mut LiveStructure,
    world: &'a mut World,
    events: StepEvents,
}

/// Couples a [`LiveStructure`] to a rigid [`World`]. It must always be given the same two.
#[derive(Clone, Debug)]
pub struct DebrisSystem {
    config: DebrisConfig,
    fragments: BTreeMap<BodyId, Fragment>,
    structure_body: StructureBody,
    impacts: Impacts,
    saved_velocities: SavedVelocities,
    /// The distance in cells that sand is due to move.
    sand_travel: f64,
}

impl DebrisSystem {
    /// A system with no fragments.
    pub fn new(config: DebrisConfig) -> Self {
        let (fragments, structure_body, impacts, saved_velocities) = Default::default();
        Self { config, fragments, structure_body, impacts, saved_velocities, sand_travel: 0.0 }
    }

    /// Every fragment, by its body.
    pub fn fragments(&self) -> &BTreeMap<BodyId, Fragment> {
        &self.fragments
    }

    /// The static body that has the shape of the structure, unless the structure is empty.
    pub fn structure_body(&self) -> Option<BodyId> {
        self.structure_body.id
    }

    /// Where the structure's cells lie in the rigid world.
    pub fn placement(&self, structure: &LiveStructure) -> GridPlacement {
        let voxel_size = structure.factory().setup().voxel_size as f32;
        GridPlacement { origin: self.config.origin, voxel_size }
    }

    /// Steps the world by `dt` seconds, and solves the structure for about `budget` units of work.
    pub fn step(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        dt: f32,
        budget: u64,
    ) -> Result<StepEvents, Error> {
        structure.set_gravity(structure_gravity(world));
        let mut step = StepContext { structure, world, events: StepEvents::default() };
        self.fragments.retain(|&id, _| step.world.body(id).is_ok());
        step.structure.solve(budget / 2, &mut step.events.update);
        self.sync_bodies(&mut step)?;
        if dt == 0.0 {
            return Ok(step.events);
        }
        self.saved_velocities.save(step.world);
        step.world.step(dt)?;
        self.impacts.update(step.world, dt);
        let budget_left = budget.saturating_sub(step.events.update.work);
        self.fracture(&mut step, budget_left)?;
        self.slump_sand(&mut step, dt);
        self.retire(&mut step, dt)?;
        self.sync_bodies(&mut step)?;
        Ok(step.events)
    }

    /// Makes bodies of the pieces in the `update` of a solve that ran outside [`DebrisSystem::step`].
    pub fn release(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        update: Update,
    ) -> Result<StepEvents, Error> {
        let events = StepEvents { update, ..StepEvents::default() };
        let mut step = StepContext { structure, world, events };
        self.sync_bodies(&mut step)?;
        Ok(step.events)
    }

    /// Updates the structure's body, and spawns a fragment for each piece that has broken off.
    fn sync_bodies(&mut self, step: &mut StepContext) -> Result<(), Error> {
        let placement = self.placement(step.structure);
        let changed = self.structure_body.sync_shape(step.structure, step.world, placement)?;
        step.events.changed.extend(changed);
        for piece in std::mem::take(&mut step.events.update.pieces) {
            self.spawn(piece, ParentMotion::at_rest(placement), step)?;
        }
        Ok(())
    }

    fn slump_sand(&mut self, step: &mut StepContext, dt: f32) {
        let voxel_size = step.structure.factory().setup().voxel_size;
        let gravity = step.structure.gravity().max(MIN_SAND_GRAVITY);
        self.sand_travel += f64::from(dt) * (2.0 * gravity * SAND_FALL_CELLS / voxel_size).sqrt();
        while self.sand_travel >= 1.0 {
            self.sand_travel -= 1.0;
            step.structure.slump(&mut step.events.update);
        }
    }

    fn spawn(
        &mut self,
        piece: Piece,
        parent: ParentMotion,
        step: &mut StepContext,
    ) -> Result<&mut Fragment, Error> {
        let (fragment, body) = Fragment::new(piece, step.structure.factory(), parent);
        let id = step.world.add(body)?;
        step.events.added.push(id);
        Ok(self.fragments.entry(id).or_insert(fragment))
    }

    fn despawn(&mut self, id: BodyId, step: &mut StepContext) -> Result<(), Error> {
        self.fragments.remove(&id);
        match step.events.added.iter().position(|&added| added == id) {
            Some(index) => _ = step.events.added.remove(index),
            None => step.events.removed.push(id),
        }
        step.world.remove(id)
    }
}

/// The magnitude of a world's gravity in m/s², which its structure takes as acting along −y.
fn structure_gravity(world: &World) -> f64 {
    let gravity = Vec3::from(world.gravity()).to_f64().length();
    if (gravity / GRAVITY - 1.0).abs() <= EARTH_GRAVITY_TOLERANCE { GRAVITY } else { gravity }
}
