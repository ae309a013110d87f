//! Contacts and joints as rows of bounded forces between two bodies at rest.

use kuzure_core::math::{Real, Vec3};

use crate::dynamics::body::{BodyState, SpatialVec};
use crate::dynamics::contact::{Forces, Manifold};
use crate::dynamics::joint::{JointFrames, JointKind, JointState, Reaction};
use crate::solver::set::SolverContext;
use crate::tuning::{FRICTION_ROUTING_WEIGHT, HELD_LIMIT_ANGLE};

/// The force of each row. A contact has four normal forces, two of sliding friction and one of twist
/// friction. A joint has three forces and three torques, along the axes of its first frame.
pub(super) type RowForces = [f32; 7];

/// The node of a static or kinematic body.
pub(super) const FIXED: u32 = u32::MAX;

/// The rows of a contact's friction, one bit each.
const FRICTION_ROWS: u8 = 0b111_0000;

#[derive(Clone, Copy, Debug)]
pub(super) struct Constraint {
    /// The index of the contact or joint in the world.
    pub index: u32,
    pub nodes: [u32; 2],
    /// The side whose weight it carries, if any.
    pub carried: Option<u8>,
    /// The rows that can bear a force, one bit each.
    pub rows: u8,
    /// The forces on the second body.
    pub forces: RowForces,
    pub kind: Kind,
    /// From each centre of mass to where the forces act.
    arms: [Vec3; 2],
    /// A contact's normal and tangents, or a joint's axes.
    axes: [Vec3; 3],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    /// `u` and `v` are each point's offset along the tangents.
    Contact { u: [f32; 4], v: [f32; 4], friction: f32 },
    /// Every row is locked or absent but `free_row`, whose force is within `bounds`.
    Joint { free_row: usize, bounds: [f32; 2] },
}

impl Constraint {
    /// A contact with the forces of its manifold. `touching` has a bit for each point that touches.
    pub fn contact(index: u32, nodes: [u32; 2], manifold: &Manifold, touching: u8) -> Self {
        let frame = manifold.frame();
        let (offsets, friction) = (manifold.offsets, manifold.plane.friction);
        let has_friction = touching != 0 && friction > 0.0;
        let mut contact = Self {
            index,
            nodes,
            carried: None,
            rows: touching | if has_friction { FRICTION_ROWS } else { 0 },
            forces: [0.0; 7],
            kind: Kind::Contact { u: offsets.u, v: offsets.v, friction },
            arms: [frame.arm_a, frame.arm_b],
            axes: [frame.normal, frame.tangent1, frame.tangent2],
        };
        contact.forces = contact.rows_of(&manifold.forces);
        contact
    }

