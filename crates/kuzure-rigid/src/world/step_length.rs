//! What must follow a change in the length of the step.

use super::World;
use crate::step::StepContext;

impl World {
    /// Records the longest substep. If the step has grown, marks as stale each body that could
    /// outrun the speculative contacts of the last one.
    pub(super) fn adopt_step_length(&mut self, step: &StepContext) {
        self.longest_substep = step.longest_substep;
        if step.dt <= step.last_dt {
            return;
        }
        let fall = 0.5 * step.gravity.length() * (step.dt * step.dt - step.last_dt * step.last_dt);
        for body in self.bodies.awake.ones() {
            let state = &mut self.bodies.states[body];
            let reach = state.delta.max_body_motion(state.pose, state.extent)
                + state.velocity.max_body_motion(state.pose, state.extent) * step.dt;
            if reach + fall > state.activity.recycle_distance {
                (state.activity.stale, state.activity.fast) = (1.0, 1.0);
            }
        }
    }
}
