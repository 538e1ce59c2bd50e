//! Each shape against the rules of its platform's importer, which `docs/gradebook.md` lists.

use super::{Platform::*, *};
use crate::roster::{Corrections, Roster};

const CANVAS: &str = "LastName,FirstName,ID,SIS User ID,SIS Login ID,Integration ID,Section,Snake (501),Final Score\n\
    \x20   Points Possible,,,,,,,10,(read only)\nMüller,Zoé,51,007,zm,i1,L1,,\nO'Neil,Bo,52,,-bo,i2,L2,,\n";
const MOODLE: &str = "Prénom,Nom de famille,Numéro d’identification,Institution,Adresse de courriel,Total\n\
    Zoé,Müller,007,U,z@example.edu,-\nBo,O'Neil,,U,+b@example.edu,-\n";
const BRIGHTSPACE: &str = "Username,OrgDefinedId,Last Name,First Name,Email,End-of-Line Indicator\n\
    #zm,#007,Müller,Zoé,z@example.edu,#\n#bo,#,O'Neil,Bo,b@example.edu,#\n";
const BLACKBOARD: &str = "Last Name,First Name,Username,Student ID,Last Access,Availability,snake [Total Pts: 10 Score] |501\n\
    Müller,Zoé,zm,007,,Yes,\nO'Neil,Bo,bo,,,Yes,\n";
/// Each of these would be misread by some importer, or run by a spreadsheet.
const TITLES: [&str; 8] =
    ["Snake", "Snake", "Lab (2)", "Final Score", "ID", "=1+1", "A/B, 50%", "Bots |7"];

/// Makes a gradebook in which only the first student has marks. A guest and a student who has left
/// have them too.
fn gradebook(roster: &str, titles: &[&str]) -> Gradebook {
    let Roster { rows, layout, .. } =
        Roster::read(roster.as_bytes(), &Corrections::default()).unwrap();
    let outsider = |id: &str| Player { id: id.into(), name: id.into(), ..Player::default() };
    let mut players =
        vec![outsider("guest"), Player { code: Some("C".into()), ..outsider("left") }];
    let mut cells = BTreeMap::new();
    for (position, row) in (0..).zip(rows) {
        let (id, name, student_id) = (position.to_string(), row.name, row.student_id);
        cells.insert(id.clone(), row.cells);
        players.push(Player {
            id,
            name,
            student_id,
            position: Some(position),
            ..Player::default()
        });
    }
    let points = |number: &str| serde_json::from_str(number).unwrap();
    let column = |title: &&str| GradebookColumn {
        id: String::new(),
        title: (*title).into(),
        points: points("10"),
        marks: ["0", "guest", "left"].map(|id| (id.into(), points("7.5"))).into(),
    };
    Gradebook::new(
        "Class".into(),
        Some(layout),
        players,
        cells,
        titles.iter().map(column).collect(),
    )
}

fn lines(gradebook: &Gradebook, format: Option<Platform>) -> Vec<String> {
    let text = String::from_utf8(gradebook.csv(format).unwrap()).unwrap();
    text.strip_prefix('\u{feff}').unwrap().split_terminator("\r\n").map(String::from).collect()
}

/// Returns the header and rows of a shape, from each platform's roster that has its keys. The reader
/// fails on a row of another length.
fn tables(format: Platform) -> Vec<(Vec<String>, Vec<Vec<String>>)> {
    let files = [CANVAS, MOODLE, BRIGHTSPACE, BLACKBOARD]
        .map(|it| gradebook(it, &TITLES).csv(Some(format)));
    let table = |file: Vec<u8>| {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(&file[..]);
        let mut rows: Vec<Vec<String>> = reader.deserialize().map(Result::unwrap).collect();
        let header = rows.remove(0);
        let distinct: std::collections::BTreeSet<_> = header.iter().collect();
        assert_eq!(distinct.len(), header.len(), "{header:?}");
        assert!(header.iter().all(|it| !it.starts_with(['=', '+', '-', '@'])), "{header:?}");
        (header, rows)
    };
    let tables: Vec<_> = files.into_iter().flatten().map(table).collect();
    assert_eq!(tables.len(), if format == Blackboard { 3 } else { 4 });
    tables
}

#[test]
fn the_shape_follows_the_roster() {
    let own = |roster| lines(&gradebook(roster, &["Snake", "Bots"]), None);
    let canvas = [
        "Student,ID,SIS User ID,SIS Login ID,Section,Snake (501),Bots",
        "    Points Possible,,,,,10,10",
        "\"Müller, Zoé\",51,007,zm,L1,7.5,7.5",
        "\"O'Neil, Bo\",52,,-bo,L2,,",
    ];
    assert_eq!(own(CANVAS), canvas);
    let moodle = [
        "Prénom,Nom de famille,Numéro d’identification,Adresse de courriel,Snake,Bots",
        "Bo,O'Neil,,+b@example.edu,,",
        "Zoé,Müller,007,z@example.edu,7.5,7.5",
    ];
    assert_eq!(own(MOODLE), moodle);
    let brightspace = [
        "OrgDefinedId,Username,Snake Points Grade,Bots Points Grade,End-of-Line Indicator",
        "#007,#zm,7.5,7.5,#",
        "#,#bo,,,#",
    ];
    assert_eq!(own(BRIGHTSPACE), brightspace);
    let blackboard = [
        r#""Last Name","First Name","Username","Student ID","snake [Total Pts: 10 Score] |501","Bots""#,
        r#""Müller","Zoé","zm","007","7.5","7.5""#,
        r#""O'Neil","Bo","bo","","","""#,
    ];
    assert_eq!(own(BLACKBOARD), blackboard);
    let plain = ["Name,Student No,Snake,Bots", "Zoé,007,7.5,7.5", "'=Bo,'-x,,"];
    assert_eq!(own("Name,Shoe size,Student No\nZoé,38,007\n=Bo,44,-x\n"), plain);
}

