//! What a world stores: bodies, colliders, contacts and joints, and the islands that they form.

pub(crate) mod body;
pub(crate) mod collider;
pub(crate) mod contact;
pub(crate) mod island;
pub(crate) mod joint;

use body::Bodies;
use collider::Colliders;
use contact::ContactGraph;
use joint::Joints;

/// A world's tables, for a stage that changes bodies or contacts.
pub(crate) struct Tables<'a> {
    pub bodies: &'a mut Bodies,
    pub colliders: &'a Colliders,
    pub graph: &'a mut ContactGraph,
    pub joints: &'a mut Joints,
}
