//! Making a contest from what the instructor asks for.

use std::{collections::BTreeSet, ops::RangeInclusive};

use labcade_games::{
    pack::Source,
    play::{Controller, Run, Setup},
};
use labcade_shared::message::{Join, Options};
use serde::Deserialize;

use super::no_such_contest;
use crate::{
    authority::{Plan, Viewer},
    lab::{
        Lab, Problem,
        identity::{INSTRUCTOR, tidy_text},
        packs::same_name,
    },
    store::{
        Change,
        contests::{Contest, Entrant, Format, Rules, Tournament},
        new_id, now,
    },
};

const MAX_TITLE_CHARS: usize = 80;
pub(super) const ATTEMPTS: RangeInclusive<u32> = 1..=1_000;
const USUAL_ATTEMPTS: u32 = 3;
/// For time limits and waits: up to two hours, the length of a lab.
const SECONDS: RangeInclusive<u32> = 1..=7_200;
const USUAL_HEAT_SECONDS: u32 = 180;
const USUAL_WAIT_SECONDS: u32 = 90;
/// The arena's sudden death is a draw after this long.
const SUDDEN_DEATH_SECONDS: u32 = 120;
const MAX_KNOCKOUT_ENTRANTS: usize = 256;
/// 2,016 bouts.
const MAX_ROUND_ROBIN_ENTRANTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Assignment,
    Heat,
    Tournament,
}

/// A moment, as seconds since 1970 or as `2031-05-01T17:00:00+02:00`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a time is seconds since 1970, or text such as 2031-05-01T17:00:00Z")]
pub enum Moment {
    Seconds(i64),
    Text(String),
}

impl Moment {
    pub(super) fn seconds(&self) -> Result<u64, Problem> {
        let time = match self {
            Self::Seconds(seconds) => jiff::Timestamp::from_second(*seconds),
            Self::Text(text) => text.trim().parse(),
        };
        time.ok().and_then(|time| time.as_second().try_into().ok()).ok_or_else(|| {
            Problem::invalid(
                "the deadline is seconds since 1970, or a time with its zone such as 2031-05-01T17:00:00Z",
            )
        })
    }
}

/// The body of `POST /api/admin/contests`.
#[derive(Deserialize)]
pub struct Proposal {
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
    deadline: Option<Moment>,
    late_entry: Option<bool>,
    format: Option<Format>,
    #[serde(default)]
    entrants: Vec<Entrant>,
    fast: Option<bool>,
    wait: Option<u32>,
}

pub(super) fn within(what: &str, value: u32, range: RangeInclusive<u32>) -> Result<u32, Problem> {
    let message =
        || format!("{what} must be from {} to {}, not {value}", range.start(), range.end());
    if range.contains(&value) { Ok(value) } else { Err(Problem::invalid(message())) }
}

/// None if it is empty.
pub(super) fn tidy_title(title: &str) -> Result<Option<String>, Problem> {
    let title = tidy_text(title);
    if title.chars().count() > MAX_TITLE_CHARS {
        let message = format!("the title is over the limit of {MAX_TITLE_CHARS} characters");
        return Err(Problem::invalid(message));
    }
    Ok((!title.is_empty()).then_some(title))
}

impl Proposal {
    /// The join whose match is the pattern of the contest's.
    fn join(&self) -> Result<Join, Problem> {
        let (game, mut options) = (self.game.trim().to_lowercase(), self.options.clone());
        let mut seats = None;
        if self.kind == Kind::Tournament {
            if !["demolition", "arena"].contains(&game.as_str()) {
                return Err(Problem::invalid("a tournament's game is demolition or arena"));
            }
            if game == "demolition" {
                options.retain(|name, _| !same_name(name, "mode"));
                options.insert("mode".into(), "versus".into());
            }
            seats = Some(2);
        }
        let (pack, seed) = (self.pack.clone(), self.seed);
        Ok(Join { game: Some(game), pack, seed, seats, options, ..Join::default() })
    }

