//! Runs one benchmark job in Rapier.

use anyhow::Result;
use bench_harness::{Body, Job, Joint, Kind, Pose, Shape, Simulation};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, PhysicsWorld, RigidBodyBuilder, RigidBodyHandle,
    Rotation, SphericalJointBuilder, Vector,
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
        let bodies: Vec<_> =
            scene.bodies.iter().map(|body| add(&mut world, body, scene.sleep)).collect();
        for &Joint::Ball { bodies: ends, anchor } in &scene.joints {
            let [a, b] = ends.map(|end| bodies[end]);
            let local = |body: RigidBodyHandle| {
                world.bodies[body].position().inverse() * Vector::from(anchor)
            };
            let joint =
                SphericalJointBuilder::new().local_anchor1(local(a)).local_anchor2(local(b));
            world.insert_impulse_joint(a, b, joint.contacts_enabled(false));
        }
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
    .can_sleep(sleep)
    .sleeping(body.asleep);
    // The combine rules are the ones that the scene format states and the other engines use.
    let collider = match body.shape {
        Shape::Box { half_extents: [x, y, z] } => ColliderBuilder::cuboid(x, y, z),
        Shape::Sphere { radius } => ColliderBuilder::ball(radius),
        Shape::Capsule { half_height, radius } => ColliderBuilder::capsule_y(half_height, radius),
        Shape::Hull { ref points } => {
            let points: Vec<_> = points.iter().copied().map(Vector::from).collect();
            ColliderBuilder::convex_hull(&points).expect("the hull holds a solid")
        }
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
