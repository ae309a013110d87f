//! One web page that holds the player, and a deflated clip for it.

use std::io::{self, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use kuzure_core::progress::Progress;

use super::markup::{escape, fill};
use crate::error::Error;
use crate::shot::Shot;

/// The player's modules, each after those that it imports.
const MODULES: [&str; 9] = [
    include_str!("../../viewer/clip.js"),
    include_str!("../../viewer/vectors.js"),
    include_str!("../../viewer/shaders.js"),
    include_str!("../../viewer/meshes.js"),
    include_str!("../../viewer/skins.js"),
    include_str!("../../viewer/batch.js"),
    include_str!("../../viewer/renderer.js"),
    include_str!("../../viewer/viewer.js"),
    include_str!("../../viewer/player.js"),
];

pub fn write(out: &mut dyn Write, shot: &Shot, progress: &dyn Progress) -> Result<(), Error> {
    let template = include_str!("../../viewer/player.html");
    let (before, after) = template.split_once("{{clip}}").expect("the page has a place for it");
    out.write_all(fill(before, &[("title", &escape(&shot.options.title))]).as_bytes())?;
    let text = EncoderWriter::new(WriteAll(out), &BASE64_STANDARD);
    let mut clip = ZlibEncoder::new(text, Compression::new(4));
    super::clip::write(&mut clip, shot, progress)?;
    clip.finish()?.finish()?;
    // Without their imports, the modules concatenate into one.
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let viewer: String = lines.filter(|line| !line.starts_with("import ")).collect();
    Ok(out.write_all(fill(after, &[("viewer", &viewer)]).as_bytes())?)
}

/// Turns a short write into an error. `EncoderWriter` would retry for ever on a full writer.
struct WriteAll<'a>(&'a mut dyn Write);

impl Write for WriteAll<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write_all(bytes).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
