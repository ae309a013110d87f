//! Box against box: the separating-axis test, without a branch.

use kuzure_core::math::{Mat3, Real, Vec3};

use super::clip;
use super::cover::{self, Cover};
use super::pair::{Axis, Relative, signs};
use super::patch::Patch;
use crate::tuning::FAR;

/// The gaps between two boxes along the three face normals of one.
#[derive(Clone, Copy)]
struct Faces<T> {
    /// Which way along each normal the second box lies.
    sides: Vec3<T>,
    gaps: Vec3<T>,
    /// The least that each gap will be during this step.
    least: Vec3<T>,
}

impl<T: Real> Faces<T> {
    #[inline(always)]
    fn new(offset: Vec3<T>, sweep: Vec3<T>, widths: Vec3<T>, whirl: T) -> Self {
        let (sides, gaps) = (signs(offset), offset.abs() - widths);
        let closing = sweep.component_mul(sides).min(Vec3::splat(whirl.splat(0.0)));
        Self { sides, gaps, least: gaps + closing - Vec3::splat(whirl) }
    }

    /// The faces of the first box and of the second.
    #[inline(always)]
    fn of(pair: &Relative<T>, axes: Mat3<T>) -> [Self; 2] {
        let (offset, sweep, spread) = (pair.offset, pair.sweep, axes.abs());
        let widths_b = pair.half_b + spread.transpose_mul(pair.half_a);
        [
            Self::new(offset, sweep, pair.half_a + spread * pair.half_b, pair.whirl),
            Self::new(axes.transpose_mul(offset), axes.transpose_mul(sweep), widths_b, pair.whirl),
        ]
    }

    /// Whether the boxes stay within `slop` of clear along a face normal that lies across the
    /// contact's. They then meet only edge to edge, as a box does the next tile of a floor.
    #[inline(always)]
    fn graze(&self, normal: Vec3<T>, slop: T) -> T::Mask {
        let (along, across, least) = (normal.abs(), slop.splat(0.7), self.least);
        (least.x.simd_gt(-slop) & along.x.simd_lt(across))
            | (least.y.simd_gt(-slop) & along.y.simd_lt(across))
            | (least.z.simd_gt(-slop) & along.z.simd_lt(across))
    }
}

#[inline(always)]
fn stay_apart<T: Real>([a, b]: &[Faces<T>; 2], margin: T) -> T::Mask {
    a.least.max(b.least).max_element().simd_gt(margin)
}

/// Where the boxes may touch in this step. It is a part of [`collide`], and much cheaper.
#[inline(always)]
pub(super) fn may_touch<T: Real>(pair: &Relative<T>) -> T::Mask {
    !stay_apart(&Faces::of(pair, pair.rotation.matrix()), pair.margin)
}

#[inline(always)]
pub(super) fn collide<T: Real>(
    pair: &Relative<T>,
    slop: T,
    covers: Option<&[Cover<T>; 2]>,
    planar: bool,
) -> Patch<T> {
    let axes = pair.rotation.matrix();
    let faces @ [a, b] = Faces::of(pair, axes);
    let (zero, one) = (slop.splat(0.0), slop.splat(1.0));

    // Nothing can move along z in a planar world, so overlap must be pushed out another way.
    let depth = pair.frame.inverse().rotate(Vec3::new(zero, zero, one));
    let [gaps_a, gaps_b] = if planar {
        [without_depth(a.gaps, depth, slop), without_depth(b.gaps, axes.transpose_mul(depth), slop)]
    } else {
        [a.gaps, b.gaps]
    };

    // Each later kind of axis must win by a little, so that rounding does not switch among them.
    let (face_a, face_b) = (Axis::of_largest(gaps_a), Axis::of_largest(gaps_b));
    let use_b = face_b.pick(gaps_b).simd_gt(face_a.pick(gaps_a) + slop.times(0.1));
    let normal_b = face_b.choose(axes.x, axes.y, axes.z) * face_b.pick(b.sides);
    let face_normal = Vec3::select(use_b, normal_b, face_a.only(a.sides));
    let face_gap = T::select(use_b, face_b.pick(gaps_b), face_a.pick(gaps_a));
    let (edge_normal, edge_gap) = widest_edge_gap(pair, axes, planar.then_some(depth));
    let mut normal =
        Vec3::select(edge_gap.simd_gt(face_gap + slop.times(0.3)), edge_normal, face_normal);
    let mut misses = stay_apart(&faces, pair.margin);
    if let Some(covers) = covers {
        let (turned, is_hidden) = cover::avoid(covers, axes, normal);
        (normal, misses) = (turned, misses | is_hidden);
    }

    let grazes = a.graze(normal, slop) | b.graze(axes.transpose_mul(normal), slop);
    let reach = T::select(misses | grazes, slop.splat(-FAR), pair.reach(normal));
    clip::facing_sides(pair, axes, normal, reach, slop)
}

