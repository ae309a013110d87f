//! Breaking the structure and the fragments under the contact loads of a step.

use std::collections::BTreeMap;

use kuzure_rigid::{BodyId, Error};
use kuzure_statics::cracking::PieceFragments;

use super::fragment::{Fragment, ParentMotion};
use super::impacts::Impact;
use super::{DebrisConfig, DebrisSystem, StepContext};

impl DebrisSystem {
    /// Loads both sides of each contact, and breaks what is overloaded. `budget` limits the work
    /// on the structure.
    pub(super) fn fracture(&mut self, step: &mut StepContext, budget: u64) -> Result<(), Error> {
        let DebrisConfig { min_shard_voxels, max_bodies, .. } = self.config;
        let placement = self.placement(step.structure);
        let mut to_test = self.impacts.total_forces();
        to_test.retain(|id, force| {
            self.fragments.get_mut(id).is_some_and(|fragment| {
                fragment.can_split(min_shard_voxels) && fragment.record_load(*force)
            })
        });
        let loaded = to_test.into_keys().chain(self.structure_body.id);
        let mut loads = self.impacts.loads(step.world, loaded, placement.voxel_size);

        let on_structure = self.structure_body.id.and_then(|id| loads.remove(&id));
        let on_structure = (on_structure.unwrap_or_default().into_iter())
            .map(|(cell, load)| (placement.to_grid(cell), load));
        self.structure_body.apply_loads(step.structure, &on_structure.collect());
        step.structure.solve(budget, &mut step.events.update);

        let (mut broken, mut body_count) = (BTreeMap::new(), self.fragments.len());
        for (id, loads) in loads {
            let Fragment { piece, placement, .. } = &self.fragments[&id];
            let loads: Vec<_> =
                loads.into_iter().map(|(cell, load)| (placement.to_grid(cell), load)).collect();
            if body_count < max_bodies
                && let Some(shards) =
                    piece.shatter(step.structure.factory(), &loads, min_shard_voxels)
            {
                body_count += shards.pieces.len() - 1;
                broken.insert(id, shards);
            }
        }
        self.undo_excess_impulses(&broken, step)?;
        broken.into_iter().try_for_each(|(id, shards)| self.split(id, shards, step))
    }

    fn undo_excess_impulses(
        &self,
        broken: &BTreeMap<BodyId, PieceFragments>,
        step: &mut StepContext,
    ) -> Result<(), Error> {
        let update = &step.events.update;
        let cracked_structure = self.structure_body.id.filter(|_| update.cracked > 0);
        if update.cracked == 0 && broken.is_empty() {
            return Ok(());
        }
        // The fraction of its load that a body carried before it broke.
        let carried = |body: Option<BodyId>| match body {
            Some(_) if body == cracked_structure => 1.0 / update.peak.max(1.0),
            _ => body.and_then(|id| broken.get(&id)).map_or(1.0, |shards| shards.borne),
        };
        let excess = |impact: &Impact| {
            let [a, b] = impact.bodies.map(carried);
            (1.0 - a.min(b)) as f32
        };
        self.saved_velocities.undo_excess(step.world, &self.impacts.points, excess)
    }

    /// Replaces a fragment with its shards. One that has cracked but is still connected keeps its body.
    fn split(
        &mut self,
        id: BodyId,
        shards: PieceFragments,
        step: &mut StepContext,
    ) -> Result<(), Error> {
        let mut pieces = shards.pieces;
        step.events.update.cracked += shards.cracked;
        if let ([piece], Some(fragment)) = (&mut pieces[..], self.fragments.get_mut(&id)) {
            fragment.set_broken_bonds(std::mem::take(&mut piece.cuts));
            return Ok(());
        }
        let parent = ParentMotion::of_body(&step.world.body(id)?, self.fragments[&id].placement);
        self.despawn(id, step)?;
        for piece in pieces {
            self.spawn(piece, parent, step)?.draw_size_factor();
        }
        Ok(())
    }
}
