//! Lines of text, drawn as a pixel font is: hinted, so that every stroke is whole cells wide.

use resvg::tiny_skia::{FillRule, Mask, PathBuilder, Transform};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::{HintingInstance, OutlinePen, Target};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::error::{Error, unusable};
use crate::picture::{Artwork, Color, Picture};

/// The most characters. Each needs about 20 pieces.
const MAX_CHARACTERS: usize = 1000;

/// Cells to the em: the least that can be read, what reads well, and the most that is drawn.
const ALPHABET: [usize; 3] = [8, 18, 200];
/// The same for kana, kanji and hangul, which have more strokes.
const IDEOGRAPHS: [usize; 3] = [12, 22, 200];
const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// The share of a cell, out of 255, that a stroke must cover.
const INKED: u8 = 104;

/// Centred lines of text in one font and colour.
pub struct Text<'a> {
    font: FontRef<'a>,
    lines: Vec<Vec<GlyphId>>,
    details: [usize; 3],
    color: Color,
}

impl<'a> Text<'a> {
    /// Sets text in a TTF, OTF or TTC font, or else in DejaVu Sans Bold.
    pub fn new(text: &str, font: Option<&'a [u8]>, color: Color) -> Result<Self, Error> {
        let font = FontRef::from_index(font.unwrap_or(dejavu::sans::bold()), 0)
            .map_err(|_| unusable("the font is no TTF or OTF file, or is damaged"))?;
        if text.chars().count() > MAX_CHARACTERS {
            return Err(unusable(format!("the text is over {MAX_CHARACTERS} characters long")));
        }
        let characters = font.charmap();
        let glyph = |character: char| {
            characters.map(if character.is_whitespace() { ' ' } else { character }).ok_or_else(
                || {
                    let (shown, code) = (character.escape_debug(), u32::from(character));
                    unusable(format!(
                        "the font has no glyph for `{shown}` (U+{code:04X}); choose one that has, \
                     with --font"
                    ))
                },
            )
        };
        let lines = text.trim().lines().map(|line| line.trim().chars().map(glyph).collect());
        let lines = lines.collect::<Result<_, _>>()?;
        let details =
            if text.chars().any(|c| c >= FIRST_IDEOGRAPH) { IDEOGRAPHS } else { ALPHABET };
        let set = Self { font, lines, details, color };
        if text.trim().is_empty() {
            return Err(unusable("the text is empty; give at least one letter"));
        }
        if set.draw(details[1])?.size().contains(&0) {
            return Err(unusable("the text is empty in this font: its glyphs have no outlines"));
        }
        Ok(set)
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

        // No sound glyph is many ems large, and a damaged one must not fill the memory.
        let most = 8.0 * hints.size().ppem().unwrap_or(0.0);
        let bounds = path.bounds();
        let sound = bounds.height() <= most && bounds.width() <= most * line.len() as f32;
        let [width, height] = [bounds.width(), bounds.height()].map(|side| (side + 2.0) as u32);
        let mask = sound.then(|| Mask::new(width, height)).flatten();
        let mut mask = mask.ok_or_else(|| damaged("a glyph is far too large"))?;
        let to_corner = Transform::from_translate(-bounds.left().floor(), -bounds.top().floor());
        mask.fill_path(&path, FillRule::Winding, true, to_corner);
        let inked = |x, y| (mask.data()[y * width as usize + x] >= INKED).then_some(self.color);
        Ok(Picture::new([width as usize, height as usize], inked).trimmed())
    }
}

/// The detail of text is its size in cells to the em.
impl Artwork for Text<'_> {
    fn details(&self) -> [usize; 3] {
        self.details
    }

    fn draw(&self, detail: usize) -> Result<Picture, Error> {
        let (outlines, size) = (self.font.outline_glyphs(), Size::new(detail as f32));
        let hints = HintingInstance::new(&outlines, size, LocationRef::default(), Target::Mono)
            .map_err(damaged)?;
        // Lines are stacked by their ink, since every empty row of a wall costs pieces.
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
    unusable(format!("the font is damaged: {cause}"))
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
