//! Reads triangle meshes, with their colours and textures.

mod gltf;
mod interior;
mod obj;
mod voxels;

use std::io::{self, Cursor};
use std::sync::Arc;

use kuzure_core::frames::{Facet, Paint, Skin, SkinVertex, Texture};
use kuzure_core::math::Vec3;

pub(crate) use interior::Interior;
pub use voxels::voxels_of_mesh;

use crate::artwork::decode;
use crate::error::{Error, invalid};
use crate::piece::Color;
use crate::tuning::{CREASE_COSINE, MAX_MESH_FACETS, SVG_RESOLUTION, UNPAINTED_COLOR};

const GLB: &[u8] = b"glTF";

/// Reads a file that a mesh names, by its path from the mesh's folder.
pub type Neighbours<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

/// A mesh, moved and scaled to be one unit across, with the middle of its base at the origin.
#[derive(Clone, Debug)]
pub struct Mesh {
    /// Its surface.
    pub skin: Skin,
    /// Whether the file gives it any colour.
    pub is_painted: bool,
    /// What the user should be told, such as that a texture is missing.
    pub notes: Vec<String>,
}

/// A mesh as it is read.
struct Reader<'a> {
    neighbours: Neighbours<'a>,
    /// A vertex whose normal is zero has none.
    skin: Skin,
    paints: Vec<Paint>,
    notes: Vec<String>,
}

/// Whether a file is meant as a mesh, by its name or its first bytes.
pub fn is_mesh(name: &str, bytes: &[u8]) -> bool {
    let name = name.to_lowercase();
    bytes.starts_with(GLB) || [".glb", ".gltf", ".obj", ".stl"].iter().any(|it| name.ends_with(it))
}

/// Reads glTF, OBJ or STL.
pub fn read_mesh(name: &str, bytes: &[u8], neighbours: Neighbours) -> Result<Mesh, Error> {
    let mut reader =
        Reader { neighbours, skin: Skin::default(), paints: Vec::new(), notes: Vec::new() };
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    match name.to_lowercase() {
        _ if bytes.is_empty() => Err(invalid("the file is empty")),
        _ if bytes.starts_with(GLB) => reader.read_gltf(bytes),
        name if name.ends_with(".obj") => reader.read_obj(text),
        name if name.ends_with(".stl") => reader.read_stl(text),
        _ => reader.read_gltf(text),
    }?;
    reader.finish()
}

impl Mesh {
    /// Its surface, in `color` if the file gives it none.
    pub fn painted(&self, color: Color) -> Skin {
        let mut skin = self.skin.clone();
        if !self.is_painted {
            skin.paints = skin.paints.iter().map(|it| Paint { color, ..it.clone() }).collect();
        }
        skin
    }
}

impl Reader<'_> {
    /// Adds a paint, and returns its index.
    fn add_paint(&mut self, color: Color, texture: Option<Arc<Texture>>) -> u32 {
        self.paints.push(Paint { color, texture, is_print: false, is_two_sided: true });
        self.paints.len() as u32 - 1
    }

    /// A mesh is still worth having without a texture that cannot be read.
    fn texture(&mut self, name: &str, bytes: Result<Vec<u8>, Error>) -> Option<Arc<Texture>> {
        match bytes.and_then(|bytes| decode(&bytes, SVG_RESOLUTION, &mut Vec::new())) {
            Ok(print) => return Some(Arc::new(print.texture())),
            Err(cause) => self.notes.push(format!("the texture {name} is left out: {cause}")),
        }
        None
    }

    fn add_triangles(
        &mut self,
        vertices: Vec<SkinVertex>,
        indices: &[u32],
        paint: u32,
    ) -> Result<(), Error> {
        if indices.iter().any(|&index| index as usize >= vertices.len()) {
            return Err(invalid(
                "the mesh is damaged: a face names a vertex that it does not have",
            ));
        } else if self.skin.facets.len() + indices.len() / 3 > MAX_MESH_FACETS {
            return Err(invalid(format!(
                "the mesh is over the limit of {MAX_MESH_FACETS} triangles; decimate it"
            )));
        }
        let facets =
            indices.as_chunks().0.iter().map(|&corners| Facet { corners, paint }).collect();
        self.skin.append(&Skin { vertices, facets, ..Skin::default() });
        Ok(())
    }

    /// STL is made for printing, with z up.
    fn read_stl(&mut self, bytes: &[u8]) -> Result<(), Error> {
        // CAD programs start the header of a binary file as a text file starts. Only text has no 0.
        let mut bytes = bytes.to_vec();
        if bytes.contains(&0) {
            bytes[0] = 0;
        }
        let mesh = stl_io::read_stl(&mut Cursor::new(bytes))
            .map_err(|cause| invalid(format!("cannot read the STL: {cause}")))?;
        let upright = |it: &stl_io::Vertex| bare_vertex(Vec3::new(it[0], it[2], -it[1]));
        let indices: Vec<u32> =
            mesh.faces.iter().flat_map(|it| it.vertices).map(|it| it as u32).collect();
        let paint = self.add_paint(UNPAINTED_COLOR, None);
        self.add_triangles(mesh.vertices.iter().map(upright).collect(), &indices, paint)
    }

    fn finish(self) -> Result<Mesh, Error> {
        let Self { skin: read, paints, notes, .. } = self;
        if !read.vertices.iter().all(|vertex| vertex.position.is_finite()) {
            return Err(invalid("the mesh is damaged: a vertex is not a finite number"));
        }
        let mut skin = with_normals(&read);
        let bounds = skin.bounds();
        if skin.facets.is_empty() || !bounds.size().max_element().is_normal() {
            return Err(invalid("the mesh has no triangles"));
        }
        let is_painted = skin.vertices.iter().any(|vertex| vertex.tint != [255; 3])
            || paints.iter().any(|paint| paint.color != UNPAINTED_COLOR || paint.texture.is_some());
        skin.paints = paints.into();
        let (base, scale) =
            (Vec3 { y: bounds.min.y, ..bounds.centre() }, 1.0 / bounds.size().max_element());
        Ok(Mesh {
            skin: skin.transformed(1.0, -base).transformed(scale, Vec3::ZERO),
            is_painted,
            notes,
        })
    }
}

