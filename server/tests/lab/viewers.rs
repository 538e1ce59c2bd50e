//! Crosses every kind of viewer with every route and socket message, over things that are private,
//! approved, withdrawn, unreleased and erased, and over work that has been handed in.

use std::{collections::BTreeSet, io::Read};

use labcade_game_api::pack::content_hash;
use labcade_harness::{HandIn, Response, SHORT, Server, Socket, text, until, zipped};
use labcade_shared::message::ClientMessage;
use serde_json::{Value, json};

use crate::{access::route_patterns, contests::Contest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Viewer {
    /// Has no lab code.
    Stranger,
    /// Has the lab code, and has not signed in. The wall is one.
    Visitor,
    Guest,
    Classmate,
    OtherClass,
    /// Made and played every thing that was not erased, apart from the assignment's pack.
    Author,
    Assistant,
    /// Has a worker's token, and no lab code.
    Worker,
    Instructor,
}
use Viewer::*;

type Viewers = &'static [Viewer];

const VIEWERS: [Viewer; 9] =
    [Stranger, Visitor, Guest, Classmate, OtherClass, Author, Assistant, Worker, Instructor];
const NO_ONE: &[Viewer] = &[];
const STAFF: &[Viewer] = &[Assistant, Instructor];
const OWNERS: &[Viewer] = &[Author, Assistant, Instructor];
const CLASS: &[Viewer] = &[Visitor, Guest, Classmate, Author, Assistant, Instructor];
const LAB: &[Viewer] = &[Visitor, Guest, Classmate, OtherClass, Author, Assistant, Instructor];
const HANDED_IN: &str = "the handed-in solution";
const DRAFTED: &str = "the drafted solution";
const COMMENT: &str = "the unreleased comment";

/// Each kind of thing, with who may watch its matches, play its pack, and have its pack's files.
const KINDS: [(&str, Viewers, Viewers, Viewers); 5] = [
    ("private", OWNERS, OWNERS, OWNERS),
    ("approved", CLASS, LAB, OWNERS),
    ("withdrawn", OWNERS, OWNERS, OWNERS),
    ("unreleased", OWNERS, STAFF, STAFF),
    ("erased", NO_ONE, NO_ONE, NO_ONE),
];

/// What a route must answer. Whatever its rule, no answer may hold what its viewer may not have.
#[derive(Clone, Copy)]
enum Rule {
    /// Anyone at all gets it.
    Public,
    /// Whoever has the lab code gets it.
    Lab,
    /// Whoever has signed in as a player gets it.
    Player,
    /// Whoever has signed in gets it, and so does the instructor.
    Uploader,
    /// The lab gets a list, which has a thing's running match just if the viewer may watch that.
    Rooms,
    /// Likewise for its finished match.
    Replays,
    /// Likewise, except that an assignment is on no leaderboard until it is released.
    Leaderboards,
    /// The lab gets a list, which has a thing's pack just if it is on offer to the viewer.
    Games,
    /// Those who may watch the thing get it.
    Watchers,
    /// Those who may have the thing's files get it.
    Owners,
    /// The assignment's class gets it.
    Class,
    /// A picture's hash is its key, so the lab gets it, until the pack is erased.
    Picture,
    /// The hand-in's class is let in, whatever it is then told.
    HandIn,
    /// The work's author and the staff are let in.
    Submission,
    /// Students and the instructor get it. A guest is told that they need a personal code.
    Claim,
    /// Only the draft's author is let in.
    Draft,
    /// Only the instructor and assistants are let in.
    Staff,
    /// Only the instructor is let in.
    Admin,
    /// Only a worker is let in.
    Worker,
}

/// Every route. `{id}` is the id of whatever the route is about.
const ROUTES: &[(&str, Rule)] = &[
    ("GET /", Rule::Public),
    ("GET /play", Rule::Public),
    ("GET /watch/{room}", Rule::Public),
    ("GET /replay/{id}", Rule::Public),
    ("GET /wall", Rule::Public),
    ("GET /admin", Rule::Public),
    ("GET /editor", Rule::Public),
    ("GET /kits", Rule::Public),
    ("GET /kits/labcade-python.zip", Rule::Public),
    ("GET /kits/labcade-java.zip", Rule::Public),
    ("GET /work", Rule::Public),
    ("GET /static/{*name}", Rule::Public),
    ("GET /healthz", Rule::Public),
    ("GET /metrics", Rule::Public),
    ("GET /api/lab", Rule::Lab),
    ("GET /api/qr.svg", Rule::Lab),
    ("GET /api/me", Rule::Player),
    ("POST /api/me", Rule::Lab),
    ("GET /api/games", Rule::Games),
    ("GET /api/rooms", Rule::Rooms),
    ("GET /api/leaderboard", Rule::Leaderboards),
    ("GET /api/standing", Rule::Lab),
    ("GET /api/replays", Rule::Replays),
    ("GET /api/replays/{id}", Rule::Watchers),
    ("GET /api/assets/{hash}", Rule::Picture),
    ("GET /api/contests", Rule::Lab),
    ("GET /api/contests/wall", Rule::Lab),
    ("GET /api/contests/{id}", Rule::Class),
    ("GET /api/templates/{game}", Rule::Lab),
    ("GET /api/packs", Rule::Uploader),
    ("POST /api/packs/{game}", Rule::Uploader),
    ("POST /api/packs/{game}/draft", Rule::Owners),
    ("POST /api/packs/{game}/preview", Rule::Owners),
    ("POST /api/packs/{game}/solution", Rule::Owners),
    ("POST /api/packs/{game}/trial", Rule::Owners),
    ("GET /api/uploads/{id}", Rule::Owners),
    ("GET /api/uploads/{id}/zip", Rule::Owners),
    ("GET /api/starters", Rule::Lab),
    ("GET /api/drafts", Rule::Uploader),
    ("POST /api/drafts", Rule::Uploader),
    ("GET /api/drafts/{id}", Rule::Draft),
    ("PUT /api/drafts/{id}", Rule::Draft),
    ("GET /api/drafts/{id}/zip", Rule::Draft),
    ("GET /api/drafts/{id}/points", Rule::Draft),
    ("POST /api/drafts/{id}/points", Rule::Draft),
    ("GET /api/drafts/{id}/run", Rule::Draft),
    ("POST /api/drafts/{id}/run", Rule::Draft),
    ("DELETE /api/drafts/{id}/run", Rule::Draft),
    ("POST /api/drafts/claim", Rule::Claim),
    ("GET /api/coursework", Rule::Lab),
    ("GET /api/student-games", Rule::Lab),
    ("POST /api/contests/{id}/submissions", Rule::HandIn),
    ("POST /api/contests/{id}/team", Rule::HandIn),
    ("DELETE /api/contests/{id}/team", Rule::HandIn),
    ("GET /api/submissions/{id}/file", Rule::Submission),
    ("GET /api/submissions/{id}/files", Rule::Submission),
    ("GET /api/submissions/{id}/files/{index}", Rule::Submission),
    ("GET /api/submissions/{id}/checks/{check}/{side}", Rule::Submission),
    ("POST /api/submissions/{id}/play", Rule::Submission),
    ("POST /api/worker/jobs", Rule::Worker),
    ("POST /api/worker/jobs/{id}/renew", Rule::Worker),
    ("GET /api/worker/jobs/{id}/files/{file}", Rule::Worker),
    ("PUT /api/worker/jobs/{id}/result", Rule::Worker),
    ("GET /api/admin/checklists", Rule::Staff),
    ("GET /api/admin/staff", Rule::Staff),
    ("GET /api/admin/contests/{id}/submissions.zip", Rule::Staff),
    ("GET /api/admin/contests/{id}/marks", Rule::Staff),
    ("GET /api/admin/contests/{id}/forfeits", Rule::Staff),
    ("GET /api/admin/contests/{id}/players/{player}", Rule::Staff),
    ("PUT /api/admin/contests/{id}/players/{player}/mark", Rule::Staff),
    ("PUT /api/admin/contests/{id}/players/{player}/deadline", Rule::Staff),
    ("PUT /api/admin/contests/{id}/players/{player}/speed", Rule::Staff),
    ("PUT /api/admin/contests/{id}/players/{player}/team", Rule::Staff),
    ("POST /api/admin/contests/{id}/mark-again", Rule::Staff),
    ("PUT /api/admin/contests/{id}/checklist", Rule::Admin),
    ("PUT /api/admin/submissions/{id}/approval", Rule::Admin),
    ("DELETE /api/admin/submissions/{id}/approval", Rule::Admin),
    ("DELETE /api/admin/submissions/{id}", Rule::Admin),
    ("POST /api/admin/staff", Rule::Admin),
    ("DELETE /api/admin/staff/{id}", Rule::Admin),
    ("GET /api/admin/overview", Rule::Staff),
    ("GET /api/admin/players", Rule::Staff),
    ("GET /api/admin/classes", Rule::Staff),
    ("GET /api/admin/roster", Rule::Staff),
    ("GET /api/admin/roster.csv", Rule::Admin),
    ("GET /api/admin/gradebook", Rule::Staff),
    ("GET /api/admin/gradebook.csv", Rule::Staff),
    ("GET /api/admin/slips", Rule::Admin),
    ("GET /api/admin/results", Rule::Staff),
    ("GET /api/admin/results.csv", Rule::Staff),
    ("GET /api/admin/ledger", Rule::Staff),
    ("GET /api/admin/offers", Rule::Staff),
    ("GET /api/admin/packs", Rule::Staff),
    ("GET /api/admin/packs.zip", Rule::Staff),
    ("GET /api/admin/contests", Rule::Staff),
    ("GET /api/admin/contests/{id}", Rule::Staff),
    ("GET /api/admin/contests/{id}/results.csv", Rule::Staff),
    ("GET /api/admin/{*rest}", Rule::Staff),
    ("PUT /api/admin/settings", Rule::Admin),
    ("POST /api/admin/announce", Rule::Admin),
    ("DELETE /api/admin/announce", Rule::Admin),
    ("POST /api/admin/pause", Rule::Admin),
    ("POST /api/admin/resume", Rule::Admin),
    ("POST /api/admin/rooms/{room}/{action}", Rule::Admin),
    ("DELETE /api/admin/connections/{id}", Rule::Admin),
    ("DELETE /api/admin/players/{id}", Rule::Admin),
    ("PUT /api/admin/players/{id}/name", Rule::Admin),
    ("POST /api/admin/players/{id}/{action}", Rule::Admin),
    ("POST /api/admin/classes", Rule::Admin),
    ("PUT /api/admin/classes/{id}", Rule::Admin),
    ("POST /api/admin/classes/{id}/{action}", Rule::Admin),
    ("POST /api/admin/roster/preview", Rule::Admin),
    ("PUT /api/admin/roster", Rule::Admin),
    ("PUT /api/admin/offers", Rule::Admin),
    ("PUT /api/admin/packs/{game}/{name}", Rule::Admin),
    ("POST /api/admin/contests", Rule::Admin),
    ("PUT /api/admin/contests/{id}", Rule::Admin),
    ("POST /api/admin/contests/{id}/{action}", Rule::Admin),
    ("POST /api/admin/contests/{id}/players/{player}/rerun", Rule::Staff),
    ("DELETE /api/admin/contests/{id}/players/{player}/rerun", Rule::Staff),
    ("POST /api/admin/contests/{id}/entrants/{index}/withdraw", Rule::Admin),
    ("POST /api/admin/contests/{id}/bouts/{bout}/award", Rule::Admin),
    // The rest come last, since they change what the rows above rely on.
    ("DELETE /api/drafts/{id}", Rule::Draft),
    ("DELETE /api/uploads/{id}", Rule::Owners),
    ("PUT /api/admin/uploads/{id}/approval", Rule::Admin),
    ("DELETE /api/admin/uploads/{id}/approval", Rule::Admin),
    ("DELETE /api/admin/contests/{id}", Rule::Admin),
    ("POST /api/admin/lab-code", Rule::Admin),
];

/// A pack, with one finished match and one running match on it.
struct Thing {
    kind: &'static str,
    watchers: &'static [Viewer],
    players: &'static [Viewer],
    owners: &'static [Viewer],
    upload: String,
    version: String,
    finished: String,
    running: String,
    socket: Socket,
}

impl Thing {
    fn pack_name(&self) -> String {
        format!("{}-pack", self.kind)
    }

    fn picture(&self) -> String {
        content_hash(sprite(self.kind).as_bytes()).into()
    }
}

fn secret_text(kind: &str) -> String {
    format!("the {kind} solution")
}

fn sprite(kind: &str) -> String {
    format!("sprite {kind}\nframe\nkw\n")
}

struct World {
    lab: Server,
    secrets: [String; 9],
    hand_in: HandIn,
    /// The id of the author's version, which has failed the check `0`.
    submission: String,
    /// The id of the author's draft.
    draft: String,
    assignment: Contest,
    things: Vec<Thing>,
}

impl World {
    fn new() -> Self {
        let lab = Server::start_lab();
        lab.teach_new_class("Other");
        let [other] = lab.enrol(["Cy"]);
        lab.admin("POST classes/default/teach", "").ok();
        let [author, classmate, erased] = lab.enrol(["Ada Author", "Bo", "Eve Erased"]);
        let mut assignment = None;
        let mut make = |(kind, watchers, players, owners): (&'static str, _, _, _)| {
            let name = format!("{kind}-pack");
            let (maker, player) = match kind {
                "unreleased" => (&lab.token, &author),
                "erased" => (&erased, &erased),
                _ => (&author, &author),
            };
            let files = [
                ("map.txt", SHORT.into()),
                ("notes.md", secret_text(kind)),
                ("sprites/wall.sprite", sprite(kind)),
            ];
            let upload = lab.upload(maker, "demolition", &name, zipped(&files));
            let version = lab.get_as(maker, &format!("/api/uploads/{upload}"))["version"].take();
            let mut join =
                json!({"type": "join", "game": "demolition", "player": player, "pack": name});
            if kind == "unreleased" {
                let offer = json!({"game": "demolition", "pack": name, "offered": false});
                lab.admin("PUT offers", offer.to_string()).ok();
                let proposal = json!({"kind": "assignment", "game": "demolition", "pack": name});
                let contest = assignment.insert(Contest::create(&lab, proposal));
                contest.amend(&lab, json!({"on_wall": true}));
                join["options"] = json!({"contest": contest.0});
            } else if kind != "private" {
                lab.approve(&upload);
            }
            let finished = lab.win(join.clone());
            let mut socket = lab.enter(labcade_harness::JSON, &join);
            socket.tap("pause");
            let running = text(&socket.phase("paused")["match"]).into();
            let version = text(&version).into();
            Thing { kind, watchers, players, owners, upload, version, finished, running, socket }
        };
        let things = Vec::from(KINDS.map(&mut make));
        lab.admin(&format!("DELETE uploads/{}/approval", things[2].upload), "").ok();
        lab.manage("Eve Erased", "DELETE players/ID", "");
        until("the erased match is gone", || (!lab.has_stored("Eve Erased")).then_some(()));
        let [assistant, worker] =
            ["assistant", "worker"].map(|role| lab.add_staff(role, role)[1].clone());
        let hand_in = HandIn::set(&lab, json!({"checklist": "snake"}));
        let submission = hand_in.submit(&lab, &author, "a.py", HANDED_IN);
        let job = lab.as_staff(&worker, "POST /api/worker/jobs", r#"{"batch":true}"#).ok().json();
        let report =
            json!({"marked": {"status": "marked", "checks": [{"id": "0", "replay": "0"}]}});
        let result = [format!("{report}\n").into_bytes(), zipped(&[("0", HANDED_IN)])].concat();
        lab.as_staff(&worker, &format!("PUT /api/worker/jobs/{}/result", text(&job["id"])), result)
            .ok();
        hand_in.admin(&lab, "PUT /players/001/mark", json!({"comment": COMMENT}));
        let draft = lab.as_player(&author, "POST /api/drafts?file=a.py", DRAFTED).ok().json();
        let draft = text(&draft["id"]).into();
        let secrets = [
            String::new(),
            String::new(),
            lab.guest("Gus"),
            classmate,
            other,
            author,
            assistant,
            worker,
            lab.token.clone(),
        ];
        Self { lab, secrets, hand_in, submission, draft, assignment: assignment.unwrap(), things }
    }

    fn request(&self, viewer: Viewer, request: &str, body: &str) -> Response {
        let secret = &self.secrets[viewer as usize];
        match viewer {
            Stranger => self.lab.http(request, &[], body),
            Assistant | Worker | Instructor => self.lab.as_staff(secret, request, body),
            _ => self.lab.as_player(secret, request, body),
        }
    }

    /// Opens a socket as a viewer, and sends a first message.
    fn connect(&self, viewer: Viewer, mut message: Value) -> Socket {
        message["player"] = json!(self.secrets[viewer as usize]);
        if [Stranger, Worker].contains(&viewer) {
            message["code"] = Value::Null;
        }
        self.lab.connect(message)
    }

    /// Lists the requests that a route's pattern stands for, each with its body.
    fn requests(&self, pattern: &str, thing: &Thing) -> Vec<(String, String)> {
        let ids = match pattern {
            _ if pattern.contains("/replay") => vec![&thing.finished, &thing.running],
            "GET /api/standing" => {
                return vec![(format!("{pattern}?match={}", thing.finished), String::new())];
            }
            "GET /api/rooms" | "GET /api/replays" => {
                return ["", "?fair=true", "?q=pack"]
                    .map(|it| (format!("{pattern}{it}"), String::new()))
                    .into();
            }
            "POST /api/drafts" => return vec![(format!("{pattern}?file=a.py"), "pass".into())],
            _ if pattern.contains("/drafts/") => vec![&self.draft],
            _ if pattern.contains("/submissions/") => vec![&self.submission],
            _ if pattern.ends_with("/submissions") || pattern.ends_with("/team") => {
                vec![&self.hand_in.0]
            }
            "GET /api/contests/{id}" | "GET /api/admin/contests/{id}" => {
                vec![&self.assignment.0, &self.hand_in.0]
            }
            _ if pattern.contains("/contests/") => vec![&self.assignment.0],
            _ => vec![&thing.upload],
        };
        let body = match pattern {
            "POST /api/packs/{game}" => SHORT.into(),
            "POST /api/drafts/claim" => json!({"guest": self.secrets[Guest as usize]}).to_string(),
            "PUT /api/drafts/{id}" => {
                json!({"revision": {"writer": "a", "number": 1}, "files": {}}).to_string()
            }
            // A good request for a job would wait for one.
            "POST /api/worker/jobs" => "[".into(),
            _ if pattern.starts_with("POST /api/packs/{game}/") => {
                json!({"base": thing.version, "files": {"map.txt": null, "notes.md": null}})
                    .to_string()
            }
            _ => String::new(),
        };
        let fill = |id: &String| {
            let parts = pattern.split('/').map(|part| match part {
                "{id}" if pattern.contains("/connections/") => "0".into(),
                "{id}" => id.clone(),
                "{room}" => text(&thing.socket.welcome["room"]).into(),
                "{hash}" => thing.picture(),
                "{side}" => "replay".into(),
                "{game}" => "demolition".into(),
                "{*name}" => "style.css".into(),
                _ if part.starts_with('{') => "0".into(),
                _ => part.to_owned(),
            });
            (parts.collect::<Vec<_>>().join("/"), body.clone())
        };
        ids.into_iter().map(fill).collect()
    }

    /// Asserts that nothing in an answer is kept from its viewer.
    #[track_caller]
    fn assert_no_leak(&self, viewer: Viewer, seen: &str, context: &str) {
        let mut forbidden = vec!["Eve Erased".to_owned()];
        forbidden.extend((!CLASS.contains(&viewer)).then(|| "Ada Author".into()));
        if !OWNERS.contains(&viewer) {
            forbidden.extend([HANDED_IN.into(), self.submission.clone()]);
        }
        forbidden.extend((viewer != Author).then(|| DRAFTED.into()));
        forbidden.extend((!STAFF.contains(&viewer)).then(|| COMMENT.into()));
        if viewer != Instructor {
            let others = VIEWERS.into_iter().filter(|other| *other != viewer);
            forbidden.extend(
                others.map(|it| self.secrets[it as usize].clone()).filter(|it| !it.is_empty()),
            );
        }
        for thing in &self.things {
            // A class is told which pack its assignment is on.
            let knows_name = thing.players.contains(&viewer)
                || (thing.kind == "unreleased" && CLASS.contains(&viewer));
            forbidden.extend((!knows_name).then(|| thing.pack_name()));
            forbidden.extend((!thing.owners.contains(&viewer)).then(|| secret_text(thing.kind)));
            if !thing.watchers.contains(&viewer) {
                forbidden.extend([thing.finished.clone(), thing.running.clone()]);
                forbidden.extend((!thing.players.contains(&viewer)).then(|| thing.picture()));
            }
        }
        for secret in forbidden {
            assert!(!seen.contains(&secret), "{context} gave away {secret}");
        }
    }
}

fn readable(answer: &Response) -> String {
    let Ok(mut zip) = zip::ZipArchive::new(std::io::Cursor::new(&answer.body)) else {
        return answer.readable();
    };
    let mut all = String::new();
    for index in 0..zip.len() {
        let mut file = zip.by_index(index).unwrap();
        all += &file.name().unwrap();
        file.read_to_string(&mut all).unwrap();
    }
    all
}

#[test]
fn every_route_has_a_row() {
    let rows = ROUTES.iter().map(|(route, _)| route.to_string()).chain(["GET /ws".into()]);
    assert_eq!(BTreeSet::from_iter(route_patterns()), BTreeSet::from_iter(rows));
}

#[test]
fn every_route_gives_each_viewer_what_they_may_have_and_no_more() {
    let world = World::new();
    for &(pattern, rule) in ROUTES {
        for (thing, viewer) in world.things.iter().flat_map(|it| VIEWERS.map(|viewer| (it, viewer)))
        {
            let is_about_thing =
                pattern.contains('{') || !matches!(rule, Rule::Staff | Rule::Admin | Rule::Public);
            let is_about_thing = is_about_thing
                && !matches!(rule, Rule::HandIn | Rule::Submission | Rule::Draft | Rule::Worker);
            let deletes = pattern == "DELETE /api/uploads/{id}";
            // Only one of its owners can delete a thing.
            if (!is_about_thing && thing.kind != "private") || (deletes && viewer == Author) {
                continue;
            }
            for (request, body) in world.requests(pattern, thing) {
                let (answer, context) = (
                    world.request(viewer, &request, &body),
                    format!("{request} of {} for {viewer:?}", thing.kind),
                );
                let seen = readable(&answer);
                world.assert_no_leak(viewer, &seen, &context);
                let only_reads = pattern.starts_with("GET") || pattern == "POST /api/me";
                let is_theirs = matches!(rule, Rule::Staff | Rule::Submission | Rule::Worker);
                if viewer == Assistant && (matches!(rule, Rule::Admin) || !only_reads && !is_theirs)
                {
                    assert_eq!(answer.status, 403, "{context}");
                    continue;
                }
                let served: &[Viewer] = match rule {
                    Rule::Public => &VIEWERS,
                    Rule::Player => &[Guest, Classmate, OtherClass, Author],
                    Rule::Uploader => {
                        &[Guest, Classmate, OtherClass, Author, Assistant, Instructor]
                    }
                    Rule::Claim if matches!(viewer, Guest) => {
                        assert_eq!(answer.status, 422, "{context}");
                        continue;
                    }
                    Rule::Claim => &[Classmate, OtherClass, Author, Instructor],
                    Rule::Watchers => thing.watchers,
                    Rule::Owners => thing.owners,
                    Rule::Class => CLASS,
                    Rule::Picture if thing.kind == "erased" => NO_ONE,
                    Rule::HandIn
                    | Rule::Submission
                    | Rule::Draft
                    | Rule::Staff
                    | Rule::Admin
                    | Rule::Worker => {
                        let (let_in, refusals): (&[Viewer], &[u16]) = match rule {
                            Rule::HandIn if pattern.ends_with("/team") => (CLASS, &[401, 404]),
                            Rule::HandIn => (&[Guest, Classmate, Author, Instructor], &[401, 404]),
                            Rule::Submission => (OWNERS, &[401, 404]),
                            Rule::Draft => (&[Author], &[401, 404]),
                            Rule::Staff => (STAFF, &[401, 403]),
                            Rule::Admin => (&[Instructor], &[401]),
                            _ => (&[Worker], &[401]),
                        };
                        let is_let_in = !refusals.contains(&answer.status);
                        assert_eq!(is_let_in, let_in.contains(&viewer), "{context}: {seen:.200}");
                        continue;
                    }
                    _ => LAB,
                };
                let is_refused = [401, 404].contains(&answer.status);
                assert!(
                    if served.contains(&viewer) { answer.status == 200 } else { is_refused },
                    "{context}: {} {seen:.200}",
                    answer.status
                );
                let watches = thing.watchers.contains(&viewer);
                let (mark, is_wanted) = match rule {
                    Rule::Rooms => (thing.running.clone(), watches),
                    Rule::Replays => (thing.finished.clone(), watches),
                    Rule::Leaderboards => (
                        thing.finished.clone(),
                        watches && (thing.kind != "unreleased" || STAFF.contains(&viewer)),
                    ),
                    // The instructor's list is the class's, and the dashboard lists the rest.
                    Rule::Games => (
                        thing.pack_name(),
                        thing.players.contains(&viewer)
                            && (!STAFF.contains(&viewer) || thing.kind == "approved"),
                    ),
                    Rule::Watchers if request.ends_with(&thing.finished) => {
                        (secret_text(thing.kind), thing.owners.contains(&viewer))
                    }
                    _ => continue,
                };
                assert_eq!(seen.contains(&mark), is_wanted, "{context}: {mark}");
            }
        }
    }
}

/// Returns the answer that a message must get from a socket that has just opened. A new kind of
/// message does not compile until it has an arm here.
fn expected_answer(message: &ClientMessage, viewer: Viewer, thing: &Thing) -> &'static str {
    let watches = thing.watchers.contains(&viewer);
    match message {
        ClientMessage::Join(_) | ClientMessage::Watch(_)
            if [Stranger, Worker].contains(&viewer) =>
        {
            "bad-code"
        }
        ClientMessage::Join(join) if join.room.is_some() => {
            if watches {
                "room-full"
            } else {
                "no-such-room"
            }
        }
        ClientMessage::Join(join) if join.options.contains_key("contest") => match viewer {
            // The author's attempt is open in another socket.
            Author => "room-full",
            Classmate | Assistant | Instructor => "welcome",
            _ => "bad-option",
        },
        ClientMessage::Join(_) => {
            if thing.players.contains(&viewer) {
                "welcome"
            } else {
                "no-such-pack"
            }
        }
        ClientMessage::Watch(_) => {
            if watches {
                "welcome"
            } else {
                "no-such-room"
            }
        }
        // A token is the only key to its seat, and no viewer is ever shown another's.
        ClientMessage::Resume { .. } => "bad-token",
        ClientMessage::Key { .. }
        | ClientMessage::Command { .. }
        | ClientMessage::Pointer { .. }
        | ClientMessage::Step => "not-a-player",
        ClientMessage::Ping { .. } | ClientMessage::Leave => "pong",
    }
}

#[test]
fn every_socket_message_gives_each_viewer_what_they_may_have_and_no_more() {
    let world = World::new();
    for (thing, viewer) in world.things.iter().flat_map(|it| VIEWERS.map(|viewer| (it, viewer))) {
        let (room, token) = (&thing.socket.welcome["room"], &thing.socket.welcome["token"]);
        let token =
            if thing.kind == "erased" { token.clone() } else { json!(format!("{}-0", text(room))) };
        let join = |pack| json!({"type": "join", "game": "demolition", "pack": pack});
        let inputs = [
            json!({"type": "key", "key": "right", "down": true}),
            json!({"type": "command", "text": "look"}),
            json!({"type": "pointer", "x": 1, "y": 1, "down": true}),
            json!({"type": "step"}),
        ];
        let mut messages = vec![
            join(format!("@{}", thing.version)),
            join(format!("@{}", thing.upload)),
            json!({"type": "join", "room": room}),
            json!({"type": "watch", "room": room}),
            json!({"type": "resume", "token": token}),
            json!({"type": "ping"}),
            json!({"type": "leave"}),
        ];
        messages.extend(inputs.clone());
        // The instructor names a student's pack by its id, since many may have one name.
        if !STAFF.contains(&viewer) || ["approved", "unreleased", "erased"].contains(&thing.kind) {
            messages.push(join(thing.pack_name()));
        }
        if thing.kind == "unreleased" {
            let options = json!({"contest": world.assignment.0});
            messages.push(json!({"type": "join", "game": "demolition", "options": options}));
        }
        for message in messages {
            let context = format!("{message} of {} for {viewer:?}", thing.kind);
            let mut socket = world.connect(viewer, message.clone());
            socket.send(json!({"type": "ping"}));
            let answer = socket.read().unwrap();
            let expected =
                expected_answer(&serde_json::from_value(message.clone()).unwrap(), viewer, thing);
            assert_eq!(text(answer.get("code").unwrap_or(&answer["type"])), expected, "{context}");
            if expected != "welcome" {
                // A refusal may repeat the name that was asked for.
                let seen = answer.to_string().replace(message["pack"].as_str().unwrap_or("\0"), "");
                world.assert_no_leak(viewer, &seen, &context);
            } else if message["type"] == "watch" {
                world.assert_no_leak(
                    viewer,
                    &format!("{answer} {}", socket.message("scene")),
                    &context,
                );
                for input in &inputs {
                    socket.send(input);
                    assert_eq!(socket.message("error")["code"], "not-a-player", "{context}");
                }
            }
        }
    }
}

#[test]
fn a_subscriber_is_pushed_just_what_the_route_gives_that_viewer() {
    let world = World::new();
    let paths = [
        "api/games",
        "api/rooms",
        "api/replays",
        "api/leaderboard",
        "api/admin/results",
        "api/coursework",
        "api/student-games",
    ];
    for viewer in VIEWERS {
        let secret = &world.secrets[viewer as usize];
        let headers = match viewer {
            Stranger => json!({}),
            Assistant | Worker | Instructor => json!({"Authorization": format!("Bearer {secret}")}),
            _ => json!({"X-Lab-Code": world.lab.code, "X-Player": secret}),
        };
        let mut socket = world.lab.subscribe(&paths, &headers);
        for (id, path) in paths.iter().enumerate() {
            let (pushed, asked) = (
                socket.wait_for(|it| it["id"] == id),
                world.request(viewer, &format!("GET /{path}"), ""),
            );
            let body = if asked.status == 200 { asked.json() } else { Value::Null };
            assert_eq!(
                (&pushed["status"], &pushed["body"]),
                (&json!(asked.status), &body),
                "{path} for {viewer:?}"
            );
        }
    }
}
