//! `kuzure run`.

use std::path::PathBuf;

use clap::Args;
use kuzure::{
    Backward, BodyReport, EventReport, JobError, JointReport, RunOptions, RunReport, Scene,
    SceneOptions, Show,
};
use serde_json::{Value, json};

use crate::flags::{CommonFlags, OutputFlags, RunFlags, apply_flag};
use crate::progress::TerminalProgress;

const RUN_EXAMPLES: &str = "\
Examples:
  kuzure run dominoes -o dominoes.gif
  kuzure run house.vox --pieces 5000 --ball -o fall.mp4 -o fall.html
  kuzure run scene.toml --seconds 10 --json
  kuzure run tower --pieces 60 --set solver.type=soft -o frames/
  kuzure run scene.toml --backward --lift-off 0.05 -o past.gif
  kuzure run bridge --show forces,velocity -o bridge.gif
  kuzure run arch --set bodies.keystone.mass=60000 -o arch.gif";

fn run_help() -> String {
    let scenes = Scene::catalogue().map(|(name, about)| format!("  {name:<9} {about}\n"));
    format!("Built-in scenes:\n{}\n{RUN_EXAMPLES}", scenes.collect::<String>())
}

#[derive(Args)]
#[command(after_help = run_help())]
pub struct Run {
    /// A .toml or .json scene, a voxel model, or the name of a built-in scene
    input: PathBuf,
    /// Throw a wrecking ball at it
    #[arg(long)]
    ball: bool,
    /// Compute the past instead; outputs play forward, up to the scene as it is given
    #[arg(long)]
    backward: bool,
    /// With --backward, the probability per step that a resting contact had just landed; try 0.05
    #[arg(long, value_name = "P", default_value_t = 0.0, requires = "backward")]
    lift_off: f32,
    #[command(flatten)]
    job: JobFlags,
}

#[derive(Args)]
#[command(allow_negative_numbers = true)]
struct JobFlags {
    /// The most bodies in a model or a built-in scene [default for a model: 3000]
    #[arg(long, value_name = "N")]
    pieces: Option<usize>,
    /// The edge of a voxel [default: 1, or for .vox what keeps the model within 32 m]
    #[arg(long, value_name = "METRES")]
    voxel_size: Option<f64>,
    /// Override a scene key, such as solver.type=soft or bodies.0.mass=2; may repeat
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Draw vectors in pictures: any of contacts,forces,velocity
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = vectors)]
    show: Vec<Show>,
    #[command(flatten)]
    run_flags: RunFlags,
    #[command(flatten)]
    common: CommonFlags,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("give KEY=VALUE, such as solver.type=soft")?;
    Ok((key.trim().into(), value.into()))
}

fn vectors(text: &str) -> Result<Show, &'static str> {
    match text.trim().to_ascii_lowercase().as_str() {
        "contacts" => Ok(Show::Contacts),
        "forces" => Ok(Show::Forces),
        "velocity" => Ok(Show::Velocity),
        _ => Err("give any of contacts,forces,velocity"),
    }
}

impl Run {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        let scene = Scene::open(&self.input, &self.job.scene_options().ball(self.ball), progress)?;
        let backward = Backward::default().lift_off(self.lift_off).seed(self.job.common.seed);
        self.job.execute(&scene, self.backward.then_some(backward), progress)
    }
}

impl JobFlags {
    fn scene_options(&self) -> SceneOptions {
        let options = SceneOptions::default().seed(self.common.seed);
        let options = apply_flag(options, self.pieces, SceneOptions::pieces);
        let options = apply_flag(options, self.voxel_size, SceneOptions::voxel_size);
        self.set.iter().fold(options, |options, (key, value)| options.set(key, value))
    }

    fn execute(
        &self,
        scene: &Scene,
        backward: Option<Backward>,
        progress: &TerminalProgress,
    ) -> Result<String, JobError> {
        scene.notes().iter().for_each(|note| progress.note(note));
        let options =
            self.common.apply(self.run_flags.options(), RunOptions::threads, RunOptions::simd);
        let options = apply_flag(options, backward, RunOptions::backward);
        let options = self.show.iter().copied().fold(options, RunOptions::show);
        let report = kuzure::run(scene, &options, progress)?;
        let describe = if self.common.json { as_json } else { as_text };
        Ok(describe(scene, &report, &self.run_flags.output))
    }
}

fn as_json(scene: &Scene, report: &RunReport, output: &OutputFlags) -> String {
    let body = |body: &BodyReport| {
        json!({
            "name": body.name,
            "position": body.position,
            "rotation": body.rotation,
            "velocity": body.velocity,
            "angular_velocity": body.angular_velocity,
            "asleep": body.asleep,
            "user_data": body.user_data,
            "solver": body.solver.map(|solver| solver.to_string()),
        })
    };
    let joint = |JointReport { name, position, force, torque, .. }: &JointReport| json!({"name": name, "position": position, "force": force, "torque": torque});
    let event = |EventReport { time, kind, bodies, joint, .. }: &EventReport| json!({"time": time, "type": kind.to_string(), "bodies": bodies, "joint": joint});
    let model = scene.model().map(|model| {
        json!({
            "voxel_count": model.voxel_count,
            "voxel_size": model.voxel_size,
            "pieces": model.pieces,
            "coarseness": model.coarseness,
            "unsupported": model.unsupported,
        })
    });
    json!({
        "steps": report.steps,
        "dt": scene.dt(),
        "threads": report.threads,
        "simd": report.simd.to_string(),
        "step_ms": report.step_ms,
        "stage_ms": report.profile.stage_ms().collect::<Value>(),
        "serial_ms": report.profile.serial_ms(),
        "slowest_step_ms": report.profile.slowest_step_ms(),
        "state_hash": format!("{:016x}", report.state_hash),
        "model": model,
        "outputs": output.names(),
        "bodies": report.bodies.iter().map(|state| state.as_ref().map(body)).collect::<Value>(),
        "joints": report.joints.iter().map(|state| state.as_ref().map(joint)).collect::<Value>(),
        "events": report.events.iter().map(event).collect::<Value>(),
    })
    .to_string()
}

fn as_text(scene: &Scene, report: &RunReport, output: &OutputFlags) -> String {
    let mut rows = Vec::new();
    if let Some(model) = scene.model() {
        let kuzure::ModelReport { voxel_count, voxel_size, pieces, coarseness, .. } = model;
        let detail =
            if *coarseness > 1 { format!(", coarsened {coarseness} times") } else { String::new() };
        rows.push((
            "model",
            format!("{voxel_count} voxels of {voxel_size} m as {pieces} bricks{detail}"),
        ));
    }
    if let Some(count @ 1..) = scene.model().map(|model| model.unsupported) {
        rows.push(("", format!("{count} of them have nothing to carry them")));
    }
    let RunReport { steps, step_ms, simd, threads, state_hash, .. } = report;
    let present = || report.bodies.iter().flatten();
    let asleep = present().filter(|body| body.asleep).count();
    rows.extend([
        ("bodies", format!("{}, of which {asleep} asleep at the end", present().count())),
        ("time", format!("{:.2} s in {steps} steps", *steps as f32 * scene.dt())),
        ("speed", format!("{step_ms:.3} ms a step (simd {simd}, threads {threads})")),
        ("state", format!("{state_hash:016x}")),
        ("wrote", output.written()),
    ]);
    let lines: Vec<_> = rows.iter().map(|(label, text)| format!("{label:<7} {text}")).collect();
    lines.join("\n")
}
