//! Cuts artwork and meshes into shards: convex hulls that do not overlap, each with the part of
//! the target's surface that lies in it. `docs/unfall-method.md` has the method.

mod flat;
mod hulls;
mod outline;
mod polytope;
mod solid;
mod voronoi;

use kuzure_core::frames::Skin;
use kuzure_core::math::{Aabb, Vec3};

pub use flat::cut_artwork;
pub use solid::cut_mesh;

use crate::piece::Color;
use crate::tuning::{DEFAULT_SHARDS, SEEDED_SHARE};

/// One piece of a target that is one unit across.
#[derive(Clone, Debug)]
pub struct Shard {
    /// The corners of the hull that it collides as.
    pub hull: Vec<Vec3>,
    /// Its drawn surface.
    pub skin: Skin,
}

/// How to cut a target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cutting {
    /// The most shards there may be, or `None` for a few hundred.
    pub budget: Option<usize>,
    /// The seed that chooses the cuts.
    pub seed: u64,
    /// The colour of cut faces, or `None` for one that suits the target.
    pub inside_color: Option<Color>,
    /// The thickness of artwork, as a share of its height.
    pub depth: Option<f32>,
    /// Whether a mesh is cut in level courses, so that its shards can stand on each other.
    pub in_courses: bool,
}

impl Cutting {
    /// Fewer than the budget, since a cell may hold several parts.
    fn seed_count(&self) -> usize {
        self.budget.map_or(DEFAULT_SHARDS, |budget| (budget as f32 * SEEDED_SHARE).ceil() as usize)
    }
}

impl Shard {
    /// The box around its hull.
    pub fn bounds(&self) -> Aabb {
        Aabb::of_points(self.hull.iter().copied())
    }

    /// The mean colour of its surface, for what cannot show a skin.
    pub fn color(&self) -> Color {
        crate::mesh::mean_color(&self.skin)
    }
}
