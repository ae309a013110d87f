//! Parting bodies that overlap deeply, by moving them and leaving their velocities alone.
//!
//! Were the solve itself to push them apart, friction could lock a wedged body, and the push would
//! fire it out at any speed. Here there is no friction, and every body counts as equally heavy, so
//! that a light one is not just passed back and forth between two heavy ones.

use crate::body::{Mass, Twist};
use crate::solve::point::{Columns, Point, Row, meet_needs};
use crate::solve::sheet::{Shared, Sheet};
use crate::tuning::{EXACT_RECOVERY, MAX_PUSH_SPEED};

/// Gauss-Seidel sweeps a step. What they leave undone, later steps do.
const SWEEPS: usize = 8;

#[derive(Debug, Default)]
pub(super) struct Release {
    rows: Vec<Row>,
    mobility: Vec<Mass>,
    moves: Vec<Twist>,
}

/// Whether an overlap is left to [`Release`] rather than to the springs.
pub(super) fn is_deep(gap: f32, slop: f32) -> bool {
    gap < -slop
}

impl Release {
    pub fn run(&mut self, sheet: &mut Sheet, shared: Shared<'_>) {
        self.mobility.clear();
        self.mobility.extend(sheet.mobility.iter().map(|&real| match real.mass {
            0.0 => real,
            mass => Mass { inertia: real.inertia.scaled(1.0 / mass), mass: 1.0, ..real },
        }));
        self.moves.clear();
        self.moves.resize(sheet.bodies.len(), Twist::default());
        let bodies = &mut Columns {
            velocity: &mut self.moves,
            mobility: &self.mobility,
            planar: shared.step.planar,
        };

        self.rows.clear();
        let mut any_deep = false;
        for tie in &sheet.ties {
            let (manifold, slots) = (shared.manifold(tie), tie.slots.map(|slot| slot as usize));
            let (axes, slop) = (manifold.axes(), manifold.arms.slop);
            let gaps = manifold.gaps(&axes, sheet.drift[slots[0]], sheet.drift[slots[1]]);
            for index in manifold.points() {
                // A deep point heads for half of the slop, so that it gets past the whole of it.
                let (gap, excess) = (gaps[index], -gaps[index] - 0.5 * slop);
                let deep_need =
                    (EXACT_RECOVERY as f32 * excess).min(MAX_PUSH_SPEED * shared.step.dt);
                let needed = if is_deep(gap, slop) { deep_need } else { excess.min(0.0) };
                self.rows.push(Row::new(
                    Point::new(slots, &axes, &manifold.spots, index),
                    needed,
                    bodies,
                ));
                any_deep |= is_deep(gap, slop);
            }
        }
        if any_deep {
            meet_needs(&mut self.rows, bodies, SWEEPS);
            for (drift, &moved) in sheet.drift.iter_mut().zip(&self.moves) {
                *drift = *drift + moved;
            }
        }
    }
}
