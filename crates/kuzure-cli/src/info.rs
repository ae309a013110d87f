//! `kuzure info`.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use clap::Args;
use kuzure::{BlockCount, JobError, Joins, ModelInfo};
use serde_json::{Value, json};

use crate::flags::CommonFlags;
use crate::model::ModelFlags;
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
Examples:
  kuzure info house.schem
  kuzure info house.vox --all
  kuzure info house.litematic -o house.schem -o house.vox";

/// The kinds of block that are listed without `--all`.
const SHOWN: usize = 10;

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Info {
    /// A .vox, .schem, .schematic, .litematic, .nbt, .mcstructure or structure .json file
    model: PathBuf,
    /// List every kind of block, not only the most common
    #[arg(long)]
    all: bool,
    /// Also write the model as .vox or .schem; may repeat
    #[arg(short, long = "output", value_name = "PATH")]
    outputs: Vec<PathBuf>,
    #[command(flatten)]
    flags: ModelFlags,
    #[command(flatten)]
    common: CommonFlags,
}

impl Info {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        let model = self.flags.open(&self.model, progress)?;
        model.save(&self.outputs)?;
        crate::model::note_losses(&model, &self.outputs, progress);
        let outputs: Vec<_> = self.outputs.iter().map(|path| path.display().to_string()).collect();
        let info = model.info();
        Ok(if self.common.json { as_json(&info, &outputs) } else { self.as_text(&info, &outputs) })
    }

    fn as_text(&self, info: &ModelInfo, outputs: &[String]) -> String {
        let ModelInfo { size: [x, y, z], origin, voxel_size, ground_level, .. } = info;
        let [width, height, depth] = [x, y, z].map(|&side| (f64::from(side) * voxel_size) as f32);
        let far = [0, 1, 2].map(|axis| origin[axis] + info.size[axis] as i32 - 1);
        let [from, to] = [*origin, far].map(|[x, y, z]| format!("{x},{y},{z}"));
        let parts = [(info.attached, "attached"), (info.liquid, "liquid"), (info.anchors, "fixed")];
        let parts = parts.iter().filter(|part| part.0 > 0).map(|(n, what)| format!(", {n} {what}"));
        let mut materials: Vec<_> = materials(info).into_iter().collect();
        materials.sort_by_key(|&(_, count)| Reverse(count));
        let materials: Vec<_> = materials.iter().map(|(name, n)| format!("{name} {n}")).collect();
        let mut lines = vec![
            format!("format     {}", info.format),
            format!("size       {x} × {y} × {z} voxels, from {from} to {to}, with y up"),
            format!("voxel size {voxel_size} m, which makes it {width} × {height} × {depth} m"),
            format!("ground     under layer {ground_level}; joins: {}", joins(info)),
            format!("blocks     {}{}", info.blocks, parts.collect::<String>()),
            format!("mass       {} t", info.mass.round() / 1000.0),
            format!("materials  {}", materials.join(", ")),
        ];
        lines.extend((!outputs.is_empty()).then(|| format!("wrote      {}", outputs.join(", "))));
        lines.push(String::new());
        let shown = if self.all { info.palette.len() } else { info.palette.len().min(SHOWN) };
        lines.extend(info.palette[..shown].iter().map(|kind| {
            let BlockCount { name, material, count, .. } = kind;
            format!("{count:>10} {} {material:<9} {}", hex(kind), name.escape_debug())
        }));
        if let more @ 1.. = info.palette.len() - shown {
            lines.push(format!("{:10} and {more} more kinds, which --all lists", ""));
        }
        lines.join("\n")
    }
}

fn joins(info: &ModelInfo) -> &'static str {
    if info.joins == Joins::Faces { "faces" } else { "touching" }
}

fn hex(kind: &BlockCount) -> String {
    let [red, green, blue] = kind.color;
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// The number of blocks of each material.
fn materials(info: &ModelInfo) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    for kind in info.palette.iter().filter(|kind| !matches!(&*kind.material, "attached" | "liquid"))
    {
        *counts.entry(&*kind.material).or_default() += kind.count;
    }
    counts
}

fn as_json(info: &ModelInfo, outputs: &[String]) -> String {
    let kind = |kind: &BlockCount| {
        let BlockCount { name, material, count, .. } = kind;
        json!({ "name": name, "material": material, "color": hex(kind), "count": count })
    };
    json!({
        "format": info.format,
        "size": info.size,
        "origin": info.origin,
        "blocks": info.blocks,
        "liquid": info.liquid,
        "attached": info.attached,
        "anchors": info.anchors,
        "unknown_blocks": info.unknown_blocks,
        "voxel_size": info.voxel_size,
        "ground_level": info.ground_level,
        "joins": joins(info),
        "mass": info.mass,
        "materials": materials(info),
        "palette": info.palette.iter().map(kind).collect::<Value>(),
        "outputs": outputs,
    })
    .to_string()
}
