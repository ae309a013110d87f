//! The stacking lab's pictures and its lesson page.

mod lesson;
mod picture;

pub use lesson::Lesson;
pub use picture::Picture;
