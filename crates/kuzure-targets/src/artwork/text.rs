//! Lines of text, rasterised with hinting so that every stroke is a whole number of cells wide.

use resvg::tiny_skia::{FillRule, Mask, PathBuilder, Transform};
use skrifa::MetadataProvider;
use skrifa::instance::Size;
use skrifa::outline::{HintingInstance, OutlinePen, Target};

use super::fonts::{Face, FontChoice};
use super::picture::{Artwork, DetailLevels, Picture, is_inked};
use super::print::Print;
use super::shaping::{Glyph, Shaper};
use crate::error::{Error, invalid};
use crate::piece::Color;
use crate::tuning::{
    ALPHABET_SIZES, IDEOGRAPH_SIZES, LINE_PITCH, MAX_CHARACTERS, MIN_GLYPH_COVERAGE, MIN_PRINT_EM,
    PRINT_RESOLUTION,
};

/// The size at which outlines are taken from a font, before they are scaled.
const EM: f32 = 1024.0;

const FIRST_IDEOGRAPH: char = '\u{2e80}';

/// Centred lines of text in one font and colour.
pub struct Text {
    shaper: Shaper,
    lines: Vec<Vec<Glyph>>,
    detail_levels: DetailLevels,
    color: Color,
}

impl Text {
    /// Sets text in a font. Where that lacks a glyph, an installed font stands in.
    pub fn new(text: &str, font: FontChoice, color: Color) -> Result<Self, Error> {
        let mut shaper = Shaper::new(font)?;
        if text.chars().count() > MAX_CHARACTERS {
            return Err(invalid(format!("the text is over {MAX_CHARACTERS} characters long")));
        }
        let lines = text.trim().lines().map(|line| shaper.shape_line(line.trim()));
        let lines = lines.collect::<Result<_, _>>()?;
        let [min, preferred, max] = if text.chars().any(|c| c >= FIRST_IDEOGRAPH) {
            IDEOGRAPH_SIZES
        } else {
            ALPHABET_SIZES
        };
        let detail_levels = DetailLevels { min, preferred, max };
        let typeset = Self { shaper, lines, detail_levels, color };
        if text.trim().is_empty() {
            return Err(invalid("the text is empty; give at least one letter"));
        }
        if typeset.draw(preferred)?.size().contains(&0) {
            return Err(invalid("the text is empty in this font: its glyphs have no outlines"));
        }
        Ok(typeset)
    }

    /// Where it is not set as it was asked to be.
    pub fn notes(&self) -> &[String] {
        &self.shaper.notes
    }

    fn draw_line(
        &self,
        line: &[Glyph],
        hints: &[HintingInstance],
        em: f32,
    ) -> Result<Picture, Error> {
        let (mut pen, mut x) = (Pen { path: PathBuilder::new(), origin: [0.0; 2] }, 0.0);
        for &Glyph { face, id, advance, offset } in line {
            let (font, hints) = (self.shaper.faces[face].font(), &hints[face]);
            pen.origin = [x + (offset[0] * em).round(), (offset[1] * em).round()];
            let drawn = font.outline_glyphs().get(id).map(|outline| outline.draw(hints, &mut pen));
            let hinted = drawn.transpose().map_err(damaged)?.and_then(|it| it.advance_width);
            let plain =
                font.glyph_metrics(hints.size(), hints.location()).advance_width(id).unwrap_or(0.0);
            // Only whole cells of kerning count, since less could fuse two letters.
            let kerning = (advance * em - plain).trunc();
            x += if advance == 0.0 { 0.0 } else { hinted.unwrap_or(plain).round() + kerning };
        }
        let Some(path) = pen.path.finish() else { return Ok(Picture::new([0; 2], |_, _| None)) };

        // No valid glyph is many ems large, and a damaged one must not exhaust memory.
        let max_size = 8.0 * em;
        let bounds = path.bounds();
        let is_plausible = bounds.height() <= max_size
            && bounds.width() <= max_size * line.len().min(MAX_CHARACTERS) as f32;
        let [width, height] = [bounds.width(), bounds.height()].map(|side| (side + 2.0) as u32);
        let mask = is_plausible.then(|| Mask::new(width, height)).flatten();
        let mut mask = mask.ok_or_else(|| damaged("a glyph is far too large"))?;
        let to_corner = Transform::from_translate(-bounds.left().floor(), -bounds.top().floor());
        mask.fill_path(&path, FillRule::Winding, true, to_corner);
        let size = [width as usize, height as usize];
        let coverage: Vec<_> = mask.data().iter().map(|&it| f32::from(it) / 255.0).collect();
        let inked =
            |x, y| is_inked(&coverage, size[0], [x, y], MIN_GLYPH_COVERAGE).then_some(self.color);
        Ok(Picture::new(size, inked).trimmed())
    }
}

