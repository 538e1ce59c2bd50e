//! Coursework that was stored in the database's version 4 still opens.

use labcade_harness::{Folder, Server};
use serde_json::json;

const STUDENT_CODE: &str = "43Q4Q-T7CPK";
const ASSISTANTS_TOKEN: &str = "3ngucy3bangs6msjtdg5gyntzg";

#[test]
fn a_database_of_version_4_keeps_its_marks_teams_staff_and_drafts() {
    let folder = Folder::new();
    std::fs::create_dir_all(folder.path("data")).unwrap();
    let dump = include_str!("../../fixtures/database-4.sql");
    let db = rusqlite::Connection::open(folder.path("data/labcade.sqlite")).unwrap();
    db.execute_batch(dump).unwrap();
    drop(db);
    let lab = &Server::start_in(folder, &[]);

    let gradebook = lab.as_staff(ASSISTANTS_TOKEN, "GET gradebook.csv", "").ok().text();
    assert_eq!(
        Vec::from_iter(gradebook.trim_start_matches('\u{feff}').lines()),
        [
            "Student,ID,SIS User ID,SIS Login ID,Section,Maze,Hop",
            "    Points Possible,,,,,10,4",
            "\"A, Student\",11,001,a,Lab,2.5,",
            "\"B, Student\",12,002,b,Lab,2.5,",
            "\"C, Student\",13,003,c,Lab,7.25,",
        ]
    );
    let work = lab.get_as(STUDENT_CODE, "/api/coursework")["hand_ins"][0]["work"].take();
    assert_eq!(
        json!([work["extended"], work["mark"]["comment"], work["mark"]["by"]]),
        json!([true, "Good", "Assistant"])
    );
    let draft = lab.get_as(STUDENT_CODE, &format!("/api/drafts/{:024x}", 1));
    assert_eq!(draft["files"], json!([{"path": "map.txt", "text": "WWW\n"}]));
}
