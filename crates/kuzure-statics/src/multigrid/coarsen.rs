//! The Galerkin coarse operator: each spring between two aggregates sums those between their
//! members.

use kuzure_core::executor::ParallelScope;
use kuzure_core::random::avalanche;
use kuzure_sparse::{Mat6, Vec6};

use super::aggregate::{Aggregates, coarse_offset_of, octant_centre};
use super::interner::Interner;
use super::level::Level;
use crate::partition;
use crate::spring::{GROUND, Neighbour, Spring, force_about_centre};

/// The springs of the next coarser level, with adjacency lists in compressed rows.
pub struct CoarseSystem {
    starts: Vec<usize>,
    neighbours: Vec<Neighbour>,
    pub springs: Vec<Spring>,
}

/// One fine spring within a coarse one.
#[derive(Clone, Copy)]
struct Term {
    kind: u32,
    /// The octant of the body that the spring starts from.
    octant: u8,
    is_grounded: bool,
}

impl CoarseSystem {
    pub fn new(
        scope: &ParallelScope<'_>,
        level: &Level,
        springs: &[Spring],
        aggregates: &Aggregates,
    ) -> Self {
        let bands =
            partition::map(scope, &level.bands, &|task, _| coarsen_band(level, aggregates, task));
        let (bands, spring_sums): (Vec<_>, Vec<_>) = bands.into_iter().unzip();
        let (spring_sums, indices) = Interner::merge(spring_sums);
        let starts = partition::bounds_of(bands.iter().flat_map(|band| &band.counts).copied());
        let mut neighbours = Vec::with_capacity(starts[starts.len() - 1]);
        for (band, indices) in bands.iter().zip(&indices) {
            neighbours.extend(band.neighbours.iter().map(|neighbour| Neighbour {
                kind: indices[neighbour.kind as usize],
                ..*neighbour
            }));
        }
        Self {
            starts,
            neighbours,
            springs: partition::collect(scope, spring_sums.len(), |index| {
                sum_springs(&spring_sums[index], springs)
            }),
        }
    }

    pub fn neighbours_of(&self, body: usize) -> impl ExactSizeIterator<Item = Neighbour> {
        self.neighbours[partition::range(&self.starts, body)].iter().copied()
    }
}

/// The adjacency lists of one band's aggregates.
struct CoarseBand {
    counts: Vec<usize>,
    /// Their kinds are indices into the band's own interner.
    neighbours: Vec<Neighbour>,
}

fn coarsen_band(
    level: &Level,
    aggregates: &Aggregates,
    task: usize,
) -> (CoarseBand, Interner<Vec<Term>>) {
    let (mut counts, mut neighbours, mut spring_sums) =
        (Vec::new(), Vec::new(), Interner::default());
    let (mut terms, mut signatures) = (Vec::new(), Vec::<(u32, u64)>::new());
    let parent = |body: u32| aggregates.parents[body as usize];
    for members in aggregates.members[task].chunk_by(|&a, &b| parent(a).body() == parent(b).body())
    {
        terms.clear();
        for &member in members {
            let own = parent(member);
            for neighbour in level.neighbours_of(member as usize) {
                let other = aggregates
                    .parents
                    .get(neighbour.other as usize)
                    .map_or(GROUND, |parent| parent.body() as u32);
                if other as usize == own.body() {
                    continue;
                }
                let term = Term {
                    kind: neighbour.kind,
                    octant: own.octant() as u8,
                    is_grounded: other == GROUND,
                };
                let hash = avalanche(
                    u64::from(term.kind) << 4
                        | u64::from(term.octant) << 1
                        | u64::from(term.is_grounded),
                );
                match signatures.iter_mut().find(|entry| entry.0 == other) {
                    Some(entry) => entry.1 = entry.1.wrapping_add(hash),
                    None => signatures.push((other, hash)),
                }
                terms.push((other, term));
            }
        }
        counts.push(signatures.len());
        for (other, signature) in signatures.drain(..) {
            let summands =
                || terms.iter().filter(|term| term.0 == other).map(|term| term.1).collect();
            neighbours.push(Neighbour { other, kind: spring_sums.intern(signature, summands) });
        }
    }
    (CoarseBand { counts, neighbours }, spring_sums)
}

/// Moves each spring to the midpoint between the aggregates, and into cells of twice the size.
fn sum_springs(terms: &[Term], springs: &[Spring]) -> Spring {
    let Term { kind, octant, is_grounded } = terms[0];
    let coarse_offset =
        if is_grounded { [0; 3] } else { coarse_offset_of(&springs[kind as usize], octant.into()) };
    let mut stiffness = Mat6::ZERO;
    for &Term { kind, octant, .. } in terms {
        let (spring, centre) = (&springs[kind as usize], octant_centre(octant.into()));
        let shift =
            [0, 1, 2].map(|axis| centre[axis] + spring.arm[axis] - f64::from(coarse_offset[axis]));
        let transfer = |force| coarse_force(force, shift);
        stiffness.add_scaled(
            &spring.stiffness.map_columns(transfer).transposed().map_columns(transfer),
            1.0,
        );
    }
    Spring { stiffness, arm: coarse_offset.map(|component| 0.5 * f64::from(component)) }
}

/// The force and torque about a point that equal a force at `arm`, in the next level's units.
pub fn coarse_force(force: Vec6, arm: [f64; 3]) -> Vec6 {
    force_about_centre(force, arm).mul_elements(Vec6::new([1.0; 3], [0.5; 3]))
}
