//! Ray casts, shape casts and overlaps.

use std::cell::Cell;

use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::Shape;

use super::World;
use crate::body::{self, BodyId, GROUND};
use crate::error::{self, Error};
use crate::tuning::MAX_MAGNITUDE;
use kuzure_geometry::{convex::ConvexShape, query};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// Which bodies a query sees. By default it sees the ground and every body but sensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    layers: u32,
    except: Option<BodyId>,
    sensors: bool,
}

impl Default for Filter {
    fn default() -> Self {
        Self { layers: u32::MAX, except: None, sensors: false }
    }
}

impl Filter {
    /// Sees only bodies that are in one of these [layers](crate::Body::layers).
    pub fn layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Does not see this body, such as the one that is looking.
    pub fn except(self, body: BodyId) -> Self {
        Self { except: Some(body), ..self }
    }

    /// Whether it sees sensors.
    pub fn sensors(self, sensors: bool) -> Self {
        Self { sensors, ..self }
    }
}

/// The first thing that a cast meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    body: Option<BodyId>,
    distance: f32,
    point: Vec3,
    normal: Vec3,
    cell: Option<[i32; 3]>,
}

impl Hit {
    /// The body. `None` is the ground.
    pub fn body(&self) -> Option<BodyId> {
        self.body
    }

    /// How far the cast went, in metres. It is 0 if it started within the body.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// Where it met the body, in metres.
    pub fn point(&self) -> [f32; 3] {
        self.point.into()
    }

    /// The unit vector out of the body there.
    pub fn normal(&self) -> [f32; 3] {
        self.normal.into()
    }

    /// If the body is made of voxels, the cell that was met.
    pub fn cell(&self) -> Option<[i32; 3]> {
        self.cell
    }
}

/// A distance along a cast, and the point and normal there.
pub(super) type CastHit = (f32, Vec3, Vec3);

impl World {
    /// The first thing within `length` metres along a ray. `direction` may have any length but 0.
    ///
    /// Like the other queries, it sees the bodies as they are now, whether or not a step has followed
    /// their last change.
    pub fn cast_ray(
        &self,
        origin: impl Into<[f32; 3]>,
        direction: impl Into<[f32; 3]>,
        length: f32,
        filter: Filter,
    ) -> Result<Option<Hit>, Error> {
        let origin = error::vector("origin", origin.into())?;
        let (direction, length) = course(direction.into(), length)?;
        let meet = |collider: u32, length: f32| {
            if collider == GROUND {
                return meet_ground(origin, (direction, length));
            }
            let (convex, pose) = self.colliders.now(collider, &self.bodies.states);
            let into = pose.rotation.inverse();
            let (distance, normal) = query::cast_ray(
                &convex,
                into.rotate(origin - pose.position),
                into.rotate(direction),
                length,
            )?;
            Some((distance, origin + direction * distance, pose.rotation.rotate(normal)))
        };
        let start = Aabb::from_half_extents(origin, Vec3::ZERO);
        Ok(self
            .first_along(start, (direction, length), |body| self.sees(filter, body), meet)
            .map(|found| self.hit(found)))
    }

