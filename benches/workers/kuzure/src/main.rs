//! Runs one benchmark job in Kuzure.

use anyhow::Result;
use bench_harness::{Job, Joint, Kind, Pose, Shape, Simulation};
use kuzure_rigid::{Body, BodyId, BodyKind, Settings, Solver, Surface, World};

struct Kuzure {
    world: World,
    bodies: Vec<BodyId>,
    dt: f32,
}

impl Simulation for Kuzure {
    fn new(job: &Job) -> Result<Self> {
        let scene = &job.scene;
        let mut settings = Settings::default()
            .gravity(scene.gravity)
            .ground(scene.surface().map(|it| Surface::new(it.friction, it.restitution)))
            .sleep(scene.sleep)
            .threads(job.threads);
        if job.tuning.soft {
            settings = settings.solver(Solver::Soft);
        }
        if let Some(simd) = &job.tuning.simd {
            settings = settings.simd(simd.parse()?);
        }
        let mut world = World::new(settings)?;
        let bodies = scene.bodies.iter().map(|body| world.add(convert(body)));
        let bodies: Vec<BodyId> = bodies.collect::<Result<_, _>>()?;
        for &Joint::Ball { bodies: [a, b], anchor } in &scene.joints {
            world.add_joint(kuzure_rigid::Joint::ball(bodies[a], bodies[b], anchor))?;
        }
        Ok(Self { world, bodies, dt: scene.dt })
    }

    fn step(&mut self) -> Result<()> {
        Ok(self.world.step(self.dt)?)
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        let pose = |&id| {
            let body = self.world.body(id)?;
            Ok(Pose { position: body.position(), rotation: body.rotation() })
        };
        self.bodies.iter().map(pose).collect()
    }
}

fn convert(body: &bench_harness::Body) -> Body {
    match body.shape {
        Shape::Box { half_extents } => Body::cuboid(half_extents),
        Shape::Sphere { radius } => Body::sphere(radius),
        Shape::Capsule { half_height, radius } => {
            Body::new(kuzure_rigid::Shape::capsule(half_height, radius))
        }
        Shape::Hull { ref points } => Body::new(kuzure_rigid::Shape::hull(points.iter().copied())),
    }
    .kind(match body.kind {
        Kind::Dynamic => BodyKind::Dynamic,
        Kind::Static => BodyKind::Static,
    })
    .at(body.position)
    .rotated(body.rotation)
    .velocity(body.velocity)
    .angular_velocity(body.angular_velocity)
    .density(body.density)
    .friction(body.friction)
    .restitution(body.restitution)
    .asleep(body.asleep)
}

fn main() -> Result<()> {
    bench_harness::serve::<Kuzure>()
}
