//! Predicting the substeps that an island's joints need.

use kuzure_core::math::Vec3;

use super::Scene;
use crate::islands::{Span, Tie};
use crate::joint::{JointKind, LOOSE};
use crate::solve::IslandSolver;
use crate::tuning::{JOINT_PHASE, JOINT_STRETCH, MAX_JOINT_FACTOR, QUIVER_PHASE};

/// How many times its `plain` substeps an island needs for its joints to hold.
pub(super) fn factor(span: &Span, plain: u16, scene: Scene<'_>) -> u16 {
    if span.joints.is_empty() {
        return 1;
    }
    let (bodies, members) = (scene.bodies, &scene.islands.bodies[span.bodies.clone()]);
    let ties = &scene.islands.joints[span.joints.clone()];
    // A joint that gives may come to hold all that joints hang together.
    let gives = |tie: &Tie| {
        let joint = &scene.joints.links[tie.contact as usize].joint;
        tie.colour == LOOSE || joint.kind == JointKind::Slider && joint.terms.limits.is_some()
    };
    let jointed = members.iter().filter(|&&body| scene.joints.of(body).next().is_some());
    let weights = jointed.map(|&body| bodies.states[body as usize].weight(scene.step.gravity));
    let weight = if ties.iter().any(gives) { weights.map(Vec3::length).sum() } else { 0.0 };
    let square = |tie: &Tie| squared_rate(tie, gives(tie).then_some(weight), scene);
    let need =
        ties.iter().map(square).fold(0.0, f32::max).sqrt() * scene.step.dt / f32::from(plain);

    let had = match bodies.solvers[members[0] as usize] {
        Some(IslandSolver::Soft { substeps }) => substeps / plain,
        _ => 1,
    };
    // A change of stiffness jolts a rope, so an island keeps what it had while that is about right.
    let factor =
        if (need..3.0 * need).contains(&f32::from(had)) { had } else { need.ceil() as u16 };
    factor.clamp(1, MAX_JOINT_FACTOR)
}

/// The square of the substeps a second that a joint needs. One that gives must hold `weight`.
fn squared_rate(tie: &Tie, weight: Option<f32>, scene: Scene<'_>) -> f32 {
    let (bodies, link) = (scene.bodies, &scene.joints.links[tie.contact as usize]);
    let (mut give, mut length, mut sway) = (0.0, f32::MAX, 0.0_f32);
    for side in (0..2).filter(|&side| bodies.is_dynamic(link.ends[side])) {
        let body = link.ends[side] as usize;
        let (state, arm) =
            (&bodies.states[body], link.frames[side].position - bodies.infos[body].centre);
        (give, length) =
            (give + state.inverse.mass, length.min(2.0 * arm.length().max(state.place.radius)));
        // A pull on an arm turns the body back like a spring, about the axes across the arm.
        let (inertia, along) = (state.inverse.inertia, arm.normalized());
        let across = inertia.diagonal.dot(Vec3::splat(1.0)) - along.dot(inertia * along);
        sway = sway.max(across * arm.length());
    }
    if link.joint.kind == JointKind::Distance {
        let [a, b] = link.joint.anchors;
        length = length.max((Vec3::from(b) - a.into()).length());
        sway += 2.0 * give / length;
    }
    let force = link.reaction.mean.linear.length();
    let stretch = weight.map_or(0.0, |weight| weight.max(force) * give / length / JOINT_STRETCH);
    (force * sway / (QUIVER_PHASE * QUIVER_PHASE)).max(stretch / (JOINT_PHASE * JOINT_PHASE))
}
