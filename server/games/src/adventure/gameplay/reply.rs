//! Writes the replies to players' commands.

use std::collections::BTreeSet;

use labcade_shared::{Name, scene::Event};

use crate::adventure::{
    rules::{PlayerAction, Refusal, TurnEvent, rule_loop_message},
    state::State,
    words::listed,
    world::{CLICK, DROP, Direction, LOOK, PageId, Place, TAKE, USE, World},
};

/// The most bytes in a reply. That fills several screens, and is small enough to send to every
/// spectator.
const MAX_REPLY_BYTES: usize = 8_000;
/// The most sounds in one turn. A listener could not tell more apart.
const MAX_SOUNDS: usize = 4;

/// The commands that work in every world.
pub const COMMANDS: [&str; 10] =
    [LOOK, TAKE, DROP, USE, "inventory", "map", "undo", "save", "restore", "help"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Ok,
    UnknownCommand,
    NotFound,
    Cannot,
    Which,
}

#[derive(Debug)]
pub struct Reply {
    pub code: Code,
    pub lines: Vec<String>,
    /// The events that clients play as sounds.
    pub sounds: Vec<Event>,
}

impl Reply {
    pub fn new(code: Code, line: impl Into<String>) -> Self {
        Self { code, lines: vec![line.into()], sounds: Vec::new() }
    }

    pub fn ok(lines: Vec<String>) -> Self {
        Self { code: Code::Ok, lines, sounds: Vec::new() }
    }

    /// Adds the reply to a later part of the same line. A question stands, and otherwise the whole
    /// is a success if any part is.
    pub fn followed_by(mut self, later: Self) -> Self {
        if later.code == Code::Which || (later.code == Code::Ok && self.code != Code::Which) {
            self.code = later.code;
        }
        self.lines.extend(later.lines);
        self.sounds.extend(later.sounds);
        self.sounds.dedup();
        self.sounds.truncate(MAX_SOUNDS);
        self
    }

    /// Joins the lines into one text, which is cut short at the limit.
    pub fn text(&self) -> String {
        let mut text = self.lines.join("\n");
        if text.len() > MAX_REPLY_BYTES {
            text.truncate(text.floor_char_boundary(MAX_REPLY_BYTES));
            text.push_str("...");
        }
        text
    }

    pub fn event(&self) -> Event {
        let code = match self.code {
            Code::Ok => "ok",
            Code::UnknownCommand => "unknown-command",
            Code::NotFound => "not-found",
            Code::Cannot => "cannot",
            Code::Which => "which",
        };
        Event { text: self.text().into(), ..Event::new("say").coded(code) }
    }
}

/// Describes the current state of the world in words.
pub struct Narrator<'a> {
    pub world: &'a World,
    pub state: &'a State,
}

