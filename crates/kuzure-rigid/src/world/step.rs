//! One step, stage by stage.

use std::sync::PoisonError;

use kuzure_core::executor::ParallelScope;

use super::colliders::may_collide;
use super::{World, sleep};
use crate::dynamics::Tables;
use crate::dynamics::contact::Forces;
use crate::error::{self, Error};
use crate::profile::Stage;
use crate::settings::Solver;
use crate::step::{StepContext, base_substep};
use crate::tuning::{
    MAX_NEW_PAIRS, MAX_NEW_PAIRS_PER_COLLIDER, MAX_STEP, MIN_STEP, MIN_THREADED_COLLIDERS,
};

impl World {
    /// Advances the world by `dt` seconds, which may be up to 1. A step of 0 changes nothing.
    ///
    /// It fails, and moves nothing, if thousands of bodies are in one place.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        let Some(step) = self.step_context(dt)? else { return Ok(()) };
        self.with_scope(|world, scope| world.stages(&step, scope))
    }

    fn stages(&mut self, step: &StepContext, scope: &ParallelScope<'_>) -> Result<(), Error> {
        self.collide(step, scope)?;
        self.find_islands(scope);
        self.profiler.end_stage(Stage::Islands);
        self.update_sleep(step.dt, scope);
        self.profiler.end_stage(Stage::Sleep);
        self.begin_events(step.dt, scope);
        if !matches!(step.solver, Solver::Classic(_)) {
            let Self { bodies, colliders, graph, joints, .. } = self;
            self.impacts.resolve(
                &self.collider_update.bullets,
                Tables { bodies, colliders, graph, joints },
                step,
                scope,
            );
        }
        self.profiler.end_stage(Stage::Restitution);
        self.solve(step, scope);
        self.break_joints();
        self.report_contacts();
        self.report_sensors();
        Ok(())
    }

    /// `None` for a step of no length.
    pub(super) fn step_context(&self, dt: f32) -> Result<Option<StepContext>, Error> {
        if dt == 0.0 {
            return Ok(None);
        }
        let dt = error::between("dt", dt, MIN_STEP, MAX_STEP)?;
        Ok(Some(StepContext {
            dt,
            last_dt: self.last_dt,
            longest_substep: self.longest_substep.max(base_substep(dt)),
            gravity: self.settings.gravity.into(),
            planar: self.settings.planar,
            simd_level: self.simd_level,
            solver: self.settings.solver,
            count: self.steps,
        }))
    }

    /// Runs the stages of a step with as many threads as it is worth.
    pub(super) fn with_scope<T: Send>(
        &mut self,
        stages: impl FnOnce(&mut Self, &ParallelScope<'_>) -> T + Send,
    ) -> T {
        self.profiler.begin_step();
        let is_large =
            self.collider_update.list(&self.bodies, &self.colliders) >= MIN_THREADED_COLLIDERS;
        self.executor.clone().scope_if(is_large, |scope| {
            if is_large && self.profile().is_some() {
                scope.start_timing();
            }
            let result = stages(self, scope);
            self.profiler.end_stage(Stage::Events);
            self.profiler.end_step(scope.parallel_time());
            result
        })
    }

    /// Clears the last step's events, and starts the sums of impulses if any body reports them.
    pub(super) fn begin_events(&mut self, dt: f32, scope: &ParallelScope<'_>) {
        (self.last_dt, self.steps) = (dt, self.steps + 1);
        self.remember_poses(scope);
        self.events.list.clear();
        self.graph.extra_impulses.clear();
        if self.bodies.reporting > 0 {
            self.graph.extra_impulses.resize(self.graph.edges.len(), Forces::default());
        }
    }

    pub(super) fn solve(&mut self, step: &StepContext, scope: &ParallelScope<'_>) {
        let Self { bodies, colliders, graph, joints, islands, planner, .. } = self;
        planner.plan(islands, Tables { bodies, colliders, graph, joints }, step, scope);
        self.profiler.end_stage(Stage::Plan);
        let tables = Tables { bodies, colliders, graph, joints };
        let flags = self.solvers.run(&planner.tasks, islands, tables, step, scope);
        self.profiler.end_stage(Stage::Solve);
        if flags.has_fast_body.into_inner() && !matches!(step.solver, Solver::Classic(_)) {
            self.solve_continuous(step.dt, scope);
        }
        self.set_aside(flags.diverged.into_inner().unwrap_or_else(PoisonError::into_inner));
        self.profiler.end_stage(Stage::Continuous);
    }

    pub(super) fn collide(
        &mut self,
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) -> Result<(), Error> {
        self.adopt_step_length(step);
        let Self { bodies, colliders, broad, graph, joints, collider_update, narrow, .. } = self;
        let any_flagged = collider_update.run(bodies, colliders, &broad.boxes, step, scope);
        self.profiler.end_stage(Stage::Colliders);
        if !any_flagged {
            return Ok(());
        }
        let limit = MAX_NEW_PAIRS + MAX_NEW_PAIRS_PER_COLLIDER * colliders.owners.len();
        let is_wanted = |pair| joints.is_empty() || may_collide(pair, bodies, colliders, joints);
        let Some(pairs) = broad.update(
            &collider_update.refits,
            bodies,
            colliders,
            &is_wanted,
            (step.simd_level, limit),
            scope,
        ) else {
            collider_update.undo(colliders);
            let problem =
                format!("must not be heaped in one place: over {limit} pairs of them overlap");
            return Err(error::invalid("bodies", problem));
        };
        for pair in pairs {
            graph.pairs.insert(colliders.ordered(pair));
        }
        self.profiler.end_stage(Stage::BroadPhase);
        narrow.update(graph, bodies, colliders, &broad.boxes, step, scope);
        collider_update.clear_flags(colliders);
        collider_update
            .listed_sleepers()
            .iter()
            .for_each(|&collider| sleep::update_pair_sleep(collider, graph, bodies, colliders));
        while let Some(sleeper) = self.narrow.to_wake.pop() {
            self.wake(sleeper);
        }
        self.profiler.end_stage(Stage::NarrowPhase);
        Ok(())
    }

    pub(super) fn find_islands(&mut self, scope: &ParallelScope<'_>) {
        if std::mem::take(&mut self.graph.changed) {
            self.islands.rebuild(&self.bodies, &self.graph, &self.joints, scope);
        }
    }
}
