//! Seeded fuzzing of every parser. Mutations know the structure of NBT and the tokens of text, so
//! that most get past the first checks.

use std::collections::BTreeSet;
use std::io::sink;
use std::panic::catch_unwind;

use fastrand::Rng;
use kuzure_files::model::{apply_materials, is_model, parse, write_schem, write_vox};

use super::nbt::{Nbt, compound, gzip, ints, text};
use super::{json, samples, vox};

const NUMBERS: [i32; 12] =
    [0, 1, -1, 2, 3, 255, 256, 65_535, 1 << 26, -(1 << 26), i32::MAX, i32::MIN];

const KEYS: &str = "Add AddBlocks BlockIDs Blocks Data Palette Properties Regions Schematic Version \
                    WEOffsetX palette palettes size variant facing half 257";

const WORDS: &str = "[ ] { } , : = \" \\ * - . \n é \0 1e999 -0 2147483648 4.5 null true nan [[ \
                     \"voxels\" \"stone\" minecraft: wool double_ _slab torch [facing=east] 9-1";

fn word(random: &mut Rng, words: &'static str) -> &'static str {
    random.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn mutate_bytes(random: &mut Rng, bytes: &mut Vec<u8>) {
    let at = random.usize(..=bytes.len());
    let end = bytes.len().min(at + random.usize(..12));
    let number = random.choice(NUMBERS).unwrap();
    let (end, with): (_, Vec<u8>) = match random.u8(..7) {
        0 => (end, Vec::new()),
        1 => (at, bytes[at..end].into()),
        2 => (at + 1, vec![random.u8(..)]),
        3 => (at + 4, number.to_le_bytes().into()),
        4 => (at + 4, number.to_be_bytes().into()),
        5 => (at + 1, number.to_string().into()),
        _ => (at + random.usize(..2), word(random, WORDS).into()),
    };
    bytes.splice(at..end.min(bytes.len()), with);
}

fn mutate_tree(random: &mut Rng, tag: &mut Nbt) {
    let number = random.choice(NUMBERS).unwrap();
    let other =
        [Nbt::Int(number), ints(&[number; 3]), text("x"), compound([]), Nbt::Bytes(vec![1; 3])];
    let other = random.choice(other).unwrap();
    match tag {
        Nbt::Compound(entries) if !entries.is_empty() => {
            let at = random.usize(..entries.len());
            match random.u8(..16) {
                0 => drop(entries.remove(at)),
                1 => entries.push((word(random, KEYS).into(), entries[at].1.clone())),
                2 => entries[at].0 += word(random, WORDS),
                3 => entries[at].1 = other,
                _ => mutate_tree(random, &mut entries[at].1),
            }
        }
        Nbt::List(items) if !items.is_empty() => {
            let at = random.usize(..items.len());
            match random.u8(..8) {
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                _ => mutate_tree(random, &mut items[at]),
            }
        }
        Nbt::Bytes(bytes) | Nbt::Text(bytes) => mutate_bytes(random, bytes),
        Nbt::Longs(longs) => *longs = (0..random.u8(..3)).map(|_| random.u64(..)).collect(),
        Nbt::Short(value) => *value = number as i16,
        Nbt::Int(value) => *value = number,
        _ => *tag = other,
    }
}

/// The format of a file that is read, which must then be valid and writable, or `None` if it is refused.
fn read_or_refuse(bytes: &[u8], write: bool) -> Option<String> {
    is_model("file", bytes);
    let _ =
        apply_materials("file", bytes, &mut json::house()).map_err(|error| format!("{error:#}"));
    let model = parse("file", bytes).map_err(|error| format!("{error:#}")).ok()?;
    assert!((1..=bytes.len() * 64).contains(&model.grid.len()));
    assert!(model.holders().len() <= model.voxels().len());
    if write && model.grid.bounds().unwrap().volume() < 1 << 16 {
        write_vox(&model, &mut sink()).and_then(|()| write_schem(&model, &mut sink())).unwrap();
    }
    Some(model.format)
}

fn fuzz(seeds: std::ops::Range<u64>) {
    let trees = samples::all();
    let flat =
        [vox::scene(), json::STRUCTURE.into(), json::MATERIALS.into(), gzip(&trees[0].0.big())];
    let mut formats = BTreeSet::new();
    for seed in seeds {
        let random = &mut Rng::with_seed(seed);
        let (mut tree, little) = random.choice(&trees).unwrap().clone();
        (0..random.u8(1..4)).for_each(|_| mutate_tree(random, &mut tree));
        let (mut bytes, changes) = match random.u8(..5) {
            0 | 1 => (tree.file(little), 0),
            2 => (tree.file(little), 1),
            _ => (random.choice(&flat).unwrap().clone(), random.u8(1..4)),
        };
        (0..changes).for_each(|_| mutate_bytes(random, &mut bytes));
        let outcome = catch_unwind(|| read_or_refuse(&bytes, seed % 16 == 0));
        let format = outcome.unwrap_or_else(|_| panic!("seed {seed}: {}", bytes.escape_ascii()));
        formats.extend(format.map(|format| format.split(' ').next().map(String::from)));
    }
    assert_eq!(formats.len(), 7, "mutants of every format should get through: {formats:?}");
}

#[test]
fn mutated_files_are_read_or_refused() {
    fuzz(0..4000);
}

#[test]
#[ignore = "takes minutes"]
fn many_mutated_files_are_read_or_refused() {
    fuzz(4000..200_000);
}
