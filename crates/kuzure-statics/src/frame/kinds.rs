//! The table of distinct kinds of bond. A building has few, so residuals need no assembled matrix.

use std::ops::Index;

use kuzure_sparse::{Mat6, Vec6};
use rustc_hash::FxHashMap;

use super::FrameMaterial;
use super::offset::{self, Offset};
use super::section::{self, Section, SectionMaterial};
use crate::spring::{self, Spring};

/// A kind of bond, seen from one end. Kinds `n` and `n ^ 1` are its two ends.
#[derive(Clone, Debug)]
pub(super) struct BondKind {
    pub offset: Offset,
    /// Whether it leads to the ground or an anchor.
    pub is_grounded: bool,
    /// Whether [`Frame::bonds`](super::Frame::bonds) lists the bond from this end.
    pub is_canonical: bool,
    /// Whether its stiffness is that of its section.
    pub is_intact: bool,
    /// Its axis, if it is intact and across a face.
    face_axis: Option<u8>,
    /// The diagonal of the stiffness.
    diagonal: Vec6,
    pub spring: Spring,
    /// Cached from `spring`.
    pub diagonal_block: Mat6,
    pub coupling: Mat6,
    pub section: Section,
    /// The local axes, negated at the higher end so that both ends give the same internal forces.
    axes: [[f64; 3]; 3],
}

impl BondKind {
    /// The force on this end's centre, and the internal forces in local axes, of which only the
    /// axial force has a defined sign. Lengths are in cells. Inlining removes whichever result is
    /// unused.
    #[inline(always)]
    pub fn end_forces(&self, own: &Vec6, other: &Vec6) -> (Vec6, Vec6) {
        match self.face_axis {
            Some(0) => self.face_forces::<0, 1, 2>(own, other),
            Some(1) => self.face_forces::<1, 2, 0>(own, other),
            Some(_) => self.face_forces::<2, 0, 1>(own, other),
            None => {
                let deformation = spring::deformation(own, other, self.spring.arm);
                let force = self.spring.stiffness.mul_vec(deformation);
                (spring::force_about_centre(force, self.spring.arm), self.to_local(force, 1.0))
            }
        }
    }

    /// [`BondKind::end_forces`] for an intact bond along axis `N`, which nearly every bond is.
    #[inline(always)]
    fn face_forces<const N: usize, const S: usize, const T: usize>(
        &self,
        own: &Vec6,
        other: &Vec6,
    ) -> (Vec6, Vec6) {
        let (arm, mut force) = (self.spring.arm[N], *other - *own);
        force[S] -= (own[3 + T] + other[3 + T]) * arm;
        force[T] += (own[3 + S] + other[3 + S]) * arm;
        force = force.mul_elements(self.diagonal);
        let local = Vec6([
            2.0 * arm * force[N],
            force[S],
            force[T],
            force[3 + N],
            force[3 + S],
            force[3 + T],
        ]);
        force[3 + S] -= arm * force[T];
        force[3 + T] += arm * force[S];
        (force, local)
    }

    /// A force or a deformation in the bond's local axes, with its angular part times `scale`.
    #[inline(always)]
    pub fn to_local(&self, Vec6([x, y, z, a, b, c]): Vec6, scale: f64) -> Vec6 {
        let along = |[i, j, k]: [f64; 3]| (i * x + j * y + k * z, (i * a + j * b + k * c) * scale);
        let [n, s, t] = [along(self.axes[0]), along(self.axes[1]), along(self.axes[2])];
        Vec6([n.0, s.0, t.0, n.1, s.1, t.1])
    }

    /// The transpose of [`BondKind::to_local`].
    pub fn to_world(&self, local: Vec6, scale: f64) -> Vec6 {
        Mat6::from_linear_map(|world| self.to_local(world, scale)).transpose_mul_vec(local)
    }
}

/// The materials at the two ends of a bond, and the offset between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct BondEnds {
    /// Never an anchor.
    pub own: FrameMaterial,
    pub other: FrameMaterial,
    pub offset: Offset,
}

#[derive(Clone, Debug)]
pub(super) struct BondKinds {
    voxel_size: f64,
    materials: Vec<SectionMaterial>,
    kinds: Vec<BondKind>,
    unit_energy_utilisation: f64,
    intact: FxHashMap<BondEnds, u32>,
    /// By the intact kind that they replace, and the bits of their stiffness.
    custom: FxHashMap<(u32, [[u64; 6]; 6]), u32>,
}

