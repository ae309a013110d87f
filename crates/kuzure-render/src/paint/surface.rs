//! What the camera sees at each sample.

use std::array::from_fn;

use kuzure_core::math::{Real, Vec3};
use kuzure_core::shape::Primitive;

use super::lens::{Seen, Slope};
use super::raster::{Raster, SAMPLES, Samples};

/// Each pixel of a 3×3 block takes different taps of the light, and the block shares them.
pub const PHASES: usize = 9;

/// One face of one solid, or the backdrop.
#[derive(Clone, Copy, PartialEq)]
pub struct Face(u32);

impl Face {
    /// The ground or the sky.
    pub const BACKDROP: Self = Self(u32::MAX);

    pub fn solid(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn axis(self) -> usize {
        (self.0 & 3) as usize
    }
}

/// The nearest surface at each sample of a pixel. The sky has a nearness of 0.
#[derive(Clone, Copy)]
pub struct Pixel {
    pub nearness: Samples,
    pub faces: Samples<Face>,
}

/// A point on a surface, in the camera's frame.
#[derive(Clone, Copy, Default)]
pub struct Surfel {
    pub point: Vec3,
    pub normal: Vec3,
}

/// Fills `pixels` with the nearest of the ground and the solids.
pub fn draw(raster: &Raster, ground: Slope, solids: &[Seen], pixels: &mut Vec<Pixel>) {
    let ([xs, ys], [centre_x, centre_y]) = (raster.pattern, raster.lens.centre);
    pixels.clear();
    for row in 0..raster.height {
        // The camera does not roll, so the ground is equally near all along a row.
        let nearness =
            from_fn(|s| ground.at(xs[s] - centre_x, row as f32 + ys[s] - centre_y).greater(0.0));
        let backdrop = Pixel { nearness, faces: [Face::BACKDROP; SAMPLES] };
        pixels.extend(std::iter::repeat_n(backdrop, raster.width));
    }
    for (index, solid) in solids.iter().enumerate() {
        raster.scan(solid, |pixel, near, axes| {
            let kept = pixels[pixel];
            let face = |s: usize| Face((index as u32) << 2 | axes[s]);
            pixels[pixel] = Pixel {
                faces: from_fn(
                    |s| if near[s] > kept.nearness[s] { face(s) } else { kept.faces[s] },
                ),
                nearness: from_fn(|s| near[s].greater(kept.nearness[s])),
            };
        });
    }
}

/// The outward normal at a visible point of a solid's face on an axis.
#[inline(always)]
pub fn normal(solid: &Seen, axis: usize, point: Vec3) -> Vec3 {
    match solid.primitive {
        Primitive::Sphere(radius) => (point - solid.centre) * (1.0 / radius),
        Primitive::Cuboid(_) => solid.axes[axis] * -solid.axes[axis].dot(point).sign(),
    }
}
