//! The stages of the narrow phase that take one pair a lane.

use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Real, Vec3};
use kuzure_geometry::contact::{ContactPoints, OpenFaces, RelativePair, box_box, capsule, sphere};

use super::manifold::build_manifold;
use super::{Changes, Kernel, Route, Target};
use crate::dynamics::collider::Collider;
use crate::dynamics::contact::{Manifold, Pair};
use crate::ids::NONE;

/// One pair a lane. Spare lanes repeat the last pair.
pub(super) struct Batch<'a> {
    pairs: [Pair; MAX_WIDTH],
    sides: [[&'a Collider; MAX_WIDTH]; 2],
}

impl<'a> Batch<'a> {
    #[inline(always)]
    pub fn new<L: Lanes>(kernel: &Kernel<'a>, count: usize, pair: impl Fn(usize) -> u32) -> Self {
        let world = &kernel.colliders.world;
        let mut batch =
            Self { pairs: [kernel.pairs.all[0]; MAX_WIDTH], sides: [[&world[0]; MAX_WIDTH]; 2] };
        for lane in 0..L::WIDTH {
            batch.pairs[lane] = kernel.pairs.all[pair(lane.min(count - 1)) as usize];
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
    pub fn relative<L: Lanes>(&self, lanes: L) -> RelativePair<L::F> {
        let [a, b] = &self.sides;
        RelativePair::new(
            [lanes.gather(|lane| a[lane].pose), lanes.gather(|lane| b[lane].pose)],
            [lanes.gather(|lane| a[lane].swept), lanes.gather(|lane| b[lane].swept)],
        )
    }
}

impl Kernel<'_> {
    /// Adds to `kept` the pairs whose bounding boxes no face separates.
    #[inline(always)]
    pub(super) fn cull<L: Lanes>(&self, lanes: L, pairs: &[u32], kept: &mut Vec<u32>) {
        for ids in pairs.chunks(L::WIDTH) {
            let mut pair = Batch::new::<L>(self, ids.len(), |lane| ids[lane]).relative(lanes);
            pair.half_a += Vec3::splat(pair.radius_a);
            pair.half_b += Vec3::splat(pair.radius_b);
            let mut near = L::F::bitmask(box_box::may_touch(&pair)) & ((1 << ids.len()) - 1);
            while near != 0 {
                kept.push(ids[near.trailing_zeros() as usize]);
                near &= near - 1;
            }
        }
    }

    /// Collides pairs of one [`Route`].
    #[inline(always)]
    pub(super) fn collide<L: Lanes, const ROUTE: u8>(
        &self,
        lanes: L,
        pairs: &[u32],
        changes: &mut Changes,
    ) {
        let mut manifolds = [Manifold::EMPTY; MAX_WIDTH];
        for ids in pairs.chunks(L::WIDTH) {
            let batch = Batch::new::<L>(self, ids.len(), |lane| ids[lane]);
            self.load_manifolds::<L>(|lane| batch.pairs[lane].contact, &mut manifolds);
            let (pair, [a, b]) = (batch.relative(lanes), &batch.sides);
            let slop = lanes
                .gather(|lane| a[lane].properties)
                .slop
                .simd_min(lanes.gather(|lane| b[lane].properties).slop);
            let open_faces = batch.open_faces(lanes, &self.colliders.covered);
            let points = if ROUTE == Route::Boxes as u8 {
                box_box::collide(&pair, slop, open_faces.as_ref(), self.step.planar)
            } else if ROUTE == Route::Capsules as u8 {
                capsule::collide(&pair, slop)
            } else {
                sphere::collide(&pair, slop, open_faces.as_ref(), self.step.planar)
            };
            let touching = L::F::bitmask(points.exists(0));
            if touching != 0 {
                self.replace_manifolds(lanes, &batch, &pair, &points, &mut manifolds);
            }
            for lane in 0..ids.len() {
                let target =
                    Target { pair: ids[lane], contact: batch.pairs[lane].contact, part: 0 };
                self.record(
                    target,
                    (touching >> lane & 1 == 1).then_some(&manifolds[lane]),
                    changes,
                );
            }
        }
    }

    #[inline(always)]
    pub(super) fn load_manifolds<L: Lanes>(
        &self,
        contact: impl Fn(usize) -> u32,
        manifolds: &mut [Manifold; MAX_WIDTH],
    ) {
        for (lane, manifold) in manifolds[..L::WIDTH].iter_mut().enumerate() {
            *manifold = match contact(lane) {
                NONE => Manifold::EMPTY,
                contact => *self.manifolds.get(contact as usize),
            };
        }
    }

    /// Replaces each lane's manifold by that of its new points.
    #[inline(always)]
    pub(super) fn replace_manifolds<L: Lanes>(
        &self,
        lanes: L,
        batch: &Batch<'_>,
        pair: &RelativePair<L::F>,
        points: &ContactPoints<L::F>,
        manifolds: &mut [Manifold; MAX_WIDTH],
    ) {
        let mut states = [[&self.bodies.states[0]; MAX_WIDTH]; 2];
        for lane in 0..L::WIDTH {
            for side in 0..2 {
                let owner = self.colliders.owners[batch.pairs[lane].colliders[side] as usize];
                states[side][lane] = &self.bodies.states[owner as usize];
            }
        }
        let [a, b] = &batch.sides;
        let a =
            (lanes.gather(|lane| a[lane].properties), lanes.gather(|lane| states[0][lane].delta));
        let b =
            (lanes.gather(|lane| b[lane].properties), lanes.gather(|lane| states[1][lane].delta));
        let old = Manifold::gather(lanes, |lane| &manifolds[lane]);
        let new = build_manifold(points, pair, [a, b], &old);
        lanes.scatter(new.plane, |lane, row| manifolds[lane].plane = row);
        lanes.scatter(new.arms, |lane, row| manifolds[lane].arms = row);
        lanes.scatter(new.offsets, |lane, row| manifolds[lane].offsets = row);
        lanes.scatter(new.forces, |lane, row| manifolds[lane].forces = row);
    }
}
