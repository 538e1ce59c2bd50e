//! Decides what a viewer is told about a contest.

use labcade_engine::Viewer;
use labcade_game_api::play::Controller;
use labcade_match::Speed;
use labcade_shared::scene::Phase;
use labcade_storage::store::{
    LateEntry, MatchTag,
    contests::{Contest, Entrant, REMOVED_NAME, Rules},
};

use super::{
    ContestState,
    allowance::Allowance,
    answers::{
        BoutRow, BoutStatus, ContestDetails, ContestStatus, ContestSummary, DecidedBy, EntrantKind,
        EntrantRow, KindSummary, OwnEntrant, OwnScore, PlayerStatus, PublicScoreRow, ScoreRow,
        Standings, StatusCounts,
    },
    bracket::{Bout, Side, seat_of_side},
    scoreboard::Scoreboard,
    tournament::{TournamentState, owner},
};
use crate::{
    text::short_name,
    visibility::{hides_names, is_instructor, is_masked, is_player, name_for, player_id},
};

/// A contest as one viewer may see it.
pub struct ContestView<'a> {
    state: &'a ContestState<'a>,
    viewer: &'a Viewer,
}

impl<'a> ContestView<'a> {
    pub fn new(state: &'a ContestState<'a>, viewer: &'a Viewer) -> Self {
        Self { state, viewer }
    }

    pub fn summary(&self) -> ContestSummary {
        let Contest { id, title, game, pack, setup, time_limit, created_at, .. } =
            self.state.contest;
        let fighters = MatchTag::parse(self.state.contest.tag.as_deref()).fighters;
        let opponents =
            setup.seats.iter().zip(0..).filter_map(|(controller, seat)| match controller {
                Controller::Person => None,
                Controller::Bot(name) => Some(format!("{name} bot")),
                Controller::Fighter { name, .. } => {
                    let is_masked = fighters.get(&seat).is_some_and(|it| self.masks_author_of(it));
                    Some(if is_masked { REMOVED_NAME } else { name }.into())
                }
            });
        let scale = self.state.snapshot.course.scales.get(id);
        ContestSummary {
            id: id.clone(),
            title: title.clone(),
            game: game.clone(),
            pack: pack.clone(),
            options: setup.options.clone(),
            opponents: opponents.collect(),
            seed: is_instructor(self.viewer).then(|| setup.seed.to_string()),
            time_limit: *time_limit,
            created_at: *created_at,
            state: self.state.status(),
            on_wall: self.state.is_on_wall(),
            points: scale.map(|scale| scale.points),
            target: scale.and_then(|scale| scale.target),
            kind: self.kind_summary(),
        }
    }

    pub fn details(&self) -> ContestDetails {
        let standings = match TournamentState::of(self.state) {
            Some(tournament) => self.bracket(&tournament),
            None => self.scores(),
        };
        ContestDetails { summary: self.summary(), standings }
    }

    fn masks_author_of(&self, version: &str) -> bool {
        let author = self.state.snapshot.credit(version).and_then(|it| it.owner);
        let author = author.and_then(|id| self.state.snapshot.players.get(id));
        author.is_some_and(|author| is_masked(self.viewer, author))
    }

    fn kind_summary(&self) -> KindSummary {
        match &self.state.contest.rules {
            &Rules::Assignment { attempts, deadline, released } => {
                let (contest, course) = (&self.state.contest.id, &self.state.snapshot.course);
                let own = player_id(self.viewer).map(|it| course.accommodation(contest, it));
                let deadline = own.unwrap_or_default().deadline_beside(deadline);
                KindSummary::Assignment { attempts, deadline, released, you: self.own_score() }
            }
            &Rules::Heat { late_entry } => KindSummary::Heat {
                late_entry,
                seconds_left: self.seconds_left(),
                you: self.own_score(),
            },
            Rules::Tournament(rules) => {
                let tournament = TournamentState::new(self.state, rules);
                let is_bye = |bout: &Bout| bout.decision.iter().any(|it| it.how == DecidedBy::Bye);
                let bouts = || tournament.bouts.iter().filter(|bout| !is_bye(bout));
                KindSummary::Tournament {
                    format: rules.format,
                    fast: rules.fast,
                    wait: rules.wait,
                    bout_count: bouts().count(),
                    decided: bouts().filter(|bout| bout.decision.is_some()).count(),
                    you: self.own_entrant(&tournament),
                }
            }
        }
    }

    /// Returns the seconds left in a heat. They follow the match that is furthest on rather than the
    /// clock, since matches stand still through a crash or a pause.
    fn seconds_left(&self) -> Option<u64> {
        let limit = self.state.contest.time_limit?;
        let speed = Speed::named_in(&self.state.contest.setup);
        Some(match (self.state.status(), self.state.running_rooms().map(|room| room.tick).max()) {
            (ContestStatus::Ended, _) => 0,
            (_, Some(tick)) => limit.saturating_sub(tick / speed.ticks_per_second()).into(),
            (ContestStatus::Waiting, None) => limit.into(),
            _ => self.state.closes_at()?.saturating_sub(self.state.now).min(limit.into()),
        })
    }

    fn own_score(&self) -> OwnScore {
        // No player has the empty id, so a viewer who has not signed in stands as a new guest would.
        let player = player_id(self.viewer).unwrap_or_default();
        let scoreboard = Scoreboard::new(self.state);
        let ScoreRow { status, score, attempts, attempts_left, room, replay, .. } =
            scoreboard.row(player);
        let eligible = scoreboard.check_eligible(player).map_err(String::from);
        let next = eligible.and_then(|()| Allowance::new(self.state, player).next());
        let late = next.as_ref().is_ok_and(|next| next.late == Some(LateEntry::Granted));
        let refusal = next.err().filter(|_| room.is_none());
        let may_enter = refusal.is_none();
        OwnScore { status, score, attempts, attempts_left, room, replay, may_enter, refusal, late }
    }

