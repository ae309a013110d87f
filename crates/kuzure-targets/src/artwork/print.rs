//! Artwork at full resolution and with soft edges, as it is printed on shards.

use kuzure_core::frames::Texture;

use super::picture::{Picture, if_opaque};

/// Pixel art with fewer pixels across is enlarged to about so many, so that it stays sharp.
const MIN_SIDE: usize = 512;

/// The longest side of pixel art.
const MAX_PIXEL_ART: usize = 128;

/// Pixels in sRGB with straight alpha, in rows from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Print {
    /// Its width and height.
    pub size: [usize; 2],
    /// Its pixels.
    pub pixels: Vec<[u8; 4]>,
}

impl Print {
    /// A print from the pixel at each column and row.
    pub fn new(size: [usize; 2], pixel: impl Fn(usize, usize) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(size[0] * size[1]);
        (0..size[1]).for_each(|y| pixels.extend((0..size[0]).map(|x| pixel(x, y))));
        Self { size, pixels }
    }

    fn get(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.size[0] + x]
    }

    /// 0 beyond its edges.
    pub(crate) fn alpha(&self, x: i32, y: i32) -> u8 {
        let (x, y) = (x as usize, y as usize);
        if x < self.size[0] && y < self.size[1] { self.get(x, y)[3] } else { 0 }
    }

    pub(crate) fn is_inked(&self, x: i32, y: i32) -> bool {
        self.alpha(x, y) > 127
    }

    pub(crate) fn has_hard_edges(&self) -> bool {
        self.pixels.iter().all(|pixel| matches!(pixel[3], 0 | 255))
    }

    pub(super) fn picture(&self) -> Picture {
        Picture::new(self.size, |x, y| {
            let [r, g, b, alpha] = self.get(x, y);
            if_opaque([r, g, b], alpha)
        })
    }

    /// The print without its empty margin, and enlarged if it is pixel art.
    pub(crate) fn trimmed(&self) -> Self {
        let (mut min, mut max) = (self.size, [0; 2]);
        for (y, row) in self.pixels.chunks(self.size[0].max(1)).enumerate() {
            let is_drawn = |pixel: &[u8; 4]| pixel[3] > 0;
            if let (Some(first), Some(last)) =
                (row.iter().position(is_drawn), row.iter().rposition(is_drawn))
            {
                (min, max) = ([min[0].min(first), min[1].min(y)], [max[0].max(last + 1), y + 1]);
            }
        }
        let size = [0, 1].map(|axis| max[axis].saturating_sub(min[axis]));
        let longest = size[0].max(size[1]).max(1);
        let zoom = if longest <= MAX_PIXEL_ART && self.has_hard_edges() {
            MIN_SIDE.div_ceil(longest)
        } else {
            1
        };
        match zoom {
            1 => Self::new(size, |x, y| self.get(min[0] + x, min[1] + y)),
            _ => Self::new(size.map(|side| side * zoom), |x, y| {
                self.get(min[0] + x / zoom, min[1] + y / zoom)
            }),
        }
    }

    /// Its colours, spread beyond the outline so that filtering brings in no others.
    pub(crate) fn texture(&self) -> Texture {
        let [width, height] = self.size;
        let mut pixels: Vec<[u8; 3]> = self.pixels.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
        let mut distances: Vec<u8> =
            self.pixels.iter().map(|it| if it[3] > 127 { 0 } else { u8::MAX }).collect();
        // Each pixel takes the colour of the nearest ink, by a chamfer sweep each way.
        let mut take = |at: usize, from: usize| {
            if distances[from].saturating_add(1) < distances[at] {
                (distances[at], pixels[at]) = (distances[from] + 1, pixels[from]);
            }
        };
        for y in 0..height {
            let row = y * width..(y + 1) * width;
            row.clone().filter(|_| y > 0).for_each(|at| take(at, at - width));
            row.clone().skip(1).for_each(|at| take(at, at - 1));
            row.skip(1).rev().for_each(|at| take(at - 1, at));
        }
        (width..width * height).rev().for_each(|at| take(at - width, at));
        Texture { size: self.size, pixels }
    }
}
