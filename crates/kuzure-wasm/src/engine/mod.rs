//! Worlds, structures, debris, and the playground.

mod character;
mod debris;
mod design;
mod joints;
mod observe;
mod playground;
mod query;
mod repair;
mod structure;
mod world;

use kuzure::BodyId;
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

fn triple<T: Copy>(name: &str, numbers: &[T]) -> Result<[T; 3], JsError> {
    numbers.try_into().map_err(|_| JsError::new(&format!("{name} must be three numbers")))
}

/// A value as JavaScript has it. A `u64` becomes a `bigint`, so only ids have that type.
fn to_js(value: &impl Serialize) -> Result<JsValue, JsError> {
    let serializer =
        serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
    value.serialize(&serializer).map_err(|error| JsError::new(&error.to_string()))
}

fn from_js<T: DeserializeOwned>(name: &str, value: JsValue) -> Result<T, JsError> {
    serde_wasm_bindgen::from_value(value).map_err(|error| {
        JsError::new(&format!("{name}: {}", error.to_string().trim_start_matches("Error: ")))
    })
}

fn bits(body: Option<BodyId>) -> Option<u64> {
    body.map(BodyId::to_bits)
}
