//! The parts of bodies, as collision sees them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use kuzure_core::frames::Surface;
use kuzure_core::lane_record;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::VoxelBox;

use crate::body::{GROUND, Info, Place, State};
use crate::contact::NONE;
use crate::geometry::{Form, Solid};
use crate::tuning;

/// A mark for one step: the collider's contacts must be found afresh.
pub(crate) const STALE: u8 = 1;
/// A mark for one step: the collider has a new box in the broad phase.
pub(crate) const REFITTED: u8 = 2;

lane_record! {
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
    pub place: Place<T>,
    pub extent: Extent<T>,
    pub trim: Trim<T>,
}

/// What decides the kernel that a pair needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Class {
    Box,
    Ball,
    /// Against a ball, it is a box with a radius.
    Capsule,
    Other,
}

impl Class {
    pub fn of(solid: &Solid) -> Self {
        match solid.form {
            Form::Box if solid.radius == 0.0 => Self::Box,
            Form::Box if solid.half == Vec3::ZERO => Self::Ball,
            Form::Box => Self::Capsule,
            _ => Self::Other,
        }
    }
}

/// Of a pair, the part that ranks higher comes first. So what has seams comes before what may cross
/// them. Among likes, a contact's points are kept in the frame of the smaller part, where they move least.
pub(super) fn rank(solid: &Solid) -> (u8, f32) {
    let tier = match Class::of(solid) {
        _ if matches!(solid.form, Form::Facet(_)) => 3,
        Class::Box => 2,
        Class::Capsule | Class::Other => 1,
        Class::Ball => 0,
    };
    (tier, solid.half.dot(solid.half) + solid.radius * solid.radius)
}

impl Collider {
    /// A part at rest, which is its own body.
    pub fn new(solid: &Solid, pose: &Pose, surface: Surface) -> Self {
        Self {
            place: Place { position: pose.position, radius: solid.radius, rotation: pose.rotation },
            extent: Extent { half: solid.half, ..Extent::default() },
            trim: Trim {
                slop: tuning::slop(solid.thickness()),
                friction: surface.friction,
                restitution: surface.restitution,
                room: tuning::ROOM_SHARE * solid.thickness(),
                ..Trim::default()
            },
        }
    }

    /// The endless floor.
    fn ground(surface: Surface) -> Self {
        let solid = Solid { half: Vec3::splat(tuning::FAR), ..Solid::default() };
        let mut ground = Self::new(&solid, &Pose::IDENTITY, surface);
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
    pub local: Vec<Place>,
    pub owners: Vec<u32>,
    /// [`STALE`] and [`REFITTED`].
    pub marks: Vec<u8>,
    pub classes: Vec<Class>,
    pub forms: Vec<Form>,
    /// See [`rank`].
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
            classes: vec![Class::Box],
            forms: vec![Form::Box],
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
        self.classes.resize(count, Class::Box);
        self.forms.resize(count, Form::Box);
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
        (solid, pose): (Solid, &Pose),
        covered: u8,
    ) {
        let (index, pose) =
            (collider as usize, Pose { position: pose.position - info.centre, ..*pose });
        self.placed[index] = Collider::new(&solid, &pose, info.traits.surface);
        self.local[index] = self.placed[index].place;
        (self.owners[index], self.covered[index]) = (body, covered);
        (self.classes[index], self.ranks[index], self.forms[index]) =
            (Class::of(&solid), rank(&solid), solid.form);
        let next = std::mem::replace(&mut info.collider, collider);
        (self.previous[index], self.next[index]) = (NONE, next);
        if next != NONE {
            self.previous[next as usize] = collider;
        }
    }

    /// A collider as its body stands now, which is a step later than `placed`.
    pub fn now(&self, collider: u32, states: &[State]) -> (Solid, Pose) {
        let index = collider as usize;
        let (body, local) = (states[self.owners[index] as usize].place, self.local[index]);
        let solid = Solid {
            form: self.forms[index].clone(),
            half: self.placed[index].extent.half,
            radius: local.radius,
        };
        let position = body.position + body.rotation.rotate(local.position);
        (solid, Pose { position, rotation: body.rotation * local.rotation })
    }

    /// Frees a collider of the body that `info` describes. Its owner is then [`NONE`].
    pub fn remove(&mut self, collider: u32, info: &mut Info) {
        let (previous, next) = (self.previous[collider as usize], self.next[collider as usize]);
        *self.next.get_mut(previous as usize).unwrap_or(&mut info.collider) = next;
        if next != NONE {
            self.previous[next as usize] = previous;
        }
        self.owners[collider as usize] = NONE;
        self.forms[collider as usize] = Form::Box;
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
