//! Seeded random numbers and vectors.

use kuzure_core::math::Vec3;
use kuzure_core::random::Rng;

/// A random number generator whose vectors lie in the plane of a planar scene.
pub(crate) struct Sampler {
    rng: Rng,
    planar: bool,
}

impl Sampler {
    pub fn new(seed: u64, planar: bool) -> Self {
        Self { rng: Rng::new(seed), planar }
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        self.rng.between(low, high)
    }

    /// A point in the unit ball, or in the unit disc of a planar scene.
    pub fn in_unit_ball(&mut self) -> Vec3 {
        loop {
            let [x, y, z] = [(); 3].map(|()| self.between(-1.0, 1.0));
            let point = Vec3::new(x, y, if self.planar { 0.0 } else { z });
            if point.dot(point) <= 1.0 {
                return point;
            }
        }
    }

    /// A rotation vector no longer than 1 that the scene allows.
    pub fn rotation_vector(&mut self) -> Vec3 {
        if self.planar { Vec3::new(0.0, 0.0, self.between(-1.0, 1.0)) } else { self.in_unit_ball() }
    }
}
