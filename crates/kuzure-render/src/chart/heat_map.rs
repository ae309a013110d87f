//! A building coloured by each voxel's utilisation, with a verdict and a legend.

use std::io::Write;

use kuzure_core::executor::Executor;
use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, StreamHeader, Surface};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::{BodyKind, Shape};

use super::annotation::{TEXT_COLOR, composite, draw_callout};
use super::{Align, BACKGROUND, Canvas, SlicePlane};
use crate::camera::Camera;
use crate::error::Error;
use crate::formats::markup::{escape, fill};
use crate::formats::{html, png};
use crate::job::Output;
use crate::options::Options;
use crate::sequence::FrameSequence;
use crate::shot::Shot;

/// Utilisations from 0.1% to 100%. Buildings that stand peak near a third and most of their blocks
/// are far below that, so the scale is logarithmic.
const RAMP: [[u8; 3]; 7] = [
    [48, 72, 150],
    [52, 118, 186],
    [66, 164, 190],
    [120, 198, 160],
    [214, 222, 112],
    [250, 192, 70],
    [242, 124, 44],
];
const TICKS: [&str; 4] = ["0.1%", "1%", "10%", "100%"];
/// The steps of colour along the ramp.
const SHADES: usize = 48;
const OVERLOADED: [u8; 3] = [206, 22, 44];
const FLOATING: [u8; 3] = [196, 92, 214];
const FALLING: [u8; 3] = [206, 170, 226];
const ADDED: [u8; 3] = [255, 64, 176];
const REPLACED: [u8; 3] = [112, 48, 200];
const FIXED: [u8; 3] = [150, 150, 154];
const STANDS: [u8; 3] = [22, 122, 78];
/// The heights of the header and the footer, in canvas units.
const BAR_HEIGHTS: [f32; 2] = [44.0, 36.0];
/// With more voxels than this, single ones are too small to see, and rows of one colour are merged.
const MAX_UNMERGED_VOXELS: usize = 40_000;

/// The azimuth and elevation, in radians, of the camera that faces a slice across each axis.
const SLICE_VIEWS: [[f32; 2]; 3] = [[1.15, 0.3], [0.5, 0.95], [0.42, 0.3]];

/// What a voxel is coloured by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heat {
    /// Its highest stress, as a fraction of its strength.
    Utilisation(f32),
    /// It has no path to the ground.
    Floating,
    /// It is not overloaded itself, but would come down.
    Falling,
    /// A repair put it in an empty cell.
    Added,
    /// A repair put it in another block's place.
    Replaced,
    /// It is part of the ground, or nothing is known of it.
    Fixed,
}

/// A picture of a building's stresses.
#[derive(Clone, Debug)]
pub struct HeatMap {
    /// The cells that can be seen.
    pub voxels: Vec<([i32; 3], Heat)>,
    /// The layer that stands on the floor, unless some cells are lower.
    pub ground: i32,
    /// Whether the verdict is good.
    pub stands: bool,
    /// The verdict in a few words.
    pub verdict: String,
    /// The reason for the verdict, in one line.
    pub reason: String,
    /// The plane beyond which the building is cut away.
    pub slice: Option<SlicePlane>,
    /// The weakest cell, which gets a callout.
    pub weakest: Option<[i32; 3]>,
    /// The other cells with its z, which a page shows when it is cut there.
    pub section: Vec<([i32; 3], Heat)>,
}

fn ramp_color(step: usize) -> [u8; 3] {
    let position = step as f32 / (SHADES - 1) as f32 * (RAMP.len() - 1) as f32;
    let low = (position as usize).min(RAMP.len() - 2);
    let mix = |a: u8, b: u8| f32::from(a) + (f32::from(b) - f32::from(a)) * (position - low as f32);
    [0, 1, 2].map(|at| mix(RAMP[low][at], RAMP[low + 1][at]).round() as u8)
}

impl Heat {
    fn color(self) -> [u8; 3] {
        match self {
            Self::Utilisation(utilisation) if utilisation > 1.0 => OVERLOADED,
            Self::Utilisation(utilisation) => {
                let position = 1.0 + libm::log10f(utilisation) / (TICKS.len() - 1) as f32;
                ramp_color(((position * SHADES as f32) as usize).min(SHADES - 1))
            }
            Self::Floating => FLOATING,
            Self::Falling => FALLING,
            Self::Added => ADDED,
            Self::Replaced => REPLACED,
            Self::Fixed => FIXED,
        }
    }
}