    /// A joint with its last reaction, or `None` if it is about to move its bodies: its motor runs, it
    /// is stretched, or it is at its cone.
    pub fn joint(index: u32, nodes: [u32; 2], context: SolverContext<'_>) -> Option<Self> {
        let JointState { joint, bodies, frames, reaction, .. } = context.joints.get(index as usize);
        let states = bodies.map(|body| context.states.get(body as usize));
        let mut arms = [0, 1].map(|side| {
            let centre = context.infos[bodies[side] as usize].centre;
            states[side].pose.rotation.rotate(frames[side].position - centre)
        });
        let gap = (states[1].pose.position - states[0].pose.position) + (arms[1] - arms[0]);
        let frames = JointFrames::new(
            gap,
            [0, 1].map(|side| states[side].pose.rotation * frames[side].rotation),
        );
        let (parameters, position) = (joint.parameters, frames.position(joint.kind));
        let length = |state: &&BodyState| state.activity.recycle_distance;
        let slack = states.iter().map(length).filter(|&it| it > 0.0).fold(f32::MAX, f32::min);

        let mut axes = [frames.axes.x, frames.axes.y, frames.axes.z];
        let (rows, free_row, error, limit_slack) = match joint.kind {
            JointKind::Fixed => (0b111_111, usize::MAX, gap.length(), 0.0),
            JointKind::Hinge => (0b111_111, 3, gap.length(), HELD_LIMIT_ANGLE),
            JointKind::Ball => (0b001_111, 3, gap.length(), HELD_LIMIT_ANGLE),
            JointKind::Slider => {
                arms[0] += gap;
                (0b111_111, 0, gap.cross(axes[0]).length(), 0.1 * slack)
            }
            JointKind::Distance => {
                let along = if position > 1e-6 { gap.normalized() } else { axes[0] };
                axes = [along, along.tangents().0, along.tangents().1];
                let rest = (Vec3::from(joint.anchors[1]) - joint.anchors[0].into()).length();
                match parameters.has_limit_or_drive() {
                    true => (1, 0, 0.0, 0.1 * slack),
                    false => (1, usize::MAX, (position - rest).abs(), 0.0),
                }
            }
        };
        let spring = parameters.spring.map_or(0.0, |it| it.stiffness * (it.rest - position));
        let brake = parameters.motor.map_or(0.0, |motor| motor.strength);
        let [low, high] = parameters.limits.unwrap_or([f32::MIN, f32::MAX]);
        let bounds = [
            if position >= high - limit_slack { f32::MIN } else { spring - brake },
            if position <= low + limit_slack { f32::MAX } else { spring + brake },
        ];
        let is_moving = error > slack
            || (low - position).max(position - high) > 10.0 * limit_slack
            || parameters.motor.is_some_and(|motor| motor.speed != 0.0)
            || parameters.cone.is_some_and(|cone| frames.swing() > cone - HELD_LIMIT_ANGLE);

        let SpatialVec { linear, angular, .. } = reaction.last;
        let ([x, y, z], [a, b, c]) =
            (axes.map(|axis| axis.dot(linear)), axes.map(|axis| axis.dot(angular)));
        let (forces, kind) = ([x, y, z, a, b, c, 0.0], Kind::Joint { free_row, bounds });
        (!is_moving).then_some(Self { index, nodes, carried: None, rows, forces, kind, arms, axes })
    }

    pub fn is_joint(&self) -> bool {
        matches!(self.kind, Kind::Joint { .. })
    }

    /// Whether the body on one side rests on it, or it ties that body to a fixed one.
    pub fn is_support_of(&self, side: usize) -> bool {
        self.carried == Some(side as u8) || self.nodes[1 - side] == FIXED
    }

    /// The rows that can bear a force.
    pub fn usable_rows(&self) -> impl Iterator<Item = usize> + use<> {
        let rows = self.rows;
        (0..7).filter(move |row| rows >> row & 1 == 1)
    }

    /// The size of some forces, in newtons, without their torques.
    #[inline]
    pub fn magnitude(&self, [a, b, c, d, ..]: &RowForces) -> f32 {
        if self.is_joint() { a.abs() + b.abs() + c.abs() } else { (a + b) + (c + d) }
    }

    /// What some forces give the body on each side, about its centre of mass.
    #[inline]
    pub fn wrenches(&self, forces: &RowForces) -> [SpatialVec; 2] {
        let wrench = self.wrench(forces);
        [wrench.at_arm(self.arms[0]) * -1.0, wrench.at_arm(self.arms[1])]
    }

    /// What a unit force in one row gives the body on one side.
    #[inline]
    pub fn jacobian(&self, row: usize, side: usize) -> SpatialVec {
        let [x, y, z] = self.axes;
        let (linear, angular) = match (self.kind, row) {
            (Kind::Contact { u, v, .. }, ..4) => (x, y * v[row] - z * u[row]),
            (Kind::Contact { .. }, 4 | 5) => (self.axes[row - 3], Vec3::ZERO),
            (Kind::Contact { .. }, _) => (Vec3::ZERO, x),
            (Kind::Joint { .. }, ..3) => (self.axes[row], Vec3::ZERO),
            (Kind::Joint { .. }, _) => (Vec3::ZERO, self.axes[row - 3]),
        };
        SpatialVec::new(linear, angular).at_arm(self.arms[side]) * [-1.0, 1.0][side]
    }

