//! Runs one benchmark job in Box3D.

#![allow(unsafe_code, reason = "Box3D is a C library")]

use anyhow::{Result, ensure};
use bench_harness::{Body, Job, Joint, JointKind, Kind, Pose, Shape, Simulation};
use boxddd_sys::ffi;
use glam::{Quat, Vec3};

/// Box3D takes the count with each step; this is the one that its header recommends.
const SUBSTEPS: u16 = 4;

/// No body is removed, so every id here is valid until this is dropped.
struct Box3d {
    world: ffi::b3WorldId,
    bodies: Vec<ffi::b3BodyId>,
    /// The world refers to these until it is destroyed.
    meshes: Vec<*mut ffi::b3MeshData>,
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
        let mut this =
            Self { world, bodies: Vec::new(), meshes: Vec::new(), dt: scene.dt, substeps };
        if let Some(slab) = scene.slab() {
            this.add(&slab);
        }
        this.bodies = scene.bodies.iter().map(|body| this.add(body)).collect();
        for joint in &scene.joints {
            this.add_joint(joint, &scene.bodies);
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
        // SAFETY: each came from `b3CreateMesh`, and its shape has gone with the world.
        self.meshes.drain(..).for_each(|mesh| unsafe { ffi::b3DestroyMesh(mesh) });
    }
}

impl Box3d {
    fn add(&mut self, body: &Body) -> ffi::b3BodyId {
        // SAFETY: they take nothing and return plain values.
        let (mut def, mut shape) = unsafe { (ffi::b3DefaultBodyDef(), ffi::b3DefaultShapeDef()) };
        def.type_ = match body.kind {
            Kind::Dynamic => ffi::b3BodyType_b3_dynamicBody,
            Kind::Static => ffi::b3BodyType_b3_staticBody,
            Kind::Kinematic => ffi::b3BodyType_b3_kinematicBody,
        };
        def.position = vector(body.position);
        def.rotation = quaternion(body.rotation);
        def.linearVelocity = vector(body.velocity);
        def.angularVelocity = vector(body.angular_velocity);
        def.isAwake = !body.asleep;
        if !body.collides() {
            shape.filter.maskBits = 0;
        }
        shape.density = body.density;
        shape.baseMaterial.friction = body.friction;
        shape.baseMaterial.restitution = body.restitution;

        // SAFETY: the world is valid, and `def` came from `b3DefaultBodyDef`.
        let id = unsafe { ffi::b3CreateBody(self.world, &def) };
        self.add_shape(id, &shape, &body.shape);
        // Box3D takes the velocity for that of the origin, but the scene gives that of the centre of mass.
        // SAFETY: the body was just created.
        unsafe { ffi::b3Body_SetLinearVelocity(id, def.linearVelocity) };
        id
    }

