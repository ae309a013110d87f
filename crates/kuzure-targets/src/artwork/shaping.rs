//! Turns characters into glyphs, from left to right: with kerning, joining, marks and right-to-left runs.

use std::ops::Range;

use harfrust::{Buffer, Direction, ShapeOptions, ShaperFont};
use skrifa::GlyphId;
use unicode_bidi::ParagraphBidiInfo;
use unicode_script::{Script, UnicodeScript};

use super::fonts::{Face, FontChoice};
use crate::error::{Error, invalid};

/// A glyph in a line. Its lengths are in ems.
pub(super) struct Glyph {
    /// An index of [`Shaper::faces`].
    pub face: usize,
    pub id: GlyphId,
    pub advance: f32,
    /// From the pen, with y up.
    pub offset: [f32; 2],
}

/// Characters of one script, in one face.
struct Run {
    range: Range<usize>,
    face: usize,
    script: Option<Script>,
}

pub(super) struct Shaper {
    /// The chosen face, and then those that stand in where it lacks a glyph.
    pub faces: Vec<Face>,
    pub notes: Vec<String>,
    weight: Option<f32>,
}

impl Shaper {
    pub fn new(choice: FontChoice) -> Result<Self, Error> {
        let mut notes = Vec::new();
        let mut faces = vec![Face::chosen(choice, &mut notes)?];
        for (index, file) in choice.fallbacks.iter().enumerate() {
            let damaged = || {
                invalid(format!("fallback font {index} is no TTF, OTF or WOFF file, or is damaged"))
            };
            faces.push(Face::new(file, 0, choice.weight).ok_or_else(damaged)?);
        }
        Ok(Self { faces, notes, weight: choice.weight })
    }

    pub fn shape_line(&mut self, line: &str) -> Result<Vec<Glyph>, Error> {
        let line: String =
            line.chars().map(|it| if it.is_whitespace() { ' ' } else { it }).collect();
        let mut glyphs = Vec::new();
        if line.is_empty() {
            return Ok(glyphs);
        }
        let (levels, ranges) = ParagraphBidiInfo::new(&line, None).visual_runs(0..line.len());
        for range in ranges {
            let (is_reversed, text) = (levels[range.start].is_rtl(), &line[range]);
            let mut runs = self.runs(text)?;
            if is_reversed {
                runs.reverse();
            }
            for Run { range, face, .. } in runs {
                glyphs.extend(self.shape_run(&text[range], face, is_reversed)?);
            }
        }
        Ok(glyphs)
    }

    /// Marks, joiners and spaces stay with what they follow.
    fn runs(&mut self, text: &str) -> Result<Vec<Run>, Error> {
        let mut runs: Vec<Run> = Vec::new();
        for (start, character) in text.char_indices() {
            let (end, script) = (start + character.len_utf8(), character.script());
            let face = match runs.last() {
                Some(last) if script == Script::Inherited => last.face,
                Some(last) if character == ' ' && self.faces[last.face].has(' ') => last.face,
                _ => self.face_with(character)?,
            };
            let script =
                Some(script).filter(|it| !matches!(it, Script::Common | Script::Inherited));
            match runs.last_mut() {
                Some(last)
                    if last.face == face && last.script.zip(script).is_none_or(|(a, b)| a == b) =>
                {
                    (last.range.end, last.script) = (end, last.script.or(script));
                }
                _ => runs.push(Run { range: start..end, face, script }),
            }
        }
        Ok(runs)
    }

    fn face_with(&mut self, character: char) -> Result<usize, Error> {
        if let Some(index) = self.faces.iter().position(|face| face.has(character)) {
            return Ok(index);
        }
        // Shaping hides some characters that no font need have, and builds others from parts.
        let Err(lack) = self.shape_run(character.encode_utf8(&mut [0; 4]), 0, false) else {
            return Ok(0);
        };
        let (face, name) = Face::installed_with(character, self.weight).ok_or(lack)?;
        self.notes
            .push(format!("the font lacks `{}`, so {name} stands in", character.escape_debug()));
        self.faces.push(face);
        Ok(self.faces.len() - 1)
    }

    fn shape_run(&self, text: &str, face: usize, is_reversed: bool) -> Result<Vec<Glyph>, Error> {
        let (font, mut buffer) = (&self.faces[face].shaper, Buffer::new());
        buffer.push_str(text);
        buffer.set_direction(if is_reversed {
            Direction::RightToLeft
        } else {
            Direction::LeftToRight
        });
        buffer.guess_segment_properties();
        harfrust::shape(&ShaperFont::new(font), &mut buffer, ShapeOptions::new())
            .map_err(|error| invalid(format!("the font is damaged: {error}")))?;
        if let Some(missing) = buffer.glyph_infos().iter().find(|glyph| glyph.glyph_id == 0) {
            let mut cluster = text.get(missing.cluster as usize..).unwrap_or(text).chars();
            return Err(no_glyph(
                cluster.find(|&it| !self.faces[face].has(it)).unwrap_or_default(),
            ));
        }
        let ems = |units: i32| units as f32 / f32::from(font.units_per_em().max(1));
        let placed = buffer.glyph_infos().iter().zip(buffer.glyph_positions());
        Ok(Vec::from_iter(placed.map(|(glyph, place)| Glyph {
            face,
            id: GlyphId::new(glyph.glyph_id),
            advance: ems(place.x_advance),
            offset: [place.x_offset, place.y_offset].map(ems),
        })))
    }
}

fn no_glyph(character: char) -> Error {
    let (shown, code) = (character.escape_debug(), u32::from(character));
    invalid(format!("the font has no glyph for `{shown}` (U+{code:04X}); choose a font that has"))
}
