//! The trajectory file: the pose of every body at every step, as JSON.

mod read;
mod write;

pub use read::read;
pub(crate) use write::pose_numbers;
pub use write::write;

/// How a trajectory is meant to be seen.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Staging {
    /// The camera that the motion was made for, as the command takes it.
    pub camera: Option<String>,
    /// Whether the static bodies are the subject, and so are never drawn as glass.
    pub ruin: bool,
}
