//! The contact impulses of a step, as steady forces and sudden impulses on voxels.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, World};
use kuzure_statics::cracking::Load;
use kuzure_statics::live::IMPACT_TIME;
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::fragment::MovingGrid;

/// The two bodies of a contact. `None` is the ground.
type BodyPair = [Option<BodyId>; 2];

/// A contact point that carries load.
#[derive(Clone, Copy, Debug)]
pub(super) struct Impact {
    pub bodies: BodyPair,
    /// For each body with a voxel shape, the cell of that shape that is touched.
    pub cells: [Option<Cell>; 2],
    point: Vec3,
    /// The direction of the force on the second body.
    direction: Vec3,
    /// In newtons.
    steady_force: f32,
    /// The impulse beyond that of the steady force, in newton seconds.
    pub transient_impulse: f32,
}

/// The loaded contact points of the last step.
#[derive(Clone, Debug, Default)]
pub(super) struct Impacts {
    pub points: Vec<Impact>,
    /// The force between each pair in newtons, low-pass filtered over [`IMPACT_TIME`].
    pub steady_forces: FxHashMap<BodyPair, f32>,
}

impl Impacts {
    /// Reads the world's impulses.
    pub fn update(&mut self, world: &World, dt: f32) {
        let mut forces = FxHashMap::<_, f32>::default();
        self.points.clear();
        for contact in world.impulses() {
            let (bodies, impulse) = (contact.bodies(), Vec3::from(contact.impulse()));
            let (cells, point, length) =
                (contact.cells(), contact.point().into(), impulse.length());
            if length > 0.0 {
                *forces.entry(bodies).or_default() += length / dt;
                let direction = impulse * (1.0 / length);
                self.points.push(Impact {
                    bodies,
                    cells,
                    point,
                    direction,
                    steady_force: 0.0,
                    transient_impulse: length,
                });
            }
        }
        for impact in &mut self.points {
            let steady = (self.steady_forces.get(&impact.bodies).unwrap_or(&0.0)
                / forces[&impact.bodies])
                .min(1.0);
            impact.steady_force = steady * impact.transient_impulse / dt;
            impact.transient_impulse *= 1.0 - steady;
        }
        // Unfiltered, an impact that spans several short steps would count as steady in the second.
        for (pair, force) in &mut forces {
            let steady = self.steady_forces.get(pair).map_or(0.0, |steady| steady.min(*force));
            *force = steady + (*force - steady) * (dt / IMPACT_TIME as f32).min(1.0);
        }
        self.steady_forces = forces;
    }

    /// Scales down the steady force of each pair to its `limit`, in newtons.
    pub fn limit_steady_forces(&mut self, limit: impl Fn(BodyPair) -> f32) {
        for points in self.points.chunk_by_mut(|a, b| a.bodies == b.bodies) {
            let (force, limit) = (self.steady_forces[&points[0].bodies], limit(points[0].bodies));
            if force > limit {
                points.iter_mut().for_each(|point| point.steady_force *= limit / force);
            }
        }
    }

    /// For each body with a voxel shape, the sum of the magnitudes of its contact forces.
    pub fn total_forces(&self) -> BTreeMap<BodyId, f32> {
        let mut totals = BTreeMap::new();
        for impact in &self.points {
            for body in (0..2).filter_map(|side| impact.cells[side].and(impact.bodies[side])) {
                *totals.entry(body).or_default() +=
                    impact.steady_force + impact.transient_impulse / IMPACT_TIME as f32;
            }
        }
        totals
    }

    /// The steady force and the impulse at each of a body's contacts, along the axes of its cells.
    pub fn loads(
        &self,
        body: BodyId,
        grid: MovingGrid,
    ) -> impl Iterator<Item = (Cell, Load, Load)> {
        self.loads_from(body, grid, None)
    }

    /// The same, but only from another body, if one is given.
    pub fn loads_from(
        &self,
        body: BodyId,
        grid: MovingGrid,
        other: Option<BodyId>,
    ) -> impl Iterator<Item = (Cell, Load, Load)> {
        let points =
            self.points.iter().filter(move |it| other.is_none() || it.bodies.contains(&other));
        points.filter_map(move |impact| {
            let side = impact.bodies.iter().position(|&other| other == Some(body))?;
            let cell = grid.placement.to_grid(impact.cells[side]?);
            let direction = grid.to_local(impact.direction * [-1.0, 1.0][side]).to_f64();
            // A fast body has moved since the contact was found, so clamp the point to its cell.
            let half = Vec3::splat(0.5 * grid.placement.voxel_size);
            let turn = grid
                .to_local(impact.point - grid.centre(cell))
                .max(-half)
                .min(half)
                .to_f64()
                .cross(direction);
            let load = |size: f32| Load {
                force: direction * f64::from(size),
                torque: turn * f64::from(size),
            };
            Some((cell, load(impact.steady_force), load(impact.transient_impulse)))
        })
    }
}
