//! A player's actions, as far as the first release has them: they only remove standing blocks.

use anyhow::Result;

use crate::game::Game;

pub fn dig(game: &mut Game, centre: [f32; 3], radius: f32) -> Result<usize> {
    let (size, mut removed) = (game.voxel_size, 0);
    let span = |axis: usize| {
        ((centre[axis] - radius) / size).floor() as i32..=((centre[axis] + radius) / size) as i32
    };
    for cell in span(0).flat_map(|x| span(1).flat_map(move |y| span(2).map(move |z| [x, y, z]))) {
        let squared: f32 =
            (0..3).map(|axis| ((cell[axis] as f32 + 0.5) * size - centre[axis]).powi(2)).sum();
        if squared <= radius * radius
            && game.structure.get(cell).is_some_and(|block| !block.is_anchor())
        {
            removed += usize::from(game.structure.remove(cell)?.is_some());
        }
    }
    Ok(removed)
}

pub use dig as explode;

pub fn roll_back(_: &mut Game) -> bool {
    false
}
