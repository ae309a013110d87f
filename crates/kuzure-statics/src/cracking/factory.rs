//! The configuration of a world of voxels: its materials, settings and threads.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{Cell, Materials};

use super::Voxel;
use crate::frame::{Frame, Setup, Substance};

/// What all the frames of one world share.
#[derive(Clone, Debug)]
pub struct Rules {
    materials: Materials,
    substances: Vec<Substance>,
    /// An empty frame with the materials and the ground.
    grounded_template: Frame,
    /// The same with no ground.
    free_template: Frame,
    pub(crate) simd_level: SimdLevel,
}

impl Rules {
    /// The threads and the instruction set change no bit of any result.
    pub fn new(
        setup: Setup,
        materials: Materials,
        executor: &Executor,
        simd_level: SimdLevel,
    ) -> Self {
        let mut substances = Vec::new();
        let [free_template, grounded_template] = [None, setup.ground].map(|ground| {
            let mut frame = Frame::new(Setup { ground, ..setup });
            frame.set_machine(executor.clone(), simd_level);
            substances = materials.iter().map(|(_, material)| frame.define(material)).collect();
            frame
        });
        Self { materials, substances, grounded_template, free_template, simd_level }
    }

    /// The settings of its frames.
    pub fn setup(&self) -> Setup {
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

    pub(crate) fn substance(&self, voxel: Voxel) -> Substance {
        if voxel.anchor { Substance::ANCHOR } else { self.substances[voxel.material.index()] }
    }

    /// A frame of these voxels that stands on the ground.
    pub(crate) fn grounded_frame(&self, voxels: impl Iterator<Item = (Cell, Voxel)>) -> Frame {
        self.fill(&self.grounded_template, voxels)
    }

    /// A frame of these voxels with no ground.
    pub(crate) fn free_frame(&self, voxels: impl Iterator<Item = (Cell, Voxel)>) -> Frame {
        self.fill(&self.free_template, voxels)
    }

    fn fill(&self, template: &Frame, voxels: impl Iterator<Item = (Cell, Voxel)>) -> Frame {
        let voxels: Vec<_> = voxels.map(|(cell, voxel)| (cell, self.substance(voxel))).collect();
        let frame = template.clone();
        if voxels.is_empty() { frame } else { frame.with_voxels(&voxels) }
    }
}
