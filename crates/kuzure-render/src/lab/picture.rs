//! The lab's 2D pictures, in which every pixel can be checked by hand.

use std::ops::RangeInclusive;

const WHITE: [u8; 3] = [255; 3];

const PIXELS_PER_METRE: f64 = 25.6;

/// A square of RGB pixels, in rows from the top.
pub struct Picture {
    /// The width and the height.
    pub side: i32,
    /// The pixels, in sRGB.
    pub pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn new(side: i32, background: [u8; 3]) -> Self {
        Self { side, pixels: vec![background; (side * side) as usize] }
    }

    /// Fills a rectangle, clipped to the picture.
    fn fill(&mut self, columns: RangeInclusive<i32>, rows: RangeInclusive<i32>, color: [u8; 3]) {
        let side = self.side;
        for row in (0..side).filter(|row| rows.contains(row)) {
            for column in (0..side).filter(|column| columns.contains(column)) {
                self.pixels[(row * side + column) as usize] = color;
            }
        }
    }

    /// The number of pixels that differ.
    pub fn differences(&self, other: &Self) -> usize {
        self.pixels.iter().zip(&other.pixels).filter(|(a, b)| a != b).count()
    }

    /// A test card, which shows which way the axes run and what is drawn over what.
    pub fn test_card() -> Self {
        let mut picture = Self::new(64, [0; 3]);
        (0..64).for_each(|at| picture.fill(at..=at, at..=at, WHITE));
        picture.fill(0..=63, 32..=32, [255, 0, 0]);
        picture
    }

    /// Boxes at these heights, from the lowest, above a white ground line.
    pub fn of_stack(heights: &[f32], half_extents: [f32; 2], colors: &[[u8; 3]]) -> Self {
        let column = |x: f64| (x * PIXELS_PER_METRE + 128.0) as i32;
        let row = |y: f64| (255.0 - y * PIXELS_PER_METRE) as i32;
        let [half_width, half_height] = half_extents.map(f64::from);
        let mut picture = Self::new(256, [20, 20, 28]);
        for (&y, &color) in heights.iter().zip(colors) {
            let rows = row(f64::from(y) + half_height)..=row(f64::from(y) - half_height);
            picture.fill(column(-half_width)..=column(half_width), rows, color);
        }
        picture.fill(0..=255, 255..=255, WHITE);
        picture
    }
}
