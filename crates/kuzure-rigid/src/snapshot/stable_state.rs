//! Version 1 of what a snapshot says of a world. These records never change: a later format adds
//! records of its own beside them.

use kuzure_core::frames::Surface;
use kuzure_core::math::Pose;
use kuzure_core::shape::BodyKind;
use serde::{Deserialize, Serialize};

use super::shapes::{self, Item};
use super::solver_state::SolverState;
use super::{damaged, ensure};
use crate::dynamics::body::{Body, BodyProperties, MassSpec};
use crate::dynamics::joint::{
    Joint, JointKind, JointParameters, JointState, Motor, Reaction, Spring,
};
use crate::error::{self, Error};
use crate::ids::BodyId;
use crate::ids::{RETIRED, Slots};
use crate::settings::{Auto, Classic, Mistake, Settings, Solver};
use crate::tuning::MAX_MAGNITUDE;
use crate::world::World;

/// Each of these is stored as its place in its list.
const BODY_KINDS: [BodyKind; 3] = [BodyKind::Dynamic, BodyKind::Static, BodyKind::Kinematic];
const JOINT_KINDS: [JointKind; 5] =
    [JointKind::Fixed, JointKind::Hinge, JointKind::Ball, JointKind::Slider, JointKind::Distance];
const MISTAKES: [Option<Mistake>; 3] = [None, Some(Mistake::Velocity), Some(Mistake::Order)];

#[derive(Serialize, Deserialize)]
pub(super) struct StableState {
    gravity: [f32; 3],
    planar: bool,
    /// Its friction and restitution.
    ground: Option<[f32; 2]>,
    sleep: bool,
    solver: SolverRecord,
    /// For each slot. Those that are odd have a record, in order.
    body_generations: Vec<u32>,
    bodies: Vec<BodyRecord>,
    joint_generations: Vec<u32>,
    joints: Vec<JointRecord>,
    /// The pairs that events have said are touching, and within sensors.
    touching: Vec<[Option<u64>; 2]>,
    sensed: Vec<[u64; 2]>,
}

#[derive(Serialize, Deserialize)]
enum SolverRecord {
    Auto { budget: u32 },
    Soft,
    Exact,
    Classic { iterations: u32, slop: f32, percent: f32, mistake: u8 },
}

#[derive(Serialize, Deserialize)]
struct BodyRecord {
    shape: Vec<Item>,
    kind: u8,
    position: [f32; 3],
    rotation: [f32; 4],
    velocity: [f32; 3],
    angular_velocity: [f32; 3],
    density: f64,
    friction: f32,
    restitution: f32,
    lock_rotation: bool,
    linear_damping: f32,
    angular_damping: f32,
    gravity_scale: f32,
    layers: u32,
    mask: u32,
    is_sensor: bool,
    reports_contacts: bool,
    user_data: u64,
    is_asleep: bool,
}

#[derive(Serialize, Deserialize)]
struct JointRecord {
    kind: u8,
    bodies: [Option<u64>; 2],
    /// As they were given.
    anchors: [[f32; 3]; 2],
    axis: [f32; 3],
    /// In each body's frame: the anchor, and the rotation from x to the axis.
    frames: [([f32; 3], [f32; 4]); 2],
    limits: Option<[f32; 2]>,
    cone: Option<f32>,
    /// Speed and strength.
    motor: Option<[f32; 2]>,
    /// Rest, stiffness and damping.
    spring: Option<[f32; 3]>,
    breaking_force: Option<f32>,
    breaking_torque: Option<f32>,
    collides: bool,
    user_data: u64,
}

fn code<T: PartialEq>(list: &[T], value: T) -> u8 {
    list.iter().take_while(|&other| *other != value).count() as u8
}

fn decode<T: Copy>(list: &[T], code: u8) -> Result<T, Error> {
    list.get(usize::from(code)).copied().ok_or_else(damaged)
}

