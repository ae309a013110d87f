//! When and where the pieces of a pile are released, so that none starts inside another.

use kuzure_core::math::{Quat, Vec3};
use kuzure_core::random::Rng;
use kuzure_rigid::Body;

use super::bin::Bin;
use crate::tuning::{
    MAX_RELEASE_SPIN, RELEASE_SPEEDS, SIZE_VARIATION, SWAY_PERIODS, TURNING_DIAMETERS,
};

/// Releases pieces in rounds, one to each of several vertical streams.
pub(super) struct Emitter {
    bin: Bin,
    pieces: usize,
    /// Metres in a cell.
    cell_size: f32,
    /// The number of streams along x and z.
    streams: [usize; 2],
}

/// One piece, at its release.
pub(super) struct Release {
    pub time: f32,
    /// The point of the floor below the release.
    pub ground_point: Vec3,
    pub speed: f32,
    pub body: Body,
}

impl Emitter {
    pub fn new(bin: Bin, pieces: usize, cell_size: f32) -> Self {
        let (size, diameter) = (bin.inside().size(), TURNING_DIAMETERS[usize::from(bin.flat)]);
        let streams = [size.x, size.z].map(|side| ((side / diameter - 0.8) as usize).max(1));
        Self { bin, pieces, cell_size, streams }
    }

    fn rounds(&self) -> usize {
        self.pieces.div_ceil(self.streams[0] * self.streams[1])
    }

    /// The least distance between the pieces of one stream, in metres.
    fn spacing(&self) -> f32 {
        TURNING_DIAMETERS[usize::from(self.bin.flat)] * self.cell_size
    }

    /// The seconds of the quickest pour.
    pub fn min_duration(&self) -> f32 {
        1.3 * self.rounds() as f32 * self.spacing() / (RELEASE_SPEEDS[1] * self.cell_size.sqrt())
    }

    /// The releases of a pour, in order. `seconds` must be at least [`Self::min_duration`].
    pub fn releases(&self, seconds: f32, seed: u64) -> Vec<Release> {
        let (mut rng, interval) = (Rng::new(seed), seconds / self.rounds() as f32);
        let [slowest, fastest] = RELEASE_SPEEDS.map(|speed| speed * self.cell_size.sqrt());
        let speed = (3.0 * self.spacing() / interval).clamp(slowest, fastest);
        let jitter = interval - self.spacing() / speed;

        // Each stream has a random phase, so that no rows show in the air.
        let mut streams: Vec<_> =
            (0..self.streams[0] * self.streams[1]).map(|stream| (stream, rng.fraction())).collect();
        streams.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut releases = Vec::new();
        for (index, &(stream, phase)) in streams.iter().cycle().take(self.pieces).enumerate() {
            let time =
                ((index / streams.len()) as f32 + phase) * interval + jitter * rng.fraction();
            let shift =
                SWAY_PERIODS.map(|rounds| (2.0 * (time / (rounds * interval)).fract() - 1.0).abs());
            let ground_point =
                self.ground_point([stream % self.streams[0], stream / self.streams[0]], shift);
            releases.push(Release { time, ground_point, speed, body: self.body(&mut rng) });
        }
        releases.sort_by(|a, b| a.time.total_cmp(&b.time));
        releases
    }

    fn ground_point(&self, stream: [usize; 2], shift: [f32; 2]) -> Vec3 {
        let (size, diameter) =
            (self.bin.inside().size(), TURNING_DIAMETERS[usize::from(self.bin.flat)]);
        let along = |axis: usize, side: f32| {
            // A piece that touched a wall as it came in would be thrown out of the bin.
            let range = (side - 1.05 * diameter).max(0.0);
            range
                * ((stream[axis] as f32 + shift[axis]) / self.streams[axis] as f32 - 0.5)
                * self.cell_size
        };
        Vec3::new(along(0, size.x), 0.0, along(1, size.z))
    }

    fn body(&self, rng: &mut Rng) -> Body {
        let mut signed = || 2.0 * rng.fraction() - 1.0;
        let half = 0.5 * self.cell_size * (1.0 + SIZE_VARIATION * signed());
        let free = f32::from(self.bin.flat);
        let mut rotation = || Vec3::new(free * signed(), free * signed(), signed());
        Body::cuboid([half, half, if self.bin.flat { half } else { 0.5 * self.cell_size }])
            .rotated(Quat::from_rotation_vector(rotation()))
            .angular_velocity(rotation() * (MAX_RELEASE_SPIN / self.cell_size.sqrt()))
    }
}
