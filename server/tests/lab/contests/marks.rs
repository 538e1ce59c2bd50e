//! Tests that marks change only when staff mean them to, and that lost time is not a student's.

use std::{fs, time::UNIX_EPOCH};

use labcade_harness::{Server, column, eventually, signal, text, until};
use serde_json::{Value, json};

use super::{Contest, STATUE, wait_for_play, win};

fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs()
}

fn take_back(lab: &Server, contest: &Contest, player: &str) -> u16 {
    lab.admin(&format!("DELETE contests/{}/players/{player}/rerun", contest.0), "").status
}

fn acts(lab: &Server) -> Vec<String> {
    let ledger = lab.admin("GET ledger", "").ok().json();
    column(&ledger, "text").into_iter().rev().map(|it| text(it).into()).collect()
}

/// Kills the server, and takes away the packs that it needs to carry its matches on.
fn lose_running_matches(lab: &mut Server) {
    lab.restart_after(|folder| {
        let files = fs::read_dir(folder.path("data/journal")).unwrap().map(|it| it.unwrap().path());
        files
            .filter(|it| it.extension().unwrap() == "zip")
            .for_each(|it| fs::remove_file(it).unwrap());
    });
}

#[test]
fn after_the_deadline_an_extra_attempt_is_exactly_one_and_is_marked_late() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let contest = Contest::create(&lab, json!({"kind": "assignment", "title": "Week 1"}));
    lab.win(contest.join(&ada));
    contest.amend(&lab, json!({"deadline": 1}));
    let own = |field: &str| contest.seen_by(&lab, &bo)["you"][field].take();

    contest.post(&lab, "players/Bo/rerun");
    assert_eq!(take_back(&lab, &contest, "Bo"), 200);
    assert_eq!(take_back(&lab, &contest, "Bo"), 409);
    contest.refuses(&lab, &bo, "has closed");
    for used in 1..=2 {
        contest.post(&lab, "players/Bo/rerun");
        let rows = contest.post(&lab, "players/Bo/rerun")["rows"].take();
        assert!(column(&rows, "extra_attempt").contains(&&json!(true)));
        assert_eq!([own("attempts_left"), own("late")], [json!(1), json!(true)]);
        let mut socket = contest.enter(&lab, &bo);
        assert_eq!(take_back(&lab, &contest, "Bo"), 409, "it has begun");
        win(&mut socket);
        socket.tap("restart");
        assert!(text(&socket.message("error")["message"]).contains("has closed"));
        assert_eq!([own("attempts"), own("attempts_left")], [used, 0]);
    }
    assert_eq!(contest.cells(&lab, &["player", "attempts", "late"]), ["Ada|1|no", "Bo|2|yes"]);

    contest.amend(&lab, json!({"attempts": 9}));
    contest.refuses(&lab, &bo, "has closed");
    contest.amend(&lab, json!({"deadline": null}));
    assert_eq!(own("attempts_left"), 9);
    let gave = "Gave Bo an extra attempt at Week 1.";
    assert_eq!(
        acts(&lab),
        [
            "Imported a roster of 2 students.",
            "Set the deadline of Week 1 to 1970-01-01 00:00 UTC.",
            gave,
            "Took back the extra attempt of Bo at Week 1.",
            gave,
            gave,
            "Changed the attempts at Week 1 from 3 to 9.",
            "Left Week 1 open with no deadline.",
        ]
    );
}

#[test]
fn a_heats_rerun_is_one_however_often_it_is_granted_and_can_be_taken_back() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let heat = Contest::create(&lab, json!({"kind": "heat"}));
    heat.post(&lab, "start");
    let mut socket = heat.enter(&lab, &ada);
    wait_for_play(&mut socket);
    win(&mut socket);
    heat.post(&lab, "players/Ada/rerun");
    heat.post(&lab, "players/Ada/rerun");
    assert_eq!(heat.seen_by(&lab, &ada)["you"]["may_enter"], true);
    assert_eq!(take_back(&lab, &heat, "Ada"), 200);
    heat.refuses(&lab, &ada, "you have played");
}

