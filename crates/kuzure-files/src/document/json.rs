//! Parses JSON. `serde_json` yields each value as a slice of the text, which gives its offset.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Entry, Node, ParseError, TRUNCATED, Value};
use crate::words;

/// The deepest nesting of lists and tables.
const MAX_DEPTH: usize = 32;

pub(super) fn parse(text: &str) -> Result<Node<'_>, ParseError> {
    node(text, read(text, text)?, 0)
}

/// A list whose items are parsed on demand. A tree of a million voxels would take more memory than
/// solving them does.
pub(crate) struct LazyList<'a> {
    text: &'a str,
    items: Vec<&'a RawValue>,
}

/// An item of a [`LazyList`].
pub(crate) struct LazyItem<'a> {
    text: &'a str,
    raw: &'a RawValue,
}

impl<'a> LazyList<'a> {
    pub fn items(&self) -> impl Iterator<Item = LazyItem<'a>> {
        self.items.iter().map(|&raw| LazyItem { text: self.text, raw })
    }
}

impl<'a> LazyItem<'a> {
    pub fn offset(&self) -> usize {
        offset_of(self.text, self.raw.get())
    }

    /// Deserialises the item directly, without a tree or error messages.
    pub fn read<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.raw.get()).ok()
    }

    pub fn node(&self) -> Result<Node<'a>, ParseError> {
        node(self.text, self.raw, 2)
    }
}

/// Parses an object. If its `key` holds a list, that list is returned separately and is empty in
/// the tree.
pub(crate) fn parse_with_lazy_list<'a>(
    text: &'a str,
    key: &str,
) -> Result<(Node<'a>, Option<LazyList<'a>>), ParseError> {
    let (mut entries, mut list) = (Vec::new(), None);
    for (name, value) in read::<RawEntries>(text, text)?.0 {
        let (offset, name) = (offset_of(text, name.get()), string(text, name.get())?);
        let node = if words::same(&name, key) && value.get().starts_with('[') {
            list = Some(LazyList { text, items: read(text, value.get())? });
            Node { offset: offset_of(text, value.get()), value: Value::List(Vec::new()) }
        } else {
            node(text, value, 1)?
        };
        entries.push(Entry { offset, key: name, node });
    }
    Ok((Node { offset: 0, value: Value::Table(entries) }, list))
}

fn offset_of(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn read<'a, T: Deserialize<'a>>(text: &str, part: &'a str) -> Result<T, ParseError> {
    serde_json::from_str(part).map_err(|error| {
        // A number that stops at its sign or point counts as a bad number, not as an early end.
        if error.is_eof() || part.ends_with(['-', '+', '.', 'e', 'E']) {
            return ParseError { offset: text.trim_end().len(), cause: TRUNCATED.into() };
        }
        let lines = part.split_inclusive('\n').take(error.line().saturating_sub(1));
        let offset = offset_of(text, part) + lines.map(str::len).sum::<usize>();
        let offset = offset + error.column().saturating_sub(1);
        let (rest, message) = (text.get(offset..).unwrap_or_default(), error.to_string());
        // Python's `json` writes these words, although JSON does not have them.
        let cause = match ["NaN", "Infinity"].into_iter().find(|word| rest.starts_with(word)) {
            Some(word) => format!("numbers must be finite, not {word}"),
            None if rest.starts_with(['/', '#']) => "JSON has no comments; TOML has".into(),
            None if rest.starts_with([']', '}']) && text[..offset].trim_end().ends_with(',') => {
                "JSON allows no comma before a closing bracket".into()
            }
            None => format!("not JSON: {}", message.split(" at line").next().unwrap_or_default()),
        };
        ParseError { offset, cause }
    })
}

fn node<'a>(text: &str, raw: &'a RawValue, depth: usize) -> Result<Node<'a>, ParseError> {
    let (raw, offset) = (raw.get(), offset_of(text, raw.get()));
    if depth > MAX_DEPTH {
        return Err(ParseError {
            offset,
            cause: format!("values are nested over {MAX_DEPTH} deep"),
        });
    }
    let value = match raw.as_bytes().first() {
        Some(b'{') => {
            let entries = read::<RawEntries>(text, raw)?.0.into_iter().map(|(key, value)| {
                let (offset, key) = (offset_of(text, key.get()), string(text, key.get())?);
                Ok(Entry { offset, key, node: node(text, value, depth + 1)? })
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
    Ok(Node { offset, value })
}

fn string<'a>(text: &str, quoted: &'a str) -> Result<Cow<'a, str>, ParseError> {
    if quoted.contains('\\') {
        read(text, quoted).map(Cow::Owned)
    } else {
        read(text, quoted).map(Cow::Borrowed)
    }
}

/// An object's keys and values in order, repeats included.
struct RawEntries<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for RawEntries<'a> {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for RawEntries<'a> {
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
