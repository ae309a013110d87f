//! The narrow phase: new manifolds for the pairs of every flagged collider.

#![allow(unsafe_code)]

use std::ops::Range;

use kuzure_core::executor::{DisjointSlice, ParallelScope, PerWorker};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::with_lanes;

use super::manifold::build_manifold;
use crate::dynamics::body::{Bodies, BodyState};
use crate::dynamics::collider::{Collider, Colliders, REFITTED};
use crate::dynamics::contact::{ContactGraph, Manifold, Pair, Pairs};
use crate::ids::NONE;
use crate::step::StepContext;
use kuzure_geometry::contact::{ConvexPair, OpenFaces, RelativePair, ShapeClass, box_box, sphere};
use kuzure_geometry::convex::ConvexShape;

/// Pairs that are sorted and collided together. Their colliders stay in cache between the passes.
const BATCH: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct NarrowPhase {
    workers: PerWorker<WorkerLists>,
    /// Each new contact's colliders, and the worker and index that hold it.
    order: Vec<([u32; 2], u32, u32)>,
    /// The sleepers that something has touched in this step.
    pub to_wake: Vec<u32>,
}

#[derive(Debug, Default)]
struct WorkerLists {
    /// Box pairs that did not touch before. Most still do not, which a cheap test shows.
    untouched_boxes: Vec<u32>,
    boxes: Vec<u32>,
    spheres: Vec<u32>,
    convex: Vec<u32>,
    changes: Changes,
}

#[derive(Debug, Default)]
struct Changes {
    began: Vec<(u32, Manifold)>,
    ended: Vec<u32>,
    /// Pairs whose fat AABBs no longer overlap.
    separated: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Kernel<'a> {
    planar: bool,
    states: &'a [BodyState],
    colliders: &'a Colliders,
    boxes: &'a [Aabb],
    pairs: &'a Pairs,
    manifolds: DisjointSlice<'a, Manifold>,
}

