//! A page that flips through picture files.

use super::markup::{encode_url, escape, fill};

/// A web page that plays pictures at `fps` frames a second, with pause and scrub. `files` are
/// their paths from the page. It works from disk and from any static server.
pub fn flip_book(title: &str, files: &[impl AsRef<str>], fps: f64) -> String {
    let frames = files.iter().map(|file| (encode_url(file.as_ref()), escape(file.as_ref())));
    page(title, "", frames, fps)
}

/// A flip book of frames that are each a URL and an escaped caption, below the markup `above`.
pub fn page(
    title: &str,
    above: &str,
    frames: impl Iterator<Item = (String, String)>,
    fps: f64,
) -> String {
    let image = |(url, caption)| format!("<img src=\"{url}\" alt=\"{caption}\">\n");
    let (title, fps, images) =
        (escape(title), fps.to_string(), frames.map(image).collect::<String>());
    let values = [("title", &*title), ("above", above), ("fps", &fps), ("images", &images)];
    fill(include_str!("flip_book.html"), &values)
}
