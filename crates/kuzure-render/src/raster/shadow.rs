//! Percentage-closer soft shadows (PCSS) from a shadow map of the sun.

use std::array::from_fn;

use kuzure_core::lanes::{
    Lanes, MAX_LOOKUP_LEN, SimdLevel, lookup, mask_to_float, round_down, splat_vec3,
};
use kuzure_core::math::{Aabb, Mat3, Real, Vec3};
use kuzure_core::with_lanes;

use super::gbuffer::Surfels;
use super::interleave::{ColumnPattern, PHASES};
use super::projection::Projection;
use super::rasterizer::{Rasterizer, RenderTarget, SAMPLES, screen_bounds};
use crate::camera::View;
use crate::drawable::Drawable;
use crate::shot::Shot;
use crate::tuning::SUN_RADIUS;
use crate::tuning::{
    MAX_PENUMBRA, MAX_SHADOW_RESOLUTION, MIN_PENUMBRA, SHADOW_MAP_RANGE, SHADOW_TAPS, SHADOW_TILE,
    SUN_DISTANCE,
};

/// The rasteriser's four samples to a pixel are the map's 2×2 texels.
const TEXEL_PATTERN: [[f32; SAMPLES]; 2] = [[0.25, 0.75, 0.25, 0.75], [0.25, 0.25, 0.75, 0.75]];

const _: () = {
    let side = 2.0 * (SHADOW_MAP_RANGE + MAX_PENUMBRA * MAX_SHADOW_RESOLUTION + 16.0);
    assert!(side * side < MAX_LOOKUP_LEN as f32);
};

/// For each row of phases, the x and y of its taps in the unit disc.
type Disc = [[[ColumnPattern; 2]; SHADOW_TAPS]; 3];

/// The sun's projection. Its texels stay fixed for the whole shot, so that shadow edges do not
/// crawl.
pub struct Sun {
    projection: Projection,
    /// A texel's width in metres.
    texel: f32,
    /// The radius of the widest penumbra, in texels.
    max_penumbra: f32,
    /// The camera's position and axes in the sun's view space.
    camera_position: Vec3,
    camera_axes: Mat3,
    /// Taps of the blocker search. They are denser in the centre, to catch thin blockers nearby.
    search: Disc,
    /// Taps of the filter, with uniform density.
    filter: Disc,
}

/// The shadow map of one frame. It covers only the region that has drawables.
#[derive(Default)]
pub struct ShadowMap {
    rasterizer: Option<Rasterizer>,
    inverse_depths: Vec<f32>,
    /// For each tile, the largest inverse depth within the widest penumbra of it.
    tile_maxima: Vec<f32>,
}

impl RenderTarget for Vec<f32> {
    #[inline(always)]
    fn write<L: Lanes>(&mut self, lanes: L, index: usize, inverse_depth: L::F, _: L::F) {
        lanes.store(inverse_depth.simd_max(lanes.load(&self[index..])), &mut self[index..]);
    }
}

/// Surface points in the sun's screen space, in texels.
struct Receivers<F> {
    position: [F; 2],
    inverse_depth: F,
    /// The gradient of inverse depth along x and y, on each point's own plane.
    gradient: [F; 2],
}

impl Sun {
    pub fn new(shot: &Shot, view: &View, camera: &Projection) -> Self {
        let width = 2.0 * view.half_height() * view.aspect.max(1.0);
        let texels =
            (shot.options.size[0].max(shot.options.size[1]) as f32).min(MAX_SHADOW_RESOLUTION);
        let (azimuth, elevation) = shot.sun_angles();
        let view = View { azimuth, elevation, distance: SUN_DISTANCE * width, ..*view };
        let projection = Projection::new(&view, 0.5 * texels * SUN_DISTANCE, [0.0; 2]);
        let Mat3 { x, y, z } = camera.axes;
        let [x, y, z] = [x, y, z].map(|axis| projection.axes.transpose_mul(axis));
        Self {
            projection,
            texel: width / texels,
            max_penumbra: (MAX_PENUMBRA * texels).max(MIN_PENUMBRA),
            camera_position: projection.point_in_view(camera.eye),
            camera_axes: Mat3 { x, y, z },
            search: disc(|rank| rank),
            filter: disc(f32::sqrt),
        }
    }

    /// Rasterises the drawables into the shadow map.
    pub fn render_map(&self, level: SimdLevel, drawables: &[Drawable], map: &mut ShadowMap) {
        let in_view: Vec<_> =
            drawables.iter().map(|drawable| self.projection.drawable_in_view(drawable)).collect();
        let bounds = in_view
            .iter()
            .map(|it| screen_bounds(it).map(|point| point * self.projection.focal_length));
        map.rasterizer = self.raster_around(bounds.map(|[min, max]| Aabb { min, max }));
        let Some(rasterizer) = &map.rasterizer else { return };
        map.inverse_depths.clear();
        map.inverse_depths.resize(rasterizer.stride() * rasterizer.height * SAMPLES, 0.0);
        with_lanes!(level, lanes => for drawable in &in_view {
            rasterizer.draw(lanes, drawable, 0, &mut map.inverse_depths);
        });
        map.tile_maxima = tile_maxima(
            rasterizer,
            &map.inverse_depths,
            (0.5 * self.max_penumbra + 1.0) as usize / SHADOW_TILE + 1,
        );
    }

