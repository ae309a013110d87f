//! Each ending of un-fall, and the clock.

use kuzure::{AssembleOptions, Clock, ClockStyle, Ending, Target, assemble};

use crate::models::{building, model};
use crate::recorded::{Machine, assert_recorded};

fn assert_unfall(name: &str, target: &Target, options: AssembleOptions) {
    assert_recorded(name, Machine::all(), |machine, checksum| {
        let options = options.clone().simd(machine.simd).threads(machine.threads);
        let report = assemble(target, &options, &()).unwrap();
        let animation = &report.animation;
        checksum.integers([report.formed_frame, report.frames].map(|count| count as u64));
        for frame in 0..animation.frame_count() {
            let poses = (0..animation.body_count()).filter_map(|body| animation.pose(frame, body));
            for (position, rotation) in poses {
                checksum.numbers(position.into_iter().chain(rotation));
            }
        }
    });
}

fn options(ending: Ending, pieces: usize) -> AssembleOptions {
    AssembleOptions::default().ending(ending).pieces(pieces).hold(0.2).seed(1)
}

#[test]
fn word() {
    let word = Target::text("Hi");
    assert_unfall("unfall-word-instant", &word, options(Ending::Instant, 60));
    assert_unfall("unfall-word-rest", &word, options(Ending::Rest, 60));
}

/// 280 pieces are enough for the forward simulation to use threads.
#[test]
fn word_in_a_pile() {
    assert_unfall("unfall-word-pile", &Target::text("Hi"), options(Ending::Pile, 280));
}

#[test]
fn voxel_model() {
    let target = Target::try_from(model(building([5, 8, 5]))).unwrap();
    assert_unfall("unfall-model-instant", &target, options(Ending::Instant, 60));
    assert_unfall("unfall-model-rest", &target, options(Ending::Rest, 60));
    assert_unfall("unfall-model-pile", &target, options(Ending::Pile, 120));
}

/// `Clock` has no choice of SIMD path or threads.
#[test]
fn clock() {
    for (name, style) in [("clock", ClockStyle::Toss), ("clock-floor", ClockStyle::Floor)] {
        assert_recorded(name, ["the default machine"], |_, checksum| {
            let mut clock = Clock::with_style(style, 16.0 / 9.0, 1).unwrap();
            for frame in 0..30 {
                for bar in clock.bars(35_998.0 + 0.1 * f64::from(frame)).unwrap() {
                    checksum.numbers(bar.position.into_iter().chain(bar.rotation));
                }
            }
        });
    }
}
