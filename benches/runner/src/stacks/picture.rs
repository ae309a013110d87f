//! The final poses from the side, as SVG: a row for each engine and a column for each stack.

use bench_harness::{Body, Pose};
use glam::{DVec2, dvec2};

use super::{Attempt, verb, verdict};
use crate::measure::{self, Solid};
use crate::scenes::stacks::Stack;

// Lengths in px.
const LEFT: f64 = 84.0;
const TOP: f64 = 56.0;
const CELL: DVec2 = dvec2(104.0, 124.0);
const PITCH: DVec2 = dvec2(CELL.x + 8.0, CELL.y + 26.0);
const FOOT: f64 = 20.0;
/// The key fits in this width.
const MIN_WIDTH: f64 = 800.0;

/// The bodies from which a stack is drawn as the pixels that it covers, to keep the file small.
const MIN_RASTER_BODIES: usize = 500;

// Mid-tones on no background, which read on white and on black alike. Blue against orange also
// survives the common kinds of colour blindness.
const GREY: &str = "#7a828c";
const RIGHT: &str = "#2f81d8";
const WRONG: &str = "#d9622b";

pub fn draw(stacks: &[Stack], attempts: &[Attempt]) -> String {
    let width = (LEFT + PITCH.x * stacks.len() as f64).max(MIN_WIDTH);
    let height = TOP + PITCH.y * attempts.len() as f64 + FOOT;
    let mut svg = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" text-anchor="middle" fill="{GREY}" stroke-linejoin="round">"#
        ),
        "<title>The same stacks in each engine, seen from the side</title>".to_owned(),
    ];
    for (row, attempt) in attempts.iter().enumerate() {
        let y = TOP + PITCH.y * row as f64 + CELL.y / 2.0;
        svg.push(text(LEFT / 2.0, y, r#" font-weight="bold""#, &attempt.engine));
    }
    for (index, stack) in stacks.iter().enumerate() {
        svg.extend(column(index, stack, attempts));
    }
    let key = "Grey: the start. Blue: an end that statics allows. Orange: one that it rules out. \
        Figures: the largest move of any body.";
    svg.push(text(width / 2.0, height - 6.0, "", key));
    svg.join("\n") + "\n</svg>\n"
}

fn column(index: usize, stack: &Stack, attempts: &[Attempt]) -> Vec<String> {
    let left = LEFT + PITCH.x * index as f64;
    let middle = left + CELL.x / 2.0;
    let bodies = &stack.scene.bodies;
    let view = View::around(bodies);
    let start = view.path(bodies, &bodies.iter().map(Body::pose).collect::<Vec<_>>());
    let mut svg = vec![
        text(middle, 14.0, r#" font-weight="bold""#, stack.title[0]),
        text(middle, 29.0, "", stack.title[1]),
        text(middle, 44.0, r#" font-style="italic""#, &format!("statics: {}", verb(stack.stands))),
        format!(r#"<defs><path id="start{index}" d="{start}" opacity=".3"/></defs>"#),
    ];
    for (row, attempt) in attempts.iter().enumerate() {
        let top = TOP + PITCH.y * row as f64;
        let poses = &attempt.ends[index].poses;
        let colour =
            if measure::stands(&stack.scene, poses) == stack.stands { RIGHT } else { WRONG };
        let (end, [width, height]) = (view.path(bodies, poses), CELL.to_array());
        svg.extend([
            // A nested picture clips the debris to its cell.
            format!(r#"<svg x="{left}" y="{top}" width="{width}" height="{height}">"#),
            format!(r##"<use href="#start{index}"/>"##),
            format!(r#"<path d="{end}" fill="{colour}" fill-opacity=".45" stroke="{colour}" stroke-width=".7"/>"#),
            "</svg>".to_owned(),
            format!(r#"<path d="M{left} {}h{width}" stroke="{GREY}"/>"#, top + height + 0.5),
            text(middle, top + height + 15.0, &format!(r#" fill="{colour}""#), &verdict(stack, poses)),
        ]);
    }
    svg
}

fn text(x: f64, y: f64, attributes: &str, words: &str) -> String {
    format!(r#"<text x="{x}" y="{y}"{attributes}>{words}</text>"#)
}

/// Maps metres to the pixels of a cell, at one scale for both axes and all engines.
struct View {
    centre: f64,
    scale: f64,
}

impl View {
    /// Fits the stack as it starts, with room at the sides for what falls.
    fn around(bodies: &[Body]) -> Self {
        let bounds = bodies.iter().flat_map(|body| Solid::new(&body.shape, &body.pose()).bounds());
        let (low, high) = bounds.fold((DVec2::MAX, DVec2::MIN), |(low, high), corner| {
            (low.min(corner.truncate()), high.max(corner.truncate()))
        });
        let scale = (0.7 * CELL.x / (high.x - low.x)).min(0.97 * CELL.y / high.y);
        Self { centre: (low.x + high.x) / 2.0, scale }
    }

    /// The outlines of the boxes that show in the cell, as path data.
    fn path(&self, bodies: &[Body], poses: &[Pose]) -> String {
        let to_pixels = |point: DVec2| {
            dvec2(CELL.x / 2.0, CELL.y) + dvec2(point.x - self.centre, -point.y) * self.scale
        };
        if bodies.len() >= MIN_RASTER_BODIES {
            let outlines = bodies.iter().zip(poses).map(|(body, pose)| outline(body, pose));
            return raster(outlines.map(|corners| corners.map(to_pixels)));
        }
        let mut data = String::new();
        for (body, pose) in bodies.iter().zip(poses) {
            let corners = outline(body, pose).map(to_pixels);
            if corners.iter().any(|corner| *corner == corner.clamp(DVec2::ZERO, CELL)) {
                let tenths = |x: f64| (x * 10.0).round() / 10.0;
                let mut points =
                    corners.map(|it| format!("{} {}", tenths(it.x), tenths(it.y))).to_vec();
                points.dedup();
                data += &format!("M{}z", points.join(" "));
            }
        }
        data
    }
}

/// The pixels of a cell that the bounds of some outlines cover, as a rectangle for each run of a row.
fn raster(outlines: impl Iterator<Item = [DVec2; 6]>) -> String {
    let mut rows = [[false; CELL.x as usize]; CELL.y as usize];
    for corners in outlines {
        let low = corners.into_iter().fold(DVec2::MAX, DVec2::min).floor();
        let high = corners.into_iter().fold(DVec2::MIN, DVec2::max).ceil();
        let [low, high] = [low, high].map(|it| it.clamp(DVec2::ZERO, CELL).as_usizevec2());
        rows[low.y..high.y].iter_mut().for_each(|row| row[low.x..high.x].fill(true));
    }
    let mut data = String::new();
    for (y, row) in rows.iter().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(bool::eq) {
            if run[0] {
                data += &format!("M{x} {y}h{0}v1h-{0}z", run.len());
            }
            x += run.len();
        }
    }
    data
}

/// A box casts a hexagon: its three edges in order of slope, and then the same three backward.
fn outline(body: &Body, pose: &Pose) -> [DVec2; 6] {
    let upward = |edge: DVec2| if (edge.y, edge.x) < (0.0, 0.0) { -edge } else { edge };
    let mut edges = Solid::new(&body.shape, pose).half_edges().map(|edge| upward(edge.truncate()));
    let slope = |edge: &DVec2| edge.y.abs().atan2(edge.x);
    edges.sort_by(|a, b| slope(a).total_cmp(&slope(b)));
    let [a, b, c] = edges;
    let centre = dvec2(pose.position[0].into(), pose.position[1].into());
    [-a - b - c, a - b - c, a + b - c, a + b + c, b + c - a, c - a - b]
        .map(|corner| centre + corner)
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn a_cube_seen_along_its_diagonal_covers_root_three() {
        let rotation = Quat::from_rotation_arc(Vec3::ONE.normalize(), Vec3::Z).into();
        let body = Body { rotation, ..Body::cuboid([0.5; 3], [0.0; 3]) };
        let corners = outline(&body, &body.pose());
        let area: f64 = (0..6).map(|i| corners[i].perp_dot(corners[(i + 1) % 6]) / 2.0).sum();
        assert!((area - 3f64.sqrt()).abs() < 1e-5);
    }
}
