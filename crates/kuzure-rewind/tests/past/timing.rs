use kuzure_rewind::{Ending, Error, Options, Piece, solve};

use crate::targets::{Take, cubes, options, running_bond};

fn targets() -> [(Vec<Piece>, Ending); 3] {
    let (wall, sign) = (cubes([10, 5, 1], 0.0), cubes([10, 5, 1], 6.0));
    [(wall, Ending::Rest), (sign, Ending::Instant), (running_bond(4, 2.0), Ending::Instant)]
}

#[test]
fn the_target_is_formed_at_the_time_asked_for_and_then_held() {
    for (pieces, ending) in targets() {
        for seconds in [4.0, 7.013] {
            let take = Take::new(
                "timed",
                pieces.clone(),
                Options { land_at: Some(seconds), ..options(ending) },
            );
            let formed = take.formed() as f32 * take.recording.header().dt;
            assert!((formed - seconds).abs() < 1e-4, "{}: {formed}", take.name);
            assert!((take.recording.duration() as f32 - seconds - 0.5).abs() < 0.01);
        }
    }
}

#[test]
fn a_take_that_is_too_short_opens_with_pieces_in_flight() {
    for (pieces, ending) in targets() {
        let at =
            |seconds| solve(&pieces, &Options { land_at: Some(seconds), ..options(ending) }, &());
        for (seconds, is_short) in [(0.0, true), (0.1, true), (8.0, false)] {
            let report = *at(seconds).unwrap().report();
            assert!((report.formed_frame as f32 * report.dt - seconds).abs() < 1e-4);
            assert_eq!(report.opens_in_flight, is_short, "{ending:?} at {seconds} s");
        }
    }
}

#[test]
fn the_seed_alone_chooses_the_past() {
    for (pieces, ending) in targets() {
        let frames = |seed| {
            let take = Take::new("seeded", pieces.clone(), Options { seed, ..options(ending) });
            format!("{:?}", take.recording)
        };
        assert!(frames(1) == frames(1));
        assert!(frames(1) != frames(2));
    }
}

#[test]
fn the_progress_callback_can_cancel_every_solver() {
    for (pieces, ending) in targets() {
        let stop = |_: &str, _, _| false;
        assert!(matches!(solve(&pieces, &options(ending), &stop), Err(Error::Cancelled(_))));
    }
}
