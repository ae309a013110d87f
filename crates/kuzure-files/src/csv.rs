//! A recording as CSV: one row for each body that is present in each frame.

use std::io::{self, Write};

use kuzure_core::frames::Recording;
use kuzure_core::progress::{Progress, report_progress};

use crate::trajectory::pose_numbers;

const HEADER: &str = "time,body,name,x,y,z,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,energy";

/// Writes the time, pose, velocity and energy of each body.
pub fn write(
    recording: &Recording,
    out: &mut dyn Write,
    progress: &dyn Progress,
) -> io::Result<()> {
    let tracks = recording.tracks();
    let names: Vec<_> = tracks
        .iter()
        .map(|track| track.actor().name.as_deref().map(quote).unwrap_or_default())
        .collect();
    writeln!(out, "{HEADER}")?;
    for frame in 0..recording.frame_count() {
        report_progress(progress, "writing rows", frame, recording.frame_count())
            .map_err(io::Error::other)?;
        // Seven digits are all that the step has, and more would show 5 s as 5.0000005.
        let time = format!("{:.6e}", frame as f64 * f64::from(recording.header().dt));
        let time = time.parse::<f64>().map_err(io::Error::other)?.to_string();
        for (body, (track, name)) in tracks.iter().zip(&names).enumerate() {
            let Some(motion) = track.at(frame) else { continue };
            write!(out, "{time},{body},{name}")?;
            let velocities =
                [motion.velocity, motion.angular_velocity].map(|velocity| velocity.to_array());
            for number in pose_numbers(&motion.pose).iter().chain(velocities.as_flattened()) {
                write!(out, ",{number:?}")?;
            }
            writeln!(out, ",{:?}", motion.energy)?;
        }
    }
    Ok(())
}

/// Text in quotes, and behind an apostrophe if a spreadsheet would run it as a formula.
fn quote(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}
