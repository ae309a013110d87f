//! The colour of a solid at a point: bevelled bricks, and round things with markings that show their spin.

use kuzure_core::math::{Real, Vec3};
use kuzure_core::shape::Primitive;

use super::lens::Seen;
use super::light::Light;
use super::surface;
use crate::look;
use crate::solids::Form;

/// How much darker than its face the very edge of a box is.
const SEAM: f32 = 0.55;

/// The lights, in the camera's frame.
pub struct Lamps {
    pub sun: Vec3,
    pub up: Vec3,
    /// The width of a pixel at a distance of a metre.
    pub pixel: f32,
}

impl Lamps {
    /// The linear colour of a visible point on a solid's face.
    #[inline(always)]
    pub fn shade(&self, solid: &Seen, axis: usize, point: Vec3, color: Vec3, light: Light) -> Vec3 {
        let normal = surface::normal(solid, axis, point);
        match (solid.primitive, solid.form) {
            (Primitive::Cuboid(half), Form::Whole) => {
                let (tilt, seam) = self.edges(solid, half, axis, point);
                self.matte((normal + tilt).normalized(), light).component_mul(color)
                    * (1.0 - SEAM * seam)
            }
            (_, Form::Triangle(_)) => self.matte(normal, light).component_mul(color),
            (Primitive::Cuboid(half), _) => {
                // A rod too thin for its stripes to be made out is plain.
                let (axes, pixel) = ([solid.axes[0], solid.axes[2]], point.z * self.pixel);
                let striped = marked(&axes, point - solid.centre, color, pixel);
                let color = if half.x > 4.0 * pixel { striped } else { color };
                self.matte(normal, light).component_mul(color)
            }
            (Primitive::Sphere(radius), _) => {
                let color = marked(&solid.axes, normal, color, point.z * self.pixel / radius);
                self.matte(normal, light).component_mul(color) + self.gloss(normal, point, light)
            }
        }
    }

    /// The linear colour and the opacity of a visible point on a solid of glass.
    pub fn glass(&self, solid: &Seen, axis: usize, point: Vec3, color: Vec3) -> (Vec3, f32) {
        let normal = surface::normal(solid, axis, point);
        let rim = match (solid.primitive, solid.form) {
            (Primitive::Cuboid(half), Form::Whole) => {
                let near = |other| 1.0 - self.edge(solid, half, [axis, other], point).0 / 1.2;
                near((axis + 1) % 3).max(near((axis + 2) % 3)).max(0.0)
            }
            _ => 1.0 - 0.85 * normal.dot(point.normalized()).abs().sqrt(),
        };
        let lit = self.matte(normal, Light::FULL);
        (lit.component_mul(color) * (1.0 - 0.5 * rim), 0.07 + 0.4 * rim)
    }

    #[inline(always)]
    fn matte(&self, normal: Vec3, light: Light) -> Vec3 {
        let around = look::BOUNCE + (look::SKY - look::BOUNCE) * (0.5 + 0.5 * normal.dot(self.up));
        let direct = normal.dot(self.sun).simd_max(0.0) * light.sun;
        around * (light.sky * (0.35 + 0.65 * light.sky))
            + look::SUN * (direct * (0.6 + 0.4 * light.sky))
    }

    fn gloss(&self, normal: Vec3, point: Vec3, light: Light) -> Vec3 {
        let back = -point.normalized();
        let glint =
            (0..6).fold(normal.dot((back + self.sun).normalized()).max(0.0), |it, _| it * it);
        let grazing = 1.0 - normal.dot(back);
        look::SUN * (0.4 * glint * light.sun)
            + look::SKY * (0.25 * grazing * grazing * grazing * light.sky)
    }

    /// How far the bevels tilt the normal at a point, and how much of the pixel is seam.
    #[inline(always)]
    fn edges(&self, solid: &Seen, half: Vec3, axis: usize, point: Vec3) -> (Vec3, f32) {
        let (mut tilt, mut clear) = (Vec3::ZERO, 1.0);
        for other in [(axis + 1) % 3, (axis + 2) % 3] {
            let (away, per_metre, outward) = self.edge(solid, half, [axis, other], point);
            let bevel = (look::BEVEL * half.min_element() * per_metre).simd_min(4.0);
            // A line thinner than a pixel is drawn a pixel wide and fainter, so that it does not
            // break up. Its strength has a floor, which keeps small bricks apart.
            let cover = |width: f32| (1.0 - away / width.simd_max(1.0)).simd_max(0.0);
            tilt += outward * (cover(bevel + 0.5) * bevel.simd_min(1.0));
            let room = (0.4 * half.to_array()[other] * per_metre).simd_min(1.0);
            clear *= 1.0 - cover(0.5 * bevel) * (0.55 * room + 0.4 * bevel).simd_min(1.0);
        }
        (tilt, 1.0 - clear)
    }

    /// For a point on the face on one axis, and the nearer edge along another: the pixels to that
    /// edge, the pixels for a metre toward it, and its direction.
    #[inline(always)]
    fn edge(&self, solid: &Seen, half: Vec3, axes: [usize; 2], point: Vec3) -> (f32, f32, Vec3) {
        let (normal, along) = (solid.axes[axes[0]], solid.axes[axes[1]]);
        let place = along.dot(point - solid.centre);
        let facing = normal.dot(point);
        // This is the gradient of `place` across the picture, times `facing`.
        let change = along * facing - normal * along.dot(point);
        let spread = (change.x * change.x + change.y * change.y).sqrt() * point.z * self.pixel;
        let per_metre = facing.abs() / spread.simd_max(1e-30);
        let away = (half.to_array()[axes[1]] - place.abs()).simd_max(0.0);
        (away * per_metre, per_metre, along * place.sign())
    }
}

/// A colour that alternates across the planes through the middle, with borders `blur` wide.
fn marked(planes: &[Vec3], place: Vec3, color: Vec3, blur: f32) -> Vec3 {
    let side: f32 =
        planes.iter().map(|axis| (2.0 * axis.dot(place) / blur).clamp_abs(1.0)).product();
    let dark = color.dot(Vec3::new(0.2, 0.7, 0.1)) < 0.12;
    let other = if dark { color * 1.6 + Vec3::splat(0.05) } else { color * look::MARKING };
    color + (other - color) * (0.5 + 0.5 * side)
}
