//! Ropes and arrows, which are in pictures and not in the world.
//!
//! An actor cannot change its shape, so lengths come in steps, and a mark whose length moves to
//! another step is replaced.

use std::collections::BTreeMap;
use std::f32::consts::TAU;
use std::io;

use kuzure_core::frames::{Actor, FrameSink, Motion, Surface};
use kuzure_core::math::{Pose, Quat, Vec3};
use kuzure_core::shape::bounds;
use kuzure_files::scene::SceneSpec;
use kuzure_render::Options;

use crate::{BodyId, BodyKind, JointKind, Part, Shape, World};

/// The most arrows of one kind in a frame.
const MOST: usize = 400;
/// The shortest and the longest arrow, in lengths of a typical body.
const LENGTHS: [f32; 2] = [0.1, 5.0];
/// The ratio of one length to the next, for arrows and for ropes.
const STEPS: [f32; 2] = [1.08, 1.02];
/// A velocity is drawn as the way covered in this many seconds.
const AHEAD: f32 = 0.25;

/// A kind of vector to [draw](crate::RunOptions::show) as arrows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Show {
    /// The normal at each point of contact, in yellow.
    Contacts,
    /// The force at each point of contact and at each joint, in red.
    Forces,
    /// The velocity of each body, in blue.
    Velocity,
}

/// What a mark belongs to from frame to frame: bodies, and a number among theirs.
type Owner = ([Option<BodyId>; 2], usize);
/// A kind of arrow, or a rope; and the step of its length.
type Style = (Option<Show>, i32);

struct Arrow {
    owner: Owner,
    from: Vec3,
    along: Vec3,
}

pub(super) struct Marks {
    shown: Vec<Show>,
    /// The length and the weight of a typical body.
    grain: f32,
    weight: f32,
    up: Vec3,
    shapes: BTreeMap<Style, Shape>,
    present: BTreeMap<(Style, Owner), usize>,
    next_actor: usize,
}

