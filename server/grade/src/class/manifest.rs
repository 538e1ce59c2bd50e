//! Reads `manifest.csv`, which lists the class in Labcade's own download of a hand-in.

use labcade_game_api::pack::decode_text;

pub(super) const MANIFEST: &str = "manifest.csv";

/// One student of the class.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Row {
    /// Their name and student id.
    pub student: String,
    /// The path of their work, which a team shares. It is empty if they handed in nothing.
    pub file: String,
    pub is_late: bool,
}

/// Returns `None` for a file that is not such a manifest.
pub(super) fn rows(bytes: &[u8]) -> Option<Vec<Row>> {
    let text = decode_text(bytes);
    // A spreadsheet may have saved it again, with its own separator.
    b",;\t".iter().find_map(|&separator| {
        let mut table = csv::ReaderBuilder::new();
        table.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut records = table.from_reader(text.as_bytes()).into_records().flatten();
        let [player, id, file, late] = records.find_map(|headings| {
            let column = |name| headings.iter().position(|it| it.eq_ignore_ascii_case(name));
            Some([column("player")?, column("student_id")?, column("file")?, column("late")?])
        })?;
        let row = |record: csv::StringRecord| {
            let cell = |column| record.get(column).unwrap_or_default();
            let student = format!("{} {}", cell(player), cell(id));
            // This drops the apostrophe that keeps a name from running as a formula.
            let student = student.trim_start_matches(|c: char| !c.is_alphanumeric()).trim();
            record.iter().any(|cell| !cell.is_empty()).then(|| Row {
                student: student.into(),
                file: cell(file).into(),
                is_late: cell(late).eq_ignore_ascii_case("yes"),
            })
        };
        Some(records.filter_map(row).collect())
    })
}

#[cfg(test)]
mod tests {
    use super::{Row, rows};

    #[test]
    fn a_manifest_that_was_saved_again_gives_the_same_rows() {
        let row = |student: &str, file: &str, is_late| Row {
            student: student.into(),
            file: file.into(),
            is_late,
        };
        let expected = [row("A, B 007", "A 007/a.zip", true), row("C", "", false)];
        for text in [
            "\u{feff}player,student_id,file,late\r\n\"'=A, B\",007,A 007/a.zip,yes\r\nC,,,\r\n",
            "Week 3\nLate; Player;Student_ID;File\n\nYES;A, B;007; A 007/a.zip\n;C\n;;;\n",
        ] {
            assert_eq!(rows(text.as_bytes()).unwrap(), expected, "{text}");
        }
        assert_eq!(rows(b"file,size\nhero.png,10\n"), None);
    }
}
