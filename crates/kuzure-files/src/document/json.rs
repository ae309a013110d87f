//! JSON to a tree. `serde_json` hands out each value as a slice of the text, which gives its place.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{CUT_SHORT, Entry, Fault, Node, Value};
use crate::words;

/// Lists and tables may lie this deep within each other.
const MAX_DEPTH: usize = 32;

pub(super) fn parse(text: &str) -> Result<Node<'_>, Fault> {
    node(text, read(text, text)?, 0)
}

/// A list whose items stay text until they are asked for. A tree of a million voxels would take
/// more memory than solving them does.
pub(crate) struct LongList<'a> {
    text: &'a str,
    items: Vec<&'a RawValue>,
}

/// An item of a [`LongList`].
pub(crate) struct Item<'a> {
    text: &'a str,
    raw: &'a RawValue,
}

impl<'a> LongList<'a> {
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> {
        self.items.iter().map(|&raw| Item { text: self.text, raw })
    }
}

impl<'a> Item<'a> {
    pub fn at(&self) -> usize {
        offset(self.text, self.raw.get())
    }

    /// The item as a `T`, if it is plainly one.
    pub fn read<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.raw.get()).ok()
    }

    pub fn node(&self) -> Result<Node<'a>, Fault> {
        node(self.text, self.raw, 2)
    }
}

/// Parses an object. If its `key` holds a list, that is empty in the tree, and comes beside it.
pub(crate) fn parse_with_long_list<'a>(
    text: &'a str,
    key: &str,
) -> Result<(Node<'a>, Option<LongList<'a>>), Fault> {
    let (mut entries, mut list) = (Vec::new(), None);
    for (name, value) in read::<Pairs>(text, text)?.0 {
        let (at, name) = (offset(text, name.get()), string(text, name.get())?);
        let node = if words::same(&name, key) && value.get().starts_with('[') {
            list = Some(LongList { text, items: read(text, value.get())? });
            Node { at: offset(text, value.get()), value: Value::List(Vec::new()) }
        } else {
            node(text, value, 1)?
        };
        entries.push(Entry { at, key: name, node });
    }
    Ok((Node { at: 0, value: Value::Table(entries) }, list))
}

fn offset(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn read<'a, T: Deserialize<'a>>(text: &str, part: &'a str) -> Result<T, Fault> {
    serde_json::from_str(part).map_err(|error| {
        // A number that stops at its sign or point counts as a bad number, not as an early end.
        if error.is_eof() || part.ends_with(['-', '+', '.', 'e', 'E']) {
            return Fault { at: text.trim_end().len(), cause: CUT_SHORT.into() };
        }
        let lines = part.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = offset(text, part) + lines.map(str::len).sum::<usize>();
        let at = at + error.column().saturating_sub(1);
        let (rest, message) = (text.get(at..).unwrap_or_default(), error.to_string());
        // Python writes these words, though JSON has none such.
        let cause = match ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
            Some(word) => format!("numbers must be finite, not {word}"),
            None if rest.starts_with(['/', '#']) => "JSON has no comments; TOML has".into(),
            None if rest.starts_with([']', '}']) && text[..at].trim_end().ends_with(',') => {
                "JSON allows no comma before a closing bracket".into()
            }
            None => format!("not JSON: {}", message.split(" at line").next().unwrap_or_default()),
        };
        Fault { at, cause }
    })
}

fn node<'a>(text: &str, raw: &'a RawValue, depth: usize) -> Result<Node<'a>, Fault> {
    let (raw, at) = (raw.get(), offset(text, raw.get()));
    if depth > MAX_DEPTH {
        return Err(Fault { at, cause: format!("values are nested over {MAX_DEPTH} deep") });
    }
    let value = match raw.as_bytes().first() {
        Some(b'{') => {
            let entries = read::<Pairs>(text, raw)?.0.into_iter().map(|(key, value)| {
                let (at, key) = (offset(text, key.get()), string(text, key.get())?);
                Ok(Entry { at, key, node: node(text, value, depth + 1)? })
            });
            Value::Table(entries.collect::<Result<_, _>>()?)
        }
        Some(b'[') => {
            let items = read::<Vec<&RawValue>>(text, raw)?.into_iter();
            Value::List(items.map(|item| node(text, item, depth + 1)).collect::<Result<_, _>>()?)
        }
        Some(b'"') => Value::Text(string(text, raw)?),
        Some(b'n') => Value::Null,
        Some(b't' | b'f') => Value::Bool(raw == "true"),
        _ => Value::Number(raw.parse().unwrap_or(f64::NAN)),
    };
    Ok(Node { at, value })
}

fn string<'a>(text: &str, quoted: &'a str) -> Result<Cow<'a, str>, Fault> {
    if quoted.contains('\\') {
        read(text, quoted).map(Cow::Owned)
    } else {
        read(text, quoted).map(Cow::Borrowed)
    }
}

/// An object's keys and values in order, repeats included.
struct Pairs<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Pairs<'a> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Pairs<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(pair) = map.next_entry()? {
            self.0.push(pair);
        }
        Ok(self)
    }
}