#[test]
fn an_attempt_that_the_server_lost_does_not_count() {
    let mut lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let assignment = Contest::create(&lab, json!({"kind": "assignment", "attempts": 1}));
    let heat = Contest::create(&lab, json!({"kind": "heat", "late_entry": false}));
    let _sockets = [assignment.enter(&lab, &ada), heat.enter(&lab, &bo)];
    heat.post(&lab, "start");
    eventually(|| {
        fs::read_to_string(lab.data().join("journal/rooms.log")).unwrap().contains("start\"")
    });
    lose_running_matches(&mut lab);
    eventually(|| lab.export("").len() == 2);
    let columns = ["status", "score", "attempts", "interrupted"];
    assignment.once(&lab, "it is stored", |it| it["counts"]["absent"] == 2);
    assert_eq!(assignment.cells(&lab, &columns)[0], "absent||0|1");

    // The deadline passed while the server was down.
    assignment.amend(&lab, json!({"deadline": 1}));
    let mut socket = assignment.enter(&lab, &ada);
    socket.scene(|scene| scene["tick"].as_u64() > Some(30));
    assert_eq!(win(&mut socket)["seats"][0]["outcome"], "won");
    assignment.refuses(&lab, &ada, "has closed");
    assignment.refuses(&lab, &bo, "has closed");
    assert_eq!(assignment.cells(&lab, &["attempts", "outcome", "late"])[0], "1|won|no");

    let mut socket = heat.enter(&lab, &bo);
    wait_for_play(&mut socket);
    win(&mut socket);
    heat.refuses(&lab, &bo, "you have played");
    assert_eq!(heat.cells(&lab, &["attempts", "outcome"])[1], "1|won");
}

#[test]
fn a_late_attempt_that_the_server_lost_is_played_once_more_and_no_more() {
    let mut lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let contest = Contest::create(&lab, json!({"kind": "assignment"}));
    contest.amend(&lab, json!({"deadline": 1}));
    contest.post(&lab, "players/Ada/rerun");
    let _socket = contest.enter(&lab, &ada);
    eventually(|| {
        fs::read_to_string(lab.data().join("journal/rooms.log")).unwrap().contains("check")
    });
    lose_running_matches(&mut lab);
    contest.once(&lab, "it is stored", |it| it["rows"][0]["interrupted"] == 1);
    lab.win(contest.join(&ada));
    contest.refuses(&lab, &ada, "has closed");
    assert_eq!(contest.cells(&lab, &["attempts", "late"]), ["1|yes"]);
    contest.amend(&lab, json!({"deadline": null}));
    assert_eq!(contest.seen_by(&lab, &ada)["you"]["attempts_left"], 3);
}

#[test]
fn a_finished_tournament_is_not_changed_by_deleting_a_fighter() {
    let mut lab = Server::start_lab();
    let codes = lab.enrol(["Ada", "Bo"]);
    let [adas, bos] = [0, 1].map(|it| lab.upload(&codes[it], "arena", &format!("f{it}"), STATUE));
    let contest = Contest::of_fighters(&lab, &[&adas, &bos]);
    let state =
        |lab: &Server| (contest.export(lab), contest.details(lab), lab.get("/api/contests/wall"));
    let before = state(&lab);
    assert_eq!(before.0[0]["student_id"], "001");
    lab.as_player(&codes[0], &format!("DELETE /api/uploads/{adas}"), "").ok();
    assert_eq!(state(&lab), before);
    lab.restart();
    assert_eq!(state(&lab), before);
    lab.replay_as("", text(&before.1["bouts"][0]["replay"])).ok();
    assert_eq!(acts(&lab), ["Imported a roster of 2 students."]);
}

