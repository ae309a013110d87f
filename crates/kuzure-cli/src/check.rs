//! `kuzure check`.

use std::path::PathBuf;

use clap::Args;
use kuzure::{Axis, BondReport, CheckOptions, CheckReport, FloatingPart, JobError, Outputs, check};
use serde_json::{Value, json};

use crate::diffusion::{self, DiffusionFlags};
use crate::flags::{self, CommonFlags, apply_flag};
use crate::model::ModelFlags;
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
Examples:
  kuzure check castle -o castle.png
  kuzure check house.schem --slice z=8 -o inside.png -o house.html
  kuzure check tower.litematic --wind 0.03
  kuzure check arm.json --model diffusion -o energy.gif
  kuzure check arm.json --json --per-voxel --per-bond

Exit status: 0 it is sound, 1 it cracks or falls, 2 bad input or usage.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Check {
    /// A .vox, .schem, .schematic, .litematic, .nbt, .mcstructure or structure .json file
    #[arg(value_name = "MODEL")]
    input: PathBuf,
    /// A horizontal load as a fraction of weight, such as 0.03; reports the worst of four directions
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    wind: Option<f64>,
    /// Let the wind blow only toward +x, -x, +z or -z
    #[arg(long, value_name = "DIRECTION", requires = "wind", allow_hyphen_values = true, value_parser = wind_direction)]
    wind_toward: Option<[f64; 2]>,
    /// Do not let a model that is not sound crack, to find what would fall
    #[arg(long)]
    no_settle: bool,
    /// List each voxel's utilisation, in input order
    #[arg(long)]
    per_voxel: bool,
    /// List each bond's forces
    #[arg(long)]
    per_bond: bool,
    /// A heat map, as .png or .html, or for the diffusion model also .gif, .mp4 or FOLDER/; may repeat
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Frames per second in animations [default: 30]
    #[arg(long, value_name = "N")]
    fps: Option<f64>,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    diffusion: DiffusionFlags,
    #[command(flatten)]
    common: CommonFlags,
}

/// How a heat map is drawn.
#[derive(Args)]
pub struct PictureFlags {
    /// Cut the picture open at a layer, such as z=8, and hide everything beyond it
    #[arg(long, value_name = "AXIS=N", value_parser = slice)]
    pub slice: Option<(Axis, i32)>,
    /// Size of pictures in pixels [default: 640x360]
    #[arg(long, value_name = "WxH", value_parser = flags::size)]
    size: Option<(u32, u32)>,
    /// auto, front, back, left, right, top, iso, low, high, or AZIMUTH,ELEVATION[,ZOOM] in degrees
    #[arg(long, value_name = "VIEW", allow_hyphen_values = true)]
    camera: Option<String>,
    /// Make the background transparent, and keep the shadows
    #[arg(long)]
    transparent: bool,
}

impl PictureFlags {
    pub fn outputs(&self, paths: &[PathBuf]) -> Outputs {
        let outputs = paths.iter().fold(Outputs::default(), Outputs::path);
        let outputs = apply_flag(outputs, self.size, |outputs, (w, h)| outputs.size(w, h));
        apply_flag(outputs, self.camera.as_ref(), Outputs::camera).transparent(self.transparent)
    }
}

impl Check {
    /// What to print, and whether the model stands.
    pub fn execute(self, progress: &TerminalProgress) -> Result<(String, bool), JobError> {
        let model = self.flags.open(&self.input, progress)?;
        let outputs: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
        if let Some(selected) = self.diffusion.selected() {
            let report = kuzure::check_diffusion(&model, &selected, &self.options(), progress)?;
            let describe = if self.common.json { diffusion::as_json } else { diffusion::as_text };
            return Ok((describe(&report, &outputs), report.stands));
        }
        let report = check(&model, &self.options(), progress)?;
        let text =
            if self.common.json { as_json(&report, &outputs) } else { as_text(&report, &outputs) };
        Ok((text, report.stands))
    }

    fn options(&self) -> CheckOptions {
        let options = CheckOptions::default()
            .per_voxel(self.per_voxel)
            .per_bond(self.per_bond)
            .settle(!self.no_settle);
        let options = apply_flag(options, self.wind, CheckOptions::wind);
        let options = apply_flag(options, self.wind_toward, CheckOptions::wind_toward);
        let options = apply_flag(options, self.picture.slice, |options, (axis, layer)| {
            options.slice(axis, layer)
        });
        self.common.apply(options, CheckOptions::threads, CheckOptions::simd).outputs(apply_flag(
            self.picture.outputs(&self.paths),
            self.fps,
            Outputs::fps,
        ))
    }
}

fn wind_direction(text: &str) -> Result<[f64; 2], &'static str> {
    match &*text.trim().to_ascii_lowercase() {
        "x" | "+x" => Ok([1.0, 0.0]),
        "-x" => Ok([-1.0, 0.0]),
        "z" | "+z" => Ok([0.0, 1.0]),
        "-z" => Ok([0.0, -1.0]),
        _ => Err("give +x, -x, +z or -z"),
    }
}

fn slice(text: &str) -> Result<(Axis, i32), &'static str> {
    let parsed = text.split_once('=').and_then(|(axis, layer)| {
        let names = [("x", Axis::X), ("y", Axis::Y), ("z", Axis::Z)];
        let (_, axis) = names.into_iter().find(|name| name.0.eq_ignore_ascii_case(axis.trim()))?;
        Some((axis, layer.trim().parse().ok()?))
    });
    parsed.ok_or("give x, y or z and a whole number, such as z=8")
}