    /// Describes the viewer as an entrant or, failing that, the viewer's first fighter.
    fn own_entrant(&self, tournament: &TournamentState<'_>) -> Option<OwnEntrant> {
        let entrants = &tournament.rules.entrants;
        let in_person =
            entrants.iter().position(|it| self.owns(it) && matches!(it, Entrant::Player(_)));
        let index = in_person.or_else(|| entrants.iter().position(|it| self.owns(it)))?;
        let next = tournament.next_bout(index);
        let opponent = next.and_then(Bout::pair).into_iter().flatten().find(|it| *it != index);
        let room = next.and_then(|bout| tournament.room_of(bout));
        Some(OwnEntrant {
            entrant: index,
            fighter: in_person.is_none().then(|| tournament.name_of(&entrants[index], self.viewer)),
            rank: tournament.table().iter().find(|row| row.entrant == index).map(|row| row.rank),
            bout: next.map(|bout| bout.number),
            opponent: opponent.map(|index| self.entrant_row(tournament, index).name),
            room: room.map(|room| room.code.clone()),
            may_enter: room.is_some() && in_person.is_some(),
        })
    }

    fn scores(&self) -> Standings {
        let mut rows = Scoreboard::new(self.state).rows();
        let count = |status| rows.iter().filter(|row| row.status == status).count();
        let counts = StatusCounts {
            absent: count(PlayerStatus::Absent),
            ready: count(PlayerStatus::Ready),
            playing: count(PlayerStatus::Playing),
            done: count(PlayerStatus::Done),
        };
        if is_instructor(self.viewer) {
            return Standings::Scores { counts, rows };
        }
        let is_unreleased =
            matches!(self.state.contest.rules, Rules::Assignment { released: false, .. });
        rows.retain(|row| !is_unreleased && row.status != PlayerStatus::Absent);
        let public_rows = rows.into_iter().zip(1..).map(|(row, position)| {
            let ScoreRow {
                player_id, name, rank, status, score, outcome, ticks, room, replay, ..
            } = row;
            let you = is_player(self.viewer, Some(&player_id));
            let is_hidden = hides_names(self.viewer, self.state.snapshot) && !you;
            let name = match self.state.results.players.get(&player_id) {
                _ if is_hidden => format!("Player {position}"),
                Some(player) => name_for(self.viewer, player),
                None => short_name(&name),
            };
            PublicScoreRow { name, you, rank, status, score, outcome, ticks, room, replay }
        });
        Standings::PublicScores { counts, rows: public_rows.collect() }
    }

    fn bracket(&self, tournament: &TournamentState<'_>) -> Standings {
        let indexes = 0..tournament.rules.entrants.len();
        Standings::Bracket {
            entrants: indexes.map(|index| self.entrant_row(tournament, index)).collect(),
            table: tournament.table(),
            bouts: tournament.bouts.iter().map(|bout| bout_row(tournament, bout)).collect(),
        }
    }

    fn entrant_row(&self, tournament: &TournamentState<'_>, index: usize) -> EntrantRow {
        let entrant = &tournament.rules.entrants[index];
        let (kind, you) = (EntrantKind::of(entrant), self.owns(entrant));
        let is_hidden = hides_names(self.viewer, self.state.snapshot) && !you;
        let name = match kind {
            EntrantKind::Player if is_hidden => format!("Player {}", index + 1),
            EntrantKind::Fighter if is_hidden => format!("Fighter {}", index + 1),
            _ => tournament.name_of(entrant, self.viewer),
        };
        let author =
            tournament.person(entrant).filter(|_| kind == EntrantKind::Fighter && !is_hidden);
        let author = author.map(|author| name_for(self.viewer, author));
        let person = tournament.person(entrant).filter(|_| is_instructor(self.viewer));
        let student_id = person.map(|it| it.student_id.clone()).filter(|it| !it.is_empty());
        let (withdrawn, staff) = (tournament.is_out(index), tournament.is_staffs(index));
        EntrantRow { kind, name, author, student_id, you, withdrawn, staff }
    }

    /// Returns true if the viewer is this entrant, or wrote it.
    fn owns(&self, entrant: &Entrant) -> bool {
        is_player(self.viewer, owner(self.state.snapshot, entrant))
    }
}

fn bout_row(tournament: &TournamentState<'_>, bout: &Bout) -> BoutRow {
    let (decision, room) = (bout.decision.as_ref(), tournament.room_of(bout));
    let live_scores = room.filter(|room| room.phase != Phase::Waiting).map(|room| {
        let standing = |side| room.standings.get(seat_of_side(side, room.attempt.turn));
        [0, 1].map(|side| standing(side).map_or(0, |standing| standing.score))
    });
    BoutRow {
        number: bout.number,
        round: bout.round,
        entrants: bout.sides.map(Side::entrant),
        state: match (decision, room, live_scores) {
            (Some(_), ..) => BoutStatus::Decided,
            (_, _, Some(_)) => BoutStatus::Playing,
            (_, Some(_), _) => BoutStatus::Called,
            _ => BoutStatus::Pending,
        },
        winner: bout.winner().entrant(),
        how: decision.map(|decision| decision.how),
        scores: decision.and_then(|decision| decision.scores).or(live_scores),
        room: room.map(|room| room.code.clone()),
        replay: decision.and_then(|decision| decision.replay.clone()),
    }
}