impl Marks {
    pub fn new(shown: &[Show], spec: &SceneSpec, world: &World) -> Self {
        let typical = |measure: &dyn Fn(crate::BodyRef) -> f32| {
            let moving = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
            let mut values: Vec<_> = moving.map(measure).collect();
            values.sort_by(f32::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(1.0)
        };
        let gravity = Vec3::from(spec.gravity);
        let gravity = if gravity.length() > 0.0 { gravity } else { Vec3::new(0.0, -9.8, 0.0) };
        let mut shown = shown.to_vec();
        shown.sort_unstable();
        shown.dedup();
        Self {
            shown,
            grain: typical(&|body| bounds(body.shape(), &Pose::IDENTITY).size().max_element()),
            weight: typical(&|body| body.mass()) * gravity.length(),
            up: -gravity,
            shapes: BTreeMap::new(),
            present: BTreeMap::new(),
            next_actor: spec.bodies.len(),
        }
    }

    /// Tells the pictures which actors are marks, and which would hide them.
    pub fn prepare(&self, spec: &SceneSpec, look: &mut Options) {
        let within = self.shown.iter().any(|&show| show != Show::Velocity);
        let clear = |&index: &usize| {
            spec.bodies[index].sensor || (within && spec.bodies[index].kind == BodyKind::Dynamic)
        };
        look.see_through = (0..spec.bodies.len()).filter(clear).collect();
        look.first_mark = Some(spec.bodies.len());
    }

    /// Brings the marks up to date within a frame.
    pub fn draw(&mut self, sink: &mut dyn FrameSink, world: &World) -> io::Result<()> {
        let mut before = std::mem::take(&mut self.present);
        for show in self.shown.clone().into_iter().map(Some).chain([None]) {
            for Arrow { owner, from, along } in self.arrows(show, world) {
                let ratio = STEPS[usize::from(show.is_none())];
                let step = (libm::logf(along.length()) / libm::logf(ratio)).ceil();
                let (style, grain) = ((show, step as i32), self.grain);
                let still = Vec3::ZERO;
                let pose = Pose { position: from, rotation: pointing(along.normalized()) };
                let motion = Motion { pose, velocity: still, angular_velocity: still, energy: 0.0 };
                let actor = if let Some(actor) = before.remove(&(style, owner)) {
                    sink.moved(actor, &motion)?;
                    actor
                } else {
                    let make = || shape(show.is_some(), libm::powf(ratio, step), grain);
                    let shape = self.shapes.entry(style).or_insert_with(make).clone();
                    sink.spawn(&actor(show, shape), &motion)?;
                    self.next_actor += 1;
                    self.next_actor - 1
                };
                self.present.insert((style, owner), actor);
            }
        }
        before.into_values().try_for_each(|actor| sink.despawn(actor))
    }

    fn arrows(&self, show: Option<Show>, world: &World) -> Vec<Arrow> {
        let mut arrows = Vec::new();
        let mut add = |owner, from: [f32; 3], along| {
            arrows.push(Arrow { owner, from: from.into(), along });
        };
        let upward = |vector: Vec3| vector * 1f32.copysign(vector.dot(self.up));
        let force = |force: [f32; 3]| upward(force.into()) * (self.grain / self.weight);
        if let Some(show @ (Show::Contacts | Show::Forces)) = show {
            // The parts of a compound make several contacts between the same bodies.
            let mut counts = BTreeMap::new();
            for contact in world.contacts() {
                let normal = upward(contact.normal().into()) * (0.25 * self.grain);
                for point in contact.points().iter().filter(|point| point.force() != [0.0; 3]) {
                    let number = counts.entry(contact.bodies()).or_insert(0);
                    let along = if show == Show::Forces { force(point.force()) } else { normal };
                    add((contact.bodies(), 2 * *number), point.position(), along);
                    *number += 1;
                }
            }
        }
        for joint in world.joints() {
            let owner = (joint.bodies(), 2 * joint.user_data() as usize + 1);
            let [from, to] = joint.anchors();
            match show {
                Some(Show::Forces) => add(owner, to, force(joint.force())),
                None if joint.kind() == JointKind::Distance => {
                    add(owner, from, Vec3::from(to) - from.into());
                }
                _ => {}
            }
        }
        if show == Some(Show::Velocity) {
            for body in world.bodies() {
                let along = Vec3::from(body.velocity()) * AHEAD;
                add(([Some(body.id()), None], 0), body.center_of_mass(), along);
            }
        }

        let [shortest, longest] = LENGTHS.map(|length| length * self.grain);
        arrows.retain(|arrow| arrow.along.is_finite() && arrow.along.length() > shortest);
        if show.is_some() {
            arrows.sort_by(|a, b| b.along.length().total_cmp(&a.along.length()));
            arrows.truncate(MOST);
            for Arrow { along, .. } in &mut arrows {
                *along = *along * (longest / along.length()).min(1.0);
            }
        }
        arrows
    }
}

/// The shortest turn from y to a unit vector.
fn pointing(to: Vec3) -> Quat {
    Quat::from_unnormalised([to.z, 0.0, -to.x, 1.0 + to.y])
        .filter(|_| to.y > -0.999_999)
        .unwrap_or([1.0, 0.0, 0.0, 0.0].into())
}

/// An arrow or a rope from the origin along y.
fn shape(has_head: bool, length: f32, grain: f32) -> Shape {
    let head = if has_head { (0.2 * grain).min(0.5 * length) } else { 0.0 };
    let half = 0.5 * (length - head);
    let shaft = Part::new(Shape::cylinder(half, 0.025 * grain)).at([0.0, half, 0.0]);
    let rim = (0..6).map(|corner| {
        let (sin, cos) = libm::sincosf(TAU * corner as f32 / 6.0);
        [0.07 * grain * cos, 2.0 * half, 0.07 * grain * sin]
    });
    let tip = has_head.then(|| Part::new(Shape::hull(rim.chain([[0.0, length, 0.0]]))));
    Shape::compound([shaft].into_iter().chain(tip))
}

fn actor(show: Option<Show>, shape: Shape) -> Actor {
    let (name, color) = match show {
        Some(Show::Contacts) => ("contacts/arrow", [250, 200, 20]),
        Some(Show::Forces) => ("forces/arrow", [230, 30, 30]),
        Some(Show::Velocity) => ("velocity/arrow", [20, 90, 240]),
        None => ("ropes/rope", [120, 95, 70]),
    };
    let (kind, surface) = (BodyKind::Kinematic, Surface::default());
    Actor { shape, kind, mass: 0.0, surface, color, name: Some(name.into()) }
}
