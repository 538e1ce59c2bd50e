//! How a match is to be played: seed, options and seats.

use labcade_shared::{Seat, message::Options};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::Dice;
use crate::{
    game::{Info, Mode, OptionSpec},
    pack::Pack,
};

/// What a user asked for, unchecked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The seed.
    pub seed: u64,
    /// The game's options; `botN=NAME` puts a built-in player in seat N, and `bots=N` puts the
    /// default one in each of the last N seats.
    pub options: Options,
    /// The number of seats; else the fewest that will do.
    pub seats: Option<u32>,
    /// Seats that users' programs play, as [`Controller::Fighter`].
    pub fighters: Vec<(Seat, Controller)>,
}

/// Everything beside the pack and the inputs that decides a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The seed.
    pub seed: u64,
    /// Every option of the game, defaults included.
    pub options: Options,
    /// Who plays each seat.
    pub seats: Vec<Controller>,
}

/// Who plays a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Controller {
    /// Whoever sends its inputs.
    Person,
    /// One of [`Info::bots`].
    Bot(String),
    /// A user's program.
    Fighter {
        /// The name to show.
        name: String,
        /// Its text.
        source: String,
    },
}

/// Why a match cannot be played as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub String);

impl Setup {
    /// Checks a request against a pack's game, and fills in the defaults.
    ///
    /// # Errors
    /// Names the option or seat that is wrong, and what would be right.
    pub fn new(pack: &Pack, request: Request) -> Result<Self, SetupError> {
        let info = pack.game.info();
        let mut options = pack.levels.default_options();
        let mut automata = request.fighters;
        let mut last_bots = 0;
        for (name, value) in &request.options {
            let (name, value) = (name.trim().to_lowercase(), value.trim().to_lowercase());
            if name == "bots" {
                last_bots = value.parse::<Seat>().map_err(|_| {
                    SetupError(format!("the option bots is a number of seats, not {value:?}"))
                })?;
            } else if let Some(seat) = name.strip_prefix("bot").and_then(|seat| seat.parse().ok()) {
                automata.push((seat, bot(info, &value)?));
            } else {
                check_option(info, &name, &value)?;
                options.insert(name, value);
            }
        }
        for spec in info.options {
            options.entry(spec.name.into()).or_insert_with(|| spec.values[0].into());
        }

        let wanted = options.get("mode").map_or("", String::as_str);
        let mode = info.modes.iter().find(|mode| mode.name == wanted);
        let mode = mode.ok_or_else(|| SetupError(format!("{} has no mode {wanted:?}", info.id)))?;
        let needed = automata.iter().map(|(seat, _)| u32::from(*seat) + 1).max().unwrap_or(0);
        let needed = needed.max(u32::from(last_bots) + 1).min((*mode.seats.end()).into());
        let count = seat_count(info, mode, request.seats, needed)?;
        if (last_bots > 0 || !automata.is_empty()) && !mode.bots {
            return Err(SetupError(format!("{} takes no bots", describe(info, mode))));
        }
        if last_bots > count {
            return Err(SetupError(format!("{last_bots} bots do not fit in {count} seats")));
        }
        let mut seats = vec![Controller::Person; usize::from(count - last_bots)];
        seats.resize(
            count.into(),
            Controller::Bot(info.bots.first().copied().unwrap_or_default().into()),
        );
        for (seat, controller) in automata {
            let missing = || SetupError(format!("there is no seat {seat}; seats count from 0"));
            *seats.get_mut(usize::from(seat)).ok_or_else(missing)? = controller;
        }
        Ok(Self { seed: request.seed, options, seats })
    }

    /// The value of one of the game's options.
    pub fn option(&self, name: &str) -> &str {
        self.options.get(name).map_or("", String::as_str)
    }

    /// The number of seats.
    pub fn seat_count(&self) -> Seat {
        Seat::try_from(self.seats.len()).unwrap_or(Seat::MAX)
    }

    /// A generator started from the seed.
    pub fn dice(&self) -> Dice {
        Dice::seed_from_u64(self.seed)
    }
}

fn bot(info: &Info, name: &str) -> Result<Controller, SetupError> {
    if info.bots.contains(&name) {
        return Ok(Controller::Bot(name.into()));
    }
    Err(SetupError(format!("{} has no bot {name:?}; it has {}", info.id, listed(info.bots))))
}

fn check_option(info: &Info, name: &str, value: &str) -> Result<(), SetupError> {
    let Some(OptionSpec { values, numbers, .. }) =
        info.options.iter().find(|spec| spec.name == name)
    else {
        let names: Vec<_> = info.options.iter().map(|spec| spec.name).collect();
        return Err(SetupError(format!(
            "{} has no option {name:?}; it has {}",
            info.id,
            listed(&names)
        )));
    };
    let in_range =
        numbers.as_ref().zip(value.parse().ok()).is_some_and(|(range, n)| range.contains(&n));
    if in_range || values.contains(&value) {
        return Ok(());
    }
    let allowed = match numbers {
        Some(range) => format!("a whole number from {} to {}", range.start(), range.end()),
        None => format!("one of {}", listed(values)),
    };
    Err(SetupError(format!("the option {name} is {allowed}, not {value:?}")))
}

fn seat_count(
    info: &Info,
    mode: &Mode,
    asked: Option<u32>,
    needed: u32,
) -> Result<Seat, SetupError> {
    let (fewest, most) = (*mode.seats.start(), *mode.seats.end());
    let count = asked.unwrap_or(needed.max(fewest.into()));
    Seat::try_from(count).ok().filter(|count| mode.seats.contains(count)).ok_or_else(|| {
        let allowed = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        SetupError(format!("seats for {}: {allowed}, not {count}", describe(info, mode)))
    })
}

fn describe(info: &Info, mode: &Mode) -> String {
    if mode.name.is_empty() { info.id.into() } else { format!("{} in mode {}", info.id, mode.name) }
}

fn listed(names: &[&str]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
