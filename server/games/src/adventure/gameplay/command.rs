//! Parses a typed line into a command.

use labcade_shared::Name;

use super::reply::{Code, Reply};
use crate::adventure::{
    rules::PlayerAction,
    state::State,
    words::{
        has_words, is_one_of, is_same_name, listed, lookup_key, normalize_name, plain_words,
        typed_words, without_fillers,
    },
    world::{CLICK, DROP, Direction, ENTER, LOOK, ShapeId, TAKE, USE, World},
};

/// The words that may stand between two shapes.
pub const PREPOSITIONS: [&str; 7] = ["on", "with", "to", "in", "into", "onto", "at"];
/// The verbs that any shape may be given.
const SHAPE_VERBS: [&str; 6] = [LOOK, TAKE, DROP, USE, CLICK, ENTER];
/// The commands that take no shape, apart from directions.
const OTHER_VERBS: [&str; 9] =
    ["go", "inventory", "i", "help", "map", "hint", "undo", "save", "restore"];
/// The words for the shape that was last acted on.
const PRONOUNS: [&str; 8] = ["it", "him", "her", "them", "this", "that", "these", "those"];
/// The name of a save when the player gives none.
const DEFAULT_SAVE: &str = "default";

#[derive(Debug)]
pub enum Command {
    Do(PlayerAction),
    Look,
    Inventory,
    Exits,
    /// Goes to the page that the players last came from.
    Back,
    /// Repeats the seat's last command.
    Again,
    Help,
    Undo,
    Map,
    Hint,
    Save(String),
    Restore(String),
    /// Asks which shape is meant. The seat's next line may be the answer.
    Ask(Question, String),
    /// Answers, and does nothing else.
    Reply(Reply),
    /// One verb for each shape of a list.
    Each(Vec<Command>),
    /// A command, and the rest of its line, which is parsed once the command has succeeded.
    Then(Box<Command>, String),
}

/// A command that lacks its last shape.
#[derive(Clone, Debug)]
pub struct Question {
    pub verb: Name,
    pub first: Option<ShapeId>,
}

/// Parses lines against the current state of the world.
pub struct Parser<'a> {
    pub world: &'a World,
    pub state: &'a State,
    /// The shapes that the seat last acted on.
    pub recent: &'a [ShapeId],
    /// Whether pronouns and loosely typed names are understood.
    pub is_lenient: bool,
}

