//! Whether statics holds a body. `solver::hold` has the method.

use serde::{Deserialize, Serialize};

use crate::tuning::MAX_HOLD_BACKOFF;

/// In order from the least held to the most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum HoldState {
    /// It is simulated, and is no part of a stack that needs help.
    #[default]
    Loose,
    /// It is simulated, and is falling from a stack. A column of such bodies is a stack again.
    Falling,
    /// It is simulated, as a free body of a stack.
    Released,
    /// It is fixed. Its forces are checked in each step.
    Held,
    /// It is fixed, as is its whole island, and nothing has changed since its forces were found.
    Settled,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Hold {
    pub state: HoldState,
    /// While it is free, the failed attempts to hold it. While it is held, the steps for which the
    /// search for its island's forces has gone on.
    pub attempts: u8,
    /// While it is free, the step from which it may be held.
    pub retry_at: u64,
}

impl HoldState {
    #[inline]
    pub fn is_held(self) -> bool {
        self >= Self::Held
    }
}

impl Hold {
    /// Whether an attempt to hold it may be made in a step.
    #[inline]
    pub fn is_due(self, step: u64) -> bool {
        step >= self.retry_at
    }

    /// After a failed attempt in a step. The wait doubles with each.
    pub fn deferred(self, step: u64) -> Self {
        let attempts = self.attempts.saturating_add(1).min(MAX_HOLD_BACKOFF);
        Self { attempts, retry_at: step + (1 << attempts), ..self }
    }

    /// After a change to the body or to what acts on it.
    pub fn unsettle(&mut self) {
        self.state = self.state.min(HoldState::Held);
    }

    /// After a change that no force can balance, such as a teleport.
    pub fn release(&mut self) {
        *self = Self { state: self.state.min(HoldState::Released), ..Self::default() };
    }
}
