//! From a typed line to what the player means.

use labcade_shared::Name;

use super::reply::{Code, Reply};
use crate::adventure::{
    rules::Deed,
    state::State,
    words::{fold, gist, is_one_of, listed, typed_words, without_fillers},
    world::{CLICK, DROP, Direction, ENTER, LOOK, ShapeId, TAKE, USE, World},
};

/// The words that may stand between two shapes.
const JOINTS: [&str; 7] = ["on", "with", "to", "in", "into", "onto", "at"];
/// The verbs that any shape may be given.
const SHAPE_VERBS: [&str; 6] = [LOOK, TAKE, DROP, USE, CLICK, ENTER];
/// What a save is called when no name is given.
const DEFAULT_SAVE: &str = "default";

#[derive(Debug)]
pub enum Command {
    Do(Deed),
    Look,
    Inventory,
    Help,
    Undo,
    Map,
    Save(String),
    Restore(String),
    /// Asks which shape is meant. The seat's next line may finish the question.
    Ask(Question, String),
    Refuse(Reply),
}

/// A command that lacks its last shape.
#[derive(Clone, Debug)]
pub struct Question {
    verb: Name,
    first: Option<ShapeId>,
}

/// Reads lines as things stand.
pub struct Parser<'a> {
    pub world: &'a World,
    pub state: &'a State,
}

