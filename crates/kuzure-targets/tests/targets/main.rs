//! What must hold for the pieces of any target.

#[cfg(feature = "unfall")]
mod artwork;
mod bricks;
mod models;
#[cfg(feature = "unfall")]
mod pictures;

use kuzure_core::math::{Aabb, Vec3};
use kuzure_targets::Piece;

fn assert_apart(pieces: &[Piece]) {
    for (index, piece) in pieces.iter().enumerate() {
        let inset = Aabb::from_half_extents(
            piece.bounds.centre(),
            piece.bounds.size() * 0.5 - Vec3::splat(1e-3),
        );
        assert!(!pieces[..index].iter().any(|other| other.bounds.overlaps(&inset)), "{piece:?}");
    }
}

/// Whether each piece's centre lies between the things that it rests on, along x and along z.
fn all_are_supported(pieces: &[Piece]) -> bool {
    pieces.iter().map(|piece| piece.bounds).filter(|it| it.min.y > 0.01).all(|bounds| {
        let base = Aabb {
            min: bounds.min - Vec3::splat(1e-3),
            max: Vec3 { y: bounds.min.y, ..bounds.max },
        };
        let below =
            pieces.iter().map(|it| it.bounds).filter(|it| *it != bounds && it.overlaps(&base));
        let centre = Vec3 { y: bounds.min.y - 0.01, ..bounds.centre() };
        below.fold(Aabb::EMPTY, Aabb::union).contains(&Aabb::from_half_extents(centre, Vec3::ZERO))
    })
}
