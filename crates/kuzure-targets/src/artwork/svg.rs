//! SVG.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Options, Resolvers, ShapeRendering, Tree, roxmltree};

use super::picture::{Picture, if_opaque};
use crate::error::{Error, invalid};
use crate::tuning::SVG_RESOLUTION;

/// What is not drawn, since it would depend on the fonts and files of one computer.
const UNSUPPORTED_TAGS: [(&str, &str); 3] = [
    ("text", "the SVG has live text; convert it to outlines, or export a PNG"),
    ("image", "the SVG holds or links to another image; export it as a PNG"),
    ("feImage", "the SVG has a filter that takes an image; export it as a PNG"),
];

pub(super) fn is_markup(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start().starts_with(b"<")
}

pub(super) fn read(bytes: &[u8]) -> Result<Picture, Error> {
    let damaged = |error: &dyn std::error::Error| invalid(format!("cannot read the SVG: {error}"));
    let text = String::from_utf8_lossy(bytes);
    let parsing = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document =
        roxmltree::Document::parse_with_options(&text, parsing).map_err(|error| damaged(&error))?;
    for (tag, cause) in UNSUPPORTED_TAGS {
        if document.descendants().any(|node| node.tag_name().name() == tag) {
            return Err(invalid(cause));
        }
    }
    // Smooth edges would blend colours that the artwork does not have.
    let options = Options { shape_rendering: ShapeRendering::CrispEdges, ..Options::default() };
    let tree = Tree::from_xmltree(&document, &options, &Resolvers::default())
        .map_err(|error| damaged(&error))?;

    let page = tree.size();
    let scale = SVG_RESOLUTION / page.width().max(page.height());
    let [width, height] = [page.width(), page.height()].map(|side| (side * scale).round().max(1.0));
    let mut pixmap =
        Pixmap::new(width as u32, height as u32).ok_or_else(|| invalid("the SVG has no size"))?;
    let fit = Transform::from_scale(width / page.width(), height / page.height());
    resvg::render(&tree, fit, &mut pixmap.as_mut());
    Ok(Picture::new([width as usize, height as usize], |x, y| {
        let pixel = pixmap.pixel(x as u32, y as u32)?.demultiply();
        if_opaque([pixel.red(), pixel.green(), pixel.blue()], pixel.alpha())
    }))
}
