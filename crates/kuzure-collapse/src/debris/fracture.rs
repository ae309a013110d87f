//! Breaking the structure and the fragments under the contact and joint forces of a step.

use std::collections::BTreeMap;
use std::sync::Arc;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, Error};
use kuzure_statics::cracking::Load;
use kuzure_statics::lattice::Shattering;
use kuzure_statics::live::IMPACT_TIME;

use super::excess_impulse::SavedVelocities;
use super::fragment::Pin;
use super::impacts::Impact;
use super::{DebrisSystem, Scene, is_small};
use crate::tuning;

impl DebrisSystem {
    /// Loads both sides of each contact, and breaks what is overloaded until the step has spent
    /// `allowance`. The fragments get at most half of what is left, so that they starve no collapse.
    pub(super) fn fracture(
        &mut self,
        scene: &mut Scene,
        velocities: &SavedVelocities,
        allowance: u64,
    ) -> Result<(), Error> {
        let gravity = scene.structure.gravity() as f32;
        self.impacts.limit_steady_forces(|pair| {
            let masses = pair.map(|id| id.and_then(|id| self.fragments.get(&id)).map(|it| it.mass));
            let is_debris =
                |side: usize| masses[side].is_some() || pair[side] == self.structure_body.id;
            let heaviest = masses
                .into_iter()
                .flatten()
                .reduce(f32::max)
                .filter(|_| is_debris(0) && is_debris(1));
            heaviest.map_or(f32::INFINITY, |mass| tuning::MAX_STEADY_WEIGHTS * gravity * mass)
        });
        let half = allowance.saturating_sub(self.events.update.work) / 2;
        let broken = self.shatter_fragments(scene, half);
        self.load_structure(scene, allowance);
        let reserve = self.events.update.work.saturating_add(half / 2);
        let pieces = self.survey(scene.structure, allowance.max(reserve));

        // The fraction of its load that one side of a contact carried before it broke.
        let (placement, peak) = (self.placement(scene.structure), self.events.update.peak.max(1.0));
        let carried =
            |impact: &Impact, side: usize| match impact.bodies[side].zip(impact.cells[side]) {
                Some((id, cell)) if Some(id) == self.structure_body.id => {
                    if scene.structure.get(placement.to_grid(cell)).is_none() {
                        1.0 / peak
                    } else {
                        1.0
                    }
                }
                end => end
                    .and_then(|(id, _)| broken.get(&id))
                    .map_or(1.0, |shattering| shattering.borne),
            };
        if !(pieces.is_empty() && broken.is_empty()) {
            let excess =
                |impact: &Impact| (1.0 - carried(impact, 0).min(carried(impact, 1))) as f32;
            velocities.undo_excess(scene.world, &self.impacts.points, excess)?;
        }
        broken.into_iter().try_for_each(|(id, shattering)| self.split(id, shattering, scene))?;
        self.spawn_from_structure(pieces, scene)
    }

    /// A large structure takes up its loads only now and then, since each change costs a survey.
    fn load_structure(&mut self, scene: &mut Scene, allowance: u64) {
        let (mut steady, mut shock) = (BTreeMap::<_, Load>::new(), BTreeMap::<_, Load>::new());
        if let Some(id) = self.structure_body.id {
            let grid = self.structure_grid(scene.structure);
            for (cell, force, impulse) in self.impacts.loads(id, grid) {
                *steady.entry(cell).or_default() += force;
                *shock.entry(cell).or_default() += impulse;
            }
            for (cell, load) in self.joint_loads(id, grid, scene.world).chain(self.rubble_loads()) {
                *steady.entry(cell).or_default() += load;
            }
        }
        let structure = &scene.structure;
        let is_felt = |&(cell, load): &(_, Load)| {
            let mass =
                structure.get(cell).map_or(f64::INFINITY, |voxel| structure.factory().mass(voxel));
            load.force.length() > tuning::LOAD_TOLERANCE * IMPACT_TIME * structure.gravity() * mass
        };
        let shock = shock.into_iter().filter(is_felt).collect();
        scene.structure.shock(shock);
        if self.load_wait <= 0.0 || is_small(scene.structure, allowance) {
            self.structure_body.apply_loads(scene.structure, &steady);
            scene.structure.release_shock();
        }
        if self.load_wait <= 0.0 {
            self.load_wait = tuning::LOAD_INTERVAL;
        }
    }

