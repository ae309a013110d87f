//! A piece as a rigid body.

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::Voxels;
use kuzure_rigid::{Body, BodyRef, Shape};
use kuzure_statics::cracking::{Link, Piece, Rules};
use kuzure_voxel::Cell;

/// A piece is checked again once the forces on it pass what it has borne by this factor.
const RECHECK: f32 = 1.25;

/// The share of what it has borne that is still trusted a step later, as its contacts wander.
const TRUST: f32 = 0.95;

/// A shard breaks no further below one of these multiples of the least size, so that rubble has
/// boulders among its crumbs.
const TOUGHNESS: [usize; 8] = [1, 1, 2, 2, 3, 5, 8, 16];

/// A piece that has a body.
#[derive(Clone, Debug)]
pub struct Lump {
    /// Its voxels, by the cells in which they stood.
    pub piece: Piece,
    /// The cell whose lowest corner is the origin of its body.
    pub corner: Cell,
    /// The sum of the contact forces that it is known to bear, in newtons.
    borne: f32,
    /// Its entry of [`TOUGHNESS`].
    toughness: usize,
    /// Seconds for which it has slept.
    pub(super) rested: f32,
}

/// How a frame of cells lies and moves.
#[derive(Clone, Copy, Debug)]
pub(super) struct Flight {
    /// That of the lowest corner of `cell`.
    pub pose: Pose,
    pub cell: Cell,
    /// The velocity at the origin of the pose.
    pub velocity: Vec3,
    pub spin: Vec3,
}

pub(crate) fn offset(cell: Cell, from: Cell) -> Cell {
    [0, 1, 2].map(|axis| cell[axis] - from[axis])
}

/// The centre of a cell, in metres from the lowest corner of another.
pub(crate) fn centre(cell: Cell, from: Cell, size: f32) -> Vec3 {
    offset(cell, from).map(|part| (part as f32 + 0.5) * size).into()
}

pub(crate) fn pose(body: &BodyRef) -> Pose {
    Pose { position: body.position().into(), rotation: body.rotation().into() }
}

impl Flight {
    pub fn of(body: &BodyRef, cell: Cell) -> Self {
        let (pose, spin) = (pose(body), Vec3::from(body.angular_velocity()));
        let arm = pose.position - body.center_of_mass().into();
        Self { pose, cell, velocity: Vec3::from(body.velocity()) + spin.cross(arm), spin }
    }
}

impl Lump {
    /// A lump, and a body for it that goes on as its part of a flight would.
    pub(super) fn new(piece: Piece, rules: &Rules, flight: Flight) -> (Self, Body) {
        let size = rules.setup().voxel_size as f32;
        let lowest = |axis: usize| piece.voxels.iter().map(|it| it.0[axis]).min().unwrap_or(0);
        let (corner, mut voxels) = ([0, 1, 2].map(lowest), Voxels::new(size));
        let (mut mass, mut moment) = (0.0, Vec3::splat(0.0));
        for &(cell, voxel) in &piece.voxels {
            let density = rules.materials()[voxel.material].density;
            voxels.set(offset(cell, corner), density as f32);
            mass += density;
            moment += centre(cell, flight.cell, size).to_f64() * density;
        }
        let arm = flight.pose.rotation.rotate((moment * (1.0 / mass)).to_f32());
        let origin = offset(corner, flight.cell).map(|part| part as f32 * size);
        let body = Body::new(Shape::Voxels(voxels))
            .density(1.0)
            .report_contacts(true)
            .at(flight.pose.transform(origin.into()))
            .rotated(flight.pose.rotation)
            .velocity(flight.velocity + flight.spin.cross(arm))
            .angular_velocity(flight.spin);
        (Self { piece, corner, borne: 0.0, toughness: 1, rested: 0.0 }, body)
    }

    /// Makes it a shard, whose toughness follows from its cells.
    pub(super) fn temper(&mut self) {
        let mix = |hash: u64, part: i32| (hash ^ part as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = self.corner.into_iter().fold(self.piece.voxels.len() as u64, mix);
        self.toughness = TOUGHNESS[(hash >> 61) as usize];
    }

    /// Gives it more cuts, after which nothing is known of what it bears.
    pub(super) fn weaken(&mut self, cuts: Vec<Link>) {
        (self.piece.cuts, self.borne) = (cuts, 0.0);
    }

    /// Whether it is large enough to make two shards of at least `least` voxels.
    pub(super) fn can_split(&self, least: usize) -> bool {
        self.piece.voxels.len() / self.toughness >= 2 * least
    }

    /// Hears the sum of the forces on it, and says whether they could be too much.
    pub(super) fn doubts(&mut self, force: f32) -> bool {
        let doubts = force > RECHECK * self.borne;
        self.borne = if doubts { force } else { (TRUST * self.borne).max(force.min(self.borne)) };
        doubts
    }
}
