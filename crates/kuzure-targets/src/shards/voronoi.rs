//! Seeds of varied spacing, and their Voronoi cells.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::random::Rng;

use super::polytope::{Plane, Polytope};
use crate::tuning::{SEED_CANDIDATES, SHARD_SIZE_VARIATION};

/// Neighbours that are sorted by distance. The rest seldom cut a cell.
const NEAREST: usize = 24;

/// Seeds among the points that `sample` gives. Each is the candidate with the most room around it
/// (Mitchell, 1991), which avoids slivers; a smooth field asks for more room in some places.
pub(super) fn seeds(
    count: usize,
    random: &mut Rng,
    mut sample: impl FnMut(&mut Rng) -> Vec3,
) -> Vec<Vec3> {
    let mut wave = || Vec3::from([(); 3].map(|()| random.between(-12.0, 12.0)));
    let waves = [wave(), wave()];
    let spacing = |point: Vec3| {
        let swell = libm::sinf(waves[0].dot(point)) * libm::cosf(waves[1].dot(point));
        1.0 + SHARD_SIZE_VARIATION * swell
    };
    let (mut seeds, mut axes) = (Vec::new(), [const { Vec::new() }; 3]);
    for _ in 0..count {
        let mut best = (0.0, None);
        for point in (0..SEED_CANDIDATES).map(|_| sample(random)) {
            let nearest = squared_distances(&axes, point).map(f32::to_bits).min();
            let room = nearest.map_or(1.0, f32::from_bits).sqrt() / spacing(point);
            best = if room > best.0 { (room, Some(point)) } else { best };
        }
        if let Some(seed) = best.1 {
            seeds.push(seed);
            axes.iter_mut().zip(seed.to_array()).for_each(|(axis, along)| axis.push(along));
        }
    }
    seeds
}

fn squared_distances([xs, ys, zs]: &[Vec<f32>; 3], from: Vec3) -> impl Iterator<Item = f32> {
    let offsets = xs.iter().zip(ys).zip(zs).map(move |((&x, &y), &z)| Vec3::new(x, y, z) - from);
    offsets.map(|offset| offset.dot(offset))
}

/// The part of `bounds` that is nearer to each seed than to any other.
pub(super) fn cells(seeds: &[Vec3], bounds: Aabb) -> impl Iterator<Item = Polytope> {
    let axes = [0, 1, 2].map(|axis| seeds.iter().map(|seed| seed.to_array()[axis]).collect());
    let mut others: Vec<u64> = Vec::new();
    seeds.iter().map(move |&seed| {
        others.clear();
        let squares = squared_distances(&axes, seed).zip(0..);
        others.extend(squares.map(|(square, other)| u64::from(square.to_bits()) << 32 | other));
        let nearest = NEAREST.min(others.len() - 1);
        others.select_nth_unstable(nearest).0.sort_unstable();
        let mut cell = Polytope::of_box(bounds);
        let mut reach = f32::MAX;
        for &other in &others {
            let square = f32::from_bits((other >> 32) as u32);
            if square > 0.0 && square < reach {
                let offset = seeds[other as u32 as usize] - seed;
                if cell.clip(Plane::through(seed + offset * 0.5, offset.normalized())) {
                    let squares = cell.corners().map(|corner| (corner - seed).dot(corner - seed));
                    reach = 4.0 * squares.fold(0.0, f32::max);
                }
            }
        }
        cell
    })
}
