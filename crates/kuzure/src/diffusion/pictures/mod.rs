//! The diffusion model's pictures: a still of the check, and a film of the program at work.

mod plot;
mod row;
mod sitting;
mod slice;

pub(super) use sitting::Sitting;

use kuzure_core::progress::{Cancelled, Progress};
use kuzure_render::{Align, Canvas, Flat};
use kuzure_statics::diffusion::{Field, Params};
use kuzure_voxel::{Cell, Model};

use super::DiffusionReport;
use plot::Curve;
use row::Beam;
pub(super) use row::Row;
use slice::Slice;

const INK: [u8; 3] = [34, 38, 48];
const QUIET: [u8; 3] = [112, 118, 132];
const FAINT: [u8; 3] = [228, 231, 237];
const BLUE: [u8; 3] = [38, 98, 186];
const ORANGE: [u8; 3] = [222, 112, 36];
const OVER: [u8; 3] = [196, 24, 72];

/// The height of the heading.
const HEADING: f32 = 26.0;

/// Each frame is this much later than the one before, so that a film shows both the quick start
/// and the slow end. While blocks vanish it slows down.
const PACE: f64 = 1.05;
const PACE_OF_FAILURE: f64 = 1.015;

/// Frames for which a film rests on its end.
const REST: usize = 30;

fn blend(from: [u8; 3], to: [u8; 3], share: f64) -> [u8; 3] {
    [0, 1, 2].map(|at| (f64::from(from[at]) * (1.0 - share) + f64::from(to[at]) * share) as u8)
}

/// The edges of one part of the room under the heading, as `[index, count]` across and down.
fn part(canvas: &Canvas, across: [u8; 2], down: [u8; 2]) -> [f32; 4] {
    let [width, height] = canvas.size();
    let [across, down] =
        [across, down].map(|[at, count]| [at, at + 1].map(|at| f32::from(at) / f32::from(count)));
    let [left, right] = across.map(|share| 4.0 + share * (width - 14.0));
    let [top, bottom] = down.map(|share| HEADING + share * (height - HEADING - 6.0));
    [left, top, right, bottom]
}

/// `g` and `|g − m|` of some cells after a sweep, as shares of their thresholds.
struct Shares {
    sweep: u64,
    removed: usize,
    values: Vec<[f32; 2]>,
}

impl Shares {
    fn of(field: &Field, cells: &[Cell], removed: usize) -> Self {
        let shares = |&cell: &Cell| field.at(cell).map(|energy| field.params().shares(energy));
        let values =
            cells.iter().map(|cell| shares(cell).map_or([f32::NAN; 2], |it| it.map(|v| v as f32)));
        Self { sweep: field.sweeps(), removed, values: values.collect() }
    }

    fn get(&self, cell: usize, field: usize) -> Option<f64> {
        Some(self.values[cell][field].into()).filter(|share: &f64| !share.is_nan())
    }

    /// Whether no eye could tell the two apart.
    fn looks_like(&self, other: &Self) -> bool {
        let pairs = self.values.as_flattened().iter().zip(other.values.as_flattened());
        self.removed == other.removed && !pairs.into_iter().any(|(a, b)| (a - b).abs() > 1e-3)
    }
}

/// `g` along a row, at sweeps 1, 3, 10, 30 and so on.
#[derive(Default)]
pub(super) struct Growth(Vec<(u64, Curve)>);

impl Growth {
    pub fn watch(&mut self, row: &Row, field: &Field) {
        let sweep = field.sweeps();
        if [1, 3].map(|first| first * 10_u64.pow(sweep.max(1).ilog10())).contains(&sweep) {
            self.0.push((sweep, row.of_field(field, |energy| energy.g)));
        }
    }

    /// Ends on the last sweep, and drops the curves that it would hide.
    fn finish(mut self, row: &Row, field: &Field) -> Vec<(u64, Curve)> {
        let last = row.of_field(field, |energy| energy.g);
        let top = last.range(0)[1];
        self.0.retain(|(_, g)| {
            g.values.iter().zip(&last.values).any(|(a, b)| (a - b).abs() > 0.02 * top)
        });
        self.0.push((field.sweeps(), last));
        self.0
    }
}

enum Subject {
    Slice(Slice, Shares),
    Row { row: Row, growth: Vec<(u64, Curve)>, gap: Curve, beam: Beam },
}

pub(super) struct Pictures {
    params: Params,
    verdict: String,
    subject: Subject,
    film: Vec<Shares>,
}