    fn raster_around(&self, bounds: impl Iterator<Item = Aabb>) -> Option<Rasterizer> {
        let range = (0.5 * SHADOW_MAP_RANGE).min(1.5 * self.projection.focal_length / SUN_DISTANCE);
        let limit = Aabb::from_half_extents(Vec3::ZERO, Vec3::new(range, range, f32::INFINITY));
        let all = bounds.filter(|it| limit.overlaps(it)).fold(Aabb::EMPTY, Aabb::union);
        let margin = Vec3::splat(0.5 * self.max_penumbra + 2.0);
        let (min, max) = (all.min.max(limit.min) - margin, all.max.min(limit.max) + margin);
        let centre = [-min.x.floor(), -min.y.floor()];
        (min.x < max.x).then(|| {
            let [width, height] = [max.x + centre[0], max.y + centre[1]]
                .map(|side| (side as usize).next_multiple_of(SHADOW_TILE));
            Rasterizer {
                projection: Projection { centre, ..self.projection },
                width,
                height,
                pattern: TEXEL_PATTERN,
            }
        })
    }

    /// The fraction of the sun's disc visible from each lane's pixel, starting at `[x, y]`.
    #[inline(always)]
    pub fn visibility<L: Lanes>(
        &self,
        lanes: L,
        map: &ShadowMap,
        [x, y]: [usize; 2],
        surfels: &Surfels<L::F>,
    ) -> L::F {
        let (zero, one) = (lanes.splat(0.0), lanes.splat(1.0));
        let Some(rasterizer) = &map.rasterizer else { return one };
        let Mat3 { x: right, y: down, z: forward } = self.camera_axes;
        let (right, down) = (splat_vec3(lanes, right), splat_vec3(lanes, down));
        let rotation = Mat3 { x: right, y: down, z: splat_vec3(lanes, forward) };
        let normal = rotation * surfels.normal;
        // A normal offset keeps the point's own face, and nearly flush neighbours, from shadowing
        // it.
        let offset_point =
            surfels.ray * surfels.depth + surfels.normal * lanes.splat(0.5 * self.texel);
        let point = splat_vec3(lanes, self.camera_position) + rotation * offset_point;
        let (inverse_depth, focal_length) =
            (one / point.z, 2.0 * rasterizer.projection.focal_length);
        let position = [
            (point.x * inverse_depth).times(focal_length)
                + lanes.splat(2.0 * rasterizer.projection.centre[0]),
            (point.y * inverse_depth).times(focal_length)
                + lanes.splat(2.0 * rasterizer.projection.centre[1]),
        ];
        let inside = position[0].simd_gt(one)
            & position[0].simd_lt(one.times(2.0 * rasterizer.width as f32));
        let inside = inside
            & position[1].simd_gt(one)
            & position[1].simd_lt(one.times(2.0 * rasterizer.height as f32));
        let faces_sun = normal.z.simd_lt(one.times(-0.02));
        let unshadowed = mask_to_float(lanes, normal.z.simd_lt(one.times(1e-6)));
        if L::F::bitmask(inside & faces_sun) == 0 {
            return unshadowed;
        }
        let tile = 0.5 / SHADOW_TILE as f32;
        let column = round_down(position[0].times(tile).simd_max(one.times(0.5)));
        let row = round_down(position[1].times(tile).simd_max(one.times(0.5)));
        let maximum = lookup(
            lanes,
            &map.tile_maxima,
            row.times((rasterizer.width / SHADOW_TILE) as f32) + column,
        );
        let needs_taps =
            inside & faces_sun & inverse_depth.simd_gt(zero) & maximum.simd_gt(inverse_depth);
        if L::F::bitmask(needs_taps) == 0 {
            return unshadowed;
        }

        let gradient_scale = one / normal.dot(point).times(focal_length);
        let receivers = Receivers {
            position,
            inverse_depth,
            gradient: [normal.x * gradient_scale, normal.y * gradient_scale],
        };
        let max_penumbra = lanes.splat(self.max_penumbra);
        let (blockers, total_lead) = count_blockers(
            lanes,
            rasterizer,
            map,
            &receivers,
            &self.search[y % 3],
            x,
            max_penumbra,
        );
        let mut blocked = blockers;
        let in_penumbra = blockers.simd_gt(zero) & blockers.simd_lt(one.times(SHADOW_TAPS as f32));
        if L::F::bitmask(needs_taps & in_penumbra) != 0 {
            let gap = total_lead / blockers.simd_max(one) * point.z * point.z;
            let radius = gap
                .times(SUN_RADIUS / self.texel)
                .simd_max(one.times(MIN_PENUMBRA))
                .simd_min(max_penumbra);
            let (count, _) =
                count_blockers(lanes, rasterizer, map, &receivers, &self.filter[y % 3], x, radius);
            blocked = L::F::select(in_penumbra, count, blockers);
        }
        L::F::select(needs_taps, one - blocked.times(1.0 / SHADOW_TAPS as f32), unshadowed)
    }
}

