//! Collision of one pair, without a world.

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::Primitive;

use super::collider::{Collider, Colliders, Extent};
use super::cover::Cover;
use super::pair::Relative;
use super::{boxes, round};
use crate::body::{Place, State};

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
    let [a, b] = [a, b].map(|(part, pose)| Collider::new(part, pose, Surface::default()));
    touch([a, b], [0; 2], margin, planar)
}

impl Colliders {
    /// Where two colliders touch as their bodies stand now, which is a step later than `placed`.
    pub fn touch_now(&self, pair: [u32; 2], states: &[State], planar: bool) -> Option<Touch> {
        let [a, b] = pair.map(|collider| {
            let index = collider as usize;
            let (body, local, old) =
                (states[self.owners[index] as usize].place, self.local[index], self.placed[index]);
            let position = body.position + body.rotation.rotate(local.position);
            let place = Place { position, rotation: body.rotation * local.rotation, ..local };
            Collider { place, extent: Extent { half: old.extent.half, ..Extent::default() }, ..old }
        });
        let covered = pair.map(|collider| self.covered[collider as usize]);
        touch([a, b], covered, a.trim.slop.min(b.trim.slop), planar)
    }
}

fn touch([a, b]: [Collider; 2], mut covered: [u8; 2], margin: f32, planar: bool) -> Option<Touch> {
    let (first, second, sense) = if a.rank() >= b.rank() { (a, b, 1.0) } else { (b, a, -1.0) };
    if sense < 0.0 {
        covered.reverse();
    }
    let covers = (covered != [0; 2]).then(|| covered.map(Cover::new));
    let pair = Relative {
        margin,
        ..Relative::new((first.place, first.extent), (second.place, second.extent))
    };
    let slop = first.trim.slop.min(second.trim.slop);
    let patch = if second.place.radius > 0.0 {
        round::collide(&pair, slop, covers.as_ref(), planar)
    } else if boxes::may_touch(&pair) {
        boxes::collide(&pair, slop, covers.as_ref(), planar)
    } else {
        return None;
    };

    let mut touch = Touch {
        normal: pair.frame.rotate(patch.normal) * sense,
        points: Default::default(),
        count: 0,
    };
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
