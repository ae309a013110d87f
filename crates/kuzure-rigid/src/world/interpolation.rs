//! Where bodies were before the last step, for drawing between steps.

use kuzure_core::executor::ParallelScope;
use kuzure_core::math::{Pose, Quat};
use kuzure_geometry::contact::PackedPose;

use super::{BodyRef, World};
use crate::bits::ones_in;

/// Bodies that a thread takes at a time.
const BODY_GRAIN: usize = 512;

/// For each body, its pose before the step with that number.
#[derive(Clone, Default)]
pub(crate) struct PreviousPoses(pub Vec<(u64, Pose)>);

impl PreviousPoses {
    /// The body has been put somewhere, and has not moved there.
    pub fn forget(&mut self, body: u32) {
        self.0.get_mut(body as usize).into_iter().for_each(|previous| previous.0 = u64::MAX);
    }
}

impl World {
    pub(super) fn remember_poses(&mut self, scope: &ParallelScope<'_>) {
        self.previous.0.resize(self.bodies.states.len(), (u64::MAX, Pose::IDENTITY));
        scope.for_chunks(&mut self.previous.0, BODY_GRAIN, |start, previous| {
            for body in ones_in(&self.bodies.awake, start..start + previous.len()) {
                let PackedPose { position, rotation, .. } = self.bodies.states[body].pose;
                previous[body - start] = (self.steps, Pose { position, rotation });
            }
        });
    }
}

impl BodyRef<'_> {
    /// Its position and rotation at a `fraction` of the last step: 0 is before that step, and 1 is
    /// now. A body that has been added or put somewhere since, or restored, is where it is now.
    ///
    /// To draw smoothly at any frame rate, pass the time left over from fixed steps, divided by `dt`.
    #[doc(alias = "previous_pose")]
    pub fn interpolated_pose(&self, fraction: f32) -> ([f32; 3], [f32; 4]) {
        let (world, now) = (self.world, self.state().pose);
        let previous = world.previous.0.get(self.index as usize).filter(|it| it.0 == world.steps);
        let Some(&(_, before)) = previous else { return (self.position(), self.rotation()) };
        let [from, to] = [before.rotation, now.rotation].map(<[f32; 4]>::from);
        let sign = (0..4).map(|index| from[index] * to[index]).sum::<f32>().signum();
        let mixed = std::array::from_fn(|index| {
            sign * from[index] * (1.0 - fraction) + to[index] * fraction
        });
        let rotation = Quat::from_unnormalised(mixed).unwrap_or(now.rotation);
        let centre = before.position + (now.position - before.position) * fraction;
        let position = centre - rotation.rotate(world.bodies.infos[self.index as usize].centre);
        (position.into(), rotation.into())
    }
}
