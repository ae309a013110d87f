//! A bridge between two banks, which a heavy walker must be able to cross.

use kuzure_voxel::{Cell, Region};

use super::blocks::{Blocks, beside};
use super::site::{Appraisal, Design, Draw, Goal, LoadCase};
use crate::learning::grid::{AIR, BLOCK, GridSize, TERRAIN};
use crate::tuning::construction::PROGRESS_SHARE;

/// The widest bank, and the furthest that a ledge at its foot projects, in cells.
const MAX_BANK: i32 = 3;
const MAX_LEDGE: i32 = 3;

pub(super) struct Bridge {
    size: [i32; 3],
    /// The cells between the banks that are level with their tops.
    gap: Region,
    /// In newtons.
    walker: f64,
}

/// Where the walker can go.
enum Walk {
    /// Over these cells, from bank to bank.
    Across(Vec<Cell>),
    /// From each bank as far as this cell.
    Until([Option<Cell>; 2]),
}

impl Bridge {
    /// The pairs of widths of the banks.
    pub const GOALS: u32 = (MAX_BANK * MAX_BANK) as u32;

    pub fn site(size: GridSize, draw: Draw, walker: f64) -> (Blocks, Self) {
        let [width, height, depth] = size.0.map(|side| side as i32);
        let (start, end) = (1 + draw.goal / MAX_BANK, width - 1 - draw.goal % MAX_BANK);
        let deck = height - 2;
        let [near, far] =
            [0, 1].map(|bank| draw.choose(bank, MAX_LEDGE + 1).min((end - start) / 3));
        let terrain = Blocks::new(size, |[x, y, _]| {
            let open = if y == 0 { start + near..end - far } else { start..end };
            if y <= deck && !open.contains(&x) { TERRAIN } else { AIR }
        });
        let gap = Region { min: [start, deck, 0], max: [end, deck + 1, depth] };
        (terrain, Self { size: [width, height, depth], gap, walker })
    }

    /// The walker treads the tops of columns, no lower than the banks, and steps up or down by one.
    fn walk(&self, blocks: &Blocks) -> Walk {
        let tread = |[x, _, z]: Cell| blocks.top(x, z).filter(|top| top[1] >= self.gap.min[1]);
        let steps = |from: Cell| {
            let next = beside(from).into_iter().filter_map(tread);
            next.filter(move |to| to[1].abs_diff(from[1]) <= 1)
        };
        let from_edge =
            |x| blocks.search((0..self.size[2]).filter_map(|z| tread([x, 0, z])), steps);
        let (last, near) = (self.size[0] - 1, from_edge(0));
        if let Some(arrival) = near.iter().position(|&([x, ..], _)| x == last) {
            let back = |&at: &usize| Some(near[at].1).filter(|&previous| previous != at);
            let path = std::iter::successors(Some(arrival), back);
            return Walk::Across(path.map(|at| near[at].0).collect());
        }
        let near = near.into_iter().map(|(cell, _)| cell).max_by_key(|cell| cell[0]);
        let far = from_edge(last).into_iter().map(|(cell, _)| cell).min_by_key(|cell| cell[0]);
        Walk::Until([near, far])
    }

    /// Two cantilevers that meet. Each further layer, at these heights over the deck, is `setback`
    /// shorter than the last.
    fn haunched(&self, layers: &[i32], setback: i32) -> Design {
        let ([start, deck, _], end, z) = (self.gap.min, self.gap.max[0], self.size[2] / 2);
        let near = (end - start + 1) / 2;
        let mut design = Vec::new();
        for (bank, direction, length) in [(start, 1, near), (end - 1, -1, end - start - near)] {
            for along in 0..length {
                let haunch =
                    (1..).zip(layers).filter(|(count, _)| along < length - count * setback);
                let heights = haunch.map(|(_, &height)| height).chain([0]);
                design.extend(heights.map(|height| [bank + direction * along, deck + height, z]));
            }
        }
        design
    }
}

impl Goal for Bridge {
    fn outline(&self) -> Vec<Region> {
        vec![self.gap]
    }

    fn exposure(&self) -> Region {
        self.gap.slab(1, self.gap.max[1])
    }

    fn appraise(&self, blocks: &Blocks) -> Appraisal {
        let Walk::Until([near, far]) = self.walk(blocks) else {
            return Appraisal { share: 1.0, is_met: true };
        };
        let (start, end) = (self.gap.min[0], self.gap.max[0]);
        let near = near.map_or(0, |[x, ..]| (x + 1 - start).max(0));
        let far = far.map_or(0, |[x, ..]| (end - x).max(0));
        let progress = f64::from(near + far) / f64::from(end - start);
        Appraisal { share: PROGRESS_SHARE * progress.min(1.0), is_met: false }
    }

    /// A walker waits at the end of each side. Once they meet, one crosses a cell at a time.
    fn load_cases(&self, blocks: &Blocks) -> Vec<LoadCase> {
        let load = |cell| (blocks.get(cell) == BLOCK).then_some((cell, [0.0, -self.walker, 0.0]));
        match self.walk(blocks) {
            Walk::Across(path) => path.into_iter().filter_map(load).map(|it| vec![it]).collect(),
            Walk::Until(ends) => vec![ends.into_iter().flatten().filter_map(load).collect()],
        }
    }

    fn designs(&self) -> Vec<Vec<Design>> {
        let under: Vec<_> = (1..=self.gap.min[1]).map(|layer| -layer).collect();
        let family = |layers: &[i32]| {
            let setbacks = (0..=self.gap.size()[0] / 2).rev();
            setbacks.map(|setback| self.haunched(layers, setback)).collect()
        };
        vec![family(&under), family(&[1, -1])]
    }
}
