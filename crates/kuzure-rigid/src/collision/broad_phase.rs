//! The broad phase: which colliders are near enough to be tested.
//!
//! Each collider has a fat AABB. Two colliders are a pair exactly while these overlap, so only a
//! collider that leaves its fat AABB costs anything, and a pair is new exactly when the old ones
//! did not overlap.

use kuzure_core::executor::{ParallelScope, PerWorker};
use kuzure_core::lanes::{Lanes, Scalar, SimdLevel};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::BodyKind;
use kuzure_core::with_lanes;

use crate::dynamics::body::{Bodies, GROUND};
use crate::dynamics::collider::Colliders;
use crate::dynamics::collider::REFITTED;
use kuzure_geometry::tree::AabbTree;

/// A collider and its new fat AABB.
pub(crate) type Refit = (u32, Aabb);

#[derive(Clone, Debug)]
pub(crate) struct BroadPhase {
    /// Each collider's fat AABB. It is empty until the first step after the collider is added.
    pub boxes: Vec<Aabb>,
    /// Static colliders have a tree of their own, since walls and floors would bloat the other.
    static_tree: AabbTree,
    moving_tree: AabbTree,
    found: PerWorker<Vec<[u32; 2]>>,
}

impl BroadPhase {
    pub fn new(has_ground: bool) -> Self {
        let mut ground = Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(f32::MAX));
        ground.max.y = 0.0;
        Self {
            boxes: vec![if has_ground { ground } else { Aabb::EMPTY }],
            static_tree: AabbTree::default(),
            moving_tree: AabbTree::default(),
            found: PerWorker::default(),
        }
    }

    /// Grows the arrays for a new collider.
    pub fn add(&mut self, collider: u32) {
        self.boxes.resize(self.boxes.len().max(collider as usize + 1), Aabb::EMPTY);
    }

    /// Gives a collider its first fat AABB, without finding pairs for it.
    pub fn insert(&mut self, collider: u32, kind: BodyKind, bounds: Aabb) {
        self.boxes[collider as usize] = bounds;
        self.tree(kind).insert(Scalar, collider, &bounds);
    }

    /// Calls `found` with each collider, the ground too, whose fat AABB passes a test. Any box that
    /// contains one that passes must pass too.
    pub fn visit(&self, test: &impl Fn(&Aabb) -> bool, found: &mut impl FnMut(u32)) {
        let ground = &self.boxes[GROUND as usize];
        if *ground != Aabb::EMPTY && test(ground) {
            found(GROUND);
        }
        self.static_tree.visit(test, found);
        self.moving_tree.visit(test, found);
    }

    /// The same for the fat AABBs that overlap a box, which lanes test.
    pub fn search(&self, simd_level: SimdLevel, bounds: &Aabb, found: &mut dyn FnMut(u32)) {
        if self.boxes[GROUND as usize].overlaps(bounds) {
            found(GROUND);
        }
        for tree in [&self.static_tree, &self.moving_tree] {
            with_lanes!(simd_level, lanes => tree.search(lanes, bounds, &mut *found));
        }
    }

    /// Subtracts a vector from every box but the ground's.
    pub fn shift(&mut self, origin: Vec3) {
        for bounds in &mut self.boxes[1..] {
            *bounds = Aabb { min: bounds.min - origin, max: bounds.max - origin };
        }
        self.static_tree.shift(origin);
        self.moving_tree.shift(origin);
    }

    pub fn remove(&mut self, collider: u32, kind: BodyKind) {
        if std::mem::replace(&mut self.boxes[collider as usize], Aabb::EMPTY) != Aabb::EMPTY {
            self.tree(kind).remove(collider);
        }
    }

    /// Gives colliders their new fat AABBs, and returns the wanted pairs that this makes, in no fixed
    /// order. If they are over `limit`, it changes nothing and returns `None`.
    pub fn update(
        &mut self,
        refits: &[Refit],
        bodies: &Bodies,
        colliders: &Colliders,
        is_wanted: &(dyn Fn([u32; 2]) -> bool + Sync),
        (simd_level, limit): (SimdLevel, usize),
        scope: &ParallelScope<'_>,
    ) -> Option<impl Iterator<Item = [u32; 2]> + use<'_>> {
        with_lanes!(simd_level, lanes => self.update_trees(lanes, refits, bodies, colliders));
        self.found.reserve(scope);
        scope.for_ranges(refits.len(), 16, |worker, range| {
            let found = &mut *self.found.get(worker);
            for refit in &refits[range] {
                if found.len() > limit {
                    return;
                }
                with_lanes!(simd_level, lanes => self.find_pairs(lanes, refit, bodies, colliders, is_wanted, found));
            }
        });
        if self.found.iter_mut().map(|found| found.len()).sum::<usize>() > limit {
            self.found = PerWorker::default();
            self.restore_trees(refits, bodies, colliders);
            return None;
        }
        for &(collider, bounds) in refits {
            self.boxes[collider as usize] = bounds;
        }
        Some(self.found.iter_mut().flat_map(|found| found.drain(..)))
    }

    /// Undoes [`BroadPhase::update_trees`].
    fn restore_trees(&mut self, refits: &[Refit], bodies: &Bodies, colliders: &Colliders) {
        for &(collider, _) in refits {
            let before = self.boxes[collider as usize];
            let tree = self.tree(bodies.kinds[colliders.owners[collider as usize] as usize]);
            if before == Aabb::EMPTY {
                tree.remove(collider);
            } else {
                tree.update(Scalar, collider, &before);
            }
        }
        self.refit_trees();
    }

    #[inline(always)]
    fn refit_trees(&mut self) {
        self.static_tree.refit();
        self.moving_tree.refit();
    }

    fn tree(&mut self, kind: BodyKind) -> &mut AabbTree {
        if kind == BodyKind::Static { &mut self.static_tree } else { &mut self.moving_tree }
    }

    #[inline(always)]
    fn update_trees<L: Lanes>(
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
        self.refit_trees();
    }

    /// The trees hold the new boxes by now, and `self.boxes` still holds the old ones.
    #[inline(always)]
    fn find_pairs<L: Lanes>(
        &self,
        lanes: L,
        &(collider, bounds): &Refit,
        bodies: &Bodies,
        colliders: &Colliders,
        is_wanted: &dyn Fn([u32; 2]) -> bool,
        found: &mut Vec<[u32; 2]>,
    ) {
        let (body, before) = (colliders.owners[collider as usize], self.boxes[collider as usize]);
        let is_dynamic = bodies.is_dynamic(body);
        let mut consider = |other: u32| {
            let other_reports_pair =
                (other > collider) & (colliders.flags[other as usize] & REFITTED != 0);
            if !(other_reports_pair | before.overlaps(&self.boxes[other as usize])) {
                let other_body = colliders.owners[other as usize];
                if other_body != body
                    && (is_dynamic || bodies.is_dynamic(other_body))
                    && bodies.may_collide(body, other_body)
                    && is_wanted([collider, other])
                {
                    found.push([collider, other]);
                }
            }
        };
        self.moving_tree.search(lanes, &bounds, &mut consider);
        if is_dynamic {
            self.static_tree.search(lanes, &bounds, &mut consider);
            if bounds.overlaps(&self.boxes[GROUND as usize]) {
                consider(GROUND);
            }
        }
    }
}
