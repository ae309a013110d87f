//! Moves the colliders of awake bodies to their poses, and finds those that left their fat AABBs.

#![allow(unsafe_code)]

use kuzure_core::executor::{DisjointSlice, ParallelScope, PerWorker};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::with_lanes;
use kuzure_geometry::contact::{SweptBox, corner_motion};

use super::broad_phase::Refit;
use super::strays::Strays;
use crate::dynamics::body::{Bodies, BodyState};
use crate::dynamics::collider::{Collider, ColliderProperties, Colliders, REFITTED, STALE};
use crate::ids::NONE;
use crate::step::StepContext;
use crate::tuning::{BULLET_THRESHOLD, FAT_AABB_STEPS};
use kuzure_geometry::contact::PackedPose;

#[derive(Clone, Debug, Default)]
pub(crate) struct ColliderUpdate {
    /// The colliders that are updated in this step.
    list: Vec<u32>,
    /// Whether `list` holds just the colliders of the awake bodies.
    current: bool,
    /// Colliders that were added or moved since the last step.
    pub moved: Vec<u32>,
    /// Where those start in `list`.
    first_moved: usize,
    pub strays: Strays,
    found: PerWorker<WorkerOutput>,
    pub refits: Vec<Refit>,
    /// The colliders that are at over half of a bullet's speed, in no fixed order.
    pub bullets: Vec<u32>,
}

#[derive(Debug, Default)]
struct WorkerOutput {
    refits: Vec<Refit>,
    bullets: Vec<u32>,
    any_flagged: bool,
}

#[derive(Clone, Copy)]
struct Kernel<'a> {
    step: &'a StepContext,
    states: &'a [BodyState],
    local: &'a [PackedPose],
    owners: &'a [u32],
    boxes: &'a [Aabb],
    colliders: DisjointSlice<'a, Collider>,
    flags: DisjointSlice<'a, u8>,
}

impl ColliderUpdate {
    /// Notes that the set of awake bodies has changed.
    pub fn invalidate(&mut self) {
        self.current = false;
    }

    /// Has a collider updated in the next step, even if its body is not awake.
    pub fn mark_moved(&mut self, collider: u32) {
        self.moved.push(collider);
        self.invalidate();
    }

    /// The listed colliders whose bodies were not awake.
    pub fn listed_sleepers(&self) -> &[u32] {
        &self.list[self.first_moved..]
    }

    /// Lists the colliders to update, and returns how many there are.
    pub fn list(&mut self, bodies: &Bodies, colliders: &Colliders) -> usize {
        self.strays.forget();
        if !self.current {
            self.current = self.moved.is_empty();
            self.moved.retain(|&collider| {
                let body = colliders.owners[collider as usize];
                body != NONE && !bodies.is_awake(body)
            });
            self.moved.sort_unstable();
            self.moved.dedup();
            self.list.clear();
            for body in bodies.awake.ones() {
                self.list.extend(colliders.list(bodies.infos[body].first_collider));
            }
            self.first_moved = self.list.len();
            self.list.append(&mut self.moved);
        }
        self.list.len()
    }

    /// Updates and flags the listed colliders, and fills `refits`. Returns whether any is flagged.
    pub fn run(
        &mut self,
        bodies: &Bodies,
        colliders: &mut Colliders,
        boxes: &[Aabb],
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) -> bool {
        if cfg!(debug_assertions) {
            for &collider in &self.list {
                let mark = std::mem::replace(&mut colliders.flags[collider as usize], STALE);
                assert_eq!(mark, 0, "a collider is listed twice");
            }
        }
        let (world, flags) =
            (DisjointSlice::new(&mut colliders.world), DisjointSlice::new(&mut colliders.flags));
        let (local, owners) = (&colliders.local[..], &colliders.owners[..]);
        let kernel =
            Kernel { step, states: &bodies.states, local, owners, boxes, colliders: world, flags };
        self.found.reserve(scope);
        scope.for_ranges(self.list.len(), 4 * MAX_WIDTH, |worker, range| {
            let (list, found) = (&self.list[range], &mut *self.found.get(worker));
            with_lanes!(step.simd_level, lanes => kernel.update(lanes, list, found));
        });
        self.refits.clear();
        self.bullets.clear();
        let mut any_flagged = false;
        for found in self.found.iter_mut() {
            self.refits.append(&mut found.refits);
            self.bullets.append(&mut found.bullets);
            any_flagged |= std::mem::take(&mut found.any_flagged);
        }
        any_flagged
    }

    /// Leaves the listed colliders to be updated again in the next step.
    pub fn undo(&mut self, colliders: &mut Colliders) {
        self.clear_flags(colliders);
        self.moved.extend_from_slice(&self.list[self.first_moved..]);
        self.invalidate();
    }

