//! Tests rosters, guests and classes.

use labcade_harness::{Server, column, text, until};
use serde_json::json;

#[test]
fn a_personal_code_names_its_student_and_survives_an_import_and_a_restart() {
    let mut lab = Server::start_lab();
    let first = lab
        .admin("PUT roster", b"Spring\r\nSurname;First name;ID\r\nM\xfcller;Zo\xe9;007\r\n")
        .ok()
        .json();
    assert_eq!((text(&first[0]["name"]), text(&first[0]["student_id"])), ("Zoé Müller", "007"));
    lab.restart();
    let second = lab.admin("PUT roster", "name,student id\nBo,008\nZoé Müller,007\n").ok().json();
    assert_eq!(second[1], first[0]);

    let typed = text(&first[0]["code"]).to_lowercase().replace('-', " ");
    lab.win(json!({"player": typed, "name": "Someone else"}));
    let row = &lab.export("")[0];
    assert_eq!(
        [&row["player"], &row["student_id"], &row["kind"]],
        ["Zoé Müller", "007", "student"]
    );
    assert_eq!(
        (&lab.person("Zoé Müller")["came"], &lab.person("Bo")["came"]),
        (&json!(true), &json!(false))
    );
}

#[test]
fn a_refused_roster_changes_nothing() {
    let lab = Server::start_lab();
    lab.enrol(["Ada"]);
    let refused = lab.admin("PUT roster", "Name,ID\nBo,1\nCy,1\n");
    assert_eq!((refused.status, &refused.json()["line"]), (422, &json!(3)));
    assert_eq!(column(&lab.admin("GET roster", "").json(), "name"), ["Ada"]);
}

#[test]
fn a_preview_says_what_an_import_would_do_and_changes_nothing() {
    let lab = Server::start_lab();
    let [ada, _] = lab.enrol(["Ada", "Bo"]);
    let file = "Who,Ticket,Role\nAda King,001,Student\nCy,003,Student\nDi,004,Teacher\n";
    let preview = |query: &str| lab.admin(&format!("POST roster/preview{query}"), file).ok().json();
    assert!(text(&preview("")["problem"]).contains("no column is headed"));
    assert_eq!(column(&preview("")["columns"], "example"), ["Ada King", "001", "Student"]);
    let corrected = preview("?name=1&id=2");
    let known_as = json!({"name": "Ada", "student_id": "001"});
    assert_eq!(json!(column(&corrected["students"], "known_as")), json!([known_as, null]));
    assert_eq!(column(&corrected["dropped"], "name"), ["Bo"]);
    assert_eq!(column(&corrected["skipped"], "reason"), ["staff"]);
    assert_eq!(column(&lab.admin("GET roster", "").json(), "name"), ["Ada", "Bo"]);

    assert_eq!(lab.admin("PUT roster?name=first", file).json()["code"], "bad-message");
    let imported = lab.admin("PUT roster?name=1&id=2&keep=4&class=default", file).ok().json();
    assert_eq!(column(&imported, "name"), ["Ada King", "Cy", "Di"]);
    assert_eq!(imported[0]["code"], ada);
}

#[test]
fn a_name_alone_is_a_guest_until_guests_are_turned_off() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let secret = lab.join(json!({"name": "Ada"})).message("welcome")["player"].take();
    assert_eq!(
        lab.get_as(text(&secret), "/api/me"),
        json!({"name": "Ada", "guest": true, "player": secret})
    );
    lab.win(json!({"player": secret}));
    let row = &lab.export("")[0];
    assert_eq!([&row["player"], &row["student_id"], &row["kind"]], ["Ada", "", "guest"]);

    lab.admin("PUT settings", r#"{"guests": false}"#).ok();
    assert_eq!(lab.join(json!({"name": "Bo"})).answer_code(), "bad-code");
    assert_eq!(lab.join(json!({"player": secret})).answer_code(), "bad-code");
    assert_eq!(lab.as_player("", "POST /api/me", "{}").status, 401);
    assert_eq!(lab.join(json!({"player": ada})).answer_code(), "welcome");
    assert_eq!(lab.as_player(text(&secret), "GET /api/rooms", "").status, 200);
}

