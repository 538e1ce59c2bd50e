//! Real workers mark hand-ins and host handed-in games.

use labcade_harness::{
    HandIn, JSON, Server, ShortTimeouts, Worker, column, command, eventually, text, until, zipped,
};
use serde_json::{Value, json};

const SNAKE: &str = include_str!("../../../../kits/examples/python/snake.py");
const CHECKLIST: &str = r#"
version = 1
title = "Food"
model = "snake.py"
kinds = ["head", "body", "food"]

[[check]]
id = "head"
name = "The head starts in its place"
steps = 'compare head.cell else "the head starts at {got}, not {want}"'

[[check]]
id = "food"
name = "The food starts in its place"
hidden = true
steps = 'compare food.cell else "the food starts at {got}, not {want}"'
"#;

fn failed(marking: &Value) -> Vec<&str> {
    let checks = marking["checks"].as_array().unwrap().iter();
    checks.filter(|check| check["passed"] == false).map(|check| text(&check["id"])).collect()
}

#[test]
fn the_servers_own_worker_marks_and_marks_again_with_a_mended_checklist() {
    let lab = &Server::start_lab_by(command(), &["--workers", "1"]);
    let [ada, bo, cy] = lab.enrol(["Ada", "Bo", "Cy"]);
    let hand_in = HandIn::set(lab, json!({"checklist": "snake", "points": 10}));
    let moved = SNAKE.replace("8 * CELL, 3 * CELL", "9 * CELL, 3 * CELL");
    assert_ne!(moved, SNAKE);
    hand_in.submit(lab, &ada, "snake", zipped(&[("snake/main.py", SNAKE)]));
    let first = hand_in.submit(lab, &bo, "first.py", &moved);
    let id = hand_in.submit(lab, &bo, &format!("{}.py", "%E8%9B%87".repeat(90)), moved);
    hand_in.submit(lab, &cy, "snake.py", "print(");
    let [good, wrong, broken] = [&ada, &bo, &cy].map(|player| hand_in.marking(lab, player));
    assert!(good["score"] == good["max_score"] && good["score"] != 0, "{good}");
    assert_eq!(failed(&wrong)[0], "start");
    assert!(
        broken["status"] != "marked" && text(&broken["message"]).contains("SyntaxError"),
        "{broken}"
    );
    for side in ["replay", "model_replay"] {
        let request = format!("GET /{}", text(&wrong["checks"][0][side]));
        assert_eq!(lab.as_player(&bo, &request, "").ok().replay().header().game, "program");
        assert_eq!(lab.as_player(&ada, &request, "").status, 404);
    }

    let upload = |name: &str, body: &[u8]| {
        lab.admin(&format!("PUT contests/{}/checklist?name={name}", hand_in.0), body)
    };
    let refused = upload("mine.toml", CHECKLIST.replace("compare head", "compar head").as_bytes());
    assert!(refused.status == 422 && refused.text().contains("mine.toml:"), "{}", refused.text());
    upload("mine.zip", &zipped(&[("mine/checks.toml", CHECKLIST), ("mine/snake.py", SNAKE)])).ok();
    assert_eq!(column(&hand_in.marking(lab, &bo)["checks"], "id"), ["head"]);
    let staffs = hand_in.admin(lab, "GET /players/Bo", Value::Null)["work"].take();
    assert_eq!(
        (failed(&staffs["versions"][0]["marking"]), &staffs["mark"]["mark"]),
        (vec!["food"], &json!(5))
    );
    let hidden = format!("GET /api/submissions/{id}/checks/food/replay");
    assert_eq!([lab.admin(&hidden, "").status, lab.as_player(&bo, &hidden, "").status], [200, 404]);

    // A version that comes to count later is not judged by the old checklist.
    let mark = || hand_in.rows(lab)[1]["mark"]["mark"].take();
    hand_in.admin(lab, "PUT /players/Bo/mark", json!({"version": first}));
    assert_eq!(until("it has a mark", || mark().as_f64()), 5.0);

    let visible = CHECKLIST.replace("hidden = true", "");
    upload("mine.zip", &zipped(&[("checks.toml", visible.as_str()), ("snake.py", SNAKE)])).ok();
    assert_eq!(hand_in.marking(lab, &bo)["checks"][1]["model_replay"], Value::Null);
    let model = format!("GET /api/submissions/{id}/checks/food/model");
    assert_eq!([lab.admin(&model, "").status, lab.as_player(&bo, &model, "").status], [200, 404]);

    eventually(|| hand_in.rows(lab)[1]["versions"][0]["marking"]["status"] == "marked");
    upload("mine.zip", &zipped(&[("checks.toml", CHECKLIST), ("snake.py", "print(")])).ok();
    assert_eq!(mark(), 5);
    eventually(|| hand_in.rows(lab)[1]["versions"][0]["marking"]["status"] == "failed");
    assert_eq!(mark(), 5);
}

#[test]
fn an_approved_game_is_started_by_anyone_until_it_is_withdrawn() {
    let lab = &Server::start_lab_by(ShortTimeouts(30).apply(command()), &[]);
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let hand_in = HandIn::set(lab, json!({}));
    let id = hand_in.submit(lab, &ada, "snake.py", SNAKE);
    let broken = hand_in.submit(lab, &ada, "broken.py", "raise ValueError('my own words')");
    let play = |player: &str, id: &str| {
        lab.as_player(player, &format!("POST /api/submissions/{id}/play"), "")
    };
    assert!(play(&ada, &id).text().contains("no worker is running"));
    let mut worker = Worker::start(lab, &[]);
    assert_eq!(play(&bo, &id).status, 404);
    assert!(play(&ada, &broken).text().contains("my own words"));

    lab.admin(&format!("PUT submissions/{id}/approval"), r#"{"title":"Slither"}"#).ok();
    lab.admin("PUT settings", r#"{"hosting":false}"#).ok();
    assert_eq!(
        lab.get("/api/student-games")["games"],
        json!([{"id": id, "title": "Slither", "author": "Ada"}])
    );
    let room = play("", &id).ok().json()["room"].take();
    let mut socket = lab.enter(JSON, &json!({"type": "join", "room": room, "player": bo}));
    assert_eq!(column(&lab.get("/api/rooms"), "room"), [&room]);
    let result = socket.message("result");
    assert_eq!(result["seats"][0]["name"], "Bo");
    assert!(lab.replay_scenes(&result["replay"]).len() > 100);

    lab.admin(&format!("DELETE submissions/{id}/approval"), "").ok();
    socket.assert_closed_with("kicked", "");
    eventually(|| lab.admin("GET staff", "").ok().json()["workers"]["running"] == 0);
    lab.admin(&format!("DELETE staff/{}", worker.id), "").ok();
    assert_eq!(until("the worker stops", || worker.child.try_wait().unwrap()).code(), Some(1));
    assert!(worker.log().contains("not a worker's token"));
}
