//! The snapshot format of a structure.
//!
//! A snapshot is `MAGIC`, then the format's version and the CRC-32 of the body, each a
//! little-endian `u32`, and then the body: `Contents` in `postcard`'s encoding. Version 2 appends
//! the magnitude of gravity to the body as a little-endian `f64`, and is written only if that is
//! not the default.
//!
//! `postcard` encodes fields by position, so their order and types must never change.

use kuzure_statics::cracking::{BondFailure, Load, Voxel};
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::{LiveStructure, State, StateLists};
use kuzure_voxel::{Cell, Grid, Joins, Material, Materials};
use serde::{Deserialize, Serialize};

use super::{
    Kinds, MaterialProperties, StructureError, StructureSettings, build, check_reach, require,
};
use crate::debris::SavedDebris;

const MAGIC: &[u8; 8] = b"KUZUBLKS";
/// The latest version of the format.
const VERSION: u32 = 3;

/// What version 3 adds after the gravity.
#[derive(Default, Serialize, Deserialize)]
pub struct Extras {
    /// The kinds of the model that the structure was made from.
    pub kinds: Kinds,
    /// Its pieces, which are bodies of a world.
    pub debris: Option<SavedDebris>,
}

/// The body of version 1.
#[derive(Serialize, Deserialize)]
struct Contents {
    voxel_size: f64,
    joins_touching: bool,
    ground: Option<i32>,
    strength: f64,
    materials: Vec<MaterialRecord>,
    falls: bool,
    voxels: Vec<VoxelRecord>,
    /// Each with whether it is cut, and not only cracked.
    broken_bonds: Vec<([Cell; 2], bool)>,
    /// External force and torque.
    loads: Vec<(Cell, [[f64; 3]; 2])>,
    /// `None` unless the structure is endless.
    loaded_chunks: Option<Vec<Cell>>,
    /// The cells that wait for a solve, each with whether its damage adds to the penalty.
    dirty_cells: Vec<(Cell, bool)>,
    /// The same for sand that may move.
    active_sand: Vec<(Cell, bool)>,
    sideways_sand_moves: u64,
    /// The lowest layer that ever held a voxel.
    lowest_layer: i32,
    penalty: f64,
}

#[derive(Serialize, Deserialize)]
struct MaterialRecord {
    name: String,
    /// Density, Young's modulus, Poisson's ratio, and the tensile, compressive and shear strengths.
    constants: [f64; 6],
    color: [u8; 3],
    loose: bool,
}

/// Cell, index in `materials`, whether it is an anchor, tag, and damage and utilisation.
type VoxelRecord = (Cell, u16, bool, u32, [f32; 2]);

impl MaterialRecord {
    fn new(material: &Material) -> Self {
        let constants = [
            material.density,
            material.youngs_modulus,
            material.poisson_ratio,
            material.tensile_strength,
            material.compressive_strength,
            material.shear_strength,
        ];
        let name = material.name.to_string();
        Self { name, constants, color: material.color, loose: material.loose }
    }

    fn into_properties(self) -> MaterialProperties {
        let [density, modulus, poisson_ratio, tensile, compressive, shear] = self.constants;
        MaterialProperties::default()
            .name(self.name)
            .color(self.color)
            .loose(self.loose)
            .density(density)
            .elasticity(modulus, poisson_ratio)
            .strengths(tensile, compressive, shear)
    }
}

/// A structure's settings and logical state as bytes.
pub fn encode(structure: &LiveStructure, extras: &Extras) -> Vec<u8> {
    let (factory, state) = (structure.factory(), structure.state().lists());
    let voxel = |(cell, voxel, results): (_, Voxel, _)| {
        (cell, voxel.material.index() as u16, voxel.anchor, voxel.tag, results)
    };
    let broken_bond = |(cells, kind)| (cells, kind == BondFailure::Cut);
    let load = |(cell, load): (_, Load)| (cell, load.into());
    let contents = Contents {
        voxel_size: factory.setup().voxel_size,
        joins_touching: factory.setup().joins == Joins::Touching,
        ground: factory.setup().ground,
        strength: factory.setup().strength,
        materials: factory.materials().iter().map(|entry| MaterialRecord::new(entry.1)).collect(),
        falls: state.falls,
        voxels: state.voxels.into_iter().map(voxel).collect(),
        broken_bonds: state.broken_bonds.into_iter().map(broken_bond).collect(),
        loads: state.loads.into_iter().map(load).collect(),
        loaded_chunks: state.chunks,
        dirty_cells: state.edits,
        active_sand: state.restless,
        sideways_sand_moves: state.turn,
        lowest_layer: state.floor,
        penalty: state.penalty,
    };
    let mut body = postcard::to_allocvec(&contents).expect("plain data always encodes");
    let has_extras = !extras.kinds.is_empty() || extras.debris.is_some();
    let version = if has_extras { VERSION } else { 1 + u32::from(state.gravity != GRAVITY) };
    if version > 1 {
        body.extend(state.gravity.to_le_bytes());
    }
    if has_extras {
        body.extend(postcard::to_allocvec(extras).expect("plain data always encodes"));
    }
    seal(MAGIC, version, &body)
}

