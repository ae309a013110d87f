//! A castle in voxels: curtain walls, round towers, a gatehouse and a keep. The gate faces +z.

use kuzure_voxel::{Block, BlockId, Cell, Grid, Region};

/// Voxels from the castle's centre to the centres of the corner towers, along x and z.
const CORNER: [i32; 2] = [20, 15];

const WALL_HEIGHT: i32 = 10;

/// A block, or `None` for air.
type Fill = Option<BlockId>;

struct Castle {
    grid: Grid,
    stone: Fill,
    plinth: Fill,
    trim: Fill,
    tile: Fill,
    slate: Fill,
    gold: Fill,
    window: Fill,
    oak: Fill,
}

pub(super) fn grid() -> Grid {
    let mut grid = Grid::default();
    let mut block = |color| grid.define(Block::colored(color));
    let mut castle = Castle {
        stone: block([222, 208, 180]),
        plinth: block([146, 140, 134]),
        trim: block([186, 160, 124]),
        tile: block([204, 78, 56]),
        slate: block([62, 108, 170]),
        gold: block([246, 196, 66]),
        window: block([44, 48, 66]),
        oak: block([112, 72, 44]),
        grid,
    };
    castle.curtain_walls();
    for (x, z) in [(-1, -1), (1, -1), (-1, 1), (1, 1)] {
        castle.tower([x * CORNER[0], z * CORNER[1]], 4, 18, castle.tile);
    }
    castle.gatehouse();
    castle.keep();
    castle.grid
}

/// The cells from one corner to another, both included.
fn inclusive_region(from: Cell, to: Cell) -> Region {
    Region::of(from).union(Region::of(to))
}

impl Castle {
    /// The colour of a wall that is `height` high, at `y`: a dark plinth, and a band at the top.
    fn wall_block(&self, y: i32, height: i32) -> Fill {
        match y {
            ..2 => self.plinth,
            _ if y >= height - 2 => self.trim,
            _ => self.stone,
        }
    }

    /// A block of masonry between two corners in plan, with merlons on its rim.
    fn battlement(&mut self, [x0, z0]: [i32; 2], [x1, z1]: [i32; 2], height: i32) {
        for [x, y, z] in inclusive_region([x0, 0, z0], [x1, height + 1, z1]).cells() {
            let (from_x, from_z) = ((x - x0).min(x1 - x), (z - z0).min(z1 - z));
            if y < height {
                self.grid.set([x, y, z], self.wall_block(y, height));
            } else if from_x.min(from_z) == 0 && from_x.max(from_z) % 4 < 2 {
                self.grid.set([x, y, z], self.stone);
            }
        }
    }

    fn curtain_walls(&mut self) {
        let [x, z] = CORNER;
        for side in [-1, 1] {
            self.battlement([-x, side * z - 1], [x, side * z + 1], WALL_HEIGHT);
            self.battlement([side * x - 1, -z], [side * x + 1, z], WALL_HEIGHT);
            self.grid
                .fill(inclusive_region([side * 11, 4, z + 1], [side * 13, 7, z + 1]), self.slate);
            self.grid.set([side * 12, 6, z + 1], self.gold);
        }
    }

    fn disc(&mut self, [x, y, z]: Cell, radius: i32, block: Fill) {
        for [dx, _, dz] in inclusive_region([-radius, 0, -radius], [radius, 0, radius]).cells() {
            if dx * dx + dz * dz <= radius * (radius + 1) {
                self.grid.set([x + dx, y, z + dz], block);
            }
        }
    }

    /// A round tower with slit windows, a pointed roof and a gold tip.
    fn tower(&mut self, [x, z]: [i32; 2], radius: i32, height: i32, roof: Fill) {
        for y in 0..height {
            self.disc([x, y, z], radius, self.wall_block(y, height));
        }
        for [dx, dz] in [[radius, 0], [-radius, 0], [0, radius], [0, -radius]] {
            self.grid.fill(Region::new([x + dx, height - 6, z + dz], [1, 2, 1]), self.window);
        }
        for up in 0..2 * radius {
            self.disc([x, height + up, z], radius - up / 2, roof);
        }
        self.grid.fill(Region::new([x, height + 2 * radius, z], [1, 2, 1]), self.gold);
    }

    fn gatehouse(&mut self) {
        let z = CORNER[1];
        self.battlement([-6, z - 2], [6, z + 3], 14);
        for (half_width, top) in [(2, 5), (1, 7)] {
            self.grid.fill(
                inclusive_region([-half_width, 0, z - 2], [half_width, top, z + 2]),
                self.oak,
            );
            self.grid
                .fill(inclusive_region([-half_width, 0, z + 3], [half_width, top, z + 3]), None);
        }
        self.grid.fill(inclusive_region([-1, 10, z + 3], [1, 11, z + 3]), self.tile);
        for x in [-4, 4] {
            self.grid.fill(inclusive_region([x, 8, z + 3], [x, 9, z + 3]), self.window);
        }
    }

    fn keep(&mut self) {
        let ([x0, z0], [x1, z1]) = ([-8, -9], [8, 3]);
        self.battlement([x0, z0], [x1, z1], 24);
        for y in [12, 18] {
            let slits = [-4, 0, 4].into_iter().flat_map(|along| {
                [[along, y, z0], [along, y, z1], [x0, y, along - 3], [x1, y, along - 3]]
            });
            slits.for_each(|slit| self.grid.fill(Region::new(slit, [1, 2, 1]), self.window));
        }
        for corner in [[x0, z0], [x1, z0], [x0, z1], [x1, z1]] {
            self.tower(corner, 2, 28, self.slate);
        }
        self.tower([0, -3], 4, 34, self.slate);
    }
}
