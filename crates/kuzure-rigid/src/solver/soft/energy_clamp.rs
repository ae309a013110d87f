//! The energy clamp, which keeps joints and stiff columns from gaining energy.
//!
//! A substep is warm-started with the last one's impulses. After a rope has snapped taut, or a
//! column has landed, one pass cannot remove them, and they would throw the bodies. So where an
//! island's impulses have added kinetic energy, they are all scaled by the factor that minimises
//! it.

use std::ops::Range;

use kuzure_core::math::{Real, Sym3, Vec3};

use super::bodies::SolverBodies;
use crate::dynamics::body::MassMatrix;
use crate::dynamics::island::{IslandJoint, IslandRange, KINEMATIC};
use crate::dynamics::joint::Drive;
use crate::solver::set::{SolverContext, SolverSet};
use crate::tuning::{MAX_ASSISTED_BODIES, SETTLING_SPEED};

#[derive(Debug, Default)]
pub(super) struct EnergyClamp {
    /// The slots of each island that is clamped, and the square of the speed that it may gain.
    islands: Vec<(Range<usize>, f32)>,
    /// For each slot of those: its mass and inertia, and the fraction of its impulses that is kept.
    masses: Vec<MassMatrix>,
    fractions: Vec<f32>,
}

impl EnergyClamp {
    /// Selects the islands whose joints are not solved exactly, and those whose contacts needed
    /// more substeps, unless something drives them. A net has no joint that is solved exactly, and
    /// loses its impulses as fast as contacts do.
    pub fn select_islands(&mut self, set: &SolverSet, substeps: u32, context: SolverContext<'_>) {
        self.islands.clear();
        let has_more = substeps > context.step.base_substeps().into();
        if set.joints.is_empty() && !has_more {
            return;
        }
        let (all, Range { start, end }) = (context.islands, set.range.bodies.clone());
        let is_selected = |island: &&IslandRange| {
            let (contacts, joints) =
                (&all.contacts[island.contacts.clone()], &all.joints[island.joints.clone()]);
            // A motor of no speed is a brake.
            let is_powered = |it: &IslandJoint| {
                let motor = || context.joints.get(it.joint as usize).joint.parameters.motor;
                it.rows.has(Drive::Motor) && motor().is_some_and(|motor| motor.speed != 0.0)
            };
            let is_inexact = || {
                !contacts.is_empty()
                    || joints.first().is_some_and(|it| it.child.is_none())
                    || joints.iter().any(|it| {
                        it.rows.has_drives()
                            || context.joints.get(it.joint as usize).reaction.is_torn
                    })
            };
            (has_more && island.bodies.len() <= MAX_ASSISTED_BODIES || !joints.is_empty())
                && is_inexact()
                && joints
                    .iter()
                    .all(|it| it.colour.is_none() && !is_powered(it) && !it.rows.has(Drive::Spring))
                && contacts.iter().all(|entry| !entry.slots.contains(&KINEMATIC))
                && joints.iter().all(|entry| !entry.slots.contains(&KINEMATIC))
        };
        let own = all.list[all.list.partition_point(|it| it.bodies.start < start)..].iter();
        let slot = |body: usize| (body - start + set.first_dynamic).min(set.bodies.len());
        let selected = own.take_while(|it| it.bodies.end <= end).filter(is_selected);
        let tolerance = |it: &IslandRange| {
            if it.joints.is_empty() { SETTLING_SPEED * SETTLING_SPEED } else { 0.0 }
        };
        let entry = |it: &IslandRange| (slot(it.bodies.start)..slot(it.bodies.end), tolerance(it));
        self.islands.extend(selected.map(entry));
        self.masses.resize(set.bodies.len(), MassMatrix::default());
        for slot in self.islands.iter().flat_map(|(slots, _)| slots.clone()) {
            let MassMatrix { inertia, mass, damping } = set.inv_mass[slot];
            let about_z = Vec3::new(0.0, 0.0, inertia.diagonal.z.inverse_or_zero());
            let inertia =
                if context.step.planar { Sym3::from_diagonal(about_z) } else { inertia.inverse() };
            self.masses[slot] = MassMatrix { inertia, mass: mass.inverse_or_zero(), damping };
        }
    }

    /// Clamps the selected islands. If it scales any impulses, it returns each slot's factor.
    pub fn apply(&mut self, bodies: &SolverBodies<'_>) -> Option<&[f32]> {
        self.fractions.clear();
        let read = |slot| (*bodies.free_velocity.get(slot), *bodies.velocity.get(slot));
        for (slots, tolerance) in &self.islands {
            let (mut taken, mut square, mut mass) = (0.0, 0.0, 0.0);
            for slot in slots.clone() {
                let (before, after) = read(slot);
                mass += self.masses[slot].mass;
                let impulse = self.masses[slot].response(after - before, false);
                (taken, square) =
                    (taken - impulse.dot(before), square + impulse.dot(after - before));
            }
            if square > 2.0 * taken + mass * tolerance {
                let fraction = (taken * square.inverse_or_zero()).simd_max(0.0);
                self.fractions.resize(self.masses.len(), 1.0);
                for slot in slots.clone() {
                    let (before, after) = read(slot);
                    bodies.set_velocity(slot, before + (after - before) * fraction);
                    self.fractions[slot] = fraction;
                }
            }
        }
        (!self.fractions.is_empty()).then_some(&self.fractions)
    }
}
