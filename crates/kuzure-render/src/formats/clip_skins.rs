//! Skins in the player's clip. `viewer/skins.js` reads them.

use base64::prelude::{BASE64_STANDARD, Engine};
use kuzure_core::frames::{PaintTable, Skin};
use kuzure_core::srgb::to_linear;
use serde_json::{Value, json};

use crate::shot::Shot;

/// The longest side of a texture that every WebGL 2 device takes.
const MAX_TEXTURE_SIDE: usize = 2048;

pub fn textures_json(shot: &Shot, table: &PaintTable) -> Value {
    let entry = |texture| {
        let texture = shot.mipmaps().at_most(texture, MAX_TEXTURE_SIDE);
        json!({"size": texture.size, "pixels": BASE64_STANDARD.encode(texture.pixels.as_flattened())})
    };
    table.textures.iter().copied().map(entry).collect()
}

/// One part for each paint that a skin uses.
pub fn parts_json(skin: &Skin, table: &PaintTable) -> Value {
    let part = |(paint, corners): (usize, Vec<u32>)| {
        let numbers =
            corners.iter().map(|&corner| &skin.vertices[corner as usize]).flat_map(|it| {
                [it.position, it.normal, to_linear(it.tint)]
                    .into_iter()
                    .flat_map(|it| it.to_array())
                    .chain(it.uv)
            });
        let vertices =
            BASE64_STANDARD.encode(numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
        let (paint, texture) = table.paints[table.first_paint(skin) + paint];
        let skin = json!({"vertices": vertices, "texture": texture, "print": paint.is_print});
        json!({"form": "mesh", "half": [1, 1, 1], "color": paint.color, "skin": skin})
    };
    skin.corners_by_paint().into_iter().map(part).collect()
}