impl NarrowPhase {
    pub fn update(
        &mut self,
        graph: &mut ContactGraph,
        bodies: &Bodies,
        colliders: &Colliders,
        boxes: &[Aabb],
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) {
        debug_assert!(graph.has_one_pair_a_contact());
        let manifolds = DisjointSlice::new(&mut graph.manifolds);
        let pairs = &graph.pairs;
        let kernel = Kernel {
            planar: step.planar,
            states: &bodies.states,
            colliders,
            boxes,
            pairs,
            manifolds,
        };
        self.workers.reserve(scope);
        let count = pairs.all.len();
        let batch = count.div_ceil(4 * scope.workers()).clamp(BATCH / 8, BATCH);
        scope.run(count.div_ceil(batch), |worker, task| {
            let worker = &mut *self.workers.get(worker);
            kernel.classify(task * batch..count.min((task + 1) * batch), worker);
            with_lanes!(step.simd_level, lanes => kernel.cull(lanes, &worker.untouched_boxes, &mut worker.boxes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, false>(lanes, &worker.boxes, &mut worker.changes));
            with_lanes!(step.simd_level, lanes => kernel.collide::<_, true>(lanes, &worker.spheres, &mut worker.changes));
            worker.convex.iter().for_each(|&pair| kernel.collide_convex(pair, &mut worker.changes));
        });
        self.commit(graph, bodies, &colliders.owners);
    }

    /// Colours depend on the order in which contacts begin, so that order is by their keys.
    fn commit(&mut self, graph: &mut ContactGraph, bodies: &Bodies, owners: &[u32]) {
        self.order.clear();
        for (worker, WorkerLists { changes, .. }) in (0..).zip(self.workers.iter_mut()) {
            changes.ended.drain(..).for_each(|pair| graph.end(pair));
            changes.separated.drain(..).for_each(|pair| graph.remove_pair(pair));
            let keys =
                changes.began.iter().map(|(pair, _)| graph.pairs.all[*pair as usize].colliders);
            self.order.extend(keys.zip(0..).map(|(key, place)| (key, worker, place)));
        }
        self.order.sort_unstable_by_key(|&([a, b], ..)| u64::from(a) << 32 | u64::from(b));
        for &(_, worker, place) in &self.order {
            let (pair, manifold) = &self.workers.get(worker as usize).changes.began[place as usize];
            let edge = graph.edge(*pair, bodies, owners);
            let contact = graph.begin(*pair, edge, manifold);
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

/// The colliders of one pair a lane. Spare lanes repeat the last pair.
struct Batch<'a> {
    pairs: [Pair; MAX_WIDTH],
    sides: [[&'a Collider; MAX_WIDTH]; 2],
}

impl<'a> Batch<'a> {
    #[inline(always)]
    fn new<L: Lanes>(kernel: &Kernel<'a>, ids: &[u32]) -> Self {
        let world = &kernel.colliders.world;
        let mut batch =
            Self { pairs: [kernel.pairs.all[0]; MAX_WIDTH], sides: [[&world[0]; MAX_WIDTH]; 2] };
        for lane in 0..L::WIDTH {
            batch.pairs[lane] = kernel.pairs.all[ids[lane.min(ids.len() - 1)] as usize];
            for side in 0..2 {
                batch.sides[side][lane] = &world[batch.pairs[lane].colliders[side] as usize];
            }
        }
        batch
    }

    /// `None` if no face is covered, as in most batches.
    #[inline(always)]
    fn open_faces<L: Lanes>(&self, lanes: L, covered: &[u8]) -> Option<[OpenFaces<L::F>; 2]> {
        let of = |side: usize, lane: usize| covered[self.pairs[lane].colliders[side] as usize];
        if (0..L::WIDTH).all(|lane| of(0, lane) | of(1, lane) == 0) {
            return None;
        }
        Some([
            lanes.gather(|lane| OpenFaces::new(of(0, lane))),
            lanes.gather(|lane| OpenFaces::new(of(1, lane))),
        ])
    }

    #[inline(always)]
    fn relative<L: Lanes>(&self, lanes: L) -> RelativePair<L::F> {
        let [a, b] = &self.sides;
        RelativePair::new(
            [lanes.gather(|lane| a[lane].pose), lanes.gather(|lane| b[lane].pose)],
            [lanes.gather(|lane| a[lane].swept), lanes.gather(|lane| b[lane].swept)],
        )
    }
}

impl Kernel<'_> {
    /// Sorts the awake pairs in a range by the kernel that they need, if any.
    fn classify(&self, range: Range<usize>, worker: &mut WorkerLists) {
        let WorkerLists { untouched_boxes, boxes, spheres, convex, changes } = worker;
        [&mut *untouched_boxes, boxes, spheres, convex].into_iter().for_each(Vec::clear);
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
                    [class, ShapeClass::Ball] if class != ShapeClass::Other => &mut *spheres,
                    _ => &mut *convex,
                },
            };
            list.push(index as u32);
        }
    }

    /// Adds to `kept` the box pairs that no face separates.
    #[inline(always)]
    fn cull<L: Lanes>(&self, lanes: L, pairs: &[u32], kept: &mut Vec<u32>) {
        for ids in pairs.chunks(L::WIDTH) {
            let pair = Batch::new::<L>(self, ids).relative(lanes);
            let mut near = L::F::bitmask(box_box::may_touch(&pair)) & ((1 << ids.len()) - 1);
            while near != 0 {
                kept.push(ids[near.trailing_zeros() as usize]);
                near &= near - 1;
            }
        }
    }

    #[inline(always)]
    fn collide<L: Lanes, const SPHERES: bool>(
        &self,
        lanes: L,
        pairs: &[u32],
        changes: &mut Changes,
    ) {
        let mut manifolds = [Manifold::EMPTY; MAX_WIDTH];
        for ids in pairs.chunks(L::WIDTH) {
            let batch = Batch::new::<L>(self, ids);
            let mut states = [[&self.states[0]; MAX_WIDTH]; 2];
            for lane in 0..L::WIDTH {
                let Pair { colliders, contact } = batch.pairs[lane];
                manifolds[lane] = match contact {
                    NONE => Manifold::EMPTY,
                    _ => *self.manifolds.get(contact as usize),
                };
                for side in 0..2 {
                    let owner = self.colliders.owners[colliders[side] as usize];
                    states[side][lane] = &self.states[owner as usize];
                }
            }
            let pair = batch.relative(lanes);
            let [a, b] = &batch.sides;
            let a = (
                lanes.gather(|lane| a[lane].properties),
                lanes.gather(|lane| states[0][lane].delta),
            );
            let b = (
                lanes.gather(|lane| b[lane].properties),
                lanes.gather(|lane| states[1][lane].delta),
            );
            let slop = a.0.slop.simd_min(b.0.slop);
            let old = Manifold::gather(lanes, |lane| &manifolds[lane]);
            let open_faces = batch.open_faces(lanes, &self.colliders.covered);
            let contact_points = if SPHERES {
                sphere::collide(&pair, slop, open_faces.as_ref(), self.planar)
            } else {
                box_box::collide(&pair, slop, open_faces.as_ref(), self.planar)
            };
            let touching = L::F::bitmask(contact_points.exists(0));
            if touching != 0 {
                let new = build_manifold(&contact_points, &pair, [a, b], &old);
                lanes.scatter(new.plane, |lane, row| manifolds[lane].plane = row);
                lanes.scatter(new.arms, |lane, row| manifolds[lane].arms = row);
                lanes.scatter(new.offsets, |lane, row| manifolds[lane].offsets = row);
                lanes.scatter(new.forces, |lane, row| manifolds[lane].forces = row);
            }
            for lane in 0..ids.len() {
                let manifold = (touching >> lane & 1 == 1).then_some(&manifolds[lane]);
                self.record(ids[lane], batch.pairs[lane].contact, manifold, changes);
            }
        }
    }

    fn collide_convex(&self, id: u32, changes: &mut Changes) {
        let Pair { colliders, contact } = self.pairs.all[id as usize];
        let colliders = colliders.map(|collider| collider as usize);
        let [a, b] = colliders.map(|collider| &self.colliders.world[collider]);
        let pair = RelativePair::new([a.pose, b.pose], [a.swept, b.swept]);
        let (half_a, half_b) =
            (pair.half_a + Vec3::splat(pair.radius_a), pair.half_b + Vec3::splat(pair.radius_b));
        let manifold = box_box::may_touch(&RelativePair { half_a, half_b, ..pair }).then(|| {
            let old = (contact != NONE).then(|| *self.manifolds.get(contact as usize));
            let shapes = [(0, pair.half_a, pair.radius_a), (1, pair.half_b, pair.radius_b)].map(
                |(side, half, radius)| ConvexShape {
                    core: self.colliders.cores[colliders[side]].clone(),
                    half,
                    radius,
                },
            );
            let covered = colliders.map(|collider| self.colliders.covered[collider]);
            let open_faces = (covered != [0; 2]).then(|| covered.map(OpenFaces::new));
            let meeting = ConvexPair {
                pair: &pair,
                shapes,
                slop: a.properties.slop.min(b.properties.slop),
                open_faces,
            };
            let contact_points =
                meeting.collide(old.map(|old| pair.frame.inverse().rotate(old.plane.normal)))?;
            let delta =
                |side: usize| self.states[self.colliders.owners[colliders[side]] as usize].delta;
            Some(build_manifold(
                &contact_points,
                &pair,
                [(a.properties, delta(0)), (b.properties, delta(1))],
                &old.unwrap_or(Manifold::EMPTY),
            ))
        });
        self.record(id, contact, manifold.flatten().as_ref(), changes);
    }

    /// Records the manifold that a pair has now, if any.
    #[inline(always)]
    fn record(&self, pair: u32, contact: u32, manifold: Option<&Manifold>, changes: &mut Changes) {
        match (contact, manifold) {
            (NONE, None) => {}
            (NONE, Some(manifold)) => changes.began.push((pair, *manifold)),
            (_, None) => changes.ended.push(pair),
            // SAFETY: a manifold belongs to one pair, as `update` asserts, and each pair to one task.
            (_, Some(manifold)) => unsafe { *self.manifolds.get_mut(contact as usize) = *manifold },
        }
    }
}