#[test]
fn a_guests_new_name_does_not_change_a_finished_contests_export() {
    let lab = Server::start_lab();
    let (contest, guest) = (Contest::create(&lab, json!({"kind": "assignment"})), lab.guest("Ada"));
    lab.win(contest.join(&guest));
    contest.post(&lab, "end");
    lab.as_player(&guest, "POST /api/me", r#"{"name": "Bo"}"#).ok();
    lab.person("Bo");
    assert_eq!(contest.cells(&lab, &["player"]), ["Ada"]);
}

#[test]
fn a_guests_new_name_does_not_change_a_finished_tournaments_export() {
    let lab = Server::start_lab();
    let guest = lab.guest("Ada");
    let entrants = json!([{"player": "Ada"}, {"bot": "easy"}]);
    let proposal = json!({"kind": "tournament", "game": "arena", "format": "round-robin", "time_limit": 1, "entrants": entrants});
    let contest = Contest::create(&lab, proposal);
    contest.post(&lab, "start");
    contest.enter(&lab, &guest).message("result");
    contest.ended(&lab);
    let before = contest.export(&lab);
    lab.as_player(&guest, "POST /api/me", r#"{"name": "Bo"}"#).ok();
    lab.person("Bo");
    assert!(before.iter().any(|row| row["entrant"] == "Ada") && contest.export(&lab) == before);
}

#[test]
fn a_walkover_leaves_no_match_and_its_winner_is_told() {
    let lab = Server::start_lab();
    let [ada, ..] = lab.enrol(["Ada", "Bo", "Cy", "Di"]);
    let entrants = ["Ada", "Bo", "Cy", "Di"].map(|name| json!({"player": name}));
    let proposal = json!({"kind": "tournament", "game": "arena", "wait": 2, "entrants": entrants});
    let contest = Contest::create(&lab, proposal);
    contest.post(&lab, "start");
    let mut socket = contest.enter(&lab, &ada);
    let result = socket.message("result");
    assert_eq!(column(&result["seats"], "outcome"), ["won", "lost"]);
    assert_eq!(result["replay"], "");
    socket.assert_closed_with("kicked", "you have won");

    assert_eq!(column(&contest.ended(&lab)["bouts"], "how"), ["walkover", "walkover", "bye"]);
    assert_eq!(contest.cells(&lab, &["rank", "entrant"])[0], "1|Ada");
    eventually(|| lab.get("/api/rooms") == json!([]));
    assert_eq!((lab.export("").len(), lab.get("/api/replays")), (0, json!([])));
}

#[test]
fn a_field_that_does_nothing_is_warned_of() {
    let lab = Server::start_lab();
    let warnings = |request: &str, body: Value| {
        lab.admin(request, body.to_string()).ok().json()["warnings"].to_string()
    };
    let proposal = json!({"kind": "assignment", "game": "frogger", "dedline": 1, "wait": 9});
    let warned = warnings("POST contests", proposal);
    assert!(warned.contains("dedline") && warned.contains("wait"), "{warned}");
    assert!(lab.log().contains("dedline"));
    assert!(warnings("PUT settings", json!({"guest": false})).contains("guest"));
    assert_eq!(warnings("POST contests", json!({"kind": "heat", "game": "frogger"})), "null");
}

#[test]
fn an_assignment_can_be_set_on_what_no_one_can_practise() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    for withheld in [json!({"pack": "short"}), json!({"pack": "campaign"}), json!({})] {
        let offer = json!({"game": "demolition", "pack": withheld["pack"], "offered": false});
        lab.admin("PUT offers", offer.to_string()).ok();
        lab.win(Contest::create(&lab, json!({"kind": "assignment"})).join(&ada));
        Contest::create(&lab, json!({"kind": "assignment", "game": "demolition"}));
        assert_ne!(lab.join(json!({"player": ada})).answer_code(), "welcome");
    }
}

#[test]
fn a_guests_result_stays_in_the_class_where_the_match_began() {
    let lab = Server::start_lab();
    let contest = Contest::create(&lab, json!({"kind": "assignment"}));
    let mut socket = lab.join(json!({"name": "Ada"}));
    socket.message("welcome");
    lab.teach_new_class("Autumn");
    win(&mut socket);
    assert_eq!([lab.export("?class=default").len(), lab.export("").len()], [1, 0]);
    assert_eq!(lab.admin("GET players", "").ok().json(), json!([]));
    contest.refuses(&lab, "", "another class");
}

#[test]
fn a_match_that_no_one_came_back_to_is_dated_when_the_server_stopped() {
    const WEEK: u64 = 7 * 24 * 60 * 60;
    let mut lab = Server::start_lab();
    let codes = lab.enrol(["Ada", "Bo"]);
    let [_, bos] = codes.map(|code| {
        let mut socket = lab.join(json!({"player": code}));
        let welcome = socket.message("welcome");
        socket.scene(|scene| scene["tick"].as_u64() > Some(0));
        welcome
    });
    lab.terminate();
    lab.restart_after(|folder| {
        let db = rusqlite::Connection::open(folder.path("data/labcade.sqlite")).unwrap();
        db.execute("UPDATE players SET seen_at = seen_at - ?1", [WEEK]).unwrap();
        let path = folder.path("data/journal/rooms.log");
        let mut journal = labcade_storage::journal::FIRST_LINE.to_vec();
        for mut open in labcade_storage::journal::open_matches(&fs::read(&path).unwrap()) {
            open.header.started_at -= WEEK;
            let (id, header) = (open.header.id.clone(), Box::new(open.header));
            let opening = labcade_match::journal::Entry::Open { room: open.room, header };
            for entry in [opening].into_iter().chain(open.entries) {
                labcade_storage::journal::write_line(&id, &entry, &mut journal);
            }
        }
        fs::write(path, journal).unwrap();
    });
    lab.terminate();
    lab.restart();

    let _bo = lab.resume(&bos);
    lab.close_every_room();
    let rows = until("both are stored", || Some(lab.export("")).filter(|rows| rows.len() == 2));
    let days_ago = |row: &labcade_harness::CsvRow| {
        let time: jiff::Timestamp = row["finished_at"].parse().unwrap();
        (now() + 600 - time.as_second() as u64) / (24 * 60 * 60)
    };
    assert!(rows.iter().map(|row| (&*row["player"], days_ago(row))).eq([("Ada", 7), ("Bo", 0)]));
    assert_eq!(["Ada", "Bo"].map(|name| lab.person(name)["came"].take()), [false, true]);
}

/// Starts a heat that takes entries for six seconds, lets `lose_time` do its worst for longer than
/// that, and checks that a latecomer still gets in and that the heat then ends.
fn a_heat_outlasts(lose_time: impl FnOnce(&mut Server, &dyn Fn())) {
    let mut lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let heat = Contest::create(&lab, json!({"kind": "heat", "time_limit": 3}));
    heat.post(&lab, "start");
    let past_its_end = now() + 7;
    lose_time(&mut lab, &|| eventually(|| now() >= past_its_end));
    heat.enter(&lab, &ada).message("result");
    heat.ended(&lab);
    heat.refuses(&lab, &bo, "is over");
    lab.terminate();
    let long_enough_to_count = now() + 3;
    eventually(|| now() >= long_enough_to_count);
    lab.restart();
    heat.refuses(&lab, &bo, "is over");
}

#[test]
fn a_stall_does_not_use_up_a_heats_late_entry() {
    a_heat_outlasts(|lab, wait| {
        signal(&lab.child, "STOP");
        wait();
        signal(&lab.child, "CONT");
    });
}

#[test]
fn a_crash_does_not_use_up_a_heats_late_entry() {
    a_heat_outlasts(|lab, wait| lab.restart_after(|_| wait()));
}

#[test]
fn a_pause_does_not_use_up_a_heats_late_entry() {
    a_heat_outlasts(|lab, wait| {
        lab.admin("POST pause", "").ok();
        wait();
        lab.admin("POST resume", "").ok();
    });
}

#[test]
fn a_stall_does_not_use_up_the_wait_for_a_bout() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let entrants = json!([{"player": "Ada"}, {"bot": "easy"}]);
    let proposal = json!({"kind": "tournament", "game": "arena", "wait": 5, "entrants": entrants});
    let contest = Contest::create(&lab, proposal);
    contest.post(&lab, "start");
    contest.once(&lab, "Ada is called", |it| it["bouts"][0]["state"] == "called");
    signal(&lab.child, "STOP");
    let past_the_wait = now() + 7;
    eventually(|| now() >= past_the_wait);
    signal(&lab.child, "CONT");
    // Ending another contest makes the scheduler run a pass.
    Contest::create(&lab, json!({"kind": "assignment"})).post(&lab, "end");
    wait_for_play(&mut contest.enter(&lab, &ada));
}

#[test]
fn the_instructor_is_not_ranked_in_a_heat() {
    let lab = Server::start_lab();
    lab.enrol(["Ada"]);
    let heat = Contest::create(&lab, json!({"kind": "heat"}));
    let mut socket = heat.enter(&lab, &lab.token);
    heat.post(&lab, "start");
    wait_for_play(&mut socket);
    win(&mut socket);
    assert_eq!(heat.cells(&lab, &["player", "status"]), ["Ada|absent"]);
    assert_eq!(lab.get("/api/contests/wall")["rows"], json!([]));
}
