//! Tests who may see a match, and who may have its pack. `viewers.rs` crosses every route.

use labcade_harness::{SHORT, Server, column, command, text, until};
use serde_json::{Value, json};

use crate::contests::{Contest, STATUE, wait_for_play, win};

fn has_files(lab: &Server, player: &str, replay: &str) -> bool {
    lab.replay_as(player, replay).ok().replay().files().next().is_some()
}

fn listed(lab: &Server, player: &str, list: &str, field: &str) -> Vec<String> {
    let rows = lab.get_as(player, &format!("/api/{list}"));
    column(&rows, field).into_iter().map(|it| text(it).into()).collect()
}

/// Plays a tick of a match, leaves it, and returns its id once its replay is stored.
fn play_and_leave(lab: &Server, join: Value) -> String {
    let mut socket = lab.join(join);
    let id = text(&socket.scene(|scene| scene["tick"].as_u64() > Some(0))["match"]).to_owned();
    socket.send(json!({"type": "leave"}));
    until("it is stored", || lab.export("").iter().any(|row| row["match"] == id).then_some(()));
    id
}

#[test]
fn an_assignments_scripts_are_in_no_students_replay_until_it_is_released() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let practice = play_and_leave(&lab, json!({"player": ada, "game": "adventure", "pack": null}));
    assert!(has_files(&lab, &ada, &practice), "a shipped pack is public");

    let contest = Contest::create(&lab, json!({"kind": "assignment", "game": "adventure"}));
    let attempt = play_and_leave(&lab, contest.join(&ada));
    let files =
        || [&attempt, &practice].map(|id| [&ada, &lab.token].map(|it| has_files(&lab, it, id)));
    assert_eq!(files(), [[false, true]; 2]);

    // The copy still shows the pages that were visited, and has no picture of any other.
    let [own, whole] = [&ada, &lab.token].map(|it| lab.replay_as(it, &attempt).ok().replay());
    let pictures = whole.provenance::<Value>().unwrap()["pictures"].take();
    let hashes: Vec<_> = pictures.as_object().unwrap().values().map(text).collect();
    let scene = own.scenes_around(0).unwrap().remove(0);
    assert!(scene.picture_hashes().all(|hash| own.picture(hash).is_some()));
    let kept = hashes.iter().filter(|hash| own.picture(hash).is_some()).count();
    assert!(0 < kept && kept < hashes.len(), "{kept} of {}", hashes.len());

    contest.amend(&lab, json!({"released": true}));
    assert_eq!(files(), [[true; 2]; 2]);
}

#[test]
fn the_instructors_packs_are_in_no_students_replay() {
    let lab = Server::start_by(command(), Default::default(), &["--lab"]);
    lab.admin("PUT packs/demolition/short", SHORT).ok();
    for id in [lab.win(json!({})), text(&lab.win_corridor("corridor")).into()] {
        assert_eq!(["", &lab.token].map(|it| has_files(&lab, it, &id)), [false, true]);
    }
}

#[test]
fn a_heat_shows_a_private_packs_matches_but_never_its_files() {
    let lab = Server::start_lab();
    let [ada, bo, cy] = lab.enrol(["Ada", "Bo", "Cy"]);
    let pack = format!("@{}", lab.upload(&ada, "demolition", "maze", SHORT));
    let heat = Contest::create(&lab, json!({"kind": "heat", "game": "demolition", "pack": pack}));
    heat.post(&lab, "start");
    let mut socket = heat.enter(&lab, &bo);
    wait_for_play(&mut socket);
    let id = text(&win(&mut socket)["match"]).to_owned();
    heat.post(&lab, "end");
    heat.ended(&lab);
    assert_eq!(
        [&ada, &bo, &cy, ""].map(|it| has_files(&lab, it, &id)),
        [true, false, false, false]
    );

    lab.admin(&format!("DELETE contests/{}", heat.0), "").ok();
    assert_eq!([&ada, &bo, &cy, ""].map(|it| lab.replay_as(it, &id).status), [200, 200, 404, 404]);
    assert!(!has_files(&lab, &bo, &id));
}

