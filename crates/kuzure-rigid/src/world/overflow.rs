//! Setting aside a body whose motion has left the range of `f32`.

use kuzure_core::shape::{BodyKind, Shape};

use super::{Event, World};
use crate::dynamics::body::{BodyState, BuiltBody, collider_shapes};

use crate::dynamics::island::IslandRange;

impl World {
    /// Of the bodies whose motion overflowed, each with its speed before, takes the fastest of each
    /// island for the cause.
    pub(super) fn set_aside(&mut self, mut diverged: Vec<(u32, f32)>) {
        if diverged.is_empty() {
            return;
        }
        diverged.sort_unstable_by_key(|&(body, _)| body);
        let speed = |&body: &u32| {
            Some(diverged[diverged.binary_search_by_key(&body, |entry| entry.0).ok()?])
        };
        let cause = |island_range: &IslandRange| {
            self.islands.bodies[island_range.bodies.clone()]
                .iter()
                .filter_map(speed)
                .max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let causes: Vec<_> =
            self.islands.list.iter().chain([&self.islands.kinematic]).filter_map(cause).collect();
        for (body, _) in causes {
            self.remove_joints(body);
            self.remove_parts(body);
            let (mut info, state) =
                (self.bodies.infos[body as usize].clone(), self.bodies.states[body as usize]);
            (info.kind, info.properties.layers, info.properties.mask) = (BodyKind::Static, 0, 0);
            let state =
                BodyState { pose: state.pose, activity: state.activity, ..BodyState::default() };
            self.bodies.clear(body);
            // The shape was decomposed once, so that cannot fail.
            let parts = if let Shape::Voxels(_) = info.shape {
                Vec::new()
            } else {
                collider_shapes(&info.shape).unwrap_or_default()
            };
            self.install(body, BuiltBody { info, state, parts, is_asleep: false });
            self.events.list.extend(self.bodies.id(body).map(Event::SetAside));
        }
    }
}
