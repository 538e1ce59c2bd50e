//! The choices for a new match of one game.

use std::collections::BTreeMap;

use labcade_shared::message::GameListing;

use crate::NewMatch;

const ONLINE: &str = "people online";
const THIS_KEYBOARD: &str = "this keyboard";

/// One thing to choose, as it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// What is chosen, such as `Pack`.
    pub label: String,
    /// The value that is chosen now.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Topic {
    Pack,
    Option(String),
    Seats,
    Opponents,
}

/// The values that the user has turned to. One that is no longer on offer gives way to the default.
#[derive(Clone, Debug, Default)]
pub(super) struct Picks(BTreeMap<Topic, String>);

impl Picks {
    pub fn choices(&self, game: &GameListing) -> Vec<Choice> {
        let choice = |topic: Topic| {
            let value = self.value(game, &topic).unwrap_or_default();
            let label = match topic {
                Topic::Pack => "Pack".into(),
                Topic::Option(name) => label(&name),
                Topic::Seats => "Players".into(),
                Topic::Opponents => "With".into(),
            };
            Choice { label, value }
        };
        self.topics(game).into_iter().map(choice).collect()
    }

    pub fn cycle(&mut self, game: &GameListing, choice: usize, step: i32) {
        let Some(topic) = self.topics(game).into_iter().nth(choice) else { return };
        let values = self.values(game, &topic);
        let current = self.value(game, &topic);
        let index = values.iter().position(|it| Some(it) == current.as_ref()).unwrap_or(0);
        let next = (index as i64 + i64::from(step)).rem_euclid(values.len().max(1) as i64);
        self.0.extend(values.into_iter().nth(next as usize).map(|value| (topic, value)));
    }

    pub fn new_match(&self, game: &GameListing) -> NewMatch {
        // What the user has not touched is left to the server, since a pack may have its own defaults.
        let picked = |topic| self.value(game, &topic).filter(|_| self.0.contains_key(&topic));
        let options = game.options.keys();
        let options =
            options.filter_map(|it| Some((it.clone(), picked(Topic::Option(it.clone()))?)));
        let seats = self.seats(game);
        let opponents = self.value(game, &Topic::Opponents).unwrap_or_default();
        let bot = opponents.strip_suffix(" bot");
        let bots = (1..seats).filter_map(|seat| Some((format!("bot{seat}"), bot?.to_owned())));
        NewMatch {
            game: game.id.clone(),
            pack: picked(Topic::Pack),
            options: options.chain(bots).collect(),
            seats: (seats > 1).then_some(seats),
            shared_keyboard: opponents == THIS_KEYBOARD,
            ..NewMatch::default()
        }
    }

    /// The mode comes first, since the rest depends on it.
    fn topics(&self, game: &GameListing) -> Vec<Topic> {
        let (mode, others) = game.options.keys().partition::<Vec<_>, _>(|name| *name == "mode");
        let options = |names: Vec<&String>| -> Vec<_> {
            names.into_iter().map(|name| Topic::Option(name.clone())).collect()
        };
        let fixed = vec![Topic::Pack, Topic::Seats, Topic::Opponents];
        let mut topics = [options(mode), fixed, options(others)].concat();
        topics.retain(|topic| *topic == Topic::Pack || self.values(game, topic).len() > 1);
        topics
    }

    /// What is on offer, the default first.
    fn values(&self, game: &GameListing, topic: &Topic) -> Vec<String> {
        let mode = || self.value(game, &Topic::Option("mode".into())).unwrap_or_default();
        match topic {
            Topic::Pack => game.packs.clone(),
            Topic::Option(name) => game.options.get(name).cloned().unwrap_or_default(),
            Topic::Seats => {
                let (fewest, most) = game.seats.get(&mode()).copied().unwrap_or((1, 1));
                (fewest..=most).map(|seats| seats.to_string()).collect()
            }
            Topic::Opponents if self.seats(game) < 2 => Vec::new(),
            Topic::Opponents => {
                let bots = game.bots.iter().chain(game.fighters.iter().flatten());
                let bots = bots.filter(|_| game.bot_modes.contains(&mode()));
                let shared = game.controls.shared_keyboard.len() >= 2;
                let people = [ONLINE].into_iter().chain(shared.then_some(THIS_KEYBOARD));
                bots.map(|bot| format!("{bot} bot")).chain(people.map(String::from)).collect()
            }
        }
    }

    fn value(&self, game: &GameListing, topic: &Topic) -> Option<String> {
        let values = self.values(game, topic);
        self.0.get(topic).filter(|picked| values.contains(picked)).or(values.first()).cloned()
    }

    fn seats(&self, game: &GameListing) -> u32 {
        self.value(game, &Topic::Seats).and_then(|seats| seats.parse().ok()).unwrap_or(1)
    }
}

/// An option's name for people, who count seats from 1: `character0` is `Character 1`.
fn label(option: &str) -> String {
    let word = option.trim_end_matches(|c: char| c.is_ascii_digit());
    let seat = option[word.len()..].parse::<u8>().map(|seat| format!(" {}", u16::from(seat) + 1));
    let mut letters = word.chars().map(|c| if c == '_' { ' ' } else { c });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect::<String>() + &seat.unwrap_or_default()
}
