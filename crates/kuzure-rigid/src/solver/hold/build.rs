//! Building an island's force network: which bodies may be held, and what acts on them.

use kuzure_core::math::Vec3;

use super::constraint::{Constraint, FIXED};
use super::network::{Network, Node, Origin};
use crate::dynamics::body::{BodyState, HoldState, SpatialVec};
use crate::dynamics::contact::Manifold;
use crate::dynamics::island::{IslandContact, IslandRange, KINEMATIC};
use crate::solver::set::SolverContext;
use crate::tuning::{
    CONTACT_OMEGA_H, HOLD_SPEED, MAX_HELD_OVERLAP, MAX_UNDECIDED_STEPS, MIN_SUPPORT_COSINE,
    RECYCLE_FRACTION, TOUCHING_FRACTION,
};

#[derive(Debug, Default)]
pub(super) struct NetworkBuilder {
    contacts: Vec<IslandContact>,
    /// The nodes that cannot be held, whatever the forces.
    barred: Vec<u32>,
}

/// What acts on an island's held bodies in this step only.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Transient {
    None,
    /// An applied force, or a momentum that is easily stopped.
    Small,
    /// A bounce or an applied impulse.
    Impact,
}

impl NetworkBuilder {
    /// Leaves every body that is out of balance in the network's queue.
    pub fn build(
        &mut self,
        network: &mut Network,
        island: &IslandRange,
        context: SolverContext<'_>,
    ) -> Transient {
        let transient = add_nodes(network, island, context);
        network.constraints.clear();
        network.released.clear();
        self.barred.clear();
        self.add_contacts(network, island, context);
        self.add_joints(network, island, context);
        link(network);
        for index in 0..network.constraints.len() {
            let constraint = &network.constraints[index];
            let forces = if network.is_internal(constraint) {
                constraint.admissible_forces()
            } else {
                constraint.forces
            };
            network.constraints[index].forces = [0.0; 7];
            network.set_forces(index, forces);
        }
        self.barred.iter().for_each(|&node| network.release(node, context));
        network.release_leaning(context);
        transient
    }

    fn add_contacts(
        &mut self,
        network: &mut Network,
        island: &IslandRange,
        context: SolverContext<'_>,
    ) {
        let is_present = |node: u32| node != FIXED && network.nodes[node as usize].is_held;
        let all = context.islands.contacts[island.contacts.clone()].iter();
        self.contacts.clear();
        self.contacts
            .extend(all.filter(|entry| nodes_of(entry.slots, island).into_iter().any(is_present)));
        IslandContact::sort(&mut self.contacts, context.edges);
        let down = context.step.gravity.normalized();
        for entry in &self.contacts {
            let (nodes, manifold) =
                (nodes_of(entry.slots, island), context.manifolds.get(entry.contact as usize));
            let states = context.edges[entry.contact as usize]
                .bodies
                .map(|body| context.states.get(body as usize));
            let frame = manifold.frame();
            let gaps = manifold.gaps(&frame, states[0].delta, states[1].delta);
            let own = [0, 1].map(|side| states[if nodes[side] == FIXED { 1 - side } else { side }]);
            let size = own[0].activity.recycle_distance.min(own[1].activity.recycle_distance);
            let rounding = 4.0 * f32::EPSILON * own[1].pose.position.abs().max_element();
            let touching_gap = (TOUCHING_FRACTION * size).max(rounding);
            let touching = (0..4).map(|point| u8::from(gaps[point] <= touching_gap) << point).sum();

            let mut contact = Constraint::contact(entry.contact, nodes, manifold, touching);
            let slope = frame.normal.dot(down);
            contact.carried = (slope.abs() > MIN_SUPPORT_COSINE).then_some(u8::from(slope < 0.0));
            network.constraints.push(contact);

            let kinematic = entry.slots.iter().position(|&slot| slot == KINEMATIC);
            let ends = context.edges[entry.contact as usize].bodies;
            let moves = |side: usize| context.infos[ends[side] as usize].moves(states[side]);
            let is_driven = kinematic.is_some_and(moves) && {
                let motion =
                    frame.normal_motion(states[0].velocity, states[1].velocity) * context.step.dt;
                (0..4).any(|point| {
                    gaps[point] + manifold.offsets.at_point(point, motion).min(0.0) <= touching_gap
                })
            };
            let overlap = -gaps.into_iter().fold(0.0, f32::min);
            let is_deep = overlap > manifold.arms.slop
                && is_being_pushed_out(overlap, size, manifold, states, context);
            for node in nodes.into_iter().filter(|&node| node != FIXED) {
                let was_held = context.hold(network.nodes[node as usize].body).state.is_held();
                self.barred.extend((is_driven || is_deep && !was_held).then_some(node));
            }
        }
    }

