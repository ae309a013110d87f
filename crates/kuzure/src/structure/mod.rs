//! A world of blocks that is edited while it runs.

mod debris;

use std::fmt;

use kuzure_collapse::structure::{self, block_from_voxel, snapshot};
use kuzure_statics::live::{CHUNK, LiveStructure, State};
use kuzure_voxel::Grid;

pub use debris::{Debris, DebrisSettings, DebrisUpdate};
pub use kuzure_collapse::structure::{
    Block, Material, MaterialProperties, Piece, StructureError, StructureSettings, StructureUpdate,
};

/// Blocks that can be placed and removed, and that break where they are overloaded.
///
/// Edits are deferred. [`solve`](Self::solve) processes them within a budget, and returns what
/// broke off. Only the buildings that an edit touches are solved. A clone continues with
/// bit-identical results.
///
/// ```
/// use kuzure::{Block, Material, Structure};
///
/// let mut structure = Structure::default();
/// structure.place([0, 9, 0], Block::anchor(Material::STONE))?;
/// for x in 1..=5 {
///     structure.place([x, 9, 0], Material::STONE)?;
/// }
/// assert!(structure.settle().holds());
/// assert!(!structure.preview([6, 9, 0], Some(Material::STONE.into()), u64::MAX)?.holds());
///
/// structure.place([6, 9, 0], Material::STONE)?;
/// assert_eq!(structure.settle().pieces[0].blocks().len(), 6);
/// # Ok::<(), kuzure::StructureError>(())
/// ```
#[derive(Clone)]
pub struct Structure(LiveStructure);

/// The logical state of a [`Structure`], without solver caches: blocks, cracks, loads and damage.
#[derive(Clone, Debug)]
pub struct StructureState(State);

impl Default for Structure {
    fn default() -> Self {
        Self::new(StructureSettings::default()).expect("the default settings are valid")
    }
}

impl From<StructureState> for Structure {
    fn from(state: StructureState) -> Self {
        Self(state.0.into())
    }
}

impl fmt::Debug for Structure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Structure").field("blocks", &self.len()).finish_non_exhaustive()
    }
}

impl Structure {
    /// The edge of a chunk, in cells. The chunk `[i, j, k]` starts at this many times those.
    pub const CHUNK: i32 = CHUNK;

    /// The largest coordinate of a cell, in either direction.
    pub const REACH: i32 = Grid::REACH;

    /// An empty structure.
    pub fn new(settings: StructureSettings) -> Result<Self, StructureError> {
        structure::build(settings).map(Self)
    }

    /// The blocks of a model that carry load, with its materials, scale and ground. Damage that
    /// the first solve finds adds no penalty.
    #[cfg(feature = "files")]
    pub fn from_model(model: &crate::Model) -> Result<Self, StructureError> {
        structure::from_model(&model.inner).map(Self)
    }

    /// Fills a cell, and returns its previous block. The new one has intact bonds and no damage.
    pub fn place(
        &mut self,
        cell: [i32; 3],
        block: impl Into<Block>,
    ) -> Result<Option<Block>, StructureError> {
        structure::set(&mut self.0, cell, Some(block.into()))
    }

    /// Empties a cell, and returns its previous block.
    pub fn remove(&mut self, cell: [i32; 3]) -> Result<Option<Block>, StructureError> {
        structure::set(&mut self.0, cell, None)
    }

    /// Predicts the result of filling a cell, or of emptying it with `None`, within `budget`.
    ///
    /// Sand that is placed is followed to where it would rest. Other sand is held in place.
    pub fn preview(
        &self,
        cell: [i32; 3],
        block: Option<Block>,
        budget: u64,
    ) -> Result<StructureUpdate, StructureError> {
        structure::preview(&self.0, cell, block, budget)
    }

    /// Applies a force in newtons at a block's centre, such as a player's weight, in place of
    /// any earlier one. It lasts until the cell changes. An empty cell or an anchor ignores it.
    pub fn set_load(
        &mut self,
        cell: [i32; 3],
        force: impl Into<[f64; 3]>,
    ) -> Result<(), StructureError> {
        structure::set_load(&mut self.0, cell, force.into())
    }

    /// Loads a chunk of an [endless](StructureSettings::endless) world with blocks that lie in it.
    /// Damage that this reveals adds no penalty.
    pub fn load_chunk(
        &mut self,
        chunk: [i32; 3],
        blocks: impl IntoIterator<Item = ([i32; 3], Block)>,
    ) -> Result<(), StructureError> {
        structure::load_chunk(&mut self.0, chunk, blocks)
    }

    /// Unloads a chunk, and returns its blocks. Its cells then act as anchors, and
    /// its cracks and damage records are forgotten.
    pub fn unload_chunk(
        &mut self,
        chunk: [i32; 3],
    ) -> Result<Vec<([i32; 3], Block)>, StructureError> {
        structure::unload_chunk(&mut self.0, chunk)
    }

    /// Solves and cracks until all edits are processed or it has spent `budget`, then moves
    /// sand by one cell. A unit of work takes about 5 ns. The last step may overrun the budget.
    pub fn solve(&mut self, budget: u64) -> StructureUpdate {
        structure::solve(&mut self.0, budget)
    }

    /// Solves until nothing is left to crack, fall or slump.
    pub fn settle(&mut self) -> StructureUpdate {
        let update = self.0.settle();
        structure::report(&self.0, update)
    }

    /// Its settings, with its materials.
    pub fn settings(&self) -> StructureSettings {
        structure::settings_of(&self.0)
    }

    /// The block in a cell.
    pub fn get(&self, cell: [i32; 3]) -> Option<Block> {
        self.0.get(cell).map(block_from_voxel)
    }

    /// Every block, in an order that depends only on where they are.
    pub fn blocks(&self) -> impl Iterator<Item = ([i32; 3], Block)> {
        self.0.voxels().map(|(cell, voxel)| (cell, block_from_voxel(voxel)))
    }

    /// The number of blocks.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are no blocks.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The highest stress in a block's bonds over their strength, as of its last solve. Beside a
    /// crack that holds, it may be above 1. It is 0 for air, anchors and sand.
    pub fn utilisation(&self, cell: [i32; 3]) -> f32 {
        self.0.utilisation(cell)
    }

    /// A block's damage record: from 0 at a utilisation of 0.8 to 1 at full strength, or 2 once it
    /// has had no support. It never decreases.
    pub fn damage(&self, cell: [i32; 3]) -> f32 {
        self.0.damage(cell)
    }

    /// The sum of every rise of a damage record that edits have caused, each times the block's
    /// volume in m³. It never decreases.
    pub fn penalty(&self) -> f64 {
        self.0.penalty()
    }

    /// The logical state, to keep for undo. It takes 16 bytes per cell near blocks.
    pub fn state(&self) -> StructureState {
        StructureState(self.0.state())
    }

    /// Returns to a state. Later results are the same up to rounding.
    pub fn revert(&mut self, state: StructureState) {
        self.0.restore(state.0);
    }

    /// The settings and the logical state as bytes, which every later release can
    /// [restore](Self::restore).
    pub fn snapshot(&self) -> Vec<u8> {
        snapshot::encode(&self.0)
    }

    /// The structure of a [snapshot](Self::snapshot). `base` gives the threads, and the snapshot all
    /// other settings. It continues as after [`Structure::revert`].
    pub fn restore(bytes: &[u8], base: StructureSettings) -> Result<Self, StructureError> {
        snapshot::decode(bytes, base).map(Self)
    }
}
