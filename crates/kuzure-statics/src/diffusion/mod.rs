//! FlySkyPie's "gravity energy": a model of load as something that diffuses to the supports.
//!
//! Each sweep, every voxel gains some energy `g` and shares it with its neighbours, and sinks
//! absorb what reaches them. A second field, `m`, spreads the changes of `g` sideways. A voxel
//! fails where `g` or `|g − m|` is too high. Materials play no part, and only faces join.

mod building;
mod convergence;
mod lattice;
mod sweep;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{Cell, Model};

pub use convergence::{Erosion, Outcome};
pub use sweep::Peaks;

use lattice::{Lattice, SlotKind};
use sweep::Shares;

/// How energy moves in a sweep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// As in the author's program: in equal shares to the voxels beside and below.
    #[default]
    Push,
    /// As in the author's article: each voxel takes the mean of its neighbours, of which a
    /// missing one counts as the voxel itself.
    Average,
    /// As `Push`, but the total is fixed: what the sinks absorb is handed back evenly.
    Finite,
}

/// The energy with which each voxel starts under [`Rule::Finite`], in units of `k`. It puts the
/// mean of `g` on the scale of the usual thresholds.
const FINITE_INITIAL_ENERGY: f64 = 100.0;

/// The constants of the model. The defaults are those of the author's program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Params {
    /// How energy moves.
    pub rule: Rule,
    /// The energy that a voxel gains in a sweep.
    pub k: f64,
    /// The `g` above which a voxel fails.
    pub max_g: f64,
    /// The `|g − m|` above which a voxel fails.
    pub max_gap: f64,
    /// Exactly how many sweeps to make, if not as many as it takes to settle.
    pub sweeps: Option<u64>,
}

impl Default for Params {
    fn default() -> Self {
        Self { rule: Rule::Push, k: 1.0, max_g: 350.0, max_gap: 120.0, sweeps: None }
    }
}

/// The two fields at one voxel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Energy {
    /// The gravity energy.
    pub g: f64,
    /// The correction.
    pub m: f64,
}

impl Energy {
    /// `|g − m|`, which the author found to look like a bending moment.
    pub fn gap(self) -> f64 {
        (self.g - self.m).abs()
    }
}

impl Params {
    /// `g` and `|g − m|` as fractions of their thresholds.
    pub fn shares(&self, energy: Energy) -> [f64; 2] {
        [energy.g / self.max_g, energy.gap() / self.max_gap]
    }

    /// The larger of the two [shares](Self::shares).
    pub fn utilisation(&self, energy: Energy) -> f64 {
        let [g, gap] = self.shares(energy);
        g.max(gap)
    }

    /// Whether `g` or `|g − m|` is over its threshold by more than rounding explains.
    pub fn is_over(&self, g: f64, gap: f64) -> bool {
        const ROUNDING: f64 = 1.0 + 1e-12;
        g > self.max_g * ROUNDING || gap > self.max_gap * ROUNDING
    }
}

/// The fields over a model's structural voxels. Its anchors and the ground are the sinks.
#[derive(Clone, Debug)]
pub struct Field {
    params: Params,
    lattice: Lattice,
    current: Shares,
    next: Shares,
    sweeps: u64,
    executor: Executor,
    simd_level: SimdLevel,
}

impl Field {
    /// The fields before the first sweep.
    pub fn new(model: &Model, params: Params) -> Self {
        let lattice = Lattice::new(model, params.rule);
        let zeroed = Shares::zeroed(lattice.strips.len());
        let (executor, simd_level) = (Executor::default(), SimdLevel::default());
        let mut field = Self {
            params,
            lattice,
            current: zeroed.clone(),
            next: zeroed,
            sweeps: 0,
            executor,
            simd_level,
        };
        if params.rule == Rule::Finite {
            let g = FINITE_INITIAL_ENERGY * params.k;
            for slot in field.lattice.slots_of(SlotKind::Free).collect::<Vec<_>>() {
                field.set(slot, Energy { g, m: g });
            }
        }
        field
    }

    /// Chooses the threads and the instruction set, which change no bit of any result.
    #[must_use]
    pub fn on(self, executor: Executor, simd_level: SimdLevel) -> Self {
        Self { executor, simd_level, ..self }
    }

    /// The constants of the model.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// The sweeps so far.
    pub fn sweeps(&self) -> u64 {
        self.sweeps
    }

    /// The fields at a cell, unless that is air, ground or a block that carries nothing.
    pub fn at(&self, cell: Cell) -> Option<Energy> {
        self.lattice.find(cell).map(|slot| self.get(slot))
    }

    /// Every voxel that is not a sink, by y, z and x.
    pub fn voxels(&self) -> impl Iterator<Item = (Cell, Energy)> {
        self.lattice.slots_of(SlotKind::Free).map(|slot| (self.lattice.cell(slot), self.get(slot)))
    }

    /// The voxels whose energy can never reach a sink, by y, z and x.
    pub fn trapped(&self) -> Vec<Cell> {
        self.lattice.trapped().into_iter().map(|slot| self.lattice.cell(slot)).collect()
    }

    /// Removes a voxel, with its energy.
    pub fn remove(&mut self, cell: Cell) {
        if let Some(slot) = self.lattice.find(cell) {
            self.clear(slot);
        }
    }

    /// Removes, all at once, the voxels that are over either threshold, and returns them.
    pub fn remove_overloaded(&mut self) -> Vec<Cell> {
        let is_overloaded = |&slot: &usize| {
            let energy = self.get(slot);
            self.params.is_over(energy.g, energy.gap())
        };
        let overloaded: Vec<usize> =
            self.lattice.slots_of(SlotKind::Free).filter(is_overloaded).collect();
        overloaded.iter().for_each(|&slot| self.clear(slot));
        overloaded.into_iter().map(|slot| self.lattice.cell(slot)).collect()
    }

    /// Removes a voxel. Its neighbours keep their energy, and have one outlet fewer.
    fn clear(&mut self, slot: usize) {
        let neighbours =
            self.lattice.neighbours(slot).map(|side| side.map(|other| (other, self.get(other))));
        self.set(slot, Energy { g: 0.0, m: 0.0 });
        self.lattice.clear(slot);
        for (other, energy) in neighbours.into_iter().flatten() {
            self.lattice.update_weights(other);
            self.set(other, energy);
        }
    }

    fn get(&self, slot: usize) -> Energy {
        let [g, m] = self.lattice.divisors(slot);
        Energy { g: self.current.g[slot] * g, m: self.current.m[slot] * m }
    }

    fn set(&mut self, slot: usize, energy: Energy) {
        let [g, m] = self.lattice.divisors(slot);
        (self.current.g[slot], self.current.m[slot]) = (energy.g / g, energy.m / m);
    }
}