fn bare_vertex(position: Vec3) -> SkinVertex {
    SkinVertex { position, normal: Vec3::ZERO, uv: [0.0; 2], tint: [255; 3] }
}

/// The facets that have an area, each with vertices of its own. One that lacks a normal gets the
/// mean of the facets around it that are not beyond a crease.
fn with_normals(read: &Skin) -> Skin {
    let key = |vertex: &SkinVertex| vertex.position.to_array().map(f32::to_bits);
    let facets = || read.facets.iter().map(|it| (read.corners(it), read.area_vector(it), it.paint));
    let mut around = rustc_hash::FxHashMap::<_, Vec<Vec3>>::default();
    for (corners, area, _) in facets() {
        let bare = corners.into_iter().filter(|corner| corner.normal == Vec3::ZERO);
        bare.for_each(|corner| around.entry(key(corner)).or_default().push(area));
    }
    let mut skin = Skin::default();
    for (corners, area, paint) in facets().filter(|(_, area, _)| *area != Vec3::ZERO) {
        let own = (area * (1.0 / area.abs().max_element())).normalized();
        let finished = |corner: &SkinVertex| {
            let areas = around.get(&key(corner)).filter(|_| corner.normal == Vec3::ZERO);
            let smooth =
                areas.into_iter().flatten().filter(|it| it.dot(own) > CREASE_COSINE * it.length());
            let normal = smooth.fold(corner.normal, |sum, &area| sum + area).normalized();
            let normal = if (normal.length() - 1.0).abs() < 1e-3 { normal } else { own };
            SkinVertex {
                normal,
                uv: corner.uv.map(|it| if it.is_finite() { it } else { 0.0 }),
                ..*corner
            }
        };
        skin.add_polygon(corners.map(finished), paint);
    }
    skin
}

/// The colour of a skin at a vertex.
fn color_at(paint: &Paint, vertex: &SkinVertex) -> Vec3 {
    let texel = paint.texture.as_ref().map_or([255; 3], |texture| texture.at(vertex.uv));
    let [paint, texel, tint] =
        [paint.color, texel, vertex.tint].map(|it| Vec3::from(it.map(f32::from)));
    paint.component_mul(texel).component_mul(tint) * (1.0 / (255.0 * 255.0))
}

pub(crate) fn mean_color(skin: &Skin) -> Color {
    let (mut sum, mut total) = (Vec3::ZERO, f32::MIN_POSITIVE);
    for facet in &skin.facets {
        let ([a, b, c], area) = (skin.corners(facet), skin.area_vector(facet).length());
        sum += color_at(&skin.paints[facet.paint as usize], &a.lerp(&b.lerp(c, 0.5), 2.0 / 3.0))
            * area;
        total += area;
    }
    sum.to_array().map(|level| (level / total).round() as u8)
}
