//! Adding, changing, reading and breaking joints.

use kuzure_core::lanes::Scalar;
use kuzure_core::math::{Pose, Quat, Vec3};

use super::{Event, World};
use crate::body::{BodyId, GROUND};
use crate::error::{self, Error};
use crate::joint::{Joint, JointId, JointKind, Link, Stance};
use crate::settings::Solver;

/// A joint in a world. Vectors are along the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct JointRef<'a> {
    world: &'a World,
    id: JointId,
    link: &'a Link,
}

impl JointRef<'_> {
    /// The joint's id.
    pub fn id(&self) -> JointId {
        self.id
    }

    /// What it leaves free.
    pub fn kind(&self) -> JointKind {
        self.link.joint.kind
    }

    /// Its two bodies. `None` is the world.
    pub fn bodies(&self) -> [Option<BodyId>; 2] {
        self.link.joint.bodies
    }

    /// Where it holds each of them now, in metres.
    pub fn anchors(&self) -> [[f32; 3]; 2] {
        self.frames().map(|frame| frame.position.into())
    }

    /// Its angle in radians, or its offset or length in metres, as its [`JointKind`] says.
    pub fn position(&self) -> f32 {
        let [a, b] = self.frames();
        Stance::new(b.position - a.position, [a.rotation, b.rotation]).position(Scalar, self.kind())
    }

    /// The mean force on the second body in the last step, in newtons.
    pub fn force(&self) -> [f32; 3] {
        self.link.reaction.mean.linear.into()
    }

    /// The mean torque on the second body about its anchor in the last step, in newton metres.
    pub fn torque(&self) -> [f32; 3] {
        self.link.reaction.mean.angular.into()
    }

    /// See [`Joint::user_data`].
    pub fn user_data(&self) -> u64 {
        self.link.joint.terms.user_data
    }

    fn frames(&self) -> [Pose; 2] {
        [0, 1].map(|side| {
            self.world.bodies.pose(self.link.ends[side]).compose(&self.link.frames[side])
        })
    }
}

impl World {
    /// Adds a joint. It goes when it breaks, or when one of its bodies is removed.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        let ends = self.ends_of(&joint)?;
        // The turn that takes x to the axis. It has none if they are opposed.
        let axis = error::direction("axis", joint.axis)?;
        let halfway = Quat::from_unnormalised([0.0, -axis.z, axis.y, 1.0 + axis.x]);
        let rotation = halfway.unwrap_or([0.0, 1.0, 0.0, 0.0].into());
        let index = self.joints.slots.take();
        self.joints
            .put(index, Link::new(joint, ends, ends.map(|body| self.bodies.pose(body)), rotation));
        self.note_joined(ends);
        self.joints.id(index).ok_or(Error::NoSuchJoint)
    }

    /// Removes a joint, and wakes its bodies.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.joints.index(id).map(|index| self.unjoin(index))
    }

    /// Changes a joint's limits, motor, spring or other terms, and wakes its bodies. Its kind, bodies,
    /// anchors and axis must stay as they are.
    ///
    /// `change` gets the joint as it was last given, so `|joint| joint.motor(2.0, 50.0)` sets a motor.
    pub fn redefine_joint(
        &mut self,
        id: JointId,
        change: impl FnOnce(Joint) -> Joint,
    ) -> Result<(), Error> {
        let index = self.joints.index(id)? as usize;
        let Link { joint: old, ends, .. } = self.joints.links[index];
        let joint = change(old);
        joint.check()?;
        if (Joint { terms: old.terms, ..joint }) != old {
            return Err(error::invalid(
                "joint",
                "must keep its kind, bodies, anchors and axis; add another instead",
            ));
        }
        if joint != old {
            self.joints.links[index].joint = joint;
            ends.into_iter().for_each(|body| self.rouse(body));
            self.note_joined(ends);
        }
        Ok(())
    }

    /// A joint, to look at.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef { world: self, id, link: &self.joints.links[self.joints.index(id)? as usize] })
    }

    /// Every joint. Until one has gone, they come in the order in which they were added.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.joints.slots.taken().filter_map(|index| self.joint(self.joints.id(index)?).ok())
    }

    /// Checks a joint, and finds its bodies.
    pub(crate) fn ends_of(&self, joint: &Joint) -> Result<[u32; 2], Error> {
        joint.check()?;
        let [a, b] = joint.bodies.map(|id| id.map_or(Ok(GROUND), |id| self.bodies.index(id)));
        match [a?, b?] {
            [a, b] if a == b => Err(error::invalid("bodies", "must be two different ones")),
            _ if matches!(self.settings.solver, Solver::Classic(_)) => {
                Err(error::invalid("solver", "`classic` has no joints"))
            }
            ends => Ok(ends),
        }
    }

    pub(super) fn remove_joints(&mut self, body: u32) {
        let joints: Vec<u32> = self.joints.of(body).collect();
        joints.into_iter().for_each(|joint| self.unjoin(joint));
    }

    fn unjoin(&mut self, index: u32) {
        let ends = self.joints.links[index as usize].ends;
        ends.into_iter().for_each(|body| self.rouse(body));
        self.joints.remove(index);
        self.note_joined(ends);
    }

    /// Brings sleep and pairs up to date after a change to the joints between two bodies. Two that were
    /// added asleep stay so.
    fn note_joined(&mut self, ends: [u32; 2]) {
        self.graph.changed = true;
        if !ends.iter().all(|&body| self.bodies.is_dormant(body)) {
            ends.into_iter().for_each(|body| self.rouse(body));
        }
        let Some(side) = ends.iter().position(|&body| self.bodies.is_dynamic(body)) else { return };
        self.joints.mark_awake(ends[side], |ends| self.bodies.is_astir(ends));
        self.review_pairs(ends[side], ends[1 - side]);
    }

    /// Removes the joints that bore more than they can.
    pub(super) fn break_joints(&mut self) {
        let exceeds =
            |load: Vec3, limit: Option<f32>| limit.is_some_and(|limit| load.length() > limit);
        let is_broken = |&index: &usize| {
            let Link { joint: Joint { terms, .. }, reaction, .. } = &self.joints.links[index];
            exceeds(reaction.mean.linear, terms.breaking_force)
                || exceeds(reaction.mean.angular, terms.breaking_torque)
        };
        let broken: Vec<usize> = self.joints.awake.ones().filter(is_broken).collect();
        for index in broken {
            let Joint { bodies, terms, .. } = self.joints.links[index].joint;
            let broke = |joint| Event::JointBroke { joint, bodies, user_data: terms.user_data };
            self.events.list.extend(self.joints.id(index as u32).map(broke));
            self.unjoin(index as u32);
        }
    }
}
