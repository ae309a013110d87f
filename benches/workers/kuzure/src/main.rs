//! Runs one benchmark job in Kuzure.

use anyhow::Result;
use bench_harness::{Job, Joint, JointKind, Kind, Pose, Shape, SharedShapes, Simulation};
use kuzure_rigid::{Body, BodyId, BodyKind, Mesh, Part, Profile, Settings, Solver, Surface, World};

/// The bodies from which stages are timed. In a small world the timers would show.
const PROFILED_BODIES: usize = 1000;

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
        world.set_profiling(scene.bodies.len() >= PROFILED_BODIES && job.length.warm_up == 0);
        let mut shapes = SharedShapes::new(shape);
        let bodies = scene.bodies.iter().map(|it| world.add(body(it, shapes.get(&it.shape))));
        let bodies: Vec<BodyId> = bodies.collect::<Result<_, _>>()?;
        for it in &scene.joints {
            world.add_joint(joint(it, it.bodies.map(|index| bodies[index])))?;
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

    fn serial_ms(&self) -> Option<f64> {
        self.world.profile().map(Profile::serial_ms)
    }
}

fn shape(it: &Shape) -> kuzure_rigid::Shape {
    use kuzure_rigid::Shape as Own;
    match *it {
        Shape::Box { half_extents } => Own::cuboid(half_extents),
        Shape::Sphere { radius } => Own::sphere(radius),
        Shape::Capsule { half_height, radius } => Own::capsule(half_height, radius),
        Shape::Hull { ref points } => Own::hull(points.iter().copied()),
        Shape::Compound { ref parts } => {
            Own::compound(parts.iter().map(|part| Part::new(shape(&part.shape))))
        }
        Shape::Mesh { ref vertices, ref triangles } => {
            Own::Mesh(Mesh::new(vertices.clone(), triangles.clone()))
        }
    }
}

fn joint(it: &Joint, [a, b]: [BodyId; 2]) -> kuzure_rigid::Joint {
    let joint = match it.kind {
        JointKind::Ball => kuzure_rigid::Joint::ball(a, b, it.anchor).axis(it.axis),
        JointKind::Hinge => kuzure_rigid::Joint::hinge(a, b, it.anchor, it.axis),
    };
    let joint = it.limits.iter().fold(joint, |joint, &[low, high]| joint.limits(low, high));
    let joint = it.cone.iter().fold(joint, |joint, &angle| joint.cone(angle));
    it.motor.iter().fold(joint, |joint, motor| joint.motor(motor.speed, motor.strength))
}

fn body(body: &bench_harness::Body, shape: kuzure_rigid::Shape) -> Body {
    Body::new(shape)
        .kind(match body.kind {
            Kind::Dynamic => BodyKind::Dynamic,
            Kind::Static => BodyKind::Static,
            Kind::Kinematic => BodyKind::Kinematic,
        })
        .at(body.position)
        .rotated(body.rotation)
        .velocity(body.velocity)
        .angular_velocity(body.angular_velocity)
        .density(body.density)
        .friction(body.friction)
        .restitution(body.restitution)
        .mask(body.mask)
        .asleep(body.asleep)
}

fn main() -> Result<()> {
    bench_harness::serve::<Kuzure>()
}
