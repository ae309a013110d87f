//! The simplex of GJK: up to three points of a Minkowski difference, and its point nearest to a target.
//!
//! It is in double precision, so that a face of 100 m and a shape of 1 cm can share a triangle.

use kuzure_core::math::Vec3;

/// A point of the second core minus a point of the first.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vertex {
    pub point: Vec3<f64>,
    /// The point of the second core, from that core's origin.
    pub on_b: Vec3,
    pub indices: [u16; 2],
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Simplex {
    pub vertices: [Vertex; 4],
    pub count: usize,
    /// The barycentric coordinates of the nearest point.
    weights: [f64; 3],
}

impl Simplex {
    #[inline]
    pub fn push(&mut self, vertex: Vertex) {
        self.vertices[self.count % 4] = vertex;
        self.count += 1;
    }

    /// Whether it is a tetrahedron around the origin.
    pub fn encloses_origin(&self) -> bool {
        let [a, b, c, d] = self.vertices.map(|vertex| vertex.point);
        let (ab, cd) = (a.cross(b), c.cross(d));
        let volumes = [b.dot(cd), -a.dot(cd), d.dot(ab), -c.dot(ab)];
        self.count == 4
            && (volumes.iter().all(|&it| it > 0.0) || volumes.iter().all(|&it| it < 0.0))
    }

    /// Keeps only the vertices around its point nearest to `target`, and returns the way from `target`
    /// to that point. Of a tetrahedron, only the faces with its last vertex count.
    #[inline]
    pub fn reduce(&mut self, target: Vec3<f64>) -> Vec3<f64> {
        let point = |index: usize| self.vertices[index].point - target;
        let on_face =
            |face: [usize; 3]| (face, on_triangle(point(face[0]), point(face[1]), point(face[2])));
        let (face, (weights, nearest)) = match self.count {
            0 | 1 => ([0; 3], ([1.0, 0.0, 0.0], point(0))),
            2 => {
                let (along, nearest) = on_segment(point(0), point(1));
                ([0, 1, 1], ([1.0 - along, along, 0.0], nearest))
            }
            3 => on_face([0, 1, 2]),
            _ => {
                let mut best = on_face([0, 1, 3]);
                for face in [[0, 2, 3], [1, 2, 3]] {
                    let other = on_face(face);
                    if other.1.1.dot(other.1.1) < best.1.1.dot(best.1.1) {
                        best = other;
                    }
                }
                best
            }
        };
        self.count = 0;
        for (vertex, weight) in face.into_iter().zip(weights) {
            // Each face is in ascending order, so no vertex is overwritten before it is read.
            (self.vertices[self.count], self.weights[self.count]) = (self.vertices[vertex], weight);
            self.count += usize::from(weight > 0.0);
        }
        self.count = self.count.max(1);
        nearest
    }

    /// The nearest point's part on the second core, after [`Simplex::reduce`].
    #[inline]
    pub fn witness(&self) -> Vec3 {
        let parts = self.vertices.iter().zip(self.weights).take(self.count);
        parts.fold(Vec3::ZERO, |sum, (vertex, weight)| sum + vertex.on_b * weight as f32)
    }
}

/// The point of a segment that is nearest to the origin, and how far along it is.
#[inline]
fn on_segment(a: Vec3<f64>, b: Vec3<f64>) -> (f64, Vec3<f64>) {
    let edge = b - a;
    let along = (-a.dot(edge) / edge.dot(edge).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (along, a + edge * along)
}

/// The barycentric coordinates of the point of a triangle that is nearest to the origin, and that point.
#[inline]
fn on_triangle(a: Vec3<f64>, b: Vec3<f64>, c: Vec3<f64>) -> ([f64; 3], Vec3<f64>) {
    let normal = (b - a).cross(c - a);
    let areas = [b.cross(c).dot(normal), c.cross(a).dot(normal), a.cross(b).dot(normal)];
    if areas.iter().all(|&area| area > 0.0) {
        let per_area = 1.0 / normal.dot(normal);
        return (areas.map(|area| area * per_area), normal * (a.dot(normal) * per_area));
    }
    let (corners, mut best, mut least) = ([a, b, c], ([1.0, 0.0, 0.0], a), f64::MAX);
    for opposite in (0..3).filter(|&corner| areas[corner] <= 0.0) {
        let (from, to) = ((opposite + 1) % 3, (opposite + 2) % 3);
        let (along, nearest) = on_segment(corners[from], corners[to]);
        if nearest.dot(nearest) < least {
            let mut weights = [0.0; 3];
            (weights[from], weights[to]) = (1.0 - along, along);
            (best, least) = ((weights, nearest), nearest.dot(nearest));
        }
    }
    best
}
