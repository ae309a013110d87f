//! The first thing that `exact` tries: whether last step's forces still hold the island at rest.
//!
//! If they hold every body in equilibrium, lie in their friction cones and agree with the springs,
//! they are the solution, and nothing need be factored. This is why a resting stack is cheap.

use kuzure_core::math::Vec3;

use super::contact_law::ContactLaw;
use super::depenetration::is_deep;
use crate::dynamics::body::BodyState;
use crate::dynamics::contact::{ContactFrame, Manifold};
use crate::solver::view::IslandView;
use crate::tuning::{EQUILIBRIUM_SPEED, EQUILIBRIUM_TOLERANCE};

#[derive(Clone, Debug, Default)]
pub(crate) struct EquilibriumCheck {
    sums: Vec<Sum>,
}

/// What acts on one body.
#[derive(Clone, Copy, Debug)]
struct Sum {
    force: Vec3<f64>,
    torque: Vec3<f64>,
    /// The sum of the sizes of the forces.
    scale: f64,
}

impl EquilibriumCheck {
    pub fn holds(&mut self, island: &IslandView<'_>) -> bool {
        let (step, per_dt) = (island.step, 1.0 / island.step.dt);
        // Stopping a body takes a force too, so one that moves at all is not in equilibrium.
        if island
            .states()
            .any(|state| state.velocity.linear.abs().max_element() > 100.0 * EQUILIBRIUM_SPEED)
        {
            return false;
        }
        self.sums.clear();
        self.sums.extend(island.states().map(
            |state @ BodyState { pose, velocity, mass, external: load, .. }| {
                let weight = state.weight(step.gravity).to_f64();
                let spin = pose
                    .rotation
                    .rotate(mass.inertia * pose.rotation.inverse().rotate(velocity.angular));
                Sum {
                    force: weight + (velocity.linear * (mass.mass * per_dt)).to_f64(),
                    torque: (load.torque + spin * per_dt).to_f64(),
                    scale: weight.length(),
                }
            },
        ));

        let law = ContactLaw::new(island.states().copied(), step);
        for entry in island.contacts {
            let ([a, b], manifold) = (island.states_of(entry), island.manifold(entry));
            let (axes, members) = (manifold.frame(), island.local_bodies(entry));
            if island.is_driven(entry) || !satisfies_law(&law, manifold, &axes, [a, b], step.dt) {
                return false;
            }
            let (force, couple) = wrench(manifold, &axes);
            for (member, (arm, sign)) in
                members.into_iter().zip([(axes.arm_a, -1.0), (axes.arm_b, 1.0)])
            {
                if let Some(sum) = member.map(|member| &mut self.sums[member]) {
                    sum.force += force * sign;
                    sum.torque += (couple + arm.to_f64().cross(force)) * sign;
                    sum.scale += f64::from(manifold.normal_force());
                }
            }
        }
        self.sums.iter().zip(island.states()).all(|(sum, state)| {
            let Sum { mut force, mut torque, scale } = *sum;
            if step.planar {
                (force.z, torque.x, torque.y) = (0.0, 0.0, 0.0);
            }
            let is_locked = state.mass.inertia.diagonal.x == 0.0;
            force.length() <= EQUILIBRIUM_TOLERANCE * scale
                && (is_locked
                    || torque.length()
                        <= EQUILIBRIUM_TOLERANCE * scale * f64::from(state.pose.radius))
        })
    }
}

/// Whether a contact's forces are the ones that the law gives it while nothing moves.
fn satisfies_law(
    law: &ContactLaw,
    manifold: &Manifold,
    axes: &ContactFrame<f32>,
    [a, b]: [&BodyState; 2],
    dt: f32,
) -> bool {
    let (gaps, forces) = (manifold.gaps(axes, a.delta, b.delta), &manifold.forces);
    let negligible = 1e-3 * law.load_velocity / f64::from(a.inv_mass.mass + b.inv_mass.mass);
    let (mut load, mut leverage) = (0.0, 0.0);
    let springs_agree = manifold.points().all(|point| {
        let (force, u, v) =
            (forces.normal[point], manifold.offsets.u[point], manifold.offsets.v[point]);
        (load, leverage) = (load + force, leverage + force * (u * u + v * v));
        let impulse = f64::from(force * dt);
        let slack = law.max_closing(gaps[point], impulse) + law.compliance * impulse;
        !is_deep(gaps[point], manifold.arms.slop)
            && slack > -f64::from(EQUILIBRIUM_SPEED)
            && (slack < f64::from(EQUILIBRIUM_SPEED) || impulse < negligible)
    });
    let friction = manifold.plane.friction * 1.0001;
    springs_agree
        && forces.friction.length() <= friction * load
        && forces.twist.abs() <= friction * (load * leverage).sqrt()
}

/// The force on the second body, at the contact's centre, and the couple.
fn wrench(manifold: &Manifold, axes: &ContactFrame<f32>) -> (Vec3<f64>, Vec3<f64>) {
    let (forces, offsets) = (&manifold.forces, &manifold.offsets);
    let lever =
        |point: usize| Vec3::new(1.0, offsets.u[point], offsets.v[point]) * forces.normal[point];
    let pressing = axes.normal_wrench(lever(0) + lever(1) + lever(2) + lever(3));
    let gripping = axes.friction_wrench(forces.local_friction(axes));
    (
        pressing.linear.to_f64() + gripping.linear.to_f64(),
        pressing.angular.to_f64() + gripping.angular.to_f64(),
    )
}
