//! Creating a contest from the instructor's request.

use std::{collections::BTreeSet, ops::RangeInclusive};

use labcade_engine::Viewer;
use labcade_game_api::{
    game::Game,
    pack::PackFiles,
    play::{Controller, Run, Setup},
};
use labcade_games::{GAMES, find_game, pack::is_fighter_file};
use labcade_match::{Plan, Speed};
use labcade_shared::message::{Join, Options};
use labcade_storage::store::{
    Change, MatchTag,
    contests::{Contest, Entrant, Format, Rules, Tournament},
    coursework::Points,
    new_id, now,
};
use serde::Deserialize;

use super::{ContestEditor, no_such_contest};
use crate::{
    LabError,
    coursework::work_that_counts,
    text::{normalize_field, same_name},
};

const MAX_TITLE_CHARS: usize = 80;
pub(super) const ATTEMPTS: RangeInclusive<u32> = 1..=1_000;
const DEFAULT_ATTEMPTS: u32 = 3;
/// A time limit or a wait may be up to two hours, the length of a lab.
const SECONDS: RangeInclusive<u32> = 1..=7_200;
const DEFAULT_HEAT_SECONDS: u32 = 180;
const DEFAULT_WAIT_SECONDS: u32 = 90;
const MAX_KNOCKOUT_ENTRANTS: usize = 256;
/// A round robin of this size has 2,016 bouts.
const MAX_ROUND_ROBIN_ENTRANTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Assignment,
    Heat,
    Tournament,
}

/// A time, as seconds since 1970 or as `2031-05-01T17:00:00+02:00`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a time is seconds since 1970, or text such as 2031-05-01T17:00:00Z")]
pub enum Timestamp {
    /// The seconds since 1970.
    Seconds(i64),
    /// A date and a time with its zone.
    Text(String),
}

impl Timestamp {
    pub(crate) fn seconds(&self) -> Result<u64, LabError> {
        let time = match self {
            Self::Seconds(seconds) => jiff::Timestamp::from_second(*seconds),
            Self::Text(text) => text.trim().parse(),
        };
        time.ok().and_then(|time| time.as_second().try_into().ok()).ok_or_else(|| {
            LabError::invalid(
                "the deadline is seconds since 1970, or a time with its zone such as 2031-05-01T17:00:00Z",
            )
        })
    }
}

/// The body of `POST /api/admin/contests`.
#[derive(Deserialize)]
pub struct NewContest {
    kind: Kind,
    game: String,
    #[serde(default)]
    title: String,
    class: Option<String>,
    pack: Option<String>,
    #[serde(default)]
    options: Options,
    seed: Option<u64>,
    time_limit: Option<u32>,
    attempts: Option<u32>,
    deadline: Option<Timestamp>,
    late_entry: Option<bool>,
    format: Option<Format>,
    #[serde(default)]
    entrants: Vec<Entrant>,
    fast: Option<bool>,
    wait: Option<u32>,
    points: Option<Points>,
    target: Option<u32>,
    /// The id of a hand-in, whose work enters a tournament before any other entrants.
    hand_in: Option<String>,
}

pub fn check_range(what: &str, value: u32, range: RangeInclusive<u32>) -> Result<u32, LabError> {
    let message =
        || format!("{what} must be from {} to {}, not {value}", range.start(), range.end());
    if range.contains(&value) { Ok(value) } else { Err(LabError::invalid(message())) }
}

/// Returns `None` for a blank title.
pub fn normalize_title(title: &str) -> Result<Option<String>, LabError> {
    normalize_field(title, "the title", MAX_TITLE_CHARS)
}

fn duel_options(game: &dyn Game) -> Option<&'static [(&'static str, &'static str)]> {
    game.capabilities().duel_options
}

impl NewContest {
    /// Returns a join that would open a match like the contest's matches.
    fn as_join(&self) -> Result<Join, LabError> {
        let (game, mut options) = (self.game.trim().to_lowercase(), self.options.clone());
        let mut seats = None;
        if self.kind == Kind::Tournament {
            let required = find_game(&game).and_then(duel_options).ok_or_else(|| {
                let games = GAMES.iter().filter(|game| duel_options(**game).is_some());
                let ids: Vec<_> = games.map(|game| game.info().id).collect();
                LabError::invalid(format!("a tournament's game is {}", ids.join(" or ")))
            })?;
            for &(option, value) in required {
                options.retain(|name, _| !same_name(name, option));
                options.insert(option.into(), value.into());
            }
            seats = Some(2);
        }
        let (pack, seed) = (self.pack.clone(), self.seed);
        Ok(Join { game: Some(game), pack, seed, seats, options, ..Join::default() })
    }

