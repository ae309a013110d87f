//! The pieces of a structure as rigid bodies.

use kuzure_collapse::debris::{self, Options};

use super::settings::require;
use super::{Block, Structure, StructureError, StructureUpdate, within};
use crate::{BodyId, Error, World};

/// How [`Debris`] behaves.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct DebrisSettings {
    options: Options,
    budget: u64,
}

impl Default for DebrisSettings {
    fn default() -> Self {
        let options = Options { origin: [0; 3], least: 1, max_bodies: 500, rest: Some(2.0) };
        Self { options, budget: 400_000 }
    }
}

impl DebrisSettings {
    /// The cell whose lowest corner is the origin of the rigid world. The default is `[0, 0, 0]`.
    pub fn origin(mut self, cell: [i32; 3]) -> Self {
        self.options.origin = cell;
        self
    }

    /// The most bodies, 500 by default. With so many, blows break no more of them, and the slowest
    /// of any more turn back into blocks.
    pub fn max_bodies(mut self, bodies: usize) -> Self {
        self.options.max_bodies = bodies;
        self
    }

    /// Seconds of sleep after which a body turns back into blocks, 2 by default. With `None`, no
    /// body ever does, even past [`max_bodies`](Self::max_bodies).
    pub fn rest(mut self, seconds: Option<f32>) -> Self {
        self.options.rest = seconds;
        self
    }

    /// About the fewest blocks in a shard of a piece that shatters. The default is 1.
    pub fn shard_size(mut self, blocks: usize) -> Self {
        self.options.least = blocks;
        self
    }

    /// The work that a step may spend on the structure, as in [`Structure::solve`]. The default of
    /// 400,000 is about 2 ms.
    pub fn budget(self, budget: u64) -> Self {
        Self { budget, ..self }
    }
}

/// What happened in a step of [`Debris`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DebrisUpdate {
    /// What happened in the structure. It lists no pieces, since they have become bodies.
    pub structure: StructureUpdate,
    /// The bodies that are new.
    pub added: Vec<BodyId>,
    /// The bodies that shattered, turned back into blocks or fell out of the loaded chunks.
    pub removed: Vec<BodyId>,
    /// The cells that changed since the last step for any reason, edits included, each once.
    pub changed: Vec<[i32; 3]>,
    /// The blocks that fell out of the loaded chunks, or found no cell to rest in.
    pub lost: Vec<Block>,
}

/// Makes rigid bodies of what breaks off a [`Structure`], and lets all bodies strike it.
///
/// The structure becomes one static body of the world. Impacts break both sides, bodies weigh on
/// what they rest on, and debris at rest turns back into blocks.
///
/// ```
/// use kuzure::{Debris, Material, Structure, World};
///
/// let (mut structure, mut world, mut debris) = (Structure::default(), World::default(), Debris::default());
/// structure.place([0, 3, 0], Material::WOOD)?;
/// for _ in 0..300 {
///     debris.step(&mut structure, &mut world, 1.0 / 60.0)?;
/// }
/// assert!(structure.get([0, 0, 0]).is_some());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Debris {
    inner: debris::Debris,
    budget: u64,
}

impl Default for Debris {
    fn default() -> Self {
        Self::new(DebrisSettings::default()).expect("the default settings are valid")
    }
}

impl Debris {
    /// No debris yet.
    pub fn new(DebrisSettings { options, budget }: DebrisSettings) -> Result<Self, StructureError> {
        within(options.origin, Structure::REACH)?;
        let sized = (1..=1 << 30).contains(&options.least);
        require(sized, || format!("a shard cannot have {} blocks", options.least))?;
        let timed = options.rest.is_none_or(|rest| rest >= 0.0);
        require(timed, || "the time of rest must be 0 or more".into())?;
        Ok(Self { inner: debris::Debris::new(options), budget })
    }

    /// Takes the place of both [`World::step`] and [`Structure::solve`]. It must always be given
    /// the same structure and world.
    pub fn step(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        dt: f32,
    ) -> Result<DebrisUpdate, Error> {
        let mut events = self.inner.step(&mut structure.0, world, dt, self.budget)?;
        events.changed.sort_unstable();
        events.changed.dedup();
        Ok(DebrisUpdate {
            structure: structure.report(events.update),
            added: events.born,
            removed: events.gone,
            changed: events.changed,
            lost: events.lost.into_iter().map(Block).collect(),
        })
    }

    /// The bodies that are pieces.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.inner.lumps().keys().copied()
    }

    /// The blocks of a piece, by the cells of its body's shape. Other bodies have none.
    pub fn blocks(&self, body: BodyId) -> impl Iterator<Item = ([i32; 3], Block)> {
        self.inner.lumps().get(&body).into_iter().flat_map(|lump| {
            let local = |cell: [i32; 3]| [0, 1, 2].map(|axis| cell[axis] - lump.corner[axis]);
            lump.piece.voxels.iter().map(move |&(cell, voxel)| (local(cell), Block(voxel)))
        })
    }

    /// The static body that has the structure's shape, unless that is empty.
    pub fn ruin(&self) -> Option<BodyId> {
        self.inner.ruin()
    }
}
