//! The shapes that every engine has.

use serde::{Deserialize, Serialize};

use crate::scene::is_positive;

/// The geometry of a body.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum Shape {
    /// A cuboid.
    Box {
        /// In m.
        half_extents: [f32; 3],
    },
    /// A ball.
    Sphere {
        /// In m.
        radius: f32,
    },
    /// A rod along y with round ends.
    Capsule {
        /// Half of the length between the centres of its ends, in m.
        half_height: f32,
        /// In m.
        radius: f32,
    },
    /// The convex hull of some points.
    Hull {
        /// In m.
        points: Vec<[f32; 3]>,
    },
    /// Several hulls in the body's frame.
    Compound {
        /// At least one.
        parts: Vec<Part>,
    },
    /// The surface of a static body.
    Mesh {
        /// In m.
        vertices: Vec<[f32; 3]>,
        /// Anticlockwise, seen from outside.
        triangles: Vec<[u32; 3]>,
    },
}

/// One hull of a compound.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// A [`Shape::Hull`].
    pub shape: Shape,
}

impl Shape {
    pub(crate) fn is_valid(&self) -> bool {
        match *self {
            Self::Box { half_extents } => half_extents.into_iter().all(is_positive),
            Self::Sphere { radius } => is_positive(radius),
            Self::Capsule { half_height, radius } => is_positive(half_height.min(radius)),
            Self::Hull { ref points } => points.len() >= 4,
            Self::Compound { ref parts } => {
                let is_hull =
                    |it: &Part| matches!(it.shape, Self::Hull { .. }) && it.shape.is_valid();
                !parts.is_empty() && parts.iter().all(is_hull)
            }
            Self::Mesh { ref vertices, ref triangles } => {
                !triangles.is_empty()
                    && triangles.as_flattened().iter().all(|&it| (it as usize) < vertices.len())
            }
        }
    }
}

/// Converts shapes for an engine. Bodies with equal shapes share one, as they would in a game.
pub struct SharedShapes<'a, T> {
    recent: Vec<(&'a Shape, T)>,
    convert: fn(&Shape) -> T,
}

impl<'a, T: Clone> SharedShapes<'a, T> {
    /// The distinct shapes that are remembered.
    const CAPACITY: usize = 16;

    /// `convert` makes the engine's shape.
    pub fn new(convert: fn(&Shape) -> T) -> Self {
        Self { recent: Vec::new(), convert }
    }

    /// The engine's shape.
    pub fn get(&mut self, shape: &'a Shape) -> T {
        if let Some((_, shared)) = self.recent.iter().find(|(known, _)| *known == shape) {
            return shared.clone();
        }
        self.recent.truncate(Self::CAPACITY - 1);
        self.recent.insert(0, (shape, (self.convert)(shape)));
        self.recent[0].1.clone()
    }
}
