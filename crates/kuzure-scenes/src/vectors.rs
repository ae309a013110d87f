//! Reads contacts, forces, velocities and ropes from a world, for the renderer's overlay.

use std::collections::BTreeMap;
use std::io;

use kuzure_core::frames::FrameSink;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::{BodyKind, bounds};
use kuzure_files::scene::SceneSpec;
use kuzure_render::Options;
use kuzure_render::overlay::{Overlay, Segment, Show, Style};
use kuzure_rigid::{BodyId, BodyRef, JointKind, World};

/// A velocity is drawn as the distance covered in this many seconds.
const VELOCITY_SECONDS: f32 = 0.25;

/// The bodies that a segment belongs to, and a number: even for contact points, odd for joints.
type Key = ([Option<BodyId>; 2], usize);

/// The arrows and ropes of a run.
pub struct WorldOverlay {
    overlay: Overlay<Key>,
    shown: Vec<Show>,
    /// The median size of a dynamic body in metres, and its median weight in newtons.
    typical_size: f32,
    typical_weight: f32,
    up: Vec3,
}

impl WorldOverlay {
    /// An overlay of the ropes and of the `shown` vectors, scaled to the world's bodies.
    pub fn new(shown: &[Show], spec: &SceneSpec, world: &World) -> Self {
        let median = |measure: &dyn Fn(BodyRef) -> f32| {
            let dynamic = world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
            let mut values: Vec<_> = dynamic.map(measure).collect();
            values.sort_by(f32::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(1.0)
        };
        let gravity = Vec3::from(spec.gravity);
        let gravity = if gravity.length() > 0.0 { gravity } else { Vec3::new(0.0, -9.8, 0.0) };
        let mut shown = shown.to_vec();
        shown.sort_unstable();
        shown.dedup();
        let typical_size =
            median(&|body| bounds(body.shape(), &Pose::IDENTITY).size().max_element());
        Self {
            overlay: Overlay::new(typical_size, spec.bodies.len()),
            shown,
            typical_size,
            typical_weight: median(&|body| body.mass()) * gravity.length(),
            up: -gravity,
        }
    }

    /// Tells the renderer which actors are overlays, and makes bodies that would hide them translucent.
    pub fn prepare(&self, spec: &SceneSpec, options: &mut Options) {
        let has_inner_arrows = self.shown.iter().any(|&show| show != Show::Velocity);
        let is_translucent = |&index: &usize| {
            let body = &spec.bodies[index];
            body.sensor || (has_inner_arrows && body.kind == BodyKind::Dynamic)
        };
        options.translucent_actors = (0..spec.bodies.len()).filter(is_translucent).collect();
        options.first_overlay = Some(spec.bodies.len());
    }

    /// Updates the overlay's actors in the open frame.
    pub fn draw(&mut self, sink: &mut dyn FrameSink, world: &World) -> io::Result<()> {
        let styles = self.shown.iter().copied().map(Style::Arrow).chain([Style::Rope]);
        let layers: Vec<_> = styles.map(|style| (style, self.segments(style, world))).collect();
        self.overlay.update(sink, layers)
    }

    fn segments(&self, style: Style, world: &World) -> Vec<Segment<Key>> {
        let mut segments = Vec::new();
        let mut add = |key, origin: [f32; 3], vector| {
            segments.push(Segment { key, origin: origin.into(), vector });
        };
        let upward = |vector: Vec3| vector * 1f32.copysign(vector.dot(self.up));
        let force =
            |force: [f32; 3]| upward(force.into()) * (self.typical_size / self.typical_weight);
        if let Style::Arrow(show @ (Show::Contacts | Show::Forces)) = style {
            // The parts of a compound make several contacts between the same bodies.
            let mut counts = BTreeMap::new();
            for contact in world.contacts() {
                let normal = upward(contact.normal().into()) * (0.25 * self.typical_size);
                for point in contact.points().iter().filter(|point| point.force() != [0.0; 3]) {
                    let number = counts.entry(contact.bodies()).or_insert(0);
                    let vector = if show == Show::Forces { force(point.force()) } else { normal };
                    add((contact.bodies(), 2 * *number), point.position(), vector);
                    *number += 1;
                }
            }
        }
        for joint in world.joints() {
            let key = (joint.bodies(), 2 * joint.user_data() as usize + 1);
            let [from, to] = joint.anchors();
            match style {
                Style::Arrow(Show::Forces) => add(key, to, force(joint.force())),
                Style::Rope if joint.kind() == JointKind::Distance => {
                    add(key, from, Vec3::from(to) - from.into());
                }
                _ => {}
            }
        }
        if style == Style::Arrow(Show::Velocity) {
            for body in world.bodies() {
                let vector = Vec3::from(body.velocity()) * VELOCITY_SECONDS;
                add(([Some(body.id()), None], 0), body.center_of_mass(), vector);
            }
        }
        segments
    }
}
