//! The coupling of an editable structure to a rigid world.
//!
//! A step resolves blows where they land, steps the world, and then lets the pieces and the
//! structure answer the contact forces, within a budget.

mod blow;
mod config;
mod crumble;
mod crush;
mod edit;
mod events;
mod excess_impulse;
mod explosion;
mod fracture;
mod fragment;
mod impacts;
mod joints;
mod landing;
mod retire;
mod rubble;
mod saved;
mod structure_body;

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, Error, World, destruction};
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::lattice::Lattice;
use kuzure_statics::live::{LiveStructure, SurveyBudget, Update};
use kuzure_voxel::GridPlacement;

pub use config::DebrisConfig;
pub use events::StepEvents;
pub use explosion::Explosion;
pub use fragment::{Fragment, body_pose};
pub use saved::{SavedDebris, SavedStep};

use crate::tuning;
use excess_impulse::SavedVelocities;
use fragment::MovingGrid;
use impacts::Impacts;
use structure_body::StructureBody;

/// What the stages of a step work on.
struct Scene<'a> {
    structure: &'a mut LiveStructure,
    world: &'a mut World,
}

/// Couples a [`LiveStructure`] to a rigid [`World`]. It must always be given the same two.
#[derive(Clone, Debug)]
pub struct DebrisSystem {
    config: DebrisConfig,
    fragments: BTreeMap<BodyId, Fragment>,
    structure_body: StructureBody,
    joints: joints::Attached,
    impacts: Impacts,
    /// The distance in cells that sand is due to move.
    sand_travel: f64,
    /// The work by which the last step overran its budget.
    debt: u64,
    /// Seconds since a cell of the structure last changed.
    quiet_time: f32,
    /// Seconds until the structure is next given the loads of its contacts.
    load_wait: f32,
    /// Where the player looks from.
    viewpoint: Option<Vec3>,
    /// What has happened since the last step ended.
    events: StepEvents,
}

impl DebrisSystem {
    /// A system with no fragments.
    pub fn new(config: DebrisConfig) -> Self {
        let (fragments, structure_body, joints, impacts, events) = Default::default();
        let (sand_travel, debt, quiet_time, load_wait, viewpoint) = Default::default();
        Self {
            config,
            fragments,
            structure_body,
            joints,
            impacts,
            sand_travel,
            debt,
            quiet_time,
            load_wait,
            viewpoint,
            events,
        }
    }

    /// Its settings.
    pub fn config(&self) -> &DebrisConfig {
        &self.config
    }

    /// Every fragment, by its body.
    pub fn fragments(&self) -> &BTreeMap<BodyId, Fragment> {
        &self.fragments
    }

    /// The static body that has the shape of the structure, unless the structure is empty.
    pub fn structure_body(&self) -> Option<BodyId> {
        self.structure_body.id
    }

    /// Where the structure's cells lie in the frame of its body.
    pub fn placement(&self, structure: &LiveStructure) -> GridPlacement {
        let voxel_size = structure.factory().setup().voxel_size as f32;
        GridPlacement { origin: self.config.origin, voxel_size }
    }

    /// Of the fragments beyond the body limit, those far from this point go first.
    pub fn set_viewpoint(&mut self, viewpoint: Option<Vec3>) {
        self.viewpoint = viewpoint;
    }

    /// Steps the world by `dt` seconds, and spends about `budget` units of work on what breaks.
    pub fn step(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        dt: f32,
        budget: u64,
    ) -> Result<StepEvents, Error> {
        structure.set_gravity(structure_gravity(world));
        let scene = &mut Scene { structure, world };
        let allowance = budget - self.debt.min(budget / 2);
        self.catch_up(scene)?;
        if dt == 0.0 {
            self.solve_structure(scene, allowance)?;
        } else {
            self.free_rubble_ahead(scene.world, dt)?;
            self.resolve_blows(scene, dt, allowance / 8)?;
            let velocities = SavedVelocities::of(scene.world);
            destruction::step_with_debris(scene.world, dt, self.fragments.keys().copied())?;
            self.impacts.update(scene.world, dt);
            self.crush_trapped(scene, &velocities)?;
            self.load_wait -= dt;
            self.fracture(scene, &velocities, allowance)?;
            self.slump_sand(scene.structure, dt);
            self.settle_rubble(scene, dt)?;
            self.retire(scene, dt)?;
            self.sync_structure_body(scene)?;
        }
        self.debt = self.events.update.work.saturating_sub(allowance);
        self.quiet_time = if self.events.changed.is_empty() { self.quiet_time + dt } else { 0.0 };
        Ok(std::mem::take(&mut self.events))
    }

    /// Makes bodies of the pieces in the `update` of a solve that ran outside [`DebrisSystem::step`].
    pub fn release(
        &mut self,
        structure: &mut LiveStructure,
        world: &mut World,
        update: Update,
    ) -> Result<StepEvents, Error> {
        let scene = &mut Scene { structure, world };
        self.events.update = update;
        self.spawn_solved_pieces(scene)?;
        self.sync_structure_body(scene)?;
        Ok(std::mem::take(&mut self.events))
    }

    /// Takes in what the host has done to the structure, the fragments and the joints.
    fn catch_up(&mut self, scene: &mut Scene) -> Result<(), Error> {
        self.structure_body.locate(scene, self.placement(scene.structure));
        self.fragments.retain(|&id, _| scene.world.body(id).is_ok());
        self.attach_new_joints(scene)?;
        self.adopt_edited_fragments(scene)?;
        self.solve_structure(scene, 0)
    }

