//! Shading: bevelled boxes, and round shapes with a checker that shows their spin.

use kuzure_core::math::{Real, Vec3};
use kuzure_core::shape::Primitive;

use super::lighting::Visibility;
use super::projection::ViewDrawable;
use super::samples;
use crate::drawable::Geometry;
use crate::tuning;
use crate::tuning::EDGE_DARKNESS;

/// The directions of the lights, in view space.
pub struct Lights {
    pub sun: Vec3,
    pub up: Vec3,
    /// The width of a pixel at a distance of a metre.
    pub pixel_size: f32,
    /// Whether the faces of boxes count as printed.
    pub is_printed: bool,
}

/// An edge of a box, as seen from a point on one of its faces.
struct Edge {
    /// In pixels.
    distance: f32,
    /// Pixels for a metre toward the edge.
    pixels_per_metre: f32,
    outward: Vec3,
}

impl Lights {
    /// The light that a surface gives back. A printed one that turns to the camera gives back
    /// exactly its colour, unless it is in shadow.
    pub fn illumination(&self, normal: Vec3, is_print: bool, light: Visibility) -> Vec3 {
        let [from, to] = tuning::PRINT_FACING;
        if !is_print || -normal.z <= from {
            return self.diffuse(normal, light);
        }
        let exact = Vec3::splat(1.0 - tuning::PRINT_SHADOW * (1.0 - light.sun / 0.7).simd_max(0.0));
        match (to + normal.z) / (to - from) {
            ..=0.0 => exact,
            lit => exact + (self.diffuse(normal, light) - exact) * lit,
        }
    }

    /// The linear colour of a visible point on a drawable's face.
    #[inline(always)]
    pub fn shade(
        &self,
        drawable: &ViewDrawable,
        axis: usize,
        point: Vec3,
        color: Vec3,
        light: Visibility,
    ) -> Vec3 {
        let normal = samples::normal(drawable, axis, point);
        match (drawable.primitive, drawable.geometry) {
            (Primitive::Cuboid(half), Geometry::Primitive) => {
                let (tilt, edge_coverage) = self.edges(drawable, half, axis, point);
                self.illumination((normal + tilt).normalized(), self.is_printed, light)
                    .component_mul(color)
                    * (1.0 - EDGE_DARKNESS * edge_coverage)
            }
            (_, Geometry::Triangle(_)) => self.diffuse(normal, light).component_mul(color),
            (Primitive::Cuboid(half), _) => {
                // A cylinder or capsule that is too thin to resolve its stripes has none.
                let (axes, pixel) =
                    ([drawable.axes[0], drawable.axes[2]], point.z * self.pixel_size);
                let striped = checker(&axes, point - drawable.centre, color, pixel);
                let color = if half.x > 4.0 * pixel { striped } else { color };
                self.diffuse(normal, light).component_mul(color)
            }
            (Primitive::Sphere(radius), _) => {
                let color =
                    checker(&drawable.axes, normal, color, point.z * self.pixel_size / radius);
                self.diffuse(normal, light).component_mul(color)
                    + self.specular(normal, point, light)
            }
        }
    }

    /// The linear colour and the opacity of a visible point on a translucent drawable.
    pub fn shade_translucent(
        &self,
        drawable: &ViewDrawable,
        axis: usize,
        point: Vec3,
        color: Vec3,
    ) -> (Vec3, f32) {
        let normal = samples::normal(drawable, axis, point);
        let rim = match (drawable.primitive, drawable.geometry) {
            (Primitive::Cuboid(half), Geometry::Primitive) => {
                let proximity =
                    |other| 1.0 - self.edge(drawable, half, [axis, other], point).distance / 1.2;
                proximity((axis + 1) % 3).max(proximity((axis + 2) % 3)).max(0.0)
            }
            _ => 1.0 - 0.85 * normal.dot(point.normalized()).abs().sqrt(),
        };
        let lit = self.diffuse(normal, Visibility::FULL);
        (lit.component_mul(color) * (1.0 - 0.5 * rim), 0.07 + 0.4 * rim)
    }

