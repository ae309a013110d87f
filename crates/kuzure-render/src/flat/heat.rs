//! A building coloured by how near each voxel is to breaking, with its verdict and a legend.

use std::io::Write;

use kuzure_core::executor::Executor;
use kuzure_core::frames::{Actor, FrameSink, Motion, Recording, StreamHeader, Surface};
use kuzure_core::math::{Aabb, Pose, Vec3};
use kuzure_core::progress::{Progress, report_progress};
use kuzure_core::shape::{BodyKind, Shape};

use super::{Align, Canvas, PAPER};
use crate::error::Error;
use crate::film::Film;
use crate::formats::markup::{escape, fill};
use crate::formats::{html, png};
use crate::job::Output;
use crate::options::Options;
use crate::paint::Image;
use crate::shot::Shot;

/// From a thousandth of the strength to all of it. Sound buildings peak near a third and most of
/// their blocks are far below that, so the scale is logarithmic.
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
const FIXED: [u8; 3] = [150, 150, 154];
const INK: [u8; 3] = [36, 40, 50];
const SOUND: [u8; 3] = [22, 122, 78];
/// The heights of the strips above and below the building, in the canvas's units.
const STRIPS: [f32; 2] = [44.0, 36.0];
/// With more voxels than this, single ones are too small to see, and rows of one colour are merged.
const MAX_SEPARATE: usize = 40_000;

/// What a voxel is coloured by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Heat {
    /// Its highest stress, as a share of its strength.
    Share(f32),
    /// It has no path to the ground.
    Floating,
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
    /// A line on why.
    pub why: String,
    /// What is shown.
    pub subject: String,
    /// The cell to point at.
    pub mark: Option<[i32; 3]>,
}

fn shade(step: usize) -> [u8; 3] {
    let place = step as f32 / (SHADES - 1) as f32 * (RAMP.len() - 1) as f32;
    let low = (place as usize).min(RAMP.len() - 2);
    let mix = |a: u8, b: u8| f32::from(a) + (f32::from(b) - f32::from(a)) * (place - low as f32);
    [0, 1, 2].map(|at| mix(RAMP[low][at], RAMP[low + 1][at]).round() as u8)
}

impl Heat {
    fn color(self) -> [u8; 3] {
        match self {
            Self::Share(share) if share > 1.0 => OVERLOADED,
            Self::Share(share) => {
                let place = 1.0 + libm::log10f(share) / (TICKS.len() - 1) as f32;
                shade(((place * SHADES as f32) as usize).min(SHADES - 1))
            }
            Self::Floating => FLOATING,
            Self::Fixed => FIXED,
        }
    }
}

impl HeatMap {
    /// Writes a still to each PNG, and a page on which it can be turned to each HTML output.
    pub fn render<'a>(
        &self,
        options: &Options,
        outputs: impl IntoIterator<Item = Output<'a>>,
        executor: &Executor,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        options.check()?;
        let (recording, bounds) = self.record()?;
        let mut canvas = Canvas::new(options.size, None);
        let pixels =
            |units: f32| (units * options.size[1] as f32 / canvas.size()[1]).round() as u32;
        let [top, bottom] = STRIPS.map(pixels);
        let size = [options.size[0], options.size[1].saturating_sub(top + bottom).max(1)];
        let held = Options { size, hold: bounds, ..options.clone() };
        // A camera that is zoomed in cannot hold everything.
        let free = Options { hold: None, ..held.clone() };
        let shot = Shot::new(&recording, &held).or_else(|_| Shot::new(&recording, &free))?;
        self.annotate(&mut canvas, &shot);
        let lettering = canvas.into_image();
        for output in outputs {
            report_progress(progress, "drawing", 0, 1)?;
            match output {
                Output::Png(out) => {
                    let mut film = Film::new(&shot, executor);
                    let image = overlay(&lettering, film.still(), (top * size[0]) as usize);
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
        let merged = voxels.len() > MAX_SEPARATE;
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
            };
            let (pose, still) = (Pose { position, ..Pose::IDENTITY }, Vec3::ZERO);
            recording.spawn(
                &actor,
                &Motion { pose, velocity: still, angular_velocity: still, energy: 0.0 },
            )?;
        }
        recording.end_frame()?;
        Ok((recording, (!voxels.is_empty()).then_some(bounds)))
    }

    /// The colours off the scale that the legend explains.
    fn keys(&self) -> Vec<(&'static str, [u8; 3])> {
        let has = |heat| self.voxels.iter().any(|voxel| voxel.1 == heat);
        let keys = [
            Some(("overloaded", OVERLOADED)),
            has(Heat::Floating).then_some(("floating", FLOATING)),
            has(Heat::Fixed).then_some(("fixed", FIXED)),
        ];
        keys.into_iter().flatten().collect()
    }