pub fn coordinates([x, y, z]: [i32; 3]) -> String {
    format!("{x},{y},{z}")
}

/// A line for each of the weakest bonds, and for each of the largest parts that float or fall.
pub fn trouble(report: &CheckReport) -> Vec<String> {
    let mut lines = Vec::new();
    for (rank, bond) in report.weakest.iter().enumerate() {
        let (label, percent) = (if rank == 0 { "weakest" } else { "" }, 100.0 * bond.utilisation);
        let (cause, voxel, face) = (bond.cause, coordinates(bond.voxel), bond.face());
        lines.push(format!("{label:<10} {percent:.1}% in {cause} at {voxel}, toward {face}"));
    }
    let falling =
        if report.falling_parts == report.floating_parts { &[][..] } else { &report.falling_parts };
    for (label, parts) in [("floating", &report.floating_parts[..]), ("falling", falling)] {
        for (rank, part) in parts.iter().enumerate() {
            let (label, plural) =
                (if rank == 0 { label } else { "" }, if part.count == 1 { "" } else { "s" });
            let (count, voxel) = (part.count, coordinates(part.voxel));
            lines.push(format!("{label:<10} {count} block{plural} at {voxel}"));
        }
    }
    lines
}

fn as_text(report: &CheckReport, outputs: &[String]) -> String {
    let (verdict, reason) = report.verdict();
    let mut lines = vec![format!("{verdict}. {reason}"), String::new()];
    lines.extend(trouble(report));
    let CheckReport { voxel_count, voxel_size, wind: [x, z], solve_ms, .. } = *report;
    lines.push(format!(
        "blocks     {voxel_count} of {voxel_size} m, {} t",
        report.mass.round() / 1000.0
    ));
    if report.wind != [0.0; 2] {
        lines.push(format!("wind       {x} of weight along x and {z} along z"));
    }
    let method =
        report.multigrid_steps.map_or("directly".into(), |n| format!("by {n} steps of multigrid"));
    lines.push(format!("solved     {method}, in {solve_ms:.1} ms"));
    lines.push(match outputs {
        [] => "wrote      nothing; add -o stress.png to see it".into(),
        _ => format!("wrote      {}", outputs.join(", ")),
    });
    if let Some(utilisations) = &report.utilisation {
        lines.push("\nutilisation".into());
        lines.extend(utilisations.iter().map(|utilisation| {
            utilisation.map_or("floating".into(), |value| format!("{value:.6}"))
        }));
    }
    if let Some(bonds) = &report.bonds {
        lines.push("\nvoxel\tface\tutilisation\tmode\tN\tV1\tV2\tT\tM1\tM2".into());
        lines.extend(bonds.iter().map(|bond| {
            let forces: String = forces(bond).map(|force| format!("\t{force:.5e}")).concat();
            format!(
                "{}\t{}\t{:.6}\t{}{forces}",
                coordinates(bond.voxel),
                bond.face(),
                bond.utilisation,
                bond.cause
            )
        }));
    }
    lines.join("\n")
}

fn forces(
    &BondReport { force: [normal, v1, v2], moment: [torque, m1, m2], .. }: &BondReport,
) -> [f64; 6] {
    [normal, v1, v2, torque, m1, m2]
}

fn location(bond: &BondReport) -> Value {
    json!({ "voxel": bond.voxel, "face": bond.face(), "mode": bond.cause.to_string() })
}

fn bond_entry(bond: &BondReport) -> Value {
    let mut entry = location(bond);
    (entry["utilisation"], entry["force"]) = (json!(bond.utilisation), json!(forces(bond)));
    entry
}

/// The keys of `--json`, without the lists that flags ask for.
pub fn summary(report: &CheckReport, outputs: &[String]) -> Value {
    let parts = |parts: &[FloatingPart]| -> Value {
        parts.iter().map(|part| json!({ "voxel": part.voxel, "count": part.count })).collect()
    };
    json!({
        "model": "frame",
        "stands": report.stands,
        "verdict": report.verdict.map(|verdict| verdict.to_string()),
        "falling_count": report.falling_count,
        "converged": report.converged,
        "voxel_count": report.voxel_count,
        "floating_count": report.floating_count,
        "slumping_count": report.slumping_count,
        "overloaded_count": report.overloaded_count,
        "voxel_size": report.voxel_size,
        "mass": report.mass,
        "supported_mass": report.supported_mass,
        "ground_reaction": report.ground_reaction,
        "wind": report.wind,
        "max_utilisation": report.max_utilisation,
        "penalty": report.penalty,
        "max_at": report.weakest.first().map(location),
        "weakest": report.weakest.iter().map(bond_entry).collect::<Value>(),
        "floating_parts": parts(&report.floating_parts),
        "falling_parts": parts(&report.falling_parts),
        "multigrid_steps": report.multigrid_steps,
        "solve_ms": report.solve_ms,
        "threads": report.threads,
        "simd": report.simd.to_string(),
        "outputs": outputs,
    })
}

fn as_json(report: &CheckReport, outputs: &[String]) -> String {
    let mut object = summary(report, outputs);
    if let Some(utilisations) = &report.utilisation {
        object["utilisation"] = json!(utilisations);
    }
    let mut text = object.to_string();
    if let Some(bonds) = &report.bonds {
        // Millions of bonds as JSON values would take gigabytes, so each is serialised separately.
        let entries: Vec<_> = bonds.iter().map(|bond| bond_entry(bond).to_string()).collect();
        text.pop();
        text = format!("{text},\"bonds\":[{}]}}", entries.join(","));
    }
    text
}
