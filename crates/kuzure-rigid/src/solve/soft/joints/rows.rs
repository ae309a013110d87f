//! A joint as rows. Every row is made independent of the joint's locks, so one pass over them solves
//! the joint.

use kuzure_core::lanes::{LaneSlice, Lanes};
use kuzure_core::math::{Real, Vec3};

use super::super::passes::Rows;
use super::block::{Block, Role, Row, Twists};
use crate::body::{Mass, Twist};
use crate::joint::{JointKind, Stance};
use crate::solve::finish::turned;

/// The two bodies of a joint, at one moment.
struct Ends<T> {
    kind: JointKind,
    stance: Stance<T>,
    /// From each centre of mass to where the joint's force acts on it.
    arms: [Vec3<T>; 2],
    mobility: [Mass<T>; 2],
    planar: bool,
}

#[inline(always)]
pub(super) fn dot<T: Real>([a, b]: [Twist<T>; 2], [c, d]: [Twist<T>; 2]) -> T {
    a.dot(c) + b.dot(d)
}

#[inline(always)]
pub(super) fn get<L: Lanes>(at: LaneSlice<L>, [a, b]: &[Twists; 2]) -> [Twist<L::F>; 2] {
    [at.get(a), at.get(b)]
}

#[inline(always)]
pub(super) fn nothing<L: Lanes>(at: LaneSlice<L>) -> Twist<L::F> {
    let zero = Vec3::splat(at.lanes.splat(0.0));
    Twist::new(zero, zero)
}

impl Block {
    /// Notes the impulses that its rows have now, and returns their sum at the second anchor.
    #[inline(always)]
    pub fn read<L: Lanes>(&mut self, at: LaneSlice<L>, rows: &[Row]) -> Twist<L::F> {
        let mut sum = nothing(at);
        for row in rows {
            sum = sum + at.get(&row.pushes[1]) * at.get(&row.impulse);
            if let Some(extra) = row.role.extra() {
                at.set(&mut self.extras[extra], at.get(&row.impulse));
            }
        }
        let last = sum.moved(-at.get(&self.arm));
        at.set(&mut self.last, last);
        last
    }

    /// Makes the rows for where the bodies are now, with the impulses that it last had.
    #[inline(always)]
    pub fn make_rows<L: Lanes>(
        &mut self,
        at: LaneSlice<L>,
        rows: &mut [Row],
        bodies: &Rows<'_>,
        is_first: bool,
    ) {
        let (mut owed, zero) = ([nothing(at); 2], at.lanes.splat(0.0));
        if !is_first {
            self.read(at, rows);
            for row in &*rows {
                for side in 0..2 {
                    owed[side] = owed[side] - at.get(&row.moves[side]) * at.get(&row.impulse);
                }
            }
        }
        let ends = self.ends(at, bodies);
        let pushed = ends.spread(at.get(&self.last));
        let has_position = rows.last().is_some_and(|row| row.role.extra().is_some());
        let position = if has_position { ends.stance.position(at.lanes, ends.kind) } else { zero };
        for index in 0..rows.len() {
            let (earlier, [row, ..]) = rows.split_at_mut(index) else { break };
            let (wrench, error) = self.motion(at, row.role, &ends, position);
            let (moves, mass) = ends.fill(at, row, (ends.spread(wrench), error), earlier);
            let impulse = match row.role.extra() {
                Some(extra) => L::F::select(mass.simd_gt(zero), at.get(&self.extras[extra]), zero),
                None => dot(pushed, moves) * mass,
            };
            at.set(&mut row.impulse, impulse);
            owed = [owed[0] + moves[0] * impulse, owed[1] + moves[1] * impulse];
        }
        at.set(&mut self.owed[0], owed[0]);
        at.set(&mut self.owed[1], owed[1]);
        at.set(&mut self.arm, ends.arms[1]);
    }

    #[inline(always)]
    fn ends<L: Lanes>(&self, at: LaneSlice<L>, bodies: &Rows<'_>) -> Ends<L::F> {
        let ([a, b], drifts) = (&self.halves, Rows::gather(at, &self.slots, bodies.drift));
        let turn_a = turned(drifts[0].angular - at.get(&a.drift));
        let turn_b = turned(drifts[1].angular - at.get(&b.drift));
        let mut arms = [turn_a.rotate(at.get(&a.arm)), turn_b.rotate(at.get(&b.arm))];
        let gap =
            (at.get(&self.apart) + (arms[1] - arms[0])) + (drifts[1].linear - drifts[0].linear);
        let kind = self.kind.unwrap_or(JointKind::Fixed);
        if kind == JointKind::Slider {
            arms[0] += gap;
        }
        Ends {
            kind,
            stance: Stance::new(gap, [turn_a * at.get(&a.frame), turn_b * at.get(&b.frame)]),
            arms,
            mobility: bodies.mobilities(at, &self.slots),
            planar: bodies.shared.step.planar,
        }
    }