    fn time_limit(&self, setup: &Setup) -> Result<Option<u32>, Problem> {
        let duration = setup.option("duration").parse::<u32>().ok();
        let usual = match self.kind {
            Kind::Heat => Some(USUAL_HEAT_SECONDS),
            _ => duration.map(|seconds| seconds + SUDDEN_DEATH_SECONDS),
        };
        let asked = self.time_limit.map(|it| within("the time limit in seconds", it, SECONDS));
        Ok(asked.transpose()?.or(usual))
    }
}

impl Lab {
    /// Makes a contest with its own copy of the pack, and gives its id.
    pub(in crate::lab) fn create_contest(&self, proposal: &Proposal) -> Result<String, Problem> {
        let class = self.active_class(proposal.class.as_deref())?.id;
        let plan = self.plan(&Viewer::Instructor, &proposal.join()?)?;
        if plan.terms.lockstep {
            return Err(Problem::invalid("a contest is played in real time, not in lockstep"));
        }
        Run::start(&plan.pack, &plan.setup).map_err(|error| Problem::invalid(error.0))?;
        let people = plan.setup.seats.iter().filter(|seat| **seat == Controller::Person).count();
        let (noun, rules) = match proposal.kind {
            Kind::Tournament => {
                ("tournament", Rules::Tournament(self.tournament(proposal, &class, &plan)?))
            }
            _ if people != 1 => {
                let message = "each student plays alone: choose a mode for one, or put bots in \
                               the other seats (the option bots)";
                return Err(Problem::invalid(message));
            }
            Kind::Heat => ("heat", Rules::Heat { late_entry: proposal.late_entry.unwrap_or(true) }),
            Kind::Assignment => {
                let attempts = proposal.attempts.unwrap_or(USUAL_ATTEMPTS);
                let attempts = within("attempts", attempts, ATTEMPTS)?;
                let deadline = proposal.deadline.as_ref().map(Moment::seconds).transpose()?;
                if deadline.is_some_and(|deadline| deadline <= now()) {
                    return Err(Problem::invalid("the deadline has already passed"));
                }
                ("assignment", Rules::Assignment { attempts, deadline, released: false })
            }
        };
        let info = plan.pack.game.info();
        let contest = Contest {
            id: String::new(),
            class,
            title: tidy_title(&proposal.title)?.unwrap_or_else(|| format!("{} {noun}", info.title)),
            game: info.id.into(),
            pack: plan.pack_name,
            entry: plan.pack.source.entry.clone(),
            tag: plan.tag,
            time_limit: proposal.time_limit(&plan.setup)?,
            setup: plan.setup,
            rules,
            created_at: 0,
            started_at: None,
            ended_at: None,
            grants: Default::default(),
            excused: Default::default(),
        };
        self.add_contest(contest, &plan.pack.source)
    }

    /// Makes a contest like another as it was before anyone played, and gives its id.
    pub(in crate::lab) fn copy_contest(&self, id: &str) -> Result<String, Problem> {
        let mut contest = self.store.directory().contest(id).ok_or_else(no_such_contest)?.clone();
        let source = self.contest_pack(&contest)?.source;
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
        self.add_contest(contest, &source)
    }

    fn add_contest(&self, mut contest: Contest, source: &Source) -> Result<String, Problem> {
        let _editing = self.edit()?;
        let directory = self.store.directory();
        // The letter in front keeps a spreadsheet from reading it as a number.
        let mut ids = std::iter::repeat_with(|| format!("c{:.5}", new_id()));
        let id = ids.find(|id| directory.contest(id).is_none()).unwrap_or_default();
        let is_assignment = matches!(contest.rules, Rules::Assignment { .. });
        (contest.id, contest.created_at) = (id.clone(), now());
        contest.started_at = is_assignment.then_some(contest.created_at);
        let files = source.files().map(|(path, bytes)| (path.into(), bytes.to_vec())).collect();
        self.store.commit(Change::AddContest { contest: Box::new(contest), files })?;
        if !is_assignment {
            self.set("wall_contest", &id)?;
        }
        Ok(id)
    }

