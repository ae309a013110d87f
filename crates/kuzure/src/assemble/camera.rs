//! Converts a framing to the renderer's options.

use kuzure_core::frames::{FrameSink, Recording, StreamHeader};
use kuzure_core::math::Aabb;
use kuzure_render::{Camera, Error, Options};
use kuzure_rewind::Frustum;
use kuzure_targets::assemble::{Framing, Orbit};

/// The options that show a framing, once the scene is scaled about the origin.
pub(super) fn framed(look: &Options, framing: &Framing, scale: f32) -> Result<Options, Error> {
    let (Aabb { min, max }, mut look) = (framing.bounds, look.clone());
    if look.camera == Camera::default() {
        let Orbit { azimuth, elevation, zoom } = framing.orbit;
        look.camera = Camera::orbit(azimuth.to_radians(), elevation.to_radians(), zoom)?;
    }
    let hold = Some(Aabb { min: min * scale, max: max * scale });
    Ok(Options { hold, camera: look.camera.scaled(scale), ..look })
}

/// The frustum of the camera that [`framed`] gives.
pub(super) fn frustum(look: &Options, framing: &Framing, scale: f32) -> Result<Frustum, Error> {
    let mut empty = Recording::default();
    empty.begin(&StreamHeader { planar: framing.planar, ..empty.header().clone() })?;
    let view = kuzure_render::view(&empty, &framed(look, framing, scale)?)?;
    Ok(Frustum { eye: view.eye().into(), normals: view.sides() })
}
