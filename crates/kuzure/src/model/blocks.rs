//! Models to and from the blocks of a [`Structure`](crate::Structure).

use kuzure_voxel::{BlockId, Grid, Role};

use super::Model;
use crate::{Block, JobError, Material, Structure, StructureSettings};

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
        settings.check()?;
        let mut inner = kuzure_voxel::Model::new(Grid::default());
        inner.materials = settings.materials.clone();
        inner.materials.strengthen(settings.setup.strength);
        let block_of = |(id, material)| kuzure_voxel::Model::block_of(id, material);
        let kinds: Vec<_> =
            inner.materials.iter().map(|entry| inner.grid.define(block_of(entry))).collect();
        let (mut order, mut anchors) = (Vec::new(), std::collections::BTreeSet::new());
        for (cell, block) in blocks {
            let kind = kinds.get(block.material().index()).copied().flatten();
            if kind.is_none()
                || cell.iter().any(|coordinate| coordinate.unsigned_abs() > Structure::REACH as u32)
            {
                let cause =
                    if kind.is_none() { "has an unknown material" } else { "is too far out" };
                return Err(JobError::new(format!("the block at {cell:?} {cause}")));
            }
            order.extend(inner.grid.get(cell).is_none().then_some(cell));
            inner.grid.set(cell, kind);
            _ = if block.is_anchor() { anchors.insert(cell) } else { anchors.remove(&cell) };
        }
        let below_lowest = || order.iter().map(|cell| cell[1] - 1).min().unwrap_or(0);
        inner.ground_level = settings.setup.ground.unwrap_or_else(below_lowest);
        (inner.voxel_size, inner.joins) = (settings.setup.voxel_size, settings.setup.joins);
        (inner.anchors, inner.order) = (anchors.into_iter().collect(), Some(order));
        Ok(Self {
            inner,
            name: "structure".into(),
            file: None,
            materials_file: None,
            notes: Vec::new(),
        })
    }

    /// The model's materials, scale, joins and ground.
    pub fn settings(&self) -> StructureSettings {
        StructureSettings::of(&self.inner)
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
                (kind.role == Role::Structural).then(|| block(Material(kind.material))),
            )
        };
        self.inner.voxels().into_iter().map(voxel).collect()
    }
}
