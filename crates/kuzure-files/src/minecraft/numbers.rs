//! The numeric ids and data values of Minecraft 1.12, as the names and states that replaced them.

use std::sync::LazyLock;

use super::BlockState;
use super::catalogue::{name_in, rows};

/// Names of 1.13 that have changed since, and that [`name_in`] does not know.
const LATER: [(&str, &str); 6] = [
    ("stone_slab", "smooth_stone_slab"),
    ("petrified_oak_slab", "oak_slab"),
    ("rose_red", "red_dye"),
    ("cactus_green", "green_dye"),
    ("dandelion_yellow", "yellow_dye"),
    ("zombie_pigman_spawn_egg", "zombified_piglin_spawn_egg"),
];

struct Row {
    id: usize,
    name: &'static str,
    /// What each data value became.
    values: Vec<&'static str>,
}

fn table(text: &'static str) -> Vec<Row> {
    let row = |line: &'static str| {
        let mut words = line.split(' ');
        Some(Row { id: words.next()?.parse().ok()?, name: words.next()?, values: words.collect() })
    };
    rows(text).filter_map(row).collect()
}

static BLOCKS: LazyLock<Vec<Row>> =
    LazyLock::new(|| table(include_str!("../../tables/legacy.txt")));
static ITEMS: LazyLock<Vec<Row>> = LazyLock::new(|| table(include_str!("../../tables/items.txt")));

/// The row of a name if there is one, since a world with mods numbers its blocks its own way.
fn find(table: &'static [Row], id: usize, name: Option<&str>) -> Option<&'static Row> {
    table.iter().find(|row| match name {
        Some(name) => row.name == name.trim_start_matches("minecraft:"),
        None => row.id == id,
    })
}

fn current(name: &str, version: i32) -> &str {
    name_in(LATER.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new), version)
}

/// The state of an id and its data. The file may have its own `name` for the id.
pub(crate) fn numbered(id: usize, name: Option<&str>, data: u8) -> BlockState {
    let Some(Row { values, .. }) = find(&BLOCKS, id, name) else {
        return BlockState::named(name.unwrap_or(&format!("legacy:id_{id}")));
    };
    let data = [data, data & 7].map(usize::from).into_iter().find(|&data| data < values.len());
    let states = values[..=data.unwrap_or(0)].iter().rev().map(|text| BlockState::parse(text));
    let state = states.reduce(|mut state, earlier| {
        if state.name.is_empty() {
            state.name = earlier.name;
        }
        state
    });
    let mut state = state.unwrap_or_else(|| BlockState::named("air"));
    state.name = current(&state.name, super::VERSION).into();
    // Leaves have no distance to their tree here, and would decay.
    if state.name.ends_with("_leaves") {
        state.set("persistent", "true");
    }
    state
}

/// The name in a `version` of an item that has an id or a name, and a damage value.
pub(crate) fn item(id: usize, name: Option<&str>, damage: i64, version: i32) -> Option<String> {
    let Some(Row { values, .. }) = find(&ITEMS, id, name) else { return name.map(String::from) };
    let variants = || values.iter().filter_map(|value| value.split_once('='));
    let (_, name) = variants().find(|it| it.0.parse() == Ok(damage)).or(variants().next())?;
    Some(format!("minecraft:{}", current(name, version)))
}
