//! Voxel files of every format, most of them made here.

mod blocks;
mod conversion;
mod fuzz;
mod json;
mod minecraft;
mod nbt;
mod refusals;
mod samples;
mod vox;
mod writing;

use std::path::Path;

use kuzure_files::model;
use kuzure_voxel::{Cell, Model, Role};

fn read(bytes: &[u8]) -> Model {
    model::parse("file", bytes).unwrap()
}

fn refusal(bytes: &[u8]) -> String {
    model::parse("file", bytes).map(|model| model.format).unwrap_err().to_string()
}

#[track_caller]
fn refused(bytes: &[u8], cause: &str) {
    assert!(refusal(bytes).contains(cause), "{}", refusal(bytes));
}

/// Each block's cell and name, sorted, without the game's namespace.
fn listing(model: &Model) -> Vec<(Cell, &str)> {
    let name = |id| model.grid.block(id).name.trim_start_matches("minecraft:");
    let mut blocks: Vec<_> = model.grid.voxels().map(|(cell, id)| (cell, name(id))).collect();
    blocks.sort_unstable();
    blocks
}

#[test]
fn public_models_have_the_size_and_counts_that_another_reader_found() {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/models");
    let Ok(manifest) = std::fs::read_to_string(models.join("manifest.tsv")) else {
        return eprintln!("skipped: there is no ../shared/models");
    };
    assert!(manifest.lines().count() > 1);
    for row in manifest.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let model = read(&std::fs::read(models.join(row[0])).unwrap());
        let (grid, [x, y, z]) = (&model.grid, model.grid.bounds().unwrap().size());
        let liquid = grid.voxels().filter(|&(_, id)| grid.block(id).role == Role::Liquid).count();
        assert_eq!(format!("{x} {y} {z} {} {liquid}", grid.len()), row[7..12].join(" "), "{row:?}");
        assert!(row[1].starts_with(&model.format) && model.unknown.is_empty(), "{row:?}");
    }
}
