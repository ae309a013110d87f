//! Shapes made of triangles, for bodies that contacts do not move.

use std::sync::Arc;

use crate::math::Vec3;

/// Triangles that collide on both sides. Those that share an edge are smooth across it, whether
/// they share its vertices or only their positions.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    vertices: Arc<[[f32; 3]]>,
    triangles: Arc<[[u32; 3]]>,
}

impl Mesh {
    /// Each triangle is three indices into `vertices`, which are in metres.
    pub fn new(
        vertices: impl Into<Arc<[[f32; 3]]>>,
        triangles: impl Into<Arc<[[u32; 3]]>>,
    ) -> Self {
        Self { vertices: vertices.into(), triangles: triangles.into() }
    }

    /// The vertices.
    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    /// The triangles.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    pub(super) fn for_each(&self, mut visit: impl FnMut([Vec3; 3])) {
        for triangle in self.triangles.iter() {
            if let [Some(&a), Some(&b), Some(&c)] =
                triangle.map(|index| self.vertices.get(index as usize))
            {
                visit([a.into(), b.into(), c.into()]);
            }
        }
    }
}

/// Heights on a grid in x and z, centred on the origin. What sinks into it is pushed up.
#[derive(Clone, Debug, PartialEq)]
pub struct HeightField {
    heights: Arc<[f32]>,
    columns: usize,
    spacing: [f32; 2],
}

impl HeightField {
    /// `heights` holds rows of `columns` values along x, one row after another along z. `spacing` is
    /// the distance between them in x and in z. All are in metres.
    pub fn new(
        heights: impl Into<Arc<[f32]>>,
        columns: usize,
        spacing: impl Into<[f32; 2]>,
    ) -> Self {
        Self { heights: heights.into(), columns, spacing: spacing.into() }
    }

    /// The heights, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// The number of heights in a row.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// The distance between heights in x and in z.
    pub fn spacing(&self) -> [f32; 2] {
        self.spacing
    }

    /// Seen from above, each triangle runs anticlockwise.
    pub(super) fn for_each(&self, mut visit: impl FnMut([Vec3; 3])) {
        let (columns, rows) =
            (self.columns, self.heights.len().checked_div(self.columns).unwrap_or(0));
        let along = |index: usize, count: usize| index as f32 - 0.5 * (count - 1) as f32;
        let point = |column: usize, row: usize| {
            let [x, z] =
                [along(column, columns) * self.spacing[0], along(row, rows) * self.spacing[1]];
            Vec3::new(x, self.heights[row * columns + column], z)
        };
        for (column, row) in (1..rows).flat_map(|row| (1..columns).map(move |column| (column, row)))
        {
            let (near, far) = (point(column, row - 1), point(column - 1, row));
            visit([point(column - 1, row - 1), far, near]);
            visit([near, far, point(column, row)]);
        }
    }
}
