//! One step, stage by stage.

use kuzure_core::executor::Crew;

use super::World;
use crate::error::{self, Error};
use crate::settings::Solver;
use crate::solve::Step;
use crate::tuning::{MAX_STEP, MIN_STEP, THREADED_FROM};

impl World {
    /// Advances the world by `dt` seconds, which may be up to 1. A step of 0 changes nothing.
    pub fn step(&mut self, dt: f32) -> Result<(), Error> {
        if dt == 0.0 {
            return Ok(());
        }
        let step = Step {
            dt: error::between("dt", dt, MIN_STEP, MAX_STEP)?,
            gravity: self.settings.gravity.into(),
            planar: self.settings.planar,
            path: self.path,
            solver: self.settings.solver,
        };
        if self.placer.list(&self.bodies, &self.colliders) < THREADED_FROM {
            self.stages(&step, &Crew::solo())
        } else {
            self.executor.clone().with_crew(|crew| self.stages(&step, crew))
        }
    }

    fn stages(&mut self, step: &Step, crew: &Crew<'_>) -> Result<(), Error> {
        self.collide(step, crew);
        self.find_islands();
        self.let_islands_sleep(step.dt);
        if !matches!(step.solver, Solver::Classic(_)) {
            self.impacts.resolve(&mut self.bodies, &self.colliders, &self.graph, step);
        }
        self.planner.plan(&self.islands, &mut self.bodies, &mut self.graph, step);
        let work = (&self.planner.tasks[..], &self.islands);
        let diverged = self.solvers.run(work, (&mut self.bodies, &mut self.graph), (step, crew));
        diverged.and_then(|body| self.bodies.id(body)).map(Error::Diverged).map_or(Ok(()), Err)
    }

    fn collide(&mut self, step: &Step, crew: &Crew<'_>) {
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
