//! Lenient matching of typed keywords, with suggestions.

/// The Jaro-Winkler similarity, from 0 to 1, from which a known word is suggested for a wrong one.
const MIN_SIMILARITY: f64 = 0.8;

/// Whether a typed word equals a known one, ignoring case, spaces, hyphens and underscores.
pub fn same(typed: &str, known: &str) -> bool {
    fn letters(word: &str) -> impl Iterator<Item = u8> {
        word.trim().bytes().filter(|c| !b"_- ".contains(c)).map(|c| c.to_ascii_lowercase())
    }
    typed == known || letters(typed).eq(letters(known))
}

/// What to type instead: the nearest known word, or all of them if none is near.
pub fn advice(typed: &str, known: &[&str]) -> String {
    let typed: String = typed.to_lowercase().chars().take(64).collect();
    let scored = known.iter().rev().map(|word| (strsim::jaro_winkler(&typed, word), word));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((similarity, word)) if similarity >= MIN_SIMILARITY => {
            format!("did you mean `{word}`?")
        }
        _ => format!("expected one of `{}`", known.join("`, `")),
    }
}

/// The known word that was typed, or a message that calls it an unknown `what`.
pub fn choose<'k>(what: &str, typed: &str, known: &[&'k str]) -> Result<&'k str, String> {
    known.iter().copied().find(|word| same(typed, word)).ok_or_else(|| {
        format!("unknown {what} `{}`; {}", typed.escape_debug(), advice(typed, known))
    })
}
