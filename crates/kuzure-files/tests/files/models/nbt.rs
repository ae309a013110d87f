//! A writer of NBT that shares nothing with the reader under test.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

#[derive(Clone, Debug)]
pub enum Nbt {
    Byte(i8),
    Short(i16),
    Int(i32),
    Bytes(Vec<u8>),
    Text(Vec<u8>),
    List(Vec<Nbt>),
    Compound(Vec<(String, Nbt)>),
    Longs(Vec<u64>),
}

pub fn compound<'a>(entries: impl IntoIterator<Item = (&'a str, Nbt)>) -> Nbt {
    Nbt::Compound(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
}

pub fn text(text: &str) -> Nbt {
    Nbt::Text(text.into())
}

pub fn ints(numbers: &[i32]) -> Nbt {
    Nbt::List(numbers.iter().copied().map(Nbt::Int).collect())
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(bytes).unwrap();
    packed.finish().unwrap()
}

impl Nbt {
    /// This compound with one entry added or replaced.
    pub fn with(self, key: &str, value: Self) -> Self {
        let Self::Compound(mut entries) = self.without(key) else { unreachable!() };
        entries.push((key.into(), value));
        Self::Compound(entries)
    }

    pub fn without(mut self, key: &str) -> Self {
        if let Self::Compound(entries) = &mut self {
            entries.retain(|(other, _)| other != key);
        }
        self
    }

    /// As Java Edition writes it, but not compressed.
    pub fn big(&self) -> Vec<u8> {
        self.file(false)
    }

    pub fn file(&self, little: bool) -> Vec<u8> {
        let mut out = vec![self.kind(), 0, 0];
        self.write(little, &mut out);
        out
    }

    fn kind(&self) -> u8 {
        match self {
            Self::Byte(_) => 1,
            Self::Short(_) => 2,
            Self::Int(_) => 3,
            Self::Bytes(_) => 7,
            Self::Text(_) => 8,
            Self::List(_) => 9,
            Self::Compound(_) => 10,
            Self::Longs(_) => 12,
        }
    }

    fn write(&self, little: bool, out: &mut Vec<u8>) {
        let number = |out: &mut Vec<u8>, width: usize, value: u64| {
            let bytes = value.to_le_bytes().into_iter().take(width);
            if little { out.extend(bytes) } else { out.extend(bytes.rev()) }
        };
        match self {
            Self::Byte(value) => number(out, 1, *value as u64),
            Self::Short(value) => number(out, 2, *value as u64),
            Self::Int(value) => number(out, 4, *value as u64),
            Self::Bytes(bytes) | Self::Text(bytes) => {
                number(out, if self.kind() == 7 { 4 } else { 2 }, bytes.len() as u64);
                out.extend(bytes);
            }
            Self::Longs(longs) => {
                number(out, 4, longs.len() as u64);
                longs.iter().for_each(|&long| number(out, 8, long));
            }
            Self::List(items) => {
                out.push(items.first().map_or(0, Self::kind));
                number(out, 4, items.len() as u64);
                items.iter().for_each(|item| item.write(little, out));
            }
            Self::Compound(entries) => {
                for (key, value) in entries {
                    out.push(value.kind());
                    text(key).write(little, out);
                    value.write(little, out);
                }
                out.push(0);
            }
        }
    }
}
