//! Interleaved, repeated timing.

use anyhow::{Context, Result};
use bench_harness::{Length, Outcome, Pose, Scene};

use crate::engine::{Engine, Entrant};
use crate::worker::Worker;

/// One worker's result over all rounds.
pub struct Timing {
    /// The median over rounds of the mean time of a step, in ms.
    pub step_ms: f64,
    /// The gap between the slowest and the fastest round, as a share of the median.
    pub spread: f64,
    /// The median of processor time over wall time: how many cores were at work.
    pub cores: f64,
    /// The share of the last round's time that only one thread could use, if the engine tells.
    pub serial_share: Option<f64>,
    /// The bytes that the last round took.
    pub memory: Option<f64>,
    /// The final poses of the last round.
    pub poses: Vec<Pose>,
}

/// Runs each worker once a round, so that a slow spell of the machine falls on all alike.
pub fn interleave(
    workers: &[Worker],
    name: &str,
    scene: &Scene,
    length: Length,
    rounds: u32,
) -> Result<Vec<Timing>> {
    let mut outcomes: Vec<Vec<_>> = workers.iter().map(|_| Vec::new()).collect();
    for round in 1..=rounds {
        for turn in 0..workers.len() {
            // Whoever runs first may find a cooler processor, so the order rotates.
            let index = (turn + round as usize) % workers.len();
            let Worker { entrant, threads, .. } = &workers[index];
            let outcome = workers[index].run(scene, length).with_context(|| name.to_owned())?;
            eprintln!(
                "{name}, round {round}/{rounds}: {} {:.4} ms, {:.2} of {threads} cores busy",
                entrant.name,
                outcome.step_ms,
                outcome.cpu_ms / outcome.step_ms,
            );
            outcomes[index].push(outcome);
        }
    }
    let mut timings = Vec::new();
    for mut runs in outcomes {
        let mut times: Vec<_> = runs.iter().map(|run| run.step_ms).collect();
        let mut cores: Vec<_> = runs.iter().map(|run| run.cpu_ms / run.step_ms).collect();
        let Outcome { step_ms, serial_ms, memory, poses, .. } =
            runs.pop().context("there were no rounds")?;
        let serial_share = serial_ms.map(|serial_ms| serial_ms / step_ms);
        let step_ms = sort_for_median(&mut times);
        let spread = (times[times.len() - 1] - times[0]) / step_ms;
        timings.push(Timing {
            step_ms,
            spread,
            cores: sort_for_median(&mut cores),
            serial_share,
            memory,
            poses,
        });
    }
    Ok(timings)
}

/// How many times as fast as the faster peer the first entrant is, if it is Kuzure and a peer ran.
pub fn ratio(entrants: &[Entrant], timings: &[Timing]) -> Option<f64> {
    let peers = entrants.iter().zip(timings).filter(|(it, _)| it.engine != Engine::Kuzure);
    let fastest = peers.map(|(_, timing)| timing.step_ms).reduce(f64::min)?;
    (entrants[0].engine == Engine::Kuzure).then(|| fastest / timings[0].step_ms)
}

pub fn sort_for_median(values: &mut [f64]) -> f64 {
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ratio_of(times: &[(Engine, f64)]) -> Option<f64> {
        let entry = |&(engine, step_ms)| {
            let entrant = Entrant { name: String::new(), engine, tuning: Default::default() };
            (
                entrant,
                Timing {
                    step_ms,
                    spread: 0.0,
                    cores: 1.0,
                    serial_share: None,
                    memory: None,
                    poses: Vec::new(),
                },
            )
        };
        let (entrants, timings): (Vec<_>, Vec<_>) = times.iter().map(entry).unzip();
        ratio(&entrants, &timings)
    }

    #[test]
    fn the_ratio_is_against_the_faster_peer_and_needs_both_sides() {
        use Engine::{Box3d, Kuzure, Rapier};
        assert_eq!(
            ratio_of(&[(Kuzure, 2.0), (Kuzure, 1.0), (Rapier, 9.0), (Box3d, 6.0)]),
            Some(3.0)
        );
        assert_eq!(ratio_of(&[(Rapier, 9.0), (Box3d, 6.0)]), None);
        assert_eq!(ratio_of(&[(Kuzure, 2.0)]), None);
    }

    #[test]
    fn the_median_ignores_an_outlier() {
        assert_eq!(sort_for_median(&mut [90.0, 1.0, 2.0]), 2.0);
        assert_eq!(sort_for_median(&mut [90.0, 1.0, 2.0, 3.0]), 2.5);
    }
}
