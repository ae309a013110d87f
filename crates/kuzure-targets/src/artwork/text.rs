//! Lines of text, rasterised with hinting so that every stroke is a whole number of cells wide.

use resvg::tiny_skia::{FillRule, Mask, PathBuilder, Transform};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{HintingInstance, OutlinePen, Target};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::picture::{Artwork, DetailLevels, Picture};
use crate::error::{Error, invalid};
use crate::piece::Color;
use crate::tuning::{ALPHABET_SIZES, IDEOGRAPH_SIZES, MAX_CHARACTERS, MIN_GLYPH_COVERAGE};

const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// Centred lines of text in one font and colour.
pub struct Text<'a> {
    font: FontRef<'a>,
    lines: Vec<Vec<GlyphId>>,
    detail_levels: DetailLevels,
    color: Color,
}

impl<'a> Text<'a> {
    /// Sets text in a TTF, OTF or TTC font, or else in DejaVu Sans Bold.
    pub fn new(text: &str, font: Option<&'a [u8]>, color: Color) -> Result<Self, Error> {
        let font = FontRef::from_index(font.unwrap_or(dejavu::sans::bold()), 0)
            .map_err(|_| invalid("the font is no TTF or OTF file, or is damaged"))?;
        if text.chars().count() > MAX_CHARACTERS {
            return Err(invalid(format!("the text is over {MAX_CHARACTERS} characters long")));
        }
        let characters = font.charmap();
        let glyph = |character: char| {
            characters.map(if character.is_whitespace() { ' ' } else { character }).ok_or_else(
                || {
                    let (shown, code) = (character.escape_debug(), u32::from(character));
                    invalid(format!(
                        "the font has no glyph for `{shown}` (U+{code:04X}); choose one that has, \
                     with --font"
                    ))
                },
            )
        };
        let lines = text.trim().lines().map(|line| line.trim().chars().map(glyph).collect());
        let lines = lines.collect::<Result<_, _>>()?;
        let [min, preferred, max] = if text.chars().any(|c| c >= FIRST_IDEOGRAPH) {
            IDEOGRAPH_SIZES
        } else {
            ALPHABET_SIZES
        };
        let detail_levels = DetailLevels { min, preferred, max };
        let typeset = Self { font, lines, detail_levels, color };
        if text.trim().is_empty() {
            return Err(invalid("the text is empty; give at least one letter"));
        }
        if typeset.draw(preferred)?.size().contains(&0) {
            return Err(invalid("the text is empty in this font: its glyphs have no outlines"));
        }
        Ok(typeset)
    }

    fn draw_line(&self, line: &[GlyphId], hints: &HintingInstance) -> Result<Picture, Error> {
        let outlines = self.font.outline_glyphs();
        let metrics = self.font.glyph_metrics(hints.size(), LocationRef::default());
        let mut pen = Pen { path: PathBuilder::new(), x: 0.0 };
        for &glyph in line {
            let drawn = outlines.get(glyph).map(|outline| outline.draw(hints, &mut pen));
            let hinted = drawn.transpose().map_err(damaged)?.and_then(|it| it.advance_width);
            pen.x += hinted.or(metrics.advance_width(glyph)).unwrap_or(0.0).round();
        }
        let Some(path) = pen.path.finish() else { return Ok(Picture::new([0; 2], |_, _| None)) };

        // No valid glyph is many ems large, and a damaged one must not exhaust memory.
        let max_size = 8.0 * hints.size().ppem().unwrap_or(0.0);
        let bounds = path.bounds();
        let is_plausible =
            bounds.height() <= max_size && bounds.width() <= max_size * line.len() as f32;
        let [width, height] = [bounds.width(), bounds.height()].map(|side| (side + 2.0) as u32);
        let mask = is_plausible.then(|| Mask::new(width, height)).flatten();
        let mut mask = mask.ok_or_else(|| damaged("a glyph is far too large"))?;
        let to_corner = Transform::from_translate(-bounds.left().floor(), -bounds.top().floor());
        mask.fill_path(&path, FillRule::Winding, true, to_corner);
        let inked = |x, y| {
            (mask.data()[y * width as usize + x] >= MIN_GLYPH_COVERAGE).then_some(self.color)
        };
        Ok(Picture::new([width as usize, height as usize], inked).trimmed())
    }
}

/// The level of detail of text is its size in cells per em.
impl Artwork for Text<'_> {
    fn detail_levels(&self) -> DetailLevels {
        self.detail_levels
    }

    fn draw(&self, detail: usize) -> Result<Picture, Error> {
        let (outlines, size) = (self.font.outline_glyphs(), Size::new(detail as f32));
        let hints = HintingInstance::new(&outlines, size, LocationRef::default(), Target::Mono)
            .map_err(damaged)?;
        // Lines are stacked by their bounding boxes, since every empty row of a wall costs pieces.
        let (mut placed, mut width, mut height) = (Vec::new(), 0, 0);
        for line in &self.lines {
            let picture = self.draw_line(line, &hints)?;
            let [length, rows] = picture.size();
            placed.push((height, picture));
            width = width.max(length);
            height += rows.max(detail / 3) + detail.div_ceil(6);
        }
        let pixel = |x: usize, y: usize| {
            let (top, line) = &placed[placed.partition_point(|&(top, _)| top <= y) - 1];
            line.get(x.checked_sub((width - line.size()[0]) / 2)?, y - top)
        };
        Ok(Picture::new([width, height], pixel).trimmed())
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    invalid(format!("the font is damaged: {cause}"))
}

/// Gathers the outlines of a line, with y down.
struct Pen {
    path: PathBuilder,
    /// The origin of the current glyph.
    x: f32,
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.x + x, -y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.x + x, -y);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        self.path.quad_to(self.x + cx, -cy, self.x + x, -y);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.path.cubic_to(self.x + ax, -ay, self.x + bx, -by, self.x + x, -y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
