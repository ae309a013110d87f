//! The parts of bodies, as collision sees them.

use std::collections::BTreeMap;

use kuzure_core::frames::Surface;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::row;
use kuzure_core::shape::{Primitive, Slab};

use crate::body::{GROUND, Info, Place, thickness};
use crate::contact::NONE;
use crate::tuning;

/// A mark for one step: the collider's contacts must be found afresh.
pub(crate) const STALE: u8 = 1;
/// A mark for one step: the collider has a new box in the broad phase.
pub(crate) const REFITTED: u8 = 2;

row! {
    /// A part's size, and how it will move in this step.
    pub(crate) struct Extent {
        /// Half of the box. Negative for the ground, which has no end.
        half: Vec3<T>,
        /// The gap in metres over which this part wants contacts kept, even at rest.
        margin: T,
        /// The displacement of its centre.
        sweep: Vec3<T>,
        /// How much further its turning can take a corner.
        whirl: T,
    }
}

row! {
    pub(crate) struct Trim {
        /// The part's centre, from the body's centre of mass.
        arm: Vec3<T>,
        /// See [`tuning::slop`].
        slop: T,
        friction: T,
        restitution: T,
        /// Room around the part in the broad phase, in metres.
        room: T,
        pad: T,
    }
}

/// A part where it stands in this step. Everything is along the world's axes but `extent.half`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider<T = f32> {
    pub place: Place<T>,
    pub extent: Extent<T>,
    pub trim: Trim<T>,
}

impl Collider {
    /// A part at rest, which is its own body.
    pub fn new(part: Primitive, pose: &Pose, surface: Surface) -> Self {
        let (half, radius) = match part {
            Primitive::Cuboid(half) => (half, 0.0),
            Primitive::Sphere(radius) => (Vec3::ZERO, radius),
        };
        Self {
            place: Place { position: pose.position, radius, rotation: pose.rotation },
            extent: Extent { half, ..Extent::default() },
            trim: Trim {
                slop: tuning::slop(thickness(part)),
                friction: surface.friction,
                restitution: surface.restitution,
                room: tuning::ROOM_SHARE * thickness(part),
                ..Trim::default()
            },
        }
    }

    /// The endless floor.
    pub fn ground(surface: Surface) -> Self {
        let mut ground =
            Self::new(Primitive::Cuboid(Vec3::splat(tuning::FAR)), &Pose::IDENTITY, surface);
        ground.extent.half = Vec3::splat(-1.0);
        ground
    }

    /// Of a pair, the part that ranks higher comes first. So a sphere comes after a box, and a
    /// contact's points are kept in the frame of the smaller part, where they move least.
    pub fn rank(&self) -> f32 {
        match self.extent.half {
            half if half.x < 0.0 => f32::INFINITY,
            _ if self.place.radius > 0.0 => -1.0 / self.place.radius,
            half => half.dot(half),
        }
    }
}

/// Columns that are indexed by collider.
#[derive(Clone, Debug)]
pub(crate) struct Colliders {
    pub placed: Vec<Collider>,
    /// Each part's pose from its body's centre of mass, in the body's frame.
    pub local: Vec<Place>,
    pub owners: Vec<u32>,
    /// [`STALE`] and [`REFITTED`].
    pub marks: Vec<u8>,
    /// See [`Collider::rank`]. It is negative for spheres.
    pub ranks: Vec<f32>,
    /// See [`Slab::covered`].
    pub covered: Vec<u8>,
    /// For each voxel body and chunk, its slabs and their colliders.
    pub slabs: BTreeMap<(u32, [i32; 3]), Vec<(Slab, u32)>>,
    /// The parts of the same body before and after each.
    previous: Vec<u32>,
    next: Vec<u32>,
    free: Vec<u32>,
}

impl Colliders {
    pub fn new(ground: Surface) -> Self {
        let ground = Collider::ground(ground);
        Self {
            placed: vec![ground],
            local: vec![ground.place],
            owners: vec![GROUND],
            marks: vec![0],
            ranks: vec![ground.rank()],
            covered: vec![0],
            slabs: BTreeMap::new(),
            previous: vec![NONE],
            next: vec![NONE],
            free: Vec::new(),
        }
    }

    /// Stores a part, posed in the frame of its body's shape, at the head of the body's chain.
    pub fn insert(
        &mut self,
        body: u32,
        info: &mut Info,
        (part, pose): (Primitive, &Pose),
        covered: u8,
    ) -> u32 {
        let pose = Pose { position: pose.position - info.centre, ..*pose };
        let collider = Collider::new(part, &pose, info.surface);
        let index = self.free.pop().map_or(self.placed.len(), |index| index as usize);
        let next = std::mem::replace(&mut info.collider, index as u32);
        put(&mut self.placed, index, collider);
        put(&mut self.local, index, collider.place);
        put(&mut self.owners, index, body);
        put(&mut self.marks, index, 0);
        put(&mut self.ranks, index, collider.rank());
        put(&mut self.covered, index, covered);
        put(&mut self.previous, index, NONE);
        put(&mut self.next, index, next);
        if next != NONE {
            self.previous[next as usize] = index as u32;
        }
        index as u32
    }

    /// Frees a collider of the body that `info` describes. Its owner is then [`NONE`].
    pub fn remove(&mut self, collider: u32, info: &mut Info) {
        let (previous, next) = (self.previous[collider as usize], self.next[collider as usize]);
        *self.next.get_mut(previous as usize).unwrap_or(&mut info.collider) = next;
        if next != NONE {
            self.previous[next as usize] = previous;
        }
        self.owners[collider as usize] = NONE;
        self.free.push(collider);
    }

    /// Moves each part of a chain against its body's centre of mass.
    pub fn shift(&mut self, mut collider: u32, by: Vec3) {
        while collider != NONE {
            self.local[collider as usize].position += by;
            collider = self.next[collider as usize];
        }
    }

    /// The chain that starts at `first`.
    pub fn chain(&self, first: u32) -> impl Iterator<Item = u32> {
        let next =
            |&collider: &u32| Some(self.next[collider as usize]).filter(|&next| next != NONE);
        std::iter::successors(Some(first).filter(|&first| first != NONE), next)
    }

    /// Two colliders in the order that their pair has.
    pub fn ordered(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        if (self.ranks[a as usize], b) > (self.ranks[b as usize], a) { [a, b] } else { [b, a] }
    }
}

fn put<T>(column: &mut Vec<T>, index: usize, value: T) {
    match column.get_mut(index) {
        Some(slot) => *slot = value,
        None => column.push(value),
    }
}
