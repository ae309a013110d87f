//! Rubble: fragments that lie still in a heap are pinned as static bodies, until they are disturbed.
//!
//! A heap is one island, which sleeps only when all of it is still, and during play never is.
//! Pinning lets a step cost only the part that moves.

use std::collections::BTreeMap;

use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_rigid::{BodyId, BodyKind, Error, World, destruction};
use kuzure_statics::cracking::Load;
use kuzure_voxel::{Cell, Region};

use super::fragment::Pin;
use super::{DebrisSystem, Scene, body_pose};
use crate::tuning;

/// The most that a point within `reach` of a body's origin lies apart in two poses.
fn movement(a: Pose, b: Pose, reach: f32) -> f32 {
    (a.position - b.position).length()
        + 2.0 * reach * (a.rotation.inverse() * b.rotation).v.length()
}

impl DebrisSystem {
    /// Times how long each fragment has lain still, and pins those that do so in a heap.
    pub(super) fn settle_rubble(&mut self, scene: &mut Scene, dt: f32) -> Result<(), Error> {
        // For each fragment that is pressed: whether by another fragment, and whether by the host.
        let mut pressed = BTreeMap::<_, [bool; 2]>::new();
        for [own, other] in self.impacts.steady_forces.keys().flat_map(|&[a, b]| [[a, b], [b, a]]) {
            if let Some(by) = own.map(|own| pressed.entry(own).or_default())
                && let Some(other) = other.filter(|_| other != self.structure_body.id)
            {
                by[usize::from(!self.fragments.contains_key(&other))] = true;
            }
        }
        let (mut still, mut vacated) = (Vec::new(), Vec::new());
        for (&id, fragment) in &mut self.fragments {
            let (body, size) = (scene.world.body(id)?, fragment.placement.voxel_size);
            let (pose, reach) = (
                body_pose(&body),
                2.0 * (Vec3::from(body.center_of_mass()) - body.position().into()).length(),
            );
            fragment.rest_time += dt;
            if matches!(fragment.pin, Pin::Pinned(_)) || body.is_asleep() {
                continue;
            }
            let moved = movement(fragment.rest_pose, pose, reach) / size;
            if moved > tuning::TREMBLING_MOVEMENT {
                if let Pin::Freed = std::mem::replace(&mut fragment.pin, Pin::Free) {
                    vacated.push(id);
                }
                (fragment.rest_pose, fragment.rest_time) = (pose, 0.0);
            } else if let Some(&[is_in_heap, false]) = pressed.get(&id) {
                let is_slow =
                    Vec3::from(body.velocity()).length() < tuning::STILL_SPEED * size.sqrt();
                let wait = if is_in_heap && is_slow && moved <= tuning::STILL_MOVEMENT {
                    tuning::PINNING_TIME
                } else {
                    tuning::TREMBLING_TIME
                };
                let is_small = fragment.piece.len() <= tuning::MAX_RUBBLE_VOXELS;
                still.extend((fragment.rest_time > wait && is_small).then_some(id));
            }
        }
        for id in still {
            if self.config.rest_time.is_some() && !self.has_joints(id) {
                self.pin(id, scene)?;
            }
        }
        vacated.into_iter().try_for_each(|id| self.free_rubble_on(id, scene.world))?;
        self.free_struck_rubble(scene.world)
    }

    fn pin(&mut self, id: BodyId, scene: &mut Scene) -> Result<(), Error> {
        let grid = self.structure_grid(scene.structure);
        let pressure = self
            .structure_body
            .id
            .iter()
            .flat_map(|&ruin| self.impacts.loads_from(ruin, grid, Some(id)));
        let weight = pressure.map(|(cell, steady, _)| (cell, steady)).collect();
        self.fragments.entry(id).and_modify(|fragment| fragment.pin = Pin::Pinned(weight));
        self.set_kind(id, BodyKind::Static, scene.world)
    }

    fn set_kind(&mut self, id: BodyId, kind: BodyKind, world: &mut World) -> Result<(), Error> {
        self.events.update.work +=
            tuning::BODY_WORK + tuning::BODY_VOXEL_WORK * self.fragments[&id].piece.len() as u64;
        world
            .body_mut(id)?
            .redefine(|body| body.kind(kind).velocity([0.0; 3]).angular_velocity([0.0; 3]))
    }

    /// Lets a body move again, if it is pinned rubble.
    pub(super) fn free(&mut self, id: BodyId, world: &mut World) -> Result<(), Error> {
        let Some(fragment) =
            self.fragments.get_mut(&id).filter(|it| matches!(it.pin, Pin::Pinned(_)))
        else {
            return Ok(());
        };
        (fragment.pin, fragment.rest_time) = (Pin::Freed, 0.0);
        self.set_kind(id, BodyKind::Dynamic, world)
    }

