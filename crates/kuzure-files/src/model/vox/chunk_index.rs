//! A first pass over a file's chunks. `dot_vox` drops damaged and compressed chunks in silence,
//! recurses without limit and forgets the ids of nodes and layers; this pass makes up for that.

use dot_vox::DotVoxData;

use crate::model::TRUNCATED;

/// The models, nodes and layers that a file's chunks declare.
#[derive(Default)]
pub(super) struct ChunkIndex {
    models: usize,
    /// The id of each node, in file order.
    pub nodes: Vec<u32>,
    /// The id of each layer, in file order.
    pub layers: Vec<u32>,
}

struct Chunk<'a> {
    id: &'a [u8],
    content: &'a [u8],
    children: &'a [u8],
}

fn take<'a>(bytes: &mut &'a [u8], count: u32) -> Result<&'a [u8], String> {
    bytes.split_off(..count as usize).ok_or_else(|| TRUNCATED.into())
}

fn number(bytes: &mut &[u8]) -> Result<u32, String> {
    Ok(take(bytes, 4)?.iter().rfold(0, |high, &byte| high << 8 | u32::from(byte)))
}

fn chunk<'a>(bytes: &mut &'a [u8]) -> Result<Chunk<'a>, String> {
    let (id, content, children) = (take(bytes, 4)?, number(bytes)?, number(bytes)?);
    Ok(Chunk { id, content: take(bytes, content)?, children: take(bytes, children)? })
}

impl ChunkIndex {
    pub fn of(mut bytes: &[u8]) -> Result<Self, String> {
        let _magic_and_version = take(&mut bytes, 8)?;
        let Chunk { id: b"MAIN", mut children, .. } = chunk(&mut bytes)? else {
            return Err("the file is damaged: its first chunk is not MAIN".into());
        };
        let mut chunk_index = Self::default();
        while !children.is_empty() {
            let mut chunk = chunk(&mut children)?;
            match chunk.id {
                _ if !chunk.children.is_empty() => {
                    return Err("the file is damaged: its chunks are nested".into());
                }
                b"TDCZ" => {
                    return Err("the voxels are compressed, as Teardown saves them; \
                                use the model as MagicaVoxel saved it"
                        .into());
                }
                b"XYZI" => chunk_index.models += 1,
                b"nTRN" | b"nGRP" | b"nSHP" => chunk_index.nodes.push(number(&mut chunk.content)?),
                b"LAYR" => chunk_index.layers.push(number(&mut chunk.content)?),
                _ => {}
            }
        }
        Ok(chunk_index)
    }

    /// Checks that `dot_vox` read every declared chunk.
    pub fn check_all_read(&self, file: &DotVoxData) -> Result<(), String> {
        let counts = [
            ("models", self.models, file.models.len()),
            ("scene nodes", self.nodes.len(), file.scenes.len()),
            ("layers", self.layers.len(), file.layers.len()),
        ];
        match counts.into_iter().find(|(_, declared, read)| declared != read) {
            Some((what, declared, read)) => Err(format!(
                "the file is damaged: only {read} of its {declared} {what} can be read"
            )),
            None => Ok(()),
        }
    }
}
