//! Two shapes, in the frame of the first.

use kuzure_core::lane_record;
use kuzure_core::math::{Pose, Quat, Real, Vec3};

lane_record! {
    /// A pose and a radius, packed for lanes.
    pub struct PackedPose {
        /// In metres.
        position: Vec3<T>,
        /// For a shape, its rounding radius: a sphere is a box of no size with a radius. For a body,
        /// the radius of its bounding sphere about its centre of mass.
        radius: T,
        /// The rotation.
        rotation: Quat<T>,
    }
}

lane_record! {
    /// A shape's bounding box in its own frame, and its motion in this step.
    pub struct SweptBox {
        /// The half extents. Negative for the ground plane.
        half: Vec3<T>,
        /// The speculative distance in metres within which the shape has contacts, even at rest.
        margin: T,
        /// The displacement of its centre.
        sweep: Vec3<T>,
        /// How much further its rotation can move a corner, in metres.
        angular_sweep: T,
    }
}

impl PackedPose {
    /// Packs a pose and a radius.
    pub fn new(pose: &Pose, radius: f32) -> Self {
        Self { position: pose.position, radius, rotation: pose.rotation }
    }
}

/// The pose and motion of the second shape of a pair, in the frame of the first.
#[derive(Clone, Copy)]
pub struct RelativePair<T> {
    /// The first shape's rotation.
    pub frame: Quat<T>,
    /// The second shape's centre from the first's, in world space.
    pub world_offset: Vec3<T>,
    /// The same in the first shape's frame.
    pub offset: Vec3<T>,
    /// The second shape's relative rotation.
    pub rotation: Quat<T>,
    /// The second shape's relative displacement in this step.
    pub sweep: Vec3<T>,
    /// The first shape's half extents.
    pub half_a: Vec3<T>,
    /// The second shape's half extents, in its own frame.
    pub half_b: Vec3<T>,
    /// The first shape's rounding radius.
    pub radius_a: T,
    /// The second shape's.
    pub radius_b: T,
    /// The speculative distance at rest, in metres.
    pub margin: T,
    /// How much the rotation of both shapes can close a gap in this step, in metres.
    pub angular_sweep: T,
}

impl<T: Real> RelativePair<T> {
    /// From the two shapes in world space.
    #[inline(always)]
    pub fn new([a, b]: [PackedPose<T>; 2], [extent_a, extent_b]: [SweptBox<T>; 2]) -> Self {
        let zero = a.radius.splat(0.0);
        let (margin, angular_sweep) =
            (extent_a.margin + extent_b.margin, extent_a.angular_sweep + extent_b.angular_sweep);

        // The ground acts as a box that lies under the other shape, and is just too large for it to
        // reach an edge. A fixed huge box would cost precision.
        let is_ground = extent_a.half.x.simd_lt(zero);
        let sum = |v: Vec3<T>| (v.x + v.y) + v.z;
        let size = sum(extent_b.half + extent_b.sweep.abs()) + (b.radius + margin + angular_sweep);
        let depth = size - b.position.y.simd_min(zero);
        let under = Vec3::new(zero, b.position.y + depth, zero);
        let world_offset = Vec3::select(is_ground, under, b.position - a.position);
        let floor = Vec3::new(depth.times(4.0), depth, depth.times(4.0));

        let into_a = a.rotation.inverse();
        Self {
            frame: a.rotation,
            world_offset,
            offset: into_a.rotate(world_offset),
            rotation: into_a * b.rotation,
            sweep: into_a.rotate(extent_b.sweep - extent_a.sweep),
            half_a: Vec3::select(is_ground, floor, extent_a.half),
            half_b: extent_b.half,
            radius_a: a.radius,
            radius_b: b.radius,
            margin,
            angular_sweep,
        }
    }

    /// The widest gap along `normal` that could matter in this step.
    #[inline(always)]
    pub fn speculative_distance(&self, normal: Vec3<T>) -> T {
        self.margin + self.angular_sweep - self.sweep.dot(normal).simd_min(self.margin.splat(0.0))
    }

    /// The margin for gaps that are extrapolated through the step by the sweep and by the relative
    /// rotation vector `turn`. It allows for the curve of each point's path.
    #[inline(always)]
    pub(super) fn extrapolation_margin(&self, turn: Vec3<T>) -> T {
        self.margin + self.angular_sweep * turn.length().times(0.5).simd_min(self.margin.splat(1.0))
    }
}

/// A bound on how far a rotation vector moves any point of a box about the origin. It is small for a
/// long box that rolls.
#[inline(always)]
pub fn corner_motion<T: Real>(turn: Vec3<T>, half: Vec3<T>) -> T {
    let Vec3 { x, y, z } = turn.abs();
    let motion =
        Vec3::new(y * half.z + z * half.y, z * half.x + x * half.z, x * half.y + y * half.x);
    motion.dot(motion).simd_min(turn.dot(turn) * half.dot(half)).sqrt()
}

/// The sign of each component.
#[inline(always)]
pub(super) fn signs<T: Real>(v: Vec3<T>) -> Vec3<T> {
    Vec3::new(v.x.sign(), v.y.sign(), v.z.sign())
}

/// One of the three axes, which may differ from lane to lane.
#[derive(Clone, Copy)]
pub(super) struct Axis<T: Real> {
    is_x: T::Mask,
    is_y: T::Mask,
}

impl<T: Real> Axis<T> {
    /// The axis of the largest component. A tie goes to the earlier axis.
    #[inline(always)]
    pub fn of_largest(v: Vec3<T>) -> Self {
        let is_x = !(v.x.simd_lt(v.y) | v.x.simd_lt(v.z));
        Self { is_x, is_y: !(is_x | v.y.simd_lt(v.z)) }
    }

    /// The component on this axis.
    #[inline(always)]
    pub fn pick(self, v: Vec3<T>) -> T {
        T::select(self.is_x, v.x, T::select(self.is_y, v.y, v.z))
    }

    /// The first, second or third of three vectors.
    #[inline(always)]
    pub fn choose(self, x: Vec3<T>, y: Vec3<T>, z: Vec3<T>) -> Vec3<T> {
        Vec3::select(self.is_x, x, Vec3::select(self.is_y, y, z))
    }

    /// The vector with only its component on this axis.
    #[inline(always)]
    pub fn only(self, v: Vec3<T>) -> Vec3<T> {
        let zero = v.x.splat(0.0);
        self.z_to_axis(Vec3::new(zero, zero, self.pick(v)))
    }

    /// The components in cyclic order, with this axis as z.
    #[inline(always)]
    pub fn axis_to_z(self, v: Vec3<T>) -> Vec3<T> {
        self.choose(Vec3::new(v.y, v.z, v.x), Vec3::new(v.z, v.x, v.y), v)
    }

    /// Undoes [`Axis::axis_to_z`].
    #[inline(always)]
    pub fn z_to_axis(self, v: Vec3<T>) -> Vec3<T> {
        self.choose(Vec3::new(v.z, v.x, v.y), Vec3::new(v.y, v.z, v.x), v)
    }
}
