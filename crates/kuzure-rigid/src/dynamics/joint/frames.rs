//! The two frames of a joint, one on each body.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use kuzure_core::math::{Mat3, Quat, Real, Vec3};

use super::definition::JointKind;

/// Everything is in world space.
#[derive(Clone, Copy)]
pub(crate) struct JointFrames<T = f32> {
    /// From the first anchor to the second.
    pub gap: Vec3<T>,
    /// The first body's frame, whose x is the joint's axis.
    pub axes: Mat3<T>,
    /// The x of the second body's frame.
    pub axis: Vec3<T>,
    /// The rotation of the second frame relative to the first, the short way round.
    pub relative_rotation: Quat<T>,
}

impl<T: Real> JointFrames<T> {
    #[inline(always)]
    pub fn new(gap: Vec3<T>, [a, b]: [Quat<T>; 2]) -> Self {
        let turn = a.inverse() * b;
        let turn = Quat { v: turn.v * turn.w.sign(), w: turn.w.abs() };
        Self { gap, axes: a.matrix(), axis: b.matrix().x, relative_rotation: turn }
    }

    /// See [`JointKind`].
    #[inline(always)]
    pub fn position(&self, kind: JointKind) -> T {
        match kind {
            JointKind::Fixed => self.gap.x.splat(0.0),
            JointKind::Hinge | JointKind::Ball => {
                angle(self.relative_rotation.v.x, self.relative_rotation.w).times(2.0)
            }
            JointKind::Slider => self.gap.dot(self.axes.x),
            JointKind::Distance => self.gap.length(),
        }
    }

    /// The angle between the two frames' x axes.
    #[inline(always)]
    pub fn swing(&self) -> T {
        angle(self.axes.x.cross(self.axis).length(), self.axes.x.dot(self.axis))
    }
}

/// `atan2` in lanes, to 3e-7 rad. The polynomial is that of Stephen Moshier's Cephes library.
#[inline(always)]
fn angle<T: Real>(sine: T, cosine: T) -> T {
    let (y, x, zero) = (sine.abs(), cosine.abs(), sine.splat(0.0));
    let (low, high) = (x.simd_min(y), x.simd_max(y));
    let is_far = low.simd_gt(high.times(SQRT_2 - 1.0));
    let tangent =
        T::select(is_far, low - high, low) * T::select(is_far, low + high, high).inverse_or_zero();
    let (square, mut series) = (tangent * tangent, zero);
    for coefficient in [0.080_537_446, -0.138_776_85, 0.199_777_11, -0.333_329_5] {
        series = (series + zero.splat(coefficient)) * square;
    }
    let octant = tangent + tangent * series + T::select(is_far, zero.splat(FRAC_PI_4), zero);
    let quadrant = T::select(y.simd_gt(x), zero.splat(FRAC_PI_2) - octant, octant);
    T::select(cosine.simd_lt(zero), zero.splat(PI) - quadrant, quadrant) * sine.sign()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_agree_with_atan2_all_round() {
        for degrees in -179..180 {
            let (sine, cosine) = f64::from(degrees).to_radians().sin_cos();
            let found = angle(3.0 * sine as f32, 3.0 * cosine as f32);
            assert!((f64::from(found) - sine.atan2(cosine)).abs() < 3e-7, "{degrees}");
        }
    }
}
