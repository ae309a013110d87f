//! Runs one benchmark job in Rapier.

use anyhow::Result;
use bench_harness::{Body, Job, Joint, JointKind, Kind, Pose, Shape, SharedShapes, Simulation};
use rapier3d::prelude::{
    CoefficientCombineRule, ColliderBuilder, GenericJoint, GenericJointBuilder, InteractionGroups,
    JointAxesMask, JointAxis, MotorModel, PhysicsWorld, Pose as Isometry, RigidBodyBuilder,
    RigidBodyHandle, Rotation, SharedShape, TriMeshFlags, Vector,
};

/// In N·m·s. So high that a motor at speed 0 is a brake, up to its largest torque.
const BRAKE_DAMPING: f32 = 1e6;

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
            add(&mut world, &slab, shape(&slab.shape), scene.sleep);
        }
        let mut shapes = SharedShapes::new(shape);
        let bodies = scene.bodies.iter();
        let bodies: Vec<_> =
            bodies.map(|it| add(&mut world, it, shapes.get(&it.shape), scene.sleep)).collect();
        for it in &scene.joints {
            let [a, b] = it.bodies.map(|end| bodies[end]);
            let poses = [a, b].map(|body| *world.bodies[body].position());
            world.insert_impulse_joint(a, b, joint(it, poses));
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

fn shape(it: &Shape) -> SharedShape {
    let vectors = |points: &[[f32; 3]]| Vec::from_iter(points.iter().copied().map(Vector::from));
    match *it {
        Shape::Box { half_extents: [x, y, z] } => SharedShape::cuboid(x, y, z),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Capsule { half_height, radius } => SharedShape::capsule_y(half_height, radius),
        Shape::Hull { ref points } => {
            SharedShape::convex_hull(&vectors(points)).expect("the hull holds a solid")
        }
        Shape::Compound { ref parts } => SharedShape::compound(
            parts.iter().map(|part| (Isometry::IDENTITY, shape(&part.shape))).collect(),
        ),
        // The other engines also remove collisions with inner edges.
        Shape::Mesh { ref vertices, ref triangles } => {
            let flags = TriMeshFlags::FIX_INTERNAL_EDGES;
            SharedShape::trimesh_with_flags(vectors(vertices), triangles.clone(), flags)
                .expect("the mesh has triangles")
        }
    }
}

/// A joint's axis is the x axis of its frames. Its cone limits the two other rotations together.
fn joint(it: &Joint, [a, b]: [Isometry; 2]) -> GenericJoint {
    let rotation = Rotation::from_rotation_arc(Vector::X, Vector::from(it.axis).normalize());
    let frame = Isometry::from_parts(it.anchor.into(), rotation);
    let mut joint = GenericJointBuilder::new(match it.kind {
        JointKind::Ball => JointAxesMask::LOCKED_SPHERICAL_AXES,
        JointKind::Hinge => JointAxesMask::LOCKED_REVOLUTE_AXES,
    })
    .local_frame1(a.inverse() * frame)
    .local_frame2(b.inverse() * frame)
    .contacts_enabled(false);
    if let Some(limits) = it.limits {
        joint = joint.limits(JointAxis::AngX, limits);
    }
    if let Some(cone) = it.cone {
        let swing = JointAxesMask::ANG_Y | JointAxesMask::ANG_Z;
        joint = joint.coupled_axes(swing).limits(JointAxis::AngY, [0.0, cone]);
    }
    if let Some(motor) = it.motor {
        joint = joint
            .motor_model(JointAxis::AngX, MotorModel::ForceBased)
            .motor_velocity(JointAxis::AngX, motor.speed, BRAKE_DAMPING)
            .motor_max_force(JointAxis::AngX, motor.strength);
    }
    joint.build()
}

fn add(world: &mut PhysicsWorld, body: &Body, shape: SharedShape, sleep: bool) -> RigidBodyHandle {
    let rotation = Rotation::from_array(body.rotation);
    let rigid = match body.kind {
        Kind::Dynamic => RigidBodyBuilder::dynamic(),
        Kind::Static => RigidBodyBuilder::fixed(),
        Kind::Kinematic => RigidBodyBuilder::kinematic_velocity_based(),
    }
    .pose(Isometry::from_parts(body.position.into(), rotation))
    .linvel(body.velocity.into())
    .angvel(body.angular_velocity.into())
    .can_sleep(sleep)
    .sleeping(body.asleep);
    // The combine rules are the ones that the scene format states and the other engines use.
    let collider = ColliderBuilder::new(shape)
        .collision_groups(if body.collides() {
            InteractionGroups::all()
        } else {
            InteractionGroups::none()
        })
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
