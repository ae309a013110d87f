//! When and where the pieces of a pile are dropped, so that none starts inside another.

use fastrand::Rng;
use kuzure_core::math::{Quat, Vec3};

use super::bin::Bin;
use crate::Body;

/// The sides of pieces differ by up to this share. Equal ones would line up like a crystal.
const VARIETY: f32 = 0.12;

/// Cells that a piece needs to turn in: about one axis, and about any.
const ROOM: [f32; 2] = [1.66, 2.04];

/// The least and the most speed at which pieces are dropped, in m/s for cells of 1 m.
const SPEEDS: [f32; 2] = [2.0, 16.0];

/// The most spin, in rad/s for cells of 1 m.
const SPIN: f32 = 3.0;

/// The waves in which the lanes sway by their own width and back, along x and z, so that none
/// builds a tower.
const SWAY: [f32; 2] = [7.3, 5.1];

/// A pour, in waves that have one piece in each lane.
pub(super) struct Rain {
    bin: Bin,
    pieces: usize,
    /// Metres in a cell.
    cell: f32,
    /// The lanes along x and z.
    lanes: [usize; 2],
}

/// One piece, at the moment when it is let go.
pub(super) struct Drop {
    pub time: f32,
    /// Over the place where it is let go, at the height of the floor.
    pub foot: Vec3,
    pub speed: f32,
    pub body: Body,
}

impl Rain {
    pub fn new(bin: Bin, pieces: usize, cell: f32) -> Self {
        let (size, room) = (bin.inside().size(), ROOM[usize::from(bin.flat)]);
        let lanes = [size.x, size.z].map(|side| ((side / room - 0.8) as usize).max(1));
        Self { bin, pieces, cell, lanes }
    }

    fn waves(&self) -> usize {
        self.pieces.div_ceil(self.lanes[0] * self.lanes[1])
    }

    /// Metres between the pieces of one lane, at least.
    fn spacing(&self) -> f32 {
        ROOM[usize::from(self.bin.flat)] * self.cell
    }

    /// The seconds of the quickest pour.
    pub fn shortest(&self) -> f32 {
        1.3 * self.waves() as f32 * self.spacing() / (SPEEDS[1] * self.cell.sqrt())
    }

    /// The pieces of a pour that lasts at least the shortest time, in order.
    pub fn drops(&self, seconds: f32, seed: u64) -> Vec<Drop> {
        let (mut rng, interval) = (Rng::with_seed(seed), seconds / self.waves() as f32);
        let [slowest, fastest] = SPEEDS.map(|speed| speed * self.cell.sqrt());
        let speed = (3.0 * self.spacing() / interval).clamp(slowest, fastest);
        let slack = interval - self.spacing() / speed;

        // Each lane keeps its own beat, so that no rows show in the air.
        let mut lanes: Vec<_> =
            (0..self.lanes[0] * self.lanes[1]).map(|lane| (lane, rng.f32())).collect();
        lanes.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut drops = Vec::new();
        for (index, &(lane, phase)) in lanes.iter().cycle().take(self.pieces).enumerate() {
            let time = ((index / lanes.len()) as f32 + phase) * interval + slack * rng.f32();
            let shift = SWAY.map(|waves| (2.0 * (time / (waves * interval)).fract() - 1.0).abs());
            let foot = self.foot([lane % self.lanes[0], lane / self.lanes[0]], shift);
            drops.push(Drop { time, foot, speed, body: self.body(&mut rng) });
        }
        drops.sort_by(|a, b| a.time.total_cmp(&b.time));
        drops
    }

    fn foot(&self, lane: [usize; 2], shift: [f32; 2]) -> Vec3 {
        let (size, room) = (self.bin.inside().size(), ROOM[usize::from(self.bin.flat)]);
        let along = |axis: usize, side: f32| {
            // A piece that touched a wall as it came in would be thrown out of the bin.
            let range = (side - 1.05 * room).max(0.0);
            range * ((lane[axis] as f32 + shift[axis]) / self.lanes[axis] as f32 - 0.5) * self.cell
        };
        Vec3::new(along(0, size.x), 0.0, along(1, size.z))
    }

    fn body(&self, rng: &mut Rng) -> Body {
        let mut signed = || 2.0 * rng.f32() - 1.0;
        let half = 0.5 * self.cell * (1.0 + VARIETY * signed());
        let free = f32::from(self.bin.flat);
        let mut turn = || Vec3::new(free * signed(), free * signed(), signed());
        Body::cuboid([half, half, if self.bin.flat { half } else { 0.5 * self.cell }])
            .rotated(Quat::from_rotation_vector(turn()))
            .angular_velocity(turn() * (SPIN / self.cell.sqrt()))
    }
}
