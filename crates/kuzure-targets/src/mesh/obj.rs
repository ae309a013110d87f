//! Wavefront OBJ, with its MTL files.

use kuzure_core::frames::SkinVertex;
use kuzure_core::math::Vec3;

use super::{Reader, bare_vertex};
use crate::error::{Error, invalid};
use crate::tuning::UNPAINTED_COLOR;

fn levels(color: [f32; 3]) -> [u8; 3] {
    color.map(|level| (255.0 * level).round() as u8)
}

impl Reader<'_> {
    pub(super) fn read_obj(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let neighbours = self.neighbours;
        let read = |name: &str| neighbours(&name.replace('\\', "/"));
        let read_library = |name: &std::path::Path| {
            let bytes =
                read(&name.to_string_lossy()).map_err(|_| tobj::LoadError::OpenFileFailed)?;
            tobj::load_mtl_buf(
                &mut String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').as_bytes(),
            )
        };
        let text = String::from_utf8_lossy(bytes);
        let (models, materials) =
            tobj::load_obj_buf(&mut text.as_bytes(), &tobj::GPU_LOAD_OPTIONS, read_library)
                .map_err(|cause| invalid(format!("cannot read the OBJ: {cause}")))?;
        let materials = materials.unwrap_or_else(|cause| {
            self.notes.push(format!(
                "the mesh's colours are left out, since its MTL file cannot be read: {cause}"
            ));
            Vec::new()
        });
        let mut textures = rustc_hash::FxHashMap::default();
        for material in &materials {
            let texture = material.diffuse_texture.as_ref().and_then(|name| {
                textures
                    .entry(name)
                    .or_insert_with(|| self.texture(name, read(name).map_err(invalid)))
                    .clone()
            });
            let color = material.diffuse.map_or(UNPAINTED_COLOR, levels);
            self.add_paint(if texture.is_some() { [255; 3] } else { color }, texture);
        }
        for tobj::Model { mesh, .. } in &models {
            let triple =
                |values: &[f32], index: usize| values.as_chunks::<3>().0.get(index).copied();
            let vertex = |(index, &position): (usize, &[f32; 3])| SkinVertex {
                normal: triple(&mesh.normals, index).map_or(Vec3::ZERO, Vec3::from),
                uv: mesh
                    .texcoords
                    .as_chunks()
                    .0
                    .get(index)
                    .map_or([0.0; 2], |&[u, v]| [u, 1.0 - v]),
                tint: triple(&mesh.vertex_color, index).map_or([255; 3], levels),
                ..bare_vertex(position.into())
            };
            let plain = if mesh.vertex_color.is_empty() { UNPAINTED_COLOR } else { [255; 3] };
            let paint = mesh.material_id.filter(|&id| id < materials.len());
            let paint = paint.map_or_else(|| self.add_paint(plain, None), |id| id as u32);
            let vertices = mesh.positions.as_chunks().0.iter().enumerate().map(vertex).collect();
            self.add_triangles(vertices, &mesh.indices, paint)?;
        }
        Ok(())
    }
}