    fn add_shape(&mut self, id: ffi::b3BodyId, def: &ffi::b3ShapeDef, shape: &Shape) {
        match *shape {
            // SAFETY: Box3D copies the hull during the call. It reads past `base` into the rest
            // of the box, so the pointer is made from the whole of it.
            Shape::Box { half_extents: [x, y, z] } => unsafe {
                let hull = ffi::b3MakeBoxHull(x, y, z);
                ffi::b3CreateHullShape(id, def, (&raw const hull).cast())
            },
            Shape::Sphere { radius } => {
                let sphere = ffi::b3Sphere { center: vector([0.0; 3]), radius };
                // SAFETY: the body was just created, and Box3D copies the sphere during the call.
                unsafe { ffi::b3CreateSphereShape(id, def, &sphere) }
            }
            Shape::Capsule { half_height, radius } => {
                let [center1, center2] = [-half_height, half_height].map(|y| vector([0.0, y, 0.0]));
                let capsule = ffi::b3Capsule { center1, center2, radius };
                // SAFETY: as for the sphere.
                unsafe { ffi::b3CreateCapsuleShape(id, def, &capsule) }
            }
            Shape::Hull { ref points } => {
                let points: Vec<_> = points.iter().copied().map(vector).collect();
                let count = points.len() as i32;
                // SAFETY: there are `count` points, and the hull is copied before it is destroyed.
                unsafe {
                    let hull = ffi::b3CreateHull(points.as_ptr(), count, count);
                    assert!(!hull.is_null(), "the hull holds a solid");
                    let shape = ffi::b3CreateHullShape(id, def, hull);
                    ffi::b3DestroyHull(hull);
                    shape
                }
            }
            Shape::Compound { ref parts } => {
                return parts.iter().for_each(|part| self.add_shape(id, def, &part.shape));
            }
            Shape::Mesh { ref vertices, ref triangles } => {
                let mut vertices: Vec<_> = vertices.iter().copied().map(vector).collect();
                let mut indices =
                    Vec::from_iter(triangles.as_flattened().iter().map(|&it| it as i32));
                let mesh = ffi::b3MeshDef {
                    vertices: vertices.as_mut_ptr(),
                    indices: indices.as_mut_ptr(),
                    materialIndices: std::ptr::null_mut(),
                    weldTolerance: 0.0,
                    vertexCount: vertices.len() as i32,
                    triangleCount: triangles.len() as i32,
                    weldVertices: false,
                    useMedianSplit: false,
                    identifyEdges: true,
                };
                // SAFETY: the counts are those of the arrays, and the mesh outlives the world.
                unsafe {
                    let mesh = ffi::b3CreateMesh(&mesh, std::ptr::null_mut(), 0);
                    assert!(!mesh.is_null(), "the mesh has triangles");
                    self.meshes.push(mesh);
                    ffi::b3CreateMeshShape(id, def, mesh, vector([1.0; 3]))
                }
            }
        };
    }

    /// A joint's axis is the z axis of its frames.
    fn add_joint(&mut self, joint: &Joint, bodies: &[Body]) {
        let rotation = Quat::from_rotation_arc(Vec3::Z, Vec3::from(joint.axis).normalize());
        let place = |base: &mut ffi::b3JointDef| {
            [base.bodyIdA, base.bodyIdB] = joint.bodies.map(|end| self.bodies[end]);
            [base.localFrameA, base.localFrameB] = joint.bodies.map(|end| {
                let to_local = Quat::from_array(bodies[end].rotation).inverse();
                let anchor =
                    to_local * (Vec3::from(joint.anchor) - Vec3::from(bodies[end].position));
                ffi::b3Transform {
                    p: vector(anchor.into()),
                    q: quaternion((to_local * rotation).into()),
                }
            });
        };
        let (limits, strength) =
            (joint.limits.unwrap_or_default(), joint.motor.map(|it| it.strength));
        match joint.kind {
            // SAFETY: the ids are valid, and `def` came from `b3DefaultSphericalJointDef`.
            JointKind::Ball => unsafe {
                let mut def = ffi::b3DefaultSphericalJointDef();
                place(&mut def.base);
                (def.enableConeLimit, def.coneAngle) =
                    (joint.cone.is_some(), joint.cone.unwrap_or(0.0));
                def.enableTwistLimit = joint.limits.is_some();
                [def.lowerTwistAngle, def.upperTwistAngle] = limits;
                (def.enableMotor, def.maxMotorTorque) =
                    (strength.is_some(), strength.unwrap_or(0.0));
                ffi::b3CreateSphericalJoint(self.world, &def)
            },
            // SAFETY: the ids are valid, and `def` came from `b3DefaultRevoluteJointDef`.
            JointKind::Hinge => unsafe {
                let mut def = ffi::b3DefaultRevoluteJointDef();
                place(&mut def.base);
                def.enableLimit = joint.limits.is_some();
                [def.lowerAngle, def.upperAngle] = limits;
                (def.enableMotor, def.maxMotorTorque) =
                    (strength.is_some(), strength.unwrap_or(0.0));
                ffi::b3CreateRevoluteJoint(self.world, &def)
            },
        };
    }
}

fn quaternion([x, y, z, s]: [f32; 4]) -> ffi::b3Quat {
    ffi::b3Quat { v: vector([x, y, z]), s }
}

fn vector([x, y, z]: [f32; 3]) -> ffi::b3Vec3 {
    ffi::b3Vec3 { x, y, z }
}

fn main() -> Result<()> {
    bench_harness::serve::<Box3d>()
}
