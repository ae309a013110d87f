//! The state of an island, from one pass over its bodies.

use super::{PlanContext, joint_substeps};
use crate::dynamics::body::HoldState;
use crate::dynamics::island::{IslandRange, KINEMATIC};
use crate::settings::IslandSolver;
use crate::tuning::{ESTIMATE_PERIOD, MOVING_FRACTION, STILL_SPEED};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum IslandState {
    /// No body is held or was lately. It gets `soft`, until it is still and `soft` would get it wrong.
    Loose,
    /// It is what has come off a stack. It gets `soft`, but for its columns, which would rebound.
    Falling,
    /// It is a stack that needs help. Statics holds what it can, and the free bodies get what they need.
    Stack,
    /// All its bodies are held and nothing has changed. It costs nothing.
    Settled,
}

/// What one pass over an island's bodies finds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Census {
    pub state: IslandState,
    pub free: usize,
    /// Whether nearly all its bodies are slow, and may be held in this step.
    pub is_still: bool,
    /// Whether its bodies have just been added.
    pub is_new: bool,
    /// Whether it has bodies that were added a moment ago, above what they will rest on.
    pub is_landing: bool,
    /// The mass of its heaviest body over that of its lightest.
    pub mass_ratio: f32,
    /// Whether a free body had `exact` in the last step.
    pub had_exact: bool,
    /// The substeps that the free bodies had in the last step, on average.
    pub substeps: u16,
    /// The factor on the base substeps that its joints need.
    pub joint_factor: u16,
}

impl Census {
    pub fn of(range: &IslandRange, context: PlanContext<'_>) -> Self {
        let PlanContext { islands, bodies, step, .. } = context;
        let members = &islands.bodies[range.bodies.clone()];
        let holds = members.iter().map(|&body| bodies.holds[body as usize].state);
        let mut census = Self {
            state: IslandState::Loose,
            free: 0,
            is_still: false,
            is_new: bodies.solvers[members[0] as usize].is_none(),
            is_landing: false,
            mass_ratio: 1.0,
            had_exact: false,
            substeps: 0,
            joint_factor: 1,
        };
        if holds.clone().all(|state| state == HoldState::Settled) && !is_driven(range, context) {
            return Self { state: IslandState::Settled, ..census };
        }
        let (mut moving, mut lightest, mut heaviest) = (0, f32::MAX, 0.0_f32);
        let (mut soft, mut all_substeps) = (0, 0);
        for &body in members {
            let (hold, state) = (bodies.holds[body as usize], &bodies.states[body as usize]);
            census.state = census.state.max(match hold.state {
                HoldState::Loose => IslandState::Loose,
                HoldState::Falling => IslandState::Falling,
                _ => IslandState::Stack,
            });
            census.is_landing |= hold.state == HoldState::Released
                && hold.attempts == 0
                && hold.retry_at + ESTIMATE_PERIOD > step.count;
            if !hold.state.is_held() {
                let speed = state.velocity.linear;
                census.free += 1;
                if let Some(IslandSolver::Soft { substeps }) = bodies.solvers[body as usize] {
                    (soft, all_substeps) = (soft + 1, all_substeps + usize::from(substeps));
                }
                census.had_exact |= bodies.solvers[body as usize] == Some(IslandSolver::Exact);
                moving += usize::from(
                    speed.dot(speed) > STILL_SPEED * STILL_SPEED || !hold.is_due(step.count),
                );
            }
            (lightest, heaviest) = (lightest.min(state.mass.mass), heaviest.max(state.mass.mass));
        }
        // Bodies that have just been added are where they were put, and some may have been thrown.
        census.is_still = moving as f32 <= MOVING_FRACTION * members.len() as f32
            || census.is_new && 2 * moving < members.len();
        let substeps = ((all_substeps + soft / 2) / soft.max(1)) as u16;
        let joint_factor = if census.free > 0 { joint_substeps::factor(range, context) } else { 1 };
        Self { mass_ratio: heaviest / lightest, substeps, joint_factor, ..census }
    }
}

/// Whether an island has a contact or a joint with a kinematic body that moves.
fn is_driven(range: &IslandRange, context: PlanContext<'_>) -> bool {
    let PlanContext { islands, bodies, graph, joints, .. } = context;
    let contacts =
        islands.contacts[range.contacts.clone()].iter().filter(|it| it.slots.contains(&KINEMATIC));
    let jointed =
        islands.joints[range.joints.clone()].iter().filter(|it| it.slots.contains(&KINEMATIC));
    // A kinematic body that is asleep does not move.
    !islands.kinematic.bodies.is_empty()
        && contacts
            .flat_map(|entry| graph.edges[entry.contact as usize].bodies)
            .chain(jointed.flat_map(|entry| joints.states[entry.joint as usize].bodies))
            .any(|body| bodies.moves(body))
}
