//! Voxel model files, whose format is detected from their content.

mod bedrock;
mod builder;
mod contents;
mod gzip;
mod json;
mod legacy;
mod litematic;
mod losses;
mod materials;
mod nbt;
mod sponge;
mod staged;
mod structure;
mod vox;

use std::ops::RangeInclusive;
use std::path::Path;

use kuzure_voxel::Model;

use crate::FileError;
use contents::Contents;
pub use losses::losses;
pub use materials::{apply_materials, find_material};
use nbt::{ByteOrder, Tag};
pub use sponge::write as write_schem;
pub use staged::StagedModels;
pub use vox::write as write_vox;

/// The voxel sizes, in metres, that single precision and the contact tolerances support.
pub const VOXEL_SIZES: RangeInclusive<f64> = 0.001..=100.0;

const EXTENSIONS: [&str; 6] =
    [".vox", ".schem", ".schematic", ".litematic", ".nbt", ".mcstructure"];

const TRUNCATED: &str = "the file ends too early; it may be truncated";

const UNKNOWN: &str = "this is no voxel model that Kuzure knows; it reads .vox, .schem, \
                       .schematic, .litematic, structure .nbt, .mcstructure and structure JSON";

/// Whether a file is meant as a voxel model and not as a scene. The name counts too, so that a
/// damaged model is reported as one.
pub fn is_model(name: &str, bytes: &[u8]) -> bool {
    bytes.starts_with(vox::MAGIC)
        || bytes.starts_with(gzip::MAGIC)
        || nbt::starts(bytes)
        || EXTENSIONS.iter().any(|extension| name.to_lowercase().ends_with(extension))
        || json::has_voxels(bytes)
}

/// Reads a model that has at least one voxel. Errors carry the file's `name`.
pub fn parse(name: &str, bytes: &[u8]) -> Result<Model, FileError> {
    let named = |cause: String| FileError::new(name, cause);
    let bytes = &*gzip::decompress(bytes).map_err(named)?;
    let model = if bytes.is_empty() {
        Err(named("the file is empty".into()))
    } else if bytes.starts_with(vox::MAGIC) || vox::MAGIC.starts_with(bytes) {
        vox::parse(bytes).map_err(named)
    } else if nbt::starts(bytes) {
        minecraft(bytes).map(|it| Model { source: Some(bytes.into()), ..it.model }).map_err(named)
    } else if json::starts(bytes) || json::has_voxels(bytes) {
        json::parse(name, bytes)
    } else {
        Err(named(UNKNOWN.into()))
    }?;
    if model.grid.is_empty() {
        return Err(named("the model is empty: it has no visible voxels".into()));
    }
    Ok(model)
}

/// Reads any of the formats that are built on NBT.
fn minecraft(bytes: &[u8]) -> Result<Contents<'_>, String> {
    let root = Tag::root(bytes)?;
    if root.order() == ByteOrder::Little {
        return if root.has("structure") { bedrock::parse(root) } else { Err(UNKNOWN.into()) };
    }
    let root = sponge::schematic(root);
    if root.has("Regions") {
        litematic::parse(root)
    } else if sponge::is_sponge(root) {
        sponge::parse(root)
    } else if root.has("Blocks") {
        legacy::parse(root)
    } else if root.has("blocks") {
        structure::parse(root)
    } else if root.has("Width") {
        Err("the model is empty: the schematic holds no blocks".into())
    } else {
        Err(UNKNOWN.into())
    }
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the file is damaged: {cause}")
}

/// Writes a model in some format.
pub type Writer = fn(&Model, &mut dyn std::io::Write) -> std::io::Result<()>;

/// The formats that are written.
enum Format {
    Vox,
    Sponge,
}

impl Format {
    fn of(path: &Path) -> Option<Self> {
        let is_folder = path.to_string_lossy().ends_with(std::path::is_separator);
        match path.extension().filter(|_| !is_folder)? {
            vox if vox.eq_ignore_ascii_case("vox") => Some(Self::Vox),
            schem if schem.eq_ignore_ascii_case("schem") => Some(Self::Sponge),
            _ => None,
        }
    }
}

/// The writer that a path's ending asks for, if it is that of a model.
pub fn writer(path: &Path) -> Option<Writer> {
    Some(match Format::of(path)? {
        Format::Vox => write_vox,
        Format::Sponge => write_schem,
    })
}
