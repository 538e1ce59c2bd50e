//! Handing in: receipts, versions, lateness and teams.

use std::io::{Cursor, Read, Write};

use labcade_harness::{
    Folder, HandIn, Response, SHORT, Server, column, eventually, now, raw, text, zipped,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::DAY;

fn file_of(lab: &Server, player: &str, id: &str) -> Response {
    lab.as_player(player, &format!("GET /api/submissions/{id}/file"), "")
}

fn counting(work: &Value) -> &str {
    text(
        &work["versions"].as_array().unwrap().iter().find(|it| it["counts"] == true).unwrap()["name"],
    )
}

#[test]
fn every_version_outlasts_a_kill_and_a_backup_byte_for_byte() {
    let mut lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let hand_in =
        HandIn::set(&lab, json!({"title": "Snake", "deadline": now() + DAY, "points": 10}));
    let files: [(&str, Vec<u8>); 2] = [
        ("a.py", b"\xef\xbb\xbfx = 1\r\n".into()),
        ("b.zip", (0..=255).cycle().take(700_000).collect()),
    ];
    let began = now();
    let receipts =
        files.each_ref().map(|(name, bytes)| hand_in.send(&lab, &ada, name, bytes).ok().json());
    lab.restart();
    let copy = Folder::new();
    let (from, to) = (lab.data(), copy.path("data"));
    assert_eq!(copy.run(&format!("backup {} --data {}", to.display(), from.display())).status, 0);
    let restored = Server::start_in(copy, &[]);
    for (receipt, (_, bytes)) in receipts.iter().zip(&files) {
        assert_eq!(
            (text(&receipt["sha256"]), &receipt["late"]),
            (&*format!("{:x}", Sha256::digest(bytes)), &json!(false))
        );
        assert!((began..=now()).contains(&receipt["received_at"].as_u64().unwrap()));
        for server in [&lab, &restored] {
            assert!(file_of(server, &ada, text(&receipt["id"])).ok().body == *bytes);
        }
    }
    let work = hand_in.work(&lab, &ada);
    assert_eq!(
        (column(&work["versions"], "name"), counting(&work)),
        (vec![&json!("b.zip"), &json!("a.py")], "b.zip")
    );
}

#[test]
fn the_late_rule_and_an_extension_decide_which_version_counts_and_what_it_earns() {
    let lab = &Server::start_lab();
    let [ada, bo] = lab.enrol(["Ada", "Bo"]);
    let hand_in = HandIn::set(lab, json!({"deadline": now() + DAY, "points": 20}));
    let deadline =
        hand_in.send(lab, &ada, "early.py", "1").ok().json()["received_at"].as_u64().unwrap();
    hand_in.admin(lab, "PUT", json!({"deadline": deadline}));
    eventually(|| now() > deadline);
    for player in [&ada, &bo] {
        assert_eq!(hand_in.send(lab, player, "late.py", "2").ok().json()["late"], true);
    }
    assert_eq!(
        [&ada, &bo].map(|it| counting(&hand_in.work(lab, it)).to_owned()),
        ["early.py", "late.py"]
    );

    hand_in.admin(lab, "PUT", json!({"late": {"percent-per-day": 10}}));
    assert_eq!(counting(&hand_in.work(lab, &ada)), "late.py");
    let mark =
        hand_in.admin(lab, "PUT /players/Ada/mark", json!({"mark": 15.5}))["work"]["mark"].take();
    assert_eq!(json!([mark["given"], mark["penalty"], mark["mark"]]), json!([15.5, 2, 13.5]));
    let early = hand_in.work(lab, &ada)["versions"][1]["id"].take();
    let work =
        hand_in.admin(lab, "PUT /players/Ada/mark", json!({"version": early}))["work"].take();
    assert_eq!((counting(&work), &work["mark"]["mark"]), ("early.py", &json!(15.5)));

    hand_in.admin(lab, "PUT", json!({"late": "refuse"}));
    let refused = hand_in.send(lab, &bo, "later.py", vec![0; 3 << 20]);
    assert!(refused.status == 409 && refused.text().contains("no late work"), "{}", refused.text());
    hand_in.admin(lab, "PUT /players/002/deadline", json!({"deadline": now() + DAY}));
    hand_in.submit(lab, &bo, "later.py", "3");
    assert_eq!(column(&hand_in.work(lab, &bo)["versions"], "late"), [false, false]);
    assert_eq!(hand_in.send(lab, &ada, "later.py", "3").status, 409);
    hand_in.admin(lab, "POST /end", Value::Null);
    assert!(hand_in.send(lab, &bo, "last.py", "4").text().contains("has closed"));
}

#[test]
fn an_upload_that_is_held_open_past_the_deadline_is_late_and_a_cut_one_leaves_nothing() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let deadline = now() + 1;
    let hand_in = HandIn::set(lab, json!({"deadline": deadline}));
    let headers = format!(
        "X-Lab-Code: {}\r\nX-Player: {ada}\r\nContent-Length: 4\r\nConnection: close\r\n",
        lab.code
    );
    let head = raw::request_head(
        &format!("POST /api/contests/{}/submissions?name=a.py", hand_in.0),
        &headers,
    );
    let [mut slow, cut] = [(); 2].map(|()| lab.raw_stream(format!("{head}ab")));
    let files = || std::fs::read_dir(lab.data().join("coursework")).map_or(0, Iterator::count);
    eventually(|| files() == 4);
    drop(cut);
    eventually(|| files() == 2 && now() > deadline + 2);
    slow.write_all(b"cd").unwrap();
    let mut answer = String::new();
    slow.read_to_string(&mut answer).unwrap();
    assert!(answer.contains(r#""late":true"#), "{answer}");
    assert_eq!(files(), 1);
}

#[test]
fn bad_requests_get_their_causes_and_store_nothing() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let hand_in = HandIn::set(lab, json!({}));
    for (player, name, body, status, words) in [
        (&*ada, "a.py", Vec::new(), 422, "empty"),
        (&*ada, "", vec![1], 422, "name"),
        (&*ada, "a.zip", vec![0; 34 << 20], 413, "32 MiB"),
        ("", "a.py", vec![1], 401, "sign in"),
        (&*lab.guest("Gus"), "a.py", vec![1], 409, "personal code"),
    ] {
        let answer = hand_in.send(lab, player, name, body);
        assert!(answer.status == status && answer.text().contains(words), "{}", answer.text());
    }
    assert_eq!(hand_in.work(lab, &ada)["versions"], json!([]));
    let receipt = hand_in.send(lab, &ada, "C:%5Cwork%5C..%2F%22a%0D%0A.py", "1").ok().json();
    assert_eq!(receipt["name"], "_a .py");
    for (fields, words) in [
        (json!({"checklist": "snek"}), "snake"),
        (json!({"points": -1}), "from 0"),
        (json!({"team_size": 0}), "from 1"),
        (json!({"deadline": "Friday"}), "its zone"),
    ] {
        let answer = lab.admin(&format!("PUT contests/{}", hand_in.0), fields.to_string());
        assert!(answer.status == 422 && answer.text().contains(words), "{}", answer.text());
    }
}

#[test]
fn a_team_shares_its_work_and_mark_and_keeps_the_work_of_a_member_who_is_erased() {
    let lab = &Server::start_lab();
    let [ada, bo, cy] = lab.enrol(["Ada Erased", "Bo", "Cy"]);
    let hand_in = HandIn::set(lab, json!({"team_size": 2, "points": 10}));
    let team = |player: &str, method: &str, body: Value| {
        lab.as_player(
            player,
            &format!("{method} /api/contests/{}/team", hand_in.0),
            body.to_string(),
        )
    };
    let code = team(&ada, "POST", json!({})).ok().json()["work"]["team"].take();
    assert_eq!(team(&bo, "POST", json!({"code": "NOPE"})).status, 404);
    team(&bo, "POST", json!({"code": text(&code).to_lowercase()})).ok();
    assert!(team(&cy, "POST", json!({"code": code})).text().contains("full"));
    let id = hand_in.submit(lab, &ada, "Ada%20Erased.py", "ours");
    assert_eq!([&bo, &cy].map(|it| file_of(lab, it, &id).status), [200, 404]);
    assert_eq!(team(&bo, "DELETE", json!({})).status, 409);

    hand_in.admin(lab, "PUT /players/Bo/mark", json!({"mark": 8}));
    hand_in.admin(lab, "PUT /players/Bo/mark", json!({"mark": 9, "alone": true}));
    let marks = || Vec::from_iter(hand_in.rows(lab).iter().map(|row| row["mark"]["mark"].clone()));
    assert_eq!(marks(), [json!(8), json!(9), Value::Null]);
    let next = HandIn(text(&hand_in.admin(lab, "POST /copy", Value::Null)["id"]).into());
    assert_eq!(next.work(lab, &bo)["teammates"], json!(["Ada Erased"]));

    let alone = HandIn::set(lab, json!({}));
    alone.submit(lab, &ada, "a.py", "only Ada's words");
    lab.manage("Ada Erased", "DELETE players/ID", "");
    eventually(|| !lab.has_stored("Ada Erased") && !lab.has_stored("only Ada's words"));
    assert_eq!(
        (file_of(lab, &bo, &id).ok().text(), marks()),
        ("ours".into(), vec![json!(9), Value::Null])
    );
    hand_in.admin(lab, "DELETE", Value::Null);
    assert_eq!(file_of(lab, &bo, &id).status, 404);
    assert_eq!(std::fs::read_dir(lab.data().join("coursework")).unwrap().count(), 0);
}

#[test]
fn staff_read_the_files_play_a_pack_and_download_the_class_with_a_manifest() {
    let lab = &Server::start_lab();
    let [ada, bo, _] = lab.enrol(["=Ada", "Bo", "Cy"]);
    let hand_in = HandIn::set(lab, json!({}));
    let zip = zipped(&[
        ("level/map.txt", SHORT),
        ("__MACOSX/._map.txt", "\0"),
        ("level/a.bin", "\0\0\0\x01"),
    ]);
    let id = hand_in.submit(lab, &ada, "level.zip", &zip);
    let upload = lab.upload(&bo, "demolition", "mine", SHORT);
    let send_pack = |player: &str| {
        lab.as_player(
            player,
            &format!("POST /api/contests/{}/submissions?pack={upload}", hand_in.0),
            "",
        )
    };
    assert_eq!(send_pack(&ada).status, 404);
    let copied = send_pack(&bo).ok().json();

    let get = |path: &str| lab.admin(&format!("GET /api/submissions/{id}/{path}"), "").ok().json();
    let files = get("files");
    assert_eq!(column(&files, "path"), ["level/a.bin", "level/map.txt"]);
    assert_eq!(
        [0, 1].map(|it| get(&format!("files/{}", files[it]["index"]))["text"].take()),
        [Value::Null, json!(SHORT)]
    );
    for id in [&id, text(&copied["id"])] {
        let path =
            lab.admin(&format!("POST /api/submissions/{id}/play"), "").ok().json()["path"].take();
        let version = text(&path).strip_prefix("play?game=demolition&pack=%40").unwrap();
        lab.win(json!({"player": lab.token, "pack": format!("@{version}")}));
    }

    let class = lab.admin(&format!("GET contests/{}/submissions.zip", hand_in.0), "").ok().body;
    let mut class = zip::ZipArchive::new(Cursor::new(class)).unwrap();
    let mut read = |name: &str| {
        let mut body = Vec::new();
        class.by_name(name).unwrap().read_to_end(&mut body).unwrap();
        Response { status: 200, body }
    };
    let manifest = read("manifest.csv").csv();
    let cells = |name: &str| Vec::from_iter(manifest.iter().map(|row| row[name].clone()));
    assert_eq!(cells("player"), ["'=Ada", "Bo", "Cy"]);
    assert_eq!(cells("sha256")[1..], [text(&copied["sha256"]), ""]);
    assert!(read(&cells("file")[0]).body == zip);
    assert_eq!(read(&cells("file")[1]).text(), SHORT);
}