    /// The first thing that a shape meets, as it moves from a pose for up to `length` metres without
    /// turning. `rotation` is a quaternion `[x, y, z, w]`.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        (position, rotation): (impl Into<[f32; 3]>, impl Into<[f32; 4]>),
        direction: impl Into<[f32; 3]>,
        length: f32,
        filter: Filter,
    ) -> Result<Option<Hit>, Error> {
        let course = course(direction.into(), length)?;
        let found = posed_solids(shape, position.into(), rotation.into())?.into_iter().filter_map(
            |(convex, pose)| {
                let meet = |collider, length| {
                    self.meet_solid(collider, (&convex, &pose), (course.0, length))
                };
                self.first_along(convex.bounds(&pose), course, |body| self.sees(filter, body), meet)
            },
        );
        Ok(found.min_by(|a, b| a.1.0.total_cmp(&b.1.0)).map(|found| self.hit(found)))
    }

    /// The bodies that a shape at a pose overlaps, in the order of their ids. `None` is the ground.
    pub fn overlaps(
        &self,
        shape: &Shape,
        (position, rotation): (impl Into<[f32; 3]>, impl Into<[f32; 4]>),
        filter: Filter,
    ) -> Result<Vec<Option<BodyId>>, Error> {
        let mut found = Vec::new();
        for (convex, pose) in posed_solids(shape, position.into(), rotation.into())? {
            self.for_each_overlap(
                (&convex, &pose),
                |body| self.sees(filter, body),
                |body| found.push(self.bodies.id(body)),
            );
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    fn sees(&self, filter: Filter, body: u32) -> bool {
        let traits = &self.bodies.infos[body as usize].traits;
        traits.layers & filter.layers != 0
            && (filter.sensors || !traits.is_sensor)
            && filter.except.is_none_or(|except| self.bodies.id(body) != Some(except))
    }

    fn hit(&self, (collider, (distance, point, normal)): (u32, CastHit)) -> Hit {
        let (_, pose) = self.colliders.now(collider, &self.bodies.states);
        let cell = self.cell_at(collider as usize, pose.inverse().transform(point));
        Hit {
            body: self.bodies.id(self.colliders.owners[collider as usize]),
            distance,
            point,
            normal,
            cell,
        }
    }

    /// Where a solid that moves along a course meets a collider.
    pub(super) fn meet_solid(
        &self,
        collider: u32,
        (convex, pose): (&ConvexShape, &Pose),
        (direction, length): (Vec3, f32),
    ) -> Option<CastHit> {
        if collider == GROUND {
            return meet_ground(
                convex.support_at(pose, -UP) - UP * convex.radius,
                (direction, length),
            );
        }
        let (other, frame) = self.colliders.now(collider, &self.bodies.states);
        let direction = frame.rotation.inverse().rotate(direction);
        let (distance, near) =
            query::cast_shape(&other, convex, &frame.inverse().compose(pose), direction, length)?;
        Some((distance, frame.transform(near.point), frame.rotation.rotate(near.normal)))
    }

    /// Calls `found` with the body of each wanted collider that a solid overlaps.
    pub(super) fn for_each_overlap(
        &self,
        (convex, pose): (&ConvexShape, &Pose),
        wanted: impl Fn(u32) -> bool,
        mut found: impl FnMut(u32),
    ) {
        let bounds = convex.bounds(pose);
        self.for_each_near(
            |other| other.overlaps(&bounds),
            |collider| {
                let body = self.colliders.owners[collider as usize];
                if wanted(body) && self.meet_solid(collider, (convex, pose), (UP, 0.0)).is_some() {
                    found(body);
                }
            },
        );
    }

    /// The nearest meeting with a wanted collider whose box a moving box crosses. A tie goes to the lower collider.
    fn first_along(
        &self,
        start: Aabb,
        (direction, length): (Vec3, f32),
        wanted: impl Fn(u32) -> bool,
        meet: impl Fn(u32, f32) -> Option<CastHit>,
    ) -> Option<(u32, CastHit)> {
        let (reach, mut first) = (Cell::new(length), None::<(u32, CastHit)>);
        self.for_each_near(
            |bounds| is_crossed(bounds, &start, direction, reach.get()),
            |collider| {
                let is_wanted = wanted(self.colliders.owners[collider as usize]);
                if let Some(meeting) = is_wanted.then(|| meet(collider, length)).flatten()
                    && first.is_none_or(|(best, (distance, ..))| {
                        (meeting.0, collider) < (distance, best)
                    })
                {
                    first = Some((collider, meeting));
                    reach.set(meeting.0);
                }
            },
        );
        first
    }

    /// Calls `found` with each collider whose box passes a test, some perhaps twice.
    fn for_each_near(&self, test: impl Fn(&Aabb) -> bool, mut found: impl FnMut(u32)) {
        self.broad.visit(&test, &mut found);
        let strays = self.placer.strays((&self.bodies, &self.colliders), &self.broad.boxes);
        strays.iter().filter(|(_, bounds)| test(bounds)).for_each(|&(collider, _)| found(collider));
    }
}

fn course(direction: [f32; 3], length: f32) -> Result<(Vec3, f32), Error> {
    let length =
        error::between("length", length.clamp(f32::MIN, MAX_MAGNITUDE), 0.0, MAX_MAGNITUDE)?;
    Ok((error::direction("direction", direction)?, length))
}

fn posed_solids(
    shape: &Shape,
    position: [f32; 3],
    rotation: [f32; 4],
) -> Result<Vec<(ConvexShape, Pose)>, Error> {
    body::check_shape(shape)?;
    let pose = Pose {
        position: error::vector("position", position)?,
        rotation: error::rotation(rotation)?,
    };
    Ok(body::convex_parts(shape)?
        .into_iter()
        .map(|(convex, local)| (convex, pose.compose(&local)))
        .collect())
}

fn meet_ground(lowest: Vec3, (direction, length): (Vec3, f32)) -> Option<CastHit> {
    let distance = if lowest.y <= 0.0 { 0.0 } else { lowest.y / -direction.y };
    (0.0..=length).contains(&distance).then(|| (distance, lowest + direction * distance, UP))
}

/// Whether the box `start` comes within rounding of `bounds` as it moves up to `length` along `direction`.
fn is_crossed(bounds: &Aabb, start: &Aabb, direction: Vec3, length: f32) -> bool {
    let (low, high) = ((bounds.min - start.max).to_array(), (bounds.max - start.min).to_array());
    let (mut enter, mut leave) = (0.0_f32, length);
    for (axis, speed) in direction.to_array().into_iter().enumerate() {
        let (a, b) = ((low[axis] - 1e-4) / speed, (high[axis] + 1e-4) / speed);
        (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
    }
    enter <= leave * 1.000_01
}
