//! Contests as the dashboard, the lobby and the wall are told of them.

use labcade_games::play::Controller;
use labcade_shared::{TICKS_PER_SECOND, scene::Phase};
use serde_json::{Value, json};

use super::{
    Picture, State,
    bracket::{self, Bout, Corner, How},
    no_such_contest, owner,
    scores::{Row, Status},
};
use crate::{
    authority::Viewer,
    lab::{Lab, Problem, identity::short_name, tag},
    store::{
        Directory,
        contests::{Contest, Entrant, Rules, Tournament},
        now,
    },
};

/// The lobby lists a heat or a tournament for this long after it was made, unless it is still on.
const LISTED_SECONDS: u64 = 12 * 60 * 60;

/// The class whose contests a viewer who is not the instructor sees.
fn class_of<'a>(viewer: &Viewer, directory: &'a Directory) -> &'a str {
    let student = match viewer {
        Viewer::Player(id) => directory.players.get(id).filter(|it| it.code.is_some()),
        _ => None,
    };
    student.map_or(&directory.settings.class, |student| &student.class)
}

impl Lab {
    /// A class's contests without their tables, newest first.
    pub(in crate::lab) fn list_contests(
        &self,
        viewer: &Viewer,
        class: Option<&str>,
    ) -> Result<Vec<Value>, Problem> {
        let directory = self.store.directory();
        let class = self.class(class.or(Some(class_of(viewer, &directory))))?.id;
        let mut listed = Vec::new();
        for contest in directory.contests.iter().rev().filter(|contest| contest.class == class) {
            let is_listed = tag::is_instructor(viewer)
                || matches!(contest.rules, Rules::Assignment { .. })
                || now() < contest.started_at.unwrap_or(contest.created_at) + LISTED_SECONDS
                || directory.settings.wall_contest.as_ref() == Some(&contest.id);
            listed.extend(self.look_at(&contest.id, |picture| {
                Ok((is_listed || picture.state() != State::Ended).then(|| picture.summary(viewer)))
            })?);
        }
        Ok(listed)
    }

    /// Whether someone could still gain by practising on a contest's seed, or by copying inputs.
    pub(in crate::lab) fn is_seed_secret(&self, id: &str) -> bool {
        let is_secret = self.look_at(id, |picture| {
            Ok(match picture.contest.rules {
                Rules::Assignment { released, .. } => !released,
                _ => picture.state() != State::Ended,
            })
        });
        is_secret.unwrap_or_else(|_| self.store.directory().contest(id).is_some())
    }

    /// A contest with its table and bouts.
    pub(in crate::lab) fn show_contest(&self, viewer: &Viewer, id: &str) -> Result<Value, Problem> {
        self.look_at(id, |picture| {
            let class = class_of(viewer, picture.directory);
            if !tag::is_instructor(viewer) && picture.contest.class != class {
                return Err(no_such_contest());
            }
            let details = match &picture.contest.rules {
                Rules::Tournament(tournament) => picture.bracket(viewer, tournament),
                _ => picture.leaderboard(viewer),
            };
            Ok(merged(picture.summary(viewer), details))
        })
    }
}

fn merged(mut object: Value, more: Value) -> Value {
    if let (Value::Object(fields), Value::Object(more)) = (&mut object, more) {
        fields.extend(more);
    }
    object
}

