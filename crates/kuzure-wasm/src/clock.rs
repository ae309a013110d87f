//! The bars of the clock.

use wasm_bindgen::prelude::*;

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
            let color = bar.color.map(f32::from);
            [&bar.position[..], &bar.rotation, &bar.half_extents, &color, &[bar.age]].concat()
        };
        Ok(self.0.bars(time)?.into_iter().flat_map(row).collect())
    }
}
