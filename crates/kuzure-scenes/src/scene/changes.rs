//! Changes to a body, as Python and JavaScript name them.

use kuzure_rigid::{Body, BodyKind};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Dynamic,
    Static,
    Kinematic,
}

/// The keys of a body that can be changed in a running world.
#[derive(Debug, Deserialize)]
pub struct BodyChanges {
    kind: Option<Kind>,
    friction: Option<f32>,
    restitution: Option<f32>,
    surface_velocity: Option<[f32; 3]>,
    gravity_scale: Option<f32>,
    layers: Option<u32>,
    mask: Option<u32>,
    report_contacts: Option<bool>,
}

impl BodyChanges {
    /// A body with these changes.
    pub fn apply(&self, body: Body) -> Body {
        let kind = self.kind.map(|kind| match kind {
            Kind::Dynamic => BodyKind::Dynamic,
            Kind::Static => BodyKind::Static,
            Kind::Kinematic => BodyKind::Kinematic,
        });
        let body = kind.into_iter().fold(body, Body::kind);
        let body = self.friction.into_iter().fold(body, Body::friction);
        let body = self.restitution.into_iter().fold(body, Body::restitution);
        let body = self.surface_velocity.into_iter().fold(body, Body::surface_velocity);
        let body = self.gravity_scale.into_iter().fold(body, Body::gravity_scale);
        let body = self.layers.into_iter().fold(body, Body::layers);
        let body = self.mask.into_iter().fold(body, Body::mask);
        self.report_contacts.into_iter().fold(body, Body::report_contacts)
    }
}
