//! Gathering the strongly linked bodies of each 2×2×2 cells into one rigid body.

use std::ops::Range;

use kuzure_core::executor::ParallelScope;
use kuzure_voxel::Cell;

use super::level::Level;
use crate::solve::block;
use crate::solve::parts::{self, Parts};
use crate::solve::spring::Spring;

/// A link is strong if it has this share of the stiffness of a body's stiffest. The later shares
/// are for levels that the earlier ones would hardly shrink.
const STRONG: [f32; 3] = [0.1, 1e-3, 0.0];
/// The most bodies that a level should keep, as a share.
const MAX_KEPT: f64 = 0.7;

/// A body's aggregate, and which of the eight cells of that it is in.
#[derive(Clone, Copy, Debug)]
pub struct Parent(u32);

impl Parent {
    #[inline(always)]
    pub fn body(self) -> usize {
        (self.0 >> 3) as usize
    }

    #[inline(always)]
    pub fn octant(self) -> usize {
        (self.0 & 7) as usize
    }

    /// Of a body linked to nothing but the ground, which a sweep solves exactly.
    const NONE: Self = Self(u32::MAX);
}

/// From an aggregate's centre to the centre of one of its eight cells, in those cells.
pub fn offset(octant: usize) -> [f64; 3] {
    [0, 1, 2].map(|axis| (octant >> axis & 1) as f64 - 0.5)
}

fn octant([x, y, z]: Cell) -> usize {
    (x & 1 | (y & 1) << 1 | (z & 1) << 2) as usize
}

/// The step along a spring, in cells of the next level, from a body in this octant.
pub fn coarse_step(spring: &Spring, octant: usize) -> Cell {
    [0, 1, 2].map(|axis| ((octant >> axis & 1) as i32 + (2.0 * spring.arm[axis]) as i32) >> 1)
}

pub struct Aggregates {
    pub parents: Vec<Parent>,
    /// The first aggregate of each band, and their number.
    pub bounds: Vec<usize>,
    /// Sorted.
    pub cells: Vec<Cell>,
    /// For each band, its bodies in the order of their aggregates.
    pub members: Vec<Vec<u32>>,
}

/// What aggregation needs of a spring.
#[derive(Clone, Copy)]
struct Grip {
    /// In its softest direction, so that a hinge is weak.
    stiffness: f32,
    /// One bit for each octant from which it stays within the coarse cell.
    inward: u8,
}

impl Aggregates {
    pub fn new(
        scope: &ParallelScope<'_>,
        level: &Level,
        cells: &[Cell],
        springs: &[Spring],
    ) -> Self {
        let grips = parts::filled(scope, springs.len(), |at| {
            let compliance = block::inverse(&springs[at].stiffness)
                .map_or(f64::INFINITY, |all| (0..6).map(|row| all[row][row]).sum());
            let stays = |octant| u8::from(coarse_step(&springs[at], octant) == [0; 3]) << octant;
            Grip { stiffness: compliance.recip() as f32, inward: (0..8).map(stays).sum() }
        });
        let mut parents = parts::filled(scope, level.len(), |_| Parent::NONE);
        let mut found = Vec::new();
        for strong in STRONG {
            let own = Parts::new(&mut parents, &level.bands);
            found = parts::map(scope, &level.bands, |task, band| {
                let roots = join(level, cells, &grips, band.clone(), strong);
                number(cells, band, &roots, own.take(task))
            });
            if found.iter().map(|band| band.0.len() as f64).sum::<f64>()
                <= MAX_KEPT * level.len() as f64
            {
                break;
            }
        }
        let (cells, members): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let bounds = parts::bounds_of(cells.iter().map(Vec::len));
        let own = Parts::new(&mut parents, &level.bands);
        scope.run(cells.len(), |_, task| {
            let shift = (bounds[task] as u32) << 3;
            own.take(task).iter_mut().for_each(|parent| parent.0 = parent.0.saturating_add(shift));
        });
        Self { parents, bounds, cells: cells.concat(), members }
    }
}

/// The first member of each body's aggregate, counted within the band, or none for a lone body.
///
/// Links that are strong for both ends join first. Then a soft group may join a stiffer one, but
/// never two: an aggregate with a soft joint between stiff parts would hide their slowest motion.
fn join(
    level: &Level,
    cells: &[Cell],
    grips: &[Grip],
    band: Range<usize>,
    strong: f32,
) -> Vec<Option<u32>> {
    let ground = level.len() as u32;
    let free = |body| level.links_of(body).iter().filter(|link| link.other != ground);
    let stiffest =
        |body| free(body).fold(-1.0, |most, l| grips[l.kind as usize].stiffness.max(most));
    let mut weights: Vec<f32> = band.clone().map(stiffest).collect();
    let mut roots: Vec<u32> = (0..band.len() as u32).collect();
    let find = |roots: &[u32], mut at: usize| {
        while roots[at] as usize != at {
            at = roots[at] as usize;
        }
        at
    };
    let mut merge = |a: usize, b: usize, stiffness: f32, bar: fn(f32, f32) -> f32| {
        let (a, b) = (find(&roots, a), find(&roots, b));
        let holds = a == b || stiffness >= strong * bar(weights[a], weights[b]);
        if holds {
            roots[a.max(b)] = a.min(b) as u32;
            weights[a.min(b)] = weights[a].max(weights[b]);
        }
        holds
    };
    let mut weak = Vec::new();
    for (own, body) in band.clone().enumerate() {
        let from = octant(cells[body]);
        for link in &level.links[level.rows[body].earlier()] {
            let Grip { stiffness, inward } = grips[link.kind as usize];
            let other = (link.other as usize).wrapping_sub(band.start);
            if inward >> from & 1 == 1 && !merge(own, other, stiffness, f32::max) {
                weak.push((own, other, stiffness));
            }
        }
    }
    weak.sort_by(|a, b| b.2.total_cmp(&a.2));
    for (own, other, stiffness) in weak {
        merge(own, other, stiffness, f32::min);
    }
    (0..band.len()).map(|own| (weights[own] >= 0.0).then(|| find(&roots, own) as u32)).collect()
}

/// Numbers a band's aggregates by cell, and gives their cells and their members.
fn number(
    cells: &[Cell],
    band: Range<usize>,
    roots: &[Option<u32>],
    parents: &mut [Parent],
) -> (Vec<Cell>, Vec<u32>) {
    let coarse = |own: u32| cells[band.start + own as usize].map(|part| part >> 1);
    let firsts = (0..).zip(roots).filter(|&(own, root)| *root == Some(own));
    let mut firsts: Vec<_> = firsts.map(|(own, _)| (coarse(own), own)).collect();
    firsts.sort_by_key(|first| first.0);
    for (number, &(_, own)) in (0..).zip(&firsts) {
        parents[own as usize] = Parent(number << 3);
    }
    let mut next = vec![0; firsts.len() + 1];
    for (own, root) in roots.iter().enumerate() {
        let Some(root) = root else { continue };
        parents[own] =
            Parent(parents[*root as usize].0 & !7 | octant(cells[band.start + own]) as u32);
        next[parents[own].body() + 1] += 1;
    }
    (0..firsts.len()).for_each(|at| next[at + 1] += next[at]);
    let mut members = vec![0; next[firsts.len()]];
    for (body, parent) in band.clone().zip(&*parents).filter(|(_, p)| p.body() < firsts.len()) {
        members[next[parent.body()]] = body as u32;
        next[parent.body()] += 1;
    }
    (firsts.into_iter().map(|first| first.0).collect(), members)
}
