//! The public types of `kuzure::Structure`, its checked edits, and its snapshot format.
//!
//! `kuzure` re-exports the types, so whatever only other crates need is a free function.

mod block;
mod edit;
mod error;
mod kinds;
mod mesh;
mod model;
mod settings;
pub mod snapshot;
mod update;

pub use block::{Block, Material, MaterialProperties, block_from_voxel, material_from_id};
pub use edit::{check_reach, load_chunk, preview, set, set_load, solve, unload_chunk};
pub use error::{StructureError, require};
pub use kinds::{AttachedBlock, BlockKind, Kinds};
pub use mesh::{BlockMesh, mesh};
pub use model::{from_model, model_from_blocks, settings_of_model, structural_voxels};
pub use settings::{StructureSettings, build, settings_of};
pub use update::{Piece, StructureUpdate, report};
