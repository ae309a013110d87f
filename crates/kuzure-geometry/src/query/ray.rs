//! Ray casts, each in closed form and in double precision.

use kuzure_core::math::{Aabb, Real, Vec3};

use crate::shape::{ColliderShape, Convex, ConvexCore, Triangle};

type Vector = Vec3<f64>;

/// The part of a ray that is within every solid that it has been clipped to.
#[derive(Clone, Copy)]
struct Span {
    origin: Vector,
    direction: Vector,
    enter: f64,
    leave: f64,
    /// The outward normal where it enters.
    normal: Vector,
}

/// The distance at which a ray hits a shape, and the normal there. From inside, the distance is 0.
pub fn cast_ray(
    shape: &ColliderShape,
    origin: Vec3,
    direction: Vec3,
    length: f32,
) -> Option<(f32, Vec3)> {
    let (start, reach, mut first) =
        (Aabb { min: origin, max: origin }, std::cell::Cell::new(length), None::<Span>);
    let (normal, leave) = (-direction.to_f64(), length.into());
    let ray =
        Span { origin: origin.to_f64(), direction: direction.to_f64(), enter: 0.0, leave, normal };
    shape.for_each_convex(
        &|bounds: &Aabb| bounds.is_crossed(&start, direction, reach.get()),
        |part| {
            first = nearest(first.into_iter().chain(ray.within(&part)));
            reach.set(first.map_or(length, |span| span.enter as f32));
        },
    );
    first.map(|span| (span.enter as f32, span.normal.normalized().to_f32()))
}

fn nearest(spans: impl Iterator<Item = Span>) -> Option<Span> {
    spans.min_by(|a, b| a.enter.total_cmp(&b.enter))
}

impl Span {
    fn within(self, shape: &Convex<'_>) -> Option<Self> {
        let (half, radius, centre) =
            (shape.half.to_f64(), f64::from(shape.radius), Vec3::splat(0.0));
        let cylinder = |radius: f64| self.within_slab(1, half.y)?.within_round(centre, radius, 0.0);
        match shape.core {
            ConvexCore::Box if radius == 0.0 => {
                (0..3).try_fold(self, |span, axis| span.within_slab(axis, half.to_array()[axis]))
            }
            ConvexCore::Box => {
                let parts = [
                    self.within_round(half, radius, 1.0),
                    self.within_round(-half, radius, 1.0),
                    cylinder(radius),
                ];
                nearest(parts.into_iter().flatten())
            }
            ConvexCore::Cylinder => cylinder(half.x),
            ConvexCore::Hull(hull) => hull.planes().try_fold(self, |span, (normal, offset)| {
                span.behind(normal.to_f64(), offset.into())
            }),
            ConvexCore::Triangle(triangle) => self.through(triangle),
        }
    }

    fn clip(mut self, enter: f64, leave: f64, normal: Vector) -> Option<Self> {
        if enter > self.enter {
            (self.enter, self.normal) = (enter, normal);
        }
        self.leave = self.leave.min(leave);
        (self.enter <= self.leave).then_some(self)
    }

    fn behind(self, normal: Vector, offset: f64) -> Option<Self> {
        let (height, rate) = (self.origin.dot(normal) - offset, self.direction.dot(normal));
        match rate {
            0.0 => (height <= 0.0).then_some(self),
            ..0.0 => self.clip(-height / rate, f64::MAX, normal),
            _ => self.clip(0.0, -height / rate, normal),
        }
    }

    fn within_slab(self, axis: usize, half: f64) -> Option<Self> {
        let normal = Vec3::unit(axis).to_f64();
        self.behind(normal, half)?.behind(-normal, half)
    }

    /// Within a sphere if `y_scale` is 1, and within an endless cylinder along y if it is 0.
    fn within_round(self, centre: Vector, radius: f64, y_scale: f64) -> Option<Self> {
        let [from, along] =
            [self.origin - centre, self.direction].map(|it| Vec3 { y: it.y * y_scale, ..it });
        let per_square = along.dot(along).inverse_or_zero();
        let middle = -from.dot(along) * per_square;
        let closest = from + along * middle;
        let room = Some(radius * radius - closest.dot(closest)).filter(|&room| room >= 0.0)?;
        let half_chord =
            if per_square > 0.0 { (room * per_square).sqrt() } else { return Some(self) };
        self.clip(middle - half_chord, middle + half_chord, closest - along * half_chord)
    }

    fn through(self, triangle: &Triangle) -> Option<Self> {
        let [a, b, c] = triangle.corners.map(|corner| corner.to_f64() - self.origin);
        // Two triangles compute the same value for their edge, so no ray slips between them.
        let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| from.cross(to).dot(self.direction));
        let normal = (b - a).cross(c - a);
        let rate = self.direction.dot(normal);
        let distance = a.dot(normal) / rate;
        let is_inside =
            sides.iter().all(|&side| side >= 0.0) || sides.iter().all(|&side| side <= 0.0);
        (is_inside && rate != 0.0).then(|| self.clip(distance, distance, normal * -rate.sign()))?
    }
}
