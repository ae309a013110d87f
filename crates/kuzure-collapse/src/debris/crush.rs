//! Crushing the fragments that are caught between a fast body and what is behind them.
//!
//! To the rigid solver a chip is unbreakable, so one against a wall would stop a wrecking ball that
//! the wall itself could not.

use std::collections::BTreeMap;

use kuzure_core::math::Vec3;
use kuzure_rigid::Error;

use super::excess_impulse::SavedVelocities;
use super::{DebrisSystem, Scene};
use crate::tuning;

impl DebrisSystem {
    /// Gives each such body of the host's its velocity back, less the energy of the crushing.
    pub(super) fn crush_trapped(
        &mut self,
        scene: &mut Scene,
        velocities: &SavedVelocities,
    ) -> Result<(), Error> {
        // The impulse between each body of the host's and each fragment, and the fragment's cells.
        let mut presses = BTreeMap::<_, (f32, Vec<_>)>::new();
        for (impact, side) in
            self.impacts.points.iter().flat_map(|impact| [(impact, 0), (impact, 1)])
        {
            if let (Some(host), Some(id), Some(cell)) =
                (impact.bodies[1 - side], impact.bodies[side], impact.cells[side])
                && impact.transient_impulse > 0.0
                && Some(host) != self.structure_body.id
                && !self.fragments.contains_key(&host)
                && self.fragments.contains_key(&id)
            {
                let press = presses.entry((host, id)).or_default();
                press.0 += impact.transient_impulse;
                press.1.push(cell);
            }
        }
        let mut energies = BTreeMap::new();
        for ((host, id), (impulse, mut cells)) in presses {
            let (Some(velocity), Some(grid)) = (velocities.linear(host), self.grid_of(id, scene))
            else {
                continue;
            };
            let (fragment, factory, speed) =
                (&self.fragments[&id], scene.structure.factory(), velocity.length());
            cells.sort_unstable();
            cells.dedup();
            let touched = cells.into_iter().map(|cell| grid.placement.to_grid(cell));
            let voxels: Vec<_> =
                touched.filter_map(|cell| Some((cell, fragment.piece.get(cell)?))).collect();
            let cost: f32 = voxels
                .iter()
                .map(|&(_, voxel)| super::blow::breaking_energy(factory, voxel, false))
                .sum();
            let whole = 0.5 * scene.world.body(host)?.mass() * speed * speed;
            let left = energies.get(&host).map_or(whole, |&(left, _)| left);
            // Setting it moving takes at most twice its momentum, so any more has passed through it.
            let is_trapped =
                speed >= tuning::MIN_BLOW_SPEED && impulse > 2.0 * fragment.mass * speed;
            if is_trapped && cost < left.min(impulse * speed) {
                energies.insert(host, (left - cost, velocity * (1.0 / whole.sqrt())));
                self.events
                    .lost
                    .extend(voxels.iter().map(|&(cell, voxel)| (grid.centre(cell), voxel)));
                self.knock_out(grid, &voxels, Vec::new(), scene)?;
            }
        }
        if !energies.is_empty() {
            // The rest of the step's impulses passed through what has been crushed.
            self.impacts.points.iter_mut().for_each(|impact| impact.transient_impulse = 0.0);
        }
        for (host, (left, direction)) in energies {
            let velocity: Vec3 = direction * left.sqrt();
            scene.world.body_mut(host)?.set_velocity(velocity)?;
            velocities.restore_spin(scene.world, host)?;
        }
        Ok(())
    }
}
