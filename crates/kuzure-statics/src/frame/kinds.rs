//! The table of distinct bonds. A building has few, so no matrix is ever assembled.

use std::ops::Index;

use rustc_hash::FxHashMap;

use super::Substance;
use super::joint::{self, Joint, Solid};
use super::step::{self, Step};
use crate::solve::block::{self, Block, Six};
use crate::solve::spring::{self, Spring};

/// A bond as one of its ends sees it. Kinds `n` and `n ^ 1` are its two ends.
#[derive(Clone, Debug)]
pub(super) struct Kind {
    pub step: Step,
    /// Whether it leads to the ground or an anchor.
    pub grounded: bool,
    /// Whether the bond goes by its name from this end.
    pub canonical: bool,
    /// Whether it has its joint's springs.
    pub intact: bool,
    /// Its axis, if it is intact and across a face.
    face: Option<u8>,
    /// That of the stiffness.
    diagonal: Six,
    pub spring: Spring,
    /// The spring's blocks of these names.
    pub own_block: Block,
    pub coupling: Block,
    pub joint: Joint,
    /// Its axes, with the sign that turns what this end sees into what the lower end sees.
    axes: [[f64; 3]; 3],
}

impl Kind {
    /// The force on this end's centre, and the bond's forces in its own axes up to their signs,
    /// with the normal force right. Both are in cells. Callers use one, and the other costs nothing.
    #[inline(always)]
    pub fn respond(&self, own: &Six, other: &Six) -> (Six, Six) {
        match self.face {
            Some(0) => self.across::<0, 1, 2>(own, other),
            Some(1) => self.across::<1, 2, 0>(own, other),
            Some(_) => self.across::<2, 0, 1>(own, other),
            None => {
                let deformation = spring::deformation(own, other, self.spring.arm);
                let force = block::apply(&self.spring.stiffness, &deformation);
                (spring::force_from(force, self.spring.arm), self.local(force, 1.0))
            }
        }
    }

    /// The same for an intact bond along axis `N`, which is nearly every bond.
    #[inline(always)]
    fn across<const N: usize, const S: usize, const T: usize>(
        &self,
        own: &Six,
        other: &Six,
    ) -> (Six, Six) {
        let (arm, mut force) = (self.spring.arm[N], block::minus(*other, own));
        force[S] -= (own[3 + T] + other[3 + T]) * arm;
        force[T] += (own[3 + S] + other[3 + S]) * arm;
        force = block::entrywise(force, &self.diagonal);
        let local =
            [2.0 * arm * force[N], force[S], force[T], force[3 + N], force[3 + S], force[3 + T]];
        force[3 + S] -= arm * force[T];
        force[3 + T] += arm * force[S];
        (force, local)
    }

    /// A force or a deformation in the bond's own axes, with its last three numbers scaled.
    #[inline(always)]
    pub fn local(&self, [x, y, z, a, b, c]: Six, scale: f64) -> Six {
        let along = |[i, j, k]: [f64; 3]| (i * x + j * y + k * z, (i * a + j * b + k * c) * scale);
        let [n, s, t] = [along(self.axes[0]), along(self.axes[1]), along(self.axes[2])];
        [n.0, s.0, t.0, n.1, s.1, t.1]
    }
}

/// The substances at the two ends of a step. The first is never an anchor.
pub(super) type Ends = (Substance, Substance, Step);

#[derive(Clone, Debug)]
pub(super) struct Kinds {
    size: f64,
    solids: Vec<Solid>,
    kinds: Vec<Kind>,
    frailty: f64,
    intact: FxHashMap<Ends, u32>,
    /// By the intact kind that they replace, and the bits of their stiffness.
    altered: FxHashMap<(u32, [[u64; 6]; 6]), u32>,
}

impl Index<u32> for Kinds {
    type Output = Kind;

    #[inline(always)]
    fn index(&self, kind: u32) -> &Kind {
        &self.kinds[kind as usize]
    }
}

impl Kinds {
    pub fn new(size: f64) -> Self {
        let (intact, altered) = Default::default();
        Self { size, solids: vec![Solid::RIGID], kinds: Vec::new(), frailty: 0.0, intact, altered }
    }

    pub fn define(&mut self, solid: Solid) -> Substance {
        self.solids.push(solid);
        Substance(self.solids.len() as u32 - 1)
    }

    /// The spring of every kind.
    pub fn springs(&self) -> Vec<Spring> {
        self.kinds.iter().map(|kind| kind.spring).collect()
    }

    /// The highest [`Joint::frailty`] of any kind.
    pub fn frailty(&self) -> f64 {
        self.frailty
    }

    /// An intact kind that has been asked for before.
    pub fn known(&self, ends: Ends) -> Option<u32> {
        self.intact.get(&ends).copied()
    }

    pub fn intact(&mut self, ends @ (own, other, step): Ends) -> u32 {
        if let Some(kind) = self.known(ends) {
            return kind;
        }
        let [a, b] = [own, other].map(|substance| &self.solids[substance.index()]);
        let joint = Joint::new(a, b, step, self.size);
        let kind = self.push(ends, joint, &block::diagonal(joint.springs));
        self.intact.insert(ends, kind);
        if other != Substance::ANCHOR {
            self.intact.insert((other, own, step.map(|part| -part)), kind ^ 1);
        }
        kind
    }

    /// The kind with another stiffness, in the bond's own axes and SI units.
    pub fn altered(&mut self, ends: Ends, stiffness: &Block) -> u32 {
        let intact = self.intact(ends);
        let key = (intact, stiffness.map(|column| column.map(f64::to_bits)));
        if let Some(&kind) = self.altered.get(&key) {
            return kind;
        }
        let kind = self.push(ends, self[intact].joint, stiffness);
        self.altered.insert(key, kind);
        kind
    }

    fn push(&mut self, (_, other, step): Ends, joint: Joint, local: &Block) -> u32 {
        let axes = joint::axes(step);
        let to_world = |force: Six| -> Six {
            std::array::from_fn(|row| {
                let (from, scale) = if row < 3 { (0, 1.0) } else { (3, 1.0 / self.size) };
                (0..3).map(|axis| axes[axis][row % 3] * force[from + axis]).sum::<f64>() * scale
            })
        };
        let stiffness = block::transposed(&local.map(to_world)).map(to_world);
        let intact = *local == block::diagonal(joint.springs);
        let face = (0..3).find(|&axis| axes[0][axis] == 1.0);
        let grounded = other == Substance::ANCHOR;
        self.frailty = self.frailty.max(joint.frailty());
        for step in [step, step.map(|part| -part)] {
            let higher_end = step::number(step) < step::STAY;
            let spring = Spring { stiffness, arm: step.map(|part| 0.5 * f64::from(part)) };
            self.kinds.push(Kind {
                step,
                grounded,
                canonical: grounded || higher_end,
                intact,
                diagonal: std::array::from_fn(|row| stiffness[row][row]),
                face: face.filter(|_| intact).map(|axis| axis as u8),
                spring,
                own_block: spring.own_block(),
                coupling: spring.coupling(),
                joint,
                axes: if higher_end { axes.map(|axis| axis.map(|part| -part)) } else { axes },
            });
        }
        self.kinds.len() as u32 - 2
    }
}
