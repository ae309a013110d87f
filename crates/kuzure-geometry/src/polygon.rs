//! Convex polygons in a plane, and how far a point is inside one.
//!
//! A body's support polygon is the convex hull of its contacts, seen along gravity. The body tips
//! unless its centre of mass is over that polygon.

/// A point in the plane. Lengths are in the caller's unit.
pub type Point = [f64; 2];

/// The length below which an edge is rounding error, and has no direction.
const MIN_EDGE: f64 = 1e-6;

/// A convex polygon: either empty, or three or more vertices in anticlockwise order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Polygon {
    vertices: Vec<Point>,
}

impl Polygon {
    /// The convex hull of some points, by Andrew's monotone chain. Collinear points give none.
    pub fn hull(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points: Vec<Point> = points.into_iter().collect();
        points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let mut vertices = Vec::with_capacity(8);
        for _ in 0..2 {
            let start = vertices.len();
            for &point in &points {
                while matches!(vertices[start..], [.., a, b] if cross(a, b, point) <= 0.0) {
                    vertices.pop();
                }
                vertices.push(point);
            }
            vertices.pop();
            points.reverse();
        }
        Self::new(vertices)
    }

    /// The axis-aligned rectangle between its least and its greatest corner.
    pub fn rectangle(min: Point, max: Point) -> Self {
        Self::new(vec![min, [max[0], min[1]], max, [min[0], max[1]]])
    }

    fn new(vertices: Vec<Point>) -> Self {
        if vertices.len() < 3 { Self::default() } else { Self { vertices } }
    }

    /// Whether the polygon has no vertices.
    pub fn is_empty(&self) -> bool {
        self.vertices.is_empty()
    }

    /// The vertices, anticlockwise.
    pub fn vertices(&self) -> &[Point] {
        &self.vertices
    }

    /// The mean of the vertices, which is inside. It is NaN for an empty polygon.
    pub fn centre(&self) -> Point {
        let sum = |axis: usize| self.vertices.iter().map(|vertex| vertex[axis]).sum::<f64>();
        [0, 1].map(|axis| sum(axis) / self.vertices.len() as f64)
    }

    /// The part that is also in `other`, by Sutherland–Hodgman clipping.
    #[must_use]
    pub fn intersection(mut self, other: &Self) -> Self {
        if other.is_empty() {
            return Self::default();
        }
        let mut clipped = Vec::with_capacity(8);
        for (from, to) in other.edges().filter(|&(from, to)| distance(from, to) >= MIN_EDGE) {
            clipped.clear();
            for (a, b) in self.edges() {
                let (side_a, side_b) = (cross(from, to, a), cross(from, to, b));
                if side_a >= 0.0 {
                    clipped.push(a);
                }
                if side_a * side_b < 0.0 {
                    let fraction = side_a / (side_a - side_b);
                    clipped.push([0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * fraction));
                }
            }
            std::mem::swap(&mut self.vertices, &mut clipped);
        }
        Self::new(self.vertices)
    }

    /// The distance from a point to the nearest edge if it is inside. It is negative outside, and
    /// −∞ for an empty polygon.
    pub fn depth(&self, point: Point) -> f64 {
        let depths = self.edges().filter_map(|(from, to)| {
            let length = distance(from, to);
            (length >= MIN_EDGE).then(|| cross(from, to, point) / length)
        });
        depths.reduce(f64::min).unwrap_or(f64::NEG_INFINITY)
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        let ends = self.vertices.iter().skip(1).chain(self.vertices.first());
        self.vertices.iter().copied().zip(ends.copied())
    }
}