impl HeatMap {
    /// Whether a solid cell is left by the slice and has an exposed face.
    pub fn is_visible(
        cell: [i32; 3],
        slice: Option<SlicePlane>,
        is_solid: impl Fn([i32; 3]) -> bool,
    ) -> bool {
        let is_exposed = |face: usize| {
            let mut neighbor = cell;
            neighbor[face / 2] += if face.is_multiple_of(2) { -1 } else { 1 };
            !is_kept(neighbor, slice) || !is_solid(neighbor)
        };
        is_kept(cell, slice) && (0..6).any(is_exposed)
    }

    /// Writes a still to each PNG output, and an interactive page to each HTML output.
    pub(crate) fn render(
        &self,
        options: &Options,
        outputs: Vec<Output>,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        options.check()?;
        let (recording, bounds) = self.record()?;
        let mut canvas = Canvas::new(options.size, None);
        let pixels =
            |units: f32| (units * options.size[1] as f32 / canvas.size()[1]).round() as u32;
        let [top, bottom] = BAR_HEIGHTS.map(pixels);
        let size = [options.size[0], options.size[1].saturating_sub(top + bottom).max(1)];
        let camera = match self.slice.map(|slice| SLICE_VIEWS[slice.axis]) {
            Some([azimuth, elevation]) if options.camera == Camera::default() => {
                Camera::orbit(azimuth, elevation, 1.0)?
            }
            _ => options.camera,
        };
        let held = Options { size, hold: bounds, camera, ..options.clone() };
        // A camera that is zoomed in cannot hold everything.
        let free = Options { hold: None, ..held.clone() };
        let shot = Shot::new(&recording, &held).or_else(|_| Shot::new(&recording, &free))?;
        self.annotate(&mut canvas, &shot);
        let annotations = canvas.into_image();
        for output in outputs {
            report_progress(progress, "drawing", 0, 1)?;
            match output {
                Output::Png(out) => {
                    let mut sequence = FrameSequence::new(&shot, executor);
                    let image = composite(&annotations, sequence.still(), (top * size[0]) as usize);
                    png::write_image(out, options, &image)?;
                }
                Output::Html(out) => self.write_page(out, &shot, progress)?,
                _ => return Err(Error::Invalid("a heat map is a .png or an .html file".into())),
            }
        }
        Ok(())
    }

    /// The cell that is put at the origin.
    fn origin(&self) -> [i32; 3] {
        let lowest = |axis: usize| self.voxels.iter().map(|voxel| voxel.0[axis]).min().unwrap_or(0);
        [lowest(0), lowest(1).min(self.ground), lowest(2)]
    }

    /// One box for each voxel or row, and the box around them all.
    fn record(&self) -> Result<(Recording, Option<Aabb>), Error> {
        let (mut recording, mut bounds, origin) =
            (Recording::default(), Aabb::EMPTY, self.origin());
        recording.begin(&StreamHeader {
            ground: Some(Surface::default()),
            ..recording.header().clone()
        })?;
        let mut voxels: Vec<_> =
            self.voxels.iter().map(|&(cell, heat)| (cell, heat.color())).collect();
        voxels.sort_unstable();
        let merged = voxels.len() > MAX_UNMERGED_VOXELS;
        for row in
            voxels.chunk_by(|&([x, y, z], color), &next| merged && next == ([x, y, z + 1], color))
        {
            let half = Vec3::new(0.5, 0.5, 0.5 * row.len() as f32);
            let position = corner(row[0].0, origin) + half;
            bounds = bounds.union(Aabb::from_half_extents(position, half));
            let actor = Actor {
                shape: Shape::cuboid(half),
                kind: BodyKind::Dynamic,
                mass: 1.0,
                surface: Surface::default(),
                color: row[0].1,
                name: None,
                skin: None,
            };
            let (pose, zero) = (Pose { position, ..Pose::IDENTITY }, Vec3::ZERO);
            recording.spawn(
                &actor,
                &Motion { pose, velocity: zero, angular_velocity: zero, energy: 0.0 },
            )?;
        }
        recording.end_frame()?;
        Ok((recording, (!voxels.is_empty()).then_some(bounds)))
    }

    /// The colours off the scale that the legend explains.
    fn legend_entries(&self) -> Vec<(&'static str, [u8; 3])> {
        let has = |heat| self.voxels.iter().any(|voxel| voxel.1 == heat);
        let legend_entries = [
            Some(("overloaded", OVERLOADED)),
            has(Heat::Floating).then_some(("floating", FLOATING)),
            has(Heat::Falling).then_some(("would fall", FALLING)),
            has(Heat::Added).then_some(("added", ADDED)),
            has(Heat::Replaced).then_some(("replaced", REPLACED)),
            has(Heat::Fixed).then_some(("fixed", FIXED)),
        ];
        legend_entries.into_iter().flatten().collect()
    }

