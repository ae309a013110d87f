//! What a step reads and writes of a body, in records that lanes can gather.

use std::ops::{Add, Mul, Sub};

use kuzure_core::lane_record;
use kuzure_core::math::{Quat, Real, Sym3, Vec3};
use kuzure_sparse::Vec6;

use kuzure_geometry::contact::{PackedPose, corner_motion};

lane_record! {
    /// A spatial vector, linear and angular: a velocity, a small displacement, or a force and a
    /// torque.
    pub(crate) struct SpatialVec {
        linear: Vec3<T>,
        linear_pad: T,
        angular: Vec3<T>,
        angular_pad: T,
    }
}

lane_record! {
    /// A mass and an inertia tensor, or their inverses.
    pub(crate) struct MassMatrix {
        inertia: Sym3<T>,
        mass: T,
        /// Damping per second: linear in `BodyState::inv_mass`, and angular in `BodyState::mass`.
        damping: T,
    }
}

lane_record! {
    /// What contact recycling and sleep track of a body's motion.
    pub(crate) struct Activity {
        /// The centre of mass at the reference pose, where the body's manifolds were last computed.
        reference_position: Vec3<T>,
        /// How far any point may move from the reference pose before the manifolds are recomputed,
        /// in metres.
        recycle_distance: T,
        /// 1 if the body's manifolds must be recomputed in the next step, else 0.
        stale: T,
        /// 1 if they have a speculative distance for fast motion, which must shrink once the body
        /// stops.
        fast: T,
        /// The top speed of any point in this sleep window, in m/s.
        max_speed: T,
        /// The same for the window before.
        previous_max_speed: T,
    }
}

lane_record! {
    /// What acts on a body besides contacts and joints.
    pub(crate) struct ExternalForce {
        /// For the next step only, as is the torque.
        force: Vec3<T>,
        /// It is 0 unless the body is dynamic.
        gravity_scale: T,
        torque: Vec3<T>,
        pad: T,
    }
}

lane_record! {
    /// A bounding box about the centre of mass, in the body's frame.
    pub(crate) struct Extent {
        half: Vec3<T>,
        pad: T,
        more_pad: [T; 4],
    }
}

impl ExternalForce {
    /// These external forces plus a force and a torque.
    pub fn plus(self, push: SpatialVec) -> Self {
        Self { force: self.force + push.linear, torque: self.torque + push.angular, ..self }
    }

    /// The same with no force or torque, as after a step.
    #[inline(always)]
    pub fn cleared(self) -> Self {
        Self { force: Vec3::ZERO, torque: Vec3::ZERO, ..self }
    }
}

/// The changing state of a body.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct BodyState {
    /// The centre of mass, and the rotation.
    pub pose: PackedPose,
    pub velocity: SpatialVec,
    /// The displacement from the reference pose. A contact's gap is linear in the deltas of its
    /// bodies, so a resting contact costs the narrow phase nothing. Being small, the delta also
    /// keeps moves that the position would round away.
    pub delta: SpatialVec,
    pub activity: Activity,
    /// Inverse mass, and inverse inertia in the body's frame.
    pub inv_mass: MassMatrix,
    /// Mass, and inertia in the body's frame.
    pub mass: MassMatrix,
    pub external: ExternalForce,
    pub extent: Extent,
}

impl Activity {
    /// The state of a body that has just been added or teleported.
    pub fn disturbed(anchor: Vec3, recycle_distance: f32) -> Self {
        let max_speed = f32::INFINITY;
        Self {
            reference_position: anchor,
            recycle_distance,
            stale: 1.0,
            fast: 1.0,
            max_speed,
            previous_max_speed: max_speed,
        }
    }

    /// Keeps the body awake through two whole sleep windows.
    pub fn reset_sleep_timer(&mut self) {
        self.max_speed = f32::INFINITY;
    }
}

impl BodyState {
    /// Puts the centre of mass somewhere. Its manifolds are then recomputed.
    pub fn teleport(&mut self, position: Vec3, rotation: Quat) {
        self.pose = PackedPose { position, rotation, ..self.pose };
        self.delta = SpatialVec::default();
        self.activity = Activity::disturbed(position, self.activity.recycle_distance);
    }

