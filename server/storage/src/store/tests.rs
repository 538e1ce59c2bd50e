use std::{fs, path::Path};

use labcade_game_api::play::Save;
use labcade_match::{FinishedMatch, MatchFacts, Standing};
use labcade_shared::message::Outcome;
use rusqlite::Connection;
use tempfile::TempDir;

use super::*;

fn empty_store() -> (TempDir, Store) {
    let data = TempDir::new().unwrap();
    let store = Store::open(data.path()).unwrap();
    (data, store)
}

fn played(id: &str, players: &[&str], score: i64) -> Change {
    let seat = |player: &&str| Standing {
        player_id: Some((*player).into()),
        name: format!("Name of {player}"),
        score,
        outcome: Outcome::Won,
        showed_up: true,
        used_json: true,
    };
    Change::Match(FinishedMatch {
        facts: MatchFacts { id: id.into(), game: "frogger".into(), ..MatchFacts::default() },
        room: String::new(),
        seed: u64::MAX,
        options: [("mode".into(), "solo".into())].into(),
        lockstep: false,
        ticks: 90,
        started_at: 10,
        finished_at: 12,
        seats: players.iter().map(seat).collect(),
    })
}

fn results(store: &Store) -> Vec<String> {
    let sql = "SELECT concat_ws(' ', match, player, score) FROM results ORDER BY 1";
    store.read(|db| rows(db, sql, [], |row| row.get(0))).unwrap()
}

fn save(player: &str, name: &str, data: &str) -> Change {
    let save = Save { name: name.into(), data: data.into() };
    Change::Save { player: player.into(), game: "adventure".into(), pack: "cave".into(), save }
}

fn upload(owner: &str, version: &str, text: &str) -> Change {
    Change::Upload(Upload {
        pack: format!("pack of {owner}"),
        version: version.into(),
        class: DEFAULT_CLASS.into(),
        owner: Some(owner.into()),
        game: "frogger".into(),
        name: "mine".into(),
        files: vec![("level.json".into(), text.into())],
        ..Upload::default()
    })
}

#[test]
fn a_match_that_ends_twice_keeps_its_first_result() {
    let (_data, store) = empty_store();
    store.commit(played("m1", &["a", "b"], 7)).unwrap();
    store.commit(played("m1", &["a", "b"], 9)).unwrap();
    assert_eq!(results(&store), ["m1 a 7", "m1 b 7"]);
}

#[test]
fn a_record_applied_again_changes_nothing() {
    let (_data, store) = empty_store();
    let first = Record::from(save("a", "slot", "old"));
    store.commit(first.clone()).unwrap();
    store.commit(save("a", "slot", "new")).unwrap();
    store.commit(first).unwrap();
    assert_eq!(store.saves("a", "adventure", "cave").unwrap()[0].data, "new");
}

#[test]
fn saves_are_each_players_own_and_come_oldest_first() {
    let (_data, store) = empty_store();
    for (player, name, data) in [("a", "x", "1"), ("a", "y", "2"), ("b", "x", "3"), ("a", "x", "4")]
    {
        store.note(save(player, name, data));
    }
    let saves = store.saves("a", "adventure", "cave").unwrap();
    assert_eq!(saves.iter().map(|save| &save.data).collect::<Vec<_>>(), ["2", "4"]);
    assert_eq!(store.saves("a", "adventure", "other").unwrap(), []);
}

#[test]
fn a_second_store_on_one_folder_is_refused_until_the_first_closes() {
    let (data, store) = empty_store();
    assert!(matches!(Store::open(data.path()), Err(OpenError::InUse(_))));
    drop(store);
    assert!(Store::open(data.path()).is_ok());
}

#[test]
fn a_record_that_meets_a_full_disk_changes_nothing_and_can_be_tried_again() {
    let (_data, store) = empty_store();
    let limit_pages =
        |pages: u32| store.read(move |db| db.pragma_update(None, "max_page_count", pages)).unwrap();
    let record = Record::from(upload("a", "v1", &"x".repeat(100_000)));
    limit_pages(1);
    assert_eq!(store.commit(record.clone()), Err(StoreError::Full));
    assert_eq!(store.snapshot().packs, []);
    limit_pages(1_000_000);
    store.commit(record).unwrap();
    assert_eq!(store.snapshot().packs[0].versions[0].bytes, 100_000);
}

#[test]
fn a_record_that_cannot_apply_does_not_hold_up_the_rest() {
    let (_data, store) = empty_store();
    store.note(upload("a", "v1", "one"));
    store.note(upload("b", "v1", "two"));
    store.commit(played("m1", &["a"], 1)).unwrap();
    assert_eq!(store.snapshot().packs.len(), 1);
}

#[test]
fn erasing_a_player_leaves_no_trace_and_keeps_other_peoples_results() {
    let (data, store) = empty_store();
    for change in [
        upload("a", "v1", "PRIVATE level"),
        save("a", "slot", "PRIVATE save"),
        played("m1", &["a"], 1),
        played("m2", &["a", "b"], 2),
        Change::Erase { player: "a".into() },
        // This match was running when the player was erased.
        played("m3", &["a"], 3),
    ] {
        store.commit(change).unwrap();
    }
    assert_eq!(results(&store), ["m2 b 2"]);
    for file in [DATABASE_FILE, "labcade.sqlite-wal"] {
        let bytes = fs::read(data.path().join(file)).unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert!(!text.contains("PRIVATE") && !text.contains("Name of a"), "{file}");
    }
}

fn load_fixture(sql: &str, data: &Path) {
    Connection::open(data.join(DATABASE_FILE)).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn a_database_of_version_1_opens() {
    let data = TempDir::new().unwrap();
    load_fixture(include_str!("fixtures/version-1.sql"), data.path());
    let store = Store::open(data.path()).unwrap();
    let snapshot = store.snapshot();
    assert!(!snapshot.settings.guests);
    assert_eq!(snapshot.student_with_code("ABCDE-FGHJK").unwrap().student_id, "007");
    assert_eq!(snapshot.version("v1").unwrap().0.name, "mine");
    assert_eq!(store.files("v1").unwrap().text("level.json").unwrap(), "{}");
    assert_eq!(store.saves("a", "adventure", "cave").unwrap()[0].data, "saved");
    store.commit(played("m2", &["a"], 8)).unwrap();
    assert_eq!(results(&store), ["m1 a 7", "m2 a 8"]);
}

#[test]
fn a_database_of_version_2_opens_and_its_contests_keep_their_files() {
    let data = TempDir::new().unwrap();
    load_fixture(include_str!("fixtures/version-2.sql"), data.path());
    let store = Store::open(data.path()).unwrap();
    let snapshot = store.snapshot();
    let [assignment, _, league] = &snapshot.contests[..] else { panic!("three are stored") };
    let contests::Rules::Tournament(league) = &league.rules else { panic!("it is a tournament") };
    assert_eq!(league.walkovers, [(0, Some(0)), (1, None)].into());
    assert_eq!(store.contest_results(assignment, &[]).unwrap().of("a")[0].seats[0].score, 7);
    store.commit(Change::RemovePack { pack: "p1".into() }).unwrap();
    assert_eq!(store.contest_files(assignment).unwrap().text("level.json").unwrap(), "{}");
}

#[test]
fn a_database_from_a_later_server_is_refused() {
    let data = TempDir::new().unwrap();
    load_fixture("PRAGMA user_version = 999", data.path());
    assert!(matches!(Store::open(data.path()), Err(OpenError::TooNew { version: 999, .. })));
}
