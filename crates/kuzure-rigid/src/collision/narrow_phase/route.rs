//! Sorting pairs by the kernel that they need.

use std::hint::select_unpredictable;
use std::ops::Range;

use kuzure_geometry::contact::ShapeClass;

use super::Kernel;
use crate::bits::ones_in;
use crate::dynamics::collider::{Colliders, REFITTED};
use crate::dynamics::contact::Pair;
use crate::ids::NONE;

/// What is done with a pair in one step.
#[derive(Clone, Copy)]
pub(super) enum Route {
    /// Boxes that did not touch before. Most still do not, which a cheap test shows.
    UntouchedBoxes,
    Boxes,
    Capsules,
    /// A sphere against a box, a capsule or another.
    Spheres,
    /// As `UntouchedBoxes`, for the pairs of `Convex`.
    UntouchedConvex,
    /// It is collided on its own.
    Convex,
    /// Its fat AABBs no longer overlap.
    Separated,
    /// Its manifolds still hold.
    Recycled,
}

pub(super) const ROUTES: usize = Route::Recycled as usize + 1;

const CLASSES: usize = ShapeClass::Mesh as usize + 1;

/// By the classes of a pair's shapes, and then by whether it has a contact.
#[derive(Clone, Copy)]
pub(super) struct RouteTable([[[Route; 2]; CLASSES]; CLASSES]);

impl RouteTable {
    pub fn new(planar: bool) -> Self {
        let [cuboid, capsule, ball] =
            [ShapeClass::Box, ShapeClass::Capsule, ShapeClass::Ball].map(|class| class as usize);
        let mut table = [[[Route::UntouchedConvex, Route::Convex]; CLASSES]; CLASSES];
        table[cuboid][cuboid] = [Route::UntouchedBoxes, Route::Boxes];
        for first in [cuboid, capsule, ball] {
            table[first][ball] = [Route::Spheres; 2];
        }
        // That kernel would part crossed capsules out of the plane.
        if !planar {
            table[capsule][capsule] = [Route::Capsules; 2];
        }
        Self(table)
    }
}

impl Kernel<'_> {
    /// Lists the awake pairs in a range by their routes. In a heap those come in no order, so it
    /// does not branch on them.
    pub(super) fn classify(&self, range: Range<usize>, lists: &mut [Vec<u32>; ROUTES]) {
        lists.iter_mut().for_each(Vec::clear);
        let Colliders { flags, classes, .. } = self.colliders;
        ones_in(&self.pairs.awake, range).for_each(|index| {
            let Pair { colliders, contact } = self.pairs.all[index];
            let [a, b] = colliders.map(|collider| collider as usize);
            let flags = flags[a] | flags[b];
            let by_contact = &self.routes.0[classes[a] as usize][classes[b] as usize];
            let route = by_contact[usize::from(contact != NONE)];
            let route = select_unpredictable(flags == 0, Route::Recycled, route);
            // The ground's box stands in for those that cannot have parted, and stays in cache.
            let [a, b] = select_unpredictable(flags & REFITTED != 0, [a, b], [0, 0]);
            let has_parted = (a != b) & !self.boxes[a].overlaps(&self.boxes[b]);
            let route = select_unpredictable(has_parted, Route::Separated, route);
            lists[route as usize].push(index as u32);
        });
    }
}
