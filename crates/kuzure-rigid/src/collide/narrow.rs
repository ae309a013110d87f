//! The narrow phase: fresh manifolds for the pairs of every collider that is marked.

#![allow(unsafe_code)]

use std::ops::Range;

use kuzure_core::executor::{DisjointSlice, ParallelScope, PerWorker};
use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Aabb, Real, Vec3};
use kuzure_core::with_lanes;

use super::collider::{Collider, Colliders, REFITTED};
use super::patch::build_manifold;
use crate::body::{Bodies, State};
use crate::contact::{Graph, Manifold, NONE, Pair, Pairs};
use crate::solve::Step;
use kuzure_geometry::contact::{ConvexPair, OpenFaces, RelativePair, ShapeClass, box_box, sphere};
use kuzure_geometry::convex::ConvexShape;

/// Pairs that are sorted and collided together. Their colliders stay in cache between the passes.
const BATCH: usize = 2048;

#[derive(Clone, Debug, Default)]
pub(crate) struct NarrowPhase {
    workers: PerWorker<Worker>,
    /// Each new contact's colliders, and the worker and place that hold it.
    order: Vec<([u32; 2], u32, u32)>,
    /// The sleepers that something has touched in this step.
    pub touched: Vec<u32>,
}

#[derive(Debug, Default)]
struct Worker {
    /// Box pairs that did not touch before. Most still do not, which a cheap test shows.
    doubtful: Vec<u32>,
    boxes: Vec<u32>,
    round: Vec<u32>,
    convex: Vec<u32>,
    changes: Changes,
}

#[derive(Debug, Default)]
struct Changes {
    began: Vec<(u32, Manifold)>,
    ended: Vec<u32>,
    /// Pairs whose boxes in the broad phase have parted.
    parted: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Job<'a> {
    planar: bool,
    states: &'a [State],
    colliders: &'a Colliders,
    boxes: &'a [Aabb],
    pairs: &'a Pairs,
    manifolds: DisjointSlice<'a, Manifold>,
}

