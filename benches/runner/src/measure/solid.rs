//! The geometry of a posed shape.

use bench_harness::{Pose, Shape};
use glam::{DMat3, DVec3, Quat, Vec3};
use parry3d::shape::SharedShape;

/// A box grown by a radius. One of the two is always zero, which gives a sphere or a plain box.
/// Any other shape is `general`.
pub struct Solid {
    centre: DVec3,
    axes: DMat3,
    half: DVec3,
    radius: f64,
    general: Option<SharedShape>,
    pose: parry3d::math::Pose,
}

impl Solid {
    pub fn new(shape: &Shape, pose: &Pose) -> Self {
        let (half, radius) = match *shape {
            Shape::Box { half_extents } => (Vec3::from(half_extents).as_dvec3(), 0.0),
            Shape::Sphere { radius } => (DVec3::ZERO, radius.into()),
            _ => (DVec3::ZERO, 0.0),
        };
        let general =
            (!matches!(shape, Shape::Box { .. } | Shape::Sphere { .. })).then(|| general(shape));
        let axes = DMat3::from_quat(Quat::from_array(pose.rotation).as_dquat().normalize());
        let (centre, turn) = (Vec3::from(pose.position), Quat::from_array(pose.rotation));
        let pose = parry3d::math::Pose::from_parts(centre, turn.normalize());
        Self { centre: centre.as_dvec3(), axes, half, radius, general, pose }
    }

    /// The lowest and the highest corner of the bounding box.
    pub fn bounds(&self) -> [DVec3; 2] {
        if let Some(bounds) = self.general.as_ref().map(|it| it.compute_aabb(&self.pose)) {
            return [bounds.mins, bounds.maxs].map(Vec3::as_dvec3);
        }
        let reach = self.axes.abs() * self.half + self.radius;
        [self.centre - reach, self.centre + reach]
    }

    /// The vectors from the centre to three faces that meet.
    pub fn half_edges(&self) -> [DVec3; 3] {
        [0, 1, 2].map(|axis| self.axes.col(axis) * self.half[axis])
    }

    /// The shortest move that parts two solids, in m. It is negative if they are apart.
    pub fn depth(&self, other: &Self) -> f64 {
        if self.general.is_some() || other.general.is_some() {
            let [a, b] = [self, other].map(Self::shape);
            let contact = parry3d::query::contact(&self.pose, &*a, &other.pose, &*b, 0.01);
            contact.ok().flatten().map_or(f64::MIN, |contact| -f64::from(contact.dist))
        } else if other.radius > 0.0 {
            other.radius - self.distance(other.centre)
        } else if self.radius > 0.0 {
            other.depth(self)
        } else {
            self.depth_of_boxes(other)
        }
    }

    fn shape(&self) -> SharedShape {
        let [x, y, z] = self.half.as_vec3().into();
        match &self.general {
            Some(general) => general.clone(),
            None if self.radius > 0.0 => SharedShape::ball(self.radius as f32),
            None => SharedShape::cuboid(x, y, z),
        }
    }

    /// The signed distance from the surface to a point.
    fn distance(&self, point: DVec3) -> f64 {
        let beyond = (self.axes.transpose() * (point - self.centre)).abs() - self.half;
        beyond.max(DVec3::ZERO).length() + beyond.max_element().min(0.0) - self.radius
    }

    /// Boxes part soonest along the normal of a face, or across an edge of each.
    fn depth_of_boxes(&self, other: &Self) -> f64 {
        let [ours, theirs] = [self, other].map(|it| [0, 1, 2].map(|axis| it.axes.col(axis)));
        let across = ours.into_iter().flat_map(|a| theirs.map(|b| a.cross(b)));
        let directions = across.chain(ours).chain(theirs).filter_map(DVec3::try_normalize);
        let depth_along = |direction: DVec3| {
            let reach = |it: &Self| (it.axes.transpose() * direction).abs().dot(it.half);
            reach(self) + reach(other) - (other.centre - self.centre).dot(direction).abs()
        };
        directions.map(depth_along).fold(f64::INFINITY, f64::min)
    }
}

fn general(shape: &Shape) -> SharedShape {
    let vectors = |points: &[[f32; 3]]| Vec::from_iter(points.iter().copied().map(Vec3::from));
    match *shape {
        Shape::Box { half_extents: [x, y, z] } => SharedShape::cuboid(x, y, z),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Capsule { half_height, radius } => SharedShape::capsule_y(half_height, radius),
        Shape::Hull { ref points } => {
            SharedShape::convex_hull(&vectors(points)).expect("the hull holds a solid")
        }
        Shape::Compound { ref parts } => SharedShape::compound(
            parts
                .iter()
                .map(|part| (parry3d::math::Pose::IDENTITY, general(&part.shape)))
                .collect(),
        ),
        Shape::Mesh { ref vertices, ref triangles } => {
            SharedShape::trimesh(vectors(vertices), triangles.clone())
                .expect("the mesh has triangles")
        }
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::FRAC_PI_4;
    use std::f64::consts::SQRT_2;

    use super::*;

    const CUBE: Shape = Shape::Box { half_extents: [0.5; 3] };
    const BALL: Shape = Shape::Sphere { radius: 0.5 };

    fn at(shape: Shape, position: [f32; 3], rotation: Quat) -> Solid {
        Solid::new(&shape, &Pose { position, rotation: rotation.into() })
    }

    #[test]
    fn crossed_edges_overlap_by_their_reach_less_their_distance() {
        let lower = at(CUBE, [0.0; 3], Quat::from_rotation_x(FRAC_PI_4));
        let upper = at(CUBE, [0.0, 1.375, 0.0], Quat::from_rotation_z(FRAC_PI_4));
        assert!((lower.depth(&upper) - (SQRT_2 - 1.375)).abs() < 1e-6);
    }

    #[test]
    fn a_ball_overlaps_by_its_radius_less_its_distance_from_the_surface() {
        let [cube, ball] = [CUBE, BALL].map(|shape| at(shape, [0.0; 3], Quat::IDENTITY));
        let other = at(BALL, [0.75, 0.75, 0.0], Quat::IDENTITY);
        assert!((other.depth(&cube) - (0.5 - 0.25 * SQRT_2)).abs() < 1e-9);
        assert!((other.depth(&ball) - (1.0 - 0.75 * SQRT_2)).abs() < 1e-9);
        assert_eq!(cube.depth(&ball), 1.0);
    }
}
