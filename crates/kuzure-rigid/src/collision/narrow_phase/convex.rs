//! Pairs that have no kernel across lanes. Their points are found one pair at a time,
//! and their manifolds are then built across lanes.

use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Pose, Real, Vec3};
use kuzure_core::shape::BodyKind;
use kuzure_core::{lane_record, with_lanes};
use kuzure_geometry::contact::{
    ContactPoints, ConvexPair, MAX_MESH_MANIFOLDS, OpenFaces, RelativePair,
};
use kuzure_geometry::query::DistanceQuery;
use kuzure_geometry::shape::Core;

use super::batch::Batch;
use super::{Changes, Kernel, Route, Target, WorkerLists};
use crate::dynamics::contact::{Manifold, Pair};
use crate::ids::NONE;
use crate::tuning::SAME_NORMAL_COSINE;

lane_record! {
    struct PackedNormal { normal: Vec3<T>, time: T, gaps: [T; 4] }
}

lane_record! {
    struct PackedPoints { first: Vec3<T>, pad: T, second: Vec3<T>, more_pad: T }
}

/// Contact points, packed for lanes.
#[derive(Clone, Copy, Debug)]
pub(super) struct FoundContact {
    target: Target,
    normal: PackedNormal,
    points: [PackedPoints; 2],
}

impl FoundContact {
    #[inline]
    fn new(
        target: Target,
        &ContactPoints { normal, points: [a, b, c, d], gaps, time }: &ContactPoints<f32>,
    ) -> Self {
        let points = [(a, b), (c, d)].map(|(first, second)| PackedPoints {
            first,
            second,
            ..PackedPoints::default()
        });
        Self { target, normal: PackedNormal { normal, time, gaps }, points }
    }
}

