//! The drawn surfaces of a trajectory's bodies, under its key `skins`.

use std::io::{self, Read, Write};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::{Compression, read::ZlibDecoder, write::ZlibEncoder};
use kuzure_core::frames::{Actor, Facet, Paint, PaintTable, Recording, Skin, SkinVertex, Texture};
use kuzure_core::math::Vec3;
use serde_json::json;

use crate::document::{Field, ParseError};

/// The most pixels along the side of a texture.
const MAX_SIDE: usize = 1 << 17;

/// Writes the key and a comma, if any body has a skin.
pub(super) fn write(recording: &Recording, out: &mut dyn Write) -> io::Result<()> {
    let table = PaintTable::of(recording);
    if table.paints.is_empty() {
        return Ok(());
    }
    let texture = |texture: &&Texture| {
        let mut packed = ZlibEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(texture.pixels.as_flattened())?;
        Ok(json!({"size": texture.size, "pixels": BASE64_STANDARD.encode(packed.finish()?)}))
    };
    let textures = json!(table.textures.iter().map(texture).collect::<io::Result<Vec<_>>>()?);
    let paints = table.paints.iter().map(|&(paint, texture)| {
        let [r, g, b] = paint.color;
        let mut entry =
            json!({"color": format!("#{r:02x}{g:02x}{b:02x}"), "print": paint.is_print, "two_sided": paint.is_two_sided});
        texture.into_iter().for_each(|index| entry["texture"] = index.into());
        entry
    });
    let paints = json!(paints.collect::<Vec<_>>());
    write!(out, "\n\"skins\":{{\"textures\":{textures},\n\"paints\":{paints},\n\"surfaces\":")?;
    let skins = recording.tracks().iter().enumerate();
    let skins = skins.filter_map(|(body, track)| Some((body, track.actor().skin.as_deref()?)));
    super::write::list(out, ",\n", skins, |out, (body, skin)| {
        let numbers = |it: &SkinVertex| {
            [it.position.to_array(), it.normal.to_array()]
                .into_iter()
                .flatten()
                .chain(it.uv)
                .chain(it.tint.map(f32::from))
        };
        let vertices: Vec<u8> =
            skin.vertices.iter().flat_map(numbers).flat_map(f32::to_le_bytes).collect();
        let first = table.first_paint(skin) as u32;
        let indices =
            skin.facets.iter().flat_map(|it| it.corners.into_iter().chain([first + it.paint]));
        let facets: Vec<u8> = indices.flat_map(u32::to_le_bytes).collect();
        let [vertices, facets] = [vertices, facets].map(|bytes| BASE64_STANDARD.encode(bytes));
        write!(out, r#"{{"body":{body},"vertices":"{vertices}","facets":"{facets}"}}"#)
    })?;
    out.write_all(b"},")
}

/// Gives the actors their skins.
pub(super) fn read(skins: &Field, actors: &mut [Actor]) -> Result<(), ParseError> {
    skins.table(&["textures", "paints", "surfaces"])?;
    let textures = entry(skins, "textures")?;
    let textures: Vec<_> = textures.items()?.map(|it| texture(&it)).collect::<Result<_, _>>()?;
    let paint = |field: Field| {
        field.table(&["color", "texture", "print", "two_sided"])?;
        let texture = field.get("texture").map(|it| index(&it, textures.len())).transpose()?;
        Ok(Paint {
            color: entry(&field, "color")?.color()?,
            texture: texture.map(|index| textures[index].clone()),
            is_print: entry(&field, "print")?.boolean()?,
            is_two_sided: entry(&field, "two_sided")?.boolean()?,
        })
    };
    let paints: Arc<[Paint]> =
        entry(skins, "paints")?.items()?.map(paint).collect::<Result<_, ParseError>>()?;
    for surface in entry(skins, "surfaces")?.items()? {
        surface.table(&["body", "vertices", "facets"])?;
        let (vertices, facets) =
            (bytes(&entry(&surface, "vertices")?)?, bytes(&entry(&surface, "facets")?)?);
        let vertex = |words: &[[u8; 4]; 11]| {
            let [x, y, z, a, b, c, u, v, tint @ ..] = words.map(f32::from_le_bytes);
            SkinVertex {
                position: Vec3::new(x, y, z),
                normal: Vec3::new(a, b, c),
                uv: [u, v],
                tint: tint.map(|it| it as u8),
            }
        };
        let facet = |words: &[[u8; 4]; 4]| {
            let [corners @ .., paint] = words.map(u32::from_le_bytes);
            Facet { corners, paint }
        };
        let vertices: Vec<_> = vertices.as_chunks().0.as_chunks().0.iter().map(vertex).collect();
        let facets: Vec<_> = facets.as_chunks().0.as_chunks().0.iter().map(facet).collect();
        let is_whole = |it: &Facet| {
            (it.paint as usize) < paints.len()
                && it.corners.iter().all(|&it| (it as usize) < vertices.len())
        };
        let is_finite = |it: &SkinVertex| {
            (it.position + it.normal).is_finite() && (it.uv[0] + it.uv[1]).is_finite()
        };
        if facets.is_empty() || !facets.iter().all(is_whole) || !vertices.iter().all(is_finite) {
            return Err(
                surface.must_be("facets of finite vertices and of paints that the file has")
            );
        }
        let body = index(&entry(&surface, "body")?, actors.len())?;
        actors[body].skin = Some(Skin { vertices, facets, paints: paints.clone() }.into());
    }
    Ok(())
}

fn texture(field: &Field) -> Result<Arc<Texture>, ParseError> {
    field.table(&["size", "pixels"])?;
    let (mut size, mut levels) = ([0.0; 2], Vec::new());
    entry(field, "size")?.vector(&mut size, |side| Ok(index(side, MAX_SIDE)? as f32))?;
    let size = size.map(|side| side as usize);
    let (packed, length) = (bytes(&entry(field, "pixels")?)?, 3 * size[0] as u64 * size[1] as u64);
    match ZlibDecoder::new(&packed[..]).take(length).read_to_end(&mut levels) {
        Ok(read) if read > 0 && read as u64 == length => {
            Ok(Texture { size, pixels: levels.as_chunks().0.into() }.into())
        }
        _ => Err(field.must_be("a texture with as many pixels as its size says")),
    }
}

fn index(field: &Field, count: usize) -> Result<usize, ParseError> {
    let last =
        count.checked_sub(1).ok_or_else(|| field.must_be("absent, since its list is empty"))?;
    Ok(field.unsigned(0, last as u32)? as usize)
}

fn bytes(field: &Field) -> Result<Vec<u8>, ParseError> {
    BASE64_STANDARD.decode(field.text()?).map_err(|_| field.must_be("Base64"))
}

fn entry<'a>(table: &'a Field, key: &'a str) -> Result<Field<'a>, ParseError> {
    table.get(key).ok_or_else(|| table.must_be(format!("a table with `{key}`")))
}
