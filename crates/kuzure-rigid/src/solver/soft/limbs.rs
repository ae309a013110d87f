//! The rolling resistance of fallen limbs: capsules and spheres on joints that limit their
//! rotation, and bodies of any shape on a joint with a cone.
//!
//! Joints and rolling lose no energy, so without it a fallen ragdoll's elbows would rock and its
//! head swing for ever. Wheels, doors, loose balls and figures that touch nothing have none.

use kuzure_core::math::Real;
use kuzure_core::shape::Shape;

use crate::dynamics::joint::Drive;
use crate::solver::set::{SolverContext, SolverSet};
use crate::tuning::{LIMB_ROLLING_RESISTANCE, RECYCLE_FRACTION};

#[derive(Debug, Default)]
pub(super) struct Limbs {
    slots: Vec<Limb>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Limb {
    /// The radius that it rolls on, or 0 for a body that is no limb.
    radius: f32,
    /// The largest force on it.
    load: f32,
    /// Whether it has a loaded contact, or is jointed to a body that has.
    has_landed: bool,
}

impl Limbs {
    /// Slows each limb's spin by what the forces of the last step can resist in this one.
    pub fn resist_rolling(&mut self, set: &mut SolverSet, context: SolverContext<'_>) {
        if !self.find(set, context) {
            return;
        }
        for entry in &set.contacts {
            let force = context.manifolds.get(entry.contact as usize).normal_force();
            self.add_load(entry.slots, force, set.first_dynamic);
        }
        // The joints of a tree are in order from its leaves.
        for entry in set.joints.iter().chain(set.joints.iter().rev()) {
            if entry.slots.into_iter().any(|slot| self.slots[slot as usize].has_landed) {
                let force = context.joints.get(entry.joint as usize).reaction.last.linear;
                self.add_load(entry.slots, force.length(), set.first_dynamic);
            }
        }
        for (slot, limb) in self.slots.iter().enumerate() {
            let impulse = LIMB_ROLLING_RESISTANCE * limb.radius * limb.load * context.step.dt;
            if impulse > 0.0 {
                let spin = &mut set.velocity[slot].angular;
                let axis = spin.normalized();
                let response = set.inv_mass[slot].inertia * axis;
                // No more than brings the kinetic energy to its least.
                let most = spin.length() * axis.dot(response).inverse_or_zero();
                *spin -= response * impulse.simd_min(most);
            }
        }
    }

    /// Gives each limb its radius, and says whether there may be any.
    fn find(&mut self, set: &SolverSet, context: SolverContext<'_>) -> bool {
        self.slots.clear();
        for entry in set.joints.iter().filter(|entry| entry.rows.is_pivot()) {
            let has_cone = entry.rows.has(Drive::Cone);
            if !has_cone && !entry.rows.has(Drive::UpperLimit) {
                continue;
            }
            self.slots.resize(set.bodies.len(), Limb::default());
            for slot in entry.slots.map(|slot| slot as usize) {
                if slot < set.first_dynamic {
                    continue;
                }
                let body = set.bodies[slot] as usize;
                self.slots[slot].radius = match context.infos[body].shape {
                    Shape::Capsule { radius, .. } | Shape::Sphere { radius } => radius,
                    _ if has_cone => {
                        context.states.get(body).activity.recycle_distance / RECYCLE_FRACTION
                    }
                    _ => continue,
                };
            }
        }
        !self.slots.is_empty()
    }

    fn add_load(&mut self, slots: [u32; 2], force: f32, first_dynamic: usize) {
        for slot in slots.into_iter().filter(|&slot| slot as usize >= first_dynamic) {
            let limb = &mut self.slots[slot as usize];
            limb.has_landed |= force > 0.0;
            limb.load = limb.load.simd_max(force);
        }
    }
}
