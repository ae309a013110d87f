//! Collapse in a voxel game, with no window: a player mines the posts of a hut, one a second.
//!
//!     cargo run --example voxel_game

use std::collections::HashMap;
use std::error::Error;

use kuzure::{Block, Debris, Material, Structure, StructureSettings, World};

type Cell = [i32; 3];

/// The game's own blocks. Kuzure keeps each one's number as a tag.
const GRASS: u32 = 1;
const PLANKS: u32 = 2;

const POSTS: [Cell; 4] = [[4, 2, 4], [12, 2, 4], [4, 2, 12], [12, 2, 12]];

fn block(kind: u32) -> Block {
    let block = if kind == GRASS { Block::anchor(Material::DIRT) } else { Material::WOOD.into() };
    block.tagged(kind)
}

/// One chunk: a lawn, and a roof on four posts.
fn generate() -> HashMap<Cell, u32> {
    let square = |from: i32, to: i32, y: i32| {
        (from..=to).flat_map(move |x| (from..=to).map(move |z| [x, y, z]))
    };
    let posts = POSTS.into_iter().flat_map(|[x, _, z]| (1..6).map(move |y| [x, y, z]));
    let hut = posts.chain(square(4, 12, 6)).map(|cell| (cell, PLANKS));
    square(0, 15, 0).map(|cell| (cell, GRASS)).chain(hut).collect()
}

/// Plays for a minute. Returns the game's blocks, and the number that were mined, lost or left as rubble.
fn play() -> Result<(HashMap<Cell, u32>, usize), Box<dyn Error>> {
    let (mut blocks, mut lost) = (generate(), 0);
    let mut structure =
        Structure::new(StructureSettings::default().endless(true).ground_level(None))?;
    structure.load_chunk([0; 3], blocks.iter().map(|(&cell, &kind)| (cell, block(kind))))?;
    let (mut world, mut debris) = (World::default(), Debris::default());

    for frame in 0..60 * 60 {
        if let Some(&post) = POSTS.get(frame / 60).filter(|_| frame % 60 == 59) {
            lost += usize::from(structure.remove(post)?.is_some());
        }
        let update = debris.step(&mut structure, &mut world, 1.0 / 60.0)?;
        lost += update.lost.len();
        for &cell in &update.changed {
            match structure.get(cell) {
                Some(block) => blocks.insert(cell, block.tag()),
                None => blocks.remove(&cell),
            };
        }
        // A game would make a mesh of each new body's blocks here, and move it with the body.
        for &body in &update.added {
            println!("frame {frame}: a piece of {} blocks is loose", debris.blocks(body).count());
        }
    }
    let rubble: usize = debris.bodies().map(|body| debris.blocks(body).count()).sum();
    Ok((blocks, lost + rubble))
}

fn main() -> Result<(), Box<dyn Error>> {
    let top = play()?.0.keys().map(|cell| cell[1]).max();
    println!("the highest block is now in layer {}", top.unwrap_or(0));
    Ok(())
}

#[test]
fn the_roof_comes_down_and_every_block_is_accounted_for() {
    let (blocks, lost) = play().unwrap();
    assert_eq!(blocks.len() + lost, generate().len());
    assert!(blocks.keys().all(|cell| cell[1] < 6));
}
