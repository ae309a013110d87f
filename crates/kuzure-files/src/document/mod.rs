//! TOML and JSON as one tree of values that remember where they stood.

mod field;
mod json;
mod text;
mod toml;

use std::borrow::Cow;

pub(crate) use field::Field;
pub(crate) use json::{LongList, parse_with_long_list};
pub(crate) use text::decode;

/// A value, and the byte of the text at which it starts.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub at: usize,
    pub value: Value<'a>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(Cow<'a, str>),
    List(Vec<Node<'a>>),
    Table(Vec<Entry<'a>>),
}

/// A key, the byte at which it starts, and its value.
#[derive(Debug)]
pub(crate) struct Entry<'a> {
    pub at: usize,
    pub key: Cow<'a, str>,
    pub node: Node<'a>,
}

/// What is wrong at a byte of the text.
#[derive(Debug)]
pub(crate) struct Fault {
    pub at: usize,
    pub cause: String,
}

const CUT_SHORT: &str = "the file ends too early; it may be truncated";

/// Parses a whole file. No TOML document starts with a brace, so that tells the two apart.
pub(crate) fn parse(text: &str, named_json: bool) -> Result<Node<'_>, Fault> {
    let start = text.trim_start();
    if start.is_empty() {
        Err(Fault { at: 0, cause: "the file is empty".into() })
    } else if named_json || start.starts_with('{') {
        json::parse(text)
    } else {
        toml::parse(text)
    }
}

/// Parses a value from a command line: TOML, JSON, numbers between commas, or else the text itself.
pub(crate) fn parse_value(text: &str) -> Node<'_> {
    let plain = || {
        let numbers = text.split(',').map(|part| part.trim().parse().map(Value::Number));
        let nodes = numbers.map(|value| value.map(|value| Node { at: 0, value }));
        match nodes.collect::<Result<Vec<_>, _>>() {
            Ok(mut one) if one.len() == 1 => one.remove(0),
            Ok(list) => Node { at: 0, value: Value::List(list) },
            Err(_) => Node { at: 0, value: Value::Text(text.into()) },
        }
    };
    toml::parse_value(text).or_else(|| json::parse(text).ok()).unwrap_or_else(plain)
}
