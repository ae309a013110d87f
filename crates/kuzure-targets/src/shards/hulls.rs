//! Gives the surfaces in each cell their hulls, and hands crumbs to their neighbours.

use std::f32::consts::TAU;

use kuzure_core::frames::Skin;
use kuzure_core::math::{Aabb, Vec3};

use super::Shard;
use super::polytope::{EPSILON, Plane, Polytope, span};
use crate::error::{Error, invalid};
use crate::tuning::{CRUMB_SIZE, HULL_CUTS, HULL_SLACK, MIN_SHARD_THICKNESS, SHARD_GAP};

/// The largest facets of a surface, whose planes may bound its hull.
const FACET_DIRECTIONS: usize = 8;

pub(super) struct HullFitter {
    /// The width of a typical cell.
    cell_size: f32,
    min_thickness: f32,
    /// The directions in which a hull may be trimmed, each with its opposite.
    directions: Vec<Vec3>,
    /// How many more shards than cells the budget allows.
    spare: usize,
    shards: Vec<Shard>,
    crumbs: Vec<Skin>,
}

impl HullFitter {
    /// With a `depth`, every shard is a prism of that length along z.
    pub fn new(cell_size: f32, depth: Option<f32>, spare: usize) -> Self {
        let around = |step: u8| libm::sincosf(f32::from(step) * TAU / 24.0);
        let lattice =
            (14..27).map(|at| Vec3::from([at / 9, at / 3 % 3, at % 3].map(|it| it as f32 - 1.0)));
        let directions = match depth {
            Some(_) => (0..12).map(around).map(|(y, x)| Vec3::new(x, y, 0.0)).collect(),
            None => lattice.map(Vec3::normalized).collect(),
        };
        let min_thickness = (MIN_SHARD_THICKNESS * cell_size).min(depth.unwrap_or(f32::MAX));
        Self { cell_size, min_thickness, directions, spare, shards: Vec::new(), crumbs: Vec::new() }
    }

    /// Adds the parts of the target that lie in a cell, and do not touch. Those whose hulls would
    /// overlap become one shard. `is_gapped` tells the faces that a hull keeps clear of.
    pub fn add(&mut self, cell: &Polytope, mut parts: Vec<Skin>, is_gapped: impl Fn(Vec3) -> bool) {
        let mut room = cell.clone();
        for Plane { normal, offset } in cell.faces.iter().map(|face| face.plane) {
            if is_gapped(normal) {
                room.clip(Plane { normal, offset: offset - 0.5 * SHARD_GAP * self.cell_size });
            }
        }
        let mut fitted: Vec<(Polytope, Skin)> = Vec::new();
        while let Some(mut skin) = parts.pop() {
            let hull = self.fit(room.clone(), &skin);
            let is_on_cut =
                cell.faces.iter().filter(|face| is_gapped(face.plane.normal)).any(|face| {
                    skin.vertices.iter().any(|it| face.plane.height(it.position) > -4.0 * EPSILON)
                });
            let is_chip = is_on_cut && skin.bounds().size().length() < CRUMB_SIZE * self.cell_size;
            let overlapped = fitted.iter().position(|(other, _)| !other.is_apart_from(&hull));
            let over_budget = (fitted.len() > self.spare).then_some(0);
            if is_chip || hull.thickness() < 0.5 * self.min_thickness {
                self.crumbs.push(skin);
            } else if let Some(other) = overlapped.or(over_budget) {
                skin.append(&fitted.swap_remove(other).1);
                parts.push(skin);
            } else {
                fitted.push((hull, skin));
            }
        }
        self.spare = self.spare.saturating_add(1) - fitted.len();
        let shard = |(hull, skin): (Polytope, Skin)| Shard { hull: hull.vertices(), skin };
        self.shards.extend(fitted.into_iter().map(shard));
    }

    /// Trims a cell to a surface: to its box, and then wherever the most is to spare.
    fn fit(&self, mut hull: Polytope, skin: &Skin) -> Polytope {
        let bounding_planes = |normal: Vec3| {
            let [min, max] = span(skin.vertices.iter().map(|vertex| vertex.position), normal);
            let padding = 0.5 * (self.min_thickness - (max - min)).max(0.0);
            [
                Plane { normal, offset: max + padding },
                Plane { normal: -normal, offset: padding - min },
            ]
        };
        for plane in (0..3).map(Vec3::unit).flat_map(bounding_planes) {
            hull.clip(plane);
        }
        let mut areas: Vec<(f32, Vec3)> = (skin.facets.iter())
            .map(|facet| skin.area_vector(facet))
            .filter(|area| area.length() > 0.0 && area.normalized().abs().max_element() < 0.9999)
            .map(|area| (area.length(), area.normalized()))
            .collect();
        areas.sort_by(|a, b| b.0.total_cmp(&a.0));
        let facets = areas.iter().take(FACET_DIRECTIONS).map(|&(_, normal)| normal);
        let planes: Vec<Plane> =
            facets.chain(self.directions.iter().copied()).flat_map(bounding_planes).collect();
        for _ in 0..HULL_CUTS {
            let vertices = hull.vertices();
            let slack =
                |plane: &Plane| span(vertices.iter().copied(), plane.normal)[1] - plane.offset;
            match planes.iter().map(|it| (slack(it), it)).max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((slack, &plane)) if slack > HULL_SLACK * self.cell_size => hull.clip(plane),
                _ => break,
            };
        }
        hull
    }

    /// The shards. A crumb is too small to be one, so it is drawn as part of the nearest.
    pub fn finish(mut self) -> Result<Vec<Shard>, Error> {
        if self.shards.is_empty() {
            return Err(invalid("the target is too thin to cut into shards; try more pieces"));
        }
        let bounds: Vec<Aabb> = self.shards.iter().map(Shard::bounds).collect();
        for crumb in &self.crumbs {
            let centre = crumb.bounds().centre();
            let to_box = |Aabb { min, max }: &Aabb| (centre - centre.max(*min).min(*max)).length();
            let mut nearest = (f32::MAX, 0);
            for (shard, bounds) in bounds.iter().enumerate() {
                if to_box(bounds) < nearest.0 {
                    let vertices = self.shards[shard].skin.vertices.iter();
                    let distance = vertices.map(|it| (it.position - centre).length());
                    let distance = distance.fold(f32::MAX, f32::min);
                    nearest = if distance < nearest.0 { (distance, shard) } else { nearest };
                }
            }
            self.shards[nearest.1].skin.append(crumb);
        }
        Ok(self.shards)
    }
}
