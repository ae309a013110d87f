//! Raster artwork, and downsampling that introduces no new colours.

use std::ops::Range;

use crate::error::{Error, invalid};
use crate::piece::Color;
use crate::tuning::{
    DARK_FILLER, FLAT_FILL_FRACTION, LIGHT_FILLER, MAX_SAMPLES, MIN_COVERAGE, MIN_IMAGE_DETAIL,
    MIN_LINE_COVERAGE, PAPER_DISTANCE, PREFERRED_IMAGE_CELLS, SOLID_COVERAGE,
};

/// The range of resolutions at which artwork can be drawn. The unit depends on the artwork.
#[derive(Clone, Copy, Debug)]
pub struct DetailLevels {
    /// The lowest that is legible.
    pub min: usize,
    /// The level above which the artwork gains little.
    pub preferred: usize,
    /// The highest available.
    pub max: usize,
}

/// Something flat that can be drawn at several levels of detail.
pub trait Artwork {
    /// The levels of detail that [`draw`](Self::draw) accepts.
    fn detail_levels(&self) -> DetailLevels;

    /// Rasterises the artwork at a level of detail, with no empty margin.
    fn draw(&self, detail: usize) -> Result<Picture, Error>;
}

/// Pixels that are either empty or opaque, in rows from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    size: [usize; 2],
    pixels: Vec<Option<Color>>,
}

impl Picture {
    /// A picture from the colour at each column and row.
    pub fn new(size: [usize; 2], pixel: impl Fn(usize, usize) -> Option<Color>) -> Self {
        let pixels = (0..size[0] * size[1]).map(|at| pixel(at % size[0], at / size[0])).collect();
        Self { size, pixels }
    }

    /// Its width and height.
    pub fn size(&self) -> [usize; 2] {
        self.size
    }

    /// The pixel at a column and row. All around the picture is empty.
    pub fn get(&self, x: usize, y: usize) -> Option<Color> {
        (x < self.size[0] && y < self.size[1]).then(|| self.pixels[y * self.size[0] + x])?
    }

    /// Whether any pixel is empty.
    pub fn has_transparency(&self) -> bool {
        self.pixels.contains(&None)
    }

    /// The picture without its empty margin.
    #[must_use]
    pub fn trimmed(&self) -> Self {
        let [width, height] = self.size;
        let xs = span(width, |x| (0..height).any(|y| self.get(x, y).is_some()));
        let ys = span(height, |y| (0..width).any(|x| self.get(x, y).is_some()));
        Self::new([xs.len(), ys.len()], |x, y| self.get(xs.start + x, ys.start + y))
    }

    /// The most representative colour of a rectangle whose corners are given in pixels. It is
    /// always the colour of one of the pixels.
    pub fn sample(&self, min: [f32; 2], max: [f32; 2]) -> Option<Color> {
        self.survey(min, max, None)
            .filter(|&(coverage, _)| coverage >= MIN_COVERAGE)
            .map(|(_, color)| color)
    }

    /// The colour that it is drawn on, if all four corners have about the same.
    fn paper(&self) -> Option<Color> {
        let ([right, bottom], paper) =
            (self.size.map(|side| side.saturating_sub(1)), self.get(0, 0)?);
        let corners = [(right, 0), (0, bottom), (right, bottom)].map(|(x, y)| self.get(x, y));
        corners.iter().all(|corner| corner.is_some_and(|it| is_like(it, paper))).then_some(paper)
    }

    /// The share of an area that is opaque and unlike the `paper`, and the colour that stands for it.
    fn survey(&self, min: [f32; 2], max: [f32; 2], paper: Option<Color>) -> Option<(f32, Color)> {
        let along = |axis: usize| {
            let length = max[axis] - min[axis];
            let count = (2 * length.ceil() as usize).clamp(1, MAX_SAMPLES);
            let at = move |step| min[axis] + length * (step as f32 + 0.5) / count as f32;
            (0..count).map(at).map(|at| (at >= 0.0).then_some(at as usize))
        };
        let seen = along(1).flat_map(|y| along(0).map(move |x| self.get(x?, y?)));
        let mut colors: Vec<Color> =
            seen.flatten().filter(|&it| !paper.is_some_and(|paper| is_like(it, paper))).collect();
        let coverage = colors.len() as f32 / (along(0).len() * along(1).len()) as f32;
        colors.sort_unstable();
        let commonest = colors.chunk_by(|a, b| a == b).max_by_key(|same| same.len())?;
        if commonest.len() as f32 >= FLAT_FILL_FRACTION * colors.len() as f32 {
            return Some((coverage, commonest[0]));
        }
        let sum = |channel: usize| colors.iter().map(|it| usize::from(it[channel])).sum::<usize>();
        let mean = [0, 1, 2].map(|channel| (sum(channel) / colors.len()) as u8);
        Some((coverage, colors.into_iter().min_by_key(|&color| color_distance(color, mean))?))
    }

    /// A colour for the empty pixels, against which the others stand out.
    pub fn filler(&self) -> Color {
        let similarity = |filler| {
            // Closeness halves at a squared distance of 20,000, so distant colours count for
            // little.
            let closeness = |&color| 1.0 / (1.0 + f64::from(color_distance(color, filler)) / 2e4);
            self.pixels.iter().flatten().map(closeness).sum::<f64>()
        };
        // The backdrop is light too, so dark wins unless it is much worse.
        if similarity(DARK_FILLER) > 1.5 * similarity(LIGHT_FILLER) {
            LIGHT_FILLER
        } else {
            DARK_FILLER
        }
    }