#[test]
fn only_the_versions_that_were_approved_show() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let play_version = |walls: usize| {
        let id =
            lab.upload(&ada, "demolition", "maze", format!("{SHORT}{}", "WWWWW\n".repeat(walls)));
        (id, lab.win(json!({"player": ada, "pack": "maze"})))
    };
    let [(pack, _), _, (_, third)] = [0, 1, 2].map(play_version);
    lab.approve(&pack);
    assert_eq!(listed(&lab, &bo, "replays", "id"), [&*third]);
    assert_eq!(lab.get_as(&bo, "/api/leaderboard").as_array().unwrap().len(), 1);

    let (_, fourth) = play_version(3);
    lab.approve(&pack);
    assert_eq!(listed(&lab, &bo, "replays", "id"), [&*fourth, &third]);
    lab.admin(&format!("PUT uploads/{pack}/approval"), r#"{"version": 3}"#).ok();
    assert_eq!(listed(&lab, &bo, "replays", "id"), [&*third]);
}

#[test]
fn a_class_sees_only_its_own_rooms_and_replays() {
    let mut lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let first = lab.win(json!({"player": ada}));
    lab.teach_new_class("Autumn");
    let [cy] = lab.enrol(["Cy"]);
    let second = lab.win(json!({"player": cy}));
    let room = lab.join(json!({"player": ada})).message("welcome")["room"].take();
    for _ in 0..2 {
        let replays = [&bo, &cy, ""].map(|it| listed(&lab, it, "replays", "id"));
        assert_eq!(replays, [[&*first], [&*second], [&*second]]);
        let sees_room = |it| listed(&lab, it, "rooms", "room").contains(&text(&room).into());
        assert_eq!([&bo, &cy, ""].map(sees_room), [true, false, false]);
        lab.restart();
    }
    lab.admin("POST classes/default/archive", "").ok();
    assert_eq!([&bo, &cy].map(|it| lab.replay_as(it, &first).status), [404; 2]);
    let refusal = lab.as_player(&bo, "GET /api/me", "").json();
    assert!(text(&refusal["message"]).contains("your class has ended"), "{refusal}");
}

#[test]
fn a_spectator_is_sent_away_when_the_room_is_no_longer_open_to_them() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let pack = lab.upload(&ada, "demolition", "maze", SHORT);
    lab.approve(&pack);
    let mut author = lab.join(json!({"player": ada, "pack": "maze"}));
    let room = author.message("welcome")["room"].take();
    let watch = |player: &str| {
        let mut socket = lab.connect(json!({"type": "watch", "room": room, "player": player}));
        socket.message("scene");
        socket
    };
    let (mut classmate, mut instructor) = (watch(&bo), watch(&lab.token));
    lab.admin(&format!("DELETE uploads/{pack}/approval"), "").ok();
    assert_eq!(classmate.message("error")["code"], "no-such-room");

    // A rematch picks up the author's next version, which is private.
    lab.approve(&pack);
    let mut classmate = watch(&bo);
    lab.upload(&ada, "demolition", "maze", "WWWWWWW\nWP G  W\nWWWWWWW\n");
    win(&mut author);
    author.tap("restart");
    let seen = classmate.read_through(|message| message["type"] == "error");
    assert!(!json!(seen).to_string().contains("WWWWWWW"));
    instructor.scene(|scene| scene["grid"][0] == "WWWWWWW");
}

