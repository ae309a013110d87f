//! The narrow phase: new manifolds for the pairs of every flagged collider.

#![allow(unsafe_code)]

mod batch;
mod convex;
mod manifold;
mod route;

use kuzure_core::executor::{DisjointSlice, ParallelScope, PerWorker};
use kuzure_core::math::Aabb;
use kuzure_core::with_lanes;
use kuzure_geometry::contact::MeshContacts;
use kuzure_geometry::query::SimplexCache;

use crate::dynamics::body::Bodies;
use crate::dynamics::collider::Colliders;
use crate::dynamics::contact::{ContactGraph, ContactKey, Manifold, Pairs};
use crate::ids::NONE;
use crate::step::StepContext;
use convex::FoundContact;
use route::{ROUTES, Route, RouteTable};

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
    /// The pairs of the task in hand, by [`Route`].
    routes: [Vec<u32>; ROUTES],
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
    routes: RouteTable,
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
            routes: RouteTable::new(step.planar),
            bodies,
            colliders,
            boxes,
            pairs,
            manifolds: DisjointSlice::new(&mut graph.manifolds),
            caches: DisjointSlice::new(&mut graph.simplex_caches),
        };
        self.workers.reserve(scope);
        let count = pairs.all.len();
        // A pair with a mesh costs many times what others do, so threads need small tasks to end together.
        let least = if scope.workers() > 1 { BATCH / 32 } else { BATCH / 8 };
        let batch = count.div_ceil(8 * scope.workers()).clamp(least, BATCH);
        scope.run(count.div_ceil(batch), |worker, task| {
            let worker = &mut *self.workers.get(worker);
            kernel.classify(task * batch..count.min((task + 1) * batch), &mut worker.routes);
            let WorkerLists { routes, changes, .. } = worker;
            let [untouched_boxes, boxes, capsules, spheres, untouched_convex, convex, separated, _] = routes;
            changes.separated.append(separated);
            with_lanes!(step.simd_level, lanes => kernel.cull(lanes, untouched_boxes, boxes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, { Route::Boxes as u8 }>(lanes, boxes, changes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, { Route::Spheres as u8 }>(lanes, spheres, changes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, { Route::Capsules as u8 }>(lanes, capsules, changes));
            with_lanes!(step.simd_level, lanes => kernel.cull(lanes, untouched_convex, convex));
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
