//! The `auto` solver. Each island is in one [`IslandState`], which decides what it gets beyond `soft`.
//!
//! What an island requests depends on that island alone. Only when the budget cannot meet every
//! request does one island affect another.

use fixedbitset::FixedBitSet;
use kuzure_core::executor::ParallelScope;
use kuzure_core::random;
use kuzure_sparse::{CostLimit, EliminationOrder};
use serde::{Deserialize, Serialize};

use super::census::{Census, IslandState};
use super::sag::{SagEstimate, SagEstimator};
use super::{Action, IslandViewer, Method, PlanContext};
use crate::dynamics::body::{Bodies, BodyState, Hold, HoldState, SpatialVec};
use crate::dynamics::island::{IslandRange, Islands, KINEMATIC};
use crate::solver::exact::iteration_work;
use crate::solver::view::IslandView;
use crate::step::base_substeps;
use crate::tuning::{
    AGITATED_SPEED_SQUARED, CALM_SPEED_SQUARED, COLUMN_SAG, ESTIMATE_PERIOD, EXTREME_MASS_RATIO,
    HIGH_MASS_RATIO, IMPACT_MASS_RATIO, JOINT_WORK, LANDED_SPEED_SQUARED, LANDING_SPEED_SQUARED,
    MAX_ASSISTED_BODIES, MAX_EXACT_COLUMN, MAX_ITERATIONS, MAX_LANDING_FACTOR, MAX_SUBSTEP_FACTOR,
    MIN_EXACT_COLUMN, MIN_EXACT_ITERATIONS, MIN_HELD_BODIES, STILL_SPEED, TIPPING_ALLOWANCE,
    TIPPING_SAG,
};

#[derive(Clone, Debug, Default)]
pub(super) struct AutoPlanner {
    /// The bodies that are debris, during a step that has any.
    pub debris: FixedBitSet,
    pub state: AutoState,
    /// One an island, unless it is too small to need anything.
    censuses: Vec<Option<Census>>,
    requests: Vec<SolverRequest>,
    /// The islands that change their state in this step.
    transitions: Vec<(usize, IslandState)>,
    viewer: IslandViewer,
    estimator: SagEstimator,
    order: EliminationOrder,
}

/// With each body's last solver and its hold, this is all the state that `auto` keeps between steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct AutoState {
    /// For each body: how many bodies its island had, when it was last estimated with this as its lowest.
    sizes: Vec<u32>,
}

/// The work that an island requests from the budget.
#[derive(Clone, Copy, Debug)]
struct SolverRequest {
    /// The work of one iteration, if it wants `exact`.
    iteration: Option<u64>,
    /// Otherwise, the factor on the base substeps that it wants.
    factor: u16,
    /// The work of one substep.
    size: u64,
    island: usize,
}

