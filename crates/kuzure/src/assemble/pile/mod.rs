//! The ending `pile`: an ordinary forward pour, which is coloured once it is known to have settled.

mod bin;
mod paint;
mod rain;
mod settle;

use kuzure_core::progress::Progress;
use kuzure_render::Options as Look;
use kuzure_targets::{Artwork, Error};
use web_time::Instant;

use super::stage::{self, Angle};
use super::target::failure;
use super::{AssembleOptions, Take, check_length};
use crate::JobError;
use bin::Bin;
use rain::Rain;
use settle::{DT, GRAVITY, Pour, Settled};

/// The least and the most pieces by default, unless the artwork needs more to show.
const PIECES: [usize; 2] = [1200, 2000];

/// Pieces lie at random, so they show as much as this share of their number would in rows.
const EFFICIENCY: f32 = 0.8;

/// Metres along a piece. Smaller ones spin so fast that they strobe.
const CELL: f32 = 0.4;

/// The highest drop in metres, which ends at about 24 m/s.
const HIGHEST: f32 = 24.0;

/// The smaller scales that are tried in turn when time is short.
const SCALES: [f32; 3] = [1.0, 0.6, 0.35];

/// Seconds of pouring at a natural pace.
const POURING: f32 = 3.0;

/// About the seconds in which a pile of 1 m pieces settles after the last one lands.
const SETTLING: f32 = 1.6;

/// The pours that are tried at one scale, each shorter than the last.
const TRIES: usize = 3;

/// The lengths of the last pours to be tried, in shortest pours. A late slide may spoil any one.
const HURRIED: [f32; 3] = [1.2, 1.1, 1.0];

pub(super) fn pour(
    artwork: &dyn Artwork,
    options: &AssembleOptions,
    look: &Look,
    progress: &dyn Progress,
) -> Result<Take, JobError> {
    let (pieces, bin) = fill(artwork, options).map_err(failure)?;
    check_length(pieces, options.land_at.unwrap_or(POURING))?;
    let look =
        stage::framing(look, bin.outside(), if bin.flat { Angle::FLOOR } else { Angle::BIN })?;
    let at_size = |cell| {
        let view = stage::view(&stage::scaled(&look, cell), bin.planar)?;
        Ok::<_, JobError>(Pour { bin, cell, view, settings: &options.settings })
    };
    let usual = CELL.min(HIGHEST / at_size(1.0)?.height()?);

    let start = Instant::now();
    let mut earliest = 0;
    let due = options.land_at.map(|seconds| (seconds / DT).round() as usize);
    for scale in SCALES {
        let (cell, last_chance) = (usual * scale, Some(&scale) == SCALES.last());
        let settled = pace(&at_size(cell)?, pieces, options, last_chance, progress)?;
        let Some(Settled { recording, formed_frame: own }) = settled else { continue };
        let formed_frame = due.unwrap_or(own);
        if own > formed_frame {
            earliest = own;
            continue;
        }
        let solve_ms = 1000.0 * start.elapsed().as_secs_f64();
        let [_, ample, most] = artwork.details();
        let picture = artwork.draw(most.min(4 * ample)).map_err(failure)?;
        let actors = paint::actors(&recording, bin, cell, &picture, options);
        let frames = formed_frame + 1 + (options.hold / DT).round() as usize;
        let recording = paint::replay(&recording, &actors, formed_frame - own, frames)
            .map_err(JobError::new)?;
        let (look, notes) = (stage::scaled(&look, cell), Vec::new());
        return Ok(Take { recording, look, formed_frame, scale, solve_ms, bent_share: 0.0, notes });
    }
    // A tenth of a second is a whole number of frames, and easy to type.
    let (asked, earliest) = (options.land_at.unwrap_or(0.0), earliest.div_ceil(6) as f32 / 10.0);
    Err(JobError::new(kuzure_rewind::Error::TooEarly { asked, earliest }))
}

/// The number of pieces, and the bin that they fill.
fn fill(artwork: &dyn Artwork, options: &AssembleOptions) -> Result<(usize, Bin), Error> {
    let size = |detail| {
        let picture = artwork.draw(detail)?;
        let border = if picture.has_gaps() { 2.0 * paint::BORDER } else { 0.0 };
        Ok::<_, Error>(picture.size().map(|side| (side as f32 + border).max(4.0)))
    };
    let needs =
        |[width, height]: [f32; 2]| Bin::pieces_for(width * height / EFFICIENCY, options.flat);
    let [least, ample, _] = artwork.details();
    let (coarse, fine) = (size(least)?, size(ample)?);
    let least = needs(coarse);
    let budget = options.pieces.unwrap_or(needs(fine).clamp(PIECES[0], PIECES[1]).max(2 * least));
    if budget < least {
        return Err(Error::TooFew { budget, least });
    }
    let proportions = if budget < needs(fine) / 2 { coarse } else { fine };
    Ok((budget, Bin::new(budget, proportions, options.flat, options.planar)))
}

/// The slowest pour found that settles in time. If there is none, the `last_chance` gives the
/// quickest of some pours that do not depend on the time, so that a refusal names one that works.
fn pace(
    pour: &Pour,
    pieces: usize,
    options: &AssembleOptions,
    last_chance: bool,
    progress: &dyn Progress,
) -> Result<Option<Settled>, JobError> {
    let rain = Rain::new(pour.bin, pieces, pour.cell);
    let run = |seconds| pour.settle(&rain.drops(seconds, options.seed), progress);
    let Some(due) = options.land_at else { return run(POURING.max(rain.shortest())).map(Some) };
    let in_time = |settled: &Settled| settled.formed_frame <= (due / DT).round() as usize;
    let falling = 0.5 * (2.0 * pour.height()? / GRAVITY).sqrt();
    let mut seconds = due - falling - SETTLING * pour.cell.sqrt();
    for _ in 0..TRIES {
        if seconds < rain.shortest() {
            break;
        }
        let settled = run(seconds)?;
        if in_time(&settled) {
            return Ok(Some(settled));
        }
        let late = settled.formed_frame as f32 * DT - due;
        seconds -= late.min(0.2 * seconds) + 0.1;
    }
    let mut quickest: Option<Settled> = None;
    for &length in if last_chance { &HURRIED[..] } else { &[] } {
        let settled = run(length * rain.shortest())?;
        if in_time(&settled) {
            return Ok(Some(settled));
        }
        quickest = quickest.into_iter().chain([settled]).min_by_key(|it| it.formed_frame);
    }
    Ok(quickest)
}
