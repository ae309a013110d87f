//! What a world of voxels is made of, and how it is joined.

use kuzure_core::executor::Executor;
use kuzure_core::lanes::SimdLevel;
use kuzure_voxel::{Cell, Materials};

use super::Voxel;
use crate::frame::{Frame, Setup, Substance};

/// The materials and the setup that all the frames of one world share.
#[derive(Clone, Debug)]
pub struct Rules {
    materials: Materials,
    substances: Vec<Substance>,
    /// Empty frames that know the materials: one with no ground, and one with the setup's.
    blanks: [Frame; 2],
    pub(crate) path: SimdLevel,
}

impl Rules {
    /// The threads and the instruction set change no bit of any result.
    pub fn new(setup: Setup, materials: Materials, executor: &Executor, path: SimdLevel) -> Self {
        let mut substances = Vec::new();
        let blanks = [None, setup.ground].map(|ground| {
            let mut frame = Frame::new(Setup { ground, ..setup });
            frame.set_machine(executor.clone(), path);
            substances = materials.iter().map(|(_, material)| frame.define(material)).collect();
            frame
        });
        Self { materials, substances, blanks, path }
    }

    /// What it was made with.
    pub fn setup(&self) -> Setup {
        self.blanks[1].setup()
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

    pub(crate) fn frame(
        &self,
        grounded: bool,
        voxels: impl Iterator<Item = (Cell, Voxel)>,
    ) -> Frame {
        let voxels: Vec<_> = voxels.map(|(cell, voxel)| (cell, self.substance(voxel))).collect();
        let blank = self.blanks[usize::from(grounded)].clone();
        if voxels.is_empty() { blank } else { blank.with_voxels(&voxels) }
    }
}
