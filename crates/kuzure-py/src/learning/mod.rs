//! The native side of the Gymnasium environments and of the penalty wrapper.

mod construction;
mod sites;
mod window;

use kuzure::StructureSettings;
use kuzure_scenes::learning::Task;
use pyo3::prelude::*;

pub use construction::{Episodes, construction_tasks};
pub use sites::{Sites, tasks};
pub use window::Window;

use crate::animation::Animation;
use crate::support::value_error;

fn task(name: &str) -> PyResult<Task> {
    let task = Task::ALL.into_iter().find(|task| task.name() == name);
    task.ok_or_else(|| value_error("task must be tower, bridge or shelter"))
}

fn material(name: &str) -> PyResult<usize> {
    Ok(StructureSettings::default().material(name).map_err(value_error)?.index())
}

/// A site as one frame.
fn picture(world: Result<kuzure::World, kuzure::Error>) -> PyResult<Animation> {
    Ok(Animation(kuzure::Animation::new(&world.map_err(value_error)?, 1.0)))
}
