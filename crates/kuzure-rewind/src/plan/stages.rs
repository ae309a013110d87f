//! Asks the engine whether a target stands as it grows, where its footings do not prove that.

use kuzure_core::math::Vec3;
use kuzure_core::progress::{Progress, report_progress};
use kuzure_rigid::{Body, Settings, World};

use super::traffic::Traffic;
use crate::error::{Error, refuse};
use crate::flight::FALL;
use crate::model::Model;
use crate::tuning::{FRAME, FRICTION, STAGE_FRAMES, STAGES, SURFACE, THICKNESS};

/// Simulates the finished target, and some of the stages at which a doubtful piece has just landed.
pub(super) fn refuse_falling(
    model: &Model,
    traffic: &Traffic,
    forward: &Settings,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let mut order: Vec<usize> = (0..model.places.len()).collect();
    order.sort_by(|&a, &b| traffic.lifts[b].total_cmp(&traffic.lifts[a]));
    let is_doubtful = |count: &usize| !traffic.structure.is_firm(order[count - 1]);
    let doubtful: Vec<usize> = (1..=order.len()).filter(is_doubtful).collect();
    if doubtful.is_empty() {
        return Ok(());
    }
    let settings = forward.clone().gravity(FALL).planar(model.planar).ground(Some(SURFACE));
    let tried = doubtful.iter().copied().step_by(doubtful.len().div_ceil(STAGES));
    for count in tried.chain([order.len()]) {
        let (mut world, mut bodies) = (World::new(settings.clone())?, Vec::new());
        for &piece in &order[..count] {
            let (solid, place) = (&model.solids[piece], model.places[piece]);
            let body = Body::new(solid.shape.clone()).at(place.transform(-solid.centre));
            bodies
                .push(world.add(body.rotated(place.rotation).mass(solid.mass).friction(FRICTION))?);
        }
        for _ in 0..STAGE_FRAMES {
            report_progress(progress, "testing", count, order.len())?;
            world.step(FRAME as f32)?;
        }
        for (&piece, &body) in order.iter().zip(&bodies).rev() {
            let shift =
                Vec3::from(world.body(body)?.center_of_mass()) - model.places[piece].position;
            if shift.length() > 0.25 * THICKNESS {
                let problem = format!(
                    "falls once {count} of the {} pieces have landed; support it, or end in an instant",
                    order.len()
                );
                return Err(refuse(piece, problem));
            }
        }
    }
    Ok(())
}
