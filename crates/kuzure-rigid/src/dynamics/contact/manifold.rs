//! A contact manifold: one normal and up to four points.

use kuzure_core::lane_record;
use kuzure_core::lanes::Lanes;
use kuzure_core::lanes::bytemuck::must_cast;
use kuzure_core::math::{Real, Vec3};

use crate::dynamics::body::SpatialVec;
use crate::tuning::FAR;

lane_record! {
    pub(crate) struct ContactPlane {
        /// From the first body to the second.
        normal: Vec3<T>,
        friction: T,
        /// Each point's gap in metres at the bodies' reference poses. Negative is overlap; a point
        /// that does not exist has [`FAR`].
        gaps: [T; 4],
    }
}

lane_record! {
    /// The lever arms from each body's centre of mass to the contact's centre.
    pub(crate) struct LeverArms {
        a: Vec3<T>,
        restitution: T,
        b: Vec3<T>,
        slop: T,
    }
}

lane_record! {
    /// Each point's offset from the contact's centre, along the two tangents.
    pub(crate) struct PointOffsets {
        u: [T; 4],
        v: [T; 4],
    }
}

lane_record! {
    /// The forces on the second body at the end of the last step, which warm-start the next. They
    /// are forces, not impulses, so that they survive a change of step or solver.
    pub(crate) struct Forces {
        normal: [T; 4],
        /// Acts at the contact's centre.
        friction: Vec3<T>,
        /// The torque of friction about the normal.
        twist: T,
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Manifold<T = f32> {
    pub plane: ContactPlane<T>,
    pub arms: LeverArms<T>,
    pub offsets: PointOffsets<T>,
    pub forces: Forces<T>,
}

/// A contact's frame. All its points share the normal, so three numbers give their normal motion:
/// that of the centre, and its gradient along each tangent.
#[derive(Clone, Copy)]
pub(crate) struct ContactFrame<T> {
    pub normal: Vec3<T>,
    pub tangent1: Vec3<T>,
    pub tangent2: Vec3<T>,
    pub arm_a: Vec3<T>,
    pub arm_b: Vec3<T>,
}

impl<T: Real> ContactFrame<T> {
    #[inline(always)]
    pub fn new(normal: Vec3<T>, arms: LeverArms<T>) -> Self {
        let (first, second) = normal.tangents();
        Self { normal, tangent1: first, tangent2: second, arm_a: arms.a, arm_b: arms.b }
    }

    /// The motion of the second body relative to the first, at the contact's centre.
    #[inline(always)]
    pub fn relative(&self, a: SpatialVec<T>, b: SpatialVec<T>) -> SpatialVec<T> {
        SpatialVec::new(b.at_point(self.arm_b) - a.at_point(self.arm_a), b.angular - a.angular)
    }

    /// The relative normal motion of the centre, positive apart, and its gradient along the two
    /// tangents.
    #[inline(always)]
    pub fn normal_motion(&self, a: SpatialVec<T>, b: SpatialVec<T>) -> Vec3<T> {
        let SpatialVec { linear, angular, .. } = self.relative(a, b);
        Vec3::new(linear.dot(self.normal), -angular.dot(self.tangent2), angular.dot(self.tangent1))
    }

    /// The slip of the centre along the two tangents, and the twist about the normal.
    #[inline(always)]
    pub fn slip(&self, a: SpatialVec<T>, b: SpatialVec<T>) -> Vec3<T> {
        let SpatialVec { linear, angular, .. } = self.relative(a, b);
        Vec3::new(linear.dot(self.tangent1), linear.dot(self.tangent2), angular.dot(self.normal))
    }

    /// The wrench at the centre of a normal impulse and its two moments.
    #[inline(always)]
    pub fn normal_wrench(&self, sum: Vec3<T>) -> SpatialVec<T> {
        SpatialVec::new(self.normal * sum.x, self.tangent1 * sum.z - self.tangent2 * sum.y)
    }

    /// The wrench at the centre of friction along the two tangents and about the normal.
    #[inline(always)]
    pub fn friction_wrench(&self, local_friction: Vec3<T>) -> SpatialVec<T> {
        SpatialVec::new(
            self.tangent1 * local_friction.x + self.tangent2 * local_friction.y,
            self.normal * local_friction.z,
        )
    }

    /// A point's offset from the contact's centre.
    #[inline(always)]
    pub fn offset(&self, offsets: &PointOffsets<T>, point: usize) -> Vec3<T> {
        self.tangent1 * offsets.u[point] + self.tangent2 * offsets.v[point]
    }
}

impl<T: Real> Forces<T> {
    /// `local_friction` is the friction along the two tangents and about the normal.
    #[inline(always)]
    pub fn new([a, b, c, d]: [T; 4], local_friction: Vec3<T>, axes: &ContactFrame<T>) -> Self {
        let local_friction = Vec3::new(
            storable(local_friction.x),
            storable(local_friction.y),
            storable(local_friction.z),
        );
        let normal = [storable(a), storable(b), storable(c), storable(d)];
        Self {
            normal,
            friction: axes.friction_wrench(local_friction).linear,
            twist: local_friction.z,
        }
    }

    /// The friction along the two tangents and about the normal.
    #[inline(always)]
    pub fn local_friction(&self, axes: &ContactFrame<T>) -> Vec3<T> {
        Vec3::new(self.friction.dot(axes.tangent1), self.friction.dot(axes.tangent2), self.twist)
    }
}

impl Forces {
    /// These plus a multiple of some others.
    pub fn plus(&self, other: &Self, factor: f32) -> Self {
        Self {
            normal: std::array::from_fn(|point| self.normal[point] + other.normal[point] * factor),
            friction: self.friction + other.friction * factor,
            twist: self.twist + other.twist * factor,
        }
    }
}

/// 0 in place of a force that is on its way to becoming subnormal, or has overflowed.
#[inline(always)]
fn storable<T: Real>(force: T) -> T {
    let size = force.abs();
    T::select(
        size.simd_gt(size.splat(1e-17)) & size.simd_lt(size.splat(f32::MAX)),
        force,
        size.splat(0.0),
    )
}

impl<T: Real> PointOffsets<T> {
    /// One point's value of a [normal motion](ContactFrame::normal_motion).
    #[inline(always)]
    pub fn at_point(&self, point: usize, normal_motion: Vec3<T>) -> T {
        normal_motion.x + (self.u[point] * normal_motion.y + self.v[point] * normal_motion.z)
    }
}

impl Manifold {
    /// All zeros: it gives no warm start to the manifold that replaces it.
    pub const EMPTY: Self = {
        let row = [0.0_f32; 8];
        Self {
            plane: must_cast(row),
            arms: must_cast(row),
            offsets: must_cast(row),
            forces: must_cast(row),
        }
    };

    /// One manifold a lane.
    #[inline(always)]
    pub fn gather<'a, L: Lanes>(lanes: L, of: impl Fn(usize) -> &'a Self) -> Manifold<L::F> {
        Manifold {
            plane: lanes.gather(|lane| of(lane).plane),
            arms: lanes.gather(|lane| of(lane).arms),
            offsets: lanes.gather(|lane| of(lane).offsets),
            forces: lanes.gather(|lane| of(lane).forces),
        }
    }

    pub fn frame(&self) -> ContactFrame<f32> {
        ContactFrame::new(self.plane.normal, self.arms)
    }

    /// The indices of the points that exist.
    pub fn points(&self) -> impl Iterator<Item = usize> + use<> {
        let gaps = self.plane.gaps;
        (0..4).filter(move |&point| gaps[point] < 0.5 * FAR)
    }

    /// Each point's gap, given the bodies' displacements from their reference poses.
    pub fn gaps(
        &self,
        axes: &ContactFrame<f32>,
        delta_a: SpatialVec,
        delta_b: SpatialVec,
    ) -> [f32; 4] {
        let normal_motion = axes.normal_motion(delta_a, delta_b);
        std::array::from_fn(|point| {
            self.plane.gaps[point] + self.offsets.at_point(point, normal_motion)
        })
    }

    /// The friction at each point along the two tangents, in proportion to the points' normal
    /// forces.
    pub fn point_frictions(&self, axes: &ContactFrame<f32>) -> [[f32; 2]; 4] {
        let (PointOffsets { u, v }, per_load) =
            (self.offsets, self.normal_force().inverse_or_zero());
        let fractions = self.forces.normal.map(|force| force * per_load);
        let mean = |of: [f32; 4]| (0..4).map(|point| fractions[point] * of[point]).sum::<f32>();
        let (local_friction, centre) = (self.forces.local_friction(axes), [mean(u), mean(v)]);
        let (u, v) = (u.map(|u| u - centre[0]), v.map(|v| v - centre[1]));
        // The lower bound keeps a single loaded point from twisting on a lever that is only
        // rounding.
        let spread = mean([0, 1, 2, 3].map(|point| u[point] * u[point] + v[point] * v[point]));
        let twist = (local_friction.z - centre[0] * local_friction.y
            + centre[1] * local_friction.x)
            / spread.max(self.arms.slop.powi(2));
        [0, 1, 2, 3].map(|point| {
            [local_friction.x - twist * v[point], local_friction.y + twist * u[point]]
                .map(|part| part * fractions[point])
        })
    }

    /// The whole normal force in newtons.
    pub fn normal_force(&self) -> f32 {
        self.forces.normal.iter().sum()
    }
}
