//! Understands ordinary typing: several commands on a line, lists, `all`, and phrases such as `pick
//! it up`. A line is read this way only if it fails as a plain command, so a world's own verbs and
//! names always come first.

use super::{
    command::{Command, PREPOSITIONS, Parser, Question},
    reply::{Code, Reply},
};
use crate::adventure::{
    rules::PlayerAction,
    state::State,
    words::{is_one_of, lookup_key, normalize_name, plain_words, typed_words, without_fillers},
    world::{DROP, Direction, LOOK, Place, ShapeId, TAKE, USE, World},
};

const SEPARATORS: [&str; 4] = [",", "and", "&", "."];
const COURTESIES: [&str; 2] = ["please", "now"];
/// The most names in a list, and the most parts of a name that itself holds `and` or a comma.
const MAX_ITEMS: usize = 16;
const MAX_NAME_PARTS: usize = 3;
/// The most words of a name in a list that has nothing between its names.
const MAX_NAME_WORDS: usize = 6;
/// The verbs that need no second shape, so that several names after one are a list.
const LIST_VERBS: [&str; 3] = [TAKE, DROP, LOOK];
/// What may come before a command. A phrase comes before any that it starts with.
const LEAD_INS: [&str; 12] = [
    "i want to",
    "i would like to",
    "i'd like to",
    "i need to",
    "i will",
    "i'll",
    "i",
    "can i",
    "let me",
    "let's",
    "lets",
    "try to",
];
/// The words for `go` that also mean something else, as in `move the bench`.
const LOOSE_GO: [&str; 3] = ["head", "move", "run"];

/// Other words for the built-in commands.
const SYNONYMS: [(&str, &[&str]); 6] = [
    (TAKE, &["get", "grab", "pick", "pickup"]),
    (DROP, &["put", "leave"]),
    (LOOK, &["l", "x", "examine", "inspect", "read"]),
    ("go", &["walk"]),
    ("go", &LOOSE_GO),
    ("inventory", &["inv"]),
];

/// Parses a line. `recent` holds the shapes that `it` and `them` stand for.
pub fn parse(
    world: &World,
    state: &State,
    recent: &[ShapeId],
    line: &str,
    asked: Option<Question>,
) -> Command {
    let parser = Parser { world, state, recent, is_lenient: false };
    let plain = parser.parse(line, asked.clone());
    let typed = typed_words(line);
    let has_comma = typed.iter().any(|word| word.contains([',', ';']));
    let has_preposition = typed.iter().any(|word| is_one_of(word, &PREPOSITIONS));
    let has_failed = match &plain {
        Command::Reply(reply) => reply.code != Code::Ok,
        // A plain command takes `lamp, rope` or `lamp rope` for one shape used on another.
        Command::Do(PlayerAction::Act(verb, _, Some(_)))
        | Command::Ask(Question { verb, first: Some(_) }, _) => {
            (has_comma || LIST_VERBS.contains(&verb.as_str())) && !has_preposition
        }
        Command::Ask(..) => has_comma && !has_preposition,
        _ => false,
    };
    if !has_failed {
        return plain;
    }
    let reader = Reader(Parser { is_lenient: true, ..parser });
    let spaced = line.replace(',', " , ").replace(['.', ';', '!'], " . ");
    let words = typed_words(&spaced);
    match reader.split_off_command(&words) {
        Some((first, rest)) => {
            let first = parse(world, state, recent, &first.join(" "), asked);
            Command::Then(Box::new(first), rest.join(" "))
        }
        None => match reader.without_lead_in(trimmed(&words)) {
            Some(rest) => parse(world, state, recent, &rest.join(" "), asked),
            None => reader.command(trimmed(&words), asked).unwrap_or(plain),
        },
    }
}

/// Recognises a command that is a fixed phrase.
fn fixed_phrase(words: &[&str]) -> Option<Command> {
    Some(match lookup_key(&words.join(" ")).as_str() {
        "exits" | "list exits" | "where can i go" => Command::Exits,
        "where am i" | "where are we" => Command::Look,
        "again" | "g" => Command::Again,
        "back" | "go back" | "walk back" | "head back" => Command::Back,
        _ => return None,
    })
}

