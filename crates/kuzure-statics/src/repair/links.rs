//! Holds sand in place, and links floating parts to the ground. This needs no solve.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use kuzure_core::progress::Cancelled;
use kuzure_core::union_find::UnionFind;
use kuzure_voxel::{Cell, face_neighbours, shifted};
use rustc_hash::FxHashMap;

use super::draft::Draft;
use super::survey::Surveyor;
use crate::frame::{Frame, LooseSupport, ModelFrame};
use crate::tuning::MAX_LINK_SEARCH;

/// Changes a draft until nothing floats or slumps, or no allowed change helps.
pub(super) fn support_everything(draft: &mut Draft, surveyor: &Surveyor) -> Result<(), Cancelled> {
    let mut dead_ends = Vec::new();
    loop {
        surveyor.report()?;
        let (standing, before) = (surveyor.frame(draft.model(), [0.0; 2]), draft.changes().len());
        hold_sand(draft, &standing);
        if draft.changes().len() == before {
            link_parts(draft, &standing.frame, &mut dead_ends, surveyor)?;
        }
        if draft.changes().len() == before {
            return Ok(());
        }
    }
}

/// Hardens the sand that would move, or else puts blocks in its way.
fn hold_sand(draft: &mut Draft, standing: &ModelFrame) {
    for sand in &standing.loose_voxels {
        let below = shifted(sand.cell, 1, -1);
        let is_over_air = sand.support == LooseSupport::Air
            && !draft.is_loose(below)
            && !draft.changes().contains_key(&below);
        let ways = Vec::from_iter(
            is_over_air.then_some(below).into_iter().chain(sand.outlets(draft.model())),
        );
        if ways.is_empty() {
            continue;
        }
        if let Some(block) = draft.hardened(sand.cell) {
            draft.replace(sand.cell, block);
        } else if ways.iter().all(|&cell| draft.may_fill(cell)) {
            draft.add_prop(&ways);
        }
    }
}

/// Links each floating part to the nearest other part or the ground, as one round of Borůvka's
/// algorithm does. `dead_ends` has the first cell and the size of each part that has no link.
fn link_parts(
    draft: &mut Draft,
    frame: &Frame,
    dead_ends: &mut Vec<(Cell, usize)>,
    surveyor: &Surveyor,
) -> Result<(), Cancelled> {
    let ground = frame.index_bound();
    let mut sets = UnionFind::new(ground + 1);
    for node in frame.nodes() {
        if frame.is_floating(node) {
            let ends = frame.bonds_of(node).flat_map(|bond| [Some(bond.node), frame.other(bond)]);
            ends.flatten().for_each(|other| _ = sets.union(node.index(), other.index()));
        } else {
            sets.union(node.index(), ground);
        }
    }
    let mut floating: Vec<_> =
        frame.floating().map(|node| (sets.find(node.index()), frame.cell(node))).collect();
    floating.sort_unstable();
    let mut parts: Vec<_> = floating.chunk_by(|a, b| a.0 == b.0).collect();
    parts.sort_by_key(|part| part.len());

    let mut is_linked = vec![false; ground + 1];
    for part in parts {
        let (own, key) = (part[0].0, (part[0].1, part.len()));
        if is_linked[own] || dead_ends.contains(&key) {
            continue;
        }
        surveyor.report()?;
        let mut other_part = |cell: Cell| {
            let index = match frame.node_at(cell) {
                _ if cell[1] < draft.model().ground_level => ground,
                node => node?.index(),
            };
            Some(sets.find(index)).filter(|&other| other != own)
        };
        match shortest_link(draft, part.iter().map(|&(_, cell)| cell), &mut other_part) {
            Some((cells, other)) => {
                draft.add_prop(&cells);
                is_linked[other] = true;
            }
            None => dead_ends.push(key),
        }
    }
    Ok(())
}

/// The fewest cells that join a part to another by faces, and that other. Of equally short links,
/// the search prefers one that leads down.
fn shortest_link(
    draft: &Draft,
    part: impl Iterator<Item = Cell>,
    other_part: &mut dyn FnMut(Cell) -> Option<usize>,
) -> Option<(Vec<Cell>, usize)> {
    let mut queue: VecDeque<_> = part.collect();
    queue.make_contiguous().sort_by_key(|cell| cell[1]);
    let mut previous: FxHashMap<Cell, Option<Cell>> = queue.iter().map(|&it| (it, None)).collect();
    let limit = previous.len() + MAX_LINK_SEARCH;
    while let Some(cell) = queue.pop_front().filter(|_| previous.len() < limit) {
        if previous[&cell].is_some()
            && let Some(other) = face_neighbours(cell).into_iter().find_map(&mut *other_part)
        {
            let mut cells: Vec<_> = std::iter::successors(Some(cell), |it| previous[it]).collect();
            cells.pop();
            cells.reverse();
            return Some((cells, other));
        }
        for next in face_neighbours(cell) {
            if let Entry::Vacant(entry) = previous.entry(next) {
                entry.insert(Some(cell));
                let may_harden = draft.is_loose(next) && draft.hardened(next).is_some();
                queue.extend((may_harden || draft.may_fill(next)).then_some(next));
            }
        }
    }
    None
}
