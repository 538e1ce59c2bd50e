//! Tests how codes, tokens and origins control access.

use std::{
    net::TcpStream,
    thread,
    time::{Duration, Instant},
};

use labcade_harness::{Server, command, text, until};
use serde_json::json;
use tungstenite::client::IntoClientRequest;

/// Lists each method of each route in the routers' source, such as `GET /api/replays/{id}`.
pub fn route_patterns() -> Vec<String> {
    let mut found = Vec::new();
    let sources =
        [include_str!("../../src/routes/mod.rs"), include_str!("../../src/routes/pages.rs")];
    for route in sources.iter().flat_map(|source| source.split(".route(").skip(1)) {
        let (path, handlers) = route.trim_start()[1..].split_once('"').unwrap();
        let handlers = handlers.split("\n}").next().unwrap();
        let methods = ["get", "post", "put", "delete", "patch"].into_iter();
        let methods: Vec<_> = methods.filter(|it| handlers.contains(&format!("{it}("))).collect();
        for method in if methods.is_empty() { vec!["get"] } else { methods } {
            found.push(format!("{} {path}", method.to_uppercase()));
        }
    }
    found
}

/// Lists the routes whose paths start with `prefix`, with `1` for each parameter.
fn routes(prefix: &str) -> Vec<String> {
    let with_ones = |route: String| {
        let parts = route.split('/').map(|part| if part.starts_with('{') { "1" } else { part });
        parts.collect::<Vec<_>>().join("/")
    };
    route_patterns()
        .into_iter()
        .filter(|it| it.contains(&format!(" {prefix}")))
        .map(with_ones)
        .collect()
}

#[test]
fn every_admin_route_refuses_a_missing_or_wrong_token() {
    let lab = &Server::start_lab();
    let [student] = lab.enrol(["Ada"]);
    let routes = routes("/api/admin/");
    assert!(routes.len() >= 29 && routes.contains(&"DELETE /api/admin/players/1".into()));
    let wrong = [&lab.token[1..], &format!("{}x", lab.token), &lab.code, &student]
        .map(|it| format!("Bearer {it}"));
    thread::scope(|scope| {
        for route in routes.iter().map(String::as_str).chain(["GET /api/admin/unheard-of"]) {
            assert_eq!(lab.http(route, &[], "").status, 401, "{route}");
            assert_eq!(lab.as_player(&student, route, "").status, 401, "{route}");
            for bearer in &wrong {
                let headers = [("Authorization", bearer.as_str())];
                scope.spawn(move || {
                    assert_eq!(lab.http(route, &headers, "").status, 401, "{route}")
                });
            }
        }
    });
    for route in &routes {
        let status = lab.admin(route, "").status;
        assert!([200, 404, 422].contains(&status), "{route} gave {status}");
    }
}

#[test]
fn every_other_route_wants_the_lab_code() {
    let lab = Server::start_lab();
    let routes = routes("/api/");
    assert!(routes.contains(&"GET /api/replays".into()));
    for route in routes {
        assert_eq!(lab.http(&route, &[], "").status, 401, "{route}");
    }
    let carelessly = format!(" {} ", lab.code.to_lowercase());
    assert_eq!(lab.http("GET /api/games", &[("X-Lab-Code", &carelessly)], "").status, 200);
    assert_eq!(lab.join(json!({"code": null})).answer_code(), "bad-code");
}

#[test]
fn the_lab_code_stays_until_it_is_changed_and_links_carry_it() {
    let mut lab = Server::start_lab();
    let (code, token) = (lab.code.clone(), lab.token.clone());
    lab.restart();
    assert_eq!((&lab.code, &lab.token), (&code, &token));
    let link = format!("http://{}/#code={code}", lab.address);
    assert!(lab.log().contains(&link) && lab.log().contains('▀'), "{}", lab.log());
    assert_eq!(lab.get("/api/lab")["link"], link);

    let changed = lab.admin("POST lab-code", "").ok().json();
    assert_eq!(lab.as_player("", "GET /api/lab", "").status, 401);
    lab.restart();
    assert_eq!(changed["code"], lab.code);
    assert_ne!(lab.code, code);
}