impl StableState {
    pub fn of(world: &World) -> Self {
        let Settings { gravity, planar, ground, sleep, solver, .. } = world.settings;
        Self {
            gravity,
            planar,
            ground: ground.map(|surface| [surface.friction, surface.restitution]),
            sleep,
            solver: match solver {
                Solver::Auto(Auto { budget }) => SolverRecord::Auto { budget },
                Solver::Soft => SolverRecord::Soft,
                Solver::Exact => SolverRecord::Exact,
                Solver::Classic(Classic { iterations, slop, percent, mistake }) => {
                    SolverRecord::Classic {
                        iterations,
                        slop,
                        percent,
                        mistake: code(&MISTAKES, mistake),
                    }
                }
            },
            body_generations: world.bodies.slots.generations().into(),
            bodies: world.bodies.slots.in_use().map(|body| BodyRecord::of(world, body)).collect(),
            joint_generations: world.joints.slots.generations().into(),
            joints: world
                .joints
                .slots
                .in_use()
                .map(|joint| JointRecord::of(&world.joints.states[joint as usize]))
                .collect(),
            touching: world
                .events
                .touching
                .iter()
                .map(|pair| pair.map(|id| id.map(BodyId::to_bits)))
                .collect(),
            sensed: world.events.sensed.iter().map(|pair| pair.map(BodyId::to_bits)).collect(),
        }
    }

    pub fn restore(
        self,
        base: Settings,
        solver_record: Option<SolverState>,
    ) -> Result<World, Error> {
        let solver = match self.solver {
            SolverRecord::Auto { budget } => Solver::Auto(Auto { budget }),
            SolverRecord::Soft => Solver::Soft,
            SolverRecord::Exact => Solver::Exact,
            SolverRecord::Classic { iterations, slop, percent, mistake } => {
                Solver::Classic(Classic {
                    iterations,
                    slop,
                    percent,
                    mistake: decode(&MISTAKES, mistake)?,
                })
            }
        };
        let ground = self.ground.map(|[friction, restitution]| Surface::new(friction, restitution));
        let mut world = World::new(Settings {
            gravity: self.gravity,
            planar: self.planar,
            ground,
            sleep: self.sleep,
            solver,
            ..base
        })?;

        ensure(self.body_generations.first() == Some(&RETIRED))?;
        world.bodies.set_slots(Slots::new(self.body_generations));
        world.joints.slots = Slots::new(self.joint_generations);
        let [bodies, joints]: [Vec<u32>; 2] =
            [&world.bodies.slots, &world.joints.slots].map(|slots| slots.in_use().collect());
        ensure(bodies.len() == self.bodies.len() && joints.len() == self.joints.len())?;
        let built = self.bodies.into_iter().map(|record| record.body()?.build(self.planar));
        let built = bodies.into_iter().zip(built).map(|(body, built)| Ok((body, built?)));
        let built = built.collect::<Result<Vec<_>, Error>>()?;
        for (index, record) in joints.into_iter().zip(self.joints) {
            let joint_state = record.joint_state(&world)?;
            world.joints.insert(index, joint_state);
        }
        match solver_record {
            Some(solver_record) => solver_record.restore(&mut world, built)?,
            None => built.into_iter().for_each(|(body, built)| world.install(body, built)),
        }
        // Islands rely on bodies that are joined waking together.
        let bodies = &world.bodies;
        let is_split = |[a, b]: [u32; 2]| {
            bodies.is_dynamic(a) && bodies.is_dynamic(b) && bodies.is_awake(a) != bodies.is_awake(b)
        };
        let joints =
            world.joints.slots.in_use().map(|joint| world.joints.states[joint as usize].bodies);
        ensure(
            !world
                .graph
                .live
                .ones()
                .map(|contact| world.graph.edges[contact].bodies)
                .chain(joints)
                .any(is_split),
        )?;
        world.events.touching = self
            .touching
            .into_iter()
            .map(|pair| pair.map(|id| id.map(BodyId::from_bits)))
            .collect();
        world.events.sensed =
            self.sensed.into_iter().map(|pair| pair.map(BodyId::from_bits)).collect();
        Ok(world)
    }
}

