//! A model under construction, and where each of its bricks can take a load.
//!
//! A brick's *footing* is the convex hull of the places where it lies on the ground or on the
//! footing of another. A weight above the footing has a path to the ground in compression alone,
//! whatever else has or has not been built. Such paths add up, so a model in which every brick's
//! centre is over its footing stands at every stage, in any order that puts supports first.

use kuzure_voxel::{Cell, Region};
use rustc_hash::FxHashMap;

use super::polygon::{Point, Polygon};
use crate::picture::Color;
use crate::piece::Group;

/// How far inside its footing a centre must be, as a share of the brick's shorter side.
const MARGIN: f64 = 0.15;

pub(super) struct Brick {
    pub region: Region,
    pub color: Color,
    pub group: Group,
    /// Empty until the brick is laid.
    pub footing: Polygon,
}

pub(super) struct Site {
    /// A brick that became part of a longer one is `None`.
    pub bricks: Vec<Option<Brick>>,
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
pub(super) fn base(region: Region) -> impl Iterator<Item = Cell> {
    let [x, _, z] = region.size();
    Region::new(region.min, [x, 1, z]).cells()
}

impl Site {
    pub fn new(floor: i32, clearance: f64) -> Self {
        let (bottoms, tops) = Default::default();
        Self { bricks: Vec::new(), floor, clearance, bottoms, tops }
    }

    /// Adds a brick that is not yet laid, and returns its index.
    pub fn add(&mut self, region: Region, color: Color, group: Group) -> usize {
        let index = self.bricks.len();
        for [x, y, z] in base(region) {
            self.bottoms.insert([x, y, z], index);
            self.tops.insert([x, region.max[1], z], index);
        }
        self.bricks.push(Some(Brick { region, color, group, footing: Polygon::default() }));
        index
    }

    /// The brick that has a cell in its lowest layer.
    pub fn starting_at(&self, cell: Cell) -> Option<(usize, &Brick)> {
        self.brick(*self.bottoms.get(&cell)?)
    }

    /// The brick on whose top a cell lies.
    pub fn under(&self, cell: Cell) -> Option<(usize, &Brick)> {
        self.brick(*self.tops.get(&cell)?)
    }

    fn brick(&self, index: usize) -> Option<(usize, &Brick)> {
        Some((index, self.bricks[index].as_ref()?))
    }

    /// The footing that a brick would have in a region.
    pub fn footing(&self, region: Region) -> Polygon {
        if region.min[1] == self.floor {
            return Polygon::around(self.corners(region));
        }
        let mut supports: Vec<_> = base(region).filter_map(|cell| self.under(cell)).collect();
        supports.sort_unstable_by_key(|&(index, _)| index);
        supports.dedup_by_key(|&mut (index, _)| index);
        let patches: Vec<_> =
            supports.iter().map(|(_, brick)| brick.footing.within(self.outline(region))).collect();
        Polygon::around(patches.iter().flat_map(Polygon::corners))
    }

    /// Whether a brick would stand in a region.
    pub fn carries(&self, region: Region) -> bool {
        let ([min, max], [x, _, z]) = (self.outline(region), region.size());
        let centre = [0, 1].map(|axis| 0.5 * (min[axis] + max[axis]));
        self.footing(region).holds(centre, MARGIN * f64::from(x.min(z)))
    }

    /// Finds a brick's footing afresh. All below it must have been laid.
    pub fn lay(&mut self, index: usize) {
        let footing = self.brick(index).map(|(_, brick)| self.footing(brick.region));
        if let (Some(brick), Some(footing)) = (&mut self.bricks[index], footing) {
            brick.footing = footing;
        }
    }

    /// The corners of a region seen from above, less the clearance.
    pub fn corners(&self, region: Region) -> [Point; 4] {
        let [min, max] = self.outline(region);
        [min, [max[0], min[1]], max, [min[0], max[1]]]
    }

    fn outline(&self, region: Region) -> [Point; 2] {
        [(region.min, 0.5), (region.max, -0.5)]
            .map(|([x, _, z], inward)| [x, z].map(|at| f64::from(at) + inward * self.clearance))
    }
}