    fn tournament(
        &self,
        proposal: &Proposal,
        class: &str,
        plan: &Plan,
    ) -> Result<Tournament, Problem> {
        let format = proposal.format.unwrap_or(Format::Knockout);
        let most = match format {
            Format::Knockout => MAX_KNOCKOUT_ENTRANTS,
            Format::RoundRobin => MAX_ROUND_ROBIN_ENTRANTS,
        };
        let count = proposal.entrants.len().try_into().unwrap_or(u32::MAX);
        within("the number of entrants", count, 2..=most as u32)?;
        let entrants = proposal.entrants.iter().map(|entrant| self.entrant(entrant, class, plan));
        let entrants = entrants.collect::<Result<Vec<_>, _>>()?;
        let mut seen = BTreeSet::new();
        let is_twice = |it| !seen.insert(it) && !matches!(it, &Entrant::Bot(_));
        if let Some(place) = entrants.iter().position(is_twice) {
            return Err(Problem::invalid(format!("entrant {} is in the list twice", place + 1)));
        }
        let wait = proposal.wait.unwrap_or(USUAL_WAIT_SECONDS);
        Ok(Tournament {
            format,
            entrants,
            fast: proposal.fast.unwrap_or(true),
            wait: within("the wait in seconds", wait, SECONDS)?,
            withdrawn: Default::default(),
            walkovers: Default::default(),
        })
    }

    /// The id of the player of a class who has this id, student id or name.
    pub(super) fn find_player(&self, class: &str, wanted: &str) -> Result<String, Problem> {
        let mut players = self.store.players_of(class)?;
        players.retain(|player| player.id != INSTRUCTOR);
        let named = players.iter().filter(|it| same_name(it.shown_name(), wanted));
        let by_id = players.iter().find(|it| {
            it.id == wanted || (!it.student_id.is_empty() && it.student_id == wanted.trim())
        });
        match (by_id, &named.collect::<Vec<_>>()[..]) {
            (Some(player), _) | (None, &[player]) => Ok(player.id.clone()),
            (None, []) => {
                Err(Problem::invalid(format!("the class has no player \"{wanted:.40}\"")))
            }
            _ => Err(Problem::invalid(format!("several players are called {wanted}; give an id"))),
        }
    }

    /// An entrant by the id that is stored. A fighter is fixed at its latest version.
    fn entrant(&self, wanted: &Entrant, class: &str, plan: &Plan) -> Result<Entrant, Problem> {
        let (info, directory) = (plan.pack.game.info(), self.store.directory());
        let missing = |kind, name: &str| {
            Problem::invalid(format!("{} has no {kind} \"{name:.40}\"", info.id))
        };
        Ok(match wanted {
            Entrant::Player(player) => Entrant::Player(self.find_player(class, player)?),
            Entrant::Bot(name) => {
                let bot = info.bots.iter().find(|bot| same_name(bot, name));
                Entrant::Bot(bot.ok_or_else(|| missing("bot", name))?.to_string())
            }
            Entrant::Fighter(id) => {
                let latest = || directory.pack(id).and_then(|it| Some((it, it.version(None)?)));
                let found = directory.version(id).or_else(latest);
                let found = found.filter(|(pack, _)| pack.fighter && pack.game == info.id);
                let (pack, version) = found.ok_or_else(|| missing("fighter with the id", id))?;
                let seats = vec![self.fighter(&pack.name, &version.id)?; 2];
                Run::start(&plan.pack, &Setup { seats, ..plan.setup.clone() })
                    .map_err(|error| Problem::invalid(format!("{}: {error}", pack.name)))?;
                Entrant::Fighter(version.id.clone())
            }
        })
    }
}