/// The level of detail of text is its size in cells per em.
impl Text {
    /// The text as its font draws it, with centred lines and no empty margin.
    pub fn print(&self) -> Result<Print, Error> {
        let mut pen = Pen { path: PathBuilder::new(), origin: [0.0; 2] };
        for (row, line) in self.lines.iter().enumerate() {
            let mut x = -0.5 * line.iter().map(|glyph| glyph.advance).sum::<f32>();
            for &Glyph { face, id, advance, offset } in line {
                let face = &self.shaper.faces[face];
                pen.origin = [x + offset[0], offset[1] - LINE_PITCH * row as f32].map(|it| it * EM);
                let (location, outline) = (face.location(), face.font().outline_glyphs().get(id));
                let drawn = outline.map(|it| it.draw((Size::new(EM), &location), &mut pen));
                drawn.transpose().map_err(damaged)?;
                x += advance;
            }
        }
        let blank = || invalid("the text has nothing to draw");
        let path = pen.path.finish().ok_or_else(blank)?;
        let bounds = path.compute_tight_bounds().ok_or_else(blank)?;
        let sides = [bounds.width(), bounds.height()];
        let scale = (PRINT_RESOLUTION / sides[0].max(sides[1])).max(MIN_PRINT_EM / EM);
        let scale = scale.min(2.0 * PRINT_RESOLUTION / (sides[0] * sides[1]).sqrt());
        let [width, height] = sides.map(|side| (side * scale).ceil() as u32);
        let mut mask = Mask::new(width, height).ok_or_else(blank)?;
        let to_corner = Transform::from_translate(-bounds.left(), -bounds.top());
        mask.fill_path(&path, FillRule::Winding, true, to_corner.post_scale(scale, scale));
        let [r, g, b] = self.color;
        let pixels = mask.data().iter().map(|&alpha| [r, g, b, alpha]).collect();
        Ok(Print { size: [width as usize, height as usize], pixels })
    }
}

impl Artwork for Text {
    fn detail_levels(&self) -> DetailLevels {
        self.detail_levels
    }

    fn draw(&self, detail: usize) -> Result<Picture, Error> {
        let hint = |face: &Face| {
            let (outlines, size) = (face.font().outline_glyphs(), Size::new(detail as f32));
            HintingInstance::new(&outlines, size, &face.location(), Target::Mono).map_err(damaged)
        };
        let hints = self.shaper.faces.iter().map(hint).collect::<Result<Vec<_>, _>>()?;
        // Lines are stacked by their bounding boxes, since every empty row of a wall costs pieces.
        let (mut placed, mut width, mut height) = (Vec::new(), 0, 0);
        for line in &self.lines {
            let picture = self.draw_line(line, &hints, detail as f32)?;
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
    /// The origin of the current glyph, with y up.
    origin: [f32; 2],
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> (f32, f32) {
        (self.origin[0] + x, -self.origin[1] - y)
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (x, y) = self.place(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, cx: f32, cy: f32, x: f32, y: f32) {
        let ((cx, cy), (x, y)) = (self.place(cx, cy), self.place(x, y));
        self.path.quad_to(cx, cy, x, y);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        let ((ax, ay), (bx, by), (x, y)) =
            (self.place(ax, ay), self.place(bx, by), self.place(x, y));
        self.path.cubic_to(ax, ay, bx, by, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}
