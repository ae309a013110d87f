//! glTF 2.0, as text or binary: the meshes of its scene, in their rest pose and base colours.

use std::sync::Arc;

use gltf::mesh::Mode;
use gltf::{Gltf, Primitive, Semantic, buffer, image};
use kuzure_core::frames::Texture;
use kuzure_core::math::{Mat3, Vec3};
use kuzure_core::srgb::to_srgb;
use rustc_hash::FxHashMap;

use super::{Reader, bare_vertex};
use crate::error::{Error, invalid};
use crate::tuning::{MAX_MESH_FACETS, UNPAINTED_COLOR};

/// The extensions without which the triangles cannot be read.
const COMPRESSIONS: [&str; 4] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
];

/// Nodes that may be visited. A file whose nodes form a loop has no end of them.
const MAX_NODES: usize = 1 << 20;

#[derive(Clone, Copy)]
struct Transform {
    axes: Mat3,
    origin: Vec3,
}

struct Contents {
    buffers: Vec<Vec<u8>>,
    textures: FxHashMap<usize, Option<Arc<Texture>>>,
    /// By material, and whether the vertices have colours.
    paints: FxHashMap<(Option<usize>, bool), u32>,
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    invalid(format!("cannot read the glTF: {cause}"))
}

/// The library's readers take this for granted.
fn has_readable_types(primitive: &Primitive) -> bool {
    use gltf::accessor::DataType::{F32, U8, U16, U32};
    use gltf::accessor::Dimensions::{Scalar, Vec2, Vec3, Vec4};
    let indices = primitive.indices().map(|accessor| (None, accessor));
    let mut accessors =
        primitive.attributes().map(|(semantic, it)| (Some(semantic), it)).chain(indices);
    accessors.all(|(semantic, accessor)| {
        let kind = (accessor.dimensions(), accessor.data_type());
        let stride = accessor.view().and_then(|view| view.stride());
        let is_typed = match semantic {
            None => matches!(kind, (Scalar, U8 | U16 | U32)),
            Some(Semantic::Positions | Semantic::Normals) => kind == (Vec3, F32),
            Some(Semantic::TexCoords(_)) => matches!(kind, (Vec2, U8 | U16 | F32)),
            Some(Semantic::Colors(_)) => matches!(kind, (Vec3 | Vec4, U8 | U16 | F32)),
            _ => true,
        };
        is_typed
            && (1..=3 * MAX_MESH_FACETS).contains(&accessor.count())
            && stride.is_none_or(|it| it >= accessor.size())
    })
}

