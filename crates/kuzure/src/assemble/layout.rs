//! From a target to its pieces, in metres and in their places.

use kuzure_core::math::{Aabb, Pose, Quat, Vec3};
use kuzure_core::progress::Progress;
use kuzure_core::shape;
use kuzure_files::scene::BodySpec;
use kuzure_rewind::Piece;
use kuzure_targets::{Artwork, Error, Group, Layout, Text};
use kuzure_voxel::Grid;

use super::options::{AssembleOptions, Ending};
use super::target::{Source, Target, failure};
use crate::run::COLORS;
use crate::{BodyKind, JobError, Scene, SceneOptions, Settings, Shape};

/// Metres through the median piece, like a brick. Larger ones seem to float, and smaller to dart.
const THICKNESS: f32 = 0.25;

/// The least and the most pieces that a picture gets by default, unless it needs more to show.
const SIGN_PIECES: [usize; 2] = [500, 1500];

/// The pieces that a model gets by default: at rest, and in flight, where each costs more.
const MODEL_PIECES: [usize; 2] = [1200, 600];

/// The default lift of a picture and of a model, as a share of the longest side. A word that
/// meets this high can be read for over half a second.
const LIFTS: [f32; 2] = [0.12, 0.1];

/// The formed target.
pub(super) struct Formation {
    pub pieces: Vec<Piece>,
    /// Whether neighbours have gaps between them already.
    pub has_gaps: bool,
    pub planar: bool,
    pub notes: Vec<String>,
}

impl Formation {
    pub fn of(
        target: &Target,
        options: &AssembleOptions,
        progress: &dyn Progress,
    ) -> Result<Self, JobError> {
        let (mut formation, lift) = match (&target.source, scene(target, options, progress)?) {
            (_, Some(scene)) if !options.flat => (Self::of_scene(&scene, options)?, 0.0),
            (Source::Model(grid), _) if !options.flat => {
                (Self::of_cells(bricks(grid, options, progress)?, options), LIFTS[1])
            }
            _ => {
                let tiles = tiles(&*artwork(target, options, progress)?, options);
                (Self::of_cells(tiles.map_err(failure)?, options), LIFTS[0])
            }
        };
        if options.ending == Ending::Instant {
            let size = formation.bounds().size();
            let height = if options.flat { size.z } else { size.y };
            formation.raise(options.lift.map_or(lift * size.max_element(), |share| share * height));
        }
        Ok(formation)
    }

    pub fn bounds(&self) -> Aabb {
        let each = self.pieces.iter().map(|piece| shape::bounds(&piece.shape, &piece.pose));
        each.fold(Aabb::EMPTY, Aabb::union)
    }

    fn raise(&mut self, metres: f32) {
        self.pieces.iter_mut().for_each(|piece| piece.pose.position.y += metres);
    }

    fn of_cells(cells: Vec<kuzure_targets::Piece>, options: &AssembleOptions) -> Self {
        let mut thicknesses: Vec<_> =
            cells.iter().map(|it| it.bounds.size().min_element()).collect();
        let (_, median, _) = thicknesses.select_nth_unstable_by(cells.len() / 2, f32::total_cmp);
        let scale = THICKNESS / median.round().max(1.0);
        let piece = |(index, cell): (usize, kuzure_targets::Piece)| {
            let shape = Shape::cuboid(cell.bounds.size() * (0.5 * scale));
            let (color, name) = dress(cell.group, index, cell.color, options);
            Piece { color, name, ..Piece::new(shape, cell.bounds.centre() * scale) }
        };
        let pieces = cells.into_iter().enumerate().map(piece).collect();
        Self { pieces, has_gaps: true, planar: options.planar, notes: Vec::new() }
    }

    fn of_scene(scene: &Scene, options: &AssembleOptions) -> Result<Self, JobError> {
        let (pieces, name) = (dynamic_bodies(scene)?, &scene.name);
        if let Some(budget) = options.pieces.filter(|&budget| budget < pieces.len()) {
            return Err(failure(Error::TooFew { budget, least: pieces.len() }));
        }
        let left_out = scene.spec.bodies.len() - pieces.len();
        let planar = options.planar || scene.spec.planar;
        let mut formation = Self { pieces, has_gaps: false, planar, notes: Vec::new() };
        if left_out > 0 {
            let note = format!("only dynamic bodies land, so {left_out} of {name} are left out");
            formation.notes.push(note);
        }
        let lowest = formation.bounds().min.y;
        let had_other_floor = left_out > 0 || scene.spec.ground.is_none();
        if had_other_floor && (lowest < 0.0 || lowest > 0.0 && options.ending == Ending::Rest) {
            formation.raise(-lowest);
            formation.notes.push(format!("{name} is moved by {} m, onto the floor", lowest.abs()));
        }
        Ok(formation)
    }
}

/// A piece's colour and name. Outputs know its group by the name.
pub(super) fn dress(
    group: Group,
    index: usize,
    color: [u8; 3],
    options: &AssembleOptions,
) -> ([u8; 3], Option<String>) {
    let chosen = match group {
        Group::Artwork => None,
        Group::Filler => options.filler_color,
        Group::Props => options.prop_color,
    };
    (chosen.unwrap_or(color), Some(format!("{}/{index}", group.name())))
}

