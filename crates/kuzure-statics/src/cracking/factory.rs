//! The configuration of a world of voxels: its materials, settings and threads.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{Cell, MaterialId, Materials};

use super::Voxel;
use crate::frame::{Frame, FrameMaterial, FrameSettings, SectionMaterial};

/// What all the frames of one world share.
#[derive(Clone, Debug)]
pub struct FrameFactory {
    materials: Materials,
    frame_materials: Vec<FrameMaterial>,
    /// An empty frame with the materials and the ground.
    grounded_template: Frame,
    section_materials: Vec<SectionMaterial>,
    pub(crate) simd_level: SimdLevel,
}

impl FrameFactory {
    /// The threads and the instruction set change no bit of any result.
    pub fn new(
        setup: FrameSettings,
        materials: Materials,
        executor: &Executor,
        simd_level: SimdLevel,
    ) -> Self {
        let mut frame = Frame::new(setup);
        frame.set_executor(executor.clone(), simd_level);
        let frame_materials =
            materials.iter().map(|(_, material)| frame.define(material)).collect();
        let section_materials = materials
            .iter()
            .map(|(_, material)| SectionMaterial::new(material, setup.strength))
            .collect();
        Self { materials, frame_materials, grounded_template: frame, section_materials, simd_level }
    }

    /// The settings of its frames.
    pub fn setup(&self) -> FrameSettings {
        self.grounded_template.setup()
    }

    /// The table to which voxels refer.
    pub fn materials(&self) -> &Materials {
        &self.materials
    }

    /// The mass of a voxel, in kilograms.
    pub fn mass(&self, voxel: Voxel) -> f64 {
        self.materials[voxel.material].density * self.volume()
    }

    pub(crate) fn volume(&self) -> f64 {
        let size = self.setup().voxel_size;
        size * size * size
    }

    pub(crate) fn frame_material(&self, voxel: Voxel) -> FrameMaterial {
        if voxel.anchor {
            FrameMaterial::ANCHOR
        } else {
            self.frame_materials[voxel.material.index()]
        }
    }

    /// `None` is the ground, or an anchor.
    pub(crate) fn section_material(&self, material: Option<MaterialId>) -> &SectionMaterial {
        material.map_or(&SectionMaterial::RIGID, |id| &self.section_materials[id.index()])
    }

    /// A frame of these voxels that stands on the ground.
    pub(crate) fn grounded_frame(&self, voxels: impl Iterator<Item = (Cell, Voxel)>) -> Frame {
        let voxels: Vec<_> =
            voxels.map(|(cell, voxel)| (cell, self.frame_material(voxel))).collect();
        let frame = self.grounded_template.clone();
        if voxels.is_empty() { frame } else { frame.with_voxels(&voxels) }
    }
}