impl Parser<'_> {
    /// Reads a line, which is the answer to `asked` unless it is plainly a new command.
    pub fn parse(&self, line: &str, asked: Option<Question>) -> Command {
        let words = typed_words(line);
        let asked = asked.filter(|it| it.first.is_none_or(|first| self.state.is_at_hand(first)));
        let command = self.command(&words);
        match (asked, command) {
            (Some(asked), command)
                if !words.is_empty() && (command.is_none() || !self.named(&words).is_empty()) =>
            {
                self.answer(asked, &words)
            }
            (_, Some(command)) => command,
            (_, None) => Command::Refuse(Reply::new(
                Code::UnknownCommand,
                match without_fillers(&words).first() {
                    Some(word) => format!("I do not know how to \"{word}\". Type help for ideas."),
                    None => "Type a command, such as look or help.".into(),
                },
            )),
        }
    }

    /// `None` if the line does not start with a verb.
    fn command(&self, words: &[&str]) -> Option<Command> {
        let start = words.iter().position(|word| !without_fillers(&[word]).is_empty())?;
        let (verb, rest) = (gist(words[start]), &words[start + 1..]);
        let (verb, world) = (verb.as_str(), self.world);
        let is_lone = without_fillers(rest).is_empty() && self.named(rest).is_empty();
        let is_own = world.shape_verbs.contains(verb);
        let save_name =
            || if rest.is_empty() { DEFAULT_SAVE.into() } else { gist(&rest.join(" ")) };
        Some(match verb {
            // A world may have its own "save the cat", beside saving the game.
            _ if is_own && self.shapes(verb, rest).is_ok() => self.act(verb, rest),
            _ if is_lone && self.has_lone_rule(verb) => Command::Do(Deed::Lone(verb.into())),
            "save" => Command::Save(save_name()),
            "restore" => Command::Restore(save_name()),
            "undo" => Command::Undo,
            "help" | "?" if !is_own || is_lone => Command::Help,
            "map" if !is_own || is_lone => Command::Map,
            "inventory" | "i" => Command::Inventory,
            LOOK | "l" if is_lone => Command::Look,
            _ if is_lone && Direction::named(verb).is_some() => {
                Command::Do(Deed::Go(Direction::named(verb)?))
            }
            "go" => self.go(rest),
            _ if is_own || SHAPE_VERBS.contains(&verb) => self.act(verb, rest),
            _ if world.lone_verbs.contains(verb) && is_lone => Command::Do(Deed::Lone(verb.into())),
            _ if world.lone_verbs.contains(verb) => self.act(verb, rest),
            "l" | "x" | "examine" => self.act(LOOK, rest),
            "get" => self.act(TAKE, rest),
            "pick" if rest.first().is_some_and(|word| is_one_of(word, &["up"])) => {
                self.act(TAKE, &rest[1..])
            }
            _ => return None,
        })
    }

    fn has_lone_rule(&self, verb: &str) -> bool {
        let mut rules = self.world.pages[self.state.page()].rules.iter().chain(&self.world.rules);
        verb != ENTER
            && rules.any(|it| it.verb == verb && self.state.all_hold(self.world, &it.conditions))
    }

    fn go(&self, words: &[&str]) -> Command {
        let mut words = without_fillers(words);
        words.retain(|word| !is_one_of(word, &["to", "through"]));
        if let Some(way) = Direction::named(&words.join(" ")) {
            return Command::Do(Deed::Go(way));
        }
        let is_door = |shape: ShapeId| self.world.shapes[shape].door.is_some();
        let text = "Which way: north, south, east or west?";
        match self.named(&words)[..] {
            [shape] if is_door(shape) => Command::Do(Deed::on(ENTER, shape)),
            _ if words.is_empty() => Command::Refuse(Reply::new(Code::Which, text)),
            _ => Command::Refuse(Reply::new(Code::Cannot, format!("You cannot go there. {text}"))),
        }
    }

    fn answer(&self, Question { verb, first }: Question, words: &[&str]) -> Command {
        let Some(first) = first else { return self.act(&verb, words) };
        let words = match words {
            [joint, rest @ ..] if is_one_of(joint, &JOINTS) && !rest.is_empty() => rest,
            _ => words,
        };
        match self.one(Question { verb: verb.clone(), first: Some(first) }, words) {
            Ok(second) => Command::Do(Deed::Act(verb, first, Some(second))),
            Err(command) => command,
        }
    }

    fn act(&self, verb: &str, words: &[&str]) -> Command {
        self.shapes(verb, words).map_or_else(|command| command, Command::Do)
    }

    /// Finds one shape in the words, or two.
    fn shapes(&self, verb: &str, words: &[&str]) -> Result<Deed, Command> {
        let question = |first| Question { verb: verb.into(), first };
        let is_named = |words: &[&str]| !self.named(words).is_empty();
        let is_joint = |&at: &usize| is_one_of(words[at], &JOINTS);
        let around = |at: usize| (&words[..at], &words[at + 1..]);
        let joined = || (0..words.len()).filter(is_joint).map(around);
        let unjoined = (1..words.len()).map(|at| words.split_at(at));
        // A name may hold a joint itself, so every reading is tried before any is blamed.
        let (first, second) = if is_named(words) {
            (words, None)
        } else if let Some((first, second)) =
            joined().chain(unjoined).find(|(first, second)| is_named(first) && is_named(second))
        {
            (first, Some(second))
        } else if self.world.gists.contains(&gist(&words.join(" "))) {
            (words, None)
        } else {
            match joined().find(|(first, _)| is_named(first)).or_else(|| joined().next()) {
                Some(([], only)) => (only, None),
                Some((first, second)) => (first, Some(second)),
                None => (words, None),
            }
        };
        let first = self.one(question(None), first)?;
        let second = second.map(|words| self.one(question(Some(first)), words)).transpose()?;
        Ok(Deed::Act(verb.into(), first, second))
    }

    /// The one shape that the words name, or else what to say.
    fn one(&self, question: Question, words: &[&str]) -> Result<ShapeId, Command> {
        let name = |shape: ShapeId| self.world.shapes[shape].name.as_str();
        let phrase = without_fillers(words).join(" ");
        let text = match (&self.named(words)[..], question.first) {
            (&[shape], _) => return Ok(shape),
            ([], _) if !phrase.is_empty() => {
                let text = format!("You see no {phrase} here. Type look to see what is about.");
                return Err(Command::Refuse(Reply::new(Code::NotFound, text)));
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

    /// The shapes at hand that the words name: wholly, or else by their first or last words.
    fn named(&self, words: &[&str]) -> Vec<ShapeId> {
        let (phrase, shapes) = (words.join(" "), &self.world.shapes);
        let wanted = gist(&phrase);
        if self.world.gists.contains(&wanted) {
            let mut found: Vec<_> =
                self.state.at_hand().filter(|&id| shapes[id].gist == wanted).collect();
            let exact = found.iter().find(|&&id| fold(&shapes[id].name) == fold(&phrase));
            if let Some(&exact) = exact {
                found = vec![exact];
            }
            return found;
        }
        let (start, end) = (format!("{wanted} "), format!(" {wanted}"));
        let is_part = |gist: &str| gist.starts_with(&start) || gist.ends_with(&end);
        self.state.at_hand().filter(|&id| is_part(&shapes[id].gist)).collect()
    }
}
