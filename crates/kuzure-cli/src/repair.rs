//! `kuzure repair`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use kuzure::{Change, JobError, RepairOptions, RepairReport, repair};
use serde_json::{Value, json};

use crate::check::{self, PictureFlags};
use crate::flags::{CommonFlags, apply_flag};
use crate::model::ModelFlags;
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
Examples:
  kuzure repair house.schem -o mended.schem -o changes.png
  kuzure repair tower.litematic --allow props --wind 0.03 -o tower.schem

Exit status: 0 it is sound now, 1 no repair was found, 2 bad input or usage.";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Means {
    /// Add blocks of the building's own kinds
    Props,
    /// Replace blocks with stronger ones of a like colour
    Materials,
}

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Repair {
    /// A .vox, .schem, .schematic, .litematic, .nbt, .mcstructure or structure .json file
    #[arg(value_name = "MODEL")]
    input: PathBuf,
    /// The mended model, as .schem or .vox; or a picture of the changes, as .png or .html; may repeat
    #[arg(short = 'o', long = "output", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What it may do
    #[arg(long, value_name = "MEANS", value_delimiter = ',', default_value = "props,materials")]
    allow: Vec<Means>,
    /// A horizontal load that it must bear from four directions, as a fraction of weight
    #[arg(long, value_name = "SHARE", allow_negative_numbers = true)]
    wind: Option<f64>,
    #[command(flatten)]
    picture: PictureFlags,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    common: CommonFlags,
}

impl Repair {
    /// What to print, and whether the model is sound now.
    pub fn execute(self, progress: &TerminalProgress) -> Result<(String, bool), JobError> {
        let model = self.flags.open(&self.input, progress)?;
        let options = RepairOptions::default()
            .props(self.allow.contains(&Means::Props))
            .materials(self.allow.contains(&Means::Materials))
            .outputs(self.picture.outputs(&self.paths));
        let options = apply_flag(options, self.wind, RepairOptions::wind);
        let options = apply_flag(options, self.picture.slice, |it, (axis, at)| it.slice(axis, at));
        let options = self.common.apply(options, RepairOptions::threads, RepairOptions::simd);
        let report = repair(&model, &options, progress)?;
        crate::model::note_losses(&report.model, &self.paths, progress);
        let outputs: Vec<_> = self.paths.iter().map(|path| path.display().to_string()).collect();
        let describe = if self.common.json { as_json } else { as_text };
        Ok((describe(&report, &outputs), report.check.stands))
    }
}

fn as_text(report: &RepairReport, outputs: &[String]) -> String {
    let (headline, reason) = report.summary();
    let mut lines = vec![format!("{headline}. {reason}"), String::new()];
    let kind = |name: &str| name.split('[').next().unwrap_or(name).replace("minecraft:", "");
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for Change { voxel, before, after, .. } in &report.changes {
        groups.entry((before.as_deref().map(kind), kind(after))).or_default().push(*voxel);
    }
    for ((before, after), cells) in groups {
        let (count, first) = (cells.len(), check::coordinates(cells[0]));
        let place = if count == 1 { format!("at {first}") } else { format!("first at {first}") };
        lines.push(match before {
            None => format!("added      {count} of {after}, {place}"),
            Some(before) => format!("replaced   {count} of {before} with {after}, {place}"),
        });
    }
    if !report.check.stands {
        lines.extend(check::trouble(&report.check));
    }
    lines.push(match outputs {
        [] => "wrote      nothing; add -o mended.schem to keep it".into(),
        _ => format!("wrote      {}", outputs.join(", ")),
    });
    lines.join("\n")
}

fn as_json(report: &RepairReport, outputs: &[String]) -> String {
    let entry = |it: &Change| json!({ "voxel": it.voxel, "before": it.before, "after": it.after });
    let mut object = check::summary(&report.check, outputs);
    (object["added"], object["replaced"]) = (json!(report.added()), json!(report.replaced()));
    object["changes"] = report.changes.iter().map(entry).collect::<Value>();
    object.to_string()
}
