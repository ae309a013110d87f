//! A world of blocks that is edited while it runs.

mod checkpoint;
mod debris;

use std::fmt;
use std::sync::Arc;

use kuzure_collapse::structure::{self, block_from_voxel, snapshot};
use kuzure_statics::live::{CHUNK, LiveStructure, State};
use kuzure_voxel::Grid;

pub use checkpoint::Checkpoint;
pub use debris::{Debris, DebrisSettings, DebrisUpdate};
pub use kuzure_collapse::debris::Explosion;
use kuzure_collapse::debris::{DebrisSystem, SavedDebris};
use kuzure_collapse::structure::Kinds;
pub use kuzure_collapse::structure::{AttachedBlock, BlockKind, BlockMesh};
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
pub struct Structure {
    live: LiveStructure,
    kinds: Arc<Kinds>,
    pieces: Option<Pieces>,
}

/// What has broken off a structure, kept with it so that its snapshot and its world's are enough.
#[derive(Clone)]
enum Pieces {
    /// As the last call of a [`Debris`] left them.
    Live(Arc<DebrisSystem>),
    Restored(SavedDebris),
}

impl Pieces {
    fn save(&self) -> SavedDebris {
        match self {
            Self::Live(system) => system.save_bodies(),
            Self::Restored(saved) => saved.clone(),
        }
    }
}

/// The logical state of a [`Structure`], without solver caches: blocks, cracks, loads and damage.
#[derive(Clone, Debug)]
pub struct StructureState(State, Arc<Kinds>);

impl Default for Structure {
    fn default() -> Self {
        Self::new(StructureSettings::default()).expect("the default settings are valid")
    }
}

impl From<StructureState> for Structure {
    fn from(state: StructureState) -> Self {
        Self { live: state.0.into(), kinds: state.1, pieces: None }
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
        Ok(Self { live: structure::build(settings)?, kinds: Arc::default(), pieces: None })
    }

    /// The blocks of a model that carry load, with its materials, scale and ground. Damage that
    /// the first solve finds adds no penalty.
    #[cfg(feature = "files")]
    pub fn from_model(model: &crate::Model) -> Result<Self, StructureError> {
        let (live, kinds) = structure::from_model(&model.inner)?;
        Ok(Self { live, kinds: kinds.into(), pieces: None })
    }

    /// The name, the colour and the attached blocks that a block had in its model. The block's tag
    /// stands for them, so they stay with it wherever it falls, until it is given another.
    pub fn kind(&self, block: Block) -> Option<&BlockKind> {
        self.kinds.get(block.tag())
    }

    /// Fills a cell, and returns its previous block. The new one has intact bonds and no damage.
    pub fn place(
        &mut self,
        cell: [i32; 3],
        block: impl Into<Block>,
    ) -> Result<Option<Block>, StructureError> {
        structure::set(&mut self.live, cell, Some(block.into()))
    }

    /// Empties a cell, and returns its previous block.
    pub fn remove(&mut self, cell: [i32; 3]) -> Result<Option<Block>, StructureError> {
        structure::set(&mut self.live, cell, None)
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
        structure::preview(&self.live, cell, block, budget)
    }

    /// Applies a force in newtons at a block's centre, such as a player's weight, in place of
    /// any earlier one. It lasts until the cell changes. An empty cell or an anchor ignores it.
    pub fn set_load(
        &mut self,
        cell: [i32; 3],
        force: impl Into<[f64; 3]>,
    ) -> Result<(), StructureError> {
        structure::set_load(&mut self.live, cell, force.into())
    }

    /// Loads a chunk of an [endless](StructureSettings::endless) world with blocks that lie in it.
    /// Damage that this reveals adds no penalty.
    pub fn load_chunk(
        &mut self,
        chunk: [i32; 3],
        blocks: impl IntoIterator<Item = ([i32; 3], Block)>,
    ) -> Result<(), StructureError> {
        structure::load_chunk(&mut self.live, chunk, blocks)
    }

    /// Unloads a chunk, and returns its blocks. Its cells then act as anchors, and
    /// its cracks and damage records are forgotten.
    pub fn unload_chunk(
        &mut self,
        chunk: [i32; 3],
    ) -> Result<Vec<([i32; 3], Block)>, StructureError> {
        structure::unload_chunk(&mut self.live, chunk)
    }

    /// Solves and cracks until all edits are processed or it has spent `budget`, then moves
    /// sand by one cell. A unit of work takes about 5 ns. The last step may overrun the budget.
    pub fn solve(&mut self, budget: u64) -> StructureUpdate {
        structure::solve(&mut self.live, budget)
    }

    /// Solves until nothing is left to crack, fall or slump.
    pub fn settle(&mut self) -> StructureUpdate {
        let update = self.live.settle();
        structure::report(&self.live, update)
    }

    /// Its settings, with its materials.
    pub fn settings(&self) -> StructureSettings {
        structure::settings_of(&self.live)
    }

    /// The block in a cell.
    pub fn get(&self, cell: [i32; 3]) -> Option<Block> {
        self.live.get(cell).map(block_from_voxel)
    }

    /// Every block, in an order that depends only on where they are.
    pub fn blocks(&self) -> impl Iterator<Item = ([i32; 3], Block)> {
        self.live.voxels().map(|(cell, voxel)| (cell, block_from_voxel(voxel)))
    }

    /// The number of blocks.
    pub fn len(&self) -> usize {
        self.live.len()
    }

    /// Whether there are no blocks.
    pub fn is_empty(&self) -> bool {
        self.live.is_empty()
    }

    /// The highest stress in a block's bonds over their strength, as of its last solve. Beside a
    /// crack that holds, it may be above 1. It is 0 for air, anchors and sand.
    pub fn utilisation(&self, cell: [i32; 3]) -> f32 {
        self.live.utilisation(cell)
    }

    /// A block's damage record: from 0 at a utilisation of 0.8 to 1 at full strength, or 2 once it
    /// has had no support. It never decreases.
    pub fn damage(&self, cell: [i32; 3]) -> f32 {
        self.live.damage(cell)
    }

    /// The sum of every rise of a damage record that edits have caused, each times the block's
    /// volume in m³. It never decreases.
    pub fn penalty(&self) -> f64 {
        self.live.penalty()
    }

    /// The logical state, to keep for undo. It takes 16 bytes per cell near blocks.
    pub fn state(&self) -> StructureState {
        StructureState(self.live.state(), self.kinds.clone())
    }

    /// Returns to a state. Later results are the same up to rounding.
    pub fn revert(&mut self, state: StructureState) {
        self.live.restore(state.0);
        self.kinds = state.1;
    }

    /// The settings and the logical state as bytes, which every later release can
    /// [restore](Self::restore).
    pub fn snapshot(&self) -> Vec<u8> {
        self.snapshot_with(self.pieces.as_ref().map(Pieces::save))
    }

    fn snapshot_with(&self, debris: Option<SavedDebris>) -> Vec<u8> {
        snapshot::encode(&self.live, &snapshot::Extras { kinds: Kinds::clone(&self.kinds), debris })
    }

    /// The structure of a [snapshot](Self::snapshot). `base` gives the threads, and the snapshot all
    /// other settings. It continues as after [`Structure::revert`].
    pub fn restore(bytes: &[u8], base: StructureSettings) -> Result<Self, StructureError> {
        let (live, extras) = snapshot::decode(bytes, base)?;
        Ok(Self { live, kinds: extras.kinds.into(), pieces: extras.debris.map(Pieces::Restored) })
    }
}
