//! What a click does: it picks a cell, or throws the ball.

use kuzure_core::math::Vec3;
use kuzure_rigid::Filter;
use kuzure_voxel::Cell;

use super::{Playground, PlaygroundError};
use crate::ball::WreckingBall;
use crate::tuning::PLAYGROUND_BALL;
use crate::tuning::playground::{
    BALL_ANGULAR_DAMPING, BALL_LINEAR_DAMPING, MIN_BALL_MASS, MIN_LENGTH, STEP_BUDGET,
};

/// A ray from the camera, in the rigid world's frame.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    /// In metres.
    pub origin: [f32; 3],
    /// A unit vector.
    pub direction: [f32; 3],
}

/// Where a ray meets the building or the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellHit {
    /// The block, unless it is the ground.
    pub block: Option<Cell>,
    /// The cell before it, unless that holds a block that is cut away.
    pub vacancy: Option<Cell>,
}

impl Playground {
    /// Throws the ball along a ray, from at most one building's length before what the ray hits.
    pub fn throw(&mut self, Ray { origin, direction }: Ray) -> Result<(), PlaygroundError> {
        let length = self.voxel_size() * self.size.into_iter().fold(MIN_LENGTH, i32::max) as f32;
        let Self { structure, world, debris, .. } = self;
        // A step of no time brings the structure's body up to date for the ray cast.
        debris.step(structure, world, 0.0, STEP_BUDGET)?;
        let (origin, direction) = (Vec3::from(origin), Vec3::from(direction));
        let hit = world.cast_ray(origin, direction, 3.0 * origin.length(), Filter::default())?;
        let distance = hit.map_or(origin.length(), |hit| hit.distance());

        let gravity = world.gravity().into();
        let mut ball =
            WreckingBall::scaled(&PLAYGROUND_BALL, Vec3::splat(length), self.mass, gravity)
                .thrown_at(origin + direction * distance, direction, distance.min(length));
        ball.position.y = ball.position.y.max(ball.radius);
        ball.mass = ball.mass.max(MIN_BALL_MASS);
        let body = ball.body().linear_damping(BALL_LINEAR_DAMPING);
        world.add(body.angular_damping(BALL_ANGULAR_DAMPING))?;
        self.is_dirty = true;
        Ok(())
    }

    /// Walks the grid along a ray, cell by cell. A ray cast would hit what is cut away.
    pub fn pick(&self, Ray { origin, direction }: Ray) -> Option<CellHit> {
        let Self { structure, debris, .. } = self;
        let placement = debris.placement(structure);
        let start = origin.map(|metres| metres / placement.voxel_size);
        let mut cell = start.map(|cells| cells.floor() as i32);
        let range = Vec3::from(start).length() + self.size.iter().sum::<i32>() as f32;
        for _ in 0..(4.0 * range) as u32 {
            let exit_distance = |axis: usize| {
                let boundary = cell[axis] + i32::from(direction[axis] >= 0.0);
                (boundary as f32 - start[axis]).abs() / direction[axis].abs().max(1e-9)
            };
            let axis = (0..3).min_by(|&a, &b| exit_distance(a).total_cmp(&exit_distance(b)))?;
            let previous = cell;
            cell[axis] += if direction[axis] >= 0.0 { 1 } else { -1 };
            let is_solid = cell[1] < 0 || self.is_shown(placement.to_grid(cell));
            if previous[1] >= 0 && is_solid {
                let [cell, previous] = [cell, previous].map(|local| placement.to_grid(local));
                let block = self.is_shown(cell).then_some(cell);
                return Some(CellHit {
                    block,
                    vacancy: structure.get(previous).is_none().then_some(previous),
                });
            }
        }
        None
    }
}
