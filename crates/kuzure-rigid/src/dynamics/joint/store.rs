//! The world's table of joints.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use kuzure_core::math::{Pose, Quat};

use super::definition::Joint;
use crate::dynamics::body::SpatialVec;
use crate::error::Error;
use crate::ids::{JointId, Slots};

/// A joint in a world. The fields that every step reads come first.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct JointState {
    pub bodies: [u32; 2],
    /// The anchor in each body's own frame, turned so that x is the axis.
    pub frames: [Pose; 2],
    pub reaction: Reaction,
    /// As it was given.
    pub joint: Joint,
}

/// The forces on the second body in the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reaction {
    /// The force at its anchor and the couple, at the end of the step. They warm-start the next
    /// step.
    pub last: SpatialVec,
    /// The forces of the two limits, the cone, the motor and the spring, which `last` includes.
    pub drive_forces: [f32; 5],
    /// The force and couple, over the whole step.
    pub mean: SpatialVec,
    /// The joint's angle from the middle of its limits, in radians. It tells which limit an angle
    /// near ±π has passed. With 0, the nearer one is taken.
    pub angle_offset: f32,
    /// Whether its anchors may be too far apart to be brought together in a few substeps.
    pub is_torn: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Joints {
    pub slots: Slots,
    pub states: Vec<JointState>,
    /// Those with a dynamic body that is awake.
    pub awake: FixedBitSet,
    /// Whether any has ever had a breaking force or torque.
    pub has_breakable: bool,
    /// Each body and each of its joints.
    by_body: BTreeSet<(u32, u32)>,
}

impl JointState {
    /// A joint between bodies whose shapes have these poses. It starts with no force.
    pub fn new(joint: Joint, ends: [u32; 2], poses: [Pose; 2], rotation: Quat) -> Self {
        let frames = [0, 1].map(|side| {
            poses[side].inverse().compose(&Pose { position: joint.anchors[side].into(), rotation })
        });
        Self { joint, bodies: ends, frames, reaction: Reaction::default() }
    }
}

impl Joints {
    pub fn is_empty(&self) -> bool {
        self.by_body.is_empty()
    }

    /// Stores a joint, asleep, in a slot that has been allocated for it.
    pub fn insert(&mut self, index: u32, joint_state: JointState) {
        self.states.resize(self.states.len().max(index as usize + 1), joint_state);
        self.states[index as usize] = joint_state;
        self.redefine(index as usize, joint_state.joint);
        self.awake.grow(self.states.len());
        self.by_body.extend(joint_state.bodies.map(|body| (body, index)));
    }

    pub fn redefine(&mut self, index: usize, joint: Joint) {
        let parameters = joint.parameters;
        self.has_breakable |= parameters.breaking_force.or(parameters.breaking_torque).is_some();
        self.states[index].joint = joint;
    }

    pub fn remove(&mut self, index: u32) {
        self.unlink(index);
        self.slots.free(index);
    }

    /// Takes a joint off its bodies, and keeps its slot.
    pub fn unlink(&mut self, index: u32) {
        for body in self.states[index as usize].bodies {
            self.by_body.remove(&(body, index));
        }
        self.awake.remove(index as usize);
    }

    pub fn index(&self, id: JointId) -> Result<u32, Error> {
        self.slots.index(id.0).ok_or(Error::NoSuchJoint)
    }

    pub fn id(&self, index: u32) -> Option<JointId> {
        self.slots.key(index).map(JointId)
    }

    /// A body's joints, in order.
    pub fn of(&self, body: u32) -> impl Iterator<Item = u32> {
        self.by_body.range((body, 0)..=(body, u32::MAX)).map(|&(_, joint)| joint)
    }

    /// Forgets the angles and gaps of the joints of a body that has been teleported.
    pub fn on_teleported(&mut self, body: u32) {
        for &(_, joint) in self.by_body.range((body, 0)..=(body, u32::MAX)) {
            let reaction = &mut self.states[joint as usize].reaction;
            (reaction.angle_offset, reaction.is_torn) = (0.0, true);
        }
    }

    /// Sets whether each joint of a body is awake, given its two bodies.
    pub fn mark_awake(&mut self, body: u32, mut is_awake: impl FnMut([u32; 2]) -> bool) {
        for &(_, joint) in self.by_body.range((body, 0)..=(body, u32::MAX)) {
            self.awake.set(joint as usize, is_awake(self.states[joint as usize].bodies));
        }
    }

    /// Whether a joint keeps two bodies from colliding. The first should be the one with fewer joints.
    pub fn disables_collision(&self, a: u32, b: u32) -> bool {
        self.of(a).map(|joint| &self.states[joint as usize]).any(|joint_state| {
            // A joint to the world leaves the ground as solid as it was.
            joint_state.bodies.contains(&b)
                && !joint_state.joint.parameters.collides
                && !joint_state.joint.bodies.contains(&None)
        })
    }
}
