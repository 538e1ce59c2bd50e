//! Works out what can be chosen for a new match of one game, from the game's listing.

use std::{collections::BTreeMap, fmt};

use labcade_shared::message::GameListing;

use crate::NewMatch;

/// The option that decides the number of seats, and whether bots can play.
const MODE: &str = "mode";

/// One row of the lobby's form, with its current value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// The row's name, such as `Pack`.
    pub label: String,
    /// The value that is selected.
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Pack,
    Option(String),
    Seats,
    Opponents,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Value {
    /// A pack's name or an option's value.
    Text(String),
    Seats(u32),
    Bot(String),
    PeopleOnline,
    QuickMatch,
    SharedKeyboard,
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => out.write_str(text),
            Self::Seats(seats) => write!(out, "{seats}"),
            Self::Bot(name) => write!(out, "{name} bot"),
            Self::PeopleOnline => out.write_str("people online"),
            Self::QuickMatch => out.write_str("a quick match"),
            Self::SharedKeyboard => out.write_str("this keyboard"),
        }
    }
}

/// The values that the user has selected. A value that is not on offer gives way to the default.
#[derive(Clone, Debug, Default)]
pub(super) struct Selections(BTreeMap<Field, Value>);

impl Selections {
    pub fn choices(&self, game: &GameListing) -> Vec<Choice> {
        let choice = |field: Field| {
            let value = self.current(game, &field).map(|it| it.to_string()).unwrap_or_default();
            let label = match field {
                Field::Pack => "Pack".into(),
                Field::Option(name) => label(&name),
                Field::Seats => "Players".into(),
                Field::Opponents => "With".into(),
            };
            Choice { label, value }
        };
        self.fields(game).into_iter().map(choice).collect()
    }

    pub fn cycle(&mut self, game: &GameListing, choice: usize, step: i32) {
        let Some(field) = self.fields(game).into_iter().nth(choice) else { return };
        let values = self.offered(game, &field);
        let index = values.iter().position(|it| Some(it) == self.0.get(&field)).unwrap_or(0);
        let next = (index as i64 + i64::from(step)).rem_euclid(values.len().max(1) as i64);
        if let Some(value) = values.into_iter().nth(next as usize) {
            self.0.insert(field, value);
        }
    }

    pub fn new_match(&self, game: &GameListing) -> NewMatch {
        // What the user has not touched is left to the server, since a pack may have its own defaults.
        let selected = |field: Field| {
            let value = self.current(game, &field).filter(|_| self.0.contains_key(&field));
            value.map(|value| value.to_string())
        };
        let seats = self.seats(game);
        let mut new = NewMatch {
            game: game.id.clone(),
            pack: selected(Field::Pack),
            seats: (seats > 1).then_some(seats),
            ..NewMatch::default()
        };
        for name in game.options.keys() {
            if let Some(value) = selected(Field::Option(name.clone())) {
                new.options.insert(name.clone(), value);
            }
        }
        match self.current(game, &Field::Opponents) {
            Some(Value::Bot(bot)) => {
                new.options.extend((1..seats).map(|seat| (format!("bot{seat}"), bot.clone())));
            }
            Some(Value::QuickMatch) => return new.quick(),
            Some(Value::SharedKeyboard) => new.shared_keyboard = true,
            _ => {}
        }
        new
    }

    /// Returns the pack, and every other field that has more than one value. The mode comes first,
    /// because the seats and opponents depend on it.
    fn fields(&self, game: &GameListing) -> Vec<Field> {
        let first = [Field::Option(MODE.into()), Field::Pack, Field::Seats, Field::Opponents];
        let others = game.options.keys().filter(|name| *name != MODE).cloned().map(Field::Option);
        let fields = first.into_iter().chain(others);
        fields
            .filter(|field| *field == Field::Pack || self.offered(game, field).len() > 1)
            .collect()
    }

    /// Returns the values that a field may have, the default first.
    fn offered(&self, game: &GameListing, field: &Field) -> Vec<Value> {
        let texts = |texts: &Vec<String>| texts.iter().cloned().map(Value::Text).collect();
        match field {
            Field::Pack => texts(&game.packs),
            Field::Option(name) => game.options.get(name).map(texts).unwrap_or_default(),
            Field::Seats => {
                let (fewest, most) = game.seats.get(&self.mode(game)).copied().unwrap_or((1, 1));
                (fewest..=most).map(|seats| Value::Seats(seats.into())).collect()
            }
            Field::Opponents if self.seats(game) < 2 => Vec::new(),
            Field::Opponents => {
                let mut values = Vec::new();
                if game.bot_modes.contains(&self.mode(game)) {
                    let bots = game.bots.iter().chain(game.fighters.iter().flatten());
                    values.extend(bots.cloned().map(Value::Bot));
                }
                values.extend([Value::QuickMatch, Value::PeopleOnline]);
                if game.controls.shared_keyboard.len() >= 2 {
                    values.push(Value::SharedKeyboard);
                }
                values
            }
        }
    }

    /// Returns the user's selection if it is on offer, or else the default.
    fn current(&self, game: &GameListing, field: &Field) -> Option<Value> {
        let values = self.offered(game, field);
        self.0.get(field).filter(|selected| values.contains(selected)).or(values.first()).cloned()
    }

    /// Returns the current mode, which is empty for a game that has none.
    fn mode(&self, game: &GameListing) -> String {
        let mode = self.current(game, &Field::Option(MODE.into()));
        mode.map(|mode| mode.to_string()).unwrap_or_default()
    }

    fn seats(&self, game: &GameListing) -> u32 {
        match self.current(game, &Field::Seats) {
            Some(Value::Seats(seats)) => seats,
            _ => 1,
        }
    }
}

/// Returns an option's name for people, who count seats from 1: `character0` is `Character 1`.
fn label(option: &str) -> String {
    let word = option.trim_end_matches(|c: char| c.is_ascii_digit());
    let seat = option[word.len()..].parse::<u8>().map(|seat| format!(" {}", u16::from(seat) + 1));
    let mut letters = word.chars().map(|c| if c == '_' { ' ' } else { c });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect::<String>() + &seat.unwrap_or_default()
}
