//! A kinematic character: a capsule that walks, and that nothing tips over.

use kuzure_core::math::Vec3;
use kuzure_core::shape::{BodyKind, Shape};

use crate::tuning::{CHARACTER_SKIN, CHARACTER_SLIDES, MAX_MAGNITUDE, MAX_STEP};
use crate::{BodyId, Error, Filter, Hit, World, error};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);
const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// An upright capsule that walks up slopes and steps, slides along walls, rides on what moves and
/// pushes what is loose. It has no body: it only asks the world what is in its way.
///
/// ```
/// # use kuzure_rigid::{Character, World};
/// let (mut world, mut player) = (World::default(), Character::new([0.0, 1.0, 0.0]));
/// for _ in 0..60 {
///     world.step(1.0 / 60.0)?;
///     player.step(&mut world, [2.0, 0.0, 0.0], 1.0 / 60.0)?;
/// }
/// assert!(player.is_grounded() && (player.position()[0] - 2.0).abs() < 0.01);
/// # Ok::<(), kuzure_rigid::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
#[doc(alias = "CharacterController")]
pub struct Character {
    radius: f32,
    height: f32,
    /// The least upward part of a normal that it can stand on.
    min_upward: f32,
    step_height: f32,
    push_force: f32,
    filter: Filter,
    feet: Vec3,
    /// What it keeps in the air: its fall, and the velocity of the floor that it left.
    drift: Vec3,
    floor: Option<Hit>,
}

impl Character {
    /// A character 1.8 m high and 0.3 m in radius, with its feet at a point.
    pub fn new(feet: impl Into<[f32; 3]>) -> Self {
        Self {
            radius: 0.3,
            height: 1.8,
            min_upward: 0.64,
            step_height: 0.4,
            push_force: 600.0,
            filter: Filter::default(),
            feet: feet.into().into(),
            drift: Vec3::ZERO,
            floor: None,
        }
    }

    /// Its whole height and its radius, in metres.
    pub fn size(self, height: f32, radius: f32) -> Self {
        Self { height, radius, ..self }
    }

    /// The steepest slope that it stands on, as rise over run. The default is 1.2, or 50°.
    pub fn max_slope(self, slope: f32) -> Self {
        Self { min_upward: 1.0 / (1.0 + slope * slope).sqrt(), ..self }
    }

    /// The highest step that it walks up or down, in metres. The default is 0.4.
    pub fn step_height(self, step_height: f32) -> Self {
        Self { step_height, ..self }
    }

    /// The most force with which it pushes a body, in newtons. The default is 600.
    pub fn push_force(self, push_force: f32) -> Self {
        Self { push_force, ..self }
    }

    /// The bodies that are in its way.
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Where its feet are.
    pub fn position(&self) -> [f32; 3] {
        self.feet.into()
    }

    /// Puts its feet somewhere, at rest.
    pub fn set_position(&mut self, feet: impl Into<[f32; 3]>) {
        (self.feet, self.drift, self.floor) = (feet.into().into(), Vec3::ZERO, None);
    }

    /// Whether it stands on something.
    pub fn is_grounded(&self) -> bool {
        self.floor.is_some()
    }

    /// The body that it stands on, unless that is the ground.
    pub fn floor(&self) -> Option<BodyId> {
        self.floor?.body()
    }

    /// Leaves the floor at a speed in m/s. In the air it does nothing.
    pub fn jump(&mut self, speed: f32) {
        if self.floor.take().is_some() {
            self.drift.y = self.drift.y.max(0.0) + speed;
        }
    }

