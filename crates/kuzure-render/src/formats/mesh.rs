//! Tessellation of drawables, for glTF.

use std::f32::consts::FRAC_PI_2;

use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::Primitive;

use crate::drawable::{Drawable, Geometry};
use crate::tuning::OCTANT_SEGMENTS;
use crate::tuning::{BEVEL, CHECKER_TINT};

/// An indexed triangle mesh, wound anticlockwise as seen from outside.
#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    /// Vertex colours, which multiply the material's colour.
    pub tints: Vec<[f32; 3]>,
    pub indices: Vec<u32>,
    /// Whether any triangle can be seen from behind.
    pub two_sided: bool,
}

impl Mesh {
    /// A horizontal square around the origin that faces up.
    pub fn ground_quad(half: f32) -> Self {
        let mut mesh = Self::default();
        for [x, z] in [[-half, -half], [-half, half], [half, half], [half, -half]] {
            mesh.vertex(&Pose::IDENTITY, Vec3::new(x, 0.0, z), Vec3::new(0.0, 1.0, 0.0), 1.0);
        }
        mesh.quad([0, 1, 2, 3]);
        mesh
    }

    pub fn add(&mut self, drawable: &Drawable) {
        match (drawable.primitive, drawable.geometry) {
            (Primitive::Sphere(radius), _) => self.add_sphere(radius, &drawable.pose),
            (Primitive::Cuboid(half), Geometry::Primitive) => self.add_box(half, &drawable.pose),
            (_, Geometry::Triangle([a, b, c])) => {
                let normal = (b - a).cross(c - a).normalized();
                let corners =
                    [a, b, c].map(|corner| self.vertex(&drawable.pose, corner, normal, 1.0));
                self.triangle(corners);
                self.two_sided = true;
            }
            (Primitive::Cuboid(half), geometry) => {
                self.add_revolved(half, geometry, &drawable.pose)
            }
        }
    }

    /// A capsule or cylinder: a profile revolved about y, octant by octant. A profile point is a
    /// position and a normal in x and y.
    fn add_revolved(&mut self, half: Vec3, geometry: Geometry, pose: &Pose) {
        let arc = |step: u32| libm::sincosf(FRAC_PI_2 * step as f32 / OCTANT_SEGMENTS as f32);
        let mut profile = vec![[half.x, 0.0, 1.0, 0.0]];
        if geometry == Geometry::Capsule {
            let point = |(y, x): (f32, f32)| [x * half.x, half.y + (y - 1.0) * half.x, x, y];
            profile.extend((0..=OCTANT_SEGMENTS).map(arc).map(point));
        } else {
            let Vec3 { x, y, .. } = half;
            profile.extend([[x, y, 1.0, 0.0], [x, y, 0.0, 1.0], [0.0, y, 0.0, 1.0]]);
        }
        for signs in octants() {
            let tint = if signs.x * signs.z > 0.0 { CHECKER_TINT } else { 1.0 };
            for (ring, &[x, y, outward, upward]) in profile.iter().enumerate() {
                for step in 0..=OCTANT_SEGMENTS {
                    let (sin, cos) = arc(step);
                    let revolved =
                        |x: f32, y: f32| Vec3::new(x * cos, y, x * sin).component_mul(signs);
                    let vertex = self.vertex(pose, revolved(x, y), revolved(outward, upward), tint);
                    if ring > 0 && step > 0 {
                        self.quad([
                            vertex,
                            vertex - 1,
                            vertex - OCTANT_SEGMENTS - 2,
                            vertex - OCTANT_SEGMENTS - 1,
                        ]);
                    }
                }
            }
        }
    }

    /// A box with bevels, whose corners have a vertex for each of their three faces.
    fn add_box(&mut self, half: Vec3, pose: &Pose) {
        let (first, bevel) = (self.positions.len() as u32, BEVEL * half.min_element());
        let axes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]].map(Vec3::from);
        for signs in octants() {
            for normal in axes.map(|axis| axis.component_mul(signs)) {
                let point = (half - Vec3::splat(bevel)).component_mul(signs) + normal * bevel;
                self.vertex(pose, point, normal, 1.0);
            }
        }
        let at = |corner: u32, axis: u32| first + 3 * corner + axis;
        for corner in 0..8 {
            self.triangle([0, 1, 2].map(|axis| at(corner, axis)));
            for axis in 0..3 {
                let (next, third) = ((axis + 1) % 3, (axis + 2) % 3);
                let (u, v, far) = (1 << next, 1 << third, corner | 1 << axis);
                if corner & (u | v) == 0 {
                    self.quad([0, u, u | v, v].map(|step| at(corner | step, axis)));
                }
                if far != corner {
                    self.quad([at(corner, next), at(far, next), at(far, third), at(corner, third)]);
                }
            }
        }
    }

    fn add_sphere(&mut self, radius: f32, pose: &Pose) {
        for signs in octants() {
            let tint = if signs.x * signs.y * signs.z > 0.0 { CHECKER_TINT } else { 1.0 };
            for row in 0..=OCTANT_SEGMENTS {
                for step in 0..=row {
                    let weights = [step, OCTANT_SEGMENTS - row, row - step].map(|part| part as f32);
                    let normal = Vec3::from(weights).component_mul(signs).normalized();
                    let vertex = self.vertex(pose, normal * radius, normal, tint);
                    if step > 0 {
                        self.triangle([vertex, vertex - 1, vertex - row - 1]);
                    }
                    if step > 0 && step < row {
                        self.triangle([vertex, vertex - row - 1, vertex - row]);
                    }
                }
            }
        }
    }

    fn vertex(&mut self, pose: &Pose, point: Vec3, normal: Vec3, tint: f32) -> u32 {
        self.positions.push(pose.transform(point).into());
        self.normals.push(pose.rotation.rotate(normal).normalized().into());
        self.tints.push([tint; 3]);
        self.positions.len() as u32 - 1
    }

    fn quad(&mut self, [a, b, c, d]: [u32; 4]) {
        self.triangle([a, b, c]);
        self.triangle([a, c, d]);
    }

    /// Adds a triangle, wound to agree with its first vertex's normal.
    fn triangle(&mut self, [a, b, c]: [u32; 3]) {
        let [p, q, r] = [a, b, c].map(|index| Vec3::from(self.positions[index as usize]));
        let outward = (q - p).cross(r - p).dot(self.normals[a as usize].into()) > 0.0;
        self.indices.extend(if outward { [a, b, c] } else { [a, c, b] });
    }
}

fn octants() -> [Vec3; 8] {
    Aabb::from_half_extents(Vec3::ZERO, Vec3::splat(1.0)).corners()
}
