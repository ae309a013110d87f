//! The joints of a running world.

use kuzure::{BodyId, JointId};
use kuzure_files::scene::SceneSpec;
use kuzure_scenes::scene::build_joint;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::world::World;
use super::{bits, to_js};

#[derive(Serialize)]
struct JointFields {
    bodies: [Option<u64>; 2],
    anchors: [[f32; 3]; 2],
    position: f32,
    force: [f32; 3],
    torque: [f32; 3],
}

#[wasm_bindgen]
impl World {
    /// Adds the only joint of a scene, whose bodies stand for those with these ids.
    pub fn add_joint(&mut self, scene: &str, ids: &[u64]) -> Result<u64, JsError> {
        let mut scene = SceneSpec::parse("scene.json", scene.as_bytes())?;
        let ids: Vec<_> = ids.iter().copied().map(BodyId::from_bits).collect();
        for (body, &id) in scene.bodies.iter_mut().zip(&ids) {
            body.position = self.0.body(id)?.position();
        }
        let joint = build_joint(&scene.joints[0], &scene.bodies, &ids)
            .ok_or_else(|| JsError::new("bodies must be the ids of one body or two"))?;
        Ok(self.0.add_joint(joint)?.to_bits())
    }

    pub fn remove_joint(&mut self, id: u64) -> Result<(), JsError> {
        Ok(self.0.remove_joint(JointId::from_bits(id))?)
    }

    pub fn set_motor(&mut self, id: u64, speed: f32, strength: f32) -> Result<(), JsError> {
        Ok(self.0.redefine_joint(JointId::from_bits(id), |joint| joint.motor(speed, strength))?)
    }

    pub fn joint_ids(&self) -> Vec<u64> {
        self.0.joints().map(|joint| joint.id().to_bits()).collect()
    }

    pub fn joint(&self, id: u64) -> Result<JsValue, JsError> {
        let joint = self.0.joint(JointId::from_bits(id))?;
        to_js(&JointFields {
            bodies: joint.bodies().map(bits),
            anchors: joint.anchors(),
            position: joint.position(),
            force: joint.force(),
            torque: joint.torque(),
        })
    }
}
