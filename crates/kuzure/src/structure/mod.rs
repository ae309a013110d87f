//! A world of blocks that is edited while it runs.

mod block;
mod debris;
mod settings;
mod snapshot;
mod update;

use std::fmt;

use kuzure_statics::cracking::{Load, Voxel};
use kuzure_statics::frame::Status;
use kuzure_statics::live::{CHUNK, Live, State, Update};
use kuzure_voxel::Grid;

pub use block::{Block, Material, MaterialProperties};
pub use debris::{Debris, DebrisSettings, DebrisUpdate};
pub use settings::{StructureError, StructureSettings};
pub use update::{Piece, StructureUpdate};

use settings::require;

/// Blocks that can be placed and removed, and that break where they are overloaded.
///
/// Edits are only noted. [`solve`](Self::solve) catches up with them within a budget, and hands
/// back what broke off. Only the buildings that an edit touches cost anything. A clone goes on
/// with the same bits.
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
pub struct Structure(Live);

/// All that a [`Structure`] is, without its solvers: blocks, cracks, loads and damage.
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
        settings.build().map(Self)
    }

    /// The blocks of a model that carry load, with its materials, scale and ground. Damage that
    /// the first solve finds is free.
    #[cfg(feature = "files")]
    pub fn from_model(model: &crate::Model) -> Result<Self, StructureError> {
        let mut live = StructureSettings::of(&model.inner).build()?;
        let voxels = kuzure_collapse::show::structural(&model.inner);
        voxels.for_each(|(cell, voxel)| live.inherit(cell, voxel));
        Ok(Self(live))
    }

    /// Fills a cell, and gives what it held. The block has whole bonds and a clean damage record.
    pub fn place(
        &mut self,
        cell: [i32; 3],
        block: impl Into<Block>,
    ) -> Result<Option<Block>, StructureError> {
        let voxel = self.check(cell, Some(block.into()))?;
        Ok(self.0.set(cell, voxel).map(Block))
    }

    /// Empties a cell, and gives what it held.
    pub fn remove(&mut self, cell: [i32; 3]) -> Result<Option<Block>, StructureError> {
        self.check(cell, None)?;
        Ok(self.0.set(cell, None).map(Block))
    }

    /// What would come of filling a cell, or of emptying it with `None`, as far as `budget` goes.
    ///
    /// Sand that is placed is followed to where it would rest. Other sand is taken to stay.
    pub fn preview(
        &self,
        cell: [i32; 3],
        block: Option<Block>,
        budget: u64,
    ) -> Result<StructureUpdate, StructureError> {
        let (status, update) = self.0.preview(cell, self.check(cell, block)?, budget);
        Ok(StructureUpdate::new(status, update))
    }

    /// Pushes on a block's centre with a force in newtons, such as a player's weight, in place of
    /// any earlier one. It lasts until the cell changes. An empty cell or an anchor ignores it.
    pub fn set_load(
        &mut self,
        cell: [i32; 3],
        force: impl Into<[f64; 3]>,
    ) -> Result<(), StructureError> {
        self.check(cell, None)?;
        let force @ [x, y, z] = force.into();
        require(force.iter().all(|it| it.is_finite()), || {
            format!("the force {force:?} is not finite")
        })?;
        self.0.set_load(
            cell,
            Load { force: kuzure_core::math::Vec3::new(x, y, z), ..Load::default() },
        );
        Ok(())
    }

    /// Loads a chunk of an [endless](StructureSettings::endless) world with blocks that lie in it.
    /// Damage that this brings to light is free.
    pub fn load_chunk(
        &mut self,
        chunk: [i32; 3],
        blocks: impl IntoIterator<Item = ([i32; 3], Block)>,
    ) -> Result<(), StructureError> {
        require(!self.0.is_loaded(self.corner(chunk)?), || {
            format!("the chunk {chunk:?} is loaded already")
        })?;
        let voxel = |(cell, block): ([i32; 3], Block)| {
            let inside = cell.map(|part| part.div_euclid(CHUNK)) == chunk;
            require(inside, || format!("the cell {cell:?} is not in the chunk {chunk:?}"))?;
            Ok((cell, self.known(block)?))
        };
        let voxels: Vec<_> = blocks.into_iter().map(voxel).collect::<Result<_, _>>()?;
        self.0.load_chunk(chunk, voxels);
        Ok(())
    }

    /// Unloads a chunk, and gives its blocks. Its cells are now anchors to their neighbours, and
    /// its cracks and damage records are forgotten.
    pub fn unload_chunk(
        &mut self,
        chunk: [i32; 3],
    ) -> Result<Vec<([i32; 3], Block)>, StructureError> {
        self.check(self.corner(chunk)?, None)?;
        Ok(self
            .0
            .unload_chunk(chunk)
            .into_iter()
            .map(|(cell, voxel)| (cell, Block(voxel)))
            .collect())
    }

    /// Solves and cracks until it has caught up with the edits or has spent `budget`, then moves
    /// sand by one cell. A unit of work takes about 5 ns. The last step may overrun the budget.
    pub fn solve(&mut self, budget: u64) -> StructureUpdate {
        let mut update = Update::default();
        self.0.solve(budget, &mut update);
        self.0.slump(&mut update);
        self.report(update)
    }

    /// Solves until nothing is left to crack, fall or slump.
    pub fn settle(&mut self) -> StructureUpdate {
        let update = self.0.settle();
        self.report(update)
    }

    fn report(&self, update: Update) -> StructureUpdate {
        let status = if self.0.is_still() { self.0.status() } else { Status::Unfinished };
        StructureUpdate::new(status, update)
    }

    /// Its settings, which know its materials.
    pub fn settings(&self) -> StructureSettings {
        StructureSettings::of_live(&self.0)
    }

    /// What a cell holds.
    pub fn get(&self, cell: [i32; 3]) -> Option<Block> {
        self.0.get(cell).map(Block)
    }

    /// Every block, in an order that depends only on where they are.
    pub fn blocks(&self) -> impl Iterator<Item = ([i32; 3], Block)> {
        self.0.voxels().map(|(cell, voxel)| (cell, Block(voxel)))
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
    /// has had no support. It never falls.
    pub fn damage(&self, cell: [i32; 3]) -> f32 {
        self.0.damage(cell)
    }

    /// The sum of every rise of a damage record that edits have caused, each times the block's
    /// volume in m³. It never falls.
    pub fn penalty(&self) -> f64 {
        self.0.penalty()
    }

    /// The logical state, to keep for undo. It takes 16 bytes a cell near blocks, and no solver.
    pub fn state(&self) -> StructureState {
        StructureState(self.0.state())
    }

    /// Goes back to a state, and from there to the same results but for rounding.
    pub fn revert(&mut self, state: StructureState) {
        self.0.restore(state.0);
    }

    fn check(&self, cell: [i32; 3], block: Option<Block>) -> Result<Option<Voxel>, StructureError> {
        within(cell, Self::REACH)?;
        if !self.0.is_loaded(cell) {
            return Err(StructureError::NotLoaded(cell));
        }
        block.map(|block| self.known(block)).transpose()
    }

    fn known(&self, Block(voxel): Block) -> Result<Voxel, StructureError> {
        let known = voxel.material.index() < self.0.rules().materials().iter().len();
        require(known, || "the material is not from this structure's settings".into())?;
        Ok(voxel)
    }

    fn corner(&self, chunk: [i32; 3]) -> Result<[i32; 3], StructureError> {
        require(self.0.is_endless(), || "only an endless structure has chunks".into())?;
        within(chunk, Self::REACH / CHUNK - 1)?;
        Ok(chunk.map(|part| part * CHUNK))
    }
}

fn within(place: [i32; 3], reach: i32) -> Result<(), StructureError> {
    let near = place.iter().all(|part| (-reach..=reach).contains(part));
    require(near, || format!("{place:?} is more than {reach} from the origin"))
}
