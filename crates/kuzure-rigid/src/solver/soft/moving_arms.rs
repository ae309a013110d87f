//! Lever arms that follow their contacts through the substeps, on kinematic bodies and on those
//! that turn freely about a hinge.
//!
//! A contact's arms are otherwise those of the start of the step. On a turntable, friction would then
//! carry a load along the tangent for a whole step, and so outward.

use kuzure_core::lanes::{LaneSlice, Scalar};
use kuzure_core::math::{Real, Vec3};

use super::batch::ContactBatch;
use super::bodies::SolverBodies;
use crate::dynamics::island::IslandJoint;
use crate::dynamics::joint::{Drive, JointKind};
use crate::tuning::MAX_ARM_TRAVEL;

#[derive(Debug, Default)]
pub(super) struct MovingArms {
    arms: Vec<MovingArm>,
    /// For each slot, whether its body is one of those.
    is_guided: Vec<bool>,
}

#[derive(Debug)]
struct MovingArm {
    batch: usize,
    at: LaneSlice<Scalar>,
    side: usize,
    /// In m/s.
    rate: Vec3,
}

impl MovingArms {
    /// Finds the arms that move. `ids` holds the body of each slot.
    pub fn prepare(
        &mut self,
        ids: &[u32],
        joints: &[IslandJoint],
        batches: &mut [ContactBatch],
        bodies: &SolverBodies<'_>,
    ) {
        self.arms.clear();
        let is_axle = |it: &&IslandJoint| {
            it.rows.kind() == JointKind::Hinge && !it.rows.has(Drive::UpperLimit)
        };
        if !joints.iter().any(|it| is_axle(&it)) && bodies.first_dynamic == 1 {
            return;
        }
        self.is_guided.clear();
        self.is_guided.extend((0..ids.len()).map(|slot| slot < bodies.first_dynamic));
        joints
            .iter()
            .filter(is_axle)
            .flat_map(|it| it.slots)
            .for_each(|slot| self.is_guided[slot as usize] = true);
        self.is_guided[0] = false;
        for (index, batch) in batches.iter_mut().enumerate() {
            for at in LaneSlice::each(Scalar, batch.count) {
                let slots = [0, 1].map(|side| batch.slots[side][at.item(0)] as usize);
                for side in (0..2).filter(|&side| self.is_guided[slots[side]]) {
                    let [own, other] = [side, 1 - side]
                        .map(|side| bodies.context.states.get(ids[slots[side]] as usize));
                    if slots[1 - side] == 0 || own.pose.radius <= other.pose.radius {
                        continue;
                    }
                    // The contact travels over the larger body, with the smaller one. That is no
                    // model of a wheel, so only spin about the normal counts.
                    let (normal, spin) = (at.get(&batch.normal), own.velocity.angular);
                    let share = spin.dot(normal).powi(2) * spin.dot(spin).inverse_or_zero();
                    let travel = other.velocity.linear - own.velocity.linear;
                    let rate = (travel - normal * travel.dot(normal)) * share;
                    let reach = MAX_ARM_TRAVEL * at.get(&batch.arms[side]).length();
                    if rate != Vec3::ZERO && rate.length() * bodies.context.step.dt < reach {
                        self.arms.push(MovingArm { batch: index, at, side, rate });
                    }
                }
            }
        }
    }

    /// Moves the arms on by `time` seconds. They belong at the middle of each substep.
    pub fn advance(&self, batches: &mut [ContactBatch], time: f32) {
        for &MovingArm { batch, at, side, rate } in &self.arms {
            let arm = &mut batches[batch].arms[side];
            let moved = at.get(arm) + rate * time;
            at.set(arm, moved);
        }
    }
}
