//! The top-level arrays and the binary buffer of a glTF file, with equal entries stored once.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, Write};

use serde_json::{Value, json};

use crate::error::Error;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// The most bytes of the buffer that are kept in memory.
const MAX_BUFFERED: usize = 32 << 20;

#[derive(Default)]
pub struct Document<'a> {
    tables: BTreeMap<&'static str, Vec<Value>>,
    /// The index of each shared entry, by its table and text.
    shared: HashMap<(&'static str, String), usize>,
    /// The index of each accessor, by 128 bits of hash of its description and bytes.
    stored: HashMap<[u64; 2], usize>,
    /// The length of the buffer in bytes, and its first [`MAX_BUFFERED`] bytes.
    length: usize,
    buffered: Vec<u8>,
    /// On the second pass: where the buffer is written, and the first error.
    stream: Option<(&'a mut dyn Write, io::Result<()>)>,
}

/// Writes the file that `build` makes, with one scene that holds every node. The tables must come
/// first, so a buffer that is too large to keep is built a second time, straight into the file.
pub fn write(
    out: &mut dyn Write,
    name: &str,
    build: impl Fn(&mut Document) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut first = Document::default();
    build(&mut first)?;
    let (length, buffered) = (first.length, std::mem::take(&mut first.buffered));
    first.write_tables(out, name)?;
    if buffered.len() == length {
        return Ok(out.write_all(&buffered)?);
    }
    drop(buffered);
    let mut second = Document { stream: Some((out, Ok(()))), ..Document::default() };
    build(&mut second)?;
    Ok(second.stream.map_or(Ok(()), |stream| stream.1)?)
}

impl Document<'_> {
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
    pub fn attribute<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.floats(values, Some(ARRAY_BUFFER))
    }

    /// An accessor for triangle indices.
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

    /// Adds bytes to the buffer, and returns the index of their view.
    pub fn view(&mut self, mut bytes: Vec<u8>, target: Option<u32>) -> usize {
        let mut view = json!({"buffer": 0, "byteOffset": self.length, "byteLength": bytes.len()});
        if let Some(target) = target {
            view["target"] = target.into();
        }
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        self.length += bytes.len();
        match &mut self.stream {
            Some((out, result @ Ok(()))) => *result = out.write_all(&bytes),
            None if self.length <= MAX_BUFFERED => self.buffered.extend(bytes),
            _ => {}
        }
        self.add("bufferViews", view)
    }

    fn store(&mut self, mut accessor: Value, bytes: Vec<u8>, target: Option<u32>) -> usize {
        let (hasher, text) = (BuildHasherDefault::<DefaultHasher>::new(), accessor.to_string());
        let key = [0_u8, 1].map(|salt| hasher.hash_one((salt, &text, &bytes)));
        if let Some(&index) = self.stored.get(&key) {
            return index;
        }
        accessor["bufferView"] = self.view(bytes, target).into();
        let index = self.add("accessors", accessor);
        *self.stored.entry(key).or_insert(index)
    }

    /// Writes all that comes before the buffer's bytes.
    fn write_tables(mut self, out: &mut dyn Write, name: &str) -> Result<(), Error> {
        let all = self.tables.get("nodes").map_or(&[][..], Vec::as_slice);
        let children = all.iter().filter_map(|node| node["children"].as_array()).flatten();
        let children: HashSet<_> = children.filter_map(Value::as_u64).collect();
        let nodes: Vec<_> = (0..all.len() as u64).filter(|node| !children.contains(node)).collect();
        let scene = self.add("scenes", json!({"name": name, "nodes": nodes}));
        if self.length > 0 {
            self.add("buffers", json!({"byteLength": self.length}));
        }
        let mut root = json!({});
        self.tables.into_iter().for_each(|(name, entries)| root[name] = entries.into());
        root["asset"] = json!({"version": "2.0", "generator": "Kuzure"});
        root["scene"] = scene.into();
        let mut text = serde_json::to_vec(&root).map_err(io::Error::from)?;
        text.resize(text.len().next_multiple_of(4), b' ');

        let length = 20 + text.len() + if self.length > 0 { 8 + self.length } else { 0 };
        let too_long = |_| Error::Invalid("a glTF file holds at most 4 GiB; lower the fps".into());
        let [length, tables, buffer] = [length, text.len(), self.length].map(u32::try_from);
        let word = |length: Result<u32, _>| length.map(u32::to_le_bytes).map_err(too_long);
        let header = [*b"glTF", 2u32.to_le_bytes(), word(length)?, word(tables)?, *b"JSON"];
        out.write_all(header.as_flattened())?;
        out.write_all(&text)?;
        if self.length > 0 {
            out.write_all([word(buffer)?, *b"BIN\0"].as_flattened())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_too_large_to_keep_is_written_whole_and_in_order() {
        let (mut file, count) = (Vec::new(), MAX_BUFFERED / 32 + 1);
        let build = |document: &mut Document| {
            for value in [1.0, 2.0, 1.0, 3.0] {
                document.keys(&vec![[value; 4]; count]);
            }
            Ok(())
        };
        write(&mut file, "", build).unwrap();
        let word = |at: usize| u32::from_le_bytes(file[at..at + 4].try_into().unwrap());
        let start = 28 + word(12) as usize;
        assert_eq!([word(8), word(start - 8)], [file.len() as u32, 48 * count as u32]);
        let firsts = [0, 1, 2].map(|at| f32::from_bits(word(start + 16 * count * at)));
        assert_eq!((firsts, file.len()), ([1.0, 2.0, 3.0], start + 48 * count));
    }
}
