//! Tests the export, the leaderboards, and the erasing of a student.

use std::fs;

use labcade_harness::{SHORT, Server, column, text, until};
use serde_json::json;

#[test]
fn the_export_keeps_names_as_text_and_links_each_row_to_its_replay() {
    let lab = Server::start_lab();
    let ids = ["=1+1", "Zoé \"Z\", Jr"].map(|name| lab.win(json!({"name": name, "seed": 5})));
    let file = lab.admin("GET results.csv", "").ok().body;
    let headings =
        "\u{feff}match,game,pack,player,student_id,score,outcome,ticks,seed,finished_at,replay,";
    assert!(file.starts_with(headings.as_bytes()));
    let rows = lab.export("");
    assert_eq!([&rows[0]["player"], &rows[1]["player"]], ["'=1+1", "Zoé \"Z\", Jr"]);
    for (row, id) in rows.iter().zip(&ids) {
        assert_eq!(
            [&row["match"], &row["replay"], &row["outcome"], &row["seed"]],
            [id, id, "won", "5"]
        );
        assert!(row["finished_at"].parse::<jiff::Timestamp>().is_ok());
        lab.as_player("", &format!("GET /api/replays/{id}"), "").ok();
    }
}

#[test]
fn a_leaderboard_has_each_players_best_on_equal_terms() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    // Bo lets the clock run, which costs ten points a second.
    let win_slowly = |player: &str| {
        let mut socket = lab.join(json!({"player": player}));
        socket.wait_for(|scene| scene["tick"].as_u64() > Some(60));
        socket.tap_times("right", 2);
        socket.message("result");
    };
    win_slowly(&bo);
    lab.win(json!({"player": ada}));
    win_slowly(&ada);
    let mut lockstep = lab.join(json!({"name": "Slow bot", "options": {"clock": "lockstep"}}));
    lockstep.message("welcome");
    lockstep.tap_times("right", 2);
    lockstep.send(json!({"type": "step"}));
    lockstep.message("result");
    lab.admin("PUT packs/demolition/short", SHORT.replace("WWWWW\nWP", "WWWWWW\nWP")).ok();
    lab.win(json!({"name": "On the edited pack"}));

    let boards = lab.get("/api/leaderboard");
    assert_eq!(column(&boards, "players"), [2, 1]);
    let export = lab.export("");
    let best = |name: &str| {
        export
            .iter()
            .filter(|row| row["player"] == name)
            .map(|row| row["score"].parse::<i64>().unwrap())
            .max()
    };
    let rows = boards[0]["rows"].as_array().unwrap();
    assert!(rows.iter().all(|row| row["score"].as_i64() == best(text(&row["name"]))));
    assert!(rows[0]["score"].as_i64() >= rows[1]["score"].as_i64());

    lab.admin("PUT settings", r#"{"hide_names": true}"#).ok();
    assert_eq!(column(&lab.get("/api/leaderboard")[0]["rows"], "name"), ["Player 1", "Player 2"]);
}

#[test]
fn a_deleted_pack_takes_its_leaderboard_and_leaves_its_results() {
    let lab = Server::start_lab();
    let ada = lab.guest("Ada");
    let id = lab.upload(&ada, "demolition", "maze", SHORT);
    lab.win(json!({"player": ada, "pack": "maze"}));
    let boards = || lab.admin("GET /api/leaderboard", "").json();
    assert_eq!(column(&boards(), "pack"), ["maze"]);
    lab.as_player(&ada, &format!("DELETE /api/uploads/{id}"), "").ok();
    assert_eq!((boards(), lab.export("").len()), (json!([]), 1));
}

#[test]
fn a_player_is_told_their_best_their_rank_and_the_next_score_to_beat() {
    let lab = Server::start_lab();
    let players = lab.enrol(["Ada", "Bo", "Cy"]);
    // The clock costs ten points a second.
    let win_after = |player: &str, ticks: u64| {
        let mut socket = lab.join(json!({"player": player}));
        socket.wait_for(|scene| scene["tick"].as_u64() >= Some(ticks));
        socket.tap_times("right", 2);
        socket.message("result")
    };
    let results = std::thread::scope(|scope| {
        let win_after = &win_after;
        [0, 1, 2]
            .map(|it| (&players[it], 150 * it as u64))
            .map(|(player, ticks)| scope.spawn(move || win_after(player, ticks)))
            .map(|it| it.join().unwrap())
    });
    let score = |index: usize| &results[index]["seats"][0]["score"];
    let standing = |player: usize, result: usize| {
        lab.get_as(
            &players[player],
            &format!("/api/standing?match={}", text(&results[result]["match"])),
        )
    };
    assert_eq!(standing(0, 0), json!({"best": score(0), "rank": 1, "players": 3, "next": null}));
    let next = json!({"name": "Bo", "score": score(1)});
    assert_eq!(standing(2, 2), json!({"best": score(2), "rank": 3, "players": 3, "next": next}));
    assert_eq!(standing(0, 2), json!(null));

    lab.admin("PUT settings", r#"{"hide_names": true}"#).ok();
    assert_eq!(standing(2, 2)["next"]["name"], "Player 2");
    lab.manage("Ada", "POST players/ID/bar", "");
    assert_eq!((&standing(2, 2)["rank"], &standing(2, 2)["players"]), (&json!(2), &json!(2)));

    let page = |query: &str| lab.admin(&format!("GET results?{query}"), "");
    let second = page(&format!("limit=1&before={}:0", text(&results[2]["match"])));
    assert_eq!(column(&second.ok().json(), "player"), ["Bo"]);
    assert_eq!([page("before=none").status, page("before=a:b").status], [404, 422]);
}

#[test]
fn erasing_a_student_takes_their_code_results_packs_and_replays() {
    let lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada Erased", "Bo"]);
    let pack = lab.as_player(&ada, "POST /api/packs/demolition?name=maze", SHORT).ok().json();
    lab.admin(&format!("PUT uploads/{}/approval", text(&pack["id"])), "").ok();
    lab.win(json!({"player": ada}));
    lab.win(json!({"player": bo, "pack": "maze"}));
    let kept = lab.win(json!({"player": bo}));
    let mut running = lab.join(json!({"player": ada}));
    running.wait_for(|scene| scene["tick"].as_u64() > Some(0));

    lab.admin(&format!("DELETE players/{}", text(&lab.person("Ada Erased")["id"])), "").ok();
    assert_eq!(running.message("error")["code"], "kicked");
    assert_eq!(lab.join(json!({"player": ada})).answer_code(), "bad-code");
    assert_eq!(column(&lab.admin("GET packs", "").json(), "name"), ["short"]);
    until("only one replay is left", || {
        (fs::read_dir(lab.data().join("replays")).unwrap().count() == 1).then_some(())
    });
    until("no file has their name", || (!lab.has_stored("Ada Erased")).then_some(()));
    let left: Vec<_> =
        lab.export("").iter().map(|row| format!("{} {}", row["player"], row["replay"])).collect();
    assert_eq!(left, ["Bo ".into(), format!("Bo {kept}")]);
}
