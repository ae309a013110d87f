//! `kuzure assemble`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use kuzure::{AssembleOptions, AssembleReport, Ending, JobError, Target};
use serde_json::json;

use crate::flags::{CommonFlags, OutputFlags, apply_flag, color};
use crate::progress::TerminalProgress;

const EXAMPLES: &str = r#"Examples:
  kuzure assemble --text HELLO -o hello.gif
  kuzure assemble logo.svg --pieces 500 --land-at 4 --hold 1 --fps 25 -o logo.mp4 -o logo.glb
  kuzure assemble --text 'GAME\nOVER' --ending instant --color e63946 -o over.gif
  kuzure assemble --text 崩れ --font NotoSansJP-Bold.otf --flat -o floor.html
  kuzure assemble logo.svg --shards --background 101218 --shutter 180 -o sting.mov
  kuzure assemble statue.obj --freeze --camera-to 80,20 -o statue.mp4
  kuzure assemble photo.jpg --ending pile --pieces 4000 -o photo.mp4
  kuzure assemble house.vox --seed 2 --prop-color ffffff -o house.gif"#;

#[derive(Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(group = ArgGroup::new("target").required(true).args(["input", "text"]))]
pub struct Assemble {
    /// A PNG, JPEG or SVG image, a voxel model, a scene file, or the name of a built-in scene
    input: Option<PathBuf>,
    /// Land as this text; \n starts a line, and so does giving it again
    #[arg(long)]
    text: Vec<String>,
    /// A TTF, OTF, TTC or WOFF file for the text [default: DejaVu Sans Bold]
    #[arg(long, value_name = "FILE", conflicts_with = "input")]
    font: Option<PathBuf>,
    /// The weight of a variable font, from 1 to 1000 [default: 700]
    #[arg(long, conflicts_with = "input")]
    weight: Option<f32>,
    /// Which face of a TTC file, from 0 [default: 0]
    #[arg(long, value_name = "N", requires = "font")]
    face: Option<u32>,
    /// rest: land and stay; instant: form the target for a moment, then fall; pile: settle in a bin
    /// [default: rest, or instant for a mesh]
    #[arg(long)]
    ending: Option<Ending>,
    /// The most pieces, filler and props included [default: by the target]
    #[arg(long, value_name = "N")]
    pieces: Option<usize>,
    /// Move in two dimensions
    #[arg(long)]
    planar: bool,
    /// Lie on the floor, as a mosaic
    #[arg(long)]
    flat: bool,
    /// Cut text or an image along its outline; a mesh always is
    #[arg(long)]
    shards: bool,
    /// The thickness of cut artwork, as a share of its height
    #[arg(long, value_name = "SHARE")]
    depth: Option<f32>,
    /// The colour of cut faces
    #[arg(long, value_name = "COLOR", value_parser = color)]
    inside_color: Option<[u8; 3]>,
    /// Bricks with no filler or props, where the ending allows it
    #[arg(long)]
    no_filler: bool,
    /// With rest: 0 lands all that can on the beat, 1 spreads arrivals over the take
    #[arg(long, value_name = "SHARE")]
    stagger: Option<f32>,
    /// Hold a still of the formed target
    #[arg(long)]
    freeze: bool,
    /// How the take ends: with drop the floor goes after the hold, so that it loops
    #[arg(long, value_name = "HOW", value_parser = ["drop"])]
    out: Option<String>,
    /// For instant: how far above the floor the target forms, as a fraction of its height
    #[arg(long, value_name = "SHARE")]
    lift: Option<f32>,
    /// The time at which the target is formed [default: automatic]
    #[arg(long, value_name = "SECONDS", help_heading = "Timing")]
    land_at: Option<f32>,
    /// How long the animation continues after that [default: 2]
    #[arg(long, value_name = "SECONDS", help_heading = "Timing")]
    hold: Option<f32>,
    /// The colour of the text [default: ff8a30]
    #[arg(long, value_name = "COLOR", value_parser = color, conflicts_with = "input", help_heading = "Colours")]
    color: Option<[u8; 3]>,
    /// The colour of the pieces around the artwork [default: dark or light, for contrast]
    #[arg(long, value_name = "COLOR", value_parser = color, help_heading = "Colours")]
    filler_color: Option<[u8; 3]>,
    /// The colour of the props under overhangs [default: c4b296]
    #[arg(long, value_name = "COLOR", value_parser = color, help_heading = "Colours")]
    prop_color: Option<[u8; 3]>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    common: CommonFlags,
}

