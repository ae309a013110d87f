//! The world as line segments, to draw over a game's own picture.

use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::BodyKind;
use kuzure_geometry::shape::Convex;

use super::World;

/// The corners of the outline of a shape, in each of its three planes.
const OUTLINE_CORNERS: usize = 24;

/// The length of a contact's normal, in metres.
const NORMAL_LENGTH: f32 = 0.2;

/// A segment of [`World::debug_lines`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// Its two ends, in world space.
    pub ends: [[f32; 3]; 2],
    /// In sRGB: orange for an awake body, blue for a sleeping one, grey for one that is not
    /// dynamic, red for a contact's normal and green for a joint.
    pub color: [u8; 3],
}

impl World {
    /// The outline of every collider, the normal of every contact point, and the anchors of every joint.
    pub fn debug_lines(&self) -> Vec<DebugLine> {
        let mut lines = Vec::new();
        let mut line =
            |ends: [Vec3; 2], color| lines.push(DebugLine { ends: ends.map(Into::into), color });
        for body in self.bodies() {
            let color = match body.kind() {
                BodyKind::Dynamic if body.is_asleep() => [90, 140, 230],
                BodyKind::Dynamic => [240, 150, 40],
                _ => [150; 3],
            };
            for collider in
                self.colliders.list(self.bodies.infos[body.index as usize].first_collider)
            {
                let (shape, pose) = self.colliders.current_shape(collider, &self.bodies.states);
                shape.for_each_convex(&|_| true, |convex| {
                    self.outline(convex)
                        .into_iter()
                        .for_each(|ends| line(ends.map(|end| pose.transform(end)), color));
                });
            }
        }
        for contact in self.contacts() {
            for point in contact.points().iter().map(|point| Vec3::from(point.position())) {
                line([point, point + Vec3::from(contact.normal()) * NORMAL_LENGTH], [230, 50, 50]);
            }
        }
        for joint in self.joints() {
            let (anchors, green) = (joint.anchors().map(Vec3::from), [60, 200, 90]);
            line(anchors, green);
            for (body, anchor) in joint.bodies().into_iter().zip(anchors) {
                let body = body
                    .and_then(|id| self.body(id).ok())
                    .filter(|body| body.kind() == BodyKind::Dynamic);
                body.into_iter()
                    .for_each(|body| line([body.center_of_mass().into(), anchor], green));
            }
        }
        lines
    }

    /// Rings of support points around each axis, a little to either side of the middle. Those of a
    /// box are its edges, and those of a ball are circles.
    fn outline(&self, convex: Convex<'_>) -> Vec<[Vec3; 2]> {
        let mut edges = Vec::new();
        for (axis, tilt) in (0..3).flat_map(|axis| [(axis, -1e-3), (axis, 1e-3)]) {
            let corner = |index: usize| {
                // A point of a square's perimeter serves as a direction, with no trigonometry.
                let along = (index % (OUTLINE_CORNERS / 4)) as f32 + 0.5;
                let [mut u, mut v] = [1.0, along * 8.0 / OUTLINE_CORNERS as f32 - 1.0];
                (0..index / (OUTLINE_CORNERS / 4)).for_each(|_| [u, v] = [-v, u]);
                let direction = Vec3::unit(axis) * tilt
                    + Vec3::unit((axis + 1) % 3) * u
                    + Vec3::unit((axis + 2) % 3) * v;
                convex.support_at(&Pose::IDENTITY, direction, self.simd_level)
                    + direction * (convex.radius / direction.length())
            };
            for [a, b] in
                (0..OUTLINE_CORNERS).map(|index| [index, (index + 1) % OUTLINE_CORNERS].map(corner))
            {
                if a != b && !edges.contains(&[a, b]) && !edges.contains(&[b, a]) {
                    edges.push([a, b]);
                }
            }
        }
        edges
    }
}