impl AutoPlanner {
    /// Improves on `actions`, which hold `soft` at the base substeps.
    pub fn choose(
        &mut self,
        actions: &mut [Action],
        budget: u64,
        context: PlanContext<'_>,
        scope: &ParallelScope<'_>,
    ) {
        let base = context.step.base_substeps();
        self.state.sizes.resize(context.bodies.states.len(), 0);
        self.requests.clear();
        let mut censuses = std::mem::take(&mut self.censuses);
        censuses.resize(context.islands.list.len(), None);
        scope.for_chunks(&mut censuses, 1, |start, censuses| {
            for (census, range) in censuses.iter_mut().zip(&context.islands.list[start..]) {
                let lowest = context.islands.bodies[range.bodies.start] as usize;
                let is_plain =
                    range.work() <= 2 && context.bodies.holds[lowest].state <= HoldState::Falling;
                *census = (!is_plain).then(|| Census::of(range, context));
            }
        });
        for (island, range) in context.islands.list.iter().enumerate() {
            let Some(census) = censuses[island] else { continue };
            if census.state == IslandState::Settled {
                actions[island] = Action::Rest;
                continue;
            }
            // Nobody needs the statics of a heap of debris, and they are the dearest to find.
            let members = &context.islands.bodies[range.bodies.clone()];
            let is_heap = !self.debris.is_empty()
                && 2 * members.iter().filter(|&&body| self.debris.contains(body as usize)).count()
                    >= members.len();
            let estimate =
                if is_heap { None } else { self.estimate_if_due(range, &census, context) };
            let state = if is_heap {
                IslandState::Loose
            } else {
                next_state(range, &census, estimate.as_ref())
            };
            self.transitions.extend((state != census.state).then_some((island, state)));
            let mut request =
                SolverRequest { iteration: None, factor: 1, size: range.work() as u64, island };
            if state == IslandState::Stack {
                actions[island] = Action::Hold(Method::Soft { substeps: base });
            }
            if state != IslandState::Loose && census.free > MAX_ASSISTED_BODIES {
                request.factor = landing_factor(&census, estimate.as_ref(), context);
            } else if state == IslandState::Stack {
                self.assist_free_bodies(&mut request, &census, budget, context);
            }
            request.factor = request.factor.max(census.joint_factor);
            self.requests
                .extend((request.iteration.is_some() || request.factor > 1).then_some(request));
        }
        self.censuses = censuses;
        self.allocate_budget(actions, budget, base);
    }

    /// Records the islands' new states in their bodies.
    pub fn update_holds(&mut self, islands: &Islands, bodies: &mut Bodies, now: u64) {
        for (island, state) in self.transitions.drain(..) {
            let members = &islands.bodies[islands.list[island].bodies.clone()];
            for &body in members {
                let hold = &mut bodies.holds[body as usize];
                // No forces could stop the last sway of tall masonry in one step, so it ends as in sleep.
                let has_landed = state == IslandState::Stack
                    && hold.state == HoldState::Falling
                    && members.len() > MAX_ASSISTED_BODIES;
                let BodyState { velocity, pose, .. } = &mut bodies.states[body as usize];
                if has_landed && velocity.max_point_motion(pose.radius) < STILL_SPEED {
                    *velocity = SpatialVec::default();
                }
                *hold = match state {
                    IslandState::Stack | IslandState::Settled => {
                        Hold { state: HoldState::Released, ..*hold }
                    }
                    IslandState::Falling => Hold { state: HoldState::Falling, ..Hold::default() },
                    // A heap that could not be held is not tried again at once.
                    IslandState::Loose if hold.attempts > 0 => {
                        Hold { state: HoldState::Loose, attempts: u8::MAX, retry_at: 0 }
                            .deferred(now)
                    }
                    IslandState::Loose => Hold::default(),
                };
            }
        }
    }

    /// An estimate of an island that is not settled, in the steps in which its state may change.
    fn estimate_if_due(
        &mut self,
        range: &IslandRange,
        census: &Census,
        context: PlanContext<'_>,
    ) -> Option<SagEstimate> {
        let (lowest, size) = (context.islands.bodies[range.bodies.start], range.bodies.len());
        let may_change = census.state != IslandState::Loose
            || census.is_still
            || census.mass_ratio > IMPACT_MASS_RATIO;
        if range.contacts.is_empty() || !may_change || census.free == 0 {
            return None;
        }
        // Hashing spreads the islands' periodic estimates over all steps.
        let stagger = random::hash(0, [lowest.into()]) >> 48;
        let is_periodic = (context.step.count + stagger).is_multiple_of(ESTIMATE_PERIOD);
        let last_size = &mut self.state.sizes[lowest as usize];
        // A few bodies more or less make no difference to a large island.
        let has_changed = last_size.abs_diff(size as u32) > size as u32 / 16;
        let is_large_and_moving = size > MAX_ASSISTED_BODIES && !census.is_still;
        // A column may land in any step.
        let is_falling_column = census.state == IslandState::Falling
            && size >= MIN_EXACT_COLUMN
            && range.contacts.len() <= size + 2;
        // A heavy body may come to crush a light one in any step.
        let may_crush =
            census.mass_ratio > EXTREME_MASS_RATIO && census.state != IslandState::Stack;
        if !(is_periodic || has_changed || is_falling_column || may_crush)
            || is_large_and_moving && census.state == IslandState::Loose
        {
            return None;
        }
        *last_size = size as u32;
        Some(self.estimator.run(&self.viewer.view(range, context)))
    }

