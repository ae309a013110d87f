//! One step, stage by stage.

use kuzure_core::executor::Crew;

use super::World;
use crate::contact::Forces;
use crate::error::{self, Error};
use crate::settings::Solver;
use crate::solve::Step;
use crate::tuning::{MAX_STEP, MIN_STEP, THREADED_FROM};

impl World {
    /// Advances the world by `dt` seconds, which may be up to 1. A step of 0 changes nothing.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        let Some(step) = self.step_of(dt)? else { return Ok(()) };
        self.with_crew(|world, crew| world.stages(&step, crew))
    }

    fn stages(&mut self, step: &Step, crew: &Crew<'_>) -> Result<(), Error> {
        self.collide(step, crew);
        self.find_islands();
        self.let_islands_sleep(step.dt);
        self.open_accounts(step.dt);
        if !matches!(step.solver, Solver::Classic(_)) {
            self.impacts.resolve((&mut self.bodies, &self.colliders, &mut self.graph), step);
        }
        self.solve(step, crew)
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
    pub(super) fn with_crew(
        &mut self,
        stages: impl FnOnce(&mut Self, &Crew<'_>) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        if self.placer.list(&self.bodies, &self.colliders) < THREADED_FROM {
            stages(self, &Crew::solo())
        } else {
            self.executor.clone().with_crew(|crew| stages(self, crew))
        }
    }

    /// Starts the step's sums of impulses, if any body reports them.
    pub(super) fn open_accounts(&mut self, dt: f32) {
        self.last_dt = dt;
        self.graph.surplus.clear();
        if self.bodies.reporters > 0 {
            self.graph.surplus.resize(self.graph.edges.len(), Forces::default());
        }
    }

    pub(super) fn solve(&mut self, step: &Step, crew: &Crew<'_>) -> Result<(), Error> {
        self.planner.plan(&self.islands, &mut self.bodies, &mut self.graph, step);
        let work = (&self.planner.tasks[..], &self.islands);
        let diverged = self.solvers.run(work, (&mut self.bodies, &mut self.graph), (step, crew));
        diverged.and_then(|body| self.bodies.id(body)).map(Error::Diverged).map_or(Ok(()), Err)
    }

    pub(super) fn collide(&mut self, step: &Step, crew: &Crew<'_>) {
        let Self { bodies, colliders, broad, graph, placer, narrow, .. } = self;
        if !placer.place((bodies, colliders), &broad.boxes, (step, crew)) {
            return;
        }
        for pair in broad.update(&placer.refits, (bodies, colliders), (step.path, crew)) {
            graph.pairs.insert(colliders.ordered(pair));
        }
        narrow.update(graph, (bodies, colliders, &broad.boxes), (step, crew));
        placer.unmark(colliders);
        while let Some(sleeper) = self.narrow.touched.pop() {
            self.wake(sleeper);
        }
    }

    pub(super) fn find_islands(&mut self) {
        if std::mem::take(&mut self.graph.changed) {
            self.islands.rebuild(&self.bodies, &self.graph);
        }
    }
}
