//! What the camera sees at each sample.

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};
use kuzure_core::shape::Primitive;

use super::lens::{Seen, Slope};
use super::raster::{Raster, SAMPLES, Target};
use crate::solids::Form;

/// One face of one solid, or the backdrop.
#[derive(Clone, Copy, PartialEq)]
pub struct Face(u32);

impl Face {
    /// The ground or the sky.
    pub const BACKDROP: Self = Self(0x7f00_0000);

    pub fn solid(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn axis(self) -> usize {
        (self.0 & 3) as usize
    }
}

/// The nearest surface at each sample. The sky has a nearness of 0.
#[derive(Default)]
pub struct Surfaces {
    nearness: Vec<[f32; SAMPLES]>,
    /// The bits of each [`Face`], as numbers so that lanes can choose between them.
    faces: Vec<[f32; SAMPLES]>,
}

impl Surfaces {
    /// Leaves only the ground and the sky.
    pub fn clear(&mut self, raster: &Raster, ground: Slope) {
        self.nearness.clear();
        for row in 0..raster.height {
            // The camera does not roll, so the ground is equally near all along a row.
            let y = row as f32 - raster.lens.centre[1];
            let near = raster.pattern[1].map(|down| ground.at(0.0, y + down).simd_max(0.0));
            self.nearness.extend(std::iter::repeat_n(near, raster.stride()));
        }
        self.faces.clear();
        self.faces.resize(self.nearness.len(), [f32::from_bits(Face::BACKDROP.0); SAMPLES]);
    }

    #[inline(always)]
    pub fn nearness(&self, pixel: usize) -> [f32; SAMPLES] {
        self.nearness[pixel]
    }

    #[inline(always)]
    pub fn faces(&self, pixel: usize) -> [Face; SAMPLES] {
        self.faces[pixel].map(|tag| Face(tag.to_bits()))
    }
}

impl Target for Surfaces {
    #[inline(always)]
    fn put<L: Lanes>(&mut self, lanes: L, index: usize, near: L::F, tag: L::F) {
        let nearness = &mut self.nearness.as_flattened_mut()[index..];
        let kept = lanes.load(nearness);
        let nearer = near.simd_gt(kept);
        if L::F::bitmask(nearer) != 0 {
            let faces = &mut self.faces.as_flattened_mut()[index..];
            lanes.store(L::F::select(nearer, tag, lanes.load(faces)), faces);
            lanes.store(L::F::select(nearer, near, kept), nearness);
        }
    }
}

/// The outward normal at a visible point of a solid's face on an axis.
#[inline(always)]
pub fn normal(solid: &Seen, axis: usize, point: Vec3) -> Vec3 {
    let from_middle = point - solid.centre;
    let from_axis = |limit: f32| {
        (from_middle - solid.axes[1] * solid.axes[1].dot(from_middle).clamp_abs(limit)).normalized()
    };
    match (solid.primitive, solid.form) {
        (Primitive::Sphere(radius), _) => from_middle * (1.0 / radius),
        (Primitive::Cuboid(half), Form::Capsule) => from_axis(half.y - half.x),
        (Primitive::Cuboid(half), Form::Cylinder) if axis == 0 => from_axis(2.0 * half.y),
        _ => solid.axes[axis] * -solid.axes[axis].dot(point).sign(),
    }
}
