//! The outline of a print, traced between its pixels by marching squares.

use kuzure_core::math::Vec3;
use rustc_hash::FxHashMap;

use crate::artwork::Print;

/// How far in pixels an outline may stray from the traced one: where edges are smooth, and where
/// they are jagged, so that the jags go.
const TOLERANCES: [f32; 2] = [0.2, 0.8];

/// Closed loops in pixels from the top left corner. A point is inked if an odd number surround it.
pub(super) fn trace(print: &Print) -> Vec<Vec<Vec3>> {
    let [width, height] = print.size.map(|side| side as i32);
    // The side of a square that each piece of the outline enters by, and the one that it leaves by.
    let (mut next, mut starts) = (FxHashMap::default(), Vec::new());
    for y in -1..height {
        let mut left = [false; 2];
        for x in -1..width {
            let right = [y, y + 1].map(|y| print.is_inked(x + 1, y));
            let inked = [left[0], right[0], right[1], left[1]];
            left = right;
            if inked == [inked[0]; 4] {
                continue;
            }
            let sides = [(x, y, false), (x + 1, y, true), (x, y + 1, false), (x, y, true)];
            let enters = |side: usize| inked[side % 4] && !inked[(side + 1) % 4];
            let leaves = |side: &usize| !inked[side % 4] && inked[(side + 1) % 4];
            for side in (0..4).filter(|&side| enters(side)) {
                next.extend(
                    (side..side + 4).find(leaves).map(|exit| (sides[side], sides[exit % 4])),
                );
                starts.push(sides[side]);
            }
        }
    }
    let crossing = |(x, y, is_upright): (i32, i32, bool)| {
        let (right, down) = (i32::from(!is_upright), i32::from(is_upright));
        let [from, to] = [print.alpha(x, y), print.alpha(x + right, y + down)].map(f32::from);
        let along = Vec3::new(right as f32, down as f32, 0.0) * ((127.5 - from) / (to - from));
        Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 0.0) + along
    };
    let tolerance = TOLERANCES[usize::from(print.has_hard_edges())];
    let follow = |start| {
        let sides = std::iter::successors(Some(start), |side| next.remove(side));
        let (traced, mut kept) = (sides.map(crossing).collect::<Vec<_>>(), Vec::new());
        simplify(&traced, tolerance, &mut kept);
        (kept.len() >= 3).then_some(kept)
    };
    starts.into_iter().filter_map(follow).collect()
}

/// Adds the points of a line that matter, but for its last (Douglas and Peucker, 1973).
fn simplify(line: &[Vec3], tolerance: f32, kept: &mut Vec<Vec3>) {
    let mut waiting = vec![line];
    while let Some(line) = waiting.pop() {
        let (first, chord) = (line[0], line[line.len() - 1] - line[0]);
        let distance = |point: Vec3| {
            let share = (point - first).dot(chord) / chord.dot(chord).max(f32::MIN_POSITIVE);
            (point - first - chord * share.clamp(0.0, 1.0)).length()
        };
        let distances = line.iter().map(|&point| distance(point)).enumerate();
        match distances.max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, distance)) if distance > tolerance => {
                waiting.extend([&line[at..], &line[..=at]])
            }
            _ => kept.push(first),
        }
    }
}
