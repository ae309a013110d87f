//! Flexible conjugate gradients, preconditioned by aggregation multigrid with Notay's K-cycle.
//!
//! Every level is a network of rigid bodies and springs, in single precision. The caller keeps the
//! solution in double precision, and from time to time replaces the residual with the true one.

mod aggregate;
mod coarsen;
mod cycle;
mod interner;
mod level;
mod packed;
mod smoother;
mod transfer;
mod vector;

use kuzure_core::executor::ParallelScope;
use kuzure_core::lanes::SimdLevel;
use kuzure_sparse::{CostLimit, EliminationOrder, Ldlt};
use kuzure_voxel::Cell;

pub use cycle::ConjugateGradients;

use crate::spring::{GROUND, Neighbour, Spring};
use crate::tuning;
use aggregate::Aggregates;
use coarsen::CoarseSystem;
use level::Level;
use transfer::Transfer;

/// The threads and the instruction set of a solve.
#[derive(Clone, Copy)]
pub struct SolveContext<'a> {
    pub scope: &'a ParallelScope<'a>,
    pub simd_level: SimdLevel,
}

/// A level, its transfer to the next coarser one, and the CG iterations of each visit.
#[derive(Debug)]
struct Grid {
    level: Level,
    transfer: Transfer,
    inner_iterations: u32,
}

/// The hierarchy of one network.
#[derive(Debug)]
pub struct Multigrid {
    grids: Vec<Grid>,
    coarsest: Ldlt,
    /// The stiffness by which all springs are divided, to keep them within single precision.
    stiffness: f64,
    /// The work of building the hierarchy.
    pub setup_work: u64,
    /// The work of one outer iteration.
    pub iteration_work: u64,
}

impl Multigrid {
    /// `cells` must be sorted, and each body's neighbours at most one cell away. Returns `None` if
    /// the network is not positive definite.
    pub fn new<I: ExactSizeIterator<Item = Neighbour>>(
        context: SolveContext<'_>,
        mut cells: Vec<Cell>,
        mut springs: Vec<Spring>,
        neighbours_of: impl Fn(usize) -> I + Sync,
    ) -> Option<Self> {
        to_origin(context.scope, &mut cells);
        let stiffness = springs.iter().map(|spring| spring.stiffness[0][0]).fold(0.0, f64::max);
        for column in springs.iter_mut().flat_map(|spring| &mut spring.stiffness.0) {
            *column = *column * stiffness.recip();
        }
        let mut level = Level::new(context.scope, &cells, &springs, neighbours_of)?;
        let (finest, mut inner_iterations, mut visits) = (level.len() as f64, 1, 1);
        let (mut grids, mut setup_work, mut iteration_work) = (Vec::new(), 0, 0);
        loop {
            let aggregates = Aggregates::new(context.scope, &level, &cells, &springs);
            let coarse = CoarseSystem::new(context.scope, &level, &springs, &aggregates);
            let size = (level.neighbours.len() + 2 * level.len()) as u64;
            setup_work += tuning::LEVEL_ENTRY_WORK * size
                + tuning::COARSE_SPRING_WORK * coarse.springs.len() as u64;
            iteration_work += 2 * visits * size;
            cells = aggregates.cells;
            grids.push(Grid {
                level,
                transfer: Transfer::new(aggregates.parents, aggregates.bounds),
                inner_iterations,
            });
            let is_thin = |bodies| {
                spring_ends(&coarse, bodies).count() as f64
                    <= tuning::THIN_LEVEL_NEIGHBOURS * bodies as f64
            };
            let limit = match cells.len() {
                ..=tuning::MAX_COARSEST_BODIES => Some(CostLimit::Unlimited),
                bodies
                    if bodies <= tuning::MAX_FACTORED_BODIES && visits > 1 && is_thin(bodies) =>
                {
                    Some(CostLimit::Work(tuning::COARSE_FACTOR_WORK * bodies as u64 * visits))
                }
                _ => None,
            };
            if let Some(order) = limit.and_then(|limit| order(&coarse, cells.len(), limit)) {
                let coarsest = factor(context, &coarse, &order, cells.len())?;
                setup_work += coarsest.factor_work();
                iteration_work += visits * coarsest.solve_work();
                return Some(Self { grids, coarsest, stiffness, setup_work, iteration_work });
            }
            level = Level::new(context.scope, &cells, &coarse.springs, |body| {
                coarse.neighbours_of(body)
            })?;
            springs = coarse.springs;
            let affordable = tuning::MAX_CYCLE_COST * finest / (visits as f64 * level.len() as f64);
            inner_iterations = (affordable as u32).clamp(1, 2);
            visits *= u64::from(inner_iterations);
        }
    }
}

/// Shifts the cells to start at zero, so that aggregation is invariant under translation.
fn to_origin(scope: &ParallelScope<'_>, cells: &mut [Cell]) {
    let lowest = |low: Cell, cell: &Cell| [0, 1, 2].map(|axis| low[axis].min(cell[axis]));
    let low = cells.iter().fold([i32::MAX; 3], lowest);
    scope.for_chunks(cells, tuning::CHUNK_MULTIPLE, |_, chunk| {
        chunk.iter_mut().for_each(|cell| *cell = [0, 1, 2].map(|axis| cell[axis] - low[axis]));
    });
}

fn spring_ends(coarse: &CoarseSystem, bodies: usize) -> impl Iterator<Item = (u32, Neighbour)> {
    (0..bodies)
        .flat_map(|body| coarse.neighbours_of(body).map(move |neighbour| (body as u32, neighbour)))
}

/// The order in which to factorise a level, unless that would cost too much.
fn order(coarse: &CoarseSystem, bodies: usize, limit: CostLimit) -> Option<EliminationOrder> {
    let edges = spring_ends(coarse, bodies)
        .filter(|(_, neighbour)| neighbour.other != GROUND)
        .map(|(body, neighbour)| [body, neighbour.other]);
    let mut order = EliminationOrder::default();
    order.analyse(bodies, edges, limit).map(|_| order)
}

fn factor(
    context: SolveContext<'_>,
    coarse: &CoarseSystem,
    order: &EliminationOrder,
    bodies: usize,
) -> Option<Ldlt> {
    let mut factor = Ldlt::new(order);
    for (body, neighbour) in spring_ends(coarse, bodies) {
        coarse.springs[neighbour.kind as usize].add_to(&mut factor, body, neighbour.other);
    }
    factor.factor(context.simd_level, u64::MAX).ok()?;
    Some(factor)
}
