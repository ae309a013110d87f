//! The bars of the clock.

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub struct Clock(kuzure::Clock);

#[wasm_bindgen]
impl Clock {
    #[wasm_bindgen(constructor)]
    pub fn new(aspect: f32, seed: u32, style: &str, color: &[u8]) -> Result<Self, JsError> {
        let style = style.parse().map_err(|cause: String| JsError::new(&cause))?;
        let clock = kuzure::Clock::with_style(style, aspect, seed.into())?;
        Ok(Self(color.try_into().into_iter().fold(clock, kuzure::Clock::color)))
    }

    pub fn view(&self) -> Vec<f32> {
        self.0.view().concat()
    }

    /// For each face: four corners, colour and opacity.
    pub fn picture(&mut self, time: f64) -> Result<Vec<f32>, JsError> {
        let row = |quad: kuzure::Quad| {
            [quad.corners.as_flattened(), &quad.color.map(f32::from), &[quad.opacity]].concat()
        };
        Ok(self.0.picture(time)?.into_iter().flat_map(row).collect())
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
