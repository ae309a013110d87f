//! Version 0 of the environments.

use kuzure_scenes::learning::{GridSize, SiteBatch, SiteConfig, StepOutcome, Task};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::animation::Animation;
use crate::support::{executor, table, value_error};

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
        let (task, material) = (super::task(&name)?, super::material(&material)?);
        let config =
            SiteConfig::new(task, GridSize(size), material, physics).map_err(value_error)?;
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

    fn observations<'py>(
        &self,
        py: Python<'py>,
        from: usize,
        to: usize,
    ) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_vec(py, self.0.grids(from..to))
    }

    fn masks<'py>(&self, py: Python<'py>, from: usize, to: usize) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_vec(py, self.0.masks(from..to))
    }

    fn score(&self, grid: PyReadonlyArray1<i8>) -> PyResult<usize> {
        Ok(self.0.score(grid.as_slice()?))
    }

    fn histories(&self) -> Vec<Vec<u32>> {
        self.0.histories()
    }

    fn replay(&mut self, histories: Vec<Vec<u32>>) {
        self.0.replay(&histories);
    }

    fn picture(&self, site: usize) -> PyResult<Animation> {
        super::picture(self.0.world(site))
    }
}