    /// Trims an image, and undoes any enlargement by whole pixels. Refuses a blank one.
    pub fn into_artwork(self) -> Result<Self, Error> {
        if self.pixels.iter().all(Option::is_none) {
            return Err(invalid("the image is blank: all of it is transparent"));
        }
        if self.pixels.iter().all(|&pixel| pixel == self.pixels[0]) {
            return Err(invalid("the image is blank: all of it is one colour"));
        }
        let trimmed = self.trimmed();
        let [width, height] = trimmed.size;
        let mut block = gcd(width, height);
        for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
            if block > 1 && x > 0 && trimmed.get(x, y) != trimmed.get(x - 1, y) {
                block = gcd(block, x);
            }
            if block > 1 && y > 0 && trimmed.get(x, y) != trimmed.get(x, y - 1) {
                block = gcd(block, y);
            }
        }
        // A flag of three stripes is no pixel art, and should not become three pieces.
        let enough = |size: &usize| width.max(height) / size >= MIN_IMAGE_DETAIL;
        let block = (1..=block).rev().filter(|size| block.is_multiple_of(*size)).find(enough);
        let block = block.unwrap_or(1);
        Ok(Self::new([width / block, height / block], |x, y| trimmed.get(x * block, y * block)))
    }
}

/// The detail of a picture is the number of cells along its longer side.
impl Artwork for Picture {
    fn detail_levels(&self) -> DetailLevels {
        let [long, short] = [self.size[0].max(self.size[1]), self.size[0].min(self.size[1])];
        let preferred = (PREFERRED_IMAGE_CELLS * long / short.max(1)).isqrt();
        DetailLevels { min: MIN_IMAGE_DETAIL.min(long), preferred: preferred.min(long), max: long }
    }

    fn draw(&self, detail: usize) -> Result<Picture, Error> {
        let long = self.size[0].max(self.size[1]);
        let size = self.size.map(|side| ((side * detail + long / 2) / long).max(1));
        let corner = |x: usize, y: usize| {
            [(x, 0), (y, 1)].map(|(at, axis)| (at * self.size[axis]) as f32 / size[axis] as f32)
        };
        let survey = |paper| -> (Vec<f32>, Vec<Color>) {
            let cells = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| (x, y)));
            cells
                .map(|(x, y)| {
                    self.survey(corner(x, y), corner(x + 1, y + 1), paper).unwrap_or_default()
                })
                .unzip()
        };
        let ((coverage, colors), on_paper) =
            (survey(None), self.paper().map(|paper| survey(Some(paper))));
        let inked = |x, y| {
            let at = y * size[0] + x;
            let line =
                on_paper.as_ref().filter(|(ink, _)| is_inked(ink, size[0], [x, y], MIN_COVERAGE));
            let color = line.map_or(colors[at], |(_, colors)| colors[at]);
            is_inked(&coverage, size[0], [x, y], MIN_COVERAGE).then_some(color)
        };
        Ok(Self::new(size, inked).trimmed())
    }
}

fn is_like(a: Color, b: Color) -> bool {
    color_distance(a, b) < PAPER_DISTANCE
}

/// Whether a cell has `enough` coverage, or is the best one across a line too thin to give any cell that.
pub(super) fn is_inked(coverage: &[f32], width: usize, [x, y]: [usize; 2], enough: f32) -> bool {
    let at = |dx: isize, dy: isize| {
        let (x, y) = (x.checked_add_signed(dx).filter(|&x| x < width)?, y.checked_add_signed(dy)?);
        coverage.get(y * width + x).copied()
    };
    let own = coverage[y * width + x];
    let is_ridge = [(1, 0), (0, 1)].into_iter().any(|(dx, dy)| {
        let near = [-2, -1, 1, 2].map(|steps| at(steps * dx, steps * dy).unwrap_or(0.0));
        own > near[1] && own >= near[2] && near.iter().any(|&it| own > 2.0 * it)
    });
    let is_solid = |dx, dy| at(dx, dy).is_some_and(|it| it >= SOLID_COVERAGE);
    let is_edge = [(1, 0), (-1, 0), (0, 1), (0, -1)]
        .into_iter()
        .any(|(dx, dy)| is_solid(dx, dy) && is_solid(2 * dx, 2 * dy));
    own >= enough || own >= MIN_LINE_COVERAGE && is_ridge && !is_edge
}

/// Thresholds alpha at one half, since a piece is either present or absent.
pub(super) fn if_opaque(color: Color, alpha: u8) -> Option<Color> {
    (alpha >= 128).then_some(color)
}

/// The squared distance between two colours, with the channels weighted roughly as the eye does.
pub(super) fn color_distance(a: Color, b: Color) -> u32 {
    let squared = |channel: usize| u32::from(a[channel].abs_diff(b[channel])).pow(2);
    2 * squared(0) + 4 * squared(1) + squared(2)
}

/// From the first to the last index that is `used`.
fn span(count: usize, used: impl Fn(usize) -> bool) -> Range<usize> {
    let first = (0..count).find(|&at| used(at)).unwrap_or(0);
    first..(first..count).rfind(|&at| used(at)).map_or(first, |last| last + 1)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
