//! Which files in an output folder Kuzure wrote, and so may replace or delete.
//!
//! A folder has no manifest. Its pages are recognised by their markup, and each page vouches for
//! the files that were written with it, as long as they still have the format that Kuzure gave them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

/// The flip book, which lists the frames of its folder.
pub(super) const INDEX: &str = "index.html";
const LESSON: &str = "lesson.html";
const LAB_RESULTS: [&str; 4] = ["03-sink.txt", "04-fixed.txt", "05-iters.txt", "06-stack.txt"];
const LAB_FRAMES: usize = 12;

/// The most bytes read from a page. The flip book of a million frames has 42 MB.
const MAX_PAGE_SIZE: u64 = 64 << 20;

/// The set of file names that a folder output writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FolderKind {
    /// `index.html`, and `0000.png`, `0001.png` and so on.
    Frames,
    /// The lab's pages, pictures and results.
    Lab,
}

/// The files that an earlier run left in a folder.
pub(super) struct EarlierOutput<'a> {
    folder: &'a Path,
    /// The images that `index.html` lists, if it is Kuzure's flip book.
    listed_images: Option<BTreeSet<String>>,
    has_lesson: bool,
}

impl<'a> EarlierOutput<'a> {
    pub fn read(folder: &'a Path) -> Self {
        let page = |name, markers: [&str; 3]| {
            let text = String::from_utf8(read_start(&folder.join(name), MAX_PAGE_SIZE)?).ok()?;
            markers.iter().all(|marker| text.contains(marker)).then_some(text)
        };
        // Every release must keep these markers in its pages.
        let icon = r#"<link rel="icon" href="data:,">"#;
        let flip_book = page(INDEX, [icon, r#"<main data-fps=""#, r#"aria-label="Frame">"#]);
        let lesson = page(LESSON, [icon, "<title>Why stacks sink</title>", r#"<p id="sweeps">"#]);
        let listed_images = flip_book.as_deref().and_then(listed_images);
        Self { folder, listed_images, has_lesson: lesson.is_some() }
    }

    /// Refuses a folder in which an output of this kind would replace somebody else's file.
    pub fn check_before_writing(&self, kind: FolderKind) -> io::Result<()> {
        let mut names = BTreeSet::new();
        for entry in fs::read_dir(self.folder)? {
            // On a file system that ignores case, `Index.html` is in the way too.
            names.insert(entry?.file_name().to_string_lossy().to_lowercase());
        }
        // The number of frames is not known yet. Beside an earlier output, numbered files past its
        // last frame are left to the check at commit; elsewhere any numbered file is refused.
        let is_at_risk = |name: &str| match (kind, &self.listed_images) {
            _ if name == INDEX => true,
            (FolderKind::Lab, _) => is_lab_file(name),
            (FolderKind::Frames, Some(listed)) => is_frame(name) && listed.contains(name),
            (FolderKind::Frames, None) => is_frame(name),
        };
        names.iter().filter(|name| is_at_risk(name)).try_for_each(|name| self.check_replace(name))
    }

    /// Refuses a name that is taken by anything that Kuzure did not write.
    pub fn check_replace(&self, name: &str) -> io::Result<()> {
        let path = self.folder.join(name);
        if path.symlink_metadata().is_err() || self.wrote(name) {
            return Ok(());
        }
        let advice = "move it, or choose another folder";
        let cause = format!("{} was not written by Kuzure; {advice}", path.display());
        Err(io::Error::new(io::ErrorKind::AlreadyExists, cause))
    }

    /// The numbered frames of the earlier output.
    pub fn frames(&self) -> impl Iterator<Item = &str> {
        let listed = self.listed_images.iter().flatten().map(String::as_str);
        listed.filter(|name| is_frame(name) && self.wrote(name))
    }

    fn wrote(&self, name: &str) -> bool {
        let path = self.folder.join(name);
        let is_listed = self.listed_images.as_ref().is_some_and(|listed| listed.contains(name));
        match name {
            INDEX => self.listed_images.is_some(),
            LESSON => self.has_lesson,
            _ if LAB_RESULTS.contains(&name) => self.has_lesson && is_key_value_file(&path),
            _ => (is_listed || self.has_lesson && is_lab_file(name)) && is_bare_png(&path),
        }
    }
}

/// The images of a flip book that was written for a folder, where each has its file name as `alt`.
fn listed_images(page: &str) -> Option<BTreeSet<String>> {
    let name = |tag: &str| {
        let (name, rest) = tag.split_once(r#"" alt=""#)?;
        rest.starts_with(name).then(|| name.to_string())
    };
    page.split(r#"<img src=""#).skip(1).map(name).collect()
}

fn is_frame(name: &str) -> bool {
    let is_number = |stem: &str| stem.len() >= 4 && stem.bytes().all(|byte| byte.is_ascii_digit());
    name.strip_suffix(".png").is_some_and(is_number)
}

fn is_lab_file(name: &str) -> bool {
    [LESSON, "00-check.png", "stack.png"].contains(&name)
        || LAB_RESULTS.contains(&name)
        || (0..LAB_FRAMES).any(|frame| name == format!("f{frame:02}.png"))
}

/// Whether `IDAT` directly follows `IHDR`. Image editors put metadata chunks between them.
fn is_bare_png(path: &Path) -> bool {
    let start = read_start(path, 41).unwrap_or_default();
    start.starts_with(b"\x89PNG") && start.get(37..) == Some(b"IDAT")
}

/// Whether every line is `key=number`.
fn is_key_value_file(path: &Path) -> bool {
    let is_pair =
        |line: &str| line.split_once('=').is_some_and(|(_, value)| value.parse::<f32>().is_ok());
    read_start(path, 4096).is_some_and(|text| String::from_utf8_lossy(&text).lines().all(is_pair))
}

/// Up to `limit` bytes of a regular file. Kuzure writes no symbolic links.
fn read_start(path: &Path, limit: u64) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(limit).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}
