//! Where the voxels are, and how each shares its energy.
//!
//! Voxels lie in strips of eight along x, one after another in one array, so a sweep reads the
//! neighbours of eight voxels as six unbroken runs. Only strips with a voxel in them exist.

use kuzure_voxel::{Cell, Model, Role};
use rustc_hash::FxHashMap;

use super::Rule;
use super::doubles::Nibbles;

pub(super) const WIDTH: usize = 8;

/// Of the neighbours that [`Lattice::around`] gives, the first four are beside a voxel.
pub(super) const BESIDE: usize = 4;
const BELOW: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Air,
    Sink,
    Free,
}

/// How eight voxels share one field.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sharing {
    /// The equal parts into which each splits its value.
    pub parts: Nibbles,
    /// How many of those it keeps.
    pub kept: Nibbles,
    /// 1 where the voxel holds this field, and 0 where that is always zero.
    pub holds: Nibbles,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Strip {
    pub g: Sharing,
    pub m: Sharing,
    /// The first slots of the strips at −z, +z, −y and +y. The first strip, all air, stands in
    /// for those that do not exist.
    pub links: [u32; 4],
}

const AIR: Strip = {
    let none = Sharing { parts: Nibbles(0x1111_1111), kept: Nibbles(0), holds: Nibbles(0) };
    Strip { g: none, m: none, links: [0; 4] }
};

#[derive(Clone, Debug)]
pub(super) struct Lattice {
    /// The first and the last are air, so that every voxel has a slot on either side.
    pub strips: Vec<Strip>,
    /// The first cell of each strip, and the strip of each such cell.
    starts: Vec<Cell>,
    index: FxHashMap<Cell, u32>,
    ground_level: i32,
    /// Under [`Rule::Average`], twice the number of axes along which the model is joined.
    pub neighbours: Option<u8>,
    /// The voxels that may have a sink for an outlet.
    draining: Vec<usize>,
    /// The number of free voxels.
    pub free: usize,
}

fn start_of([x, y, z]: Cell) -> (Cell, usize) {
    let lane = x.rem_euclid(WIDTH as i32);
    ([x - lane, y, z], lane as usize)
}

impl Lattice {
    pub fn new(model: &Model, rule: Rule) -> Self {
        let mut lattice = Self {
            strips: vec![AIR],
            starts: vec![[0; 3]],
            index: FxHashMap::default(),
            ground_level: model.ground_level,
            neighbours: None,
            draining: Vec::new(),
            free: 0,
        };
        lattice.lay(model);
        lattice.link();
        let solid: Vec<usize> = lattice.solid().collect();
        if rule == Rule::Average {
            let joined = |side: usize| {
                let mut all = solid.iter();
                all.any(|&at| {
                    lattice.around(at)[side].is_some() || side == BELOW && lattice.grounded(at)
                })
            };
            let axes = [0, 2, BELOW].into_iter().filter(|&side| joined(side)).count();
            lattice.neighbours = Some(2 * axes.max(1) as u8);
        }
        solid.iter().for_each(|&at| lattice.count(at));
        lattice.draining = solid.into_iter().filter(|&at| lattice.sinks(at) > 0).collect();
        lattice
    }

    fn lay(&mut self, model: &Model) {
        let mut cells: Vec<Cell> = (model.grid.voxels())
            .filter(|&([_, y, _], id)| {
                y >= model.ground_level && model.grid.block(id).role == Role::Structural
            })
            .map(|(cell, _)| cell)
            .collect();
        cells.sort_unstable_by_key(|&[x, y, z]| [y, z, x]);
        let mut last: Option<Cell> = None;
        for cell @ [x, y, z] in cells {
            let (start, lane) = start_of(cell);
            if last.is_none_or(|last| start_of(last).0 != start) {
                // Voxels in slots side by side are taken for neighbours, so air must part others.
                let ends_full = last.is_some_and(|last| start_of(last).1 == WIDTH - 1);
                if ends_full && lane == 0 && last != Some([x - 1, y, z]) {
                    self.push(start);
                }
                self.index.insert(start, self.strips.len() as u32);
                self.push(start);
            }
            let (free, end) = (model.anchors.binary_search(&cell).is_err(), self.strips.len() - 1);
            self.strips[end].g.holds.set(lane, free.into());
            self.strips[end].m.holds.set(lane, 1);
            self.free += usize::from(free);
            last = Some(cell);
        }
        self.push([0; 3]);
    }

    fn push(&mut self, start: Cell) {
        self.strips.push(AIR);
        self.starts.push(start);
    }

    fn link(&mut self) {
        for (strip, &[x, y, z]) in self.strips.iter_mut().zip(&self.starts) {
            let starts = [[x, y, z - 1], [x, y, z + 1], [x, y - 1, z], [x, y + 1, z]];
            strip.links =
                starts.map(|start| self.index.get(&start).map_or(0, |at| at * WIDTH as u32));
        }
    }

