//! The trajectory file: the pose of every body at every step, as JSON.

mod read;
mod skins;
mod write;

pub use read::read;
pub(crate) use write::pose_numbers;
pub use write::write;

/// What a trajectory stores about how to view it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ViewHints {
    /// The camera that the motion was made for, as the command takes it.
    pub camera: Option<String>,
    /// Whether the static bodies are the subject, and so are never drawn translucent.
    pub ruin: bool,
    /// Whether the faces of boxes that look at the camera show their exact colour.
    pub is_printed: bool,
    /// The travel of a camera that moves through layers.
    pub dolly: Option<kuzure_core::frames::Dolly>,
}
