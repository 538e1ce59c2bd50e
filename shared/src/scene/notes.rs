//! Defines notes: the words with which clients explain a game without knowing its rules.
//!
//! A note about a tick is an event of kind [`Event::NOTE`]. A note about a whole mode is a widget
//! whose value no HUD has, so it is never drawn. JSON scenes leave both out, and clients that are
//! older than notes pass over them.

use super::{Event, Player, Rect, Stage, Whose, Widget, WidgetStyle};
use crate::{Name, Seat};

const GOAL: &str = "@goal";
/// The start of a key's note, whose value is `@key KEY METER`.
const KEY: &str = "@key ";

const CAUSE: &str = "cause";
const FEED: &str = "feed";
const TALLY: &str = "tally";
const TALLY_ROW: &str = "tally-row";

impl Widget {
    /// Creates the note that [`Stage::goal`] reads.
    pub fn goal_note(sentence: &str) -> Self {
        Self::new(WidgetStyle::Plain, GOAL, Rect::default()).marked("", sentence)
    }

    /// Creates the note that [`Stage::key_action`] and [`Stage::meter_key`] read. `meter` is the
    /// name of a HUD value, or empty. The note is for every seat unless its `whose` is set.
    pub fn key_note(key: &str, action: &str, meter: &str) -> Self {
        let value = format!("{KEY}{key} {meter}");
        Self::new(WidgetStyle::Plain, &value, Rect::default()).marked("", action)
    }

    /// Returns the key and the meter that a key's note names.
    fn noted_key(&self) -> Option<(&str, &str)> {
        self.value.strip_prefix(KEY)?.split_once(' ')
    }
}

impl Stage {
    /// Returns the goal of the mode that is being played, in one sentence.
    pub fn goal(&self) -> Option<&str> {
        self.widgets.iter().find(|widget| widget.value == GOAL).map(|note| note.label.as_str())
    }

    /// Returns a word for what a key does for a seat. It is empty if the key does nothing in this
    /// mode.
    pub fn key_action<'a>(&'a self, seat: Seat, key: &'a str) -> &'a str {
        let mut notes = self.widgets.iter().filter(|note| {
            [Whose::Viewed, Whose::Seat(seat)].contains(&note.whose)
                && note.noted_key().is_some_and(|(noted, _)| noted == key)
        });
        notes.next().map_or(key, |note| note.label.as_str())
    }

    /// Returns the key that uses what a widget measures.
    pub fn meter_key(&self, widget: &Widget) -> Option<&str> {
        let mut keys = self.widgets.iter().filter_map(Widget::noted_key);
        keys.find(|(_, meter)| !meter.is_empty() && widget.value == *meter).map(|(key, _)| key)
    }
}

impl Event {
    /// The kind of a note. A note that has a place plays the sprite `fx.note.CODE` there.
    pub const NOTE: &str = "note";

    /// Creates a note.
    pub fn note(code: &'static str, text: impl Into<Name>) -> Self {
        let (kind, code) = (Name::new_static(Self::NOTE), Name::new_static(code));
        Self { kind, code, text: text.into(), ..Self::default() }
    }

    /// Returns whether this is a note.
    pub fn is_note(&self) -> bool {
        self.kind == Self::NOTE
    }

    fn is_note_of(&self, code: &str) -> bool {
        self.is_note() && self.code == code
    }
}

/// A lost life, with the words for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Death {
    /// The seat that lost the life.
    pub seat: Seat,
    /// The other seat that took it, if any.
    pub by: Option<Seat>,
    /// Where it happened, in world pixels.
    pub at: Option<(i32, i32)>,
    /// A few words for the victim's screen, such as `Run over`.
    pub cause: Name,
    /// The line for a feed, with `{N}` for the name of seat N.
    line: Name,
}

impl Death {
    /// Creates the notes that follow an event of kind [`Event::DEATH`]. In `line`, `{victim}` and
    /// `{killer}` stand for names. Only seats' numbers are sent, so a renamed player's old name
    /// stays in no note.
    pub fn notes(seat: Seat, by: Option<Seat>, cause: &str, line: &str) -> [Event; 2] {
        let line = line.replace("{victim}", &placeholder(seat));
        let line = line.replace("{killer}", &placeholder(by.unwrap_or(seat)));
        [Event::note(CAUSE, cause), Event::note(FEED, line)]
    }

    /// Lists the deaths among some events. A death without notes is described by its code.
    pub fn all(events: &[Event]) -> Vec<Self> {
        let death = |(index, event): (usize, &Event)| {
            let seat = event.seat.filter(|_| event.kind == Event::DEATH)?;
            let notes = events[index + 1..].iter().take_while(|next| next.is_note());
            let noted = |code| notes.clone().find(|it| it.is_note_of(code)).map(|it| &it.text);
            let cause = noted(CAUSE).cloned().unwrap_or_else(|| plain_cause(event));
            let line = noted(FEED).cloned();
            let line = line.unwrap_or_else(|| format!("{}: {cause}", placeholder(seat)).into());
            let by = parts(&line).filter_map(|(_, named)| named).find(|named| *named != seat);
            Some(Self { seat, by, at: event.at, cause, line })
        };
        events.iter().enumerate().filter_map(death).collect()
    }

