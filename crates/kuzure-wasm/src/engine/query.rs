//! Rays, shape casts and overlaps.

use kuzure::{BodyId, Filter, Hit, Shape};
use kuzure_files::scene::SceneSpec;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

use super::world::World;
use super::{bits, from_js, to_js, triple};

#[derive(Deserialize)]
struct FilterFields {
    layers: Option<u32>,
    except: Option<u64>,
    sensors: Option<bool>,
}

pub fn filter(fields: JsValue) -> Result<Filter, JsError> {
    let FilterFields { layers, except, sensors } = from_js("filter", fields)?;
    let filter = layers.into_iter().fold(Filter::default(), Filter::layers);
    let filter = except.map(BodyId::from_bits).into_iter().fold(filter, Filter::except);
    Ok(sensors.into_iter().fold(filter, Filter::sensors))
}

#[derive(Serialize)]
struct HitFields {
    body: Option<u64>,
    distance: f32,
    point: [f32; 3],
    normal: [f32; 3],
    #[serde(skip_serializing_if = "Option::is_none")]
    cell: Option<[i32; 3]>,
}

fn hit_to_js(hit: Option<Hit>) -> Result<JsValue, JsError> {
    to_js(&hit.map(|hit| HitFields {
        body: bits(hit.body()),
        distance: hit.distance(),
        point: hit.point(),
        normal: hit.normal(),
        cell: hit.cell(),
    }))
}

#[derive(Serialize)]
struct PenetrationFields {
    body: Option<u64>,
    depth: f32,
    normal: [f32; 3],
    point: [f32; 3],
}

/// A position and a quaternion.
type Pose = ([f32; 3], [f32; 4]);

/// The shape and the pose of the only body of a scene.
fn posed_shape(scene: &str) -> Result<(Shape, Pose), JsError> {
    let body = SceneSpec::parse("scene.json", scene.as_bytes())?.bodies.swap_remove(0);
    Ok((body.shape, (body.position, body.rotation)))
}

#[wasm_bindgen]
impl World {
    pub fn cast_ray(
        &self,
        origin: &[f32],
        direction: &[f32],
        length: f32,
        only: JsValue,
    ) -> Result<JsValue, JsError> {
        let (origin, direction) = (triple("origin", origin)?, triple("direction", direction)?);
        hit_to_js(self.0.cast_ray(origin, direction, length, filter(only)?)?)
    }

    pub fn cast_shape(
        &self,
        scene: &str,
        direction: &[f32],
        length: f32,
        only: JsValue,
    ) -> Result<JsValue, JsError> {
        let ((shape, pose), direction) = (posed_shape(scene)?, triple("direction", direction)?);
        hit_to_js(self.0.cast_shape(&shape, pose, direction, length, filter(only)?)?)
    }

    pub fn overlaps(&self, scene: &str, only: JsValue) -> Result<JsValue, JsError> {
        let (shape, pose) = posed_shape(scene)?;
        to_js(&Vec::from_iter(self.0.overlaps(&shape, pose, filter(only)?)?.into_iter().map(bits)))
    }

    pub fn penetrations(&self, scene: &str, only: JsValue) -> Result<JsValue, JsError> {
        let (shape, pose) = posed_shape(scene)?;
        let found = self.0.penetrations(&shape, pose, filter(only)?)?.into_iter().map(|it| {
            PenetrationFields {
                body: bits(it.body),
                depth: it.depth,
                normal: it.normal,
                point: it.point,
            }
        });
        to_js(&Vec::from_iter(found))
    }
}
