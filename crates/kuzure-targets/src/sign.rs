//! Flat artwork as rows of boxes.
//!
//! Each pixel is a piece where the budget allows that. Otherwise neighbours of one colour share a
//! longer brick, which buys about three times the pixels.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use kuzure_core::math::Vec3;
use kuzure_voxel::Region;

use crate::error::{Error, unusable};
use crate::picture::{Artwork, Color, Picture, difference};
use crate::piece::{Group, Piece, centred};

/// The longest brick, in cells.
const LONGEST: usize = 4;

/// Colours that differ by no more than this, as the noise of a JPEG does, may share a brick.
const SAME_COLOR: u32 = 400;

/// The gap between neighbours, in cells. Pieces need it to come in without scraping.
const CLEARANCE: f32 = 0.06;

/// The most cells of a wall's height for each of its thickness.
const SLENDERNESS: usize = 12;

/// How flat artwork is held up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// An upright rectangle that stands, with filler wherever there is no artwork.
    Wall,
    /// The artwork alone, upright, with no piece touching another. It does not stand.
    Hanging,
    /// The same in single cells, which can part and meet without leaving their columns.
    Columns,
    /// A rectangle on the floor, with filler. Its top edge is toward -z.
    Mosaic,
    /// The artwork alone, on the floor.
    Lying,
}

impl Layout {
    fn has_filler(self) -> bool {
        matches!(self, Self::Wall | Self::Mosaic)
    }

    fn longest(self) -> usize {
        if self == Self::Columns { 1 } else { LONGEST }
    }
}

/// A run of pixels in one row. Without a colour it is filler.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tile {
    length: usize,
    /// Scatters the order of tiles of one length, so that cutting some leaves no pattern.
    lot: u32,
    row: usize,
    column: usize,
    color: Option<Color>,
}

impl Tile {
    fn new(row: usize, column: usize, length: usize, color: Option<Color>) -> Self {
        let lot = ((row * 7919 + column) as u32).wrapping_mul(0x9e37_79b9);
        Self { length, lot, row, column, color }
    }
}

/// At most `budget` pieces that show the artwork as finely as they can, lowest first.
pub fn sign(artwork: &dyn Artwork, layout: Layout, budget: usize) -> Result<Vec<Piece>, Error> {
    let picture = framed(&finest(artwork, layout, budget)?, layout);
    let [_, rows] = picture.size();
    let filler = picture.filler();
    let thickness = if layout == Layout::Wall { rows.div_ceil(SLENDERNESS) as i32 } else { 1 };
    let piece = |tile: Tile| {
        let (x, row, length) = (tile.column as i32, tile.row as i32, tile.length as i32);
        let (region, gap) = match layout {
            Layout::Wall => (Region::new([x, -row, 0], [length, 1, thickness]), [1.0, 0.0, 1.0]),
            Layout::Hanging | Layout::Columns => {
                (Region::new([x, -row, 0], [length, 1, 1]), [1.0; 3])
            }
            Layout::Mosaic | Layout::Lying => (Region::new([x, 0, row], [length, 1, 1]), [1.0; 3]),
        };
        let group = if tile.color.is_some() { Group::Artwork } else { Group::Filler };
        Piece::filling(region, Vec3::from(gap) * CLEARANCE, tile.color.unwrap_or(filler), group)
    };
    let singles = tiles(&picture, layout, 1);
    let mut tiles = if singles.len() <= budget {
        singles
    } else {
        cut_up(tiles(&picture, layout, layout.longest()), budget)
    };
    tiles.sort_unstable_by_key(|tile| (Reverse(tile.row), tile.column));
    Ok(centred(tiles.into_iter().map(piece).collect()))
}

/// The fewest pieces with which [`sign`] shows the artwork at all, and with which it does so well.
pub fn budgets(artwork: &dyn Artwork, layout: Layout) -> Result<[usize; 2], Error> {
    let [least, ample, _] = artwork.details();
    Ok([
        count(artwork, layout, least, layout.longest())?,
        count(artwork, layout, ample, layout.longest())?,
    ])
}

fn count(
    artwork: &dyn Artwork,
    layout: Layout,
    detail: usize,
    longest: usize,
) -> Result<usize, Error> {
    Ok(tiles(&framed(&artwork.draw(detail)?, layout), layout, longest).len())
}

/// The artwork in single cells if that shows it well, and else in the detail that bricks allow.
fn finest(artwork: &dyn Artwork, layout: Layout, budget: usize) -> Result<Picture, Error> {
    let [least, ample, most] = artwork.details();
    let count = |detail, longest| count(artwork, layout, detail, longest);
    // The highest detail from `fits` to `most` that is within the budget. Steps double until one
    // is too far, so that nothing much larger than the result is ever drawn.
    let highest = |mut fits: usize, mut most: usize, longest| {
        while fits < most {
            let detail = (fits + most).div_ceil(2).min(2 * fits);
            if count(detail, longest)? <= budget { fits = detail } else { most = detail - 1 }
        }
        artwork.draw(fits)
    };
    let needed = count(least, layout.longest())?;
    if needed > budget {
        return Err(Error::TooFew { budget, least: needed });
    }
    let picture = if count(ample, 1)? <= budget {
        highest(ample, most, 1)?
    } else {
        highest(least, ample, layout.longest())?
    };
    if picture.size().contains(&0) {
        return Err(unusable("the lines of the artwork are too thin to show; thicken them"));
    }
    Ok(picture)
}

/// Gives a picture that needs filler a border of it, so that no stroke runs into the backdrop.
fn framed(picture: &Picture, layout: Layout) -> Picture {
    let [width, height] = picture.size();
    let border = usize::from(layout.has_filler() && picture.has_gaps());
    Picture::new([width + 2 * border, height + 2 * border], |x, y| {
        picture.get(x.checked_sub(border)?, y.checked_sub(border)?)
    })
}

fn tiles(picture: &Picture, layout: Layout, longest: usize) -> Vec<Tile> {
    let ([width, height], mut tiles) = (picture.size(), Vec::new());
    for row in 0..height {
        let mut column = 0;
        while column < width {
            let color = picture.get(column, row);
            let alike = |&x: &usize| match (color, picture.get(x, row)) {
                (Some(a), Some(b)) => difference(a, b) <= SAME_COLOR,
                (a, b) => a == b,
            };
            // Every other row starts with half a brick, which staggers the joints.
            let longest = if column == 0 && row % 2 == 1 { longest.div_ceil(2) } else { longest };
            let length = (column..width).take(longest).take_while(alike).count();
            if color.is_some() || layout.has_filler() {
                tiles.push(Tile::new(row, column, length, color));
            }
            column += length;
        }
    }
    tiles
}

/// Halves the longest tiles until there are `budget`, which must be fewer than their cells.
fn cut_up(tiles: Vec<Tile>, budget: usize) -> Vec<Tile> {
    let mut tiles = BinaryHeap::from(tiles);
    while tiles.len() < budget
        && let Some(Tile { length, row, column, color, .. }) = tiles.pop()
    {
        let half = length / 2;
        tiles.push(Tile::new(row, column, half, color));
        tiles.push(Tile::new(row, column + half, length - half, color));
    }
    tiles.into_vec()
}
