//! A page that flips through picture files.

use super::markup::{address, escape, fill};

/// A web page that plays pictures at `fps` frames a second, with pause and scrub. `files` are
/// their paths from the page. It works from disk and from any static server.
pub fn flip_book(title: &str, files: &[impl AsRef<str>], fps: f64) -> String {
    let image = |file: &str| format!("<img src=\"{}\" alt=\"{}\">\n", address(file), escape(file));
    let images: String = files.iter().map(|file| image(file.as_ref())).collect();
    let values = [("title", &*escape(title)), ("fps", &fps.to_string()), ("images", &images)];
    fill(include_str!("flip_book.html"), &values)
}
