//! The pieces of a structure as rigid bodies.

use std::collections::BTreeSet;

use kuzure_collapse::debris::{DebrisConfig, DebrisSystem};
use kuzure_collapse::structure::{block_from_voxel, check_reach, mesh, report, require};
use kuzure_statics::live::LiveStructure;
use kuzure_voxel::{Region, face_neighbours};

use super::{
    Block, BlockMesh, Explosion, Material, Pieces, Structure, StructureError, StructureUpdate,
};
use crate::{BodyId, Error, JointId, Surface, World};

/// How [`Debris`] behaves.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct DebrisSettings {
    config: DebrisConfig,
    budget: u64,
}

impl Default for DebrisSettings {
    fn default() -> Self {
        Self { config: DebrisConfig::default(), budget: 400_000 }
    }
}

impl DebrisSettings {
    /// The cell whose lowest corner is the origin of the rigid world. The default is `[0, 0, 0]`.
    pub fn origin(mut self, cell: [i32; 3]) -> Self {
        self.config.origin = cell;
        self
    }

    /// The most bodies, 500 by default. Beyond it the smallest, stillest and farthest turn back into
    /// blocks beneath where they are. A piece of over 32 blocks never does, nor one with a joint.
    pub fn max_bodies(mut self, bodies: usize) -> Self {
        self.config.max_bodies = bodies;
        self
    }

    /// Seconds of rest after which a heap of pieces turns back into blocks, 2 by default. It does so
    /// only on the structure or the ground, and only if it can keep its shape and its place. With
    /// `None`, no body ever does, even past [`max_bodies`](Self::max_bodies).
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

    /// The friction and restitution of a material. By default ice has a friction of 0.02, steel
    /// one of 0.4, and the rest the default [`Surface`].
    pub fn surface(mut self, material: Material, surface: Surface) -> Self {
        self.config.surfaces.push((material.index(), surface));
        self
    }

    /// The work that a step may spend on all that breaks: blows, shattering, new bodies and the
    /// structure. The default of 400,000 is about 2 ms. A step that overruns is repaid by the next.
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
    /// For each of `added`, the body of `removed` that it was part of, or `None` for the structure.
    pub parents: Vec<Option<BodyId>>,
    /// The bodies that split, were dug, turned back into blocks or fell out of the loaded chunks.
    pub removed: Vec<BodyId>,
    /// The cells that changed since the last step for any reason, edits included, each once.
    pub changed: Vec<[i32; 3]>,
    /// The blocks that were crushed to dust, fell out of the loaded chunks, or found no cell to rest in.
    pub lost: Vec<Block>,
    /// Where each of those was last, in world space.
    pub lost_at: Vec<[f32; 3]>,
    /// The joints that were removed, because the block that they held is gone.
    pub released: Vec<JointId>,
}

impl DebrisUpdate {
    /// The chunks whose [meshes](Debris::chunk_mesh) have changed, each once.
    pub fn changed_chunks(&self) -> Vec<[i32; 3]> {
        let near = self.changed.iter().flat_map(|&cell| face_neighbours(cell));
        let chunks: BTreeSet<_> =
            near.map(|cell| cell.map(|at| at.div_euclid(Structure::CHUNK))).collect();
        chunks.into_iter().collect()
    }
}

/// Makes rigid bodies of what breaks off a [`Structure`], and lets all bodies strike it.
///
/// The structure becomes one static body of the world. A fast body knocks out the blocks in its
/// way, impacts break both sides, and bodies weigh on what they rest on. A joint on that body or on
/// a piece holds the nearest block: it loads it, follows it, and lets go when it is gone.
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
    pub(super) inner: DebrisSystem,
    pub(super) budget: u64,
    /// Whether it has met its structure.
    has_begun: bool,
}

impl Default for Debris {
    fn default() -> Self {
        Self::new(DebrisSettings::default()).expect("the default settings are valid")
    }
}

impl Debris {
    /// Debris with no bodies yet.
    pub fn new(DebrisSettings { config, budget }: DebrisSettings) -> Result<Self, StructureError> {
        Self::checked(DebrisSystem::new(config), budget)
    }

    pub(super) fn checked(inner: DebrisSystem, budget: u64) -> Result<Self, StructureError> {
        let config = inner.config();
        check_reach(config.origin, Structure::REACH)?;
        let is_valid_size = (1..=1 << 30).contains(&config.min_shard_voxels);
        require(is_valid_size, || {
            format!("a shard cannot have {} blocks", config.min_shard_voxels)
        })?;
        let is_valid_time = config.rest_time.is_none_or(|rest| rest >= 0.0);
        require(is_valid_time, || "the time of rest must be 0 or more".into())?;
        let is_valid_surface = |it: &Surface| {
            (0.0..=1e6).contains(&it.friction) && (0.0..=1.0).contains(&it.restitution)
        };
        require(config.surfaces.iter().all(|(_, surface)| is_valid_surface(surface)), || {
            "a surface needs a friction of 0 or more, and a restitution from 0 to 1".into()
        })?;
        Ok(Self { inner, budget, has_begun: false })
    }

    /// The first time, takes over the pieces that a structure has in a world.
    pub(super) fn adopt(&mut self, structure: &mut Structure, world: &World) {
        if !std::mem::replace(&mut self.has_begun, true)
            && let Some(pieces) = structure.pieces.take()
        {
            self.inner.adopt(pieces.save(), structure.live.factory(), world);
        }
    }

