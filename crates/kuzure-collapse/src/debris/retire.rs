//! Removing fragments: those that leave the loaded world, and those that turn back into voxels.

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyRef, Error};
use kuzure_statics::cracking::Voxel;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::Cell;

use super::{DebrisConfig, DebrisSystem, StepContext, body_pose};
use crate::tuning::MAX_LANDING_SEARCH;

impl DebrisSystem {
    /// Drops fragments that have fallen out of the loaded chunks. Turns back into voxels those that
    /// have slept long enough, and the slowest of any beyond the body limit.
    pub(super) fn retire(&mut self, step: &mut StepContext, dt: f32) -> Result<(), Error> {
        let DebrisConfig { rest_time, max_bodies, .. } = self.config;
        let placement = self.placement(step.structure);
        let is_lost = |body: &BodyRef| {
            body.velocity()[1] < 0.0
                && !step.structure.is_loaded(placement.cell_at(body.center_of_mass().into()))
        };
        let (mut lost, mut by_activity) = (Vec::new(), Vec::new());
        for (&id, fragment) in &mut self.fragments {
            let body = step.world.body(id)?;
            fragment.sleep_time = if body.is_asleep() { fragment.sleep_time + dt } else { 0.0 };
            if is_lost(&body) {
                lost.push(id);
            } else if rest_time.is_some() {
                // Sleepers sort first, the oldest ahead, and then the others by speed.
                by_activity.push((Vec3::from(body.velocity()).length() - fragment.sleep_time, id));
            }
        }
        for id in lost {
            let voxels = &self.fragments[&id].piece.voxels;
            step.events.lost.extend(voxels.iter().map(|&(_, voxel)| voxel));
            self.despawn(id, step)?;
        }

        by_activity.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut voxels = Vec::new();
        for (_, id) in by_activity {
            let fragment = &self.fragments[&id];
            let has_rested = rest_time.is_some_and(|time| fragment.sleep_time > time);
            if self.fragments.len() > max_bodies || has_rested {
                let pose = body_pose(&step.world.body(id)?);
                voxels.extend(fragment.piece.voxels.iter().map(|&(cell, voxel)| {
                    (placement.cell_at(pose.transform(fragment.placement.centre(cell))), voxel)
                }));
                self.despawn(id, step)?;
            }
        }
        voxels.sort_by_key(|(cell, _)| cell[1]);
        for (cell, voxel) in voxels {
            match land(step.structure, cell, voxel) {
                Some(cell) => step.events.landed.push((cell, voxel)),
                None => step.events.lost.push(voxel),
            }
        }
        Ok(())
    }
}

/// Puts a voxel in the nearest empty, supported cell of its column, so that rubble never floats.
/// Returns that cell, if there is one.
fn land(structure: &mut LiveStructure, [x, y, z]: Cell, voxel: Voxel) -> Option<Cell> {
    let empty = (y..y + MAX_LANDING_SEARCH).find(|&y| structure.is_air([x, y, z]))?;
    let supported =
        (empty - MAX_LANDING_SEARCH..=empty).rev().find(|&y| !structure.is_air([x, y - 1, z]))?;
    structure.land([x, supported, z], voxel);
    Some([x, supported, z])
}
