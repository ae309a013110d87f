//! Un-fall: debris that lands as text, an image or a model.

use kuzure::{AssembleOptions, AssembleReport, Outputs, Target};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::with_progress;

#[wasm_bindgen]
pub struct Assembly {
    report: AssembleReport,
    outputs: Outputs,
}

#[wasm_bindgen]
impl Assembly {
    /// `subject` is the text, or else the name of the file. `options` is JSON.
    #[wasm_bindgen(constructor)]
    pub fn new(
        subject: &str,
        file: Option<Vec<u8>>,
        font: Option<Vec<u8>>,
        fallback_fonts: Vec<js_sys::Uint8Array>,
        options: &str,
        listener: Option<js_sys::Function>,
    ) -> Result<Self, JsError> {
        let json: Value = serde_json::from_str(options)?;
        let [width, height] = serde_json::from_value(json["size"].clone())?;
        let outputs =
            Outputs::default().size(width, height).transparent(json["transparent"] == true);
        let outputs =
            apply_if_set(outputs, &json["camera"], Outputs::camera as fn(_, String) -> _)?;
        let outputs =
            apply_if_set(outputs, &json["cameraTo"], Outputs::camera_to as fn(_, String) -> _)?;
        let outputs = apply_if_set(outputs, &json["background"], Outputs::background)?;
        let outputs = apply_if_set(outputs, &json["shadow"], Outputs::shadow)?;
        let floor = json.get("floor").map(Option::deserialize).transpose()?;
        let outputs = floor.into_iter().fold(outputs, Outputs::floor);
        let ending = json["ending"].as_str().map(str::parse).transpose()?;
        let options = AssembleOptions::default()
            .color(serde_json::from_value(json["color"].clone())?)
            .hold(serde_json::from_value(json["hold"].clone())?)
            .seed(serde_json::from_value(json["seed"].clone())?)
            .planar(json["planar"] == true)
            .flat(json["flat"] == true)
            .shards(json["shards"] == true)
            .no_filler(json["noFiller"] == true)
            .freeze(json["freeze"] == true)
            .drop_out(json["dropOut"] == true)
            .outputs(outputs.clone());
        let fallback_fonts = fallback_fonts.iter().map(js_sys::Uint8Array::to_vec);
        let options = fallback_fonts.fold(options, AssembleOptions::fallback_font);
        let options = apply_if_set(options, &json["pieces"], AssembleOptions::pieces)?;
        let options = ending.into_iter().fold(options, AssembleOptions::ending);
        let options = apply_if_set(options, &json["depth"], AssembleOptions::depth)?;
        let options = apply_if_set(options, &json["stagger"], AssembleOptions::stagger)?;
        let options = apply_if_set(options, &json["insideColor"], AssembleOptions::inside_color)?;
        let options = apply_if_set(options, &json["lift"], AssembleOptions::lift)?;
        let options = apply_if_set(options, &json["landAt"], AssembleOptions::land_at)?;
        let options = apply_if_set(options, &json["weight"], AssembleOptions::weight)?;
        let options = apply_if_set(options, &json["face"], AssembleOptions::face)?;
        let options = apply_if_set(options, &json["fillerColor"], AssembleOptions::filler_color)?;
        let options = apply_if_set(options, &json["propColor"], AssembleOptions::prop_color)?;
        let report = with_progress(listener, |progress| {
            let target = match (file, font) {
                (Some(bytes), _) => Target::parse(subject, &bytes, progress)?,
                (None, Some(font)) => Target::text_in_font(subject, font),
                (None, None) => Target::text(subject),
            };
            kuzure::assemble(&target, &options, progress)
        })?;
        Ok(Self { report, outputs })
    }

    pub fn report(&self) -> String {
        let AssembleReport { pieces, formed_frame, frames, dt, scale, notes, impacts, .. } =
            &self.report;
        let impacts =
            impacts.iter().map(|it| json!({"time": it.time, "piece": it.piece, "speed": it.speed}));
        json!({
            "pieces": pieces,
            "formedFrame": formed_frame,
            "frames": frames,
            "dt": dt,
            "scale": scale,
            "notes": notes,
            "impacts": Vec::from_iter(impacts),
        })
        .to_string()
    }

    pub fn encode(&self, format: &str, fps: f64) -> Result<Vec<u8>, JsError> {
        Ok(self.report.animation.encode(format, &self.outputs.clone().fps(fps), &())?)
    }
}

fn apply_if_set<O, T: serde::de::DeserializeOwned>(
    options: O,
    value: &Value,
    set: fn(O, T) -> O,
) -> Result<O, JsError> {
    Ok(Option::<T>::deserialize(value)?.into_iter().fold(options, set))
}
