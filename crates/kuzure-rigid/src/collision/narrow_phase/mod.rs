//! The narrow phase: new manifolds for the pairs of every flagged collider.

#![allow(unsafe_code)]

mod batch;
mod convex;
mod manifold;

use std::ops::Range;

use kuzure_core::executor::{DisjointSlice, ParallelScope, PerWorker};
use kuzure_core::math::Aabb;
use kuzure_core::with_lanes;
use kuzure_geometry::contact::{MeshContacts, ShapeClass};
use kuzure_geometry::query::SimplexCache;

use batch::{BOXES, CAPSULES, SPHERES};
use crate::dynamics::body::Bodies;
use crate::dynamics::collider::{Colliders, REFITTED};
use crate::dynamics::contact::{ContactGraph, ContactKey, Manifold, Pair, Pairs};
use crate::ids::NONE;
use crate::step::StepContext;
use convex::FoundContact;

/// Pairs that are sorted and collided together. Their colliders stay in cache between the passes.
const BATCH: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct NarrowPhase {
    workers: PerWorker<WorkerLists>,
    /// Each new contact's key, and the worker and index that hold it.
    order: Vec<(ContactKey, u32, u32)>,
    /// The sleepers that something has touched in this step.
    pub to_wake: Vec<u32>,
}

#[derive(Debug, Default)]
struct WorkerLists {
    /// Box pairs that did not touch before. Most still do not, which a cheap test shows.
    untouched_boxes: Vec<u32>,
    boxes: Vec<u32>,
    capsules: Vec<u32>,
    spheres: Vec<u32>,
    /// As `untouched_boxes`, for the pairs of `convex`.
    untouched_convex: Vec<u32>,
    /// Pairs that are collided one at a time.
    convex: Vec<u32>,
    found: Vec<FoundContact>,
    mesh_contacts: MeshContacts,
    changes: Changes,
}

#[derive(Debug, Default)]
struct Changes {
    began: Vec<(Target, Manifold)>,
    ended: Vec<Target>,
    /// Pairs whose fat AABBs no longer overlap.
    separated: Vec<u32>,
}

/// One manifold of a pair.
#[derive(Clone, Copy, Debug)]
struct Target {
    pair: u32,
    /// The contact that holds it, or [`NONE`].
    contact: u32,
    /// See [`ContactKey`].
    part: u8,
}

#[derive(Clone, Copy)]
struct Kernel<'a> {
    step: &'a StepContext,
    bodies: &'a Bodies,
    colliders: &'a Colliders,
    boxes: &'a [Aabb],
    pairs: &'a Pairs,
    manifolds: DisjointSlice<'a, Manifold>,
    caches: DisjointSlice<'a, SimplexCache>,
}