#[test]
fn a_public_url_sets_every_link() {
    let base = "https://lab.example/arcade";
    let lab = Server::start_lab_by(command(), &["--lab-code", "OWL", "--public-url", base]);
    let [ada] = lab.enrol(["Ada"]);
    let id = lab.win(json!({"player": ada}));
    assert!(lab.log().contains(&format!("{base}/admin")));
    assert_eq!(lab.get("/api/lab")["link"], format!("{base}/#code=OWL"));
    assert_eq!(
        lab.admin("GET slips", "").json()[0]["link"],
        format!("{base}/#code=OWL&player={ada}")
    );
    assert_eq!(lab.export("")[0]["replay_url"], format!("{base}/replay/{id}"));
}

#[test]
fn guessing_is_slowed_and_the_class_still_gets_in() {
    let lab = &Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let start = Instant::now();
    thread::scope(|scope| {
        for guess in 0..10 {
            let guess = if guess % 2 == 0 {
                json!({"code": "WRONG"})
            } else {
                json!({"player": "AAAAA-AAAAA"})
            };
            scope.spawn(|| assert_eq!(lab.join(guess).answer_code(), "bad-code"));
        }
    });
    // This is only a lower bound, which no slow machine can break.
    assert!(start.elapsed() >= Duration::from_secs(1));
    assert_eq!(lab.join(json!({"player": ada})).answer_code(), "welcome");
}

#[test]
fn secrets_reach_no_log_spectator_list_or_replay() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let mut student =
        lab.join(json!({"player": ada, "seats": 2, "options": {"mode": "coop"}, "pack": null}));
    let welcome = student.message("welcome");
    let mut guest = lab.connect(json!({"type": "join", "room": welcome["room"], "name": "Bo"}));
    let guests = guest.message("welcome");
    let mut spectator = lab.connect(json!({"type": "watch", "room": welcome["room"]}));
    let mut seen = vec![
        spectator.message("welcome"),
        spectator.message("scene"),
        lab.get("/api/rooms"),
        lab.overview()["people"].take(),
    ];
    let id =
        text(&spectator.wait_for(|scene| scene["tick"].as_u64() > Some(0))["match"]).to_owned();
    lab.admin(&format!("POST rooms/{}/close", text(&welcome["room"])), "").ok();
    until("the match is stored", || lab.export("").pop());
    seen.extend([lab.get("/api/replays"), lab.get("/api/leaderboard")]);

    let replay = lab.as_player("", &format!("GET /api/replays/{id}"), "").ok().body;
    let provenance = format!(
        "{:?}",
        labcade_shared::replay::Replay::open(replay.clone())
            .unwrap()
            .provenance::<serde_json::Value>()
            .unwrap()
    );
    let all =
        [json!(seen).to_string(), lab.log(), String::from_utf8_lossy(&replay).into(), provenance]
            .concat();
    assert!(all.contains("Ada"));
    for secret in [&lab.token, &ada, text(&welcome["token"]), text(&guests["player"])] {
        assert!(!all.contains(secret), "{secret}");
    }
}

#[test]
fn a_page_from_another_origin_can_use_neither_dashboard_nor_socket() {
    let lab = Server::start_lab();
    let bearer = format!("Bearer {}", lab.token);
    for (origin, allowed) in
        [("http://elsewhere.example".into(), false), (format!("http://{}", lab.address), true)]
    {
        let answer = lab.http(
            "POST /api/admin/pause",
            &[("Authorization", &bearer), ("Origin", &origin)],
            "",
        );
        assert_eq!(answer.status == 200, allowed);
        assert_eq!(lab.overview()["load"]["all_paused"], allowed);
        let mut request = format!("ws://{}/ws", lab.address).into_client_request().unwrap();
        request.headers_mut().insert("Origin", origin.parse().unwrap());
        assert_eq!(
            tungstenite::client(request, TcpStream::connect(&lab.address).unwrap()).is_ok(),
            allowed
        );
    }
}
