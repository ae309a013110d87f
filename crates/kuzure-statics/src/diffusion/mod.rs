//! FlySkyPie's "gravity energy": a model of load as something that diffuses to the supports.
//!
//! Each sweep, every voxel gains some energy `g` and shares it with its neighbours, and sinks
//! absorb what reaches them. A second field, `m`, spreads the changes of `g` sideways. A voxel
//! fails where `g` or `|g − m|` is too high. Materials play no part, and only faces join.

mod doubles;
mod lattice;
mod limit;
mod sweep;

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{Cell, Model};

use lattice::{Kind, Lattice};
pub use limit::{Erosion, Outcome};
pub use sweep::Peaks;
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
const FINITE_START: f64 = 100.0;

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
    /// `g` and `|g − m|` as shares of their thresholds.
    pub fn shares(&self, energy: Energy) -> [f64; 2] {
        [energy.g / self.max_g, energy.gap() / self.max_gap]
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
    now: Shares,
    next: Shares,
    sweeps: u64,
    executor: Executor,
    path: SimdLevel,
}

impl Field {
    /// The fields before the first sweep.
    pub fn new(model: &Model, params: Params) -> Self {
        let lattice = Lattice::new(model, params.rule);
        let blank = Shares::blank(lattice.strips.len());
        let (executor, path) = (Executor::default(), SimdLevel::default());
        let mut field =
            Self { params, lattice, now: blank.clone(), next: blank, sweeps: 0, executor, path };
        if params.rule == Rule::Finite {
            let g = FINITE_START * params.k;
            for at in field.lattice.slots_of(Kind::Free).collect::<Vec<_>>() {
                field.set(at, Energy { g, m: g });
            }
        }
        field
    }

    /// Chooses the threads and lanes. The results have the same bits on all.
    #[must_use]
    pub fn on(self, executor: Executor, path: SimdLevel) -> Self {
        Self { executor, path, ..self }
    }

    /// Its constants.
    pub fn params(&self) -> &Params {
        &self.params
    }

    /// The sweeps so far.
    pub fn sweeps(&self) -> u64 {
        self.sweeps
    }

    /// The fields at a cell, unless that is air, ground or a block that carries nothing.
    pub fn at(&self, cell: Cell) -> Option<Energy> {
        self.lattice.find(cell).map(|at| self.get(at))
    }

    /// Every voxel that is no sink, by y, z and x.
    pub fn voxels(&self) -> impl Iterator<Item = (Cell, Energy)> {
        self.lattice.slots_of(Kind::Free).map(|at| (self.lattice.cell(at), self.get(at)))
    }

    /// The voxels whose energy can never reach a sink, by y, z and x.
    pub fn trapped(&self) -> Vec<Cell> {
        self.lattice.trapped().into_iter().map(|at| self.lattice.cell(at)).collect()
    }

    /// Takes a voxel away, with its energy.
    pub fn remove(&mut self, cell: Cell) {
        if let Some(at) = self.lattice.find(cell) {
            self.clear(at);
        }
    }

    /// Takes away, all at once, the voxels that are over either threshold, and gives them.
    pub fn remove_overloaded(&mut self) -> Vec<Cell> {
        let over = |&at: &usize| {
            let energy = self.get(at);
            self.params.is_over(energy.g, energy.gap())
        };
        let over: Vec<usize> = self.lattice.slots_of(Kind::Free).filter(over).collect();
        over.iter().for_each(|&at| self.clear(at));
        over.into_iter().map(|at| self.lattice.cell(at)).collect()
    }

    /// The neighbours keep their energy, and share it among fewer from now on.
    fn clear(&mut self, at: usize) {
        let around = self.lattice.around(at).map(|next| next.map(|next| (next, self.get(next))));
        self.set(at, Energy { g: 0.0, m: 0.0 });
        self.lattice.clear(at);
        for (next, energy) in around.into_iter().flatten() {
            self.lattice.count(next);
            self.set(next, energy);
        }
    }

    fn get(&self, at: usize) -> Energy {
        let [g, m] = self.lattice.parts(at);
        Energy { g: self.now.g[at] * g, m: self.now.m[at] * m }
    }

    fn set(&mut self, at: usize, energy: Energy) {
        let [g, m] = self.lattice.parts(at);
        (self.now.g[at], self.now.m[at]) = (energy.g / g, energy.m / m);
    }
}
