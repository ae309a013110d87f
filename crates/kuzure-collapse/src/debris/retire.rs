//! Removing fragments: those that leave the loaded world, come to rest, or are past the body limit.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_core::union_find::UnionFind;
use kuzure_rigid::{BodyId, Error, Filter, Shape};
use kuzure_statics::cracking::Voxel;
use kuzure_voxel::{Cell, shifted};

use super::fragment::Pin;
use super::landing::{Landing, is_support};
use super::{DebrisSystem, Scene};
use crate::tuning;

impl DebrisSystem {
    pub(super) fn retire(&mut self, scene: &mut Scene, dt: f32) -> Result<(), Error> {
        let (grid, mut lost, mut has_rested) =
            (self.structure_grid(scene.structure), Vec::new(), false);
        // Landings wait for the structure's next loads, so that one survey takes up both.
        let (mut rubble, is_turn) = (Vec::new(), self.load_wait <= dt);
        for (&id, fragment) in &self.fragments {
            let body = scene.world.body(id)?;
            // A heap is tried when one of its pieces has rested long enough, and each second for a while.
            let is_due = |time: f32| {
                is_turn
                    && fragment.rest_time > time
                    && (fragment.rest_time - time) % 1.0 <= tuning::LOAD_INTERVAL + dt
                    && fragment.rest_time < time + tuning::LANDING_WINDOW
            };
            match fragment.pin {
                _ if !self.config.rest_time.is_some_and(is_due) => {}
                Pin::Pinned(_) => rubble.push((body.position()[1], id)),
                _ => has_rested = true,
            }
            if body.velocity()[1] < 0.0
                && !scene.structure.is_loaded(grid.cell_at(body.center_of_mass().into()))
            {
                lost.push(id);
            }
        }
        for id in lost {
            self.events.lost.extend(self.voxels_in_world(id, scene));
            self.despawn(id, scene.world)?;
        }
        let Some(rest_time) = self.config.rest_time else { return Ok(()) };
        rubble.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, id) in rubble {
            self.land_heap(&[id], scene)?;
        }
        if has_rested {
            self.heaps(scene, rest_time)
                .into_iter()
                .try_for_each(|heap| self.land_heap(&heap, scene))?;
        }
        self.keep_to_body_limit(scene)
    }

    fn voxels_in_world(&self, id: BodyId, scene: &Scene) -> Vec<(Vec3, Voxel)> {
        let Some(grid) = self.grid_of(id, scene) else { return Vec::new() };
        self.fragments[&id].piece.voxels().map(|(cell, voxel)| (grid.centre(cell), voxel)).collect()
    }

    /// The groups of touching fragments that have all rested, and that have no joint and touch no
    /// pinned rubble or body of the host's. Each lists the lowest first.
    fn heaps(&self, scene: &Scene, rest_time: f32) -> Vec<Vec<BodyId>> {
        let ids: Vec<_> = self.fragments.keys().copied().collect();
        let (mut sets, unready) = (UnionFind::new(ids.len() + 1), ids.len());
        for (index, (&id, fragment)) in self.fragments.iter().enumerate() {
            if fragment.rest_time <= rest_time
                || !matches!(fragment.pin, Pin::Free)
                || self.has_joints(id)
            {
                sets.union(index, unready);
            }
        }
        for contact in scene.world.contacts() {
            let bodies = contact.bodies().map(|id| id.filter(|_| id != self.structure_body.id));
            if let [Some(a), Some(b)] =
                bodies.map(|id| Some(ids.binary_search(&id?).unwrap_or(unready)))
            {
                sets.union(a, b);
            }
        }
        let mut heaps = BTreeMap::<_, Vec<_>>::new();
        ids.iter()
            .enumerate()
            .for_each(|(index, &id)| heaps.entry(sets.find(index)).or_default().push(id));
        heaps.remove(&sets.find(unready));
        let height =
            |&id: &BodyId| scene.world.body(id).map_or(0.0, |body| body.center_of_mass()[1]);
        heaps.values_mut().for_each(|heap| heap.sort_by(|a, b| height(a).total_cmp(&height(b))));
        heaps.into_values().collect()
    }

    /// Turns a heap back into voxels, if all of it can keep its shape and its place.
    fn land_heap(&mut self, heap: &[BodyId], scene: &mut Scene) -> Result<(), Error> {
        let mut landing = Landing::new(scene.structure, self.structure_grid(scene.structure));
        let size: usize = heap.iter().map(|id| self.fragments[id].piece.len()).sum();
        let fits = |id: &BodyId| {
            self.grid_of(*id, scene)
                .and_then(|from| landing.add(&self.fragments[id].piece, from))
                .is_some()
        };
        if size <= tuning::MAX_LANDING_VOXELS
            && heap.iter().all(fits)
            && self.is_clear(heap, &landing, scene)
        {
            let voxels = landing.voxels;
            voxels.into_iter().for_each(|(cell, voxel)| scene.structure.land(cell, voxel));
            for &id in heap {
                // Its blocks take over whatever rested on it.
                self.fragments.entry(id).and_modify(|fragment| fragment.pin = Pin::Free);
                self.despawn(id, scene.world)?;
            }
        }
        Ok(())
    }

    /// Whether the cells that a heap would take hold no other body. Even pinned rubble would be
    /// pushed out of them when it is next freed, and knock its neighbours free in turn.
    fn is_clear(&self, heap: &[BodyId], landing: &Landing, scene: &Scene) -> bool {
        let grid = self.structure_grid(scene.structure);
        let cube = Shape::cuboid([0.4 * grid.placement.voxel_size; 3]);
        landing.voxels.iter().all(|&(cell, _)| {
            let found = scene.world.overlaps(
                &cube,
                (grid.centre(cell), grid.pose.rotation),
                Filter::default(),
            );
            found.is_ok_and(|found| found.iter().flatten().all(|id| heap.contains(id)))
        })
    }

    /// Removes the fragments that will be missed least: the small, the still and the far.
    fn keep_to_body_limit(&mut self, scene: &mut Scene) -> Result<(), Error> {
        let excess = self.fragments.len().saturating_sub(self.config.max_bodies);
        if excess == 0 {
            return Ok(());
        }
        let mut by_prominence = Vec::new();
        for (&id, fragment) in &self.fragments {
            let (body, len) = (scene.world.body(id)?, fragment.piece.len());
            let distance =
                self.viewpoint.map_or(0.0, |eye| (eye - body.center_of_mass().into()).length());
            let motion = if fragment.rest_time > tuning::PINNING_TIME {
                1.0
            } else {
                tuning::MOVING_PROMINENCE
            };
            if len <= tuning::MAX_EXPENDABLE_VOXELS && !self.has_joints(id) {
                by_prominence
                    .push((len as f32 * motion / (fragment.placement.voxel_size + distance), id));
            }
        }
        by_prominence.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, id) in by_prominence.into_iter().take(excess) {
            let mut voxels = self.voxels_in_world(id, scene);
            voxels.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
            let piece = self.fragments[&id].piece.clone();
            self.despawn(id, scene.world)?;
            for (position, voxel) in voxels {
                // Put back where it broke off, it would only break off again.
                match self.cell_beneath(position, scene)?.filter(|&cell| piece.get(cell).is_none())
                {
                    Some(cell) => scene.structure.land(cell, voxel),
                    None => self.events.lost.push((position, voxel)),
                }
            }
        }
        Ok(())
    }

    /// The free cell on top of the structure or the ground beneath a point, unless a host's body is in the way or any body is in that cell.
    fn cell_beneath(&self, point: Vec3, scene: &Scene) -> Result<Option<Cell>, Error> {
        let grid = self.structure_grid(scene.structure);
        let (up, size) = (Vec3::unit(1), grid.placement.voxel_size);
        let hit = scene.world.cast_ray(
            point,
            -up,
            tuning::MAX_LANDING_SEARCH as f32 * size,
            Filter::default(),
        )?;
        let is_debris = |id| Some(id) == self.structure_body.id || self.fragments.contains_key(&id);
        let floor = hit.filter(|hit| hit.body().is_none_or(is_debris));
        let start = floor.map(|hit| grid.cell_at(Vec3::from(hit.point()) + up * (0.5 * size)));
        let column = |cell, sign| {
            (0..tuning::MAX_LANDING_SEARCH).map(move |steps| shifted(cell, 1, sign * steps))
        };
        let free =
            start.and_then(|cell| column(cell, 1).find(|&cell| scene.structure.is_air(cell)));
        let lowest = free.and_then(|cell| {
            column(cell, -1).find(|&cell| !scene.structure.is_air(shifted(cell, 1, -1)))
        });
        let Some(cell) = lowest.filter(|&cell| is_support(scene.structure, shifted(cell, 1, -1)))
        else {
            return Ok(None);
        };
        let (cube, pose) =
            (Shape::cuboid([0.45 * size; 3]), (grid.centre(cell), grid.pose.rotation));
        Ok(scene.world.overlaps(&cube, pose, Filter::default())?.is_empty().then_some(cell))
    }
}