    /// Lists the fields that were given, but that this kind of contest has no use for.
    pub fn unused_fields(&self) -> impl Iterator<Item = &'static str> {
        let fields = [
            ("attempts", Kind::Assignment, self.attempts.is_some()),
            ("deadline", Kind::Assignment, self.deadline.is_some()),
            ("late_entry", Kind::Heat, self.late_entry.is_some()),
            ("format", Kind::Tournament, self.format.is_some()),
            ("entrants", Kind::Tournament, !self.entrants.is_empty()),
            ("fast", Kind::Tournament, self.fast.is_some()),
            ("wait", Kind::Tournament, self.wait.is_some()),
            ("hand_in", Kind::Tournament, self.hand_in.is_some()),
        ];
        fields
            .into_iter()
            .filter(|&(_, kind, is_given)| is_given && kind != self.kind)
            .map(|it| it.0)
    }

    fn time_limit(&self, plan: &Plan) -> Result<Option<u32>, LabError> {
        Ok(match self.time_limit {
            Some(seconds) => Some(check_range("the time limit in seconds", seconds, SECONDS)?),
            None if self.kind == Kind::Heat => Some(DEFAULT_HEAT_SECONDS),
            None => plan.pack.game.default_time_limit(&plan.setup),
        })
    }
}

impl ContestEditor {
    /// Creates a contest with its own copy of the pack, and returns its id.
    pub fn create(&self, request: &NewContest) -> Result<String, LabError> {
        let class = self.contests.classes.find_active(request.class.as_deref())?.id;
        let mut plan =
            self.contests.planner.offers.plan(&Viewer::Instructor, &request.as_join()?)?;
        if plan.terms.lockstep {
            return Err(LabError::invalid("a contest is played in real time, not in lockstep"));
        }
        Run::start(&plan.pack, &plan.setup).map_err(|error| LabError::invalid(error.0))?;
        let people = plan.setup.seats.iter().filter(|seat| **seat == Controller::Person).count();
        let (noun, rules) = match request.kind {
            Kind::Tournament if Speed::of(&plan.pack, &plan.setup) != Speed::FULL => {
                return Err(LabError::invalid("a tournament is played at full speed"));
            }
            Kind::Tournament => {
                ("tournament", Rules::Tournament(self.tournament_rules(request, &class, &plan)?))
            }
            _ if people != 1 => {
                let message = "each student plays alone: choose a mode for one, or put bots in \
                               the other seats (the option bots)";
                return Err(LabError::invalid(message));
            }
            Kind::Heat => ("heat", Rules::Heat { late_entry: request.late_entry.unwrap_or(true) }),
            Kind::Assignment => {
                let attempts = request.attempts.unwrap_or(DEFAULT_ATTEMPTS);
                let attempts = check_range("attempts", attempts, ATTEMPTS)?;
                let deadline = request.deadline.as_ref().map(Timestamp::seconds).transpose()?;
                if deadline.is_some_and(|deadline| deadline <= now()) {
                    return Err(LabError::invalid("the deadline has already passed"));
                }
                ("assignment", Rules::Assignment { attempts, deadline, released: false })
            }
        };
        let info = plan.pack.game.info();
        let title = normalize_title(&request.title)?;
        let time_limit = request.time_limit(&plan)?;
        let (snapshot, tag) = (self.store.snapshot(), MatchTag::parse(plan.tag.as_deref()));
        // A fighter's label may name its author, which is looked up for each match instead.
        for (&seat, version) in &tag.fighters {
            if let (Some(Controller::Fighter { name, .. }), Some(credit)) =
                (plan.setup.seats.get_mut(usize::from(seat)), snapshot.credit(version))
            {
                *name = credit.name.into();
            }
        }
        let contest = Contest {
            id: String::new(),
            class,
            title: title.unwrap_or_else(|| format!("{} {noun}", info.title)),
            game: info.id.into(),
            pack: plan.pack_name,
            entry: plan.pack.source.entry.clone(),
            tag: plan.tag,
            time_limit,
            setup: plan.setup,
            rules,
            created_at: 0,
            started_at: None,
            ended_at: None,
            grants: Default::default(),
            excused: Default::default(),
        };
        let id = self.add(contest, &plan.pack.source)?;
        self.set_scale(&id, Some(request.points), Some(request.target)).map(|()| id)
    }

    /// Creates a contest with another's settings and none of its results, and returns the new id.
    pub fn copy(&self, id: &str) -> Result<String, LabError> {
        let mut contest = self.store.snapshot().contest(id).ok_or_else(no_such_contest)?.clone();
        let files = self.contests.planner.offers.contest_pack(&contest)?.source;
        match &mut contest.rules {
            Rules::Assignment { deadline, released, .. } => {
                (*deadline, *released) = (deadline.filter(|it| *it > now()), false);
            }
            Rules::Heat { .. } => {}
            Rules::Tournament(tournament) => {
                (tournament.withdrawn, tournament.walkovers) = Default::default();
            }
        }
        (contest.ended_at, contest.grants, contest.excused) = Default::default();
        let scale = self.store.snapshot().course.scales.get(&contest.id).copied();
        let id = self.add(contest, &files)?;
        self.set_scale(&id, scale.map(|it| Some(it.points)), scale.map(|it| it.target)).map(|()| id)
    }

