//! Runs one benchmark job in Rapier.

use anyhow::Result;
use bench_harness::{Body, Job, Kind, Pose, Shape, Simulation};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
    Rotation,
};

struct Rapier {
    world: PhysicsWorld,
    bodies: Vec<RigidBodyHandle>,
}

impl Simulation for Rapier {
    fn new(job: &Job) -> Result<Self> {
        let scene = &job.scene;
        let mut world = PhysicsWorld::new();
        world.gravity = scene.gravity.into();
        world.integration_parameters.dt = scene.dt;
        #[cfg(feature = "parallel")]
        world.configure_thread_pool(job.threads)?;
        #[cfg(not(feature = "parallel"))]
        anyhow::ensure!(job.threads == 1, "more than one thread needs the `parallel` feature");

        if let Some(slab) = scene.slab() {
            add(&mut world, &slab, scene.sleep);
        }
        let bodies = scene.bodies.iter().map(|body| add(&mut world, body, scene.sleep)).collect();
        Ok(Self { world, bodies })
    }

    fn step(&mut self) -> Result<()> {
        self.world.step();
        Ok(())
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        let poses = self.bodies.iter().map(|&handle| self.world.bodies[handle].position());
        Ok(poses
            .map(|pose| Pose { position: pose.translation.into(), rotation: pose.rotation.into() })
            .collect())
    }
}

fn add(world: &mut PhysicsWorld, body: &Body, sleep: bool) -> RigidBodyHandle {
    let rotation = Rotation::from_array(body.rotation);
    let rigid = match body.kind {
        Kind::Dynamic => RigidBodyBuilder::dynamic(),
        Kind::Static => RigidBodyBuilder::fixed(),
    }
    .pose(rapier3d::prelude::Pose::from_parts(body.position.into(), rotation))
    .linvel(body.velocity.into())
    .angvel(body.angular_velocity.into())
    .can_sleep(sleep);
    // The combine rules are the ones that the scene format states and the other engines use.
    let collider = match body.shape {
        Shape::Box { half_extents: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
        Shape::Sphere { radius } => ColliderBuilder::ball(radius),
    }
    .density(body.density)
    .friction(body.friction)
    .friction_combine_rule(CoefficientCombineRule::GeometricMean)
    .restitution(body.restitution)
    .restitution_combine_rule(CoefficientCombineRule::Max);
    world.insert(rigid, collider).0
}

fn main() -> Result<()> {
    bench_harness::serve::<Rapier>()
}
