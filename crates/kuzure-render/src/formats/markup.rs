//! Escaping and templates for HTML.

use std::fmt::Write;

/// Escapes text for use between tags or in a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' | '<' | '>' | '"' | '\'' => _ = write!(escaped, "&#{};", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Percent-encodes a relative path, so that `#`, `?` and `:` have no special meaning.
pub fn encode_url(path: &str) -> String {
    let mut escaped = String::with_capacity(path.len());
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"-._/".contains(&byte) {
            escaped.push(byte.into());
        } else {
            _ = write!(escaped, "%{byte:02X}");
        }
    }
    escaped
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
