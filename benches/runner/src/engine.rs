//! Who takes part.

use bench_harness::Tuning;
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Engine {
    Kuzure,
    Rapier,
    Box3d,
}

impl Engine {
    pub const ALL: [Self; 3] = [Self::Kuzure, Self::Rapier, Self::Box3d];

    pub fn name(self) -> &'static str {
        match self {
            Self::Kuzure => "Kuzure",
            Self::Rapier => "Rapier",
            Self::Box3d => "Box3D",
        }
    }
}

/// An engine with its settings: one column of a table.
#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub engine: Engine,
    pub tuning: Tuning,
}
