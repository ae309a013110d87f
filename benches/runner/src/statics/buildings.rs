//! The buildings that are solved, and the edits that are made to them.

use std::collections::BTreeSet;

use bench_harness::statics::Cell;

const FACES: [Cell; 6] = [[-1, 0, 0], [1, 0, 0], [0, -1, 0], [0, 1, 0], [0, 0, -1], [0, 0, 1]];

/// Every cell of a box, sorted.
pub fn solid([width, height, depth]: [i32; 3]) -> Vec<Cell> {
    let wall = move |x| (0..height).flat_map(move |y| (0..depth).map(move |z| [x, y, z]));
    (0..width).flat_map(wall).collect()
}

/// Four walls and a flat roof, one block thick.
pub fn shell(size @ [width, height, depth]: [i32; 3]) -> Vec<Cell> {
    let outer = |&[x, y, z]: &Cell| x % (width - 1) == 0 || z % (depth - 1) == 0 || y == height - 1;
    solid(size).into_iter().filter(outer).collect()
}

/// Twelve storeys of eight by eight rooms, with a door in every wall.
pub fn flats() -> Vec<Cell> {
    let door = |[x, y, z]: Cell| (x % 8 == 4 || z % 8 == 4) && (1..3).contains(&(y % 5));
    let built = |&cell @ [x, y, z]: &Cell| (x % 8 == 0 || z % 8 == 0 || y % 5 == 0) && !door(cell);
    solid([65, 61, 65]).into_iter().filter(built).collect()
}

/// Random series of edits that leave nothing floating. Half take a block away, a quarter fill such
/// a hole, and a quarter put a block against any face.
pub fn episodes(building: &[Cell], count: usize, edits: usize) -> Vec<Vec<Cell>> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut episode = || {
        let (mut cells, mut done) = (building.iter().copied().collect::<BTreeSet<_>>(), Vec::new());
        while done.len() < edits {
            let pool: Vec<_> = match done.len() % 4 {
                0 | 2 => cells.iter().copied().collect(),
                1 => building.iter().copied().filter(|cell| !cells.contains(cell)).collect(),
                _ => cells
                    .iter()
                    .flat_map(|&cell| around(cell))
                    .filter(|c| !cells.contains(c))
                    .collect(),
            };
            let cell = random.choice(pool).unwrap_or(building[0]);
            let edited = &cells ^ &BTreeSet::from([cell]);
            if all_held(&edited) {
                cells = edited;
                done.push(cell);
            }
        }
        done
    };
    (0..count).map(|_| episode()).collect()
}

fn around([x, y, z]: Cell) -> impl Iterator<Item = Cell> {
    FACES.into_iter().map(move |[i, j, k]| [x + i, y + j, z + k]).filter(|cell| cell[1] >= 0)
}

fn all_held(cells: &BTreeSet<Cell>) -> bool {
    let (mut reached, mut rest): (Vec<Cell>, BTreeSet<Cell>) = Default::default();
    rest.extend(cells.iter().filter(|cell| cell[1] > 0));
    reached.extend(cells.iter().filter(|cell| cell[1] == 0));
    while let Some(cell) = reached.pop() {
        reached.extend(around(cell).filter(|next| rest.remove(next)));
    }
    rest.is_empty()
}
