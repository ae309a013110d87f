//! Tests by forward simulation whether a target stands as it grows, where its support polygons do
//! not prove that.

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Body, Settings, World};

use super::planned::PlannedPaths;
use crate::error::{Error, piece_error};
use crate::flight::GRAVITY_VECTOR;
use crate::scene::ScaledScene;
use crate::tuning::{FRAME, FRICTION, STAGE_FRAMES, STAGES, SURFACE, THICKNESS};

/// Simulates the finished target, and some of the stages at which an unproven piece has just
/// landed.
pub(super) fn check_stability(
    scene: &ScaledScene,
    planned: &PlannedPaths,
    forward: &Settings,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let mut order: Vec<usize> = (0..scene.targets.len()).collect();
    order.sort_by(|&a, &b| planned.liftoffs[b].total_cmp(&planned.liftoffs[a]));
    let is_unproven = |count: &usize| !planned.graph.is_stable(order[count - 1]);
    let unproven: Vec<usize> = (1..=order.len()).filter(is_unproven).collect();
    if unproven.is_empty() {
        return Ok(());
    }
    let settings =
        forward.clone().gravity(GRAVITY_VECTOR).planar(scene.planar).ground(Some(SURFACE));
    let sampled = unproven.iter().copied().step_by(unproven.len().div_ceil(STAGES));
    for count in sampled.chain([order.len()]) {
        let (mut world, mut ids) = (World::new(settings.clone())?, Vec::new());
        for &piece in &order[..count] {
            let (body, target) = (&scene.bodies[piece], scene.targets[piece]);
            let definition = Body::new(body.shape.clone()).at(target.transform(-body.centre));
            ids.push(
                world
                    .add(definition.rotated(target.rotation).mass(body.mass).friction(FRICTION))?,
            );
        }
        for _ in 0..STAGE_FRAMES {
            report_progress(progress, "testing", count, order.len())?;
            world.step(FRAME as f32)?;
        }
        for (&piece, &id) in order.iter().zip(&ids).rev() {
            let shift =
                Vec3::from(world.body(id)?.center_of_mass()) - scene.targets[piece].position;
            if shift.length() > 0.25 * THICKNESS {
                let problem = format!(
                    "falls once {count} of the {} pieces have landed; support it, or end in an instant",
                    order.len()
                );
                return Err(piece_error(piece, problem));
            }
        }
    }
    Ok(())
}