/// The number of blocked taps, and the sum of the blockers' lead in inverse depth. Each texel is
/// compared with the receiver's plane, so wide discs need no more bias than narrow ones.
#[inline(always)]
fn count_blockers<L: Lanes>(
    lanes: L,
    rasterizer: &Rasterizer,
    map: &ShadowMap,
    receivers: &Receivers<L::F>,
    taps: &[[ColumnPattern; 2]; SHADOW_TAPS],
    column: usize,
    radius: L::F,
) -> (L::F, L::F) {
    let (zero, half) = (lanes.splat(0.0), lanes.splat(0.5));
    let (mut count, mut total_lead) = (zero, zero);
    for tap in taps {
        let (mut plane_depth, mut index) = (receivers.inverse_depth, zero);
        let axes =
            [(rasterizer.width, 1, SAMPLES), (rasterizer.height, 2, SAMPLES * rasterizer.stride())];
        for (axis, (pixels, per_texel, per_pixel)) in axes.into_iter().enumerate() {
            let position = receivers.position[axis] + tap[axis].at(lanes, column) * radius;
            let texel =
                round_down(position.simd_max(half).simd_min(half.times((4 * pixels - 1) as f32)));
            let pixel = round_down((texel + half).times(0.5).simd_max(half));
            index = index
                + pixel.times(per_pixel as f32)
                + (texel - pixel - pixel).times(per_texel as f32);
            plane_depth =
                plane_depth + receivers.gradient[axis] * (texel + half - receivers.position[axis]);
        }
        // The receiver's plane is wrong past the surface's edge, so a blocker must be nearer than
        // the point too.
        let blocker_lead = lookup(lanes, &map.inverse_depths, index)
            - plane_depth.simd_max(receivers.inverse_depth);
        count = count + mask_to_float(lanes, blocker_lead.simd_gt(zero));
        total_lead = total_lead + blocker_lead.simd_max(zero);
    }
    (count, total_lead)
}

/// A Vogel spiral, in which `radius` maps a point's rank, from 0 to 1, to its distance from the
/// centre.
fn disc(radius: fn(f32) -> f32) -> Disc {
    // Each phase takes a point from every ring, and moves on by a different step each time.
    let point = |phase: usize, tap: usize| {
        let index = (tap * PHASES + (phase + 4 * tap) % PHASES) as f32;
        let (sin, cos) = libm::sincosf(index * 2.399_963);
        [cos, sin].map(|part| part * radius((index + 0.5) / (SHADOW_TAPS * PHASES) as f32))
    };
    let part = |row: usize, tap, axis: usize| {
        ColumnPattern::new(|column| point(3 * row + column, tap)[axis])
    };
    from_fn(|row| from_fn(|tap| from_fn(|axis| part(row, tap, axis))))
}

/// The largest inverse depth within `reach` tiles of each tile.
fn tile_maxima(rasterizer: &Rasterizer, inverse_depths: &[f32], reach: usize) -> Vec<f32> {
    let (tiles_per_row, row) = (rasterizer.width / SHADOW_TILE, rasterizer.stride() * SAMPLES);
    let take_max = |tile_maxima: &mut [f32], by: &[f32]| {
        tile_maxima
            .iter_mut()
            .zip(by)
            .for_each(|(maximum, &other)| *maximum = other.simd_max(*maximum));
    };
    let mut tile_maxima = vec![0.0; tiles_per_row * (rasterizer.height / SHADOW_TILE)];
    for (band, tile_maxima) in
        inverse_depths.chunks(row * SHADOW_TILE).zip(tile_maxima.chunks_mut(tiles_per_row))
    {
        let mut columns = vec![0.0; row];
        band.chunks(row).for_each(|texels| take_max(&mut columns, texels));
        for (maximum, tile) in tile_maxima.iter_mut().zip(columns.chunks(SHADOW_TILE * SAMPLES)) {
            *maximum =
                tile.iter().fold(0.0, |maximum, &inverse_depth| inverse_depth.simd_max(maximum));
        }
    }
    // A step along a row may wrap into the next row, which is conservative.
    for step in [1, tiles_per_row] {
        let before = tile_maxima.clone();
        for shift in (1..=reach).map(|tiles| (tiles * step).min(before.len())) {
            take_max(&mut tile_maxima, &before[shift..]);
            take_max(&mut tile_maxima[shift..], &before);
        }
    }
    tile_maxima
}
