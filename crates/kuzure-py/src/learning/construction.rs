//! Version 1 of the environments.

use kuzure_scenes::learning::construction::{
    CHANNELS, EpisodeBatch, Options, Outcome, Physics, Placement, Plan, Rules, TaskDefaults,
};
use kuzure_scenes::learning::{GridSize, Task};
use numpy::{PyArray1, PyArray2, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::animation::Animation;
use crate::diffusion::{DiffusionArguments, load_model};
use crate::support::{executor, table, value_error};

/// A task's name, size, material, steps in an episode, cost of a block and weight of the penalty.
type Defaults = (&'static str, [usize; 3], &'static str, usize, f64, f64);

/// The channels of an observation, and the defaults of each task.
#[pyfunction]
pub fn construction_tasks() -> (Vec<&'static str>, [Defaults; 3]) {
    let defaults = |task: Task| {
        let it = TaskDefaults::of(task);
        (task.name(), it.size.0, it.material, it.episode_steps, it.block_cost, it.penalty_weight)
    };
    (CHANNELS.to_vec(), Task::ALL.map(defaults))
}

/// Pickles store these arguments, so they must keep their names and meaning.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Arguments {
    task: String,
    size: [usize; 3],
    material: String,
    diffusion: Option<DiffusionArguments>,
    physics: String,
    placement: String,
    removal: bool,
    load: f64,
    block_cost: f64,
    penalty_weight: f64,
    threads: Option<usize>,
}

/// Episodes that are stepped together.
#[pyclass(module = "kuzure._native")]
pub struct Episodes(EpisodeBatch);

#[pymethods]
impl Episodes {
    #[new]
    fn new(arguments: Arguments, histories: Vec<(u32, Vec<u32>)>) -> PyResult<Self> {
        let Arguments { removal, load, block_cost, penalty_weight, .. } = arguments;
        let physics = match &*arguments.physics {
            "off" => Physics::Off,
            "penalty" => Physics::Penalty,
            _ => Physics::Falls,
        };
        let is_free = arguments.placement == "free";
        let options = Options {
            task: super::task(&arguments.task)?,
            size: GridSize(arguments.size),
            material: super::material(&arguments.material)?,
            model: load_model(arguments.diffusion.as_ref()),
            physics,
            placement: if is_free { Placement::Free } else { Placement::Supported },
            removal,
            load,
            block_cost,
            penalty_weight,
        };
        let rules = Rules::new(options).map_err(value_error)?;
        Ok(Self(EpisodeBatch::new(rules, &histories, executor(arguments.threads)?)))
    }

    fn action_count(&self) -> usize {
        self.0.rules().action_count()
    }

    fn held_out(&self) -> Vec<bool> {
        self.0.rules().held_out()
    }

    /// A row for each episode: reward, whether the goal is met, score, task reward, penalty, blocks
    /// placed, failed and falling, and the site.
    fn step<'py>(
        &mut self,
        py: Python<'py>,
        actions: PyReadonlyArray1<i64>,
        next_sites: PyReadonlyArray1<u32>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (actions, next_sites) = (actions.as_slice()?, next_sites.as_slice()?);
        let outcomes = py.detach(|| self.0.step(actions, next_sites));
        let row = |it: Outcome| {
            let [placed, failed, falling] = [it.placed, it.failed, it.falling].map(|it| it as f64);
            let (is_met, site) = (it.is_met.into(), it.site.into());
            [it.reward, is_met, it.score, it.task_reward, it.penalty, placed, failed, falling, site]
        };
        table(py, outcomes.into_iter().map(row).collect())
    }

    fn observations<'py>(
        &self,
        py: Python<'py>,
        from: usize,
        to: usize,
    ) -> Bound<'py, PyArray1<f32>> {
        PyArray1::from_vec(py, self.0.observations(from..to))
    }

    fn masks<'py>(&self, py: Python<'py>, from: usize, to: usize) -> Bound<'py, PyArray1<bool>> {
        PyArray1::from_vec(py, self.0.masks(from..to))
    }

    fn grid<'py>(&self, py: Python<'py>, episode: usize) -> Bound<'py, PyArray1<i8>> {
        PyArray1::from_slice(py, self.0.grid(episode))
    }

    fn score(&self, episode: usize, grid: PyReadonlyArray1<i8>) -> PyResult<f64> {
        Ok(self.0.score(episode, grid.as_slice()?.to_vec()))
    }

    /// The actions, the score and the success of the baseline, or of the best known plan.
    fn plan(&self, py: Python<'_>, episode: usize, is_best: bool) -> (Vec<u32>, f64, bool) {
        let plan = if is_best { EpisodeBatch::best_known } else { EpisodeBatch::baseline };
        let Plan { actions, score, is_met } = py.detach(|| plan(&self.0, episode));
        (actions, score, is_met)
    }

    fn histories(&self) -> Vec<(u32, Vec<u32>)> {
        self.0.histories()
    }

    fn picture(&self, episode: usize) -> PyResult<Animation> {
        super::picture(self.0.world(episode))
    }
}