    /// Clears the flags that `run` set.
    pub fn clear_flags(&self, colliders: &mut Colliders) {
        for &collider in &self.list {
            colliders.flags[collider as usize] = 0;
        }
    }
}

impl Kernel<'_> {
    #[inline(always)]
    fn update<L: Lanes>(self, lanes: L, list: &[u32], found: &mut WorkerOutput) {
        let dt = lanes.splat(self.step.dt);
        // A body at rest may fall this far within the step. Each collider of a pair allows for
        // half.
        let fall = lanes.splat(0.5 * self.step.gravity.length() * self.step.dt * self.step.dt);
        for batch in list.chunks(L::WIDTH) {
            let (mut ids, mut states) = ([0; MAX_WIDTH], [&self.states[0]; MAX_WIDTH]);
            for lane in 0..L::WIDTH {
                ids[lane] = batch[lane.min(batch.len() - 1)] as usize;
                states[lane] = &self.states[self.owners[ids[lane]] as usize];
            }
            let body = lanes.gather(|lane| states[lane].pose);
            let velocity = lanes.gather(|lane| states[lane].velocity);
            let activity = lanes.gather(|lane| states[lane].activity);
            let local = lanes.gather(|lane| self.local[ids[lane]]);
            let half = lanes.gather(|lane| self.colliders.get(ids[lane]).swept).half;
            let properties = lanes.gather(|lane| self.colliders.get(ids[lane]).properties);

            let arm = body.rotation.rotate(local.position);
            let pose = PackedPose {
                position: body.position + arm,
                radius: local.radius,
                rotation: body.rotation * local.rotation,
            };
            let turn = pose.rotation.inverse().rotate(velocity.angular) * dt;
            let swept = SweptBox {
                half,
                margin: activity.recycle_distance + fall,
                sweep: velocity.at_point(arm) * dt,
                angular_sweep: corner_motion(turn, half) / turn.length().simd_max(dt.splat(1.0)),
            };
            let properties = ColliderProperties { arm, ..properties };
            // SAFETY: each collider is listed once, as `ColliderUpdate::run` asserts, and so is in
            // one task.
            unsafe {
                lanes.scatter(pose, |lane, row| self.colliders.get_mut(ids[lane]).pose = row);
                lanes.scatter(swept, |lane, row| self.colliders.get_mut(ids[lane]).swept = row);
                lanes.scatter(properties, |lane, row| {
                    self.colliders.get_mut(ids[lane]).properties = row
                });
            }

            let outset = Vec3::splat(pose.radius + swept.margin + swept.angular_sweep);
            let reach = pose.rotation.matrix().abs() * half + outset;
            let required = RequiredBounds {
                centre: pose.position,
                stale: activity.stale,
                reach,
                fat_margin: properties.fat_margin,
            };
            let mut all_required = [RequiredBounds::default(); MAX_WIDTH];
            lanes.scatter(required, |lane, row| all_required[lane] = row);
            for lane in 0..batch.len() {
                self.set_flags(ids[lane], &all_required[lane], found);
            }
            let far = activity.recycle_distance.times(0.5 * BULLET_THRESHOLD);
            let fast = L::F::bitmask(swept.sweep.dot(swept.sweep).simd_gt(far * far));
            if fast != 0 {
                found.bullets.extend(
                    (0..batch.len()).filter(|lane| fast >> lane & 1 == 1).map(|lane| batch[lane]),
                );
            }
        }
    }

    #[inline(always)]
    fn set_flags(self, collider: usize, required: &RequiredBounds, found: &mut WorkerOutput) {
        let sweep = self.colliders.get(collider).swept.sweep;
        let swept = |reach: Vec3, sweep: Vec3| Aabb {
            min: required.centre - reach + sweep.min(Vec3::ZERO),
            max: required.centre + reach + sweep.max(Vec3::ZERO),
        };
        let mut flags = if required.stale > 0.0 { STALE } else { 0 };
        let (current, fat) = (
            &self.boxes[collider],
            swept(required.reach + Vec3::splat(required.fat_margin), sweep * FAT_AABB_STEPS),
        );
        // A fat AABB that was made for more speed than is left would keep needless pairs.
        let too_large = (current.size() - fat.size()).max_element() > 4.0 * required.fat_margin;
        if too_large || !current.contains(&swept(required.reach, sweep)) {
            found.refits.push((collider as u32, fat));
            flags = STALE | REFITTED;
        }
        found.any_flagged |= flags != 0;
        // SAFETY: as in `update`.
        unsafe { *self.flags.get_mut(collider) = flags };
    }
}

kuzure_core::lane_record! {
    /// The bounds that a collider needs in this step.
    struct RequiredBounds {
        centre: Vec3<T>,
        stale: T,
        reach: Vec3<T>,
        fat_margin: T,
    }
}
