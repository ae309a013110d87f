//! A new sparse Cholesky factor from `faer` after every edit.
//!
//! Only its ordering, analysis, factor and solve are timed, and not assembly or stresses. The
//! solver `numeric` leaves out the first two as well, as if every pattern were known beforehand.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow};
use bench_harness::statics::{Cell, Job, Outcome, serve};
use faer::prelude::*;
use faer::sparse::linalg::solvers::{Llt, SymbolicLlt};
use faer::sparse::{SparseColMat, Triplet};
use faer::{Par, Side};

const YOUNG: f64 = 30e9;
const SHEAR: f64 = YOUNG / 2.4;
const WEIGHT: f64 = 2400.0 * 9.81;
/// N, V1, V2, T, M1 and M2 between two blocks. To the ground they are twice as stiff.
const SPRINGS: [f64; 6] =
    [YOUNG, SHEAR * 5.0 / 6.0, SHEAR * 5.0 / 6.0, 0.1406 * SHEAR, YOUNG / 12.0, YOUNG / 12.0];

/// The blocks at a bond's ends, and each spring's stiffness with its stretch by each unknown.
struct Bond {
    ends: Vec<usize>,
    springs: [(f64, Vec<(usize, f64)>); 6],
}

fn main() -> Result<()> {
    faer::set_global_parallelism(Par::Seq);
    serve(run)
}

fn run(job: &Job) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    for episode in &job.episodes {
        let mut cells: BTreeSet<_> = job.cells.iter().copied().collect();
        for &cell in episode {
            if !cells.remove(&cell) {
                cells.insert(cell);
            }
            let bonds = bonds(&cells);
            let matrix = lower_triangle(&bonds, 6 * cells.len())?;
            let mut motion =
                Mat::from_fn(6 * cells.len(), 1, |at, _| f64::from(at % 6 == 1) * -WEIGHT);
            let analyse = || SymbolicLlt::try_new(matrix.symbolic(), Side::Lower);
            let pattern = if job.solver == "numeric" { analyse() } else { outcome.time(analyse) }?;
            let solved = outcome.time(|| {
                Llt::try_new_with_symbolic(pattern, matrix.as_ref(), Side::Lower)
                    .map(|factor| factor.solve_in_place(motion.as_mut()))
            });
            solved.map_err(|error| anyhow!("{error:?}"))?;
            outcome.utilisation = utilisation(&bonds, &motion);
        }
    }
    Ok(outcome)
}

fn bonds(cells: &BTreeSet<Cell>) -> Vec<Bond> {
    let index: BTreeMap<_, _> = cells.iter().copied().zip(0..).collect();
    let mut bonds = Vec::new();
    for ((&cell, &high), n) in index.iter().flat_map(|block| [0, 1, 2].map(|n| (block, n))) {
        let (s, t, mut before) = ((n + 1) % 3, (n + 2) % 3, cell);
        before[n] -= 1;
        let (ends, factor) = match index.get(&before) {
            Some(&low) => (vec![high, low], 1.0),
            None if before[1] < 0 => (vec![high], 2.0),
            None => continue,
        };
        let mut springs = SPRINGS.map(|stiffness| (factor * stiffness, Vec::new()));
        for (end, sign) in ends.iter().zip([1.0, -1.0]) {
            for (spring, unknown) in springs.iter_mut().zip([n, s, t, 3 + n, 3 + s, 3 + t]) {
                spring.1.push((6 * end + unknown, sign));
            }
            springs[1].1.push((6 * end + 3 + t, -0.5));
            springs[2].1.push((6 * end + 3 + s, 0.5));
        }
        bonds.push(Bond { ends, springs });
    }
    bonds
}

/// With no entry that is zero, so that the factor is as sparse as it can be.
fn lower_triangle(bonds: &[Bond], size: usize) -> Result<SparseColMat<u32, f64>> {
    let mut sums = BTreeMap::new();
    for (stiffness, terms) in bonds.iter().flat_map(|bond| &bond.springs) {
        for &(row, a) in terms {
            for &(column, b) in terms.iter().filter(|term| term.0 <= row) {
                *sums.entry((column as u32, row as u32)).or_insert(0.0) += stiffness * a * b;
            }
        }
    }
    let entries = sums.into_iter().filter(|entry| entry.1 != 0.0);
    let entries: Vec<_> =
        entries.map(|((column, row), sum)| Triplet::new(row, column, sum)).collect();
    SparseColMat::try_new_from_triplets(size, size, &entries).map_err(|error| anyhow!("{error:?}"))
}

fn utilisation(bonds: &[Bond], motion: &Mat<f64>) -> Vec<f64> {
    let mut worst = vec![0_f64; motion.nrows() / 6];
    for Bond { ends, springs } in bonds {
        let [normal, v1, v2, torque, m1, m2] = springs.each_ref().map(|(stiffness, terms)| {
            stiffness * terms.iter().map(|&(at, share)| share * motion[(at, 0)]).sum::<f64>()
        });
        let (bending, shear) = (6.0 * (m1.abs() + m2.abs()), v1.hypot(v2) + torque.abs() / 0.208);
        let share = ((bending + normal) / 2e6).max((bending - normal) / 20e6).max(shear / 3e6);
        ends.iter().for_each(|&end| worst[end] = worst[end].max(share));
    }
    worst
}