/// Rules out each overlapping axis that runs along `depth`.
#[inline(always)]
fn without_depth<T: Real>(gaps: Vec3<T>, depth: Vec3<T>, slop: T) -> Vec3<T> {
    let (mut gaps, depth) = (gaps.to_array(), depth.to_array());
    for axis in 0..3 {
        let stuck = depth[axis].abs().simd_gt(slop.splat(0.99)) & gaps[axis].simd_lt(-slop);
        gaps[axis] = T::select(stuck, slop.splat(-FAR), gaps[axis]);
    }
    gaps.into()
}

/// The best of the nine axes that lie across one edge of each box, and the gap along it.
#[inline(always)]
fn widest_edge_gap<T: Real>(
    pair: &Relative<T>,
    axes: Mat3<T>,
    depth: Option<Vec3<T>>,
) -> (Vec3<T>, T) {
    let (zero, one) = (pair.margin.splat(0.0), pair.margin.splat(1.0));
    let (offset, half_a, half_b) =
        (pair.offset.to_array(), pair.half_a.to_array(), pair.half_b.to_array());
    let columns = [axes.x.to_array(), axes.y.to_array(), axes.z.to_array()];

    // An axis is not normalised. Its signed, squared gap is the fraction `score / square`.
    let (mut best, mut best_score, mut best_square) = (Vec3::splat(zero), one.splat(-FAR), one);
    for i in 0..3 {
        let (i1, i2) = ((i + 1) % 3, (i + 2) % 3);
        for j in 0..3 {
            let (j1, j2, edge) = ((j + 1) % 3, (j + 2) % 3, columns[j]);
            let mut axis = [zero; 3];
            (axis[i1], axis[i2]) = (-edge[i2], edge[i1]);
            let square = edge[i1] * edge[i1] + edge[i2] * edge[i2];
            let width_a = half_a[i1] * edge[i2].abs() + half_a[i2] * edge[i1].abs();
            let width_b = half_b[j1] * columns[j2][i].abs() + half_b[j2] * columns[j1][i].abs();
            let gap = (offset[i2] * edge[i1] - offset[i1] * edge[i2]).abs() - (width_a + width_b);
            let score = gap * gap.abs();
            // Edges within two degrees of parallel have no reliable axis, and need none.
            let mut wins = square.simd_gt(one.splat(1e-3))
                & (score * best_square).simd_gt(best_score * square);
            if let Some(depth) = depth {
                let along = depth.dot(axis.into());
                wins = wins & (along * along).simd_lt(square.times(0.98));
            }
            best = Vec3::select(wins, axis.into(), best);
            best_score = T::select(wins, score, best_score);
            best_square = T::select(wins, square, best_square);
        }
    }
    let scale = one / best_square.sqrt();
    let gap = best_score.abs().sqrt() * best_score.sign() * scale;
    (best * (scale * best.dot(pair.offset).sign()), gap)
}
