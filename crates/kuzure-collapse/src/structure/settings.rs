//! The settings of a structure.

use std::ops::RangeInclusive;
use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_statics::cracking::FrameFactory;
use kuzure_statics::frame::FrameSettings;
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Joins, Materials};

use super::{Material, MaterialProperties, StructureError, require};

fn check_range(name: &str, value: f64, range: RangeInclusive<f64>) -> Result<(), StructureError> {
    require(range.contains(&value), || {
        format!("{name} must be from {:e} to {:e}, not {value}", range.start(), range.end())
    })
}

/// How a `Structure` behaves. By default it has metre blocks that are
/// bonded by their faces, over an endless ground at y = 0.
#[derive(Clone, Debug)]
#[must_use]
pub struct StructureSettings {
    pub(super) setup: FrameSettings,
    pub(super) materials: Materials,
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

    /// Which blocks are bonded to each other.
    pub fn joins(mut self, joins: Joins) -> Self {
        self.setup.joins = joins;
        self
    }

    /// The layer that stands on rigid ground, or `None` if only anchors give support.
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
    #[doc(alias = "streaming")]
    pub fn endless(self, endless: bool) -> Self {
        Self { endless, ..self }
    }

    /// With `false`, nothing cracks, falls or slumps, and overloads only add to the penalty.
    #[doc(alias = "breakable")]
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

    /// The material of a name, ignoring case.
    pub fn material(&self, name: &str) -> Result<Material, StructureError> {
        let ignoring_case =
            || self.materials().find(|(_, own)| own.eq_ignore_ascii_case(name.trim()));
        self.materials.find(name).map(Material).or_else(|| Some(ignoring_case()?.0)).ok_or_else(
            || {
                let known: Vec<_> = self.materials().take(64).map(|(_, name)| name).collect();
                let message =
                    format!("unknown material {name:?}; expected one of {}", known.join(", "));
                StructureError::Invalid(message)
            },
        )
    }

    /// A material's colour in pictures, in sRGB.
    pub fn color(&self, material: Material) -> Option<[u8; 3]> {
        self.materials.iter().nth(material.index()).map(|(_, material)| material.color)
    }

    /// Adds a material, for structures that are made from these settings. It replaces any that has
    /// its name.
    pub fn define(&mut self, properties: MaterialProperties) -> Result<Material, StructureError> {
        let mut material = properties.0;
        check_range("the density", material.density, 1e-6..=1e9)?;
        check_range("Young's modulus", material.youngs_modulus, 1e-6..=1e20)?;
        check_range("Poisson's ratio", material.poisson_ratio, -0.99..=0.5)?;
        [material.tensile_strength, material.compressive_strength, material.shear_strength]
            .into_iter()
            .try_for_each(|strength| check_range("a strength", strength, 1e-12..=1e30))?;
        if material.name.is_empty() {
            material.name = format!("material {}", self.materials.iter().len()).into();
        }
        let full = || StructureError::Invalid("there can be at most 65,536 materials".into());
        self.materials.define(material).map(Material).ok_or_else(full)
    }

    /// Checks every range, and returns the executor for the number of threads.
    pub(super) fn validate(&self) -> Result<Executor, StructureError> {
        check_range("the voxel size", self.setup.voxel_size, 1e-3..=1e2)?;
        check_range("the strength factor", self.setup.strength, 1e-9..=1e9)?;
        Executor::from_option(Some(self.threads))
            .map_err(|error| StructureError::Invalid(format!("threads {error}")))
    }
}

/// An empty structure.
pub fn build(settings: StructureSettings) -> Result<LiveStructure, StructureError> {
    let executor = settings.validate()?;
    let factory =
        FrameFactory::new(settings.setup, settings.materials, &executor, SimdLevel::default());
    Ok(LiveStructure::new(Arc::new(factory), settings.endless, settings.falls))
}

/// A structure's settings, with one thread.
pub fn settings_of(structure: &LiveStructure) -> StructureSettings {
    StructureSettings {
        setup: structure.factory().setup(),
        materials: structure.factory().materials().clone(),
        endless: structure.is_endless(),
        falls: structure.falls(),
        threads: 1,
    }
}
