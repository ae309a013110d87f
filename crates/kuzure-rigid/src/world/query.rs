//! Ray casts, shape casts and overlaps.

use std::cell::Cell;

use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::Shape;

use super::World;
use crate::collision::Whereabouts;
use crate::dynamics::body::{self, GROUND};
use crate::error::{self, Error};
use crate::ids::BodyId;
use crate::tuning::MAX_MAGNITUDE;
use kuzure_geometry::query;
use kuzure_geometry::shape::{ColliderShape, Convex};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

/// Which bodies a query sees. By default it sees the ground and every body but sensors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[doc(alias = "QueryFilter")]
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
#[doc(alias("RayResult", "RayIntersection"))]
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
#[derive(Clone, Copy)]
pub(super) struct CastHit {
    pub distance: f32,
    pub point: Vec3,
    pub normal: Vec3,
}

/// How deep a shape is in a body.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Penetration {
    /// `None` is the ground.
    pub body: Option<BodyId>,
    /// How far the shape must move along the normal to leave the part that it is deepest in, in metres.
    pub depth: f32,
    /// It points out of the body.
    pub normal: [f32; 3],
    /// A point on the body's surface.
    pub point: [f32; 3],
}

impl World {
    /// The first thing within `length` metres along a ray. `direction` may have any length but 0.
    ///
    /// Like the other queries, it sees the bodies as they are now, whether or not a step has followed
    /// their last change.
    #[doc(alias = "raycast")]
    pub fn cast_ray(
        &self,
        origin: impl Into<[f32; 3]>,
        direction: impl Into<[f32; 3]>,
        length: f32,
        filter: Filter,
    ) -> Result<Option<Hit>, Error> {
        let origin = error::vector("origin", origin.into())?;
        let (direction, length) = checked_ray(direction.into(), length)?;
        let cast = |collider: u32, length: f32| {
            if collider == GROUND {
                return cast_at_ground(origin, direction, length);
            }
            let (convex, pose) = self.colliders.current_shape(collider, &self.bodies.states);
            let into = pose.rotation.inverse();
            let (distance, normal) = query::cast_ray(
                &convex,
                into.rotate(origin - pose.position),
                into.rotate(direction),
                length,
            )?;
            Some(CastHit {
                distance,
                point: origin + direction * distance,
                normal: pose.rotation.rotate(normal),
            })
        };
        let start = Aabb::from_half_extents(origin, Vec3::ZERO);
        Ok(self
            .first_hit(start, direction, length, |body| self.sees(filter, body), cast)
            .map(|(collider, hit)| self.to_hit(collider, hit)))
    }

    /// The first thing that a shape meets, as it moves from a pose for up to `length` metres without
    /// turning. It does not meet a surface that it rests on at the start and moves along or away from.
    /// `rotation` is a quaternion `[x, y, z, w]`.
    #[doc(alias("shapecast", "sweep"))]
    pub fn cast_shape(
        &self,
        shape: &Shape,
        (position, rotation): (impl Into<[f32; 3]>, impl Into<[f32; 4]>),
        direction: impl Into<[f32; 3]>,
        length: f32,
        filter: Filter,
    ) -> Result<Option<Hit>, Error> {
        let (direction, length) = checked_ray(direction.into(), length)?;
        let mut first = None::<(u32, CastHit)>;
        for (part, pose) in posed_parts(shape, position.into(), rotation.into())? {
            part.for_each_convex(&|_| true, |convex| {
                let cast = |collider, length| {
                    self.cast_against(collider, convex, &pose, direction, length)
                };
                let hit = self.first_hit(
                    convex.bounds(&pose),
                    direction,
                    length,
                    |body| self.sees(filter, body),
                    cast,
                );
                first = first
                    .into_iter()
                    .chain(hit)
                    .min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
            });
        }
        Ok(first.map(|(collider, hit)| self.to_hit(collider, hit)))
    }

