//! A world, whose bodies come as the JSON of a scene file.

use kuzure::{BodyId, Filter, Scene, SceneOptions, Settings};
use wasm_bindgen::prelude::*;

use super::triple;

#[wasm_bindgen]
pub struct World(kuzure::World);

/// A body's position and quaternion, as seven numbers.
pub fn pose(body: kuzure::BodyRef) -> impl Iterator<Item = f32> {
    body.position().into_iter().chain(body.rotation())
}

#[wasm_bindgen]
impl World {
    /// A scene file or a voxel model, or without bytes a built-in scene.
    #[wasm_bindgen(constructor)]
    pub fn new(name: &str, bytes: Option<Vec<u8>>, pieces: Option<usize>) -> Result<Self, JsError> {
        let options = pieces.into_iter().fold(SceneOptions::default(), SceneOptions::pieces);
        let scene = match bytes {
            Some(bytes) => Scene::parse(name, &bytes, &options, &())?,
            None => Scene::built_in(name, &options, &())?,
        };
        Ok(Self(scene.world(Settings::default())?.0))
    }

    pub fn restore(bytes: &[u8]) -> Result<Self, JsError> {
        Ok(Self(kuzure::World::restore(bytes, Settings::default())?))
    }

    pub fn snapshot(&self) -> Vec<u8> {
        self.0.snapshot()
    }

    /// Adds copies of the bodies of another world.
    pub fn add(&mut self, from: Self) -> Result<Vec<u64>, JsError> {
        from.0.bodies().map(|body| Ok(self.0.add(body.definition())?.to_bits())).collect()
    }

    pub fn remove(&mut self, id: u64) -> Result<(), JsError> {
        Ok(self.0.remove(BodyId::from_bits(id))?)
    }

    pub fn step(&mut self, dt: f32, steps: u32) -> Result<(), JsError> {
        Ok((0..steps).try_for_each(|_| self.0.step(dt))?)
    }

    pub fn ids(&self) -> Vec<u64> {
        self.0.bodies().map(|body| body.id().to_bits()).collect()
    }

    pub fn poses(&self) -> Vec<f32> {
        self.0.bodies().flat_map(pose).collect()
    }

    /// Pose, velocity, angular velocity, mass, and 1 if it is asleep.
    pub fn body(&self, id: u64) -> Result<Vec<f32>, JsError> {
        let body = self.0.body(BodyId::from_bits(id))?;
        let motion = body.velocity().into_iter().chain(body.angular_velocity());
        let scalars = [body.mass(), body.is_asleep().into()];
        Ok(pose(body).chain(motion).chain(scalars).collect())
    }

    /// Calls the body method of this JavaScript name. Only `setPose` uses `rotation`.
    pub fn modify_body(
        &mut self,
        method: &str,
        id: u64,
        vector: &[f32],
        rotation: &[f32],
    ) -> Result<(), JsError> {
        let (mut body, vector) = (self.0.body_mut(BodyId::from_bits(id))?, triple(method, vector)?);
        Ok(match method {
            "setPose" => body.set_pose(vector, <[f32; 4]>::try_from(rotation)?),
            "setVelocity" => body.set_velocity(vector),
            "setAngularVelocity" => body.set_angular_velocity(vector),
            "applyForce" => body.apply_force(vector),
            "applyTorque" => body.apply_torque(vector),
            _ => body.apply_impulse(vector),
        }?)
    }

    /// The high and low 32 bits of the body's id, and the distance, point and normal.
    pub fn cast_ray(
        &self,
        origin: &[f32],
        direction: &[f32],
        length: f32,
    ) -> Result<Option<Vec<f64>>, JsError> {
        let (origin, direction) = (triple("origin", origin)?, triple("direction", direction)?);
        Ok(self.0.cast_ray(origin, direction, length, Filter::default())?.map(|hit| {
            let id = hit.body().map_or(0, BodyId::to_bits);
            let numbers = [hit.distance()].into_iter().chain(hit.point()).chain(hit.normal());
            [(id >> 32) as u32, id as u32]
                .map(f64::from)
                .into_iter()
                .chain(numbers.map(f64::from))
                .collect()
        }))
    }

    pub fn set_profiling(&mut self, profiling: bool) {
        self.0.set_profiling(profiling);
    }

    /// The profile as JSON, if it is on.
    pub fn profile(&self) -> Option<String> {
        let profile = self.0.profile()?;
        let fields = serde_json::json!({
            "steps": profile.steps(),
            "stageMs": profile.stage_ms().collect::<serde_json::Value>(),
            "serialMs": profile.serial_ms(),
            "slowestStepMs": profile.slowest_step_ms(),
        });
        Some(fields.to_string())
    }

    pub fn state_hash(&self) -> String {
        format!("{:016x}", self.0.state_hash())
    }
}
