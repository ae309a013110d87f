//! The passes over a level. Each sums by band, so no result depends on the number of threads.

#![allow(unsafe_code)]

use kuzure_core::executor::{DisjointSlice, ParallelScope};
use kuzure_core::lanes::SimdLevel;

use super::aggregate::Parent;
use super::eight::{Eight, Matrix, Sum};
use super::level::Level;
use crate::solve::parts::{self, Parts};
use crate::solve::registers::{Registers, with_registers};

/// The threads and the instruction set of a solve.
#[derive(Clone, Copy)]
pub struct Machine<'a> {
    pub scope: &'a ParallelScope<'a>,
    pub path: SimdLevel,
}

impl Level {
    /// Block Gauss-Seidel: forward from zero, or else backward from `motion`.
    pub fn sweep<const FORWARD: bool>(
        &self,
        on: Machine<'_>,
        load: &[Eight],
        motion: &mut [Eight],
    ) {
        // SAFETY: a task writes only its own band, and reads only that, the two next to it and
        // the ground. No two tasks of one stage have bands that are next to each other.
        let motion = unsafe { DisjointSlice::new(motion) };
        let path = on.path;
        for parity in if FORWARD { [0, 1] } else { [1, 0] } {
            on.scope.run((self.bands.len() - parity) / 2, |_, task| {
                let band = parts::range(&self.bands, 2 * task + parity);
                with_registers!(path, on => self.relax::<FORWARD>(on, band, load, motion));
            });
        }
    }

    #[inline(always)]
    fn relax<const FORWARD: bool>(
        &self,
        on: impl Registers,
        band: std::ops::Range<usize>,
        load: &[Eight],
        motion: DisjointSlice<'_, Eight>,
    ) {
        let (couplings, inverses, links) =
            (&self.couplings[..], &self.inverses[..], &self.links[..]);
        let (rows, load) = (&self.rows[band.clone()], &load[band.clone()]);
        for count in 0..rows.len() {
            let at = if FORWARD { count } else { rows.len() - 1 - count };
            let (row, body, mut force) = (&rows[at], band.start + at, Sum::new(on, &load[at]));
            for link in &links[if FORWARD { row.earlier() } else { row.all() }] {
                let other = motion.read(link.other as usize, |other| *other);
                force.add(&couplings[link.kind as usize], other.load(on));
            }
            let moved = Eight::of(inverses[row.inverse as usize].apply(on, force.finish()));
            motion.update(body, |own| *own = moved);
        }
    }

    /// The force with which each body resists `motion`. Returns the work of that force along the
    /// motion, and that of `load`.
    ///
    /// It goes by deformations: rounded blocks would resist rigid motions more than a slender part
    /// resists bending.
    pub fn resist(
        &self,
        on: Machine<'_>,
        motion: &[Eight],
        load: &[Eight],
        force: &mut [Eight],
    ) -> [f64; 2] {
        let (force, path) = (Parts::new(force, &self.bands), on.path);
        let sums = parts::map(on.scope, &self.bands, |task, band| {
            let force = force.take(task);
            with_registers!(path, on => {
                let (pulls, links, mut sums) = (&self.pulls[..], &self.links[..], [Eight::ZERO.load(on); 2]);
                let bodies = self.rows[band.clone()].iter().zip(&motion[band.clone()]).zip(&load[band]);
                for (force, ((row, own), load)) in force.iter_mut().zip(bodies) {
                    let (own, turn, mut sum) = (own.load(on), own.rotation(on), Sum::new(on, &Eight::ZERO));
                    for link in &links[row.all()] {
                        let (other, pull) = (&motion[link.other as usize], &pulls[link.kind as usize]);
                        let swing = pull.arm.swing(on, turn + other.rotation(on));
                        sum.add(&pull.matrix, own - other.load(on) + swing);
                    }
                    let sum = sum.finish();
                    *force = Eight::of(sum);
                    sums = [sums[0] + own * sum, sums[1] + own * load.load(on)];
                }
                sums.map(Eight::of)
            })
        });
        [0, 1].map(|at| sums.iter().map(|sum| sum[at].total()).sum())
    }
}

