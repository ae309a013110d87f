//! The faces of a voxel box that its neighbours leave open. No contact normal passes through a
//! covered face, so nothing catches on the seams of a voxel shape, however deep it has sunk.

use kuzure_core::lane_record;
use kuzure_core::math::{Mat3, Real, Vec3};

lane_record! {
    /// The range of each component of a normal that leaves the box, in the box's frame.
    pub struct OpenFaces {
        /// The least value of each component: 0 for a covered face, and otherwise −1.
        low: Vec3<T>,
        /// The number of covered faces.
        count: T,
        /// The greatest value of each component.
        high: Vec3<T>,
        /// Unused.
        pad: T,
    }
}

impl OpenFaces {
    /// From the bits of [`Slab::covered`](kuzure_core::shape::Slab::covered).
    #[inline]
    pub fn new(covered: u8) -> Self {
        let open =
            |first: u8| Vec3::from([0, 2, 4].map(|axis| f32::from(!covered >> (axis + first) & 1)));
        Self { low: -open(0), count: covered.count_ones() as f32, high: open(1), pad: 0.0 }
    }
}

impl<T: Real> OpenFaces<T> {
    /// The part of an outward direction that passes through open faces.
    #[inline(always)]
    pub(super) fn open_part(&self, outward: Vec3<T>) -> Vec3<T> {
        outward.max(self.low).min(self.high)
    }

    /// Deflects a normal away from the covered faces of both boxes. Also returns the lanes in which too
    /// little of it is left, where the contact belongs to the neighbouring box.
    #[inline(always)]
    pub(super) fn deflect(
        [a, b]: &[Self; 2],
        axes: Mat3<T>,
        normal: Vec3<T>,
    ) -> (Vec3<T>, T::Mask) {
        let applies = (a.count + b.count).simd_gt(a.count.splat(0.0));
        let deflected = -(axes * b.open_part(-axes.transpose_mul(a.open_part(normal))));
        let (size, open) = (deflected.dot(deflected), a.open_part(deflected));
        let is_hidden = size.simd_lt(size.splat(0.1)) | open.dot(open).simd_lt(size.times(0.9));
        (Vec3::select(applies & !is_hidden, deflected.normalized(), normal), applies & is_hidden)
    }
}
