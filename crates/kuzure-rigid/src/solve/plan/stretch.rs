//! Predicting how far an island's joints would give under `soft`.

use kuzure_core::math::Vec3;

use super::Scene;
use crate::islands::Span;
use crate::joint::JointKind;
use crate::solve::IslandSolver;
use crate::tuning::{JOINT_PHASE, JOINT_STRETCH, MAX_JOINT_FACTOR};

/// How many times its `plain` substeps an island needs for its joints to hold.
pub(super) fn factor(span: &Span, plain: u16, scene: Scene<'_>) -> u16 {
    if span.joints.is_empty() {
        return 1;
    }
    let (bodies, members) = (scene.bodies, &scene.islands.bodies[span.bodies.clone()]);
    // Any joint may come to hold all that joints hang together.
    let jointed = members.iter().filter(|&&body| scene.joints.of(body).next().is_some());
    let weight: f32 =
        jointed.map(|&body| bodies.states[body as usize].weight(scene.step.gravity).length()).sum();
    let strains = scene.islands.joints[span.joints.clone()].iter().map(|tie| {
        let link = &scene.joints.links[tie.contact as usize];
        let (mut give, mut length) = (0.0, f32::MAX);
        for side in (0..2).filter(|&side| bodies.is_dynamic(link.ends[side])) {
            let (state, info) =
                (&bodies.states[link.ends[side] as usize], &bodies.infos[link.ends[side] as usize]);
            let arm = (link.frames[side].position - info.centre).length();
            (give, length) =
                (give + state.inverse.mass, length.min(2.0 * arm.max(state.place.radius)));
        }
        if link.joint.kind == JointKind::Distance {
            let [a, b] = link.joint.anchors;
            length = length.max((Vec3::from(b) - a.into()).length());
        }
        weight.max(link.reaction.mean.linear.length()) * give / length
    });
    // Stretch falls with the square of the substeps.
    let need = (strains.fold(0.0, f32::max) / JOINT_STRETCH).sqrt() * scene.step.dt
        / (f32::from(plain) * JOINT_PHASE);
    let had = match bodies.solvers[members[0] as usize] {
        Some(IslandSolver::Soft { substeps }) => substeps / plain,
        _ => 1,
    };
    // A change of stiffness jolts a chain, so an island keeps what it had while that is about right.
    let factor =
        if (need..3.0 * need).contains(&f32::from(had)) { had } else { need.ceil() as u16 };
    factor.clamp(1, MAX_JOINT_FACTOR)
}
