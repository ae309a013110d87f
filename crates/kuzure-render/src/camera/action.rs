//! Finds where the action of a recording is, leaving out strays.

use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::shape::{BodyKind, Primitive};

use crate::options::Options;
use crate::solids::{Parts, Solid, half_extents};

/// How many moments of the recording are looked at.
const MOMENTS: usize = 25;
/// Among fewer bodies than this each one matters, and is followed farther.
const FEW: usize = 20;
/// About the most bodies of one moment that are framed.
const SAMPLE: usize = 500;
/// The share of the bodies on each side that do not count toward their bulk.
const STRAYS: f32 = 0.04;
/// A small subject is followed for this many of its bodies' lengths. Farther, they are specks.
const LEASH: f32 = 30.0;
/// Rubble is followed this far from a building, over the building's height.
const RUBBLE: f32 = 0.9;

/// What the camera should show.
pub struct Action {
    /// Boxes that must all be in view: the bodies as they stood, and the scenery beside them.
    pub subject: Vec<Aabb>,
    /// For many moments, boxes around a sample of the bodies that keep together then.
    pub crowds: Vec<Vec<Aabb>>,
    /// The static solids.
    pub fixed: Vec<Solid>,
    /// The length of a typical body, in metres.
    pub grain: f32,
}

impl Action {
    /// For a ruin, the subject is the static solids.
    pub fn of(parts: &Parts, options: &Options) -> Self {
        let (moments, fixed) = survey(parts, options.first_mark.unwrap_or(usize::MAX));
        if options.ruin && !fixed.is_empty() {
            return Self::of_ruin(&moments, &fixed);
        }
        // Of the moments with the most bodies the first is the subject: the building as it stood.
        let fullest = moments.iter().rev().max_by_key(|solids| solids.len());
        let fullest = fullest.map_or(&[][..], Vec::as_slice);
        let grain = typical_length(if fullest.is_empty() { &fixed } else { fullest });
        let mut subject =
            crowd(fullest, 0.6, if fullest.len() < FEW { 0.5 * LEASH * grain } else { 0.0 });
        if subject.is_empty() {
            subject.extend(fixed.iter().map(Solid::bounds));
            return Self { subject, crowds: Vec::new(), fixed, grain };
        }

        let start = around(&subject);
        let mut range = grown(start, start.size().max_element().max(LEASH * grain));
        let grounded = parts.recording.header().ground.is_some();
        if grounded {
            range.min.y = range.min.y.min(0.0);
        } else if let Some(lowest) = fixed.iter().map(|it| it.bounds().min.y).reduce(f32::min) {
            // What has fallen past all the scenery falls for ever.
            range.min.y = range.min.y.max(lowest.min(start.min.y) - grain);
        }
        let sample = |solids: &Vec<Solid>| {
            let crowd = crowd(solids, if solids.len() < FEW { 0.5 } else { 0.15 }, 0.0);
            let sample = crowd.into_iter().step_by(solids.len() / SAMPLE + 1);
            sample.filter(|it| range.overlaps(it)).collect::<Vec<_>>()
        };
        let crowds: Vec<_> = moments.iter().map(sample).collect();

        let all = start.union(around(&crowds.concat()));
        let near = grown(all, (0.1 * all.size().max_element()).max(grain));
        // A ramp or a table is shown whole; of a tall wall or a vast floor, only the near part.
        let modest = |it: &Aabb| it.size().max_element() <= near.size().max_element();
        let scenery = fixed.iter().map(Solid::bounds).filter(|it| it.overlaps(&near));
        let shown = |it: Aabb| Aabb { min: it.min.max(near.min), max: it.max.min(near.max) };
        subject.extend(scenery.map(|it| if modest(&it) { it } else { shown(it) }));
        if grounded && all.min.y < 3.0 * all.size().max_element() {
            subject.push(Aabb::from_half_extents(Vec3 { y: 0.0, ..all.centre() }, Vec3::ZERO));
        }
        Self { subject, crowds, fixed, grain }
    }