    fn add_joints(
        &mut self,
        network: &mut Network,
        island: &IslandRange,
        context: SolverContext<'_>,
    ) {
        for entry in &context.islands.joints[island.joints.clone()] {
            let (nodes, bodies) =
                (nodes_of(entry.slots, island), context.joints.get(entry.joint as usize).bodies);
            let is_still = |side: usize| match nodes[side] {
                FIXED => {
                    context.states.get(bodies[side] as usize).velocity == SpatialVec::default()
                }
                node => network.is_at_rest(node),
            };
            match (is_still(0) && is_still(1))
                .then(|| Constraint::joint(entry.joint, nodes, context))
                .flatten()
            {
                Some(mut joint) => {
                    let [a, b] = nodes.map(|node| {
                        network.nodes.get(node as usize).map_or(f32::MIN, |it| it.height)
                    });
                    joint.carried = Some(u8::from(b > a));
                    network.constraints.push(joint);
                }
                None => self.barred.extend(nodes.into_iter().filter(|&node| node != FIXED)),
            }
        }
    }
}

fn nodes_of(slots: [u32; 2], island: &IslandRange) -> [u32; 2] {
    slots.map(|slot| if slot < KINEMATIC { slot - island.bodies.start as u32 } else { FIXED })
}

/// Whether an overlap is more than the contact's force would compress the springs of `soft` by.
fn is_being_pushed_out(
    overlap: f32,
    recycle_distance: f32,
    manifold: &Manifold,
    [a, b]: [&BodyState; 2],
    context: SolverContext<'_>,
) -> bool {
    let period = context.step.dt / f32::from(context.step.base_substeps()) / CONTACT_OMEGA_H;
    let compression =
        manifold.normal_force() * (a.inv_mass.mass + b.inv_mass.mass) * period * period;
    // A load near an edge compresses that edge up to three times as much.
    overlap > (manifold.arms.slop + 3.0 * compression).min(MAX_HELD_OVERLAP * recycle_distance)
}

fn add_nodes(network: &mut Network, island: &IslandRange, context: SolverContext<'_>) -> Transient {
    let (step, mut transient, mut has_waited_too_long) = (context.step, Transient::None, false);
    let up = -step.gravity.normalized();
    network.nodes.clear();
    network.moving = 0;
    for &body in &context.islands.bodies[island.bodies.clone()] {
        let (hold, state) = (context.hold(body), context.states.get(body as usize));
        let BodyState { pose, velocity, mass, external, activity, .. } = state;
        // A fall onto a held body is stopped in one step, at any speed.
        let fall = up * velocity.linear.dot(up).min(0.0);
        let is_slow = (velocity.linear - fall).length() + velocity.angular.length() * pose.radius
            < HOLD_SPEED;
        network.moving += usize::from(!is_slow && !hold.state.is_held());
        let origin = match hold.state {
            HoldState::Held | HoldState::Settled => Origin::Held,
            _ if !is_slow || !hold.is_due(step.count) => Origin::Absent,
            _ if *velocity == SpatialVec::default() && activity.max_speed.is_infinite() => {
                Origin::Held
            }
            _ => Origin::Candidate,
        };
        if origin == Origin::Absent {
            network.nodes.push(Node { body, ..Node::default() });
            continue;
        }
        has_waited_too_long |= hold.state.is_held() && hold.attempts >= MAX_UNDECIDED_STEPS;
        let applied = SpatialVec::new(external.force, external.torque);
        if hold.state.is_held() && velocity.max_point_motion(pose.radius) > HOLD_SPEED {
            transient = Transient::Impact;
        } else if transient == Transient::None && (applied, *velocity) != Default::default() {
            transient = Transient::Small;
        }
        // To be held, a body must also be stopped within the step.
        let spin =
            pose.rotation.rotate(mass.inertia * pose.rotation.inverse().rotate(velocity.angular));
        let momentum = SpatialVec::new(velocity.linear * mass.mass, spin);
        let (in_plane, can_turn) =
            (f32::from(!step.planar), f32::from(mass.inertia.diagonal.x > 0.0));
        network.nodes.push(Node {
            body,
            origin,
            is_held: true,
            may_wait: origin == Origin::Held,
            residual: SpatialVec::new(state.weight(step.gravity), external.torque)
                + momentum * (1.0 / step.dt),
            weight: mass.mass * step.gravity.length(),
            height: pose.position.dot(up),
            lever: 0.5 * activity.recycle_distance / RECYCLE_FRACTION,
            radius: pose.radius,
            allowance: 1.0,
            freedom: SpatialVec::new(
                Vec3::new(1.0, 1.0, in_plane),
                Vec3::new(in_plane, in_plane, 1.0) * can_turn,
            ),
            ..Node::default()
        });
    }
    if has_waited_too_long {
        network.nodes.iter_mut().for_each(|node| node.may_wait = false);
    }
    transient
}

/// Lists each node's constraints, by a counting sort.
fn link(Network { nodes, constraints, adjacent, .. }: &mut Network) {
    let ends =
        || (0..).zip(constraints.iter().flat_map(|it| it.nodes)).filter(|&(_, node)| node != FIXED);
    ends().for_each(|(_, node)| nodes[node as usize].constraints.end += 1);
    let mut start = 0;
    for node in nodes.iter_mut() {
        start += std::mem::replace(&mut node.constraints, start..start).end;
    }
    adjacent.resize(start as usize, 0);
    for (end, node) in ends() {
        let range = &mut nodes[node as usize].constraints;
        adjacent[range.end as usize] = end;
        range.end += 1;
    }
}