#[test]
fn archiving_a_class_revokes_its_codes_and_keeps_its_export() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    lab.win(json!({"player": ada}));
    let next = lab.admin("POST classes", r#"{"name": "Autumn"}"#).ok().json();
    lab.admin("POST classes/default/archive", "").ok();

    assert_eq!(lab.get("/api/lab")["class"], "Autumn");
    assert_eq!(lab.join(json!({"player": ada, "pack": null})).answer_code(), "bad-code");
    assert_eq!(lab.join(json!({})).answer_code(), "no-such-pack");
    assert_eq!(lab.export("").len(), 0);
    assert_eq!(lab.export("?class=default")[0]["player"], "Ada");
    assert_ne!(lab.enrol(["Ada"])[0], ada);

    // With both classes open, each student's results go to their own.
    lab.admin("POST classes/default/restore", "").ok();
    lab.win(json!({"player": ada}));
    lab.win(json!({"name": "A guest"}));
    assert_eq!(lab.export("?class=default").len(), 2);
    assert_eq!(lab.export(&format!("?class={}", text(&next["id"]))).len(), 1);
    assert_eq!(lab.export("?class=all").len(), 3);
}

#[test]
fn saves_follow_a_personal_code_across_a_restart() {
    let mut lab = Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let reply = |lab: &Server, player: &str, command: &str| {
        let mut socket = lab.join(json!({"player": player, "game": "adventure", "pack": null}));
        socket.message("welcome");
        socket.send(json!({"type": "command", "text": command}));
        let answers = |scene: &serde_json::Value| {
            scene["tick"].as_u64() > Some(0) && scene["events"].to_string().contains("\"say\"")
        };
        let events = socket.wait_for(answers)["events"].take();
        text(column(&events, "code").into_iter().find(|code| code.is_string()).unwrap()).to_owned()
    };
    assert_eq!(reply(&lab, &ada, "save one"), "ok");
    let db = rusqlite::Connection::open(lab.data().join("labcade.sqlite")).unwrap();
    until("it is stored", || db.query_row("SELECT 1 FROM saves", [], |_| Ok(())).ok());
    lab.restart();
    assert_eq!(reply(&lab, &ada, "restore one"), "ok");
    assert_ne!(reply(&lab, &bo, "restore one"), "ok");
}

#[test]
fn a_second_kind_of_roster_takes_nothing_from_the_gradebook() {
    let lab = Server::start_lab();
    let canvas = "Student,ID,SIS User ID,SIS Login ID,Section,Snake (501)\n\"Müller, Zoé\",71,00901,zm1,L1,\n";
    lab.admin("PUT roster", canvas).ok();
    lab.admin("POST contests", r#"{"kind":"hand-in","title":"Snake","points":10}"#).ok();
    for (file, id) in [
        ("Student ID,Last Name,First Name\n901,Müller,Zoé\n", "00901"),
        ("Last Name,First Name,ID number,Username\nMüller,Zoé,,zm1\n", "zm1"),
        ("identifier,github_username,github_id,name\nzm1,zed,555,xX Z Xx\n", "zm1"),
    ] {
        let roster = lab.admin("PUT roster", file).ok().json();
        assert_eq!([&roster[0]["name"], &roster[0]["student_id"]], ["Zoé Müller", id]);
        let export = lab.admin("GET gradebook.csv?format=canvas", "").ok().text();
        assert!(export.contains("Section,Snake (501)\r\n"), "{export}");
        assert!(export.contains("\"Müller, Zoé\",71,00901,zm1,L1,"), "{export}");
    }
    assert!(lab.admin("GET gradebook.csv", "").ok().text().contains("Zoé Müller"));
}