    fn subject(&self, shot: &Shot) -> String {
        let cut = self.slice.map(|slice| format!(", cut at {slice}"));
        format!("{}{}", shot.options.title, cut.unwrap_or_default())
    }

    fn verdict_color(&self) -> [u8; 3] {
        if self.stands { STANDS } else { OVERLOADED }
    }

    fn annotate(&self, canvas: &mut Canvas, shot: &Shot) {
        let [width, height] = canvas.size();
        let (top, footer_top) = (BAR_HEIGHTS[0], height - BAR_HEIGHTS[1]);
        let centre = |cell| (corner(cell, self.origin()) + Vec3::splat(0.5)).into();
        let weakest = self.weakest.filter(|&cell| is_kept(cell, self.slice));
        if let Some([x, y]) = weakest.and_then(|cell| shot.view.project(centre(cell))) {
            draw_callout(canvas, [x * width, top + y * (footer_top - top)]);
        }
        if !shot.options.transparent {
            canvas.fill([0.0, 0.0, width, top], BACKGROUND);
            canvas.fill([0.0, footer_top, width, height], BACKGROUND);
        }
        canvas.text(&self.verdict, [14.0, 20.0], Align::Left, 16.0, self.verdict_color());
        canvas.text(&self.reason, [14.0, 36.0], Align::Left, 10.0, TEXT_COLOR);
        let subject: String = self.subject(shot).chars().take(48).collect();
        canvas.text(&subject, [width - 14.0, 20.0], Align::Right, 10.0, TEXT_COLOR);

        let left = 24.0
            + canvas.text(
                "Share of strength used",
                [14.0, footer_top + 17.0],
                Align::Left,
                10.0,
                TEXT_COLOR,
            );
        let (length, high, low) = (216.0, footer_top + 8.0, footer_top + 19.0);
        for step in 0..SHADES {
            let [from, to] =
                [step, step + 1].map(|edge| left + length * edge as f32 / SHADES as f32);
            canvas.fill([from, high, to, low], ramp_color(step));
        }
        for (at, tick) in TICKS.into_iter().enumerate() {
            let x = left + length * at as f32 / (TICKS.len() - 1) as f32;
            canvas.text(tick, [x, low + 11.0], Align::Centre, 9.0, TEXT_COLOR);
        }
        let mut x = left + length + 20.0;
        for (name, color) in self.legend_entries() {
            canvas.fill([x, high, x + 11.0, low], color);
            x += 29.0
                + canvas.text(name, [x + 15.0, footer_top + 17.0], Align::Left, 10.0, TEXT_COLOR);
        }
    }

    fn write_page(
        &self,
        out: &mut dyn Write,
        shot: &Shot,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let css = |[red, green, blue]: [u8; 3]| format!("#{red:02x}{green:02x}{blue:02x}");
        let key = |(name, color)| {
            format!("<span><i style=\"background:{}\"></i>{name}</span>", css(color))
        };
        let origin = self.origin();
        let centre = |cell| (corner(cell, origin) + Vec3::splat(0.5)).to_array();
        let weakest = self.weakest.filter(|&cell| is_kept(cell, self.slice));
        let section = self.section.iter().filter(|(cell, _)| is_kept(*cell, self.slice));
        let section =
            section.map(|&(cell, heat)| format!("[{:?},{:?}],", centre(cell), heat.color()));
        let values = [
            ("weakest", &*weakest.map_or("null".into(), |cell| format!("{:?}", centre(cell)))),
            ("section", &section.collect::<String>()),
            ("color", &css(self.verdict_color())),
            ("verdict", &escape(&self.verdict)),
            ("why", &escape(&self.reason)),
            ("subject", &escape(&self.subject(shot))),
            ("ramp", &RAMP.map(css).join(",")),
            ("ticks", &TICKS.map(|tick| format!("<span>{tick}</span>")).concat()),
            ("keys", &self.legend_entries().into_iter().map(key).collect::<String>()),
        ];
        let mut page = Vec::new();
        html::write(&mut page, shot, progress)?;
        out.write_all(page.strip_suffix(b"</html>\n").unwrap_or(&page))?;
        Ok(out.write_all(fill(include_str!("heat_map.html"), &values).as_bytes())?)
    }
}

fn is_kept(cell: [i32; 3], slice: Option<SlicePlane>) -> bool {
    slice.is_none_or(|slice| cell[slice.axis] <= slice.layer)
}

fn corner(cell: [i32; 3], origin: [i32; 3]) -> Vec3 {
    [0, 1, 2].map(|axis| (cell[axis] - origin[axis]) as f32).into()
}
