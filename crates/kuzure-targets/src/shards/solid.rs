//! Cuts a mesh into shards. Its surface is clipped to each cell, and the faces of the cell are
//! kept where the winding number says that they are inside.

use std::sync::Arc;

use kuzure_core::frames::{Paint, Skin, SkinVertex};
use kuzure_core::math::{Aabb, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::random::Rng;
use kuzure_core::union_find::UnionFind;

use super::hulls::HullFitter;
use super::polytope::{EPSILON, Face, Plane, Polytope, edges, mean};
use super::{Cutting, Shard, voronoi};
use crate::error::Error;
use crate::mesh::{Interior, mean_color};
use crate::tuning::{COURSE_HEIGHT, PLASTER_COLOR, TANGLE_WORK};

/// Polygons touch if they share a cube of a grid with so many across their cell.
const GRID: usize = 8;

/// Points of the mesh's box that are tried, to measure its volume.
const VOLUME_SAMPLES: usize = 256;

struct Polygon {
    corners: Vec<SkinVertex>,
    paint: u32,
}

struct Cutter<'a> {
    mesh: &'a Skin,
    interior: Interior,
    /// The mesh's paints, and then that of cut faces.
    paints: Arc<[Paint]>,
}

/// Shards of a mesh that is one unit across.
pub fn cut_mesh(
    mesh: &Skin,
    cutting: &Cutting,
    progress: &dyn Progress,
) -> Result<Vec<Shard>, Error> {
    let outside = mean_color(mesh);
    let paler = || [0, 1, 2].map(|it| outside[it].midpoint(PLASTER_COLOR[it]));
    let inside = Paint::plain(cutting.inside_color.unwrap_or_else(paler));
    let paints = mesh.paints.iter().cloned().chain([inside]).collect();
    let cutter = Cutter { mesh, interior: Interior::new(mesh), paints };
    let (seeds, cell_size) = cutter.seeds(cutting);
    let spare = cutting.budget.map_or(usize::MAX, |budget| budget - seeds.len());
    let mut fitter = HullFitter::new(cell_size, None, spare);
    let (tight, mut done) = (mesh.bounds(), 0);
    let bounds =
        Aabb::from_half_extents(tight.centre(), tight.size() * 0.5 + Vec3::splat(cell_size));
    let courses = if cutting.in_courses {
        courses(&seeds, tight, bounds, COURSE_HEIGHT * cell_size)
    } else {
        vec![(seeds.clone(), bounds)]
    };
    for cell in courses.iter().flat_map(|(seeds, bounds)| voronoi::cells(seeds, *bounds)) {
        report_progress(progress, "cutting", done, seeds.len())?;
        let allowed = TANGLE_WORK[0] + TANGLE_WORK[1] * done as u64;
        let polygons = cutter.polygons(&cell, allowed).ok_or_else(|| {
            Error::Invalid(
                "the mesh's faces cross each other too often to cut it; remesh it as a solid"
                    .into(),
            )
        })?;
        let parts = cutter.parts(&polygons);
        fitter.add(&cell, parts, |normal| !cutting.in_courses || normal.y == 0.0);
        done += 1;
    }
    fitter.finish()
}

/// Level slices of `bounds` that each have seeds, and those seeds, moved to one height.
fn courses(seeds: &[Vec3], mesh: Aabb, mut bounds: Aabb, height: f32) -> Vec<(Vec<Vec3>, Aabb)> {
    let count = (mesh.size().y / height).round().max(1.0);
    let top_of = |seed: &Vec3| {
        let course = ((seed.y - mesh.min.y) / mesh.size().y * count).ceil().max(1.0).min(count);
        mesh.min.y + mesh.size().y * course / count
    };
    let mut sorted = seeds.to_vec();
    sorted.sort_by(|a, b| a.y.total_cmp(&b.y));
    let (highest, ceiling) = (sorted.last().map(top_of), bounds.max.y);
    let course = |seeds: &[Vec3]| {
        let top = top_of(&seeds[0]);
        bounds.max.y = if Some(top) == highest { ceiling } else { top };
        let course = (seeds.iter().map(|&seed| Vec3 { y: top, ..seed }).collect(), bounds);
        bounds.min.y = top;
        course
    };
    sorted.chunk_by(|a, b| top_of(a) == top_of(b)).map(course).collect()
}

