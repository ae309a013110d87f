//! The two frames of a joint, one on each body.

use kuzure_core::lanes::{Lanes, MAX_WIDTH};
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
    pub fn position(&self, lanes: impl Lanes<F = T>, kind: JointKind) -> T {
        match kind {
            JointKind::Fixed => lanes.splat(0.0),
            JointKind::Hinge | JointKind::Ball => {
                angle(lanes, self.relative_rotation.v.x, self.relative_rotation.w).times(2.0)
            }
            JointKind::Slider => self.gap.dot(self.axes.x),
            JointKind::Distance => self.gap.length(),
        }
    }

    /// The angle between the two frames' x axes.
    #[inline(always)]
    pub fn swing(&self, lanes: impl Lanes<F = T>) -> T {
        angle(lanes, self.axes.x.cross(self.axis).length(), self.axes.x.dot(self.axis))
    }
}

#[inline(always)]
fn angle<L: Lanes>(lanes: L, sine: L::F, cosine: L::F) -> L::F {
    let (mut sines, mut cosines) = ([0.0; MAX_WIDTH], [0.0; MAX_WIDTH]);
    lanes.store(sine, &mut sines);
    lanes.store(cosine, &mut cosines);
    for lane in 0..L::WIDTH {
        sines[lane] = libm::atan2f(sines[lane], cosines[lane]);
    }
    lanes.load(&sines)
}
