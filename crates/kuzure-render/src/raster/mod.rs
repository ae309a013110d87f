//! A software renderer for one frame: rasterisation, G-buffer, shadows, ambient occlusion, shading.
//!
//! A frame depends only on its own poses, so threads render whole frames in parallel, and what does
//! not move keeps the same pixels.

mod gbuffer;
mod ground;
mod interleave;
mod lighting;
mod occlusion;
mod projection;
mod rasterizer;
mod ray_cast;
mod resolve;
mod samples;
mod shading;
mod shadow;
mod tiles;

use std::ops::Range;
use std::sync::Mutex;

use kuzure_core::lanes::SimdLevel;
use kuzure_core::math::Vec3;
use kuzure_core::with_lanes;

use self::gbuffer::PaddedLayout;
use self::lighting::Lighting;
use self::occlusion::AmbientOcclusion;
use self::projection::{Projection, ScreenPlane};
use self::rasterizer::{Rasterizer, SAMPLES};
use self::resolve::DrawList;
use self::samples::SampleBuffer;
use self::shading::Lights;
use self::shadow::Sun;
use crate::drawable::Drawable;
use crate::shot::Shot;
use crate::{srgb, tuning};

/// Rotated-grid multisampling, which gives near-horizontal and near-vertical edges four levels of
/// coverage.
const SAMPLE_PATTERN: [[f32; SAMPLES]; 2] =
    [[0.375, 0.875, 0.125, 0.625], [0.125, 0.375, 0.625, 0.875]];

/// Rows of sRGB pixels with straight alpha, from the top.
pub type Image = Vec<[u8; 4]>;

/// What the frames of a shot share.
pub struct Renderer<'a> {
    shot: &'a Shot<'a>,
    rasterizer: Rasterizer,
    layout: PaddedLayout,
    ground: ScreenPlane,
    grid_lines: Vec<f32>,
    /// The picture with no drawables in it.
    background: Image,
    sun: Sun,
    occlusion: AmbientOcclusion,
    lights: Lights,
    /// The linear value of each 8-bit sRGB value.
    to_linear: [f32; 256],
    backdrop: Vec3,
    to_srgb: Vec<u8>,
    /// Buffers that no thread is using.
    buffer_pool: Mutex<Vec<FrameBuffers>>,
}

#[derive(Default)]
struct FrameBuffers {
    samples: SampleBuffer,
    lighting: Lighting,
}

impl<'a> Renderer<'a> {
    pub fn new(shot: &'a Shot<'a>) -> Self {
        let centre = shot.options.size.map(|side| 0.5 * side as f32);
        let projection = Projection::new(&shot.view, centre[1] / shot.view.tan_half_fov, centre);
        let [width, height] = shot.options.size.map(|side| side as usize);
        let rasterizer = Rasterizer { projection, width, height, pattern: SAMPLE_PATTERN };
        let up = projection.axes.transpose_mul(Vec3::new(0.0, 1.0, 0.0));
        let ground = ground::inverse_depth(shot, &rasterizer, up);
        let occlusion = AmbientOcclusion::new(shot, &rasterizer);
        let renderer = Self {
            shot,
            rasterizer,
            layout: occlusion.layout,
            background: Image::new(),
            ground,
            grid_lines: ground::grid_lines(shot, &rasterizer, ground),
            sun: Sun::new(shot, &projection),
            occlusion,
            lights: Lights {
                sun: projection.axes.transpose_mul(shot.sun()),
                up,
                pixel_size: 1.0 / projection.focal_length,
            },
            to_linear: std::array::from_fn(|level| srgb::to_linear([level as u8; 3]).x),
            backdrop: srgb::to_linear(tuning::BACKDROP),
            to_srgb: resolve::srgb_table(),
            buffer_pool: Mutex::default(),
        };
        Self { background: renderer.render_background(), ..renderer }
    }

    /// Renders a frame of the shot.
    pub fn render(&self, frame: usize) -> Image {
        let level = SimdLevel::new(self.shot.options.simd).unwrap_or_default();
        let mut buffers =
            self.buffer_pool.lock().ok().and_then(|mut it| it.pop()).unwrap_or_default();
        let FrameBuffers { samples, lighting } = &mut buffers;
        let (drawables, opaque) = self.sorted_drawables(frame);
        let draw_list = DrawList {
            drawables: drawables
                .iter()
                .map(|drawable| self.rasterizer.projection.drawable_in_view(drawable))
                .collect(),
            colors: drawables
                .iter()
                .map(|drawable| drawable.color.map(|it| self.to_linear[usize::from(it)]).into())
                .collect(),
        };

        samples.clear(&self.rasterizer, self.ground);
        self.draw(level, &draw_list, 0..opaque, samples);
        lighting.gbuffer.fill(self, &draw_list.drawables, samples);
        self.sun.render_map(level, &drawables[..opaque], &mut lighting.shadows);
        lighting.reset(self, &draw_list.drawables[..opaque]);
        with_lanes!(level, lanes => lighting.compute(lanes, self));
        let mut image = self.resolve(&draw_list, samples, lighting);
        for index in opaque..drawables.len() {
            self.draw(level, &draw_list, index..index + 1, samples);
            self.blend_translucent(&draw_list, index, samples, &mut image);
        }

        if let Ok(mut buffer_pool) = self.buffer_pool.lock() {
            buffer_pool.push(buffers);
        }
        image
    }

    /// The drawables of a frame, and how many are opaque. Translucent ones come last, from far to
    /// near.
    fn sorted_drawables(&self, frame: usize) -> (Vec<Drawable>, usize) {
        let mut drawables = self.shot.drawables.at(self.shot.source_frame(frame));
        let mut translucent: Vec<_> =
            drawables.extract_if(.., |it| self.shot.translucent.contains(&it.id)).collect();
        let depth = |drawable: &Drawable| {
            self.rasterizer.projection.point_in_view(drawable.pose.position).z
        };
        translucent.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        let opaque = drawables.len();
        drawables.append(&mut translucent);
        (drawables, opaque)
    }

    fn draw(
        &self,
        level: SimdLevel,
        draw_list: &DrawList,
        indices: Range<usize>,
        samples: &mut SampleBuffer,
    ) {
        with_lanes!(level, lanes => for index in indices {
            self.rasterizer.draw(lanes, &draw_list.drawables[index], index, samples);
        });
    }

    #[inline(always)]
    fn sample_ray(&self, [x, y]: [usize; 2], sample: usize) -> Vec3 {
        let (x, y) = (x as i32 as f32, y as i32 as f32);
        self.rasterizer.projection.ray(x + SAMPLE_PATTERN[0][sample], y + SAMPLE_PATTERN[1][sample])
    }
}
