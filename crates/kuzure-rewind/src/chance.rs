//! Seeded randomness that is the same on every machine.

use kuzure_core::math::Vec3;

/// A stream of random choices. In a planar scene they all lie in its plane.
pub(crate) struct Chance {
    stream: fastrand::Rng,
    planar: bool,
}

impl Chance {
    pub fn new(seed: u64, planar: bool) -> Self {
        Self { stream: fastrand::Rng::with_seed(seed), planar }
    }

    /// A number from `low` up to `high`.
    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        // Only `u64` draws the same bits on 32-bit and 64-bit machines in every `fastrand`.
        let share = (self.stream.u64(..) >> 40) as f32 / (1 << 24) as f32;
        low + (high - low) * share
    }

    /// A point in the unit ball, or in the unit disc of a planar scene.
    pub fn offset(&mut self) -> Vec3 {
        loop {
            let [x, y, z] = [(); 3].map(|()| self.between(-1.0, 1.0));
            let point = Vec3::new(x, y, if self.planar { 0.0 } else { z });
            if point.dot(point) <= 1.0 {
                return point;
            }
        }
    }

    /// A rotation vector no longer than 1 that the scene allows.
    pub fn turn(&mut self) -> Vec3 {
        if self.planar { Vec3::new(0.0, 0.0, self.between(-1.0, 1.0)) } else { self.offset() }
    }
}
