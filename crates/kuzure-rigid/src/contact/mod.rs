//! Contacts: what each one holds, and the graph that they make.

mod graph;
mod manifold;
mod pairs;

pub(crate) use graph::{COLOURS, Edge, Graph};
pub(crate) use manifold::{Arms, Axes, Forces, Manifold, Plane, Spots};
pub(crate) use pairs::{NONE, Pair, Pairs};