/// How a level's bodies make up those of the next.
#[derive(Debug)]
pub struct Transfer {
    pub parents: Vec<Parent>,
    /// The first aggregate of each band.
    pub bounds: Vec<usize>,
    /// By octant, from a body's force to its aggregate's, and from the aggregate's motion to its.
    pub down: [Matrix; 8],
    pub up: [Matrix; 8],
}

impl Transfer {
    /// Sums over each aggregate the residual that a forward sweep has left.
    pub fn restrict(&self, on: Machine<'_>, level: &Level, motion: &[Eight], load: &mut [Eight]) {
        let (load, path) = (Parts::new(load, &self.bounds), on.path);
        on.scope.run(level.bands.len() - 1, |_, task| {
            let (load, first) = (load.take(task), self.bounds[task]);
            load.fill(Eight::ZERO);
            with_registers!(path, on => {
                let (couplings, links, band) = (&level.couplings[..], &level.links[..], parts::range(&level.bands, task));
                for (row, parent) in level.rows[band.clone()].iter().zip(&self.parents[band]) {
                    let mut force = Sum::new(on, &Eight::ZERO);
                    for link in &links[row.later()] {
                        force.add(&couplings[link.kind as usize], motion[link.other as usize].load(on));
                    }
                    if let Some(sum) = load.get_mut(parent.body() - first) {
                        let carried = self.down[parent.octant()].apply(on, force.finish());
                        *sum = Eight::of(sum.load(on) + carried);
                    }
                }
            });
        });
    }

    /// Moves each body with its aggregate.
    pub fn prolong(&self, on: Machine<'_>, level: &Level, coarse: &[Eight], motion: &mut [Eight]) {
        let (motion, path) = (Parts::new(motion, &level.bands), on.path);
        on.scope.run(level.bands.len() - 1, |_, task| {
            let (motion, parents) = (motion.take(task), &self.parents[parts::range(&level.bands, task)]);
            with_registers!(path, on => for (own, parent) in motion.iter_mut().zip(parents) {
                if let Some(coarse) = coarse.get(parent.body()) {
                    *own = Eight::of(own.load(on) + self.up[parent.octant()].apply(on, coarse.load(on)));
                }
            });
        });
    }
}

/// Sets each entry of `values` to `kept` times itself plus `factor` times `other(index)`, and
/// returns their summed squares.
#[inline(always)]
pub fn combine(
    on: Machine<'_>,
    bands: &[usize],
    (kept, values): (f32, &mut [Eight]),
    (factor, other): (f32, impl Fn(usize) -> Eight + Sync),
) -> f64 {
    let (values, path) = (Parts::new(values, bands), on.path);
    let sums = parts::map(on.scope, bands, |task, band| {
        let values = values.take(task);
        with_registers!(path, on => {
            let (kept, factor) = (on.eight([kept; 8]), on.eight([factor; 8]));
            let mut sum = Eight::ZERO.load(on);
            for (value, index) in values.iter_mut().zip(band) {
                let mixed = kept * value.load(on) + factor * other(index).load(on);
                (*value, sum) = (Eight::of(mixed), sum + mixed * mixed);
            }
            Eight::of(sum)
        })
    });
    sums.into_iter().map(Eight::total).sum()
}

/// The inner product.
pub fn dot(on: Machine<'_>, bands: &[usize], a: &[Eight], b: &[Eight]) -> f64 {
    let path = on.path;
    let sums = parts::map(on.scope, bands, |_, band| {
        let (a, b) = (&a[band.clone()], &b[band]);
        with_registers!(path, on => {
            let mut sum = Eight::ZERO.load(on);
            for (a, b) in a.iter().zip(b) {
                sum = a.load(on) * b.load(on) + sum;
            }
            Eight::of(sum)
        })
    });
    sums.into_iter().map(Eight::total).sum()
}
