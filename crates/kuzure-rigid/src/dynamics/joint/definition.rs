//! The description of a joint that is not in a world yet.

use std::f32::consts::PI;

use crate::error::{self, Error};
use crate::ids::BodyId;
use crate::tuning::MAX_MAGNITUDE;

/// What a joint leaves free. Each kind but `Fixed` has one *position*, on which its limits, motor
/// and spring act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias("Revolute", "Prismatic", "Spherical", "Weld"))]
pub enum JointKind {
    /// Nothing.
    Fixed,
    /// Turning about an axis. Its position is that angle, from −π to π, and starts at 0.
    Hinge,
    /// All turning. Its position is the twist about its axis, and starts at 0.
    Ball,
    /// Sliding along an axis. Its position is how far, in metres, and starts at 0.
    Slider,
    /// All but the distance between two points, which is its position.
    Distance,
}

/// A joint to [add](crate::World::add_joint) to a world.
///
/// Points and axes are in the world's frame, as the bodies stand when the joint is added. Either
/// body may be `None`, which is the world itself. Joined bodies do not collide with each other.
///
/// ```
/// # use kuzure_rigid::{Body, Joint, World};
/// let mut world = World::default();
/// let door = world.add(Body::cuboid([0.5, 1.0, 0.02]).at([0.5, 1.1, 0.0]))?;
/// let hinge = Joint::hinge(None, door, [0.0, 1.0, 0.0], [0.0, 1.0, 0.0]);
/// let hinge = world.add_joint(hinge.limits(0.0, 1.5).motor(1.0, 200.0))?;
/// for _ in 0..120 {
///     world.step(1.0 / 60.0)?;
/// }
/// assert!((world.joint(hinge)?.position() - 1.5).abs() < 0.01);
/// # Ok::<(), kuzure_rigid::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    pub(crate) kind: JointKind,
    pub(crate) bodies: [Option<BodyId>; 2],
    pub(crate) anchors: [[f32; 3]; 2],
    pub(crate) axis: [f32; 3],
    pub(crate) parameters: JointParameters,
}

/// What can change about a joint while it is in a world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct JointParameters {
    pub limits: Option<[f32; 2]>,
    pub cone: Option<f32>,
    pub motor: Option<Motor>,
    pub spring: Option<Spring>,
    pub breaking_force: Option<f32>,
    pub breaking_torque: Option<f32>,
    pub collides: bool,
    pub user_data: u64,
}

