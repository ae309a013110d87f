//! The scene at a standard size, which is what the solvers work on.
//!
//! Rigid motion under gravity has no size of its own: lengths times s and times times √s give the
//! same motion. So one set of constants serves pieces of any size.

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_rigid::Body;

use crate::error::{Error, refuse, require};
use crate::flight::{Path, State};
use crate::grid::Grid;
use crate::options::{Ending, Options, Piece};
use crate::proximity::{UP, separation};
use crate::solid::{Scales, Solid, resized, thickness};
use crate::tuning::{GRACE, GRAVITY, MAX_EXTENT, MAX_LENGTH, MAX_PIECES, OVERLAP, SKIN, THICKNESS};
use crate::view::View;

pub(crate) struct Model {
    pub solids: Vec<Solid>,
    /// The pose of each centre of mass in the target.
    pub places: Vec<Pose>,
    pub bounds: Aabb,
    pub view: View,
    pub planar: bool,
    pub has_floor: bool,
    /// The caller's metres for one of the model's.
    pub size: f32,
    /// The energy in J/kg that lifts any piece out of the view.
    pub escape: f32,
    /// The overlap in metres that is no collision: a hair more than any in the target.
    pub slack: f32,
    /// The side of a grid's cell, in metres.
    pub cell: f32,
}

/// What a solver found.
pub(crate) struct Past {
    pub paths: Vec<Path>,
    /// The time at which each piece has left the view, and its path ends.
    pub ends: Vec<f64>,
    pub impacts: usize,
    /// Impacts at which the solver bent the material or the support.
    pub bent: usize,
    /// Whether pieces pass blows along, starting and stopping within a frame.
    pub rattles: bool,
}

impl Model {
    pub fn new(pieces: &[Piece], options: &Options) -> Result<Self, Error> {
        require((1..=MAX_PIECES).contains(&pieces.len()), || {
            format!("there must be from 1 to {MAX_PIECES} pieces, not {}", pieces.len())
        })?;
        require(options.view.is_valid(), || "the view's planes must be finite".into())?;
        let (mut scales, mut masses) = (Scales::new()?, Vec::new());
        for (index, piece) in pieces.iter().enumerate() {
            let body = Body::new(piece.shape.clone()).at(piece.pose.position);
            let body = piece.mass.into_iter().fold(body.rotated(piece.pose.rotation), Body::mass);
            let invalid = |error| refuse(index, format!("is invalid: {error}"));
            masses.push(scales.mass(body).map_err(invalid)?);
        }
        if options.ending == Ending::Instant {
            // In a crowd the light pieces would be flung about by the heavy ones.
            let usual = median(masses.iter().copied());
            let unweighed = masses.iter_mut().zip(pieces).filter(|(_, piece)| piece.mass.is_none());
            unweighed.for_each(|(mass, _)| *mass = usual);
        }
        let size = median(pieces.iter().map(|piece| thickness(&piece.shape))) / THICKNESS;

        let mut model = Self {
            solids: Vec::new(),
            places: Vec::new(),
            bounds: Aabb::EMPTY,
            view: options.view.scaled(1.0 / size),
            planar: options.planar,
            has_floor: options.ending != Ending::Passing,
            size,
            escape: 0.0,
            slack: SKIN,
            cell: 0.0,
        };
        for (index, (piece, mass)) in pieces.iter().zip(masses).enumerate() {
            let rotation = Quat::from_unnormalised(piece.pose.rotation.into());
            let rotation = rotation.unwrap_or(Quat::IDENTITY);
            let shave = 0.5 * options.clearance * (thickness(&piece.shape) / size).min(THICKNESS);
            let up = (options.ending == Ending::Rest).then(|| rotation.inverse().rotate(UP));
            let shape = resized(&piece.shape, 1.0 / size, shave, up);
            let solid = scales.solid(shape, mass / (size * size * size), rotation, options.planar);
            let solid = solid.map_err(|_| refuse(index, "is too unlike the others in size"))?;
            let position = piece.pose.position * (1.0 / size) + rotation.rotate(solid.centre);
            model.add(solid, Pose { position, rotation })?;
        }
        let radii = || model.solids.iter().map(|solid| solid.radius);
        model.cell = (4.0 * median(radii())).max(0.25 * radii().fold(0.0, f32::max));
        model.slack = model.slack.max(model.overlap()? + SKIN);
        Ok(model)
    }

