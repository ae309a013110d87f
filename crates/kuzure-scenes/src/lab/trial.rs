//! One experiment: boxes dropped in a column, on an ordinary world.

use kuzure_core::frames::Surface;
use kuzure_rigid::{Body, Error, Settings, World};

/// Seconds in a step.
pub const DT: f32 = 1.0 / 60.0;

/// Half of a box's width and height, in metres.
pub const HALF: [f32; 2] = [1.5, 0.5];

/// The height of each box, from the lowest, at time 0 and after each step.
pub struct Trial {
    frames: Vec<Vec<f32>>,
}

impl Trial {
    /// Drops a box from each of the heights in `starts`.
    pub fn run(settings: Settings, starts: &[f32], steps: usize) -> Result<Self, Error> {
        let ground = Some(Surface::new(0.6, 0.0));
        let mut world = World::new(settings.gravity([0.0, -9.8, 0.0]).ground(ground).sleep(false))?;
        let box_at = |y| {
            Body::cuboid([HALF[0], HALF[1], HALF[0]])
                .at([0.0, y, 0.0])
                .mass(1.0)
                .lock_rotation(true)
        };
        let ids = starts.iter().map(|&y| world.add(box_at(y))).collect::<Result<Vec<_>, _>>()?;
        let mut frames = vec![starts.to_vec()];
        for _ in 0..steps {
            world.step(DT)?;
            let heights = ids.iter().map(|&id| Ok(world.body(id)?.position()[1]));
            frames.push(heights.collect::<Result<_, Error>>()?);
        }
        Ok(Self { frames })
    }

    /// The heights after a step.
    pub fn at(&self, step: usize) -> &[f32] {
        &self.frames[step]
    }

    /// The heights this many steps before the last.
    pub fn before_end(&self, steps: usize) -> &[f32] {
        self.at(self.frames.len() - 1 - steps)
    }

    /// The deepest final overlap, of two boxes or of a box and the ground.
    pub fn depth(&self) -> f32 {
        let heights = self.before_end(0);
        let floors = [0.0].into_iter().chain(heights.iter().map(|y| y + HALF[1]));
        floors.zip(heights).map(|(floor, y)| floor - (y - HALF[1])).fold(0.0, f32::max)
    }

    /// The most that any box rose above its lowest height so far.
    pub fn rebound(&self) -> f32 {
        let of_box = |index: usize| {
            let rises = self.frames.iter().scan(f32::MAX, |lowest, heights| {
                *lowest = lowest.min(heights[index]);
                Some(heights[index] - *lowest)
            });
            rises.fold(0.0, f32::max)
        };
        (0..self.at(0).len()).map(of_box).fold(0.0, f32::max)
    }

    /// The widest range of heights that one box had over the last `steps`.
    pub fn range(&self, steps: usize) -> f32 {
        let of_box = |index: usize| {
            let heights = (0..=steps).map(|back| self.before_end(back)[index]);
            heights.clone().fold(f32::MIN, f32::max) - heights.fold(f32::MAX, f32::min)
        };
        (0..self.at(0).len()).map(of_box).fold(0.0, f32::max)
    }
}
