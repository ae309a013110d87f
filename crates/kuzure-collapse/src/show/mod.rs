//! The collapse of one model, from the first damage until all is still.

mod boxes;
mod damage;
mod film;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;
use kuzure_core::progress::{Cancelled, Progress, report_progress};
use kuzure_rigid::{BodyId, World};
use kuzure_statics::cracking::{Rules, Voxel};
use kuzure_statics::frame::{Setup, Status};
use kuzure_statics::live::{Detail, Live};
use kuzure_statics::penalty::UNSUPPORTED;
use kuzure_voxel::{BlockId, Cell, Model, Region, Role};

pub use damage::{Blast, Damage, holds};
pub use film::Film;

use crate::debris::{Debris, Events, Options};

/// Seconds in a step.
pub const DT: f32 = 1.0 / 60.0;

/// Once things move, the ruin is solved as about this many grains, since its loads change in
/// every step.
const MOVING_BLOCKS: usize = 300;

/// The speed in m/s below which a piece of metre voxels counts as still.
const CREEP: f32 = 0.3;

/// The work between two reports of progress.
const SLICE: u64 = 20_000_000;

/// Why a collapse did not go on.
#[derive(Clone, Debug)]
pub enum Error {
    /// Its watcher stopped it.
    Cancelled(Cancelled),
    /// A body is beyond what the rigid world can hold.
    Rigid(kuzure_rigid::Error),
    /// The forces could not be found.
    Unsolved,
}

impl From<kuzure_rigid::Error> for Error {
    fn from(error: kuzure_rigid::Error) -> Self {
        Self::Rigid(error)
    }
}

/// Where every voxel has got to. The first three add up to the model's voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// Still in the grid. Sand is, wherever it has slumped to.
    pub standing: usize,
    /// In rigid bodies.
    pub fallen: usize,
    /// Taken by the damage.
    pub removed: usize,
    /// The rigid bodies.
    pub pieces: usize,
    /// The bonds that cracked, in the ruin and in pieces.
    pub cracked: usize,
    /// In cubic metres of damage.
    pub penalty: f64,
}

/// The voxels of a model that have weight, each tagged with its place in the palette.
pub fn structural(model: &Model) -> impl Iterator<Item = (Cell, Voxel)> {
    model.grid.voxels().filter_map(|(cell, id)| {
        let (block, anchor) = (model.grid.block(id), model.anchors.binary_search(&cell).is_ok());
        let voxel = Voxel { material: block.material, anchor, tag: id.index() as u32 };
        (block.role == Role::Structural).then_some((cell, voxel))
    })
}

/// A model that is coming down.
pub struct Collapse<'a> {
    model: &'a Model,
    /// What each voxel's tag stands for.
    blocks: BTreeMap<u32, BlockId>,
    /// The attached blocks, by the cell that holds them, or by their own if none does.
    riders: BTreeMap<Cell, Vec<Cell>>,
    /// The same, once their holder has left its cell.
    fallen_riders: BTreeMap<Cell, Vec<Cell>>,
    bounds: Option<Region>,
    origin: Cell,
    live: Live,
    world: World,
    debris: Debris,
    least: usize,
    ball: Option<BodyId>,
    /// The cells that are due to vanish, by step.
    doomed: VecDeque<(u64, Cell)>,
    steps: u64,
    tally: Tally,
    /// The cells of the ruin that a film has yet to redraw.
    changed: Vec<Cell>,
}

impl<'a> Collapse<'a> {
    /// The model as it stands, over the ground of an empty world. Blows break it into about
    /// `pieces` bodies at most.
    pub fn new(model: &'a Model, world: World, pieces: usize) -> Self {
        let Model { voxel_size, joins, ground_level, .. } = *model;
        let setup = Setup { voxel_size, joins, ground: Some(ground_level), ..Setup::default() };
        let (executor, path) = (Executor::new(world.threads()), SimdLevel::new(world.simd()));
        let rules = Rules::new(setup, model.materials.clone(), &executor, path.unwrap_or_default());
        let (mut live, mut blocks) = (Live::new(Arc::new(rules), false, true), BTreeMap::new());
        for (cell, voxel) in structural(model) {
            live.set(cell, Some(voxel));
            blocks.entry(voxel.tag).or_insert_with(|| model.grid.get(cell).expect("it is there"));
        }
        // From here on a film hears of every cell that changes.
        live.take_changes();
        let mut riders = BTreeMap::<_, Vec<_>>::new();
        for (cell, holder) in model.holders() {
            riders.entry(holder.unwrap_or(cell)).or_default().push(cell);
        }
        let bounds = model.solid_bounds();
        let middle = |axis: usize| bounds.map_or(0, |it| it.min[axis].midpoint(it.max[axis]));
        let (origin, least) =
            ([middle(0), ground_level, middle(2)], (live.len() / pieces.max(1)).max(1));
        live.set_detail(Detail { least, ..Detail::default() });
        let debris = Debris::new(Options { origin, least, max_bodies: pieces, rest: None });
        let (ball, doomed, steps, tally, changed, fallen_riders) = Default::default();
        Self {
            model,
            blocks,
            riders,
            fallen_riders,
            bounds,
            origin,
            live,
            world,
            debris,
            least,
            ball,
            doomed,
            steps,
            tally,
            changed,
        }
    }

    /// What still stands.
    pub fn live(&self) -> &Live {
        &self.live
    }

    /// The cell whose lowest corner is the origin of the rigid world.
    pub fn origin(&self) -> Cell {
        self.origin
    }

