//! Convex polygons on a level plane.

/// A place in x and z.
pub(super) type Point = [f64; 2];

/// Points that are nearer than this to a line, in cells, are on it.
const ON_LINE: f64 = 1e-6;

/// A convex polygon, whose corners go anticlockwise. It may be empty.
#[derive(Clone, Debug, Default)]
pub(super) struct Polygon(Vec<Point>);

impl Polygon {
    /// The smallest polygon around some points.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let mut points: Vec<Point> = points.into_iter().collect();
        points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
        let mut corners = Vec::new();
        for _ in 0..2 {
            let start = corners.len();
            for &point in &points {
                while let [.., a, b] = corners[start..]
                    && left_of(a, b, point) <= 0.0
                {
                    corners.pop();
                }
                corners.push(point);
            }
            corners.pop();
            points.reverse();
        }
        Self(corners)
    }

    pub fn corners(&self) -> impl Iterator<Item = Point> {
        self.0.iter().copied()
    }

    /// The part between two corners of a rectangle.
    pub fn within(&self, [min, max]: [Point; 2]) -> Self {
        let sides = [(0, min[0], 1.0), (0, max[0], -1.0), (1, min[1], 1.0), (1, max[1], -1.0)];
        sides.into_iter().fold(self.clone(), |polygon, (axis, at, sign)| {
            let mut kept = Vec::new();
            for (a, b) in polygon.edges() {
                let [from, to] = [a, b].map(|point| (point[axis] - at) * sign);
                kept.extend((from >= 0.0).then_some(a));
                if from * to < 0.0 {
                    kept.push([0, 1].map(|i| a[i] + (b[i] - a[i]) * from / (from - to)));
                }
            }
            Self(kept)
        })
    }

    /// Whether a point is at least `margin` inside.
    pub fn holds(&self, point: Point, margin: f64) -> bool {
        let inside = |(a, b): (Point, Point)| {
            let length = ((b[0] - a[0]).powi(2) + (b[1] - a[1]).powi(2)).sqrt();
            length < ON_LINE || left_of(a, b, point) >= (margin - ON_LINE) * length
        };
        self.0.len() >= 3 && self.edges().all(inside)
    }

    fn edges(&self) -> impl Iterator<Item = (Point, Point)> {
        self.corners().zip(self.0.iter().copied().cycle().skip(1))
    }
}

/// How far `point` is to the left of the line from `a` to `b`, times that line's length.
fn left_of(a: Point, b: Point, point: Point) -> f64 {
    (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
}
