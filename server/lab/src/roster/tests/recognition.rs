//! Who is the same student in two rosters.

use labcade_storage::store::{Player, Student};

use super::*;

/// Imports two rosters in turn, and returns the index in the first of each student of the second.
/// An older server kept no cells of the first.
fn import_both(
    keeps_cells: bool,
    first: &str,
    second: &str,
) -> Result<Vec<Option<usize>>, RosterError> {
    let (mut known, mut cells) = (Vec::new(), BTreeMap::new());
    for row in read(first).unwrap().rows {
        let Student { id, name, student_id, code } = row.to_student(None);
        cells.extend(keeps_cells.then(|| (id.clone(), row.cells)));
        known.push(Player { id, name, student_id, code: Some(code), ..Player::default() });
    }
    let rows = read(second).unwrap().rows;
    let index = |(row, player): (&RosterRow, _)| {
        let new = row.to_student(player);
        known.iter().position(|old| old.id == new.id && old.code.as_ref() == Some(&new.code))
    };
    Ok(rows.iter().zip(recognise(&rows, &known, &cells)?).map(index).collect())
}

fn recognised_by(keeps_cells: bool, first: &str, second: &str) -> Vec<Option<usize>> {
    import_both(keeps_cells, first, second).unwrap()
}

fn recognised(first: &str, second: &str) -> Vec<Option<usize>> {
    let found = recognised_by(true, first, second);
    assert_eq!(recognised_by(false, first, second), found, "{first}\n{second}");
    found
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
    assert_eq!(
        recognised("name,email\nBo,b@example.edu\n", "name,email\nBo,c@example.edu\n"),
        [None]
    );
}

#[test]
fn no_two_kinds_of_export_split_a_student() {
    let exports = [
        "Student,ID,SIS User ID,SIS Login ID,Section\n\"Müller, Zoé\",51,007,zm,L\n\"O'Neil, Bo\",52,0120,bo,L\n",
        "Student Name,Student ID,Student SIS ID,Email\nZoé Müller,51,007,zm@example.edu\nBo O'Neil,52,0120,bo@example.edu\n",
        "Last Name,First Name,Email Address\nMüller,Zoé,ZM@example.edu\nO’Neil,Bo,bo@example.edu\n",
        "OrgDefinedId,Last Name,First Name\n#007,Müller,Zoé\n#0120,O'Neil,Bo\n",
        "Student No,Name\n7,\"MULLER, ZOE ANNE\"\n120,\"ONEIL, BO\"\n",
        "Last Name,First Name,Username\nMüller,Zoé,zm\nO'Neil,Bo,bo\n",
        "identifier,github_username,name\nZoé Müller,z1,Zed\nBo O'Neil,,\n",
    ];
    for first in exports {
        for second in exports {
            assert_eq!(recognised(first, second), [Some(0), Some(1)], "{first}\n{second}");
        }
    }
}

#[test]
fn any_shared_cell_tells_namesakes_apart_and_follows_a_new_name() {
    let first = "Name,Student ID,Username,Email\nBo,1,b1,b1@example.edu\nBo,2,b2,b2@example.edu\n";
    for second in [
        "Name,Email\nCy,b2@example.edu\nBo,b1@example.edu\n",
        "Name,SIS Login ID\nCy,b2@example.edu\nBo,b1\n",
        "Name,ID\nCy,b2\nBo,b1\n",
    ] {
        assert_eq!(recognised_by(true, first, second), [Some(1), Some(0)], "{second}");
    }
}

#[test]
fn a_student_who_was_stored_under_canvass_own_id_keeps_their_code() {
    let second = "Student,ID,SIS User ID\n\"King, Ada\",51,007\nCy,52,008\n";
    assert_eq!(recognised("Name,ID\nAda King,51\nBo,52\n", second), [Some(0), None]);
}

#[test]
fn a_shared_address_or_a_reused_row_number_does_not_make_two_people_one() {
    let sibling = |row: &str| format!("Name,Student ID,Email\n{row},home@example.edu\n");
    assert_eq!(recognised(&sibling("Ada King,1"), &sibling("Bo King,2")), [None]);
    let first = "ID,Name,Email\n1,Ada,a@example.edu\n2,Bo,b@example.edu\n";
    let second = "ID,Name,Email\n1,Cy,c@example.edu\n2,Ada,a@example.edu\n";
    assert_eq!(recognised_by(true, first, second), [None, Some(0)]);
}

#[test]
fn a_renumbered_list_moves_no_code() {
    for (first, second, expected) in [
        ("11,Ann\n12,Ben", "11,Abe\n12,Ann\n13,Ben", &[None, Some(0), Some(1)][..]),
        ("1,Ann\n2,Ben", "1,Ben\n2,Ann", &[Some(1), Some(0)]),
        ("1,Ann\n2,Ben", "1,Ben", &[Some(1)]),
        ("1,Ann\n2,Ben\n3,Cat", "1,Abe\n2,Ann\n3,Bob", &[None, Some(0), None]),
        ("1,Min Kim\n2,Min Kim", "1,Jo Kim\n2,Min Kim\n3,Min Kim", &[None, Some(0), Some(1)]),
        // A new name alone is no renumbering, even if a classmate has the old one.
        ("1,Ann\n2,Ben", "1,Zed\n2,Ben", &[Some(0), Some(1)]),
        ("1,Ann\n2,Ann", "1,Zed\n2,Ann", &[Some(0), Some(1)]),
    ] {
        for heading in ["ID", "Roll No"] {
            let [first, second] = [first, second].map(|rows| format!("{heading},Name\n{rows}"));
            assert_eq!(recognised(&first, &second), expected, "{second}");
        }
    }
}

#[test]
fn namesakes_whose_ids_cannot_be_compared_are_refused() {
    let [one, two] = ["Name,ID\nMin Kim,6001\n", "Name,ID\nMin Kim,6001\nMin Kim,6002\n"];
    let single = "Name,Email\nBo,b@example.edu\n\"Kim, Min\",k2@example.edu\n";
    let both = format!("{single}\"Kim, Min\",k1@example.edu\n");
    for (first, second) in [(two, &*both), (two, single), (one, &*both)] {
        let refusal = import_both(true, first, second).unwrap_err().to_string();
        assert!(refusal.starts_with("line 3 of the roster: more than one student"), "{refusal}");
    }
    assert_eq!(recognised(one, single), [None, Some(0)]);
    let bare = "Name\nMin Kim\nMin Kim\n";
    for (first, second) in [(bare, bare), (bare, two), (two, bare), (two, two)] {
        assert_eq!(recognised(first, second), [Some(0), Some(1)]);
    }
}
