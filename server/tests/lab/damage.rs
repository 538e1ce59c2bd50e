//! Tests that a damaged database is noticed, and named with the way back.

use std::fs;

use labcade_harness::{Output, Server, until};
use serde_json::json;

/// Returns a lab that has one result, and has been stopped.
fn stopped_lab() -> Server {
    let mut lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    lab.win(json!({"player": ada}));
    lab.terminate();
    lab
}

#[track_caller]
fn assert_names_the_damage(output: &Output) {
    output.assert_fails(1, "labcade.sqlite is damaged");
    output.assert_fails(1, "backup");
    assert!(!output.out.contains("listening"));
}

#[test]
fn a_database_that_is_empty_missing_or_no_database_is_refused_and_left_as_it_is() {
    let lab = stopped_lab();
    let path = lab.data().join("labcade.sqlite");
    let whole = fs::read(&path).unwrap();
    let without_tables = {
        let blank = lab.folder.path("blank.sqlite");
        rusqlite::Connection::open(&blank)
            .unwrap()
            .execute_batch("PRAGMA journal_mode = WAL")
            .unwrap();
        fs::read(blank).unwrap()
    };
    let zeroed_header = [&[0; 100], &whole[100..]].concat();
    for bytes in [&[], &whole[..50], &whole[..whole.len() / 2], &zeroed_header, &without_tables] {
        fs::write(&path, bytes).unwrap();
        assert_names_the_damage(&lab.folder.run("--bind 127.0.0.1:0 --data data"));
        assert_names_the_damage(&lab.folder.run("backup copy --data data"));
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
    fs::remove_file(&path).unwrap();
    assert_names_the_damage(&lab.folder.run("--bind 127.0.0.1:0 --data data"));
    assert!(!path.exists());
}

#[test]
fn a_zeroed_page_of_any_table_is_reported_by_the_server_and_by_backup() {
    let mut lab = stopped_lab();
    let path = lab.data().join("labcade.sqlite");
    let whole = fs::read(&path).unwrap();
    let first_page_of = |table: &str| {
        let db = rusqlite::Connection::open(&path).unwrap();
        let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?1";
        db.query_row(sql, [table], |row| row.get::<_, usize>(0)).unwrap()
    };
    // The dashboard reads the first of these all the time, and never the second.
    let pages = ["results_by_player", "saves", "players"].map(first_page_of);
    for (page, starts) in pages.into_iter().zip([true, true, false]) {
        let mut damaged = whole.clone();
        damaged[(page - 1) * 4_096..page * 4_096].fill(0);
        fs::write(&path, damaged).unwrap();
        assert_names_the_damage(&lab.folder.run("backup copy --data data"));
        assert!(!lab.folder.path("copy").exists());
        if !starts {
            assert_names_the_damage(&lab.folder.run("--bind 127.0.0.1:0 --data data"));
            continue;
        }
        lab.restart();
        let faults = until("the dashboard says so", || {
            Some(lab.overview()["load"]["faults"].take()).filter(|faults| *faults != json!([]))
        });
        assert!(faults.to_string().contains("labcade.sqlite is damaged"), "{faults}");
        assert!(lab.log().contains("labcade.sqlite is damaged"));
        lab.terminate();
    }
}
