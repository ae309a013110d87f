//! Decodes text in the encodings that editors save.

use std::borrow::Cow;

use super::ParseError;

/// Decodes UTF-8 or UTF-16, with or without a byte-order mark. On an error, the lossy text is
/// returned too, to quote from.
pub(crate) fn decode(bytes: &[u8]) -> (Cow<'_, str>, Option<ParseError>) {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    let (mut text, valid) = match bytes {
        [0xff, 0xfe, rest @ ..] | rest @ [1..=0x7f, 0, ..] => {
            (utf16(rest, u16::from_le_bytes), true)
        }
        [0xfe, 0xff, rest @ ..] | rest @ [0, 1..=0x7f, ..] => {
            (utf16(rest, u16::from_be_bytes), true)
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => {
            (String::from_utf8_lossy(rest), str::from_utf8(rest).is_ok())
        }
    };
    // No-break spaces come with text that is copied from a web page, and cannot be seen.
    if text.contains(['\r', '\u{a0}']) {
        text = text.replace("\r\n", "\n").replace('\r', "\n").replace('\u{a0}', " ").into();
    }
    let error =
        text.find(char::REPLACEMENT_CHARACTER).filter(|_| !valid).map(|offset| ParseError {
            offset,
            cause: "this is not UTF-8 or UTF-16 text; save the file as UTF-8".into(),
        });
    (text, error)
}
