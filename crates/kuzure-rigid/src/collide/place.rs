//! Moving each awake body's colliders to where it is, and finding those that outgrew their box.

#![allow(unsafe_code)]

use std::sync::OnceLock;

use kuzure_core::executor::{DisjointSlice, ParallelScope, PerWorker};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::with_lanes;
use kuzure_geometry::contact::SweptBox;

use super::broad_phase::Refit;
use super::collider::{Collider, Colliders, REFITTED, STALE, Trim};
use crate::body::{Bodies, PackedPose, State};
use crate::contact::NONE;
use crate::solve::Step;
use crate::tuning::{BULLET_DRIFTS, ROOM_STEPS};

#[derive(Clone, Debug, Default)]
pub(crate) struct Placer {
    /// The colliders that are placed in this step.
    list: Vec<u32>,
    /// Whether `list` holds just the colliders of the awake bodies.
    current: bool,
    /// Colliders that were added or moved since the last step.
    pub moved: Vec<u32>,
    /// Where those start in `list`.
    first_moved: usize,
    /// See [`Placer::strays`].
    strays: OnceLock<Vec<(u32, Aabb)>>,
    found: PerWorker<Found>,
    pub refits: Vec<Refit>,
    /// The colliders that are fast enough to make half of a bullet's impact, in no fixed order.
    pub bullets: Vec<u32>,
}

#[derive(Debug, Default)]
struct Found {
    refits: Vec<Refit>,
    bullets: Vec<u32>,
    any_marked: bool,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    step: &'a Step,
    states: &'a [State],
    local: &'a [PackedPose],
    owners: &'a [u32],
    boxes: &'a [Aabb],
    placed: DisjointSlice<'a, Collider>,
    marks: DisjointSlice<'a, u8>,
}

impl Placer {
    /// Notes that the set of awake bodies has changed.
    pub fn invalidate(&mut self) {
        self.current = false;
        self.strays.take();
    }

    /// Has a collider placed in the next step, even if its body is not awake.
    pub fn place_once(&mut self, collider: u32) {
        self.moved.push(collider);
        self.invalidate();
    }

    /// The colliders that may be outside their `boxes`, with the boxes that they have now. They are
    /// found by the first query after a change, so steps do not pay for them.
    pub fn strays(
        &self,
        (bodies, colliders): (&Bodies, &Colliders),
        boxes: &[Aabb],
    ) -> &[(u32, Aabb)] {
        self.strays.get_or_init(|| {
            let awake =
                bodies.awake.ones().flat_map(|body| colliders.chain(bodies.infos[body].collider));
            let moved = self
                .moved
                .iter()
                .copied()
                .filter(|&collider| colliders.owners[collider as usize] != NONE);
            let stray = |collider: u32| {
                let (convex, pose) = colliders.now(collider, &bodies.states);
                Some((collider, convex.bounds(&pose)))
                    .filter(|(_, now)| !boxes[collider as usize].contains(now))
            };
            awake.chain(moved).filter_map(stray).collect()
        })
    }

    /// The listed colliders whose bodies were not awake.
    pub fn placed_once(&self) -> &[u32] {
        &self.list[self.first_moved..]
    }

    /// Lists the colliders to place, and returns how many there are.
    pub fn list(&mut self, bodies: &Bodies, colliders: &Colliders) -> usize {
        self.strays.take();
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
                self.list.extend(colliders.chain(bodies.infos[body].collider));
            }
            self.first_moved = self.list.len();
            self.list.append(&mut self.moved);
        }
        self.list.len()
    }

    /// Places and marks the listed colliders, and fills `refits`. Returns whether any is marked.
    pub fn place(
        &mut self,
        (bodies, colliders): (&Bodies, &mut Colliders),
        boxes: &[Aabb],
        (step, scope): (&Step, &ParallelScope<'_>),
    ) -> bool {
        // SAFETY: each collider is in the list once, and a task touches only its own colliders.
        let (placed, marks) = unsafe {
            (DisjointSlice::new(&mut colliders.placed), DisjointSlice::new(&mut colliders.marks))
        };
        let (local, owners) = (&colliders.local[..], &colliders.owners[..]);
        let job = Job { step, states: &bodies.states, local, owners, boxes, placed, marks };
        self.found.reserve(scope);
        scope.for_ranges(self.list.len(), 4 * MAX_WIDTH, |worker, range| {
            let (list, found) = (&self.list[range], &mut *self.found.get(worker));
            with_lanes!(step.path, lanes => job.place(lanes, list, found));
        });
        self.refits.clear();
        self.bullets.clear();
        let mut any_marked = false;
        for found in self.found.iter_mut() {
            self.refits.append(&mut found.refits);
            self.bullets.append(&mut found.bullets);
            any_marked |= std::mem::take(&mut found.any_marked);
        }
        any_marked
    }

    /// Clears the marks that `place` set.
    pub fn unmark(&self, colliders: &mut Colliders) {
        for &collider in &self.list {
            colliders.marks[collider as usize] = 0;
        }
    }
}

