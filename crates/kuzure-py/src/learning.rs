//! The native side of the Gymnasium environments and of the penalty wrapper.

use kuzure::{Block, Material, StructureSettings};
use kuzure_scenes::learning::window::{Mirror, Observation, TaggedBlock, WindowTracker};
use kuzure_scenes::learning::{GridSize, SiteBatch, SiteConfig, StepOutcome, Task};
use kuzure_voxel::{Cell, Region};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::animation::Animation;
use crate::structure::{Structure, solve_interruptibly};
use crate::support::{Table, executor, rows, table, value_error};

/// For each task: its name, default size, smallest size, and steps in an episode.
#[pyfunction]
pub fn tasks() -> [(&'static str, [usize; 3], [usize; 3], usize); 3] {
    Task::ALL
        .map(|task| (task.name(), task.default_size().0, task.min_size().0, task.episode_steps()))
}

/// Building sites that are stepped together.
#[pyclass(module = "kuzure._native")]
pub struct Sites(SiteBatch);

#[pymethods]
impl Sites {
    /// Pickles store these arguments, so they must keep their order and meaning.
    #[new]
    fn new(
        config: (String, [usize; 3], String, bool),
        count: usize,
        threads: Option<usize>,
    ) -> PyResult<Self> {
        let (name, size, material, physics) = config;
        let task = Task::ALL.into_iter().find(|task| task.name() == name);
        let task = task.ok_or_else(|| value_error("task must be tower, bridge or shelter"))?;
        let material = StructureSettings::default().material(&material).map_err(value_error)?;
        let config = SiteConfig::new(task, GridSize(size), material.index(), physics)
            .map_err(value_error)?;
        Ok(Self(SiteBatch::new(config, count, executor(threads)?)))
    }

    fn action_count(&self) -> usize {
        self.0.config().action_count()
    }

    /// A row for each site: reward, score, task reward, penalty, blocks placed and blocks failed.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        penalty_weight: f64,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let actions = actions.as_slice()?;
        let outcomes = py.detach(|| self.0.step(actions, penalty_weight));
        let row = |StepOutcome { reward, score, task_reward, penalty, placed, failed }| {
            [reward, score as f64, task_reward, penalty, placed as f64, failed as f64]
        };
        table(py, outcomes.into_iter().map(row).collect())
    }

    fn grids<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.0.grids())
    }

    fn masks<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_vec(py, self.0.masks())
    }

    fn histories(&self) -> Vec<Vec<u32>> {
        self.0.histories()
    }

    fn replay(&mut self, histories: Vec<Vec<u32>>) {
        self.0.replay(&histories);
    }

    /// A site as one frame.
    fn picture(&self, site: usize) -> PyResult<Animation> {
        Ok(Animation(kuzure::Animation::new(&self.0.world(site).map_err(value_error)?, 1.0)))
    }
}

/// A structure whose solves release the GIL and respond to Ctrl-C.
struct PyMirror<'a> {
    py: Python<'a>,
    structure: &'a mut kuzure::Structure,
}

impl Mirror for PyMirror<'_> {
    type Error = PyErr;

    fn get(&self, cell: Cell) -> Option<TaggedBlock> {
        self.structure.get(cell).map(|block| TaggedBlock {
            material: block.material().index(),
            is_anchor: block.is_anchor(),
            tag: block.tag(),
        })
    }

    fn damage(&self, cell: Cell) -> f32 {
        self.structure.damage(cell)
    }

    fn apply(&mut self, changes: &[(Cell, Option<TaggedBlock>)]) -> PyResult<f64> {
        let materials: Vec<Material> =
            self.structure.settings().materials().map(|(material, _)| material).collect();
        for &(cell, block) in changes {
            let result = match block {
                Some(TaggedBlock { material, is_anchor, tag }) => {
                    let make = if is_anchor { Block::anchor } else { Block::from };
                    self.structure.place(cell, make(materials[material]).tagged(tag)).map(drop)
                }
                None => self.structure.remove(cell).map(drop),
            };
            result.map_err(value_error)?;
        }
        Ok(solve_interruptibly(self.py, self.structure, None)?.penalty)
    }
}

/// The cells of the agent's blocks, the rise in damage of each that the change of view caused, and
/// the penalty of the agent's edits.
type Observed<'py> = (Bound<'py, PyArray2<i32>>, Bound<'py, PyArray1<f32>>, f64);

/// Updates a structure to match a grid. `windows` holds the lower and upper corner of the previous
/// window, then those of the present one.
#[pyfunction]
pub fn observe<'py>(
    py: Python<'py>,
    structure: &mut Structure,
    windows: Table<i32>,
    placed: Table<i32>,
    materials: PyReadonlyArray1<i32>,
    is_terrain: PyReadonlyArray1<bool>,
    fixed_boundary: bool,
) -> PyResult<Observed<'py>> {
    let corners = rows(&windows)?;
    let [previous, window] = [0, 2].map(|row| Region { min: corners[row], max: corners[row + 1] });
    let mut tracker = WindowTracker { window: previous, placed: rows(&placed)?.to_vec() };
    let (materials, is_terrain) = (materials.as_slice()?, is_terrain.as_slice()?);
    let observation = Observation { window, materials, is_terrain, fixed_boundary };
    let charge =
        tracker.observe(&mut PyMirror { py, structure: &mut structure.0 }, &observation)?;
    Ok((
        table(py, tracker.placed)?,
        PyArray1::from_vec(py, charge.revealed_damage),
        charge.edit_penalty,
    ))
}
