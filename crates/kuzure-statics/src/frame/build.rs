//! Filling a frame with many voxels at once.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use kuzure_voxel::Cell;
use rustc_hash::FxHashSet;

use super::kinds::Ends;
use super::step;
use super::{Frame, Setup, State, Substance, Voxel, with_scope};
use crate::solve::parts::{self, Parts};
use crate::solve::spring::{GROUND, Link};

/// The number of the step down.
const DOWN: usize = step::number([0, -1, 0]);

impl Frame {
    /// Fills an empty frame. Nodes are numbered in the order of their cells, so the order given
    /// changes no bit of any result. Of two voxels in one cell, the first counts.
    #[must_use]
    pub fn with_voxels(mut self, voxels: &[(Cell, Substance)]) -> Self {
        assert!(self.voxels.is_empty(), "only an empty frame can be filled");
        let mut voxels = Cow::Borrowed(voxels);
        if !voxels.is_sorted_by(|a, b| key(a.0) < key(b.0)) {
            voxels.to_mut().sort_by_key(|voxel| key(voxel.0));
            voxels.to_mut().dedup_by_key(|voxel| voxel.0);
        }
        let (voxels, setup) = (&*voxels, self.setup);
        let bounds = parts::even_bounds(voxels.len());
        with_scope(&self.executor.clone(), voxels.len(), |scope| {
            let surveys = parts::map(scope, &bounds, |_, range| survey(voxels, setup, range));
            let kinds = Arc::make_mut(&mut self.kinds);
            for &ends in surveys.iter().flat_map(|survey| &survey.1) {
                kinds.intact(ends);
            }
            let starts = parts::bounds_of(surveys.iter().map(|survey| survey.0));
            self.links = parts::filled(scope, starts[surveys.len()], |_| Link::default());
            self.motion = parts::filled(scope, voxels.len(), |_| [0.0; 6]);
            self.voxels = parts::filled(scope, voxels.len(), |at| Voxel::new(voxels[at]));
            let links = Parts::new(&mut self.links, &starts);
            let made = Parts::new(&mut self.voxels, &bounds);
            parts::map(scope, &bounds, |task, range| {
                let (links, made, first) = (links.take(task), made.take(task), range.start);
                let (mut used, mut last) = (0, [None; 27]);
                each_bond(voxels, setup, range, |at, other, ends| {
                    let last = &mut last[step::number(ends.2)];
                    let kind = match *last {
                        Some((same, kind)) if same == ends => kind,
                        _ => last.insert((ends, kinds.known(ends).expect("it was surveyed"))).1,
                    };
                    let voxel = &mut made[at - first];
                    voxel.start = (starts[task] + used) as u32 - u32::from(voxel.len);
                    voxel.len += 1;
                    voxel.room = voxel.len;
                    links[used] = Link { other, kind };
                    used += 1;
                });
            });
        });
        self.index.take();
        self.support_known = false;
        self.solver.forget();
        self
    }
}

impl Voxel {
    pub(super) fn new((cell, substance): (Cell, Substance)) -> Self {
        let state = if substance == Substance::ANCHOR { State::Anchor } else { State::Floating };
        Self { cell, substance, start: 0, len: 0, room: 0, state }
    }
}

/// A number that rises with the cell.
#[inline(always)]
pub(super) fn key([x, y, z]: Cell) -> i128 {
    (i128::from(x) << 64) + (i128::from(y) << 32) + i128::from(z)
}

/// How many links some voxels have, and of what kinds.
fn survey(voxels: &[(Cell, Substance)], setup: Setup, range: Range<usize>) -> (usize, Vec<Ends>) {
    let (mut count, mut kinds) = (0, Vec::new());
    let (mut last, mut seen) = ([None; 27], FxHashSet::default());
    each_bond(voxels, setup, range, |_, _, ends| {
        count += 1;
        if last[step::number(ends.2)].replace(ends) != Some(ends) && seen.insert(ends) {
            kinds.push(ends);
        }
    });
    (count, kinds)
}

/// Visits each voxel of a range with each of its bonds, in order. The voxels are sorted, so a
/// cursor for each neighbouring row finds the neighbours with no hashing.
#[inline(always)]
fn each_bond(
    voxels: &[(Cell, Substance)],
    setup: Setup,
    range: Range<usize>,
    mut visit: impl FnMut(usize, u32, Ends),
) {
    let reach = step::reach(setup.joins);
    let shift: [i128; 27] = std::array::from_fn(|to| key(step::numbered(to).map(i32::from)));
    let first = key(voxels[range.start].0);
    let mut cursors = shift.map(|by| voxels.partition_point(|voxel| key(voxel.0) < first + by));
    for at in range {
        let (cell, own) = voxels[at];
        if own == Substance::ANCHOR {
            continue;
        }
        let mut occupied = 0;
        for to in step::members(reach) {
            let (wanted, cursor) = (key(cell) + shift[to], &mut cursors[to]);
            while let Some(found) = voxels.get(*cursor).map(|voxel| key(voxel.0)) {
                if found >= wanted {
                    occupied |= u32::from(found == wanted) << to;
                    break;
                }
                *cursor += 1;
            }
        }
        let on_ground = setup.ground == Some(cell[1]);
        for to in step::members(step::bonded(occupied | u32::from(on_ground) << DOWN)) {
            let other =
                if on_ground && to == DOWN { Substance::ANCHOR } else { voxels[cursors[to]].1 };
            let node = if other == Substance::ANCHOR { GROUND } else { cursors[to] as u32 };
            visit(at, node, (own, other, step::numbered(to)));
        }
    }
}
