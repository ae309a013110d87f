//! One level of the hierarchy: a sparse matrix whose blocks are indices into small tables.

use std::ops::Range;

use kuzure_core::executor::ParallelScope;
use kuzure_core::random::avalanche;
use kuzure_sparse::{Mat6, Vec6};
use kuzure_voxel::Cell;

use super::interner::Interner;
use super::packed::{PackedArm, PackedMat};
use crate::partition::{self, TaskChunks};
use crate::spring::{GROUND, Neighbour, Spring};
use crate::tuning;

/// A body's range of neighbours. The first `earlier` precede the body in a forward sweep.
#[derive(Clone, Copy, Debug, Default)]
pub struct BodyRow {
    start: u32,
    earlier: u32,
    len: u32,
    /// The index in [`Level::inverses`].
    pub inverse_index: u32,
}

impl BodyRow {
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
pub struct CentreStiffness {
    pub matrix: PackedMat,
    pub arm: PackedArm,
}

#[derive(Debug)]
pub struct Level {
    /// The bounds of the bands: slabs across x, each coupled only to the one before and the one
    /// after. Sweeps visit the even bands, then the odd ones (red-black order).
    pub bands: Vec<usize>,
    pub rows: Vec<BodyRow>,
    /// The ground appears as one extra body after the last, whose displacement is zero.
    pub neighbours: Vec<Neighbour>,
    /// The negated off-diagonal block of each kind of spring.
    pub couplings: Vec<PackedMat>,
    pub centre_stiffnesses: Vec<CentreStiffness>,
    /// The inverses of the distinct diagonal blocks.
    pub inverses: Vec<PackedMat>,
}

impl Level {
    /// `cells` must be sorted and non-negative, and each body's neighbours at most one cell away.
    /// Returns `None` if a diagonal block is not positive definite.
    pub fn new<I: ExactSizeIterator<Item = Neighbour>>(
        scope: &ParallelScope<'_>,
        cells: &[Cell],
        springs: &[Spring],
        neighbours_of: impl Fn(usize) -> I + Sync,
    ) -> Option<Self> {
        let bands = bands(cells);
        let count = |_, band: Range<usize>| band.map(|body| neighbours_of(body).len()).sum();
        let starts = partition::bounds_of(partition::map(scope, &bands, &count));
        let mut neighbours =
            partition::collect(scope, starts[bands.len() - 1], |_| Neighbour::default());
        let mut rows = partition::collect(scope, cells.len(), |_| BodyRow::default());

        let (neighbour_chunks, row_chunks) =
            (TaskChunks::new(&mut neighbours, &starts), TaskChunks::new(&mut rows, &bands));
        let diagonals_by_band = partition::map(scope, &bands, &|task, band| {
            let (neighbours, mut used, mut diagonals) =
                (neighbour_chunks.take(task), 0, Interner::default());
            // The bodies of this band and the two adjacent ones.
            let reach = bands[task.saturating_sub(1)]..bands[(task + 2).min(bands.len() - 1)];
            for (row, body) in row_chunks.take(task).iter_mut().zip(band.clone()) {
                let list = &mut neighbours[used..used + neighbours_of(body).len()];
                let (mut earlier, mut later, mut signature) = (0, list.len(), 0_u64);
                for Neighbour { other, kind } in neighbours_of(body) {
                    let index = other as usize;
                    debug_assert!(other == GROUND || reach.contains(&index), "`smooth` would race");
                    let is_earlier =
                        if band.contains(&index) { index < body } else { task % 2 == 1 };
                    if is_earlier && other != GROUND {
                        list[earlier] = Neighbour { other, kind };
                        earlier += 1;
                    } else {
                        later -= 1;
                        list[later] = Neighbour { other: other.min(cells.len() as u32), kind };
                    }
                    signature = signature.wrapping_add(avalanche(kind.into()));
                }
                *row = BodyRow {
                    start: (starts[task] + used) as u32,
                    earlier: earlier as u32,
                    len: list.len() as u32,
                    inverse_index: diagonals.intern(signature, || body),
                };
                used += list.len();
            }
            diagonals
        });
        let (representatives, indices) = Interner::merge(diagonals_by_band);
        let row_chunks = TaskChunks::new(&mut rows, &bands);
        partition::run(scope, indices.len(), &|task| {
            row_chunks
                .take(task)
                .iter_mut()
                .for_each(|row| row.inverse_index = indices[task][row.inverse_index as usize]);
        });

        let inverses = partition::collect(scope, representatives.len(), |index| {
            let mut sum = Mat6::ZERO;
            for neighbour in neighbours_of(representatives[index]) {
                sum.add_scaled(&springs[neighbour.kind as usize].diagonal_block(), 1.0);
            }
            PackedMat::narrow(&sum.inverse().unwrap_or(Mat6([Vec6([f64::NAN; 6]); 6])))
        });
        let centre_stiffness = |index: usize| CentreStiffness {
            matrix: PackedMat::narrow(&springs[index].centre_stiffness()),
            arm: PackedArm::new(springs[index].arm),
        };
        inverses.iter().all(PackedMat::is_finite).then(|| Self {
            couplings: partition::collect(scope, springs.len(), |index| {
                PackedMat::narrow(&springs[index].coupling())
            }),
            centre_stiffnesses: partition::collect(scope, springs.len(), centre_stiffness),
            bands,
            rows,
            neighbours,
            inverses,
        })
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn neighbours_of(&self, body: usize) -> &[Neighbour] {
        &self.neighbours[self.rows[body].all()]
    }
}

/// The bounds of the bands. Cuts only before an even x, so that no coarse cell lies in two.
fn bands(cells: &[Cell]) -> Vec<usize> {
    let (mut bounds, mut end) = (vec![0], 0);
    while end < cells.len() {
        let len = tuning::MIN_BAND_BODIES.max(cells.len() / tuning::BANDS_PER_LEVEL);
        let last_x = cells[(end + len).min(cells.len()) - 1][0] >> 1;
        end = cells.partition_point(|cell| cell[0] >> 1 <= last_x);
        bounds.push(end);
    }
    bounds
}
