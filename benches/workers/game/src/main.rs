//! Plays a script on a model, on one thread, and prints its figures as JSON.
//!
//! Arguments: the model, the seed, the seconds of play, and `play` or `undermine`.

#[cfg_attr(feature = "first-release", path = "first_release.rs")]
mod actions;
mod game;

use std::time::Instant;

use anyhow::{Result, bail};
use serde_json::json;

use game::Game;

/// The frames after the last input, by the end of which all should be asleep.
const QUIET_FRAMES: usize = 600;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [model, seed, seconds, mode] = &arguments[..] else { bail!("expected four arguments") };
    let (mut game, frames) = (Game::new(model, seed.parse()?)?, 60 * seconds.parse::<usize>()?);
    let (mut times, mut rollbacks) = (Vec::new(), Vec::new());
    for frame in 0..frames {
        times.push(game.frame(Some(frame))?);
        if frame % 60 == 30 {
            let start = Instant::now();
            if actions::roll_back(&mut game) {
                rollbacks.push(1e3 * start.elapsed().as_secs_f64());
            }
        }
    }
    if mode == "undermine" {
        println!("{}", json!({ "frames_to_fall": game.undermine(frames)? }));
        return Ok(());
    }
    for _ in 0..QUIET_FRAMES {
        times.push(game.frame(None)?);
    }
    let quiet = times.split_off(frames);
    let at = |mut values: Vec<f64>, fraction: f64| {
        values.sort_by(f64::total_cmp);
        values.get((fraction * (values.len().max(1) - 1) as f64) as usize).copied()
    };
    let figures = json!({
        "median": at(times.clone(), 0.5),
        "p99": at(times.clone(), 0.99),
        "max": at([times, quiet].concat(), 1.0),
        "rollback": at(rollbacks, 0.5),
        "loose": game.loose.len(),
        "removed": game.removed,
        "awake": game.awake(),
        "unaccounted": game.unaccounted(),
    });
    println!("{figures}");
    Ok(())
}