    /// Requests `exact` or more substeps for the free bodies of a stack, if `soft` would get them wrong.
    fn assist_free_bodies(
        &mut self,
        request: &mut SolverRequest,
        census: &Census,
        budget: u64,
        context: PlanContext<'_>,
    ) {
        let range = &context.islands.list[request.island];
        // While few bodies are free, what counts is what this step may release.
        let free = if census.free < MIN_EXACT_COLUMN && range.bodies.len() <= MAX_EXACT_COLUMN {
            self.viewer.view(range, context)
        } else if (2..=MAX_ASSISTED_BODIES).contains(&census.free) {
            self.viewer.view_free(range, context)
        } else {
            return;
        };
        let estimate = self.estimator.run(&free);
        request.size =
            (free.bodies.len() + free.contacts.len() + JOINT_WORK * range.joints.len()) as u64;
        let calm_limit = if census.had_exact { AGITATED_SPEED_SQUARED } else { CALM_SPEED_SQUARED };
        let is_calm = estimate.relative_speed_squared <= calm_limit;
        // `exact` removes the overlap that called for it, and under `soft` the load would sink and slip again.
        let calm_ratio = if census.had_exact { HIGH_MASS_RATIO } else { IMPACT_MASS_RATIO };
        let wants_exact = if estimate.crushing_ratio
            > if is_calm { HIGH_MASS_RATIO } else { IMPACT_MASS_RATIO }
            || estimate.mass_ratio > if is_calm { calm_ratio } else { EXTREME_MASS_RATIO }
        {
            request.factor = MAX_SUBSTEP_FACTOR;
            true
        } else if estimate.is_chain {
            // Sag falls with the square of the substeps.
            request.factor =
                ((estimate.sag / COLUMN_SAG).sqrt().ceil() as u16).clamp(1, MAX_SUBSTEP_FACTOR);
            // `soft` is the better solver in a hard impact, which it spreads over its substeps.
            is_calm
                && estimate.is_column
                && free.bodies.len() >= MIN_EXACT_COLUMN
                && is_soft_wrong(&estimate, true)
        } else {
            false
        };
        if wants_exact && range.joints.is_empty() {
            request.iteration = exact_iteration_work(&free, &estimate, &mut self.order, budget);
        }
    }

    /// Grants the cheapest requests first. One for `exact` that does not fit gets substeps instead.
    fn allocate_budget(&mut self, actions: &mut [Action], mut left: u64, base: u16) {
        let substep_work =
            |request: &SolverRequest, factor: u16| request.size * u64::from(base * (factor - 1));
        self.requests.sort_unstable_by_key(|request| {
            let exact_work = request.iteration.map(|iteration| iteration * MAX_ITERATIONS);
            (exact_work.unwrap_or(substep_work(request, request.factor)), request.island)
        });
        for request in &self.requests {
            let (Action::Solve(method) | Action::Hold(method)) = &mut actions[request.island]
            else {
                continue;
            };
            match request.iteration.filter(|iteration| iteration * MIN_EXACT_ITERATIONS <= left) {
                Some(iteration) => {
                    let work = left.min(iteration * MAX_ITERATIONS);
                    (*method, left) = (Method::Exact { work }, left - work);
                }
                None => {
                    let factor =
                        u64::from(request.factor).min(1 + left / substep_work(request, 2)) as u16;
                    (*method, left) = (
                        Method::Soft { substeps: base * factor },
                        left - substep_work(request, factor),
                    );
                }
            }
        }
    }
}