impl NarrowPhase {
    pub fn update(
        &mut self,
        graph: &mut ContactGraph,
        bodies: &mut Bodies,
        colliders: &Colliders,
        boxes: &[Aabb],
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) {
        debug_assert!(graph.has_one_pair_a_contact());
        if colliders.needs_simplex_caches {
            graph.simplex_caches.resize(graph.pairs.all.len(), SimplexCache::default());
        }
        let pairs = &graph.pairs;
        let kernel = Kernel {
            step,
            bodies,
            colliders,
            boxes,
            pairs,
            manifolds: DisjointSlice::new(&mut graph.manifolds),
            caches: DisjointSlice::new(&mut graph.simplex_caches),
        };
        self.workers.reserve(scope);
        let count = pairs.all.len();
        let batch = count.div_ceil(4 * scope.workers()).clamp(BATCH / 8, BATCH);
        scope.run(count.div_ceil(batch), |worker, task| {
            let worker = &mut *self.workers.get(worker);
            kernel.classify(task * batch..count.min((task + 1) * batch), worker);
            with_lanes!(step.simd_level, lanes => kernel.cull(lanes, &worker.untouched_boxes, &mut worker.boxes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, BOXES>(lanes, &worker.boxes, &mut worker.changes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, SPHERES>(lanes, &worker.spheres, &mut worker.changes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, CAPSULES>(lanes, &worker.capsules, &mut worker.changes));
            with_lanes!(step.simd_level, lanes => kernel.cull(lanes, &worker.untouched_convex, &mut worker.convex));
            kernel.collide_convex(worker);
        });
        self.commit(graph, bodies, &colliders.owners);
    }

    /// Colours depend on the order in which contacts begin, so that order is by their keys.
    fn commit(&mut self, graph: &mut ContactGraph, bodies: &mut Bodies, owners: &[u32]) {
        self.order.clear();
        for (worker, WorkerLists { changes, .. }) in (0..).zip(self.workers.iter_mut()) {
            changes.ended.drain(..).for_each(|ended| graph.end(ended.pair, ended.contact));
            changes.separated.drain(..).for_each(|pair| graph.remove_pair(pair));
            let keys = changes.began.iter().map(|(new, _)| {
                ContactKey::new(graph.pairs.all[new.pair as usize].colliders, new.part)
            });
            self.order.extend(keys.zip(0..).map(|(key, place)| (key, worker, place)));
        }
        self.order.sort_unstable_by_key(|&(key, ..)| key);
        for &(_, worker, place) in &self.order {
            let (new, manifold) = &self.workers.get(worker as usize).changes.began[place as usize];
            let edge = graph.edge(new.pair, new.part, bodies, owners);
            let contact = graph.begin(new.pair, edge, manifold);
            // No force would push a held body out of a static one that was put into it.
            let is_deep = manifold.plane.gaps.iter().any(|&gap| gap < -manifold.arms.slop);
            for body in edge.dynamic_bodies() {
                let hold = &mut bodies.holds[body as usize];
                if is_deep && edge.dynamic != [true; 2] && hold.state.is_held() {
                    hold.release()
                } else {
                    hold.unsettle()
                }
            }
            // Bodies that were added asleep do not wake each other.
            if edge.bodies.into_iter().all(|body| bodies.has_never_woken(body)) {
                graph.awake.remove(contact as usize);
            } else {
                self.to_wake.extend(edge.dynamic_bodies().filter(|&body| !bodies.is_awake(body)));
            }
        }
        self.workers.iter_mut().for_each(|worker| worker.changes.began.clear());
    }
}

impl Kernel<'_> {
    /// Sorts the awake pairs in a range by the kernel that they need, if any.
    fn classify(&self, range: Range<usize>, worker: &mut WorkerLists) {
        let WorkerLists {
            untouched_boxes,
            boxes,
            capsules,
            spheres,
            untouched_convex,
            convex,
            changes,
            ..
        } = worker;
        [&mut *untouched_boxes, boxes, capsules, spheres, untouched_convex, convex]
            .into_iter()
            .for_each(Vec::clear);
        let Colliders { flags: marks, classes, .. } = self.colliders;
        for index in self.pairs.awake_in(range) {
            let Pair { colliders, contact } = self.pairs.all[index];
            let [a, b] = colliders.map(|collider| collider as usize);
            let list = match marks[a] | marks[b] {
                0 => continue,
                marks if marks & REFITTED != 0 && !self.boxes[a].overlaps(&self.boxes[b]) => {
                    &mut changes.separated
                }
                _ => match [classes[a], classes[b]] {
                    [ShapeClass::Box, ShapeClass::Box] if contact == NONE => &mut *untouched_boxes,
                    [ShapeClass::Box, ShapeClass::Box] => &mut *boxes,
                    [
                        ShapeClass::Box | ShapeClass::Capsule | ShapeClass::Ball,
                        ShapeClass::Ball,
                    ] => &mut *spheres,
                    [ShapeClass::Capsule, ShapeClass::Capsule] if !self.step.planar => {
                        &mut *capsules
                    }
                    _ if contact == NONE => &mut *untouched_convex,
                    _ => &mut *convex,
                },
            };
            list.push(index as u32);
        }
    }

    /// Records the manifold that a target has now, if any.
    #[inline(always)]
    fn record(&self, target: Target, manifold: Option<&Manifold>, changes: &mut Changes) {
        match (target.contact, manifold) {
            (NONE, None) => {}
            (NONE, Some(manifold)) => changes.began.push((target, *manifold)),
            (_, None) => changes.ended.push(target),
            // SAFETY: a manifold belongs to one pair, as `update` asserts, and each pair to one task.
            (contact, Some(manifold)) => unsafe {
                *self.manifolds.get_mut(contact as usize) = *manifold
            },
        }
    }
}
