//! Two parts, seen from the first.

use kuzure_core::math::{Quat, Real, Vec3};

use super::collider::Extent;
use crate::body::Place;

/// Where the second part of a pair is, and where it is going, in the frame of the first.
#[derive(Clone, Copy)]
pub(super) struct Relative<T> {
    /// The first part's rotation.
    pub frame: Quat<T>,
    /// The second part's centre from the first's, along the world's axes.
    pub world_offset: Vec3<T>,
    pub offset: Vec3<T>,
    pub rotation: Quat<T>,
    pub sweep: Vec3<T>,
    pub half_a: Vec3<T>,
    /// In the second part's own frame.
    pub half_b: Vec3<T>,
    pub radius_a: T,
    pub radius_b: T,
    /// The gap over which a contact is kept, before the sweep is counted.
    pub margin: T,
    /// How much the turning of both parts can close a gap in this step.
    pub whirl: T,
}

impl<T: Real> Relative<T> {
    #[inline(always)]
    pub fn new((a, extent_a): (Place<T>, Extent<T>), (b, extent_b): (Place<T>, Extent<T>)) -> Self {
        let zero = a.radius.splat(0.0);
        let (margin, whirl) = (extent_a.margin + extent_b.margin, extent_a.whirl + extent_b.whirl);

        // The ground acts as a box that lies under the other part, and is just too large for it to
        // reach an edge. A fixed huge box would cost precision.
        let endless = extent_a.half.x.simd_lt(zero);
        let sum = |v: Vec3<T>| (v.x + v.y) + v.z;
        let size = sum(extent_b.half + extent_b.sweep.abs()) + (b.radius + margin + whirl);
        let depth = size - b.position.y.simd_min(zero);
        let under = Vec3::new(zero, b.position.y + depth, zero);
        let world_offset = Vec3::select(endless, under, b.position - a.position);
        let floor = Vec3::new(depth.times(4.0), depth, depth.times(4.0));

        let into_a = a.rotation.inverse();
        Self {
            frame: a.rotation,
            world_offset,
            offset: into_a.rotate(world_offset),
            rotation: into_a * b.rotation,
            sweep: into_a.rotate(extent_b.sweep - extent_a.sweep),
            half_a: Vec3::select(endless, floor, extent_a.half),
            half_b: extent_b.half,
            radius_a: a.radius,
            radius_b: b.radius,
            margin,
            whirl,
        }
    }

    /// The widest gap along `normal` that could matter in this step.
    #[inline(always)]
    pub fn reach(&self, normal: Vec3<T>) -> T {
        self.margin + self.whirl - self.sweep.dot(normal).simd_min(self.margin.splat(0.0))
    }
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
        self.put_back(Vec3::new(zero, zero, self.pick(v)))
    }

    /// The components in cyclic order, with this axis as z.
    #[inline(always)]
    pub fn put_last(self, v: Vec3<T>) -> Vec3<T> {
        self.choose(Vec3::new(v.y, v.z, v.x), Vec3::new(v.z, v.x, v.y), v)
    }

    /// Undoes [`Axis::put_last`].
    #[inline(always)]
    pub fn put_back(self, v: Vec3<T>) -> Vec3<T> {
        self.choose(Vec3::new(v.z, v.x, v.y), Vec3::new(v.y, v.z, v.x), v)
    }
}
