//! How the two halves of a joint stand against each other.

use kuzure_core::math::{Mat3, Quat, Real, Vec3};

use super::definition::JointKind;

/// Everything is along the world's axes.
#[derive(Clone, Copy)]
pub(crate) struct Stance {
    /// From the first anchor to the second.
    pub gap: Vec3,
    /// The first half's frame, whose x is the joint's axis.
    pub axes: Mat3,
    /// The second half's x.
    pub axis: Vec3,
    /// The second half's frame within the first's, the short way round.
    pub turn: Quat,
}

impl Stance {
    pub fn new(gap: Vec3, [a, b]: [Quat; 2]) -> Self {
        let turn = a.inverse() * b;
        let turn = Quat { v: turn.v * turn.w.sign(), w: turn.w.abs() };
        Self { gap, axes: a.matrix(), axis: b.rotate(Vec3::new(1.0, 0.0, 0.0)), turn }
    }

    /// See [`JointKind`].
    pub fn position(&self, kind: JointKind) -> f32 {
        match kind {
            JointKind::Fixed => 0.0,
            JointKind::Hinge | JointKind::Ball => 2.0 * libm::atan2f(self.turn.v.x, self.turn.w),
            JointKind::Slider => self.gap.dot(self.axes.x),
            JointKind::Distance => self.gap.length(),
        }
    }

    /// The angle between the two halves' axes.
    pub fn swing(&self) -> f32 {
        libm::atan2f(self.axes.x.cross(self.axis).length(), self.axes.x.dot(self.axis))
    }
}
