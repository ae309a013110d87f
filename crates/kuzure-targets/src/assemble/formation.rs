//! The target's pieces in metres and in their final poses, and the un-fall that ends in them.

use kuzure_core::math::Aabb;
use kuzure_core::progress::Progress;
use kuzure_core::shape::{self, Shape};
use kuzure_rewind::{Ending, Options, Piece, median};
use kuzure_voxel::Grid;
use web_time::Instant;

use super::framing::{Framing, Orbit};
use super::request::{Context, Request, check_recording_size};
use super::shards::Cut;
use super::take::{OPENS_IN_FLIGHT, Take, piece_name};
use crate::artwork::{Arrangement, Artwork, default_budget, flattened, tile};
use crate::bricks::{loose_model, standing_model};
use crate::error::{Error, invalid};
use crate::piece::Group;
use crate::tuning::{
    ARTWORK_LIFT, FLYING_MODEL_PIECES, MAX_THIN_RATIO, MODEL_LIFT, PIECE_THICKNESS,
    RESTING_MODEL_PIECES, SHARD_LANDING, SHARD_STAGGER,
};

const NEEDS_FILLER: &str = "the target cannot stand without filler or props; lay it on the floor with --flat, or let it meet with --ending instant";

/// The formed target.
pub struct Formation<'a> {
    pub(super) request: &'a Request,
    pub(super) ending: Ending,
    pub(super) pieces: Vec<Piece>,
    /// What the pieces are cut from, if they are shards.
    pub(super) cut: Option<Cut>,
    /// Whether neighbours already have gaps between them.
    pub(super) has_gaps: bool,
    pub(super) planar: bool,
    /// The default lift, over the longest side.
    pub(super) default_lift: f32,
    pub(super) notes: Vec<String>,
}

/// The dynamic bodies of a scene.
pub struct SceneBodies {
    /// The scene's name, for notes.
    pub name: String,
    /// The bodies.
    pub pieces: Vec<Piece>,
    /// How many static and kinematic bodies the scene also has.
    pub omitted: usize,
    /// Whether the scene is planar.
    pub planar: bool,
    /// Whether the scene has a floor at y = 0.
    pub has_ground: bool,
}

impl<'a> Formation<'a> {
    /// Flat artwork, as tiles.
    pub fn of_artwork(
        artwork: &dyn Artwork,
        ending: Ending,
        request: &'a Request,
    ) -> Result<Self, Error> {
        let arrangement = match (ending == Ending::Rest, request.flat) {
            (true, false) if request.no_filler => return Err(invalid(NEEDS_FILLER)),
            (true, false) => Arrangement::Wall,
            (true, true) => Arrangement::Mosaic,
            (false, false) if request.planar || request.lift == Some(0.0) => Arrangement::Columns,
            (false, false) => Arrangement::Floating,
            (false, true) => Arrangement::Flat,
        };
        let budget = request.pieces.map_or_else(|| default_budget(artwork, arrangement), Ok)?;
        let mut tiles = tile(artwork, arrangement, budget)?;
        tiles.retain(|tile| !request.no_filler || tile.group == Group::Artwork);
        Ok(Self::of_boxes(&tiles, ARTWORK_LIFT, ending, request))
    }

    /// A voxel model, as bricks.
    pub fn of_model(
        grid: &Grid,
        ending: Ending,
        request: &'a Request,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let front = request.planar.then(|| flattened(grid));
        let grid = front.as_ref().unwrap_or(grid);
        let bricks = if ending == Ending::Rest {
            standing_model(grid, request.pieces.unwrap_or(RESTING_MODEL_PIECES), progress)?
        } else {
            loose_model(grid, request.pieces.unwrap_or(FLYING_MODEL_PIECES), progress)?
        };
        if request.no_filler && bricks.iter().any(|brick| brick.group != Group::Artwork) {
            return Err(invalid(NEEDS_FILLER));
        }
        Ok(Self::of_boxes(&bricks, MODEL_LIFT, ending, request))
    }

