//! The blocks of a structure, and their materials.

use kuzure_statics::cracking::Voxel;
use kuzure_voxel::MaterialId;

/// What a block is made of: a built-in material, or one from
/// [`StructureSettings::define`](super::StructureSettings::define).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Material(pub(super) MaterialId);

#[allow(missing_docs, reason = "each is the built-in material of its name")]
impl Material {
    pub const STONE: Self = Self(MaterialId::STONE);
    pub const DIRT: Self = Self(MaterialId::DIRT);
    pub const GLASS: Self = Self(MaterialId::GLASS);
    pub const BRICK: Self = Self(MaterialId::BRICK);
    pub const WOOD: Self = Self(MaterialId::WOOD);
    pub const CONCRETE: Self = Self(MaterialId::CONCRETE);
    pub const STEEL: Self = Self(MaterialId::STEEL);
    pub const SAND: Self = Self(MaterialId::SAND);
    pub const GRAVEL: Self = Self(MaterialId::GRAVEL);
    pub const LEAVES: Self = Self(MaterialId::LEAVES);
    pub const WOOL: Self = Self(MaterialId::WOOL);
    pub const ICE: Self = Self(MaterialId::ICE);
    pub const PANE: Self = Self(MaterialId::PANE);
    pub const IRONWORK: Self = Self(MaterialId::IRONWORK);

    /// Its index among the [materials](super::StructureSettings::materials). Stone is 0.
    pub fn index(self) -> usize {
        self.0.index()
    }
}

/// The properties of a new material. The defaults are those of stone.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct MaterialProperties(pub(super) kuzure_voxel::Material);

impl Default for MaterialProperties {
    fn default() -> Self {
        Self(kuzure_voxel::Materials::default()[MaterialId::STONE].clone()).name("")
    }
}

impl MaterialProperties {
    /// Its name.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.0.name = name.into().into();
        self
    }

    /// Its colour in pictures, in sRGB.
    pub fn color(mut self, color: [u8; 3]) -> Self {
        self.0.color = color;
        self
    }

    /// In kg/m³.
    pub fn density(mut self, density: f64) -> Self {
        self.0.density = density;
        self
    }

    /// Young's modulus in pascals, and Poisson's ratio. Large buildings solve slowly if moduli
    /// differ by more than 100:1.
    pub fn elasticity(mut self, youngs_modulus: f64, poisson_ratio: f64) -> Self {
        (self.0.youngs_modulus, self.0.poisson_ratio) = (youngs_modulus, poisson_ratio);
        self
    }

    /// The stresses at which it breaks, in pascals.
    pub fn strengths(mut self, tensile: f64, compressive: f64, shear: f64) -> Self {
        self.0.tensile_strength = tensile;
        self.0.compressive_strength = compressive;
        self.0.shear_strength = shear;
        self
    }

    /// Whether it has no cohesion, and slumps like sand.
    pub fn loose(mut self, loose: bool) -> Self {
        self.0.loose = loose;
        self
    }
}

/// The contents of a cell. A [`Material`] converts into a plain one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Block(pub(super) Voxel);

impl From<Material> for Block {
    fn from(material: Material) -> Self {
        Self(material.0.into())
    }
}

impl Block {
    /// A block of terrain: it is fixed and unbreakable, and supports what touches it.
    pub fn anchor(material: Material) -> Self {
        Self(Voxel { anchor: true, ..material.0.into() })
    }

    /// Attaches user data, which stays with the block wherever it falls.
    pub fn tagged(self, tag: u32) -> Self {
        Self(Voxel { tag, ..self.0 })
    }

    /// Its material.
    pub fn material(self) -> Material {
        Material(self.0.material)
    }

    /// Whether it is an [anchor](Self::anchor).
    pub fn is_anchor(self) -> bool {
        self.0.anchor
    }

    /// Its [tag](Self::tagged), or 0.
    pub fn tag(self) -> u32 {
        self.0.tag
    }
}

/// The public form of a voxel.
pub fn block_from_voxel(voxel: Voxel) -> Block {
    Block(voxel)
}

/// The public form of a material's id.
pub fn material_from_id(id: MaterialId) -> Material {
    Material(id)
}
