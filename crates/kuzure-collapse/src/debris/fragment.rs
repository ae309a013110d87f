//! A detached piece of a structure, as a rigid body.

use std::sync::Arc;

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::random;
use kuzure_core::shape::Voxels;
use kuzure_rigid::{Body, BodyId, BodyRef, Shape};
use kuzure_statics::cracking::{FrameFactory, Load};
use kuzure_statics::lattice::Lattice;
use kuzure_voxel::{Cell, GridPlacement};

use super::DebrisConfig;
use crate::tuning::{RETEST_FACTOR, SHARD_SIZE_FACTORS, SURVIVED_LOAD_DECAY};

/// A piece that has a rigid body.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// Its voxels, by the cells in which they stood.
    pub piece: Arc<Lattice>,
    /// Where those cells lie in its body's frame.
    pub placement: GridPlacement,
    /// The mass of its body, which changes if the host edits that.
    pub(super) mass: f32,
    /// The sum of contact forces that it has survived, in newtons.
    pub(super) survived_load: f32,
    /// Its entry of [`SHARD_SIZE_FACTORS`], or 1 if it is no shard.
    pub(super) size_factor: usize,
    /// Seconds for which it has lain still.
    pub(super) rest_time: f32,
    /// Where it has lain for that long.
    pub(super) rest_pose: Pose,
    pub(super) pin: Pin,
}

/// Whether a fragment is held in place as rubble.
#[derive(Clone, Debug)]
pub(super) enum Pin {
    Free,
    /// Its body is static. These are the loads that it put on the structure when it was pinned.
    Pinned(Arc<[(Cell, Load)]>),
    /// It is free again but has not moved yet, so pinned rubble may rest on it.
    Freed,
}

/// Where the cells of the structure or of a fragment are, and how they move.
#[derive(Clone, Copy, Debug)]
pub(super) struct MovingGrid {
    /// The fragment, or `None` for the structure.
    pub fragment: Option<BodyId>,
    pub placement: GridPlacement,
    pub pose: Pose,
    /// The velocity at the origin of `pose`.
    pub velocity: Vec3,
    pub angular_velocity: Vec3,
}

/// A body's position and rotation.
pub fn body_pose(body: &BodyRef) -> Pose {
    Pose { position: body.position().into(), rotation: body.rotation().into() }
}

impl MovingGrid {
    pub fn of_body(body: &BodyRef, placement: GridPlacement) -> Self {
        let (pose, angular_velocity) = (body_pose(body), Vec3::from(body.angular_velocity()));
        let arm = pose.position - body.center_of_mass().into();
        let velocity = Vec3::from(body.velocity()) + angular_velocity.cross(arm);
        Self { fragment: Some(body.id()), placement, pose, velocity, angular_velocity }
    }

    /// The centre of a cell, in world space.
    pub fn centre(&self, cell: Cell) -> Vec3 {
        self.pose.transform(self.placement.centre(cell))
    }

    /// The cell at a point in world space.
    pub fn cell_at(&self, point: Vec3) -> Cell {
        self.placement.cell_at(self.pose.inverse().transform(point))
    }

    /// The axis of the cells that is nearest to a direction in world space, and its sign along that.
    pub fn nearest_axis(&self, direction: Vec3) -> (usize, i32) {
        let local = self.to_local(direction).to_array();
        let axis = (0..3).max_by(|&a, &b| local[a].abs().total_cmp(&local[b].abs())).unwrap_or(0);
        (axis, local[axis].signum() as i32)
    }

    /// A direction in world space, along the axes of the cells.
    pub fn to_local(self, direction: Vec3) -> Vec3 {
        self.pose.rotation.inverse().rotate(direction)
    }
}

impl Fragment {
    /// A fragment, and a body for it that continues its parent's rigid motion.
    pub(super) fn new(
        piece: Lattice,
        factory: &FrameFactory,
        config: &DebrisConfig,
        parent: MovingGrid,
    ) -> (Self, Body) {
        let cells: Vec<_> = piece.voxels().collect();
        let origin =
            [0, 1, 2].map(|axis| cells.iter().map(|(cell, _)| cell[axis]).min().unwrap_or(0));
        let placement = GridPlacement { origin, ..parent.placement };
        let mut voxels = Voxels::new(placement.voxel_size);
        let (mut density_sum, mut moment) = (0.0, Vec3::splat(0.0));
        for (cell, voxel) in cells {
            let density = factory.materials()[voxel.material].density;
            voxels.set(placement.to_local(cell), density as f32);
            if let Some(surface) = config.surface(voxel.material) {
                voxels.set_surface(placement.to_local(cell), Some(surface));
            }
            density_sum += density;
            moment += parent.placement.centre(cell).to_f64() * density;
        }
        let arm = parent.pose.rotation.rotate((moment * (1.0 / density_sum)).to_f32());
        let rest_pose = Pose {
            position: parent.pose.transform(parent.placement.corner(origin)),
            ..parent.pose
        };
        let body = Body::new(Shape::Voxels(voxels))
            .density(1.0)
            .report_contacts(true)
            .at(rest_pose.position)
            .rotated(parent.pose.rotation)
            .velocity(parent.velocity + parent.angular_velocity.cross(arm))
            .angular_velocity(parent.angular_velocity);
        let piece = Arc::new(piece);
        (
            Self {
                piece,
                placement,
                mass: 0.0,
                survived_load: 0.0,
                size_factor: 1,
                rest_time: 0.0,
                rest_pose,
                pin: Pin::Free,
            },
            body,
        )
    }

    /// Draws a shard's size factor from a hash of its position and size.
    pub(super) fn draw_size_factor(&mut self) {
        let words = self.placement.origin.map(|coordinate| coordinate as u64);
        let hash = random::hash(self.piece.len() as u64, words);
        self.size_factor = SHARD_SIZE_FACTORS[(hash >> 61) as usize];
    }

    /// Whether it is large enough for two shards of the minimum size.
    pub(super) fn can_split(&self, min_shard_voxels: usize) -> bool {
        self.piece.len() / self.size_factor >= 2 * min_shard_voxels
    }

    /// Takes the sum of its contact forces, and returns whether that calls for a fracture test.
    pub(super) fn needs_test(&mut self, force: f32) -> bool {
        let survived = self.survived_load;
        self.survived_load = (SURVIVED_LOAD_DECAY * survived).max(force.min(survived));
        force > RETEST_FACTOR * survived
    }
}
