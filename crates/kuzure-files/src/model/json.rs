//! Kuzure's structure files: JSON that lists voxels, each with its material.

use std::collections::BTreeMap;

use kuzure_voxel::{BlockId, Cell, Grid, Model};

use super::{VOXEL_SIZES, builder, materials};
use crate::FileError;
use crate::document::{self, Fault, Field, LongList, Value};

const KEYS: [&str; 5] = ["version", "voxels", "voxel_size", "materials", "anchors"];

/// Enough to see how a text starts, after any blank lines.
const HEAD: usize = 1 << 12;

pub(super) fn starts(bytes: &[u8]) -> bool {
    document::decode(&bytes[..bytes.len().min(HEAD)]).0.trim_start().starts_with('{')
}

/// Whether the JSON key `voxels` is in it, which no scene has. The JSON need not be sound.
pub(super) fn has_voxels(bytes: &[u8]) -> bool {
    let text = document::decode(bytes).0;
    let is_key = |rest: &str| {
        rest.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("voxels\""))
            && rest[7..].trim_start().starts_with(':')
    };
    text.match_indices('"').any(|(at, _)| is_key(&text[at + 1..]))
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Model, FileError> {
    let (text, undecodable) = document::decode(bytes);
    let model = undecodable.map_or_else(|| read(&text), Err);
    model.map_err(|fault| FileError::new(name, fault.cause).at(&text, fault.at))
}

fn read(text: &str) -> Result<Model, Fault> {
    let (root, list) = document::parse_with_long_list(text, "voxels")?;
    let root = Field::root(&root);
    let Some(voxels) = root.get("voxels") else {
        let cause = "this is no structure file: it has no `voxels`".into();
        return Err(Fault { at: 0, cause });
    };
    root.get("version").map_or(Ok(()), |field| crate::scene::check_version(&field, 1))?;
    root.table(&KEYS)?;
    let mut model = Model { format: "json".into(), ..Model::new(Grid::default()) };
    if let Some(size) = root.get("voxel_size") {
        let (least, most) = VOXEL_SIZES.into_inner();
        model.voxel_size = size.within(least, most)?;
    }
    if let Some(table) = root.get("materials") {
        materials::define_all(&mut model.materials, &table)?;
    }
    let list = list.ok_or_else(|| voxels.must_be("a list"))?;
    model.order = Some(fill(&mut model, &voxels, &list)?);
    if let Some(anchors) = root.get("anchors") {
        model.anchors =
            anchors.items()?.map(|at| anchor(&model.grid, &at)).collect::<Result<_, _>>()?;
        model.anchors.sort_unstable();
        model.anchors.dedup();
    }
    Ok(model)
}

/// Puts the voxels into the grid, and gives their order.
fn fill(model: &mut Model, field: &Field, list: &LongList) -> Result<Vec<Cell>, Fault> {
    let mut blocks: BTreeMap<String, BlockId> = BTreeMap::new();
    let mut order = Vec::new();
    for (index, item) in list.items().enumerate() {
        // Most items are plain, and need no tree. The others get one for its messages.
        let plain = item.read().and_then(|(x, y, z, name): (i32, i32, i32, &str)| {
            Some(([x, y, z], *blocks.get(name)?)).filter(|_| y >= 0)
        });
        let (cell, block) = match plain {
            Some(voxel) => voxel,
            None => voxel(model, &mut blocks, &field.item(index, &item.node()?))?,
        };
        let fault = |cause| Fault { at: item.at(), cause };
        if model.grid.get(cell).is_some() {
            return Err(fault(format!("the voxel at {cell:?} is listed twice")));
        }
        builder::place(&mut model.grid, cell.map(i64::from), block).map_err(fault)?;
        order.push(cell);
    }
    Ok(order)
}

fn voxel(
    model: &mut Model,
    blocks: &mut BTreeMap<String, BlockId>,
    field: &Field,
) -> Result<(Cell, BlockId), Fault> {
    let parts = parts::<4>(field, "[x, y, z, \"material\"]")?;
    let (cell, name) = (cell(&parts)?, parts[3].text()?);
    if let Some(&block) = blocks.get(name) {
        return Ok((cell, block));
    }
    let fault = |cause| Fault { at: parts[3].at(), cause };
    let id = materials::find_material(&model.materials, name).map_err(fault)?;
    let block = model.grid.define(Model::block_of(id, &model.materials[id]));
    let block = block.ok_or_else(|| fault(builder::palette_too_large()))?;
    blocks.insert(name.into(), block);
    Ok((cell, block))
}

fn anchor(grid: &Grid, field: &Field) -> Result<Cell, Fault> {
    let cell = cell(&parts::<3>(field, "[x, y, z]")?)?;
    let absent = || field.fault(format_args!("is at {cell:?}, where there is no voxel"));
    grid.get(cell).map(|_| cell).ok_or_else(absent)
}

fn parts<'a, const N: usize>(field: &'a Field, form: &str) -> Result<Vec<Field<'a>>, Fault> {
    match field.value() {
        Value::List(items) if items.len() == N => Ok(field.items()?.collect()),
        _ => Err(field.must_be(form)),
    }
}

/// The ground is at y = 0, and nothing lies below it.
fn cell(parts: &[Field]) -> Result<Cell, Fault> {
    let [x, y, z] = [(0, -Grid::REACH), (1, 0), (2, -Grid::REACH)]
        .map(|(axis, least)| parts[axis].integer(least, Grid::REACH));
    Ok([x?, y?, z?])
}
