//! The `auto` solver: more effort for the islands that `soft` would get wrong, out of one budget.

use serde::{Deserialize, Serialize};

use super::{Lens, Method, Scene, stretch};
use crate::islands::Span;
use crate::solve::IslandSolver;
use crate::solve::exact::{Balance, Ordering, iteration_work};
use crate::solve::survey::{Findings, Island, Survey};
use crate::tuning::{
    CALM, COLUMN_SAG, CRUSHING, MAX_ITERATIONS, MAX_SUBSTEP_FACTOR, POISED, PRECARIOUS,
    PRECARIOUS_SAG, RESERVED_ITERATIONS, SURVEY_PERIOD, VIOLENT,
};

#[derive(Clone, Debug, Default)]
pub(super) struct Chooser {
    pub memory: Memory,
    wishes: Vec<Wish>,
    steady: Vec<usize>,
    lens: Lens,
    survey: Survey,
    balance: Balance,
    ordering: Ordering,
}

/// With the bodies' solvers, this is all that one step's choices leave the next.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Memory {
    /// Steps so far.
    clock: u32,
    /// For each body, what was last learnt of an island of which it was the lowest.
    notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Note {
    bodies: usize,
    /// The block products of a factorisation, and the contacts that there were when they were counted.
    products: u64,
    ties: usize,
}

/// What an island asks of the budget.
#[derive(Clone, Copy, Debug)]
struct Wish {
    /// An island that had `exact` keeps it before another gets it.
    is_new: bool,
    /// The work of one iteration, if it wants `exact`.
    iteration: Option<u64>,
    /// Otherwise, how many times the plain substeps it wants.
    factor: u16,
    size: u64,
    island: usize,
}

impl Chooser {
    /// Improves on `methods`, which hold plain `soft`.
    pub fn choose(&mut self, methods: &mut [Method], budget: u64, scene: Scene<'_>) {
        let plain = Method::plain_substeps(scene.step.dt);
        self.memory.clock = self.memory.clock.wrapping_add(1);
        self.memory.notes.resize(scene.bodies.states.len(), Note::default());
        self.wishes.clear();
        self.steady.clear();
        let mut left = budget;
        for (index, span) in scene.islands.list.iter().enumerate() {
            let size = span.size() as u64;
            let is_too_large = size * u64::from(plain * (MAX_SUBSTEP_FACTOR - 1)) > budget;
            // `exact` has no joints, so an island that does can get only substeps.
            let (has_joints, least) =
                (!span.joints.is_empty(), stretch::factor(span, plain, scene));
            let due = if span.ties.is_empty() || is_too_large {
                None
            } else {
                self.due(span, plain, scene)
            };
            let Some((had, has_changed)) = due else {
                let wish =
                    Wish { is_new: true, iteration: None, factor: least, size, island: index };
                self.wishes.extend((least > 1).then_some(wish));
                continue;
            };
            let had_exact = had == Some(IslandSolver::Exact);
            let island = self.lens.look(span, scene);
            if had_exact && !has_joints && size <= left && self.balance.holds(&island) {
                (methods[index], left) = (Method::Hold, left - size);
                continue;
            }
            let findings = self.survey.run(&island, scene.step.dt / f32::from(plain));
            let had_more = had > Some(IslandSolver::Soft { substeps: plain });
            let need = Need::of(&findings, had_more, had_exact);
            // A body that was fast a step ago is stale now, and the forces may hold its impact.
            if had_exact && !has_changed && island.states().all(|state| state.rest.stale == 0.0) {
                self.steady.push(index);
            }
            // After a change, one more exact step leaves forces that `soft` can take over.
            let is_handing_over = had_exact && has_changed && !need.is_violent;
            let factor = need.factor.max(least);
            let iteration = (!has_joints && (need.wants_exact || is_handing_over)).then(|| {
                let note = &mut self.memory.notes[island.bodies[0] as usize];
                iteration_work(
                    note.products(&island, &findings, &mut self.ordering, budget),
                    findings.points,
                )
            });
            if iteration.is_some() || factor > 1 {
                self.wishes.push(Wish {
                    is_new: !had_exact,
                    iteration,
                    factor,
                    size,
                    island: index,
                });
            }
        }
        self.grant(methods, left, plain);
    }

    /// Whether an island's forces from `exact` in the last step still fit it.
    pub fn is_steady(&self, island: usize) -> bool {
        self.steady.binary_search(&island).is_ok()
    }

