//! What each building task starts from, and what it pays for.

pub const AIR: i8 = 0;
pub const BLOCK: i8 = 1;
pub const TERRAIN: i8 = 2;

/// The layers of air under a roof that count as room.
const HEADROOM: usize = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Tower,
    Bridge,
    Shelter,
}

/// The cells of a site, with z counting fastest and x slowest.
#[derive(Clone, Copy)]
pub struct Size(pub [usize; 3]);

impl Size {
    pub fn volume(self) -> usize {
        self.0.iter().product()
    }

    pub fn index(self, [x, y, z]: [usize; 3]) -> usize {
        (x * self.0[1] + y) * self.0[2] + z
    }

    pub fn cell(self, index: usize) -> [usize; 3] {
        [index / self.0[2] / self.0[1], index / self.0[2] % self.0[1], index % self.0[2]]
    }

    /// The layer whose top is level with the banks of a bridge.
    fn deck(self) -> usize {
        (self.0[1] - 1) / 2
    }
}

impl Task {
    pub fn named(name: &str) -> Option<Self> {
        let all = [("tower", Self::Tower), ("bridge", Self::Bridge), ("shelter", Self::Shelter)];
        all.into_iter().find(|it| it.0 == name).map(|it| it.1)
    }

    /// A bridge spans a chasm with no bottom.
    pub fn has_ground(self) -> bool {
        self != Self::Bridge
    }

    pub fn is_terrain(self, size: Size, [x, y, _]: [usize; 3]) -> bool {
        self == Self::Bridge && (x == 0 || x + 1 == size.0[0]) && y <= size.deck()
    }

    pub fn score(self, size: Size, grid: &[i8]) -> usize {
        let [width, height, depth] = size.0;
        let is_solid = |cell| grid[size.index(cell)] != AIR;
        let columns = || (0..width).flat_map(|x| (0..depth).map(move |z| (x, z)));
        let top = |(x, z)| (0..height).rev().find(|&y| is_solid([x, y, z]));
        match self {
            Self::Tower => columns().filter_map(top).max().map_or(0, |y| y + 1),
            Self::Bridge => bridged(size, grid),
            Self::Shelter => {
                let room = |(x, z)| {
                    let roof = (0..height).find(|&y| is_solid([x, y, z]));
                    roof.map_or(0, |y| y.min(HEADROOM))
                };
                columns().map(room).sum()
            }
        }
    }
}

/// How much of the gap can be walked from the banks, on the deck with air above. A whole span counts twice.
fn bridged(size: Size, grid: &[i8]) -> usize {
    let ([width, _, depth], y) = (size.0, size.deck());
    let is_open =
        |x, z| grid[size.index([x, y, z])] != AIR && grid[size.index([x, y + 1, z])] == AIR;
    let reach = |bank: usize| {
        let (mut seen, mut furthest) = (vec![false; width * depth], 0);
        let mut ahead: Vec<_> = (0..depth).map(|z| (bank, z)).collect();
        while let Some((x, z)) = ahead.pop() {
            if x < width
                && z < depth
                && is_open(x, z)
                && !std::mem::replace(&mut seen[x * depth + z], true)
            {
                furthest = furthest.max(x.abs_diff(bank));
                ahead.extend([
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
