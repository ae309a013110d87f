//! Fits a past to the clock, by the scale of the scene.

use crate::error::Error;
use crate::model::{Model, Past, median};
use crate::options::{Ending, Options};
use crate::tuning::{FRAME, GRACE, MAX_SPEED, MAX_SPIN, MOST_SPLITS, SLOWEST, STEP, TURN_A_FRAME};

/// The extremes of a past, in the model's units.
pub(crate) struct Peaks {
    pub duration: f64,
    pub speed: f32,
    /// The median of the pieces' peak spins.
    pub spin: f32,
    /// The highest spin of all.
    whirl: f32,
    rattles: bool,
}

/// How a past is played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// Seconds on screen for one of the model's. Lengths grow by its square.
    pub stretch: f64,
    /// Seconds between frames.
    pub dt: f64,
    pub formed_frame: usize,
}

impl Peaks {
    pub fn of(past: &Past) -> Self {
        let mut speed = 0.0_f32;
        for (path, &end) in past.paths.iter().zip(&past.ends) {
            let untils = path.keys().iter().skip(1).map(|key| key.time).chain([end]);
            for (key, until) in path.keys().iter().zip(untils) {
                speed = speed.max(key.velocity.length()).max(key.velocity_at(until).length());
            }
        }
        let spins = past.paths.iter().map(|path| path.keys().iter().map(|key| key.spin.length()));
        let spins: Vec<f32> = spins.map(|spins| spins.fold(0.0, f32::max)).collect();
        let whirl = spins.iter().copied().fold(0.0, f32::max);
        Self {
            duration: past.duration(),
            speed,
            spin: median(spins.into_iter()),
            whirl,
            rattles: past.rattles,
        }
    }

    /// The least and the most stretch that keep spin and speed within their limits. Where they
    /// conflict, speed has its way.
    fn stretches(&self) -> (f64, f64) {
        let most = f64::from(MAX_SPEED / self.speed);
        // A frame must not outlast the time that a piece is known to be out of sight.
        let shortest = 1.1 * FRAME / f64::from(GRACE);
        (f64::from(self.spin / MAX_SPIN).min(most).max(shortest), most.max(shortest))
    }
}

impl Timing {
    pub fn fit(model: &Model, peaks: &Peaks, options: &Options) -> Result<Self, Error> {
        let Self { stretch, dt, formed_frame } = Self::in_whole_frames(model, peaks, options)?;
        // Players blend between frames, which misleads if a piece turns far from one to the next,
        // or darts and stops between two.
        let turn = f64::from(peaks.whirl) * dt / stretch;
        let most = if options.ending == Ending::Passing { 1 } else { MOST_SPLITS };
        let needed =
            if peaks.rattles { dt / stretch / f64::from(STEP) } else { turn / TURN_A_FRAME };
        let splits = (needed.ceil() as usize).clamp(1, most);
        Ok(Self { stretch, dt: dt / splits as f64, formed_frame: formed_frame * splits })
    }

    fn in_whole_frames(model: &Model, peaks: &Peaks, options: &Options) -> Result<Self, Error> {
        let given = f64::from(model.size).sqrt();
        let (least, most) =
            if options.ending == Ending::Passing { (given, given) } else { peaks.stretches() };
        let frames = |stretch: f64| (peaks.duration * stretch / FRAME) as usize + 2;
        let Some(asked) = options.land_at else {
            let stretch = given.clamp(least, most);
            return Ok(Self { stretch, dt: FRAME, formed_frame: frames(stretch) });
        };

        let exact = f64::from(asked) / FRAME;
        let formed_frame = exact.round() as usize;
        if formed_frame < frames(least) {
            return Err(Error::too_early(asked, frames(least)));
        }
        let on_a_frame = (exact - exact.round()).abs() < 1e-3;
        let dt = if on_a_frame { FRAME } else { f64::from(asked) / exact.round() };
        let stretch = (formed_frame as f64 - 0.5) * dt / peaks.duration;
        Ok(Self { stretch: stretch.min(most).min(SLOWEST.max(given)), dt, formed_frame })
    }

    /// The model's time in a frame up to the formed one.
    pub fn time_of(&self, frame: usize) -> f64 {
        (self.formed_frame - frame) as f64 * self.dt / self.stretch
    }

    /// The first frame of a piece whose path ends at `end`.
    pub fn first_frame(&self, end: f64) -> usize {
        self.formed_frame - (end * self.stretch / self.dt) as usize
    }
}
