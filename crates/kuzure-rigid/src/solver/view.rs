//! A read-only view of one island.

use crate::dynamics::body::{BodyInfo, BodyState};
use crate::dynamics::contact::{ContactGraph, Manifold};
use crate::dynamics::island::{IslandContact, KINEMATIC};
use crate::step::StepContext;

/// One island, with its contacts in a fixed order.
pub(crate) struct IslandView<'a> {
    pub bodies: &'a [u32],
    /// Their slots are indices into `bodies`.
    pub contacts: &'a [IslandContact],

    pub all_states: &'a [BodyState],
    pub all_infos: &'a [BodyInfo],
    pub graph: &'a ContactGraph,
    pub step: &'a StepContext,
}

impl<'a> IslandView<'a> {
    pub fn states(&self) -> impl Iterator<Item = &'a BodyState> {
        self.bodies.iter().map(|&body| &self.all_states[body as usize])
    }

    pub fn manifold(&self, entry: &IslandContact) -> &'a Manifold {
        &self.graph.manifolds[entry.contact as usize]
    }

    /// The two bodies of a contact.
    pub fn states_of(&self, entry: &IslandContact) -> [&'a BodyState; 2] {
        self.graph.edges[entry.contact as usize].bodies.map(|body| &self.all_states[body as usize])
    }

    /// The same as indices into `bodies`, for those that are dynamic.
    pub fn local_bodies(&self, entry: &IslandContact) -> [Option<usize>; 2] {
        entry.slots.map(|slot| (slot < KINEMATIC).then_some(slot as usize))
    }

    /// Whether a contact is with a body from outside that moves, or whose surface does.
    pub fn is_driven(&self, entry: &IslandContact) -> bool {
        let ends = self.graph.edges[entry.contact as usize].bodies.map(|body| body as usize);
        ends.into_iter().zip(self.local_bodies(entry)).any(|(body, member)| {
            member.is_none() && self.all_infos[body].moves(&self.all_states[body])
        })
    }
}