    fn add(&mut self, solid: Solid, place: Pose) -> Result<(), Error> {
        let (index, bounds) = (self.solids.len(), solid.bounds(place));
        let ceiling = self.view.ceiling(place.position, solid.radius);
        let check = |holds, problem: &str| if holds { Ok(()) } else { Err(refuse(index, problem)) };
        check(
            2.0 * solid.radius < MAX_LENGTH * THICKNESS,
            "is hundreds of times as long as the others are thick; cut it up",
        )?;
        check(
            place.position.length() < MAX_EXTENT * THICKNESS,
            "is thousands of thicknesses from the origin; move it closer",
        )?;
        check(
            !self.has_floor || bounds.min.y > -OVERLAP * solid.thickness,
            "reaches below the floor at y = 0; raise it",
        )?;
        check(
            ceiling < MAX_EXTENT * THICKNESS,
            "has no edge of the view within reach above it; tilt the camera down or move it closer",
        )?;
        self.escape = self.escape.max(GRAVITY * ceiling);
        self.slack = self.slack.max(if self.has_floor { SKIN - bounds.min.y } else { 0.0 });
        self.bounds = self.bounds.union(bounds);
        self.solids.push(solid);
        self.places.push(place);
        Ok(())
    }

    /// The deepest overlap of two pieces, if it is no more than rounding.
    fn overlap(&self) -> Result<f32, Error> {
        let (mut grid, mut deepest) = (self.grid(), 0.0_f32);
        for (index, (solid, &place)) in self.solids.iter().zip(&self.places).enumerate() {
            let (bounds, mut clash) = (solid.bounds(place), None);
            grid.query(&bounds, |other| {
                let allowed = OVERLAP * solid.thickness.min(self.solids[other].thickness);
                for part in self.solids[other].posed(self.places[other]) {
                    for depth in solid.posed(place).map(|own| -separation(part, own, 0.0).0) {
                        deepest = deepest.max(depth);
                        clash = clash.or((depth > allowed).then_some(other));
                    }
                }
            });
            if let Some(other) = clash {
                return Err(refuse(index, format!("overlaps piece {other}; move them apart")));
            }
            grid.insert(index, bounds);
        }
        Ok(deepest)
    }

    /// An empty grid whose cells suit the pieces.
    pub fn grid(&self) -> Grid {
        Grid::new(self.cell, self.solids.len())
    }

    /// The least upward speed at which a piece leaves the view, as it drifts now.
    pub fn escape_speed(&self, solid: &Solid, state: &State) -> f32 {
        self.view.escape_speed(state.pose.position, state.velocity, solid.radius + SKIN, GRACE)
    }

    /// The time at which a piece in flight has been out of sight for long enough, if it ever is.
    pub fn exit_time(&self, solid: &Solid, state: &State) -> Option<f64> {
        let span = self.view.exit(state.pose.position, state.velocity, solid.radius + SKIN, GRACE);
        let time = state.time + f64::from(span);
        (state.position_at(time).y > solid.radius).then_some(time)
    }

    /// The level vector from the middle of the target to a point.
    pub fn outward(&self, point: Vec3) -> Vec3 {
        let offset = point - self.bounds.centre();
        Vec3::new(offset.x, 0.0, if self.planar { 0.0 } else { offset.z })
    }
}

impl Past {
    pub fn duration(&self) -> f64 {
        self.ends.iter().copied().fold(0.0, f64::max)
    }
}

/// The upper median of some numbers.
pub fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
