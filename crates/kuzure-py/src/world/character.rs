//! The character controller.

use pyo3::prelude::*;

use super::query::{FilterFields, filter};
use super::{World, bits};
use crate::support::value_error;

#[pyclass(module = "kuzure._native")]
pub struct Character(kuzure::Character);

#[pymethods]
impl Character {
    #[new]
    fn new(feet: [f32; 3], numbers: [f32; 5], only: FilterFields) -> Self {
        let [height, radius, max_slope, step_height, push_force] = numbers;
        let character = kuzure::Character::new(feet).size(height, radius).max_slope(max_slope);
        Self(character.step_height(step_height).push_force(push_force).filter(filter(only)))
    }

    fn step(&mut self, world: &mut World, velocity: [f32; 3], dt: f32) -> PyResult<()> {
        self.0.step(&mut world.0, velocity, dt).map_err(value_error)
    }

    fn jump(&mut self, speed: f32) {
        self.0.jump(speed);
    }

    fn position(&self) -> [f32; 3] {
        self.0.position()
    }

    fn set_position(&mut self, feet: [f32; 3]) {
        self.0.set_position(feet);
    }

    /// What it stands on, if anything.
    fn floor(&self) -> Option<u64> {
        self.0.is_grounded().then(|| bits(self.0.floor()))
    }

    fn copy(&self) -> Self {
        Self(self.0.clone())
    }
}
