//! The command line.

use std::path::PathBuf;

use bench_harness::Tuning;
use clap::{Args, Parser, Subcommand, value_parser};

use crate::engine::{Engine, Entrant};

const EXAMPLES: &str = "Examples:
  benches/run
  benches/run --scenes pile --threads 1 --rounds 3 --soft
  benches/run --scenes my-scene.json --engines kuzure,box3d --simd avx2
  benches/run stacks -o stacks.svg";

/// Compares Kuzure with Rapier and Box3D.
#[derive(Parser)]
#[command(bin_name = "benches/run", args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
pub struct Cli {
    #[command(subcommand)]
    pub comparison: Option<Comparison>,
    #[command(flatten)]
    pub speed: Speed,
}

#[derive(Subcommand)]
pub enum Comparison {
    /// Time a step in large scenes (the default)
    Speed(Speed),
    /// See which stacks stand, and what it costs to hold a tall one
    Stacks(Stacks),
    /// Time `kuzure assemble` and `kuzure clock` against Rapier
    Unfall(Unfall),
    /// Time the stresses of voxel buildings, against faer, pyamg and SciPy
    Statics(crate::statics::Statics),
    /// Time the check of real buildings, against another build of the command
    Models(crate::statics::models::Models),
    /// Play a scripted minute of destruction in real buildings, against the first release
    Game(crate::game::Game),
}

#[derive(Args)]
pub struct Speed {
    /// Built-in scenes, JSON scene files or voxel models; NAME:16 is another size, NAME*10 ten copies
    #[arg(long, value_delimiter = ',', num_args = 1.., default_values = crate::scenes::names())]
    pub scenes: Vec<String>,
    /// Thread counts, a row for each
    #[arg(long, value_delimiter = ',', default_value = "1,2")]
    #[arg(value_parser = value_parser!(u16).range(1..))]
    pub threads: Vec<u16>,
    /// Steps in a run [default: the scene's full length, or 300]
    #[arg(long, value_parser = value_parser!(u32).range(1..))]
    pub steps: Option<u32>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Stacks {
    /// Where to write the picture of the final poses, as SVG
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// Run the stacks of over a thousand bodies instead
    #[arg(long)]
    pub large: bool,
    /// Simulated seconds in a run
    #[arg(long, default_value_t = 60, value_parser = value_parser!(u16).range(1..))]
    pub seconds: u16,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Unfall {
    /// Cut 300 and 3,000 shards, in place of 500 and 5,000 bricks
    #[arg(long)]
    pub shards: bool,
    /// The endings to solve for
    #[arg(long, value_delimiter = ',', default_value = "instant,rest")]
    pub endings: Vec<String>,
    /// An image, a mesh or a voxel model [default: the word KUZURE]
    pub input: Option<String>,
    /// Timed runs of each case, of which the median is reported
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    pub rounds: u32,
}

#[derive(Args)]
pub struct Shared {
    /// Engines to build and run
    #[arg(long, value_delimiter = ',', default_value = "kuzure,rapier,box3d")]
    pub engines: Vec<Engine>,
    /// Timed runs of each engine, of which the median is reported
    #[arg(long, default_value_t = 5, value_parser = value_parser!(u32).range(1..))]
    pub rounds: u32,
    /// Kuzure's SIMD path
    #[arg(long, value_parser = ["auto", "scalar", "sse2", "sse4.2", "avx2", "avx512", "neon"])]
    pub simd: Option<String>,
    /// Also run Kuzure under its `soft` solver
    #[arg(long)]
    pub soft: bool,
    /// Also run Kuzure with AVX2
    #[arg(long)]
    pub avx2: bool,
}

impl Shared {
    /// The chosen engines at their defaults, Kuzure first.
    pub fn entrants(&self) -> Vec<Entrant> {
        let tuning = Tuning { simd: self.simd.clone(), ..Tuning::default() };
        let mut entrants = Vec::new();
        for engine in Engine::ALL {
            let name = engine.name().to_owned();
            if self.engines.contains(&engine) {
                entrants.push(Entrant { name, engine, tuning: tuning.clone() });
            }
            if engine == Engine::Kuzure && self.soft {
                let tuning = Tuning { soft: true, ..tuning.clone() };
                entrants.push(Entrant { name: "Kuzure soft".to_owned(), engine, tuning });
            }
            if engine == Engine::Kuzure && self.avx2 {
                let tuning = Tuning { simd: Some("avx2".into()), ..Tuning::default() };
                entrants.push(Entrant { name: "Kuzure AVX2".to_owned(), engine, tuning });
            }
        }
        entrants
    }
}
