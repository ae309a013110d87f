//! The springs between aggregates: the sums of those between their members.

use kuzure_core::executor::ParallelScope;

use super::aggregate::{Aggregates, coarse_step, offset};
use super::distinct::{self, Distinct};
use super::level::Level;
use crate::solve::block::{self, Six, ZERO};
use crate::solve::parts;
use crate::solve::spring::{GROUND, Link, Spring, force_from};

/// The links of the next level.
pub struct Network {
    starts: Vec<usize>,
    links: Vec<Link>,
    pub springs: Vec<Spring>,
}

/// One spring of a sum: its kind, the octant that it starts from, and whether it is to the ground.
#[derive(Clone, Copy)]
struct Term(u32, u8, bool);

impl Network {
    pub fn new(
        scope: &ParallelScope<'_>,
        level: &Level,
        springs: &[Spring],
        groups: &Aggregates,
    ) -> Self {
        let found = parts::map(scope, &level.bands, |task, _| band_links(level, groups, task));
        let (found, sums): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let (sums, numbers) = Distinct::merge(sums);
        let starts = parts::bounds_of(found.iter().flat_map(|band| &band.0).copied());
        let mut links = Vec::with_capacity(starts[starts.len() - 1]);
        for ((_, own), numbers) in found.iter().zip(&numbers) {
            links
                .extend(own.iter().map(|link| Link { kind: numbers[link.kind as usize], ..*link }));
        }
        Self {
            starts,
            links,
            springs: parts::filled(scope, sums.len(), |at| sum(&sums[at], springs)),
        }
    }

    pub fn links_of(&self, body: usize) -> impl ExactSizeIterator<Item = Link> {
        self.links[parts::range(&self.starts, body)].iter().copied()
    }
}

/// How many links each aggregate of a band has, those links, and the sums that their kinds number.
type BandLinks = ((Vec<usize>, Vec<Link>), Distinct<Vec<Term>>);

fn band_links(level: &Level, groups: &Aggregates, task: usize) -> BandLinks {
    let (mut counts, mut links, mut sums) = (Vec::new(), Vec::new(), Distinct::default());
    let (mut terms, mut neighbours) = (Vec::new(), Vec::<(u32, u64)>::new());
    let parent = |body: u32| groups.parents[body as usize];
    for members in groups.members[task].chunk_by(|&a, &b| parent(a).body() == parent(b).body()) {
        terms.clear();
        for &member in members {
            let own = parent(member);
            for link in level.links_of(member as usize) {
                let other =
                    groups.parents.get(link.other as usize).map_or(GROUND, |p| p.body() as u32);
                if other as usize == own.body() {
                    continue;
                }
                let term = Term(link.kind, own.octant() as u8, other == GROUND);
                let hash = distinct::scatter(
                    u64::from(term.0) << 4 | u64::from(term.1) << 1 | u64::from(term.2),
                );
                match neighbours.iter_mut().find(|known| known.0 == other) {
                    Some(known) => known.1 = known.1.wrapping_add(hash),
                    None => neighbours.push((other, hash)),
                }
                terms.push((other, term));
            }
        }
        counts.push(neighbours.len());
        for (other, signature) in neighbours.drain(..) {
            let own = || terms.iter().filter(|term| term.0 == other).map(|term| term.1).collect();
            links.push(Link { other, kind: sums.number(signature, own) });
        }
    }
    ((counts, links), sums)
}

/// Moves each spring to the midpoint between the aggregates, and into cells of twice the size.
fn sum(terms: &[Term], springs: &[Spring]) -> Spring {
    let Term(kind, octant, grounded) = terms[0];
    let step = if grounded { [0; 3] } else { coarse_step(&springs[kind as usize], octant.into()) };
    let mut stiffness = ZERO;
    for &Term(kind, octant, _) in terms {
        let (spring, centre) = (&springs[kind as usize], offset(octant.into()));
        let shift = [0, 1, 2].map(|axis| centre[axis] + spring.arm[axis] - f64::from(step[axis]));
        let moved = |force| coarse_force(force, shift);
        block::add_scaled(
            &mut stiffness,
            &block::transposed(&spring.stiffness.map(moved)).map(moved),
            1.0,
        );
    }
    Spring { stiffness, arm: step.map(|part| 0.5 * f64::from(part)) }
}

/// A force at `arm` from a point, as it acts on that point in the units of the next level.
pub fn coarse_force(force: Six, arm: [f64; 3]) -> Six {
    block::entrywise(force_from(force, arm), &[1.0, 1.0, 1.0, 0.5, 0.5, 0.5])
}
