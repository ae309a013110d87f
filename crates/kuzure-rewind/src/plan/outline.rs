//! Convex areas on a level plane. The heights of their points are ignored.

use kuzure_core::math::Vec3;

use crate::tuning::SKIN;

/// A convex area, which may be empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    corners: Vec<Vec3>,
}

/// Positive if `point` is on the inner side of the edge from `from` to `to`.
fn turn(from: Vec3, to: Vec3, point: Vec3) -> f32 {
    (to - from).to_f64().cross((point - from).to_f64()).y as f32
}

impl Outline {
    /// The area over which some points of contact bear. Each is a small square, so that the foot
    /// of a ball has an inside too. In a planar scene it has no end in depth.
    pub fn of_contacts(points: impl Iterator<Item = Vec3>, planar: bool) -> Self {
        let square = |point: Vec3| {
            let (z, depth) = if planar { (0.0, 1e3) } else { (point.z, SKIN) };
            [(-SKIN, -depth), (-SKIN, depth), (SKIN, -depth), (SKIN, depth)]
                .map(|(dx, dz)| Vec3::new(point.x + dx, 0.0, z + dz))
        };
        Self::hull(points.flat_map(square).collect())
    }

    fn hull(mut points: Vec<Vec3>) -> Self {
        // On a lattice the arithmetic is exact, and rounding cannot disorder points along an edge.
        let snap = |metres: f32| (metres * 8192.0) as i32 as f32 / 8192.0;
        points.iter_mut().for_each(|point| *point = Vec3::new(snap(point.x), 0.0, snap(point.z)));
        points.sort_unstable_by(|a, b| a.x.total_cmp(&b.x).then(a.z.total_cmp(&b.z)));
        let chain = |points: &mut dyn Iterator<Item = &Vec3>| {
            let mut kept: Vec<Vec3> = Vec::with_capacity(8);
            for &point in points {
                while matches!(kept[..], [.., from, to] if turn(from, to, point) <= 0.0) {
                    kept.pop();
                }
                kept.push(point);
            }
            kept.pop();
            kept
        };
        let mut corners = chain(&mut points.iter());
        corners.append(&mut chain(&mut points.iter().rev()));
        if corners.len() < 3 { Self::default() } else { Self { corners } }
    }

    pub fn is_empty(&self) -> bool {
        self.corners.is_empty()
    }

    /// Grows to span another area too.
    pub fn span(&mut self, mut other: Self) {
        other.corners.append(&mut self.corners);
        *self = Self::hull(other.corners);
    }

    /// The part that is also in `other`.
    pub fn shared_with(mut self, other: &Self) -> Self {
        if other.is_empty() {
            return Self::default();
        }
        for (from, to) in other.edges() {
            let mut corners = Vec::with_capacity(8);
            for (start, end) in self.edges() {
                let (before, after) = (turn(from, to, start), turn(from, to, end));
                if before >= 0.0 {
                    corners.push(start);
                }
                if (before < 0.0) != (after < 0.0) {
                    corners.push(start + (end - start) * (before / (before - after)));
                }
            }
            self = Self { corners };
        }
        self
    }

    /// How far a point is inside the nearest edge, in metres. It is negative outside.
    pub fn depth(&self, point: Vec3) -> f32 {
        let depths = self.edges().map(|(from, to)| turn(from, to, point) / (to - from).length());
        depths.reduce(f32::min).unwrap_or(f32::NEG_INFINITY)
    }

    /// The mean of the corners.
    pub fn middle(&self) -> Vec3 {
        let sum = self.corners.iter().fold(Vec3::ZERO, |sum, &corner| sum + corner);
        sum * (1.0 / self.corners.len() as f32)
    }

    fn edges(&self) -> impl Iterator<Item = (Vec3, Vec3)> {
        let ends = self.corners.iter().skip(1).chain(self.corners.first());
        self.corners.iter().copied().zip(ends.copied())
    }
}