impl Kernel<'_> {
    pub(super) fn collide_convex(&self, worker: &mut WorkerLists) {
        let WorkerLists { routes, found, mesh_contacts, changes, .. } = worker;
        found.clear();
        for &id in &routes[Route::Convex as usize] {
            let Pair { colliders, contact } = self.pairs.all[id as usize];
            let [a, b] = colliders.map(|collider| &self.colliders.world[collider as usize]);
            if let Core::Mesh(mesh) = &self.colliders.cores[colliders[0] as usize] {
                let (pair, turn) = self.mesh_pair(colliders);
                let manifolds =
                    mesh_contacts.collide(mesh, &self.convex_pair(colliders, &pair), turn);
                self.match_mesh_contacts(id, &pair, manifolds, found, changes);
                continue;
            }
            let pair = RelativePair::new([a.pose, b.pose], [a.swept, b.swept]);
            let shapes = self.convex_pair(colliders, &pair);
            let target = Target { pair: id, contact, part: 0 };
            // SAFETY: each pair is in one task.
            match shapes.collide(unsafe { self.caches.get_mut(id as usize) }) {
                Some(points) => found.push(FoundContact::new(target, &points)),
                None => self.record(target, None, changes),
            }
        }
        with_lanes!(self.step.simd_level, lanes => self.build_manifolds(lanes, found, changes));
    }

    /// A mesh and a shape, and the shape's rotation vector over this step in the mesh's frame.
    #[inline]
    fn mesh_pair(&self, colliders: [u32; 2]) -> (RelativePair<f32>, Vec3) {
        let [a, b] = colliders.map(|collider| &self.colliders.world[collider as usize]);
        let owners = colliders.map(|collider| self.colliders.owners[collider as usize] as usize);
        let states = owners.map(|body| &self.bodies.states[body]);
        let [mesh_turn, turn] = states.map(|state| state.velocity.angular * self.step.dt);
        let mut swept = a.swept;
        if self.bodies.kinds[owners[0]] == BodyKind::Static {
            // It never uses its recycle distance, and a wider margin means more triangles.
            swept.margin -= states[0].activity.recycle_distance;
        } else if mesh_turn != Vec3::ZERO {
            // Of a mesh that turns, only the motion near the other shape counts.
            swept.sweep += mesh_turn.cross(b.pose.position - a.pose.position);
            swept.angular_sweep =
                mesh_turn.length().simd_min(1.0) * (b.swept.half.length() + b.pose.radius);
        }
        let pair = RelativePair::new([a.pose, b.pose], [swept, b.swept]);
        (pair, pair.frame.inverse().rotate(turn - mesh_turn))
    }

    #[inline]
    fn convex_pair<'a>(
        &'a self,
        colliders: [u32; 2],
        pair: &'a RelativePair<f32>,
    ) -> ConvexPair<'a> {
        let ([a, b], all) = (colliders.map(|collider| collider as usize), self.colliders);
        let shapes = [
            all.cores[a].convex(pair.half_a, pair.radius_a),
            all.cores[b].convex(pair.half_b, pair.radius_b),
        ];
        let pose = Pose { position: pair.offset, rotation: pair.rotation };
        let covered = [all.covered[a], all.covered[b]];
        ConvexPair {
            query: DistanceQuery::new(shapes, &pose, self.step.simd_level),
            pair,
            slop: all.world[a].properties.slop.simd_min(all.world[b].properties.slop),
            open_faces: (covered != [0; 2]).then(|| covered.map(OpenFaces::new)),
            has_seams: !(self.bodies.is_dynamic(all.owners[a])
                && self.bodies.is_dynamic(all.owners[b])),
        }
    }

    /// Gives each manifold of a mesh the contact that had the nearest normal, for its warm start.
    fn match_mesh_contacts(
        &self,
        id: u32,
        pair: &RelativePair<f32>,
        manifolds: &[ContactPoints<f32>],
        found: &mut Vec<FoundContact>,
        changes: &mut Changes,
    ) {
        let mut contacts = [NONE; MAX_MESH_MANIFOLDS];
        for (contact, part) in self.pairs.parts(id) {
            contacts[usize::from(part)] = contact;
        }
        let target = |part: usize| Target { pair: id, contact: contacts[part], part: part as u8 };
        let (mut is_taken, mut is_matched) =
            ([false; MAX_MESH_MANIFOLDS], [false; MAX_MESH_MANIFOLDS]);
        for (points, is_matched) in manifolds.iter().zip(&mut is_matched) {
            let (normal, mut best) = (pair.frame.rotate(points.normal), (SAME_NORMAL_COSINE, None));
            for part in
                (0..MAX_MESH_MANIFOLDS).filter(|&part| contacts[part] != NONE && !is_taken[part])
            {
                let cosine = self.manifolds.get(contacts[part] as usize).plane.normal.dot(normal);
                if cosine > best.0 {
                    best = (cosine, Some(part));
                }
            }
            if let (_, Some(part)) = best {
                (is_taken[part], *is_matched) = (true, true);
                found.push(FoundContact::new(target(part), points));
            }
        }
        // The rest take contacts that exist first, since beginning and ending one costs more.
        let spare = |exists: bool| {
            (0..MAX_MESH_MANIFOLDS)
                .filter(move |&part| !is_taken[part] && (contacts[part] != NONE) == exists)
        };
        let mut spare = spare(true).chain(spare(false)).map(target);
        let unmatched = manifolds.iter().zip(is_matched).filter(|(_, is_matched)| !is_matched);
        found.extend(
            unmatched
                .zip(&mut spare)
                .map(|((points, _), target)| FoundContact::new(target, points)),
        );
        spare.for_each(|target| self.record(target, None, changes));
    }

    #[inline(always)]
    fn build_manifolds<L: Lanes>(&self, lanes: L, found: &[FoundContact], changes: &mut Changes) {
        let mut manifolds = [Manifold::EMPTY; MAX_WIDTH];
        for found in found.chunks(L::WIDTH) {
            let of = |lane: usize| &found[lane.min(found.len() - 1)];
            let batch = Batch::new::<L>(self, found.len(), |lane| found[lane].target.pair);
            self.load_manifolds::<L>(|lane| of(lane).target.contact, &mut manifolds);
            let PackedNormal { normal, time, gaps } = lanes.gather(|lane| of(lane).normal);
            let (ab, cd) =
                (lanes.gather(|lane| of(lane).points[0]), lanes.gather(|lane| of(lane).points[1]));
            let points = ContactPoints {
                normal,
                points: [ab.first, ab.second, cd.first, cd.second],
                gaps,
                time,
            };
            self.replace_manifolds(lanes, &batch, &batch.relative(lanes), &points, &mut manifolds);
            for (found, manifold) in found.iter().zip(&manifolds) {
                self.record(found.target, Some(manifold), changes);
            }
        }
    }
}