/// The target as a picture: itself, or its front.
pub(super) fn artwork<'a>(
    target: &'a Target,
    options: &AssembleOptions,
    progress: &dyn Progress,
) -> Result<Box<dyn Artwork + 'a>, JobError> {
    Ok(match &target.source {
        Source::Text { text, font } => {
            Box::new(Text::new(text, font.as_deref(), options.color).map_err(failure)?)
        }
        Source::Image(picture) => Box::new(picture.clone()),
        Source::Model(grid) => Box::new(kuzure_targets::front_of_model(grid)),
        Source::Scene(scene) => Box::new(front(scene)?),
        Source::BuiltIn => {
            Box::new(front(&Scene::built_in(&target.name, &SceneOptions::default(), progress)?)?)
        }
    })
}

fn front(scene: &Scene) -> Result<kuzure_targets::Picture, JobError> {
    let pieces = dynamic_bodies(scene)?;
    let shapes: Vec<_> = pieces.iter().map(|it| (&it.shape, it.pose, it.color)).collect();
    Ok(kuzure_targets::front_of_shapes(&shapes))
}

/// The target's scene, if it has one and that is to keep its bodies.
fn scene(
    target: &Target,
    options: &AssembleOptions,
    progress: &dyn Progress,
) -> Result<Option<Scene>, JobError> {
    match &target.source {
        Source::Scene(scene) => Ok(Some((**scene).clone())),
        Source::BuiltIn => {
            let sized = options.pieces.into_iter().fold(Default::default(), SceneOptions::pieces);
            Scene::built_in(&target.name, &sized, progress).map(Some)
        }
        _ => Ok(None),
    }
}

fn dynamic_bodies(scene: &Scene) -> Result<Vec<Piece>, JobError> {
    let lacking = |spec: &BodySpec| match spec {
        _ if spec.kind != BodyKind::Dynamic => None,
        _ if spec.gravity_scale != 1.0 => Some("gravity scale"),
        _ if spec.sensor => Some("sensor"),
        _ if spec.layers & 1 == 0 || spec.mask & 1 == 0 => Some("collision layer"),
        _ => shape::for_each_primitive(&spec.shape, &Pose::IDENTITY, &mut |_, _| {})
            .err()
            .map(|it| it.0),
    };
    if let Some(what) =
        scene.spec.joints.first().map(|_| "joint").or(scene.spec.bodies.iter().find_map(lacking))
    {
        return Err(JobError::new(format!(
            "{} has a {what}, which cannot be un-fallen; use loose boxes, spheres and compounds of them",
            scene.name
        )));
    }
    let (world, _) = scene.world(Settings::default().threads(1))?;
    let bodies = world.bodies().zip(&scene.spec.bodies).enumerate();
    let pieces: Vec<_> = (bodies.filter(|(_, (body, _))| body.kind() == BodyKind::Dynamic))
        .map(|(index, (body, spec))| Piece {
            pose: Pose {
                position: Vec3::from(spec.position),
                rotation: Quat::from(body.rotation()),
            },
            mass: Some(body.mass()),
            color: spec.color.unwrap_or(COLORS[index % COLORS.len()]),
            name: spec.name.clone(),
            ..Piece::new(spec.shape.clone(), Vec3::ZERO)
        })
        .collect();
    if pieces.is_empty() {
        return Err(JobError::new(format!("{} has no dynamic body to land", scene.name)));
    }
    Ok(pieces)
}

fn tiles(
    artwork: &dyn Artwork,
    options: &AssembleOptions,
) -> Result<Vec<kuzure_targets::Piece>, Error> {
    let layout = match (options.ending == Ending::Rest, options.flat) {
        (true, false) => Layout::Wall,
        (true, true) => Layout::Mosaic,
        (false, false) if options.planar || options.lift == Some(0.0) => Layout::Columns,
        (false, false) => Layout::Hanging,
        (false, true) => Layout::Lying,
    };
    let budget = match options.pieces {
        Some(budget) => budget,
        None => {
            let [least, ample] = kuzure_targets::budgets(artwork, layout)?;
            ample.clamp(SIGN_PIECES[0], SIGN_PIECES[1]).max(least + least / 2)
        }
    };
    kuzure_targets::sign(artwork, layout, budget)
}

fn bricks(
    grid: &Grid,
    options: &AssembleOptions,
    progress: &dyn Progress,
) -> Result<Vec<kuzure_targets::Piece>, JobError> {
    let front = options.planar.then(|| kuzure_targets::flattened(grid));
    let (grid, budget) = (front.as_ref().unwrap_or(grid), |usual| options.pieces.unwrap_or(usual));
    match options.ending {
        Ending::Rest => kuzure_targets::standing_model(grid, budget(MODEL_PIECES[0]), progress),
        _ => kuzure_targets::loose_model(grid, budget(MODEL_PIECES[1]), progress),
    }
    .map_err(failure)
}
