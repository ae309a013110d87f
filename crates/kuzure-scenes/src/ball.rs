//! The wrecking ball. It is scaled to its target, so that it wrecks a toy or a tower block alike.

use kuzure_collapse::debris::body_pose;
use kuzure_collapse::simulation::Collapse;
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::random;
use kuzure_core::shape::{self, BodyKind, Shape};
use kuzure_files::scene::{BodySpec, Weight};
use kuzure_rigid::{Body, World};
use kuzure_voxel::Region;

use crate::tuning::{
    BALL_AIM_HEIGHT, BALL_MIN_AIM_HEIGHT, BALL_MIN_GRAVITY, BALL_MIN_RADIUS, BUILDING_BALL,
    BallScale, SCENE_BALL, SideThrow,
};

/// The ball's name in scenes and trajectories.
pub const NAME: &str = "ball";

/// The ball's colour in sRGB.
pub const COLOR: [u8; 3] = [58, 62, 72];

/// A ball, and once it is thrown, its initial state.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WreckingBall {
    pub radius: f32,
    pub mass: f32,
    pub position: Vec3,
    pub velocity: Vec3,
    speed: f32,
    gravity: Vec3,
}

impl WreckingBall {
    /// A ball for a target of this size in metres and this mass in kilograms.
    pub fn scaled(scale: &BallScale, size: Vec3, mass: f32, gravity: Vec3) -> Self {
        let fall_speed = (gravity.length().max(BALL_MIN_GRAVITY) * size.max_element()).sqrt();
        Self {
            radius: scale.radius * libm::cbrtf(size.x * size.y * size.z),
            mass: scale.mass * mass,
            position: Vec3::ZERO,
            velocity: Vec3::ZERO,
            speed: scale.speed * fall_speed,
            gravity,
        }
    }

    /// Starts `distance` metres before `aim` along a unit `heading`, on a parabola through `aim`.
    pub fn thrown_at(self, aim: Vec3, heading: Vec3, distance: f32) -> Self {
        let velocity = heading * self.speed - self.gravity * (0.5 * distance / self.speed);
        Self { position: aim - heading * distance, velocity, ..self }
    }

    /// Starts clear of `bounds` on their −x side, on a `bearing` in radians from +x toward −z.
    fn thrown_from_side(self, throw: &SideThrow, bounds: Aabb, aim: Vec3, bearing: f32) -> Self {
        let (sin, cos) = libm::sincosf(bearing);
        let run_up = throw.run_up * bounds.size().max_element();
        self.thrown_at(aim, Vec3::new(cos, 0.0, -sin), aim.x - bounds.min.x + self.radius + run_up)
    }

    /// A height above the ground, raised if the ball would not clear the ground there.
    fn clear_of_ground(&self, height: f32) -> f32 {
        height.max(BALL_MIN_AIM_HEIGHT * self.radius)
    }

    pub fn body(&self) -> Body {
        Body::sphere(self.radius).mass(self.mass).at(self.position).velocity(self.velocity)
    }
}

/// A ball in flight toward the dynamic bodies of a scene's world, if it has any.
pub fn thrown_at_bodies(world: &World, seed: u64) -> Option<BodySpec> {
    let bodies = || world.bodies().filter(|body| body.kind() == BodyKind::Dynamic);
    let (mut bounds, mut mass, mut moment) = (Aabb::EMPTY, 0.0, Vec3::ZERO);
    for body in bodies() {
        let pose = body_pose(&body);
        bounds = bounds.union(shape::bounds(body.shape(), &pose));
        mass += body.mass();
        moment += pose.position * body.mass();
    }
    let centre = nearest(bodies().map(|body| body.position().into()), moment * (1.0 / mass))?;
    let ball = WreckingBall::scaled(&SCENE_BALL.scale, bounds.size(), mass, world.gravity().into());
    let height = ball.clear_of_ground(BALL_AIM_HEIGHT * (centre.y - bounds.min.y));
    let aim = Vec3 { y: bounds.min.y + height, ..centre };

    let turn = SCENE_BALL.bearing_range * fastrand::Rng::with_seed(seed).f32();
    let bearing = if world.is_planar() { 0.0 } else { SCENE_BALL.bearing + turn };
    let ball = ball.thrown_from_side(&SCENE_BALL, bounds, aim, bearing);
    Some(BodySpec {
        velocity: ball.velocity.into(),
        weight: Weight::Mass(ball.mass),
        name: Some(NAME.into()),
        color: Some(COLOR),
        ..BodySpec::new(Shape::sphere(ball.radius), ball.position.into())
    })
}

