//! The `auto` solver: more effort for the islands that `soft` would get wrong, out of one budget.

use serde::{Deserialize, Serialize};

use super::sag::{SagEstimate, SagEstimator};
use super::{IslandViewer, Method, PlanContext, joint_substeps};
use crate::dynamics::island::IslandRange;
use crate::settings::IslandSolver;
use crate::solver::exact::{EquilibriumCheck, iteration_work};
use crate::solver::view::IslandView;
use crate::tuning::{
    AGITATED_SPEED_SQUARED, CALM_SPEED_SQUARED, COLUMN_SAG, ESTIMATE_PERIOD, HIGH_MASS_RATIO,
    MAX_ITERATIONS, MAX_SUBSTEP_FACTOR, RESERVED_ITERATIONS, STILL_SPEED_SQUARED,
    TIPPING_ALLOWANCE, TIPPING_SAG,
};
use kuzure_sparse::{CostLimit, EliminationOrder};

#[derive(Clone, Debug, Default)]
pub(super) struct AutoPlanner {
    pub state: AutoState,
    requests: Vec<SolverRequest>,
    steady: Vec<usize>,
    viewer: IslandViewer,
    estimator: SagEstimator,
    equilibrium: EquilibriumCheck,
    ordering: EliminationOrder,
}

/// With each body's last solver, this is all the state that `auto` keeps between steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AutoState {
    /// Steps so far.
    step_count: u32,
    /// For each body, the cache of the island in which it had the lowest index.
    islands: Vec<IslandCache>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct IslandCache {
    bodies: usize,
    /// The block products of a factorisation, and the contacts that there were when they were counted.
    products: u64,
    contacts: usize,
}

/// The work that an island requests from the budget.
#[derive(Clone, Copy, Debug)]
struct SolverRequest {
    /// An island that had `exact` keeps it before another gets it.
    is_new: bool,
    /// The work of one iteration, if it wants `exact`.
    iteration: Option<u64>,
    /// Otherwise, the factor on the base substeps that it wants.
    factor: u16,
    size: u64,
    island: usize,
}

impl AutoPlanner {
    /// Improves on `methods`, which hold `soft` at the base substeps.
    pub fn choose(&mut self, methods: &mut [Method], budget: u64, context: PlanContext<'_>) {
        let base = context.step.base_substeps();
        self.state.step_count = self.state.step_count.wrapping_add(1);
        self.state.islands.resize(context.bodies.states.len(), IslandCache::default());
        self.requests.clear();
        self.steady.clear();
        let mut left = budget;
        for (index, island_range) in context.islands.list.iter().enumerate() {
            let size = island_range.work() as u64;
            let is_too_large = size * u64::from(base * (MAX_SUBSTEP_FACTOR - 1)) > budget;
            // `exact` has no joints, so an island that does can get only substeps.
            let (has_joints, least) = (
                !island_range.joints.is_empty(),
                joint_substeps::factor(island_range, base, context),
            );
            let due_for_estimate = if island_range.contacts.is_empty() || is_too_large {
                None
            } else {
                self.due_for_estimate(island_range, base, context)
            };
            let Some((had, has_changed)) = due_for_estimate else {
                let request = SolverRequest {
                    is_new: true,
                    iteration: None,
                    factor: least,
                    size,
                    island: index,
                };
                self.requests.extend((least > 1).then_some(request));
                continue;
            };
            let had_exact = had == Some(IslandSolver::Exact);
            let island = self.viewer.view(island_range, context);
            if had_exact && !has_joints && size <= left && self.equilibrium.holds(&island) {
                (methods[index], left) = (Method::Hold, left - size);
                continue;
            }
            let estimate = self.estimator.run(&island, context.step.dt / f32::from(base));
            let had_more = had > Some(IslandSolver::Soft { substeps: base });
            let required = Requirement::of(&estimate, had_more, had_exact);
            // A body that was fast a step ago is stale now, and the forces may hold its impact.
            if had_exact && !has_changed && island.states().all(|state| state.activity.stale == 0.0)
            {
                self.steady.push(index);
            }
            // After a change, one more exact step leaves forces that `soft` can take over.
            let is_handing_over = had_exact && has_changed && !required.is_agitated;
            let factor = required.factor.max(least);
            let iteration = (!has_joints && (required.wants_exact || is_handing_over)).then(|| {
                let cache = &mut self.state.islands[island.bodies[0] as usize];
                iteration_work(
                    cache.products(&island, &estimate, &mut self.ordering, budget),
                    estimate.points,
                )
            });
            if iteration.is_some() || factor > 1 {
                self.requests.push(SolverRequest {
                    is_new: !had_exact,
                    iteration,
                    factor,
                    size,
                    island: index,
                });
            }
        }
        self.allocate_budget(methods, left, base);
    }

    /// Whether an island's forces from `exact` in the last step still fit it.
    pub fn is_steady(&self, island: usize) -> bool {
        self.steady.binary_search(&island).is_ok()
    }

