//! Models to and from the blocks of a [`Structure`](crate::Structure).

use kuzure_collapse::structure::{material_from_id, model_from_blocks, settings_of_model};
use kuzure_files::FileError;
use kuzure_files::model::find_material;
use kuzure_voxel::{BlockId, Grid, Role};

use super::Model;
use crate::{Block, JobError, StructureSettings};

impl Model {
    /// A model of these blocks, in this order, with the materials, scale, joins and ground of the
    /// settings. Of two blocks in one cell, the later is kept.
    ///
    /// ```
    /// use kuzure::{CheckOptions, Material, Model, StructureSettings, check};
    ///
    /// let post = (0..5).map(|y| ([0, y, 0], Material::WOOD.into()));
    /// let model = Model::from_blocks(&StructureSettings::default(), post)?;
    /// assert!(check(&model, &CheckOptions::default(), &())?.stands);
    /// # Ok::<(), kuzure::JobError>(())
    /// ```
    pub fn from_blocks(
        settings: &StructureSettings,
        blocks: impl IntoIterator<Item = ([i32; 3], Block)>,
    ) -> Result<Self, JobError> {
        let inner = model_from_blocks(settings, blocks)?;
        Ok(Self {
            inner,
            name: "structure".into(),
            file: None,
            materials_file: None,
            notes: Vec::new(),
        })
    }

    /// Puts a plain block of one of the model's materials in a cell, or empties the cell. All else
    /// that the model's file holds is kept when it is saved.
    ///
    /// ```
    /// # use kuzure::{Model, ModelOptions};
    /// let mut model = Model::parse("a.json", br#"{"voxels": [[0, 0, 0, "stone"]]}"#, &ModelOptions::default())?;
    /// model.set([0, 1, 0], Some("wood"))?;
    /// assert_eq!(model.info().blocks, 2);
    /// # Ok::<(), kuzure::JobError>(())
    /// ```
    pub fn set(&mut self, cell: [i32; 3], material: Option<&str>) -> Result<(), JobError> {
        let refusal = |cause: String| JobError::file(FileError::new(&self.name, cause));
        if cell.iter().any(|at| at.unsigned_abs() > Grid::REACH.unsigned_abs()) {
            return Err(refusal(format!("the cell {cell:?} is too far out")));
        }
        let model = &mut self.inner;
        let plain = |name| {
            let id = find_material(&model.materials, name).map_err(&refusal)?;
            let block = kuzure_voxel::Model::block_of(id, &model.materials[id]);
            model.grid.intern(block).ok_or_else(|| refusal("its palette is full".into()))
        };
        let block = material.map(plain).transpose()?;
        model.set(cell, block);
        Ok(())
    }

    /// The model's materials, scale, joins and ground.
    pub fn settings(&self) -> StructureSettings {
        settings_of_model(&self.inner)
    }

    /// Each voxel but the liquids, in input order: its cell, its colour in sRGB, and its block unless
    /// it is only attached, as a torch is.
    pub fn voxels(&self) -> Vec<([i32; 3], [u8; 3], Option<Block>)> {
        let voxel = |(cell, id): ([i32; 3], BlockId)| {
            let kind = self.inner.grid.block(id);
            let is_anchor = self.inner.anchors.binary_search(&cell).is_ok();
            let block = if is_anchor { Block::anchor } else { Block::from };
            (
                cell,
                kind.color,
                (kind.role == Role::Structural).then(|| block(material_from_id(kind.material))),
            )
        };
        self.inner.voxels().into_iter().map(voxel).collect()
    }
}
