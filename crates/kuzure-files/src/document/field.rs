//! Reading checked values out of a tree, with faults that name the key.

use std::fmt;

use super::{Fault, Node, Value};
use crate::words;

/// A value and the way to it. It shows as a dotted key, such as `bodies.3.mass`.
#[derive(Clone, Copy)]
pub(crate) struct Field<'a> {
    node: &'a Node<'a>,
    parent: Option<(&'a Field<'a>, Step<'a>)>,
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

impl fmt::Display for Field<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some((parent, step)) = self.parent else { return f.write_str("scene") };
        if parent.parent.is_some() {
            write!(f, "{parent}.")?;
        }
        match step {
            Step::Key(key) => f.write_str(key),
            Step::Index(index) => write!(f, "{index}"),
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

    /// The byte of the text at which the value starts.
    pub fn at(&self) -> usize {
        self.node.at
    }

    /// A fault at this value, whose `cause` goes on from the key.
    pub fn fault(&self, cause: impl fmt::Display) -> Fault {
        Fault { at: self.node.at, cause: format!("`{self}` {cause}") }
    }

    /// A fault that says what this value must be, and what it is.
    pub fn must_be(&self, wanted: impl fmt::Display) -> Fault {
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
        self.fault(format_args!("must be {wanted}, not {found}"))
    }

    /// The items of a list.
    pub fn items(&'a self) -> Result<impl Iterator<Item = Field<'a>>, Fault> {
        let Value::List(items) = self.value() else { return Err(self.must_be("a list")) };
        Ok(items.iter().enumerate().map(|(index, node)| self.item(index, node)))
    }

    /// A node as the item of this list at an index.
    pub fn item(&'a self, index: usize, node: &'a Node<'a>) -> Field<'a> {
        Field { node, parent: Some((self, Step::Index(index))) }
    }

    /// The entries of a table, with their keys as they were typed.
    pub fn entries(&'a self) -> impl Iterator<Item = (&'a str, Field<'a>)> {
        let entries = if let Value::Table(entries) = self.value() { &entries[..] } else { &[] };
        entries.iter().map(|entry| {
            (&*entry.key, Field { node: &entry.node, parent: Some((self, Step::Key(&entry.key))) })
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
    ) -> Result<Vec<(&'static str, Field<'a>)>, Fault> {
        let Value::Table(entries) = self.value() else { return Err(self.must_be("a table")) };
        let mut found: Vec<(&str, Field)> = Vec::with_capacity(entries.len());
        for (entry, (typed, field)) in entries.iter().zip(self.entries()) {
            let fault = |cause| Fault { at: entry.at, cause };
            let key = words::choose("key", typed, known).map_err(fault)?;
            if found.iter().any(|&(earlier, _)| earlier == key) {
                return Err(fault(format!("`{field}` is given twice")));
            }
            found.push((key, field));
        }
        found.retain(|(_, field)| !matches!(field.value(), Value::Null));
        Ok(found)
    }

    pub fn flag(&self) -> Result<bool, Fault> {
        match self.value() {
            Value::Bool(flag) => Ok(*flag),
            Value::Text(text) if words::same(text, "true") => Ok(true),
            Value::Text(text) if words::same(text, "false") => Ok(false),
            _ => Err(self.must_be("true or false")),
        }
    }

    pub fn text(&self) -> Result<&'a str, Fault> {
        if let Value::Text(text) = self.value() { Ok(text) } else { Err(self.must_be("text")) }
    }

    /// One of the `known` words, each of which is a `what`.
    pub fn word(&self, what: &str, known: &[&'static str]) -> Result<&'static str, Fault> {
        words::choose(what, self.text()?, known).map_err(|cause| Fault { at: self.node.at, cause })
    }

    /// A number, which may be in quotes, as spreadsheets export them.
    fn wide(&self) -> Result<f64, Fault> {
        match self.value() {
            Value::Number(number) => Ok(*number),
            Value::Text(text) => text.trim().parse().map_err(|_| self.must_be("a number")),
            _ => Err(self.must_be("a number")),
        }
    }

    pub fn number(&self) -> Result<f32, Fault> {
        let number = self.wide()? as f32;
        if number.is_finite() {
            Ok(number)
        } else {
            Err(self.must_be("a finite number below 3e38"))
        }
    }

    /// A number for which a rule `holds`, which `wanted` puts in words.
    pub fn number_that(&self, holds: fn(f32) -> bool, wanted: &str) -> Result<f32, Fault> {
        Some(self.number()?).filter(|&number| holds(number)).ok_or_else(|| self.must_be(wanted))
    }

    pub fn positive(&self) -> Result<f32, Fault> {
        self.number_that(|number| number > 0.0, "greater than 0")
    }

    pub fn not_negative(&self) -> Result<f32, Fault> {
        self.number_that(|number| number >= 0.0, "0 or more")
    }

    pub fn share(&self) -> Result<f32, Fault> {
        self.number_that(|number| (0.0..=1.0).contains(&number), "from 0 to 1")
    }

    /// A whole number from `least` to `most`.
    pub fn whole(&self, least: u32, most: u32) -> Result<u32, Fault> {
        self.whole_within(least.into(), most.into()).map(|number| number as u32)
    }

    /// A whole number, of either sign, from `least` to `most`.
    pub fn integer(&self, least: i32, most: i32) -> Result<i32, Fault> {
        self.whole_within(least.into(), most.into()).map(|number| number as i32)
    }

    fn whole_within(&self, least: f64, most: f64) -> Result<f64, Fault> {
        Some(self.wide()?)
            .filter(|number| number.fract() == 0.0 && (least..=most).contains(number))
            .ok_or_else(|| self.must_be(format_args!("a whole number from {least} to {most}")))
    }

    /// A number in double precision from `least` to `most`.
    pub fn within(&self, least: f64, most: f64) -> Result<f64, Fault> {
        Some(self.wide()?)
            .filter(|number| (least..=most).contains(number))
            .ok_or_else(|| self.must_be(format_args!("from {least:?} to {most:?}")))
    }

    pub fn color(&self) -> Result<[u8; 3], Fault> {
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
        read: fn(&Self) -> Result<f32, Fault>,
    ) -> Result<(), Fault> {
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
