//! The drawn surface of a body that looks other than it collides.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Recording;
use crate::math::{Aabb, Vec3};

/// Triangles in a body's own frame, drawn in place of its shape.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// The corners of the facets.
    pub vertices: Vec<SkinVertex>,
    /// The triangles.
    pub facets: Vec<Facet>,
    /// What the facets are painted with. The shards of one target share these.
    pub paints: Arc<[Paint]>,
}

/// A corner of a [`Facet`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SkinVertex {
    /// Where it is, in metres.
    pub position: Vec3,
    /// The unit normal for shading.
    pub normal: Vec3,
    /// Where it is on the texture, from the top left corner at 0 to the bottom right one at 1.
    pub uv: [f32; 2],
    /// A colour in sRGB that the paint is multiplied by.
    pub tint: [u8; 3],
}

/// A triangle of a [`Skin`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Facet {
    /// Indices of vertices, anticlockwise from outside.
    pub corners: [u32; 3],
    /// The index of its paint.
    pub paint: u32,
}

/// How facets look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paint {
    /// A colour in sRGB, which multiplies the texture.
    pub color: [u8; 3],
    /// The picture on the facets, which repeats.
    pub texture: Option<Arc<Texture>>,
    /// Whether a facet that looks at the camera shows exactly this paint, whatever the light.
    pub is_print: bool,
    /// Whether facets can be seen from behind, as those of an open mesh can.
    pub is_two_sided: bool,
}

/// An opaque picture in sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Texture {
    /// Its width and height, neither of them 0.
    pub size: [usize; 2],
    /// Its rows, from the top.
    pub pixels: Vec<[u8; 3]>,
}

/// The paints and textures of a recording, each once, for writing to a file.
#[derive(Debug, Default)]
pub struct PaintTable<'a> {
    /// Each paint, and the index of its texture.
    pub paints: Vec<(&'a Paint, Option<usize>)>,
    /// The textures.
    pub textures: Vec<&'a Texture>,
    /// Where each shared list of paints starts, by its address.
    starts: BTreeMap<usize, usize>,
}

impl<'a> PaintTable<'a> {
    /// Lists those of every skin.
    pub fn of(recording: &'a Recording) -> Self {
        let Self { mut paints, mut textures, mut starts } = Self::default();
        for skin in recording.tracks().iter().filter_map(|track| track.actor().skin.as_ref()) {
            starts.entry(skin.paints.as_ptr().addr()).or_insert_with(|| {
                for paint in &*skin.paints {
                    let index = paint.texture.as_deref().map(|texture| {
                        let known = textures.iter().position(|&it| std::ptr::eq(it, texture));
                        textures.extend(known.is_none().then_some(texture));
                        known.unwrap_or(textures.len() - 1)
                    });
                    paints.push((paint, index));
                }
                paints.len() - skin.paints.len()
            });
        }
        Self { paints, textures, starts }
    }

    /// The index of the first paint of one of the recording's skins. Its others follow.
    pub fn first_paint(&self, skin: &Skin) -> usize {
        self.starts[&skin.paints.as_ptr().addr()]
    }
}

impl Skin {
    /// The same surface, with every vertex at `position * scale + offset`.
    pub fn transformed(&self, scale: f32, offset: Vec3) -> Self {
        let mut skin = self.clone();
        skin.vertices.iter_mut().for_each(|it| it.position = it.position * scale + offset);
        skin
    }

    /// The box around its vertices.
    pub fn bounds(&self) -> Aabb {
        Aabb::of_points(self.vertices.iter().map(|vertex| vertex.position))
    }

    /// The three vertices of a facet.
    pub fn corners(&self, facet: &Facet) -> [&SkinVertex; 3] {
        facet.corners.map(|corner| &self.vertices[corner as usize])
    }

    /// The normal of a facet, times its area.
    pub fn area_vector(&self, facet: &Facet) -> Vec3 {
        let [a, b, c] = self.corners(facet).map(|corner| corner.position);
        (b - a).cross(c - a) * 0.5
    }

    /// For each paint that is used, its index and the corners of its facets.
    pub fn corners_by_paint(&self) -> BTreeMap<usize, Vec<u32>> {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        self.facets
            .iter()
            .for_each(|it| groups.entry(it.paint as usize).or_default().extend(it.corners));
        groups
    }

    /// Adds a convex polygon, as a fan of facets.
    pub fn add_polygon(&mut self, corners: impl IntoIterator<Item = SkinVertex>, paint: u32) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners);
        let fan = first + 2..self.vertices.len() as u32;
        self.facets.extend(fan.map(|last| Facet { corners: [first, last - 1, last], paint }));
    }

    /// Adds the facets of a skin that has the same paints.
    pub fn append(&mut self, other: &Self) {
        let first = self.vertices.len() as u32;
        self.vertices.extend_from_slice(&other.vertices);
        let moved = |facet: &Facet| Facet { corners: facet.corners.map(|it| it + first), ..*facet };
        self.facets.extend(other.facets.iter().map(moved));
    }
}

impl SkinVertex {
    /// The vertex that lies `share` of the way to another.
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            position: self.position + (other.position - self.position) * share,
            normal: (self.normal + (other.normal - self.normal) * share).normalized(),
            uv: [0, 1].map(|axis| mix(self.uv[axis], other.uv[axis])),
            tint: [0, 1, 2]
                .map(|it| (mix(self.tint[it].into(), other.tint[it].into()) + 0.5) as u8),
        }
    }
}

impl Paint {
    /// One colour, lit as usual and seen from outside only.
    pub fn plain(color: [u8; 3]) -> Self {
        Self { color, texture: None, is_print: false, is_two_sided: false }
    }
}

impl Texture {
    /// The pixel that a point of the repeating picture falls in.
    pub fn at(&self, uv: [f32; 2]) -> [u8; 3] {
        let [x, y] = [0, 1].map(|axis| {
            let side = self.size[axis];
            (((uv[axis] - uv[axis].floor()) * side as f32) as usize).min(side - 1)
        });
        self.pixels[y * self.size[0] + x]
    }
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Texture").field("size", &self.size).finish_non_exhaustive()
    }
}