/// What a user has chosen of a throw at a building.
#[derive(Clone, Copy)]
pub struct BallThrow {
    /// The point aimed at, in cells.
    pub at: Option<[f64; 3]>,
    /// In m/s.
    pub speed: Option<f32>,
    /// Chooses the bearing.
    pub seed: u64,
}

/// A ball in flight toward the foot of a building's tallest part, if anything breakable stands.
/// It comes with its time of flight, in seconds.
pub fn thrown_at_building(collapse: &Collapse, throw: BallThrow) -> Option<(Body, f32)> {
    let (structure, placement) = (collapse.structure(), collapse.placement());
    let breakable = || {
        structure.voxels().filter(|(cell, voxel)| !voxel.anchor && cell[1] >= placement.origin[1])
    };
    let cells = breakable().map(|(cell, _)| Region::of(cell)).reduce(Region::union)?;
    let bounds = Aabb { min: placement.corner(cells.min), max: placement.corner(cells.max) };
    let (mut mass, mut height_moment) = (0.0, 0.0);
    // The mean position, weighted by height⁴, lies in the tallest part.
    let (mut weight_sum, mut weighted_position) = (0.0, Vec3::splat(0.0));
    for (cell, voxel) in breakable() {
        let (voxel_mass, position) =
            (structure.factory().mass(voxel), placement.centre(cell).to_f64());
        let weight = (position.y * position.y) * (position.y * position.y);
        mass += voxel_mass;
        height_moment += voxel_mass * position.y;
        weight_sum += weight;
        weighted_position += position * weight;
    }
    let gravity = collapse.world().gravity().into();
    let mut ball = WreckingBall::scaled(&BUILDING_BALL.scale, bounds.size(), mass as f32, gravity);
    ball.radius = ball.radius.max(BALL_MIN_RADIUS * placement.voxel_size);
    let foot = Vec3 {
        y: ball.clear_of_ground(BALL_AIM_HEIGHT * (height_moment / mass) as f32),
        ..(weighted_position * (1.0 / weight_sum)).to_f32()
    };
    let voxel = nearest(breakable().map(|(cell, _)| placement.centre(cell)), foot)?;
    let aim = Vec3 { y: ball.clear_of_ground(voxel.y), ..voxel };

    let turn = BUILDING_BALL.bearing_range * random::fraction(random::hash(0, [throw.seed]));
    let in_world = |cell: [f64; 3]| {
        Vec3::from(
            [0, 1, 2].map(|axis| (cell[axis] - f64::from(placement.origin[axis])) as f32 + 0.5),
        ) * placement.voxel_size
    };
    let aim = throw.at.map(in_world).map_or(aim, |at| Vec3 { y: at.y.max(ball.radius), ..at });
    ball.speed = throw.speed.unwrap_or(ball.speed);
    let thrown = ball.thrown_from_side(&BUILDING_BALL, bounds, aim, BUILDING_BALL.bearing + turn);
    let run_up = aim.x - bounds.min.x + BUILDING_BALL.run_up * bounds.size().max_element();
    Some((thrown.body(), run_up / thrown.speed))
}

/// The point nearest to a mean position, which itself may be in the air, as between two towers.
fn nearest(points: impl Iterator<Item = Vec3>, mean: Vec3) -> Option<Vec3> {
    points.min_by(|&a, &b| (a - mean).length().total_cmp(&(b - mean).length()))
}
