//! The rigid bodies of a live structure.

mod blows;
mod landing;
mod lump;
mod relief;
mod ruin;

use std::collections::BTreeMap;

use kuzure_core::math::{Pose, Vec3};
use kuzure_rigid::{BodyId, BodyRef, Error, World};
use kuzure_statics::cracking::{Piece, Shards, Voxel};
use kuzure_statics::frame::GRAVITY;
use kuzure_statics::live::{Live, Update};
use kuzure_voxel::Cell;

pub use lump::Lump;
pub(crate) use lump::{centre, offset, pose};

use blows::{Blow, Blows};
use lump::Flight;
use relief::Speeds;
use ruin::Ruin;

/// Sand moves at the speed of a fall through this many cells.
const SAND_DROP: f64 = 6.0;

/// How debris behaves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// The cell whose lowest corner is the origin of the rigid world.
    pub origin: Cell,
    /// About the fewest voxels in a shard.
    pub least: usize,
    /// With this many bodies, blows break no more of them.
    pub max_bodies: usize,
    /// Seconds of sleep after which a body turns back into voxels. If there are any, so do the
    /// slowest bodies past `max_bodies`.
    pub rest: Option<f32>,
}

/// What happened in a step.
#[derive(Clone, Debug, Default)]
pub struct Events {
    /// What happened in the structure. Its pieces have become bodies, and are taken out.
    pub update: Update,
    /// The voxels in those pieces.
    pub fallen: usize,
    /// The bodies that are new. None of them is also gone.
    pub born: Vec<BodyId>,
    /// The bodies that broke up, landed or were lost.
    pub gone: Vec<BodyId>,
    /// The cells of the structure that changed, perhaps with repeats.
    pub changed: Vec<Cell>,
    /// The voxels that are back in the structure.
    pub landed: Vec<(Cell, Voxel)>,
    /// The voxels that left the loaded world, or found no place in it.
    pub lost: Vec<Voxel>,
}

/// Ties a [`Live`] structure to a rigid [`World`]. It must always be given the same two.
#[derive(Clone, Debug)]
pub struct Debris {
    options: Options,
    lumps: BTreeMap<BodyId, Lump>,
    ruin: Ruin,
    blows: Blows,
    speeds: Speeds,
    /// The sweeps of sand that are due.
    sweeps: f64,
}

impl Debris {
    /// No debris yet.
    pub fn new(options: Options) -> Self {
        let (lumps, ruin, blows, speeds, sweeps) = Default::default();
        Self { options, lumps, ruin, blows, speeds, sweeps }
    }

    /// Every piece that is a body now.
    pub fn lumps(&self) -> &BTreeMap<BodyId, Lump> {
        &self.lumps
    }

    /// The static body that has the shape of the structure, unless that is empty.
    pub fn ruin(&self) -> Option<BodyId> {
        self.ruin.body
    }

    /// Steps the world by `dt` seconds, and the structure by about `budget` units of work.
    pub fn step(
        &mut self,
        live: &mut Live,
        world: &mut World,
        dt: f32,
        budget: u64,
    ) -> Result<Events, Error> {
        let mut events = Events::default();
        self.lumps.retain(|&id, _| world.body(id).is_ok());
        live.solve(budget / 2, &mut events.update);
        self.release(live, world, &mut events)?;
        if dt == 0.0 {
            return Ok(events);
        }
        self.speeds.read(world);
        world.step(dt)?;
        self.blows.read(world, dt);
        self.strike(live, world, budget.saturating_sub(events.update.work), &mut events)?;

        let size = live.rules().setup().voxel_size;
        self.sweeps += f64::from(dt) * (2.0 * GRAVITY * SAND_DROP / size).sqrt();
        while self.sweeps >= 1.0 {
            self.sweeps -= 1.0;
            live.slump(&mut events.update);
        }
        self.retire(live, world, dt, &mut events)?;
        self.release(live, world, &mut events)?;
        Ok(events)
    }

    /// Makes bodies of the pieces of `events.update`, and takes their cells out of the ruin.
    pub fn release(
        &mut self,
        live: &mut Live,
        world: &mut World,
        events: &mut Events,
    ) -> Result<(), Error> {
        events.changed.extend(self.ruin.follow(live, world, self.options.origin)?);
        let (cell, pose) = (self.options.origin, Pose::IDENTITY);
        let flight = Flight { pose, cell, velocity: Vec3::ZERO, spin: Vec3::ZERO };
        for piece in std::mem::take(&mut events.update.pieces) {
            events.fallen += piece.voxels.len();
            events.born.push(self.spawn(piece, flight, live, world)?);
        }
        Ok(())
    }

    fn spawn(
        &mut self,
        piece: Piece,
        flight: Flight,
        live: &Live,
        world: &mut World,
    ) -> Result<BodyId, Error> {
        let (lump, body) = Lump::new(piece, live.rules(), flight);
        let id = world.add(body)?;
        self.lumps.insert(id, lump);
        Ok(id)
    }

