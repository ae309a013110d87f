//! The contact graph, with the colouring that lets lanes and threads solve contacts in parallel.

use fixedbitset::FixedBitSet;
use kuzure_geometry::query::SimplexCache;

use super::manifold::{Forces, Manifold};
use super::pairs::Pairs;
use crate::dynamics::body::Bodies;
use crate::dynamics::collider::Colliders;
use crate::ids::NONE;

/// No two contacts of one colour share a dynamic body. A contact for which none of these is free
/// gets the number `COLOURS` itself, and those are solved one by one.
pub(crate) const COLOURS: usize = 32;

/// What tells a contact from all others: its colliders, and which of their manifolds it holds.
/// Wherever order matters, contacts are sorted by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ContactKey(u64);

impl ContactKey {
    #[inline]
    pub fn new([a, b]: [u32; 2], part: u8) -> Self {
        debug_assert!(a.max(b) < 1 << 30 && part < 16);
        Self(u64::from(a) << 34 | u64::from(b) << 4 | u64::from(part))
    }
}

/// What islands and schedules need of a contact.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ContactEdge {
    pub colliders: [u32; 2],
    /// See [`ContactKey`].
    pub part: u8,
    pub bodies: [u32; 2],
    pub dynamic: [bool; 2],
    pub colour: u8,
}

impl ContactEdge {
    #[inline]
    pub fn key(&self) -> ContactKey {
        ContactKey::new(self.colliders, self.part)
    }

    /// The body across from `body`.
    pub fn other(&self, body: u32) -> u32 {
        self.bodies[usize::from(self.bodies[0] == body)]
    }

    /// The one or two bodies that the contact can move.
    pub fn dynamic_bodies(self) -> impl Iterator<Item = u32> {
        (0..2).filter(move |&side| self.dynamic[side]).map(move |side| self.bodies[side])
    }
}

/// `edges` and `manifolds` are indexed by contact. That numbering depends on threads.
#[derive(Clone, Debug, Default)]
pub(crate) struct ContactGraph {
    pub pairs: Pairs,
    /// By pair. Pairs past its end have the default.
    pub simplex_caches: Vec<SimplexCache>,
    pub edges: Vec<ContactEdge>,
    pub manifolds: Vec<Manifold>,
    /// Each contact's impulse over the last step, beyond its final forces times the step. It is
    /// empty unless some body reports its impulses.
    pub extra_impulses: Vec<Forces>,
    /// The contacts that exist.
    pub live: FixedBitSet,
    /// Those whose dynamic bodies are awake.
    pub awake: FixedBitSet,
    /// Those with restitution.
    pub bouncy: FixedBitSet,
    /// Whether the awake bodies or contacts have changed since islands were last found.
    pub changed: bool,
    /// For each body, one bit for each colour that one of its contacts has.
    used_colours: Vec<u32>,
    free: Vec<u32>,
}

impl ContactGraph {
    /// The edge that a pair would get.
    #[inline]
    pub fn edge(&self, pair: u32, part: u8, bodies: &Bodies, owners: &[u32]) -> ContactEdge {
        let colliders = self.pairs.all[pair as usize].colliders;
        let ends = colliders.map(|collider| owners[collider as usize]);
        let (dynamic, free) = (ends.map(|body| bodies.is_dynamic(body)), self.free_colours(ends));
        // Contacts with static and kinematic bodies take the last colours, so they are solved last
        // and hold best.
        let colour = match dynamic {
            [true, true] => free.trailing_zeros(),
            _ => free.checked_ilog2().unwrap_or(COLOURS as u32),
        };
        ContactEdge { colliders, part, bodies: ends, dynamic, colour: colour as u8 }
    }

    /// One bit for each colour that neither of two bodies has.
    #[inline]
    pub fn free_colours(&self, ends: [u32; 2]) -> u32 {
        let [a, b] = ends.map(|body| self.used_colours.get(body as usize).copied().unwrap_or(0));
        !(a | b)
    }

    /// Gives a pair a contact, which is awake, and returns it.
    pub fn begin(&mut self, pair: u32, edge: ContactEdge, manifold: &Manifold) -> u32 {
        let count = edge.bodies[0].max(edge.bodies[1]) as usize + 1;
        self.used_colours.resize(self.used_colours.len().max(count), 0);
        self.toggle_colour(edge);

        let contact = self.free.pop().map_or(self.edges.len(), |contact| contact as usize);
        if contact == self.edges.len() {
            self.edges.push(edge);
            self.manifolds.push(*manifold);
            self.bouncy.grow(contact + 1);
        } else {
            (self.edges[contact], self.manifolds[contact]) = (edge, *manifold);
        }
        self.live.grow_and_insert(contact);
        self.awake.grow_and_insert(contact);
        self.bouncy.set(contact, manifold.arms.restitution > 0.0);
        self.pairs.link(pair, contact as u32, edge.part);
        self.changed = true;
        contact as u32
    }

    /// Takes away one contact of a pair.
    pub fn end(&mut self, pair: u32, contact: u32) {
        self.pairs.unlink(pair, contact);
        self.toggle_colour(self.edges[contact as usize]);
        for set in [&mut self.live, &mut self.awake, &mut self.bouncy] {
            set.remove(contact as usize);
        }
        self.free.push(contact);
        self.changed = true;
    }

    /// Takes away a pair and its contacts.
    pub fn remove_pair(&mut self, pair: u32) {
        while self.pairs.all[pair as usize].contact != NONE {
            self.end(pair, self.pairs.all[pair as usize].contact);
        }
        self.pairs.remove(pair);
        if let Some(cache) = self.simplex_caches.get_mut(pair as usize) {
            *cache = SimplexCache::default();
        }
    }

    /// The pairs of all of a body's colliders, in no fixed order.
    pub fn pairs_of(
        &self,
        body: u32,
        bodies: &Bodies,
        colliders: &Colliders,
    ) -> impl Iterator<Item = u32> {
        colliders
            .list(bodies.infos[body as usize].first_collider)
            .flat_map(|collider| self.pairs.of(collider))
    }

    /// A body's contacts, in no fixed order.
    pub fn contacts_of(
        &self,
        body: u32,
        bodies: &Bodies,
        colliders: &Colliders,
    ) -> impl Iterator<Item = u32> {
        self.pairs_of(body, bodies, colliders).flat_map(|pair| self.pairs.contacts(pair))
    }

    /// Whether each awake pair's contact is of that pair's own colliders, and so of no other pair.
    pub fn has_one_pair_a_contact(&self) -> bool {
        self.pairs.awake.ones().all(|pair| {
            let colliders = self.pairs.all[pair].colliders;
            self.pairs
                .contacts(pair as u32)
                .all(|contact| self.edges[contact as usize].colliders == colliders)
        })
    }

    fn toggle_colour(&mut self, edge: ContactEdge) {
        for body in edge.dynamic_bodies() {
            self.used_colours[body as usize] ^= 1_u32.checked_shl(edge.colour.into()).unwrap_or(0);
        }
    }
}
