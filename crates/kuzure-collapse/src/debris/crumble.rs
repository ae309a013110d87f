//! Breaking voxels that have been knocked out into chips.

use kuzure_core::random;
use kuzure_statics::cracking::Voxel;
use kuzure_statics::lattice::Lattice;
use kuzure_voxel::{Cell, Joins};

/// Connected chips, from the cells nearest to each of `count` hashed seeds, the largest first.
pub(super) fn crumble(voxels: &[(Cell, Voxel)], count: usize, joins: Joins) -> Vec<Lattice> {
    let mut seeds: Vec<_> = voxels.iter().map(|&(cell, _)| cell).collect();
    seeds.sort_by_cached_key(|cell| random::hash(voxels.len() as u64, cell.map(|at| at as u64)));
    seeds.truncate(count.max(1));
    let mut groups = vec![Vec::new(); seeds.len()];
    for &(cell, voxel) in voxels {
        let distance = |&seed: &usize| {
            (0..3).map(|axis| i64::from(cell[axis] - seeds[seed][axis]).pow(2)).sum::<i64>()
        };
        (0..seeds.len())
            .min_by_key(distance)
            .into_iter()
            .for_each(|seed| groups[seed].push((cell, voxel)));
    }
    let mut chips: Vec<_> =
        groups.into_iter().flat_map(|group| Lattice::new(joins, group).into_pieces()).collect();
    chips.sort_by_key(|chip| std::cmp::Reverse(chip.len()));
    chips
}
