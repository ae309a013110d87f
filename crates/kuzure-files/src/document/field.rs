//! Reads validated values from a tree, with errors that name the key.

use std::fmt;

use super::{Node, ParseError, Value};
use crate::words;

/// A value and its path, which is displayed as a dotted key such as `bodies.3.mass`.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    node: &'a Node<'a>,
    parent: Option<(&'a Field<'a>, PathSegment<'a>)>,
}

#[derive(Clone, Copy)]
enum PathSegment<'a> {
    Key(&'a str),
    Index(usize),
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((parent, segment)) = self.parent else { return f.write_str("scene") };
        if parent.parent.is_some() {
            write!(f, "{parent}.")?;
        }
        match segment {
            PathSegment::Key(key) => f.write_str(key),
            PathSegment::Index(index) => write!(f, "{index}"),
        }
    }
}

impl<'a> Field<'a> {
    pub fn root(node: &'a Node<'a>) -> Self {
        Self { node, parent: None }
    }

    pub fn value(&self) -> &'a Value<'a> {
        &self.node.value
    }

    /// The value's byte offset in the text.
    pub fn offset(&self) -> usize {
        self.node.offset
    }

    /// An error at this value. The message is the key followed by `cause`.
    pub fn error(&self, cause: impl fmt::Display) -> ParseError {
        ParseError { offset: self.node.offset, cause: format!("`{self}` {cause}") }
    }

    /// An error that says what this value must be, and what it is.
    pub fn must_be(&self, expected: impl fmt::Display) -> ParseError {
        let found = match self.value() {
            Value::Null => "null".into(),
            Value::Bool(flag) => flag.to_string(),
            Value::Number(number)
                if number.abs() > 1e9 || number.abs() < 1e-9 && *number != 0.0 =>
            {
                format!("{number:e}")
            }
            Value::Number(number) => number.to_string(),
            Value::Text(text) => {
                format!("the text {:?}", text.chars().take(40).collect::<String>())
            }
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".into(),
        };
        self.error(format_args!("must be {expected}, not {found}"))
    }

