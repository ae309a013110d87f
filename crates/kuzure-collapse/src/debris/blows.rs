//! The contacts of a step, as forces on voxels.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::{BodyId, World};
use kuzure_statics::cracking::Load;
use kuzure_voxel::Cell;
use rustc_hash::FxHashMap;

use super::lump::{centre, pose};

/// Seconds over which an impact is taken to act, whatever the time step.
const IMPACT_TIME: f32 = 0.02;

/// Two bodies, of which `None` is the ground.
pub(super) type Pair = [Option<BodyId>; 2];

/// One loaded point of a contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Blow {
    pub bodies: Pair,
    /// In each body's own cells, if it has any.
    pub cells: [Option<Cell>; 2],
    point: Vec3,
    /// On the second body, in newtons.
    force: Vec3,
    /// The part of the impulse that is impact and not steady pressure, in newton seconds.
    pub impact: f32,
}

/// The blows of the last step.
#[derive(Clone, Debug, Default)]
pub(super) struct Blows {
    pub all: Vec<Blow>,
    /// The force between each pair, smoothed over [`IMPACT_TIME`].
    pressures: FxHashMap<Pair, f32>,
}

impl Blows {
    /// What a pair has been pressing with counts as steady, and the rest as an impact.
    pub fn read(&mut self, world: &World, dt: f32) {
        let before = std::mem::take(&mut self.pressures);
        self.all.clear();
        for it in world.impulses() {
            let (bodies, force) = (it.bodies(), Vec3::from(it.impulse()) * (1.0 / dt));
            *self.pressures.entry(bodies).or_default() += force.length();
            let point = it.point().into();
            self.all.push(Blow { bodies, cells: it.cells(), point, force, impact: 0.0 });
        }
        self.all.retain(|blow| self.pressures[&blow.bodies] > 0.0);
        for blow in &mut self.all {
            let steady = before.get(&blow.bodies).unwrap_or(&0.0) / self.pressures[&blow.bodies];
            let sudden = (1.0 - steady).max(0.0);
            blow.impact = sudden * blow.force.length() * dt;
            blow.force = blow.force * (1.0 - sudden + sudden * dt / IMPACT_TIME);
        }
        // A blow that spans several short steps must not pass for steady in its second.
        for (pair, pressure) in &mut self.pressures {
            let steady = before.get(pair).map_or(0.0, |before| before.min(*pressure));
            *pressure = steady + (*pressure - steady) * (dt / IMPACT_TIME).min(1.0);
        }
    }

    /// For each body that has cells, the sum of the sizes of the forces on it.
    pub fn totals(&self) -> BTreeMap<BodyId, f32> {
        let mut totals = BTreeMap::new();
        for blow in &self.all {
            for body in (0..2).filter_map(|end| blow.cells[end].and(blow.bodies[end])) {
                *totals.entry(body).or_default() += blow.force.length();
            }
        }
        totals
    }

    /// The loads on some bodies, each along its own axes and by its own cells.
    pub fn loads(
        &self,
        world: &World,
        bodies: impl Iterator<Item = BodyId>,
        size: f32,
    ) -> BTreeMap<BodyId, BTreeMap<Cell, Load>> {
        let mut loads: BTreeMap<_, BTreeMap<_, Load>> =
            bodies.map(|body| (body, BTreeMap::new())).collect();
        for (blow, end) in self.all.iter().flat_map(|blow| [(blow, 0), (blow, 1)]) {
            let Some((id, cell)) = blow.bodies[end].zip(blow.cells[end]) else { continue };
            let (Some(loads), Ok(body)) = (loads.get_mut(&id), world.body(id)) else { continue };
            let (pose, sign) = (pose(&body), [-1.0, 1.0][end]);
            let local = |vector| pose.rotation.inverse().rotate(vector);
            // A fast body has moved on since it touched, but the point was on this cell.
            let half = Vec3::splat(0.5 * size);
            let arm = local(blow.point - pose.position) - centre(cell, [0; 3], size);
            let force = local(blow.force * sign).to_f64();
            let torque = arm.max(-half).min(half).to_f64().cross(force);
            *loads.entry(cell).or_default() += Load { force, torque };
        }
        loads
    }
}