    /// Walks at the level part of a velocity for `dt` seconds, and falls under the world's gravity.
    /// Call it after the world's step.
    pub fn step(
        &mut self,
        world: &mut World,
        velocity: impl Into<[f32; 3]>,
        dt: f32,
    ) -> Result<(), Error> {
        let walk = level(error::vector("velocity", velocity.into())?);
        error::between("dt", dt, 0.0, MAX_STEP)?;
        error::between("height", self.height, 2.0 * self.radius, MAX_MAGNITUDE)?;
        error::between("step_height", self.step_height, 0.0, MAX_MAGNITUDE)?;
        error::between("push_force", self.push_force, 0.0, f32::INFINITY)?;
        error::between("slope", self.min_upward, 0.0, 1.0)?;
        error::vector("speed", self.drift.into())?;
        let was_grounded = self.floor.is_some();
        match self.floor {
            Some(floor) => self.drift = velocity_at(world, floor),
            None => self.drift += Vec3::from(world.gravity()) * dt,
        }
        if let Some(floor) = self.floor() {
            let others = Self { filter: self.filter.except(floor), ..self.clone() };
            self.feet = others.slide(world, self.feet, self.drift * dt, &mut Vec::new())?;
        }
        self.leave_overlaps(world)?;

        let mut hits = Vec::new();
        if was_grounded {
            self.feet = self.walk(world, walk * dt, &mut hits)?;
        } else {
            self.feet = self.slide(world, self.feet, (walk + self.drift) * dt, &mut hits)?;
            for normal in hits.iter().map(|hit| Vec3::from(hit.normal())) {
                self.drift -= normal
                    * self.drift.dot(normal).min(0.0)
                    * f32::from(normal.y < self.min_upward);
            }
        }
        let reach = if was_grounded { self.step_height } else { 0.0 } + 2.0 * CHARACTER_SKIN;
        let below = self.floor_below(world, self.feet, reach)?;
        let lands =
            |(_, floor): &(Vec3, Hit)| was_grounded || self.drift.y <= velocity_at(world, *floor).y;
        self.floor = below.filter(lands).map(|(feet, floor)| {
            self.feet = feet;
            floor
        });
        self.push(world, &hits, walk, dt)
    }

    fn capsule(&self, feet: Vec3) -> (Shape, (Vec3, [f32; 4])) {
        let shape = Shape::capsule((0.5 * self.height - self.radius).max(1e-3), self.radius);
        (shape, (feet + UP * (0.5 * self.height), UPRIGHT))
    }

    /// How far along a move it gets, keeping its skin clear, and what stops it.
    fn cast(&self, world: &World, feet: Vec3, travel: Vec3) -> Result<(Vec3, Option<Hit>), Error> {
        let ((shape, pose), length) = (self.capsule(feet), travel.length());
        if length < 1e-6 {
            return Ok((feet, None));
        }
        let hit = world.cast_shape(&shape, pose, travel, length, self.filter)?;
        let reached = |hit: Hit| {
            travel * (hit.distance() / length) + Vec3::from(hit.normal()) * CHARACTER_SKIN
        };
        Ok((feet + hit.map_or(travel, reached), hit))
    }

    fn leave_overlaps(&mut self, world: &World) -> Result<(), Error> {
        for _ in 0..CHARACTER_SLIDES {
            let (shape, pose) = self.capsule(self.feet);
            let overlaps = world.penetrations(&shape, pose, self.filter)?;
            let Some(deepest) = overlaps.first() else { break };
            self.feet += Vec3::from(deepest.normal) * (deepest.depth + CHARACTER_SKIN);
        }
        Ok(())
    }

    /// Moves along whatever is in the way. What is too steep to stand on does not lift it.
    fn slide(
        &self,
        world: &World,
        mut feet: Vec3,
        mut travel: Vec3,
        hits: &mut Vec<Hit>,
    ) -> Result<Vec3, Error> {
        let intent = travel;
        for _ in 0..CHARACTER_SLIDES {
            let (reached, hit) = self.cast(world, feet, travel)?;
            let Some(hit) = hit else { return Ok(reached) };
            hits.push(hit);
            let (rest, normal) =
                (travel * (1.0 - hit.distance() / travel.length()), Vec3::from(hit.normal()));
            let along = |normal: Vec3| {
                rest - normal * (rest.dot(normal) / normal.dot(normal).max(1e-12)).min(0.0)
            };
            let is_lifted = normal.y < self.min_upward && along(normal).y > rest.y.max(0.0);
            travel = along(if is_lifted { level(normal) } else { normal });
            feet = Vec3 {
                y: if is_lifted { reached.y - normal.y * CHARACTER_SKIN } else { reached.y },
                ..reached
            };
            if travel.dot(intent) <= 0.0 {
                break;
            }
        }
        Ok(feet)
    }

