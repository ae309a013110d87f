//! The terrain and the score of each building task.

use super::grid::{AIR, GridSize};

/// The most layers of air under a roof that a shelter's score counts.
const HEADROOM: usize = 2;

/// What an agent is to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    /// Scores the height of the highest block.
    Tower,
    /// Scores how much of the gap between two banks can be walked.
    Bridge,
    /// Scores the cells of air on the ground that have a roof.
    Shelter,
}

impl Task {
    /// Every task.
    pub const ALL: [Self; 3] = [Self::Tower, Self::Bridge, Self::Shelter];

    /// The name that users give.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tower => "tower",
            Self::Bridge => "bridge",
            Self::Shelter => "shelter",
        }
    }

    /// The size of a site, unless the user chooses one.
    pub fn default_size(self) -> GridSize {
        GridSize(match self {
            Self::Tower => [3, 12, 3],
            Self::Bridge => [14, 5, 1],
            Self::Shelter => [7, 3, 7],
        })
    }

    /// The smallest site with room to build in.
    pub fn min_size(self) -> GridSize {
        GridSize([if self == Self::Bridge { 3 } else { 1 }, 2, 1])
    }

    /// The steps in an episode, unless the user chooses.
    pub fn episode_steps(self) -> usize {
        match self {
            Self::Tower => 24,
            Self::Bridge => 32,
            Self::Shelter => 72,
        }
    }

    /// Whether there is ground at y = 0. A bridge spans a bottomless gap.
    pub(super) fn has_ground(self) -> bool {
        self != Self::Bridge
    }

    pub(super) fn is_terrain(self, size: GridSize, [x, y, _]: [usize; 3]) -> bool {
        self == Self::Bridge && (x == 0 || x + 1 == size.0[0]) && y <= deck_layer(size)
    }

    pub(super) fn score(self, size: GridSize, grid: &[i8]) -> usize {
        let [width, height, depth] = size.0;
        let is_solid = |cell| grid[size.index(cell)] != AIR;
        let columns = || (0..width).flat_map(|x| (0..depth).map(move |z| (x, z)));
        let top = |(x, z)| (0..height).rev().find(|&y| is_solid([x, y, z]));
        match self {
            Self::Tower => columns().filter_map(top).max().map_or(0, |y| y + 1),
            Self::Bridge => bridge_score(size, grid),
            Self::Shelter => {
                let sheltered = |(x, z)| {
                    let roof = (0..height).find(|&y| is_solid([x, y, z]));
                    roof.map_or(0, |y| y.min(HEADROOM))
                };
                columns().map(sheltered).sum()
            }
        }
    }
}

/// The layer whose top is level with the banks of a bridge.
fn deck_layer(size: GridSize) -> usize {
    (size.0[1] - 1) / 2
}

/// The length of the gap that can be walked from the banks, on deck blocks with air above them. A
/// complete span counts twice.
fn bridge_score(size: GridSize, grid: &[i8]) -> usize {
    let ([width, _, depth], y) = (size.0, deck_layer(size));
    let is_walkable =
        |x, z| grid[size.index([x, y, z])] != AIR && grid[size.index([x, y + 1, z])] == AIR;
    let reach = |bank: usize| {
        let (mut visited, mut furthest) = (vec![false; width * depth], 0);
        let mut stack: Vec<_> = (0..depth).map(|z| (bank, z)).collect();
        while let Some((x, z)) = stack.pop() {
            if x < width
                && z < depth
                && is_walkable(x, z)
                && !std::mem::replace(&mut visited[x * depth + z], true)
            {
                furthest = furthest.max(x.abs_diff(bank));
                stack.extend([
                    (x + 1, z),
                    (x.wrapping_sub(1), z),
                    (x, z + 1),
                    (x, z.wrapping_sub(1)),
                ]);
            }
        }
        furthest
    };
    match (reach(0), width - 2) {
        (near, gap) if near > gap => 2 * gap,
        (near, gap) => (near + reach(width - 1)).min(gap),
    }
}
