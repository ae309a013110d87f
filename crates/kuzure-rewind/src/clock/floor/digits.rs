//! The time of day as chunky blocks: digits of three cells by five, and a colon.

use kuzure_core::math::Vec3;
use kuzure_core::random::Rng;

use crate::clock::fields;
use crate::tuning::clock::{BLOCK_DEPTH, BLOCK_GAP, CELL, SECONDS_SCALE};

const COLUMNS: usize = 3;
const ROWS: usize = 5;

/// The most cells in a block.
const LONGEST: usize = 3;

/// The cells of each digit: one octal figure for each row, from the top.
const DIGITS: [u16; 10] =
    [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
const COLON: u16 = 0o02020;

/// The width and the height of the face, in metres.
pub(super) const SIZE: [f32; 2] = [(18.4 + 7.0 * SECONDS_SCALE) * CELL, ROWS as f32 * CELL];

/// An upright block.
#[derive(Clone, Debug)]
pub(super) struct Block {
    pub centre: Vec3,
    pub half_extents: Vec3,
}

/// The blocks that show a second of the day, with their lowest cells on y = 0.
pub(super) fn blocks(second: u32, rng: &mut Rng) -> Vec<Block> {
    let [hours, minutes, seconds] =
        fields(second).map(|field| [field / 10, field % 10].map(|digit| DIGITS[digit as usize]));
    // Each glyph, its left edge in cells, and its scale.
    let glyphs = [
        (hours[0], 0.0, 1.0),
        (hours[1], 4.0, 1.0),
        (COLON, 7.0, 1.0),
        (minutes[0], 10.0, 1.0),
        (minutes[1], 14.0, 1.0),
        (seconds[0], 18.4, SECONDS_SCALE),
        (seconds[1], 18.4 + 4.0 * SECONDS_SCALE, SECONDS_SCALE),
    ];
    let mut blocks = Vec::new();
    for (glyph, left, scale) in glyphs {
        let (origin, cell) = (Vec3::new(left * CELL - 0.5 * SIZE[0], 0.0, 0.0), scale * CELL);
        blocks.extend(runs(glyph, rng).into_iter().map(|[[column, row], [width, height]]| {
            let half = Vec3::new(width as f32, height as f32, 0.0) * 0.5;
            let inset = Vec3::new(BLOCK_GAP, BLOCK_GAP, -BLOCK_DEPTH) * 0.5;
            Block {
                centre: origin + (Vec3::new(column as f32, row as f32, 0.0) + half) * cell,
                half_extents: (half - inset) * cell,
            }
        }));
    }
    blocks
}

/// Cuts a glyph at random into straight runs of cells: the lower left cell of each, and its size.
fn runs(glyph: u16, rng: &mut Rng) -> Vec<[[usize; 2]; 2]> {
    let bit = |column: usize, row: usize| match column < COLUMNS && row < ROWS {
        true => 1 << (COLUMNS * row + COLUMNS - 1 - column),
        false => 0,
    };
    let (mut left, mut runs) = (glyph, Vec::new());
    for (column, row) in (0..ROWS * COLUMNS).map(|cell| (cell % COLUMNS, cell / COLUMNS)) {
        let [across, up] = [(1, 0), (0, 1)].map(|(x, y)| {
            (0..LONGEST)
                .take_while(|step| left & bit(column + step * x, row + step * y) != 0)
                .count()
        });
        if across == 0 {
            continue;
        }
        let is_upright = across == 1 || (up > 1 && rng.fraction() < 0.5);
        let room = if is_upright { up } else { across };
        let length = room.min(LONGEST - usize::from(rng.fraction() < 0.2));
        let size = if is_upright { [1, length] } else { [length, 1] };
        for step in 0..length {
            left &= !if is_upright { bit(column, row + step) } else { bit(column + step, row) };
        }
        runs.push([[column, row], size]);
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_each_cell_of_a_digit_once() {
        for (seed, glyph) in (0..200).zip(DIGITS.into_iter().cycle()) {
            let mut covered = 0;
            for [[column, row], [width, height]] in runs(glyph, &mut Rng::new(seed)) {
                assert!(width.min(height) == 1 && width.max(height) <= LONGEST);
                for (x, y) in (0..width * height).map(|cell| (cell % width, cell / width)) {
                    covered += 1 << (3 * (row + y) + 2 - column - x);
                }
            }
            assert_eq!(covered, glyph);
        }
    }
}
