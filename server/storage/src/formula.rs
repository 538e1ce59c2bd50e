//! Keeps a user's text from running as a formula in a spreadsheet.

use std::borrow::Cow;

/// Puts an apostrophe before text that a spreadsheet would run. In locales whose list separator is a
/// semicolon, a new cell starts after each semicolon, so each such part is escaped too.
pub fn escape_formula(cell: &str) -> Cow<'_, str> {
    let is_formula = |text: &str| {
        text.trim_start_matches([' ', '"']).starts_with(['=', '+', '-', '@', '\t', '\r'])
    };
    if cell.parse::<i64>().is_ok_and(|number| number < 0) || !cell.split(';').any(is_formula) {
        return cell.into();
    }
    let parts =
        cell.split(';').map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" }));
    parts.collect::<Vec<_>>().join(";").into()
}

#[cfg(test)]
mod tests {
    use super::escape_formula;

    #[test]
    fn no_cell_is_a_formula_and_numbers_stay_numbers() {
        let cells =
            ["=1+1", "+1", "-1+1", "@A1", "a;=1", "-5", "Anne-Marie", "007"].map(escape_formula);
        assert_eq!(cells, ["'=1+1", "'+1", "'-1+1", "'@A1", "a;'=1", "-5", "Anne-Marie", "007"]);
    }
}
