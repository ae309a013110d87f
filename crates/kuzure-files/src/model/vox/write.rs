//! Writing a model as MagicaVoxel 150, in as many parts of 256³ as it takes.

use std::collections::BTreeMap;
use std::io::{self, Write};

use kuzure_voxel::{Grid, Model, Region};

use super::{MAGIC, MAX_SIDE};
use crate::minecraft::color_distance;

/// Index 0 of a palette means no voxel.
const COLORS: usize = 255;

fn numbers(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn chunk(out: &mut Vec<u8>, id: &str, parts: &[&[u8]]) {
    out.extend(id.bytes());
    out.extend(numbers(&[parts.iter().map(|part| part.len() as i32).sum(), 0]));
    parts.iter().for_each(|part| out.extend(*part));
}

fn transform(out: &mut Vec<u8>, id: i32, layer: i32, [x, y, z]: [i32; 3]) {
    let translation = format!("{x} {y} {z}");
    let head = numbers(&[id, 0, id + 1, -1, layer, 1, 1, 2]);
    chunk(
        out,
        "nTRN",
        &[&head, b"_t", &numbers(&[translation.len() as i32]), translation.as_bytes()],
    );
}

/// Writes a model. One that came from a `.vox` keeps its palette indices; any other gets 255
/// colours at most.
pub fn write(model: &Model, out: &mut dyn Write) -> io::Result<()> {
    let (grid, side) = (&model.grid, MAX_SIDE as i32);
    let Region { min, max } = grid.bounds().unwrap_or(Region::of([0; 3]));
    let (indices, colors) = palette(grid);
    let mut parts: BTreeMap<[i32; 3], Vec<u8>> = BTreeMap::new();
    for ([x, y, z], id) in grid.voxels() {
        let cell = [x - min[0], max[2] - 1 - z, y - min[1]];
        let voxels = parts.entry(cell.map(|part| part / side * side)).or_default();
        voxels.extend(cell.map(|part| (part % side) as u8));
        voxels.push(indices[id.index()]);
    }
    if parts.is_empty() {
        parts.insert([0; 3], Vec::new());
    }

    let extent = [max[0] - min[0], max[2] - min[2], max[1] - min[1]];
    let (mut models, mut graph) = (Vec::new(), Vec::new());
    let children: Vec<i32> = (1..=parts.len() as i32).map(|part| 2 * part).collect();
    transform(&mut graph, 0, -1, [0; 3]);
    chunk(&mut graph, "nGRP", &[&numbers(&[1, 0, parts.len() as i32]), &numbers(&children)]);
    for ((corner, voxels), node) in parts.iter().zip(children) {
        let size = [0, 1, 2].map(|axis| side.min(extent[axis] - corner[axis]));
        chunk(&mut models, "SIZE", &[&numbers(&size)]);
        chunk(&mut models, "XYZI", &[&numbers(&[voxels.len() as i32 / 4]), voxels]);
        // The editor's floor is centred on the origin.
        let centre = [extent[0] / 2, extent[1] / 2, 0];
        transform(&mut graph, node, 0, [0, 1, 2].map(|a| corner[a] + size[a] / 2 - centre[a]));
        chunk(&mut graph, "nSHP", &[&numbers(&[node + 1, 0, 1, node / 2 - 1, 0])]);
    }
    chunk(&mut graph, "LAYR", &[&numbers(&[0, 0, -1])]);
    chunk(&mut graph, "RGBA", &[colors.map(|[r, g, b]| [r, g, b, 255]).as_flattened()]);
    let length = numbers(&[0, (models.len() + graph.len()) as i32]);
    [MAGIC, &numbers(&[150]), b"MAIN", &length, &models, &graph]
        .iter()
        .try_for_each(|part| out.write_all(part))
}

/// The palette of a grid from a `.vox`, unless it has too few unused indices for the blocks that
/// were added since.
fn own_palette(grid: &Grid) -> Option<(Vec<u8>, [[u8; 3]; COLORS + 1])> {
    let (blocks, census) = (grid.palette(), grid.census());
    let number = |at: usize| blocks[at].name.parse().ok().filter(|&index: &u8| index > 0);
    (0..blocks.len()).find_map(number)?;
    let used: Vec<_> = (0..blocks.len()).filter(|&at| census[at] > 0).filter_map(number).collect();
    let mut unused = (1..=u8::MAX).rev().filter(|index| !used.contains(index));
    let (mut indices, mut colors) = (Vec::new(), [[0; 3]; COLORS + 1]);
    for (at, block) in blocks.iter().enumerate() {
        let index = number(at).or_else(|| (census[at] > 0).then(|| unused.next()).flatten());
        match index {
            Some(index) => colors[usize::from(index) - 1] = block.color,
            None if census[at] > 0 => return None,
            None => {}
        }
        indices.push(index.unwrap_or(0));
    }
    Some((indices, colors))
}

/// The index of each of the grid's blocks, and the colour of each index from 1.
fn palette(grid: &Grid) -> (Vec<u8>, [[u8; 3]; COLORS + 1]) {
    if let Some(own) = own_palette(grid) {
        return own;
    }
    let (blocks, mut colors) = (grid.palette(), [[0; 3]; COLORS + 1]);
    let mut counts: BTreeMap<[u8; 3], usize> = BTreeMap::new();
    for (block, count) in blocks.iter().zip(grid.census()) {
        *counts.entry(block.color).or_default() += count;
    }
    // Greedy quantisation: each entry takes the colour with the largest error times voxel count.
    let mut remaining: Vec<_> = counts.into_iter().map(|(color, n)| (color, n, u32::MAX)).collect();
    for slot in &mut colors[..COLORS] {
        let worst =
            remaining.iter().max_by_key(|&&(_, count, error)| count as u64 * u64::from(error));
        *slot = worst.map_or([0; 3], |&(color, ..)| color);
        for (color, _, error) in &mut remaining {
            *error = color_distance(*color, *slot).min(*error);
        }
        remaining.retain(|&(.., error)| error > 0);
    }
    let nearest = |color| (0..COLORS).min_by_key(|&at| color_distance(colors[at], color));
    let indices = blocks.iter().map(|block| nearest(block.color).unwrap_or(0) as u8 + 1).collect();
    (indices, colors)
}
