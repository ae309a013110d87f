//! `kuzure play`.

use std::path::PathBuf;

use clap::Args;
use kuzure::{Animation, JobError};
use serde_json::json;

use crate::flags::{CommonFlags, OutputFlags, apply_flag};
use crate::progress::TerminalProgress;

const EXAMPLES: &str = "\
Examples:
  kuzure play take.json --camera top -o top.gif
  kuzure play take.json --fps 24 -o take.glb";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Play {
    /// A trajectory, as -o FILE.json writes it
    trajectory: PathBuf,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    common: CommonFlags,
}

impl Play {
    pub fn execute(self, progress: &TerminalProgress) -> Result<String, JobError> {
        let animation = Animation::open(&self.trajectory)?;
        let animation = apply_flag(animation, self.common.threads, Animation::threads);
        animation.save(&self.output.outputs(), progress)?;
        let (bodies, frames, dt) =
            (animation.body_count(), animation.frame_count(), animation.dt());
        Ok(if self.common.json {
            let outputs = self.output.names();
            json!({"bodies": bodies, "frames": frames, "dt": dt, "outputs": outputs}).to_string()
        } else {
            let (seconds, written) = ((frames - 1) as f32 * dt, self.output.written());
            format!(
                "bodies  {bodies}\ntime    {seconds:.2} s in {frames} frames\nwrote   {written}"
            )
        })
    }
}
