//! The locks of a tree of joints, solved exactly in one pass from its leaves and one back.
//!
//! This is a sparse L D Lᵀ factor, as in Featherstone's articulated bodies: on the way in, each body's
//! mobility becomes that of the body with all that hangs from it.

#![allow(unsafe_code)]

use kuzure_core::executor::DisjointSlice;
use kuzure_core::lanes::{LaneSlice, Lanes};
use kuzure_core::math::{Real, Vec3};

use super::super::passes::Rows;
use super::block::{Block, Row};
use super::rows::{dot, get, nothing};
use crate::body::Twist;

/// Columns that are indexed by slot.
#[derive(Debug, Default)]
pub(super) struct Tree {
    /// The velocity that a unit impulse along each of the six axes makes.
    mobility: [Vec<Twist>; 6],
    /// On the way in, the change of a body's velocity from what hangs from it. On the way
    /// back, the impulse that it gets from the joints that come later.
    carried: Vec<Twist>,
}

#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    mobility: [DisjointSlice<'a, Twist>; 6],
    carried: DisjointSlice<'a, Twist>,
}

impl Tree {
    /// Before a factor: every body on its own.
    pub fn loosen(&mut self, bodies: &Rows<'_>) -> Columns<'_> {
        for (axis, column) in self.mobility.iter_mut().enumerate() {
            let unit = |first: usize| Vec3::from([0, 1, 2].map(|it| f32::from(first + it == axis)));
            let (impulse, planar) = (Twist::new(unit(0), unit(3)), bodies.shared.step.planar);
            column.clear();
            column.extend(bodies.mobility.iter().map(|mass| mass.respond(impulse, planar)));
        }
        self.columns()
    }

    /// Before either way of a solve.
    pub fn start(&mut self, bodies: &Rows<'_>) -> Columns<'_> {
        self.carried.clear();
        self.carried.resize(bodies.mobility.len(), Twist::default());
        self.columns()
    }

    fn columns(&mut self) -> Columns<'_> {
        // SAFETY: joints are solved by one thread.
        let share = |column| unsafe { DisjointSlice::new(column) };
        let mobility = self.mobility.each_mut().map(|column| share(&mut column[..]));
        Columns { mobility, carried: share(&mut self.carried) }
    }
}

impl Block {
    #[inline(always)]
    fn take<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        side: usize,
        from: DisjointSlice<'_, Twist>,
    ) -> Twist<L::F> {
        at.lanes.gather(|lane| from.read(self.slots[side][at.item(lane)] as usize, |row| *row))
    }

    #[inline(always)]
    fn put<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        (side, bodies): (usize, &Rows<'_>),
        to: DisjointSlice<'_, Twist>,
        value: Twist<L::F>,
    ) {
        at.lanes.scatter(value, |lane, row: Twist| {
            let slot = self.slots[side][at.item(lane)] as usize;
            if slot >= bodies.fixed {
                to.update(slot, |old| *old = row);
            }
        });
    }

    /// Makes the `locks` of the tree from the joint's own rows, and hangs the child on its parent.
    #[inline(always)]
    pub fn factor<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        (rows, locks): (&[Row], &mut [Row]),
        (bodies, tree, child): (&Rows<'_>, Columns<'_>, usize),
    ) {
        let mut mobility = [[nothing(at); 6]; 2];
        for side in 0..2 {
            for axis in 0..6 {
                mobility[side][axis] = self.take(at, side, tree.mobility[axis]);
            }
        }
        for index in 0..locks.len() {
            let ((earlier, [lock, ..]), row) = (locks.split_at_mut(index), &rows[index]) else {
                break;
            };
            let (pushes, mut moves) = (get(at, &row.pushes), [nothing(at); 2]);
            for side in 0..2 {
                for axis in 0..6 {
                    moves[side] = moves[side] + mobility[side][axis] * part(pushes[side], axis);
                }
            }
            let whole = dot(pushes, moves);
            let is_possible = at.get(&row.mass).simd_gt(whole.splat(0.0));
            let whole = L::F::select(is_possible, whole.abs(), whole.splat(f32::MAX));
            lock.fill(at, (pushes, moves, at.get(&row.error)), whole, earlier);
        }
        for axis in 0..6 {
            let mut column = mobility[1 - child][axis];
            for lock in &*locks {
                let moves = at.get(&lock.moves[1 - child]);
                column = column - moves * (part(moves, axis) * at.get(&lock.mass));
            }
            self.put(at, (1 - child, bodies), tree.mobility[axis], column);
        }
    }

    /// The way in, at which each error is to shrink by `rate` a second.
    #[inline(always)]
    pub fn climb<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        (_, locks): (&[Row], &mut [Row]),
        (bodies, tree, child): (&Rows<'_>, Columns<'_>, usize),
        rate: f32,
    ) {
        let now = Rows::gather(at, &self.slots, bodies.velocity);
        let changes = Rows::gather(at, &self.slots, tree.carried);
        let (velocities, mut change) =
            ([now[0] + changes[0], now[1] + changes[1]], changes[1 - child]);
        for lock in locks {
            let excess = dot(get(at, &lock.pushes), velocities) + at.get(&lock.error).times(rate);
            let impulse = -excess * at.get(&lock.mass);
            at.set(&mut lock.impulse, impulse);
            change = change + at.get(&lock.moves[1 - child]) * impulse;
        }
        self.put(at, (1 - child, bodies), tree.carried, change);
    }

    /// The way back, which gives the impulses to the bodies and notes them in the joint's own rows.
    #[inline(always)]
    pub fn descend<L: Lanes>(
        &self,
        at: LaneSlice<L>,
        (rows, locks): (&mut [Row], &mut [Row]),
        (bodies, tree, child): (&Rows<'_>, Columns<'_>, usize),
    ) {
        let (later, mut given) = (self.take(at, 1 - child, tree.carried), [nothing(at); 2]);
        for lock in &*locks {
            let dragged = at.get(&lock.moves[1 - child]).dot(later) * at.get(&lock.mass);
            let (impulse, pushes) = (at.get(&lock.impulse) - dragged, get(at, &lock.pushes));
            given = [given[0] + pushes[0] * impulse, given[1] + pushes[1] * impulse];
        }
        self.put(at, (child, bodies), tree.carried, given[child]);
        self.put(at, (1 - child, bodies), tree.carried, later + given[1 - child]);
        let mut velocities = Rows::gather(at, &self.slots, bodies.velocity);
        for row in &mut rows[..locks.len()] {
            let moves = get(at, &row.moves);
            let change = dot(given, moves) * at.get(&row.mass);
            let impulse = at.get(&row.impulse) + change;
            at.set(&mut row.impulse, impulse);
            velocities = [velocities[0] + moves[0] * change, velocities[1] + moves[1] * change];
        }
        bodies.scatter(at, &self.slots, velocities);
    }
}

#[inline(always)]
fn part<T: Copy>(twist: Twist<T>, axis: usize) -> T {
    let (Vec3 { x, y, z }, turn) = (twist.linear, twist.angular);
    [x, y, z, turn.x, turn.y, turn.z][axis]
}
