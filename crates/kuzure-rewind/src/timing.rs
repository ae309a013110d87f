//! Fits a past to the time asked for, by scaling the scene.

use crate::options::{Ending, Options};
use crate::scene::{Past, ScaledScene, median};
use crate::tuning::{
    FRAME, HURRIED_SCALE, MAX_ANGLE_PER_FRAME, MAX_SPEED, MAX_SPIN, MAX_SUBFRAMES, MAX_TIME_SCALE,
    OFF_SCREEN_TIME, SHARD_SPIN_FACTOR, SHARD_STATES, STEP,
};

/// The extremes of a past, in the units of the scaled scene.
pub(crate) struct Peaks {
    pub duration: f64,
    pub speed: f32,
    /// The median of the pieces' peak spins.
    pub spin: f32,
    /// The highest spin of all.
    max_spin: f32,
    has_impact_chains: bool,
}

/// How a past is played.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// Seconds on screen per second of the scaled scene. Lengths grow by its square.
    pub time_scale: f64,
    /// Seconds between frames.
    pub dt: f64,
    pub formed_frame: usize,
    /// Whether the past is longer than the frames before the target is formed.
    pub opens_in_flight: bool,
}

impl Peaks {
    pub fn of(past: &Past) -> Self {
        let mut speed = 0.0_f32;
        for (path, &end) in past.paths.iter().zip(&past.ends) {
            let untils = path.keyframes().iter().skip(1).map(|key| key.time).chain([end]);
            for (key, until) in path.keyframes().iter().zip(untils) {
                speed = speed.max(key.velocity.length()).max(key.velocity_at(until).length());
            }
        }
        let spins =
            past.paths.iter().map(|path| path.keyframes().iter().map(|key| key.spin.length()));
        let spins: Vec<f32> = spins.map(|spins| spins.fold(0.0, f32::max)).collect();
        let max_spin = spins.iter().copied().fold(0.0, f32::max);
        Self {
            duration: past.duration(),
            speed,
            spin: median(spins.into_iter()),
            max_spin,
            has_impact_chains: past.has_impact_chains,
        }
    }

    /// The least and the greatest time scale that keep spin and speed within their limits. Where
    /// they conflict, the limit on speed wins.
    fn time_scale_range(&self, scene: &ScaledScene) -> (f64, f64) {
        let max_spin = MAX_SPIN * if scene.has_hulls() { SHARD_SPIN_FACTOR } else { 1.0 };
        let max = f64::from(MAX_SPEED / self.speed);
        // A frame must not outlast the time that a piece is known to be out of sight.
        let shortest = 1.1 * FRAME / f64::from(OFF_SCREEN_TIME);
        (f64::from(self.spin / max_spin).min(max).max(shortest), max.max(shortest))
    }
}

impl Timing {
    pub fn fit(scene: &ScaledScene, peaks: &Peaks, options: &Options) -> Self {
        let whole = Self::in_whole_frames(scene, peaks, options);
        let Self { time_scale, dt, formed_frame, .. } = whole;
        // Players interpolate between frames, which is wrong if a piece turns far from one to the
        // next, or starts and stops between two.
        let turn = f64::from(peaks.max_spin) * dt / time_scale;
        let max = match options.ending {
            Ending::Passing => 1,
            _ if scene.has_hulls() => {
                (SHARD_STATES / scene.bodies.len()).clamp(MAX_SUBFRAMES, 3 * MAX_SUBFRAMES)
            }
            _ => MAX_SUBFRAMES,
        };
        let needed = if peaks.has_impact_chains {
            dt / time_scale / f64::from(STEP)
        } else {
            turn / MAX_ANGLE_PER_FRAME
        };
        let subframes = (needed.ceil() as usize).clamp(1, max);
        Self { dt: dt / subframes as f64, formed_frame: formed_frame * subframes, ..whole }
    }

    fn in_whole_frames(scene: &ScaledScene, peaks: &Peaks, options: &Options) -> Self {
        let unscaled = f64::from(scene.size).sqrt();
        let (min, max) = if options.ending == Ending::Passing {
            (unscaled, unscaled)
        } else {
            peaks.time_scale_range(scene)
        };
        let frames = |time_scale: f64| (peaks.duration * time_scale / FRAME) as usize + 2;
        let Some(asked) = options.land_at else {
            let time_scale = unscaled.clamp(min, max);
            return Self {
                time_scale,
                dt: FRAME,
                formed_frame: frames(time_scale),
                opens_in_flight: false,
            };
        };

        let exact = f64::from(asked) / FRAME;
        let formed_frame = exact.round() as usize;
        let on_a_frame = (exact - exact.round()).abs() < 1e-3;
        let dt =
            if on_a_frame || formed_frame == 0 { FRAME } else { f64::from(asked) / exact.round() };
        if formed_frame < frames(min) {
            // Little is gained by hurrying a past whose start is cut off anyway.
            return Self {
                time_scale: unscaled.clamp(min, max.min(HURRIED_SCALE * min)),
                dt,
                formed_frame,
                opens_in_flight: true,
            };
        }
        let time_scale = (formed_frame as f64 - 0.5) * dt / peaks.duration;
        Self {
            time_scale: time_scale.min(max).min(MAX_TIME_SCALE.max(unscaled)),
            dt,
            formed_frame,
            opens_in_flight: false,
        }
    }

    /// The solver's time at a frame, up to the formed one.
    pub fn time_of(&self, frame: usize) -> f64 {
        (self.formed_frame - frame) as f64 * self.dt / self.time_scale
    }

    /// The first frame of a piece whose path ends at `end`.
    pub fn first_frame(&self, end: f64) -> usize {
        self.formed_frame.saturating_sub((end * self.time_scale / self.dt) as usize)
    }
}
