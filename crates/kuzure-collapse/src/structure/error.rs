//! The error of a structure's settings and edits.

/// Why a `Structure` refused a setting or an edit. Nothing was changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StructureError {
    /// The cell's chunk is not loaded.
    #[error("the chunk of the cell {0:?} is not loaded")]
    NotLoaded([i32; 3]),
    /// A value is out of its range, as the text says.
    #[error("{0}")]
    Invalid(String),
}

/// Fails with [`StructureError::Invalid`] unless the condition holds.
pub fn require(condition: bool, message: impl FnOnce() -> String) -> Result<(), StructureError> {
    if condition { Ok(()) } else { Err(StructureError::Invalid(message())) }
}