    /// How readily routing changes a row, for a body of this radius.
    pub fn weight(&self, row: usize, radius: f32) -> f32 {
        match (self.kind, row) {
            (Kind::Contact { .. }, ..4) | (Kind::Joint { .. }, ..3) => 1.0,
            (Kind::Contact { .. }, 4 | 5) => FRICTION_ROUTING_WEIGHT,
            (Kind::Contact { u, v, .. }, _) => {
                FRICTION_ROUTING_WEIGHT * (u[0] * u[0] + v[0] * v[0])
            }
            (Kind::Joint { .. }, _) => radius * radius,
        }
    }

    /// Brings forces within their bounds and the friction cone. Returns the rows that were furthest
    /// outside, one bit each: for a contact, the point that pulled most, or else its friction.
    #[inline]
    pub fn project(&self, forces: &mut RowForces) -> u8 {
        match self.kind {
            Kind::Joint { free_row, bounds: [low, high] } => {
                let Some(force) = forces.get_mut(free_row) else { return 0 };
                let unbounded = std::mem::replace(force, force.simd_max(low).simd_min(high));
                u8::from(unbounded != *force) << free_row
            }
            Kind::Contact { u, v, friction } => {
                let (mut pulled, mut lowest, mut load, mut leverage) = (0, 0.0, 0.0, 0.0);
                for point in 0..4 {
                    if forces[point] < lowest {
                        (pulled, lowest) = (1 << point, forces[point]);
                    }
                    forces[point] = forces[point].simd_max(0.0);
                    load += forces[point];
                    leverage += forces[point] * (u[point] * u[point] + v[point] * v[point]);
                }
                let sliding = (forces[4] * forces[4] + forces[5] * forces[5]).sqrt();
                let (limit, twist_limit) = (friction * load, friction * (load * leverage).sqrt());
                let mut slipped = 0;
                if sliding > limit {
                    (forces[4], forces[5]) =
                        (forces[4] * (limit / sliding), forces[5] * (limit / sliding));
                    slipped |= 0b011_0000;
                }
                if forces[6].abs() > twist_limit {
                    forces[6] = forces[6].clamp_abs(twist_limit);
                    slipped |= 0b100_0000;
                }
                if pulled != 0 { pulled } else { slipped }
            }
        }
    }

    /// Its forces, as far as it can bear them at rest.
    pub fn admissible_forces(&self) -> RowForces {
        let mut forces = [0.0; 7];
        self.usable_rows().for_each(|row| forces[row] = self.forces[row]);
        self.project(&mut forces);
        forces
    }

    /// A manifold's forces, as those of this contact's rows.
    pub fn rows_of(&self, &Forces { normal: [a, b, c, d], friction, twist }: &Forces) -> RowForces {
        [a, b, c, d, friction.dot(self.axes[1]), friction.dot(self.axes[2]), twist]
    }

    /// This contact's forces, for its manifold.
    pub fn contact_forces(&self) -> Forces {
        self.as_contact_forces(&self.forces)
    }

    /// The inverse of [`Constraint::rows_of`].
    pub fn as_contact_forces(&self, &[a, b, c, d, first, second, twist]: &RowForces) -> Forces {
        Forces {
            normal: [a, b, c, d],
            friction: self.axes[1] * first + self.axes[2] * second,
            twist,
        }
    }

    /// This joint's forces, as its reaction.
    pub fn reaction(&self) -> Reaction {
        let wrench = self.wrench(&self.forces);
        Reaction { last: wrench, mean: wrench, ..Reaction::default() }
    }

    /// The force on the second body, and the torque about where it acts.
    #[inline]
    fn wrench(&self, f: &RowForces) -> SpatialVec {
        let (linear, angular) = match self.kind {
            Kind::Contact { u, v, .. } => {
                let moment =
                    |of: [f32; 4]| (f[0] * of[0] + f[1] * of[1]) + (f[2] * of[2] + f[3] * of[3]);
                ([self.magnitude(f), f[4], f[5]], [f[6], moment(v), -moment(u)])
            }
            Kind::Joint { .. } => ([f[0], f[1], f[2]], [f[3], f[4], f[5]]),
        };
        let in_world = |[x, y, z]: [f32; 3]| self.axes[0] * x + self.axes[1] * y + self.axes[2] * z;
        SpatialVec::new(in_world(linear), in_world(angular))
    }
}
