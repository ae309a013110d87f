//! The visibility buffer: inverse depth and face id at each sample.

use kuzure_core::lanes::Lanes;
use kuzure_core::math::{Real, Vec3};
use kuzure_core::shape::Primitive;

use super::projection::{ScreenPlane, ViewDrawable};
use super::rasterizer::{Rasterizer, RenderTarget, SAMPLES};
use crate::drawable::Geometry;

/// One face of one drawable, or the backdrop.
#[derive(Clone, Copy, PartialEq)]
pub struct FaceId(u32);

impl FaceId {
    /// The ground or the sky.
    pub const BACKDROP: Self = Self(0x7f00_0000);

    pub fn drawable(self) -> usize {
        (self.0 >> 2) as usize
    }

    pub fn axis(self) -> usize {
        (self.0 & 3) as usize
    }
}

/// The nearest surface at each sample. The sky has an inverse depth of 0.
#[derive(Default)]
pub struct SampleBuffer {
    inverse_depths: Vec<[f32; SAMPLES]>,
    /// The bits of each [`FaceId`], as floats so that lanes can select between them.
    faces: Vec<[f32; SAMPLES]>,
}

impl SampleBuffer {
    /// Leaves only the ground and the sky.
    pub fn clear(&mut self, rasterizer: &Rasterizer, ground: ScreenPlane) {
        self.inverse_depths.clear();
        for row in 0..rasterizer.height {
            // The camera does not roll, so the ground's depth is constant along a row.
            let y = row as f32 - rasterizer.projection.centre[1];
            let inverse_depth =
                rasterizer.pattern[1].map(|down| ground.at(0.0, y + down).simd_max(0.0));
            self.inverse_depths.extend(std::iter::repeat_n(inverse_depth, rasterizer.stride()));
        }
        self.faces.clear();
        self.faces.resize(self.inverse_depths.len(), [f32::from_bits(FaceId::BACKDROP.0); SAMPLES]);
    }

    #[inline(always)]
    pub fn inverse_depths(&self, pixel: usize) -> [f32; SAMPLES] {
        self.inverse_depths[pixel]
    }

    #[inline(always)]
    pub fn faces(&self, pixel: usize) -> [FaceId; SAMPLES] {
        self.faces[pixel].map(|face_id| FaceId(face_id.to_bits()))
    }
}

impl RenderTarget for SampleBuffer {
    #[inline(always)]
    fn write<L: Lanes>(&mut self, lanes: L, index: usize, inverse_depth: L::F, face_id: L::F) {
        let inverse_depths = &mut self.inverse_depths.as_flattened_mut()[index..];
        let stored = lanes.load(inverse_depths);
        let nearer = inverse_depth.simd_gt(stored);
        if L::F::bitmask(nearer) != 0 {
            let faces = &mut self.faces.as_flattened_mut()[index..];
            lanes.store(L::F::select(nearer, face_id, lanes.load(faces)), faces);
            lanes.store(L::F::select(nearer, inverse_depth, stored), inverse_depths);
        }
    }
}

/// The outward normal at a visible point of a drawable, on the face with this axis.
#[inline(always)]
pub fn normal(drawable: &ViewDrawable, axis: usize, point: Vec3) -> Vec3 {
    let from_centre = point - drawable.centre;
    let from_axis = |limit: f32| {
        (from_centre - drawable.axes[1] * drawable.axes[1].dot(from_centre).clamp_abs(limit))
            .normalized()
    };
    match (drawable.primitive, drawable.geometry) {
        (Primitive::Sphere(radius), _) => from_centre * (1.0 / radius),
        (Primitive::Cuboid(half), Geometry::Capsule) => from_axis(half.y - half.x),
        (Primitive::Cuboid(half), Geometry::Cylinder) if axis == 0 => from_axis(2.0 * half.y),
        _ => drawable.axes[axis] * -drawable.axes[axis].dot(point).sign(),
    }
}
