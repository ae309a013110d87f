//! Kuzure's structure files: JSON that lists voxels, each with its material.

use std::collections::BTreeMap;

use kuzure_voxel::{BlockId, Cell, Grid, Model};

use super::{VOXEL_SIZES, builder, materials};
use crate::FileError;
use crate::document::{self, Field, LazyList, ParseError, Value};

const KEYS: [&str; 5] = ["version", "voxels", "voxel_size", "materials", "anchors"];

/// Bytes that are enough to see how a text starts, after any blank lines.
const SNIFF_BYTES: usize = 1 << 12;

pub(super) fn starts(bytes: &[u8]) -> bool {
    document::decode(&bytes[..bytes.len().min(SNIFF_BYTES)]).0.trim_start().starts_with('{')
}

/// Whether the text has the JSON key `voxels`, which no scene has. The JSON may be malformed.
pub(super) fn has_voxels(bytes: &[u8]) -> bool {
    let text = document::decode(bytes).0;
    let is_key = |rest: &str| {
        rest.get(..7).is_some_and(|word| word.eq_ignore_ascii_case("voxels\""))
            && rest[7..].trim_start().starts_with(':')
    };
    text.match_indices('"').any(|(at, _)| is_key(&text[at + 1..]))
}

pub(super) fn parse(name: &str, bytes: &[u8]) -> Result<Model, FileError> {
    let (text, decode_error) = document::decode(bytes);
    let model = decode_error.map_or_else(|| read(&text), Err);
    model.map_err(|error| FileError::new(name, error.cause).at(&text, error.offset))
}

fn read(text: &str) -> Result<Model, ParseError> {
    let (root, list) = document::parse_with_lazy_list(text, "voxels")?;
    let root = Field::root(&root);
    let Some(voxels) = root.get("voxels") else {
        let cause = "this is no structure file: it has no `voxels`".into();
        return Err(ParseError { offset: 0, cause });
    };
    root.get("version").map_or(Ok(()), |field| crate::scene::check_version(&field, 1))?;
    root.table(&KEYS)?;
    let mut model = Model { format: "json".into(), ..Model::new(Grid::default()) };
    if let Some(size) = root.get("voxel_size") {
        let (min, max) = VOXEL_SIZES.into_inner();
        model.voxel_size = size.within(min, max)?;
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
fn fill(model: &mut Model, field: &Field, list: &LazyList) -> Result<Vec<Cell>, ParseError> {
    let mut blocks: BTreeMap<String, BlockId> = BTreeMap::new();
    let mut order = Vec::new();
    for (index, item) in list.items().enumerate() {
        // Most items deserialise directly. The others are parsed to a tree, for its error messages.
        let direct = item.read().and_then(|(x, y, z, name): (i32, i32, i32, &str)| {
            Some(([x, y, z], *blocks.get(name)?)).filter(|_| y >= 0)
        });
        let (cell, block) = match direct {
            Some(voxel) => voxel,
            None => voxel(model, &mut blocks, &field.item(index, &item.node()?))?,
        };
        let error = |cause| ParseError { offset: item.offset(), cause };
        if model.grid.get(cell).is_some() {
            return Err(error(format!("the voxel at {cell:?} is listed twice")));
        }
        builder::place(&mut model.grid, cell.map(i64::from), block).map_err(error)?;
        order.push(cell);
    }
    Ok(order)
}

fn voxel(
    model: &mut Model,
    blocks: &mut BTreeMap<String, BlockId>,
    field: &Field,
) -> Result<(Cell, BlockId), ParseError> {
    let parts = parts::<4>(field, "[x, y, z, \"material\"]")?;
    let (cell, name) = (cell(&parts)?, parts[3].text()?);
    if let Some(&block) = blocks.get(name) {
        return Ok((cell, block));
    }
    let error = |cause| ParseError { offset: parts[3].offset(), cause };
    let id = materials::find_material(&model.materials, name).map_err(error)?;
    let block = model.grid.define(Model::block_of(id, &model.materials[id]));
    let block = block.ok_or_else(|| error(builder::palette_too_large()))?;
    blocks.insert(name.into(), block);
    Ok((cell, block))
}

fn anchor(grid: &Grid, field: &Field) -> Result<Cell, ParseError> {
    let cell = cell(&parts::<3>(field, "[x, y, z]")?)?;
    let absent = || field.error(format_args!("is at {cell:?}, where there is no voxel"));
    grid.get(cell).map(|_| cell).ok_or_else(absent)
}

fn parts<'a, const N: usize>(field: &'a Field, form: &str) -> Result<Vec<Field<'a>>, ParseError> {
    match field.value() {
        Value::List(items) if items.len() == N => Ok(field.items()?.collect()),
        _ => Err(field.must_be(form)),
    }
}

/// The ground is at y = 0, and nothing lies below it.
fn cell(parts: &[Field]) -> Result<Cell, ParseError> {
    let [x, y, z] = [(0, -Grid::REACH), (1, 0), (2, -Grid::REACH)]
        .map(|(axis, min)| parts[axis].integer(min, Grid::REACH));
    Ok([x?, y?, z?])
}
