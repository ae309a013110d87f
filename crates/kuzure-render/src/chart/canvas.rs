//! 2D drawing: rectangles, polylines and text.

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::PathElement;
use skrifa::{FontRef, MetadataProvider};
use tiny_skia::{Color, FillRule, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};

use crate::raster::Image;

/// The smallest size of a canvas, in its own units.
const MIN_SIZE: [f32; 2] = [640.0, 360.0];

/// Horizontal alignment of text to its anchor.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Align {
    Left,
    Centre,
    Right,
}

/// A 2D picture. Its units are the pixels of a 640 × 360 one, whatever its true size, from the top
/// left.
pub struct Canvas {
    pixmap: Pixmap,
    scale: f32,
}

fn solid_paint([red, green, blue]: [u8; 3]) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, 255);
    paint
}

impl Canvas {
    /// The size must have passed [`Options::check`](crate::Options::check).
    pub(super) fn new([width, height]: [u32; 2], background: Option<[u8; 3]>) -> Self {
        let mut pixmap = Pixmap::new(width, height).expect("the size has been checked");
        if let Some([red, green, blue]) = background {
            pixmap.fill(Color::from_rgba8(red, green, blue, 255));
        }
        Self { pixmap, scale: (width as f32 / MIN_SIZE[0]).min(height as f32 / MIN_SIZE[1]) }
    }

    /// The width and height: at least 640 and 360.
    pub fn size(&self) -> [f32; 2] {
        [self.pixmap.width(), self.pixmap.height()].map(|side| side as f32 / self.scale)
    }

    /// Fills a rectangle given as left, top, right and bottom. Edges snap to pixels, so adjacent
    /// rectangles leave no gap, and none is thinner than a pixel.
    pub fn fill(&mut self, edges: [f32; 4], color: [u8; 3]) {
        let [left, top, right, bottom] = edges.map(|edge| (edge * self.scale).round());
        if let Some(rect) = Rect::from_ltrb(left, top, right.max(left + 1.0), bottom.max(top + 1.0))
        {
            let paint = Paint { anti_alias: false, ..solid_paint(color) };
            self.pixmap.fill_rect(rect, &paint, Transform::identity(), None);
        }
    }

    /// Draws a polyline. A point that is not finite leaves a gap.
    pub fn line(&mut self, points: impl IntoIterator<Item = [f32; 2]>, width: f32, color: [u8; 3]) {
        let (mut path, mut joined) = (PathBuilder::new(), false);
        for [x, y] in points {
            let finite = (x + y).is_finite();
            if finite && !joined {
                // A lone point shows as a short dash.
                path.move_to(x - 0.5 * width, y);
            }
            if finite {
                path.line_to(x, y);
            }
            joined = finite;
        }
        let stroke = Stroke { width, line_join: LineJoin::Round, ..Stroke::default() };
        let scale = Transform::from_scale(self.scale, self.scale);
        if let Some(path) = path.finish() {
            self.pixmap.stroke_path(&path, &solid_paint(color), &stroke, scale, None);
        }
    }

    /// Draws a line of text, with `size` units to the em and the baseline at `y`. Returns its
    /// width.
    pub fn text(
        &mut self,
        text: &str,
        [x, y]: [f32; 2],
        align: Align,
        size: f32,
        color: [u8; 3],
    ) -> f32 {
        let font = FontRef::new(dejavu::sans::regular()).expect("the built-in font is sound");
        let (size, location) = (Size::new(size * self.scale), LocationRef::default());
        let (outlines, metrics) = (font.outline_glyphs(), font.glyph_metrics(size, location));
        let (mut path, mut width) = (PathBuilder::new(), 0.0);
        for glyph in text.chars().filter_map(|character| font.charmap().map(character)) {
            let mut elements = Vec::new();
            outlines.get(glyph).map(|outline| outline.draw(size, &mut elements));
            append_glyph(&mut path, &elements, width);
            width += metrics.advance_width(glyph).unwrap_or(0.0);
        }
        let left = x * self.scale - width * 0.5 * align as u8 as f32;
        let transform = Transform::from_translate(left.round(), (y * self.scale).round());
        if let Some(path) = path.finish() {
            self.pixmap.fill_path(&path, &solid_paint(color), FillRule::Winding, transform, None);
        }
        width / self.scale
    }

    pub(super) fn into_image(self) -> Image {
        let pixels = self.pixmap.pixels().iter().map(|pixel| pixel.demultiply());
        pixels.map(|pixel| [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]).collect()
    }
}

/// Adds a glyph's outline at `x`, with y down.
fn append_glyph(path: &mut PathBuilder, outline: &[PathElement], x0: f32) {
    for &element in outline {
        match element {
            PathElement::MoveTo { x, y } => path.move_to(x0 + x, -y),
            PathElement::QuadTo { cx0, cy0, x, y } => path.quad_to(x0 + cx0, -cy0, x0 + x, -y),
            // A TrueType font has no cubic curves.
            PathElement::LineTo { x, y } | PathElement::CurveTo { x, y, .. } => {
                path.line_to(x0 + x, -y);
            }
            PathElement::Close => path.close(),
        }
    }
}