    /// Tests the fragments whose loads have risen, the most loaded first, for `allowance` of work.
    fn shatter_fragments(&mut self, scene: &Scene, allowance: u64) -> BTreeMap<BodyId, Shattering> {
        let (min_voxels, mut forces) = (self.config.min_shard_voxels, self.impacts.total_forces());
        for &(body, joint, _) in self.joints.keys() {
            *forces.entry(body).or_default() +=
                scene.world.joint(joint).map_or(0.0, |it| Vec3::from(it.force()).length());
        }
        let mut to_test: Vec<_> = forces.into_iter().collect();
        to_test.retain(|(id, force)| {
            self.fragments.get_mut(id).is_some_and(|it| {
                it.can_split(min_voxels)
                    && !matches!(it.pin, Pin::Pinned(_))
                    && it.needs_test(*force)
            })
        });
        to_test.sort_by(|a, b| b.1.total_cmp(&a.1));

        let (mut broken, mut spent, mut bodies) = (BTreeMap::new(), 0, self.fragments.len());
        for (id, force) in to_test {
            let Some(grid) = self.grid_of(id, scene).filter(|_| spent <= allowance) else { break };
            // At the body limit a large piece still breaks, if small ones may go to make room.
            let is_large = self.fragments[&id].piece.len() > tuning::MAX_EXPENDABLE_VOXELS
                && self.config.rest_time.is_some();
            let room = self.config.max_bodies.saturating_sub(bodies).max(if is_large {
                self.max_chips()
            } else {
                0
            });
            if room == 0 {
                continue;
            }
            let rate = 1.0 / IMPACT_TIME;
            let contacts =
                self.impacts.loads(id, grid).map(|(cell, steady, Load { force, torque })| {
                    (
                        cell,
                        Load {
                            force: steady.force + force * rate,
                            torque: steady.torque + torque * rate,
                        },
                    )
                });
            let loads: Vec<_> = contacts.chain(self.joint_loads(id, grid, scene.world)).collect();
            let Some(fragment) = self.fragments.get_mut(&id) else { continue };
            fragment.survived_load = force;
            let mut work = 0;
            if let Some(shattering) = fragment.piece.shatter(
                scene.structure.factory(),
                &loads,
                (room + 1, min_voxels),
                &mut work,
            ) {
                bodies += shattering.shards.len() - 1;
                spent += tuning::BODY_WORK * shattering.shards.len() as u64
                    + tuning::BODY_VOXEL_WORK * fragment.piece.len() as u64;
                broken.insert(id, shattering);
            }
            spent += work;
            self.events.update.work += work;
        }
        broken
    }

    /// Replaces a fragment with its shards. One that has cracked but is still connected keeps its body.
    fn split(
        &mut self,
        id: BodyId,
        Shattering { mut shards, cracked, .. }: Shattering,
        scene: &mut Scene,
    ) -> Result<(), Error> {
        self.events.update.cracked += cracked;
        if let (1, Some(fragment)) = (shards.len(), self.fragments.get_mut(&id)) {
            (fragment.piece, fragment.survived_load) = (Arc::new(shards.remove(0)), 0.0);
            return Ok(());
        }
        let grid = self.grid_of(id, scene).ok_or(Error::NoSuchBody)?;
        for shard in self.replace(grid, shards, scene)? {
            self.fragments.entry(shard).and_modify(|shard| shard.draw_size_factor());
        }
        Ok(())
    }
}