impl Pictures {
    /// The plots of a row.
    pub fn of_row(
        model: &Model,
        field: &Field,
        report: &DiffusionReport,
        row: Row,
        growth: Growth,
    ) -> Self {
        let (growth, beam) = (growth.finish(&row, field), row.beam(model));
        let gap = row.of_field(field, |energy| energy.g - energy.m);
        Self::new(field, report, Subject::Row { row, growth, gap, beam })
    }

    /// The maps of a plane, which by default goes through the worst voxel.
    pub fn of_slice(
        model: &Model,
        field: &Field,
        report: &DiffusionReport,
        plane: Option<(usize, i32)>,
    ) -> Self {
        let worst = report.worst().map(|peak| peak.voxel).or(model.anchors.first().copied());
        let slice = match plane {
            Some((axis, at)) => Slice::new(model, axis, at),
            None => Slice::through(model, worst.unwrap_or_default()),
        };
        let still = Shares::of(field, &slice.cells, 0);
        Self::new(field, report, Subject::Slice(slice, still))
    }

    fn new(field: &Field, report: &DiffusionReport, subject: Subject) -> Self {
        let stands = if report.stands { "stands" } else { "does not stand" };
        let when = if report.settled { "settled after" } else { "after" };
        let verdict = format!("{stands}; {when} {} sweeps", report.sweeps);
        Self { params: *field.params(), verdict, subject, film: Vec::new() }
    }

    /// Records the film, from fields that have not been swept.
    pub fn film(&mut self, mut field: Field, progress: &dyn Progress) -> Result<(), Cancelled> {
        let cells = match &self.subject {
            Subject::Slice(slice, _) => &slice.cells,
            Subject::Row { row, .. } => &row.cells,
        };
        let (film, mut removed, mut looked) = (&mut self.film, 0, 0);
        film.push(Shares::of(&field, cells, 0));
        field.erode(progress, |field, gone| {
            removed += gone.len();
            let Some(last) = film.last() else { return };
            let pace = if removed > last.removed { PACE_OF_FAILURE } else { PACE };
            if field.sweeps() as f64 >= pace * looked as f64 {
                looked = field.sweeps();
                let shares = Shares::of(field, cells, removed);
                film.extend((!shares.looks_like(last)).then_some(shares));
            }
        })?;
        film.push(Shares::of(&field, cells, removed));
        Ok(())
    }

    fn heading(&self, canvas: &mut Canvas, state: &str) {
        let rule = format!("{:?}", self.params.rule).to_lowercase();
        let place = match &self.subject {
            Subject::Slice(slice, _) => format!(", slice {}", slice.name),
            Subject::Row { .. } => String::new(),
        };
        canvas.text(
            &format!("Gravity energy, {rule} rule{place}"),
            [12.0, 18.0],
            Align::Left,
            12.0,
            INK,
        );
        canvas.text(state, [canvas.size()[0] - 12.0, 18.0], Align::Right, 12.0, INK);
    }

    fn draw_frame(&self, frame: usize, canvas: &mut Canvas) {
        let [now, before] =
            [frame, frame.saturating_sub(1)].map(|at| &self.film[at.min(self.film.len() - 1)]);
        self.heading(canvas, &format!("sweep {}, {} removed", now.sweep, now.removed));
        match &self.subject {
            Subject::Slice(slice, _) => slice.draw(canvas, &self.params, now, before),
            Subject::Row { row, .. } => {
                let all = || self.film.iter().flat_map(|shares| &shares.values);
                let tops = [0, 1].map(|field| all().map(|it| it[field].into()).fold(0.0, f64::max));
                let curves =
                    [0, 1].map(|field| row.curve(now.values.iter().map(|it| it[field].into())));
                row.against_thresholds(canvas, &self.params, curves, tops);
            }
        }
    }
}

impl Flat for Pictures {
    fn frames(&self) -> usize {
        self.film.len() + REST
    }

    fn draw(&self, frame: Option<usize>, canvas: &mut Canvas) {
        if let Some(frame) = frame {
            return self.draw_frame(frame, canvas);
        }
        self.heading(canvas, &self.verdict);
        match &self.subject {
            Subject::Slice(slice, still) => slice.draw(canvas, &self.params, still, still),
            Subject::Row { row, growth, gap, beam } => row.compare(canvas, growth, gap, beam),
        }
    }

    fn colors(&self) -> Vec<[u8; 3]> {
        (0..=65).map(|step| slice::color(f64::from(step) / 64.0)).chain([slice::SINK]).collect()
    }
}
