//! The scene at a standard size, which is what the solvers work on.
//!
//! Rigid motion under gravity is scale-invariant: lengths times s and times times √s give the same
//! motion. So one set of constants serves pieces of any size.

use crate::broad_phase::BroadPhase;
use crate::proximity::{PosedBody, for_each_separation};
use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_core::shape::{self, Shape};
use kuzure_geometry::tuning::MIN_SIZE;

use crate::body::{PieceBody, mass_properties, resized, thickness};
use crate::error::{Error, piece_error, require};
use crate::flight::{FlightPath, FlightState};
use crate::options::{Ending, Options, Piece};
use crate::proximity::UP;
use crate::tuning::{
    DEFAULT_DENSITY, GRAVITY, HULL_GIRTH, MAX_EXTENT, MAX_LENGTH, MAX_PIECES, OFF_SCREEN_TIME,
    OVERLAP, SKIN, THICKNESS,
};
use crate::view::View;

pub(crate) struct ScaledScene {
    pub bodies: Vec<PieceBody>,
    /// The pose of each centre of mass in the target.
    pub targets: Vec<Pose>,
    pub bounds: Aabb,
    pub view: View,
    pub planar: bool,
    pub has_floor: bool,
    /// The caller's metres in one metre of this scene.
    pub size: f32,
    /// The energy in J/kg that lifts any piece out of the view.
    pub escape: f32,
    /// The overlap in metres that does not count as a collision: slightly more than any in the
    /// target.
    pub allowed_overlap: f32,
    /// The length in metres that suits a cell of a grid of these pieces.
    pub cell_size: f32,
}

/// What a solver found.
pub(crate) struct Past {
    pub paths: Vec<FlightPath>,
    /// The time at which each piece has left the view, and its path ends.
    pub ends: Vec<f64>,
    pub impacts: usize,
    /// Impacts that departed from the nominal restitution, or used a support that would have
    /// rocked.
    pub adjusted: usize,
    /// Whether impacts travel along columns of pieces, which then start and stop within a frame.
    pub has_impact_chains: bool,
}

impl ScaledScene {
    pub fn new(pieces: &[Piece], options: &Options) -> Result<Self, Error> {
        require((1..=MAX_PIECES).contains(&pieces.len()), || {
            format!("there must be from 1 to {MAX_PIECES} pieces, not {}", pieces.len())
        })?;
        require(options.view.is_valid(), || "the view's planes must be finite".into())?;
        let mut masses = Vec::new();
        for (index, piece) in pieces.iter().enumerate() {
            piece.check().map_err(|cause| piece_error(index, format!("is invalid: {cause}")))?;
            let by_volume = || (DEFAULT_DENSITY * mass_properties(&piece.shape).volume) as f32;
            masses.push(piece.mass.unwrap_or_else(by_volume));
        }
        if options.ending == Ending::Instant {
            // Among many collisions, heavy pieces would throw light ones about.
            let median_mass = median(masses.iter().copied());
            let without_mass =
                masses.iter_mut().zip(pieces).filter(|(_, piece)| piece.mass.is_none());
            without_mass.for_each(|(mass, _)| *mass = median_mass);
        }
        let size = median(pieces.iter().map(|piece| girth(&piece.shape))) / THICKNESS;

        let mut scene = Self {
            bodies: Vec::new(),
            targets: Vec::new(),
            bounds: Aabb::EMPTY,
            view: options.view.scaled(1.0 / size),
            planar: options.planar,
            has_floor: options.ending != Ending::Passing,
            size,
            escape: 0.0,
            allowed_overlap: SKIN,
            cell_size: 0.0,
        };
        for (index, (piece, mass)) in pieces.iter().zip(masses).enumerate() {
            let rotation = Quat::from_unnormalised(piece.pose.rotation.into());
            let rotation = rotation.unwrap_or(Quat::IDENTITY);
            let inset = 0.5 * options.clearance * (thickness(&piece.shape) / size).min(THICKNESS);
            let up = (options.ending == Ending::Rest).then(|| rotation.inverse().rotate(UP));
            let shape = resized(&piece.shape, 1.0 / size, inset, up);
            let mass = mass / (size * size * size);
            if thickness(&shape) < 2.0 * MIN_SIZE || !mass.is_normal() {
                return Err(piece_error(index, "is too unlike the others in size"));
            }
            let body = PieceBody::new(shape, mass, rotation, options.planar);
            let position = piece.pose.position * (1.0 / size) + rotation.rotate(body.centre);
            scene.add(body, Pose { position, rotation })?;
        }
        let radii = || scene.bodies.iter().map(|body| body.radius);
        scene.cell_size = (4.0 * median(radii())).max(0.25 * radii().fold(0.0, f32::max));
        scene.allowed_overlap = scene.allowed_overlap.max(scene.overlap()? + SKIN);
        Ok(scene)
    }

