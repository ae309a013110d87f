//! The impulse at each contact point in the last step.

use kuzure_core::math::{Real, Vec3};
use kuzure_core::shape::Shape;

use super::World;
use crate::ids::BodyId;

/// The push at one point of a contact, over a whole step. See [`World::impulses`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Impulse {
    bodies: [Option<BodyId>; 2],
    point: [f32; 3],
    normal: [f32; 3],
    impulse: [f32; 3],
    cells: [Option<[i32; 3]>; 2],
}

impl Impulse {
    /// The two bodies. `None` is the ground.
    pub fn bodies(&self) -> [Option<BodyId>; 2] {
        self.bodies
    }

    /// Where it acted, in metres.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// The unit vector from the first body to the second.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    /// What the second body received, in newton seconds, with friction and bounces. The first
    /// received the opposite.
    pub fn impulse(&self) -> [f32; 3] {
        self.impulse
    }

    /// For each body that is made of voxels, the cell that was touched.
    pub fn cells(&self) -> [Option<[i32; 3]>; 2] {
        self.cells
    }
}

impl World {
    /// The impulses of the last step, in a fixed order, at each contact with a body that
    /// [reports](crate::Body::report_contacts) them. A sleeping body still presses with its weight.
    pub fn impulses(&self) -> impl Iterator<Item = Impulse> {
        let mut contacts: Vec<usize> = self.reported_contacts().collect();
        contacts.sort_unstable_by_key(|&contact| self.graph.edges[contact].key());
        contacts.into_iter().flat_map(|contact| self.impulses_of(contact))
    }

    /// The contacts with a body that reports them, in no fixed order.
    pub(super) fn reported_contacts(&self) -> impl Iterator<Item = usize> {
        let reports = |body: u32| self.bodies.infos[body as usize].properties.reports_contacts;
        let contacts =
            (self.bodies.reporting > 0).then(|| self.graph.live.ones()).into_iter().flatten();
        contacts.filter(move |&contact| self.graph.edges[contact].bodies.into_iter().any(reports))
    }

    fn impulses_of(&self, contact: usize) -> impl Iterator<Item = Impulse> {
        let (edge, mut manifold) = (self.graph.edges[contact], self.graph.manifolds[contact]);
        let extra_impulses = self.graph.extra_impulses.get(contact).copied().unwrap_or_default();
        manifold.forces = extra_impulses.plus(&manifold.forces, self.last_dt);
        let (axes, normal_impulses) = (manifold.frame(), manifold.forces.normal);
        let frictions = manifold.point_frictions(&axes);
        manifold.points().filter(move |&point| normal_impulses[point] > 0.0).map(move |point| {
            let offset = axes.offset(&manifold.offsets, point);
            // From the centre of each collider, at its pose when the manifold was computed.
            let parts = edge.colliders.map(|collider| &self.colliders.world[collider as usize]);
            let arms = [
                axes.arm_a + offset - parts[0].properties.arm,
                axes.arm_b + offset - parts[1].properties.arm,
            ];
            let friction =
                axes.tangent1 * frictions[point][0] + axes.tangent2 * frictions[point][1];
            Impulse {
                bodies: edge.bodies.map(|body| self.bodies.id(body)),
                // The first may be the ground, which has no centre.
                point: (parts[1].pose.position + arms[1]).into(),
                normal: axes.normal.into(),
                impulse: (axes.normal * normal_impulses[point] + friction).into(),
                cells: [0, 1].map(|side| {
                    self.cell_at(
                        edge.colliders[side] as usize,
                        parts[side].pose.rotation.inverse().rotate(arms[side]),
                    )
                }),
            }
        })
    }

    /// The cell of a voxel collider that is nearest to a point in its own frame.
    pub(super) fn cell_at(&self, collider: usize, point: Vec3) -> Option<[i32; 3]> {
        let info = &self.bodies.infos[self.colliders.owners[collider] as usize];
        let Shape::Voxels(voxels) = &info.shape else { return None };
        let part = &self.colliders.world[collider];
        let inner = (part.swept.half - Vec3::splat(0.5 * voxels.size())).to_array();
        let local = point.to_array();
        let centre = (self.colliders.local[collider].position + info.centre).to_array();
        Some(
            [0, 1, 2].map(|i| {
                ((centre[i] + local[i].clamp_abs(inner[i])) / voxels.size()).floor() as i32
            }),
        )
    }
}
