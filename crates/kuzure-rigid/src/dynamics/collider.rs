//! Colliders: the convex parts of bodies, and their meshes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use kuzure_core::frames::Surface;
use kuzure_core::lane_record;
use kuzure_core::math::{Pose, Vec3};
use kuzure_core::shape::VoxelBox;

use crate::dynamics::body::{BodyInfo, BodyState, GROUND};
use crate::ids::NONE;
use crate::tuning;
use kuzure_geometry::contact::PackedPose;
use kuzure_geometry::contact::{self, PosedShape, ShapeClass, ShapeContact, SweptBox, pair_order};
use kuzure_geometry::shape::{ColliderShape, Core};

/// A flag for one step: the collider's manifolds must be recomputed.
pub(crate) const STALE: u8 = 1;
/// A flag for one step: the collider has a new fat AABB.
pub(crate) const REFITTED: u8 = 2;

lane_record! {
    pub(crate) struct ColliderProperties {
        /// The collider's centre, from the body's centre of mass.
        arm: Vec3<T>,
        /// See [`tuning::slop`].
        slop: T,
        friction: T,
        restitution: T,
        /// The margin of its fat AABB, in metres.
        fat_margin: T,
        pad: T,
    }
}

/// A collider at the start of this step. Everything is in world space but `swept.half`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Collider<T = f32> {
    pub pose: PackedPose<T>,
    pub swept: SweptBox<T>,
    pub properties: ColliderProperties<T>,
}

impl Collider {
    /// A collider at rest, centred on its body.
    pub fn new(convex: &ColliderShape, pose: &Pose, surface: Surface) -> Self {
        Self {
            pose: PackedPose {
                position: pose.position,
                radius: convex.radius,
                rotation: pose.rotation,
            },
            swept: SweptBox { half: convex.half, ..SweptBox::default() },
            properties: ColliderProperties {
                slop: tuning::slop(convex.thickness()),
                friction: surface.friction,
                restitution: surface.restitution,
                fat_margin: tuning::FAT_MARGIN_FRACTION * convex.thickness(),
                ..ColliderProperties::default()
            },
        }
    }

    /// The endless floor.
    fn ground(surface: Surface) -> Self {
        let convex = ColliderShape { half: Vec3::splat(tuning::FAR), ..ColliderShape::default() };
        let mut ground = Self::new(&convex, &Pose::IDENTITY, surface);
        ground.swept.half = Vec3::splat(-1.0);
        ground
    }
}

/// The voxel boxes of one chunk, each with its collider.
type ChunkBoxes = Vec<(VoxelBox, u32)>;

/// The colliders, as arrays that are indexed by collider.
#[derive(Clone, Debug)]
pub(crate) struct Colliders {
    pub world: Vec<Collider>,
    /// Each collider's pose from its body's centre of mass, in the body's frame.
    pub local: Vec<PackedPose>,
    pub owners: Vec<u32>,
    /// [`STALE`] and [`REFITTED`].
    pub flags: Vec<u8>,
    pub classes: Vec<ShapeClass>,
    pub cores: Vec<Core>,
    /// Whether there has been a collider that is neither a box nor a sphere.
    pub needs_simplex_caches: bool,
    /// See [`pair_order`].
    pair_orders: Vec<(u8, f32)>,
    /// See [`VoxelBox::covered`].
    pub covered: Vec<u8>,
    /// For each voxel body and chunk, its voxel boxes and their colliders.
    pub voxel_boxes: BTreeMap<(u32, [i32; 3]), ChunkBoxes>,
    /// The links of each body's list of colliders.
    previous: Vec<u32>,
    next: Vec<u32>,
    /// The lowest is allocated first, so that indices depend only on which are in use.
    free: BinaryHeap<Reverse<u32>>,
}

impl Colliders {
    pub fn new(ground: Surface) -> Self {
        let ground = Collider::ground(ground);
        Self {
            world: vec![ground],
            local: vec![ground.pose],
            owners: vec![GROUND],
            flags: vec![0],
            classes: vec![ShapeClass::Box],
            cores: vec![Core::Box],
            needs_simplex_caches: false,
            pair_orders: vec![(u8::MAX, 0.0)],
            covered: vec![0],
            voxel_boxes: BTreeMap::new(),
            previous: vec![NONE],
            next: vec![NONE],
            free: BinaryHeap::new(),
        }
    }

    pub fn set_surface(&mut self, collider: u32, surface: Surface) {
        let properties = &mut self.world[collider as usize].properties;
        (properties.friction, properties.restitution) = (surface.friction, surface.restitution);
    }

