//! The paths planned so far, and the test of a new flight against them.

use kuzure_core::math::Aabb;

use super::columns::ColumnGrid;
use super::graph::SupportGraph;
use crate::body::PieceBody;
use crate::flight::{FlightPath, FlightState, time_to_fall};
use crate::proximity::{MovingBody, time_above_floor, time_apart, time_spheres_apart};
use crate::scene::{Past, ScaledScene};
use crate::tuning::{GRAVITY, MIN_ADVANCE, TIME_SLICE};

pub(super) struct PlannedPaths<'a> {
    scene: &'a ScaledScene,
    pub graph: SupportGraph<'a>,
    /// The time at which each piece leaves its place. It is infinite until the piece has a path.
    pub liftoffs: Vec<f64>,
    pub past: Past,
    /// For each time slice, the swept bounds of the moving pieces.
    slices: Vec<ColumnGrid>,
}

/// A piece, and the path that is being tested.
#[derive(Clone, Copy)]
struct Mover<'a> {
    body: &'a PieceBody,
    path: &'a FlightPath,
}

/// The time slices that an interval overlaps, each as its index and its part of the interval.
fn slices(
    scene: &ScaledScene,
    from: f64,
    to: f64,
) -> impl Iterator<Item = (usize, f64, f64)> + use<> {
    let length =
        TIME_SLICE * f64::from(time_to_fall(0.0, scene.escape / GRAVITY).unwrap_or(0.0).max(1.0));
    ((from / length) as usize..=(to / length) as usize).map(move |slice| {
        (slice, from.max(slice as f64 * length), to.min((slice + 1) as f64 * length))
    })
}

impl<'a> PlannedPaths<'a> {
    pub fn new(scene: &'a ScaledScene, graph: SupportGraph<'a>) -> Self {
        let count = scene.targets.len();
        let paths = scene
            .targets
            .iter()
            .map(|&target| FlightPath::new(FlightState::at_rest(target)))
            .collect();
        let past = Past {
            paths,
            ends: vec![0.0; count],
            impacts: 0,
            adjusted: 0,
            has_impact_chains: false,
        };
        Self { scene, graph, liftoffs: vec![f64::INFINITY; count], past, slices: Vec::new() }
    }

    /// Gives a piece its path, in place of any that it had.
    pub fn commit(&mut self, piece: usize, path: FlightPath, liftoff: f64, end: f64) {
        let scene = self.scene;
        if self.liftoffs[piece].is_finite() {
            for (slice, from, to) in slices(scene, self.liftoffs[piece], self.past.ends[piece]) {
                let swept = self.past.paths[piece].swept(&scene.bodies[piece], from, to);
                self.slices[slice].remove(piece, swept);
            }
        }
        for (slice, from, to) in slices(scene, liftoff, end) {
            while self.slices.len() <= slice {
                self.slices.push(ColumnGrid::new(2.0 * scene.cell_size, scene.bounds));
            }
            self.slices[slice].insert(piece, path.swept(&scene.bodies[piece], from, to));
        }
        (self.past.paths[piece], self.past.ends[piece], self.liftoffs[piece]) =
            (path, end, liftoff);
    }

    /// Extends a path by free flight until `end`. Returns whether that flight hits nothing.
    pub fn extend_if_clear(&self, piece: usize, path: &mut FlightPath, end: f64) -> bool {
        let body = &self.scene.bodies[piece];
        slices(self.scene, path.last().time, end).all(|(slice, from, to)| {
            path.extend(body, to);
            let (mover, swept) = (Mover { body, path }, path.swept(body, from, to));
            let misses = |other: usize, from: f64, to: f64| {
                other == piece || self.clears_piece(mover, other, from, to)
            };
            let standing = |other: usize| misses(other, from, to.min(self.liftoffs[other]));
            let moving = |other: usize| misses(other, from, to.min(self.past.ends[other]));
            self.clears_floor(mover, &swept, from, to)
                && (!swept.overlaps(&self.scene.bounds) || self.graph.tree.all(&swept, standing))
                && self.slices.get(slice).is_none_or(|grid| grid.all(&swept, moving))
        })
    }

    fn clears_floor(&self, Mover { body, path }: Mover, swept: &Aabb, from: f64, to: f64) -> bool {
        let margin = -self.scene.allowed_overlap;
        swept.min.y > margin
            || advance_conservatively(from, to, |time| {
                time_above_floor(MovingBody::new(body, &path.at(body, time)), margin).into()
            })
    }

    fn clears_piece(&self, mover: Mover, other: usize, from: f64, to: f64) -> bool {
        let Mover { body: a, path: path_a } = mover;
        let (b, path_b) = (&self.scene.bodies[other], &self.past.paths[other]);
        advance_conservatively(from, to, |time| {
            let ((key_a, _), (key_b, until)) = (path_a.segment(time), path_b.segment(time));
            let apart =
                time_spheres_apart(MovingBody::new(a, key_a), MovingBody::new(b, key_b), time)
                    .unwrap_or_else(|| {
                        time_apart(
                            MovingBody::new(a, &key_a.at(a, time)),
                            MovingBody::new(b, &key_b.at(b, time)),
                            -self.scene.allowed_overlap,
                        )
                    });
            f64::from(apart).min(until - time)
        })
    }
}

/// Whether conservative advancement reaches `to`. `safe` gives a collision-free step; 0 is a hit.
fn advance_conservatively(mut time: f64, to: f64, safe: impl Fn(f64) -> f64) -> bool {
    while time < to {
        let step = safe(time);
        if step <= 0.0 {
            return false;
        }
        time += step.max(MIN_ADVANCE);
    }
    true
}