    /// Ends a step in which the body does not move.
    pub fn stand_still(&mut self) {
        (self.velocity, self.external) = (SpatialVec::default(), self.external.cleared());
        (self.activity.stale, self.activity.fast) = (self.activity.fast, 0.0);
    }

    /// Its weight and the force that is applied to it, in newtons.
    pub fn weight(&self, gravity: Vec3) -> Vec3 {
        gravity * (self.external.gravity_scale * self.mass.mass) + self.external.force
    }

    /// The inverse mass and inertia along the world's axes.
    pub fn world_inv_mass(&self, planar: bool) -> MassMatrix {
        self.inv_mass.in_world(self.mass, self.pose.rotation, planar)
    }
}

impl<T: Real> MassMatrix<T> {
    /// This inverse mass and inertia in world space.
    #[inline(always)]
    pub fn in_world(self, mass: Self, rotation: Quat<T>, planar: bool) -> Self {
        let axes = rotation.matrix();
        let inertia = if planar {
            let (z, zero) = (axes.transposed().z, self.mass.splat(0.0));
            Sym3::from_diagonal(Vec3::new(zero, zero, z.dot(mass.inertia * z).inverse_or_zero()))
        } else {
            self.inertia.rotated(axes)
        };
        Self { inertia, ..self }
    }

    /// For an inverse mass and inertia in world space, the change of velocity that an impulse
    /// makes.
    #[inline(always)]
    pub fn response(self, impulse: SpatialVec<T>, planar: bool) -> SpatialVec<T> {
        let mut linear = impulse.linear * self.mass;
        if planar {
            linear.z = self.mass.splat(0.0);
        }
        SpatialVec::new(linear, self.inertia * impulse.angular)
    }
}

impl<T: Real> SpatialVec<T> {
    #[inline(always)]
    pub fn new(linear: Vec3<T>, angular: Vec3<T>) -> Self {
        let zero = linear.x.splat(0.0);
        Self { linear, linear_pad: zero, angular, angular_pad: zero }
    }

    /// A force or impulse that acts at `arm` from the centre of mass.
    #[inline(always)]
    pub fn from_force(force: Vec3<T>, arm: Vec3<T>) -> Self {
        Self::new(force, arm.cross(force))
    }

    /// This force and torque, were they to act at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at_arm(self, arm: Vec3<T>) -> Self {
        Self::new(self.linear, self.angular + arm.cross(self.linear))
    }

    /// The velocity or displacement of the point at `arm` from the centre of mass.
    #[inline(always)]
    pub fn at_point(self, arm: Vec3<T>) -> Vec3<T> {
        self.linear + self.angular.cross(arm)
    }

    /// The dot product: the work of a force over a displacement.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.linear.dot(other.linear) + self.angular.dot(other.angular)
    }

    /// A bound on the motion of any point within `radius` of the centre of mass.
    #[inline(always)]
    pub fn max_point_motion(self, radius: T) -> T {
        self.linear.length() + self.angular.length() * radius
    }

    /// The same for a body, which is far less if it is long and rolls.
    #[inline(always)]
    pub fn max_body_motion(self, pose: PackedPose<T>, extent: Extent<T>) -> T {
        let by_box = corner_motion(pose.rotation.inverse().rotate(self.angular), extent.half);
        self.linear.length() + by_box.simd_min(self.angular.length() * pose.radius)
    }
}

impl SpatialVec {
    /// The same vector in double precision.
    pub fn to_vec6(self) -> Vec6 {
        Vec6::new(self.linear.to_f64().into(), self.angular.to_f64().into())
    }

    /// The nearest vector in single precision.
    pub fn from_vec6(vector: Vec6) -> Self {
        Self::new(Vec3::from(vector.linear()).to_f32(), Vec3::from(vector.angular()).to_f32())
    }
}

impl<T: Real> Add for SpatialVec<T> {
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

impl<T: Real> Sub for SpatialVec<T> {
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

impl<T: Real> Mul<T> for SpatialVec<T> {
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
