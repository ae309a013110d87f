//! The support graph of the target: what rests on what, and which impacts it can take.

use std::collections::BinaryHeap;

use kuzure_core::math::{Aabb, Pose, Vec3};

use super::support_polygon::SupportPolygon;
use crate::body::PieceBody;
use crate::broad_phase::BroadPhase;
use crate::error::{Error, piece_error};
use crate::proximity::{PosedBody, for_each_contact};
use crate::scene::ScaledScene;
use crate::tuning::{BEARING_NORMAL_Y, LEVEL_NORMAL_Y, MAX_ROCKING_SPEED, SUPPORT_GAP, THICKNESS};

/// Where a piece touches what is under it.
#[derive(Clone, Debug, Default)]
pub(super) struct Support {
    /// The pieces under it.
    pub below: Vec<usize>,
    /// The support polygon: a weight above it has a load path to the floor in compression alone.
    pub polygon: SupportPolygon,
    /// The height of the polygon.
    pub height: f32,
}

pub(super) struct SupportGraph<'a> {
    scene: &'a ScaledScene,
    /// The box around each piece in its place.
    pub bounds: Vec<Aabb>,
    pub tree: BroadPhase,
    pub supports: Vec<Support>,
}

impl<'a> SupportGraph<'a> {
    /// A graph with no pieces: only the floor.
    pub fn floor_only(scene: &'a ScaledScene) -> Self {
        Self { scene, bounds: Vec::new(), tree: BroadPhase::default(), supports: Vec::new() }
    }

    /// The target's graph, and its pieces in topological order from the top. Ties go to the higher
    /// piece, and then to the higher priority.
    pub fn of(scene: &'a ScaledScene, priorities: &[u32]) -> Result<(Self, Vec<usize>), Error> {
        let placed = || scene.bodies.iter().zip(scene.targets.iter().copied());
        let bounds: Vec<Aabb> = placed().map(|(body, target)| body.bounds(target)).collect();
        let mut tree = BroadPhase::default();
        bounds.iter().enumerate().for_each(|(piece, &bounds)| tree.insert(piece, bounds));
        let mut graph = Self { scene, bounds, tree, supports: Vec::new() };
        graph.supports =
            (0..priorities.len()).map(|piece| graph.find_pieces_below(piece)).collect();

        let order = graph.top_down(priorities)?;
        for &piece in order.iter().rev() {
            let (body, target) = (&scene.bodies[piece], scene.targets[piece]);
            let below = &graph.supports[piece].below;
            let polygon = graph.support(body, target, |other| below.contains(&other)).polygon;
            if below.is_empty() && polygon.is_empty() {
                return Err(piece_error(
                    piece,
                    "rests on nothing; support it, or end in an instant",
                ));
            }
            graph.supports[piece].polygon = polygon;
        }
        Ok((graph, order))
    }

