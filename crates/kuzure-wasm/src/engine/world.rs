//! A world, whose bodies come as the JSON of a scene file.

use kuzure::{BodyId, Event, Scene, SceneOptions, Settings};
use kuzure_scenes::scene::BodyChanges;
use wasm_bindgen::prelude::*;

use super::{from_js, triple};

/// A world, and the events of all the steps of the last call.
#[wasm_bindgen]
pub struct World(pub(super) kuzure::World, pub(super) Vec<Event>);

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
        Ok(Self(scene.world(Settings::default())?.0, Vec::new()))
    }

    pub fn restore(bytes: &[u8]) -> Result<Self, JsError> {
        Ok(Self(kuzure::World::restore(bytes, Settings::default())?, Vec::new()))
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
        self.1.clear();
        for _ in 0..steps {
            self.0.step(dt)?;
            self.1.extend(self.0.events());
        }
        Ok(())
    }

    pub fn redefine(&mut self, id: u64, changes: JsValue) -> Result<(), JsError> {
        let changes: BodyChanges = from_js("changes", changes)?;
        Ok(self.0.body_mut(BodyId::from_bits(id))?.redefine(|body| changes.apply(body))?)
    }

    pub fn shift_origin(&mut self, origin: &[f32]) -> Result<(), JsError> {
        Ok(self.0.shift_origin(triple("origin", origin)?)?)
    }

    pub fn ids(&self) -> Vec<u64> {
        self.0.bodies().map(|body| body.id().to_bits()).collect()
    }

    /// The poses of some bodies or of all, at a fraction of the last step.
    pub fn poses(&self, ids: Option<Vec<u64>>, fraction: Option<f32>) -> Result<Vec<f32>, JsError> {
        let mut poses = Vec::new();
        for id in ids.unwrap_or_else(|| self.ids()) {
            let body = self.0.body(BodyId::from_bits(id))?;
            match fraction.map(|fraction| body.interpolated_pose(fraction)) {
                Some((position, rotation)) => poses.extend(position.into_iter().chain(rotation)),
                None => poses.extend(pose(body)),
            }
        }
        Ok(poses)
    }

    /// Pose, velocity, angular velocity, mass, and 1 if it is asleep.
    pub fn body(&self, id: u64) -> Result<Vec<f32>, JsError> {
        let body = self.0.body(BodyId::from_bits(id))?;
        let motion = body.velocity().into_iter().chain(body.angular_velocity());
        let scalars = [body.mass(), body.is_asleep().into()];
        Ok(pose(body).chain(motion).chain(scalars).collect())
    }

    /// Calls the body method of this JavaScript name. `second` is a rotation, a point or empty.
    pub fn modify_body(
        &mut self,
        method: &str,
        id: u64,
        vector: &[f32],
        second: &[f32],
    ) -> Result<(), JsError> {
        let (mut body, vector) = (self.0.body_mut(BodyId::from_bits(id))?, triple(method, vector)?);
        Ok(match method {
            "setPose" => body.set_pose(vector, <[f32; 4]>::try_from(second)?),
            "setVelocity" => body.set_velocity(vector),
            "setAngularVelocity" => body.set_angular_velocity(vector),
            "applyForce" if second.is_empty() => body.apply_force(vector),
            "applyForce" => body.apply_force_at(vector, triple("point", second)?),
            "applyTorque" => body.apply_torque(vector),
            _ if second.is_empty() => body.apply_impulse(vector),
            _ => body.apply_impulse_at(vector, triple("point", second)?),
        }?)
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
