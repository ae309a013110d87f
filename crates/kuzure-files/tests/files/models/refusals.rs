//! Files that must be refused, and the cause that each must get.

use std::io::Write;

use super::nbt::Nbt::{Bytes, Int, List, Longs};
use super::nbt::{compound, gzip, ints, text};
use super::refused;
use super::samples::{self, bedrock, legacy, litematic, palette, region, sponge, structure};

#[test]
fn a_file_that_is_cut_anywhere_is_called_truncated() {
    for (file, little) in samples::all() {
        for whole in [file.file(little), gzip(&file.file(little))] {
            (2..whole.len()).for_each(|end| refused(&whole[..end], "truncated"));
        }
    }
}

#[test]
fn empty_and_unknown_files_are_named_as_such() {
    let nothing =
        compound([("block_indices", List(vec![ints(&[]); 2])), ("palette", compound([]))]);
    let export = bedrock([0; 3], Vec::new(), [&[], &[]]).with("structure", nothing);
    let air = sponge([1; 3], &["cave_air"], &[0]);
    [Vec::new(), gzip(&[]), export.file(true), air.big()].iter().for_each(|f| refused(f, "empty"));
    let level = compound([("Data", compound([("LevelName", text("home"))]))]);
    let others = [level.big(), level.file(true), gzip(&gzip(b"x")), b"\x89PNG\r\n".into()];
    others.iter().for_each(|bytes| refused(bytes, "no voxel model"));
}

#[test]
fn a_decompression_bomb_is_refused_whatever_size_it_claims() {
    // After a full flush, a megabyte of zeros compresses to bytes that can be repeated.
    let mut stream = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    stream.write_all(&[0; 1 << 20]).and_then(|()| stream.flush()).unwrap();
    let bomb = [&gzip(&[])[..10], &stream.get_ref().repeat(4000), &[3, 0], &[0; 8]].concat();
    refused(&bomb, "unpacks to over the limit");
}

#[test]
fn sizes_that_disagree_with_the_data_are_refused() {
    let stone = || vec![samples::bedrock_block("stone", compound([]))];
    let part = || region([0; 3], [2; 3], &["stone"], &[0; 8]);
    let files = [
        sponge([2, 2, 2], &["stone"], &[0; 7]).big(),
        sponge([2, 2, 2], &["stone"], &[0; 9]).big(),
        legacy(&[(1, 0); 4]).with("Data", Bytes(vec![0; 3])).big(),
        legacy(&[(1, 0); 4]).with("AddBlocks", Bytes(vec![0])).big(),
        litematic([part().with("BlockStates", Longs(Vec::new()))]).big(),
        litematic([part().with("BlockStates", Longs(vec![0; 9]))]).big(),
        structure(3).with("palette", palette(&["stone"; 2])).with("size", ints(&[2; 3])).big(),
        bedrock([2; 3], stone(), [&[0; 7], &[]]).file(true),
    ];
    files.iter().for_each(|bytes| refused(bytes, "disagrees"));
    refused(&sponge([65_535; 3], &["stone"], &[0]).big(), "over the limit");
    refused(&litematic([region([0; 3], [i32::MIN; 3], &["stone"], &[])]).big(), "over the limit");
    refused(&bedrock([-1, -1, 1], stone(), [&[0], &[]]).file(true), "its size is -1");
}

#[test]
fn other_damage_is_named() {
    let one = || sponge([1; 3], &["stone"], &[0]);
    refused(&sponge([1; 3], &["stone"], &[5]).big(), "no entry 5");
    refused(&sponge([1; 3], &["stone"], &[0x80, 0x80, 0x80, 0x80, 0x80, 0]).big(), "over 5 bytes");
    refused(&one().with("Version", Int(4)).big(), "version 4");
    refused(&one().with("Width", text("1")).big(), "`Width` is not a whole number");
    refused(&one().without("Palette").big(), "no `Palette`");
    refused(&structure(1 << 30).with("palette", palette(&["stone"; 2])).big(), "from the origin");
    let mut corrupt = gzip(&one().big());
    *corrupt.iter_mut().nth_back(5).unwrap() ^= 1;
    refused(&corrupt, "damaged");
}

#[test]
fn deep_nesting_and_vast_lists_cost_nothing() {
    let root = [10, 0, 0];
    refused(&[&root[..], &[10, 0, 1, b'a'].repeat(100_000)].concat(), "nested over");
    refused(
        &[&root[..], &[9, 0, 1, b'a'], &[9, 0, 0, 0, 1].repeat(100_000)].concat(),
        "nested over",
    );
    let list = |item, high| [&root[..], &[9, 0, 1, b'a', item, high, 255, 255, 255, 0]].concat();
    refused(&list(0, 127), "unknown type 0");
    refused(&list(4, 127), "truncated");
    refused(&list(10, 255), "length of -1");
    let deep = format!("{{\"voxels\": [{}{}]}}", "[".repeat(100_000), "]".repeat(100_000));
    refused(deep.as_bytes(), "nested over");
}
