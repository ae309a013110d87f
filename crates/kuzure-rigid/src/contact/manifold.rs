//! A contact between two parts: one normal and up to four points.

use kuzure_core::lane_record;
use kuzure_core::lanes::Lanes;
use kuzure_core::lanes::bytemuck::must_cast;
use kuzure_core::math::{Real, Vec3};

use crate::body::Twist;
use crate::tuning::FAR;

lane_record! {
    pub(crate) struct Plane {
        /// From the first body to the second.
        normal: Vec3<T>,
        friction: T,
        /// Each point's gap in metres, were neither body adrift. Negative is overlap; a point that
        /// does not exist has [`FAR`].
        gaps: [T; 4],
    }
}

lane_record! {
    /// The middle of the contact, from each body's centre of mass.
    pub(crate) struct Arms {
        a: Vec3<T>,
        restitution: T,
        b: Vec3<T>,
        slop: T,
    }
}

lane_record! {
    /// Each point's offset from the middle, along the normal's two tangents.
    pub(crate) struct Spots {
        u: [T; 4],
        v: [T; 4],
    }
}

lane_record! {
    /// What the second body felt at the end of the last step, which starts the next solve. These
    /// are forces, not impulses, so that they outlive a change of step or solver.
    pub(crate) struct Forces {
        normal: [T; 4],
        /// Acts at the middle.
        friction: Vec3<T>,
        /// The torque of friction about the normal.
        twist: T,
    }
}

#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Manifold<T = f32> {
    pub plane: Plane<T>,
    pub arms: Arms<T>,
    pub spots: Spots<T>,
    pub forces: Forces<T>,
}

/// A contact's own frame. All its points share the normal, so they move through three numbers:
/// how fast the middle opens, and how fast the plane tilts along each tangent.
#[derive(Clone, Copy)]
pub(crate) struct Axes<T> {
    pub normal: Vec3<T>,
    pub first: Vec3<T>,
    pub second: Vec3<T>,
    pub arm_a: Vec3<T>,
    pub arm_b: Vec3<T>,
}

impl<T: Real> Axes<T> {
    #[inline(always)]
    pub fn new(normal: Vec3<T>, arms: Arms<T>) -> Self {
        let (first, second) = normal.tangents();
        Self { normal, first, second, arm_a: arms.a, arm_b: arms.b }
    }

    /// The motion of the second body against the first, at the middle.
    #[inline(always)]
    pub fn relative(&self, a: Twist<T>, b: Twist<T>) -> Twist<T> {
        Twist::new(b.at(self.arm_b) - a.at(self.arm_a), b.angular - a.angular)
    }

    /// The opening of the middle, and its gradient along the two tangents.
    #[inline(always)]
    pub fn opening(&self, a: Twist<T>, b: Twist<T>) -> Vec3<T> {
        let Twist { linear, angular, .. } = self.relative(a, b);
        Vec3::new(linear.dot(self.normal), -angular.dot(self.second), angular.dot(self.first))
    }

    /// The slip of the middle along the two tangents, and the twist about the normal.
    #[inline(always)]
    pub fn slip(&self, a: Twist<T>, b: Twist<T>) -> Vec3<T> {
        let Twist { linear, angular, .. } = self.relative(a, b);
        Vec3::new(linear.dot(self.first), linear.dot(self.second), angular.dot(self.normal))
    }

    /// The impulse at the middle that a normal impulse and its two moments add up to.
    #[inline(always)]
    pub fn pressing(&self, sum: Vec3<T>) -> Twist<T> {
        Twist::new(self.normal * sum.x, self.first * sum.z - self.second * sum.y)
    }

    /// The impulse at the middle of friction along the two tangents and about the normal.
    #[inline(always)]
    pub fn gripping(&self, grip: Vec3<T>) -> Twist<T> {
        Twist::new(self.first * grip.x + self.second * grip.y, self.normal * grip.z)
    }

