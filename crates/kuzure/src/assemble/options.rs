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
const MIN_DEPTH: f32 = 0.002;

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
    pub(super) ending: Option<Ending>,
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
    pub(super) shards: bool,
    pub(super) depth: Option<f32>,
    pub(super) inside_color: Option<[u8; 3]>,
    pub(super) no_filler: bool,
    pub(super) stagger: Option<f32>,
    pub(super) freeze: bool,
    pub(super) drop_out: bool,
    pub(super) settings: Settings,
    pub(super) outputs: Outputs,
}

impl Default for AssembleOptions {
    fn default() -> Self {
        Self {
            ending: None,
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
            shards: false,
            depth: None,
            inside_color: None,
            no_filler: false,
            stagger: None,
            freeze: false,
            drop_out: false,
            settings: Settings::default(),
            outputs: Outputs::default(),
        }
    }
}

impl AssembleOptions {
    /// How the pieces become the target.
    ///
    /// A mesh seldom stands in shards, so its default is [`Ending::Instant`].
    pub fn ending(self, ending: Ending) -> Self {
        Self { ending: Some(ending), ..self }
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

    /// Whether text and images are cut along their outline, and printed on the pieces. A mesh always
    /// is. Shards land at 3 s unless a time is given, and to rest they lie on the floor.
    pub fn shards(self, shards: bool) -> Self {
        Self { shards, ..self }
    }

    /// The thickness of cut artwork, as a share of its height. By default it suits the strokes.
    pub fn depth(self, depth: f32) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// The colour of the cut faces of shards, in sRGB.
    pub fn inside_color(self, inside_color: [u8; 3]) -> Self {
        Self { inside_color: Some(inside_color), ..self }
    }

    /// Whether bricks do without filler and props. A target that needs them to stand is refused.
    pub fn no_filler(self, no_filler: bool) -> Self {
        Self { no_filler, ..self }
    }

    /// With [`Ending::Rest`], 0 lands all that can on the beat, and 1 spreads arrivals over the take.
    pub fn stagger(self, stagger: f32) -> Self {
        Self { stagger: Some(stagger), ..self }
    }

    /// Whether the hold is a still of the formed target.
    pub fn freeze(self, freeze: bool) -> Self {
        Self { freeze, ..self }
    }

    /// Whether the floor goes after the hold, so that the take ends empty and loops.
    pub fn drop_out(self, drop_out: bool) -> Self {
        Self { drop_out, ..self }
    }

    crate::machine::machine_options!();

    /// What to write.
    pub fn outputs(self, outputs: Outputs) -> Self {
        Self { outputs, ..self }
    }

    pub(super) fn request(&self) -> Request {
        let Self { pieces, planar, flat, lift, land_at, hold, seed, .. } = *self;
        let Self { filler_color, prop_color, settings, .. } = self.clone();
        let Self { depth, inside_color, no_filler, stagger, freeze, drop_out, .. } = *self;
        Request {
            depth,
            inside_color,
            no_filler,
            stagger,
            freeze,
            drop_out,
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

    pub(super) fn check(&self, ending: Ending) -> Result<(), JobError> {
        within("pieces", self.pieces, 1, MAX_PIECES)?;
        within("the time to land at", self.land_at, 0.0, MAX_SECONDS)?;
        within("the time to hold", Some(self.hold), 0.0, MAX_SECONDS)?;
        within("the lift", self.lift, 0.0, MAX_LIFT)?;
        within("the depth", self.depth, MIN_DEPTH, 1.0)?;
        within("the stagger", self.stagger, 0.0, 1.0)?;
        if self.stagger.is_some_and(|share| share > 0.0) && ending != Ending::Rest {
            return Err(JobError::new("only the ending `rest` can be staggered"));
        }
        if ending == Ending::Pile && (self.shards || self.drop_out) {
            return Err(JobError::new("a pile cannot be of shards, or drop out"));
        }
        if self.planar && self.flat {
            return Err(JobError::new("a target cannot be both planar and flat on the floor"));
        }
        if self.lift.is_some() && ending != Ending::Instant {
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
