//! SVG.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::fontdb::Family;
use resvg::usvg::{
    Font, FontData, FontFamily, FontKey, FontResolver, FontdbResolver, ImageHrefResolver, Options,
    Resolvers, ShapeRendering, TextRendering, Tree, roxmltree,
};

use super::bitmap::check_size;
use super::css;
use super::fonts::{INSTALLED, is_installed};
use super::print::Print;
use crate::error::{Error, invalid};
use crate::tuning::MAX_SVG_NOTES;

pub(super) fn is_markup(bytes: &[u8]) -> bool {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).trim_ascii_start().starts_with(b"<")
}

/// Gives the renderer the fonts and the images that an SVG draws, and notes those that it cannot.
struct Resources {
    fonts: FontdbResolver,
    notes: Mutex<BTreeSet<String>>,
}

impl Resources {
    fn note(&self, note: String) {
        self.notes.lock().into_iter().for_each(|mut notes| _ = notes.insert(note.clone()));
    }

    /// A linked file is never opened, since the SVG may be a stranger's.
    fn images(&self) -> ImageHrefResolver<'_> {
        let decode = ImageHrefResolver::default_data_resolver();
        ImageHrefResolver {
            resolve_data: Box::new(move |kind, data, options, resolvers| {
                let is_too_large = imagesize::blob_size(&data)
                    .is_ok_and(|it| check_size([it.width, it.height]).is_err());
                (!is_too_large).then(|| decode(kind, data, options, resolvers)).flatten().or_else(
                    || {
                        self.note(
                            "an image in the SVG is too large or cannot be read, and is left out"
                                .into(),
                        );
                        None
                    },
                )
            }),
            resolve_string: Box::new(|link, _, _| {
                self.note(format!(
                    "the SVG links to the image `{link}`, which is left out; embed it"
                ));
                None
            }),
        }
    }
}

impl FontResolver for Resources {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        if let Some(FontFamily::Named(name)) = font.families().first()
            && !is_installed(&INSTALLED, Family::Name(name))
        {
            self.note(format!("the SVG's font `{name}` is not installed, so another stands in"));
        }
        self.fonts.select_font(font)
    }

    fn select_fallback(&self, character: char, font: &Font, used: &[FontKey]) -> Option<FontKey> {
        self.fonts.select_fallback(character, font, used).or_else(|| {
            self.note(format!("no installed font has the SVG's `{}`", character.escape_debug()));
            None
        })
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        self.fonts.load(key)
    }
}

fn damaged(error: impl std::error::Error) -> Error {
    invalid(format!("cannot read the SVG: {error}"))
}

fn parse(text: &str) -> Result<roxmltree::Document<'_>, Error> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    roxmltree::Document::parse_with_options(text, options).map_err(damaged)
}

fn tree(bytes: &[u8], notes: &mut Vec<String>) -> Result<Tree, Error> {
    let text = css::plain(&parse(&String::from_utf8_lossy(bytes))?, notes);
    let document = parse(&text)?;
    let is_unswitched =
        |node: roxmltree::Node| node.parent().is_some_and(|it| !it.has_tag_name("switch"));
    if document.descendants().any(|node| node.has_tag_name("foreignObject") && is_unswitched(node))
    {
        notes.push("the HTML in the SVG's `foreignObject` is left out".into());
    }
    // Smooth edges would blend colours that the artwork does not have.
    let options = Options {
        shape_rendering: ShapeRendering::CrispEdges,
        text_rendering: TextRendering::OptimizeSpeed,
        font_family: "serif".into(),
        font_size: 16.0,
        ..Options::default()
    };
    let resources = Resources {
        fonts: FontdbResolver::new(|| Arc::clone(&INSTALLED)),
        notes: Mutex::default(),
    };
    let resolvers = Resolvers { image_href: resources.images(), font: &resources };
    let tree = Tree::from_xmltree(&document, &options, &resolvers).map_err(damaged)?;
    notes.extend(resources.notes.lock().iter().flat_map(|notes| notes.iter().cloned()));
    notes.truncate(MAX_SVG_NOTES);
    Ok(tree)
}

pub(super) fn read(bytes: &[u8], side: f32, notes: &mut Vec<String>) -> Result<Print, Error> {
    let tree = tree(bytes, notes)?;
    let page = tree.size();
    let scale = side / page.width().max(page.height());
    let [width, height] = [page.width(), page.height()].map(|side| (side * scale).round().max(1.0));
    let mut pixmap =
        Pixmap::new(width as u32, height as u32).ok_or_else(|| invalid("the SVG has no size"))?;
    let fit = Transform::from_scale(width / page.width(), height / page.height());
    resvg::render(&tree, fit, &mut pixmap.as_mut());
    Ok(Print::new([width as usize, height as usize], |x, y| {
        let pixel = pixmap.pixels()[y * width as usize + x].demultiply();
        [pixel.red(), pixel.green(), pixel.blue(), pixel.alpha()]
    }))
}
