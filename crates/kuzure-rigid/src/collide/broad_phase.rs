//! The broad phase: which colliders are near enough to be tested.
//!
//! Each collider has a box with room to move in. Two colliders are a pair exactly while their boxes
//! overlap, so only a collider that leaves its box costs anything, and a pair is new exactly when
//! the old boxes did not overlap.

use kuzure_core::executor::{ParallelScope, PerWorker};
use kuzure_core::lanes::{Lanes, Scalar, SimdLevel};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::BodyKind;
use kuzure_core::with_lanes;

use crate::body::{Bodies, GROUND};
use crate::collide::{Colliders, REFITTED};
use kuzure_geometry::tree::AabbTree;

/// A collider, and the box that it needs from now on.
pub(crate) type Refit = (u32, Aabb);

#[derive(Clone, Debug)]
pub(crate) struct BroadPhase {
    /// Each collider's box. It is empty until the first step after the collider is added.
    pub boxes: Vec<Aabb>,
    /// Static colliders have a tree of their own, since walls and floors would bloat the other.
    fixed: AabbTree,
    moving: AabbTree,
    found: PerWorker<Vec<[u32; 2]>>,
}

impl BroadPhase {
    pub fn new(has_ground: bool) -> Self {
        let mut ground = Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(f32::MAX));
        ground.max.y = 0.0;
        Self {
            boxes: vec![if has_ground { ground } else { Aabb::EMPTY }],
            fixed: AabbTree::default(),
            moving: AabbTree::default(),
            found: PerWorker::default(),
        }
    }

    /// Makes room for a new collider.
    pub fn add(&mut self, collider: u32) {
        self.boxes.resize(self.boxes.len().max(collider as usize + 1), Aabb::EMPTY);
    }

    /// Gives a collider that has no box one, and finds no pairs for it.
    pub fn seat(&mut self, collider: u32, kind: BodyKind, bounds: Aabb) {
        self.boxes[collider as usize] = bounds;
        self.tree(kind).insert(Scalar, collider, &bounds);
    }

    /// Calls `found` with each collider, the ground too, whose box passes a test, as must any box around it.
    pub fn visit(&self, test: &impl Fn(&Aabb) -> bool, found: &mut impl FnMut(u32)) {
        let ground = &self.boxes[GROUND as usize];
        if *ground != Aabb::EMPTY && test(ground) {
            found(GROUND);
        }
        self.fixed.visit(test, found);
        self.moving.visit(test, found);
    }

    /// Subtracts a vector from every box but the ground's.
    pub fn shift(&mut self, origin: Vec3) {
        for bounds in &mut self.boxes[1..] {
            *bounds = Aabb { min: bounds.min - origin, max: bounds.max - origin };
        }
        self.fixed.shift(origin);
        self.moving.shift(origin);
    }

    pub fn remove(&mut self, collider: u32, kind: BodyKind) {
        if std::mem::replace(&mut self.boxes[collider as usize], Aabb::EMPTY) != Aabb::EMPTY {
            self.tree(kind).remove(collider);
        }
    }

    /// Gives colliders their new boxes, and returns the pairs that this makes, in no fixed order.
    pub fn update(
        &mut self,
        refits: &[Refit],
        (bodies, colliders): (&Bodies, &Colliders),
        (path, scope): (SimdLevel, &ParallelScope<'_>),
    ) -> impl Iterator<Item = [u32; 2]> {
        with_lanes!(path, lanes => self.reseat(lanes, refits, bodies, colliders));
        self.found.reserve(scope);
        scope.for_ranges(refits.len(), 16, |worker, range| {
            let found = &mut *self.found.get(worker);
            for refit in &refits[range] {
                with_lanes!(path, lanes => self.find_pairs(lanes, refit, bodies, colliders, found));
            }
        });
        for &(collider, bounds) in refits {
            self.boxes[collider as usize] = bounds;
        }
        self.found.iter_mut().flat_map(|found| found.drain(..))
    }

    fn tree(&mut self, kind: BodyKind) -> &mut AabbTree {
        if kind == BodyKind::Static { &mut self.fixed } else { &mut self.moving }
    }

    #[inline(always)]
    fn reseat<L: Lanes>(
        &mut self,
        lanes: L,
        refits: &[Refit],
        bodies: &Bodies,
        colliders: &Colliders,
    ) {
        for (collider, bounds) in refits {
            let is_new = self.boxes[*collider as usize] == Aabb::EMPTY;
            let tree = self.tree(bodies.kinds[colliders.owners[*collider as usize] as usize]);
            if is_new {
                tree.insert(lanes, *collider, bounds);
            } else {
                tree.update(lanes, *collider, bounds);
            }
        }
    }

    /// The trees hold the new boxes by now, and `self.boxes` still holds the old ones.
    #[inline(always)]
    fn find_pairs<L: Lanes>(
        &self,
        lanes: L,
        &(collider, bounds): &Refit,
        bodies: &Bodies,
        colliders: &Colliders,
        found: &mut Vec<[u32; 2]>,
    ) {
        let (body, before) = (colliders.owners[collider as usize], self.boxes[collider as usize]);
        let is_dynamic = bodies.is_dynamic(body);
        let mut consider = |other: u32| {
            let finds_us = (other > collider) & (colliders.marks[other as usize] & REFITTED != 0);
            if !(finds_us | before.overlaps(&self.boxes[other as usize])) {
                let other_body = colliders.owners[other as usize];
                if other_body != body && (is_dynamic || bodies.is_dynamic(other_body)) {
                    found.push([collider, other]);
                }
            }
        };
        self.moving.search(lanes, &bounds, &mut consider);
        if is_dynamic {
            self.fixed.search(lanes, &bounds, &mut consider);
            if bounds.overlaps(&self.boxes[GROUND as usize]) {
                consider(GROUND);
            }
        }
    }
}