/// A body after its magic bytes, its version and its checksum.
pub(crate) fn seal(magic: &[u8; 8], version: u32, body: &[u8]) -> Vec<u8> {
    [magic, &version.to_le_bytes()[..], &crc32fast::hash(body).to_le_bytes(), body].concat()
}

/// The version and the body of a snapshot of a kind.
pub(crate) fn unseal<'a>(
    bytes: &'a [u8],
    (magic, kind): (&[u8; 8], &str),
    latest: u32,
) -> Result<(u32, &'a [u8]), StructureError> {
    require(bytes.starts_with(magic), || format!("this is no snapshot of a Kuzure {kind}"))?;
    let (version, rest) = bytes[magic.len()..].split_first_chunk().ok_or_else(corrupt)?;
    let (checksum, body) = rest.split_first_chunk().ok_or_else(corrupt)?;
    let version = u32::from_le_bytes(*version);
    require((1..=latest).contains(&version), || {
        format!("the snapshot is of version {version}, and this release reads up to {latest}")
    })?;
    (crc32fast::hash(body) == u32::from_le_bytes(*checksum))
        .then_some((version, body))
        .ok_or_else(corrupt)
}

/// The structure of a snapshot of any version. `base` gives only the threads.
pub fn decode(
    bytes: &[u8],
    base: StructureSettings,
) -> Result<(LiveStructure, Extras), StructureError> {
    let (contents, gravity, extras) = parse(bytes)?;
    Ok((structure_of(contents, gravity, base)?, extras))
}

fn structure_of(
    contents: Contents,
    gravity: f64,
    base: StructureSettings,
) -> Result<LiveStructure, StructureError> {
    let mut settings = base
        .voxel_size(contents.voxel_size)
        .joins(if contents.joins_touching { Joins::Touching } else { Joins::Faces })
        .ground_level(contents.ground)
        .strength(contents.strength);
    settings.materials = Materials::default();
    let define = |record: MaterialRecord| settings.define(record.into_properties());
    let materials: Vec<_> = contents.materials.into_iter().map(define).collect::<Result<_, _>>()?;

    let pending = contents.dirty_cells.iter().chain(&contents.active_sand).map(|entry| entry.0);
    let mut cells = contents.voxels.iter().map(|record| record.0).chain(pending);
    cells.try_for_each(|cell| check_reach(cell, Grid::REACH + 1))?;

    let voxel = |(cell, material, anchor, tag, results): VoxelRecord| {
        let material = materials.get(usize::from(material)).ok_or_else(corrupt)?.0;
        Ok((cell, Voxel { material, anchor, tag }, results))
    };
    let broken_bond =
        |(cells, is_cut)| (cells, if is_cut { BondFailure::Cut } else { BondFailure::Cracked });
    let load = |(cell, [force, torque]): (_, [[f64; 3]; 2])| (cell, Load::from([force, torque]));
    let state = StateLists {
        falls: contents.falls,
        gravity,
        voxels: contents.voxels.into_iter().map(voxel).collect::<Result<_, _>>()?,
        broken_bonds: contents.broken_bonds.into_iter().map(broken_bond).collect(),
        loads: contents.loads.into_iter().map(load).collect(),
        chunks: contents.loaded_chunks,
        edits: contents.dirty_cells,
        restless: contents.active_sand,
        turn: contents.sideways_sand_moves,
        floor: contents.lowest_layer,
        penalty: contents.penalty,
    };
    Ok(State::from_lists(build(settings)?.factory().clone(), state).into())
}

/// Checks the header, and returns the contents and the magnitude of gravity.
fn parse(bytes: &[u8]) -> Result<(Contents, f64, Extras), StructureError> {
    let (version, body) = unseal(bytes, (MAGIC, "structure"), VERSION)?;
    let (contents, rest) = postcard::take_from_bytes(body).map_err(|_| corrupt())?;
    let (gravity, extras) = match version {
        1 => Ok((GRAVITY, Extras::default())),
        2 => postcard::from_bytes(rest).map(|gravity| (gravity, Extras::default())),
        _ => postcard::from_bytes(rest),
    }
    .map_err(|_| corrupt())?;
    (gravity >= 0.0).then_some((contents, gravity, extras)).ok_or_else(corrupt)
}

/// The error for bytes that are damaged.
pub fn corrupt() -> StructureError {
    StructureError::Invalid("the snapshot is damaged or cut short".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_keeps_gravity_and_needs_version_2_only_for_that() {
        for (gravity, version) in [(GRAVITY, 1), (1.62, 2)] {
            let mut structure = build(StructureSettings::default()).unwrap();
            structure.set_gravity(gravity);
            let bytes = encode(&structure, &Extras::default());
            let restored = decode(&bytes, StructureSettings::default()).unwrap().0;
            assert_eq!((restored.gravity(), bytes[MAGIC.len()]), (gravity, version));
        }
    }
}
