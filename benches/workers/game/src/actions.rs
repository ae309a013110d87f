//! A player's actions. Each returns the blocks that it removed and that no update will report.

use anyhow::Result;
use kuzure::{Checkpoint, Explosion};

use crate::game::Game;

pub fn dig(game: &mut Game, centre: [f32; 3], radius: f32) -> Result<usize> {
    Ok(game.debris.dig(&mut game.structure, &mut game.world, centre, radius)?.len())
}

pub fn explode(game: &mut Game, centre: [f32; 3], radius: f32) -> Result<usize> {
    game.debris.explode(&mut game.structure, &mut game.world, Explosion::new(centre, radius))?;
    Ok(0)
}

/// Takes a checkpoint and returns to it.
pub fn roll_back(Game { structure, world, debris, .. }: &mut Game) -> bool {
    Checkpoint::new(structure, world, debris).revert(structure, world, debris);
    true
}