    /// Gives a contest an id and stores it. An assignment starts at once, and any other contest goes
    /// on the wall.
    fn add(&self, mut contest: Contest, pack: &PackFiles) -> Result<String, LabError> {
        let _guard = self.edit_lock.acquire()?;
        let snapshot = self.store.snapshot();
        // The letter in front keeps a spreadsheet from reading the id as a number.
        let mut ids = std::iter::repeat_with(|| format!("c{:.5}", new_id()));
        let id = ids.find(|id| snapshot.contest(id).is_none()).unwrap_or_default();
        let is_assignment = matches!(contest.rules, Rules::Assignment { .. });
        (contest.id, contest.created_at) = (id.clone(), now());
        contest.started_at = is_assignment.then_some(contest.created_at);
        let files = pack.files().map(|(path, bytes)| (path.into(), bytes.to_vec())).collect();
        self.store.commit(Change::AddContest { contest: Box::new(contest), files })?;
        if !is_assignment {
            self.store.commit(Change::setting("wall_contest", &id))?;
        }
        Ok(id)
    }

    fn tournament_rules(
        &self,
        request: &NewContest,
        class: &str,
        plan: &Plan,
    ) -> Result<Tournament, LabError> {
        let usual = if request.hand_in.is_some() { Format::RoundRobin } else { Format::Knockout };
        let format = request.format.unwrap_or(usual);
        let handed_in = request.hand_in.as_ref().map(|id| work_that_counts(&self.store, id, class));
        let handed_in = handed_in.transpose()?.unwrap_or_default();
        let max_entrants = match format {
            Format::Knockout => MAX_KNOCKOUT_ENTRANTS,
            Format::RoundRobin => MAX_ROUND_ROBIN_ENTRANTS,
        };
        let count = (handed_in.len() + request.entrants.len()).try_into().unwrap_or(u32::MAX);
        check_range("the number of entrants", count, 2..=max_entrants as u32)?;
        let mut entrants: Vec<_> = handed_in.into_iter().map(Entrant::Fighter).collect();
        // One student's broken fighter must not stop the class's tournament, so it only loses.
        let is_broken =
            |index: &usize| self.resolve_entrant(&entrants[*index], class, plan).is_err();
        let withdrawn = (0..entrants.len()).filter(is_broken).collect();
        for entrant in &request.entrants {
            entrants.push(self.resolve_entrant(entrant, class, plan)?);
        }
        let is_program = |entrant: &Entrant| match entrant {
            Entrant::Fighter(id) => self.store.course().submission(id).is_ok_and(|found| {
                found.is_some_and(|submission| !is_fighter_file(&submission.name))
            }),
            Entrant::Player(_) | Entrant::Bot(_) => false,
        };
        if entrants.iter().any(|it| matches!(it, Entrant::Player(_)))
            && entrants.iter().any(is_program)
        {
            return Err(LabError::invalid("programs play in lockstep, so they cannot meet people"));
        }
        let mut seen = BTreeSet::new();
        let is_repeat = |it| !seen.insert(it) && !matches!(it, &Entrant::Bot(_));
        if let Some(index) = entrants.iter().position(is_repeat) {
            return Err(LabError::invalid(format!("entrant {} is in the list twice", index + 1)));
        }
        let wait = request.wait.unwrap_or(DEFAULT_WAIT_SECONDS);
        Ok(Tournament {
            format,
            entrants,
            fast: request.fast.unwrap_or(true),
            wait: check_range("the wait in seconds", wait, SECONDS)?,
            withdrawn,
            walkovers: Default::default(),
        })
    }

    /// Turns an entrant as the instructor named it into the form that is stored. A fighter that is
    /// named by its pack's id is fixed at its latest version.
    fn resolve_entrant(
        &self,
        wanted: &Entrant,
        class: &str,
        plan: &Plan,
    ) -> Result<Entrant, LabError> {
        let (info, snapshot) = (plan.pack.game.info(), self.store.snapshot());
        let missing = |kind, name: &str| {
            LabError::invalid(format!("{} has no {kind} \"{name:.40}\"", info.id))
        };
        Ok(match wanted {
            Entrant::Player(player) => Entrant::Player(self.players.resolve(class, player)?),
            Entrant::Bot(name) => {
                let bot = plan.pack.info().bots.into_iter().find(|bot| same_name(bot, name));
                Entrant::Bot(bot.ok_or_else(|| missing("bot", name))?.to_string())
            }
            Entrant::Fighter(id) => {
                let latest = || snapshot.pack(id).and_then(|it| Some((it, it.version(None)?)));
                let found = snapshot.version(id).or_else(latest);
                let found = found.filter(|(pack, _)| pack.fighter && pack.game == info.id);
                let (name, id) = match (found, self.store.course().submission(id)?) {
                    (Some((pack, version)), _) => (pack.name.clone(), version.id.clone()),
                    (None, Some(it)) if is_fighter_file(&it.name) => (it.name, it.id),
                    (None, Some(program)) => return Ok(Entrant::Fighter(program.id)),
                    (None, None) => return Err(missing("fighter with the id", id)),
                };
                let seats = vec![self.contests.planner.offers.fighter(&name, &id)?; 2];
                Run::start(&plan.pack, &Setup { seats, ..plan.setup.clone() })
                    .map_err(|error| LabError::invalid(format!("{name}: {error}")))?;
                Entrant::Fighter(id)
            }
        })
    }
}
