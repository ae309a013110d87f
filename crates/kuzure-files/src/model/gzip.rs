//! Gzip decompression, with a size limit.

use std::borrow::Cow;
use std::io::{self, Read};

use flate2::bufread::GzDecoder;

use super::{TRUNCATED, damaged};

pub(super) const MAGIC: &[u8] = &[0x1f, 0x8b];

/// The most bytes that a file may decompress to. A railway station of 800,000 blocks takes 6 MiB.
const MAX_DECOMPRESSED: u64 = 1 << 28;

/// The content of a gzipped file, or any other file as it is.
pub(super) fn decompress(bytes: &[u8]) -> Result<Cow<'_, [u8]>, String> {
    if !bytes.starts_with(MAGIC) {
        return Ok(bytes.into());
    }
    let stream = || GzDecoder::new(bytes).take(MAX_DECOMPRESSED + 1);
    // A first pass only counts, so that a decompression bomb costs no memory.
    let size = io::copy(&mut stream(), &mut io::sink()).map_err(explain)?;
    if size > MAX_DECOMPRESSED {
        return Err(format!(
            "the file unpacks to over the limit of {} MiB",
            MAX_DECOMPRESSED >> 20
        ));
    }
    let mut content = Vec::with_capacity(size as usize);
    stream().read_to_end(&mut content).map_err(explain)?;
    Ok(content.into())
}

fn explain(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::UnexpectedEof { TRUNCATED.into() } else { damaged(error) }
}
