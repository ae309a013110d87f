//! A software renderer for one frame: rasterisation, G-buffer, shadows, ambient occlusion, shading.
//!
//! A frame depends only on its own poses, so threads render whole frames in parallel, and what does
//! not move keeps the same pixels.

mod exposure;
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
mod skin;
mod tiles;

use crate::camera::View;
use crate::drawable::Geometry;
pub use exposure::Exposure;
pub use ground::shaded;
use kuzure_core::math::Mat3;
use skin::FacetShader;
pub use skin::Mipmaps;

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
use self::resolve::{DrawList, Material};
use self::samples::SampleBuffer;
use self::shading::Lights;
use self::shadow::Sun;
use crate::drawable::Drawable;
use crate::shot::Shot;
use kuzure_core::srgb;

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
    /// The colours of the background and of the floor.
    backdrop: [Vec3; 2],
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
    pub fn new(shot: &'a Shot<'a>, view: View) -> Self {
        let centre = shot.options.size.map(|side| 0.5 * side as f32);
        let projection = Projection::new(&view, centre[1] / view.tan_half_fov, centre);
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
            sun: Sun::new(shot, &view, &projection),
            occlusion,
            lights: Lights {
                sun: projection.axes.transpose_mul(shot.sun()),
                up,
                is_printed: shot.options.is_printed,
                pixel_size: 1.0 / projection.focal_length,
            },
            to_linear: std::array::from_fn(|level| srgb::to_linear([level as u8; 3]).x),
            backdrop: [shot.options.backdrop.color(), shot.options.backdrop.floor_color()]
                .map(srgb::to_linear),
            to_srgb: resolve::srgb_table(),
            buffer_pool: Mutex::default(),
        };
        Self { background: renderer.render_background(), ..renderer }
    }

    /// Renders a frame of the shot.
    pub fn render(&self, frame: f64) -> Image {
        let level = SimdLevel::new(self.shot.options.simd).unwrap_or_default();
        let mut buffers =
            self.buffer_pool.lock().ok().and_then(|mut it| it.pop()).unwrap_or_default();
        let FrameBuffers { samples, lighting } = &mut buffers;
        let (drawables, opaque) = self.sorted_drawables(frame);
        let draw_list = self.draw_list(&drawables);
        let casters = self.shadow_casters(&drawables[..opaque]);
        let (total, opaque) =
            (draw_list.drawables.len(), draw_list.drawables.len() - (drawables.len() - opaque));
        samples.clear(&self.rasterizer, self.ground);
        self.draw(level, &draw_list, 0..opaque, samples);
        lighting.gbuffer.fill(self, &draw_list.drawables, samples);
        self.sun.render_map(level, &casters, &mut lighting.shadows);
        lighting.reset(self, &draw_list.drawables[..opaque]);
        with_lanes!(level, lanes => lighting.compute(lanes, self));
        let mut image = self.resolve(&draw_list, samples, lighting);
        for index in opaque..total {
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
    fn sorted_drawables(&self, frame: f64) -> (Vec<Drawable>, usize) {
        let frame = self.shot.source_frame(frame);
        let mut drawables = self.shot.drawables.at(frame);
        drawables.retain_mut(|it| {
            let carried = self.shot.carry(&self.shot.recording.tracks()[it.id.0], it.pose, frame);
            carried.map(|pose| it.pose = pose).is_some()
        });
        let mut translucent: Vec<_> = drawables
            .extract_if(.., |it| {
                it.geometry != Geometry::Skin && self.shot.translucent.contains(&it.id)
            })
            .collect();
        let depth = |drawable: &Drawable| {
            self.rasterizer.projection.point_in_view(drawable.pose.position).z
        };
        translucent.sort_by(|a, b| depth(b).total_cmp(&depth(a)));
        let opaque = drawables.len();
        drawables.append(&mut translucent);
        (drawables, opaque)
    }

    /// The drawables in the camera's frame, with each skin's facets in its place.
    fn draw_list(&self, drawables: &[Drawable]) -> DrawList<'a> {
        let (projection, mut list) = (&self.rasterizer.projection, DrawList::default());
        for drawable in drawables {
            let whole = projection.drawable_in_view(drawable);
            let Some(skin) = self.shot.drawables.skin(drawable) else {
                list.drawables.push(whole);
                let (color, z) = (self.linear(drawable.color), drawable.pose.position.z);
                list.materials.push(match self.shot.options.dolly {
                    Some(dolly) => Material::Fogged(color, dolly.visibility(z)),
                    None => Material::Plain(color),
                });
                continue;
            };
            if self.rasterizer.area(&whole).iter().any(Range::is_empty) {
                continue;
            }
            let [x, y, z] = whole.axes;
            for (facet, triangle) in skin::facets(drawable, skin, projection.eye) {
                let triangle = projection.drawable_in_view(&triangle);
                let Geometry::Triangle(corners) = triangle.geometry else { continue };
                list.drawables.push(triangle);
                list.materials.push(Material::Facet(list.facets.len()));
                list.facets.push(FacetShader::new(self, skin, facet, corners, Mat3 { x, y, z }));
            }
        }
        list
    }

    fn shadow_casters(&self, drawables: &[Drawable]) -> Vec<Drawable> {
        let mut casters = Vec::with_capacity(drawables.len());
        for drawable in drawables.iter().filter(|_| self.shot.options.backdrop.shadow > 0.0) {
            let sun = drawable.pose.position + self.shot.sun() * self.shot.view.distance;
            match self.shot.drawables.skin(drawable) {
                Some(skin) => casters.extend(skin::facets(drawable, skin, sun).map(|it| it.1)),
                None => casters.push(*drawable),
            }
        }
        casters
    }

    fn linear(&self, color: [u8; 3]) -> Vec3 {
        color.map(|level| self.to_linear[usize::from(level)]).into()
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