impl Reader<'_> {
    pub(super) fn read_gltf(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let Gltf { document, mut blob } =
            Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
        if let Some(name) = document.extensions_required().find(|it| COMPRESSIONS.contains(it)) {
            return Err(damaged(format!("it is compressed with {name}; export it without")));
        }
        // Other extensions change only how it looks.
        let root = gltf::json::Root { extensions_required: Vec::new(), ..document.into_json() };
        // The library's validation looks these up before it checks them.
        let primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
        if primitives
            .flat_map(|it| it.attributes.values())
            .any(|it| it.value() >= root.accessors.len())
        {
            return Err(damaged("a mesh names an accessor that it does not have"));
        }
        let document = gltf::Document::from_json(root).map_err(damaged)?;
        let buffers = document.buffers().map(|buffer| match buffer.source() {
            buffer::Source::Bin => blob.take().ok_or_else(|| damaged("its binary part is missing")),
            buffer::Source::Uri(uri) => self.fetch(uri),
        });
        let buffers = buffers.collect::<Result<_, _>>()?;
        let mut contents =
            Contents { buffers, textures: FxHashMap::default(), paints: FxHashMap::default() };
        let [x, y, z] = [0, 1, 2].map(Vec3::unit);
        let identity = Transform { axes: Mat3 { x, y, z }, origin: Vec3::ZERO };
        let scene = document.default_scene().or_else(|| document.scenes().next());
        let mut waiting: Vec<_> =
            scene.iter().flat_map(|it| it.nodes()).map(|node| (node, identity)).collect();
        for _ in 0..MAX_NODES {
            let Some((node, parent)) = waiting.pop() else { return Ok(()) };
            let [x, y, z, origin] =
                node.transform().matrix().map(|[x, y, z, _]| parent.axes * Vec3::new(x, y, z));
            let own = Transform { axes: Mat3 { x, y, z }, origin: origin + parent.origin };
            for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
                self.add_primitive(
                    &primitive,
                    if node.skin().is_some() { identity } else { own },
                    &mut contents,
                )?;
            }
            waiting.extend(
                node.children()
                    .map(|child| (child, own))
                    .take(MAX_NODES - waiting.len().min(MAX_NODES)),
            );
        }
        Err(damaged("its nodes form a loop"))
    }

    fn fetch(&self, uri: &str) -> Result<Vec<u8>, Error> {
        if let Ok(url) = data_url::DataUrl::process(uri) {
            return Ok(url.decode_to_vec().map_err(damaged)?.0);
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        (self.neighbours)(&name).map_err(|cause| invalid(format!("cannot read {name}: {cause}")))
    }

    fn add_primitive(
        &mut self,
        primitive: &Primitive,
        at: Transform,
        contents: &mut Contents,
    ) -> Result<(), Error> {
        if !has_readable_types(primitive) {
            return Err(damaged("a mesh has data that is empty, or of the wrong type"));
        }
        let pbr = primitive.material().pbr_metallic_roughness();
        let (base, paint) = (pbr.base_color_texture(), self.paint_of(primitive, contents));
        let reader =
            primitive.reader(|buffer| contents.buffers.get(buffer.index()).map(Vec::as_slice));
        let positions =
            reader.read_positions().ok_or_else(|| damaged("its vertices are cut short"))?;
        let mut vertices: Vec<_> =
            positions.map(|it| bare_vertex(at.axes * Vec3::from(it) + at.origin)).collect();
        let Mat3 { x, y, z } = at.axes;
        let (cofactors, handedness) =
            (Mat3 { x: y.cross(z), y: z.cross(x), z: x.cross(y) }, x.dot(y.cross(z)).signum());
        for (vertex, normal) in vertices.iter_mut().zip(reader.read_normals().into_iter().flatten())
        {
            vertex.normal = (cofactors * Vec3::from(normal) * handedness).normalized();
        }
        let moved = base.as_ref().and_then(|it| it.texture_transform());
        let (offset, angle, scale) =
            moved.map_or(([0.0; 2], 0.0, [1.0; 2]), |it| (it.offset(), it.rotation(), it.scale()));
        let (uvs, (sin, cos)) =
            (base.and_then(|it| reader.read_tex_coords(it.tex_coord())), libm::sincosf(angle));
        for (vertex, [u, v]) in
            vertices.iter_mut().zip(uvs.into_iter().flat_map(|it| it.into_f32()))
        {
            let (u, v) = (u * scale[0], v * scale[1]);
            vertex.uv = [offset[0] + cos * u + sin * v, offset[1] - sin * u + cos * v];
        }
        let tints = reader.read_colors(0).into_iter().flat_map(|it| it.into_rgb_f32());
        vertices.iter_mut().zip(tints).for_each(|(vertex, tint)| vertex.tint = tint.map(to_srgb));
        let order: Vec<u32> = match (primitive.indices(), reader.read_indices()) {
            (None, _) => (0..vertices.len() as u32).collect(),
            (_, read) => {
                read.ok_or_else(|| damaged("its faces are cut short"))?.into_u32().collect()
            }
        };
        let runs = order.windows(3).zip([0, 1].into_iter().cycle());
        let mut indices: Vec<u32> = match primitive.mode() {
            Mode::Triangles => order[..order.len() / 3 * 3].to_vec(),
            Mode::TriangleStrip => {
                runs.flat_map(|(run, odd)| [run[odd], run[1 - odd], run[2]]).collect()
            }
            Mode::TriangleFan => runs.flat_map(|(run, _)| [order[0], run[1], run[2]]).collect(),
            _ => Vec::new(),
        };
        if handedness < 0.0 {
            indices.reverse();
        }
        self.add_triangles(vertices, &indices, paint)
    }

    fn paint_of(&mut self, primitive: &Primitive, contents: &mut Contents) -> u32 {
        let (material, Contents { buffers, textures, paints }) = (primitive.material(), contents);
        let key = (material.index(), primitive.get(&Semantic::Colors(0)).is_some());
        *paints.entry(key).or_insert_with(|| {
            let pbr = material.pbr_metallic_roughness();
            let image = pbr.base_color_texture().and_then(|it| it.texture().source());
            let texture = image.and_then(|image| {
                let read = || match image.source() {
                    image::Source::Uri { uri, .. } => {
                        self.texture(&image.index().to_string(), self.fetch(uri))
                    }
                    image::Source::View { view, .. } => {
                        let bytes = buffers[view.buffer().index()]
                            .get(view.offset()..)
                            .and_then(|it| it.get(..view.length()));
                        self.texture(
                            &image.index().to_string(),
                            bytes.map(Vec::from).ok_or_else(|| damaged("it is cut short")),
                        )
                    }
                };
                textures.entry(image.index()).or_insert_with(read).clone()
            });
            let [r, g, b, _] = pbr.base_color_factor();
            self.add_paint(
                if key == (None, false) { UNPAINTED_COLOR } else { [r, g, b].map(to_srgb) },
                texture,
            )
        })
    }
}
