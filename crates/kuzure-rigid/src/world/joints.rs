//! Adding, changing, reading and breaking joints.

use kuzure_core::math::{Pose, Quat, Vec3};

use super::{Event, World};
use crate::dynamics::body::GROUND;
use crate::dynamics::joint::{Joint, JointFrames, JointKind, JointState};
use crate::error::{self, Error};
use crate::ids::BodyId;
use crate::ids::JointId;
use crate::settings::Solver;

/// A joint in a world. Vectors are along the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct JointRef<'a> {
    world: &'a World,
    id: JointId,
    joint_state: &'a JointState,
}

impl JointRef<'_> {
    /// The joint's id.
    pub fn id(&self) -> JointId {
        self.id
    }

    /// What it leaves free.
    pub fn kind(&self) -> JointKind {
        self.joint_state.joint.kind
    }

    /// Its two bodies. `None` is the world.
    pub fn bodies(&self) -> [Option<BodyId>; 2] {
        self.joint_state.joint.bodies
    }

    /// Where it holds each of them now, in metres.
    pub fn anchors(&self) -> [[f32; 3]; 2] {
        self.frames().map(|frame| frame.position.into())
    }

    /// Its angle in radians, or its offset or length in metres, as its [`JointKind`] says.
    pub fn position(&self) -> f32 {
        let [a, b] = self.frames();
        JointFrames::new(b.position - a.position, [a.rotation, b.rotation]).position(self.kind())
    }

    /// The mean force on the second body in the last step, in newtons.
    pub fn force(&self) -> [f32; 3] {
        self.joint_state.reaction.mean.linear.into()
    }

    /// The mean torque on the second body about its anchor in the last step, in newton metres.
    pub fn torque(&self) -> [f32; 3] {
        self.joint_state.reaction.mean.angular.into()
    }

    /// See [`Joint::user_data`].
    pub fn user_data(&self) -> u64 {
        self.joint_state.joint.parameters.user_data
    }

    fn frames(&self) -> [Pose; 2] {
        [0, 1].map(|side| {
            self.world
                .bodies
                .pose(self.joint_state.bodies[side])
                .compose(&self.joint_state.frames[side])
        })
    }
}

impl World {
    /// Adds a joint. It goes when it breaks, or when one of its bodies is removed.
    pub fn add_joint(&mut self, joint: Joint) -> Result<JointId, Error> {
        let ends = self.ends_of(&joint)?;
        // The shortest rotation from x to the axis. It is not unique if they are opposite.
        let axis = error::direction("axis", joint.axis)?;
        let halfway = Quat::from_unnormalised([0.0, -axis.z, axis.y, 1.0 + axis.x]);
        let rotation = halfway.unwrap_or([0.0, 1.0, 0.0, 0.0].into());
        let index = self.joints.slots.allocate();
        self.joints.insert(
            index,
            JointState::new(joint, ends, ends.map(|body| self.bodies.pose(body)), rotation),
        );
        self.on_joints_changed(ends);
        self.joints.id(index).ok_or(Error::NoSuchJoint)
    }

    /// Removes a joint, and wakes its bodies.
    pub fn remove_joint(&mut self, id: JointId) -> Result<(), Error> {
        self.joints.index(id).map(|index| self.detach_joint(index))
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
        let JointState { joint: old, bodies: ends, .. } = self.joints.states[index];
        let joint = change(old);
        joint.check()?;
        if (Joint { parameters: old.parameters, ..joint }) != old {
            return Err(error::invalid(
                "joint",
                "must keep its kind, bodies, anchors and axis; add another instead",
            ));
        }
        if joint.parameters.limits != old.parameters.limits {
            self.joints.states[index].reaction.angle_offset = 0.0;
        }
        if joint != old {
            self.joints.redefine(index, joint);
            self.graph.changed = true;
            ends.into_iter().for_each(|body| self.keep_awake(body));
            self.on_joints_changed(ends);
        }
        Ok(())
    }

    /// A joint, to look at.
    pub fn joint(&self, id: JointId) -> Result<JointRef<'_>, Error> {
        Ok(JointRef {
            world: self,
            id,
            joint_state: &self.joints.states[self.joints.index(id)? as usize],
        })
    }

    /// Every joint. Until one has gone, they come in the order in which they were added.
    pub fn joints(&self) -> impl Iterator<Item = JointRef<'_>> {
        self.joints.slots.in_use().filter_map(|index| self.joint(self.joints.id(index)?).ok())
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
        joints.into_iter().for_each(|joint| self.detach_joint(joint));
    }

    fn detach_joint(&mut self, index: u32) {
        let ends = self.joints.states[index as usize].bodies;
        ends.into_iter().for_each(|body| self.keep_awake(body));
        self.joints.remove(index);
        self.on_joints_changed(ends);
    }

    /// Brings sleep and pairs up to date after a change to the joints between two bodies. Two that were
    /// added asleep stay so.
    pub(super) fn on_joints_changed(&mut self, ends: [u32; 2]) {
        self.graph.changed = true;
        if !ends.iter().all(|&body| self.bodies.has_never_woken(body)) {
            ends.into_iter().for_each(|body| self.keep_awake(body));
        }
        let Some(side) = ends.iter().position(|&body| self.bodies.is_dynamic(body)) else { return };
        self.joints.mark_awake(ends[side], |ends| self.bodies.has_awake_dynamic(ends));
        self.refilter_pairs(ends[side], ends[1 - side]);
    }

    /// Removes the joints whose force or torque is over their limit.
    pub(super) fn break_joints(&mut self) {
        if !self.joints.has_breakable {
            return;
        }
        let exceeds =
            |load: Vec3, limit: Option<f32>| limit.is_some_and(|limit| load.length() > limit);
        let is_broken = |&index: &usize| {
            let JointState { joint: Joint { parameters, .. }, reaction, .. } =
                &self.joints.states[index];
            exceeds(reaction.mean.linear, parameters.breaking_force)
                || exceeds(reaction.mean.angular, parameters.breaking_torque)
        };
        let broken: Vec<usize> = self.joints.awake.ones().filter(is_broken).collect();
        for index in broken {
            let Joint { bodies, parameters, .. } = self.joints.states[index].joint;
            let broke =
                |joint| Event::JointBroke { joint, bodies, user_data: parameters.user_data };
            self.events.list.extend(self.joints.id(index as u32).map(broke));
            self.detach_joint(index as u32);
        }
    }
}