#[test]
fn the_instructors_trial_of_a_withheld_pack_is_hidden() {
    let lab = Server::start_lab();
    lab.admin("PUT offers", r#"{"game": "demolition", "pack": "short", "offered": false}"#).ok();
    let id = lab.win(json!({"player": lab.token}));
    assert_eq!(["", &lab.token].map(|it| lab.replay_as(it, &id).status), [404, 200]);
    assert_eq!(lab.get("/api/leaderboard"), json!([]));
}

#[test]
fn a_guest_cannot_restart_once_guests_are_turned_off() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let mut players = [json!({"name": "Bo"}), json!({"player": ada})].map(|join| lab.join(join));
    let first = players.each_mut().map(|socket| (socket.message("welcome"), win(socket)).1);
    lab.admin("PUT settings", r#"{"guests": false}"#).ok();
    let [guest, student] = &mut players;
    guest.tap("restart");
    assert_eq!(guest.message("error")["code"], "bad-code");
    student.tap("restart");
    student.scene(|scene| scene["match"] != first[1]["match"]);
}

#[test]
fn a_student_of_an_archived_class_is_found_and_erased_directly() {
    let lab = Server::start_lab();
    let [ada, _] = lab.enrol(["Ada Gone", "Bo"]);
    lab.win(json!({"player": ada}));
    lab.admin("POST classes/default/archive", "").ok();
    let found = lab.admin("GET players?class=default&q=gONe", "").ok().json();
    assert_eq!(column(&found, "name"), ["Ada Gone"]);
    let erased = lab.admin(&format!("DELETE players/{}", text(&found[0]["id"])), "").ok().json();
    assert_eq!(erased["replays"], 1);
    assert_eq!(column(&lab.admin("GET players?class=default", "").json(), "name"), ["Bo"]);
}

#[test]
fn an_erasure_during_a_long_read_leaves_no_trace_once_the_read_ends() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada Gone"]);
    lab.win(json!({"player": ada}));
    let reader = rusqlite::Connection::open(lab.data().join("labcade.sqlite")).unwrap();
    reader.execute_batch("BEGIN; SELECT count(*) FROM players").unwrap();
    lab.manage("Ada Gone", "DELETE players/ID", "");
    assert!(lab.has_stored("Ada Gone"), "the reader holds the old pages");
    reader.execute_batch("COMMIT").unwrap();
    until("no file has the name", || (!lab.has_stored("Ada Gone")).then_some(()));
}

#[test]
fn an_erasure_takes_the_names_and_copies_of_uploads_that_were_deleted() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada Gone", "Bo"]);
    let pack = lab.upload(&ada, "demolition", "gone-maze", "WWWWWWWWW\nWP G    W\nWWWWWWWWW\n");
    let fighter = lab.upload(&ada, "arena", "gone-fighter", STATUE);
    let tournament =
        Contest::of_fighters(&lab, &[&fighter, &lab.upload(&bo, "arena", "kept", STATUE)]);
    let proposal = json!({"kind": "assignment", "game": "demolition", "pack": format!("@{pack}")});
    let assignment = Contest::create(&lab, proposal);
    lab.win(assignment.join(&bo));
    let mut running = assignment.enter(&lab, &bo);
    running.scene(|scene| scene["tick"].as_u64() > Some(0));
    for upload in [pack, fighter] {
        lab.as_player(&ada, &format!("DELETE /api/uploads/{upload}"), "").ok();
    }

    lab.manage("Ada Gone", "DELETE players/ID", "");
    running.message("result");
    lab.close_every_room();
    let traces = ["Ada Gone", "gone-maze", "gone-fighter", "WP G    W"];
    until("no file has a trace", || (!traces.iter().any(|it| lab.has_stored(it))).then_some(()));
    let rows = lab.export("");
    let rows =
        rows.iter().map(|row| format!("{}|{}|{}", row["pack"], row["player"], row["replay"]));
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    assert_eq!(rows, ["(removed)|Bo|", "(removed)|Bo|", "foundry|(removed)|", "foundry|kept|"]);
    assert_eq!(tournament.cells(&lab, &["entrant", "student_id"]), ["(removed)|", "kept|002"]);
}

#[test]
fn a_crash_just_after_an_erasure_brings_back_neither_seat_nor_replay() {
    let mut lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada Gone"]);
    let id = lab.win(json!({"player": ada}));
    let mut socket = lab.join(json!({"player": ada}));
    let resume = json!({"type": "resume", "token": socket.message("welcome")["token"]});
    socket.scene(|scene| scene["tick"].as_u64() > Some(40));
    // These are the files as they were before the server could act on what it had stored.
    let files = ["journal/rooms.log".into(), format!("replays/{id}.replay")];
    let files = files.map(|name| (std::fs::read(lab.data().join(&name)).unwrap(), name));
    lab.manage("Ada Gone", "DELETE players/ID", "");
    lab.restart_after(|folder| {
        files.iter().for_each(|(bytes, name)| folder.write(&format!("data/{name}"), bytes));
    });
    assert_eq!(lab.connect(resume).answer_code(), "bad-token");
    until("no file has the name", || (!lab.has_stored("Ada Gone")).then_some(()));
}