    /// A point's offset from the middle.
    #[inline(always)]
    pub fn offset(&self, spots: &Spots<T>, point: usize) -> Vec3<T> {
        self.first * spots.u[point] + self.second * spots.v[point]
    }
}

impl<T: Real> Forces<T> {
    /// `grip` is the friction along the two tangents and about the normal.
    #[inline(always)]
    pub fn new([a, b, c, d]: [T; 4], grip: Vec3<T>, axes: &Axes<T>) -> Self {
        let grip = Vec3::new(storable(grip.x), storable(grip.y), storable(grip.z));
        let normal = [storable(a), storable(b), storable(c), storable(d)];
        Self { normal, friction: axes.gripping(grip).linear, twist: grip.z }
    }

    /// The friction along the two tangents and about the normal.
    #[inline(always)]
    pub fn grip(&self, axes: &Axes<T>) -> Vec3<T> {
        Vec3::new(self.friction.dot(axes.first), self.friction.dot(axes.second), self.twist)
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

impl<T: Real> Spots<T> {
    /// A point's share of an [opening](Axes::opening).
    #[inline(always)]
    pub fn along(&self, point: usize, opening: Vec3<T>) -> T {
        opening.x + (self.u[point] * opening.y + self.v[point] * opening.z)
    }
}

impl Manifold {
    /// All zeros: it hands no force on to the manifold that follows it.
    pub const EMPTY: Self = {
        let row = [0.0_f32; 8];
        Self {
            plane: must_cast(row),
            arms: must_cast(row),
            spots: must_cast(row),
            forces: must_cast(row),
        }
    };

    /// One manifold a lane.
    #[inline(always)]
    pub fn gather<'a, L: Lanes>(lanes: L, of: impl Fn(usize) -> &'a Self) -> Manifold<L::F> {
        Manifold {
            plane: lanes.gather(|lane| of(lane).plane),
            arms: lanes.gather(|lane| of(lane).arms),
            spots: lanes.gather(|lane| of(lane).spots),
            forces: lanes.gather(|lane| of(lane).forces),
        }
    }

    pub fn axes(&self) -> Axes<f32> {
        Axes::new(self.plane.normal, self.arms)
    }

    /// The indices of the points that exist.
    pub fn points(&self) -> impl Iterator<Item = usize> + use<> {
        let gaps = self.plane.gaps;
        (0..4).filter(move |&point| gaps[point] < 0.5 * FAR)
    }

    /// Each point's gap, once the bodies have drifted this far.
    pub fn gaps(&self, axes: &Axes<f32>, drift_a: Twist, drift_b: Twist) -> [f32; 4] {
        let opening = axes.opening(drift_a, drift_b);
        std::array::from_fn(|point| self.plane.gaps[point] + self.spots.along(point, opening))
    }

    /// The friction at each point along the two tangents, shared out by the points' loads.
    pub fn grips(&self, axes: &Axes<f32>) -> [[f32; 2]; 4] {
        let (Spots { u, v }, per_load) = (self.spots, self.load().inverse_or_zero());
        let shares = self.forces.normal.map(|force| force * per_load);
        let mean = |of: [f32; 4]| (0..4).map(|point| shares[point] * of[point]).sum::<f32>();
        let (grip, centre) = (self.forces.grip(axes), [mean(u), mean(v)]);
        let (u, v) = (u.map(|u| u - centre[0]), v.map(|v| v - centre[1]));
        // The floor keeps a load on a single point from twisting with a lever that is only rounding.
        let spread = mean([0, 1, 2, 3].map(|point| u[point] * u[point] + v[point] * v[point]));
        let twist =
            (grip.z - centre[0] * grip.y + centre[1] * grip.x) / spread.max(self.arms.slop.powi(2));
        [0, 1, 2, 3].map(|point| {
            [grip.x - twist * v[point], grip.y + twist * u[point]].map(|part| part * shares[point])
        })
    }

    /// The whole normal force in newtons.
    pub fn load(&self) -> f32 {
        self.forces.normal.iter().sum()
    }
}
