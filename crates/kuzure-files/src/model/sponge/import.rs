//! Turns a Minecraft file of another format into a Sponge file.

use std::borrow::Cow;

use kuzure_voxel::{Model, Region};

use super::encode::encode;
use super::{check_size, is_sponge};
use crate::minecraft;
use crate::model::contents::{BlockEntity, Contents};
use crate::model::nbt::{BYTE, COMPOUND, LIST, NbtWriter, STRING, Tag};

/// From these data versions on, an item has `count`, and a sign's lines are not JSON.
const ITEM_COMPONENTS: i32 = 3837;
const PLAIN_TEXT: i32 = 4325;

/// The ends of blocks' names whose entities are not called as the blocks are.
const ENTITY_IDS: [(&str, &str); 10] = [
    ("hanging_sign", "hanging_sign"),
    ("_sign", "sign"),
    ("_bed", "bed"),
    ("_banner", "banner"),
    ("_skull", "skull"),
    ("_head", "skull"),
    ("shulker_box", "shulker_box"),
    ("campfire", "campfire"),
    ("spawner", "mob_spawner"),
    ("bee_nest", "beehive"),
];

/// The source of a model as an uncompressed Sponge file.
pub(super) fn as_sponge(source: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    if is_sponge(Tag::root(source)?) {
        return Ok(source.into());
    }
    let contents = crate::model::minecraft(source)?;
    let Contents { model, size, paste_offset, .. } = &contents;
    let region = Region::new([0; 3], size.map(|side| side.min(i32::MAX.into()) as i32));
    check_size(region)?;
    let version = minecraft::version_for(model);
    let mut list = NbtWriter::default();
    let kept =
        contents.block_entities.iter().filter(|it| block_entity(it, model, version, &mut list));
    let count = kept.count();
    Ok(encode(model, region, *paste_offset, (count, &list.0)).into())
}

/// Writes an entity as an item of a list, unless it has no block or nothing that carries over.
fn block_entity(entity: &BlockEntity, model: &Model, version: i32, file: &mut NbtWriter) -> bool {
    let (cell, data) = (entity.cell.map(|at| at as i32), entity.data);
    let Some(block) = model.grid.get(cell) else { return false };
    let block = minecraft::without_properties(&model.grid.block(block).name);
    let is_native = model.game_version.is_some();
    if !is_native && !data.has("Items") && !block.ends_with("_sign") {
        return false;
    }
    let implied = ENTITY_IDS.iter().find(|(end, _)| block.ends_with(end));
    let implied = implied.map_or_else(|| block.into(), |(_, id)| format!("minecraft:{id}").into());
    let id = data.get("id").filter(|_| is_native).and_then(|id| id.text().ok());
    file.text("Id", &id.unwrap_or(implied));
    file.triple("Pos", cell);
    if is_native {
        let own = data.entries().filter(|tag| !["id", "x", "y", "z"].contains(&&*tag.name()));
        own.for_each(|tag| file.copy(tag));
    } else if block.ends_with("_sign") {
        sign("front_text", &front_lines(data), version, file);
        sign("back_text", &bedrock_lines(data.get("BackText")), version, file);
    } else {
        items(data.get("Items"), version, file);
    }
    file.end();
    true
}

fn items(list: Option<Tag>, version: i32, file: &mut NbtWriter) {
    let list = list.and_then(|list| list.items().ok()).into_iter().flat_map(|list| list.1);
    let stack = |item: Tag| {
        let number = |key| item.get(key).and_then(|tag| tag.integer().ok());
        let name = match item.get("Name") {
            Some(bedrock) => bedrock.text().ok()?.into(),
            None => {
                let (id, name) = (number("id").unwrap_or(0) as usize, item.get("id")?.text().ok());
                minecraft::item(id, name.as_deref(), number("Damage").unwrap_or(0), version)?
            }
        };
        Some((name, number("Count")?, number("Slot")?))
    };
    let stacks: Vec<(String, _, _)> = list.filter_map(stack).collect();
    file.list("Items", COMPOUND, stacks.len());
    for (name, count, slot) in stacks {
        file.text("id", &name);
        match version {
            ITEM_COMPONENTS.. => file.int("count", count as i32),
            _ => file.tag(BYTE, "Count", &[count as u8]),
        }
        file.tag(BYTE, "Slot", &[slot as u8]);
        file.end();
    }
}

fn bedrock_lines(side: Option<Tag>) -> Vec<String> {
    let text = side.and_then(|side| side.get("Text")?.text().ok());
    text.unwrap_or_default().lines().map(String::from).collect()
}

fn front_lines(sign: Tag) -> Vec<String> {
    if !sign.has("Text1") {
        return bedrock_lines(sign.get("FrontText").or(Some(sign)));
    }
    let line = |key| sign.get(key).and_then(|tag| tag.text().ok()).unwrap_or_default();
    // They are plain text until 1.8, and JSON after.
    let plain = |line: Cow<str>| match serde_json::from_str(&line) {
        Ok(json) if line.starts_with(['"', '{', '[']) || line == "null" => words(&json),
        _ => line.into(),
    };
    ["Text1", "Text2", "Text3", "Text4"].map(line).map(plain).into()
}

/// A text component without its styles.
fn words(component: &serde_json::Value) -> String {
    match component {
        serde_json::Value::Array(parts) => parts.iter().map(words).collect(),
        serde_json::Value::Object(_) => words(&component["text"]) + &words(&component["extra"]),
        _ => component.as_str().unwrap_or_default().into(),
    }
}

fn sign(side: &str, lines: &[String], version: i32, file: &mut NbtWriter) {
    file.tag(COMPOUND, side, &[]);
    file.tag(LIST, "messages", &[STRING, 0, 0, 0, 4]);
    for line in (0..4).map(|at| lines.get(at).map_or("", String::as_str)) {
        match version {
            PLAIN_TEXT.. => file.string(line),
            _ => file.string(&serde_json::Value::from(line).to_string()),
        }
    }
    file.end();
}
