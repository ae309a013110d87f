//! `kuzure play`.

use std::path::PathBuf;

use clap::Args;
use kuzure::{Animation, JobError};
use serde_json::json;

use crate::flags::{Common, Pictures, given};
use crate::watcher::Watcher;

const EXAMPLES: &str = "\
Examples:
  kuzure play take.json --camera top -o top.gif
  kuzure play take.json --fps 24 -o take.glb";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Play {
    /// A trajectory, as -o take.json writes it
    trajectory: PathBuf,
    #[command(flatten)]
    pictures: Pictures,
    #[command(flatten)]
    common: Common,
}

impl Play {
    pub fn execute(self, watcher: &Watcher) -> Result<String, JobError> {
        let animation = Animation::open(&self.trajectory)?;
        let animation = given(animation, self.common.threads, Animation::threads);
        animation.save(&self.pictures.outputs(), watcher)?;
        let (bodies, frames, dt) =
            (animation.body_count(), animation.frame_count(), animation.dt());
        Ok(if self.common.json {
            let outputs = self.pictures.names();
            json!({"bodies": bodies, "frames": frames, "dt": dt, "outputs": outputs}).to_string()
        } else {
            let (seconds, written) = ((frames - 1) as f32 * dt, self.pictures.written());
            format!(
                "bodies  {bodies}\ntime    {seconds:.2} s in {frames} frames\nwrote   {written}"
            )
        })
    }
}
