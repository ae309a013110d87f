//! What starts a collapse.

use kuzure_core::math::Vec3;
use kuzure_rigid::Body;
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::Live;
use kuzure_voxel::{Cell, Region};

use crate::debris::centre;

/// The ball's radius, over the edge of a cube as large as the building's bounds.
const RADIUS: f32 = 0.15;

/// The ball's mass, over the building's.
const MASS: f32 = 0.5;

/// The ball's speed, over that of a fall through half the building's longest side.
const SPEED: f32 = 1.5;

/// The height of the hit, over that of the centre of mass.
const HEIGHT: f32 = 0.6;

/// Seconds of flight to the edge of the building, for each second that crossing it would take.
const RUN_UP: f32 = 0.5;

/// Radians by which the ball's line turns from +x away from the viewer, and how far a seed may
/// turn it back.
const BEARING: (f32, f32) = (0.65, -0.6);

/// A blast throws loose pieces out to this many times its radius.
const THROW_REACH: f32 = 2.5;

/// A ball of voxels that vanish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blast {
    /// In cells, where a whole number is the centre of a voxel.
    pub centre: [f64; 3],
    /// In cells.
    pub radius: f64,
}

/// What is done to a building at the start.
#[derive(Clone, Debug, Default)]
pub struct Damage {
    /// Boxes of voxels that vanish.
    pub removals: Vec<Region>,
    /// They also throw what they loosen.
    pub blasts: Vec<Blast>,
    /// Whether to throw a wrecking ball.
    pub ball: bool,
    /// Chooses the ball's line.
    pub seed: u64,
}

impl Blast {
    /// Whether it takes the voxel of a cell.
    pub fn takes(&self, cell: Cell) -> bool {
        let apart = [0, 1, 2].map(|axis| f64::from(cell[axis]) - self.centre[axis]);
        apart.iter().map(|part| part * part).sum::<f64>() <= self.radius * self.radius
    }
}

/// Whether a region holds a cell.
pub fn holds(region: &Region, cell: Cell) -> bool {
    (0..3).all(|axis| (region.min[axis]..region.max[axis]).contains(&cell[axis]))
}

impl Damage {
    /// Whether the voxel of a cell vanishes.
    pub fn takes(&self, cell: Cell) -> bool {
        self.removals.iter().any(|region| holds(region, cell))
            || self.blasts.iter().any(|blast| blast.takes(cell))
    }

    /// The velocity that the blasts give a loose piece. At a blast's rim, a small piece gets
    /// enough to fly twice the radius; a piece larger than the blast gets less.
    pub(super) fn throw(&self, place: Vec3, voxels: usize, origin: Cell, size: f32) -> Vec3 {
        let throw = |blast: &Blast| {
            let middle =
                [0, 1, 2].map(|at| (blast.centre[at] - f64::from(origin[at])) as f32 + 0.5);
            let (away, radius) =
                (place * (1.0 / size) - middle.into(), (blast.radius as f32).max(0.5));
            let near =
                ((THROW_REACH - away.length() / radius) / (THROW_REACH - 1.0)).clamp(0.0, 1.0);
            let light = (radius * radius / voxels as f32).min(1.0);
            let speed = near * light * (2.0 * GRAVITY as f32 * radius * size).sqrt();
            if speed > 0.0 { away * (speed / away.length().max(radius)) } else { Vec3::ZERO }
        };
        self.blasts.iter().map(throw).fold(Vec3::ZERO, |sum, one| sum + one)
    }

    /// A ball in flight toward the foot of the tallest part, scaled to the building.
    pub(super) fn ball(&self, live: &Live, origin: Cell) -> Option<Body> {
        let size = live.rules().setup().voxel_size as f32;
        let free = || live.voxels().filter(|(cell, voxel)| !voxel.anchor && cell[1] >= origin[1]);
        let bounds = free().map(|(cell, _)| Region::of(cell)).reduce(Region::union)?;
        let (mut mass, mut height, mut tall, mut top) = (0.0, 0.0, 0.0, Vec3::splat(0.0));
        for (cell, voxel) in free() {
            let (own, at) = (live.rules().mass(voxel), centre(cell, origin, size).to_f64());
            let weight = (at.y * at.y) * (at.y * at.y);
            (mass, height, tall, top) =
                (mass + own, height + own * at.y, tall + weight, top + at * weight);
        }
        let extent = Vec3::from(bounds.size().map(|side| side as f32 * size));
        let radius = (RADIUS * libm::cbrtf(extent.x * extent.y * extent.z)).max(0.75 * size);
        let aim = Vec3 {
            y: (HEIGHT * (height / mass) as f32).max(1.2 * radius),
            ..(top * (1.0 / tall)).to_f32()
        };
        // That point may be in the air, between two towers.
        let places = free().map(|(cell, _)| centre(cell, origin, size));
        let near = places.min_by(|a, b| (*a - aim).length().total_cmp(&(*b - aim).length()))?;
        let aim = Vec3 { y: near.y.max(1.2 * radius), ..near };

        let chance =
            (self.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as f32 / (1 << 24) as f32;
        let (sin, cos) = libm::sincosf(BEARING.0 + BEARING.1 * chance);
        let (heading, gravity) = (Vec3::new(cos, 0.0, -sin), GRAVITY as f32);
        let speed = SPEED * (gravity * extent.max_element()).sqrt();
        let edge = (bounds.min[0] - origin[0]) as f32 * size;
        let distance = (aim.x - edge + radius) / cos + RUN_UP * extent.max_element();
        let velocity = heading * speed + Vec3::new(0.0, 0.5 * gravity * distance / speed, 0.0);
        Some(
            Body::sphere(radius)
                .mass(MASS * mass as f32)
                .at(aim - heading * distance)
                .velocity(velocity),
        )
    }
}
