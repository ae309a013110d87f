use kuzure_core::shape::Shape;
use kuzure_rewind::{Ending, Options, Piece, View, solve};

use crate::targets::{brick, cubes, options};

fn refusal(pieces: &[Piece], options: &Options) -> String {
    solve(pieces, options, &()).unwrap_err().to_string()
}

#[test]
fn a_piece_that_cannot_rest_is_named() {
    let (post, rest) = (brick([0.0; 3], [1.0, 2.0, 1.0]), options(Ending::Rest));
    let floating = brick([0.0, 3.0, 0.0], [1.0; 3]);
    assert!(refusal(&[post.clone(), floating], &rest).starts_with("piece 1 rests on nothing"));
    let overhang = brick([0.0, 2.0, 0.0], [4.0, 1.0, 1.0]);
    assert!(refusal(&[post, overhang], &rest).starts_with("piece 1 falls"));
}

#[test]
fn a_target_that_stands_only_once_it_is_finished_is_refused() {
    let counterweight = Piece { mass: Some(500.0), ..brick([0.0, 3.0, 0.0], [1.0; 3]) };
    let pieces =
        [brick([0.0; 3], [1.0, 2.0, 1.0]), brick([0.0, 2.0, 0.0], [3.0, 1.0, 1.0]), counterweight];
    assert!(refusal(&pieces, &options(Ending::Rest)).contains("falls once 2 of the 3"));
}

#[test]
fn an_overhang_that_the_pieces_below_outweigh_lands() {
    let long = |x, y| brick([x, y, 0.0], [8.0, 1.0, 2.0]);
    solve(&[long(0.0, 0.0), long(2.0, 1.0), long(4.5, 2.0)], &options(Ending::Rest), &()).unwrap();
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let (cube, usual) = (cubes([1; 3], 0.0), options(Ending::Instant));
    let cases = [
        (vec![], usual.clone(), "pieces, not 0"),
        (vec![cube[0].clone(); 2], usual.clone(), "piece 1 overlaps piece 0"),
        (cubes([1; 3], -0.5), usual.clone(), "below the floor"),
        (cubes([1; 3], f32::NAN), usual.clone(), "piece 0 is invalid"),
        (
            vec![Piece::new(Shape::capsule(0.1, 0.1), [0.0, 1.0, 0.0])],
            usual.clone(),
            "has a capsule",
        ),
        (
            vec![Piece::new(Shape::sphere(-0.1), [0.0, 1.0, 0.0])],
            usual.clone(),
            "positive, finite size",
        ),
        (vec![Piece { mass: Some(0.0), ..cube[0].clone() }], usual.clone(), "its mass"),
        (cube.clone(), Options { hold: -1.0, ..usual.clone() }, "`hold`"),
        (cube.clone(), Options { land_at: Some(f32::NAN), ..usual.clone() }, "`land_at`"),
        (cube, Options { view: View::from_planes([]), ..usual }, "no edge of the view"),
    ];
    for (pieces, options, cause) in cases {
        let message = refusal(&pieces, &options);
        assert!(message.contains(cause), "{message}");
    }
}