/// The state for this step of an island that is not settled.
fn next_state(range: &IslandRange, census: &Census, estimate: Option<&SagEstimate>) -> IslandState {
    let Some(estimate) = estimate else {
        let is_in_flight = range.contacts.is_empty() && census.state != IslandState::Loose;
        return if is_in_flight { IslandState::Falling } else { census.state };
    };
    let size = range.bodies.len();
    // Holding and releasing parts of it by turns would keep it shaking.
    let has_landed = census.is_still
        && (census.is_new || estimate.relative_speed_squared < LANDED_SPEED_SQUARED);
    if census.free > MAX_ASSISTED_BODIES.max(size / 2) && !has_landed && is_landing(estimate) {
        return IslandState::Falling;
    }
    // A heap that has come to rest under `soft` has no need of other forces.
    let is_built = census.is_still && (census.is_new || estimate.is_masonry || estimate.is_column);
    let is_standing = match census.state {
        IslandState::Loose => is_built,
        IslandState::Falling => is_built || estimate.is_chain,
        _ => {
            census.is_landing
                || estimate.is_chain
                || size - census.free >= MIN_HELD_BODIES.min(size / 2 + 1)
        }
    };
    let mass_ratio = estimate.mass_ratio.max(estimate.crushing_ratio);
    let had_help = census.state != IslandState::Loose;
    let is_agitated = estimate.relative_speed_squared > CALM_SPEED_SQUARED;
    let would_rebound = had_help && is_agitated && estimate.is_chain && estimate.sag > COLUMN_SAG;
    let needs_help =
        mass_ratio > HIGH_MASS_RATIO || is_soft_wrong(estimate, had_help) || would_rebound;
    let is_sunk = census.is_still && estimate.crushing_ratio > HIGH_MASS_RATIO;
    if mass_ratio > IMPACT_MASS_RATIO || is_sunk || is_standing && needs_help {
        IslandState::Stack
    } else if had_help && !census.is_still {
        IslandState::Falling
    } else {
        IslandState::Loose
    }
}

/// The factor on the substeps of a stack with very many free bodies. Masonry that was built with gaps
/// would buckle under `soft` before it came to rest and could be held.
fn landing_factor(
    census: &Census,
    estimate: Option<&SagEstimate>,
    context: PlanContext<'_>,
) -> u16 {
    // A change of stiffness jolts it, so it keeps what it has had.
    let had = (census.substeps / base_substeps(context.step.last_dt)).max(1);
    match estimate {
        Some(it) if is_landing(it) => {
            (it.sag.sqrt().ceil() as u16).clamp(1, MAX_LANDING_FACTOR).max(had)
        }
        Some(_) => 1,
        None => had,
    }
}

fn is_landing(estimate: &SagEstimate) -> bool {
    estimate.is_coursed && estimate.relative_speed_squared < LANDING_SPEED_SQUARED
}

/// Whether a stack would sag too far under `soft`, or so far that it could tip. One that has had help
/// keeps it until it is well clear of needing it.
fn is_soft_wrong(estimate: &SagEstimate, had_help: bool) -> bool {
    let sag = estimate.sag * if had_help { 2.0 } else { 1.0 };
    // In a heap, loads are shared in ways that the estimate does not know.
    sag > 1.0
        || estimate.is_column && estimate.tipping_margin < TIPPING_ALLOWANCE * sag.min(TIPPING_SAG)
}

/// The work of one iteration of `exact`, unless no budget could afford it.
fn exact_iteration_work(
    island: &IslandView<'_>,
    estimate: &SagEstimate,
    order: &mut EliminationOrder,
    budget: u64,
) -> Option<u64> {
    let limit = (budget / MIN_EXACT_ITERATIONS).checked_sub(iteration_work(0, estimate.points))?;
    let edges = island
        .contacts
        .iter()
        .map(|entry| entry.slots)
        .filter(|slots| slots[0].max(slots[1]) < KINEMATIC);
    let cost = order.analyse(island.bodies.len(), edges, CostLimit::BlockProducts(limit))?;
    Some(iteration_work(cost.block_products, estimate.points))
}