impl NarrowPhase {
    pub fn update(
        &mut self,
        graph: &mut Graph,
        (bodies, colliders, boxes): (&Bodies, &Colliders, &[Aabb]),
        (step, scope): (&Step, &ParallelScope<'_>),
    ) {
        // SAFETY: a manifold belongs to one pair, and each pair to one task.
        let manifolds = unsafe { DisjointSlice::new(&mut graph.manifolds) };
        let pairs = &graph.pairs;
        let job =
            Job { planar: step.planar, states: &bodies.states, colliders, boxes, pairs, manifolds };
        self.workers.reserve(scope);
        let count = pairs.all.len();
        let batch = count.div_ceil(4 * scope.workers()).clamp(BATCH / 8, BATCH);
        scope.run(count.div_ceil(batch), |worker, task| {
            let worker = &mut *self.workers.get(worker);
            job.sort(task * batch..count.min((task + 1) * batch), worker);
            with_lanes!(step.path, lanes => job.sift(lanes, &worker.doubtful, &mut worker.boxes));
            with_lanes!(step.path, lanes => job.collide::<_, false>(lanes, &worker.boxes, &mut worker.changes));
            with_lanes!(step.path, lanes => job.collide::<_, true>(lanes, &worker.round, &mut worker.changes));
            worker.convex.iter().for_each(|&pair| job.collide_convex(pair, &mut worker.changes));
        });
        self.commit(graph, bodies, &colliders.owners);
    }

    /// Colours depend on the order in which contacts begin, so that order is by their names.
    fn commit(&mut self, graph: &mut Graph, bodies: &Bodies, owners: &[u32]) {
        self.order.clear();
        for (worker, Worker { changes, .. }) in (0..).zip(self.workers.iter_mut()) {
            changes.ended.drain(..).for_each(|pair| graph.end(pair));
            changes.parted.drain(..).for_each(|pair| graph.forget(pair));
            let names =
                changes.began.iter().map(|(pair, _)| graph.pairs.all[*pair as usize].colliders);
            self.order.extend(names.zip(0..).map(|(name, place)| (name, worker, place)));
        }
        self.order.sort_unstable_by_key(|&([a, b], ..)| u64::from(a) << 32 | u64::from(b));
        for &(_, worker, place) in &self.order {
            let (pair, manifold) = &self.workers.get(worker as usize).changes.began[place as usize];
            let edge = graph.edge(*pair, bodies, owners);
            let contact = graph.begin(*pair, edge, manifold);
            // Bodies that were added asleep do not wake each other.
            if edge.bodies.into_iter().all(|body| bodies.is_dormant(body)) {
                graph.awake.remove(contact as usize);
            } else {
                self.touched.extend(edge.dynamic_bodies().filter(|&body| !bodies.is_awake(body)));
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
    fn new<L: Lanes>(job: &Job<'a>, ids: &[u32]) -> Self {
        let placed = &job.colliders.placed;
        let mut batch =
            Self { pairs: [job.pairs.all[0]; MAX_WIDTH], sides: [[&placed[0]; MAX_WIDTH]; 2] };
        for lane in 0..L::WIDTH {
            batch.pairs[lane] = job.pairs.all[ids[lane.min(ids.len() - 1)] as usize];
            for side in 0..2 {
                batch.sides[side][lane] = &placed[batch.pairs[lane].colliders[side] as usize];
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
            [lanes.gather(|lane| a[lane].place), lanes.gather(|lane| b[lane].place)],
            [lanes.gather(|lane| a[lane].extent), lanes.gather(|lane| b[lane].extent)],
        )
    }
}

impl Job<'_> {
    /// Sorts the awake pairs in a range by the kernel that they need, if any.
    fn sort(&self, range: Range<usize>, worker: &mut Worker) {
        let Worker { doubtful, boxes, round, convex, changes } = worker;
        [&mut *doubtful, boxes, round, convex].into_iter().for_each(Vec::clear);
        let Colliders { marks, classes, .. } = self.colliders;
        for index in self.pairs.awake_in(range) {
            let Pair { colliders, contact } = self.pairs.all[index];
            let [a, b] = colliders.map(|collider| collider as usize);
            let list = match marks[a] | marks[b] {
                0 => continue,
                marks if marks & REFITTED != 0 && !self.boxes[a].overlaps(&self.boxes[b]) => {
                    &mut changes.parted
                }
                _ => match [classes[a], classes[b]] {
                    [ShapeClass::Box, ShapeClass::Box] if contact == NONE => &mut *doubtful,
                    [ShapeClass::Box, ShapeClass::Box] => &mut *boxes,
                    [class, ShapeClass::Ball] if class != ShapeClass::Other => &mut *round,
                    _ => &mut *convex,
                },
            };
            list.push(index as u32);
        }
    }

    /// Adds to `kept` the box pairs that no face separates.
    #[inline(always)]
    fn sift<L: Lanes>(&self, lanes: L, pairs: &[u32], kept: &mut Vec<u32>) {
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
    fn collide<L: Lanes, const ROUND: bool>(&self, lanes: L, pairs: &[u32], changes: &mut Changes) {
        let mut manifolds = [Manifold::EMPTY; MAX_WIDTH];
        for ids in pairs.chunks(L::WIDTH) {
            let batch = Batch::new::<L>(self, ids);
            let mut states = [[&self.states[0]; MAX_WIDTH]; 2];
            for lane in 0..L::WIDTH {
                let Pair { colliders, contact } = batch.pairs[lane];
                manifolds[lane] = match contact {
                    NONE => Manifold::EMPTY,
                    _ => self.manifolds.read(contact as usize, |manifold| *manifold),
                };
                for side in 0..2 {
                    let owner = self.colliders.owners[colliders[side] as usize];
                    states[side][lane] = &self.states[owner as usize];
                }
            }
            let pair = batch.relative(lanes);
            let [a, b] = &batch.sides;
            let a = (lanes.gather(|lane| a[lane].trim), lanes.gather(|lane| states[0][lane].drift));
            let b = (lanes.gather(|lane| b[lane].trim), lanes.gather(|lane| states[1][lane].drift));
            let slop = a.0.slop.simd_min(b.0.slop);
            let old = Manifold::gather(lanes, |lane| &manifolds[lane]);
            let open_faces = batch.open_faces(lanes, &self.colliders.covered);
            let contact_points = if ROUND {
                sphere::collide(&pair, slop, open_faces.as_ref(), self.planar)
            } else {
                box_box::collide(&pair, slop, open_faces.as_ref(), self.planar)
            };
            let touching = L::F::bitmask(contact_points.exists(0));
            if touching != 0 {
                let new = build_manifold(&contact_points, &pair, [a, b], &old);
                lanes.scatter(new.plane, |lane, row| manifolds[lane].plane = row);
                lanes.scatter(new.arms, |lane, row| manifolds[lane].arms = row);
                lanes.scatter(new.spots, |lane, row| manifolds[lane].spots = row);
                lanes.scatter(new.forces, |lane, row| manifolds[lane].forces = row);
            }
            for lane in 0..ids.len() {
                let manifold = (touching >> lane & 1 == 1).then_some(&manifolds[lane]);
                self.record((ids[lane], batch.pairs[lane].contact), manifold, changes);
            }
        }
    }

    fn collide_convex(&self, id: u32, changes: &mut Changes) {
        let Pair { colliders, contact } = self.pairs.all[id as usize];
        let colliders = colliders.map(|collider| collider as usize);
        let [a, b] = colliders.map(|collider| &self.colliders.placed[collider]);
        let pair = RelativePair::new([a.place, b.place], [a.extent, b.extent]);
        let (half_a, half_b) =
            (pair.half_a + Vec3::splat(pair.radius_a), pair.half_b + Vec3::splat(pair.radius_b));
        let manifold = box_box::may_touch(&RelativePair { half_a, half_b, ..pair }).then(|| {
            let old = (contact != NONE).then(|| self.manifolds.read(contact as usize, |old| *old));
            let shapes = [(0, pair.half_a, pair.radius_a), (1, pair.half_b, pair.radius_b)].map(
                |(side, half, radius)| ConvexShape {
                    core: self.colliders.cores[colliders[side]].clone(),
                    half,
                    radius,
                },
            );
            let covered = colliders.map(|collider| self.colliders.covered[collider]);
            let open_faces = (covered != [0; 2]).then(|| covered.map(OpenFaces::new));
            let meeting =
                ConvexPair { pair: &pair, shapes, slop: a.trim.slop.min(b.trim.slop), open_faces };
            let contact_points =
                meeting.collide(old.map(|old| pair.frame.inverse().rotate(old.plane.normal)))?;
            let drift =
                |side: usize| self.states[self.colliders.owners[colliders[side]] as usize].drift;
            Some(build_manifold(
                &contact_points,
                &pair,
                [(a.trim, drift(0)), (b.trim, drift(1))],
                &old.unwrap_or(Manifold::EMPTY),
            ))
        });
        self.record((id, contact), manifold.flatten().as_ref(), changes);
    }

    /// Notes the manifold that a pair has now, if any.
    #[inline(always)]
    fn record(
        &self,
        (pair, contact): (u32, u32),
        manifold: Option<&Manifold>,
        changes: &mut Changes,
    ) {
        match (contact, manifold) {
            (NONE, None) => {}
            (NONE, Some(manifold)) => changes.began.push((pair, *manifold)),
            (_, None) => changes.ended.push(pair),
            (_, Some(manifold)) => self.manifolds.update(contact as usize, |old| *old = *manifold),
        }
    }
}
