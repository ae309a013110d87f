//! Contacts: what each one holds, and the graph that they make.

mod graph;
mod manifold;
mod pairs;

pub(crate) use graph::{COLOURS, ContactEdge, ContactGraph, ContactKey};
pub(crate) use manifold::{ContactFrame, ContactPlane, Forces, LeverArms, Manifold, PointOffsets};
pub(crate) use pairs::{Pair, Pairs};
