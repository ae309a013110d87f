//! Puts text into web pages so that it stays text.

use std::fmt::Write;

/// Text that is safe between tags and in a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(safe, "&#{};", u32::from(letter)),
            _ => safe.push(letter),
        }
    }
    safe
}

/// A relative path as an address, in which `#`, `?` and `:` are only letters of a name.
pub fn address(path: &str) -> String {
    let mut safe = String::with_capacity(path.len());
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._/".contains(&byte) {
            safe.push(byte.into());
        } else {
            _ = write!(safe, "%{byte:02X}");
        }
    }
    safe
}

/// Replaces each `{{name}}` in a template, in one pass, so that no value is searched for names.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split("{{");
    let mut page = String::from(pieces.next().unwrap_or_default());
    for (name, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
        page.extend(values.iter().filter(|value| value.0 == name).map(|value| value.1));
        page.push_str(rest);
    }
    page
}
