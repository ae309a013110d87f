//! Where to look from: what the user asks for, where the action is, and the view that results.

mod action;
mod choice;
mod fit;
mod view;

pub(crate) use action::Action;
pub use choice::Camera;
pub(crate) use fit::fit;
pub use view::View;
pub(crate) use view::direction;
