//! A block's name with its properties, such as `minecraft:oak_stairs[facing=east,half=top]`.

use std::collections::BTreeMap;
use std::fmt;

/// Longer names, keys and values are truncated, and further properties dropped. The game's all fit.
const MAX_LENGTH: usize = 128;
const MAX_PROPERTIES: usize = 32;

/// The name in a state's text.
pub(crate) fn without_properties(state: &str) -> &str {
    state.split('[').next().unwrap_or_default()
}

/// Each `key=value` in a state's text.
pub(crate) fn properties(state: &str) -> impl Iterator<Item = &str> {
    let list = state.split_once('[').map_or("", |(_, list)| list.trim_end_matches(']'));
    list.split(',').filter(|property| !property.is_empty())
}

/// Names reach terminals, so they may hold no control codes.
fn sanitise(text: &str) -> String {
    let safe = |c: char| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c };
    text.trim().chars().take(MAX_LENGTH).map(safe).collect()
}

#[derive(Clone)]
pub(crate) struct BlockState {
    /// With its namespace, unless that is `minecraft`.
    pub(super) name: String,
    pub(super) properties: BTreeMap<String, String>,
}

impl BlockState {
    pub fn named(name: &str) -> Self {
        let name = sanitise(name.strip_prefix("minecraft:").unwrap_or(name));
        Self { name, properties: BTreeMap::new() }
    }

    pub fn parse(text: &str) -> Self {
        let mut state = Self::named(without_properties(text));
        for (key, value) in properties(text).filter_map(|property| property.split_once('=')) {
            state.set(key, value);
        }
        state
    }

    pub fn set(&mut self, key: &str, value: &str) {
        if self.properties.len() < MAX_PROPERTIES {
            let key = key.strip_prefix("minecraft:").unwrap_or(key);
            self.properties.insert(sanitise(key), sanitise(value));
        }
    }

    pub fn is_void(&self) -> bool {
        self.name == "structure_void"
    }

    /// The value of a property, or the empty string.
    pub(super) fn get(&self, key: &str) -> &str {
        self.properties.get(key).map_or("", String::as_str)
    }

    /// The name without any namespace.
    pub(super) fn base_name(&self) -> &str {
        self.name.rsplit(':').next().unwrap_or_default()
    }
}

impl fmt::Display for BlockState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}{}", if self.name.contains(':') { "" } else { "minecraft:" }, self.name)?;
        let pairs = self.properties.iter().map(|(key, value)| format!("{key}={value}"));
        match pairs.collect::<Vec<_>>().join(",") {
            none if none.is_empty() => Ok(()),
            list => write!(f, "[{list}]"),
        }
    }
}