#[test]
fn canvas_finds_its_columns_and_is_given_no_id_but_its_own() {
    for (place, (header, rows)) in tables(Canvas).into_iter().enumerate() {
        let (students, marks) = header.split_at(5);
        assert_eq!(students, ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]);
        assert!(rows[0][0].contains("Points Possible") && rows[0][5..] == ["10"; 8]);
        assert_eq!(rows[1][1..3], [if place == 0 { "51" } else { "" }, "007"]);
        // Canvas drops a column that it takes for a total, and looks up a number in brackets.
        assert!(marks.iter().all(|heading| !heading.contains("Final Score")));
        let with_ids = marks.iter().filter(|heading| heading.ends_with(')'));
        assert_eq!(Vec::from_iter(with_ids), ["Snake (501)"][..usize::from(place == 0)]);
    }
}

#[test]
fn moodle_never_gives_a_mark_to_the_student_above() {
    for (header, rows) in tables(Moodle) {
        assert_eq!(rows.len(), 2);
        let keys = 1..header.len() - TITLES.len();
        assert!(rows.iter().all(|row| row[keys.clone()].iter().any(|cell| !cell.is_empty())));
        // A blank in the first row makes Moodle refuse the file.
        assert!(keys.into_iter().all(|at| !rows[1][at].is_empty() || rows[0][at].is_empty()));
        assert!(rows.concat().iter().all(|cell| !cell.starts_with(['#', '\''])));
    }
    assert_eq!(gradebook(MOODLE, &[]).summary(None).match_by.unwrap(), "Adresse de courriel");
}

#[test]
fn brightspace_gets_its_keys_its_grades_and_the_end_of_each_line() {
    for (header, rows) in tables(Brightspace) {
        let (last, rest) = header.split_last().unwrap();
        let (keys, marks) = rest.split_at(rest.len() - TITLES.len());
        assert!(keys == ["OrgDefinedId", "Username"] || keys == ["OrgDefinedId"]);
        assert!(
            marks
                .iter()
                .all(|it| it.ends_with(" Points Grade") && !it.contains(['/', ',', '%', '|']))
        );
        assert_eq!(last, "End-of-Line Indicator");
        for row in rows {
            assert!(row[..keys.len()].iter().any(|key| !bare_id(key).is_empty()));
            assert_eq!(row[row.len() - 1], "#");
        }
    }
}

#[test]
fn blackboard_gets_a_username_in_each_row_and_no_column_id_but_its_own() {
    for (place, (header, rows)) in tables(Blackboard).into_iter().enumerate() {
        let username = header.iter().position(|heading| heading == "Username").unwrap();
        assert_eq!(rows[0][username], "zm");
        assert!(rows[1][username].ends_with("bo"));
        assert_eq!(header.iter().filter(|it| it.contains('|')).count(), usize::from(place == 2));
    }
}

#[test]
fn an_id_that_could_call_a_function_is_escaped_for_a_platform_too() {
    let gradebook = gradebook("Name,Username\n@Zoé,\"=F(1)\"\nBo,@F(1)\n", &[]);
    assert_eq!(
        lines(&gradebook, Some(Moodle)),
        ["Full name,Username", "'@Zoé,'=F(1)", "Bo,'@F(1)"]
    );
}

#[test]
fn whoever_a_platform_cannot_find_is_left_out_and_named() {
    let summary = gradebook(MOODLE, &["Snake"]).summary(Some(Brightspace));
    assert_eq!((summary.students, summary.left_out), (1, vec!["Bo O'Neil".to_owned()]));
    let refusal = gradebook(MOODLE, &[]).csv(Some(Blackboard)).unwrap_err().to_string();
    assert!(refusal.starts_with("Blackboard finds its students by username"), "{refusal}");
}

#[test]
fn an_older_roster_asks_for_a_new_import() {
    let Gradebook { class, layout, students, marks } = gradebook(CANVAS, &["Snake"]);
    let players = students.into_iter().map(|(player, _)| player).collect();
    let older = Gradebook::new(class, layout, players, BTreeMap::new(), marks);
    for format in [None, Some(Canvas)] {
        assert!(older.summary(format).problem.unwrap().contains("import it again"));
    }
    assert_eq!(
        lines(&older, Some(Plain)),
        ["Name,Student ID,Snake", "Zoé Müller,007,7.5", "Bo O'Neil,'-bo,"]
    );
}
