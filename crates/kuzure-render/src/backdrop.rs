//! What the bodies are seen against.

use crate::tuning::BACKDROP;

/// How the floor is drawn. It collides all the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Floor {
    /// In the colour of the background, so that there is no horizon.
    #[default]
    Seamless,
    /// In a colour of its own, in sRGB.
    Color([u8; 3]),
    /// Not at all, and so with no shadows on it.
    Hidden,
}

/// The background, the floor and their shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backdrop {
    /// Its colour in sRGB, or `None` for pale grey with a grid on the floor.
    pub background: Option<[u8; 3]>,
    /// How the floor is drawn.
    pub floor: Floor,
    /// How dark shadows are, from 0 to 1.
    pub shadow: f32,
}

impl Default for Backdrop {
    fn default() -> Self {
        Self { background: None, floor: Floor::Seamless, shadow: 1.0 }
    }
}

impl Backdrop {
    pub(crate) fn color(&self) -> [u8; 3] {
        self.background.unwrap_or(BACKDROP)
    }

    pub(crate) fn floor_color(&self) -> [u8; 3] {
        match self.floor {
            Floor::Color(color) => color,
            _ => self.color(),
        }
    }

    pub(crate) fn has_grid(&self) -> bool {
        self.background.is_none() && self.floor == Floor::Seamless
    }
}