    /// Returns the line for a feed, such as `Bo blew up Ada`.
    pub fn feed(&self, players: &[Player]) -> String {
        let name = |seat: Seat| match players.get(usize::from(seat)) {
            Some(player) if !player.name.is_empty() => player.name.to_string(),
            _ => format!("Player {}", u32::from(seat) + 1),
        };
        let filled = parts(&self.line).map(|(text, seat)| (text, seat.map(name)));
        filled.map(|(text, name)| format!("{text}{}", name.unwrap_or_default())).collect()
    }
}

fn placeholder(seat: Seat) -> String {
    format!("{{{seat}}}")
}

/// Splits a line into stretches of text, each with the seat whose name follows it.
fn parts(line: &str) -> impl Iterator<Item = (&str, Option<Seat>)> {
    line.split_inclusive('}').map(|part| {
        let split = part.strip_suffix('}').and_then(|part| part.rsplit_once('{'));
        let named = split.and_then(|(text, seat)| Some((text, Some(seat.parse().ok()?))));
        named.unwrap_or((part, None))
    })
}

fn plain_cause(death: &Event) -> Name {
    if !death.text.is_empty() {
        return death.text.clone();
    }
    let words = death.code.replace('-', " ");
    let mut letters = words.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => "Lost a life".into(),
    }
}

/// The points that a level earned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tally {
    /// The heading, such as `LEVEL 2 CLEAR`.
    pub title: Name,
    /// What earned points, and how many.
    pub rows: Vec<(Name, i64)>,
}

impl Tally {
    /// Creates the notes that follow an event of kind [`Event::LEVEL`].
    pub fn notes(&self) -> impl Iterator<Item = Event> {
        let row =
            |(label, points): &(Name, i64)| Event::note(TALLY_ROW, format!("{label} {points}"));
        std::iter::once(Event::note(TALLY, self.title.clone())).chain(self.rows.iter().map(row))
    }

    /// Finds the last tally among some events.
    pub fn of(events: &[Event]) -> Option<Self> {
        let start = events.iter().rposition(|event| event.is_note_of(TALLY))?;
        let (title, rest) = events[start..].split_first()?;
        let rows = rest.iter().take_while(|event| event.is_note_of(TALLY_ROW)).filter_map(|row| {
            let (label, points) = row.text.rsplit_once(' ')?;
            Some((label.into(), points.parse().ok()?))
        });
        Some(Self { title: title.text.clone(), rows: rows.collect() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Scene;

    fn players(names: [&str; 2]) -> [Player; 2] {
        names.map(|name| Player { name: name.into(), ..Player::default() })
    }

    #[test]
    fn a_death_names_its_killer_and_a_name_is_never_taken_for_a_placeholder() {
        let mut events = vec![Event::new(Event::DEATH).to(0).at(3, 4).coded("fire")];
        events.extend(Death::notes(0, Some(1), "Blown up", "{killer} blew up {victim}"));
        events.push(Event::new(Event::DEATH).to(1).coded("run-over"));
        let [noted, bare] = &Death::all(&events)[..] else { panic!("two deaths") };
        assert_eq!((noted.by, noted.at, noted.cause.as_str()), (Some(1), Some((3, 4)), "Blown up"));
        assert_eq!(noted.feed(&players(["Ada", "{0}"])), "{0} blew up Ada");
        assert_eq!(
            (bare.by, bare.feed(&players(["Ada", ""]))),
            (None, "Player 2: Run over".into())
        );
    }

    #[test]
    fn a_tally_is_read_back_and_json_leaves_it_out() {
        let tally = Tally { title: "CLEAR".into(), rows: vec![("12 s left".into(), 120)] };
        let scene = Scene { events: tally.notes().collect(), ..Scene::default() };
        assert_eq!(Tally::of(&scene.events), Some(tally));
        assert_eq!(scene.to_json(), Scene::default().to_json());
    }

    #[test]
    fn a_key_has_an_action_for_each_seat_and_a_meter() {
        let meter = Widget::new(WidgetStyle::Plain, "charge", Rect::default());
        let own = Widget { whose: Whose::Seat(1), ..Widget::key_note("pop", "raptor", "charge") };
        let widgets = vec![Widget::goal_note("Win."), own, Widget::key_note("wait", "", "")];
        let stage = Stage { widgets, ..Stage::default() };
        assert_eq!(stage.goal(), Some("Win."));
        let actions = [(1, "pop"), (0, "pop"), (0, "wait")];
        assert_eq!(actions.map(|(seat, key)| stage.key_action(seat, key)), ["raptor", "pop", ""]);
        assert_eq!(stage.meter_key(&meter), Some("pop"));
        assert_eq!(stage.meter_key(&Widget::new(WidgetStyle::Log, "", Rect::default())), None);
    }
}