    /// Runs something that may change the pieces, and leaves a record of them with the structure.
    fn with<T>(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        change: impl FnOnce(&mut DebrisSystem, &mut LiveStructure, &mut World) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.adopt(structure, world);
        let result = change(&mut self.inner, &mut structure.live, world);
        structure.pieces = Some(Pieces::Live(self.inner.clone_bodies().into()));
        result
    }

    /// Replaces both [`World::step`] and [`Structure::solve`]. It must always be given
    /// the same structure and world. If an earlier one had those, or what they were restored from,
    /// it takes over the pieces.
    pub fn step(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        dt: f32,
    ) -> Result<DebrisUpdate, Error> {
        let budget = self.budget;
        let mut events =
            self.with(structure, world, |inner, live, world| inner.step(live, world, dt, budget))?;
        events.changed.append(&mut events.redrawn);
        events.changed.sort_unstable();
        events.changed.dedup();
        Ok(DebrisUpdate {
            structure: report(&structure.live, events.update),
            added: events.added,
            removed: events.removed,
            changed: events.changed,
            parents: events.parents,
            lost: events.lost.iter().map(|&(_, voxel)| block_from_voxel(voxel)).collect(),
            lost_at: events.lost.iter().map(|&(point, _)| point.into()).collect(),
            released: events.released,
        })
    }

    /// Removes the blocks whose centres are in a ball, from the structure and from pieces, and
    /// returns them. Anchors stay. The next update reports what this changes.
    pub fn dig(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        center: impl Into<[f32; 3]>,
        radius: f32,
    ) -> Result<Vec<Block>, Error> {
        let dug = self.with(structure, world, |inner, live, world| {
            inner.dig(live, world, center.into().into(), radius)
        })?;
        Ok(dug.into_iter().map(block_from_voxel).collect())
    }

    /// Removes blocks from a piece or from the [ruin](Self::ruin), by the cells of its body's shape
    /// as a [`Hit`](crate::Hit) gives them, and returns them. What is left of a piece gets new bodies.
    pub fn remove(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        body: BodyId,
        cells: impl IntoIterator<Item = [i32; 3]>,
    ) -> Result<Vec<Block>, Error> {
        let cells = cells.into_iter().collect();
        let removed = self.with(structure, world, |inner, live, world| {
            inner.remove_cells(live, world, body, cells)
        })?;
        Ok(removed.into_iter().map(block_from_voxel).collect())
    }

    /// Breaks the blocks in a ball into flying chips and dust, and pushes the bodies near it.
    pub fn explode(
        &mut self,
        structure: &mut Structure,
        world: &mut World,
        explosion: Explosion,
    ) -> Result<(), Error> {
        self.with(structure, world, |inner, live, world| inner.explode(live, world, explosion))
    }

    /// Where the player looks from. Beyond the body limit, far pieces go before near ones.
    pub fn set_viewpoint(&mut self, viewpoint: Option<[f32; 3]>) {
        self.inner.set_viewpoint(viewpoint.map(Into::into));
    }

    /// The mesh of a piece, in the frame of its body. That of any other body is empty.
    pub fn piece_mesh(&self, structure: &Structure, body: BodyId) -> BlockMesh {
        let looks = (structure.live.factory().materials(), &*structure.kinds);
        self.inner.fragments().get(&body).map_or_else(BlockMesh::default, |it| {
            mesh(it.piece.voxels(), |cell| it.piece.get(cell).is_some(), it.placement, looks)
        })
    }

    /// The mesh of a [chunk](Structure::CHUNK) of the structure, in the frame of the [ruin](Self::ruin).
    pub fn chunk_mesh(&self, structure: &Structure, chunk: [i32; 3]) -> BlockMesh {
        let (live, reach) = (&structure.live, Structure::REACH / Structure::CHUNK + 1);
        let region = Region::new(
            chunk.map(|at| at.clamp(-reach, reach) * Structure::CHUNK),
            [Structure::CHUNK; 3],
        );
        let voxels = region.cells().filter_map(|cell| Some((cell, live.get(cell)?)));
        let looks = (live.factory().materials(), &*structure.kinds);
        mesh(voxels, |cell| live.get(cell).is_some(), self.inner.placement(live), looks)
    }

    /// The bodies that are pieces.
    pub fn bodies(&self) -> impl ExactSizeIterator<Item = BodyId> {
        self.inner.fragments().keys().copied()
    }

    /// The blocks of a piece, by the cells of its body's shape. Other bodies have none.
    pub fn blocks(&self, body: BodyId) -> impl Iterator<Item = ([i32; 3], Block)> {
        self.inner.fragments().get(&body).into_iter().flat_map(|fragment| {
            let mut voxels: Vec<_> = fragment.piece.voxels().collect();
            voxels.sort_unstable_by_key(|&(cell, _)| cell);
            voxels
                .into_iter()
                .map(|(cell, voxel)| (fragment.placement.to_local(cell), block_from_voxel(voxel)))
        })
    }

    /// The static body that has the structure's shape, unless that is empty.
    #[doc(alias = "static_body")]
    pub fn ruin(&self) -> Option<BodyId> {
        self.inner.structure_body()
    }
}