impl Picture<'_> {
    fn hides_names(&self, viewer: &Viewer) -> bool {
        self.directory.settings.hide_names && !tag::is_instructor(viewer)
    }

    fn summary(&self, viewer: &Viewer) -> Value {
        let Contest { id, title, game, pack, setup, time_limit, created_at, .. } = self.contest;
        let opponents = setup.seats.iter().filter_map(|seat| match seat {
            Controller::Person => None,
            Controller::Bot(name) => Some(format!("{name} bot")),
            Controller::Fighter { name, .. } => Some(name.clone()),
        });
        let common = json!({
            "id": id,
            "title": title,
            "game": game,
            "pack": pack,
            "options": setup.options,
            "opponents": opponents.collect::<Vec<_>>(),
            // As text, since it may not fit a JavaScript number. Students could practise on it.
            "seed": tag::is_instructor(viewer).then(|| setup.seed.to_string()),
            "time_limit": time_limit,
            "created_at": created_at,
            "state": self.state(),
            "on_wall": self.directory.settings.wall_contest.as_ref() == Some(id),
        });
        let player = if let Viewer::Player(id) = viewer { id.as_str() } else { "" };
        let particular = match &self.contest.rules {
            Rules::Assignment { attempts, deadline, released } => json!({
                "kind": "assignment",
                "attempts": attempts,
                "deadline": deadline,
                "released": released,
                "you": self.own_standing(player),
            }),
            Rules::Heat { late_entry } => json!({
                "kind": "heat",
                "late_entry": late_entry,
                "seconds_left": self.seconds_left(),
                "you": self.own_standing(player),
            }),
            Rules::Tournament(tournament) => {
                let bouts = self.bouts(tournament);
                let is_bye = |it: &&Bout| it.decision.as_ref().is_some_and(|it| it.how == How::Bye);
                let real = || bouts.iter().filter(|bout| !is_bye(bout));
                json!({
                    "kind": "tournament",
                    "format": tournament.format,
                    "fast": tournament.fast,
                    "wait": tournament.wait,
                    "bout_count": real().count(),
                    "decided": real().filter(|bout| bout.decision.is_some()).count(),
                    "you": self.own_bout(viewer, tournament, &bouts),
                })
            }
        };
        merged(common, particular)
    }

    /// By the match that is furthest on, since matches stand still through a crash or a pause.
    fn seconds_left(&self) -> Option<u64> {
        let limit = self.contest.time_limit?;
        let ticks = self.rooms.iter().filter(|room| room.is_running()).map(|room| room.tick);
        Some(match (self.state(), ticks.max()) {
            (State::Ended, _) => 0,
            (_, Some(tick)) => limit.saturating_sub(tick / TICKS_PER_SECOND).into(),
            (State::Waiting, None) => limit.into(),
            _ => self.closes_at()?.saturating_sub(self.now).min(limit.into()),
        })
    }

    fn own_standing(&self, player: &str) -> Value {
        let Row { status, score, attempts, attempts_left, room, replay, .. } = self.row(player);
        let admitted = self.admits(player).map_err(String::from);
        let refusal =
            admitted.and_then(|()| self.next_turn(player)).err().filter(|_| room.is_none());
        json!({
            "status": status,
            "score": score,
            "attempts": attempts,
            "attempts_left": attempts_left,
            "room": room,
            "replay": replay,
            "may_enter": refusal.is_none(),
            "refusal": refusal,
        })
    }

    /// Null for someone who has no part in it.
    fn own_bout(&self, viewer: &Viewer, tournament: &Tournament, bouts: &[Bout]) -> Option<Value> {
        let own = |it: &Entrant| tag::is(viewer, owner(self.directory, it));
        let entrants = || tournament.entrants.iter();
        let in_person = entrants().position(|it| own(it) && matches!(it, Entrant::Player(_)));
        let place = in_person.or_else(|| entrants().position(own))?;
        let next = self.next_bout(bouts, place);
        let opponent =
            next.and_then(Bout::pair).and_then(|pair| pair.into_iter().find(|it| *it != place));
        let room = next.and_then(|bout| self.room_of(bout));
        let table = bracket::table(tournament.format, tournament.entrants.len(), bouts);
        Some(json!({
            "entrant": place,
            "fighter": entrants().nth(place).filter(|_| in_person.is_none()).map(|it| self.name_of(it)),
            "rank": table.iter().find(|tally| tally.entrant == place).map(|tally| tally.rank),
            "bout": next.map(|bout| bout.number),
            "opponent": opponent.map(|place| self.entrant(viewer, tournament, place)["name"].take()),
            "room": room.map(|room| &room.code),
            "may_enter": room.is_some() && in_person.is_some(),
        }))
    }

    fn leaderboard(&self, viewer: &Viewer) -> Value {
        let mut rows = self.rows();
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let counts = json!({
            "absent": count(Status::Absent),
            "ready": count(Status::Ready),
            "playing": count(Status::Playing),
            "done": count(Status::Done),
        });
        if tag::is_instructor(viewer) {
            return json!({ "counts": counts, "rows": rows });
        }
        let is_hidden = matches!(self.contest.rules, Rules::Assignment { released: false, .. });
        rows.retain(|row| !is_hidden && row.status != Status::Absent);
        let public = rows.into_iter().zip(1..).map(|(row, place)| {
            let Row { player_id, name, rank, status, score, outcome, ticks, room, replay, .. } =
                row;
            let you = tag::is(viewer, Some(&player_id));
            let is_hidden = self.hides_names(viewer) && !you;
            json!({
                "name": if is_hidden { format!("Player {place}") } else { short_name(&name) },
                "you": you,
                "rank": rank,
                "status": status,
                "score": score,
                "outcome": outcome,
                "ticks": ticks,
                "room": room,
                "replay": replay,
            })
        });
        json!({ "counts": counts, "rows": public.collect::<Vec<_>>() })
    }

    fn entrant(&self, viewer: &Viewer, tournament: &Tournament, place: usize) -> Value {
        let Some(entrant) = tournament.entrants.get(place) else { return json!({}) };
        let you = tag::is(viewer, owner(self.directory, entrant));
        let is_hidden = self.hides_names(viewer) && !you;
        let (kind, alias) = match entrant {
            Entrant::Player(_) => ("player", Some("Player")),
            Entrant::Bot(_) => ("bot", None),
            Entrant::Fighter(_) => ("fighter", Some("Fighter")),
        };
        let alias = alias.filter(|_| is_hidden).map(|noun| format!("{noun} {}", place + 1));
        json!({
            "kind": kind,
            "name": alias.unwrap_or_else(|| self.name_of(entrant)),
            "author": self.person_behind(entrant).filter(|_| kind == "fighter" && !is_hidden),
            "you": you,
            "withdrawn": self.is_out(tournament, place),
        })
    }

    fn bracket(&self, viewer: &Viewer, tournament: &Tournament) -> Value {
        let (count, bouts) = (tournament.entrants.len(), self.bouts(tournament));
        let entrants = (0..count).map(|place| self.entrant(viewer, tournament, place));
        json!({
            "entrants": entrants.collect::<Vec<_>>(),
            "table": bracket::table(tournament.format, count, &bouts),
            "bouts": bouts.iter().map(|bout| self.bout(bout)).collect::<Vec<_>>(),
        })
    }

    fn bout(&self, bout: &Bout) -> Value {
        let (decision, room) = (bout.decision.as_ref(), self.room_of(bout));
        let live_scores = room.filter(|room| room.phase != Phase::Waiting).map(|room| {
            let seat = |corner| room.standings.get(bracket::side(corner, room.ticket.turn));
            [0, 1].map(|corner| seat(corner).map_or(0, |seat| seat.score))
        });
        json!({
            "number": bout.number,
            "round": bout.round,
            "entrants": bout.corners.map(Corner::entrant),
            "state": match (decision, room, live_scores) {
                (Some(_), ..) => "decided",
                (_, _, Some(_)) => "playing",
                (_, Some(_), _) => "called",
                _ => "pending",
            },
            "winner": bout.victor().entrant(),
            "how": decision.map(|decision| decision.how),
            "scores": decision.and_then(|decision| decision.scores).or(live_scores),
            "room": room.map(|room| &room.code),
            "replay": decision.and_then(|decision| decision.replay.as_ref()),
        })
    }
}
