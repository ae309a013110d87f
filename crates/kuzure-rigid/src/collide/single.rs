//! Collision of one pair, without a world.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::Primitive;

use super::collider::{Class, Collider, Colliders, Extent, rank};
use super::convex::Meeting;
use super::cover::Cover;
use super::pair::Relative;
use super::{boxes, round};
use crate::body::{Place, State};
use crate::geometry::Solid;

/// Where two parts touch: one normal and up to four points.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    /// The unit vector from the first part to the second.
    pub normal: Vec3,
    points: [TouchPoint; 4],
    count: usize,
}

/// One point of a [`Touch`].
#[derive(Clone, Copy, Debug, Default)]
pub struct TouchPoint {
    /// Halfway between the two surfaces.
    pub position: Vec3,
    /// The distance between them along the normal, in metres. Negative is overlap.
    pub gap: f32,
}

impl Touch {
    /// The points, of which there is at least one.
    pub fn points(&self) -> &[TouchPoint] {
        &self.points[..self.count]
    }
}

/// Where two posed parts are within `margin` metres of each other, by the world's own kernels.
/// Boxes that meet only along a sliver at their edges do not touch.
pub fn collide(
    a: (Primitive, &Pose),
    b: (Primitive, &Pose),
    margin: f32,
    planar: bool,
) -> Option<Touch> {
    let mut parts = [a, b].map(|(part, pose)| (Solid::from(part), *pose));
    let is_swapped = rank(&parts[0].0) < rank(&parts[1].0);
    if is_swapped {
        parts.reverse();
    }
    let colliders =
        parts.each_ref().map(|(solid, pose)| Collider::new(solid, pose, Surface::default()));
    let touch = touch(colliders, parts.map(|(solid, _)| solid), [0; 2], (margin, planar))?;
    Some(Touch { normal: if is_swapped { -touch.normal } else { touch.normal }, ..touch })
}

impl Colliders {
    /// Where the two colliders of a pair touch as their bodies stand now.
    pub fn touch_now(&self, pair: [u32; 2], states: &[State], planar: bool) -> Option<Touch> {
        let parts = pair.map(|collider| self.now(collider, states));
        let colliders = [0, 1].map(|side| {
            let (old, Pose { position, rotation }) =
                (self.placed[pair[side] as usize], parts[side].1);
            let extent = Extent { half: old.extent.half, ..Extent::default() };
            Collider { place: Place { position, rotation, ..old.place }, extent, ..old }
        });
        let margin = colliders[0].trim.slop.min(colliders[1].trim.slop);
        let covered = pair.map(|collider| self.covered[collider as usize]);
        touch(colliders, parts.map(|(solid, _)| solid), covered, (margin, planar))
    }
}

/// The first part ranks higher.
fn touch(
    [first, second]: [Collider; 2],
    mut solids: [Solid; 2],
    covered: [u8; 2],
    (margin, planar): (f32, bool),
) -> Option<Touch> {
    let covers = (covered != [0; 2]).then(|| covered.map(Cover::new));
    let pair = Relative {
        margin,
        ..Relative::new((first.place, first.extent), (second.place, second.extent))
    };
    let slop = first.trim.slop.min(second.trim.slop);
    solids[0].half = pair.half_a;
    let patch = match solids.each_ref().map(Class::of) {
        [Class::Box, Class::Box] if !boxes::may_touch(&pair) => return None,
        [Class::Box, Class::Box] => boxes::collide(&pair, slop, covers.as_ref(), planar),
        [class, Class::Ball] if class != Class::Other => {
            round::collide(&pair, slop, covers.as_ref(), planar)
        }
        _ => Meeting { pair: &pair, solids, slop, covers }.collide(None)?,
    };

    let mut touch =
        Touch { normal: pair.frame.rotate(patch.normal), points: Default::default(), count: 0 };
    for point in (0..4).filter(|&point| patch.exists(point)) {
        let gap = patch.gaps[point];
        let halfway = patch.points[point] - patch.normal * (0.5 * gap);
        touch.points[touch.count] = TouchPoint {
            position: second.place.position + pair.frame.rotate(halfway - pair.offset),
            gap,
        };
        touch.count += 1;
    }
    (touch.count > 0).then_some(touch)
}
