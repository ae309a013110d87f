//! The character controller.

use serde::Deserialize;
use wasm_bindgen::prelude::*;

use super::query::filter;
use super::world::World;
use super::{bits, from_js, triple};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    height: f32,
    radius: f32,
    max_slope: Option<f32>,
    step_height: Option<f32>,
    push_force: Option<f32>,
}

#[wasm_bindgen]
pub struct Character(kuzure::Character);

#[wasm_bindgen]
impl Character {
    #[wasm_bindgen(constructor)]
    pub fn new(feet: &[f32], options: JsValue, only: JsValue) -> Result<Self, JsError> {
        let options: Options = from_js("options", options)?;
        let it = kuzure::Character::new(triple("feet", feet)?).size(options.height, options.radius);
        let it = options.max_slope.into_iter().fold(it, kuzure::Character::max_slope);
        let it = options.step_height.into_iter().fold(it, kuzure::Character::step_height);
        let it = options.push_force.into_iter().fold(it, kuzure::Character::push_force);
        Ok(Self(it.filter(filter(only)?)))
    }

    pub fn step(&mut self, world: &mut World, velocity: &[f32], dt: f32) -> Result<(), JsError> {
        Ok(self.0.step(&mut world.0, triple("velocity", velocity)?, dt)?)
    }

    pub fn jump(&mut self, speed: f32) {
        self.0.jump(speed);
    }

    pub fn position(&self) -> Vec<f32> {
        self.0.position().into()
    }

    pub fn set_position(&mut self, feet: &[f32]) -> Result<(), JsError> {
        triple("position", feet).map(|feet| self.0.set_position(feet))
    }

    pub fn is_grounded(&self) -> bool {
        self.0.is_grounded()
    }

    pub fn floor(&self) -> Option<u64> {
        bits(self.0.floor())
    }

    pub fn copy(&self) -> Self {
        Self(self.0.clone())
    }
}
