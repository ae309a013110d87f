//! Fills a voxel grid within the limits that all formats share.

use std::collections::{BTreeMap, BTreeSet};

use kuzure_voxel::{BlockId, Cell, Grid, Joins, Model};

use super::contents::{BlockEntity, Contents};
use super::damaged;
use super::nbt::Tag;
use crate::minecraft::{self, BlockState, Edition};

/// The most voxels that a file may place.
pub(super) const MAX_VOXELS: usize = 1 << 26;

/// The most cells, air included, in a dense format.
pub(super) const MAX_CELLS: u64 = 1 << 28;

/// The most chunks that voxels may be scattered over: half a gigabyte.
const MAX_CHUNKS: usize = 1 << 19;

/// The most entries in a palette.
pub(super) const MAX_PALETTE: usize = u16::MAX as usize;

/// The keys of a state's name and properties: in Java Edition, there since 26.3, and in Bedrock.
const STATE_KEYS: [[&str; 2]; 3] =
    [["Name", "Properties"], ["id", "properties"], ["name", "states"]];

/// Sets a cell, unless that passes a limit.
pub(super) fn place(grid: &mut Grid, cell: [i64; 3], block: BlockId) -> Result<(), String> {
    if cell.iter().any(|part| part.abs() > Grid::REACH.into()) {
        return Err(format!("a voxel lies over the limit of {} from the origin", Grid::REACH));
    }
    grid.set(cell.map(|part| part as i32) as Cell, Some(block));
    if grid.len() > MAX_VOXELS {
        return Err(format!("the model has over the limit of {MAX_VOXELS} voxels"));
    }
    if grid.chunk_count() > MAX_CHUNKS {
        return Err(format!(
            "the voxels are scattered over the limit of {MAX_CHUNKS} chunks of 8³"
        ));
    }
    Ok(())
}

/// The number of cells in a dense box.
pub(super) fn volume(size: [i64; 3]) -> Result<usize, String> {
    let [x, y, z] = size;
    if size.iter().any(|&side| side < 0) {
        return Err(damaged(format_args!("its size is {x} × {y} × {z}")));
    }
    match size.iter().fold(1_u64, |product, &side| product.saturating_mul(side as u64)) {
        cells @ ..=MAX_CELLS => Ok(cells as usize),
        _ => Err(format!("its size, {x} × {y} × {z}, is over the limit of {MAX_CELLS} cells")),
    }
}

/// The error for data of `found` cells in a box of another size.
pub(super) fn mismatch([x, y, z]: [i64; 3], found: impl std::fmt::Display) -> String {
    damaged(format_args!("its size, {x} × {y} × {z}, disagrees with its data for {found} cells"))
}

/// The cell at an index of a box in which x runs fastest, and y slowest.
pub(super) fn cell_at(index: usize, [width, _, length]: [i64; 3]) -> [i64; 3] {
    let index = index as i64;
    [index % width, index / width / length, index / width % length]
}

/// The block for each palette index of a file. Air is `None`.
pub(super) struct Palette(pub Vec<Option<BlockId>>);

impl Palette {
    pub fn get(&self, index: i64) -> Result<Option<BlockId>, String> {
        let entry = usize::try_from(index).ok().and_then(|index| self.0.get(index));
        entry.copied().ok_or_else(|| not_in_palette(index))
    }
}

pub(super) fn not_in_palette(index: i64) -> String {
    damaged(format_args!("its palette has no entry {index}"))
}

pub(super) fn palette_too_large() -> String {
    format!("the palette has over the limit of {MAX_PALETTE} entries")
}

/// Builds a model from Minecraft block states.
pub(super) struct ModelBuilder<'a> {
    pub grid: Grid,
    pub block_entities: Vec<BlockEntity<'a>>,
    pub entity_count: usize,
    pub has_voids: bool,
    edition: Edition,
    version: Option<i32>,
    ids: BTreeMap<String, BlockId>,
    unknown_blocks: Vec<BlockId>,
    /// The entries of all palettes so far, repeats included.
    entries: usize,
}

impl<'a> ModelBuilder<'a> {
    pub fn new(edition: Edition) -> Self {
        let (grid, block_entities, ids, unknown_blocks) = Default::default();
        Self {
            grid,
            block_entities,
            entity_count: 0,
            has_voids: false,
            edition,
            version: None,
            ids,
            unknown_blocks,
            entries: 0,
        }
    }

