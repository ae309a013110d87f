//! Bounces, which are found and resolved in order of time of impact, before any solver runs.
//!
//! Solvers treat every contact as inelastic. Here each bounce changes its bodies' velocities for
//! the whole step, and offsets their poses by the distance that this adds before the time of
//! impact. So a ball leaves the surface at the right time, and an impact runs along a row of balls.

mod bounce;

use kuzure_core::executor::ParallelScope;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use kuzure_core::math::{Quat, Vec3};

use crate::dynamics::Tables;
use crate::dynamics::body::{Bodies, BodyState, SpatialVec};
use crate::dynamics::collider::Colliders;
use crate::dynamics::contact::ContactGraph;
use crate::dynamics::contact::ContactKey;
use crate::dynamics::joint::Joints;
use crate::step::StepContext;
use crate::tuning::{
    BOUNCE_THRESHOLD, BOUNCES_PER_CONTACT, BRAKING_GAP, BULLET_THRESHOLD, MIN_UNDO_SPEED,
};
use bounce::{Bounce, ImpactKind};

/// Bounces that a step may have besides those that its contacts allow, for small, lively scenes.
const SPARE_BOUNCES: usize = 256;

/// Contacts that a thread tests at a time.
const CONTACT_GRAIN: usize = 64;

#[derive(Clone, Debug, Default)]
pub(crate) struct ImpactSolver {
    /// For each predicted bounce: the bits of its time, which sort as the time does; its key; its
    /// contact.
    queue: BinaryHeap<Reverse<(u32, ContactKey, u32)>>,
    /// For each body, its index in `impacted` plus 1, or 0.
    indices: Vec<u32>,
    impacted: Vec<ImpactedBody>,
    bounce: Bounce,
    /// Each contact that may bounce, and when it would if no other did.
    first_times: Vec<(u32, Option<f32>)>,
}

#[derive(Clone, Copy, Debug, Default)]
struct ImpactedBody {
    body: u32,
    /// Seconds into the step of its last bounce.
    time: f32,
    /// What to add to its displacement over the step.
    offset: SpatialVec,
}

/// What the impact solver works on.
struct ImpactContext<'a> {
    bodies: &'a mut Bodies,
    colliders: &'a Colliders,
    joints: &'a Joints,
    graph: &'a mut ContactGraph,
    step: &'a StepContext,
    kind: ImpactKind,
}

/// The outcome of undoing the bounces of a step.
#[derive(Default)]
pub(crate) struct UndoResult {
    /// The highest speed that was found before a bounce, and its contact.
    pub fastest: Option<(f32, u32)>,
    /// A contact that had no restitution to undo its bounce with.
    pub impossible: Option<u32>,
}

impl ImpactSolver {
    /// Gives the bodies that bounce in this step their velocities. The impacts of `bullets`, which are
    /// colliders, count as bounces even without restitution.
    pub fn resolve(
        &mut self,
        bullets: &[u32],
        Tables { bodies, colliders, graph, joints }: Tables<'_>,
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) {
        self.run(
            &[],
            bullets,
            &mut ImpactContext { bodies, colliders, joints, graph, step, kind: ImpactKind::Bounce },
            scope,
        );
    }

    /// The same backward, for bodies whose velocities are negated. First each contact in
    /// `lift_offs` separates at the speed that goes with it.
    pub fn undo(
        &mut self,
        lift_offs: &[(u32, f32)],
        Tables { bodies, colliders, graph, joints }: Tables<'_>,
        step: &StepContext,
        scope: &ParallelScope<'_>,
    ) -> UndoResult {
        self.run(
            lift_offs,
            &[],
            &mut ImpactContext {
                bodies,
                colliders,
                joints,
                graph,
                step,
                kind: ImpactKind::UndoBounce,
            },
            scope,
        )
    }

