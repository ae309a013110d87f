//! Orthographic front views of models and shapes, seen from +z.

use std::collections::BTreeMap;

use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::shape::{self, Primitive};
use kuzure_rewind::Piece;
use kuzure_voxel::Grid;

use super::picture::Picture;
use crate::piece::Color;
use crate::tuning::ELEVATION_RESOLUTION;

/// The nearest colour so far at each pixel.
struct DepthBuffer {
    size: [usize; 2],
    nearest: Vec<Option<(f32, Color)>>,
}

impl DepthBuffer {
    fn new(size: [usize; 2]) -> Self {
        Self { size, nearest: vec![None; size[0] * size[1]] }
    }

    /// Rows count from the bottom here.
    fn paint(&mut self, [x, y]: [usize; 2], z: f32, color: Color) {
        let pixel = &mut self.nearest[y * self.size[0] + x];
        if pixel.is_none_or(|(nearest, _)| z > nearest) {
            *pixel = Some((z, color));
        }
    }

    fn finish(self) -> Picture {
        let [width, height] = self.size;
        Picture::new(self.size, |x, y| Some(self.nearest[(height - 1 - y) * width + x]?.1))
            .trimmed()
    }
}

/// The front of a voxel model, with a pixel for each voxel unless it is huge.
pub fn front_of_model(grid: &Grid) -> Picture {
    let Some(bounds) = grid.bounds() else { return DepthBuffer::new([0; 2]).finish() };
    let [width, height, _] = bounds.size().map(|side| side as usize);
    let step = width.max(height).div_ceil(ELEVATION_RESOLUTION);
    let mut buffer = DepthBuffer::new([width, height].map(|side| side.div_ceil(step)));
    for (cell, block) in grid.voxels() {
        let pixel = [0, 1].map(|axis| (cell[axis] - bounds.min[axis]) as usize / step);
        buffer.paint(pixel, cell[2] as f32, grid.block(block).color);
    }
    buffer.finish()
}

/// One layer of a model: the voxels that are nearest to +z.
pub fn flattened(grid: &Grid) -> Grid {
    let mut nearest = BTreeMap::new();
    for ([x, y, z], block) in grid.voxels() {
        let front = nearest.entry([x, y, 0]).or_insert((z, block));
        *front = (z, block).max(*front);
    }
    let (mut flat, mut blocks) = (Grid::default(), BTreeMap::new());
    for (cell, (_, block)) in nearest {
        let same = *blocks.entry(block).or_insert_with(|| flat.define(grid.block(block).clone()));
        flat.set(cell, same);
    }
    flat
}

/// The front view of some pieces.
pub fn front_of_pieces(pieces: &[Piece]) -> Picture {
    let all =
        pieces.iter().fold(Aabb::EMPTY, |all, it| all.union(shape::bounds(&it.shape, &it.pose)));
    let pixel_size = all.size().x.max(all.size().y) / ELEVATION_RESOLUTION as f32;
    let pixel = |point: Vec3| {
        let offset = (point - all.min) * (1.0 / pixel_size);
        [offset.x, offset.y].map(|at| (at as usize).min(ELEVATION_RESOLUTION - 1))
    };
    let mut buffer = DepthBuffer::new([ELEVATION_RESOLUTION; 2]);
    for &Piece { ref shape, pose, color, .. } in pieces {
        shape::for_each_bounding_primitive(shape, &pose, &mut |primitive, pose| {
            let bounds = primitive.bounds(&pose);
            let ([left, bottom], [right, top]) = (pixel(bounds.min), pixel(bounds.max));
            for (x, y) in (bottom..=top).flat_map(|y| (left..=right).map(move |x| (x, y))) {
                let point = all.min + Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0) * pixel_size;
                if let Some(depth) = ray_exit(primitive, pose, point) {
                    buffer.paint([x, y], depth, color);
                }
            }
        });
    }
    buffer.finish()
}

/// How far along +z from `point` a line leaves a primitive, if it meets it at all.
fn ray_exit(primitive: Primitive, pose: Pose, point: Vec3) -> Option<f32> {
    let offset = point - pose.position;
    match primitive {
        Primitive::Sphere(radius) => {
            let squared = radius * radius - offset.x * offset.x - offset.y * offset.y;
            (squared >= 0.0).then(|| squared.sqrt() - offset.z)
        }
        Primitive::Cuboid(half) => {
            let local = |vector| pose.rotation.inverse().rotate(vector).to_array();
            let (from, along) = (local(offset), local(Vec3::new(0.0, 0.0, 1.0)));
            let (mut enter, mut leave) = (f32::MIN, f32::MAX);
            for (axis, half) in half.to_array().into_iter().enumerate() {
                let [a, b] = [-half, half].map(|side| (side - from[axis]) / along[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            }
            (enter <= leave).then_some(leave)
        }
    }
}