    /// The rigid bodies.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Takes out the voxels that some damage takes.
    pub fn remove(&mut self, damage: &Damage) {
        for riders in self.riders.values_mut() {
            self.tally.removed += riders.extract_if(.., |cell| damage.takes(*cell)).count();
        }
        let taken = self.live.voxels().map(|voxel| voxel.0).filter(|&cell| damage.takes(cell));
        taken.collect::<Vec<_>>().into_iter().for_each(|cell| self.vanish(cell));
    }

    fn vanish(&mut self, cell: Cell) {
        if self.live.set(cell, None).is_some() {
            self.tally.removed += 1 + self.riders.remove(&cell).map_or(0, |riders| riders.len());
        }
    }

    /// Cracks what is overloaded, and lets what has come loose go.
    pub fn crack(&mut self, progress: &dyn Progress) -> Result<(), Error> {
        let mut events = Events::default();
        while self.live.status() == Status::Unfinished {
            // Nobody knows how many rounds there will be, so the bar only nears its end.
            let slices = (events.update.work / SLICE) as usize;
            report_progress(progress, "cracking", slices, slices + 20).map_err(Error::Cancelled)?;
            self.live.solve(SLICE, &mut events.update);
        }
        self.debris.release(&mut self.live, &mut self.world, &mut events)?;
        self.take_in(events)
    }

    /// Throws the loose pieces that the blasts reach, and the ball.
    pub fn launch(&mut self, damage: &Damage) -> Result<(), Error> {
        for (&id, lump) in self.debris.lumps() {
            let place = self.world.body(id)?.center_of_mass().into();
            let size = self.model.voxel_size as f32;
            let velocity = damage.throw(place, lump.piece.voxels.len(), self.origin, size);
            self.world.body_mut(id)?.set_velocity(velocity)?;
        }
        let ball = damage.ball.then(|| damage.ball(&self.live, self.origin)).flatten();
        self.ball = ball.map(|ball| self.world.add(ball)).transpose()?;
        Ok(())
    }

    /// Simulates one step.
    pub fn step(&mut self) -> Result<(), Error> {
        let (exact, blocks, least) = (MOVING_BLOCKS, MOVING_BLOCKS, self.least);
        self.live.set_detail(Detail { exact, blocks, least, ..Detail::default() });
        let events = self.debris.step(&mut self.live, &mut self.world, DT, u64::MAX)?;
        self.take_in(events)
    }

    /// Has the sand come to rest at once, and breaks what that overloads.
    pub fn finish(&mut self) -> Result<(), Error> {
        let mut events = Events { update: self.live.settle(), ..Events::default() };
        self.debris.release(&mut self.live, &mut self.world, &mut events)?;
        self.take_in(events)
    }

    /// Sets cells to vanish in [`Collapse::erode`], each at the number of its step.
    pub fn doom(&mut self, cells: impl IntoIterator<Item = (u64, Cell)>) {
        self.doomed.extend(cells);
    }

    /// Takes a step with no mechanics, in which only doomed cells vanish: all of them, if it is
    /// the `last`.
    pub fn erode(&mut self, last: bool) {
        self.steps += 1;
        while let Some(&(step, cell)) = self.doomed.front()
            && (step <= self.steps || last)
        {
            self.doomed.pop_front();
            self.vanish(cell);
            self.tally.penalty += f64::from(UNSUPPORTED) * self.model.voxel_size.powi(3);
        }
        self.changed.extend(self.live.take_changes());
    }

    fn take_in(&mut self, mut events: Events) -> Result<(), Error> {
        self.tally.cracked += events.update.cracked;
        let born = events.born.iter().flat_map(|id| &self.debris.lumps()[id].piece.voxels);
        for cell in born.map(|it| it.0).chain(events.update.moves.iter().map(|it| it.0)) {
            self.fallen_riders.extend(self.riders.remove_entry(&cell));
        }
        self.changed.append(&mut events.changed);
        if self.live.status() == Status::Failed { Err(Error::Unsolved) } else { Ok(()) }
    }

    /// Whether nothing is left to happen, but for the ball rolling away.
    pub fn is_still(&self) -> bool {
        let slow = CREEP * self.model.voxel_size.sqrt() as f32;
        let rests = |&id: &BodyId| {
            self.world.body(id).is_ok_and(|it| Vec3::from(it.velocity()).length() < slow)
        };
        let reach =
            self.bounds.map_or(0.0, |it| it.size()[0] as f32 * self.model.voxel_size as f32);
        let spent = |id: &BodyId| {
            rests(id) || self.world.body(*id).is_ok_and(|it| it.position()[0] > reach)
        };
        self.live.is_still() && self.ball.iter().all(spent) && self.debris.lumps().keys().all(rests)
    }

    fn standing_riders(&self) -> impl Iterator<Item = Cell> {
        self.riders.values().flatten().copied()
    }

    /// The account so far.
    pub fn tally(&self) -> Tally {
        let fallen: usize = self.debris.lumps().values().map(|it| it.piece.voxels.len()).sum();
        Tally {
            standing: self.live.len() + self.standing_riders().count(),
            fallen: fallen + self.fallen_riders.values().map(Vec::len).sum::<usize>(),
            pieces: self.debris.lumps().len(),
            penalty: self.tally.penalty + self.live.penalty(),
            ..self.tally
        }
    }

    /// What still stands, with the model's liquids wherever there is room for them.
    pub fn remains(&self) -> Model {
        let mut model = Model { order: None, ..self.model.clone() };
        self.model.voxels().into_iter().for_each(|(cell, _)| model.grid.set(cell, None));
        self.standing_riders().for_each(|cell| model.grid.set(cell, self.model.grid.get(cell)));
        for (cell, voxel) in self.live.voxels() {
            model.grid.set(cell, Some(self.blocks[&voxel.tag]));
        }
        model.anchors.retain(|&cell| self.live.get(cell).is_some_and(|voxel| voxel.anchor));
        model
    }
}
