//! The sparse grid of the voxels, and the weights of each voxel's stencil.
//!
//! Voxels lie in strips of eight along x, one after another in one array, so a sweep reads the
//! neighbours of eight voxels as six contiguous runs. Only strips that hold a voxel exist. A slot
//! is one of a strip's eight places, and an outlet is a neighbour that receives energy.

use kuzure_core::lanes::Nibbles;
use kuzure_voxel::{Cell, Model, Role};
use rustc_hash::FxHashMap;

use super::Rule;

pub(super) const WIDTH: usize = 8;

/// Of the neighbours that [`Lattice::neighbours`] returns, the first four are horizontal.
pub(super) const HORIZONTAL: usize = 4;
const BELOW: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SlotKind {
    Air,
    Sink,
    Free,
}

/// The stencil weights of eight voxels, for one field.
#[derive(Clone, Copy, Debug)]
pub(super) struct StencilWeights {
    /// The number of equal shares into which each voxel divides its value.
    pub divisors: Nibbles,
    /// How many of those shares the voxel keeps.
    pub retained: Nibbles,
    /// 1 where the voxel holds this field, and 0 where that is always zero.
    pub mask: Nibbles,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Strip {
    pub g: StencilWeights,
    pub m: StencilWeights,
    /// The first slots of the strips at −z, +z, −y and +y. The first strip, all air, stands in
    /// for those that do not exist.
    pub neighbour_strips: [u32; 4],
}

const AIR: Strip = {
    let none =
        StencilWeights { divisors: Nibbles(0x1111_1111), retained: Nibbles(0), mask: Nibbles(0) };
    Strip { g: none, m: none, neighbour_strips: [0; 4] }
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
    pub fixed_divisor: Option<u8>,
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
            fixed_divisor: None,
            draining: Vec::new(),
            free: 0,
        };
        lattice.allocate_strips(model);
        lattice.connect_strips();
        let solid: Vec<usize> = lattice.solid().collect();
        if rule == Rule::Average {
            let is_joined = |side: usize| {
                let mut slots = solid.iter();
                slots.any(|&slot| {
                    lattice.neighbours(slot)[side].is_some()
                        || side == BELOW && lattice.is_on_ground(slot)
                })
            };
            let axes = [0, 2, BELOW].into_iter().filter(|&side| is_joined(side)).count();
            lattice.fixed_divisor = Some(2 * axes.max(1) as u8);
        }
        solid.iter().for_each(|&slot| lattice.update_weights(slot));
        lattice.draining =
            solid.into_iter().filter(|&slot| lattice.sink_outlets(slot) > 0).collect();
        lattice
    }

    fn allocate_strips(&mut self, model: &Model) {
        let mut keys: Vec<[i32; 3]> = (model.grid.voxels())
            .filter(|&([_, y, _], id)| {
                y >= model.ground_level && model.grid.block(id).role == Role::Structural
            })
            .map(|([x, y, z], _)| [y, z, x])
            .collect();
        keys.sort_unstable();
        let mut last: Option<Cell> = None;
        for [y, z, x] in keys {
            let cell = [x, y, z];
            let (start, lane) = start_of(cell);
            if last.is_none_or(|last| start_of(last).0 != start) {
                // The sweep treats adjacent slots as neighbours, so insert a strip of air if they
                // are not.
                let ends_full = last.is_some_and(|last| start_of(last).1 == WIDTH - 1);
                if ends_full && lane == 0 && last != Some([x - 1, y, z]) {
                    self.push(start);
                }
                self.index.insert(start, self.strips.len() as u32);
                self.push(start);
            }
            let (free, end) = (model.anchors.binary_search(&cell).is_err(), self.strips.len() - 1);
            self.strips[end].g.mask.set(lane, free.into());
            self.strips[end].m.mask.set(lane, 1);
            self.free += usize::from(free);
            last = Some(cell);
        }
        self.push([0; 3]);
    }

    fn push(&mut self, start: Cell) {
        self.strips.push(AIR);
        self.starts.push(start);
    }

    fn connect_strips(&mut self) {
        for (strip, &[x, y, z]) in self.strips.iter_mut().zip(&self.starts) {
            let starts = [[x, y, z - 1], [x, y, z + 1], [x, y - 1, z], [x, y + 1, z]];
            strip.neighbour_strips =
                starts.map(|start| self.index.get(&start).map_or(0, |strip| strip * WIDTH as u32));
        }
    }

    pub fn kind(&self, slot: usize) -> SlotKind {
        let (strip, lane) = (&self.strips[slot / WIDTH], slot % WIDTH);
        [SlotKind::Air, SlotKind::Sink, SlotKind::Free]
            [usize::from(strip.g.mask.get(lane) + strip.m.mask.get(lane))]
    }

    pub fn slots(&self) -> usize {
        self.strips.len() * WIDTH
    }

    pub fn slots_of(&self, kind: SlotKind) -> impl Iterator<Item = usize> {
        (0..self.slots()).filter(move |&slot| self.kind(slot) == kind)
    }

    pub fn solid(&self) -> impl Iterator<Item = usize> {
        (0..self.slots()).filter(|&slot| self.kind(slot) != SlotKind::Air)
    }

    pub fn cell(&self, slot: usize) -> Cell {
        let [x, y, z] = self.starts[slot / WIDTH];
        [x + (slot % WIDTH) as i32, y, z]
    }

    pub fn find(&self, cell: Cell) -> Option<usize> {
        let (start, lane) = start_of(cell);
        Some(*self.index.get(&start)? as usize * WIDTH + lane)
            .filter(|&slot| self.kind(slot) != SlotKind::Air)
    }

    /// The voxels at −x, +x, −z, +z, −y and +y of a voxel.
    pub fn neighbours(&self, slot: usize) -> [Option<usize>; 6] {
        let [a, b, c, d] =
            self.strips[slot / WIDTH].neighbour_strips.map(|first| first as usize + slot % WIDTH);
        [slot - 1, slot + 1, a, b, c, d]
            .map(|other| (self.kind(other) != SlotKind::Air).then_some(other))
    }

    fn is_on_ground(&self, slot: usize) -> bool {
        self.starts[slot / WIDTH][1] == self.ground_level
    }

    /// How many of the neighbours, in order, receive a voxel's `g`.
    fn outlet_directions(&self) -> usize {
        if self.fixed_divisor.is_some() { 6 } else { BELOW + 1 }
    }

    /// How many shares of a voxel's `g` go to sinks.
    fn sink_outlets(&self, slot: usize) -> usize {
        let outlets = self.neighbours(slot).into_iter().take(self.outlet_directions()).flatten();
        outlets.filter(|&other| self.kind(other) == SlotKind::Sink).count()
            + usize::from(self.is_on_ground(slot))
    }

    /// What the sinks are about to absorb, if these are the voxels' shares of `g`.
    pub fn absorbed(&self, shares: &[f64]) -> f64 {
        self.draining.iter().map(|&slot| shares[slot] * self.sink_outlets(slot) as f64).sum()
    }

    /// The numbers of shares into which a voxel divides `g` and `m`.
    pub fn divisors(&self, slot: usize) -> [f64; 2] {
        let strip = &self.strips[slot / WIDTH];
        [&strip.g, &strip.m].map(|weights| weights.divisors.get(slot % WIDTH).into())
    }

    /// Recomputes a voxel's stencil weights from its current neighbours.
    pub fn update_weights(&mut self, slot: usize) {
        let neighbours = self.neighbours(slot);
        let count_among = |outlet_directions: usize| {
            neighbours[..outlet_directions].iter().flatten().count() as u8
        };
        let of_g = count_among(self.outlet_directions()) + u8::from(self.is_on_ground(slot));
        let of_m = count_among(if self.fixed_divisor.is_some() { 6 } else { HORIZONTAL });
        let (strip, lane) = (&mut self.strips[slot / WIDTH], slot % WIDTH);
        for (weights, outlets) in [(&mut strip.g, of_g), (&mut strip.m, of_m)] {
            let divisor = self.fixed_divisor.unwrap_or(outlets.max(1));
            weights.divisors.set(lane, divisor);
            weights.retained.set(lane, divisor - outlets);
        }
    }

    pub fn clear(&mut self, slot: usize) {
        self.free -= usize::from(self.kind(slot) == SlotKind::Free);
        let strip = &mut self.strips[slot / WIDTH];
        strip.g.mask.set(slot % WIDTH, 0);
        strip.m.mask.set(slot % WIDTH, 0);
    }

    /// The free voxels from which no chain of outlets leads to a sink.
    pub fn trapped(&self) -> Vec<usize> {
        let mut drains = vec![false; self.slots()];
        let drained =
            |&&slot: &&usize| self.kind(slot) == SlotKind::Free && self.sink_outlets(slot) > 0;
        let mut reached: Vec<usize> = self.draining.iter().filter(drained).copied().collect();
        reached.iter().for_each(|&slot| drains[slot] = true);
        while let Some(slot) = reached.pop() {
            let mut upstream = self.neighbours(slot);
            upstream[BELOW] = upstream[BELOW].filter(|_| self.fixed_divisor.is_some());
            for other in upstream.into_iter().flatten() {
                if self.kind(other) == SlotKind::Free
                    && !std::mem::replace(&mut drains[other], true)
                {
                    reached.push(other);
                }
            }
        }
        self.slots_of(SlotKind::Free).filter(|&slot| !drains[slot]).collect()
    }
}
