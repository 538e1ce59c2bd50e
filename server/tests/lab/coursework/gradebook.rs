//! The gradebook, from a roster's import to its export.

use labcade_harness::{Folder, HandIn, Server, text};
use serde_json::json;

use crate::contests::Contest;

const CANVAS: &str = "Student,ID,SIS User ID,SIS Login ID,Section,Snake (501)\n    Points Possible,,,,,10\n\
    \"A, Student\",9001,007,login-a,L1,\n\"B, Student\",9002,008,login-b,L1,\n";

fn gradebook(lab: &Server, query: &str) -> Vec<String> {
    let file = lab.admin(&format!("GET gradebook.csv{query}"), "").ok().text();
    file.trim_start_matches('\u{feff}').lines().map(String::from).collect()
}

#[test]
fn marks_go_back_in_the_rosters_shape_after_a_backup_a_second_export_and_an_erasure() {
    let mut lab = Server::start_lab();
    assert_eq!(lab.admin("GET gradebook.csv", "").status, 409);
    let students = lab.admin("PUT roster", CANVAS).ok().json();
    lab.guest("A guest");
    HandIn::set(&lab, json!({"title": "No points", "points": null}));
    let snake = HandIn::set(&lab, json!({"title": "Snake", "points": 10}));
    let maze = Contest::create(&lab, json!({"kind": "assignment", "title": "Maze", "points": 4}));
    for (contest, player, mark) in [(&snake.0, "login-a", 7.5), (&maze.0, "008", 3.0)] {
        let route = format!("PUT contests/{contest}/players/{player}/mark");
        lab.admin(&route, json!({"mark": mark}).to_string()).ok();
    }
    let expected = [
        "Student,ID,SIS User ID,SIS Login ID,Section,Snake (501),Maze",
        "    Points Possible,,,,,10,4",
        "\"A, Student\",9001,007,login-a,L1,7.5,",
        "\"B, Student\",9002,008,login-b,L1,,3",
    ];
    lab.restart();
    let copy = Folder::new();
    let (from, to) = (lab.data(), copy.path("data"));
    assert_eq!(copy.run(&format!("backup {} --data {}", to.display(), from.display())).status, 0);
    assert_eq!(gradebook(&Server::start_in(copy, &[]), ""), expected);
    assert_eq!(lab.admin("GET gradebook.csv?format=abacus", "").status, 422);

    lab.admin("PUT roster", "Name,Email\nStudent B,b@example.edu\n").ok();
    assert_eq!(gradebook(&lab, ""), ["Name,Email,Snake,Maze", "Student B,b@example.edu,,3"]);
    assert_eq!(gradebook(&lab, "?format=Canvas")[2..], ["Student B,9002,008,login-b,L1,,3"]);

    assert!(lab.has_stored("login-a"));
    lab.admin(&format!("DELETE players/{}", text(&students[0]["id"])), "").ok();
    assert!(!lab.has_stored("login-a") && lab.has_stored("login-b"));
}

#[test]
fn a_roster_without_its_columns_asks_for_a_new_import() {
    let mut lab = Server::start_lab();
    let students = lab.admin("PUT roster", CANVAS).ok().json();
    lab.restart_after(|folder| {
        let db = rusqlite::Connection::open(folder.path("data/labcade.sqlite")).unwrap();
        db.execute_batch("DELETE FROM roster_layouts; DELETE FROM roster_cells").unwrap();
    });
    let refused = lab.admin("GET gradebook.csv", "");
    assert!(refused.status == 409 && refused.text().contains("import it again"));
    assert_eq!(lab.admin("PUT roster", CANVAS).ok().json(), students);
    assert_eq!(gradebook(&lab, "")[2], "\"A, Student\",9001,007,login-a,L1");
}
