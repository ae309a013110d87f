//! From a scene's plain data to the engine's types.

use kuzure_files::FileError;
use kuzure_files::scene::{BodySpec, SolverSpec, Weight};

use super::Scene;
use crate::{Auto, Body, BodyId, Classic, JobError, Settings, Solver, World};

impl Scene {
    /// A world that holds the scene at time 0, and the id of each body, in order.
    ///
    /// `base` gives what a scene does not say: the threads and the SIMD path. Removing bodies at
    /// their `remove_at` is left to whoever steps the world.
    pub fn world(&self, base: Settings) -> Result<(World, Vec<BodyId>), JobError> {
        let spec = &self.spec;
        let settings = base
            .gravity(spec.gravity)
            .planar(spec.planar)
            .ground(spec.ground)
            .sleep(spec.sleep)
            .solver(solver(spec.solver));
        let mut world = World::new(settings)?;
        let add = |(index, spec)| {
            world.add(body(spec)).map_err(|error| {
                JobError::file(FileError::new(&self.name, format!("`bodies.{index}`: {error}")))
            })
        };
        let ids = spec.bodies.iter().enumerate().map(add).collect::<Result<_, _>>()?;
        Ok((world, ids))
    }
}

fn solver(spec: SolverSpec) -> Solver {
    match spec {
        SolverSpec::Auto { budget } => {
            Solver::Auto(budget.into_iter().fold(Auto::default(), Auto::budget))
        }
        SolverSpec::Soft => Solver::Soft,
        SolverSpec::Exact => Solver::Exact,
        SolverSpec::Classic { iterations, slop, percent } => {
            let classic = iterations.into_iter().fold(Classic::default(), Classic::iterations);
            let classic = slop.into_iter().fold(classic, Classic::slop);
            Solver::Classic(percent.into_iter().fold(classic, Classic::percent))
        }
    }
}

fn body(spec: &BodySpec) -> Body {
    let body = Body::new(spec.shape.clone())
        .kind(spec.kind)
        .at(spec.position)
        .rotated(spec.rotation)
        .velocity(spec.velocity)
        .angular_velocity(spec.angular_velocity)
        .friction(spec.surface.friction)
        .restitution(spec.surface.restitution)
        .lock_rotation(spec.lock_rotation)
        .linear_damping(spec.linear_damping)
        .angular_damping(spec.angular_damping);
    match spec.weight {
        Weight::Density(density) => body.density(density),
        Weight::Mass(mass) => body.mass(mass),
    }
}
