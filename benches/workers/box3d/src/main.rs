//! Runs one benchmark job in Box3D.

#![allow(unsafe_code, reason = "Box3D is a C library")]

use anyhow::{Result, ensure};
use bench_harness::{Body, Job, Joint, Kind, Pose, Shape, Simulation};
use boxddd_sys::ffi;

/// Box3D takes the count with each step; this is the one that its header recommends.
const SUBSTEPS: u16 = 4;

/// No body is removed, so every id here is valid until this is dropped.
struct Box3d {
    world: ffi::b3WorldId,
    bodies: Vec<ffi::b3BodyId>,
    dt: f32,
    substeps: u16,
}

impl Simulation for Box3d {
    fn new(job: &Job) -> Result<Self> {
        let scene = &job.scene;
        // SAFETY: it takes nothing and returns a plain value.
        let mut def = unsafe { ffi::b3DefaultWorldDef() };
        def.gravity = vector(scene.gravity);
        def.enableSleep = scene.sleep;
        def.contactHertz = job.tuning.contact_hertz.unwrap_or(def.contactHertz);
        // With no task callbacks, Box3D starts threads of its own; the caller's counts as one.
        def.workerCount = job.threads.try_into()?;
        // SAFETY: `def` came from `b3DefaultWorldDef`, and its pointers are still null.
        let world = unsafe { ffi::b3CreateWorld(&def) };
        // SAFETY: the world was just created.
        let workers = unsafe { ffi::b3World_GetWorkerCount(world) };
        ensure!(usize::try_from(workers) == Ok(job.threads), "Box3D took {workers} threads");

        let substeps = job.tuning.substeps.unwrap_or(SUBSTEPS);
        let mut this = Self { world, bodies: Vec::new(), dt: scene.dt, substeps };
        if let Some(slab) = scene.slab() {
            this.add(&slab);
        }
        this.bodies = scene.bodies.iter().map(|body| this.add(body)).collect();
        for &Joint::Ball { bodies, anchor } in &scene.joints {
            let [a, b] = bodies.map(|end| this.bodies[end]);
            // SAFETY: the ids are valid, and `def` came from `b3DefaultSphericalJointDef`.
            unsafe {
                let mut def = ffi::b3DefaultSphericalJointDef();
                (def.base.bodyIdA, def.base.bodyIdB) = (a, b);
                def.base.localFrameA.p = ffi::b3Body_GetLocalPoint(a, vector(anchor));
                def.base.localFrameB.p = ffi::b3Body_GetLocalPoint(b, vector(anchor));
                ffi::b3CreateSphericalJoint(world, &def);
            }
        }
        Ok(this)
    }

    fn step(&mut self) -> Result<()> {
        // SAFETY: the world is valid, and `&mut self` keeps any other use away from it.
        unsafe { ffi::b3World_Step(self.world, self.dt, self.substeps.into()) };
        Ok(())
    }

    fn poses(&self) -> Result<Vec<Pose>> {
        let pose = |&id| {
            // SAFETY: the id is valid and no step is under way.
            let (p, q) = unsafe { (ffi::b3Body_GetPosition(id), ffi::b3Body_GetRotation(id)) };
            Pose { position: [p.x, p.y, p.z], rotation: [q.v.x, q.v.y, q.v.z, q.s] }
        };
        Ok(self.bodies.iter().map(pose).collect())
    }
}

impl Drop for Box3d {
    fn drop(&mut self) {
        // SAFETY: the world is valid, and nothing uses it after this.
        unsafe { ffi::b3DestroyWorld(self.world) };
    }
}

impl Box3d {
    fn add(&mut self, body: &Body) -> ffi::b3BodyId {
        // SAFETY: they take nothing and return plain values.
        let (mut def, mut shape) = unsafe { (ffi::b3DefaultBodyDef(), ffi::b3DefaultShapeDef()) };
        def.type_ = match body.kind {
            Kind::Dynamic => ffi::b3BodyType_b3_dynamicBody,
            Kind::Static => ffi::b3BodyType_b3_staticBody,
        };
        let [x, y, z, s] = body.rotation;
        def.position = vector(body.position);
        def.rotation = ffi::b3Quat { v: vector([x, y, z]), s };
        def.linearVelocity = vector(body.velocity);
        def.angularVelocity = vector(body.angular_velocity);
        def.isAwake = !body.asleep;
        shape.density = body.density;
        shape.baseMaterial.friction = body.friction;
        shape.baseMaterial.restitution = body.restitution;

        // SAFETY: the world is valid, and `def` came from `b3DefaultBodyDef`.
        let id = unsafe { ffi::b3CreateBody(self.world, &def) };
        match body.shape {
            // SAFETY: Box3D copies the hull during the call. It reads past `base` into the rest
            // of the box, so the pointer is made from the whole of it.
            Shape::Box { half_extents: [x, y, z] } => unsafe {
                let hull = ffi::b3MakeBoxHull(x, y, z);
                ffi::b3CreateHullShape(id, &shape, (&raw const hull).cast())
            },
            Shape::Sphere { radius } => {
                let sphere = ffi::b3Sphere { center: vector([0.0; 3]), radius };
                // SAFETY: the body was just created, and Box3D copies the sphere during the call.
                unsafe { ffi::b3CreateSphereShape(id, &shape, &sphere) }
            }
            Shape::Capsule { half_height, radius } => {
                let [center1, center2] = [-half_height, half_height].map(|y| vector([0.0, y, 0.0]));
                let capsule = ffi::b3Capsule { center1, center2, radius };
                // SAFETY: as for the sphere.
                unsafe { ffi::b3CreateCapsuleShape(id, &shape, &capsule) }
            }
            Shape::Hull { ref points } => {
                let points: Vec<_> = points.iter().copied().map(vector).collect();
                let count = points.len() as i32;
                // SAFETY: there are `count` points, and the hull is copied before it is destroyed.
                unsafe {
                    let hull = ffi::b3CreateHull(points.as_ptr(), count, count);
                    assert!(!hull.is_null(), "the hull holds a solid");
                    let shape = ffi::b3CreateHullShape(id, &shape, hull);
                    ffi::b3DestroyHull(hull);
                    shape
                }
            }
        };
        id
    }
}

fn vector([x, y, z]: [f32; 3]) -> ffi::b3Vec3 {
    ffi::b3Vec3 { x, y, z }
}

fn main() -> Result<()> {
    bench_harness::serve::<Box3d>()
}
