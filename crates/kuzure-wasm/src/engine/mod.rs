//! Worlds, structures, the clock, and the playground's building site.

mod site;
mod structure;
mod world;

use wasm_bindgen::prelude::*;

fn triple<T: Copy>(name: &str, numbers: &[T]) -> Result<[T; 3], JsError> {
    numbers.try_into().map_err(|_| JsError::new(&format!("{name} must be three numbers")))
}

fn packed([red, green, blue]: [u8; 3]) -> u32 {
    u32::from_be_bytes([0, red, green, blue])
}

#[wasm_bindgen]
pub struct Clock(kuzure::Clock);

#[wasm_bindgen]
impl Clock {
    #[wasm_bindgen(constructor)]
    pub fn new(aspect: f32, seed: u32) -> Result<Self, JsError> {
        Ok(Self(kuzure::Clock::new(aspect, seed.into())?))
    }

    pub fn view(&self) -> Vec<f32> {
        self.0.view().concat()
    }

    /// For each bar: position, rotation, half extents, colour and age.
    pub fn bars(&mut self, time: f64) -> Result<Vec<f32>, JsError> {
        let row = |bar: kuzure::Bar| {
            let rest = [packed(bar.color) as f32, bar.age];
            [&bar.position[..], &bar.rotation, &bar.half_extents, &rest].concat()
        };
        Ok(self.0.bars(time)?.into_iter().flat_map(row).collect())
    }
}
