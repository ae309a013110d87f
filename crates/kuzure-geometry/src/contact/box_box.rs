//! Box against box: the separating-axis test, without a branch.

use kuzure_core::math::{Mat3, Real, Vec3};

use super::ContactPoints;
use super::OpenFaces;
use super::clip;
use super::pair::{Axis, RelativePair, signs};
use crate::tuning::FAR;

/// The gaps between two boxes along the three face normals of one.
#[derive(Clone, Copy)]
struct FaceAxes<T> {
    /// The sign of the second box's offset along each normal.
    sides: Vec3<T>,
    gaps: Vec3<T>,
    /// The least that each gap will be during this step.
    min_gaps: Vec3<T>,
}

impl<T: Real> FaceAxes<T> {
    #[inline(always)]
    fn new(offset: Vec3<T>, sweep: Vec3<T>, widths: Vec3<T>, angular_sweep: T) -> Self {
        let (sides, gaps) = (signs(offset), offset.abs() - widths);
        let closing = sweep.component_mul(sides).min(Vec3::splat(angular_sweep.splat(0.0)));
        Self { sides, gaps, min_gaps: gaps + closing - Vec3::splat(angular_sweep) }
    }

    /// The faces of the first box and of the second.
    #[inline(always)]
    fn of(pair: &RelativePair<T>, axes: Mat3<T>) -> [Self; 2] {
        let (offset, sweep, abs_axes) = (pair.offset, pair.sweep, axes.abs());
        let widths_b = pair.half_b + abs_axes.transpose_mul(pair.half_a);
        [
            Self::new(offset, sweep, pair.half_a + abs_axes * pair.half_b, pair.angular_sweep),
            Self::new(
                axes.transpose_mul(offset),
                axes.transpose_mul(sweep),
                widths_b,
                pair.angular_sweep,
            ),
        ]
    }

    /// Whether the boxes overlap by less than `slop` along a face normal that is perpendicular to
    /// the contact's. They then only graze edge to edge, as a box does the next tile of a floor.
    #[inline(always)]
    fn graze(&self, normal: Vec3<T>, slop: T) -> T::Mask {
        let (along, across, min_gaps) = (normal.abs(), slop.splat(0.7), self.min_gaps);
        (min_gaps.x.simd_gt(-slop) & along.x.simd_lt(across))
            | (min_gaps.y.simd_gt(-slop) & along.y.simd_lt(across))
            | (min_gaps.z.simd_gt(-slop) & along.z.simd_lt(across))
    }
}

#[inline(always)]
fn stay_apart<T: Real>([a, b]: &[FaceAxes<T>; 2], margin: T) -> T::Mask {
    a.min_gaps.max(b.min_gaps).max_element().simd_gt(margin)
}

/// Where the boxes may touch in this step. It is a part of [`collide`], and much cheaper.
#[inline(always)]
pub fn may_touch<T: Real>(pair: &RelativePair<T>) -> T::Mask {
    !stay_apart(&FaceAxes::of(pair, pair.rotation.matrix()), pair.margin)
}

/// The contact of two boxes.
#[inline(always)]
pub fn collide<T: Real>(
    pair: &RelativePair<T>,
    slop: T,
    open_faces: Option<&[OpenFaces<T>; 2]>,
    planar: bool,
) -> ContactPoints<T> {
    let axes = pair.rotation.matrix();
    let faces @ [a, b] = FaceAxes::of(pair, axes);
    let (zero, one) = (slop.splat(0.0), slop.splat(1.0));

    // Nothing can move along z in a planar world, so overlap must be pushed out another way.
    let world_z = pair.frame.inverse().rotate(Vec3::new(zero, zero, one));
    let [gaps_a, gaps_b] = if planar {
        [
            without_z_axis(a.gaps, world_z, slop),
            without_z_axis(b.gaps, axes.transpose_mul(world_z), slop),
        ]
    } else {
        [a.gaps, b.gaps]
    };

    // Faces of B and then edges must win by a margin, so that rounding does not switch among them.
    let (face_a, face_b) = (Axis::of_largest(gaps_a), Axis::of_largest(gaps_b));
    let use_b = face_b.pick(gaps_b).simd_gt(face_a.pick(gaps_a) + slop.times(0.1));
    let normal_b = face_b.choose(axes.x, axes.y, axes.z) * face_b.pick(b.sides);
    let face_normal = Vec3::select(use_b, normal_b, face_a.only(a.sides));
    let face_gap = T::select(use_b, face_b.pick(gaps_b), face_a.pick(gaps_a));
    let (edge_normal, edge_gap) = best_edge_axis(pair, axes, planar.then_some(world_z));
    let mut normal =
        Vec3::select(edge_gap.simd_gt(face_gap + slop.times(0.3)), edge_normal, face_normal);
    let mut misses = stay_apart(&faces, pair.margin);
    if let Some(open_faces) = open_faces {
        let (deflected, is_hidden) = OpenFaces::deflect(open_faces, axes, normal);
        (normal, misses) = (deflected, misses | is_hidden);
    }

    let grazes = a.graze(normal, slop) | b.graze(axes.transpose_mul(normal), slop);
    let speculative_distance =
        T::select(misses | grazes, slop.splat(-FAR), pair.speculative_distance(normal));
    clip::clip_faces(pair, axes, normal, speculative_distance, slop)
}

/// Rules out each overlapping axis that is parallel to the world's z.
#[inline(always)]
fn without_z_axis<T: Real>(gaps: Vec3<T>, world_z: Vec3<T>, slop: T) -> Vec3<T> {
    let (mut gaps, world_z) = (gaps.to_array(), world_z.to_array());
    for axis in 0..3 {
        let is_locked = world_z[axis].abs().simd_gt(slop.splat(0.99)) & gaps[axis].simd_lt(-slop);
        gaps[axis] = T::select(is_locked, slop.splat(-FAR), gaps[axis]);
    }
    gaps.into()
}

/// Of the nine cross products of two edges, the axis with the largest gap, and that gap.
#[inline(always)]
fn best_edge_axis<T: Real>(
    pair: &RelativePair<T>,
    axes: Mat3<T>,
    world_z: Option<Vec3<T>>,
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
            if let Some(world_z) = world_z {
                let along = world_z.dot(axis.into());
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
