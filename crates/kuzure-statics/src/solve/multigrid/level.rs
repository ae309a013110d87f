//! One level of the hierarchy: bodies in cells, their links, and tables of distinct blocks.

use std::ops::Range;

use kuzure_core::executor::ParallelScope;
use kuzure_voxel::Cell;

use super::distinct::{self, Distinct};
use super::eight::{Arm, Matrix};
use crate::solve::block::{self, ZERO};
use crate::solve::parts::{self, Parts};
use crate::solve::spring::{GROUND, Link, Spring};

/// A level is cut into about this many bands, which up to half as many threads can share.
const BANDS: usize = 48;
/// A band with fewer bodies is not worth handing to a thread.
const MIN_BAND: usize = 96;

/// Where a body's links are. The first `earlier` lead to bodies that a forward sweep visits first.
#[derive(Clone, Copy, Debug, Default)]
pub struct Row {
    start: u32,
    earlier: u32,
    len: u32,
    pub inverse: u32,
}

impl Row {
    #[inline(always)]
    pub fn all(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }

    #[inline(always)]
    pub fn earlier(&self) -> Range<usize> {
        self.start as usize..self.start as usize + self.earlier as usize
    }

    #[inline(always)]
    pub fn later(&self) -> Range<usize> {
        self.earlier().end..self.all().end
    }
}

/// From a deformation to the force on a body's centre.
#[derive(Clone, Copy, Debug)]
pub struct Pull {
    pub matrix: Matrix,
    pub arm: Arm,
}

#[derive(Debug)]
pub struct Level {
    /// Slabs across x, each of which has links only to the one before and the one after. Sweeps
    /// take the even ones, then the odd ones.
    pub bands: Vec<usize>,
    pub rows: Vec<Row>,
    /// Those to the ground lead to one extra body after the last, which never moves.
    pub links: Vec<Link>,
    /// By kind of link.
    pub couplings: Vec<Matrix>,
    pub pulls: Vec<Pull>,
    /// Of the distinct diagonal blocks.
    pub inverses: Vec<Matrix>,
}

impl Level {
    /// Takes cells that are sorted and not negative, and each body's links, which reach no further
    /// than the next cell. There is no level if a diagonal block is not positive definite.
    pub fn new<I: ExactSizeIterator<Item = Link>>(
        scope: &ParallelScope<'_>,
        cells: &[Cell],
        springs: &[Spring],
        links_of: impl Fn(usize) -> I + Sync,
    ) -> Option<Self> {
        let bands = bands(cells);
        let count = |_, band: Range<usize>| band.map(|body| links_of(body).len()).sum();
        let starts = parts::bounds_of(parts::map(scope, &bands, count));
        let mut links = parts::filled(scope, starts[bands.len() - 1], |_| Link::default());
        let mut rows = parts::filled(scope, cells.len(), |_| Row::default());

        let (link_parts, row_parts) =
            (Parts::new(&mut links, &starts), Parts::new(&mut rows, &bands));
        let found = parts::map(scope, &bands, |task, band| {
            let (links, mut used, mut diagonals) = (link_parts.take(task), 0, Distinct::default());
            for (row, body) in row_parts.take(task).iter_mut().zip(band.clone()) {
                let own = &mut links[used..used + links_of(body).len()];
                let (mut earlier, mut later, mut signature) = (0, own.len(), 0_u64);
                for Link { other, kind } in links_of(body) {
                    let at = other as usize;
                    let first = if band.contains(&at) { at < body } else { task % 2 == 1 };
                    if first && other != GROUND {
                        own[earlier] = Link { other, kind };
                        earlier += 1;
                    } else {
                        later -= 1;
                        own[later] = Link { other: other.min(cells.len() as u32), kind };
                    }
                    signature = signature.wrapping_add(distinct::scatter(kind.into()));
                }
                *row = Row {
                    start: (starts[task] + used) as u32,
                    earlier: earlier as u32,
                    len: own.len() as u32,
                    inverse: diagonals.number(signature, || body),
                };
                used += own.len();
            }
            diagonals
        });
        let (examples, numbers) = Distinct::merge(found);
        let row_parts = Parts::new(&mut rows, &bands);
        scope.run(numbers.len(), |_, task| {
            row_parts
                .take(task)
                .iter_mut()
                .for_each(|row| row.inverse = numbers[task][row.inverse as usize]);
        });

        let inverses = parts::filled(scope, examples.len(), |at| {
            let mut sum = ZERO;
            for link in links_of(examples[at]) {
                block::add_scaled(&mut sum, &springs[link.kind as usize].own_block(), 1.0);
            }
            Matrix::narrow(&block::inverse(&sum).unwrap_or([[f64::NAN; 6]; 6]))
        });
        let pull = |at: usize| Pull {
            matrix: Matrix::narrow(&springs[at].pull()),
            arm: Arm::new(springs[at].arm),
        };
        inverses.iter().all(Matrix::is_finite).then(|| Self {
            couplings: parts::filled(scope, springs.len(), |at| {
                Matrix::narrow(&springs[at].coupling())
            }),
            pulls: parts::filled(scope, springs.len(), pull),
            bands,
            rows,
            links,
            inverses,
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn links_of(&self, body: usize) -> &[Link] {
        &self.links[self.rows[body].all()]
    }
}

/// Cuts only before an even x, so that no cell of the next level lies in two bands.
fn bands(cells: &[Cell]) -> Vec<usize> {
    let (mut bounds, mut end) = (vec![0], 0);
    while end < cells.len() {
        let last = cells[(end + MIN_BAND.max(cells.len() / BANDS)).min(cells.len()) - 1][0] >> 1;
        end = cells.partition_point(|cell| cell[0] >> 1 <= last);
        bounds.push(end);
    }
    bounds
}