    /// The force and couple of a row's unit impulse, and its error.
    #[inline(always)]
    fn motion<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        role: Role,
        ends: &Ends<L::F>,
        position: L::F,
    ) -> (Twist<L::F>, L::F) {
        let Stance { gap, axes, axis, turn } = ends.stance;
        let (frame, none) = ([axes.x, axes.y, axes.z], nothing(at).linear);
        match role {
            Role::Slide(unit) => (Twist::new(frame[unit], none), gap.dot(frame[unit])),
            Role::Turn(unit) => {
                let is_hinge = ends.kind == JointKind::Hinge;
                let tilt = if is_hinge { axes.x.cross(axis) } else { axes * (turn.v + turn.v) };
                (Twist::new(none, frame[unit]), tilt.dot(frame[unit]))
            }
            Role::Cone => {
                let error = at.get(&self.cone) - ends.stance.swing(at.lanes);
                (Twist::new(none, axis.cross(axes.x).normalized()), error)
            }
            _ => {
                let (sign, error) = match role {
                    Role::Length => (1.0, gap.length() - at.get(&self.rest)),
                    Role::Spring => (1.0, position - at.get(&self.rest)),
                    Role::Low => (1.0, position - at.get(&self.limits[0])),
                    Role::High => (-1.0, at.get(&self.limits[1]) - position),
                    _ => (1.0, none.x),
                };
                (ends.main(none) * at.lanes.splat(sign), error)
            }
        }
    }
}

impl<T: Real> Ends<T> {
    /// A force at the second anchor and a couple, as what each body gets.
    #[inline(always)]
    fn spread(&self, wrench: Twist<T>) -> [Twist<T>; 2] {
        let on_first = wrench.moved(self.arms[0]);
        [Twist::new(-on_first.linear, -on_first.angular), wrench.moved(self.arms[1])]
    }

    /// The motion that changes the joint's position.
    #[inline(always)]
    fn main(&self, none: Vec3<T>) -> Twist<T> {
        let (Stance { gap, axes, axis, .. }, one) = (self.stance, none.x.splat(1.0));
        match self.kind {
            JointKind::Fixed => Twist::new(none, none),
            JointKind::Hinge => Twist::new(none, axes.x),
            JointKind::Ball => {
                let rate = one / (one + axes.x.dot(axis)).simd_max(one.times(0.1));
                Twist::new(none, (axes.x + axis) * rate)
            }
            JointKind::Slider => Twist::new(axes.x, none),
            JointKind::Distance => Twist::new(
                Vec3::select(gap.length().simd_gt(one.times(1e-6)), gap.normalized(), axes.x),
                none,
            ),
        }
    }

    /// Makes a row, and returns its moves and mass.
    #[inline(always)]
    fn fill<L: Lanes<F = T>>(
        &self,
        at: LaneSlice<L>,
        row: &mut Row,
        (pushes, error): ([Twist<T>; 2], T),
        earlier: &[Row],
    ) -> ([Twist<T>; 2], T) {
        let [a, b] = self.mobility;
        let moves = [a.respond(pushes[0], self.planar), b.respond(pushes[1], self.planar)];
        let (mut whole, zero) = (dot(pushes, moves), error.splat(0.0));
        if self.planar {
            // A row that points out of the plane moves the bodies only by rounding.
            let Twist { linear, angular, .. } = pushes[1];
            let slides = linear.abs().max_element().simd_gt(zero);
            let free = T::select(slides, linear.x.abs() + linear.y.abs(), angular.z.abs());
            whole = T::select(free.simd_gt(zero.splat(1e-3)), whole, zero.splat(f32::MAX));
        }
        row.fill(at, (pushes, moves, error), whole, earlier)
    }
}

impl Row {
    /// Gram and Schmidt's process, with the moves as the measure. A row that gives next to nothing of
    /// `whole` afterwards has no mass.
    #[inline(always)]
    pub fn fill<L: Lanes<F = T>, T: Real>(
        &mut self,
        at: LaneSlice<L>,
        (mut pushes, mut moves, mut error): ([Twist<T>; 2], [Twist<T>; 2], T),
        whole: T,
        earlier: &[Row],
    ) -> ([Twist<T>; 2], T) {
        for lock in earlier {
            if lock.role.extra().is_some() {
                break;
            }
            let locked = get(at, &lock.moves);
            let share = dot(pushes, locked) * at.get(&lock.mass);
            for side in 0..2 {
                pushes[side] = pushes[side] - at.get(&lock.pushes[side]) * share;
                moves[side] = moves[side] - locked[side] * share;
            }
            error = error - at.get(&lock.error) * share;
        }
        let give = dot(pushes, moves);
        let mass =
            T::select(give.simd_gt(whole.times(1e-6)), give.inverse_or_zero(), give.splat(0.0));
        for side in 0..2 {
            at.set(&mut self.pushes[side], pushes[side]);
            at.set(&mut self.moves[side], moves[side]);
        }
        at.set(&mut self.mass, mass);
        at.set(&mut self.error, error);
        (moves, mass)
    }
}
