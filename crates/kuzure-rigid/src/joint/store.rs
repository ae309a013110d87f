//! The world's table of joints.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;
use kuzure_core::math::{Pose, Quat};

use super::definition::Joint;
use crate::body::Twist;
use crate::error::Error;
use crate::slots::{Key, Slots};

/// Names a joint in a world. Once the joint is gone, it names nothing, not even a later joint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct JointId(Key);

impl JointId {
    /// The id as a number, to store beside a snapshot or to pass to another language.
    pub fn to_bits(self) -> u64 {
        self.0.to_bits()
    }

    /// Undoes [`JointId::to_bits`].
    pub fn from_bits(bits: u64) -> Self {
        Self(Key::from_bits(bits))
    }
}

/// A joint in a world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// As it was given.
    pub joint: Joint,
    pub ends: [u32; 2],
    /// The anchor in each body's own frame, turned so that x is the axis.
    pub frames: [Pose; 2],
    pub reaction: Reaction,
}

/// What the second body felt in the last step.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reaction {
    /// The force at its anchor and the couple, at the end of the step. They start the next solve.
    pub last: Twist,
    /// The shares in that of the two limits, the cone, the motor and the spring.
    pub extras: [f32; 5],
    /// The force and couple, over the whole step.
    pub mean: Twist,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Joints {
    pub slots: Slots,
    pub links: Vec<Link>,
    /// Those with a dynamic body that is awake.
    pub awake: FixedBitSet,
    /// Each body and each of its joints.
    ends: BTreeSet<(u32, u32)>,
}

impl Link {
    /// Where it is in its bodies at these poses of their shapes. It starts with no force.
    pub fn new(joint: Joint, ends: [u32; 2], poses: [Pose; 2], rotation: Quat) -> Self {
        let frames = [0, 1].map(|side| {
            poses[side].inverse().compose(&Pose { position: joint.anchors[side].into(), rotation })
        });
        Self { joint, ends, frames, reaction: Reaction::default() }
    }
}

impl Joints {
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Stores a joint, asleep, in a slot that has been taken for it.
    pub fn put(&mut self, index: u32, link: Link) {
        self.links.resize(self.links.len().max(index as usize + 1), link);
        self.links[index as usize] = link;
        self.awake.grow(self.links.len());
        self.ends.extend(link.ends.map(|body| (body, index)));
    }

    pub fn remove(&mut self, index: u32) {
        for body in self.links[index as usize].ends {
            self.ends.remove(&(body, index));
        }
        self.awake.remove(index as usize);
        self.slots.free(index);
    }

    pub fn index(&self, id: JointId) -> Result<u32, Error> {
        self.slots.index(id.0).ok_or(Error::NoSuchJoint)
    }

    pub fn id(&self, index: u32) -> Option<JointId> {
        self.slots.key(index).map(JointId)
    }

    /// A body's joints, in order.
    pub fn of(&self, body: u32) -> impl Iterator<Item = u32> {
        self.ends.range((body, 0)..=(body, u32::MAX)).map(|&(_, joint)| joint)
    }

    /// Sets whether each joint of a body is awake, given its two bodies.
    pub fn mark_awake(&mut self, body: u32, mut is_awake: impl FnMut([u32; 2]) -> bool) {
        for &(_, joint) in self.ends.range((body, 0)..=(body, u32::MAX)) {
            self.awake.set(joint as usize, is_awake(self.links[joint as usize].ends));
        }
    }

    /// Whether a joint keeps two bodies from colliding. The first should be the one with fewer joints.
    pub fn excuse(&self, a: u32, b: u32) -> bool {
        self.of(a).map(|joint| &self.links[joint as usize]).any(|link| {
            // A joint to the world leaves the ground as solid as it was.
            link.ends.contains(&b)
                && !link.joint.terms.collides
                && !link.joint.bodies.contains(&None)
        })
    }
}
