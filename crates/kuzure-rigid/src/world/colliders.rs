//! Adding and removing a body's colliders, and their pairs.

use kuzure_core::math::Pose;
use kuzure_core::shape::{self, Shape};

use super::World;
use crate::dynamics::body;
use crate::dynamics::body::{Bodies, BuiltBody};
use crate::dynamics::collider::Colliders;
use crate::dynamics::joint::Joints;
use crate::ids::NONE;
use kuzure_geometry::shape::ColliderShape;

impl World {
    /// Puts a body in a slot that has no colliders.
    pub(crate) fn install(
        &mut self,
        body: u32,
        BuiltBody { info, state, parts, is_asleep }: BuiltBody,
    ) {
        let voxels =
            if let Shape::Voxels(voxels) = &info.shape { Some(voxels.clone()) } else { None };
        let mut surfaces = body::part_surfaces(&info.shape).into_iter();
        self.previous.forget(body);
        self.bodies.insert(body, info, state);
        for (convex, pose) in parts {
            let collider = self.add_collider(body, convex, &pose, 0);
            if let Some(surface) = surfaces.next().flatten() {
                self.colliders.set_surface(collider, surface);
            }
        }
        voxels.iter().flat_map(shape::chunks).for_each(|chunk| self.refit_chunk(body, chunk));
        if !(is_asleep && self.settings.sleep) {
            self.wake(body);
        }
    }

    /// Gives a body a new definition, and keeps its id and its joints.
    pub(super) fn reinstall(&mut self, body: u32, built: BuiltBody) {
        self.wake_jointed(body);
        self.remove_parts(body);
        self.bodies.clear(body);
        self.install(body, built);
        // A joint is awake only while it has a dynamic body that is.
        let bodies = &self.bodies;
        self.joints.mark_awake(body, |ends| bodies.has_awake_dynamic(ends));
    }

    pub(super) fn remove_parts(&mut self, body: u32) {
        while self.bodies.infos[body as usize].first_collider != NONE {
            self.remove_collider(self.bodies.infos[body as usize].first_collider);
        }
        let voxel_boxes = &mut self.colliders.voxel_boxes;
        while let Some((&key, _)) =
            voxel_boxes.range((body, [i32::MIN; 3])..=(body, [i32::MAX; 3])).next()
        {
            voxel_boxes.remove(&key);
        }
        self.on_awake_changed();
    }

    /// `pose` is in the frame of the body's shape. The next step finds the collider's contacts.
    pub(super) fn add_collider(
        &mut self,
        body: u32,
        convex: ColliderShape,
        pose: &Pose,
        covered: u8,
    ) -> u32 {
        let (collider, info) = (self.colliders.allocate(), &mut self.bodies.infos[body as usize]);
        self.colliders.insert(collider, body, info, convex, pose, covered);
        self.broad.add(collider);
        self.collider_update.mark_moved(collider);
        collider
    }

    /// Wakes what the collider touched.
    pub(super) fn remove_collider(&mut self, collider: u32) {
        self.wake_touching(collider);
        self.scratch.extend(self.graph.pairs.of(collider));
        self.scratch.drain(..).for_each(|pair| self.graph.remove_pair(pair));
        let body = self.colliders.owners[collider as usize] as usize;
        self.broad.remove(collider, self.bodies.kinds[body]);
        self.colliders.remove(collider, &mut self.bodies.infos[body]);
        self.collider_update.invalidate();
    }

    pub(super) fn may_collide(&self, pair: [u32; 2]) -> bool {
        may_collide(pair, &self.bodies, &self.colliders, &self.joints)
    }

    /// Gives a dynamic body's colliders each pair that they should have and lack. Returns whether any did.
    pub(crate) fn complete_pairs(&mut self, body: u32) -> bool {
        let mut lacking = Vec::new();
        for collider in self.colliders.list(self.bodies.infos[body as usize].first_collider) {
            let pairs = &self.graph.pairs;
            let has = |other| {
                pairs.of(collider).any(|pair| pairs.all[pair as usize].colliders.contains(&other))
            };
            let bounds = self.broad.boxes[collider as usize];
            self.broad.search(self.simd_level, &bounds, &mut |other| {
                if self.may_collide([collider, other]) && !has(other) {
                    lacking.push(self.colliders.ordered([collider, other]));
                }
            });
        }
        lacking.iter().for_each(|&pair| self.graph.pairs.insert(pair));
        !lacking.is_empty()
    }

    /// Makes the pairs between a dynamic body and another follow whether the two may collide.
    pub(super) fn refilter_pairs(&mut self, body: u32, other: u32) {
        if self.joints.disables_collision(body, other) {
            let Self { graph, bodies, colliders, scratch: pending, .. } = self;
            let is_other = |collider: u32| colliders.owners[collider as usize] == other;
            let pairs = graph.pairs_of(body, bodies, colliders);
            pending.extend(pairs.filter(|&pair| {
                graph.pairs.all[pair as usize].colliders.into_iter().any(is_other)
            }));
            pending.drain(..).for_each(|pair| graph.remove_pair(pair));
        } else if self.complete_pairs(body) {
            self.bodies.states[body as usize].activity.stale = 1.0;
        }
    }
}

/// Whether two colliders, of which one is dynamic, are of bodies that layers and joints let collide.
#[inline]
pub(super) fn may_collide(
    pair: [u32; 2],
    bodies: &Bodies,
    colliders: &Colliders,
    joints: &Joints,
) -> bool {
    let [a, b] = pair.map(|collider| colliders.owners[collider as usize]);
    let is_disabled = || {
        if bodies.is_dynamic(a) {
            joints.disables_collision(a, b)
        } else {
            joints.disables_collision(b, a)
        }
    };
    a != b && bodies.may_collide(a, b) && (joints.is_empty() || !is_disabled())
}
