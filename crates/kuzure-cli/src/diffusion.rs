//! The choice of the diffusion model, its flags, and its report.

use clap::{Args, ValueEnum};
use kuzure::{Diffusion, DiffusionPeak, DiffusionReport, DiffusionRule};
use serde_json::{Value, json};

use crate::flags::apply_flag;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ModelFlag {
    /// Elastic cubes, with real forces
    Frame,
    /// FlySkyPie's gravity energy
    Diffusion,
}

#[derive(Clone, Copy, ValueEnum)]
enum RuleFlag {
    /// Equal shares to the voxels beside and below, as in the author's program
    Push,
    /// The mean of the neighbours, as in the author's article
    Average,
    /// As push, with a fixed total
    Finite,
}

#[derive(Args)]
#[command(next_help_heading = "Diffusion model")]
pub struct DiffusionFlags {
    /// The model of structural stability
    #[arg(
        long = "model",
        id = "stability_model",
        value_name = "MODEL",
        default_value = "frame",
        ignore_case = true
    )]
    model: ModelFlag,
    /// How energy moves [default: push]
    #[arg(long, value_name = "RULE", ignore_case = true)]
    rule: Option<RuleFlag>,
    /// Make exactly this many sweeps [default: until the fields settle]
    #[arg(long, value_name = "N")]
    sweeps: Option<u64>,
    /// The energy that a voxel gains in a sweep [default: 1]
    #[arg(short, long, value_name = "ENERGY", allow_negative_numbers = true)]
    k: Option<f64>,
    /// The g above which a voxel fails [default: 350]
    #[arg(long, value_name = "ENERGY", allow_negative_numbers = true)]
    max_g: Option<f64>,
    /// The |g − m| above which a voxel fails [default: 120]
    #[arg(long, value_name = "ENERGY", allow_negative_numbers = true)]
    max_gap: Option<f64>,
}

impl DiffusionFlags {
    /// The diffusion model, if it was chosen. Giving its flags without choosing it is a usage
    /// error, which exits.
    pub fn selected(&self) -> Option<Diffusion> {
        let rule = self.rule.map(|rule| match rule {
            RuleFlag::Push => DiffusionRule::Push,
            RuleFlag::Average => DiffusionRule::Average,
            RuleFlag::Finite => DiffusionRule::Finite,
        });
        if self.model == ModelFlag::Frame {
            let numbers = self.k.or(self.max_g).or(self.max_gap);
            if rule.is_some() || self.sweeps.is_some() || numbers.is_some() {
                let cause = "--rule, --sweeps, --k, --max-g and --max-gap need --model diffusion\n";
                clap::Error::raw(clap::error::ErrorKind::ArgumentConflict, cause).exit();
            }
            return None;
        }
        let diffusion = apply_flag(Diffusion::default(), rule, Diffusion::rule);
        let diffusion = apply_flag(diffusion, self.sweeps, Diffusion::sweeps);
        let diffusion = apply_flag(diffusion, self.k, Diffusion::k);
        let diffusion = apply_flag(diffusion, self.max_g, Diffusion::max_g);
        Some(apply_flag(diffusion, self.max_gap, Diffusion::max_gap))
    }
}

pub fn as_json(report: &DiffusionReport, outputs: &[String]) -> String {
    let worst = report.worst();
    let mode = if worst == report.max_g { "g" } else { "gap" };
    let mut object = json!({
        "model": "diffusion",
        "stands": report.stands,
        "sweeps": report.sweeps,
        "converged": report.settled,
        "first_failure": report.first_failure,
        "solve_ms": report.solve_ms,
        "voxel_count": report.voxel_count,
        "overloaded_count": report.overloaded_count,
        "floating_count": report.trapped_count,
        "mass": report.mass,
        "supported_mass": report.supported_mass,
        "ground_reaction": null,
        "max_g": report.max_g.map_or(0.0, |peak| peak.value),
        "max_gap": report.max_gap.map_or(0.0, |peak| peak.value),
        "max_utilisation": worst.map_or(0.0, |peak| peak.utilisation()),
        "max_at": worst.map(|peak| json!({ "voxel": peak.voxel, "mode": mode })),
        "outputs": outputs,
    });
    for (index, key) in ["g", "m"].into_iter().enumerate() {
        if let Some(voxels) = &report.per_voxel {
            object[key] =
                voxels.iter().map(|fields| fields.map(|pair| pair[index])).collect::<Value>();
        }
    }
    object.to_string()
}

pub fn as_text(report: &DiffusionReport, outputs: &[String]) -> String {
    let written = match outputs {
        [] => "nothing; add -o energy.gif to see it".into(),
        _ => outputs.join(", "),
    };
    let DiffusionReport { sweeps, overloaded_count, trapped_count, voxel_count, solve_ms, .. } =
        report;
    let verdict = match (report.stands, report.first_failure) {
        (true, _) if report.settled => "It stands, by the diffusion model.".into(),
        (true, _) => format!("It stands after {sweeps} sweeps, but its energy has not settled."),
        (_, Some(sweep)) => format!("It does not stand: the first voxel fails in sweep {sweep}."),
        _ if *trapped_count > 0 => "It does not stand: some energy has no way to a sink.".into(),
        _ => format!("It cannot be said to stand: its energy has not settled in {sweeps} sweeps."),
    };
    let peak_line = |name: &str, peak: DiffusionPeak| {
        let (DiffusionPeak { value, threshold, voxel: [x, y, z], .. }, utilisation) =
            (peak, peak.utilisation());
        let value = if value < 1.0 { format!("{value:.2e}") } else { format!("{value:.1}") };
        format!(
            "{name:<8} up to {value} at {x},{y},{z}: {:.0}% of the limit, {threshold}",
            100.0 * utilisation
        )
    };
    let settled = if report.settled { "settled" } else { "not settled" };
    let mut lines = vec![verdict, String::new()];
    lines.extend(report.max_g.map(|peak| peak_line("g", peak)));
    lines.extend(report.max_gap.map(|peak| peak_line("|g − m|", peak)));
    lines.extend([
        format!(
            "voxels   {voxel_count}: {overloaded_count} over a limit, {trapped_count} with no way \
             to a sink"
        ),
        format!("sweeps   {sweeps}, {settled}, in {solve_ms:.1} ms"),
        format!("wrote    {written}"),
    ]);
    if let Some(voxels) = &report.per_voxel {
        lines.push("\ng\tm".into());
        let line = |fields: &Option<[f64; 2]>| {
            fields.map_or("-\t-".into(), |[g, m]| format!("{g:.6}\t{m:.6}"))
        };
        lines.extend(voxels.iter().map(line));
    }
    lines.join("\n")
}