    /// A building down to the ground, and the rubble that stays near it. Balls come and go.
    fn of_ruin(moments: &[Vec<Solid>], fixed: &[Solid]) -> Self {
        let mut subject: Vec<_> = fixed.iter().map(Solid::bounds).collect();
        let start = around(&subject);
        subject.push(Aabb::from_half_extents(Vec3 { y: 0.0, ..start.centre() }, Vec3::ZERO));
        let range = grown(start, RUBBLE * start.max.y);
        let sample = |solids: &Vec<Solid>| {
            let boxes = solids.iter().filter(|it| matches!(it.primitive, Primitive::Cuboid(_)));
            let sample = boxes.step_by(solids.len() / SAMPLE + 1).map(Solid::bounds);
            sample.filter(|it| range.overlaps(it)).collect()
        };
        let crowds = moments.iter().map(sample).collect();
        Self { subject, crowds, fixed: Vec::new(), grain: typical_length(fixed) }
    }
}

/// The solids that can move, at evenly spread moments, and those that cannot.
fn survey(parts: &Parts, first_mark: usize) -> (Vec<Vec<Solid>>, Vec<Solid>) {
    let recording = parts.recording;
    let last = recording.frame_count().saturating_sub(1);
    let mut frames: Vec<_> = (0..MOMENTS).map(|index| index * last / (MOMENTS - 1)).collect();
    frames.dedup();
    let mut fixed = std::collections::BTreeMap::new();
    let is_fixed = |it: &Solid| recording.tracks()[it.id.0].actor().kind == BodyKind::Static;
    let moments = frames.into_iter().map(|frame| {
        let mut solids = parts.at(frame as f64);
        solids.retain(|it| it.id.0 < first_mark);
        fixed.extend(solids.extract_if(.., |it| is_fixed(it)).map(|it| (it.id, it)));
        solids
    });
    (moments.collect(), fixed.into_values().collect())
}

/// The bounds of the solids that keep together: those no farther from the bulk of them than
/// `slack` times its size, or than `least` metres.
fn crowd(solids: &[Solid], slack: f32, least: f32) -> Vec<Aabb> {
    let mut all: Vec<_> = solids.iter().map(Solid::bounds).collect();
    if all.len() < 4 {
        return all;
    }
    let bulk = trimmed(&all, ((all.len() as f32 * STRAYS) as usize).max(1));
    let fence = grown(bulk, least.max(slack * bulk.size().max_element()));
    all.retain(|it| fence.overlaps(it));
    all
}

fn typical_length(solids: &[Solid]) -> f32 {
    let lengths = solids.iter().map(|it| 2.0 * half_extents(it.primitive).max_element());
    if solids.is_empty() { 1.0 } else { ranked(lengths, solids.len() / 2) }
}

/// The value that has `rank` smaller ones.
fn ranked(values: impl Iterator<Item = f32>, rank: usize) -> f32 {
    *values.collect::<Vec<_>>().select_nth_unstable_by(rank, f32::total_cmp).1
}

/// The box around many.
pub fn around(boxes: &[Aabb]) -> Aabb {
    boxes.iter().copied().fold(Aabb::EMPTY, Aabb::union)
}

/// The box around many, but for the `strays` that reach farthest on each side.
pub fn trimmed(boxes: &[Aabb], strays: usize) -> Aabb {
    if strays == 0 {
        return around(boxes);
    }
    let edge = |corner: fn(&Aabb) -> Vec3, rank: usize| {
        let along = |axis: usize| ranked(boxes.iter().map(|it| corner(it).to_array()[axis]), rank);
        Vec3::new(along(0), along(1), along(2))
    };
    Aabb { min: edge(|it| it.min, strays), max: edge(|it| it.max, boxes.len() - 1 - strays) }
}

fn grown(bounds: Aabb, by: f32) -> Aabb {
    Aabb { min: bounds.min - Vec3::splat(by), max: bounds.max + Vec3::splat(by) }
}
