//! Cuts artwork along its outline, into prisms that are printed with it.

use std::sync::Arc;

use earcut::Earcut;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;
use kuzure_core::frames::{Facet, Paint, Skin, SkinVertex};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::random::Rng;

use super::hulls::HullFitter;
use super::polytope::{EPSILON, Plane, Polytope, edges};
use super::{Cutting, Shard, outline, voronoi};
use crate::artwork::Print;
use crate::error::{Error, invalid};
use crate::tuning::{SHARD_DEPTHS, STROKE_DEPTH};

/// The paints of a shard: its front and back, the artwork's own rim, and the faces that were cut.
const PRINT: u32 = 0;
const RIM: u32 = 1;
const CUT: u32 = 2;

type Contour = Vec<[f32; 2]>;

struct Extruder {
    depth: f32,
    /// The width and height of the whole print.
    extent: [f32; 2],
    paints: Arc<[Paint]>,
    earcut: Earcut<f32>,
}

/// Shards of upright artwork, which faces along z.
pub fn cut_artwork(
    print: &Print,
    cutting: &Cutting,
    progress: &dyn Progress,
) -> Result<Vec<Shard>, Error> {
    let pixel = 1.0 / print.size[0].max(print.size[1]) as f32;
    let extent = print.size.map(|side| side as f32 * pixel);
    let place = |point: Vec3| Vec3::new(point.x * pixel, extent[1] - point.y * pixel, 0.0);
    let mut loops = outline::trace(print);
    loops.iter_mut().flatten().for_each(|point| *point = place(*point));
    let sides = || loops.iter().flat_map(|points| edges(points));
    let area = 0.5 * sides().map(|(from, to)| from.cross(*to).z).sum::<f32>().abs();
    let perimeter: f32 = sides().map(|(&from, &to)| (to - from).length()).sum();
    if area == 0.0 {
        return Err(invalid("the artwork has no outline to cut along"));
    }
    let inked: Vec<u32> =
        (0..).zip(&print.pixels).filter(|(_, it)| it[3] > 127).map(|it| it.0).collect();
    let seeds = voronoi::seeds(cutting.seed_count(), &mut Rng::new(cutting.seed), |random| {
        let at = inked[(random.bits() % inked.len() as u64) as usize] as usize;
        let [x, y] =
            [at % print.size[0], at / print.size[0]].map(|it| it as f32 + random.fraction());
        place(Vec3::new(x, y, 0.0))
    });
    // Shards of a thin line are as long as the line is, divided among them.
    let count = seeds.len() as f32;
    let cell_size = (area / count)
        .sqrt()
        .max((0.5 * perimeter / count).min((extent[0] * extent[1] / count).sqrt()));
    let [thinnest, thickest] = SHARD_DEPTHS.map(|share| share * cell_size);
    let natural = (STROKE_DEPTH * 2.0 * area / perimeter).clamp(thinnest, thickest);
    let depth = cutting.depth.map_or(natural, |share| share * extent[1]);
    let rim = Paint { texture: Some(Arc::new(print.texture())), ..Paint::plain([255; 3]) };
    let cut = cutting.inside_color.map_or_else(|| rim.clone(), Paint::plain);
    let paints = [Paint { is_print: true, ..rim.clone() }, rim, cut].into();
    let mut extruder = Extruder { depth, extent, paints, earcut: Earcut::new() };

    let half = Vec3::new(extent[0], extent[1], 0.0) * 0.5;
    let bounds = Aabb::from_half_extents(half, half + Vec3::new(cell_size, cell_size, 0.5 * depth));
    let spare = cutting.budget.map_or(usize::MAX, |budget| budget - seeds.len());
    let mut fitter = HullFitter::new(cell_size, Some(depth), spare);
    let boxes: Vec<Aabb> = loops.iter().map(|it| Aabb::of_points(it.iter().copied())).collect();
    for (done, cell) in voronoi::cells(&seeds, bounds).enumerate() {
        report_progress(progress, "cutting", done, seeds.len())?;
        let Some(front) = cell.faces.iter().find(|face| face.plane.normal.z > 0.5) else {
            continue;
        };
        let around = Aabb::of_points(cell.corners());
        let near = loops.iter().zip(&boxes).filter(|(_, bounds)| bounds.overlaps(&around));
        let ink: Vec<Contour> =
            near.map(|(points, _)| cropped(points, around, 0.01 * cell_size)).collect();
        let parts =
            ink.overlay(&contour(&front.corners), OverlayRule::Intersect, FillRule::EvenOdd);
        let skins = parts.iter().map(|part| extruder.extrude(part, &cell));
        fitter.add(&cell, skins.collect(), |normal| normal.z == 0.0);
    }
    fitter.finish()
}

fn contour(points: &[Vec3]) -> Contour {
    points.iter().map(|point| [point.x, point.y]).collect()
}

/// A shorter loop that surrounds the same points of a box.
fn cropped(points: &[Vec3], Aabb { min, max }: Aabb, margin: f32) -> Contour {
    let sides = (0..2).map(Vec3::unit).flat_map(|axis| {
        [Plane::through(max + axis * margin, axis), Plane::through(min - axis * margin, -axis)]
    });
    contour(&sides.fold(points.to_vec(), |points, side| side.clip_points(&points)))
}

impl Extruder {
    /// The prism over an anticlockwise contour, less the clockwise ones that follow it.
    fn extrude(&mut self, contours: &[Contour], cell: &Polytope) -> Skin {
        let mut skin = Skin { paints: self.paints.clone(), ..Skin::default() };
        let (mut holes, mut triangles) = (vec![0], Vec::<u32>::new());
        contours.iter().for_each(|it| holes.push(holes[holes.len() - 1] + it.len() as u32));
        let points = || contours.iter().flatten().copied();
        self.earcut.earcut(points(), &holes[1..contours.len()], &mut triangles);
        let vertex = |[x, y]: [f32; 2], side: f32, normal: Vec3| SkinVertex {
            position: Vec3::new(x, y, 0.5 * side * self.depth),
            normal,
            uv: [x / self.extent[0], 1.0 - y / self.extent[1]],
            tint: [255; 3],
        };
        for side in [1.0, -1.0] {
            let first = skin.vertices.len() as u32;
            skin.vertices.extend(points().map(|it| vertex(it, side, Vec3::unit(2) * side)));
            for &[a, b, c] in triangles.as_chunks().0 {
                let mut facet = Facet { corners: [a, b, c].map(|it| it + first), paint: PRINT };
                if skin.area_vector(&facet).z * side < 0.0 {
                    facet.corners.reverse();
                }
                skin.facets.push(facet);
            }
        }
        for (&from, &to) in contours.iter().flat_map(|contour| edges(contour)) {
            let normal = Vec3::new(to[1] - from[1], from[0] - to[0], 0.0).normalized();
            let corners = [(from, -1.0), (to, -1.0), (to, 1.0), (from, 1.0)];
            let middle = Vec3::new(from[0] + to[0], from[1] + to[1], 0.0) * 0.5;
            let is_cut = cell.faces.iter().any(|face| face.plane.height(middle) > -4.0 * EPSILON);
            let corners = corners.map(|(point, side)| vertex(point, side, normal));
            skin.add_polygon(corners, if is_cut { CUT } else { RIM });
        }
        skin
    }
}