    /// The items of a list.
    pub fn items(&'a self) -> Result<impl Iterator<Item = Field<'a>>, ParseError> {
        let Value::List(items) = self.value() else { return Err(self.must_be("a list")) };
        Ok(items.iter().enumerate().map(|(index, node)| self.item(index, node)))
    }

    /// A node as the item of this list at an index.
    pub fn item(&'a self, index: usize, node: &'a Node<'a>) -> Field<'a> {
        Field { node, parent: Some((self, PathSegment::Index(index))) }
    }

    /// The entries of a table, with their keys as they were typed.
    pub fn entries(&'a self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        let entries = if let Value::Table(entries) = self.value() { &entries[..] } else { &[] };
        entries.iter().map(|entry| {
            (
                &*entry.key,
                Field { node: &entry.node, parent: Some((self, PathSegment::Key(&entry.key))) },
            )
        })
    }

    /// The value of one key of a table. A null counts as absent.
    pub fn get(&'a self, key: &str) -> Option<Field<'a>> {
        let (_, field) = self.entries().find(|(typed, _)| words::same(typed, key))?;
        (!matches!(field.value(), Value::Null)).then_some(field)
    }

    /// The entries of a table that may hold each `known` key once, and no other. Nulls are left out.
    pub fn table(
        &'a self,
        known: &[&'static str],
    ) -> Result<Vec<(&'static str, Field<'a>)>, ParseError> {
        let Value::Table(entries) = self.value() else { return Err(self.must_be("a table")) };
        let mut found: Vec<(&str, Field)> = Vec::with_capacity(entries.len());
        for (entry, (typed, field)) in entries.iter().zip(self.entries()) {
            let error = |cause| ParseError { offset: entry.offset, cause };
            let key = words::choose("key", typed, known).map_err(error)?;
            if found.iter().any(|&(earlier, _)| earlier == key) {
                return Err(error(format!("`{field}` is given twice")));
            }
            found.push((key, field));
        }
        found.retain(|(_, field)| !matches!(field.value(), Value::Null));
        Ok(found)
    }

    pub fn boolean(&self) -> Result<bool, ParseError> {
        match self.value() {
            Value::Bool(flag) => Ok(*flag),
            Value::Text(text) if words::same(text, "true") => Ok(true),
            Value::Text(text) if words::same(text, "false") => Ok(false),
            _ => Err(self.must_be("true or false")),
        }
    }

    pub fn text(&self) -> Result<&'a str, ParseError> {
        if let Value::Text(text) = self.value() { Ok(text) } else { Err(self.must_be("text")) }
    }

    /// One of the `known` keywords. `what` names their category in the error.
    pub fn keyword(&self, what: &str, known: &[&'static str]) -> Result<&'static str, ParseError> {
        words::choose(what, self.text()?, known)
            .map_err(|cause| ParseError { offset: self.node.offset, cause })
    }

    /// A number, which may be in quotes, as spreadsheets export them.
    fn number_f64(&self) -> Result<f64, ParseError> {
        match self.value() {
            Value::Number(number) => Ok(*number),
            Value::Text(text) => text.trim().parse().map_err(|_| self.must_be("a number")),
            _ => Err(self.must_be("a number")),
        }
    }

    pub fn number(&self) -> Result<f32, ParseError> {
        let number = self.number_f64()? as f32;
        if number.is_finite() {
            Ok(number)
        } else {
            Err(self.must_be("a finite number below 3e38"))
        }
    }

    /// A number that `is_valid`. `expected` describes the rule in the error.
    pub fn number_where(
        &self,
        is_valid: fn(f32) -> bool,
        expected: &str,
    ) -> Result<f32, ParseError> {
        Some(self.number()?)
            .filter(|&number| is_valid(number))
            .ok_or_else(|| self.must_be(expected))
    }

    pub fn positive(&self) -> Result<f32, ParseError> {
        self.number_where(|number| number > 0.0, "greater than 0")
    }

    pub fn not_negative(&self) -> Result<f32, ParseError> {
        self.number_where(|number| number >= 0.0, "0 or more")
    }

    pub fn fraction(&self) -> Result<f32, ParseError> {
        self.number_where(|number| (0.0..=1.0).contains(&number), "from 0 to 1")
    }

    /// An unsigned integer from `min` to `max`.
    pub fn unsigned(&self, min: u32, max: u32) -> Result<u32, ParseError> {
        self.integer_in(min.into(), max.into()).map(|number| number as u32)
    }

    /// A signed integer from `min` to `max`.
    pub fn integer(&self, min: i32, max: i32) -> Result<i32, ParseError> {
        self.integer_in(min.into(), max.into()).map(|number| number as i32)
    }

    fn integer_in(&self, min: f64, max: f64) -> Result<f64, ParseError> {
        Some(self.number_f64()?)
            .filter(|number| number.fract() == 0.0 && (min..=max).contains(number))
            .ok_or_else(|| self.must_be(format_args!("a whole number from {min} to {max}")))
    }

    /// A number in double precision from `min` to `max`.
    pub fn within(&self, min: f64, max: f64) -> Result<f64, ParseError> {
        Some(self.number_f64()?)
            .filter(|number| (min..=max).contains(number))
            .ok_or_else(|| self.must_be(format_args!("from {min:?} to {max:?}")))
    }

    pub fn color(&self) -> Result<[u8; 3], ParseError> {
        let text = self.text().unwrap_or_default().trim();
        let digits = text.strip_prefix('#').unwrap_or(text).chars();
        let digits: Option<Vec<u8>> =
            digits.map(|c| c.to_digit(16).map(|digit| digit as u8)).collect();
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok([r, g, b].map(|digit| 17 * digit)),
            Some(six @ [_, _, _, _, _, _]) => Ok([0, 2, 4].map(|at| 16 * six[at] + six[at + 1])),
            _ => Err(self.must_be("a colour such as \"#e6786e\"")),
        }
    }

    /// Sets all of a vector from a list, or some of it from a table of `x`, `y`, `z` and `w`, or
    /// of indices.
    pub fn vector<const N: usize>(
        &'a self,
        vector: &mut [f32; N],
        read: fn(&Self) -> Result<f32, ParseError>,
    ) -> Result<(), ParseError> {
        const KEYS: [&str; 8] = ["x", "0", "y", "1", "z", "2", "w", "3"];
        match self.value() {
            Value::List(items) if items.len() == N => {
                for (part, item) in vector.iter_mut().zip(self.items()?) {
                    *part = read(&item)?;
                }
            }
            Value::Table(_) => {
                for (key, item) in self.table(&KEYS[..2 * N])? {
                    let index = KEYS.iter().take_while(|&&other| other != key).count() / 2;
                    vector[index] = read(&item)?;
                }
            }
            _ => return Err(self.must_be(format_args!("a list of {N} numbers"))),
        }
        Ok(())
    }
}
