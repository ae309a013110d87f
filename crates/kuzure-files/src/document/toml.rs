//! Parses TOML.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Entry, Node, ParseError, TRUNCATED, Value};

pub(super) fn parse(text: &str) -> Result<Node<'_>, ParseError> {
    match DeTable::parse(text) {
        Ok(root) => Ok(Node { offset: 0, value: table(root.into_inner()) }),
        Err(error) => {
            let (span, end) = (error.span().unwrap_or_default(), text.trim_end().len());
            let cause = error.message();
            Err(if span.start >= end {
                ParseError { offset: end, cause: format!("{TRUNCATED} ({cause})") }
            } else {
                ParseError { offset: span.start, cause: cause.into() }
            })
        }
    }
}

pub(super) fn parse_value(text: &str) -> Option<Node<'_>> {
    DeValue::parse(text).ok().map(node)
}

fn table(table: DeTable) -> Value {
    let entries = table.into_iter().map(|(key, value)| Entry {
        offset: key.span().start,
        key: key.into_inner(),
        node: node(value),
    });
    Value::Table(entries.collect())
}

fn node(spanned: Spanned<DeValue>) -> Node {
    let offset = spanned.span().start;
    let value = match spanned.into_inner() {
        DeValue::String(text) => Value::Text(text),
        DeValue::Boolean(flag) => Value::Bool(flag),
        DeValue::Float(number) => Value::Number(number.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Integer(number) => {
            let integer = i128::from_str_radix(number.as_str(), number.radix());
            Value::Number(integer.map_or(f64::INFINITY, |integer| integer as f64))
        }
        DeValue::Datetime(date) => Value::Text(date.to_string().into()),
        DeValue::Array(items) => Value::List(items.into_iter().map(node).collect()),
        DeValue::Table(entries) => table(entries),
    };
    Node { offset, value }
}
