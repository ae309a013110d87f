//! The wrecking ball. It is scaled to its target, so that it wrecks a toy or a tower block alike.

use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape;
use kuzure_files::scene::{BodySpec, Weight};

use super::Scene;
use crate::{BodyKind, JobError, Settings, Shape};

pub(super) const NAME: &str = "ball";

/// The ball's radius, over the edge of a cube as large as the target's bounds.
const RADIUS: f32 = 0.19;

/// The ball's mass, over the target's.
const MASS: f32 = 0.9;

/// The ball's speed, over that of a fall through half the target's longest side.
const SPEED: f32 = 1.1;

/// The height of the hit, over that of the target's centre of mass. A low hit takes the legs away.
const HEIGHT: f32 = 0.6;

/// The length of the flight, over the target's longest side.
const RUN_UP: f32 = 0.45;

/// Radians by which the ball's line turns from +x away from the viewer: the least, and how many
/// more a seed may add.
const BEARING: (f32, f32) = (0.1, 0.4);

/// The pull, in m/s², that scales the throw where gravity is weaker.
const LEAST_GRAVITY: f32 = 1.0;

/// A ball in flight toward the scene's dynamic bodies.
pub(super) fn aimed_at(scene: &Scene, seed: u64) -> Result<BodySpec, JobError> {
    let target = Target::of(scene)?;
    let (size, gravity) = (target.bounds.size(), Vec3::from(scene.spec.gravity));
    let radius = RADIUS * libm::cbrtf(size.x * size.y * size.z);
    let speed = SPEED * (gravity.length().max(LEAST_GRAVITY) * size.max_element()).sqrt();

    let bearing = BEARING.0 + BEARING.1 * fastrand::Rng::with_seed(seed).f32();
    let (sin, cos) = libm::sincosf(if scene.spec.planar { 0.0 } else { bearing });
    let heading = Vec3::new(cos, 0.0, -sin);
    let foot = target.bounds.min.y;
    let height = (HEIGHT * (target.centre.y - foot)).max(1.2 * radius);
    let aim = Vec3 { y: foot + height, ..target.centre };

    // It starts at the height of its aim, and is lobbed so as to be back there on arrival.
    let distance = aim.x - target.bounds.min.x + radius + RUN_UP * size.max_element();
    let velocity = heading * speed - gravity * (0.5 * distance / speed);
    Ok(BodySpec {
        velocity: velocity.into(),
        weight: Weight::Mass(MASS * target.mass),
        name: Some(NAME.into()),
        color: Some([58, 62, 72]),
        ..BodySpec::new(Shape::sphere(radius), (aim - heading * distance).into())
    })
}

/// The dynamic bodies of a scene, taken together.
struct Target {
    bounds: Aabb,
    mass: f32,
    /// The position of the body that is nearest the centre of mass, which itself may be in the air.
    centre: Vec3,
}

impl Target {
    fn of(scene: &Scene) -> Result<Self, JobError> {
        let (world, ids) = scene.world(Settings::default())?;
        let (mut bounds, mut mass, mut moment) = (Aabb::EMPTY, 0.0, Vec3::ZERO);
        let mut places = Vec::new();
        for id in ids {
            let body = world.body(id)?;
            if body.kind() == BodyKind::Dynamic {
                let pose =
                    Pose { position: body.position().into(), rotation: body.rotation().into() };
                bounds = bounds.union(shape::bounds(body.shape(), &pose));
                mass += body.mass();
                moment += pose.position * body.mass();
                places.push(pose.position);
            }
        }
        let distance = |place: &Vec3| (*place - moment * (1.0 / mass)).length();
        let centre = places.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let centre = centre.ok_or_else(|| JobError::new("the ball has no dynamic body to hit"))?;
        Ok(Self { bounds, mass, centre })
    }
}
