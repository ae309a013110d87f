//! The stages of a collapse: damage, cracking, and then rigid-body steps or erosion.

use std::io;

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Body, BodyId};
use kuzure_statics::diffusion::Params;
use kuzure_statics::frame::Status;
use kuzure_statics::live::Update;
use kuzure_statics::penalty::UNSUPPORTED;
use kuzure_voxel::Cell;

use super::{Collapse, CollapseError, DT, Damage};
use crate::debris::StepEvents;
use crate::erosion::ErosionSchedule;
use crate::tuning::{DEFAULT_MAX_STEPS, REST_SPEED, REST_STEPS};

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

    /// Does the damage, with blasts that throw what they break, and cracks what is overloaded.
    pub fn hit(&mut self, damage: &Damage, progress: &dyn Progress) -> Result<(), CollapseError> {
        let placement = self.placement();
        self.remove(&Damage { removals: damage.removals.clone(), blasts: Vec::new() });
        let mut blasts = Vec::new();
        for blast in &damage.blasts {
            self.totals.removed += self.attachments.remove_if(|cell| blast.contains(cell));
            let hit = self.structure.voxels().filter(|&(cell, _)| blast.contains(cell));
            let (anchors, voxels): (Vec<_>, Vec<_>) = hit.partition(|(_, voxel)| voxel.anchor);
            anchors.iter().for_each(|&(cell, _)| self.remove_voxel(cell));
            if !(voxels.is_empty() && anchors.is_empty()) {
                blasts.push(blast.explosion(placement));
                self.debris.make_crater(
                    &mut self.structure,
                    &mut self.world,
                    &voxels,
                    blast.explosion(placement),
                )?;
            }
        }
        self.crack(progress)?;
        Ok(blasts
            .into_iter()
            .try_for_each(|blast| self.debris.push_bodies(&mut self.world, blast))?)
    }

    /// Adds a body that flies toward +x. The collapse lasts until it stops or has passed the model.
    pub fn add_projectile(&mut self, body: Body) -> Result<(), CollapseError> {
        self.projectile = Some(self.world.add(body)?);
        Ok(())
    }

    /// Simulates `steps` steps, or else until everything is at rest after the step `last_cue`.
    /// Returns the number of steps. `cue` is given the steps so far, at first and after each.
    pub fn simulate(
        &mut self,
        (steps, last_cue): (Option<u64>, u64),
        progress: &dyn Progress,
        mut cue: impl FnMut(&mut Self, u64) -> Result<(), CollapseError>,
        mut after_step: impl FnMut(&mut Self) -> io::Result<()>,
    ) -> Result<u64, CollapseError> {
        let max_steps = steps.unwrap_or(last_cue + DEFAULT_MAX_STEPS);
        cue(self, 0)?;
        if max_steps == 0 {
            self.settle()?;
        }
        let mut steps_at_rest = 0;
        for step in 1..=max_steps {
            self.step()?;
            cue(self, step)?;
            steps_at_rest =
                if step > last_cue && self.is_at_rest() { steps_at_rest + 1 } else { 0 };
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
        let events = self.debris.step(&mut self.structure, &mut self.world, DT, u64::MAX)?;
        self.record(events)
    }

    /// Brings all sand to rest at once, and breaks what its weight overloads.
    fn settle(&mut self) -> Result<(), CollapseError> {
        let update = self.structure.settle_at_once();
        self.release(update)
    }

    fn release(&mut self, update: Update) -> Result<(), CollapseError> {
        let events = self.debris.release(&mut self.structure, &mut self.world, update)?;
        self.record(events)
    }

    fn record(&mut self, mut events: StepEvents) -> Result<(), CollapseError> {
        self.totals.cracked_bonds += events.update.cracked;
        self.totals.removed += events.lost.len();
        let detached =
            events.added.iter().flat_map(|id| self.debris.fragments()[id].piece.voxels());
        let slumped = events.update.moves.iter().map(|&(from, _)| from);
        for cell in detached.map(|(cell, _)| cell).chain(slumped) {
            self.attachments.mark_fallen(cell);
        }
        for &(from, to) in &events.update.moves {
            let origin = self.sand_origins.remove(&from).unwrap_or(from);
            self.sand_origins.extend(to.map(|to| (to, origin)));
        }
        if !events.lost.is_empty() {
            self.drop_unheld_attachments(&events);
        }
        self.changed.append(&mut events.changed);
        match self.structure.status() {
            Status::Failed => Err(CollapseError::NotConverged),
            _ => Ok(()),
        }
    }

    /// Removes the blocks that were attached to voxels which have been crushed.
    fn drop_unheld_attachments(&mut self, events: &StepEvents) {
        for &cell in events.changed.iter().filter(|&&cell| self.structure.get(cell).is_none()) {
            self.totals.removed += self.attachments.remove_supported_by(cell);
        }
        let is_held = |cell: Cell| {
            let mut fragments = self.debris.fragments().values();
            self.sand_origins.values().any(|&origin| origin == cell)
                || fragments.any(|it| it.piece.get(cell).is_some())
        };
        let before = self.attachments.fallen_count();
        self.attachments.fallen.retain(|&cell, _| is_held(cell));
        self.totals.removed += before - self.attachments.fallen_count();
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