    /// If an island is due for a sag estimate in this step: the best solver that any of its bodies
    /// had, and whether it has gained or lost bodies.
    fn due_for_estimate(
        &mut self,
        island_range: &IslandRange,
        base: u16,
        context: PlanContext<'_>,
    ) -> Option<(Option<IslandSolver>, bool)> {
        let members = &context.islands.bodies[island_range.bodies.clone()];
        let usual = Some(IslandSolver::Soft { substeps: base });
        let solvers = members.iter().map(|&body| context.bodies.solvers[body as usize]);
        let cache = &mut self.state.islands[members[0] as usize];
        // Multiplying spreads islands whose numbers are evenly spaced over all steps.
        let stagger = (kuzure_core::random::hash(0, [members[0].into()]) >> 48) as u32;
        let has_changed = std::mem::replace(&mut cache.bodies, members.len()) != members.len();
        let is_due = has_changed
            || self.state.step_count.wrapping_add(stagger).is_multiple_of(ESTIMATE_PERIOD)
            || solvers.clone().any(|solver| solver != usual);
        is_due.then(|| (solvers.max().flatten(), has_changed))
    }

    /// Shares out the budget: `exact` first, the cheapest first; then substeps; then spare iterations.
    fn allocate_budget(&mut self, methods: &mut [Method], mut left: u64, base: u16) {
        self.requests.sort_unstable_by_key(|request| {
            (request.is_new, request.iteration, request.size, request.island)
        });
        // Work is reserved for every island's substeps, up to half of the budget.
        let substep_work =
            |request: &SolverRequest, factor: u16| request.size * u64::from(base * (factor - 1));
        let mut kept =
            self.requests.iter().map(|request| substep_work(request, request.factor)).sum::<u64>();
        let most_kept = left / 2;
        for request in &self.requests {
            let others = kept - substep_work(request, request.factor);
            let work =
                request.iteration.map(|iteration| iteration.saturating_mul(RESERVED_ITERATIONS));
            if let Some(work) =
                work.filter(|&work| work <= left.saturating_sub(others.min(most_kept)))
            {
                (methods[request.island], left, kept) =
                    (Method::Exact { work }, left - work, others);
            }
        }
        for request in &self.requests {
            if let Method::Soft { substeps } = &mut methods[request.island] {
                let factor =
                    u64::from(request.factor).min(1 + left / substep_work(request, 2)) as u16;
                (*substeps, left) = (base * factor, left - substep_work(request, factor));
            }
        }
        for request in &self.requests {
            if let (Method::Exact { work }, Some(iteration)) =
                (&mut methods[request.island], request.iteration)
            {
                let spare = left.min(iteration * (MAX_ITERATIONS - RESERVED_ITERATIONS));
                (*work, left) = (*work + spare, left - spare);
            }
        }
    }
}

/// What a sag estimate calls for.
struct Requirement {
    wants_exact: bool,
    is_agitated: bool,
    /// See [`SolverRequest::factor`].
    factor: u16,
}

impl Requirement {
    /// There is hysteresis: an island keeps what it had until it is well clear of needing it.
    fn of(estimate: &SagEstimate, had_more: bool, had_exact: bool) -> Self {
        let sag = estimate.sag * if had_more { 2.0 } else { 1.0 };
        // In a heap, loads are shared in ways that the estimate does not know.
        let is_nearly_still = estimate.is_column
            && (had_exact || estimate.relative_speed_squared < STILL_SPEED_SQUARED);
        let is_wrong = sag > 1.0
            || is_nearly_still
                && estimate.tipping_margin < TIPPING_ALLOWANCE * sag.min(TIPPING_SAG);
        let is_agitated = estimate.relative_speed_squared
            > if had_exact { AGITATED_SPEED_SQUARED } else { CALM_SPEED_SQUARED };
        if estimate.mass_ratio > HIGH_MASS_RATIO {
            return Self { wants_exact: true, is_agitated, factor: MAX_SUBSTEP_FACTOR };
        }
        // Sag falls with the square of the substeps. They aim for half of what is tolerable.
        let factor = match is_agitated && estimate.is_column {
            true => (estimate.sag / COLUMN_SAG).sqrt().ceil() as u16,
            false if sag > 1.0 => (2.0 * estimate.sag).sqrt().ceil() as u16,
            false => 1,
        };
        // `soft` is the better solver in a violent hit, which it spreads over its substeps.
        Self {
            wants_exact: is_wrong && !is_agitated,
            is_agitated,
            factor: factor.clamp(1, MAX_SUBSTEP_FACTOR),
        }
    }
}

impl IslandCache {
    /// The island's block products, recounted only once its contacts have changed much.
    fn products(
        &mut self,
        island: &IslandView<'_>,
        estimate: &SagEstimate,
        ordering: &mut EliminationOrder,
        budget: u64,
    ) -> u64 {
        let limit = budget / RESERVED_ITERATIONS;
        if iteration_work(0, estimate.points) > limit {
            return 0;
        }
        if self.contacts.abs_diff(island.contacts.len()) > self.contacts / 32 {
            let edges = island.contacts.iter().filter_map(|entry| {
                let [a, b] = island.local_bodies(entry);
                Some([a? as u32, b? as u32])
            });
            self.products = ordering
                .analyse(island.bodies.len(), edges, CostLimit::BlockProducts(limit))
                .map_or(limit, |cost| cost.block_products);
            self.contacts = island.contacts.len();
        }
        self.products.min(limit)
    }
}
