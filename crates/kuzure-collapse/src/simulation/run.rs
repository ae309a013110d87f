//! The stages of a collapse: damage, cracking, and then rigid-body steps or erosion.

use std::io;

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Body, BodyId};
use kuzure_statics::diffusion::Params;
use kuzure_statics::frame::Status;
use kuzure_statics::live::{CrackResolution, Update};
use kuzure_statics::penalty::UNSUPPORTED;
use kuzure_voxel::Cell;

use super::{Collapse, CollapseError, DT, Damage};
use crate::debris::StepEvents;
use crate::erosion::ErosionSchedule;
use crate::tuning::{DEFAULT_MAX_STEPS, MOVING_CLUSTERS, REST_SPEED, REST_STEPS};

impl Collapse<'_> {
    /// Removes the voxels that the damage covers.
    pub fn remove(&mut self, damage: &Damage) {
        self.totals.removed += self.attachments.remove_if(|cell| damage.removes(cell));
        let cells = self.structure.voxels().map(|(cell, _)| cell);
        let hit: Vec<_> = cells.filter(|&cell| damage.removes(cell)).collect();
        hit.into_iter().for_each(|cell| self.remove_voxel(cell));
    }

    /// Cracks the overloaded bonds, and makes a fragment of each piece that detaches.
    pub fn crack(&mut self, progress: &dyn Progress) -> Result<(), CollapseError> {
        let mut update = Update::default();
        self.structure.catch_up(progress, &mut update)?;
        self.release(update)
    }

    /// Gives each fragment its velocity from the blasts.
    pub fn throw_fragments(&mut self, damage: &Damage) -> Result<(), CollapseError> {
        let placement = self.placement();
        for (&id, fragment) in self.debris.fragments() {
            let position = self.world.body(id)?.center_of_mass().into();
            let velocity = damage.blast_velocity(position, fragment.piece.voxels.len(), placement);
            self.world.body_mut(id)?.set_velocity(velocity)?;
        }
        Ok(())
    }

    /// Adds a body that flies toward +x. The collapse lasts until it stops or has passed the model.
    pub fn add_projectile(&mut self, body: Body) -> Result<(), CollapseError> {
        self.projectile = Some(self.world.add(body)?);
        Ok(())
    }

    /// Simulates `steps` steps, or else until everything is at rest. Returns the number of steps.
    pub fn simulate(
        &mut self,
        steps: Option<u64>,
        progress: &dyn Progress,
        mut after_step: impl FnMut(&mut Self) -> io::Result<()>,
    ) -> Result<u64, CollapseError> {
        let max_steps = steps.unwrap_or(DEFAULT_MAX_STEPS);
        if max_steps == 0 {
            self.settle()?;
        }
        let mut steps_at_rest = 0;
        for step in 1..=max_steps {
            self.step()?;
            steps_at_rest = if self.is_at_rest() { steps_at_rest + 1 } else { 0 };
            let is_last = step == max_steps || steps.is_none() && steps_at_rest == REST_STEPS;
            if is_last {
                self.settle()?;
            }
            after_step(self)?;
            report_progress(progress, "collapsing", step as usize, max_steps as usize)?;
            if is_last {
                return Ok(step);
            }
        }
        Ok(0)
    }

    /// Removes all that fails under the diffusion model, and returns the number of steps. The steps
    /// only pace the animation.
    pub fn erode(
        &mut self,
        params: Params,
        steps: Option<u64>,
        progress: &dyn Progress,
        mut after_step: impl FnMut(&mut Self) -> io::Result<()>,
    ) -> Result<u64, CollapseError> {
        let mut schedule =
            ErosionSchedule::new(&self.remains(), params, &self.world, steps, progress)?;
        let last_step = schedule.steps().max(1);
        for step in 1..=last_step {
            for cell in schedule.take_due(step) {
                self.remove_voxel(cell);
                self.totals.penalty += f64::from(UNSUPPORTED) * self.model.voxel_size.powi(3);
            }
            self.changed.extend(self.structure.take_changes());
            after_step(self)?;
            report_progress(progress, "collapsing", step as usize, last_step as usize)?;
        }
        Ok(schedule.steps())
    }

    fn remove_voxel(&mut self, cell: Cell) {
        if self.structure.set(cell, None).is_some() {
            self.totals.removed += 1 + self.attachments.remove_supported_by(cell);
        }
    }

    fn step(&mut self) -> Result<(), CollapseError> {
        self.structure.set_resolution(CrackResolution {
            max_voxels: MOVING_CLUSTERS,
            clusters: MOVING_CLUSTERS,
            min_cluster_voxels: self.min_shard_voxels,
            ..CrackResolution::default()
        });
        let events = self.debris.step(&mut self.structure, &mut self.world, DT, u64::MAX)?;
        self.record(events)
    }

    /// Brings all sand to rest at once, and breaks what its weight overloads.
    fn settle(&mut self) -> Result<(), CollapseError> {
        let update = self.structure.settle();
        self.release(update)
    }

    fn release(&mut self, update: Update) -> Result<(), CollapseError> {
        let events = self.debris.release(&mut self.structure, &mut self.world, update)?;
        self.record(events)
    }

    fn record(&mut self, mut events: StepEvents) -> Result<(), CollapseError> {
        self.totals.cracked_bonds += events.update.cracked;
        let detached = events.added.iter().flat_map(|id| &self.debris.fragments()[id].piece.voxels);
        let slumped = events.update.moves.iter().map(|&(from, _)| from);
        for cell in detached.map(|&(cell, _)| cell).chain(slumped) {
            self.attachments.mark_fallen(cell);
        }
        self.changed.append(&mut events.changed);
        match self.structure.status() {
            Status::Failed => Err(CollapseError::NotConverged),
            _ => Ok(()),
        }
    }

    /// Whether nothing moves, except perhaps a projectile that has passed the model.
    fn is_at_rest(&self) -> bool {
        let voxel_size = self.model.voxel_size;
        let rest_speed = REST_SPEED * voxel_size.sqrt() as f32;
        let is_slow = |&id: &BodyId| {
            self.world.body(id).is_ok_and(|body| Vec3::from(body.velocity()).length() < rest_speed)
        };
        let width = self.bounds.map_or(0.0, |bounds| bounds.size()[0] as f32 * voxel_size as f32);
        let has_passed =
            |&id: &BodyId| self.world.body(id).is_ok_and(|body| body.position()[0] > width);
        self.structure.is_still()
            && self.projectile.iter().all(|id| is_slow(id) || has_passed(id))
            && self.debris.fragments().keys().all(is_slow)
    }
}