    /// Slides along the floor, or over a step if that gets it further.
    fn walk(&self, world: &World, travel: Vec3, hits: &mut Vec<Hit>) -> Result<Vec3, Error> {
        let low = self.slide(world, self.feet, travel, hits)?;
        if hits.iter().all(|hit| hit.normal()[1] >= self.min_upward) {
            return Ok(low);
        }
        let (raised, _) = self.cast(world, self.feet, UP * (self.step_height + CHARACTER_SKIN))?;
        let high = self.slide(world, raised, travel, &mut Vec::new())?;
        let sole = self.floor.map_or(self.feet.y, |floor| floor.point()[1].max(self.feet.y));
        let step = self.floor_below(world, high, raised.y - self.feet.y + CHARACTER_SKIN)?.filter(
            |(feet, floor)| {
                (*feet - low).dot(travel) > 0.1 * travel.dot(travel)
                    && floor.point()[1] <= sole + self.step_height + CHARACTER_SKIN
            },
        );
        hits.retain(|_| step.is_none());
        Ok(step.map_or(low, |(feet, _)| feet))
    }

    /// Where it would stand within a distance below, and on what.
    fn floor_below(
        &self,
        world: &World,
        feet: Vec3,
        reach: f32,
    ) -> Result<Option<(Vec3, Hit)>, Error> {
        let (shape, pose) = self.capsule(feet);
        let Some(hit) = world.cast_shape(&shape, pose, -UP, reach, self.filter)? else {
            return Ok(None);
        };
        // On an edge the capsule's normal is steep, so ask the face just past the edge.
        let past = Vec3::from(hit.point()) - level(hit.normal().into()) * CHARACTER_SKIN
            + UP * CHARACTER_SKIN;
        let face = world
            .cast_ray(past, -UP, 2.0 * CHARACTER_SKIN, self.filter)?
            .filter(|face| face.distance() > 0.0);
        let is_level =
            [Some(hit), face].iter().flatten().any(|hit| hit.normal()[1] >= self.min_upward);
        Ok((is_level && hit.normal()[1] > 0.0)
            .then(|| (feet - UP * (hit.distance() - CHARACTER_SKIN), hit)))
    }

    /// Speeds the bodies that it ran into up to its own pace, as far as its force allows.
    fn push(&self, world: &mut World, hits: &[Hit], walk: Vec3, dt: f32) -> Result<(), Error> {
        let mut pushed = Vec::from_iter(self.floor());
        for (hit, id) in hits.iter().filter_map(|hit| Some((*hit, hit.body()?))) {
            let (body, direction) = (world.body(id)?, -level(hit.normal().into()));
            let closing = (walk + level(self.drift) - velocity_at(world, hit)).dot(direction);
            if body.kind() == BodyKind::Dynamic && closing > 0.0 && !pushed.contains(&id) {
                let impulse = (body.mass() * closing).min(self.push_force * dt);
                world.body_mut(id)?.apply_impulse(direction * impulse)?;
                pushed.push(id);
            }
        }
        Ok(())
    }
}

fn level(vector: Vec3) -> Vec3 {
    Vec3 { y: 0.0, ..vector }
}

/// The velocity of the surface that was hit.
fn velocity_at(world: &World, hit: Hit) -> Vec3 {
    hit.body().and_then(|id| world.body(id).ok()).map_or(Vec3::ZERO, |body| {
        let arm = Vec3::from(hit.point()) - body.center_of_mass().into();
        let belt = body.surface_velocity_along(hit.normal().into());
        Vec3::from(body.velocity()) + Vec3::from(body.angular_velocity()).cross(arm) + belt
    })
}