    fn add(&mut self, body: PieceBody, target: Pose) -> Result<(), Error> {
        let (index, bounds) = (self.bodies.len(), body.bounds(target));
        let ceiling = self.view.ceiling(target.position, body.radius);
        let check =
            |holds, problem: &str| if holds { Ok(()) } else { Err(piece_error(index, problem)) };
        check(
            2.0 * body.radius < MAX_LENGTH * THICKNESS,
            "is hundreds of times as long as the others are thick; cut it up",
        )?;
        check(
            target.position.length() < MAX_EXTENT * THICKNESS,
            "is thousands of thicknesses from the origin; move it closer",
        )?;
        check(
            !self.has_floor || bounds.min.y > -OVERLAP * body.thickness,
            "reaches below the floor at y = 0; raise it",
        )?;
        check(
            ceiling < MAX_EXTENT * THICKNESS,
            "has no edge of the view within reach above it; tilt the camera down or move it closer",
        )?;
        self.escape = self.escape.max(GRAVITY * ceiling);
        self.allowed_overlap =
            self.allowed_overlap.max(if self.has_floor { SKIN - bounds.min.y } else { 0.0 });
        self.bounds = self.bounds.union(bounds);
        self.bodies.push(body);
        self.targets.push(target);
        Ok(())
    }

    /// The deepest overlap of two pieces, if it is no more than rounding.
    fn overlap(&self) -> Result<f32, Error> {
        let (mut tree, mut deepest) = (BroadPhase::default(), 0.0_f32);
        for (index, (body, &target)) in self.bodies.iter().zip(&self.targets).enumerate() {
            let (bounds, mut overlapped) = (body.bounds(target), None);
            tree.query(&bounds, |other| {
                let allowed = OVERLAP * body.thickness.min(self.bodies[other].thickness);
                let theirs = PosedBody { body: &self.bodies[other], pose: self.targets[other] };
                for_each_separation(theirs, PosedBody { body, pose: target }, 0.0, |gap, _| {
                    deepest = deepest.max(-gap);
                    overlapped = overlapped.or((-gap > allowed).then_some(other));
                });
            });
            if let Some(other) = overlapped {
                return Err(piece_error(index, format!("overlaps piece {other}; move them apart")));
            }
            tree.insert(index, bounds);
        }
        Ok(deepest)
    }

    /// The least upward speed at which a piece leaves the view, given its horizontal velocity.
    pub fn escape_speed(&self, body: &PieceBody, state: &FlightState) -> f32 {
        self.view.escape_speed(
            state.pose.position,
            state.velocity,
            body.radius + SKIN,
            OFF_SCREEN_TIME,
        )
    }

    /// The time at which a piece in flight has been out of sight for long enough, if it ever is.
    pub fn exit_time(&self, body: &PieceBody, state: &FlightState) -> Option<f64> {
        let span = self.view.exit(
            state.pose.position,
            state.velocity,
            body.radius + SKIN,
            OFF_SCREEN_TIME,
        );
        let time = state.time + f64::from(span);
        (state.position_at(time).y > body.radius).then_some(time)
    }

    pub fn has_hulls(&self) -> bool {
        self.bodies.iter().any(|body| body.hull.is_some())
    }

    /// The horizontal vector from the centre of the target to a point.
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

/// The size of a piece that sets the scene's scale. A thin shard moves as one that is as wide does.
fn girth(shape: &Shape) -> f32 {
    let width = || shape::bounds(shape, &Pose::IDENTITY).size().max_element();
    thickness(shape).max(if matches!(shape, Shape::Hull(_)) { HULL_GIRTH * width() } else { 0.0 })
}

/// The upper median of some numbers.
pub fn median(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f32::total_cmp).1
}