    #[inline(always)]
    fn diffuse(&self, normal: Vec3, light: Visibility) -> Vec3 {
        let ambient = tuning::BOUNCE_COLOR
            + (tuning::SKY_COLOR - tuning::BOUNCE_COLOR) * (0.5 + 0.5 * normal.dot(self.up));
        let direct = normal.dot(self.sun).simd_max(0.0) * light.sun;
        ambient * (light.sky * (0.35 + 0.65 * light.sky))
            + tuning::SUN_COLOR * (direct * (0.6 + 0.4 * light.sky))
    }

    fn specular(&self, normal: Vec3, point: Vec3, light: Visibility) -> Vec3 {
        let to_eye = -point.normalized();
        let highlight =
            (0..6).fold(normal.dot((to_eye + self.sun).normalized()).max(0.0), |it, _| it * it);
        let grazing = 1.0 - normal.dot(to_eye);
        tuning::SUN_COLOR * (0.4 * highlight * light.sun)
            + tuning::SKY_COLOR * (0.25 * grazing * grazing * grazing * light.sky)
    }

    /// The bevels' offset to the normal at a point, and the pixel's coverage by edge lines.
    #[inline(always)]
    fn edges(&self, drawable: &ViewDrawable, half: Vec3, axis: usize, point: Vec3) -> (Vec3, f32) {
        let (mut tilt, mut uncovered) = (Vec3::ZERO, 1.0);
        for other in [(axis + 1) % 3, (axis + 2) % 3] {
            let Edge { distance, pixels_per_metre, outward } =
                self.edge(drawable, half, [axis, other], point);
            let bevel = (tuning::BEVEL * half.min_element() * pixels_per_metre).simd_min(4.0);
            // A line thinner than a pixel is drawn a pixel wide and fainter, so that it does not
            // alias. Its strength has a minimum, which keeps small bricks apart.
            let coverage = |width: f32| (1.0 - distance / width.simd_max(1.0)).simd_max(0.0);
            tilt += outward * (coverage(bevel + 0.5) * bevel.simd_min(1.0));
            let face_width = (0.4 * half.to_array()[other] * pixels_per_metre).simd_min(1.0);
            uncovered *=
                1.0 - coverage(0.5 * bevel) * (0.55 * face_width + 0.4 * bevel).simd_min(1.0);
        }
        (tilt, 1.0 - uncovered)
    }

    /// The nearer edge along `axes[1]`, for a point on the face whose normal is along `axes[0]`.
    #[inline(always)]
    fn edge(&self, drawable: &ViewDrawable, half: Vec3, axes: [usize; 2], point: Vec3) -> Edge {
        let (normal, along) = (drawable.axes[axes[0]], drawable.axes[axes[1]]);
        let coordinate = along.dot(point - drawable.centre);
        let facing = normal.dot(point);
        // The screen-space gradient of `coordinate`, times `facing`.
        let gradient = along * facing - normal * along.dot(point);
        let footprint =
            (gradient.x * gradient.x + gradient.y * gradient.y).sqrt() * point.z * self.pixel_size;
        let pixels_per_metre = facing.abs() / footprint.simd_max(1e-30);
        let distance = (half.to_array()[axes[1]] - coordinate.abs()).simd_max(0.0);
        Edge {
            distance: distance * pixels_per_metre,
            pixels_per_metre,
            outward: along * coordinate.sign(),
        }
    }
}

/// A checker that alternates across planes through the centre, with transitions `blur` wide.
fn checker(planes: &[Vec3], coordinate: Vec3, color: Vec3, blur: f32) -> Vec3 {
    let side: f32 =
        planes.iter().map(|axis| (2.0 * axis.dot(coordinate) / blur).clamp_abs(1.0)).product();
    let dark = color.dot(Vec3::new(0.2, 0.7, 0.1)) < 0.12;
    let other = if dark { color * 1.6 + Vec3::splat(0.05) } else { color * tuning::CHECKER_TINT };
    color + (other - color) * (0.5 + 0.5 * side)
}
