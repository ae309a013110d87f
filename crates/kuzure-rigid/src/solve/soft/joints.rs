//! Joints within the substeps of `soft`. Like contacts, they are springs in one pass and rigid in the
//! next. Unlike contacts, they are set up afresh in each substep, since they turn as they pull.

use std::ops::Range;

use kuzure_core::executor::Scattered;
use kuzure_core::math::{Quat, Real, Vec3};

use super::passes::{Rows, Spring};
use super::rows::{Ends, Law, Row, dot};
use crate::body::Twist;
use crate::islands::Tie;
use crate::joint::{Joint, Reaction, Stance};
use crate::solve::finish::turned;
use crate::tuning::{JOINT_DAMPING, JOINT_PHASE};

const SPRING: Spring = Spring::new(JOINT_PHASE, JOINT_DAMPING);

#[derive(Debug, Default)]
pub(super) struct Joints {
    seats: Vec<Seat>,
    rows: Vec<Row>,
    earlier_rows: Vec<Row>,
}

#[derive(Debug)]
struct Seat {
    index: usize,
    joint: Joint,
    slots: [usize; 2],
    halves: [Half; 2],
    /// From the first centre of mass to the second, were neither adrift.
    apart: Vec3,
    rows: Range<usize>,
    /// From the second centre of mass to its anchor, as the rows have it.
    arm: Vec3,
    /// As impulses in a substep. `mean` is their sum so far.
    reaction: Reaction,
    /// The velocities that the bodies still lack for the rows' impulses to have been applied.
    owed: [Twist; 2],
}

/// One half of a joint at the start of the step, along the world's axes.
#[derive(Debug)]
struct Half {
    arm: Vec3,
    frame: Quat,
    /// The body's angular drift.
    drift: Vec3,
}

impl Joints {
    /// Starts from the forces of the last step.
    pub fn prepare(&mut self, ties: &[Tie], bodies: &Rows<'_>) {
        let shared = bodies.shared;
        self.seats.clear();
        self.seats.extend(ties.iter().map(|tie| {
            let link = shared.links.read(tie.contact as usize, |link| *link);
            let states = link.ends.map(|body| shared.states.read(body as usize, |state| *state));
            let halves = [0, 1].map(|side| {
                let (frame, rotation) = (link.frames[side], states[side].place.rotation);
                let arm =
                    rotation.rotate(frame.position - shared.infos[link.ends[side] as usize].centre);
                Half { arm, frame: rotation * frame.rotation, drift: states[side].drift.angular }
            });
            let Reaction { last, extras, .. } = link.reaction;
            Seat {
                index: tie.contact as usize,
                joint: link.joint,
                slots: tie.slots.map(|slot| slot as usize),
                halves,
                apart: states[1].rest.anchor - states[0].rest.anchor,
                rows: 0..0,
                arm: Vec3::ZERO,
                reaction: Reaction {
                    last: last * bodies.h,
                    extras: extras.map(|force| force * bodies.h),
                    mean: Twist::default(),
                },
                owed: Default::default(),
            }
        }));
        self.follow(bodies);
        self.settle_debts(bodies.velocity);
    }

    /// Makes the rows for where the bodies are now, with the impulses that the old ones had.
    pub fn follow(&mut self, bodies: &Rows<'_>) {
        std::mem::swap(&mut self.rows, &mut self.earlier_rows);
        self.rows.clear();
        for seat in &mut self.seats {
            let earlier = &self.earlier_rows[seat.rows.clone()];
            if !earlier.is_empty() {
                seat.read(earlier);
            }
            let (ends, first) = (seat.ends(bodies), self.rows.len());
            ends.rows(&seat.joint, &mut self.rows);
            let pushes = ends.spread(seat.joint.kind, seat.reaction.last);
            for row in self.rows[first..].iter_mut().filter(|row| row.mass > 0.0) {
                row.impulse = match row.law {
                    Law::Lock => dot(pushes, row.moves) * row.mass,
                    _ => seat.reaction.extras[row.extra],
                };
            }
            seat.owed =
                [0, 1].map(|side| effect(&self.rows[first..], side) - effect(earlier, side));
            (seat.rows, seat.arm) = (first..self.rows.len(), ends.arms[1]);
        }
    }

    /// The warm start repeats each body's last impulses. This turns them to where the rows point now.
    fn settle_debts(&mut self, velocity: Scattered<'_, Twist>) {
        for seat in &mut self.seats {
            for (slot, owed) in seat.slots.into_iter().zip(std::mem::take(&mut seat.owed)) {
                velocity.update(slot, |row| *row = *row + owed);
            }
        }
    }

