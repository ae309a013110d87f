//! One step, stage by stage.

use std::sync::PoisonError;

use kuzure_core::executor::ParallelScope;

use super::parts::may_collide;
use super::{World, sleep};
use crate::contact::Forces;
use crate::error::{self, Error};
use crate::settings::Solver;
use crate::solve::Step;
use crate::tuning::{MAX_STEP, MIN_STEP, THREADED_FROM};

impl World {
    /// Advances the world by `dt` seconds, which may be up to 1. A step of 0 changes nothing.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        let Some(step) = self.step_of(dt)? else { return Ok(()) };
        self.with_scope(|world, scope| world.stages(&step, scope));
        Ok(())
    }

    fn stages(&mut self, step: &Step, scope: &ParallelScope<'_>) {
        self.collide(step, scope);
        self.find_islands();
        self.let_islands_sleep(step.dt);
        self.open_accounts(step.dt);
        if !matches!(step.solver, Solver::Classic(_)) {
            self.impacts.resolve(
                &self.placer.bullets,
                (&mut self.bodies, &self.colliders, &self.joints, &mut self.graph),
                step,
            );
        }
        self.solve(step, scope);
        self.break_joints();
        self.report_contacts();
        self.report_sensors();
    }

    /// `None` for a step of no length.
    pub(super) fn step_of(&self, dt: f32) -> Result<Option<Step>, Error> {
        if dt == 0.0 {
            return Ok(None);
        }
        Ok(Some(Step {
            dt: error::between("dt", dt, MIN_STEP, MAX_STEP)?,
            gravity: self.settings.gravity.into(),
            planar: self.settings.planar,
            path: self.path,
            solver: self.settings.solver,
        }))
    }

    /// Runs the stages of a step with as many threads as it is worth.
    pub(super) fn with_scope<T: Send>(
        &mut self,
        stages: impl FnOnce(&mut Self, &ParallelScope<'_>) -> T + Send,
    ) -> T {
        let is_large = self.placer.list(&self.bodies, &self.colliders) >= THREADED_FROM;
        self.executor.clone().scope_if(is_large, |scope| stages(self, scope))
    }

    /// Starts the step's events, and its sums of impulses if any body reports them.
    pub(super) fn open_accounts(&mut self, dt: f32) {
        self.last_dt = dt;
        self.events.list.clear();
        self.graph.surplus.clear();
        if self.bodies.reporters > 0 {
            self.graph.surplus.resize(self.graph.edges.len(), Forces::default());
        }
    }

    pub(super) fn solve(&mut self, step: &Step, scope: &ParallelScope<'_>) {
        self.planner.plan(&self.islands, (&mut self.bodies, &mut self.graph, &self.joints), step);
        let work = (&self.planner.tasks[..], &self.islands);
        let alarms = self.solvers.run(
            work,
            (&mut self.bodies, &mut self.graph, &mut self.joints),
            (step, scope),
        );
        if alarms.has_leapt.into_inner() && !matches!(step.solver, Solver::Classic(_)) {
            self.close_tunnels();
        }
        self.set_aside(alarms.diverged.into_inner().unwrap_or_else(PoisonError::into_inner));
    }

    pub(super) fn collide(&mut self, step: &Step, scope: &ParallelScope<'_>) {
        let Self { bodies, colliders, broad, graph, joints, placer, narrow, .. } = self;
        if !placer.place((bodies, colliders), &broad.boxes, (step, scope)) {
            return;
        }
        for pair in broad.update(&placer.refits, (bodies, colliders), (step.path, scope)) {
            if may_collide(pair, (bodies, colliders, joints)) {
                graph.pairs.insert(colliders.ordered(pair));
            }
        }
        narrow.update(graph, (bodies, colliders, &broad.boxes), (step, scope));
        placer.unmark(colliders);
        placer
            .placed_once()
            .iter()
            .for_each(|&collider| sleep::rest_pairs(collider, graph, (bodies, colliders)));
        while let Some(sleeper) = self.narrow.touched.pop() {
            self.wake(sleeper);
        }
    }

    pub(super) fn find_islands(&mut self) {
        if std::mem::take(&mut self.graph.changed) {
            self.islands.rebuild(&self.bodies, &self.graph, &self.joints);
        }
    }
}