    /// The bodies that a shape at a pose overlaps, in the order of their ids. `None` is the ground.
    pub fn overlaps(
        &self,
        shape: &Shape,
        (position, rotation): (impl Into<[f32; 3]>, impl Into<[f32; 4]>),
        filter: Filter,
    ) -> Result<Vec<Option<BodyId>>, Error> {
        let mut found = Vec::new();
        for (convex, pose) in posed_parts(shape, position.into(), rotation.into())? {
            self.for_each_overlap(
                &convex,
                &pose,
                |body| self.sees(filter, body),
                |body| found.push(self.bodies.id(body)),
            );
        }
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// The [overlaps](Self::overlaps) of a shape with their depths and normals, the deepest first.
    pub fn penetrations(
        &self,
        shape: &Shape,
        (position, rotation): (impl Into<[f32; 3]>, impl Into<[f32; 4]>),
        filter: Filter,
    ) -> Result<Vec<Penetration>, Error> {
        let mut found = Vec::new();
        for (part, pose) in posed_parts(shape, position.into(), rotation.into())? {
            part.for_each_convex(&|_| true, |convex| {
                let bounds = convex.bounds(&pose);
                self.for_each_near(
                    |other| other.overlaps(&bounds),
                    |collider| {
                        if self.sees(filter, self.colliders.owners[collider as usize]) {
                            found.extend(self.penetration(collider, convex, &pose));
                        }
                    },
                );
            });
        }
        found.sort_by(|a, b| a.body.cmp(&b.body).then(b.depth.total_cmp(&a.depth)));
        found.dedup_by_key(|penetration| penetration.body);
        found.sort_by(|a, b| b.depth.total_cmp(&a.depth));
        Ok(found)
    }

    fn sees(&self, filter: Filter, body: u32) -> bool {
        let properties = &self.bodies.infos[body as usize].properties;
        properties.layers & filter.layers != 0
            && (filter.sensors || !properties.is_sensor)
            && filter.except.is_none_or(|except| self.bodies.id(body) != Some(except))
    }

    fn to_hit(&self, collider: u32, CastHit { distance, point, normal }: CastHit) -> Hit {
        let (_, pose) = self.colliders.current_shape(collider, &self.bodies.states);
        let cell = self.cell_at(collider as usize, pose.inverse().transform(point));
        Hit {
            body: self.bodies.id(self.colliders.owners[collider as usize]),
            distance,
            point,
            normal,
            cell,
        }
    }

    /// Where a convex shape that moves along a ray hits a collider.
    pub(super) fn cast_against(
        &self,
        collider: u32,
        convex: Convex<'_>,
        pose: &Pose,
        direction: Vec3,
        length: f32,
    ) -> Option<CastHit> {
        if collider == GROUND {
            let lowest = self.lowest_point(convex, pose);
            let is_leaving = query::is_leaving(&convex, lowest.y, -direction.y, length);
            return cast_at_ground(lowest, direction, length)
                .filter(|hit| hit.distance > 0.0 || !is_leaving);
        }
        let (other, frame) = self.colliders.current_shape(collider, &self.bodies.states);
        let direction = frame.rotation.inverse().rotate(direction);
        let (distance, closest) = query::cast_shape(
            &other,
            convex,
            &frame.inverse().compose(pose),
            (direction, length),
            self.simd_level,
        )?;
        Some(CastHit {
            distance,
            point: frame.transform(closest.point),
            normal: frame.rotation.rotate(closest.normal),
        })
    }

    fn lowest_point(&self, convex: Convex<'_>, pose: &Pose) -> Vec3 {
        convex.support_at(pose, -UP, self.simd_level) - UP * convex.radius
    }

    /// Calls `found` with the body of each wanted collider that a shape overlaps, perhaps many times.
    pub(super) fn for_each_overlap(
        &self,
        shape: &ColliderShape,
        pose: &Pose,
        wanted: impl Fn(u32) -> bool,
        mut found: impl FnMut(u32),
    ) {
        shape.for_each_convex(&|_| true, |convex| {
            let bounds = convex.bounds(pose);
            self.for_each_near(
                |other| other.overlaps(&bounds),
                |collider| {
                    let body = self.colliders.owners[collider as usize];
                    if wanted(body) && self.penetration(collider, convex, pose).is_some() {
                        found(body);
                    }
                },
            );
        });
    }

    fn penetration(&self, collider: u32, convex: Convex<'_>, pose: &Pose) -> Option<Penetration> {
        let (gap, normal, point) = if collider == GROUND {
            let lowest = Some(self.lowest_point(convex, pose)).filter(|lowest| lowest.y <= 0.0)?;
            (lowest.y, UP, Vec3 { y: 0.0, ..lowest })
        } else {
            let (other, frame) = self.colliders.current_shape(collider, &self.bodies.states);
            let closest =
                query::overlap(&other, convex, &frame.inverse().compose(pose), self.simd_level)?;
            (closest.gap, frame.rotation.rotate(closest.normal), frame.transform(closest.point))
        };
        let body = self.bodies.id(self.colliders.owners[collider as usize]);
        Some(Penetration {
            body,
            depth: (-gap).max(0.0),
            normal: normal.into(),
            point: point.into(),
        })
    }

    /// The nearest hit on a wanted collider whose bounds a moving box crosses. A tie goes to the
    /// lower collider.
    fn first_hit(
        &self,
        start: Aabb,
        direction: Vec3,
        length: f32,
        wanted: impl Fn(u32) -> bool,
        cast: impl Fn(u32, f32) -> Option<CastHit>,
    ) -> Option<(u32, CastHit)> {
        let (reach, mut first) = (Cell::new(length), None::<(u32, CastHit)>);
        self.for_each_near(
            |bounds| bounds.is_crossed(&start, direction, reach.get()),
            |collider| {
                let is_wanted = wanted(self.colliders.owners[collider as usize]);
                if let Some(hit) = is_wanted.then(|| cast(collider, length)).flatten()
                    && first.is_none_or(|(best, earlier)| {
                        (hit.distance, collider) < (earlier.distance, best)
                    })
                {
                    first = Some((collider, hit));
                    reach.set(hit.distance);
                }
            },
        );
        first
    }

    /// Calls `found` with each collider whose box passes a test, some perhaps twice.
    pub(super) fn for_each_near(&self, test: impl Fn(&Aabb) -> bool, mut found: impl FnMut(u32)) {
        self.broad.visit(&test, &mut found);
        let whereabouts = Whereabouts {
            bodies: &self.bodies,
            colliders: &self.colliders,
            fat_boxes: &self.broad.boxes,
            moved: &self.collider_update.moved,
        };
        self.collider_update.strays.near(&whereabouts, test).into_iter().for_each(found);
    }
}

fn checked_ray(direction: [f32; 3], length: f32) -> Result<(Vec3, f32), Error> {
    let length =
        error::between("length", length.clamp(f32::MIN, MAX_MAGNITUDE), 0.0, MAX_MAGNITUDE)?;
    Ok((error::direction("direction", direction)?, length))
}

fn posed_parts(
    shape: &Shape,
    position: [f32; 3],
    rotation: [f32; 4],
) -> Result<Vec<(ColliderShape, Pose)>, Error> {
    body::check_shape(shape)?;
    let pose = Pose {
        position: error::vector("position", position)?,
        rotation: error::rotation(rotation)?,
    };
    Ok(body::collider_shapes(shape)?
        .into_iter()
        .map(|(convex, local)| (convex, pose.compose(&local)))
        .collect())
}

fn cast_at_ground(lowest: Vec3, direction: Vec3, length: f32) -> Option<CastHit> {
    let distance = if lowest.y <= 0.0 { 0.0 } else { lowest.y / -direction.y };
    (0.0..=length).contains(&distance).then(|| CastHit {
        distance,
        point: lowest + direction * distance,
        normal: UP,
    })
}
