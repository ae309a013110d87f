//! What voxels are made of.

use std::borrow::Cow;
use std::ops::{Index, IndexMut};

/// A linear elastic solid that breaks at its strengths.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its name in files and flags.
    pub name: Cow<'static, str>,
    /// In kg/m³.
    pub density: f64,
    /// In pascals.
    pub youngs_modulus: f64,
    /// Above -1, and at most 0.5.
    pub poisson_ratio: f64,
    /// In pascals.
    pub tensile_strength: f64,
    /// In pascals.
    pub compressive_strength: f64,
    /// In pascals.
    pub shear_strength: f64,
    /// The colour in sRGB of voxels that have none of their own.
    pub color: [u8; 3],
    /// Whether it has no cohesion, like sand: it loads what is below it, and slumps.
    pub loose: bool,
}

/// An entry of a table of [`Materials`]. The built-in ones are the same in every table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MaterialId(u16);

#[allow(missing_docs, reason = "each is the built-in material of its name")]
impl MaterialId {
    pub const STONE: Self = Self(0);
    pub const DIRT: Self = Self(1);
    pub const GLASS: Self = Self(2);
    pub const BRICK: Self = Self(3);
    pub const WOOD: Self = Self(4);
    pub const CONCRETE: Self = Self(5);
    pub const STEEL: Self = Self(6);
    pub const SAND: Self = Self(7);
    pub const GRAVEL: Self = Self(8);
    pub const LEAVES: Self = Self(9);
    pub const WOOL: Self = Self(10);
    pub const ICE: Self = Self(11);
    pub const PANE: Self = Self(12);
    pub const IRONWORK: Self = Self(13);
}

impl MaterialId {
    /// Its index in the table, counted from 0.
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Takes the modulus in GPa, and the tensile, compressive and shear strengths in kPa.
const fn solid(
    name: &'static str,
    density: f64,
    modulus: f64,
    poisson_ratio: f64,
    [tensile, compressive, shear]: [f64; 3],
    color: u32,
) -> Material {
    let [_, red, green, blue] = color.to_be_bytes();
    Material {
        name: Cow::Borrowed(name),
        density,
        youngs_modulus: modulus * 1e9,
        poisson_ratio,
        tensile_strength: tensile * 1e3,
        compressive_strength: compressive * 1e3,
        shear_strength: shear * 1e3,
        color: [red, green, blue],
        loose: false,
    }
}

const fn loose(name: &'static str, density: f64, color: u32) -> Material {
    let mut material = solid(name, density, 2.0, 0.3, [60.0, 1000.0, 100.0], color);
    material.loose = true;
    material
}

/// Strengths are chosen for play, not from handbooks. The moduli stay within 100:1 of each other,
/// beyond which iterative solvers slow down several times.
static BUILT_IN: [Material; 14] = [
    solid("stone", 2400.0, 30.0, 0.2, [2000.0, 20_000.0, 3000.0], 0x9b9892),
    solid("dirt", 1500.0, 2.0, 0.3, [60.0, 1000.0, 100.0], 0x866043),
    solid("glass", 2500.0, 70.0, 0.22, [400.0, 4000.0, 500.0], 0xb4d7e0),
    solid("brick", 1900.0, 5.0, 0.2, [600.0, 6000.0, 800.0], 0xae5f4b),
    solid("wood", 600.0, 10.0, 0.3, [1300.0, 3000.0, 800.0], 0xb38c57),
    solid("concrete", 2400.0, 30.0, 0.2, [8000.0, 30_000.0, 5000.0], 0xc4c2bb),
    solid("steel", 7800.0, 200.0, 0.3, [100_000.0, 100_000.0, 60_000.0], 0x74818f),
    loose("sand", 1600.0, 0xdbcb97),
    loose("gravel", 1800.0, 0x857f7b),
    solid("leaves", 50.0, 2.0, 0.3, [300.0, 1000.0, 300.0], 0x4f8a3a),
    solid("wool", 150.0, 2.0, 0.3, [600.0, 1500.0, 500.0], 0xe6e4de),
    solid("ice", 900.0, 9.0, 0.3, [700.0, 5000.0, 600.0], 0x9fc3f2),
    // These two fill little of their cell, so they are light and take little of a wall's load.
    solid("pane", 300.0, 2.0, 0.22, [600.0, 3000.0, 500.0], 0xb4d7e0),
    solid("ironwork", 600.0, 10.0, 0.3, [8000.0, 8000.0, 5000.0], 0x5f6670),
];

/// A table of materials, which starts as the built-in one. Index it with a [`MaterialId`].
#[derive(Clone, Debug, PartialEq)]
pub struct Materials(Vec<Material>);

impl Default for Materials {
    fn default() -> Self {
        Self(BUILT_IN.to_vec())
    }
}

impl Materials {
    /// The material of exactly this name.
    pub fn find(&self, name: &str) -> Option<MaterialId> {
        self.iter().find(|(_, material)| material.name == name).map(|(id, _)| id)
    }

    /// Replaces the material of the same name, or else adds this one, unless there are 65,536.
    pub fn define(&mut self, material: Material) -> Option<MaterialId> {
        if let Some(id) = self.find(&material.name) {
            self[id] = material;
            return Some(id);
        }
        let id = MaterialId(self.0.len().try_into().ok()?);
        self.0.push(material);
        Some(id)
    }

    /// Every material, in the order of [`MaterialId::index`].
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (MaterialId, &Material)> {
        self.0.iter().enumerate().map(|(index, material)| (MaterialId(index as u16), material))
    }

    /// Scales the three strengths of every material.
    pub fn strengthen(&mut self, factor: f64) {
        for material in &mut self.0 {
            material.tensile_strength *= factor;
            material.compressive_strength *= factor;
            material.shear_strength *= factor;
        }
    }
}

impl Index<MaterialId> for Materials {
    type Output = Material;

    fn index(&self, id: MaterialId) -> &Material {
        &self.0[id.index()]
    }
}

impl IndexMut<MaterialId> for Materials {
    fn index_mut(&mut self, id: MaterialId) -> &mut Material {
        &mut self.0[id.index()]
    }
}
