//! How debris becomes a target.

use std::fmt;
use std::str::FromStr;

use kuzure_files::words;
use kuzure_targets::assemble::Request;

use crate::{JobError, Outputs, Settings};

/// The most pieces that may be asked for.
const MAX_PIECES: usize = 100_000;

/// The longest `land_at` and `hold`, in seconds.
const MAX_SECONDS: f32 = 600.0;

/// The highest `lift`. Above it the target is too small to see.
const MAX_LIFT: f32 = 4.0;

/// How the pieces become the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// They meet for a moment, and then fall by ordinary physics.
    Instant,
    /// They come in, bounce, land as the target and stay.
    #[default]
    Rest,
    /// They are poured into a bin, in the colours that show the target once they have settled.
    Pile,
}

const ENDINGS: [(&str, Ending); 3] =
    [("instant", Ending::Instant), ("rest", Ending::Rest), ("pile", Ending::Pile)];

impl FromStr for Ending {
    type Err = JobError;

    fn from_str(text: &str) -> Result<Self, JobError> {
        let known = ENDINGS.iter().find(|(name, _)| words::same(text, name));
        known.map(|&(_, ending)| ending).ok_or_else(|| {
            let advice = words::advice(text, &ENDINGS.map(|(name, _)| name));
            JobError::new(format!("there is no such ending; {advice}"))
        })
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        ENDINGS.iter().filter(|(_, ending)| ending == self).try_for_each(|(name, _)| f.pad(name))
    }
}

/// How to [`assemble`](crate::assemble) a target. By default the pieces come to rest at their own
/// pace, stay for 2 s, and nothing is written.
#[derive(Clone, Debug)]
#[must_use]
pub struct AssembleOptions {
    pub(super) ending: Ending,
    pub(super) pieces: Option<usize>,
    pub(super) planar: bool,
    pub(super) flat: bool,
    pub(super) lift: Option<f32>,
    pub(super) land_at: Option<f32>,
    pub(super) hold: f32,
    pub(super) seed: u64,
    pub(super) weight: Option<f32>,
    pub(super) face: u32,
    pub(super) fallback_fonts: Vec<Vec<u8>>,
    pub(super) color: [u8; 3],
    pub(super) filler_color: Option<[u8; 3]>,
    pub(super) prop_color: Option<[u8; 3]>,
    pub(super) settings: Settings,
    pub(super) outputs: Outputs,
}

impl Default for AssembleOptions {
    fn default() -> Self {
        Self {
            ending: Ending::default(),
            pieces: None,
            planar: false,
            flat: false,
            lift: None,
            land_at: None,
            hold: 2.0,
            seed: 0,
            weight: None,
            face: 0,
            fallback_fonts: Vec::new(),
            color: [255, 138, 48],
            filler_color: None,
            prop_color: None,
            settings: Settings::default(),
            outputs: Outputs::default(),
        }
    }
}

impl AssembleOptions {
    /// How the pieces become the target.
    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    /// The most pieces, filler and props included. By default it suits the target.
    pub fn pieces(self, pieces: usize) -> Self {
        Self { pieces: Some(pieces), ..self }
    }

    /// Keeps all motion in x and y. Of a model, only the front is left.
    pub fn planar(self, planar: bool) -> Self {
        Self { planar, ..self }
    }

    /// Lays the target on the floor, as a mosaic. Of a model or a scene, only the front is left.
    pub fn flat(self, flat: bool) -> Self {
        Self { flat, ..self }
    }

    /// For [`Ending::Instant`], how far above the floor the pieces meet, as a fraction of the
    /// target's height, or of its depth if it is flat. With 0 they meet on the floor.
    pub fn lift(self, share: f32) -> Self {
        Self { lift: Some(share), ..self }
    }

    /// The time from the empty first frame to the formed target.
    pub fn land_at(self, seconds: f32) -> Self {
        Self { land_at: Some(seconds), ..self }
    }

    /// The time that follows the formed target.
    pub fn hold(self, seconds: f32) -> Self {
        Self { hold: seconds, ..self }
    }

    /// The random seed. Each gives a different motion.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The colour of text, in sRGB.
    pub fn color(self, color: [u8; 3]) -> Self {
        Self { color, ..self }
    }

    /// The weight of text in a variable font, from 1 to 1000. The default is 700, which is bold.
    pub fn weight(self, weight: f32) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// Which face of a TTC font the text is set in, from 0.
    pub fn face(self, face: u32) -> Self {
        Self { face, ..self }
    }

    /// Adds the bytes of a font file for glyphs that the text's own font lacks. It is tried before the
    /// fonts of the system, of which a browser shows none.
    pub fn fallback_font(mut self, font: impl Into<Vec<u8>>) -> Self {
        self.fallback_fonts.push(font.into());
        self
    }

    /// The colour of filler, in sRGB. By default it is dark or light, against the artwork.
    pub fn filler_color(self, color: [u8; 3]) -> Self {
        Self { filler_color: Some(color), ..self }
    }

    /// The colour of props, in sRGB.
    pub fn prop_color(self, color: [u8; 3]) -> Self {
        Self { prop_color: Some(color), ..self }
    }

    crate::machine::machine_options!();

    /// What to write.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    pub(super) fn request(&self) -> Request {
        let Self { pieces, planar, flat, lift, land_at, hold, seed, .. } = *self;
        let Self { filler_color, prop_color, settings, .. } = self.clone();
        Request {
            pieces,
            planar,
            flat,
            lift,
            land_at,
            hold,
            seed,
            filler_color,
            prop_color,
            settings,
        }
    }

    pub(super) fn check(&self) -> Result<(), JobError> {
        within("pieces", self.pieces, 1, MAX_PIECES)?;
        within("the time to land at", self.land_at, 0.0, MAX_SECONDS)?;
        within("the time to hold", Some(self.hold), 0.0, MAX_SECONDS)?;
        within("the lift", self.lift, 0.0, MAX_LIFT)?;
        if self.planar && self.flat {
            return Err(JobError::new("a target cannot be both planar and flat on the floor"));
        }
        if self.lift.is_some() && self.ending != Ending::Instant {
            return Err(JobError::new("only the ending `instant` can have a lift"));
        }
        Ok(())
    }
}

fn within<T>(name: &str, value: Option<T>, min: T, max: T) -> Result<(), JobError>
where
    T: PartialOrd + fmt::Display,
{
    match value {
        Some(value) if !(min <= value && value <= max) => {
            Err(JobError::new(format!("{name} must be from {min} to {max}, not {value}")))
        }
        _ => Ok(()),
    }
}
