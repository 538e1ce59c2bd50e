//! Tests heats, in which a whole class starts at one countdown.

use labcade_harness::{Server, Socket, column, text};
use serde_json::{Value, json};

use super::{Contest, enrol_many, wait_for_play, win};

/// Has all these players win at once, and returns their results.
fn all_win(sockets: &mut [Socket]) -> Vec<Value> {
    sockets.iter_mut().for_each(wait_for_play);
    for socket in sockets.iter_mut() {
        socket.tap_times("right", 2);
    }
    sockets.iter_mut().map(|socket| socket.message("result")).collect()
}

/// Students play in four waves, against the roster's order. Two waves win before the server is
/// killed, one after, and one is still playing when the heat is ended.
fn a_heat_with_a_crash(students: usize) {
    let (mut lab, wave) = (Server::start_lab(), students / 4);
    let mut codes = enrol_many(&lab, students);
    codes.reverse();
    let heat = Contest::create(&lab, json!({"kind": "heat", "time_limit": 170}));
    let mut sockets: Vec<_> = codes.iter().map(|code| lab.join(heat.join(code))).collect();
    let tokens: Vec<_> =
        sockets.iter_mut().map(|it| it.message("welcome")["token"].take()).collect();
    heat.once(&lab, "all are ready", |it| it["counts"]["ready"] == students);
    heat.post(&lab, "start");
    let mut results = all_win(&mut sockets[..wave]);
    let ticks: Vec<_> = (lab.overview()["rooms"].as_array().unwrap().iter())
        .filter(|room| room["phase"] == "playing")
        .map(|room| room["tick"].clone())
        .collect();
    assert_eq!(ticks, vec![ticks[0].clone(); 3 * wave], "there was one countdown");
    results.extend(all_win(&mut sockets[wave..2 * wave]));
    // A crash takes a match back by up to a second, so the next wave waits for more than that.
    let slowest = lab.export("").iter().map(|row| row["ticks"].parse::<u64>().unwrap()).max();

    lab.restart();
    // Some resume their seats, and some simply enter again.
    let come_back = |place: usize| match place % 2 {
        0 => lab.connect(json!({"type": "resume", "token": tokens[place]})),
        _ => lab.join(heat.join(&codes[place])),
    };
    let mut sockets: Vec<_> = (2 * wave..students).map(come_back).collect();
    for socket in &mut sockets[..wave] {
        socket.wait_for(|scene| scene["tick"].as_u64() > slowest);
    }
    results.extend(all_win(&mut sockets[..wave]));
    heat.refuses(&lab, &codes[0], "you have played");
    heat.post(&lab, "end");
    results.extend(sockets[wave..].iter_mut().map(|socket| socket.message("result")));

    heat.once(&lab, "all are done", |it| {
        it["state"] == "ended" && it["counts"]["done"] == students
    });
    assert_eq!(lab.export("").len(), students);
    let rows: Vec<_> = heat.export(&lab).into_iter().rev().collect();
    assert_eq!(rows.len(), students);
    for (row, result) in rows.iter().zip(&results) {
        let (seat, told) = (&result["seats"][0], text(&result["replay"]));
        assert_eq!(
            [&row["player"], &row["replay"], &row["attempts"]],
            [text(&seat["name"]), told, "1"]
        );
        assert_eq!(row["score"], seat["score"].to_string());
    }
    for (place, row) in rows.iter().enumerate() {
        let (rank, ahead) = (row["rank"].parse::<usize>().unwrap(), place / wave * wave);
        assert!((ahead + 1..=ahead + wave).contains(&rank), "{row:?} is of wave {}", place / wave);
    }
}

#[test]
fn a_heat_carries_on_after_a_crash() {
    a_heat_with_a_crash(8);
}

#[test]
#[ignore = "heavy: see docs/contests.md"]
fn a_heat_of_200_carries_on_after_a_crash() {
    a_heat_with_a_crash(200);
}

#[test]
fn a_heat_runs_to_its_limit_without_someone_who_is_away_and_takes_a_rerun() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let heat = Contest::create(&lab, json!({"kind": "heat", "time_limit": 1, "late_entry": false}));
    drop(heat.enter(&lab, &ada));
    heat.post(&lab, "start");
    assert_eq!(lab.join(heat.join(&bo)).answer_code(), "bad-option");
    heat.once(&lab, "it ends", |it| it["state"] == "ended" && it["counts"]["done"] == 1);
    assert_eq!(heat.cells(&lab, &["status", "outcome", "ticks"]), ["done|lost|60", "absent||"]);
    heat.refuses(&lab, &bo, "is over");

    heat.post(&lab, "players/001/rerun");
    let rerun = heat.enter(&lab, &ada).message("result");
    assert_eq!(heat.cells(&lab, &["replay"]), [text(&rerun["replay"]), ""]);
    heat.refuses(&lab, &ada, "you have played");
}

#[test]
fn a_late_guest_gets_a_countdown_and_the_wall_can_hide_names() {
    let lab = Server::start_lab();
    let heat = Contest::create(&lab, json!({"kind": "heat"}));
    heat.post(&lab, "start");
    let mut join = heat.join("");
    join["name"] = json!("Zed");
    let mut socket = lab.join(join);
    socket.phase("countdown");
    wait_for_play(&mut socket);
    win(&mut socket);
    let wall = || lab.admin("GET /api/contests/wall", "").ok().json();
    assert_eq!(column(&wall()["rows"], "name"), ["Zed"]);
    lab.admin("PUT settings", r#"{"hide_names": true}"#).ok();
    assert_eq!(column(&wall()["rows"], "name"), ["Player 1"]);
    heat.amend(&lab, json!({"on_wall": false}));
    assert_eq!(wall(), json!(null));
}
