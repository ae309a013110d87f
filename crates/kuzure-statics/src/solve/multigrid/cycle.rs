//! Steps of conjugate gradients, on the finest level and within the cycle.

use super::eight::Eight;
use super::sweeps::{self, Machine, combine};
use super::{Multigrid, Stage};
use crate::solve::block::{self, Six};
use crate::solve::parts;

/// The state of conjugate gradients on one level. Each vector ends with the ground's zero.
#[derive(Clone, Debug, Default)]
struct Vectors {
    residual: Vec<Eight>,
    /// The preconditioned residual.
    guess: Vec<Eight>,
    direction: Vec<Eight>,
    /// The matrix times the direction, and that times the direction again: 0 before a first step.
    force: Vec<Eight>,
    energy: f64,
    /// Empty on the finest level.
    solution: Vec<Eight>,
}

/// A solve in progress.
#[derive(Clone, Debug)]
pub struct Search {
    levels: Vec<Vectors>,
    /// What the loads are divided by, to keep them within single precision.
    unit: f64,
}

impl Search {
    /// A search for loads of about this size.
    pub fn new(on: Machine<'_>, grid: &Multigrid, unit: f64) -> Self {
        let zeros = |len: usize| parts::filled(on.scope, len + 1, |_| Eight::ZERO);
        let sizes =
            grid.stages.iter().map(|stage| stage.level.len()).chain([grid.coarsest.nodes()]);
        let vectors = |(depth, len)| Vectors {
            residual: zeros(len),
            guess: zeros(len),
            direction: zeros(len),
            force: zeros(len),
            energy: 0.0,
            solution: if depth == 0 { Vec::new() } else { zeros(len) },
        };
        Self { levels: sizes.enumerate().map(vectors).collect(), unit }
    }

    /// Replaces the residual with each body's true one, and returns its summed squares.
    #[inline(always)]
    pub fn set_residual(
        &mut self,
        on: Machine<'_>,
        grid: &Multigrid,
        residual: impl Fn(usize) -> Six + Sync,
    ) -> f64 {
        let (bands, scale) = (&grid.stages[0].level.bands, self.unit.recip());
        let values = &mut self.levels[0].residual;
        let squares = combine(
            on,
            bands,
            (0.0, values),
            (
                1.0,
                #[inline(always)]
                |body| Eight::narrow(block::scaled(residual(body), scale)),
            ),
        );
        squares * self.unit * self.unit
    }

    /// Takes one step: hands each body's motion to `moved`, once, and returns the summed squares
    /// of the residual that should be left.
    #[inline(always)]
    pub fn step(
        &mut self,
        on: Machine<'_>,
        grid: &Multigrid,
        moved: impl Fn(usize, Six) + Sync,
    ) -> f64 {
        let length = grid.aim(on, &grid.stages, &mut self.levels);
        let Vectors { residual, direction, force, .. } = &mut self.levels[0];
        let scale = f64::from(length) * self.unit / grid.stiffness;
        let (bands, direction, force) = (&grid.stages[0].level.bands, &direction[..], &force[..]);
        let squares = combine(
            on,
            bands,
            (1.0, residual),
            (
                -length,
                #[inline(always)]
                |body| {
                    moved(body, block::scaled(direction[body].widen(), scale));
                    force[body]
                },
            ),
        );
        squares * self.unit * self.unit
    }
}

impl Multigrid {
    /// Finds the next direction on the first of some levels, and how far to go along it.
    fn aim(&self, on: Machine<'_>, stages: &[Stage], levels: &mut [Vectors]) -> f32 {
        let (Stage { level, transfer, .. }, (own, below)) = (&stages[0], levels.split_at_mut(1));
        let own = &mut own[0];
        level.sweep::<true>(on, &own.residual, &mut own.guess);
        transfer.restrict(on, level, &own.guess, &mut below[0].residual);
        self.approximate(on, &stages[1..], below);
        transfer.prolong(on, level, &below[0].solution, &mut own.guess);
        level.sweep::<false>(on, &own.residual, &mut own.guess);

        if own.energy > 0.0 {
            let overlap = sweeps::dot(on, &level.bands, &own.guess, &own.force);
            let share = (overlap / own.energy) as f32;
            combine(on, &level.bands, (-share, &mut own.direction), (1.0, entries(&own.guess)));
        } else {
            std::mem::swap(&mut own.direction, &mut own.guess);
        }
        let [energy, gain] = level.resist(on, &own.direction, &own.residual, &mut own.force);
        own.energy = energy;
        if energy > 0.0 { (gain / energy) as f32 } else { 0.0 }
    }

    /// Roughly solves the first of some levels for its residual, or exactly if it is the coarsest.
    fn approximate(&self, on: Machine<'_>, stages: &[Stage], levels: &mut [Vectors]) {
        let Some(Stage { level, steps, .. }) = stages.first() else {
            let own = &mut levels[0];
            let loads = &own.residual[..self.coarsest.nodes()];
            let mut values: Vec<_> = loads.iter().map(|load| load.widen()).collect();
            self.coarsest.solve(on.path, &mut values);
            return own.solution.iter_mut().zip(values).for_each(|(to, v)| *to = Eight::narrow(v));
        };
        levels[0].energy = 0.0;
        for step in 0..*steps {
            let length = self.aim(on, stages, levels);
            let Vectors { residual, direction, force, solution, .. } = &mut levels[0];
            combine(
                on,
                &level.bands,
                (f32::from(step > 0), solution),
                (length, entries(direction)),
            );
            if step + 1 < *steps {
                combine(on, &level.bands, (1.0, residual), (-length, entries(force)));
            }
        }
    }
}

fn entries(vector: &[Eight]) -> impl Fn(usize) -> Eight + Sync {
    move |body| vector[body]
}