impl Job<'_> {
    #[inline(always)]
    fn place<L: Lanes>(self, lanes: L, list: &[u32], found: &mut Found) {
        let dt = lanes.splat(self.step.dt);
        // A body at rest may fall this far within the step. Each part of a pair allows for half.
        let fall = lanes.splat(0.5 * self.step.gravity.length() * self.step.dt * self.step.dt);
        for batch in list.chunks(L::WIDTH) {
            let (mut ids, mut states) = ([0; MAX_WIDTH], [&self.states[0]; MAX_WIDTH]);
            for lane in 0..L::WIDTH {
                ids[lane] = batch[lane.min(batch.len() - 1)] as usize;
                states[lane] = &self.states[self.owners[ids[lane]] as usize];
            }
            let body = lanes.gather(|lane| states[lane].place);
            let velocity = lanes.gather(|lane| states[lane].velocity);
            let rest = lanes.gather(|lane| states[lane].rest);
            let local = lanes.gather(|lane| self.local[ids[lane]]);
            let half = lanes.gather(|lane| self.placed.read(ids[lane], |part| part.extent)).half;
            let trim = lanes.gather(|lane| self.placed.read(ids[lane], |part| part.trim));

            let arm = body.rotation.rotate(local.position);
            let place = PackedPose {
                position: body.position + arm,
                radius: local.radius,
                rotation: body.rotation * local.rotation,
            };
            let extent = SweptBox {
                half,
                margin: rest.tolerance + fall,
                sweep: velocity.at(arm) * dt,
                angular_sweep: (velocity.angular.length() * dt).simd_min(dt.splat(1.0))
                    * half.length(),
            };
            lanes
                .scatter(place, |lane, row| self.placed.update(ids[lane], |part| part.place = row));
            lanes.scatter(extent, |lane, row| {
                self.placed.update(ids[lane], |part| part.extent = row)
            });
            let trim = Trim { arm, ..trim };
            lanes.scatter(trim, |lane, row| self.placed.update(ids[lane], |part| part.trim = row));

            let outset = Vec3::splat(place.radius + extent.margin + extent.angular_sweep);
            let reach = place.rotation.matrix().abs() * half + outset;
            let need = Need { centre: place.position, stale: rest.stale, reach, room: trim.room };
            let mut needs = [Need::default(); MAX_WIDTH];
            lanes.scatter(need, |lane, row| needs[lane] = row);
            for lane in 0..batch.len() {
                self.mark(ids[lane], &needs[lane], found);
            }
            let far = rest.tolerance.times(0.5 * BULLET_DRIFTS);
            let fast = L::F::bitmask(extent.sweep.dot(extent.sweep).simd_gt(far * far));
            if fast != 0 {
                found.bullets.extend(
                    (0..batch.len()).filter(|lane| fast >> lane & 1 == 1).map(|lane| batch[lane]),
                );
            }
        }
    }

    #[inline(always)]
    fn mark(self, collider: usize, need: &Need, found: &mut Found) {
        let sweep = self.placed.read(collider, |part| part.extent.sweep);
        let swept = |reach: Vec3, sweep: Vec3| Aabb {
            min: need.centre - reach + sweep.min(Vec3::ZERO),
            max: need.centre + reach + sweep.max(Vec3::ZERO),
        };
        let mut marks = if need.stale > 0.0 { STALE } else { 0 };
        let (has, roomy) =
            (&self.boxes[collider], swept(need.reach + Vec3::splat(need.room), sweep * ROOM_STEPS));
        // A box that was made for more speed than is left would keep needless pairs.
        let too_large = (has.size() - roomy.size()).max_element() > 4.0 * need.room;
        if too_large || !has.contains(&swept(need.reach, sweep)) {
            found.refits.push((collider as u32, roomy));
            marks = STALE | REFITTED;
        }
        found.any_marked |= marks != 0;
        self.marks.update(collider, |slot| *slot = marks);
    }
}

kuzure_core::lane_record! {
    /// The box that a part takes up.
    struct Need {
        centre: Vec3<T>,
        stale: T,
        reach: Vec3<T>,
        room: T,
    }
}
