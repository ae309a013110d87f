//! Where rays from the eye meet balls, rods and triangles.

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};

use super::lens::Seen;
use super::wide::splat;
use crate::solids::{Form, half_extents};

/// A solid that is drawn ray by ray.
pub trait Figure {
    /// The nearness at which each ray, whose z is 1, meets it, or 0 or less for a miss. The tag is
    /// the second one on a flat end, and otherwise the first.
    fn meet<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, tags: [L::F; 2]) -> (L::F, L::F);
}

pub struct Ball {
    pub centre: Vec3,
    pub radius: f32,
}

impl Figure for Ball {
    #[inline(always)]
    fn meet<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, tags: [L::F; 2]) -> (L::F, L::F) {
        (ball(lanes, ray, splat(lanes, self.centre), self.radius), tags[0])
    }
}

#[inline(always)]
fn ball<L: Lanes>(lanes: L, ray: Vec3<L::F>, centre: Vec3<L::F>, radius: f32) -> L::F {
    let (zero, square, miss) = (lanes.splat(0.0), ray.dot(ray), ray.cross(centre));
    let chord = square.times(radius * radius) - miss.dot(miss);
    let reach = ray.dot(centre) - chord.simd_max(zero).sqrt();
    L::F::select(chord.simd_gt(zero) & reach.simd_gt(zero), square / reach, zero)
}

pub struct Rod {
    axes: [Vec3; 3],
    /// From the eye, along its own axes.
    centre: Vec3,
    radius: f32,
    /// Half of the length of its straight part.
    half: f32,
    round: bool,
}

impl Rod {
    pub fn new(seen: &Seen) -> Self {
        let (half, round) = (half_extents(seen.primitive), seen.form == Form::Capsule);
        let centre = seen.axes.map(|axis| axis.dot(seen.centre)).into();
        let straight = if round { half.y - half.x } else { half.y };
        Self { axes: seen.axes, centre, radius: half.x, half: straight, round }
    }
}

impl Figure for Rod {
    #[inline(always)]
    fn meet<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, tags: [L::F; 2]) -> (L::F, L::F) {
        let [x, y, z] = self.axes;
        let ray =
            Vec3::new(ray.dot(splat(lanes, x)), ray.dot(splat(lanes, y)), ray.dot(splat(lanes, z)));
        let (zero, one, centre) = (lanes.splat(0.0), lanes.splat(1.0), splat(lanes, self.centre));
        let square = (ray.x * ray.x + ray.z * ray.z).simd_max(one.times(1e-12));
        let miss = centre.x * ray.z - centre.z * ray.x;
        let chord = square.times(self.radius * self.radius) - miss * miss;
        let (middle, root) = (centre.x * ray.x + centre.z * ray.z, chord.simd_max(zero).sqrt());
        let (enter, leave) = ((middle - root) / square, (middle + root) / square);
        let half = lanes.splat(self.half);
        if self.round {
            // The ray enters the ball that is nearest to where it enters the endless rod.
            let along = (enter * ray.y - centre.y).simd_max(-half).simd_min(half);
            return (
                ball(lanes, ray, Vec3 { y: centre.y + along, ..centre }, self.radius),
                tags[0],
            );
        }
        let (low, high) = ((centre.y - half) / ray.y, (centre.y + half) / ray.y);
        let (first, last) =
            (enter.simd_max(low.simd_min(high)), leave.simd_min(low.simd_max(high)));
        let hit = chord.simd_gt(zero) & first.simd_gt(zero) & first.simd_lt(last);
        (L::F::select(hit, one / first, zero), L::F::select(first.simd_gt(enter), tags[1], tags[0]))
    }
}

pub struct Triangle {
    /// The inward normals of the planes through the eye and each edge.
    sides: [Vec3; 3],
    /// Its normal, over its distance from the eye.
    plane: Vec3,
}

impl Triangle {
    pub fn new([a, b, c]: [Vec3; 3], normal: Vec3) -> Self {
        let offset = normal.dot(a);
        let side = |from: Vec3, to: Vec3| from.cross(to - from) * offset;
        Self { sides: [side(a, b), side(b, c), side(c, a)], plane: normal * (1.0 / offset) }
    }
}

impl Figure for Triangle {
    #[inline(always)]
    fn meet<L: Lanes>(&self, lanes: L, ray: Vec3<L::F>, tags: [L::F; 2]) -> (L::F, L::F) {
        let ([a, b, c], zero) = (self.sides, lanes.splat(0.0));
        let within = ray.dot(splat(lanes, a)).simd_min(ray.dot(splat(lanes, b)));
        let inside = within.simd_min(ray.dot(splat(lanes, c))).simd_gt(zero);
        (L::F::select(inside, ray.dot(splat(lanes, self.plane)), zero), tags[0])
    }
}