impl Parser<'_> {
    /// Parses a line. It is taken as the answer to `asked`, unless it is clearly a new command.
    pub fn parse(&self, line: &str, asked: Option<Question>) -> Command {
        let words = typed_words(line);
        let asked = asked.filter(|it| it.first.is_none_or(|first| self.state.is_at_hand(first)));
        let command = self.command(&words);
        match (asked, command) {
            (Some(asked), command)
                if !words.is_empty()
                    && (command.is_none() || !self.shapes_named(&words).is_empty()) =>
            {
                self.answer(asked, &words)
            }
            (_, Some(command)) => command,
            (_, None) => Command::Reply(Reply::new(
                Code::UnknownCommand,
                match without_fillers(&words).first() {
                    Some(word) => format!("I do not know how to \"{word}\". Type help for ideas."),
                    None => "Type a command, such as look or help.".into(),
                },
            )),
        }
    }

    /// Parses a new command. Returns `None` if the line does not start with a verb.
    fn command(&self, words: &[&str]) -> Option<Command> {
        let start = words.iter().position(|word| !without_fillers(&[word]).is_empty())?;
        let (verb, rest) = (lookup_key(words[start]), &words[start + 1..]);
        let (verb, world) = (verb.as_str(), self.world);
        let is_bare = without_fillers(rest).is_empty() && self.shapes_named(rest).is_empty();
        let is_shape_verb = world.shape_verbs.contains(verb);
        let save_name =
            || if rest.is_empty() { DEFAULT_SAVE.into() } else { lookup_key(&rest.join(" ")) };
        Some(match verb {
            // A world may have its own command such as "save the cat", as well as the one that
            // saves the game.
            _ if is_shape_verb && self.parse_action(verb, rest).is_ok() => self.act(verb, rest),
            _ if is_bare && self.has_bare_rule(verb) => {
                Command::Do(PlayerAction::Bare(verb.into()))
            }
            "save" => Command::Save(save_name()),
            "restore" => Command::Restore(save_name()),
            "undo" => Command::Undo,
            "help" | "?" if !is_shape_verb || is_bare => Command::Help,
            "map" if !is_shape_verb || is_bare => Command::Map,
            "inventory" => Command::Inventory,
            "i" if is_bare => Command::Inventory,
            LOOK | "l" if is_bare => Command::Look,
            _ if is_bare && Direction::named(verb).is_some() => {
                Command::Do(PlayerAction::Go(Direction::named(verb)?))
            }
            "go" => self.go(rest),
            _ if is_shape_verb || SHAPE_VERBS.contains(&verb) => self.act(verb, rest),
            _ if world.bare_verbs.contains(verb) && is_bare => {
                Command::Do(PlayerAction::Bare(verb.into()))
            }
            _ if world.bare_verbs.contains(verb) => self.act(verb, rest),
            "hint" if is_bare => Command::Hint,
            "l" | "x" | "examine" => self.act(LOOK, rest),
            "get" => self.act(TAKE, rest),
            "pick" if rest.first().is_some_and(|word| is_one_of(word, &["up"])) => {
                self.act(TAKE, &rest[1..])
            }
            _ => return None,
        })
    }

    pub fn is_built_in(&self, verb: &str) -> bool {
        SHAPE_VERBS.contains(&verb)
            || OTHER_VERBS.contains(&verb)
            || Direction::named(verb).is_some()
    }

    pub fn takes_shapes(&self, verb: &str) -> bool {
        SHAPE_VERBS.contains(&verb) || self.world.shape_verbs.contains(verb)
    }

    fn has_bare_rule(&self, verb: &str) -> bool {
        let mut rules = self.world.pages[self.state.page()].rules.iter().chain(&self.world.rules);
        verb != ENTER
            && rules.any(|it| it.verb == verb && self.state.all_hold(self.world, &it.conditions))
    }

    fn go(&self, words: &[&str]) -> Command {
        let mut words = without_fillers(words);
        words.retain(|word| !is_one_of(word, &["to", "through"]));
        if let Some(direction) = Direction::named(&words.join(" ")) {
            return Command::Do(PlayerAction::Go(direction));
        }
        let is_door = |shape: ShapeId| self.world.shapes[shape].door.is_some();
        let text = "Which way: north, south, east or west?";
        match self.shapes_named(&words)[..] {
            [shape] if is_door(shape) => Command::Do(PlayerAction::on(ENTER, shape)),
            _ if words.is_empty() => Command::Reply(Reply::new(Code::Which, text)),
            _ => Command::Reply(Reply::new(Code::Cannot, format!("You cannot go there. {text}"))),
        }
    }

    fn answer(&self, Question { verb, first }: Question, words: &[&str]) -> Command {
        let Some(first) = first else { return self.act(&verb, words) };
        let words = match words {
            [preposition, rest @ ..]
                if is_one_of(preposition, &PREPOSITIONS) && !rest.is_empty() =>
            {
                rest
            }
            _ => words,
        };
        match self.one_shape(Question { verb: verb.clone(), first: Some(first) }, words) {
            Ok(second) => Command::Do(PlayerAction::Act(verb, first, Some(second))),
            Err(command) => command,
        }
    }

    pub fn act(&self, verb: &str, words: &[&str]) -> Command {
        self.parse_action(verb, words).map_or_else(|command| command, Command::Do)
    }

    /// Finds the one or two shapes that the words name.
    fn parse_action(&self, verb: &str, words: &[&str]) -> Result<PlayerAction, Command> {
        let question = |first| Question { verb: verb.into(), first };
        let is_named = |words: &[&str]| !self.shapes_named(words).is_empty();
        let is_preposition = |&at: &usize| is_one_of(words[at], &PREPOSITIONS);
        let around = |at: usize| (&words[..at], &words[at + 1..]);
        let splits_at_preposition = || (0..words.len()).filter(is_preposition).map(around);
        let other_splits = (1..words.len()).map(|at| words.split_at(at));
        // A name may itself contain a preposition, so every split is tried before an error is
        // given.
        let (first, second) = if is_named(words) {
            (words, None)
        } else if let Some((first, second)) = splits_at_preposition()
            .chain(other_splits)
            .find(|(first, second)| is_named(first) && is_named(second))
        {
            (first, Some(second))
        } else if self.world.lookup_keys.contains(&lookup_key(&words.join(" "))) {
            (words, None)
        } else {
            match splits_at_preposition()
                .find(|(first, _)| is_named(first))
                .or_else(|| splits_at_preposition().next())
            {
                Some(([], only)) => (only, None),
                Some((first, second)) => (first, Some(second)),
                None => (words, None),
            }
        };
        let first = self.one_shape(question(None), first)?;
        let second =
            second.map(|words| self.one_shape(question(Some(first)), words)).transpose()?;
        Ok(PlayerAction::Act(verb.into(), first, second))
    }

    /// Finds the one shape that the words name. The error is the question or refusal to reply with.
    fn one_shape(&self, question: Question, words: &[&str]) -> Result<ShapeId, Command> {
        let name = |shape: ShapeId| self.world.shapes[shape].name.as_str();
        let phrase = match self.is_pronoun(words) {
            true => self.recent.last().map_or("", |&shape| name(shape)).into(),
            false => without_fillers(words).join(" "),
        };
        let text = match (&self.shapes_named(words)[..], question.first) {
            (&[shape], _) => return Ok(shape),
            ([], _) if !phrase.is_empty() => {
                return Err(Command::Reply(self.no_shape(&question, &phrase)));
            }
            ([], None) => format!("What do you want to {}?", question.verb),
            ([], Some(first)) => {
                format!("What do you want to {} {} on?", question.verb, name(first))
            }
            (several, _) => {
                format!("Do you mean {}?", listed(several.iter().map(|&shape| name(shape)), "or"))
            }
        };
        Err(Command::Ask(question, text))
    }

    /// Answers a command whose words name no shape. They may still name a part of the picture.
    fn no_shape(&self, question: &Question, phrase: &str) -> Reply {
        match self.sight(&lookup_key(phrase)) {
            Some(text) if question.verb == LOOK && question.first.is_none() => {
                Reply::new(Code::Ok, text)
            }
            Some(_) => Reply::new(
                Code::Cannot,
                format!("You have no need of the {phrase}, but you can look."),
            ),
            None => Reply::new(
                Code::NotFound,
                format!("You see no {phrase} here. Type look to see what is about."),
            ),
        }
    }

    /// Finds the text of the sight that a phrase or its last word names, in the singular or plural.
    fn sight(&self, phrase: &str) -> Option<&str> {
        let (world, state) = (self.world, self.state);
        let plain =
            |name: &str| if self.is_lenient { plain_words(name).concat() } else { name.into() };
        let is_same = |a: &str, b: &str| a.trim_end_matches('s') == b.trim_end_matches('s');
        let find = |wanted: &str| {
            let wanted = plain(wanted);
            let mut sights = world.pages[state.page()].sights.iter().chain(&world.sights);
            sights.find(|sight| {
                sight.names.iter().any(|name| is_same(&plain(name), &wanted))
                    && state.all_hold(world, &sight.line.conditions)
            })
        };
        // The full name of a shape that is elsewhere means that shape.
        let last_word = phrase.rsplit(' ').next().filter(|_| !world.lookup_keys.contains(phrase));
        Some(&find(phrase).or_else(|| find(last_word?))?.line.text)
    }

    /// Lists the shapes at hand that the words name, either in full or else by their first or last
    /// words.
    pub fn shapes_named(&self, words: &[&str]) -> Vec<ShapeId> {
        let (phrase, shapes) = (words.join(" "), &self.world.shapes);
        let wanted = lookup_key(&phrase);
        if self.world.lookup_keys.contains(&wanted) {
            let mut found: Vec<_> =
                self.state.at_hand().filter(|&id| shapes[id].lookup_key == wanted).collect();
            let exact = found
                .iter()
                .find(|&&id| normalize_name(&shapes[id].name) == normalize_name(&phrase));
            if let Some(&exact) = exact {
                found = vec![exact];
            }
            return found;
        }
        let (start, end) = (format!("{wanted} "), format!(" {wanted}"));
        let is_part =
            |lookup_key: &str| lookup_key.starts_with(&start) || lookup_key.ends_with(&end);
        let found: Vec<_> =
            self.state.at_hand().filter(|&id| is_part(&shapes[id].lookup_key)).collect();
        if found.is_empty() && self.is_lenient { self.shapes_like(words, &wanted) } else { found }
    }

    /// Lists the shapes at hand that a pronoun or a loosely typed name may mean.
    fn shapes_like(&self, words: &[&str], key: &str) -> Vec<ShapeId> {
        let (world, state) = (self.world, self.state);
        if self.is_pronoun(words) {
            return self
                .recent
                .last()
                .copied()
                .filter(|&it| state.is_at_hand(it))
                .into_iter()
                .collect();
        }
        let typed = plain_words(&words.join(" "));
        let mut sights = world.pages[state.page()].sights.iter().chain(&world.sights);
        if typed.is_empty() || sights.any(|sight| sight.names.iter().any(|name| name == key)) {
            return Vec::new();
        }
        let matching = |fits: fn(&[String], &[String]) -> bool| -> Vec<_> {
            state.at_hand().filter(|&id| fits(&world.shapes[id].plain_words, &typed)).collect()
        };
        Some(matching(is_same_name))
            .filter(|it| !it.is_empty())
            .unwrap_or_else(|| matching(has_words))
    }

    fn is_pronoun(&self, words: &[&str]) -> bool {
        self.is_lenient
            && matches!(without_fillers(words)[..], [word] if is_one_of(word, &PRONOUNS))
    }
}
