//! What a step reads and writes of a body, in rows that lanes can gather.

use std::ops::{Add, Mul, Sub};

use kuzure_core::lane_record;
use kuzure_core::math::{Quat, Real, Sym3, Vec3};

use kuzure_geometry::contact::PackedPose;

lane_record! {
    /// A linear and an angular vector: a velocity, a small displacement, or a force and a torque.
    pub(crate) struct Twist {
        linear: Vec3<T>,
        linear_pad: T,
        angular: Vec3<T>,
        angular_pad: T,
    }
}

lane_record! {
    /// A mass and an inertia tensor, or their inverses.
    pub(crate) struct Mass {
        inertia: Sym3<T>,
        mass: T,
        /// Decay per second: of velocity in the inverse row, of spin in the direct one.
        damping: T,
    }
}

lane_record! {
    /// How still a body is.
    pub(crate) struct Rest {
        /// The centre of mass when the drift was last 0.
        anchor: Vec3<T>,
        /// How far any point may drift, in metres.
        tolerance: T,
        /// 1 if the body's contacts must be found afresh in the next step, else 0.
        stale: T,
        /// 1 if they were last found with room for fast motion, which they lose once it stops.
        fast: T,
        /// The top speed of any point in this sleep window, in m/s.
        pace: T,
        /// The same for the window before.
        earlier_pace: T,
    }
}

lane_record! {
    /// What acts on a body besides contacts and joints.
    pub(crate) struct Load {
        /// For the next step only, as is the torque.
        force: Vec3<T>,
        /// It is 0 unless the body is dynamic.
        gravity_scale: T,
        torque: Vec3<T>,
        pad: T,
    }
}

impl Load {
    /// The load with a force and a torque more.
    pub fn plus(self, push: Twist) -> Self {
        Self { force: self.force + push.linear, torque: self.torque + push.angular, ..self }
    }

    /// The load once a step has used it.
    #[inline(always)]
    pub fn spent(self) -> Self {
        Self { force: Vec3::ZERO, torque: Vec3::ZERO, ..self }
    }
}

/// The changing state of a body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct State {
    /// The centre of mass, and the rotation.
    pub place: PackedPose,
    pub velocity: Twist,
    /// The displacement since the body's contacts were last found. A contact's gap is linear in the
    /// drifts of its bodies, so a resting contact costs the narrow phase nothing. Being small, the
    /// drift also keeps moves that the position would round away.
    pub drift: Twist,
    pub rest: Rest,
    /// Inverse mass, and inverse inertia in the body's frame.
    pub inverse: Mass,
    /// Mass, and inertia in the body's frame.
    pub direct: Mass,
    pub load: Load,
}

impl Rest {
    /// A body that has just been put somewhere.
    pub fn disturbed(anchor: Vec3, tolerance: f32) -> Self {
        let pace = f32::INFINITY;
        Self { anchor, tolerance, stale: 1.0, fast: 1.0, pace, earlier_pace: pace }
    }

    /// Keeps the body awake through two whole sleep windows.
    pub fn stir(&mut self) {
        self.pace = f32::INFINITY;
    }
}

impl State {
    /// Puts the centre of mass somewhere. Every contact is then found afresh.
    pub fn relocate(&mut self, position: Vec3, rotation: Quat) {
        self.place = PackedPose { position, rotation, ..self.place };
        self.drift = Twist::default();
        self.rest = Rest::disturbed(position, self.rest.tolerance);
    }

    /// Its weight and the force that is applied to it, in newtons.
    pub fn weight(&self, gravity: Vec3) -> Vec3 {
        gravity * (self.load.gravity_scale * self.direct.mass) + self.load.force
    }

    /// The inverse mass and inertia along the world's axes.
    pub fn mobility(&self, planar: bool) -> Mass {
        self.inverse.in_world(self.direct, self.place.rotation, planar)
    }
}

impl<T: Real> Mass<T> {
    /// This inverse row along the world's axes.
    #[inline(always)]
    pub fn in_world(self, direct: Self, rotation: Quat<T>, planar: bool) -> Self {
        let axes = rotation.matrix();
        let inertia = if planar {
            let (z, zero) = (axes.transposed().z, self.mass.splat(0.0));
            Sym3::from_diagonal(Vec3::new(zero, zero, z.dot(direct.inertia * z).inverse_or_zero()))
        } else {
            self.inertia.rotated(axes)
        };
        Self { inertia, ..self }
    }

    /// For an inverse row along the world's axes, the change of velocity that an impulse makes.
    #[inline(always)]
    pub fn respond(self, impulse: Twist<T>, planar: bool) -> Twist<T> {
        let mut linear = impulse.linear * self.mass;
        if planar {
            linear.z = self.mass.splat(0.0);
        }
        Twist::new(linear, self.inertia * impulse.angular)
    }
}

impl<T: Real> Twist<T> {
    #[inline(always)]
    pub fn new(linear: Vec3<T>, angular: Vec3<T>) -> Self {
        let zero = linear.x.splat(0.0);
        Self { linear, linear_pad: zero, angular, angular_pad: zero }
    }

    /// A force or impulse that acts at `arm` from the centre of mass.
    #[inline(always)]
    pub fn push(force: Vec3<T>, arm: Vec3<T>) -> Self {
        Self::new(force, arm.cross(force))
    }

    /// This force and torque, were they to act at `arm` from the centre of mass.
    #[inline(always)]
    pub fn moved(self, arm: Vec3<T>) -> Self {
        Self::new(self.linear, self.angular + arm.cross(self.linear))
    }

    /// The velocity or displacement of the point at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at(self, arm: Vec3<T>) -> Vec3<T> {
        self.linear + self.angular.cross(arm)
    }

    /// The work that a push does over a motion.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// A bound on the motion of any point within `radius` of the centre of mass.
    #[inline(always)]
    pub fn reach(self, radius: T) -> T {
        self.linear.length() + self.angular.length() * radius
    }
}

impl<T: Real> Add for Twist<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self {
            linear: self.linear + other.linear,
            linear_pad: self.linear_pad + other.linear_pad,
            angular: self.angular + other.angular,
            angular_pad: self.angular_pad + other.angular_pad,
        }
    }
}

impl<T: Real> Sub for Twist<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self {
            linear: self.linear - other.linear,
            linear_pad: self.linear_pad - other.linear_pad,
            angular: self.angular - other.angular,
            angular_pad: self.angular_pad - other.angular_pad,
        }
    }
}

impl<T: Real> Mul<T> for Twist<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self {
            linear: self.linear * factor,
            linear_pad: self.linear_pad * factor,
            angular: self.angular * factor,
            angular_pad: self.angular_pad * factor,
        }
    }
}