    pub fn kind(&self, at: usize) -> Kind {
        let (strip, lane) = (&self.strips[at / WIDTH], at % WIDTH);
        [Kind::Air, Kind::Sink, Kind::Free]
            [usize::from(strip.g.holds.get(lane) + strip.m.holds.get(lane))]
    }

    pub fn slots(&self) -> usize {
        self.strips.len() * WIDTH
    }

    pub fn slots_of(&self, kind: Kind) -> impl Iterator<Item = usize> {
        (0..self.slots()).filter(move |&at| self.kind(at) == kind)
    }

    pub fn solid(&self) -> impl Iterator<Item = usize> {
        (0..self.slots()).filter(|&at| self.kind(at) != Kind::Air)
    }

    pub fn cell(&self, at: usize) -> Cell {
        let [x, y, z] = self.starts[at / WIDTH];
        [x + (at % WIDTH) as i32, y, z]
    }

    pub fn find(&self, cell: Cell) -> Option<usize> {
        let (start, lane) = start_of(cell);
        Some(*self.index.get(&start)? as usize * WIDTH + lane)
            .filter(|&at| self.kind(at) != Kind::Air)
    }

    /// The voxels at −x, +x, −z, +z, −y and +y of a voxel.
    pub fn around(&self, at: usize) -> [Option<usize>; 6] {
        let [a, b, c, d] = self.strips[at / WIDTH].links.map(|first| first as usize + at % WIDTH);
        [at - 1, at + 1, a, b, c, d].map(|next| (self.kind(next) != Kind::Air).then_some(next))
    }

    fn grounded(&self, at: usize) -> bool {
        self.starts[at / WIDTH][1] == self.ground_level
    }

    /// How many of the neighbours, in order, receive a voxel's `g`.
    fn ways(&self) -> usize {
        if self.neighbours.is_some() { 6 } else { BELOW + 1 }
    }

    /// How many parts of a voxel's `g` go to sinks.
    fn sinks(&self, at: usize) -> usize {
        let outlets = self.around(at).into_iter().take(self.ways()).flatten();
        outlets.filter(|&next| self.kind(next) == Kind::Sink).count()
            + usize::from(self.grounded(at))
    }

    /// What the sinks are about to absorb, if these are the voxels' shares of `g`.
    pub fn absorbed(&self, shares: &[f64]) -> f64 {
        self.draining.iter().map(|&at| shares[at] * self.sinks(at) as f64).sum()
    }

    /// The parts into which a voxel splits `g` and `m`.
    pub fn parts(&self, at: usize) -> [f64; 2] {
        let strip = &self.strips[at / WIDTH];
        [&strip.g, &strip.m].map(|sharing| sharing.parts.get(at % WIDTH).into())
    }

    /// Works out how a voxel shares, from the neighbours that it has now.
    pub fn count(&mut self, at: usize) {
        let around = self.around(at);
        let among = |ways: usize| around[..ways].iter().flatten().count() as u8;
        let of_g = among(self.ways()) + u8::from(self.grounded(at));
        let of_m = among(if self.neighbours.is_some() { 6 } else { BESIDE });
        let (strip, lane) = (&mut self.strips[at / WIDTH], at % WIDTH);
        for (sharing, outlets) in [(&mut strip.g, of_g), (&mut strip.m, of_m)] {
            let parts = self.neighbours.unwrap_or(outlets.max(1));
            sharing.parts.set(lane, parts);
            sharing.kept.set(lane, parts - outlets);
        }
    }

    pub fn clear(&mut self, at: usize) {
        self.free -= usize::from(self.kind(at) == Kind::Free);
        let strip = &mut self.strips[at / WIDTH];
        strip.g.holds.set(at % WIDTH, 0);
        strip.m.holds.set(at % WIDTH, 0);
    }

    /// The free voxels from which no chain of outlets leads to a sink.
    pub fn trapped(&self) -> Vec<usize> {
        let mut drains = vec![false; self.slots()];
        let drained = |&&at: &&usize| self.kind(at) == Kind::Free && self.sinks(at) > 0;
        let mut reached: Vec<usize> = self.draining.iter().filter(drained).copied().collect();
        reached.iter().for_each(|&at| drains[at] = true);
        while let Some(at) = reached.pop() {
            let mut feeders = self.around(at);
            feeders[BELOW] = feeders[BELOW].filter(|_| self.neighbours.is_some());
            for next in feeders.into_iter().flatten() {
                if self.kind(next) == Kind::Free && !std::mem::replace(&mut drains[next], true) {
                    reached.push(next);
                }
            }
        }
        self.slots_of(Kind::Free).filter(|&at| !drains[at]).collect()
    }
}
