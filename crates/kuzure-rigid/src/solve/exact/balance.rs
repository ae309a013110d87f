//! The first thing that `exact` tries: whether last step's forces still hold the island at rest.
//!
//! If they balance every body, lie in their friction cones and agree with the springs, they are the
//! solution, and nothing need be factored. This is why a resting stack is cheap.

use kuzure_core::math::Vec3;

use super::law::Law;
use super::release::is_deep;
use crate::body::{State, Twist};
use crate::contact::{Axes, Manifold};
use crate::solve::survey::Island;
use crate::tuning::{BALANCE_SHARE, BALANCE_SPEED};

#[derive(Clone, Debug, Default)]
pub(crate) struct Balance {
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

impl Balance {
    pub fn holds(&mut self, island: &Island<'_>) -> bool {
        let (step, per_dt) = (island.step, 1.0 / island.step.dt);
        // Stopping a body takes a force too, so one that moves at all is out of balance.
        if island
            .states()
            .any(|state| state.velocity.linear.abs().max_element() > 100.0 * BALANCE_SPEED)
        {
            return false;
        }
        self.sums.clear();
        self.sums.extend(island.states().map(
            |state @ State { place, velocity, direct, load, .. }| {
                let weight = state.weight(step.gravity).to_f64();
                let spin = place
                    .rotation
                    .rotate(direct.inertia * place.rotation.inverse().rotate(velocity.angular));
                Sum {
                    force: weight + (velocity.linear * (direct.mass * per_dt)).to_f64(),
                    torque: (load.torque + spin * per_dt).to_f64(),
                    scale: weight.length(),
                }
            },
        ));

        let law = Law::new(island.states().copied(), step);
        for tie in island.ties {
            let ([a, b], manifold) = (island.ends(tie), island.manifold(tie));
            let (axes, members) = (manifold.axes(), island.members(tie));
            let is_driven = |state: &State, member: Option<usize>| {
                member.is_none() && state.velocity != Twist::default()
            };
            if is_driven(a, members[0])
                || is_driven(b, members[1])
                || !obeys(&law, manifold, &axes, [a, b], step.dt)
            {
                return false;
            }
            let (force, couple) = wrench(manifold, &axes);
            for (member, (arm, sign)) in
                members.into_iter().zip([(axes.arm_a, -1.0), (axes.arm_b, 1.0)])
            {
                if let Some(sum) = member.map(|member| &mut self.sums[member]) {
                    sum.force += force * sign;
                    sum.torque += (couple + arm.to_f64().cross(force)) * sign;
                    sum.scale += f64::from(manifold.load());
                }
            }
        }
        self.sums.iter().zip(island.states()).all(|(sum, state)| {
            let Sum { mut force, mut torque, scale } = *sum;
            if step.planar {
                (force.z, torque.x, torque.y) = (0.0, 0.0, 0.0);
            }
            let is_locked = state.direct.inertia.diagonal.x == 0.0;
            force.length() <= BALANCE_SHARE * scale
                && (is_locked
                    || torque.length() <= BALANCE_SHARE * scale * f64::from(state.place.radius))
        })
    }
}

/// Whether a contact's forces are the ones that the law gives it while nothing moves.
fn obeys(law: &Law, manifold: &Manifold, axes: &Axes<f32>, [a, b]: [&State; 2], dt: f32) -> bool {
    let (gaps, forces) = (manifold.gaps(axes, a.drift, b.drift), &manifold.forces);
    let faint = 1e-3 * law.kick / f64::from(a.inverse.mass + b.inverse.mass);
    let (mut load, mut leverage) = (0.0, 0.0);
    let springs_agree = manifold.points().all(|point| {
        let (force, u, v) =
            (forces.normal[point], manifold.spots.u[point], manifold.spots.v[point]);
        (load, leverage) = (load + force, leverage + force * (u * u + v * v));
        let impulse = f64::from(force * dt);
        let slack = law.allowance(gaps[point], impulse) + law.compliance * impulse;
        !is_deep(gaps[point], manifold.arms.slop)
            && slack > -f64::from(BALANCE_SPEED)
            && (slack < f64::from(BALANCE_SPEED) || impulse < faint)
    });
    let friction = manifold.plane.friction * 1.0001;
    springs_agree
        && forces.friction.length() <= friction * load
        && forces.twist.abs() <= friction * (load * leverage).sqrt()
}

/// The force on the second body, at the contact's middle, and the couple.
fn wrench(manifold: &Manifold, axes: &Axes<f32>) -> (Vec3<f64>, Vec3<f64>) {
    let (forces, spots) = (&manifold.forces, &manifold.spots);
    let lever =
        |point: usize| Vec3::new(1.0, spots.u[point], spots.v[point]) * forces.normal[point];
    let pressing = axes.pressing(lever(0) + lever(1) + lever(2) + lever(3));
    let gripping = axes.gripping(forces.grip(axes));
    (
        pressing.linear.to_f64() + gripping.linear.to_f64(),
        pressing.angular.to_f64() + gripping.angular.to_f64(),
    )
}