    /// Solves the structure until the step has spent `allowance`, and spawns what comes off.
    fn solve_structure(&mut self, scene: &mut Scene, allowance: u64) -> Result<(), Error> {
        let pieces = self.survey(scene.structure, allowance);
        self.spawn_from_structure(pieces, scene)
    }

    fn survey(&mut self, structure: &mut LiveStructure, allowance: u64) -> Vec<Lattice> {
        let update = &mut self.events.update;
        let work = allowance.saturating_sub(update.work);
        if !structure.falls() {
            structure.solve(work, update);
            return Vec::new();
        }
        // During play, utilisations get only a moment before each change of the loads.
        let is_due = is_small(structure, allowance)
            || self.quiet_time >= tuning::QUIET_TIME
            || self.load_wait > 0.0 && self.load_wait < tuning::REVIEW_TIME;
        let review_work = if self.config.reviews && is_due { work } else { 0 };
        let min_cluster_voxels = self.config.min_shard_voxels;
        structure.survey(SurveyBudget { work, review_work, min_cluster_voxels }, update)
    }

    fn spawn_solved_pieces(&mut self, scene: &mut Scene) -> Result<(), Error> {
        let (joins, grid) =
            (scene.structure.factory().setup().joins, self.structure_grid(scene.structure));
        for piece in std::mem::take(&mut self.events.update.pieces) {
            self.spawn(Lattice::of_piece(joins, &piece), grid, scene)?;
        }
        Ok(())
    }

    fn spawn_from_structure(
        &mut self,
        pieces: Vec<Lattice>,
        scene: &mut Scene,
    ) -> Result<(), Error> {
        let grid = self.structure_grid(scene.structure);
        pieces.into_iter().try_for_each(|piece| self.spawn(piece, grid, scene).map(drop))?;
        self.sync_structure_body(scene)
    }

    fn sync_structure_body(&mut self, scene: &mut Scene) -> Result<(), Error> {
        if let Some(id) = self.structure_body.id {
            self.release_joints(id, |cell| scene.structure.get(cell).is_none(), scene.world)?;
        }
        let changed =
            self.structure_body.sync_shape(scene, self.placement(scene.structure), &self.config)?;
        self.events.update.work += tuning::RESHAPE_WORK * changed.len() as u64;
        self.free_rubble_at(&changed, scene)?;
        self.events.changed.extend(changed);
        Ok(())
    }

    fn structure_grid(&self, structure: &LiveStructure) -> MovingGrid {
        let (placement, pose) = (self.placement(structure), self.structure_body.pose);
        MovingGrid {
            fragment: None,
            placement,
            pose,
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
        }
    }

    /// The grid of the structure's body or of a fragment.
    fn grid_of(&self, id: BodyId, scene: &Scene) -> Option<MovingGrid> {
        match self.fragments.get(&id) {
            Some(fragment) => {
                Some(MovingGrid::of_body(&scene.world.body(id).ok()?, fragment.placement))
            }
            None => {
                (self.structure_body.id == Some(id)).then(|| self.structure_grid(scene.structure))
            }
        }
    }

    fn slump_sand(&mut self, structure: &mut LiveStructure, dt: f32) {
        let voxel_size = structure.factory().setup().voxel_size;
        let gravity = structure.gravity().max(tuning::MIN_SAND_GRAVITY);
        self.sand_travel +=
            f64::from(dt) * (2.0 * gravity * tuning::SAND_FALL_CELLS / voxel_size).sqrt();
        while self.sand_travel >= 1.0 {
            self.sand_travel -= 1.0;
            structure.slump(&mut self.events.update);
        }
    }

    /// Gives a piece a body, which takes over the joints at its voxels.
    fn spawn(
        &mut self,
        piece: Lattice,
        parent: MovingGrid,
        scene: &mut Scene,
    ) -> Result<BodyId, Error> {
        self.events.update.work += tuning::BODY_WORK + tuning::BODY_VOXEL_WORK * piece.len() as u64;
        let (mut fragment, body) =
            Fragment::new(piece, scene.structure.factory(), &self.config, parent);
        let id = scene.world.add(body)?;
        fragment.mass = scene.world.body(id)?.mass();
        if let Some(from) = parent.fragment.or(self.structure_body.id) {
            self.move_joints(from, (id, &fragment.piece), scene.world)?;
        }
        self.events.add(id, parent.fragment);
        self.fragments.insert(id, fragment);
        Ok(id)
    }

    fn despawn(&mut self, id: BodyId, world: &mut World) -> Result<(), Error> {
        self.release_joints(id, |_| true, world)?;
        if !matches!(self.fragments[&id].pin, fragment::Pin::Free) {
            self.free_rubble_on(id, world)?;
        }
        self.fragments.remove(&id);
        self.events.remove(id);
        world.remove(id)
    }
}

/// Whether a step can afford to solve a structure after every change.
fn is_small(structure: &LiveStructure, allowance: u64) -> bool {
    structure.len() as u64 <= allowance / tuning::PROMPT_LOAD_WORK
}

/// The magnitude of a world's gravity in m/s², which its structure takes as acting along −y.
fn structure_gravity(world: &World) -> f64 {
    let gravity = Vec3::from(world.gravity()).to_f64().length();
    if (gravity / GRAVITY - 1.0).abs() <= tuning::EARTH_GRAVITY_TOLERANCE {
        GRAVITY
    } else {
        gravity
    }
}
