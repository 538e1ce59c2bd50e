use std::{collections::BTreeMap, fs, path::Path};

use labcade_game_api::play::Save;
use labcade_match::{FinishedMatch, MatchFacts, Standing};
use labcade_shared::message::Outcome;
use rand::{Rng, SeedableRng, rngs::StdRng};
use rusqlite::Connection;
use tempfile::TempDir;

use super::*;

fn empty_store() -> (TempDir, Store) {
    let data = TempDir::new().unwrap();
    let store = Store::open(data.path()).unwrap();
    (data, store)
}

fn played(id: &str, players: &[&str], score: i64) -> Change {
    Change::Match(finished(id, players, score))
}

pub(crate) fn finished(id: &str, players: &[&str], score: i64) -> FinishedMatch {
    let seat = |player: &&str| Standing {
        player_id: Some((*player).into()),
        name: format!("Name of {player}"),
        score,
        outcome: Outcome::Won,
        showed_up: true,
        used_json: true,
    };
    FinishedMatch {
        facts: MatchFacts { id: id.into(), game: "frogger".into(), ..MatchFacts::default() },
        room: String::new(),
        seed: u64::MAX,
        options: [("mode".into(), "solo".into())].into(),
        lockstep: false,
        ticks: 90,
        started_at: 10,
        finished_at: 12,
        seats: players.iter().map(seat).collect(),
    }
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

#[test]
fn a_visit_leaves_no_row_among_the_records() {
    let (_data, store) = empty_store();
    store.note(Change::Seen { player: "a".into(), name: "Ada".into() });
    assert_eq!(store.player("a").unwrap().unwrap().name, "Ada");
    assert_eq!(
        store.read(|db| db.query_row("SELECT count(*) FROM records", [], |row| row.get(0))),
        Ok(0)
    );
}

#[test]
fn what_a_join_reads_does_not_wait_for_the_stores_own_thread() {
    let (_data, store) = empty_store();
    store.commit(upload("a", "v1", "level")).unwrap();
    store.commit(save("a", "slot", "saved")).unwrap();
    let ((began, has_begun), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(|| store.read(move |_| Ok((began.send(()), released.recv()))));
        has_begun.recv().unwrap();
        assert_eq!(store.files("v1").unwrap().text("level.json").unwrap(), "level");
        assert_eq!(store.confirmed_saves("a", "adventure", "cave").unwrap().len(), 1);
        assert_eq!(store.players(["b"]).unwrap().len(), 0);
        drop(release);
    });
}

