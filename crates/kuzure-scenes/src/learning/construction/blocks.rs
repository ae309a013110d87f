//! The blocks of a site, by cell.

use kuzure_voxel::{Cell, Region};

use crate::learning::grid::{AIR, BLOCK, GridSize, c_order};

/// A dense grid of [`AIR`], [`BLOCK`] and terrain. All around it is air.
#[derive(Clone, Debug)]
pub(super) struct Blocks {
    pub size: [i32; 3],
    /// In C order.
    pub contents: Vec<i8>,
}

impl Blocks {
    pub fn new(size: GridSize, content: impl FnMut(Cell) -> i8) -> Self {
        let size = size.0.map(|side| side as i32);
        Self { size, contents: c_order(Region::new([0; 3], size)).map(content).collect() }
    }

    pub fn index(&self, [x, y, z]: Cell) -> Option<usize> {
        let [width, height, depth] = self.size;
        let is_inside = 0 <= x && x < width && 0 <= y && y < height && 0 <= z && z < depth;
        is_inside.then(|| ((x * height + y) * depth + z) as usize)
    }

    pub fn cell(&self, index: usize) -> Cell {
        let ([_, height, depth], index) = (self.size, index as i32);
        [index / depth / height, index / depth % height, index % depth]
    }

    pub fn get(&self, cell: Cell) -> i8 {
        self.index(cell).map_or(AIR, |index| self.contents[index])
    }

    pub fn is_solid(&self, cell: Cell) -> bool {
        self.get(cell) != AIR
    }

    pub fn clear(&mut self, cells: &[Cell]) {
        for &cell in cells {
            let index = self.index(cell).expect("blocks are inside the grid");
            self.contents[index] = AIR;
        }
    }

    /// The index and the cell of each of the agent's blocks.
    pub fn placed(&self) -> impl Iterator<Item = (usize, Cell)> {
        let placed = self.contents.iter().enumerate().filter(|&(_, &content)| content == BLOCK);
        placed.map(|(index, _)| (index, self.cell(index)))
    }

    /// The highest solid cell of a column.
    pub fn top(&self, x: i32, z: i32) -> Option<Cell> {
        (0..self.size[1]).rev().map(|y| [x, y, z]).find(|&cell| self.is_solid(cell))
    }

    /// Searches breadth first. Returns each cell that is reached, with the position in that list of
    /// the cell that led to it. A start has its own position.
    pub fn search<Steps: IntoIterator<Item = Cell>>(
        &self,
        starts: impl IntoIterator<Item = Cell>,
        steps: impl Fn(Cell) -> Steps,
    ) -> Vec<(Cell, usize)> {
        let mut seen = vec![false; self.contents.len()];
        let mut is_new = |&cell: &Cell| {
            self.index(cell).is_some_and(|index| !std::mem::replace(&mut seen[index], true))
        };
        let mut reached: Vec<_> = starts.into_iter().filter(&mut is_new).zip(0..).collect();
        let mut next = 0;
        while let Some(&(cell, _)) = reached.get(next) {
            reached.extend(steps(cell).into_iter().filter(&mut is_new).map(|cell| (cell, next)));
            next += 1;
        }
        reached
    }
}

/// The four cells beside a cell.
pub(super) fn beside([x, y, z]: Cell) -> [Cell; 4] {
    [[x + 1, y, z], [x - 1, y, z], [x, y, z + 1], [x, y, z - 1]]
}
