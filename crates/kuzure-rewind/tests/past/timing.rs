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
fn an_impossible_time_is_refused_with_the_earliest_that_works() {
    for (pieces, ending) in targets() {
        let at =
            |seconds| solve(&pieces, &Options { land_at: Some(seconds), ..options(ending) }, &());
        let Err(Error::TooEarly { earliest, .. }) = at(0.1) else { panic!("{ending:?} landed") };
        assert!(at(earliest).is_ok());
        assert!(matches!(at(earliest - 0.1), Err(Error::TooEarly { .. })));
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
