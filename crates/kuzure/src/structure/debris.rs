//! The pieces of a structure as rigid bodies.

use kuzure_collapse::debris::{DebrisConfig, DebrisSystem};
use kuzure_collapse::structure::{block_from_voxel, check_reach, report, require};

use super::{Block, Structure, StructureError, StructureUpdate};
use crate::{BodyId, Error, World};

/// How [`Debris`] behaves.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct DebrisSettings {
    config: DebrisConfig,
    budget: u64,
}

impl Default for DebrisSettings {
    fn default() -> Self {
        let config = DebrisConfig {
            origin: [0; 3],
            min_shard_voxels: 1,
            max_bodies: 500,
            rest_time: Some(2.0),
        };
        Self { config, budget: 400_000 }
    }
}

impl DebrisSettings {
    /// The cell whose lowest corner is the origin of the rigid world. The default is `[0, 0, 0]`.
    pub fn origin(mut self, cell: [i32; 3]) -> Self {
        self.config.origin = cell;
        self
    }

    /// The most bodies, 500 by default. At that limit impacts split no more of them, and beyond
    /// it the slowest turn back into blocks.
    pub fn max_bodies(mut self, bodies: usize) -> Self {
        self.config.max_bodies = bodies;
        self
    }

    /// Seconds of sleep after which a body turns back into blocks, 2 by default. With `None`, no
    /// body ever does, even past [`max_bodies`](Self::max_bodies).
    #[doc(alias = "sleep_time")]
    pub fn rest(mut self, seconds: Option<f32>) -> Self {
        self.config.rest_time = seconds;
        self
    }

    /// The approximate minimum number of blocks in a shard. The default is 1.
    pub fn shard_size(mut self, blocks: usize) -> Self {
        self.config.min_shard_voxels = blocks;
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
/// Each step gives the structure the magnitude of the world's gravity, along −y. A value within
/// 0.5% of 9.81 m/s², such as the default world's 9.8, counts as the 9.81 of a structure on its own.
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
    inner: DebrisSystem,
    budget: u64,
}

impl Default for Debris {
    fn default() -> Self {
        Self::new(DebrisSettings::default()).expect("the default settings are valid")
    }
}

impl Debris {
    /// Debris with no bodies yet.
    pub fn new(DebrisSettings { config, budget }: DebrisSettings) -> Result<Self, StructureError> {
        check_reach(config.origin, Structure::REACH)?;
        let is_valid_size = (1..=1 << 30).contains(&config.min_shard_voxels);
        require(is_valid_size, || {
            format!("a shard cannot have {} blocks", config.min_shard_voxels)
        })?;
        let is_valid_time = config.rest_time.is_none_or(|rest| rest >= 0.0);
        require(is_valid_time, || "the time of rest must be 0 or more".into())?;
        Ok(Self { inner: DebrisSystem::new(config), budget })
    }

    /// Replaces both [`World::step`] and [`Structure::solve`]. It must always be given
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
            structure: report(&structure.0, events.update),
            added: events.added,
            removed: events.removed,
            changed: events.changed,
            lost: events.lost.into_iter().map(block_from_voxel).collect(),
        })
    }

    /// The bodies that are pieces.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.inner.fragments().keys().copied()
    }

    /// The blocks of a piece, by the cells of its body's shape. Other bodies have none.
    pub fn blocks(&self, body: BodyId) -> impl Iterator<Item = ([i32; 3], Block)> {
        self.inner.fragments().get(&body).into_iter().flat_map(|fragment| {
            let voxels = fragment.piece.voxels.iter();
            voxels
                .map(|&(cell, voxel)| (fragment.placement.to_local(cell), block_from_voxel(voxel)))
        })
    }

    /// The static body that has the structure's shape, unless that is empty.
    #[doc(alias = "static_body")]
    pub fn ruin(&self) -> Option<BodyId> {
        self.inner.structure_body()
    }
}
