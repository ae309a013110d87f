//! A joint as rows: each is one motion that the joint resists, and the law by which it does so.
//!
//! Every row is made independent of the joint's locks, so one pass over them solves the joint.

use kuzure_core::math::{Real, Vec3};

use crate::body::{Mass, Twist};
use crate::joint::{Joint, JointKind, Motor, Spring, Stance};

#[derive(Clone, Copy, Debug)]
pub(super) enum Law {
    /// Holds the error at 0.
    Lock,
    /// Keeps the error from going under 0.
    Stop,
    Motor(Motor),
    /// Its error is counted from the spring's rest.
    Spring(Spring),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// What a unit of its impulse gives each body, and the velocity that this makes.
    pub pushes: [Twist; 2],
    pub moves: [Twist; 2],
    /// It is 0 for a motion that the bodies cannot make.
    pub mass: f32,
    pub error: f32,
    pub impulse: f32,
    pub law: Law,
    /// For all but locks, its place in [`Reaction::extras`](crate::joint::Reaction::extras).
    pub extra: usize,
}

/// The two bodies of a joint, at one moment.
pub(super) struct Ends {
    pub stance: Stance,
    /// From each centre of mass to its anchor.
    pub arms: [Vec3; 2],
    pub mobility: [Mass; 2],
    pub planar: bool,
}

pub(super) fn dot([a, b]: [Twist; 2], [c, d]: [Twist; 2]) -> f32 {
    a.dot(c) + b.dot(d)
}

impl Ends {
    /// A force at the second anchor and a couple, as what each body gets.
    pub fn spread(&self, kind: JointKind, wrench: Twist) -> [Twist; 2] {
        let slide = if kind == JointKind::Slider { self.stance.gap } else { Vec3::ZERO };
        [wrench.moved(self.arms[0] + slide) * -1.0, wrench.moved(self.arms[1])]
    }

    /// Adds a joint's rows, the locks first, with no impulses.
    pub fn rows(&self, joint: &Joint, rows: &mut Vec<Row>) {
        let (Stance { gap, axes, axis, turn }, kind, first) = (self.stance, joint.kind, rows.len());
        let mut add = |wrench: Twist, error: f32, law: Law, extra: usize| {
            let row = self.row(self.spread(kind, wrench), error, &rows[first..]);
            rows.push(Row { law, extra, ..row });
        };
        let along = |direction: Vec3| Twist::new(direction, Vec3::ZERO);
        let about = |direction: Vec3| Twist::new(Vec3::ZERO, direction);
        let frame = [axes.x, axes.y, axes.z];
        let (first_slide, first_turn, main) = match kind {
            JointKind::Fixed => (0, 0, Twist::default()),
            JointKind::Hinge => (0, 1, about(axes.x)),
            JointKind::Ball => {
                (0, 3, about((axes.x + axis) * (1.0 / (1.0 + axes.x.dot(axis)).max(0.1))))
            }
            JointKind::Slider => (1, 0, along(axes.x)),
            JointKind::Distance => {
                (3, 3, along(if gap.length() > 1e-6 { gap.unit() } else { axes.x }))
            }
        };
        let tilt = if kind == JointKind::Hinge { axes.x.cross(axis) } else { axes * turn.v * 2.0 };
        frame[first_slide..].iter().for_each(|&unit| add(along(unit), gap.dot(unit), Law::Lock, 0));
        frame[first_turn..].iter().for_each(|&unit| add(about(unit), tilt.dot(unit), Law::Lock, 0));

        let terms = &joint.terms;
        if terms.limits.is_some() || terms.spring.is_some() || terms.motor.is_some() {
            let position = self.stance.position(kind);
            terms.motor.into_iter().for_each(|motor| add(main, 0.0, Law::Motor(motor), 3));
            terms
                .spring
                .into_iter()
                .for_each(|spring| add(main, position - spring.rest, Law::Spring(spring), 4));
            if let Some([low, high]) = terms.limits {
                // The ends of a slack rope may pass each other.
                if kind != JointKind::Distance || low > 0.0 {
                    add(main, position - low, Law::Stop, 0);
                }
                add(main * -1.0, high - position, Law::Stop, 1);
            }
        } else if kind == JointKind::Distance {
            let length = (Vec3::from(joint.anchors[1]) - joint.anchors[0].into()).length();
            add(main, gap.length() - length, Law::Lock, 0);
        }
        if let Some(cone) = terms.cone {
            add(about(axis.cross(axes.x).unit()), cone - self.stance.swing(), Law::Stop, 2);
        }
    }

    /// Gram and Schmidt's process, with the bodies' masses as the measure.
    fn row(&self, mut pushes: [Twist; 2], mut error: f32, earlier: &[Row]) -> Row {
        let mut moves = [0, 1].map(|side| self.mobility[side].respond(pushes[side], self.planar));
        let whole = dot(pushes, moves);
        // In a planar world, a row that points out of the plane moves the bodies only by rounding.
        let Twist { linear, angular, .. } = pushes[1];
        let free =
            if linear == Vec3::ZERO { angular.z.abs() } else { linear.x.abs() + linear.y.abs() };
        let is_possible = !self.planar || free > 1e-3;
        for lock in earlier.iter().take_while(|row| matches!(row.law, Law::Lock)) {
            let share = dot(pushes, lock.moves) * lock.mass;
            for side in 0..2 {
                pushes[side] = pushes[side] - lock.pushes[side] * share;
                moves[side] = moves[side] - lock.moves[side] * share;
            }
            error -= lock.error * share;
        }
        let give = dot(pushes, moves);
        let mass = if give > 1e-6 * whole && is_possible { give.inverse_or_zero() } else { 0.0 };
        Row { pushes, moves, mass, error, impulse: 0.0, law: Law::Lock, extra: 0 }
    }
}
