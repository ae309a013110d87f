//! The fonts of a text: the chosen one, the built-in one, and those of the system.

use std::sync::{Arc, LazyLock};

use resvg::usvg::fontdb::{Database, Family, Query, Source, Style};
use skrifa::instance::Location;
use skrifa::{FontRef, MetadataProvider, Tag};

use crate::error::{Error, invalid};
use crate::tuning::DEFAULT_WEIGHT;

const BUILT_IN: &str = "DejaVu Sans";
const WEIGHT: Tag = Tag::new(b"wght");

/// The built-in font and the system's. They are looked for only when one is first needed.
pub(super) static INSTALLED: LazyLock<Arc<Database>> = LazyLock::new(|| {
    let mut fonts = Database::new();
    fonts.load_font_source(Source::Binary(Arc::new(dejavu::sans::bold())));
    fonts.load_system_fonts();
    // An SVG falls back to its serif font, so there has to be one.
    if !is_installed(&fonts, Family::Serif) {
        fonts.set_serif_family(BUILT_IN);
    }
    if !is_installed(&fonts, Family::SansSerif) {
        fonts.set_sans_serif_family(BUILT_IN);
    }
    Arc::new(fonts)
});

pub(super) fn is_installed(fonts: &Database, family: Family) -> bool {
    fonts.query(&Query { families: &[family], ..Query::default() }).is_some()
}

/// The font to set a text in.
#[derive(Clone, Copy, Debug, Default)]
pub struct FontChoice<'a> {
    /// A TTF, OTF, TTC or WOFF file, in place of DejaVu Sans Bold.
    pub file: Option<&'a [u8]>,
    /// Font files for the glyphs that it lacks, before those of the system.
    pub fallbacks: &'a [Vec<u8>],
    /// Which face of a TTC file, from 0.
    pub face: u32,
    /// The weight of a variable font.
    pub weight: Option<f32>,
}

/// One face of a font file, at one weight.
pub(super) struct Face {
    bytes: Arc<Vec<u8>>,
    index: u32,
    weight: f32,
    pub shaper: harfrust::Font,
}

impl Face {
    pub fn new(bytes: &[u8], index: u32, weight: Option<f32>) -> Option<Self> {
        let bytes = match bytes.first_chunk()? {
            b"wOFF" => wuff::decompress_woff1(bytes).ok()?,
            b"wOF2" => wuff::decompress_woff2(bytes).ok()?,
            _ => bytes.to_vec(),
        };
        FontRef::from_index(&bytes, index).ok()?;
        let (bytes, weight) = (Arc::new(bytes), weight.unwrap_or(DEFAULT_WEIGHT));
        let shared: Arc<dyn AsRef<[u8]> + Send + Sync> = bytes.clone();
        let font = harfrust::Font::new(shared, index)?;
        let shaper = font.instance_builder().variations([(WEIGHT, weight)]).build();
        Some(Self { bytes, index, weight, shaper })
    }

    /// The chosen face. A note says so if it lacks the chosen weight.
    pub fn chosen(choice: FontChoice, notes: &mut Vec<String>) -> Result<Self, Error> {
        let FontChoice { file, face: index, weight, .. } = choice;
        let bytes = file.unwrap_or(dejavu::sans::bold());
        if let Some(weight) = weight.filter(|weight| !(1.0..=1000.0).contains(weight)) {
            return Err(invalid(format!("the weight must be from 1 to 1000, not {weight}")));
        }
        let face = Self::new(bytes, index, weight).ok_or_else(|| {
            invalid(match FontRef::fonts(bytes).map_while(Result::ok).take(1000).count() as u32 {
                count if (1..=index).contains(&count) => {
                    format!("the font has no face {index}; its faces are 0 to {}", count - 1)
                }
                _ => "the font is no TTF, OTF or WOFF file, or is damaged".into(),
            })
        })?;
        let range = face.font().axes().get_by_tag(WEIGHT).map(|it| it.min_value()..=it.max_value());
        match (weight, range) {
            (Some(_), None) => {
                notes.push("the font is not variable, so it keeps its weight".into())
            }
            (Some(weight), Some(range)) if !range.contains(&weight) => {
                notes.push(format!(
                    "the font's weights go only from {} to {}",
                    range.start(),
                    range.end()
                ));
            }
            _ => {}
        }
        Ok(face)
    }

    /// An installed face that has a character, and its name: upright, and as near to the weight as any.
    pub fn installed_with(character: char, weight: Option<f32>) -> Option<(Self, String)> {
        let mut faces: Vec<_> = INSTALLED.faces().collect();
        faces.sort_by_key(|face| {
            let miss = face.weight.0.abs_diff(weight.unwrap_or(DEFAULT_WEIGHT) as u16);
            (
                face.style != Style::Normal,
                miss,
                !matches!(face.source, Source::Binary(_)),
                &face.post_script_name,
            )
        });
        faces.into_iter().find_map(|face| {
            let load = |bytes: &[u8], index| {
                let is_usable = has_outline(&FontRef::from_index(bytes, index).ok()?, character);
                is_usable.then(|| Self::new(bytes, index, weight))?
            };
            Some((INSTALLED.with_face_data(face.id, load)??, face.families.first()?.0.clone()))
        })
    }

    pub fn font(&self) -> FontRef<'_> {
        FontRef::from_index(&self.bytes, self.index).expect("it was read when the face was made")
    }

    pub fn location(&self) -> Location {
        self.font().axes().location([(WEIGHT, self.weight)])
    }

    pub fn has(&self, character: char) -> bool {
        self.font().charmap().map(character).is_some()
    }
}

/// A colour font has glyphs, but no outlines of its own for them.
fn has_outline(font: &FontRef, character: char) -> bool {
    font.charmap().map(character).is_some_and(|glyph| {
        font.outline_glyphs().get(glyph).is_some() && font.color_glyphs().get(glyph).is_none()
    })
}
