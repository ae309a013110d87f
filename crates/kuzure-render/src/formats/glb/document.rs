//! The tables and the buffer of a glTF file, in which equal things are stored once.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::error::Error;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

#[derive(Default)]
pub struct Document {
    tables: BTreeMap<&'static str, Vec<Value>>,
    /// The index of each shared entry, by its table and text.
    shared: HashMap<(&'static str, String), usize>,
    /// The index of each accessor, by its description and bytes.
    stored: HashMap<(String, Vec<u8>), usize>,
    buffer: Vec<u8>,
}

impl Document {
    /// Appends an entry to a table, and returns its index.
    pub fn add(&mut self, table: &'static str, entry: Value) -> usize {
        let entries = self.tables.entry(table).or_default();
        entries.push(entry);
        entries.len() - 1
    }

    /// The index of an entry, which is added unless an equal one was.
    pub fn share(&mut self, table: &'static str, entry: Value) -> usize {
        let key = (table, entry.to_string());
        let index = self.shared.get(&key).copied().unwrap_or_else(|| self.add(table, entry));
        *self.shared.entry(key).or_insert(index)
    }

    /// An accessor for the times or values of keys.
    pub fn keys<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.floats(values, None)
    }

    /// An accessor for an attribute of vertices.
    pub fn attribute(&mut self, values: &[[f32; 3]]) -> usize {
        self.floats(values, Some(ARRAY_BUFFER))
    }

    /// An accessor for the corners of triangles.
    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let accessor =
            json!({"componentType": UNSIGNED_INT, "type": "SCALAR", "count": indices.len()});
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        self.store(accessor, bytes, Some(ELEMENT_ARRAY_BUFFER))
    }

    fn floats<const N: usize>(&mut self, values: &[[f32; N]], target: Option<u32>) -> usize {
        let kind = if N == 1 { "SCALAR".into() } else { format!("VEC{N}") };
        let mut accessor = json!({"componentType": FLOAT, "type": kind, "count": values.len()});
        // Bounds are required of times and of positions.
        if N == 1 || target.is_some() {
            for (name, pick) in [("min", f32::min as fn(_, _) -> _), ("max", f32::max)] {
                let bound = |part: usize| values.iter().map(|value| value[part]).reduce(pick);
                accessor[name] = (0..N).map(bound).collect();
            }
        }
        let bytes = values.as_flattened().iter().flat_map(|part| part.to_le_bytes()).collect();
        self.store(accessor, bytes, target)
    }

    fn store(&mut self, mut accessor: Value, bytes: Vec<u8>, target: Option<u32>) -> usize {
        let key = (accessor.to_string(), bytes);
        if let Some(&index) = self.stored.get(&key) {
            return index;
        }
        let mut view =
            json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": key.1.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.buffer.extend_from_slice(&key.1);
        accessor["bufferView"] = self.add("bufferViews", view).into();
        let index = self.add("accessors", accessor);
        *self.stored.entry(key).or_insert(index)
    }

    /// Writes the file, with one scene that holds every node.
    pub fn write(mut self, out: &mut dyn Write, name: &str) -> Result<(), Error> {
        let all = self.tables.get("nodes").map_or(&[][..], Vec::as_slice);
        let children = all.iter().filter_map(|node| node["children"].as_array()).flatten();
        let children: BTreeSet<_> = children.filter_map(Value::as_u64).collect();
        let nodes: Vec<_> = (0..all.len() as u64).filter(|node| !children.contains(node)).collect();
        let scene = self.add("scenes", json!({"name": name, "nodes": nodes}));
        if !self.buffer.is_empty() {
            self.add("buffers", json!({"byteLength": self.buffer.len()}));
        }
        let mut root = Value::from_iter(self.tables);
        root["asset"] = json!({"version": "2.0", "generator": "Kuzure"});
        root["scene"] = scene.into();
        let mut text = serde_json::to_vec(&root).map_err(io::Error::from)?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let mut chunks = vec![(b"JSON", text), (b"BIN\0", self.buffer)];
        chunks.retain(|(_, bytes)| !bytes.is_empty());
        let length = 12 + chunks.iter().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let too_long = |_| Error::Invalid("a glTF file holds at most 4 GiB; lower the fps".into());
        let length = u32::try_from(length).map_err(too_long)?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (kind, bytes) in chunks {
            out.write_all([(bytes.len() as u32).to_le_bytes(), *kind].as_flattened())?;
            out.write_all(&bytes)?;
        }
        Ok(())
    }
}
