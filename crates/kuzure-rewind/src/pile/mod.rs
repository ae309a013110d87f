//! The ending `pile`: an ordinary forward pour into a bin, timed to settle when asked.
//!
//! The caller colours the pieces once their final positions are known.

mod bin;
mod emitter;
mod settle;

use kuzure_core::frames::{Actor, FrameSink, Recording};
use kuzure_core::progress::Progress;
use kuzure_rigid::Settings;

use crate::error::Error;
use crate::tuning::{
    FALLBACK_POUR_DURATIONS, GRAVITY, MAX_DROP_HEIGHT, MAX_POUR_DURATION, PILE_CELL_SIZE, PILE_DT,
    PILE_SCALES, PILE_SETTLING_TIME, POUR_ATTEMPTS, POUR_DURATION,
};
use crate::view::Frustum;
pub use bin::Bin;
use emitter::Emitter;
use settle::{Settled, Simulation};

/// What to pour.
pub struct Pour<'a> {
    /// The bin.
    pub bin: Bin,
    /// The number of pieces.
    pub pieces: usize,
    /// The seed of their sizes, rotations and release times.
    pub seed: u64,
    /// Seconds from the first frame to the settled pile, or `None` for a natural pace.
    pub land_at: Option<f32>,
    /// The world's settings. Gravity, ground, solver and sleep are overridden.
    pub settings: &'a Settings,
    /// The camera's frustum, for a cell size in metres.
    pub frustum: &'a dyn Fn(f32) -> Result<Frustum, String>,
    /// Makes an empty recording.
    pub new_recording: fn() -> Recording,
}

/// A pour that has settled in time.
pub struct Pile {
    /// The simulation, with no delay and no colours. The walls come first, then the pieces.
    pub recording: Recording,
    /// The frame of the [replay](Self::replay) from which every piece stays in its place.
    pub formed_frame: usize,
    /// The side of an average piece, in metres.
    pub cell_size: f32,
    /// The factor by which the scene was shrunk to settle in time.
    pub scale: f32,
    /// The frames by which the replay starts late, so that it settles exactly when asked.
    delay: usize,
    /// The frames of the pour that are over before the first.
    missed: usize,
}

impl Pour<'_> {
    /// The seconds that the pour is expected to take.
    pub fn nominal_duration(&self) -> f32 {
        self.land_at.unwrap_or(POUR_DURATION)
    }

    /// Simulates the pour, at smaller scales if it would settle too late.
    pub fn solve(&self, progress: &dyn Progress) -> Result<Pile, Error> {
        let full_size = PILE_CELL_SIZE.min(MAX_DROP_HEIGHT / self.simulation(1.0)?.drop_height()?);
        let mut fastest = None;
        for scale in PILE_SCALES {
            let (cell_size, is_last) = (full_size * scale, Some(&scale) == PILE_SCALES.last());
            let settled = self.fit_duration(&self.simulation(cell_size)?, is_last, progress)?;
            let Some(Settled { recording, frame }) = settled else { continue };
            let formed_frame = self.land_at.map_or(frame, frames);
            let (delay, missed) =
                (formed_frame.saturating_sub(frame), frame.saturating_sub(formed_frame));
            fastest = Some(Pile { recording, formed_frame, cell_size, scale, delay, missed });
            if missed == 0 {
                break;
            }
        }
        fastest.ok_or(Error::Unsolvable("the pile does not settle; try another seed"))
    }

    fn simulation(&self, cell_size: f32) -> Result<Simulation<'_>, Error> {
        let frustum = (self.frustum)(cell_size).map_err(Error::Invalid)?;
        let Self { bin, settings, new_recording, .. } = *self;
        Ok(Simulation { bin, cell_size, frustum, settings, new_recording })
    }

    /// The slowest pour found that settles in time. If there is none at the last scale, gives the
    /// quickest of some pours that do not depend on `land_at`, so that the error names a time that
    /// works.
    fn fit_duration(
        &self,
        simulation: &Simulation,
        is_last_scale: bool,
        progress: &dyn Progress,
    ) -> Result<Option<Settled>, Error> {
        let emitter = Emitter::new(self.bin, self.pieces, simulation.cell_size);
        let min_duration = emitter.min_duration();
        let run = |seconds| simulation.settle(&emitter.releases(seconds, self.seed), progress);
        let Some(due) = self.land_at else { return run(POUR_DURATION.max(min_duration)).map(Some) };
        let falling = 0.5 * (2.0 * simulation.drop_height()? / GRAVITY).sqrt();
        let available = due - falling - PILE_SETTLING_TIME * simulation.cell_size.sqrt();
        let mut seconds = available.min(MAX_POUR_DURATION.max(min_duration));
        for _ in 0..POUR_ATTEMPTS {
            if seconds < min_duration {
                break;
            }
            let settled = run(seconds)?;
            if settled.frame <= frames(due) {
                return Ok(Some(settled));
            }
            let late = settled.frame as f32 * PILE_DT - due;
            seconds -= late.min(0.2 * seconds) + 0.1;
        }
        let mut quickest: Option<Settled> = None;
        for &factor in if is_last_scale { &FALLBACK_POUR_DURATIONS[..] } else { &[] } {
            let settled = run(factor * min_duration)?;
            if settled.frame <= frames(due) {
                return Ok(Some(settled));
            }
            quickest = quickest.into_iter().chain([settled]).min_by_key(|it| it.frame);
        }
        Ok(quickest)
    }
}

impl Pile {
    /// Whether time was so short that the pour has begun before the first frame.
    pub fn opens_in_flight(&self) -> bool {
        self.missed > 0
    }

    /// The seconds before the pour begins.
    pub fn wait(&self) -> f32 {
        self.delay as f32 * PILE_DT
    }

    /// Sends the motion to a sink with other actors, until `hold` seconds after it has settled.
    pub fn replay(
        &self,
        actors: &[Actor],
        hold: f32,
        sink: &mut dyn FrameSink,
    ) -> Result<(), Error> {
        sink.begin(self.recording.header())?;
        let mut spawned = 0;
        for frame in 0..=self.formed_frame + frames(hold) {
            let source = (frame + self.missed).saturating_sub(self.delay);
            let tracks =
                if source < self.recording.frame_count() { self.recording.tracks() } else { &[] };
            for (actor, motion) in tracks.iter().map_while(|track| track.at(source)).enumerate() {
                if actor < spawned {
                    sink.moved(actor, &motion)?;
                } else {
                    sink.spawn(&actors[actor], &motion)?;
                    spawned += 1;
                }
            }
            sink.end_frame()?;
        }
        Ok(())
    }
}

fn frames(seconds: f32) -> usize {
    (seconds / PILE_DT).round() as usize
}