    /// If an island should be looked at in this step: the best solver that any of its bodies had,
    /// and whether it has gained or lost bodies.
    fn due(
        &mut self,
        span: &Span,
        plain: u16,
        scene: Scene<'_>,
    ) -> Option<(Option<IslandSolver>, bool)> {
        let members = &scene.islands.bodies[span.bodies.clone()];
        let usual = Some(IslandSolver::Soft { substeps: plain });
        let solvers = members.iter().map(|&body| scene.bodies.solvers[body as usize]);
        let note = &mut self.memory.notes[members[0] as usize];
        // Multiplying spreads islands whose numbers are evenly spaced over all steps.
        let turn = members[0].wrapping_mul(0x9e37_79b9) >> 16;
        let has_changed = std::mem::replace(&mut note.bodies, members.len()) != members.len();
        let is_due = has_changed
            || self.memory.clock.wrapping_add(turn).is_multiple_of(SURVEY_PERIOD)
            || solvers.clone().any(|solver| solver != usual);
        is_due.then(|| (solvers.max().flatten(), has_changed))
    }

    /// Shares out the budget: `exact` first, the cheapest first; then substeps; then spare iterations.
    fn grant(&mut self, methods: &mut [Method], mut left: u64, plain: u16) {
        self.wishes
            .sort_unstable_by_key(|wish| (wish.is_new, wish.iteration, wish.size, wish.island));
        // Room is kept for every island's substeps, as far as half of the budget goes.
        let substep_work = |wish: &Wish, factor: u16| wish.size * u64::from(plain * (factor - 1));
        let mut kept = self.wishes.iter().map(|wish| substep_work(wish, wish.factor)).sum::<u64>();
        let most_kept = left / 2;
        for wish in &self.wishes {
            let others = kept - substep_work(wish, wish.factor);
            let work =
                wish.iteration.map(|iteration| iteration.saturating_mul(RESERVED_ITERATIONS));
            if let Some(work) =
                work.filter(|&work| work <= left.saturating_sub(others.min(most_kept)))
            {
                (methods[wish.island], left, kept) = (Method::Exact { work }, left - work, others);
            }
        }
        for wish in &self.wishes {
            if let Method::Soft { substeps } = &mut methods[wish.island] {
                let factor = u64::from(wish.factor).min(1 + left / substep_work(wish, 2)) as u16;
                (*substeps, left) = (plain * factor, left - substep_work(wish, factor));
            }
        }
        for wish in &self.wishes {
            if let (Method::Exact { work }, Some(iteration)) =
                (&mut methods[wish.island], wish.iteration)
            {
                let spare = left.min(iteration * (MAX_ITERATIONS - RESERVED_ITERATIONS));
                (*work, left) = (*work + spare, left - spare);
            }
        }
    }
}

/// What a survey's findings call for.
struct Need {
    wants_exact: bool,
    is_violent: bool,
    /// See [`Wish::factor`].
    factor: u16,
}

impl Need {
    /// Whatever an island `had`, it keeps until it is well clear of needing it.
    fn of(findings: &Findings, had_more: bool, had_exact: bool) -> Self {
        let sag = findings.sag * if had_more { 2.0 } else { 1.0 };
        // In a heap, loads are shared in ways that the survey does not know.
        let is_poised = findings.is_column && (had_exact || findings.agitation < POISED);
        let is_wrong =
            sag > 1.0 || is_poised && findings.margin < PRECARIOUS * sag.min(PRECARIOUS_SAG);
        let is_violent = findings.agitation > if had_exact { VIOLENT } else { CALM };
        if findings.crush > CRUSHING {
            return Self { wants_exact: true, is_violent, factor: MAX_SUBSTEP_FACTOR };
        }
        // Sag falls with the square of the substeps. They aim for half of what is tolerable.
        let factor = match is_violent && findings.is_column {
            true => (findings.sag / COLUMN_SAG).sqrt().ceil() as u16,
            false if sag > 1.0 => (2.0 * findings.sag).sqrt().ceil() as u16,
            false => 1,
        };
        // `soft` is the better solver in a violent hit, which it spreads over its substeps.
        Self {
            wants_exact: is_wrong && !is_violent,
            is_violent,
            factor: factor.clamp(1, MAX_SUBSTEP_FACTOR),
        }
    }
}

impl Note {
    /// The island's block products, counted afresh only once its contacts have changed much.
    fn products(
        &mut self,
        island: &Island<'_>,
        findings: &Findings,
        ordering: &mut Ordering,
        budget: u64,
    ) -> u64 {
        let limit = budget / RESERVED_ITERATIONS;
        if iteration_work(0, findings.points) > limit {
            return 0;
        }
        if self.ties.abs_diff(island.ties.len()) > self.ties / 32 {
            let links = island.ties.iter().filter_map(|tie| {
                let [a, b] = island.members(tie);
                Some([a? as u32, b? as u32])
            });
            self.products = ordering.analyse(island.bodies.len(), links, limit).unwrap_or(limit);
            self.ties = island.ties.len();
        }
        self.products.min(limit)
    }
}