impl Cutter<'_> {
    /// Seeds inside the mesh and on it, and the width of a typical cell.
    fn seeds(&self, cutting: &Cutting) -> (Vec<Vec3>, f32) {
        let (mesh, bounds, mut random) = (self.mesh, self.mesh.bounds(), Rng::new(cutting.seed));
        let inner_point = |random: &mut Rng| {
            let shares = Vec3::from([(); 3].map(|()| random.fraction()));
            Some(bounds.min + bounds.size().component_mul(shares))
                .filter(|&it| self.interior.contains(it))
        };
        let mut area = 0.0;
        let mut add = |facet| {
            area += f64::from(mesh.area_vector(facet).length());
            area as f32
        };
        let areas: Vec<f32> = mesh.facets.iter().map(&mut add).collect();
        let (area, count) = (area as f32, cutting.seed_count());
        let inside = (0..VOLUME_SAMPLES).filter_map(|_| inner_point(&mut random)).count();
        let Vec3 { x, y, z } = bounds.size();
        let volume = x * y * z * inside as f32 / VOLUME_SAMPLES as f32;
        let as_sheet = (0.25 * area / count as f32).sqrt().min(libm::cbrtf(1.0 / count as f32));
        let cell_size = libm::cbrtf(volume / count as f32).max(as_sheet);
        let seeds = voronoi::seeds(count, &mut random, |random| {
            (0..3).find_map(|_| inner_point(random)).unwrap_or_else(|| {
                let wanted = random.fraction() * area;
                let facet = areas.partition_point(|&sum| sum < wanted).min(areas.len() - 1);
                let [a, b, c] = mesh.corners(&mesh.facets[facet]);
                a.lerp(&b.lerp(c, random.fraction()), random.fraction().sqrt()).position
            })
        });
        (seeds, cell_size)
    }

    /// The surface of what lies in a cell, unless it takes the interior past the work `allowed`.
    fn polygons(&self, cell: &Polytope, allowed: u64) -> Option<Vec<Polygon>> {
        let mut polygons = Vec::new();
        self.interior.for_each_facet_near(&Aabb::of_points(cell.corners()), |facet| {
            let facet = &self.mesh.facets[facet];
            let mut corners = self.mesh.corners(facet).map(|&corner| corner).to_vec();
            for Face { plane, .. } in &cell.faces {
                let heights = || corners.iter().map(|corner| plane.height(corner.position));
                // A facet in the plane belongs to the cell that is behind it.
                let is_behind = || self.mesh.area_vector(facet).dot(plane.normal) > 0.0;
                if heights().all(|it| it >= 0.0) && !(heights().all(|it| it == 0.0) && is_behind())
                {
                    return;
                } else if heights().any(|it| it > 0.0) {
                    corners = plane.clip(&corners, |corner| corner.position, SkinVertex::lerp);
                }
            }
            polygons.push(Polygon { corners, paint: facet.paint });
        });
        let outer = polygons.len();
        for face in &cell.faces {
            let sides = polygons[..outer].iter().flat_map(|polygon| edges(&polygon.corners));
            let is_on_face = |end: &Vec3| face.plane.height(*end) > -2.0 * EPSILON;
            let cuts = sides.map(|(from, to)| [from.position, to.position]);
            let cuts = cuts.filter(|ends| ends.iter().all(is_on_face)).collect();
            self.add_caps(face, cuts, allowed, &mut polygons)?;
        }
        Some(polygons)
    }

    /// Splits a face along the lines where the surface crosses it, and keeps what is inside.
    fn add_caps(
        &self,
        face: &Face,
        cuts: Vec<[Vec3; 2]>,
        allowed: u64,
        polygons: &mut Vec<Polygon>,
    ) -> Option<()> {
        let (normal, paint) = (face.plane.normal, self.paints.len() as u32 - 1);
        let mut waiting = vec![(face.corners.clone(), cuts)];
        while let Some((region, mut cuts)) = waiting.pop() {
            cuts.retain(|[from, to]| (*to - *from).length() > 10.0 * EPSILON);
            if self.interior.work.get() > allowed {
                return None;
            } else if region.len() < 3 {
                continue;
            } else if cuts.is_empty() {
                // Just beyond the face, so that none is added where the surface lies in it.
                if self.interior.holds(mean(&region) + normal * (4.0 * EPSILON), &region) {
                    let corner =
                        |&position| SkinVertex { position, normal, uv: [0.0; 2], tint: [255; 3] };
                    polygons.push(Polygon { corners: region.iter().map(corner).collect(), paint });
                }
                continue;
            }
            let [from, to] = cuts.swap_remove(cuts.len() / 2);
            let line = Plane::through(from, (to - from).cross(normal).normalized());
            for side in [line, line.flipped()] {
                let within =
                    cuts.iter().filter(|cut| cut.iter().any(|&end| side.height(end) < 0.0));
                let clipped = within.map(|&cut| {
                    let [start, end] = cut.map(|end| side.height(end));
                    let crossing = || cut[0] + (cut[1] - cut[0]) * (start / (start - end));
                    cut.map(|end| if side.height(end) > 0.0 { crossing() } else { end })
                });
                waiting.push((side.clip_points(&region), clipped.collect()));
            }
        }
        Some(())
    }

    /// The polygons, in groups that do not touch.
    fn parts(&self, polygons: &[Polygon]) -> Vec<Skin> {
        let bounds =
            |polygon: &Polygon| Aabb::of_points(polygon.corners.iter().map(|it| it.position));
        let all = polygons.iter().map(bounds).fold(Aabb::EMPTY, Aabb::union);
        let cube_of = |point: Vec3| {
            let shares = (point - all.min) * (GRID as f32 / all.size().max_element());
            shares.to_array().map(|along| (along as usize).min(GRID - 1))
        };
        let (mut groups, mut owners) =
            (UnionFind::new(polygons.len()), [[[None; GRID]; GRID]; GRID]);
        for (index, Aabb { min, max }) in polygons.iter().map(bounds).enumerate() {
            let (low, high) = (cube_of(min), cube_of(max));
            let rows = owners[low[0]..=high[0]].iter_mut().flat_map(|it| &mut it[low[1]..=high[1]]);
            for owner in rows.flat_map(|row| &mut row[low[2]..=high[2]]) {
                groups.union(*owner.get_or_insert(index), index);
            }
        }
        let mut parts = std::collections::BTreeMap::new();
        for (index, polygon) in polygons.iter().enumerate() {
            let empty = || Skin { paints: self.paints.clone(), ..Skin::default() };
            let part = parts.entry(groups.find(index)).or_insert_with(empty);
            part.add_polygon(polygon.corners.iter().copied(), polygon.paint);
        }
        parts.into_values().filter(|part| !part.facets.is_empty()).collect()
    }
}
