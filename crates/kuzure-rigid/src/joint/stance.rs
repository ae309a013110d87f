//! How the two halves of a joint stand against each other.

use kuzure_core::lanes::{Lanes, MAX_WIDTH};
use kuzure_core::math::{Mat3, Quat, Real, Vec3};

use super::definition::JointKind;

/// Everything is along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Stance<T = f32> {
    /// From the first anchor to the second.
    pub gap: Vec3<T>,
    /// The first half's frame, whose x is the joint's axis.
    pub axes: Mat3<T>,
    /// The second half's x.
    pub axis: Vec3<T>,
    /// The second half's frame within the first's, the short way round.
    pub turn: Quat<T>,
}

impl<T: Real> Stance<T> {
    #[inline(always)]
    pub fn new(gap: Vec3<T>, [a, b]: [Quat<T>; 2]) -> Self {
        let turn = a.inverse() * b;
        let turn = Quat { v: turn.v * turn.w.sign(), w: turn.w.abs() };
        Self { gap, axes: a.matrix(), axis: b.matrix().x, turn }
    }

    /// See [`JointKind`].
    #[inline(always)]
    pub fn position(&self, lanes: impl Lanes<F = T>, kind: JointKind) -> T {
        match kind {
            JointKind::Fixed => lanes.splat(0.0),
            JointKind::Hinge | JointKind::Ball => {
                angle(lanes, self.turn.v.x, self.turn.w).times(2.0)
            }
            JointKind::Slider => self.gap.dot(self.axes.x),
            JointKind::Distance => self.gap.length(),
        }
    }

    /// The angle between the two halves' axes.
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
