//! Tests assignments, heats and tournaments.

mod assignments;
mod heats;
mod marks;
mod tournaments;

use labcade_harness::{CsvRow, Server, Socket, text, until};
use serde_json::{Value, json};

/// A fighter that never moves.
pub const STATUE: &str = "Player(Secret){*(Secret) True ? Wait :(Secret)}";

/// A contest as its instructor and its students reach it.
pub struct Contest(pub String);

impl Contest {
    /// Creates a contest on Demolition Man's pack `short`, unless `proposal` names a game.
    pub fn create(lab: &Server, mut proposal: Value) -> Self {
        if proposal["game"].is_null() {
            (proposal["game"], proposal["pack"]) = (json!("demolition"), json!("short"));
        }
        Self(text(&lab.admin("POST contests", proposal.to_string()).ok().json()["id"]).into())
    }

    /// Plays a round robin of these fighters, with bouts of one second, to its end.
    pub fn of_fighters(lab: &Server, ids: &[&str]) -> Self {
        let entrants = Vec::from_iter(ids.iter().map(|id| json!({"fighter": id})));
        let proposal = json!({
            "kind": "tournament", "game": "arena", "format": "round-robin", "time_limit": 1,
            "entrants": entrants,
        });
        let contest = Self::create(lab, proposal);
        contest.post(lab, "start");
        contest.ended(lab);
        contest
    }

    pub fn details(&self, lab: &Server) -> Value {
        lab.admin(&format!("GET contests/{}", self.0), "").ok().json()
    }

    pub fn post(&self, lab: &Server, action: &str) -> Value {
        lab.admin(&format!("POST contests/{}/{action}", self.0), "").ok().json()
    }

    pub fn amend(&self, lab: &Server, change: Value) {
        lab.admin(&format!("PUT contests/{}", self.0), change.to_string()).ok();
    }

    pub fn once(&self, lab: &Server, what: &str, holds: impl Fn(&Value) -> bool) -> Value {
        let route = format!("GET contests/{}", self.0);
        until(what, || Some(lab.admin(&route, "").ok().json()).filter(&holds))
    }

    pub fn ended(&self, lab: &Server) -> Value {
        self.once(lab, "the contest ends", |it| it["state"] == "ended")
    }

    pub fn seen_by(&self, lab: &Server, player: &str) -> Value {
        lab.get_as(player, &format!("/api/contests/{}", self.0))
    }

    pub fn join(&self, player: &str) -> Value {
        json!({"player": player, "options": {"contest": self.0}})
    }

    pub fn enter(&self, lab: &Server, player: &str) -> Socket {
        let mut socket = lab.join(self.join(player));
        socket.message("welcome");
        socket
    }

    #[track_caller]
    pub fn refuses(&self, lab: &Server, player: &str, cause: &str) {
        let answer = lab.join(self.join(player)).read().unwrap();
        assert!(answer["message"].as_str().is_some_and(|it| it.contains(cause)), "{answer}");
    }

    pub fn export(&self, lab: &Server) -> Vec<CsvRow> {
        lab.admin(&format!("GET contests/{}/results.csv", self.0), "").ok().csv()
    }

    /// Returns these columns of each row of the export, joined by `|`.
    pub fn cells(&self, lab: &Server, columns: &[&str]) -> Vec<String> {
        let line = |row: CsvRow| Vec::from_iter(columns.iter().map(|it| row[*it].clone()));
        self.export(lab).into_iter().map(|row| line(row).join("|")).collect()
    }
}

/// Imports a roster of `S1`, `S2` and so on, and returns the personal codes.
pub fn enrol_many(lab: &Server, count: usize) -> Vec<String> {
    let rows: String = (1..=count).map(|number| format!("S{number},{number}\n")).collect();
    let roster = lab.admin("PUT roster", format!("Name,ID\n{rows}")).ok().json();
    (0..count).map(|place| text(&roster[place]["code"]).into()).collect()
}

pub fn wait_for_play(socket: &mut Socket) {
    socket.phase("playing");
}

/// Wins the pack `short`, and returns the result.
pub fn win(socket: &mut Socket) -> Value {
    socket.tap_times("right", 2);
    socket.message("result")
}

#[test]
fn a_contest_that_cannot_be_played_is_refused_with_the_cause() {
    let lab = Server::start_lab();
    lab.enrol(["Ada"]);
    let twice = json!([{"player": "Ada"}, {"player": "001"}]);
    for (kind, field, value, cause) in [
        ("heat", "options", json!({"clock": "lockstep"}), "real time"),
        ("heat", "options", json!({"mode": "coop"}), "plays alone"),
        ("heat", "time_limit", json!(0), "from 1 to 7200"),
        ("assignment", "attempts", json!(0), "from 1 to 1000"),
        ("assignment", "deadline", json!("Friday"), "with its zone"),
        ("assignment", "deadline", json!("2001-01-01T00:00:00Z"), "already passed"),
        ("tournament", "game", json!("frogger"), "demolition or arena"),
        ("tournament", "entrants", json!([{"bot": "rookie"}]), "from 2 to 256"),
        ("tournament", "entrants", json!([{"bot": "rookie"}, {"bot": "x"}]), "no bot"),
        ("tournament", "entrants", twice, "twice"),
    ] {
        let mut proposal = json!({"kind": kind, "game": "demolition"});
        proposal[field] = value;
        let answer = lab.admin("POST contests", proposal.to_string());
        assert_eq!(answer.status, 422, "{proposal}");
        assert!(text(&answer.json()["message"]).contains(cause), "{}", answer.json());
    }
    assert_eq!(lab.admin("GET contests", "").ok().json(), json!([]));
}

#[test]
fn a_match_in_lockstep_is_on_no_leaderboard_and_in_no_contest() {
    let lab = Server::start_lab();
    let [ada] = lab.enrol(["Ada"]);
    let contest = Contest::create(&lab, json!({"kind": "assignment"}));
    let mut join = contest.join(&ada);
    join["options"]["Clock"] = json!("lockstep");
    assert_eq!(lab.join(join).answer_code(), "bad-option");

    let mut bot = lab.join(json!({"player": ada, "options": {"clock": "lockstep"}}));
    bot.message("welcome");
    while bot.message("scene")["phase"] == "playing" {
        bot.tap("right");
        bot.send(json!({"type": "step"}));
    }
    assert_eq!(bot.message("result")["seats"][0]["outcome"], "won");
    assert_eq!(lab.get_as(&ada, "/api/leaderboard"), json!([]));
    assert_eq!(contest.cells(&lab, &["status", "attempts"]), ["absent|0"]);
}
