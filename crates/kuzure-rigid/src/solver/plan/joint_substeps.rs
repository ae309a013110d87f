//! Predicting the substeps that an island's joints need.

use kuzure_core::math::{Real, Vec3};

use super::PlanContext;
use crate::dynamics::island::{IslandJoint, IslandRange};
use crate::dynamics::joint::{Drive, JointKind};
use crate::settings::IslandSolver;
use crate::step::base_substeps;
use crate::tuning::{
    ESTIMATE_PERIOD, JOINT_OMEGA_H, JOINT_STRETCH, MAX_JOINT_FACTOR, MAX_TRANSVERSE_OMEGA_H,
    NET_OMEGA_H, NET_STRETCH,
};

/// The factor on the base substeps that an island needs for its joints to hold.
pub(super) fn factor(island_range: &IslandRange, context: PlanContext<'_>) -> u16 {
    if island_range.joints.is_empty() {
        return 1;
    }
    let (bodies, members) = (context.bodies, &context.islands.bodies[island_range.bodies.clone()]);
    let entries = &context.islands.joints[island_range.joints.clone()];
    let had = match bodies.solvers[members[0] as usize] {
        Some(IslandSolver::Soft { substeps }) => {
            Some(substeps / base_substeps(context.step.last_dt))
        }
        _ => None,
    };
    if let Some(had) = had
        && entries[0].colour.is_some()
        && !context.step.count.is_multiple_of(ESTIMATE_PERIOD)
    {
        return had.max(1);
    }
    // A compliant joint may come to carry the weight of all the jointed bodies.
    let is_compliant = |entry: &IslandJoint| {
        entry.child.is_none()
            || entry.rows.kind() == JointKind::Slider && entry.rows.has(Drive::UpperLimit)
    };
    let jointed = members.iter().filter(|&&body| {
        island_range.contacts.is_empty() || context.joints.of(body).next().is_some()
    });
    let weights = jointed.map(|&body| bodies.states[body as usize].weight(context.step.gravity));
    let weight =
        if entries.iter().any(is_compliant) { weights.map(Vec3::length).sum() } else { 0.0 };
    let square =
        |entry: &IslandJoint| squared_rate(entry, is_compliant(entry).then_some(weight), context);
    let required =
        entries.iter().map(square).fold(0.0, Real::simd_max).sqrt() * context.step.longest_substep;

    let had = had.unwrap_or(1);
    // A change of stiffness jolts a rope, so an island keeps what it had while that is about right.
    let factor = if (required..3.0 * required).contains(&f32::from(had)) {
        had
    } else {
        required.ceil() as u16
    };
    factor.clamp(1, MAX_JOINT_FACTOR)
}

/// The square of the substeps a second that a joint needs. A compliant one must hold `weight`.
fn squared_rate(entry: &IslandJoint, weight: Option<f32>, context: PlanContext<'_>) -> f32 {
    let (bodies, joint_state) = (context.bodies, &context.joints.states[entry.joint as usize]);
    let (mut inv_mass, mut length, mut transverse_compliance) = (0.0, f32::MAX, 0.0_f32);
    for side in (0..2).filter(|&side| bodies.is_dynamic(joint_state.bodies[side])) {
        let body = joint_state.bodies[side] as usize;
        let (state, arm) =
            (&bodies.states[body], joint_state.frames[side].position - bodies.infos[body].centre);
        let reach = arm.length();
        inv_mass += state.inv_mass.mass;
        length = length.simd_min(2.0 * reach.simd_max(state.pose.radius));
        // Tension on a lever arm acts as a rotational spring, about the axes perpendicular to the
        // arm.
        let inertia = state.inv_mass.inertia;
        let across = inertia.diagonal.dot(Vec3::splat(reach))
            - arm.dot(inertia * arm) * reach.inverse_or_zero();
        transverse_compliance = transverse_compliance.simd_max(across);
    }
    if entry.rows.kind() == JointKind::Distance {
        let [a, b] = joint_state.joint.anchors;
        length = length.max((Vec3::from(b) - a.into()).length());
        transverse_compliance += 2.0 * inv_mass / length;
    }
    let force = joint_state.reaction.mean.linear.length();
    // Many joints share the weight of a net.
    let load = match entry.colour {
        Some(_) => force / (NET_STRETCH * NET_OMEGA_H * NET_OMEGA_H),
        None => weight.map_or(0.0, |weight| {
            weight.max(force) / (JOINT_STRETCH * JOINT_OMEGA_H * JOINT_OMEGA_H)
        }),
    };
    (force * transverse_compliance / (MAX_TRANSVERSE_OMEGA_H * MAX_TRANSVERSE_OMEGA_H))
        .simd_max(load * inv_mass / length)
}
