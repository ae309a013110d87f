//! Skins as glTF primitives, with their materials and textures.

use kuzure_core::frames::{PaintTable, Skin};
use kuzure_core::srgb::to_linear;
use serde_json::{Value, json};

use super::document::Document;
use crate::error::Error;
use crate::formats::png::write_png;

/// Adds every paint of a recording, and returns the index of the material of each.
pub(super) fn add_materials(
    document: &mut Document,
    table: &PaintTable,
) -> Result<Vec<usize>, Error> {
    let mut textures = Vec::new();
    for texture in &table.textures {
        let pixels: Vec<u8> = texture.pixels.iter().flat_map(|&[r, g, b]| [r, g, b, 255]).collect();
        let mut file = Vec::new();
        write_png(&mut file, texture.size.map(|side| side as u32), &pixels)?;
        let view = document.view(file, None);
        let source = document.add("images", json!({"bufferView": view, "mimeType": "image/png"}));
        textures.push(document.add("textures", json!({"source": source})));
    }
    let materials = table.paints.iter().enumerate().map(|(index, &(paint, texture))| {
        let [r, g, b] = to_linear(paint.color).to_array();
        let mut pbr =
            json!({"baseColorFactor": [r, g, b, 1], "metallicFactor": 0, "roughnessFactor": 0.7});
        texture.into_iter().for_each(|it| pbr["baseColorTexture"] = json!({"index": textures[it]}));
        let name = format!("{} {index}", if paint.is_print { "print" } else { "paint" });
        document.add(
            "materials",
            json!({"name": name, "pbrMetallicRoughness": pbr, "doubleSided": paint.is_two_sided}),
        )
    });
    Ok(materials.collect())
}

/// One primitive for each paint that a skin uses. `materials` start with that of its first.
pub(super) fn primitives(document: &mut Document, skin: &Skin, materials: &[usize]) -> Vec<Value> {
    let positions: Vec<_> = skin.vertices.iter().map(|it| it.position.to_array()).collect();
    let normals: Vec<_> = skin.vertices.iter().map(|it| it.normal.to_array()).collect();
    let mut shared =
        json!({"POSITION": document.attribute(&positions), "NORMAL": document.attribute(&normals)});
    if skin.vertices.iter().any(|vertex| vertex.tint != [255; 3]) {
        let tints: Vec<_> = skin.vertices.iter().map(|it| to_linear(it.tint).to_array()).collect();
        shared["COLOR_0"] = document.attribute(&tints).into();
    }
    let uvs: Vec<_> = skin.vertices.iter().map(|vertex| vertex.uv).collect();
    let primitive = |(paint, corners): (usize, Vec<u32>)| {
        let mut attributes = shared.clone();
        if skin.paints[paint].texture.is_some() {
            attributes["TEXCOORD_0"] = document.attribute(&uvs).into();
        }
        json!({"attributes": attributes, "indices": document.indices(&corners), "material": materials[paint]})
    };
    skin.corners_by_paint().into_iter().map(primitive).collect()
}
