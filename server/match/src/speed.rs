//! The option `speed`, which slows a match that one person plays.

use labcade_game_api::{
    pack::Pack,
    play::{Controller, Setup},
};
use labcade_shared::{TICKS_PER_SECOND, Tick, message::Options};

const OPTION: &str = "speed";
/// Each speed has leaderboards of its own, so there are only a few.
const PERCENTS: [u8; 4] = [25, 50, 75, 100];

/// How fast a match is played. Its rules never know: the room only plays fewer ticks a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed(u8);

impl Speed {
    /// Sixty ticks a second.
    pub const FULL: Self = Self(100);

    /// Removes the option `speed`, and returns its value. A pack that has an option of that name
    /// keeps it.
    ///
    /// # Errors
    /// Returns a message if the value is not one of the speeds.
    pub fn take_option(pack: &Pack, options: &mut Options) -> Result<Option<Self>, String> {
        let name = options.keys().find(|name| name.trim().eq_ignore_ascii_case(OPTION)).cloned();
        let value = name.filter(|_| !has_own_option(pack)).and_then(|name| options.remove(&name));
        let refusal =
            |value| format!("the option speed is 25, 50, 75 or 100 per cent, not \"{value:.32}\"");
        value.map(|value| Self::parse(&value).ok_or_else(|| refusal(value))).transpose()
    }

    /// Returns the speed that [`Speed::write_to`] has put in a setup for this pack.
    pub fn of(pack: &Pack, setup: &Setup) -> Self {
        if has_own_option(pack) { Self::FULL } else { Self::named_in(setup) }
    }

    /// Returns the speed that a setup names, for a caller that has not loaded its pack.
    pub fn named_in(setup: &Setup) -> Self {
        Self::parse(setup.option(OPTION)).unwrap_or(Self::FULL)
    }

    /// Adds the speed to a setup's options, which are what tells leaderboards apart. Full speed
    /// adds nothing, so it shares the leaderboard of matches that name no speed.
    ///
    /// # Errors
    /// Returns a message unless exactly one person plays.
    pub fn write_to(self, setup: &mut Setup) -> Result<(), String> {
        if self == Self::FULL {
            return Ok(());
        }
        if setup.seats.iter().filter(|seat| **seat == Controller::Person).count() != 1 {
            return Err("the option speed slows only a match that one person plays".into());
        }
        setup.options.insert(OPTION.into(), self.0.to_string());
        Ok(())
    }

    /// Returns the speed that is this share of full speed, if there is one.
    pub fn from_percent(percent: u8) -> Option<Self> {
        PERCENTS.contains(&percent).then_some(Self(percent))
    }

    /// Returns the speed as a share of full speed.
    pub fn percent(self) -> u8 {
        self.0
    }

    /// Returns the ticks that are played in a second.
    pub fn ticks_per_second(self) -> Tick {
        TICKS_PER_SECOND * Tick::from(self.0) / 100
    }

    fn parse(text: &str) -> Option<Self> {
        Self::from_percent(text.trim().trim_end_matches('%').trim_end().parse().ok()?)
    }
}

fn has_own_option(pack: &Pack) -> bool {
    pack.info().options.iter().any(|option| option.name == OPTION)
}
