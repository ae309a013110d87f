//! Flexible conjugate gradients, preconditioned by aggregation multigrid with Notay's K-cycle.
//!
//! Every level is a network of rigid bodies and springs, in single precision. The caller keeps the
//! solution in double precision, and now and then hands in its true residual.

mod aggregate;
mod coarsen;
mod cycle;
mod distinct;
mod eight;
mod level;
mod sweeps;

use kuzure_core::executor::ParallelScope;
use kuzure_voxel::Cell;

pub use cycle::Search;
pub use sweeps::Machine;

use super::block;
use super::cholesky::Cholesky;
use super::spring::{GROUND, Link, Spring};
use aggregate::{Aggregates, offset};
use coarsen::{Network, coarse_force};
use eight::Matrix;
use level::Level;
use sweeps::Transfer;

/// A level with no more bodies is factored.
const MAX_COARSEST: usize = 150;
/// All visits to a level may together cover this share of the bodies of the finest.
const MAX_COVER: f64 = 0.8;

/// A level, the way down from it, and the steps of conjugate gradients that each visit takes.
#[derive(Debug)]
struct Stage {
    level: Level,
    transfer: Transfer,
    steps: u32,
}

/// The hierarchy of one network.
#[derive(Debug)]
pub struct Multigrid {
    stages: Vec<Stage>,
    coarsest: Cholesky,
    /// What the springs were divided by.
    stiffness: f64,
    /// The work of making it, and of one step.
    pub setup_work: u64,
    pub step_work: u64,
}

impl Multigrid {
    /// Takes the bodies' cells, sorted, and each body's links, which reach no further than the
    /// next cell. There is no hierarchy if the network is not positive definite.
    pub fn new<I: ExactSizeIterator<Item = Link>>(
        on: Machine<'_>,
        mut cells: Vec<Cell>,
        mut springs: Vec<Spring>,
        links_of: impl Fn(usize) -> I + Sync,
    ) -> Option<Self> {
        to_origin(on.scope, &mut cells);
        let stiffness = springs.iter().map(|spring| spring.stiffness[0][0]).fold(0.0, f64::max);
        for column in springs.iter_mut().flat_map(|spring| &mut spring.stiffness) {
            *column = block::scaled(*column, stiffness.recip());
        }
        let mut level = Level::new(on.scope, &cells, &springs, links_of)?;
        let (finest, mut steps, mut visits) = (level.len() as f64, 1, 1);
        let (mut stages, mut setup_work, mut step_work) = (Vec::new(), 0, 0);
        loop {
            let groups = Aggregates::new(on.scope, &level, &cells, &springs);
            let network = Network::new(on.scope, &level, &springs, &groups);
            let size = (level.links.len() + 2 * level.len()) as u64;
            setup_work += 8 * size + 200 * network.springs.len() as u64;
            step_work += 2 * visits * size;
            cells = groups.cells;
            stages.push(Stage { level, transfer: transfer(groups.parents, groups.bounds), steps });
            if cells.len() <= MAX_COARSEST {
                let coarsest = factor(on, &network, cells.len())?;
                setup_work += coarsest.factor_work();
                step_work += visits * coarsest.solve_work();
                return Some(Self { stages, coarsest, stiffness, setup_work, step_work });
            }
            level = Level::new(on.scope, &cells, &network.springs, |body| network.links_of(body))?;
            springs = network.springs;
            let room = MAX_COVER * finest / (visits as f64 * level.len() as f64);
            steps = (room as u32).clamp(1, 2);
            visits *= u64::from(steps);
        }
    }
}

/// Makes the aggregates the same wherever the network stands.
fn to_origin(scope: &ParallelScope<'_>, cells: &mut [Cell]) {
    let lowest = |low: Cell, cell: &Cell| [0, 1, 2].map(|axis| low[axis].min(cell[axis]));
    let low = cells.iter().fold([i32::MAX; 3], lowest);
    scope.for_chunks(cells, 1024, |_, part| {
        part.iter_mut().for_each(|cell| *cell = [0, 1, 2].map(|axis| cell[axis] - low[axis]));
    });
}

fn transfer(parents: Vec<aggregate::Parent>, bounds: Vec<usize>) -> Transfer {
    let down: [_; 8] = std::array::from_fn(|at| block::matrix_of(|f| coarse_force(f, offset(at))));
    let up = down.each_ref().map(block::transposed);
    Transfer {
        parents,
        bounds,
        down: down.each_ref().map(Matrix::narrow),
        up: up.each_ref().map(Matrix::narrow),
    }
}

fn factor(on: Machine<'_>, network: &Network, bodies: usize) -> Option<Cholesky> {
    let ends =
        || (0..bodies).flat_map(|body| network.links_of(body).map(move |l| (body as u32, l)));
    let pairs = ends().filter(|(_, link)| link.other != GROUND).map(|(body, l)| (body, l.other));
    let mut factor = Cholesky::ordered(bodies, pairs, u64::MAX)?;
    for (body, link) in ends() {
        network.springs[link.kind as usize].add_to(&mut factor, body, link.other);
    }
    factor.factor(on.path, u64::MAX).ok()?;
    Some(factor)
}
