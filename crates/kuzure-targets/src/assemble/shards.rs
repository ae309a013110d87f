//! Formations of shards.

use std::f32::consts::FRAC_PI_2;

use kuzure_core::frames::Skin;
use kuzure_core::math::{Aabb, Quat, Vec3};
use kuzure_core::progress::Progress;
use kuzure_core::shape::Shape;
use kuzure_rewind::{Ending, Piece, median};
use web_time::Instant;

use super::formation::Formation;
use super::framing::Orbit;
use super::request::Request;
use super::take::piece_name;
use crate::artwork::Print;
use crate::error::{Error, invalid};
use crate::piece::Group;
use crate::shards::{Cutting, Shard, cut_artwork, cut_mesh};
use crate::tuning::{MAX_SHARDS, SHARD_LIFT, SHARD_WIDTH};

/// How a target was cut into shards.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// Where artwork is seen from. A mesh has none.
    pub orbit: Option<Orbit>,
    /// The milliseconds that it took.
    pub ms: f64,
}

fn budget(pieces: Option<usize>) -> Result<Option<usize>, Error> {
    match pieces {
        Some(pieces) if pieces > MAX_SHARDS => {
            Err(invalid(format!("there may be at most {MAX_SHARDS} shards, not {pieces}")))
        }
        _ => Ok(pieces),
    }
}

impl Request {
    fn cutting(&self, in_courses: bool) -> Result<Cutting, Error> {
        let Self { pieces, seed, inside_color, depth, .. } = *self;
        Ok(Cutting { budget: budget(pieces)?, seed, inside_color, depth, in_courses })
    }
}

impl<'a> Formation<'a> {
    /// Artwork in shards. These cannot stand, so to rest they lie on the floor.
    pub fn of_print(
        print: &Print,
        ending: Ending,
        request: &'a Request,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let (start, is_flat) = (Instant::now(), request.flat || ending == Ending::Rest);
        if is_flat && request.planar {
            return Err(invalid("shards come to rest flat on the floor, so they cannot be planar"));
        }
        let shards = cut_artwork(print, &request.cutting(false)?, progress)?;
        let (angle, orbit) =
            if is_flat { (-FRAC_PI_2, Orbit::FLAT_PRINT) } else { (0.0, Orbit::PRINT) };
        let rotation = Quat::from_rotation_vector(Vec3::unit(0) * angle);
        let cut = Cut { orbit: Some(orbit), ms: 1000.0 * start.elapsed().as_secs_f64() };
        Ok(Self::of_shards(&shards, rotation, cut, ending, request))
    }

    /// A mesh that is one unit across, in shards.
    pub fn of_mesh(
        mesh: &Skin,
        ending: Ending,
        request: &'a Request,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        if request.planar || request.flat {
            return Err(invalid(
                "the shards of a mesh can be neither planar nor flat on the floor",
            ));
        }
        let start = Instant::now();
        let shards = cut_mesh(mesh, &request.cutting(ending == Ending::Rest)?, progress)?;
        let cut = Cut { orbit: None, ms: 1000.0 * start.elapsed().as_secs_f64() };
        Ok(Self::of_shards(&shards, Quat::IDENTITY, cut, ending, request))
    }

    fn of_shards(
        shards: &[Shard],
        rotation: Quat,
        cut: Cut,
        ending: Ending,
        request: &'a Request,
    ) -> Self {
        let pieces = shard_pieces(shards, rotation);
        let (planar, notes) = (request.planar, Vec::new());
        Self {
            request,
            ending,
            pieces,
            cut: Some(cut),
            has_gaps: true,
            planar,
            default_lift: SHARD_LIFT,
            notes,
        }
    }

    /// An error of the solver, with what would work for a mesh that does not stand.
    pub(super) fn advised(&self, error: kuzure_rewind::Error) -> Error {
        use kuzure_rewind::Error::{Piece, Unsolvable};
        let is_mesh = self.cut.is_some_and(|cut| cut.orbit.is_none());
        match error {
            Piece { .. } | Unsolvable(_) if is_mesh && self.ending == Ending::Rest => Unsolvable(
                "the mesh's shards do not stand at every stage; let them meet with --ending instant, \
                 and add --freeze to hold them",
            )
            .into(),
            other => other.into(),
        }
    }
}

/// The shards of a mesh that is one unit across, standing on the floor.
pub fn shatter(
    mesh: &Skin,
    pieces: Option<usize>,
    seed: u64,
    progress: &dyn Progress,
) -> Result<Vec<Piece>, Error> {
    let cutting = Cutting {
        budget: budget(pieces)?,
        seed,
        inside_color: None,
        depth: None,
        in_courses: false,
    };
    Ok(shard_pieces(&cut_mesh(mesh, &cutting, progress)?, Quat::IDENTITY))
}

/// Shards as pieces of a handy size, turned by `rotation`, with the middle of their base at the origin.
fn shard_pieces(shards: &[Shard], rotation: Quat) -> Vec<Piece> {
    let scale =
        SHARD_WIDTH / median(shards.iter().map(|shard| shard.bounds().size().max_element()));
    let all = Aabb::of_points(shards.iter().flat_map(|it| &it.hull).map(|&it| rotation.rotate(it)));
    let base = Vec3 { y: all.min.y, ..all.centre() };
    let piece = |(index, shard): (usize, &Shard)| {
        let centre = shard.bounds().centre();
        let hull = Shape::hull(shard.hull.iter().map(|&it| ((it - centre) * scale).to_array()));
        let mut piece = Piece::new(hull, (rotation.rotate(centre) - base) * scale);
        piece.pose.rotation = rotation;
        let skin = Some(shard.skin.transformed(scale, centre * -scale).into());
        Piece { color: shard.color(), name: piece_name(Group::Artwork, index), skin, ..piece }
    };
    shards.iter().enumerate().map(piece).collect()
}