    /// What pinned rubble weighs on the structure.
    pub(super) fn rubble_loads(&self) -> impl Iterator<Item = (Cell, Load)> {
        self.fragments
            .values()
            .flat_map(|it| if let Pin::Pinned(loads) = &it.pin { &loads[..] } else { &[] })
            .copied()
    }

    fn has_rubble(&self) -> bool {
        self.fragments.values().any(|fragment| matches!(fragment.pin, Pin::Pinned(_)))
    }

    /// Frees the rubble that may have rested on a body, which is leaving its place.
    pub(super) fn free_rubble_on(&mut self, id: BodyId, world: &mut World) -> Result<(), Error> {
        let margin = tuning::RUBBLE_MARGIN * self.fragments[&id].placement.voxel_size;
        let is_fragment = |other| self.fragments.contains_key(&other);
        let near = destruction::neighbours(world, id, Vec3::unit(1) * margin, margin, is_fragment)?;
        near.into_iter().try_for_each(|other| self.free(other, world))
    }

    /// Frees the rubble beside cells of the structure that have been emptied.
    pub(super) fn free_rubble_at(
        &mut self,
        cells: &[Cell],
        scene: &mut Scene,
    ) -> Result<(), Error> {
        if cells.is_empty() || !self.has_rubble() {
            return Ok(());
        }
        let (grid, mut regions) = (self.structure_grid(scene.structure), BTreeMap::new());
        for &cell in cells.iter().filter(|&&cell| scene.structure.get(cell).is_none()) {
            let region = regions.entry(cell.map(|at| at >> 2)).or_insert(Region::of(cell));
            *region = region.union(Region::of(cell));
        }
        let boxes = regions.into_values().map(|Region { min, max }| {
            let [min, max] =
                [min, max].map(|corner| grid.pose.transform(grid.placement.corner(corner)));
            let half = (max - min).abs() * 0.5
                + Vec3::splat(tuning::RUBBLE_MARGIN * grid.placement.voxel_size);
            Aabb::from_half_extents((min + max) * 0.5, half)
        });
        let near = destruction::bodies_in(scene.world, boxes);
        near.into_iter().try_for_each(|id| self.free(id, scene.world))
    }

    /// Frees the rubble that a body of the host's is about to meet, and is heavy enough to move.
    pub(super) fn free_rubble_ahead(&mut self, world: &mut World, dt: f32) -> Result<(), Error> {
        let is_host = |id| !self.fragments.contains_key(&id);
        let moving = world.bodies().filter(|it| {
            it.kind() != BodyKind::Static && !it.is_asleep() && !it.is_sensor() && is_host(it.id())
        });
        let mut ahead = Vec::new();
        for body in moving.take(if self.has_rubble() { usize::MAX } else { 0 }) {
            let velocity = Vec3::from(body.velocity());
            let mass = if body.kind() == BodyKind::Dynamic { body.mass() } else { f32::MAX };
            let is_moved = |id: BodyId| {
                self.fragments
                    .get(&id)
                    .is_some_and(|it| mass * velocity.length() > tuning::STILL_SPEED * it.mass)
            };
            ahead.extend(destruction::neighbours(world, body.id(), velocity * dt, 0.0, is_moved)?);
        }
        ahead.into_iter().try_for_each(|id| self.free(id, world))
    }

    /// Frees the rubble that took a hard knock in the last step. A fragment that has not left its
    /// place gives none: it is only wedged, and freeing its neighbours would keep the heap awake.
    fn free_struck_rubble(&mut self, world: &mut World) -> Result<(), Error> {
        let has_come = |id: &Option<BodyId>| {
            id.and_then(|id| self.fragments.get(&id)).is_none_or(|it| {
                matches!(it.pin, Pin::Free) && it.rest_time <= tuning::PINNING_TIME
            })
        };
        let ends = self
            .impacts
            .points
            .iter()
            .filter(|impact| impact.bodies.iter().any(has_come))
            .flat_map(|impact| impact.bodies.map(|id| (id, impact.transient_impulse)));
        let is_struck = |&(id, impulse): &(Option<BodyId>, f32)| {
            impulse > 0.0
                && id
                    .and_then(|id| self.fragments.get(&id))
                    .is_some_and(|it| impulse > tuning::FREEING_SPEED * it.mass)
        };
        let struck: Vec<_> = ends.filter(is_struck).filter_map(|(id, _)| id).collect();
        struck.into_iter().try_for_each(|id| self.free(id, world))
    }
}
