//! The region of space that the camera sees.

use kuzure_core::math::{Aabb, Vec3};

use crate::tuning::{GRAVITY, MIN_EXIT_SPEED};

/// A convex space in which no piece may appear or vanish. It must be closed above the target.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// Unit normals that point out, each with its plane's distance from the origin along it.
    planes: Vec<(Vec3, f32)>,
}

/// A perspective camera's field of view.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    /// The camera's position.
    pub eye: Vec3,
    /// The outward unit normals of the four side planes, which pass through the eye. The top is first.
    pub normals: [Vec3; 4],
}

impl From<Frustum> for View {
    fn from(frustum: Frustum) -> Self {
        Self::from_planes(frustum.normals.map(|normal| (normal, frustum.eye)))
    }
}

impl View {
    /// What lies behind each plane, given as a normal that points out and a point on it.
    pub fn from_planes(planes: impl IntoIterator<Item = (Vec3, Vec3)>) -> Self {
        let plane =
            |(normal, point): (Vec3, Vec3)| (normal.normalized(), normal.normalized().dot(point));
        Self { planes: planes.into_iter().map(plane).collect() }
    }

    /// The inside of a box.
    pub fn within(bounds: Aabb) -> Self {
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from);
        Self::from_planes(axes.into_iter().flat_map(|n| [(n, bounds.max), (-n, bounds.min)]))
    }

    /// What a camera that does not roll can see. `fov` is in radians from the picture's bottom to
    /// its top, and `aspect` is its width over its height. Seen from straight above, +x is right.
    pub fn frustum(eye: Vec3, target: Vec3, fov: f32, aspect: f32) -> Self {
        let ahead = (target - eye).normalized();
        let level = ahead.cross(Vec3::new(0.0, 1.0, 0.0));
        let right =
            if level.length() > 1e-4 { level.normalized() } else { Vec3::new(1.0, 0.0, 0.0) };
        let (up, slope) = (right.cross(ahead), libm::tanf(0.5 * fov));
        let sides = [(up, slope), (-up, slope), (right, slope * aspect), (-right, slope * aspect)];
        Self::from_planes(sides.map(|(side, slope)| (side - ahead * slope, eye)))
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.planes.iter().all(|(normal, offset)| normal.length() > 0.5 && offset.is_finite())
    }

    pub(crate) fn scaled(&self, scale: f32) -> Self {
        Self { planes: self.planes.iter().map(|&(n, offset)| (n, offset * scale)).collect() }
    }

    /// Whether a sphere is certainly out of view.
    pub(crate) fn hides(&self, centre: Vec3, radius: f32) -> bool {
        self.planes.iter().any(|&(normal, offset)| normal.dot(centre) - offset > radius)
    }

    /// The height at which a sphere that rises from `centre` is out of view. It may be infinite.
    pub(crate) fn ceiling(&self, centre: Vec3, radius: f32) -> f32 {
        let overhead = self.planes.iter().filter(|(normal, _)| normal.y > 1e-3);
        let rises = overhead.map(|&(n, offset)| (offset + radius - n.dot(centre)) / n.y);
        centre.y + rises.fold(f32::INFINITY, f32::min).max(0.0)
    }

    /// The least upward speed that keeps a sphere out of view for `hidden_for` seconds at the top
    /// of its flight. Of `velocity`, only a horizontal part that carries it into view counts.
    pub(crate) fn escape_speed(
        &self,
        centre: Vec3,
        velocity: Vec3,
        radius: f32,
        hidden_for: f32,
    ) -> f32 {
        let overhead = self.planes.iter().filter(|(normal, _)| normal.y > 1e-3);
        let speeds = overhead.map(|&(n, offset)| {
            let climb = ((offset + radius - n.dot(centre)) / n.y).max(0.0);
            let by_drift = ((n.x * velocity.x + n.z * velocity.z) / n.y).min(0.0);
            (2.0 * GRAVITY * climb + (GRAVITY * hidden_for) * (GRAVITY * hidden_for)).sqrt()
                - by_drift
        });
        speeds.fold(f32::INFINITY, f32::min).max(MIN_EXIT_SPEED)
    }

    /// Seconds until a sphere in flight has been out of view for `hidden_for` seconds, if it ever
    /// is.
    pub(crate) fn exit(&self, centre: Vec3, velocity: Vec3, radius: f32, hidden_for: f32) -> f32 {
        let through = |&(normal, offset): &(Vec3, f32)| {
            let (inside, speed) = (offset + radius - normal.dot(centre), normal.dot(velocity));
            let acceleration = -GRAVITY * normal.y;
            if inside <= 0.0
                && inside <= (speed + 0.5 * acceleration * hidden_for) * hidden_for
                && speed >= 0.0
            {
                return Some(hidden_for);
            }
            // This form of the quadratic's root stays finite for a vertical plane.
            let rate = speed + (speed * speed + 2.0 * acceleration * inside.max(0.0)).sqrt();
            let time = 2.0 * inside.max(0.0) / rate + hidden_for;
            (rate > 0.0 && (speed + 0.5 * acceleration * time) * time >= inside - 1e-5)
                .then_some(time)
        };
        self.planes.iter().filter_map(through).fold(f32::INFINITY, f32::min)
    }
}