    fn despawn(&mut self, id: BodyId, world: &mut World, events: &mut Events) -> Result<(), Error> {
        self.lumps.remove(&id);
        match events.born.iter().position(|&born| born == id) {
            Some(at) => _ = events.born.remove(at),
            None => events.gone.push(id),
        }
        world.remove(id)
    }

    /// Breaks both sides of the blows of the last step.
    fn strike(
        &mut self,
        live: &mut Live,
        world: &mut World,
        budget: u64,
        events: &mut Events,
    ) -> Result<(), Error> {
        let Options { origin, least, max_bodies, .. } = self.options;
        let (size, mut totals) = (live.rules().setup().voxel_size as f32, self.blows.totals());
        totals.retain(|id, force| {
            let lump = self.lumps.get_mut(id);
            lump.is_some_and(|lump| lump.can_split(least) && lump.doubts(*force))
        });
        let mut loads = self.blows.loads(world, totals.into_keys().chain(self.ruin.body), size);
        let shifted = |cell, by: Cell| offset(cell, by.map(|part| -part));
        let on_ruin = self.ruin.body.and_then(|id| loads.remove(&id)).unwrap_or_default();
        self.ruin
            .bear(live, &on_ruin.into_iter().map(|(at, it)| (shifted(at, origin), it)).collect());
        live.solve(budget, &mut events.update);

        let (mut broken, mut bodies) = (BTreeMap::new(), self.lumps.len());
        for (id, loads) in loads {
            let Lump { piece, corner, .. } = &self.lumps[&id];
            let loads: Vec<_> =
                loads.into_iter().map(|(at, it)| (shifted(at, *corner), it)).collect();
            if bodies < max_bodies
                && let Some(shards) = piece.shatter(live.rules(), &loads, least)
            {
                bodies += shards.pieces.len() - 1;
                broken.insert(id, shards);
            }
        }
        self.relieve(world, &broken, &events.update)?;
        for (id, Shards { mut pieces, cracked, .. }) in broken {
            events.update.cracked += cracked;
            if let ([piece], Some(lump)) = (&mut pieces[..], self.lumps.get_mut(&id)) {
                lump.weaken(std::mem::take(&mut piece.cuts));
                continue;
            }
            let flight = Flight::of(&world.body(id)?, self.lumps[&id].corner);
            self.despawn(id, world, events)?;
            for piece in pieces {
                let shard = self.spawn(piece, flight, live, world)?;
                self.lumps.entry(shard).and_modify(Lump::temper);
                events.born.push(shard);
            }
        }
        Ok(())
    }

    fn relieve(
        &self,
        world: &mut World,
        broken: &BTreeMap<BodyId, Shards>,
        update: &Update,
    ) -> Result<(), Error> {
        let ruin_cracked = update.cracked > 0;
        if !ruin_cracked && broken.is_empty() {
            return Ok(());
        }
        let borne = |blow: &Blow, end: usize| match blow.bodies[end] {
            ruin @ Some(_) if ruin_cracked && ruin == self.ruin.body => 1.0 / update.peak.max(1.0),
            body => body.and_then(|id| broken.get(&id)).map_or(1.0, |shards| shards.borne),
        };
        let excess = |blow: &Blow| (1.0 - borne(blow, 0).min(borne(blow, 1))) as f32;
        self.speeds.give_back(world, &self.blows.all, excess)
    }

    /// Drops what has fallen out of the loaded world, and lands what has rested or is too many.
    fn retire(
        &mut self,
        live: &mut Live,
        world: &mut World,
        dt: f32,
        events: &mut Events,
    ) -> Result<(), Error> {
        let Options { origin, rest, max_bodies, .. } = self.options;
        let size = live.rules().setup().voxel_size as f32;
        let is_out = |body: &BodyRef| {
            body.velocity()[1] < 0.0
                && !live.is_loaded(landing::cell_at(body.center_of_mass().into(), origin, size))
        };
        let (mut out, mut slowest) = (Vec::new(), Vec::new());
        for (&id, lump) in &mut self.lumps {
            let body = world.body(id)?;
            lump.rested = if body.is_asleep() { lump.rested + dt } else { 0.0 };
            if is_out(&body) {
                out.push(id);
            } else if rest.is_some() {
                slowest.push((Vec3::from(body.velocity()).length() - lump.rested, id));
            }
        }
        for id in out {
            events.lost.extend(self.lumps[&id].piece.voxels.iter().map(|it| it.1));
            self.despawn(id, world, events)?;
        }
        slowest.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut voxels = Vec::new();
        for (_, id) in slowest {
            let lump = &self.lumps[&id];
            if self.lumps.len() > max_bodies || rest.is_some_and(|rest| lump.rested > rest) {
                voxels.extend(landing::scatter(lump, pose(&world.body(id)?), origin, size));
                self.despawn(id, world, events)?;
            }
        }
        voxels.sort_by_key(|(cell, _)| cell[1]);
        for (cell, voxel) in voxels {
            match landing::land(live, cell, voxel) {
                Some(cell) => events.landed.push((cell, voxel)),
                None => events.lost.push(voxel),
            }
        }
        Ok(())
    }
}
