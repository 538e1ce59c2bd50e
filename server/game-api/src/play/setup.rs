//! Decides how a match is played: its seed, options and seats.

use labcade_shared::{Name, Seat, message::Options};
use rand::SeedableRng;
use serde::{Deserialize, Serialize};

use super::Rng;
use crate::pack::{Pack, PackInfo, PackMode, PackOption};

/// The setup that a user asked for, before it is checked.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The seed of the match's random numbers.
    pub seed: u64,
    /// The pack's options. In addition, `botN=NAME` puts a built-in player in seat N, and `bots=N`
    /// puts the default one in each of the last N seats.
    pub options: Options,
    /// The number of seats. The default is the fewest that will do.
    pub seats: Option<u32>,
    /// The seats that fighters play, each with a [`Controller::Fighter`].
    pub fighters: Vec<(Seat, Controller)>,
}

/// Everything beside the pack and the inputs that decides a match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    /// The seed of the match's random numbers.
    pub seed: u64,
    /// Every option of the pack, defaults included.
    pub options: Options,
    /// Who plays each seat.
    pub seats: Vec<Controller>,
}

/// Who plays a seat.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Controller {
    /// A client, which sends the seat's inputs.
    Person,
    /// A built-in player, named in [`PackInfo::bots`].
    Bot(String),
    /// A user's program.
    Fighter {
        /// The name to show.
        name: String,
        /// The program's text.
        source: String,
    },
}

/// Why a match cannot be played as asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub String);

impl Setup {
    /// Checks a request against the pack's options, seats and bots, and fills in the defaults.
    ///
    /// # Errors
    /// The message names the option or seat that is wrong, and says what would be right.
    pub fn new(pack: &Pack, request: Request) -> Result<Self, SetupError> {
        let (game, info) = (pack.game.info().id, pack.info());
        let mut options = pack.levels.default_options();
        let mut automated = request.fighters;
        let mut last_bots = 0;
        for (name, value) in &request.options {
            let (name, value) = (name.trim().to_lowercase(), value.trim().to_lowercase());
            if name == "bots" {
                last_bots = value.parse::<Seat>().map_err(|_| {
                    SetupError(format!("the option bots is a number of seats, not {value:?}"))
                })?;
            } else if let Some(seat) = name.strip_prefix("bot").and_then(|seat| seat.parse().ok()) {
                automated.push((seat, bot(game, &info, &value)?));
            } else {
                check_option(game, &info, &name, &value)?;
                options.insert(name, value);
            }
        }
        for option in &info.options {
            if let Some(default) = option.values.first() {
                options.entry(option.name.to_string()).or_insert_with(|| default.to_string());
            }
        }

        let wanted = options.get("mode").map_or("", String::as_str);
        let mode = info.modes.iter().find(|mode| mode.name == wanted);
        let mode = mode.ok_or_else(|| SetupError(format!("{game} has no mode {wanted:?}")))?;
        let fewest_for_bots =
            automated.iter().map(|(seat, _)| u32::from(*seat) + 1).max().unwrap_or(0);
        let fewest_for_bots =
            fewest_for_bots.max(u32::from(last_bots) + 1).min((*mode.seats.end()).into());
        let count = seat_count(game, mode, request.seats, fewest_for_bots)?;
        if (last_bots > 0 || !automated.is_empty()) && !mode.bots {
            return Err(SetupError(format!("{} takes no bots", describe(game, mode))));
        }
        if last_bots > count {
            return Err(SetupError(format!("{last_bots} bots do not fit in {count} seats")));
        }
        let mut seats = vec![Controller::Person; usize::from(count - last_bots)];
        if last_bots > 0 {
            let default = info.bots.first();
            let default =
                default.ok_or_else(|| SetupError(format!("{game} has no built-in bots")))?;
            seats.resize(count.into(), Controller::Bot(default.to_string()));
        }
        for (seat, controller) in automated {
            let missing = || SetupError(format!("there is no seat {seat}; seats count from 0"));
            *seats.get_mut(usize::from(seat)).ok_or_else(missing)? = controller;
        }
        Ok(Self { seed: request.seed, options, seats })
    }

    /// Returns an option's value, which is empty if there is no such option.
    pub fn option(&self, name: &str) -> &str {
        self.options.get(name).map_or("", String::as_str)
    }

    /// Returns the number of seats.
    pub fn seat_count(&self) -> Seat {
        Seat::try_from(self.seats.len()).unwrap_or(Seat::MAX)
    }

    /// Makes a random number generator from the seed.
    pub fn rng(&self) -> Rng {
        Rng::seed_from_u64(self.seed)
    }
}

fn bot(game: &str, info: &PackInfo, name: &str) -> Result<Controller, SetupError> {
    if info.bots.iter().any(|bot| bot == name) {
        return Ok(Controller::Bot(name.into()));
    }
    Err(SetupError(format!("{game} has no bot {name:?}; it has {}", comma_list(&info.bots))))
}

fn check_option(game: &str, info: &PackInfo, name: &str, value: &str) -> Result<(), SetupError> {
    let Some(PackOption { values, numbers, .. }) =
        info.options.iter().find(|spec| spec.name == name)
    else {
        let names: Vec<_> = info.options.iter().map(|spec| spec.name.clone()).collect();
        return Err(SetupError(format!(
            "{game} has no option {name:?}; it has {}",
            comma_list(&names)
        )));
    };
    let in_range =
        numbers.as_ref().zip(value.parse().ok()).is_some_and(|(range, n)| range.contains(&n));
    if in_range || values.iter().any(|allowed| allowed == value) {
        return Ok(());
    }
    let allowed = match numbers {
        Some(range) => format!("a whole number from {} to {}", range.start(), range.end()),
        None => format!("one of {}", comma_list(values)),
    };
    Err(SetupError(format!("the option {name} is {allowed}, not {value:?}")))
}

fn seat_count(
    game: &str,
    mode: &PackMode,
    asked: Option<u32>,
    fewest_for_bots: u32,
) -> Result<Seat, SetupError> {
    let (fewest, most) = (*mode.seats.start(), *mode.seats.end());
    let count = asked.unwrap_or(fewest_for_bots.max(fewest.into()));
    Seat::try_from(count).ok().filter(|count| mode.seats.contains(count)).ok_or_else(|| {
        let allowed = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        SetupError(format!("seats for {}: {allowed}, not {count}", describe(game, mode)))
    })
}

fn describe(game: &str, mode: &PackMode) -> String {
    if mode.name.is_empty() { game.into() } else { format!("{game} in mode {}", mode.name) }
}

fn comma_list(names: &[Name]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
