//! The penalty wrapper's mirror of the host's world.

use std::collections::BTreeMap;

use kuzure_scenes::learning::window::{SavedWindow, WindowRules, WindowTracker};
use kuzure_scenes::learning::{Accounts, Charge, LedgerEntry};
use kuzure_voxel::{Cell, Region};
use numpy::{PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::diffusion::{DiffusionArguments, load_model};
use crate::structure::Rules;
use crate::support::{interruptible, table, value_error};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct WindowArguments {
    materials: BTreeMap<i64, i32>,
    fallback: Option<i32>,
    terrain: Vec<i64>,
    fixed_boundary: bool,
    diffusion: Option<DiffusionArguments>,
    charges_falls: bool,
}

impl From<WindowArguments> for WindowRules {
    fn from(arguments: WindowArguments) -> Self {
        let WindowArguments { materials, fallback, terrain, fixed_boundary, .. } = arguments;
        let model = load_model(arguments.diffusion.as_ref());
        let charge = if arguments.charges_falls { Charge::Fall } else { Charge::Damage };
        Self { materials, fallback, terrain, fixed_boundary, model, charge }
    }
}

/// A structure's snapshot, the corners of the window, the agent's blocks, and each entry of the
/// ledger. Pickles store it.
type Saved = (Vec<u8>, [Cell; 2], Vec<Cell>, Vec<(Cell, f32, bool, bool)>);

#[pyclass(module = "kuzure._native")]
pub struct Window(WindowTracker);

#[pymethods]
impl Window {
    #[new]
    fn new(rules: &Rules, arguments: WindowArguments) -> PyResult<Self> {
        WindowTracker::new(rules.0.clone(), arguments.into()).map(Self).map_err(value_error)
    }

    #[staticmethod]
    fn restore(saved: Saved, arguments: WindowArguments) -> PyResult<Self> {
        let (structure, [min, max], placed, entries) = saved;
        let entry = |(cell, level, is_charged, is_falling)| {
            (cell, LedgerEntry { level, is_charged, is_falling })
        };
        let entries = entries.into_iter().map(entry).collect();
        let accounts = Accounts { placed: placed.into_iter().collect(), entries };
        let saved = SavedWindow { structure, window: Region { min, max }, accounts };
        WindowTracker::restore(saved, arguments.into()).map(Self).map_err(value_error)
    }

    fn save(&self) -> Saved {
        let SavedWindow { structure, window, accounts: Accounts { placed, entries } } =
            self.0.save();
        let entry =
            |(cell, it): (Cell, LedgerEntry)| (cell, it.level, it.is_charged, it.is_falling);
        let entries = entries.into_iter().map(entry).collect();
        (structure, [window.min, window.max], placed.into_iter().collect(), entries)
    }

    /// The penalty for the ids of a window, in C order.
    fn observe(
        &mut self,
        py: Python<'_>,
        corner: Cell,
        size: [i32; 3],
        ids: PyReadonlyArray1<i64>,
    ) -> PyResult<f64> {
        let ids = ids.as_slice()?;
        interruptible(py, |progress| self.0.observe(Region::new(corner, size), ids, progress))
    }

    fn falling<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray2<i32>>> {
        table(py, self.0.falling())
    }
}
