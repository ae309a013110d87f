//! JSON to a tree. `serde_json` hands out each value as a slice of the text, which gives its place.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{CUT_SHORT, Entry, Fault, Node, Value};

/// Lists and tables may lie this deep within each other.
const MAX_DEPTH: usize = 32;

pub(super) fn parse(text: &str) -> Result<Node<'_>, Fault> {
    node(text, read(text, text)?, 0)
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
