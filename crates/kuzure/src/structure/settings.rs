//! What holds throughout a structure, and what can be refused.

use std::fmt;
use std::sync::Arc;

use kuzure_core::executor::{Executor, MAX_THREADS};
use kuzure_core::lanes::SimdLevel;
use kuzure_statics::cracking::Rules;
use kuzure_statics::frame::Setup;
use kuzure_statics::live::Live;
use kuzure_voxel::{Joins, Materials};

use super::{Material, MaterialProperties};

/// Why a [`Structure`](crate::Structure) refused a setting or an edit. Nothing was changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum StructureError {
    /// The cell's chunk is not loaded.
    NotLoaded([i32; 3]),
    /// A value is out of its range, as the text says.
    Invalid(String),
}

impl fmt::Display for StructureError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotLoaded(cell) => write!(f, "the chunk of the cell {cell:?} is not loaded"),
            Self::Invalid(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for StructureError {}

pub(super) fn require(holds: bool, cause: impl FnOnce() -> String) -> Result<(), StructureError> {
    if holds { Ok(()) } else { Err(StructureError::Invalid(cause())) }
}

fn between(name: &str, value: f64, least: f64, most: f64) -> Result<(), StructureError> {
    require((least..=most).contains(&value), || {
        format!("{name} must be from {least:e} to {most:e}, not {value}")
    })
}

/// How a [`Structure`](crate::Structure) behaves. By default it has metre blocks that hold by
/// their faces, over an endless ground at y = 0.
#[derive(Clone, Debug)]
#[must_use]
pub struct StructureSettings {
    pub(crate) setup: Setup,
    pub(crate) materials: Materials,
    endless: bool,
    falls: bool,
    threads: usize,
}

impl Default for StructureSettings {
    fn default() -> Self {
        let (setup, materials) = Default::default();
        Self { setup, materials, endless: false, falls: true, threads: 1 }
    }
}

impl StructureSettings {
    /// The edge of a block, in metres.
    pub fn voxel_size(mut self, metres: f64) -> Self {
        self.setup.voxel_size = metres;
        self
    }

    /// Which blocks hold each other.
    pub fn joins(mut self, joins: Joins) -> Self {
        self.setup.joins = joins;
        self
    }

    /// The layer that stands on rigid ground, or `None` if only anchors hold anything.
    pub fn ground_level(mut self, layer: Option<i32>) -> Self {
        self.setup.ground = layer;
        self
    }

    /// A factor on all strengths.
    pub fn strength(mut self, factor: f64) -> Self {
        self.setup.strength = factor;
        self
    }

    /// Whether the world is made of chunks that the host loads. It then starts with none.
    pub fn endless(self, endless: bool) -> Self {
        Self { endless, ..self }
    }

    /// With `false`, nothing cracks, falls or slumps, and only the penalty tells of what should.
    pub fn falls(self, falls: bool) -> Self {
        Self { falls, ..self }
    }

    /// The threads that solve a large building. The default is 1, and results are the same.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Every material, with its name, in the order of [`Material::index`].
    pub fn materials(&self) -> impl ExactSizeIterator<Item = (Material, &str)> {
        self.materials.iter().map(|(id, material)| (Material(id), &*material.name))
    }

    /// The material of a name, whatever its capitals.
    pub fn material(&self, name: &str) -> Result<Material, StructureError> {
        let alike = || self.materials().find(|it| it.1.eq_ignore_ascii_case(name.trim()));
        self.materials.find(name).map(Material).or_else(|| Some(alike()?.0)).ok_or_else(|| {
            let known: Vec<_> = self.materials().take(64).map(|it| it.1).collect();
            let cause = format!("unknown material {name:?}; expected one of {}", known.join(", "));
            StructureError::Invalid(cause)
        })
    }

    /// A material's colour in pictures, in sRGB.
    pub fn color(&self, material: Material) -> Option<[u8; 3]> {
        self.materials.iter().nth(material.index()).map(|(_, material)| material.color)
    }

    /// Adds a material, for structures that are made from these settings. It replaces any that has
    /// its name.
    pub fn define(&mut self, properties: MaterialProperties) -> Result<Material, StructureError> {
        let mut material = properties.0;
        between("the density", material.density, 1e-6, 1e9)?;
        between("Young's modulus", material.youngs_modulus, 1e-6, 1e20)?;
        between("Poisson's ratio", material.poisson_ratio, -0.99, 0.5)?;
        [material.tensile_strength, material.compressive_strength, material.shear_strength]
            .into_iter()
            .try_for_each(|strength| between("a strength", strength, 1e-12, 1e30))?;
        if material.name.is_empty() {
            material.name = format!("material {}", self.materials.iter().len()).into();
        }
        let full = || StructureError::Invalid("there can be at most 65,536 materials".into());
        self.materials.define(material).map(Material).ok_or_else(full)
    }

    #[cfg(feature = "files")]
    pub(crate) fn of(model: &kuzure_voxel::Model) -> Self {
        let settings = Self { materials: model.materials.clone(), ..Self::default() };
        settings
            .voxel_size(model.voxel_size)
            .joins(model.joins)
            .ground_level(Some(model.ground_level))
    }

    pub(super) fn of_live(live: &Live) -> Self {
        let (setup, materials) = (live.rules().setup(), live.rules().materials().clone());
        Self { setup, materials, endless: live.is_endless(), falls: live.falls(), threads: 1 }
    }

    pub(crate) fn check(&self) -> Result<(), StructureError> {
        between("the voxel size", self.setup.voxel_size, 1e-3, 1e2)?;
        between("the strength factor", self.setup.strength, 1e-9, 1e9)?;
        between("threads", self.threads as f64, 1.0, MAX_THREADS as f64)
    }

    pub(super) fn build(self) -> Result<Live, StructureError> {
        self.check()?;
        let executor = Executor::new(self.threads);
        let rules = Rules::new(self.setup, self.materials, &executor, SimdLevel::default());
        Ok(Live::new(Arc::new(rules), self.endless, self.falls))
    }
}