    fn run(
        &mut self,
        lift_offs: &[(u32, f32)],
        bullets: &[u32],
        context: &mut ImpactContext<'_>,
        scope: &ParallelScope<'_>,
    ) -> UndoResult {
        let (mut allowed, mut undone) = (SPARE_BOUNCES, UndoResult::default());
        self.indices.resize(context.bodies.states.len(), 0);
        for &(contact, speed) in lift_offs {
            self.apply(contact, ImpactKind::UndoLanding(speed), 0.0, context);
        }
        let mut first = std::mem::take(&mut self.first_times);
        let ImpactContext { graph, .. } = &*context;
        first.extend(context.candidates().intersection(&graph.awake).map(|it| (it as u32, None)));
        allowed += BOUNCES_PER_CONTACT * first.len();
        for contact in bullets.iter().flat_map(|&collider| graph.pairs.contacts_of(collider)) {
            if !graph.bouncy[contact as usize] {
                allowed += 1;
                first.push((contact, None));
            }
        }
        scope.for_chunks(&mut first, CONTACT_GRAIN, |_, first| {
            first
                .iter_mut()
                .for_each(|(contact, time)| *time = self.time_of_impact(*contact, context));
        });
        for (contact, time) in first.drain(..) {
            self.schedule(contact, time, context);
        }
        self.first_times = first;
        while let Some(Reverse((time, _, contact))) = self.queue.pop() {
            // An earlier bounce may have changed this one, in which case it is queued again.
            if allowed == 0 || self.time_of_impact(contact, context).map(f32::to_bits) != Some(time)
            {
                continue;
            }
            let restitution = context.graph.manifolds[contact as usize].arms.restitution;
            if restitution == 0.0 && context.kind == ImpactKind::UndoBounce {
                undone.impossible.get_or_insert(contact);
                continue;
            }
            allowed -= 1;
            self.apply(contact, context.kind, f32::from_bits(time), context);
            if context.kind == ImpactKind::UndoBounce && restitution < 1.0 {
                let speed = context.speed(contact);
                undone.fastest =
                    undone.fastest.filter(|&(top, _)| top >= speed).or(Some((speed, contact)));
            }
        }
        self.apply_offsets(context.bodies);
        undone
    }

    /// Moves each body that bounced to where its new velocity would have had to start from.
    fn apply_offsets(&mut self, bodies: &mut Bodies) {
        for ImpactedBody { body, offset, .. } in self.impacted.drain(..) {
            self.indices[body as usize] = 0;
            // A held body stays where it is unless its new velocity cannot be stopped.
            bodies.holds[body as usize].unsettle();
            if bodies.holds[body as usize].state.is_held() {
                continue;
            }
            let BodyState { pose: place, delta, activity, .. } = &mut bodies.states[body as usize];
            *delta = *delta + offset;
            place.position = activity.reference_position + delta.linear;
            place.rotation =
                (Quat::from_rotation_vector(offset.angular) * place.rotation).normalized();
            activity.fast = 1.0;
        }
    }

    fn history(&self, body: u32) -> ImpactedBody {
        let place = self.indices[body as usize].checked_sub(1);
        place.map_or_else(ImpactedBody::default, |place| self.impacted[place as usize])
    }

    fn schedule(&mut self, contact: u32, time: Option<f32>, context: &ImpactContext<'_>) {
        if let Some(time) = time {
            self.queue.push(Reverse((
                time.to_bits(),
                context.graph.edges[contact as usize].key(),
                contact,
            )));
        }
    }

