//! Minecraft's Named Binary Tags, in both byte orders.
//!
//! A file is checked once, and then read in place: no length in it ever sizes an allocation.

use std::borrow::Cow;

use super::{TRUNCATED, damaged};

/// The deepest nesting of lists and compounds, as in the game.
const MAX_DEPTH: usize = 512;

/// The characters that are sure to fit a string in Java's encoding.
const MAX_CHARACTERS: usize = u16::MAX as usize / 6;

const END: u8 = 0;
pub(super) const BYTE: u8 = 1;
pub(super) const SHORT: u8 = 2;
pub(super) const INT: u8 = 3;
const LONG: u8 = 4;
const FLOAT: u8 = 5;
const DOUBLE: u8 = 6;
pub(super) const BYTES: u8 = 7;
pub(super) const STRING: u8 = 8;
pub(super) const LIST: u8 = 9;
pub(super) const COMPOUND: u8 = 10;
const INTS: u8 = 11;
const LONGS: u8 = 12;

/// Java Edition is big-endian, and Bedrock Edition little-endian.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum ByteOrder {
    Big,
    Little,
}

/// Whether a file starts like NBT. A compound tag is also a line feed, but text has a zero after it
/// only in UTF-16, where the next character is not a control code.
pub(super) fn starts(bytes: &[u8]) -> bool {
    match bytes {
        [COMPOUND, 0] | [COMPOUND, 0, _] => true,
        [COMPOUND, 0, _, next, ..] => *next != 0 || bytes[2] == 0,
        _ => false,
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    order: ByteOrder,
}

impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> Result<&'a [u8], String> {
        self.bytes.split_off(..count).ok_or_else(|| TRUNCATED.into())
    }

    /// A signed integer of `width` bytes.
    fn signed(&mut self, width: usize) -> Result<i64, String> {
        let (bytes, push) = (self.take(width)?.iter(), |high, &low| high << 8 | i64::from(low));
        let bits =
            if self.order == ByteOrder::Big { bytes.fold(0, push) } else { bytes.rfold(0, push) };
        Ok(bits << (64 - 8 * width) >> (64 - 8 * width))
    }

    fn count(&mut self) -> Result<usize, String> {
        let count = self.signed(4)?;
        count.try_into().map_err(|_| damaged(format_args!("a list has a length of {count}")))
    }

    fn string(&mut self) -> Result<&'a [u8], String> {
        let length = self.signed(2)? as u16;
        self.take(length.into())
    }

    /// The kind and number of the items of a list or an array.
    fn header(&mut self, kind: u8) -> Result<(u8, usize), String> {
        let item = match kind {
            BYTES => BYTE,
            INTS => INT,
            LONGS => LONG,
            _ => self.take(1)?[0],
        };
        Ok((item, self.count()?))
    }

    /// Checks a value and moves past it.
    fn skip(&mut self, kind: u8, depth: usize) -> Result<(), String> {
        if depth > MAX_DEPTH {
            return Err(format!("values are nested over the limit of {MAX_DEPTH} deep"));
        }
        match (kind, width(kind)) {
            (_, Some(width)) => drop(self.take(width)?),
            (STRING, _) => drop(self.string()?),
            (BYTES | INTS | LONGS | LIST, _) => {
                let (item, count) = self.header(kind)?;
                match width(item) {
                    Some(width) => drop(self.take(count.saturating_mul(width))?),
                    None => (0..count).try_for_each(|_| self.skip(item, depth + 1))?,
                }
            }
            (COMPOUND, _) => {
                while let &[kind @ 1..=u8::MAX] = self.take(1)? {
                    self.string()?;
                    self.skip(kind, depth + 1)?;
                }
            }
            _ => return Err(damaged(format_args!("it has a tag of the unknown type {kind}"))),
        }
        Ok(())
    }

    fn tag(&mut self, kind: u8, name: &'a [u8]) -> Result<Tag<'a>, String> {
        let start = *self;
        self.skip(kind, 0)?;
        let bytes = &start.bytes[..start.bytes.len() - self.bytes.len()];
        Ok(Tag { kind, name, value: Cursor { bytes, ..start } })
    }
}

fn width(kind: u8) -> Option<usize> {
    match kind {
        BYTE => Some(1),
        SHORT => Some(2),
        INT | FLOAT => Some(4),
        LONG | DOUBLE => Some(8),
        _ => None,
    }
}

/// A value, and the name that it or its list has.
#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    kind: u8,
    name: &'a [u8],
    value: Cursor<'a>,
}

impl<'a> Tag<'a> {
    /// Checks a whole file, in the byte order that its first key shows.
    pub fn root(bytes: &'a [u8]) -> Result<Self, String> {
        // Bedrock's root has no name, and no key is 256 bytes long.
        let little = matches!(bytes, [COMPOUND, 0, 0, _, 1..=u8::MAX, 0, ..]);
        let mut cursor =
            Cursor { bytes, order: if little { ByteOrder::Little } else { ByteOrder::Big } };
        cursor.take(1)?;
        let name = cursor.string()?;
        cursor.tag(COMPOUND, name)
    }

    pub fn order(&self) -> ByteOrder {
        self.value.order
    }

