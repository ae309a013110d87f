//! A camera that travels through layers, which come and go in fog.

use crate::math::{Pose, Vec3};

/// A camera that moves steadily toward -z, with fog ahead of its subject and behind it.
///
/// Pictures are made in the camera's frame of reference, in which the subject is always at z = 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dolly {
    /// Its speed, in m/s.
    pub speed: f32,
    /// The z at which the fog hides everything: one negative, and one positive.
    pub reach: [f32; 2],
}

impl Dolly {
    /// The share of the reach that has no fog.
    const CLEAR: f32 = 0.1;

    /// A pose at a time, in the camera's frame, unless the fog hides it.
    pub fn carry(&self, pose: Pose, time: f64) -> Option<Pose> {
        let z = (f64::from(pose.position.z) + f64::from(self.speed) * time) as f32;
        (self.visibility(z) > 0.0).then_some(Pose { position: Vec3 { z, ..pose.position }, ..pose })
    }

    /// The share of a body's colour that comes through the fog, at a z in the camera's frame.
    pub fn visibility(&self, z: f32) -> f32 {
        let depth = z / self.reach[usize::from(z > 0.0)];
        let left = ((1.0 - depth) / (1.0 - Self::CLEAR)).clamp(0.0, 1.0);
        left * left
    }
}