impl Index<u32> for BondKinds {
    type Output = BondKind;

    #[inline(always)]
    fn index(&self, kind: u32) -> &BondKind {
        &self.kinds[kind as usize]
    }
}

impl BondKinds {
    pub fn new(voxel_size: f64) -> Self {
        let (intact, custom) = Default::default();
        Self {
            voxel_size,
            materials: vec![SectionMaterial::RIGID],
            kinds: Vec::new(),
            unit_energy_utilisation: 0.0,
            intact,
            custom,
        }
    }

    pub fn add_material(&mut self, material: SectionMaterial) -> FrameMaterial {
        self.materials.push(material);
        FrameMaterial(self.materials.len() as u32 - 1)
    }

    /// The spring of every kind.
    pub fn springs(&self) -> Vec<Spring> {
        self.kinds.iter().map(|kind| kind.spring).collect()
    }

    /// The highest [`Section::unit_energy_utilisation`] of any kind.
    pub fn unit_energy_utilisation(&self) -> f64 {
        self.unit_energy_utilisation
    }

    /// The intact kind with these ends, if the table has it.
    pub fn find_intact(&self, ends: BondEnds) -> Option<u32> {
        self.intact.get(&ends).copied()
    }

    pub fn intact(&mut self, ends: BondEnds) -> u32 {
        let BondEnds { own, other, offset } = ends;
        if let Some(kind) = self.find_intact(ends) {
            return kind;
        }
        let [a, b] = [own, other].map(|frame_material| &self.materials[frame_material.index()]);
        let section = Section::new(a, b, offset, self.voxel_size);
        let kind = self.push(ends, section, &Mat6::from_diagonal(section.springs));
        self.intact.insert(ends, kind);
        if other != FrameMaterial::ANCHOR {
            self.intact.insert(
                BondEnds { own: other, other: own, offset: offset::reversed(offset) },
                kind ^ 1,
            );
        }
        kind
    }

    /// The kind with a custom stiffness, in the bond's local axes and SI units.
    pub fn custom(&mut self, ends: BondEnds, stiffness: &Mat6) -> u32 {
        let intact = self.intact(ends);
        let key = (intact, stiffness.0.map(|column| column.0.map(f64::to_bits)));
        if let Some(&kind) = self.custom.get(&key) {
            return kind;
        }
        let kind = self.push(ends, self[intact].section, stiffness);
        self.custom.insert(key, kind);
        kind
    }

    fn push(
        &mut self,
        BondEnds { other, offset, .. }: BondEnds,
        section: Section,
        local: &Mat6,
    ) -> u32 {
        let axes = section::axes(offset);
        let to_world = |force: Vec6| -> Vec6 {
            Vec6(std::array::from_fn(|row| {
                let (from, scale) = if row < 3 { (0, 1.0) } else { (3, 1.0 / self.voxel_size) };
                (0..3).map(|axis| axes[axis][row % 3] * force[from + axis]).sum::<f64>() * scale
            }))
        };
        let stiffness = local.map_columns(to_world).transposed().map_columns(to_world);
        let is_intact = *local == Mat6::from_diagonal(section.springs);
        let face_axis = (0..3).find(|&axis| axes[0][axis] == 1.0);
        let is_grounded = other == FrameMaterial::ANCHOR;
        self.unit_energy_utilisation =
            self.unit_energy_utilisation.max(section.unit_energy_utilisation());
        for offset in [offset, offset::reversed(offset)] {
            let higher_end = offset::index(offset) < offset::ZERO_INDEX;
            let spring =
                Spring { stiffness, arm: offset.map(|component| 0.5 * f64::from(component)) };
            self.kinds.push(BondKind {
                offset,
                is_grounded,
                is_canonical: is_grounded || higher_end,
                is_intact,
                diagonal: stiffness.diagonal(),
                face_axis: face_axis.filter(|_| is_intact).map(|axis| axis as u8),
                spring,
                diagonal_block: spring.diagonal_block(),
                coupling: spring.coupling(),
                section,
                axes: if higher_end {
                    axes.map(|axis| axis.map(|component| -component))
                } else {
                    axes
                },
            });
        }
        self.kinds.len() as u32 - 2
    }
}
