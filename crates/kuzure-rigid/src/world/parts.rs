//! Adding and removing the colliders that a body's parts have.

use kuzure_core::math::Pose;
use kuzure_core::shape::{self, Primitive, Shape};

use super::World;
use crate::contact::NONE;

impl World {
    pub(super) fn add_parts(&mut self, body: u32) {
        match self.bodies.infos[body as usize].shape.clone() {
            Shape::Voxels(voxels) => {
                shape::chunks(&voxels).for_each(|chunk| self.refit_chunk(body, chunk))
            }
            other => shape::for_each_primitive(&other, &Pose::IDENTITY, &mut |part, pose| {
                self.add_collider(body, part, &pose, 0);
            }),
        }
    }

    pub(super) fn remove_parts(&mut self, body: u32) {
        while self.bodies.infos[body as usize].collider != NONE {
            self.remove_collider(self.bodies.infos[body as usize].collider);
        }
        let slabs = &mut self.colliders.slabs;
        while let Some((&key, _)) =
            slabs.range((body, [i32::MIN; 3])..=(body, [i32::MAX; 3])).next()
        {
            slabs.remove(&key);
        }
    }

    /// `pose` is in the frame of the body's shape. The next step finds the collider's contacts.
    pub(super) fn add_collider(
        &mut self,
        body: u32,
        part: Primitive,
        pose: &Pose,
        covered: u8,
    ) -> u32 {
        let info = &mut self.bodies.infos[body as usize];
        let collider = self.colliders.insert(body, info, (part, pose), covered);
        self.broad.add(collider);
        self.placer.place_once(collider);
        collider
    }

    /// Wakes what the collider touched.
    pub(super) fn remove_collider(&mut self, collider: u32) {
        self.wake_touching(collider);
        self.pending.extend(self.graph.pairs.of(collider));
        self.pending.drain(..).for_each(|pair| self.graph.forget(pair));
        let body = self.colliders.owners[collider as usize] as usize;
        self.broad.remove(collider, self.bodies.kinds[body]);
        self.colliders.remove(collider, &mut self.bodies.infos[body]);
        self.placer.invalidate();
    }
}