    fn in_place(&self, piece: usize) -> PosedBody<'a> {
        PosedBody { body: &self.scene.bodies[piece], pose: self.scene.targets[piece] }
    }

    /// A piece's support in the target, with an empty polygon.
    fn find_pieces_below(&self, piece: usize) -> Support {
        let mut below = Vec::new();
        self.tree.query(&fattened(self.bounds[piece]), |other| {
            let mut is_bearing = false;
            if other != piece && self.bounds[other].min.y < self.bounds[piece].max.y - SUPPORT_GAP {
                let (a, b) = (Some(self.in_place(other)), self.in_place(piece));
                for_each_contact(a, b, SUPPORT_GAP, self.scene.planar, |contact| {
                    is_bearing |= contact.normal.y > BEARING_NORMAL_Y;
                });
            }
            below.extend(is_bearing.then_some(other));
        });
        Support { below, polygon: SupportPolygon::default(), height: self.bounds[piece].min.y }
    }

    fn top_down(&self, priorities: &[u32]) -> Result<Vec<usize>, Error> {
        let mut loads = vec![0_u32; priorities.len()];
        self.supports
            .iter()
            .flat_map(|support| &support.below)
            .for_each(|&below| loads[below] += 1);
        let rank = |piece: usize| {
            ((self.supports[piece].height / SUPPORT_GAP).round() as i32, priorities[piece], piece)
        };
        let mut free: BinaryHeap<_> =
            (0..priorities.len()).filter(|&i| loads[i] == 0).map(rank).collect();
        let mut order = Vec::new();
        while let Some((_, _, piece)) = free.pop() {
            order.push(piece);
            for &below in &self.supports[piece].below {
                loads[below] -= 1;
                free.extend((loads[below] == 0).then(|| rank(below)));
            }
        }
        match loads.iter().rposition(|&count| count > 0) {
            Some(piece) => Err(piece_error(piece, "is among pieces that only stand all together")),
            None => Ok(order),
        }
    }

    /// The horizontal support that the floor and the available pieces give a piece at `pose`.
    pub fn support(
        &self,
        body: &PieceBody,
        pose: Pose,
        is_available: impl Fn(usize) -> bool,
    ) -> Support {
        let (bounds, planar) = (body.bounds(pose), self.scene.planar);
        let mut support = Support { height: bounds.min.y, ..Support::default() };
        let mut add_contacts = |below: Option<usize>| {
            let placed = below.map(|piece| self.in_place(piece));
            for_each_contact(placed, PosedBody { body, pose }, SUPPORT_GAP, planar, |contact| {
                if contact.normal.y > LEVEL_NORMAL_Y {
                    let points = contact.points().iter().filter(|point| point.gap <= SUPPORT_GAP);
                    let mut area =
                        SupportPolygon::of_contacts(points.map(|point| point.position), planar);
                    if let Some(below) = below {
                        area = area.intersection(&self.supports[below].polygon);
                        support.below.push(below);
                    }
                    support.polygon.merge(area);
                }
            });
        };
        if bounds.min.y <= SUPPORT_GAP {
            add_contacts(None);
        }
        self.tree.query(&fattened(bounds), |piece| {
            if is_available(piece) {
                add_contacts(Some(piece));
            }
        });
        support
    }

    /// Whether a piece's weight has a path to the floor whatever else has been built.
    pub fn is_stable(&self, piece: usize) -> bool {
        self.supports[piece].polygon.depth(self.scene.targets[piece].position) > 0.0
    }

    /// Follows the line of action of an impulse at `point` down to the floor. Wherever it misses a
    /// support polygon, the pieces above would rock. Gives the highest speed of that in m/s, or any
    /// speed above [`MAX_ROCKING_SPEED`].
    pub fn rocking<'s>(&'s self, mut support: &'s Support, point: Vec3, impulse: Vec3) -> f32 {
        let (mut mass, mut worst, mut line_point) = (0.0, 0.0_f32, point);
        loop {
            let depth = |piece: usize| self.supports[piece].polygon.depth(line_point);
            let under = support.below.iter().map(|&piece| (depth(piece), piece));
            let Some((inside, piece)) = under.max_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            // A load over a gap or an edge is shared among the supports, which moves its line
            // inward.
            let shift = if inside < 0.0 && support.polygon.depth(line_point) >= 0.0 {
                -inside
            } else {
                0.0
            };
            support = &self.supports[piece];
            let inward = support.polygon.centre() - Vec3 { y: 0.0, ..line_point };
            line_point += self.scene.bodies[piece].in_plane(inward).normalized() * shift;
            line_point -= impulse * ((line_point.y - support.height) / impulse.y);
            mass += self.scene.bodies[piece].mass;
            let in_plane = (point.y - support.height).max(THICKNESS);
            worst = worst.max(-support.polygon.depth(line_point) * impulse.y / (in_plane * mass));
            if worst > MAX_ROCKING_SPEED {
                break;
            }
        }
        worst
    }
}

fn fattened(bounds: Aabb) -> Aabb {
    Aabb { min: bounds.min - Vec3::splat(SUPPORT_GAP), max: bounds.max + Vec3::splat(SUPPORT_GAP) }
}
