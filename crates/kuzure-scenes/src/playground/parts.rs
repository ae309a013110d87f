//! What the page draws.

use kuzure_core::math::Vec3;
use kuzure_core::shape::{BodyKind, Shape};
use kuzure_rigid::BodyRef;
use kuzure_voxel::{Cell, face_neighbours};

use super::{Playground, pack_color};
use crate::ball;

/// What the last stress check found for a block.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Stress {
    /// The block was not checked.
    #[default]
    Unknown,
    /// It has no path to the ground.
    Floating,
    /// It is not overloaded itself, but would come down.
    Falling,
    /// A repair has just put it there.
    Mended,
    /// Its stress over its strength.
    Utilisation(f32),
}

/// A plane beyond which standing blocks are neither drawn nor hit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cut {
    /// 0, 1 or 2 for x, y or z.
    pub axis: usize,
    /// The last layer that is left.
    pub layer: i32,
    /// 1 if the layers above it are cut away, and -1 if those below it are.
    pub side: i32,
}

/// A block with an exposed face, or a ball.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VisiblePart {
    /// 0 for the standing building, and from 1 the [dynamic bodies](Playground::dynamic_bodies).
    pub body: usize,
    /// In the body's frame, in metres.
    pub centre: Vec3,
    /// In sRGB, as `0xRRGGBB`.
    pub color: u32,
    /// Known only for standing blocks.
    pub stress: Stress,
    /// The radius in metres, if it is a ball.
    pub radius: Option<f32>,
}

impl Playground {
    /// Opens the building along a plane, or closes it.
    pub fn set_cut(&mut self, cut: Option<Cut>) {
        (self.cut, self.is_dirty) = (cut, true);
    }

    /// The centre of a cell in the rigid world, in metres.
    pub fn centre(&self, cell: Cell) -> Vec3 {
        self.debris.placement(&self.structure).centre(cell)
    }

    /// Whether a cell holds a standing block that the cut leaves.
    pub(super) fn is_shown(&self, cell: Cell) -> bool {
        self.cut.is_none_or(|cut| (cell[cut.axis] - cut.layer) * cut.side <= 0)
            && self.structure.get(cell).is_some()
    }

    /// The fragments and the balls.
    pub fn dynamic_bodies(&self) -> impl Iterator<Item = BodyRef<'_>> {
        self.world.bodies().filter(|body| body.kind() == BodyKind::Dynamic)
    }

    /// All visible parts, if they have changed since the last call.
    pub fn take_parts(&mut self) -> Option<Vec<VisiblePart>> {
        std::mem::take(&mut self.is_dirty).then_some(())?;
        let Self { structure, debris, .. } = &*self;
        let (placement, mut parts) = (debris.placement(structure), Vec::new());
        let block =
            |body, centre, color, stress| VisiblePart { body, centre, color, stress, radius: None };
        for (cell, voxel) in structure.voxels() {
            if self.is_shown(cell) && is_exposed(cell, |next| self.is_shown(next)) {
                parts.push(block(0, placement.centre(cell), voxel.tag, self.stresses.get(cell)));
            }
        }
        for (index, body) in (1..).zip(self.dynamic_bodies()) {
            if let Some(fragment) = debris.fragments().get(&body.id()) {
                for (cell, voxel) in fragment.piece.voxels() {
                    if is_exposed(cell, |next| fragment.piece.get(next).is_some()) {
                        let centre = fragment.placement.centre(cell);
                        parts.push(block(index, centre, voxel.tag, Stress::Unknown));
                    }
                }
            } else if let Shape::Sphere { radius } = *body.shape() {
                let part = block(index, Vec3::ZERO, pack_color(ball::COLOR), Stress::Unknown);
                parts.push(VisiblePart { radius: Some(radius), ..part });
            }
        }
        Some(parts)
    }
}

fn is_exposed(cell: Cell, is_filled: impl Fn(Cell) -> bool) -> bool {
    !face_neighbours(cell).into_iter().all(is_filled)
}
