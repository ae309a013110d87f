//! A detached piece of a structure, as a rigid body.

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::random;
use kuzure_core::shape::Voxels;
use kuzure_rigid::{Body, BodyRef, Shape};
use kuzure_statics::cracking::{FrameFactory, Link, Piece};
use kuzure_voxel::{Cell, GridPlacement};

use crate::tuning::{RETEST_FACTOR, SHARD_SIZE_FACTORS, SURVIVED_LOAD_DECAY};

/// A piece that has a rigid body.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// Its voxels, by their cells in the structure.
    pub piece: Piece,
    /// Where those cells lie in its body's frame.
    pub placement: GridPlacement,
    /// The sum of contact forces that it has survived, in newtons.
    survived_load: f32,
    /// Its entry of [`SHARD_SIZE_FACTORS`], or 1 if it is no shard.
    size_factor: usize,
    /// Seconds for which it has slept.
    pub(super) sleep_time: f32,
}

/// The pose and velocity of what a fragment breaks off: the structure, or a larger fragment.
#[derive(Clone, Copy, Debug)]
pub(super) struct ParentMotion {
    placement: GridPlacement,
    pose: Pose,
    /// The velocity at the origin of `pose`.
    velocity: Vec3,
    angular_velocity: Vec3,
}

/// A body's position and rotation.
pub fn body_pose(body: &BodyRef) -> Pose {
    Pose { position: body.position().into(), rotation: body.rotation().into() }
}

impl ParentMotion {
    pub fn at_rest(placement: GridPlacement) -> Self {
        Self { placement, pose: Pose::IDENTITY, velocity: Vec3::ZERO, angular_velocity: Vec3::ZERO }
    }

    pub fn of_body(body: &BodyRef, placement: GridPlacement) -> Self {
        let (pose, angular_velocity) = (body_pose(body), Vec3::from(body.angular_velocity()));
        let arm = pose.position - body.center_of_mass().into();
        let velocity = Vec3::from(body.velocity()) + angular_velocity.cross(arm);
        Self { placement, pose, velocity, angular_velocity }
    }
}

impl Fragment {
    /// A fragment, and a body for it that continues its parent's rigid motion.
    pub(super) fn new(piece: Piece, factory: &FrameFactory, parent: ParentMotion) -> (Self, Body) {
        let lowest =
            |axis: usize| piece.voxels.iter().map(|(cell, _)| cell[axis]).min().unwrap_or(0);
        let origin: Cell = [0, 1, 2].map(lowest);
        let placement = GridPlacement { origin, ..parent.placement };
        let mut voxels = Voxels::new(placement.voxel_size);
        let (mut density_sum, mut moment) = (0.0, Vec3::splat(0.0));
        for &(cell, voxel) in &piece.voxels {
            let density = factory.materials()[voxel.material].density;
            voxels.set(placement.to_local(cell), density as f32);
            density_sum += density;
            moment += parent.placement.centre(cell).to_f64() * density;
        }
        let arm = parent.pose.rotation.rotate((moment * (1.0 / density_sum)).to_f32());
        let body = Body::new(Shape::Voxels(voxels))
            .density(1.0)
            .report_contacts(true)
            .at(parent.pose.transform(parent.placement.corner(origin)))
            .rotated(parent.pose.rotation)
            .velocity(parent.velocity + parent.angular_velocity.cross(arm))
            .angular_velocity(parent.angular_velocity);
        (Self { piece, placement, survived_load: 0.0, size_factor: 1, sleep_time: 0.0 }, body)
    }

    /// Draws a shard's size factor from a hash of its position and size.
    pub(super) fn draw_size_factor(&mut self) {
        let words = self.placement.origin.map(|coordinate| coordinate as u64);
        let hash = random::hash(self.piece.voxels.len() as u64, words);
        self.size_factor = SHARD_SIZE_FACTORS[(hash >> 61) as usize];
    }

    /// Replaces its broken bonds, which voids the load that it has survived.
    pub(super) fn set_broken_bonds(&mut self, bonds: Vec<Link>) {
        (self.piece.cuts, self.survived_load) = (bonds, 0.0);
    }

    /// Whether it is large enough for two shards of the minimum size.
    pub(super) fn can_split(&self, min_shard_voxels: usize) -> bool {
        self.piece.voxels.len() / self.size_factor >= 2 * min_shard_voxels
    }

    /// Records the sum of its contact forces, and returns whether that calls for a fracture test.
    pub(super) fn record_load(&mut self, force: f32) -> bool {
        let survived = self.survived_load;
        let needs_test = force > RETEST_FACTOR * survived;
        self.survived_load = if needs_test {
            force
        } else {
            (SURVIVED_LOAD_DECAY * survived).max(force.min(survived))
        };
        needs_test
    }
}
