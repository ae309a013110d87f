//! Finds the region in which the bodies of a recording move, leaving out outliers.

use std::collections::BTreeMap;

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::{BodyKind, Primitive};

use crate::drawable::{Drawable, Drawables, half_extents};
use crate::options::Options;
use crate::tuning::{
    FOLLOW_DISTANCE, MAX_FRAMED_BODIES, OUTLIER_FRACTION, RUBBLE_DISTANCE, SAMPLED_FRAMES,
    SMALL_SCENE,
};

/// What the camera should show.
pub struct Action {
    /// Boxes that must all be in view: the bodies at the start, and the static bodies beside them.
    pub subject: Vec<Aabb>,
    /// For each sampled frame, the AABBs of a sample of the bodies, without outliers.
    pub clusters: Vec<Vec<Aabb>>,
    /// The static drawables.
    pub statics: Vec<Drawable>,
    /// The length of a typical body, in metres.
    pub typical_size: f32,
}

impl Action {
    /// With [`Options::ruin`], the subject is the static bodies.
    pub fn of(drawables: &Drawables, options: &Options) -> Self {
        let (samples, statics) =
            sample_frames(drawables, options.first_overlay.unwrap_or(usize::MAX));
        if options.ruin && !statics.is_empty() {
            return Self::of_building(&samples, &statics);
        }
        // The subject is the first of the frames with the most bodies: a building before it falls.
        let fullest = samples.iter().rev().max_by_key(|drawables| drawables.len());
        let fullest = fullest.map_or(&[][..], Vec::as_slice);
        let typical_size = median_size(if fullest.is_empty() { &statics } else { fullest });
        let mut subject = cluster(
            fullest,
            0.6,
            if fullest.len() < SMALL_SCENE { 0.5 * FOLLOW_DISTANCE * typical_size } else { 0.0 },
        );
        if subject.is_empty() {
            subject.extend(statics.iter().map(Drawable::bounds));
            return Self { subject, clusters: Vec::new(), statics, typical_size };
        }

        let start = union_of(&subject);
        let mut range =
            expanded(start, start.size().max_element().max(FOLLOW_DISTANCE * typical_size));
        let grounded = drawables.recording.header().ground.is_some();
        if grounded {
            range.min.y = range.min.y.min(0.0);
        } else if let Some(lowest) = statics.iter().map(|it| it.bounds().min.y).reduce(f32::min) {
            // A body below all the static ones falls for ever, and is not followed.
            range.min.y = range.min.y.max(lowest.min(start.min.y) - typical_size);
        }
        let sample = |drawables: &Vec<Drawable>| {
            let cluster =
                cluster(drawables, if drawables.len() < SMALL_SCENE { 0.5 } else { 0.15 }, 0.0);
            let sample = cluster.into_iter().step_by(drawables.len() / MAX_FRAMED_BODIES + 1);
            sample.filter(|it| range.overlaps(it)).collect::<Vec<_>>()
        };
        let clusters: Vec<_> = samples.iter().map(sample).collect();

        let all = start.union(union_of(&clusters.concat()));
        let near = expanded(all, (0.1 * all.size().max_element()).max(typical_size));
        // A ramp or a table is shown whole; of a tall wall or a vast floor, only the near part.
        let is_small = |it: &Aabb| it.size().max_element() <= near.size().max_element();
        let nearby_statics = statics.iter().map(Drawable::bounds).filter(|it| it.overlaps(&near));
        let clipped = |it: Aabb| Aabb { min: it.min.max(near.min), max: it.max.min(near.max) };
        subject.extend(nearby_statics.map(|it| if is_small(&it) { it } else { clipped(it) }));
        if grounded && all.min.y < 3.0 * all.size().max_element() {
            subject.push(Aabb::from_half_extents(Vec3 { y: 0.0, ..all.centre() }, Vec3::ZERO));
        }
        Self { subject, clusters, statics, typical_size }
    }

