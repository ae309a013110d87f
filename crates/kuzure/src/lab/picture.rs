//! The lab's flat pictures, in which every pixel can be checked by hand.

use std::ops::RangeInclusive;

use kuzure_scenes::lab::HALF;

use crate::run::COLORS;

const WHITE: [u8; 3] = [255; 3];

/// Pixels in a metre.
const SCALE: f64 = 25.6;

/// A square of RGB pixels, in rows from the top.
pub(super) struct Picture {
    pub side: i32,
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn new(side: i32, background: [u8; 3]) -> Self {
        Self { side, pixels: vec![background; (side * side) as usize] }
    }

    /// Paints a rectangle, as far as it is in the picture.
    fn fill(&mut self, columns: RangeInclusive<i32>, rows: RangeInclusive<i32>, color: [u8; 3]) {
        let side = self.side;
        for row in (0..side).filter(|row| rows.contains(row)) {
            for column in (0..side).filter(|column| columns.contains(column)) {
                self.pixels[(row * side + column) as usize] = color;
            }
        }
    }

    pub fn differences(&self, other: &Self) -> usize {
        self.pixels.iter().zip(&other.pixels).filter(|(a, b)| a != b).count()
    }
}

/// A test card, which shows which way the axes run and what is drawn over what.
pub(super) fn check() -> Picture {
    let mut picture = Picture::new(64, [0; 3]);
    (0..64).for_each(|at| picture.fill(at..=at, at..=at, WHITE));
    picture.fill(0..=63, 32..=32, [255, 0, 0]);
    picture
}

/// Boxes at these heights, from the lowest, above a white ground line.
pub(super) fn stack(heights: &[f32]) -> Picture {
    let column = |x: f64| (x * SCALE + 128.0) as i32;
    let row = |y: f64| (255.0 - y * SCALE) as i32;
    let [half_width, half_height] = HALF.map(f64::from);
    let mut picture = Picture::new(256, [20, 20, 28]);
    for (&y, color) in heights.iter().zip(COLORS) {
        let rows = row(f64::from(y) + half_height)..=row(f64::from(y) - half_height);
        picture.fill(column(-half_width)..=column(half_width), rows, color);
    }
    picture.fill(0..=255, 255..=255, WHITE);
    picture
}
