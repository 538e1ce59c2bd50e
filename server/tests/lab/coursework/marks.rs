//! Marks, assistants, and students' own deadlines and speeds.

use labcade_harness::{HandIn, Server, column, eventually, now, text};
use serde_json::{Value, json};

use super::DAY;
use crate::contests::{Contest, STATUE, win};

#[test]
fn an_assistant_marks_under_their_own_name_and_the_student_sees_it_after_the_release() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let [id, token] = lab.add_staff("Tam", "assistant");
    let hand_in = HandIn::set(lab, json!({"title": "Snake", "points": 10}));
    hand_in.submit(lab, &ada, "a.py", "1");
    let route = format!("PUT contests/{}/players/Ada/mark", hand_in.0);
    lab.as_staff(
        &token,
        &route,
        json!({"mark": 7, "comment": "Line 1\r\n  <b>\u{1b}"}).to_string(),
    )
    .ok();
    assert_eq!(hand_in.work(lab, &ada)["mark"], Value::Null);
    assert!(!lab.get_as(&ada, "/api/coursework").to_string().contains("Line 1"));
    lab.admin(&route, r#"{"mark": 7.25}"#).ok();
    assert_eq!(
        lab.as_staff(&token, &format!("PUT contests/{}", hand_in.0), r#"{"released":true}"#).status,
        403
    );
    hand_in.admin(lab, "PUT", json!({"released": true}));
    let mark = hand_in.work(lab, &ada)["mark"].take();
    assert_eq!(
        json!([mark["mark"], mark["comment"], mark["outdated"]]),
        json!([7.25, "Line 1\n  <b>", false])
    );
    hand_in.submit(lab, &ada, "b.py", "2");
    assert_eq!(hand_in.rows(lab)[0]["mark"]["outdated"], true);

    assert_eq!(column(&lab.as_staff(&token, "GET roster", "").ok().json(), "code"), [""]);
    lab.admin(&format!("DELETE staff/{id}"), "").ok();
    assert_eq!(lab.as_staff(&token, "GET overview", "").status, 401);
    assert!(!lab.has_stored(&token));
    let ledger = lab.admin("GET ledger", "").ok().json();
    let lines = ledger
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{}: {}", text(&row["by"]), text(&row["text"])));
    assert_eq!(
        Vec::from_iter(lines.take(4)),
        [
            "Instructor: Released Snake.",
            "Instructor: Changed the mark of Ada for Snake from 7 to 7.25.",
            "Tam: Changed the comment to Ada on Snake.",
            "Tam: Gave Ada the mark 7 for Snake.",
        ]
    );
}

#[test]
fn a_mark_that_would_replace_one_unseen_is_refused() {
    let lab = &Server::start_lab();
    lab.enrol(["Ada"]);
    let played = Contest::create(lab, json!({"kind": "assignment", "points": 10})).0;
    for id in [HandIn::set(lab, json!({"points": 10})).0, played] {
        let put = |body: Value| {
            lab.admin(&format!("PUT contests/{id}/players/Ada/mark"), body.to_string()).status
        };
        let statuses = [
            json!({"mark": 7, "replaces": {"mark": null, "comment": ""}}),
            json!({"mark": 3, "replaces": {"mark": null}}),
            json!({"comment": "Good", "replaces": {"comment": ""}}),
            json!({"mark": 3, "comment": "Poor", "replaces": {"mark": 7, "comment": ""}}),
            json!({"mark": 7.5, "replaces": {"mark": 7}}),
        ];
        assert_eq!(statuses.map(put), [200, 409, 200, 409, 200]);
        let standing = lab.admin(&format!("GET contests/{id}/players/Ada"), "").ok().json();
        let mark = &standing.get("work").unwrap_or(&standing)["mark"];
        assert_eq!(json!([mark["given"], mark["comment"]]), json!([7.5, "Good"]));
    }
}

#[test]
fn one_student_plays_an_assignment_after_its_deadline_and_at_their_own_speed() {
    let lab = &Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let contest = Contest::create(lab, json!({"kind": "assignment", "points": 4}));
    let put = |what: &str, body: Value| {
        lab.admin(&format!("PUT contests/{}/players/Ada/{what}", contest.0), body.to_string())
    };
    put("deadline", json!({"deadline": now() + DAY})).ok();
    assert_eq!(put("speed", json!({"speed": 60})).status, 422);
    put("speed", json!({"speed": 50})).ok();
    contest.amend(lab, json!({"deadline": now() - 1}));
    contest.refuses(lab, &bo, "has closed");
    let score = win(&mut contest.enter(lab, &ada))["seats"][0]["score"].as_u64().unwrap();
    assert!(lab.export("")[0]["options"].contains("speed=50"));
    assert_eq!(contest.cells(lab, &["player", "late"]), ["Ada|no", "Bo|"]);

    let marks = || lab.admin(&format!("GET contests/{}/marks", contest.0), "").ok().json();
    eventually(|| marks()[0]["mark"]["mark"] == 4);
    contest.amend(lab, json!({"target": 4 * score}));
    assert_eq!(json!([marks()[0]["mark"]["mark"], marks()[1]["mark"]["mark"]]), json!([1, null]));
    assert_eq!(lab.get_as(&ada, "/api/coursework")["marks"], json!([]));
    contest.amend(lab, json!({"released": true}));
    assert_eq!(lab.get_as(&ada, "/api/coursework")["marks"][0]["mark"]["mark"], 1);
    put("deadline", json!({"deadline": null})).ok();
    contest.refuses(lab, &ada, "has closed");
}

#[test]
fn handed_in_fighters_meet_with_no_worker_and_a_broken_one_only_loses() {
    let lab = &Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let hand_in = HandIn::set(lab, json!({}));
    hand_in.submit(lab, &ada, "statue.gal", STATUE);
    hand_in.submit(lab, &bo, "broken.gal", "Player(");
    let staffs = hand_in.submit(lab, &lab.token, "staff.gal", STATUE);
    let remove = |id: &str| lab.admin(&format!("DELETE submissions/{id}"), "").status;
    hand_in.submit(lab, &lab.token, "mistake.gal", STATUE);
    assert_eq!(remove(&hand_in.submit(lab, &lab.token, "Mistake.gal", STATUE)), 200);
    assert_eq!(remove(text(&hand_in.work(lab, &ada)["versions"][0]["id"])), 409);
    let proposal = json!({"kind": "tournament", "game": "arena", "hand_in": hand_in.0, "time_limit": 1, "points": 5});
    let contest = Contest::create(lab, proposal);
    contest.post(lab, "start");
    let ended = contest.ended(lab);
    assert_eq!(column(&ended["entrants"], "name"), ["statue", "broken", "staff"]);
    assert_eq!(column(&ended["entrants"], "staff"), [false, false, true]);
    assert_eq!(
        json!([column(&ended["table"], "entrant"), column(&ended["table"], "points")]),
        json!([[0, 2, 1], [4, 4, 0]])
    );
    assert_eq!(remove(&staffs), 409);
    let refused = lab.admin(&format!("DELETE contests/{}", hand_in.0), "");
    assert!(refused.status == 409 && refused.text().contains("rest on"), "{}", refused.text());
}