#[test]
fn boards_counts_and_pages_always_agree_with_the_results() {
    let (_data, store) = empty_store();
    let mut random = StdRng::seed_from_u64(1);
    let players = ["a", "b", "c", "d", "e", "f"];
    for number in 0..150 {
        let player = players[random.random_range(0..players.len())];
        let mut result =
            finished(&format!("m{number}"), &[player, "z"], random.random_range(0..40));
        // An erased player comes back only in a match that began later.
        (result.started_at, result.finished_at) = (u32::MAX.into(), random.random_range(0..20));
        result.facts.pack = random.random_range(0..3).to_string();
        result.lockstep = random.random_ratio(1, 5);
        store
            .commit(match random.random_range(0..15) {
                0 => Change::Erase { player: player.into() },
                1 => Change::Bar { player: player.into(), barred: random.random() },
                2 => upload(player, &format!("v{number}"), "level"),
                _ => Change::Match(result),
            })
            .unwrap();

        let (mut all, mut position) = (Vec::new(), ExportPosition::default());
        while let page @ [_, ..] = &store.next_results(None, &mut position, 7).unwrap()[..] {
            all.extend_from_slice(page);
        }
        assert_eq!(all.len(), results(&store).len());
        assert!(all.is_sorted_by_key(|row| row.finished_at));

        let people = store.players_of(DEFAULT_CLASS).unwrap();
        let (mut counts, mut best) = (BTreeMap::<_, u32>::new(), BTreeMap::new());
        for row in &all {
            let id = row.player_id.clone().unwrap();
            if !row.lockstep && people.iter().any(|it| it.id == id && !it.barred) {
                best.entry(id.clone())
                    .and_modify(|score| *score = row.score.max(*score))
                    .or_insert(row.score);
            }
            *counts.entry(id).or_default() += 1;
        }
        assert_eq!(store.match_counts(DEFAULT_CLASS, &people).unwrap(), counts);
        let boards = Vec::from_iter(store.boards_after(0).unwrap().iter().map(|board| board.id));
        let ranking = store.ranking(&boards, 10).unwrap();
        assert!(ranking.top.is_sorted_by_key(|it| -it.score) && ranking.players == best.len());
        assert_eq!(
            BTreeMap::from_iter(ranking.top.into_iter().map(|it| (it.player_id, it.score))),
            best
        );
    }

    let key = |row: &ResultRow| (row.r#match.clone(), row.seat);
    let latest = |before: Option<&(String, u8)>, count| {
        let page =
            store.latest_results(Some(DEFAULT_CLASS), before.map(|it| (&*it.0, it.1)), count);
        Vec::from_iter(page.unwrap().unwrap().iter().map(key))
    };
    let mut paged = Vec::new();
    while let page @ [_, ..] = &latest(paged.last(), 3)[..] {
        paged.extend_from_slice(page);
    }
    assert_eq!((paged.len(), &paged), (results(&store).len(), &latest(None, 1_000)));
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
fn a_database_of_version_2_gains_its_boards_its_replays_facts_and_its_fighters_authors() {
    let data = TempDir::new().unwrap();
    let bout = r#"
        INSERT INTO packs VALUES ('p2', 'default', 'a', 'arena', 'tank', 1, 1, 'tank');
        INSERT INTO versions VALUES ('v2', 'p2', 1, 'tank.gal', 2, 11);
        INSERT INTO matches
        VALUES ('m2', 'arena', 'orbit', '{"edition":"e","uploads":["v2"]}', '{}', '2 seats, tank', 0, '1', 9, 13, 14);
        INSERT INTO results VALUES ('m2', 0, 'default', 'a', 'Name of a', 3, 'won', 1, 0),
                                   ('m2', 1, 'default', NULL, 'tank', 1, 'lost', 1, 0);"#;
    load_fixture(&(include_str!("fixtures/version-2.sql").to_owned() + bout), data.path());
    assert_has_the_bout(&Store::open(data.path()).unwrap());
}

#[test]
fn a_database_of_version_3_opens() {
    let data = TempDir::new().unwrap();
    load_fixture(include_str!("fixtures/version-3.sql"), data.path());
    assert_has_the_bout(&Store::open(data.path()).unwrap());
}

fn assert_has_the_bout(store: &Store) {
    assert!(store.snapshot().is_approved("v2") && !store.snapshot().is_approved("v1"));
    let latest = store.latest_results(None, None, 9).unwrap().unwrap();
    let rows = Vec::from_iter(
        latest.iter().map(|it| (&*it.r#match, it.finished_at, it.author.as_deref())),
    );
    assert_eq!(rows, [("m2", 14, None), ("m2", 14, Some("Name of a")), ("m1", 12, None)]);

    let replay = store.replay_facts(&["m2"]).unwrap().remove(0);
    let tag = MatchTag::parse(replay.facts.tag.as_deref());
    assert_eq!((tag.class.as_deref(), tag.fighters), (Some("default"), [(1, "v2".into())].into()));
    assert_eq!(replay.seat_players, [Some("a".into()), None]);

    let best = |board: &boards::Board| store.ranking(&[board.id], 1).unwrap().top[0].score;
    assert_eq!(Vec::from_iter(store.boards_after(0).unwrap().iter().map(best)), [7, 3]);
    store.commit(played("m3", &["a"], 8)).unwrap();
    assert_eq!(
        store.match_counts(DEFAULT_CLASS, &store.players_of(DEFAULT_CLASS).unwrap()).unwrap()["a"],
        3
    );
}

#[test]
fn a_database_from_a_later_server_is_refused() {
    let data = TempDir::new().unwrap();
    load_fixture("PRAGMA user_version = 999", data.path());
    assert!(matches!(Store::open(data.path()), Err(OpenError::TooNew { version: 999, .. })));
}
