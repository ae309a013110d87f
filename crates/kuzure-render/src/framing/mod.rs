//! Automatic framing: where the action is, the view that fits it, and what would hide it.

mod action;
mod fit;
mod occluders;

pub use action::Action;
pub use fit::{fit, view_of};
pub use occluders::find_occluders;
