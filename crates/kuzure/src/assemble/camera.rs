//! Converts a framing to the renderer's options.

use kuzure_core::frames::{FrameSink, Recording, StreamHeader};
use kuzure_core::math::Aabb;
use kuzure_render::{Camera, Error, Options};
use kuzure_rewind::Frustum;
use kuzure_targets::assemble::{Framing, Orbit};

/// The options that show a framing, once the scene is scaled about the origin.
pub(super) fn framed(look: &Options, framing: &Framing, scale: f32) -> Result<Options, Error> {
    let (Aabb { min, max }, mut look) = (framing.bounds, look.clone());
    let Orbit { azimuth, elevation, zoom, lens } = framing.orbit;
    look.lens = lens.map(f32::to_radians);
    look.camera_to = look.camera_to.map(|camera| camera.scaled(scale));
    if look.camera == Camera::default() {
        look.camera = Camera::orbit(azimuth.to_radians(), elevation.to_radians(), zoom)?;
    }
    let hold = Some(Aabb { min: min * scale, max: max * scale });
    Ok(Options { hold, camera: look.camera.scaled(scale), ..look })
}

/// The frustum of the camera that [`framed`] gives.
pub(super) fn frustum(look: &Options, framing: &Framing, scale: f32) -> Result<Frustum, Error> {
    let mut empty = Recording::default();
    empty.begin(&StreamHeader { planar: framing.planar, ..empty.header().clone() })?;
    let look = framed(look, framing, scale)?;
    let mut view = kuzure_render::view(&empty, &look)?;
    if let Some(camera) = look.camera_to {
        view = view.covering(&kuzure_render::view(&empty, &Options { camera, ..look })?);
    }
    Ok(Frustum { eye: view.eye().into(), normals: view.sides() })
}
