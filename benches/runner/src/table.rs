//! Markdown tables and the numbers in them.

/// Lays rows out as a table that also reads well unrendered. The first row is the heading, and the
/// first column is text.
pub fn markdown(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(3, usize::max);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |cells: &Vec<String>| {
        let padded = cells.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
            if column == 0 { format!("| {cell:<width$} ") } else { format!("| {cell:>width$} ") }
        });
        padded.collect::<String>() + "|\n"
    };
    let rule = widths
        .iter()
        .enumerate()
        .map(|(column, &width)| "-".repeat(width - 1) + if column == 0 { "-" } else { ":" });
    line(&rows[0]) + &line(&rule.collect()) + &rows[1..].iter().map(line).collect::<String>()
}

/// Three significant digits, down to a thousandth.
pub fn number(value: f64) -> String {
    let decimals = (2.0 - value.abs().log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$}")
}

/// A length in m, with the unit that suits it.
pub fn length(metres: f64) -> String {
    if metres < 1.0 {
        format!("{} mm", number(metres * 1e3))
    } else {
        format!("{} m", number(metres))
    }
}
