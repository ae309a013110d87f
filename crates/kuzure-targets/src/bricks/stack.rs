//! Stacked bricks, and the support polygon of each.
//!
//! A brick's support polygon is the convex hull of the areas where it lies on the ground or on the
//! support polygon of another. A weight above it has a load path to the ground in compression
//! alone, whatever else has been built. Such paths superpose, so a model in which every brick's
//! centre is over its support polygon stands at every stage, in any order that puts supports first.

use kuzure_geometry::polygon::{Point, Polygon};
use kuzure_voxel::{Cell, Region};
use rustc_hash::FxHashMap;

use crate::piece::{Color, Group};
use crate::tuning::{STABILITY_MARGIN, SUPPORT_TOLERANCE};

pub(super) struct StackedBrick {
    pub region: Region,
    pub color: Color,
    pub group: Group,
    /// Empty until [`Stack::update_support`] is called.
    pub support_polygon: Polygon,
}

pub(super) struct Stack {
    /// A brick that became part of a longer one is `None`.
    pub bricks: Vec<Option<StackedBrick>>,
    /// The height of the ground.
    pub floor: i32,
    /// The gap between neighbours, in cells.
    clearance: f64,
    /// The brick that has each cell in its lowest layer.
    bottoms: FxHashMap<Cell, usize>,
    /// The brick whose top each cell lies on.
    tops: FxHashMap<Cell, usize>,
}

/// The cells of a region's lowest layer.
pub(super) fn bottom_cells(region: Region) -> impl Iterator<Item = Cell> {
    region.slab(1, region.min[1]).cells()
}

impl Stack {
    pub fn new(floor: i32, clearance: f64) -> Self {
        let (bottoms, tops) = Default::default();
        Self { bricks: Vec::new(), floor, clearance, bottoms, tops }
    }

    /// Adds a brick with no support polygon yet, and returns its index.
    pub fn add(&mut self, region: Region, color: Color, group: Group) -> usize {
        let index = self.bricks.len();
        for [x, y, z] in bottom_cells(region) {
            self.bottoms.insert([x, y, z], index);
            self.tops.insert([x, region.max[1], z], index);
        }
        self.bricks.push(Some(StackedBrick {
            region,
            color,
            group,
            support_polygon: Polygon::default(),
        }));
        index
    }

    /// The brick that has a cell in its lowest layer.
    pub fn starting_at(&self, cell: Cell) -> Option<(usize, &StackedBrick)> {
        self.brick(*self.bottoms.get(&cell)?)
    }

    /// The brick on whose top a cell lies.
    pub fn under(&self, cell: Cell) -> Option<(usize, &StackedBrick)> {
        self.brick(*self.tops.get(&cell)?)
    }

    fn brick(&self, index: usize) -> Option<(usize, &StackedBrick)> {
        Some((index, self.bricks[index].as_ref()?))
    }

    /// The support polygon that a brick would have in a region.
    pub fn support_polygon(&self, region: Region) -> Polygon {
        let [min, max] = self.footprint(region);
        let rectangle = Polygon::rectangle(min, max);
        if region.min[1] == self.floor {
            return rectangle;
        }
        let mut supports: Vec<_> =
            bottom_cells(region).filter_map(|cell| self.under(cell)).collect();
        supports.sort_unstable_by_key(|&(index, _)| index);
        supports.dedup_by_key(|&mut (index, _)| index);
        let patches: Vec<_> = supports
            .iter()
            .map(|(_, brick)| brick.support_polygon.clone().intersection(&rectangle))
            .collect();
        Polygon::hull(patches.iter().flat_map(Polygon::vertices).copied())
    }

    /// Whether a brick would stand in a region.
    pub fn is_stable(&self, region: Region) -> bool {
        let ([min, max], [x, _, z]) = (self.footprint(region), region.size());
        let centre = [0, 1].map(|axis| 0.5 * (min[axis] + max[axis]));
        self.support_polygon(region).depth(centre)
            >= STABILITY_MARGIN * f64::from(x.min(z)) - SUPPORT_TOLERANCE
    }

    /// Recomputes a brick's support polygon. Those of the bricks below must be up to date.
    pub fn update_support(&mut self, index: usize) {
        let support_polygon =
            self.brick(index).map(|(_, brick)| self.support_polygon(brick.region));
        if let (Some(brick), Some(support_polygon)) = (&mut self.bricks[index], support_polygon) {
            brick.support_polygon = support_polygon;
        }
    }

    /// The corners of a region seen from above, less the clearance.
    pub fn corners(&self, region: Region) -> [Point; 4] {
        let [min, max] = self.footprint(region);
        [min, [max[0], min[1]], max, [min[0], max[1]]]
    }

    fn footprint(&self, region: Region) -> [Point; 2] {
        [(region.min, 0.5), (region.max, -0.5)]
            .map(|([x, _, z], inward)| [x, z].map(|at| f64::from(at) + inward * self.clearance))
    }
}
