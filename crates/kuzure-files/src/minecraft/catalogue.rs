//! What the game's own data says of each block, from the tables that `tables/generate.py` writes.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::BlockState;

/// Blocks that were renamed after 1.13: the old name, the new one, and its first data version.
const RENAMED: [(&str, &str, i32); 5] = [
    ("sign", "oak_sign", 1802),
    ("wall_sign", "oak_wall_sign", 1802),
    ("grass_path", "dirt_path", 2680),
    ("grass", "short_grass", 3692),
    ("chain", "iron_chain", 4541),
];

/// What a player collides with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Empty,
    Part,
    Cube,
}

pub(super) struct Entry {
    pub shape: Shape,
    /// The tool that mines it, such as `axe`, or `-`.
    pub tool: &'static str,
    /// From each data version on, its properties as `key=value|value,…`.
    schemas: Vec<(i32, &'static str)>,
}

/// The lines of a table, without its legend.
pub(super) fn rows(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().skip(1)
}

static ENTRIES: LazyLock<HashMap<&str, Entry>> = LazyLock::new(|| {
    let schemas: Vec<_> = rows(include_str!("../../tables/schemas.txt")).collect();
    let entry = |row: &'static str| {
        let mut words = row.split(' ');
        let (name, shape, tool) = (words.next()?, words.next()?, words.next()?);
        let shape = match shape {
            "empty" => Shape::Empty,
            "cube" => Shape::Cube,
            _ => Shape::Part,
        };
        let history = words.filter_map(|word| {
            let (version, schema) = word.split_once(':')?;
            Some((version.parse().ok()?, schemas[schema.parse::<usize>().ok()?]))
        });
        Some((name, Entry { shape, tool, schemas: history.collect() }))
    };
    rows(include_str!("../../tables/blocks.txt")).filter_map(entry).collect()
});

/// The block that has or had a name, in any version since 1.13.
pub(super) fn entry(name: &str) -> Option<&'static Entry> {
    ENTRIES.get(name)
}

/// What a version calls a block.
pub(super) fn name_in(name: &str, version: i32) -> &str {
    match RENAMED.iter().find(|(old, new, _)| [*old, *new].contains(&name)) {
        Some(&(old, _, since)) if version < since => old,
        Some(&(_, new, _)) => new,
        None => name,
    }
}

/// The first data version in the tables that has a block, under any name.
pub(super) fn first_version(name: &str) -> Option<i32> {
    Some(entry(name_in(name, 0))?.schemas.first()?.0)
}

/// Drops the properties and values that a version does not know, since tools turn a block with any
/// of those into air. Blocks of mods are left alone.
pub(super) fn validate(state: &mut BlockState, version: i32) {
    let Some(Entry { schemas, .. }) = entry(&state.name) else { return };
    let schema = schemas.iter().rfind(|(since, _)| *since <= version).or(schemas.first());
    let allowed =
        || schema.iter().flat_map(|it| it.1.split(',')).filter_map(|it| it.split_once('='));
    state.properties.retain(|key, value| {
        allowed().any(|(name, values)| name == key && values.split('|').any(|it| it == value))
    });
}
