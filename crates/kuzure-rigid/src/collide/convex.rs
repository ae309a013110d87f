//! Any two convex solids, one pair at a time: their nearest points give the normal, and the overlap
//! of their facing sides gives the points.

use kuzure_core::math::{Pose, Real, Vec3};

use super::clip;
use super::cover::{self, Cover};
use super::pair::Relative;
use super::patch::Patch;
use crate::geometry::{self, Facet, Form, MAX_POINTS, Near, Points, Side, Solid};
use crate::tuning::FAR;

/// Newton steps towards the moment of first touch.
const ADVANCES: usize = 4;

/// The cosine within which a normal is taken to be that of a face: two and a half degrees.
const FLUSH: f32 = 0.999;

/// Two solids, seen from the first.
pub(super) struct Meeting<'a> {
    pub pair: &'a Relative<f32>,
    pub solids: [Solid; 2],
    pub slop: f32,
    pub covers: Option<[Cover; 2]>,
}

impl Meeting<'_> {
    /// `hint` is the normal that the contact last had, if it existed.
    pub fn collide(&self, hint: Option<Vec3>) -> Option<Patch<f32>> {
        let pair = self.pair;
        let now = self.nearest(0.0, hint)?;
        let (time, near) = self.first_touch(now);
        let pose = self.pose(time);

        // Where the normal has to be turned, the nearest points no longer say where the solids touch.
        let turned = self.turn(near.normal, &pose)?;
        let (normal, mut points) = self.overlap(turned.unwrap_or(near.normal), &pose);
        let mut deepest = near.gap.min(0.0) * 5.0 - self.slop;
        if turned.is_none() {
            if points.iter().all(|&(_, gap)| gap > near.gap + 0.1 * self.slop) {
                points.push((near.point, near.gap));
            }
        } else if self.facet().is_some_and(|facet| facet.is_one_sided) {
            deepest = -FAR;
        }

        // Back from the moment of touch. A solid does not overlap for being behind that moment's plane.
        let (shift, floor) = (pair.sweep * time, if time > 0.0 { now.gap.min(0.0) } else { -FAR });
        points.retain(|(point, gap)| {
            let is_real = *gap >= deepest;
            (*point, *gap) = (*point - shift, (*gap - shift.dot(normal)).max(floor));
            is_real && *gap < pair.reach(normal)
        });
        (!points.is_empty()).then(|| self.widest(normal, &points, time))
    }

    fn facet(&self) -> Option<&Facet> {
        if let Form::Facet(facet) = &self.solids[0].form { Some(facet) } else { None }
    }

    fn pose(&self, time: f32) -> Pose {
        Pose { position: self.pair.offset + self.pair.sweep * time, rotation: self.pair.rotation }
    }

    /// Sharp solids that touch give no reliable normal, so they are measured a little apart.
    fn nearest(&self, time: f32, hint: Option<Vec3>) -> Option<Near> {
        let ([a, b], pair) = (&self.solids, self.pair);
        let apart = if a.radius + b.radius > 0.0 { 0.0 } else { 2.0 * self.slop };
        let (lift, mut pose) = (hint.unwrap_or_default() * apart, self.pose(time));
        pose.position += lift;
        let near =
            geometry::nearest(a, b, &pose, pair.margin + pair.whirl + pair.sweep.length() + apart)?;
        if hint.is_none() && near.gap.abs() < 0.25 * apart {
            return self.nearest(time, Some(near.normal));
        }
        Some(Near { point: near.point - lift, gap: near.gap - lift.dot(near.normal), ..near })
    }

    /// The share of the step after which fast solids meet or are nearest, and how they stand then.
    /// So one that flies past a corner is not stopped by the plane that parts them now.
    fn first_touch(&self, mut near: Near) -> (f32, Near) {
        let (sweep, mut time) = (self.pair.sweep, 0.0_f32);
        for _ in 0..ADVANCES {
            let closing = -sweep.dot(near.normal);
            if near.gap < self.slop || closing < self.pair.margin.max(self.slop) || time == 1.0 {
                break;
            }
            let later = (time + (near.gap - 0.5 * self.slop) / closing).min(1.0);
            let Some(nearer) = self.nearest(later, None) else { break };
            (time, near) = (later, nearer);
        }
        (time, near)
    }

    /// A normal to use in place of one that would catch on a seam, if it would. `None` where the
    /// contact belongs to another part.
    fn turn(&self, normal: Vec3, pose: &Pose) -> Option<Option<Vec3>> {
        let mut turned = normal;
        if let Some(facet) = self.facet() {
            let side =
                if facet.is_one_sided { 1.0 } else { pose.position.dot(facet.normal).sign() };
            let face = facet.normal * side;
            let is_behind = facet.is_one_sided && normal.dot(face) < 0.0;
            if is_behind || !facet.allows(normal, facet.normal * normal.dot(facet.normal).sign()) {
                return Some(Some(face));
            }
        } else if self.solids[0].is_box() {
            let mut skimmed = self.skimmed_faces();
            turned = skimmed.next().unwrap_or(normal);
            // Solids that meet only along a sliver at an edge do not touch.
            if skimmed.next().is_some() {
                return None;
            }
        }
        if let Some(covers) = &self.covers {
            let (open, is_hidden) = cover::avoid(covers, pose.rotation.matrix(), turned);
            turned = Some(open).filter(|_| !is_hidden)?;
        }
        Some(Some(turned).filter(|turned| turned.dot(normal) < 0.999_999))
    }

    /// The faces of the first solid, a box, whose planes the second one at most skims in this step, as it
    /// does the next tile of a floor.
    fn skimmed_faces(&self) -> impl Iterator<Item = Vec3> {
        let ([a, b], pair, pose) = (&self.solids, self.pair, self.pose(0.0));
        (0..3).filter_map(move |axis| {
            let unit = Vec3::from([0, 1, 2].map(|other| f32::from(other == axis)));
            let face = unit * pair.offset.dot(unit).sign();
            let gap = b.support_at(&pose, -face).dot(face) - b.radius - a.half.dot(unit);
            (gap + pair.sweep.dot(face).min(0.0) > -self.slop).then_some(face)
        })
    }

    /// The normal, made that of a face if it nearly is, and the corners of the overlap of the two
    /// facing sides, on the second solid, with their gaps.
    fn overlap(&self, mut normal: Vec3, pose: &Pose) -> (Vec3, Spots) {
        let [a, b] = &self.solids;
        let mut sides = [Side::of(a, &Pose::IDENTITY, normal), Side::of(b, pose, -normal)];
        let facing = [sides[0].normal, -sides[1].normal];
        let frame = usize::from(facing[1].dot(normal) > facing[0].dot(normal) + 1e-5);
        let (mut plane, origin) = (facing[frame], sides[frame].corners[0]);
        let points = if plane.dot(normal) > 0.7 {
            if plane.dot(normal) > FLUSH {
                normal = plane;
                // A cylinder would roll away from a line that is not right under its axis.
                if let (0, Form::Cylinder) = (frame, &b.form) {
                    sides[1] = Side::of(b, pose, -normal);
                }
            }
            sides[1 - frame].within(&sides[frame], normal, 0.1 * self.slop)
        } else if are_parallel_lines(&sides, normal) {
            plane = normal;
            sides[1 - frame].alongside([origin, sides[frame].corners[1]])
        } else {
            Points::new()
        };
        let spot = |point: Vec3| {
            let height = (point - origin).dot(plane) / plane.dot(normal);
            let (on_b, apart) =
                if frame == 0 { (point, height) } else { (point - normal * height, -height) };
            (on_b - normal * b.radius, apart - a.radius - b.radius)
        };
        (normal, points.into_iter().map(spot).collect())
    }

    fn widest(&self, normal: Vec3, spots: &Spots, time: f32) -> Patch<f32> {
        let ((first, second), origin) = (normal.tangents(), spots[0].0);
        let flatten = |&(point, gap): &(Vec3, f32)| {
            Vec3::new((point - origin).dot(first), (point - origin).dot(second), gap)
        };
        let flat: Points = spots.iter().map(flatten).collect();
        let chosen = clip::widest_four(&flat, self.slop);
        let source = |point: Vec3| {
            flat.iter().position(|&other| other == point).map_or(origin, |index| spots[index].0)
        };
        Patch { normal, points: chosen.map(source), gaps: chosen.map(|point| point.z), time }
    }
}

/// Points on the second solid, each with its gap.
type Spots = arrayvec::ArrayVec<(Vec3, f32), MAX_POINTS>;

/// Whether both sides are lines that lie along each other, and across the normal.
fn are_parallel_lines(sides: &[Side; 2], normal: Vec3) -> bool {
    let (&[a, b], &[c, d]) = (&sides[0].corners[..], &sides[1].corners[..]) else { return false };
    let (first, second) = ((b - a).normalized(), (d - c).normalized());
    first.cross(second).length() < 0.03 && first.dot(normal).abs() < 0.03
}
