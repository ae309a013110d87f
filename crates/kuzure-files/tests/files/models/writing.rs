//! What is written reads back as it was.

use std::io::{self, Write};

use kuzure_files::model::{write_schem, write_vox};
use kuzure_voxel::{Block, Cell, Grid, MaterialId, Model};

use super::samples::sponge;
use super::{listing, read};

fn round_trip(write: fn(&Model, &mut dyn Write) -> io::Result<()>, model: &Model) -> Model {
    let mut bytes = Vec::new();
    write(model, &mut bytes).unwrap();
    read(&bytes)
}

fn colors(model: &Model) -> Vec<(Cell, [u8; 3])> {
    model.voxels().into_iter().map(|(cell, id)| (cell, model.grid.block(id).color)).collect()
}

/// Voxels all over a box that starts at the origin, in so many colours.
fn random_voxels(size: [i32; 3], shades: usize) -> Model {
    let (mut random, mut grid) = (fastrand::Rng::with_seed(3), Grid::default());
    let shade = |at: usize| Block::colored([at as u8, (at / 256) as u8, 90]);
    let blocks: Vec<_> = (0..shades).map(|at| grid.define(shade(at))).collect();
    grid.set([0; 3], blocks[0]);
    (0..2000).for_each(|at| grid.set(size.map(|side| random.i32(0..side)), blocks[at % shades]));
    Model::new(grid)
}

#[test]
fn a_vox_keeps_places_and_colours_across_its_parts() {
    let model = random_voxels([601, 300, 259], 255);
    assert_eq!(colors(&round_trip(write_vox, &model)), colors(&model));
}

#[test]
fn a_vox_keeps_its_indices_and_gives_further_colours_the_nearest() {
    let own = read(&super::vox::scene());
    assert!(listing(&round_trip(write_vox, &own)).iter().all(|&(_, name)| name == "2"));
    let model = random_voxels([30; 3], 300);
    for (a, b) in colors(&round_trip(write_vox, &model)).into_iter().zip(colors(&model)) {
        assert!(a.0 == b.0 && a.1[0].abs_diff(b.1[0]) <= 2, "{a:?} {b:?}");
    }
}

#[test]
fn a_schem_keeps_block_states_and_their_version() {
    let mut names: Vec<String> = (0..125).map(|at| format!("mod:gear[speed={at}]")).collect();
    names.extend(["water[level=3]", "air", "oak_stairs[facing=east,half=top]"].map(String::from));
    let names: Vec<&str> = names.iter().map(String::as_str).collect();
    let model = read(&sponge([4, 8, 4], &names, &(0..128).collect::<Vec<u8>>()).big());
    let again = round_trip(write_schem, &model);
    assert_eq!((listing(&again), again.game_version), (listing(&model), Some(3700)));
}

#[test]
fn a_schem_has_a_block_for_each_material_and_colour() {
    let materials = Model::of([]).materials;
    let model = Model::of((0..).zip(materials.iter()).map(|(x, (id, _))| ([x, 0, 0], id)));
    let again = round_trip(write_schem, &model);
    let ids: Vec<_> = again.voxels().iter().map(|&(_, id)| again.grid.block(id).material).collect();
    assert_eq!(ids, materials.iter().map(|(id, _)| id).collect::<Vec<_>>());

    let mut grid = Grid::default();
    let red = grid.define(Block::colored([150, 30, 30]));
    grid.set([0; 3], red);
    assert_eq!(listing(&round_trip(write_schem, &Model::new(grid))), [([0; 3], "red_concrete")]);
}

#[test]
fn blocks_far_apart_fit_a_vox_and_are_refused_as_a_schem() {
    let model = Model::of([[0; 3], [1 << 20; 3]].map(|cell| (cell, MaterialId::STONE)));
    assert_eq!(colors(&round_trip(write_vox, &model)), colors(&model));
    assert!(write_schem(&model, &mut io::sink()).unwrap_err().to_string().contains("too many"));
}

#[test]
fn a_block_added_to_a_vox_takes_an_unused_index_and_the_others_keep_theirs() {
    let mut model = read(&super::vox::scene());
    let wood = Model::block_of(MaterialId::WOOD, &model.materials[MaterialId::WOOD]);
    let (cell, color) = ([0, 40, 0], wood.color);
    let wood = model.grid.define(wood);
    model.set(cell, wood);
    let saved = round_trip(write_vox, &model);
    let mut names: Vec<_> = listing(&saved).into_iter().map(|(_, name)| name).collect();
    names.sort_unstable();
    names.dedup();
    assert_eq!(names, ["2", "255"]);
    assert!(colors(&saved).iter().any(|&(_, it)| it == color));
}