/// Removes the separators and courtesies at either end.
fn trimmed<'a>(words: &'a [&'a str]) -> &'a [&'a str] {
    let counts = |word: &&str| !is_one_of(word, &SEPARATORS) && !is_one_of(word, &COURTESIES);
    let ends = words.iter().position(counts).zip(words.iter().rposition(counts));
    ends.map_or(&[], |(first, last)| &words[first..=last])
}

/// Removes one of the particles from either end, as in `up the lamp` and `the lamp up`.
fn without_particle<'a>(words: &'a [&'a str], particles: &[&str]) -> Option<&'a [&'a str]> {
    match words {
        [word, rest @ ..] if is_one_of(word, particles) => Some(rest),
        [rest @ .., word] if is_one_of(word, particles) => Some(rest),
        _ => None,
    }
}

/// Splits words around the first that is in a list.
fn split_at_word<'a>(words: &'a [&'a str], list: &[&str]) -> (&'a [&'a str], &'a [&'a str]) {
    let at = words.iter().position(|word| is_one_of(word, list));
    at.map_or((words, &[]), |at| (&words[..at], &words[at + 1..]))
}

struct Reader<'a>(Parser<'a>);

impl Reader<'_> {
    fn is_own_verb(&self, word: &str) -> bool {
        let (key, world) = (lookup_key(word), self.0.world);
        world.shape_verbs.contains(key.as_str()) || world.bare_verbs.contains(key.as_str())
    }

    /// Returns the command that follows a phrase such as `I want to`.
    fn without_lead_in<'w>(&self, words: &'w [&'w str]) -> Option<&'w [&'w str]> {
        words.first().filter(|first| !self.is_own_verb(first))?;
        LEAD_INS.iter().find_map(|lead_in| {
            let (start, rest) = words.split_at_checked(lead_in.split(' ').count())?;
            (!rest.is_empty() && normalize_name(&start.join(" ")) == *lead_in).then_some(rest)
        })
    }

    /// Returns the verb that a word stands for, if it is one.
    fn verb(&self, word: &str) -> Option<String> {
        let (key, world) = (lookup_key(word), self.0.world);
        let mut own = world.shape_verbs.iter().chain(&world.bare_verbs);
        if self.is_own_verb(word) {
            return Some(key);
        }
        let synonym = SYNONYMS.iter().find(|(_, others)| others.contains(&key.as_str()));
        let plain = plain_words(word);
        (synonym.map(|(verb, _)| verb.to_string()))
            .or_else(|| self.0.is_built_in(&key).then_some(key))
            .or_else(|| own.find(|verb| plain_words(verb) == plain).map(ToString::to_string))
    }

    /// Splits a line before its second command, if it has one.
    fn split_off_command<'w>(
        &self,
        words: &'w [&'w str],
    ) -> Option<(&'w [&'w str], &'w [&'w str])> {
        (1..words.len()).find_map(|at| {
            let is_then = is_one_of(words[at], &["then"]);
            if !is_then && !is_one_of(words[at], &SEPARATORS) {
                return None;
            }
            let (first, rest) = (trimmed(&words[..at]), trimmed(&words[at + 1..]));
            let next = split_at_word(rest, &SEPARATORS).0;
            let is_command = (self.verb(rest.first()?).is_some() || fixed_phrase(next).is_some())
                && (is_then || self.0.shapes_named(next).is_empty());
            (is_command && !first.is_empty()).then_some((first, rest))
        })
    }

    /// Reads one command. Returns `None` if it has no verb, and answers no question.
    fn command(&self, words: &[&str], asked: Option<Question>) -> Option<Command> {
        let (first, rest) = words.split_first()?;
        let is_answer = asked.is_some() && !self.0.shapes_named(words).is_empty();
        if let Some(command) = fixed_phrase(words).filter(|_| !is_answer) {
            return Some(command);
        }
        let Some(verb) = self.verb(first).filter(|_| !is_answer) else {
            return Some(match asked? {
                Question { verb, first: None } => self.act_on_each(&verb, words),
                asked => self.0.parse(&words.join(" "), Some(asked)),
            });
        };
        let (verb, rest) = self.resolve_phrase(first, &verb, rest);
        let is_door = |&shape: &ShapeId| self.0.world.shapes[shape].door.is_some();
        let shapes = self.0.shapes_named(rest);
        if verb == "go" && is_one_of(first, &LOOSE_GO) && !shapes.iter().all(is_door) {
            return None;
        }
        let takes_shapes = self.0.takes_shapes(verb) && !rest.is_empty();
        Some(match takes_shapes {
            true => self.act_on_each(verb, rest),
            false => self.0.parse(&format!("{verb} {}", rest.join(" ")), None),
        })
    }

    /// Turns a phrase such as `put the lamp down` into a plain verb and the words for its shapes.
    fn resolve_phrase<'w>(
        &self,
        typed: &str,
        verb: &'w str,
        rest: &'w [&'w str],
    ) -> (&'w str, &'w [&'w str]) {
        let is_put = is_one_of(typed, &["put"]);
        let picked_up = without_particle(rest, &["up"]);
        let put_down = without_particle(rest, &["down"]).filter(|_| is_put || verb == DROP);
        match (verb, picked_up, put_down) {
            (_, _, Some(rest)) => (DROP, rest),
            _ if is_one_of(typed, &LOOSE_GO) && self.is_direction(rest) => ("go", rest),
            (DROP, ..) if is_one_of(typed, &["leave"]) => {
                let rest = without_particle(rest, &["here", "behind"]).unwrap_or(rest);
                if rest.is_empty() || self.is_page(rest) { ("go", &[]) } else { (DROP, rest) }
            }
            (TAKE, ..) | ("pick", Some(_), _) => {
                (TAKE, split_at_word(picked_up.unwrap_or(rest), &["from", "off", "out"]).0)
            }
            (DROP, ..) if is_put && !split_at_word(rest, &PREPOSITIONS).1.is_empty() => (USE, rest),
            (LOOK, ..) => {
                let particles = ["around", "round", "about", "here", "inside", "under", "behind"];
                let rest = without_particle(rest, &particles).unwrap_or(rest);
                (LOOK, if self.is_page(rest) { &[] } else { rest })
            }
            _ => (verb, rest),
        }
    }

    fn is_page(&self, words: &[&str]) -> bool {
        matches!(without_fillers(words)[..], [it] if is_one_of(it, &["room"]))
            && self.0.shapes_named(words).is_empty()
    }

    fn is_direction(&self, words: &[&str]) -> bool {
        Direction::named(&lookup_key(&words.join(" "))).is_some()
            && self.0.shapes_named(words).is_empty()
    }

    /// Splits words such as `lamp rope key` into names. Returns `None` if they are anything else, or
    /// if the first shape has a rule that gives this verb a second one.
    fn adjacent_names<'w>(&self, verb: &str, all: &'w [&'w str]) -> Option<Vec<&'w [&'w str]>> {
        let is_named = |words: &[&str]| !self.0.shapes_named(words).is_empty();
        let is_one_name = self.0.world.lookup_keys.contains(&lookup_key(&all.join(" ")));
        if !LIST_VERBS.contains(&verb) || is_one_name || is_named(all) {
            return None;
        }
        let (mut names, mut words) = (Vec::new(), all);
        while !words.is_empty() && names.len() < MAX_ITEMS {
            let end =
                (1..=words.len().min(MAX_NAME_WORDS)).rfind(|&end| is_named(&words[..end]))?;
            names.push(&words[..end]);
            words = &words[end..];
        }
        let first = self.0.shapes_named(names.first()?);
        let mut rules = first.iter().flat_map(|&shape| &self.0.world.shapes[shape].rules);
        let has_rule = rules.any(|rule| rule.verb == verb && rule.object.is_some());
        (words.is_empty() && !has_rule).then_some(names)
    }

    /// Gives a verb to each shape of a list such as `lamp and rope` or `all but the lamp`.
    fn act_on_each(&self, verb: &str, words: &[&str]) -> Command {
        let (wanted, unwanted) = split_at_word(words, &["but", "except"]);
        let unwanted = without_particle(unwanted, &["for"]).unwrap_or(unwanted);
        let (Some(wanted), Some(unwanted)) = (self.items(wanted), self.items(unwanted)) else {
            let text = format!("Name at most {MAX_ITEMS} things at a time.");
            return Command::Reply(Reply::new(Code::Cannot, text));
        };
        let [wanted, unwanted] = [wanted, unwanted].map(|items| {
            let names = |item| self.adjacent_names(verb, item).unwrap_or_else(|| vec![item]);
            items.into_iter().flat_map(names).collect::<Vec<_>>()
        });
        let mut left_out = Vec::new();
        for item in unwanted {
            match self.0.shapes_named(item) {
                none if none.is_empty() => return self.0.act(LOOK, item),
                shapes => left_out.extend(shapes),
            }
        }
        let mut commands = Vec::new();
        for item in &wanted {
            match self.group(verb, item) {
                None => commands.push(self.0.act(verb, item)),
                Some(_) if !LIST_VERBS.contains(&verb) => {
                    let text = format!("You can {verb} only one thing at a time.");
                    return Command::Reply(Reply::new(Code::Cannot, text));
                }
                Some(shapes) => {
                    let shapes = shapes.into_iter().filter(|shape| !left_out.contains(shape));
                    commands.extend(shapes.map(|shape| Command::Do(PlayerAction::on(verb, shape))));
                }
            }
        }
        // In `give the hat and the coat to the baker`, both go to the baker.
        if let Some(&Command::Do(PlayerAction::Act(_, _, Some(target)))) = commands.last() {
            for command in &mut commands {
                if let Command::Do(PlayerAction::Act(_, _, second)) = command {
                    second.get_or_insert(target);
                }
            }
        }
        match commands.len() {
            0 if wanted.is_empty() => self.0.act(verb, &[]),
            0 => Command::Reply(Reply::new(Code::Cannot, format!("There is nothing to {verb}."))),
            1 => commands.remove(0),
            _ => Command::Each(commands),
        }
    }

    /// Splits a list into names, but keeps `salt and pepper` whole if a shape is called that.
    /// Returns `None` if the list is too long.
    fn items<'w>(&self, mut words: &'w [&'w str]) -> Option<Vec<&'w [&'w str]>> {
        let mut items = Vec::new();
        while !words.is_empty() {
            let ends = (0..words.len()).filter(|&at| is_one_of(words[at], &SEPARATORS));
            let ends: Vec<_> = ends.chain([words.len()]).take(MAX_NAME_PARTS).collect();
            let is_name = |end: &&usize| !self.0.shapes_named(&words[..**end]).is_empty();
            let end = *ends[1..].iter().rfind(is_name).unwrap_or(&ends[0]);
            items.extend(Some(trimmed(&words[..end])).filter(|item| !item.is_empty()));
            if items.len() > MAX_ITEMS {
                return None;
            }
            words = words.get(end + 1..).unwrap_or_default();
        }
        Some(items)
    }

    /// Lists the shapes that `all`, `both keys` or `them` stands for. Other words give `None`.
    fn group(&self, verb: &str, words: &[&str]) -> Option<Vec<ShapeId>> {
        let Parser { world, state, recent, .. } = self.0;
        let mut words = without_fillers(words);
        words.retain(|word| !is_one_of(word, &["of"]));
        let is_them = |word: &str| is_one_of(word, &["them", "these", "those"]);
        let is_all = |word: &str| is_one_of(word, &["all", "everything", "both"]);
        let is_pronoun = |word: &str| is_them(word) || is_one_of(word, &["it"]);
        let (all, rest) = match &words[..] {
            [pronoun, all] if is_pronoun(pronoun) => (all, &words[..1]),
            words => words.split_first()?,
        };
        let means_recent = words.iter().any(|word| is_them(word))
            && words.iter().all(|word| is_them(word) || is_all(word));
        let shapes: Vec<_> = match rest {
            _ if means_recent && recent.len() > 1 => {
                recent.iter().copied().filter(|&shape| state.is_at_hand(shape)).collect()
            }
            _ if !is_all(all) => return None,
            [] => state.at_hand().collect(),
            [word] if is_pronoun(word) || is_one_of(word, &["things", "items", "here"]) => {
                state.at_hand().collect()
            }
            _ => Some(self.0.shapes_named(rest)).filter(|shapes| !shapes.is_empty())?,
        };
        let suits = |&shape: &ShapeId| {
            let is_held = state.status(shape).place == Place::Held;
            match verb {
                TAKE => world.shapes[shape].takeable && !is_held,
                DROP => is_held,
                _ => true,
            }
        };
        Some(shapes.into_iter().filter(suits).collect())
    }
}
