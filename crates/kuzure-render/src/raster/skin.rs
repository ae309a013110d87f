//! Draws skins: which facets show, and their colour and normal at a point.

use std::collections::HashMap;
use std::sync::Arc;

use kuzure_core::frames::{Facet, Skin, Texture};
use kuzure_core::math::{Aabb, Mat3, Pose, Vec3};
use kuzure_core::shape::Primitive;

use super::Renderer;
use crate::drawable::{Drawable, Drawables, Geometry};

/// Each texture of a recording, halved again and again.
pub struct Mipmaps(HashMap<usize, Vec<Arc<Texture>>>);

/// What is needed to colour one facet, in the camera's frame.
pub struct FacetShader<'a> {
    first: Vec3,
    /// How the weights of the second and third corner grow from the first.
    gradients: [Vec3; 2],
    normals: [Vec3; 3],
    /// The paint's colour times the tint, in linear light.
    colors: [Vec3; 3],
    uvs: [Vec3; 3],
    texture: Option<&'a Texture>,
    pub is_print: bool,
}

impl Mipmaps {
    pub fn new(drawables: &Drawables) -> Self {
        let mut chains = HashMap::new();
        let skins = drawables.recording.tracks().iter().filter_map(|it| it.actor().skin.as_ref());
        for texture in skins.flat_map(|skin| &*skin.paints).filter_map(|it| it.texture.as_ref()) {
            let smaller =
                |larger: &Arc<Texture>| (larger.size != [1, 1]).then(|| halved(larger).into());
            let chain = || std::iter::successors(Some(texture.clone()), smaller).collect();
            chains.entry(Arc::as_ptr(texture).addr()).or_insert_with(chain);
        }
        Self(chains)
    }

    /// The largest level of a texture that has no side over `side`.
    pub fn at_most(&self, texture: &Texture, side: usize) -> &Texture {
        let chain = &self.0[&std::ptr::from_ref(texture).addr()];
        &chain[chain.partition_point(|level| level.size[0].max(level.size[1]) > side)]
    }

    /// The level at which a pixel that covers `footprint` of the whole texture covers about a texel.
    fn level(&self, texture: &Arc<Texture>, footprint: f32) -> &Texture {
        let chain = &self.0[&Arc::as_ptr(texture).addr()];
        let texels = footprint * texture.pixels.len() as f32;
        &chain[(((2.0 * texels) as u32).max(1).ilog2() as usize / 2).min(chain.len() - 1)]
    }
}

fn halved(larger: &Texture) -> Texture {
    let size = larger.size.map(|side| side.div_ceil(2));
    let pixel = |at: usize| {
        let centre = [at % size[0], at / size[0]];
        let [u, v] = [0, 1].map(|axis| (centre[axis] as f32 + 0.5) / size[axis] as f32);
        filtered(larger, u, v)
    };
    Texture { size, pixels: (0..size[0] * size[1]).map(pixel).collect() }
}

/// The colour between four texels. They are not blended across the texture's edge.
fn filtered(texture: &Texture, u: f32, v: f32) -> [u8; 3] {
    let between = |along: f32, side: usize| {
        let along = if (-0.01..1.01).contains(&along) { along } else { along - along.floor() };
        let at = (along * side as f32 - 0.5).max(0.0);
        let low = (at as usize).min(side - 1);
        (low, (low + 1).min(side - 1), at - low as f32)
    };
    let ((left, right, across), (top, bottom, down)) =
        (between(u, texture.size[0]), between(v, texture.size[1]));
    let texel =
        |x: usize, y: usize| Vec3::from(texture.pixels[y * texture.size[0] + x].map(f32::from));
    let row = |y: usize| texel(left, y) + (texel(right, y) - texel(left, y)) * across;
    let upper = row(top);
    (upper + (row(bottom) - upper) * down).to_array().map(|level| (level + 0.5) as u8)
}

/// Each facet of a skinned drawable whose front, or either side, can be seen from `viewpoint`.
pub fn facets<'a>(
    drawable: &Drawable,
    skin: &'a Skin,
    viewpoint: Vec3,
) -> impl Iterator<Item = (&'a Facet, Drawable)> {
    let pose = Pose { position: drawable.pose.transform(-skin.bounds().centre()), ..drawable.pose };
    let (viewpoint, whole) = (pose.inverse().transform(viewpoint), *drawable);
    skin.facets.iter().filter_map(move |facet| {
        let corners = skin.corners(facet).map(|corner| corner.position);
        let facing = skin.area_vector(facet).dot(viewpoint - corners[0]);
        (facing > 0.0 || facing < 0.0 && skin.paints[facet.paint as usize].is_two_sided).then(
            || {
                let bounds = Aabb::of_points(corners);
                let geometry = Geometry::Triangle(corners.map(|corner| corner - bounds.centre()));
                let pose = Pose { position: pose.transform(bounds.centre()), ..pose };
                (
                    facet,
                    Drawable {
                        primitive: Primitive::Cuboid(bounds.size() * 0.5),
                        geometry,
                        pose,
                        ..whole
                    },
                )
            },
        )
    })
}

impl<'a> FacetShader<'a> {
    /// `corners` are the facet's in the camera's frame, and `axes` turn the skin's frame into that.
    pub fn new(
        renderer: &Renderer<'a>,
        skin: &Skin,
        facet: &Facet,
        corners: [Vec3; 3],
        axes: Mat3,
    ) -> Self {
        let (vertices, paint) = (skin.corners(facet), &skin.paints[facet.paint as usize]);
        let [first, second, third] = corners;
        let (along, across) = (second - first, third - first);
        let area = along.cross(across);
        let inverse = area * (1.0 / area.dot(area));
        let uvs = vertices.map(|vertex| Vec3::new(vertex.uv[0], vertex.uv[1], 0.0));
        let pixel = first.z * renderer.lights.pixel_size;
        let footprint =
            (uvs[1] - uvs[0]).cross(uvs[2] - uvs[0]).length() * pixel * pixel * inverse.length();
        let outward = axes * skin.area_vector(facet);
        let side = if outward.dot(first) > 0.0 { -1.0 } else { 1.0 };
        let color = renderer.linear(paint.color);
        Self {
            first,
            gradients: [across.cross(inverse), inverse.cross(along)],
            normals: vertices.map(|vertex| axes * vertex.normal * side),
            colors: vertices.map(|vertex| renderer.linear(vertex.tint).component_mul(color)),
            uvs,
            texture: paint.texture.as_ref().map(|it| renderer.shot.mipmaps().level(it, footprint)),
            is_print: paint.is_print,
        }
    }

    /// The unit normal at a point of the facet, and the colour there in linear light.
    pub fn at(&self, renderer: &Renderer, point: Vec3) -> (Vec3, Vec3) {
        let weights =
            self.gradients.map(|gradient| gradient.dot(point - self.first).clamp(0.0, 1.0));
        let mix = |[a, b, c]: [Vec3; 3]| a + (b - a) * weights[0] + (c - a) * weights[1];
        let (uv, color) = (mix(self.uvs), mix(self.colors));
        let texel = self.texture.map(|texture| renderer.linear(filtered(texture, uv.x, uv.y)));
        (mix(self.normals).normalized(), texel.map_or(color, |texel| color.component_mul(texel)))
    }
}