    /// The bodies of a scene. They are moved onto the floor if they stood on something else.
    pub fn of_scene(
        scene: SceneBodies,
        ending: Ending,
        request: &'a Request,
    ) -> Result<Self, Error> {
        let SceneBodies { name, pieces, omitted, planar, has_ground } = scene;
        if let Some(budget) = request.pieces.filter(|&budget| budget < pieces.len()) {
            return Err(Error::TooFew { budget, minimum: pieces.len() });
        }
        let (planar, mut notes) = (request.planar || planar, Vec::new());
        if omitted > 0 {
            notes.push(format!("only dynamic bodies land, so {omitted} of {name} are left out"));
        }
        let mut formation = Self {
            request,
            ending,
            pieces,
            cut: None,
            has_gaps: false,
            planar,
            default_lift: 0.0,
            notes,
        };
        let lowest = formation.bounds().min.y;
        let had_other_floor = omitted > 0 || !has_ground;
        if had_other_floor && (lowest < 0.0 || lowest > 0.0 && ending == Ending::Rest) {
            formation.raise(-lowest);
            formation.notes.push(format!("{name} is moved by {} m, onto the floor", lowest.abs()));
        }
        Ok(formation)
    }

    /// Scales boxes from cells to metres.
    fn of_boxes(
        boxes: &[crate::Piece],
        default_lift: f32,
        ending: Ending,
        request: &'a Request,
    ) -> Self {
        let thickness = median(boxes.iter().map(|piece| piece.bounds.size().min_element()));
        let scale = PIECE_THICKNESS / thickness.round().max(1.0);
        let pieces = boxes.iter().enumerate().map(|(index, piece)| {
            let shape = Shape::cuboid(piece.bounds.size() * (0.5 * scale));
            let (color, name) =
                (request.color(piece.group, piece.color), piece_name(piece.group, index));
            Piece { color, name, ..Piece::new(shape, piece.bounds.centre() * scale) }
        });
        let (pieces, planar) = (pieces.collect(), request.planar);
        Self {
            request,
            ending,
            pieces,
            cut: None,
            has_gaps: true,
            planar,
            default_lift,
            notes: Vec::new(),
        }
    }

    /// Solves for a past that ends in the formation, and records it.
    pub fn unfall(mut self, context: &Context) -> Result<Take, Error> {
        let request = self.request;
        if self.ending == Ending::Instant {
            let size = self.bounds().size();
            let height = if request.flat { size.z } else { size.y };
            self.raise(
                request.lift.map_or(self.default_lift * size.max_element(), |lift| lift * height),
            );
        }
        let framing = self.framing();
        let frustum = (context.frustum)(&framing, 1.0).map_err(Error::Invalid)?;
        let defaults = Options::new(self.ending, frustum.into());
        let options = Options {
            planar: self.planar,
            seed: request.seed,
            land_at: request.land_at.or(self.cut.map(|_| SHARD_LANDING)),
            stagger: request.stagger.or(self.cut.map(|_| SHARD_STAGGER)),
            freeze: request.freeze,
            drop_out: request.drop_out,
            hold: request.hold,
            clearance: if self.has_gaps { 0.0 } else { defaults.clearance },
            forward: request.settings.clone(),
            ..defaults
        };
        check_recording_size(self.pieces.len(), request.hold)?;

        let start = Instant::now();
        let history = kuzure_rewind::solve(&self.pieces, &options, context.progress);
        let history = history.map_err(|error| self.advised(error))?;
        let solve_ms = 1000.0 * start.elapsed().as_secs_f64() + self.cut.map_or(0.0, |cut| cut.ms);
        let mut recording = (context.new_recording)();
        history.play(&mut recording, context.progress)?;
        recording.reorder(history.order());
        let report = history.report();
        self.notes.extend(report.opens_in_flight.then(|| OPENS_IN_FLIGHT.into()));
        Ok(Take {
            recording,
            framing,
            camera_scale: report.scale,
            formed_frame: report.formed_frame,
            scale: report.scale,
            solve_ms,
            bent_share: report.adjusted_impacts as f32 / report.impacts.max(1) as f32,
            notes: self.notes,
        })
    }

    fn framing(&self) -> Framing {
        let bounds = self.bounds();
        let orbit = match bounds.size() {
            _ if self.request.flat => Orbit::FLOOR,
            _ if self.planar => Orbit::PLANAR,
            size if size.z <= MAX_THIN_RATIO * size.max_element() => Orbit::THIN,
            _ => Orbit::DEEP,
        };
        Framing::new(bounds, self.cut.and_then(|cut| cut.orbit).unwrap_or(orbit), self.planar)
    }

    fn bounds(&self) -> Aabb {
        let each = self.pieces.iter().map(|piece| shape::bounds(&piece.shape, &piece.pose));
        each.fold(Aabb::EMPTY, Aabb::union)
    }

    fn raise(&mut self, metres: f32) {
        self.pieces.iter_mut().for_each(|piece| piece.pose.position.y += metres);
    }
}
