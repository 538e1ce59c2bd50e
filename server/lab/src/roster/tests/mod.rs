mod exports;
mod recognition;
mod workbooks;

use proptest::{prelude::*, test_runner::RngSeed};
use serde_json::json;

use super::*;

fn read(file: impl AsRef<[u8]>) -> Result<Roster, RosterError> {
    Roster::read(file.as_ref(), &Corrections::default())
}

fn pairs_of(roster: Roster) -> Vec<String> {
    roster.rows.into_iter().map(|row| format!("{}|{}", row.name, row.student_id)).collect()
}

fn pairs(file: impl AsRef<[u8]>) -> Vec<String> {
    pairs_of(read(file).unwrap())
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file).unwrap_err().to_string()
}

const EXPECTED: [&str; 2] = ["Zoé Müller|007", "Bo O'Neil|0120"];

#[test]
fn every_layout_reads_the_same() {
    for file in [
        "name,student_id\nZoé Müller,007\nBo O'Neil,0120\n",
        "Student ID;Full Name\r\n007;Zoé Müller\r\n0120;Bo O'Neil",
        "Surname\tGiven name(s)\tStudent #\nMüller\tZoé\t007\nO'Neil\tBo\t0120\n",
        "Class list, spring\nName:,Games 101\n\nFirst name,Last name,ID number,Email address\n\
         Zoé,Müller,007,z@example.org\n,,,\nBo,O'Neil,0120,b@example.org\n\nTotal,2\n",
        "sep=;\nNom;Prénom;N° étudiant\nMüller;Zoé;007\nO'Neil;Bo;0120\n",
        "Name;Vorname;Matrikelnummer\nMüller;Zoé;007\nO'Neil;Bo;0120\n",
        ", NAME , ID ,,\n, \"Zoé  Müller\" , =\"007\" ,,\n, NAME , ID ,,\n,Bo\u{a0}O'Neil,'0120,,\n",
        "OrgDefinedId,Username,Last Name,First Name,End-of-Line Indicator\n\
         #007,#zm,Müller,Zoé,#\n#0120,#bo,O'Neil,Bo,#\n",
        "Student,ID,SIS User ID,SIS Login ID,Quiz (1)\n,,,,Manual Posting\n    Points Possible,,,,10\n\
         Zoé Müller,51,007,zm,9\nBo O'Neil,52,0120,bo,\n\"Student, Test\",53,,a1b2,\n",
        "```\n| Name | ID |\n|---|---|\n| Zoé Müller | 007 |\n| Bo O'Neil | 0120 |\n```\n",
        "Name,ID\nZoé Müller,007\nBo O'Neil,0120\n,\nExported on 3 May,\n",
        "Name,ID,Section\nZoé Müller,007,A\nBo O'Neil,0120,A\nZoé Müller,007,B\n",
    ] {
        assert_eq!(pairs(file), EXPECTED, "{file}");
    }
}

#[test]
fn the_schools_id_is_found_under_any_usual_heading_and_wins_over_an_email() {
    for heading in
        ["Student ID No.", "Matriculation No.", "Registration No", "University Number", "School ID"]
    {
        let file = format!("No.,Name,Email,Phone number,{heading}\n1,Ada,a@example.org,555,007");
        assert_eq!(pairs(file), ["Ada|007"], "{heading}");
    }
}

#[test]
fn the_header_is_told_from_labels_above_it_and_may_take_two_rows() {
    let whole = "Zoé Müller,007\nBo O'Neil,0120\n";
    let split = "007,Müller,Zoé\n0120,O'Neil,Bo\n";
    for file in [
        format!("Course Name,Games\nName,Teacher A,ID,CS101\n\nStudent Name,ID\n{whole}"),
        format!("Name,ID,Lab 1,Lab 2,Lab 3\n{whole}Name,ID\n"),
        format!("Student ID,Name,,Email\n,Last,First,\n{split}"),
        format!("Student ID,Name\n,Last,First\n{split}"),
        format!("Student ID,Name,Name\n(5 digits),Last,First\n{split}"),
    ] {
        assert_eq!(pairs(&file), EXPECTED, "{file}");
    }
    for title in ["Students", "Name:,Games"] {
        assert_eq!(pairs(format!("{title}\nName,Lab 1,Lab 2\nBo,1,2\n")), ["Bo|"]);
    }
}

#[test]
fn every_encoding_reads_the_same() {
    let text = "Name\tID\r\nZoé Müller\t007\r\nBo O'Neil\t0120\r\n";
    let marked = format!("\u{feff}{text}");
    assert_eq!([pairs(text), pairs(&marked)], [EXPECTED; 2]);
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        assert_eq!(pairs(utf16(&marked)), EXPECTED);
        // Without a byte-order mark, UTF-16 is refused rather than misread.
        assert!(refusal(utf16(text)).ends_with("save the roster as CSV in UTF-8"));
    }
    assert_eq!(pairs(encoding_rs::WINDOWS_1252.encode(text).0), EXPECTED);
}

