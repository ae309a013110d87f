//! Worlds, structures, and the playground.

mod design;
mod playground;
mod repair;
mod structure;
mod world;

use wasm_bindgen::prelude::*;

fn triple<T: Copy>(name: &str, numbers: &[T]) -> Result<[T; 3], JsError> {
    numbers.try_into().map_err(|_| JsError::new(&format!("{name} must be three numbers")))
}
