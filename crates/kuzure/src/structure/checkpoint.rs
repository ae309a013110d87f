//! A whole game at one moment, for rollback and for saving.

use kuzure_collapse::checkpoint::SavedGame;
use kuzure_collapse::debris::DebrisSystem;
use kuzure_collapse::structure::snapshot::corrupt;
use kuzure_collapse::structure::{check_reach, require};

use super::{Debris, Structure, StructureError, StructureSettings};
use crate::{Settings, World};

/// A [`Structure`], a [`World`] and their [`Debris`] at one moment. Play goes on from it with the
/// same bits, even in the middle of a collapse.
///
/// It shares blocks and solvers with the game, so it is cheap enough to take in every frame.
///
/// ```
/// use kuzure::{Checkpoint, Debris, Material, Settings, Structure, World};
///
/// let (mut structure, mut world, mut debris) = (Structure::default(), World::default(), Debris::default());
/// structure.place([0, 3, 0], Material::WOOD)?;
/// debris.step(&mut structure, &mut world, 1.0 / 60.0)?;
/// let saved = Checkpoint::new(&structure, &world, &debris).snapshot();
///
/// let (_, loaded, debris) = Checkpoint::restore(&saved, Settings::default())?.resume();
/// assert_eq!((loaded.state_hash(), debris.bodies().len()), (world.state_hash(), 1));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Checkpoint {
    structure: Structure,
    world: World,
    debris: Debris,
}

impl Checkpoint {
    /// The game as it is.
    pub fn new(structure: &Structure, world: &World, debris: &Debris) -> Self {
        let mut checkpoint =
            Self { structure: structure.clone(), world: world.clone(), debris: debris.clone() };
        checkpoint.debris.adopt(&mut checkpoint.structure, world);
        checkpoint
    }

    /// Rolls a game back, or forward. Its next update also lists the cells and the bodies in which
    /// the two differ, so that what is drawn follows.
    #[doc(alias = "rollback")]
    pub fn revert(&self, structure: &mut Structure, world: &mut World, debris: &mut Debris) {
        let mut reverted = self.debris.clone();
        let pending = structure.live.pending_changes().into_iter().flatten().copied();
        let changed = self.structure.live.differences(&structure.live).into_iter().chain(pending);
        reverted.inner.report_differences(&debris.inner, changed);
        (*structure, *world, *debris) = (self.structure.clone(), self.world.clone(), reverted);
    }

    /// The game, to play on. Its first update lists every cell as changed and every piece as added.
    pub fn resume(self) -> (Structure, World, Debris) {
        let Self { structure, world, mut debris } = self;
        let nothing = DebrisSystem::new(debris.inner.config().clone());
        debris.inner.report_differences(&nothing, structure.blocks().map(|(cell, _)| cell));
        (structure, world, debris)
    }

    /// The game as bytes, which every later release can [restore](Self::restore).
    pub fn snapshot(&self) -> Vec<u8> {
        let live = &self.structure.live;
        let game = SavedGame {
            structure: self.structure.snapshot_with(Some(self.debris.inner.save_bodies())),
            world: self.world.snapshot(),
            surveyor: live.save_surveyor(),
            pending_changes: live.pending_changes().map(Into::into),
            debris: self.debris.inner.save_step(),
            budget: self.debris.budget,
        };
        game.encode()
    }

    /// The game of a [snapshot](Self::snapshot). `base` gives the threads and the instruction set.
    pub fn restore(bytes: &[u8], base: Settings) -> Result<Self, StructureError> {
        let game = SavedGame::decode(bytes)?;
        let world = World::restore(&game.world, base);
        require(world.is_ok(), || {
            world.as_ref().err().map(ToString::to_string).unwrap_or_default()
        })?;
        let world = world.map_err(|_| corrupt())?;
        let mut structure = Structure::restore(
            &game.structure,
            StructureSettings::default().threads(world.threads()),
        )?;
        game.surveyor
            .map_or(Some(()), |saved| structure.live.load_surveyor(saved))
            .ok_or_else(corrupt)?;
        game.pending_changes
            .iter()
            .flatten()
            .try_for_each(|&cell| check_reach(cell, Structure::REACH))?;
        structure.live.set_pending_changes(game.pending_changes);
        let inner =
            DebrisSystem::from_saved(game.debris, structure.live.factory()).ok_or_else(corrupt)?;
        let mut debris = Debris::checked(inner, game.budget)?;
        debris.adopt(&mut structure, &world);
        Ok(Self { structure, world, debris })
    }
}
