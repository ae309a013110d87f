//! The camera that the user asks for, and the view that it resolves to.

mod setting;
mod view;

pub use setting::Camera;
pub(crate) use setting::CameraMode;
pub use view::View;
pub(crate) use view::direction;
