//! The contact impulses of a step, as forces on voxels.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, World};
use kuzure_statics::cracking::Load;
use kuzure_voxel::{Cell, GridPlacement};
use rustc_hash::FxHashMap;

use super::fragment::body_pose;
use crate::tuning::IMPACT_TIME;

/// The two bodies of a contact. `None` is the ground.
type BodyPair = [Option<BodyId>; 2];

/// A contact point that carries load.
#[derive(Clone, Copy, Debug)]
pub(super) struct Impact {
    pub bodies: BodyPair,
    /// For each body with a voxel shape, the cell of that shape that is touched.
    cells: [Option<Cell>; 2],
    point: Vec3,
    /// The force on the second body, in newtons.
    force: Vec3,
    /// The impulse beyond that of the pair's steady force, in newton seconds.
    pub transient_impulse: f32,
}

/// The loaded contact points of the last step.
#[derive(Clone, Debug, Default)]
pub(super) struct Impacts {
    pub points: Vec<Impact>,
    /// The force between each pair in newtons, low-pass filtered over [`IMPACT_TIME`].
    steady_forces: FxHashMap<BodyPair, f32>,
}

impl Impacts {
    /// Reads the world's impulses. The part beyond a pair's steady force is spread over
    /// [`IMPACT_TIME`] in place of `dt`.
    pub fn update(&mut self, world: &World, dt: f32) {
        let mut forces = FxHashMap::<_, f32>::default();
        self.points.clear();
        for contact in world.impulses() {
            let (bodies, force) = (contact.bodies(), Vec3::from(contact.impulse()) * (1.0 / dt));
            *forces.entry(bodies).or_default() += force.length();
            let (cells, point) = (contact.cells(), contact.point().into());
            self.points.push(Impact { bodies, cells, point, force, transient_impulse: 0.0 });
        }
        self.points.retain(|impact| forces[&impact.bodies] > 0.0);
        for impact in &mut self.points {
            let steady = self.steady_forces.get(&impact.bodies).unwrap_or(&0.0);
            let transient = (1.0 - steady / forces[&impact.bodies]).max(0.0);
            impact.transient_impulse = transient * impact.force.length() * dt;
            impact.force = impact.force * (1.0 - transient + transient * dt / IMPACT_TIME);
        }
        // Unfiltered, an impact that spans several short steps would count as steady in the second.
        for (pair, force) in &mut forces {
            let steady = self.steady_forces.get(pair).map_or(0.0, |steady| steady.min(*force));
            *force = steady + (*force - steady) * (dt / IMPACT_TIME).min(1.0);
        }
        self.steady_forces = forces;
    }

    /// For each body with a voxel shape, the sum of the magnitudes of its contact forces.
    pub fn total_forces(&self) -> BTreeMap<BodyId, f32> {
        let mut totals = BTreeMap::new();
        for impact in &self.points {
            for body in (0..2).filter_map(|side| impact.cells[side].and(impact.bodies[side])) {
                *totals.entry(body).or_default() += impact.force.length();
            }
        }
        totals
    }

    /// The loads on some bodies, in each body's frame and by the cells of its shape.
    pub fn loads(
        &self,
        world: &World,
        bodies: impl Iterator<Item = BodyId>,
        voxel_size: f32,
    ) -> BTreeMap<BodyId, BTreeMap<Cell, Load>> {
        let shape_grid = GridPlacement { origin: [0; 3], voxel_size };
        let mut loads: BTreeMap<_, BTreeMap<_, Load>> =
            bodies.map(|body| (body, BTreeMap::new())).collect();
        for (impact, side) in self.points.iter().flat_map(|impact| [(impact, 0), (impact, 1)]) {
            let Some((id, cell)) = impact.bodies[side].zip(impact.cells[side]) else { continue };
            let (Some(loads), Ok(body)) = (loads.get_mut(&id), world.body(id)) else { continue };
            let (pose, sign) = (body_pose(&body), [-1.0, 1.0][side]);
            let to_body = |vector| pose.rotation.inverse().rotate(vector);
            let arm = to_body(impact.point - pose.position) - shape_grid.centre(cell);
            let force = to_body(impact.force * sign).to_f64();
            // A fast body has moved since the contact was found, so clamp the point to its cell.
            let half = Vec3::splat(0.5 * voxel_size);
            let torque = arm.max(-half).min(half).to_f64().cross(force);
            *loads.entry(cell).or_default() += Load { force, torque };
        }
        loads
    }
}
