//! A page that flips through picture files.

use super::markup::{address, escape, fill};

/// A web page that plays pictures at `fps` frames a second, with pause and scrub. `files` are
/// their paths from the page. It works from disk and from any static server.
pub fn flip_book(title: &str, files: &[impl AsRef<str>], fps: f64) -> String {
    let frames = files.iter().map(|file| (address(file.as_ref()), escape(file.as_ref())));
    page(title, "", frames, fps)
}

/// The same for frames that are each an address and a safe text, below some markup.
pub fn page(
    title: &str,
    above: &str,
    frames: impl Iterator<Item = (String, String)>,
    fps: f64,
) -> String {
    let image = |(address, text)| format!("<img src=\"{address}\" alt=\"{text}\">\n");
    let (title, fps, images) =
        (escape(title), fps.to_string(), frames.map(image).collect::<String>());
    let values = [("title", &*title), ("above", above), ("fps", &fps), ("images", &images)];
    fill(include_str!("flip_book.html"), &values)
}
