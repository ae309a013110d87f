//! Which constraint rows a joint has.

use super::definition::{Joint, JointKind};

/// A row that is no lock. As a number, it indexes [`Reaction::drive_forces`](super::Reaction).
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Drive {
    LowerLimit,
    UpperLimit,
    Cone,
    Motor,
    Spring,
}

/// A joint's kind, which says what axes it locks, and its drives. Joints with equal rows share lanes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct JointRows {
    /// An index into `KINDS`.
    kind: u8,
    /// One bit for each [`Drive`].
    drives: u8,
}

const KINDS: [JointKind; 5] =
    [JointKind::Ball, JointKind::Hinge, JointKind::Fixed, JointKind::Slider, JointKind::Distance];

impl JointRows {
    pub fn of(Joint { kind, parameters, .. }: &Joint) -> Self {
        // The ends of a slack rope may pass each other.
        let low =
            parameters.limits.is_some_and(|[low, _]| *kind != JointKind::Distance || low > 0.0);
        let (high, cone) = (parameters.limits.is_some(), parameters.cone.is_some());
        let has = [low, high, cone, parameters.motor.is_some(), parameters.spring.is_some()];
        Self {
            kind: KINDS.iter().take_while(|other| *other != kind).count() as u8,
            drives: (0..).zip(has).fold(0, |bits, (at, has)| bits | u8::from(has) << at),
        }
    }

    #[inline(always)]
    pub fn kind(self) -> JointKind {
        KINDS[usize::from(self.kind)]
    }

    #[inline(always)]
    pub fn has(self, drive: Drive) -> bool {
        self.drives >> drive as u8 & 1 == 1
    }

    #[inline(always)]
    pub fn has_drives(self) -> bool {
        self.drives != 0
    }

    /// Only a distance joint with a drive locks nothing.
    #[inline(always)]
    pub fn has_locks(self) -> bool {
        self.kind() != JointKind::Distance || !self.has_drives()
    }

    /// Whether it locks its anchors together, and so drives rotation. The other kinds drive translation.
    #[inline(always)]
    pub fn is_pivot(self) -> bool {
        !matches!(self.kind(), JointKind::Slider | JointKind::Distance)
    }

    /// Whether it depends on how its bodies are turned. A plain ball joint does not.
    #[inline(always)]
    pub fn has_frames(self) -> bool {
        self.kind() != JointKind::Ball || self.has_drives()
    }

    /// Whether some lock applies a couple.
    #[inline(always)]
    pub fn locks_rotation(self) -> bool {
        !matches!(self.kind(), JointKind::Ball | JointKind::Distance)
    }
}
