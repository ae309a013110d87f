//! TOML and JSON as one tree of values with source offsets.

mod field;
mod json;
mod text;
mod toml;

use std::borrow::Cow;

pub(crate) use field::Field;
pub(crate) use json::{LazyList, parse_with_lazy_list};
pub(crate) use text::decode;

/// A value, and its byte offset in the text.
#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub offset: usize,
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

/// A key, its byte offset in the text, and its value.
#[derive(Debug)]
pub(crate) struct Entry<'a> {
    pub offset: usize,
    pub key: Cow<'a, str>,
    pub node: Node<'a>,
}

/// An error at a byte offset in the text.
#[derive(Debug)]
pub(crate) struct ParseError {
    pub offset: usize,
    pub cause: String,
}

const TRUNCATED: &str = "the file ends too early; it may be truncated";

/// Parses a whole file. No TOML document starts with a brace, so that tells the two apart.
pub(crate) fn parse(text: &str, named_json: bool) -> Result<Node<'_>, ParseError> {
    let start = text.trim_start();
    if start.is_empty() {
        Err(ParseError { offset: 0, cause: "the file is empty".into() })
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
        let nodes = numbers.map(|value| value.map(|value| Node { offset: 0, value }));
        match nodes.collect::<Result<Vec<_>, _>>() {
            Ok(mut one) if one.len() == 1 => one.remove(0),
            Ok(list) => Node { offset: 0, value: Value::List(list) },
            Err(_) => Node { offset: 0, value: Value::Text(text.into()) },
        }
    };
    toml::parse_value(text).or_else(|| json::parse(text).ok()).unwrap_or_else(plain)
}