    fn verdict_color(&self) -> [u8; 3] {
        if self.stands { SOUND } else { OVERLOADED }
    }

    fn annotate(&self, canvas: &mut Canvas, shot: &Shot) {
        let [width, height] = canvas.size();
        let (top, foot) = (STRIPS[0], height - STRIPS[1]);
        let centre = |cell| (corner(cell, self.origin()) + Vec3::splat(0.5)).into();
        if let Some([x, y]) = self.mark.and_then(|cell| shot.view.project(centre(cell))) {
            point_at(canvas, [x * width, top + y * (foot - top)]);
        }
        if !shot.options.transparent {
            canvas.fill([0.0, 0.0, width, top], PAPER);
            canvas.fill([0.0, foot, width, height], PAPER);
        }
        canvas.text(&self.verdict, [14.0, 20.0], Align::Left, 16.0, self.verdict_color());
        canvas.text(&self.why, [14.0, 36.0], Align::Left, 10.0, INK);
        let subject: String = self.subject.chars().take(48).collect();
        canvas.text(&subject, [width - 14.0, 20.0], Align::Right, 10.0, INK);

        let left = 24.0
            + canvas.text("Share of strength used", [14.0, foot + 17.0], Align::Left, 10.0, INK);
        let (length, high, low) = (216.0, foot + 8.0, foot + 19.0);
        for step in 0..SHADES {
            let [from, to] =
                [step, step + 1].map(|edge| left + length * edge as f32 / SHADES as f32);
            canvas.fill([from, high, to, low], shade(step));
        }
        for (at, tick) in TICKS.into_iter().enumerate() {
            let x = left + length * at as f32 / (TICKS.len() - 1) as f32;
            canvas.text(tick, [x, low + 11.0], Align::Centre, 9.0, INK);
        }
        let mut x = left + length + 20.0;
        for (name, color) in self.keys() {
            canvas.fill([x, high, x + 11.0, low], color);
            x += 29.0 + canvas.text(name, [x + 15.0, foot + 17.0], Align::Left, 10.0, INK);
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
        let values = [
            ("color", &*css(self.verdict_color())),
            ("verdict", &escape(&self.verdict)),
            ("why", &escape(&self.why)),
            ("subject", &escape(&self.subject)),
            ("ramp", &RAMP.map(css).join(",")),
            ("ticks", &TICKS.map(|tick| format!("<span>{tick}</span>")).concat()),
            ("keys", &self.keys().into_iter().map(key).collect::<String>()),
        ];
        let mut page = Vec::new();
        html::write(&mut page, shot, progress)?;
        out.write_all(page.strip_suffix(b"</html>\n").unwrap_or(&page))?;
        Ok(out.write_all(fill(include_str!("heat.html"), &values).as_bytes())?)
    }
}

fn corner(cell: [i32; 3], origin: [i32; 3]) -> Vec3 {
    [0, 1, 2].map(|axis| (cell[axis] - origin[axis]) as f32).into()
}

/// Rings a place, and labels it out to the nearer side.
fn point_at(canvas: &mut Canvas, [x, y]: [f32; 2]) {
    let (width, radius) = (canvas.size()[0], 8.0);
    let (side, end, align) =
        if x < 0.5 * width { (-1.0, 66.0, Align::Right) } else { (1.0, width - 66.0, Align::Left) };
    let ring = (0..=25).map(|at| libm::sincosf(at as f32 * std::f32::consts::TAU / 24.0));
    for (thickness, color) in [(2.6, PAPER), (1.1, INK)] {
        canvas.line(
            ring.clone().map(|(sin, cos)| [x + radius * cos, y + radius * sin]),
            thickness,
            color,
        );
    }
    if side * (end - x) > radius {
        canvas.line([[x + side * radius, y], [end, y]], 0.8, INK);
        canvas.text("weakest", [end + side * 5.0, y + 3.5], align, 10.0, INK);
    }
}

/// Lettering over a picture that starts at some pixel of it.
fn overlay(lettering: &Image, picture: &Image, start: usize) -> Image {
    let blend = |(at, &over): (usize, &[u8; 4])| {
        let under = picture.get(at.wrapping_sub(start)).copied().unwrap_or_default();
        let front = u32::from(over[3]) * 255;
        let back = u32::from(under[3]) * u32::from(255 - over[3]);
        let mix = |at: usize| {
            (u32::from(over[at]) * front + u32::from(under[at]) * back) / (front + back).max(1)
        };
        [mix(0), mix(1), mix(2), (front + back) / 255].map(|level| level as u8)
    };
    lettering.iter().enumerate().map(blend).collect()
}