/// [`Polygon::depth`] for the hull of a few points in any order, with no allocation. It takes
/// cubic time, so it suits the four points of a manifold. It is at most 0 for collinear points, and
/// −∞ if no two points differ.
pub fn depth_in_hull(points: &[Point], point: Point) -> f64 {
    // Every edge joins two of the points, and no supporting line is nearer than the nearest edge.
    let mut depth = None;
    for (index, &from) in points.iter().enumerate() {
        for &to in &points[..index] {
            let length = distance(from, to);
            if length >= MIN_EDGE {
                let sides = points.iter().map(|&other| cross(from, to, other));
                let (low, high) = sides.fold((0.0, 0.0), |(low, high): (f64, f64), side| {
                    (low.min(side), high.max(side))
                });
                let side = cross(from, to, point);
                let across = (side - low).min(high - side) / length;
                depth = Some(depth.map_or(across, |depth| across.min(depth)));
            }
        }
    }
    depth.unwrap_or(f64::NEG_INFINITY)
}

/// Twice the signed area of a triangle: positive if `point` is left of the line from `from` to `to`.
fn cross(from: Point, to: Point, point: Point) -> f64 {
    (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0])
}

fn distance(from: Point, to: Point) -> f64 {
    let (x, y) = (to[0] - from[0], to[1] - from[1]);
    (x * x + y * y).sqrt()
}

#[cfg(test)]
mod tests {
    use kuzure_core::random::Rng;

    use super::*;

    fn points(rng: &mut Rng, count: usize) -> Vec<Point> {
        (0..count).map(|_| [(); 2].map(|()| rng.between(-1.0, 1.0).into())).collect()
    }

    #[test]
    fn a_hull_drops_inner_collinear_and_repeated_points() {
        let points = [[2., 2.], [1., 1.], [0., 0.], [1., 0.], [2., 0.], [0., 2.], [2., 2.]];
        let hull = Polygon::hull(points);
        assert_eq!(hull, Polygon::rectangle([0.0; 2], [2.0; 2]));
        assert_eq!(hull.centre(), [1.0; 2]);
        assert_eq!([[0.5, 1.0], [2.0, 1.0], [1.0, 5.0]].map(|at| hull.depth(at)), [0.5, 0.0, -3.0]);
    }

    #[test]
    fn points_that_span_no_area_support_nothing() {
        let line = [[0.0, 0.0], [1.0, 1.0], [3.0, 3.0]];
        for count in 0..=line.len() {
            let hull = Polygon::hull(line[..count].iter().copied());
            assert!(hull.is_empty() && hull.depth([0.5; 2]) == f64::NEG_INFINITY);
            assert!(depth_in_hull(&line[..count], [0.5; 2]) <= 0.0);
            assert!(Polygon::rectangle([0.0; 2], [1.0; 2]).intersection(&hull).is_empty());
        }
    }

    #[test]
    fn an_edge_of_rounding_error_is_ignored() {
        // The short edge points the wrong way, as one left by clipping may.
        let vertices = vec![[0., 0.], [2., 0.], [2. - 1e-12, 0.], [2., 2.], [0., 2.]];
        assert!((Polygon { vertices }.depth([1.5, 1.0]) - 0.5).abs() < 1e-9);
    }

    #[test]
    fn an_intersection_holds_the_points_that_both_polygons_hold() {
        let (mut rng, mut inside) = (Rng::new(1), 0);
        for _ in 0..200 {
            let [a, b] = [5, 7].map(|count| Polygon::hull(points(&mut rng, count)));
            let both = a.clone().intersection(&b);
            for point in points(&mut rng, 20) {
                let depth = a.depth(point).min(b.depth(point));
                assert!((both.depth(point).max(0.0) - depth.max(0.0)).abs() < 1e-9);
                inside += usize::from(depth > 0.0);
            }
        }
        assert!(inside > 200);
    }

    #[test]
    fn the_depth_among_loose_points_is_that_in_their_hull() {
        let (mut rng, mut inside) = (Rng::new(2), 0);
        for count in (3..7).cycle().take(2000) {
            let (corners, point) = (points(&mut rng, count), points(&mut rng, 1)[0]);
            let (loose, exact) =
                (depth_in_hull(&corners, point), Polygon::hull(corners).depth(point));
            assert!(if exact > 0.0 { (loose - exact).abs() < 1e-9 } else { loose <= 0.0 });
            inside += usize::from(exact > 0.0);
        }
        assert!(inside > 200);
    }
}
