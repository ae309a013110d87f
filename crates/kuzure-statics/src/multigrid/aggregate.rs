//! Aggregation: the strongly coupled bodies of each 2×2×2 cells become one rigid body.

use std::ops::Range;

use kuzure_core::executor::ParallelScope;
use kuzure_core::union_find::UnionFind;
use kuzure_voxel::Cell;

use super::level::Level;
use crate::partition::{self, TaskChunks};
use crate::spring::Spring;
use crate::tuning;

/// A body's aggregate, and the body's octant within it.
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

    /// For a body joined only to the ground, which the smoother solves exactly.
    const NONE: Self = Self(u32::MAX);
}

/// From an aggregate's centre to the centre of an octant, in fine cells.
pub fn octant_centre(octant: usize) -> [f64; 3] {
    [0, 1, 2].map(|axis| (octant >> axis & 1) as f64 - 0.5)
}

fn octant([x, y, z]: Cell) -> usize {
    (x & 1 | (y & 1) << 1 | (z & 1) << 2) as usize
}

/// The offset in coarse cells to a spring's other end, from a body in this octant.
pub fn coarse_offset_of(spring: &Spring, octant: usize) -> Cell {
    [0, 1, 2].map(|axis| ((octant >> axis & 1) as i32 + (2.0 * spring.arm[axis]) as i32) >> 1)
}

pub struct Aggregates {
    pub parents: Vec<Parent>,
    /// The first aggregate of each band, and their number.
    pub bounds: Vec<usize>,
    /// Each aggregate's coarse cell, sorted.
    pub cells: Vec<Cell>,
    /// For each band, its bodies in the order of their aggregates.
    pub members: Vec<Vec<u32>>,
}

/// The properties of a spring that aggregation uses.
#[derive(Clone, Copy)]
struct Coupling {
    /// One over the trace of the compliance. The softest direction dominates, so a hinge is weak.
    stiffness: f32,
    /// One bit for each octant from which the spring stays within the coarse cell.
    internal_octants: u8,
}

impl Aggregates {
    pub fn new(
        scope: &ParallelScope<'_>,
        level: &Level,
        cells: &[Cell],
        springs: &[Spring],
    ) -> Self {
        let couplings = partition::collect(scope, springs.len(), |index| {
            let compliance = springs[index]
                .stiffness
                .inverse()
                .map_or(f64::INFINITY, |inverse| inverse.diagonal().0.iter().sum());
            let is_internal =
                |octant| u8::from(coarse_offset_of(&springs[index], octant) == [0; 3]) << octant;
            Coupling {
                stiffness: compliance.recip() as f32,
                internal_octants: (0..8).map(is_internal).sum(),
            }
        });
        let mut parents = partition::collect(scope, level.len(), |_| Parent::NONE);
        let mut bands = Vec::new();
        for threshold in tuning::STRENGTH_THRESHOLDS {
            let chunks = TaskChunks::new(&mut parents, &level.bands);
            bands = partition::map(scope, &level.bands, &|task, band| {
                let roots = group_band(level, cells, &couplings, band.clone(), threshold);
                number_aggregates(cells, band, &roots, chunks.take(task))
            });
            if bands.iter().map(|band| band.0.len() as f64).sum::<f64>()
                <= tuning::MAX_COARSENING_RATIO * level.len() as f64
            {
                break;
            }
        }
        let (cells, members): (Vec<_>, Vec<_>) = bands.into_iter().unzip();
        let bounds = partition::bounds_of(cells.iter().map(Vec::len));
        let chunks = TaskChunks::new(&mut parents, &level.bands);
        partition::run(scope, cells.len(), &|task| {
            let shift = (bounds[task] as u32) << 3;
            chunks
                .take(task)
                .iter_mut()
                .for_each(|parent| parent.0 = parent.0.saturating_add(shift));
        });
        Self { parents, bounds, cells: cells.concat(), members }
    }
}

/// The first member of each body's aggregate, as an index within the band, or `None` for a body
/// joined only to the ground.
///
/// Couplings that are strong for both ends merge first. Then a soft group may merge with one
/// stiffer group, but never two: an aggregate with a hinge inside could not represent its lowest
/// mode.
fn group_band(
    level: &Level,
    cells: &[Cell],
    couplings: &[Coupling],
    band: Range<usize>,
    threshold: f32,
) -> Vec<Option<u32>> {
    let ground = level.len() as u32;
    let free_neighbours =
        |body| level.neighbours_of(body).iter().filter(|neighbour| neighbour.other != ground);
    let stiffest = |body| {
        free_neighbours(body)
            .fold(-1.0, |max, neighbour| couplings[neighbour.kind as usize].stiffness.max(max))
    };
    let mut max_stiffness: Vec<f32> = band.clone().map(stiffest).collect();
    let mut sets = UnionFind::new(band.len());
    let mut merge = |a: usize, b: usize, stiffness: f32, reference: fn(f32, f32) -> f32| {
        let (a, b) = (sets.find(a), sets.find(b));
        let is_merged =
            a == b || stiffness >= threshold * reference(max_stiffness[a], max_stiffness[b]);
        if is_merged {
            sets.union(a, b);
            max_stiffness[a.min(b)] = max_stiffness[a].max(max_stiffness[b]);
        }
        is_merged
    };
    let mut weak = Vec::new();
    for (local, body) in band.clone().enumerate() {
        let own_octant = octant(cells[body]);
        for neighbour in &level.neighbours[level.rows[body].earlier()] {
            let Coupling { stiffness, internal_octants } = couplings[neighbour.kind as usize];
            let other = (neighbour.other as usize).wrapping_sub(band.start);
            if internal_octants >> own_octant & 1 == 1 && !merge(local, other, stiffness, f32::max)
            {
                weak.push((local, other, stiffness));
            }
        }
    }
    weak.sort_by(|a, b| b.2.total_cmp(&a.2));
    for (local, other, stiffness) in weak {
        merge(local, other, stiffness, f32::min);
    }
    (0..band.len())
        .map(|local| (max_stiffness[local] >= 0.0).then(|| sets.find(local) as u32))
        .collect()
}

/// Numbers a band's aggregates by cell, and returns their cells and their members.
fn number_aggregates(
    cells: &[Cell],
    band: Range<usize>,
    roots: &[Option<u32>],
    parents: &mut [Parent],
) -> (Vec<Cell>, Vec<u32>) {
    let coarse = |local: u32| cells[band.start + local as usize].map(|component| component >> 1);
    let leaders = (0..).zip(roots).filter(|&(local, root)| *root == Some(local));
    let mut leaders: Vec<_> = leaders.map(|(local, _)| (coarse(local), local)).collect();
    leaders.sort_unstable();
    for (aggregate, &(_, local)) in (0..).zip(&leaders) {
        parents[local as usize] = Parent(aggregate << 3);
    }
    let mut next = vec![0; leaders.len() + 1];
    for (local, root) in roots.iter().enumerate() {
        let Some(root) = root else { continue };
        parents[local] =
            Parent(parents[*root as usize].0 & !7 | octant(cells[band.start + local]) as u32);
        next[parents[local].body() + 1] += 1;
    }
    (0..leaders.len()).for_each(|index| next[index + 1] += next[index]);
    let mut members = vec![0; next[leaders.len()]];
    for (body, parent) in
        band.clone().zip(&*parents).filter(|(_, parent)| parent.body() < leaders.len())
    {
        members[next[parent.body()]] = body as u32;
        next[parent.body()] += 1;
    }
    (leaders.into_iter().map(|leader| leader.0).collect(), members)
}
