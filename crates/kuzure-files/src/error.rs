//! Errors in files, and reading a file within a size limit.

use std::fmt;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

/// The largest input, in bytes: a scene of about three million bodies.
const MAX_FILE_SIZE: u64 = 1 << 29;

/// Characters of a line that are quoted on each side of an error.
const QUOTE_CHARS: usize = 50;

/// An error in a file. It is displayed as `file:line: cause`; `{:#}` also quotes the line.
#[derive(Clone, Debug)]
pub struct FileError {
    source: String,
    cause: String,
    quote: Option<Quote>,
    io_error: Option<Arc<io::Error>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Quote {
    line: usize,
    before: String,
    after: String,
}

impl FileError {
    /// An error in a whole file, or in another named source.
    pub fn new(source: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { source: source.to_string(), cause: cause.to_string(), quote: None, io_error: None }
    }

    /// An I/O error, displayed as "cannot `action`".
    pub fn io(path: &Path, action: &str, error: &io::Error) -> Self {
        let reason = error.to_string();
        let reason = reason.split(" (os error").next().unwrap_or_default();
        let copy = match error.raw_os_error() {
            Some(code) => io::Error::from_raw_os_error(code),
            None => io::Error::new(error.kind(), reason),
        };
        let io_error = Some(Arc::new(copy));
        Self { io_error, ..Self::new(path.display(), format!("cannot {action}: {reason}")) }
    }

    /// Attaches the I/O error that is behind this one.
    #[must_use]
    pub fn caused_by(self, error: io::Error) -> Self {
        Self { io_error: Some(Arc::new(error)), ..self }
    }

    /// Locates the error at a byte offset in the file's text.
    pub(crate) fn at(self, text: &str, offset: usize) -> Self {
        let offset = (0..=offset.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let (head, tail) = text.split_at(offset.unwrap_or(0));
        // Control characters could drive the terminal that shows the quote.
        let clip = |chars: &mut dyn Iterator<Item = char>| -> String {
            let line = chars.take_while(|&c| c != '\n').take(QUOTE_CHARS);
            line.map(|c| if c.is_control() { ' ' } else { c }).collect()
        };
        let before = clip(&mut head.chars().rev()).chars().rev().collect();
        let line = 1 + head.matches('\n').count();
        Self { quote: Some(Quote { line, before, after: clip(&mut tail.chars()) }), ..self }
    }

    /// The line of the error, counted from 1, if it has one.
    pub fn line(&self) -> Option<usize> {
        self.quote.as_ref().map(|quote| quote.line)
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(Quote { line, before, after }) = &self.quote else {
            return write!(f, "{}: {}", self.source, self.cause);
        };
        write!(f, "{}:{line}: {}", self.source, self.cause)?;
        if f.alternate() {
            let indent = " ".repeat(before.chars().count());
            write!(f, "\n  | {before}{}\n  | {indent}^", after.trim_end())?;
        }
        Ok(())
    }
}

impl std::error::Error for FileError {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.io_error.as_deref()?)
    }
}

/// The bytes of an input file.
pub fn read(path: &Path) -> Result<Vec<u8>, FileError> {
    read_at_most(path, MAX_FILE_SIZE)
}

/// The bytes of an input file of at most `limit` bytes.
pub(crate) fn read_at_most(path: &Path, limit: u64) -> Result<Vec<u8>, FileError> {
    let read_error = |error| FileError::io(path, "read it", &error);
    let (file, mut bytes) = (std::fs::File::open(path).map_err(read_error)?, Vec::new());
    // A pipe has no length in its metadata, so the read is bounded too.
    let stated = file.metadata().map_err(read_error)?.len();
    if stated > limit
        || file.take(limit + 1).read_to_end(&mut bytes).map_err(read_error)? as u64 > limit
    {
        let cause = format!("the file is over the limit of {} MiB", limit >> 20);
        return Err(FileError::new(path.display(), cause));
    }
    Ok(bytes)
}