    /// The pass with springs. It runs the other way from the rigid one, so a pull goes along a chain in both.
    pub fn push(&mut self, bodies: &Rows<'_>) {
        self.settle_debts(bodies.velocity);
        self.seats.iter().for_each(|seat| seat.solve(&mut self.rows, bodies, true));
    }

    pub fn relax(&mut self, bodies: &Rows<'_>) {
        self.seats.iter().rev().for_each(|seat| seat.solve(&mut self.rows, bodies, false));
    }

    /// Ends a substep.
    pub fn tally(&mut self) {
        for seat in &mut self.seats {
            seat.read(&self.rows[seat.rows.clone()]);
            seat.reaction.mean = seat.reaction.mean + seat.reaction.last;
        }
    }

    pub fn store(&self, bodies: &Rows<'_>) {
        let (per_substep, per_step) = (1.0 / bodies.h, 1.0 / bodies.shared.step.dt);
        for &Seat { index, reaction: Reaction { last, extras, mean }, .. } in &self.seats {
            let reaction = Reaction {
                last: last * per_substep,
                extras: extras.map(|impulse| impulse * per_substep),
                mean: mean * per_step,
            };
            let is_finite =
                (reaction.last.linear + reaction.last.angular + reaction.mean.linear).is_finite();
            bodies.shared.links.update(index, |link| {
                link.reaction = if is_finite { reaction } else { Reaction::default() }
            });
        }
    }
}

/// The velocity that the impulses of some rows give one body.
fn effect(rows: &[Row], side: usize) -> Twist {
    rows.iter().fold(Twist::default(), |sum, row| sum + row.moves[side] * row.impulse)
}

impl Seat {
    fn ends(&self, bodies: &Rows<'_>) -> Ends {
        let drifts = self.slots.map(|slot| bodies.drift.read(slot, |row| *row));
        let turns = [0, 1].map(|side| turned(drifts[side].angular - self.halves[side].drift));
        let arms = [0, 1].map(|side| turns[side].rotate(self.halves[side].arm));
        let gap = (self.apart + (arms[1] - arms[0])) + (drifts[1].linear - drifts[0].linear);
        Ends {
            stance: Stance::new(gap, [0, 1].map(|side| turns[side] * self.halves[side].frame)),
            arms,
            mobility: self.slots.map(|slot| bodies.mobility[slot]),
            planar: bodies.shared.step.planar,
        }
    }

    /// Notes the impulses that its rows have now.
    fn read(&mut self, rows: &[Row]) {
        let mut sum = Twist::default();
        for row in rows {
            sum = sum + row.pushes[1] * row.impulse;
            if !matches!(row.law, Law::Lock) {
                self.reaction.extras[row.extra] = row.impulse;
            }
        }
        self.reaction.last = sum.moved(-self.arm);
    }

    fn solve(&self, rows: &mut [Row], bodies: &Rows<'_>, has_springs: bool) {
        let (mut velocities, h) =
            (self.slots.map(|slot| bodies.velocity.read(slot, |row| *row)), bodies.h);
        let (rate, kept) =
            if has_springs { (SPRING.recovery / h, 1.0 - SPRING.leak) } else { (0.0, 1.0) };
        for row in &mut rows[self.rows.clone()] {
            let speed = dot(row.pushes, velocities);
            let reaching = |target: f32| row.impulse + (target - speed) * row.mass;
            let impulse = match row.law {
                Law::Lock => reaching(-rate * row.error) * kept,
                Law::Stop if row.error > 0.0 => reaching(-row.error / h).max(0.0),
                Law::Stop => reaching(-rate * row.error).max(0.0) * kept,
                Law::Motor(motor) => reaching(motor.speed).within(motor.strength * h),
                Law::Spring(spring) if has_springs && row.mass > 0.0 => {
                    // Implicit, so that no stiffness is too high for the substep.
                    let drag = h * (spring.damping + h * spring.stiffness);
                    let pull = -h * spring.stiffness * row.error - drag * speed;
                    row.impulse + (pull - row.impulse) * row.mass / (row.mass + drag)
                }
                Law::Spring(_) => continue,
            };
            let change = impulse - std::mem::replace(&mut row.impulse, impulse);
            velocities = [0, 1].map(|side| velocities[side] + row.moves[side] * change);
        }
        for (slot, velocity) in self.slots.into_iter().zip(velocities) {
            if slot >= bodies.fixed {
                bodies.velocity.update(slot, |row| *row = velocity);
            }
        }
    }
}