    /// Grows the arrays to `count` colliders, of which those in `free` stay unused.
    pub fn reserve(&mut self, count: usize, free: &[u32]) {
        self.world.resize(count, self.world[0]);
        self.local.resize(count, self.local[0]);
        self.flags.resize(count, 0);
        self.classes.resize(count, ShapeClass::Box);
        self.cores.resize(count, Core::Box);
        self.pair_orders.resize(count, (0, 0.0));
        self.covered.resize(count, 0);
        for column in [&mut self.owners, &mut self.previous, &mut self.next] {
            column.resize(count, NONE);
        }
        self.free.extend(free.iter().copied().map(Reverse));
    }

    /// The index for a collider that is about to be inserted.
    pub fn allocate(&mut self) -> u32 {
        let Reverse(collider) = self.free.pop().unwrap_or(Reverse(self.world.len() as u32));
        self.reserve(self.world.len().max(collider as usize + 1), &[]);
        collider
    }

    /// Stores a collider, posed in the frame of its body's shape, at the head of the body's list.
    pub fn insert(
        &mut self,
        collider: u32,
        body: u32,
        info: &mut BodyInfo,
        convex: ColliderShape,
        pose: &Pose,
        covered: u8,
    ) {
        let (index, pose) =
            (collider as usize, Pose { position: pose.position - info.centre, ..*pose });
        self.world[index] = Collider::new(&convex, &pose, info.properties.surface);
        self.local[index] = self.world[index].pose;
        (self.owners[index], self.covered[index]) = (body, covered);
        (self.classes[index], self.pair_orders[index], self.cores[index]) =
            (ShapeClass::of(&convex), pair_order(&convex), convex.core);
        self.needs_simplex_caches |=
            !matches!(self.classes[index], ShapeClass::Box | ShapeClass::Ball);
        let next = std::mem::replace(&mut info.first_collider, collider);
        (self.previous[index], self.next[index]) = (NONE, next);
        if next != NONE {
            self.previous[next as usize] = collider;
        }
    }

    /// A collider's shape and pose at its body's current pose, which is a step later than `world`.
    pub fn current_shape(&self, collider: u32, states: &[BodyState]) -> (ColliderShape, Pose) {
        let index = collider as usize;
        let convex = ColliderShape {
            core: self.cores[index].clone(),
            half: self.world[index].swept.half,
            radius: self.local[index].radius,
        };
        (convex, self.current_pose(collider, states))
    }

    /// The pose alone.
    #[inline(always)]
    pub fn current_pose(&self, collider: u32, states: &[BodyState]) -> Pose {
        let index = collider as usize;
        let (body, local) = (states[self.owners[index] as usize].pose, self.local[index]);
        let position = body.position + body.rotation.rotate(local.position);
        Pose { position, rotation: body.rotation * local.rotation }
    }

    /// Where the two colliders of a pair touch at their bodies' current poses. Of a mesh's
    /// contacts, it is the one nearest to `normal`.
    pub fn current_contact(
        &self,
        pair: [u32; 2],
        normal: Vec3,
        states: &[BodyState],
        planar: bool,
    ) -> Option<ShapeContact> {
        let sides = pair.map(|collider| {
            let (shape, pose) = self.current_shape(collider, states);
            let (slop, covered) =
                (self.world[collider as usize].properties.slop, self.covered[collider as usize]);
            PosedShape { shape, pose, slop, covered }
        });
        let margin = sides[0].slop.min(sides[1].slop);
        contact::collide_ordered(sides, margin, planar, Some(normal))
    }

    /// Frees a collider of the body that `info` describes. Its owner is then [`NONE`].
    pub fn remove(&mut self, collider: u32, info: &mut BodyInfo) {
        let (previous, next) = (self.previous[collider as usize], self.next[collider as usize]);
        *self.next.get_mut(previous as usize).unwrap_or(&mut info.first_collider) = next;
        if next != NONE {
            self.previous[next as usize] = previous;
        }
        self.owners[collider as usize] = NONE;
        self.cores[collider as usize] = Core::Box;
        self.free.push(Reverse(collider));
    }

    /// Moves each collider of a list relative to its body's centre of mass.
    pub fn shift(&mut self, mut collider: u32, by: Vec3) {
        while collider != NONE {
            self.local[collider as usize].position += by;
            collider = self.next[collider as usize];
        }
    }

    /// The list of colliders that starts at `first`.
    pub fn list(&self, first: u32) -> impl Iterator<Item = u32> {
        let next =
            |&collider: &u32| Some(self.next[collider as usize]).filter(|&next| next != NONE);
        std::iter::successors(Some(first).filter(|&first| first != NONE), next)
    }

    /// Two colliders in the order that their pair has.
    pub fn ordered(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        if (self.pair_orders[a as usize], b) > (self.pair_orders[b as usize], a) {
            [a, b]
        } else {
            [b, a]
        }
    }
}
