//! The one palette of a GIF. With a palette for each frame, colours would flicker.

use std::io;
use std::sync::atomic::{AtomicU8, Ordering};

use crate::raster::Image;
use crate::raster::shaded;
use crate::tuning;
use crate::tuning::{GROUND_SHADES, MIN_PALETTE_DISTANCE, PALETTE_SAMPLE_PIXELS};
use kuzure_core::srgb;

/// The transparent index.
pub const TRANSPARENT_INDEX: u8 = 255;
/// Bits of each channel that index the cache of nearest entries.
const CACHE_BITS: usize = 7;

pub struct Palette {
    colors: Vec<[u8; 3]>,
    /// The nearest entry to each colour, or [`TRANSPARENT_INDEX`] until some thread has needed it.
    nearest: Vec<AtomicU8>,
}

impl Palette {
    /// A palette for some frames, and for the colours of actors that they may have missed.
    pub fn new(images: &[&Image], actors: &[[u8; 3]], floor: Option<[u8; 3]>) -> io::Result<Self> {
        let (backdrop, lit) = (floor.is_some(), srgb::to_linear(floor.unwrap_or_default()));
        let shade = |step: usize| {
            let level = 1.0 - 0.55 * step as f32 / GROUND_SHADES as f32;
            shaded(lit, libm::powf(level, 2.2)).to_array().map(srgb::to_srgb)
        };
        let ground = Self::of((0..GROUND_SHADES).filter(|_| backdrop).map(shade).collect());
        let is_ground =
            |color| backdrop && distance(ground.color(ground.index(color)), color) <= 40;

        let stride =
            (images.iter().map(|image| image.len()).sum::<usize>() / PALETTE_SAMPLE_PIXELS) | 1;
        let pixels = images.iter().flat_map(|image| image.iter().step_by(stride));
        let seen = pixels.filter(|pixel| pixel[3] >= 128).map(|&[r, g, b, _]| [r, g, b]);
        let tones = actors.iter().flat_map(|&color| {
            [1.0, 0.7, 0.4]
                .map(|light| (srgb::to_linear(color) * light).to_array().map(srgb::to_srgb))
        });
        // Dropping the lowest bits leaves the quantiser far fewer colours to sort.
        let coarse = |[r, g, b]: [u8; 3]| [r & !3 | 2, g & !3 | 2, b & !3 | 2, 255];
        let mut sample: Vec<_> =
            seen.filter(|&it| !is_ground(it)).chain(tones).map(coarse).collect();
        sample.push([0, 0, 0, 255]);

        let free_entries = usize::from(TRANSPARENT_INDEX) - ground.colors.len();
        let chosen =
            quantise(&sample, free_entries).map_err(|error| io::Error::other(error.to_string()))?;
        let mut colors = ground.colors;
        for color in chosen {
            if colors.iter().all(|&kept| distance(kept, color) >= MIN_PALETTE_DISTANCE) {
                colors.push(color);
            }
        }
        Ok(Self::of(colors))
    }

    fn of(colors: Vec<[u8; 3]>) -> Self {
        Self {
            colors,
            nearest: (0..1 << (3 * CACHE_BITS)).map(|_| AtomicU8::new(TRANSPARENT_INDEX)).collect(),
        }
    }

    /// All 256 entries, as a GIF stores them.
    pub fn table(&self) -> Vec<u8> {
        (0..=TRANSPARENT_INDEX).flat_map(|index| self.color(index)).collect()
    }

    pub fn color(&self, index: u8) -> [u8; 3] {
        self.colors.get(usize::from(index)).copied().unwrap_or(tuning::BACKDROP)
    }

    /// The entry that is nearest to a colour.
    pub fn index(&self, color: [u8; 3]) -> u8 {
        let cell = color.map(|level| level >> (8 - CACHE_BITS));
        let slot =
            &self.nearest[cell.iter().fold(0, |at, &part| at << CACHE_BITS | usize::from(part))];
        let mut index = slot.load(Ordering::Relaxed);
        if index == TRANSPARENT_INDEX {
            let corner = cell.map(|part| part << (8 - CACHE_BITS));
            let entries = (0..TRANSPARENT_INDEX).zip(&self.colors);
            index = entries.min_by_key(|&(_, &entry)| distance(entry, corner)).map_or(0, |it| it.0);
            slot.store(index, Ordering::Relaxed);
        }
        index
    }
}

/// The squared difference of two colours, weighted roughly as the eye does. One level of grey is 9.
pub fn distance(a: [u8; 3], b: [u8; 3]) -> u32 {
    let square = |channel: usize| u32::from(a[channel].abs_diff(b[channel])).pow(2);
    3 * square(0) + 4 * square(1) + 2 * square(2)
}

fn quantise(sample: &[[u8; 4]], count: usize) -> Result<Vec<[u8; 3]>, quantizr::Error> {
    let mut options = quantizr::Options::default();
    options.set_max_colors(count as i32)?;
    let image = quantizr::Image::new(sample.as_flattened(), sample.len(), 1)?;
    let result = quantizr::QuantizeResult::quantize(&image, &options);
    let palette = result.get_palette();
    let entries = palette.entries.iter().take(palette.count as usize);
    let mut colors: Vec<_> = entries.map(|entry| [entry.r, entry.g, entry.b]).collect();
    colors.sort_unstable();
    Ok(colors)
}