#[test]
fn one_column_of_names_keeps_its_commas_and_its_namesakes() {
    assert_eq!(pairs("Name\nMüller, Zoé\nBo\nBo\n"), ["Müller, Zoé|", "Bo|", "Bo|"]);
}

#[test]
fn an_empty_id_column_gives_way_to_the_next() {
    assert_eq!(pairs("Name,ID number,Username\nBo,,bo12\n"), ["Bo|bo12"]);
}

#[test]
fn a_doubtful_file_is_refused_with_its_line_and_cause() {
    for (file, expected) in [
        ("", "the file is empty"),
        ("\ncolour,size\nred,3\n", "line 2 of the roster: no column is headed \"Name\""),
        ("Who,Role\nAda,Student\nBo,Student\n", "line 1 of the roster: no column is headed"),
        ("Student,A,007\nStudent,B,008\n", "line 1 of the roster: no column is headed"),
        ("Ho,A,007\nNg,B,008\n", "line 1 of the roster: no column is headed"),
        ("Name,ID\n", "line 1 of the roster: no student comes after"),
        (
            "Name,ID\nAda,1\n\n\nBo,1\n",
            "line 5 of the roster: Bo has the id 1, but so has Ada on line 2",
        ),
        ("Name,ID\n,12\n", "line 2 of the roster: the student with the id \"12\" has no name"),
        ("Name,ID\nMüller, Zoé,7\n", "line 2 of the roster: there are 3 cells under 2 headings"),
        ("Name,ID\n\"Ada,1\nBo,2\n", "line 2 of the roster: a quotation mark opens here"),
        ("Name,ID\nAda,1.2E+11\n", "line 2 of the roster: a spreadsheet has shortened the id"),
        ("PK\x03\x04", "this workbook is damaged"),
        ("<table><tr><th>Name</th></tr></table>", "this is a web page"),
    ] {
        assert!(refusal(file).starts_with(expected), "{file}: {}", refusal(file));
    }
    assert!(refusal(format!("Name\n{}", "Bo\n".repeat(10_001))).contains("limit of 10,000"));
}

#[test]
fn the_instructor_corrects_the_columns_and_the_rows() {
    let corrected = |file: &str, corrections| {
        let roster = Roster::read(file.as_bytes(), &serde_json::from_value(corrections).unwrap());
        roster.map(pairs_of).map_err(|error| error.to_string())
    };
    let rows = "Müller,Zoé,007\nO'Neil,Bo,0120\n";
    let unknown = format!("Kin,Called,Ticket\n{rows}");
    assert_eq!(corrected(&unknown, json!({"name": "2,1", "id": 3})).unwrap(), EXPECTED);
    assert_eq!(
        corrected(rows, json!({"name": "2,1", "id": 3, "headings": false})).unwrap(),
        EXPECTED
    );
    assert_eq!(corrected("Name,ID\nBo,1\nCy,1\n", json!({"id": 0})).unwrap(), ["Bo|", "Cy|"]);
    let staffed = "Name,ID,Role\nBo,1,Student\nCy,2,Student\nDi,3,TA\n";
    assert_eq!(corrected(staffed, json!({"skip": "2", "keep": "4"})).unwrap(), ["Cy|2", "Di|3"]);
    assert!(
        corrected(&unknown, json!({"name": "4"})).unwrap_err().starts_with("there is no column 4")
    );
}

#[test]
fn stored_columns_keep_their_format() {
    let Roster { rows, layout, .. } =
        read("Student,ID,SIS User ID,SIS Login ID,Section,Lab (5)\nBo,9,'007,bo,L1,3\n").unwrap();
    let columns = json!([
        ["name", "Student"],
        ["canvas_id", "ID"],
        ["school_id", "SIS User ID"],
        ["login", "SIS Login ID"],
        ["section", "Section"]
    ]);
    assert_eq!(
        json!(layout),
        json!({"platform": "canvas", "columns": columns, "grade_headings": ["Lab (5)"]})
    );
    let cells = json!([
        ["name", "Bo"],
        ["canvas_id", "9"],
        ["school_id", "007"],
        ["login", "bo"],
        ["section", "L1"]
    ]);
    assert_eq!(json!(rows[0].cells), cells);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_has_names(file in "(name|id|first|last|[,;\t\n\r\"é#= (]|[a-c0-9]{1,3}){0,40}") {
        for row in read(file).map(|roster| roster.rows).unwrap_or_default() {
            prop_assert!(!row.name.is_empty() && !row.name.contains('\n'));
        }
    }
}