    /// When a point of the contact will first close fast enough to bounce, if within the step.
    fn time_of_impact(&self, contact: u32, context: &ImpactContext<'_>) -> Option<f32> {
        let [a, b] = context.graph.edges[contact as usize].bodies;
        let manifold = &context.graph.manifolds[contact as usize];
        let (axes, states, dt) = (manifold.frame(), &context.bodies.states, context.step.dt);
        let normal_motion =
            axes.normal_motion(states[a as usize].velocity, states[b as usize].velocity);
        let speeds = [0, 1, 2, 3].map(|point| manifold.offsets.at_point(point, normal_motion));
        let threshold = match context.kind {
            ImpactKind::Bounce if manifold.arms.restitution > 0.0 => BOUNCE_THRESHOLD,
            ImpactKind::Bounce => {
                let recycle_distance = |body: u32| {
                    if context.bodies.is_dynamic(body) {
                        states[body as usize].activity.recycle_distance
                    } else {
                        f32::MAX
                    }
                };
                (BULLET_THRESHOLD * recycle_distance(a).min(recycle_distance(b)) / dt)
                    .max(BOUNCE_THRESHOLD)
            }
            _ => MIN_UNDO_SPEED,
        };
        let slowest = threshold - context.step.gravity.length() * dt;
        if !manifold.points().any(|point| -speeds[point] > slowest) {
            return None;
        }

        let start = self.history(a).time.max(self.history(b).time);
        let gaps =
            manifold.gaps(&axes, self.delta(a, start, context), self.delta(b, start, context));
        let pull = (context.free_acceleration(b) - context.free_acceleration(a)).dot(axes.normal);
        // A solver brakes for a gap that is this much wider than the step can close.
        let lead = 2.0 * BRAKING_GAP + 0.5 * pull.abs() * dt * dt;
        let times = manifold.points().filter_map(|point| {
            let (gap, speed) = (gaps[point].max(0.0), -(speeds[point] + pull * start));
            let at_touch = (speed * speed - 2.0 * pull * gap).max(0.0).sqrt();
            let time = start + 2.0 * gap / (speed + at_touch);
            let in_reach = time <= dt + lead / at_touch;
            (speed > 0.0 && at_touch > threshold && in_reach).then_some(time.min(dt))
        });
        times.min_by(f32::total_cmp)
    }

    /// A body's displacement from its reference pose at a time after its last bounce.
    fn delta(&self, body: u32, time: f32, context: &ImpactContext<'_>) -> SpatialVec {
        let state = &context.bodies.states[body as usize];
        let mut delta = state.delta + self.history(body).offset + state.velocity * time;
        if time > 0.0 {
            delta.linear += context.free_acceleration(body) * (0.5 * time * time);
        }
        delta
    }

    fn apply(
        &mut self,
        contact: u32,
        kind: ImpactKind,
        time: f32,
        context: &mut ImpactContext<'_>,
    ) {
        let mut bounce = std::mem::take(&mut self.bounce);
        bounce.solve(contact, kind, time, context, |body| self.delta(body, time, context));
        bounce.tally(&mut context.graph.extra_impulses);
        for (body, change) in bounce.changes() {
            let velocity = &mut context.bodies.states[body as usize].velocity;
            *velocity = *velocity + change;
            let place = &mut self.indices[body as usize];
            if *place == 0 {
                self.impacted.push(ImpactedBody { body, ..ImpactedBody::default() });
                *place = self.impacted.len() as u32;
            }
            let impacted = &mut self.impacted[*place as usize - 1];
            (impacted.time, impacted.offset) = (time, impacted.offset - change * time);
        }
        for (body, _) in bounce.changes() {
            for contact in
                context.contacts_of(body).filter(|&contact| context.candidates()[contact as usize])
            {
                self.schedule(contact, self.time_of_impact(contact, context), context);
            }
        }
        self.bounce = bounce;
    }
}

impl ImpactContext<'_> {
    /// The contacts at which a bounce is looked for.
    fn candidates(&self) -> &FixedBitSet {
        if self.kind == ImpactKind::Bounce { &self.graph.bouncy } else { &self.graph.live }
    }

    /// The relative speed of a contact's bodies.
    fn speed(&self, contact: u32) -> f32 {
        let [a, b] = self.graph.edges[contact as usize]
            .bodies
            .map(|body| self.bodies.states[body as usize].velocity);
        self.graph.manifolds[contact as usize].frame().relative(a, b).linear.length()
    }

    fn contacts_of(&self, body: u32) -> impl Iterator<Item = u32> {
        self.graph.contacts_of(body, self.bodies, self.colliders)
    }

    /// The acceleration of a body until it bounces: gravity, unless something carries it.
    fn free_acceleration(&self, body: u32) -> Vec3 {
        let carries = |contact: u32| self.graph.manifolds[contact as usize].normal_force() > 0.0;
        let flies = self.bodies.is_dynamic(body)
            && self.joints.of(body).next().is_none()
            && !self.contacts_of(body).any(carries);
        self.step.gravity
            * if flies { self.bodies.states[body as usize].external.gravity_scale } else { 0.0 }
    }
}
