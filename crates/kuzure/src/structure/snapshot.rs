//! Saving a structure to bytes.
//!
//! A snapshot is [`MAGIC`], the format's version and a checksum, each little-endian, and then
//! [`Contents`] in `postcard`'s encoding. Version 2 appends the magnitude of gravity as a
//! little-endian `f64`, and is written only if that is not the default.

use kuzure_statics::cracking::{Load, Scar, Voxel};
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::{Lists, State};
use kuzure_voxel::{Cell, Joins};
use serde::{Deserialize, Serialize};

use super::settings::require;
use super::{MaterialProperties, Structure, StructureError, StructureSettings, within};

const MAGIC: &[u8; 8] = b"KUZUBLKS";
/// The latest version of the format.
const VERSION: u32 = 2;

/// Version 1. See [`Lists`] for most of its fields.
#[derive(Serialize, Deserialize)]
struct Contents {
    voxel_size: f64,
    is_touching: bool,
    ground: Option<i32>,
    strength: f64,
    /// Name; density, modulus, Poisson's ratio and the three strengths; colour; whether it is loose.
    materials: Vec<(String, [f64; 6], [u8; 3], bool)>,
    falls: bool,
    /// Cell, place among the materials, whether it is an anchor, tag, and damage and utilisation.
    voxels: Vec<(Cell, u16, bool, u32, [f32; 2])>,
    /// Each with whether it is cut, and not only cracked.
    scars: Vec<([Cell; 2], bool)>,
    loads: Vec<(Cell, [[f64; 3]; 2])>,
    chunks: Option<Vec<Cell>>,
    edits: Vec<(Cell, bool)>,
    restless: Vec<(Cell, bool)>,
    turn: u64,
    floor: i32,
    penalty: f64,
}

impl Structure {
    /// All of it but its solvers as bytes, which every later release can [restore](Self::restore).
    pub fn snapshot(&self) -> Vec<u8> {
        let (rules, lists) = (self.0.rules(), self.0.state().lists());
        let Lists { falls, chunks, edits, restless, turn, floor, penalty, .. } = lists;
        let material = |(_, it): (_, &kuzure_voxel::Material)| {
            let (modulus, ratio) = (it.youngs_modulus, it.poisson_ratio);
            let [a, b, c] = [it.tensile_strength, it.compressive_strength, it.shear_strength];
            (it.name.to_string(), [it.density, modulus, ratio, a, b, c], it.color, it.loose)
        };
        let voxel = |(cell, it, record): (_, Voxel, _)| {
            (cell, it.material.index() as u16, it.anchor, it.tag, record)
        };
        let load = |(cell, it): (_, Load)| (cell, [it.force.to_array(), it.torque.to_array()]);
        let contents = Contents {
            voxel_size: rules.setup().voxel_size,
            is_touching: rules.setup().joins == Joins::Touching,
            ground: rules.setup().ground,
            strength: rules.setup().strength,
            materials: rules.materials().iter().map(material).collect(),
            voxels: lists.voxels.into_iter().map(voxel).collect(),
            scars: lists.scars.into_iter().map(|(link, scar)| (link, scar == Scar::Cut)).collect(),
            loads: lists.loads.into_iter().map(load).collect(),
            falls,
            chunks,
            edits,
            restless,
            turn,
            floor,
            penalty,
        };
        let mut body = postcard::to_allocvec(&contents).expect("plain data always encodes");
        let version = if lists.gravity == GRAVITY { 1 } else { VERSION };
        if version > 1 {
            body.extend(lists.gravity.to_le_bytes());
        }
        [&MAGIC[..], &version.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    /// The structure of a [snapshot](Self::snapshot). `base` gives the threads, and the snapshot all
    /// other settings. It goes on as after [`Structure::revert`].
    pub fn restore(bytes: &[u8], base: StructureSettings) -> Result<Self, StructureError> {
        let (it, gravity) = unseal(bytes)?;
        let joins = if it.is_touching { Joins::Touching } else { Joins::Faces };
        let mut settings = base
            .voxel_size(it.voxel_size)
            .joins(joins)
            .ground_level(it.ground)
            .strength(it.strength);
        settings.materials = Default::default();
        let define =
            |(name, [density, modulus, ratio, a, b, c], color, loose): (String, [f64; 6], _, _)| {
                let properties = MaterialProperties::default().name(name).color(color).loose(loose);
                settings.define(
                    properties.density(density).elasticity(modulus, ratio).strengths(a, b, c),
                )
            };
        let materials: Vec<_> = it.materials.into_iter().map(define).collect::<Result<_, _>>()?;
        let voxel = |(cell, material, anchor, tag, record): (_, u16, _, _, _)| {
            let material = materials.get(usize::from(material)).ok_or_else(damaged)?.0;
            Ok((cell, Voxel { material, anchor, tag }, record))
        };
        let scar = |(link, is_cut)| (link, if is_cut { Scar::Cut } else { Scar::Cracked });
        let load = |(cell, [force, torque]): (_, [[f64; 3]; 2])| {
            (cell, Load { force: force.into(), torque: torque.into() })
        };
        let mut cells = it
            .voxels
            .iter()
            .map(|it| it.0)
            .chain(it.edits.iter().chain(&it.restless).map(|it| it.0));
        cells.try_for_each(|cell| within(cell, Self::REACH + 1))?;
        let lists = Lists {
            falls: it.falls,
            gravity,
            voxels: it.voxels.into_iter().map(voxel).collect::<Result<_, _>>()?,
            scars: it.scars.into_iter().map(scar).collect(),
            loads: it.loads.into_iter().map(load).collect(),
            chunks: it.chunks,
            edits: it.edits,
            restless: it.restless,
            turn: it.turn,
            floor: it.floor,
            penalty: it.penalty,
        };
        Ok(Self(State::from_lists(settings.build()?.rules().clone(), lists).into()))
    }
}

/// The contents, and the magnitude of gravity.
fn unseal(bytes: &[u8]) -> Result<(Contents, f64), StructureError> {
    require(bytes.starts_with(MAGIC), || "this is no snapshot of a Kuzure structure".into())?;
    let (version, rest) = bytes[MAGIC.len()..].split_first_chunk().ok_or_else(damaged)?;
    let (version, (checksum, body)) =
        (u32::from_le_bytes(*version), rest.split_first_chunk().ok_or_else(damaged)?);
    require((1..=VERSION).contains(&version), || {
        format!("the snapshot is of version {version}, and this release reads up to {VERSION}")
    })?;
    let is_whole = crc32fast::hash(body) == u32::from_le_bytes(*checksum);
    let decoded = is_whole.then(|| postcard::take_from_bytes(body).ok()).flatten();
    let (contents, rest) = decoded.ok_or_else(damaged)?;
    let gravity = match version {
        1 => GRAVITY,
        _ => f64::from_le_bytes(rest.try_into().map_err(|_| damaged())?),
    };
    (gravity >= 0.0).then_some((contents, gravity)).ok_or_else(damaged)
}

fn damaged() -> StructureError {
    StructureError::Invalid("the snapshot is damaged or cut short".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_snapshot_keeps_gravity_and_needs_version_2_only_for_that() {
        for (gravity, version) in [(GRAVITY, 1), (1.62, 2)] {
            let mut structure = Structure(StructureSettings::default().build().unwrap());
            structure.0.set_gravity(gravity);
            let bytes = structure.snapshot();
            let restored = Structure::restore(&bytes, StructureSettings::default()).unwrap();
            assert_eq!((restored.0.gravity(), bytes[MAGIC.len()]), (gravity, version));
        }
    }
}