impl BodyRecord {
    fn of(world: &World, index: u32) -> Self {
        let info = &world.bodies.infos[index as usize];
        let (body, properties) =
            (Body::of(info, &world.bodies.states[index as usize]), info.properties);
        let mut shape = Vec::new();
        shapes::write(&info.shape, &mut shape);
        shape.extend(info.is_belt().then_some(Item::SurfaceVelocity(properties.surface_velocity)));
        Self {
            shape,
            kind: code(&BODY_KINDS, info.kind),
            position: body.position,
            rotation: body.rotation,
            velocity: body.velocity,
            angular_velocity: body.angular_velocity,
            density: info.density,
            friction: properties.surface.friction,
            restitution: properties.surface.restitution,
            lock_rotation: properties.lock_rotation,
            linear_damping: properties.linear_damping,
            angular_damping: properties.angular_damping,
            gravity_scale: properties.gravity_scale,
            layers: properties.layers,
            mask: properties.mask,
            is_sensor: properties.is_sensor,
            reports_contacts: properties.reports_contacts,
            user_data: properties.user_data,
            is_asleep: !world.bodies.is_awake(index),
        }
    }

    fn body(self) -> Result<Body, Error> {
        let surface_velocity = match self.shape.last() {
            Some(&Item::SurfaceVelocity(velocity)) => velocity,
            _ => [0.0; 3],
        };
        let properties = BodyProperties {
            surface: Surface::new(self.friction, self.restitution),
            lock_rotation: self.lock_rotation,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            gravity_scale: self.gravity_scale,
            layers: self.layers,
            mask: self.mask,
            is_sensor: self.is_sensor,
            reports_contacts: self.reports_contacts,
            surface_velocity,
            user_data: self.user_data,
        };
        // A body may have flown further than one could be put.
        let clamped =
            |vector: [f32; 3]| vector.map(|part| part.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE));
        Ok(Body {
            shape: shapes::read(&mut self.shape.into_iter(), 0)?,
            kind: decode(&BODY_KINDS, self.kind)?,
            position: clamped(self.position),
            rotation: self.rotation,
            velocity: clamped(self.velocity),
            angular_velocity: clamped(self.angular_velocity),
            mass_spec: MassSpec::Known(self.density),
            properties,
            is_asleep: self.is_asleep,
        })
    }
}

impl JointRecord {
    fn of(joint_state: &JointState) -> Self {
        let Joint { kind, bodies, anchors, axis, parameters } = joint_state.joint;
        Self {
            kind: code(&JOINT_KINDS, kind),
            bodies: bodies.map(|id| id.map(BodyId::to_bits)),
            anchors,
            axis,
            frames: joint_state.frames.map(|frame| (frame.position.into(), frame.rotation.into())),
            limits: parameters.limits,
            cone: parameters.cone,
            motor: parameters.motor.map(|motor| [motor.speed, motor.strength]),
            spring: parameters.spring.map(|spring| [spring.rest, spring.stiffness, spring.damping]),
            breaking_force: parameters.breaking_force,
            breaking_torque: parameters.breaking_torque,
            collides: parameters.collides,
            user_data: parameters.user_data,
        }
    }

    fn joint_state(self, world: &World) -> Result<JointState, Error> {
        let parameters = JointParameters {
            limits: self.limits,
            cone: self.cone,
            motor: self.motor.map(|[speed, strength]| Motor { speed, strength }),
            spring: self.spring.map(|[rest, stiffness, damping]| Spring {
                rest,
                stiffness,
                damping,
            }),
            breaking_force: self.breaking_force,
            breaking_torque: self.breaking_torque,
            collides: self.collides,
            user_data: self.user_data,
        };
        let (kind, bodies) =
            (decode(&JOINT_KINDS, self.kind)?, self.bodies.map(|id| id.map(BodyId::from_bits)));
        let joint = Joint { kind, bodies, anchors: self.anchors, axis: self.axis, parameters };
        let frames = self.frames.map(|(position, rotation)| Pose {
            position: position.into(),
            rotation: rotation.into(),
        });
        for frame in frames {
            error::rotation(frame.rotation.into())?;
            ensure(frame.position.is_finite())?;
        }
        Ok(JointState {
            joint,
            bodies: world.ends_of(&joint)?,
            frames,
            reaction: Reaction::default(),
        })
    }
}