    /// A building down to the ground, and the rubble near it. Wrecking balls are not followed.
    fn of_building(samples: &[Vec<Drawable>], statics: &[Drawable]) -> Self {
        let mut subject: Vec<_> = statics.iter().map(Drawable::bounds).collect();
        let start = union_of(&subject);
        subject.push(Aabb::from_half_extents(Vec3 { y: 0.0, ..start.centre() }, Vec3::ZERO));
        let range = expanded(start, RUBBLE_DISTANCE * start.max.y);
        let sample = |drawables: &Vec<Drawable>| {
            let boxes = drawables.iter().filter(|it| matches!(it.primitive, Primitive::Cuboid(_)));
            let sample =
                boxes.step_by(drawables.len() / MAX_FRAMED_BODIES + 1).map(Drawable::bounds);
            sample.filter(|it| range.overlaps(it)).collect()
        };
        let clusters = samples.iter().map(sample).collect();
        Self { subject, clusters, statics: Vec::new(), typical_size: median_size(statics) }
    }
}

/// The movable drawables in evenly spaced frames, and the static drawables.
fn sample_frames(
    drawables: &Drawables,
    first_overlay: usize,
) -> (Vec<Vec<Drawable>>, Vec<Drawable>) {
    let recording = drawables.recording;
    let last = recording.frame_count().saturating_sub(1);
    let mut frames: Vec<_> =
        (0..SAMPLED_FRAMES).map(|index| index * last / (SAMPLED_FRAMES - 1)).collect();
    frames.dedup();
    let mut statics = BTreeMap::new();
    let is_static = |it: &Drawable| recording.tracks()[it.id.0].actor().kind == BodyKind::Static;
    let samples = frames.into_iter().map(|frame| {
        let mut drawables = drawables.at(frame as f64);
        drawables.retain(|it| it.id.0 < first_overlay);
        statics.extend(drawables.extract_if(.., |it| is_static(it)).map(|it| (it.id, it)));
        drawables
    });
    (samples.collect(), statics.into_values().collect())
}

/// The AABBs that lie within `slack` times the size of the trimmed bounds, or within `min_margin`
/// metres, of those bounds.
fn cluster(drawables: &[Drawable], slack: f32, min_margin: f32) -> Vec<Aabb> {
    let mut all: Vec<_> = drawables.iter().map(Drawable::bounds).collect();
    if all.len() < 4 {
        return all;
    }
    let core = trimmed_union(&all, ((all.len() as f32 * OUTLIER_FRACTION) as usize).max(1));
    let limit = expanded(core, min_margin.max(slack * core.size().max_element()));
    all.retain(|it| limit.overlaps(it));
    all
}

fn median_size(drawables: &[Drawable]) -> f32 {
    let lengths = drawables.iter().map(|it| 2.0 * half_extents(it.primitive).max_element());
    if drawables.is_empty() { 1.0 } else { nth_smallest(lengths.collect(), drawables.len() / 2) }
}

/// The value at index `rank` in ascending order.
fn nth_smallest(mut values: Vec<f32>, rank: usize) -> f32 {
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

/// The union of some boxes.
pub fn union_of(boxes: &[Aabb]) -> Aabb {
    boxes.iter().copied().fold(Aabb::EMPTY, Aabb::union)
}

/// The union of some boxes, without the `outliers` that reach farthest on each side.
pub fn trimmed_union(boxes: &[Aabb], outliers: usize) -> Aabb {
    if outliers == 0 {
        return union_of(boxes);
    }
    let edge = |corner: fn(&Aabb) -> Vec3, rank: usize| {
        let along = |axis: usize| {
            nth_smallest(boxes.iter().map(|it| corner(it).to_array()[axis]).collect(), rank)
        };
        Vec3::new(along(0), along(1), along(2))
    };
    Aabb { min: edge(|it| it.min, outliers), max: edge(|it| it.max, boxes.len() - 1 - outliers) }
}

fn expanded(bounds: Aabb, margin: f32) -> Aabb {
    Aabb { min: bounds.min - Vec3::splat(margin), max: bounds.max + Vec3::splat(margin) }
}
