//! The plain backward step, after saharan's Clock.
//!
//! With every velocity negated, gravity and contact act as they do forward, and only losses change
//! sign. So this is a forward step in which bounces gain speed and friction drives a slip on.

use kuzure_core::executor::ParallelScope;
use kuzure_core::math::Vec3;

use super::World;
use crate::dynamics::Tables;
use crate::dynamics::body::SpatialVec;
use crate::error::{self, Error};
use crate::profile::Stage;
use crate::settings::Backward;
use crate::solver::UndoResult;
use crate::step::StepContext;
use crate::tuning::{BOUNCE_THRESHOLD, MIN_UNDO_SPEED, SLIDING_SPEED};

impl World {
    /// Takes the world `dt` seconds into one of its possible pasts.
    ///
    /// A bounce is undone with 1/e, a slide was faster, and what rests has rested, unless it
    /// [lifts off](Backward::lift_off). Velocities stay those of forward time. Only nearly lossless
    /// materials, such as e = 0.9 and μ = 0.1, stay tame for long.
    ///
    /// ```
    /// # use kuzure_rigid::{Backward, Body, World};
    /// let mut world = World::default();
    /// let ball = world.add(Body::sphere(0.5).at([0.0, 0.5, 0.0]).velocity([0.0, 2.0, 0.0]).restitution(0.5))?;
    /// world.step_backward(0.01, Backward::default())?;
    /// assert!((world.body(ball)?.velocity()[1] + 3.9).abs() < 0.01);
    /// # Ok::<(), kuzure_rigid::Error>(())
    /// ```
    pub fn step_backward(&mut self, dt: f32, options: Backward) -> Result<(), Error> {
        options.check()?;
        let Some(step) = self.step_context(dt)? else { return Ok(()) };
        if let crate::Solver::Classic(_) = step.solver {
            return Err(error::invalid("solver", "`classic` cannot run backward"));
        }
        if !self.joints.is_empty() {
            return Err(error::invalid("joints", "cannot run backward"));
        }
        if options.lift_off > 0.0 {
            self.wake_all();
        }
        self.reverse(dt);
        let result = self.with_scope(|world, scope| world.backward_stages(&step, &options, scope));
        self.reverse(0.0);
        result
    }

    fn backward_stages(
        &mut self,
        step: &StepContext,
        options: &Backward,
        scope: &ParallelScope<'_>,
    ) -> Result<(), Error> {
        self.collide(step, scope)?;
        self.find_islands(scope);
        self.profiler.end_stage(Stage::Islands);
        self.begin_events(step.dt, scope);
        let mut contacts: Vec<usize> = self.graph.awake.ones().collect();
        contacts.sort_unstable_by_key(|&contact| self.graph.edges[contact].key());
        let lift_offs = self.choose_lift_offs(&contacts, options);
        let Self { bodies, colliders, graph, joints, .. } = self;
        let tables = Tables { bodies, colliders, graph, joints };
        let UndoResult { fastest, impossible } = self.impacts.undo(&lift_offs, tables, step, scope);
        let slides: Vec<_> =
            contacts.iter().filter_map(|&contact| self.drive_slip(contact)).collect();
        self.profiler.end_stage(Stage::Restitution);
        self.solve(step, scope);

        let mut fastest = fastest;
        for &(contact, friction, slip) in &slides {
            self.graph.manifolds[contact].plane.friction = friction;
            fastest = fastest.filter(|&(speed, _)| speed >= slip).or(Some((slip, contact as u32)));
        }
        if let Some((speed, contact)) = fastest.filter(|&(speed, _)| speed > options.max_speed) {
            let manifold = &self.graph.manifolds[contact as usize];
            let (restitution, friction) = (manifold.arms.restitution, manifold.plane.friction);
            return Err(Error::RanAway { speed, restitution, friction });
        }
        let ends = |contact: u32| {
            self.graph.edges[contact as usize].bodies.map(|body| self.bodies.id(body))
        };
        impossible.map_or(Ok(()), |contact| Err(Error::NoBounce(ends(contact))))
    }

    /// Negates every velocity. Damping, which a step of `dt` will apply once, is undone twice.
    fn reverse(&mut self, dt: f32) {
        for body in self.bodies.awake.ones() {
            let state = &mut self.bodies.states[body];
            let gain = |damping: f32| -(1.0 + damping * dt).powi(2);
            state.velocity = SpatialVec::new(
                state.velocity.linear * gain(state.inv_mass.damping),
                state.velocity.angular * gain(state.mass.damping),
            );
        }
    }

    /// The resting contacts that were landings, and the speed of each. It is too slow to have
    /// bounced, and fast enough to have come from a bounce.
    fn choose_lift_offs(&mut self, contacts: &[usize], options: &Backward) -> Vec<(u32, f32)> {
        self.backward_steps += 1;
        let mut rng = fastrand::Rng::with_seed(options.seed ^ self.backward_steps.rotate_left(32));
        let lift = |&contact: &usize| {
            let manifold = &self.graph.manifolds[contact];
            let restitution = manifold.arms.restitution;
            let is_resting = manifold.normal_force() > 0.0 && restitution > 0.0;
            let slowest = restitution.clamp(2.0 * MIN_UNDO_SPEED / BOUNCE_THRESHOLD, 0.99);
            (is_resting && rng.f32() < options.lift_off).then(|| {
                (contact as u32, BOUNCE_THRESHOLD * (slowest + (1.0 - slowest) * rng.f32()))
            })
        };
        contacts.iter().filter_map(lift).collect()
    }

    /// If a contact slides, replaces its friction for this step by a force along the slip, from the
    /// last step's load. Returns the contact, its friction, and its fastest slip.
    fn drive_slip(&mut self, contact: usize) -> Option<(usize, f32, f32)> {
        let (ends, manifold) = (self.graph.edges[contact].bodies, self.graph.manifolds[contact]);
        let ([a, b], axes) =
            (ends.map(|body| &self.bodies.states[body as usize]), manifold.frame());
        let (gaps, friction) = (manifold.gaps(&axes, a.delta, b.delta), manifold.plane.friction);
        let (mut push, mut fastest) = (SpatialVec::default(), 0.0_f32);
        for point in manifold.points().filter(|&point| gaps[point] < manifold.arms.slop) {
            let offset = axes.offset(&manifold.offsets, point);
            let velocity = axes.relative(a.velocity, b.velocity).at_point(offset);
            let normal_motion = velocity.dot(axes.normal);
            let slip: Vec3 = velocity - axes.normal * normal_motion;
            if normal_motion < MIN_UNDO_SPEED && slip.length() > SLIDING_SPEED {
                push = push
                    + SpatialVec::from_force(
                        slip.normalized() * (friction * manifold.forces.normal[point]),
                        offset,
                    );
                fastest = fastest.max(slip.length());
            }
        }
        if fastest == 0.0 || friction == 0.0 {
            return None;
        }
        for (body, push) in
            ends.into_iter().zip([push.at_arm(axes.arm_a) * -1.0, push.at_arm(axes.arm_b)])
        {
            if self.bodies.is_dynamic(body) {
                let load = &mut self.bodies.states[body as usize].external;
                *load = load.plus(push);
            }
        }
        let manifold = &mut self.graph.manifolds[contact];
        (manifold.plane.friction, manifold.forces.friction, manifold.forces.twist) =
            (0.0, Vec3::ZERO, 0.0);
        Some((contact, friction, fastest))
    }
}