impl Assemble {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        let text = self.text.join("\n").replace("\\n", "\n");
        let target = match (&self.input, &self.font) {
            (Some(input), _) => Target::open(input, progress)?,
            (None, Some(font)) => Target::text_in_font_file(text, font)?,
            (None, None) => Target::text(text),
        };
        let report = kuzure::assemble(&target, &self.options(), progress)?;
        report.notes.iter().for_each(|note| progress.note(note));
        Ok(if self.common.json { self.as_json(&report) } else { self.as_text(&report) })
    }

    fn options(&self) -> AssembleOptions {
        let options = AssembleOptions::default().seed(self.common.seed);
        let options = apply_flag(options, self.ending, AssembleOptions::ending);
        let options = apply_flag(options, self.pieces, AssembleOptions::pieces);
        let options = apply_flag(options, self.lift, AssembleOptions::lift);
        let options = apply_flag(options, self.land_at, AssembleOptions::land_at);
        let options = apply_flag(options, self.hold, AssembleOptions::hold);
        let options = apply_flag(options, self.weight, AssembleOptions::weight);
        let options = apply_flag(options, self.face, AssembleOptions::face);
        let options = apply_flag(options, self.color, AssembleOptions::color);
        let options = apply_flag(options, self.filler_color, AssembleOptions::filler_color);
        let options = apply_flag(options, self.prop_color, AssembleOptions::prop_color);
        let options = apply_flag(options, self.depth, AssembleOptions::depth);
        let options = apply_flag(options, self.inside_color, AssembleOptions::inside_color);
        let options = apply_flag(options, self.stagger, AssembleOptions::stagger);
        let options = options.shards(self.shards).no_filler(self.no_filler).freeze(self.freeze);
        let options = options.drop_out(self.out.is_some()).planar(self.planar).flat(self.flat);
        self.common
            .apply(options, AssembleOptions::threads, AssembleOptions::simd)
            .outputs(self.output.outputs())
    }

    fn as_json(&self, report: &AssembleReport) -> String {
        let impact =
            |it: &kuzure::Impact| json!({"time": it.time, "piece": it.piece, "speed": it.speed});
        json!({
            "ending": report.ending.to_string(),
            "pieces": report.pieces,
            "filler": report.filler,
            "props": report.props,
            "solve_ms": report.solve_ms,
            "formed_frame": report.formed_frame,
            "frames": report.frames,
            "dt": report.dt,
            "view": report.view.as_flattened(),
            "scale": report.scale,
            "peak_speed": report.peak_speed,
            "median_peak_spin": report.median_peak_spin,
            "bent_share": report.bent_share,
            "impacts": report.impacts.iter().map(impact).collect::<Vec<_>>(),
            "notes": report.notes,
            "outputs": self.output.names(),
        })
        .to_string()
    }

    fn as_text(&self, report: &AssembleReport) -> String {
        let AssembleReport { pieces, filler, props, solve_ms, peak_speed, dt, .. } = report;
        let extras =
            [(filler, "filler"), (props, "props")].into_iter().filter(|&(&count, _)| count > 0);
        let extras: String =
            extras.map(|(count, kind)| format!(", {count} of them {kind}")).collect();
        let [formed, length] =
            [report.formed_frame, report.frames - 1].map(|frame| frame as f32 * dt);
        let [x, y, z] = [0, 1, 2].map(|axis| report.view[1][axis] - report.view[0][axis]);
        format!(
            "pieces  {pieces}{extras}\n\
             size    about {x:.1} x {y:.1} x {z:.1} m\n\
             time    formed at {formed:.2} s of {length:.2} s, at up to {peak_speed:.0} m/s\n\
             solved  in {solve_ms:.0} ms\n\
             wrote   {}",
            self.output.written()
        )
    }
}