impl Narrator<'_> {
    pub fn look(&self) -> Vec<String> {
        let page = &self.world.pages[self.state.page()];
        let mut lines = vec![format!("== {} ==", page.name)];
        lines.extend(self.state.shown(self.world, &page.text));
        let mut add = |lead: &str, list: String| {
            lines.extend((!list.is_empty()).then(|| format!("{lead}: {list}.")));
        };
        add("You see", self.contents(Place::Page(self.state.page())));
        let exits = self.state.open_exits(self.world);
        add("Exits", listed(exits.into_iter().map(Direction::name), "and"));
        lines
    }

    pub fn exits(&self) -> Reply {
        let exits = self.state.open_exits(self.world);
        let line = match listed(exits.into_iter().map(Direction::name), "and") {
            none if none.is_empty() => "There is no open exit.".into(),
            names => format!("Exits: {names}."),
        };
        Reply::new(Code::Ok, line)
    }

    pub fn inventory(&self) -> Reply {
        let line = match self.contents(Place::Held) {
            nothing if nothing.is_empty() => "You are carrying nothing.".into(),
            names => format!("You are carrying: {names}."),
        };
        Reply::new(Code::Ok, line)
    }

    pub fn help(&self) -> Reply {
        let mut lines: Vec<String> = [
            "Click a thing, drag it to your possessions or onto another thing, or type:",
            "look, look THING, take THING, drop THING, use THING on THING, inventory (i),",
            "north, south, east, west (n, s, e, w), map, undo, save NAME, restore NAME.",
        ]
        .map(String::from)
        .into();
        let verbs = listed(self.verbs_at_hand(), "or");
        lines.extend((!verbs.is_empty()).then(|| format!("Here you might also try: {verbs}.")));
        Reply::ok(lines)
    }

    /// Lists the world's own verbs for the shapes at hand. Pages' verbs stay secret, since a magic
    /// word may be the puzzle.
    pub fn verbs_at_hand(&self) -> BTreeSet<&Name> {
        let rules = self.state.at_hand().flat_map(|shape| &self.world.shapes[shape].rules);
        let verbs = rules.map(|rule| &rule.verb);
        verbs.filter(|verb| *verb != CLICK && !COMMANDS.contains(&verb.as_str())).collect()
    }

    /// Lists the pages visited, the current one first, and where their open exits lead.
    pub fn map(&self) -> Reply {
        let (here, visited) = (self.state.page(), self.state.visited());
        let name = |page: PageId| self.world.pages[page].name.as_str();
        let mut lines = vec![format!("Places you have been: {}.", visited.len())];
        let mut bytes = 0;
        for &page in [&here].into_iter().chain(visited.iter().filter(|&&page| page != here)) {
            let exits = Direction::ALL.into_iter().filter_map(|direction| {
                let to = self.state.exit(self.world, page, direction)?;
                let known = if visited.contains(&to) { name(to) } else { "?" };
                Some(format!("{} {known}", direction.name()[..1].to_uppercase()))
            });
            let (mark, exits) = (if page == here { '*' } else { '-' }, exits.collect::<Vec<_>>());
            let exits = if exits.is_empty() { "no exits".into() } else { exits.join(", ") };
            let line = format!("{mark} {}: {exits}", name(page));
            bytes += line.len();
            lines.push(line);
            if bytes > MAX_REPLY_BYTES {
                break;
            }
        }
        Reply::ok(lines)
    }

    /// Describes a turn. If it passed through several pages, only the last is described.
    pub fn turn(
        &self,
        action: Option<&PlayerAction>,
        events: &[TurnEvent],
        refusal: Option<Refusal>,
    ) -> Reply {
        let mut reply = Reply::ok(Vec::new());
        if let Some(refusal) = refusal {
            return Reply::new(Code::Cannot, self.refusal(action, refusal));
        }
        let name = |shape: usize| &self.world.shapes[shape].name;
        let arrival = events.iter().rposition(|event| matches!(event, TurnEvent::Arrived));
        let mut bytes = 0;
        for (index, event) in events.iter().enumerate() {
            match *event {
                TurnEvent::Said(text) if bytes <= MAX_REPLY_BYTES => {
                    bytes += text.len();
                    reply.lines.push(text.into());
                }
                TurnEvent::Sound(name) => {
                    reply.sounds.push(Event::new("sound").coded(name.clone()))
                }
                TurnEvent::Arrived if arrival == Some(index) => {
                    reply.lines.extend(self.look());
                    reply.sounds.push(Event::new("walk"));
                }
                TurnEvent::Said(_) | TurnEvent::Arrived => {}
                TurnEvent::Looked(shape) => {
                    reply
                        .lines
                        .extend(self.state.shown(self.world, &self.world.shapes[shape].text));
                    if reply.lines.is_empty() {
                        reply.lines.push(format!("{}: nothing special about it.", name(shape)));
                    }
                }
                TurnEvent::Took(shape) => {
                    reply.lines.push(format!("Taken: {}.", name(shape)));
                    reply.sounds.push(Event::new(TAKE));
                }
                TurnEvent::Dropped(shape) => {
                    reply.lines.push(format!("Dropped: {}.", name(shape)));
                    reply.sounds.push(Event::new(DROP));
                }
            }
        }
        if reply.lines.is_empty() {
            reply.lines.push("Done.".into());
        }
        reply.sounds.truncate(MAX_SOUNDS);
        reply
    }

    fn refusal(&self, action: Option<&PlayerAction>, refusal: Refusal) -> String {
        let name = |shape: usize| &self.world.shapes[shape].name;
        match (refusal, action) {
            (Refusal::NoExit(direction), _) => {
                let exits = self.state.open_exits(self.world);
                match listed(exits.into_iter().map(Direction::name), "or") {
                    none if none.is_empty() => format!("You cannot go {}.", direction.name()),
                    exits => format!("You cannot go {}. Try {exits}.", direction.name()),
                }
            }
            (Refusal::Fixed(shape), _) if self.state.status(shape).place == Place::Held => {
                format!("{}: you cannot part with that.", name(shape))
            }
            (Refusal::Fixed(shape), _) => {
                format!("{}: you cannot carry that, but you can look at it.", name(shape))
            }
            (Refusal::AlreadyHeld(shape), _) => format!("{}: you have that already.", name(shape)),
            (Refusal::NotHeld(shape), _) => format!("{}: you are not carrying that.", name(shape)),
            (Refusal::RuleLoop(rule), _) => {
                format!("This world has an error: {}.", rule_loop_message(rule))
            }
            (Refusal::NoRule, Some(PlayerAction::Act(verb, shape, None)))
                if self.world.shapes[*shape]
                    .rules
                    .iter()
                    .any(|rule| rule.verb == *verb && rule.object.is_some()) =>
            {
                format!("That needs a second thing: {verb} {} on ...", name(*shape))
            }
            (Refusal::NoRule, Some(action)) => {
                format!("You try to {}, but nothing happens.", action.command(self.world))
            }
            (Refusal::NoRule, None) => "Nothing happens.".into(),
        }
    }

    fn contents(&self, place: Place) -> String {
        listed(self.state.visible(place).map(|shape| &self.world.shapes[shape].name), "and")
    }
}