    /// Its name. Bytes that are not UTF-8 are replaced.
    pub fn name(&self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.name)
    }

    pub fn is_compound(&self) -> bool {
        self.kind == COMPOUND
    }

    /// The entries of a compound. Anything else has none.
    pub fn entries(&self) -> impl Iterator<Item = Self> + use<'a> {
        let mut cursor = self.is_compound().then_some(self.value);
        std::iter::from_fn(move || {
            let cursor = cursor.as_mut()?;
            let kind = cursor.take(1).ok().map(|kind| kind[0]).filter(|&kind| kind != END)?;
            let name = cursor.string().ok()?;
            cursor.tag(kind, name).ok()
        })
    }

    pub fn get(&self, key: &str) -> Option<Self> {
        self.entries().find(|entry| entry.name == key.as_bytes())
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// A required entry.
    pub fn required(&self, key: &str) -> Result<Self, String> {
        self.get(key).ok_or_else(|| damaged(format_args!("it has no `{key}`")))
    }

    fn type_error(&self, what: &str) -> String {
        let name: String = self.name().chars().take(60).collect();
        damaged(format_args!("`{}` is not {what}", name.escape_debug()))
    }

    /// An integer of any width.
    pub fn integer(&self) -> Result<i64, String> {
        match width(self.kind) {
            Some(width) if self.kind <= LONG => { self.value }.signed(width),
            _ => Err(self.type_error("a whole number")),
        }
    }

    /// A size or an id, which files store as an unsigned short.
    pub fn unsigned(&self) -> Result<i64, String> {
        self.integer().map(|number| if self.kind == SHORT { number & 0xffff } else { number })
    }

    /// A string. Bytes that are not UTF-8 are replaced.
    pub fn text(&self) -> Result<Cow<'a, str>, String> {
        if self.kind != STRING {
            return Err(self.type_error("text"));
        }
        let bytes = { self.value }.string()?;
        Ok(cesu8::from_java_cesu8(bytes).unwrap_or_else(|_| String::from_utf8_lossy(bytes)))
    }

    pub fn bytes(&self) -> Result<&'a [u8], String> {
        self.array(BYTES, 1, "an array of bytes")
    }

    /// An array of longs, in big-endian order.
    pub fn longs(&self) -> Result<&'a [[u8; 8]], String> {
        Ok(self.array(LONGS, 8, "an array of longs")?.as_chunks().0)
    }

    fn array(&self, kind: u8, width: usize, what: &str) -> Result<&'a [u8], String> {
        if self.kind != kind {
            return Err(self.type_error(what));
        }
        let mut cursor = self.value;
        let count = cursor.count()?;
        cursor.take(count * width)
    }

    /// The number of items in a list or an array, and the items.
    pub fn items(&self) -> Result<(usize, impl Iterator<Item = Self> + use<'a>), String> {
        if !matches!(self.kind, LIST | BYTES | INTS | LONGS) {
            return Err(self.type_error("a list"));
        }
        let (mut cursor, name) = (self.value, self.name);
        let (item, count) = cursor.header(self.kind)?;
        Ok((count, (0..count).map_while(move |_| cursor.tag(item, name).ok())))
    }

    /// Three 32-bit integers, as a list or as `x`, `y` and `z`.
    pub fn triple(&self) -> Result<[i64; 3], String> {
        let parts = if self.is_compound() {
            ["x", "y", "z"].map(|key| self.get(key))
        } else {
            let (count, mut items) = self.items()?;
            [(); 3].map(|()| items.next().filter(|_| count == 3))
        };
        match parts.map(|part| i32::try_from(part?.integer().ok()?).ok()) {
            [Some(x), Some(y), Some(z)] => Ok([x, y, z].map(i64::from)),
            _ => Err(self.type_error("three whole numbers")),
        }
    }
}

/// Writes big-endian NBT.
#[derive(Default)]
pub(super) struct NbtWriter(pub Vec<u8>);

impl NbtWriter {
    /// Adds a named tag. A compound has no `value` here, and goes on until [`NbtWriter::end`].
    pub fn tag(&mut self, kind: u8, name: &str, value: &[u8]) {
        self.0.push(kind);
        self.string(name);
        self.0.extend(value);
    }

    /// Adds a string that has no name, as in a list.
    pub fn string(&mut self, text: &str) {
        let text: String = text.chars().take(MAX_CHARACTERS).collect();
        let bytes = cesu8::to_java_cesu8(&text);
        self.0.extend((bytes.len() as u16).to_be_bytes());
        self.0.extend(&*bytes);
    }

    pub fn text(&mut self, name: &str, value: &str) {
        self.tag(STRING, name, &[]);
        self.string(value);
    }

    pub fn triple(&mut self, name: &str, [x, y, z]: [i32; 3]) {
        self.tag(INTS, name, [3, x, y, z].map(i32::to_be_bytes).as_flattened());
    }

    /// Starts a list, whose `count` items follow.
    pub fn list(&mut self, name: &str, kind: u8, count: usize) {
        self.tag(LIST, name, &[kind]);
        self.0.extend((count as i32).to_be_bytes());
    }

    /// Adds a tag of a big-endian file, byte for byte.
    pub fn copy(&mut self, tag: Tag) {
        self.0.push(tag.kind);
        self.0.extend((tag.name.len() as u16).to_be_bytes());
        self.0.extend(tag.name.iter().chain(tag.value.bytes));
    }

    pub fn int(&mut self, name: &str, value: i32) {
        self.tag(INT, name, &value.to_be_bytes());
    }

    pub fn end(&mut self) {
        self.0.push(END);
    }
}
