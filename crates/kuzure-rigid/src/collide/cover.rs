//! The faces of a box that other parts of its body cover. Nothing is ever pushed through one, so
//! nothing catches on the seams of a voxel shape, however deep it has sunk.

use kuzure_core::lane_record;
use kuzure_core::math::{Mat3, Real, Vec3};

lane_record! {
    /// The range of each component of a normal that leaves the box, in the box's frame.
    pub(super) struct Cover {
        low: Vec3<T>,
        /// The number of covered faces.
        count: T,
        high: Vec3<T>,
        pad: T,
    }
}

impl Cover {
    /// From the bits of [`Slab::covered`](kuzure_core::shape::Slab::covered).
    #[inline]
    pub fn new(covered: u8) -> Self {
        let open =
            |first: u8| Vec3::from([0, 2, 4].map(|axis| f32::from(!covered >> (axis + first) & 1)));
        Self { low: -open(0), count: covered.count_ones() as f32, high: open(1), pad: 0.0 }
    }
}

impl<T: Real> Cover<T> {
    /// The part of an outward direction that passes through open faces.
    #[inline(always)]
    pub fn open_part(&self, outward: Vec3<T>) -> Vec3<T> {
        outward.max(self.low).min(self.high)
    }
}

/// Turns a normal away from the covered faces of both boxes. Also returns where too little of it is
/// left, which leaves the contact to the box behind that face.
#[inline(always)]
pub(super) fn avoid<T: Real>(
    [a, b]: &[Cover<T>; 2],
    axes: Mat3<T>,
    normal: Vec3<T>,
) -> (Vec3<T>, T::Mask) {
    let applies = (a.count + b.count).simd_gt(a.count.splat(0.0));
    let turned = -(axes * b.open_part(-axes.transpose_mul(a.open_part(normal))));
    let (size, open) = (turned.dot(turned), a.open_part(turned));
    let is_hidden = size.simd_lt(size.splat(0.1)) | open.dot(open).simd_lt(size.times(0.9));
    (Vec3::select(applies & !is_hidden, turned.normalized(), normal), applies & is_hidden)
}
