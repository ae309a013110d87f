//! The trajectory file: the pose of every body at every step, as JSON.

mod read;
mod write;

pub use read::read;
pub(crate) use write::pose_numbers;
pub use write::write;