    /// For Java Edition, whose `version` tag, if there is one, tells old names from new.
    pub fn java(version: Option<Tag>) -> Self {
        let version = version.and_then(|tag| i32::try_from(tag.integer().ok()?).ok());
        let version = version.filter(|&version| version >= minecraft::FLATTENING);
        let edition = if version.is_some() { Edition::Java } else { Edition::MaybeLegacy };
        Self { version, ..Self::new(edition) }
    }

    /// The grid's entry for a block state, or `None` for air.
    pub fn define(&mut self, state: BlockState) -> Result<Option<BlockId>, String> {
        self.entries += 1;
        if self.entries > 4 * MAX_PALETTE {
            return Err(palette_too_large());
        }
        self.has_voids |= state.is_void();
        self.define_current(minecraft::to_current(state, self.edition))
    }

    fn define_current(&mut self, state: BlockState) -> Result<Option<BlockId>, String> {
        let Some((block, known)) = minecraft::block(&state) else { return Ok(None) };
        if let Some(&id) = self.ids.get(&block.name) {
            return Ok(Some(id));
        }
        let name = block.name.clone();
        let id = self.grid.define(block).ok_or_else(palette_too_large)?;
        self.ids.insert(name, id);
        self.unknown_blocks.extend((!known).then_some(id));
        Ok(Some(id))
    }

    /// Reads a list of compounds, each of which has a block's name and its properties.
    pub fn palette(&mut self, list: Tag) -> Result<Palette, String> {
        let (count, entries) = list.items()?;
        if count > MAX_PALETTE {
            return Err(palette_too_large());
        }
        let define = |entry: Tag| {
            let keys = STATE_KEYS.into_iter().find(|[name, _]| entry.has(name));
            let [name, properties] = keys.unwrap_or(STATE_KEYS[0]);
            let mut state = BlockState::named(&entry.required(name)?.text()?);
            for property in entry.get(properties).iter().flat_map(Tag::entries) {
                let number = || property.integer().unwrap_or_default().to_string().into();
                state.set(&property.name(), &property.text().unwrap_or_else(|_| number()));
            }
            self.define(state)
        };
        entries.map(define).collect::<Result<_, _>>().map(Palette)
    }

    /// Sets a cell, unless the block is air.
    pub fn place(&mut self, cell: [i64; 3], block: Option<BlockId>) -> Result<(), String> {
        block.map_or(Ok(()), |block| place(&mut self.grid, cell, block))
    }

    fn state_at(&self, cell: Cell) -> Option<BlockState> {
        self.grid.get(cell).map(|id| BlockState::parse(&self.grid.block(id).name))
    }

    fn replace(&mut self, cell: Cell, state: BlockState) -> Result<(), String> {
        let block = self.define_current(state)?;
        self.grid.set(cell, block);
        Ok(())
    }

    /// Completes the states that other editions keep in a neighbour or in a block entity.
    pub fn complete_states(&mut self) -> Result<(), String> {
        if self.edition == Edition::Java {
            return Ok(());
        }
        let palette = self.grid.palette().iter();
        let is_upper: Vec<_> =
            palette.map(|it| BlockState::parse(&it.name).is_upper_half()).collect();
        let uppers: Vec<_> = self.grid.voxels().filter(|(_, id)| is_upper[id.index()]).collect();
        for ([x, y, z], _) in uppers {
            let cells = [[x, y - 1, z], [x, y, z]];
            let [Some(lower), Some(upper)] = cells.map(|cell| self.state_at(cell)) else {
                continue;
            };
            for (cell, state) in
                cells.into_iter().zip(lower.with_upper_half(&upper).into_iter().flatten())
            {
                self.replace(cell, state)?;
            }
        }
        for BlockEntity { cell, data } in self.block_entities.clone() {
            let cell = cell.map(|at| at as i32);
            if let Some(state) = self.state_at(cell).filter(BlockState::depends_on_entity) {
                self.replace(cell, state.with_entity(|key| data.get(key)?.integer().ok()))?;
            }
        }
        Ok(())
    }

    /// `size` is that of the file's box.
    pub fn finish(self, format: impl Into<String>, size: [i64; 3]) -> Contents<'a> {
        let census = self.grid.census();
        let used = self.unknown_blocks.iter().filter(|id| census[id.index()] > 0);
        let mut unknown = BTreeSet::<String>::new();
        unknown.extend(
            used.map(|&id| minecraft::without_properties(&self.grid.block(id).name).into()),
        );
        let model = Model {
            joins: Joins::Touching,
            format: format.into(),
            game_version: self.version,
            unknown: unknown.into_iter().collect(),
            ..Model::new(self.grid)
        };
        let Self { block_entities, entity_count, has_voids, .. } = self;
        Contents { model, size, paste_offset: None, block_entities, entity_count, has_voids }
    }
}
