//! The parts of bodies, as collision sees them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use kuzure_core::frames::Surface;
use kuzure_core::lane_record;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::VoxelBox;

use crate::body::{GROUND, Info, PackedPose, State};
use crate::contact::NONE;
use crate::tuning;
use kuzure_geometry::contact::{self, PosedShape, ShapeClass, ShapeContact, SweptBox, pair_order};
use kuzure_geometry::convex::{ConvexShape, Core};

/// A mark for one step: the collider's contacts must be found afresh.
pub(crate) const STALE: u8 = 1;
/// A mark for one step: the collider has a new box in the broad phase.
pub(crate) const REFITTED: u8 = 2;

lane_record! {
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
    pub place: PackedPose<T>,
    pub extent: SweptBox<T>,
    pub trim: Trim<T>,
}

impl Collider {
    /// A part at rest, which is its own body.
    pub fn new(convex: &ConvexShape, pose: &Pose, surface: Surface) -> Self {
        Self {
            place: PackedPose {
                position: pose.position,
                radius: convex.radius,
                rotation: pose.rotation,
            },
            extent: SweptBox { half: convex.half, ..SweptBox::default() },
            trim: Trim {
                slop: tuning::slop(convex.thickness()),
                friction: surface.friction,
                restitution: surface.restitution,
                room: tuning::ROOM_SHARE * convex.thickness(),
                ..Trim::default()
            },
        }
    }

    /// The endless floor.
    fn ground(surface: Surface) -> Self {
        let convex = ConvexShape { half: Vec3::splat(tuning::FAR), ..ConvexShape::default() };
        let mut ground = Self::new(&convex, &Pose::IDENTITY, surface);
        ground.extent.half = Vec3::splat(-1.0);
        ground
    }
}

/// The slabs of one chunk, each with its collider.
type Slabs = Vec<(VoxelBox, u32)>;

/// Columns that are indexed by collider.
#[derive(Clone, Debug)]
pub(crate) struct Colliders {
    pub placed: Vec<Collider>,
    /// Each part's pose from its body's centre of mass, in the body's frame.
    pub local: Vec<PackedPose>,
    pub owners: Vec<u32>,
    /// [`STALE`] and [`REFITTED`].
    pub marks: Vec<u8>,
    pub classes: Vec<ShapeClass>,
    pub cores: Vec<Core>,
    /// See [`pair_order`].
    ranks: Vec<(u8, f32)>,
    /// See [`Slab::covered`].
    pub covered: Vec<u8>,
    /// For each voxel body and chunk, its slabs and their colliders.
    pub slabs: BTreeMap<(u32, [i32; 3]), Slabs>,
    /// The parts of the same body before and after each.
    previous: Vec<u32>,
    next: Vec<u32>,
    /// The lowest is taken first, so that numbers depend only on which are in use.
    free: BinaryHeap<Reverse<u32>>,
}

impl Colliders {
    pub fn new(ground: Surface) -> Self {
        let ground = Collider::ground(ground);
        Self {
            placed: vec![ground],
            local: vec![ground.place],
            owners: vec![GROUND],
            marks: vec![0],
            classes: vec![ShapeClass::Box],
            cores: vec![Core::Box],
            ranks: vec![(u8::MAX, 0.0)],
            covered: vec![0],
            slabs: BTreeMap::new(),
            previous: vec![NONE],
            next: vec![NONE],
            free: BinaryHeap::new(),
        }
    }

    /// Makes room for `count` colliders, of which those in `free` are not about to be put.
    pub fn reserve(&mut self, count: usize, free: &[u32]) {
        self.placed.resize(count, self.placed[0]);
        self.local.resize(count, self.local[0]);
        self.marks.resize(count, 0);
        self.classes.resize(count, ShapeClass::Box);
        self.cores.resize(count, Core::Box);
        self.ranks.resize(count, (0, 0.0));
        self.covered.resize(count, 0);
        for column in [&mut self.owners, &mut self.previous, &mut self.next] {
            column.resize(count, NONE);
        }
        self.free.extend(free.iter().copied().map(Reverse));
    }

    /// A number for a collider that is about to be put.
    pub fn take(&mut self) -> u32 {
        let Reverse(collider) = self.free.pop().unwrap_or(Reverse(self.placed.len() as u32));
        self.reserve(self.placed.len().max(collider as usize + 1), &[]);
        collider
    }

    /// Stores a part, posed in the frame of its body's shape, at the head of the body's chain.
    pub fn put(
        &mut self,
        collider: u32,
        (body, info): (u32, &mut Info),
        (convex, pose): (ConvexShape, &Pose),
        covered: u8,
    ) {
        let (index, pose) =
            (collider as usize, Pose { position: pose.position - info.centre, ..*pose });
        self.placed[index] = Collider::new(&convex, &pose, info.traits.surface);
        self.local[index] = self.placed[index].place;
        (self.owners[index], self.covered[index]) = (body, covered);
        (self.classes[index], self.ranks[index], self.cores[index]) =
            (ShapeClass::of(&convex), pair_order(&convex), convex.core);
        let next = std::mem::replace(&mut info.collider, collider);
        (self.previous[index], self.next[index]) = (NONE, next);
        if next != NONE {
            self.previous[next as usize] = collider;
        }
    }

    /// A collider as its body stands now, which is a step later than `placed`.
    pub fn now(&self, collider: u32, states: &[State]) -> (ConvexShape, Pose) {
        let index = collider as usize;
        let (body, local) = (states[self.owners[index] as usize].place, self.local[index]);
        let convex = ConvexShape {
            core: self.cores[index].clone(),
            half: self.placed[index].extent.half,
            radius: local.radius,
        };
        let position = body.position + body.rotation.rotate(local.position);
        (convex, Pose { position, rotation: body.rotation * local.rotation })
    }

    /// Where the two colliders of a pair touch at their bodies' current poses.
    pub fn touch_now(
        &self,
        pair: [u32; 2],
        states: &[State],
        planar: bool,
    ) -> Option<ShapeContact> {
        let sides = pair.map(|collider| {
            let (shape, pose) = self.now(collider, states);
            let (slop, covered) =
                (self.placed[collider as usize].trim.slop, self.covered[collider as usize]);
            PosedShape { shape, pose, slop, covered }
        });
        let margin = sides[0].slop.min(sides[1].slop);
        contact::collide_ordered(sides, margin, planar)
    }

    /// Frees a collider of the body that `info` describes. Its owner is then [`NONE`].
    pub fn remove(&mut self, collider: u32, info: &mut Info) {
        let (previous, next) = (self.previous[collider as usize], self.next[collider as usize]);
        *self.next.get_mut(previous as usize).unwrap_or(&mut info.collider) = next;
        if next != NONE {
            self.previous[next as usize] = previous;
        }
        self.owners[collider as usize] = NONE;
        self.cores[collider as usize] = Core::Box;
        self.free.push(Reverse(collider));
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
