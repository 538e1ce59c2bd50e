use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn pairs(file: impl AsRef<[u8]>) -> Vec<String> {
    let rows = read(file.as_ref()).unwrap();
    rows.into_iter().map(|row| format!("{}|{}", row.name, row.student_id)).collect()
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file.as_ref()).unwrap_err().to_string()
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
        ("Name,ID\n", "line 1 of the roster: no student comes after"),
        (
            "Name,ID\nAda,1\n\n\nBo,1\n",
            "line 5 of the roster: Bo has the id 1, but so has Ada on line 2",
        ),
        ("Name,ID\n,12\n", "line 2 of the roster: the student with the id \"12\" has no name"),
        ("Name,ID\nMüller, Zoé,7\n", "line 2 of the roster: there are 3 cells under 2 headings"),
        ("Name,ID\n\"Ada,1\nBo,2\n", "line 2 of the roster: a quotation mark opens here"),
        ("Name,ID\nAda,1.2E+11\n", "line 2 of the roster: a spreadsheet has shortened the id"),
        ("PK\x03\x04", "this is a workbook"),
    ] {
        assert!(refusal(file).starts_with(expected), "{file}: {}", refusal(file));
    }
    assert!(refusal(format!("Name\n{}", "Bo\n".repeat(10_001))).contains("limit of 10,000"));
}

/// Imports two rosters in turn, and returns the index in the first of each student of the second.
fn recognised(first: &str, second: &str) -> Vec<Option<usize>> {
    let known = merge(read(first.as_bytes()).unwrap(), &[]).into_iter();
    let known: Vec<_> = known
        .map(|Student { id, name, student_id, code }| Player {
            id,
            name,
            student_id,
            code: Some(code),
            ..Player::default()
        })
        .collect();
    let index = |new: &Student| {
        known.iter().position(|old| old.id == new.id && old.code.as_ref() == Some(&new.code))
    };
    merge(read(second.as_bytes()).unwrap(), &known).iter().map(index).collect()
}

#[test]
fn codes_survive_a_new_import() {
    let first = "name,id\nAda,01\nBo,02\nBo,03\n";
    let renamed_and_reordered = "name,id\nBo,03\nCy,04\nAda King,01\n";
    assert_eq!(recognised(first, renamed_and_reordered), [Some(2), None, Some(0)]);
    let zeros_lost = "name,id\nBo,3\nAda,1\n";
    assert_eq!(recognised(first, zeros_lost), [Some(2), Some(0)]);
    assert_eq!(recognised(first, "name\nBo\nada\n"), [Some(1), Some(0)]);
    assert_eq!(recognised("name\nAda\nBo\n", first), [Some(0), Some(1), None]);
}

#[test]
fn a_namesake_with_another_id_gets_a_code_of_their_own() {
    assert_eq!(recognised("name,id\nBo,02\n", "name,id\nBo,77\n"), [None]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn whatever_is_read_has_names(file in "(name|id|first|last|[,;\t\n\r\"é#= (]|[a-c0-9]{1,3}){0,40}") {
        for row in read(file.as_bytes()).unwrap_or_default() {
            prop_assert!(!row.name.is_empty() && !row.name.contains('\n'));
        }
    }
}