impl JointParameters {
    /// Whether anything acts on the joint's position. That frees the length of a distance joint.
    pub fn has_limit_or_drive(&self) -> bool {
        self.limits.is_some() || self.spring.is_some() || self.motor.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Motor {
    pub speed: f32,
    pub strength: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spring {
    pub rest: f32,
    pub stiffness: f32,
    pub damping: f32,
}

impl Joint {
    fn new(
        kind: JointKind,
        bodies: [Option<BodyId>; 2],
        anchors: [[f32; 3]; 2],
        axis: [f32; 3],
    ) -> Self {
        Self { kind, bodies, anchors, axis, parameters: JointParameters::default() }
    }

    /// Holds two bodies as they are. Its force and torque are measured at `anchor`.
    pub fn fixed(
        a: impl Into<Option<BodyId>>,
        b: impl Into<Option<BodyId>>,
        anchor: impl Into<[f32; 3]>,
    ) -> Self {
        Self::new(JointKind::Fixed, [a.into(), b.into()], [anchor.into(); 2], [0.0, 1.0, 0.0])
    }

    /// Lets `b` turn about an axis through `anchor`.
    pub fn hinge(
        a: impl Into<Option<BodyId>>,
        b: impl Into<Option<BodyId>>,
        anchor: impl Into<[f32; 3]>,
        axis: impl Into<[f32; 3]>,
    ) -> Self {
        Self::new(JointKind::Hinge, [a.into(), b.into()], [anchor.into(); 2], axis.into())
    }

    /// Lets `b` turn freely about `anchor`. Its [axis](Joint::axis) is y unless another is given.
    pub fn ball(
        a: impl Into<Option<BodyId>>,
        b: impl Into<Option<BodyId>>,
        anchor: impl Into<[f32; 3]>,
    ) -> Self {
        Self::new(JointKind::Ball, [a.into(), b.into()], [anchor.into(); 2], [0.0, 1.0, 0.0])
    }

    /// Lets `b` slide along an axis through `anchor`, which turns with `a`.
    pub fn slider(
        a: impl Into<Option<BodyId>>,
        b: impl Into<Option<BodyId>>,
        anchor: impl Into<[f32; 3]>,
        axis: impl Into<[f32; 3]>,
    ) -> Self {
        Self::new(JointKind::Slider, [a.into(), b.into()], [anchor.into(); 2], axis.into())
    }

    /// A rod between a point of `a` and a point of `b`. Limits, a motor or a spring free its length.
    pub fn distance(
        a: impl Into<Option<BodyId>>,
        b: impl Into<Option<BodyId>>,
        on_a: impl Into<[f32; 3]>,
        on_b: impl Into<[f32; 3]>,
    ) -> Self {
        Self::new(
            JointKind::Distance,
            [a.into(), b.into()],
            [on_a.into(), on_b.into()],
            [0.0, 1.0, 0.0],
        )
    }

    /// A distance joint that may go slack, and is at most `length` metres long.
    pub fn rope(
        a: impl Into<Option<BodyId>>,
        b: impl Into<Option<BodyId>>,
        on_a: impl Into<[f32; 3]>,
        on_b: impl Into<[f32; 3]>,
        length: f32,
    ) -> Self {
        Self::distance(a, b, on_a, on_b).limits(0.0, length)
    }

    /// The axis, of any length but 0. For a ball joint it is that of its cone and its twist.
    pub fn axis(self, axis: impl Into<[f32; 3]>) -> Self {
        Self { axis: axis.into(), ..self }
    }

    /// The range of its [position](JointKind), in radians or metres.
    pub fn limits(mut self, lowest: f32, highest: f32) -> Self {
        self.parameters.limits = Some([lowest, highest]);
        self
    }

    /// How far a ball joint's axis may swing, in radians.
    pub fn cone(mut self, angle: f32) -> Self {
        self.parameters.cone = Some(angle);
        self
    }

    /// Drives its position at `speed` a second, with a force or torque of at most `strength`, in N or
    /// N·m. At a speed of 0 it is a brake.
    pub fn motor(mut self, speed: f32, strength: f32) -> Self {
        self.parameters.motor = Some(Motor { speed, strength });
        self
    }

    /// Pulls its position towards `rest`. `stiffness` is in N/m or N·m/rad, and `damping` in the same
    /// times seconds. An angle with no limits is pulled the short way round.
    pub fn spring(mut self, rest: f32, stiffness: f32, damping: f32) -> Self {
        self.parameters.spring = Some(Spring { rest, stiffness, damping });
        self
    }

    /// The mean force over a step, in newtons, above which it breaks.
    pub fn breaking_force(mut self, force: f32) -> Self {
        self.parameters.breaking_force = Some(force);
        self
    }

    /// The mean torque over a step, in newton metres, above which it breaks.
    pub fn breaking_torque(mut self, torque: f32) -> Self {
        self.parameters.breaking_torque = Some(torque);
        self
    }

    /// Whether its two bodies collide with each other.
    pub fn collide(mut self, collide: bool) -> Self {
        self.parameters.collides = collide;
        self
    }

    /// Any number that the caller wants kept with it.
    pub fn user_data(mut self, user_data: u64) -> Self {
        self.parameters.user_data = user_data;
        self
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        self.anchors
            .into_iter()
            .try_for_each(|anchor| error::vector("anchor", anchor).map(drop))?;
        error::direction("axis", self.axis)?;
        let JointParameters {
            limits, cone, motor, spring, breaking_force, breaking_torque, ..
        } = self.parameters;
        let (lowest, highest) = match self.kind {
            JointKind::Fixed if limits.is_some() || motor.is_some() || spring.is_some() => {
                return Err(error::invalid(
                    "type",
                    "is fixed, which has no limits, motor or spring",
                ));
            }
            JointKind::Hinge | JointKind::Ball => (-PI, PI),
            JointKind::Distance => (0.0, MAX_MAGNITUDE),
            _ => (-MAX_MAGNITUDE, MAX_MAGNITUDE),
        };
        if cone.is_some() && self.kind != JointKind::Ball {
            return Err(error::invalid("cone", "is for ball joints only"));
        }
        let size = |name, value| error::between(name, value, 0.0, f32::MAX).map(drop);
        if let Some([low, high]) = limits {
            error::between(
                "limits",
                high,
                error::between("limits", low, lowest, highest)?,
                highest,
            )?;
        }
        if let Some(Motor { speed, strength }) = motor {
            error::between("speed", speed, -MAX_MAGNITUDE, MAX_MAGNITUDE)
                .and(size("strength", strength))?;
        }
        if let Some(Spring { rest, stiffness, damping }) = spring {
            error::between("rest", rest, lowest, highest)?;
            size("stiffness", stiffness).and(size("damping", damping))?;
        }
        error::between("cone", cone.unwrap_or(0.0), 0.0, PI)?;
        size("breaking_force", breaking_force.unwrap_or(0.0))?;
        size("breaking_torque", breaking_torque.unwrap_or(0.0))
    }
}
