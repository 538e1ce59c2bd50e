//! Applies a player's action to the state. Play and the searches share this code.

use labcade_shared::Name;

use super::{
    state::{Change, State, Status},
    world::{
        CLICK, DROP, Direction, ENTER, Effect, LOOK, NameId, PageId, Place, Rule, ShapeId, TAKE,
        World,
    },
};

/// How deep rules may set each other off.
pub const MAX_DEPTH: usize = 64;

/// The most lines of rules that run in one turn. Without this, rules that each set off two more
/// would run almost for ever and never pass [`MAX_DEPTH`].
pub const MAX_TURN_LINES: usize = 20_000;

/// Something that a player does in the world.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PlayerAction {
    Go(Direction),
    /// A verb with no shape, for the rules of the page and the world.
    Bare(Name),
    /// A verb, a shape at hand, and perhaps a second one.
    Act(Name, ShapeId, Option<ShapeId>),
}

impl PlayerAction {
    pub fn on(verb: &str, shape: ShapeId) -> Self {
        Self::Act(verb.into(), shape, None)
    }

    /// Returns the typed command that performs the action.
    pub fn command(&self, world: &World) -> String {
        let name = |shape: &ShapeId| &world.shapes[*shape].name;
        match self {
            Self::Go(direction) => direction.name().into(),
            Self::Bare(verb) => verb.to_string(),
            Self::Act(verb, shape, None) => format!("{verb} {}", name(shape)),
            Self::Act(verb, shape, Some(other)) => {
                format!("{verb} {} on {}", name(shape), name(other))
            }
        }
    }
}

/// Something that happened in a turn, which the players are told of.
#[derive(Clone, Copy, Debug)]
pub enum TurnEvent<'w> {
    Said(&'w str),
    Sound(&'w Name),
    Arrived,
    Looked(ShapeId),
    Took(ShapeId),
    Dropped(ShapeId),
}

/// Why an action was not performed, or not finished.
#[derive(Clone, Copy, Debug)]
pub enum Refusal<'w> {
    NoExit(Direction),
    Fixed(ShapeId),
    AlreadyHeld(ShapeId),
    NotHeld(ShapeId),
    NoRule,
    /// Rules set each other off past a limit, and were stopped at this one.
    RuleLoop(&'w Rule),
}

/// Performs one action, and collects what happens.
pub struct Turn<'w, 's> {
    world: &'w World,
    state: &'s mut State,
    pub events: Vec<TurnEvent<'w>>,
    /// How many lines of rules have been looked at.
    pub lines: usize,
}

type TurnResult<'w> = Result<(), Refusal<'w>>;

impl<'w, 's> Turn<'w, 's> {
    pub fn new(world: &'w World, state: &'s mut State) -> Self {
        Self { world, state, events: Vec::new(), lines: 0 }
    }

    /// Arrives on the first page.
    pub fn begin(&mut self) -> TurnResult<'w> {
        self.arrive(self.world.start, 0)
    }

    pub fn perform(&mut self, action: &PlayerAction) -> TurnResult<'w> {
        let (world, page) = (self.world, self.state.page());
        match action {
            PlayerAction::Go(direction) => {
                if let Some(rule) = self.bare_rule(direction.name()) {
                    return self.run(rule, 0);
                }
                let to =
                    self.state.exit(world, page, *direction).ok_or(Refusal::NoExit(*direction))?;
                self.arrive(to, 0)
            }
            PlayerAction::Bare(verb) => {
                let rule = self.bare_rule(verb).ok_or(Refusal::NoRule)?;
                self.run(rule, 0)
            }
            PlayerAction::Act(verb, shape, other) => self.act(verb, *shape, *other),
        }
    }

    fn act(&mut self, verb: &str, id: ShapeId, other: Option<ShapeId>) -> TurnResult<'w> {
        let (world, shape) = (self.world, &self.world.shapes[id]);
        let object = other.map(|other| world.shapes[other].name_id);
        let exact = object.and_then(|_| self.first_rule(&shape.rules, verb, object));
        if let Some(rule) = exact.or_else(|| self.first_rule(&shape.rules, verb, None)) {
            return self.run(rule, 0);
        }
        let held = self.state.status(id).place == Place::Held;
        match (verb, shape.door) {
            (CLICK | ENTER, Some((_, to))) => return self.arrive(to, 0),
            (CLICK, None) if !shape.takeable => return self.act(LOOK, id, None),
            (CLICK, None) => return self.act(if held { DROP } else { TAKE }, id, None),
            (LOOK, _) => self.events.push(TurnEvent::Looked(id)),
            (TAKE, _) if held => return Err(Refusal::AlreadyHeld(id)),
            (DROP, _) if !held => return Err(Refusal::NotHeld(id)),
            (TAKE | DROP, _) if !shape.takeable => return Err(Refusal::Fixed(id)),
            (TAKE, _) => {
                self.state.put(world, id, Place::Held);
                self.events.push(TurnEvent::Took(id));
            }
            (DROP, _) => {
                self.state.put(world, id, Place::Page(self.state.page()));
                self.events.push(TurnEvent::Dropped(id));
            }
            _ => return Err(Refusal::NoRule),
        }
        Ok(())
    }

    /// Finds the page's rule for a verb with no shape, or else the world's.
    fn bare_rule(&mut self, verb: &str) -> Option<&'w Rule> {
        let own = self.first_rule(&self.world.pages[self.state.page()].rules, verb, None);
        own.or_else(|| self.first_rule(&self.world.rules, verb, None))
    }

    fn first_rule(
        &mut self,
        rules: &'w [Rule],
        verb: &str,
        object: Option<NameId>,
    ) -> Option<&'w Rule> {
        rules.iter().find(|rule| {
            let fits = rule.verb == verb && rule.object == object;
            self.lines += 1 + if fits { rule.conditions.len() } else { 0 };
            fits && self.state.all_hold(self.world, &rule.conditions)
        })
    }

    fn arrive(&mut self, page: PageId, depth: usize) -> TurnResult<'w> {
        self.state.change(Change::Page(page));
        self.state.change(Change::Visited(page, true));
        self.events.push(TurnEvent::Arrived);
        self.bare_rule(ENTER).map_or(Ok(()), |rule| self.run(rule, depth))
    }

    fn run(&mut self, rule: &'w Rule, depth: usize) -> TurnResult<'w> {
        if depth >= MAX_DEPTH || (depth > 0 && self.lines > MAX_TURN_LINES) {
            return Err(Refusal::RuleLoop(rule));
        }
        self.lines += rule.effects.len();
        for effect in &rule.effects {
            match *effect {
                Effect::Say(ref text) => self.events.push(TurnEvent::Said(text)),
                Effect::Sound(ref name) => self.events.push(TurnEvent::Sound(name)),
                Effect::Show(name) => self.edit(name, |status| status.hidden = false),
                Effect::Hide(name) => self.edit(name, |status| status.hidden = true),
                Effect::State(name, state) => self.edit(name, |status| status.state = state),
                Effect::Move(name, place) => {
                    if let Some(shape) = self.state.resolve(self.world, name) {
                        self.state.put(self.world, shape, place);
                    }
                }
                // Reaching the end page wins, and no rule takes that back.
                Effect::Goto(_) if self.state.page() == self.world.end => {}
                Effect::Goto(page) => self.arrive(page, depth + 1)?,
            }
        }
        Ok(())
    }

    fn edit(&mut self, name: NameId, edit: impl FnOnce(&mut Status)) {
        if let Some(shape) = self.state.resolve(self.world, name) {
            self.state.edit(shape, edit);
        }
    }
}

/// Tells an author or a player why rules were stopped.
pub fn rule_loop_message(rule: &Rule) -> String {
    format!(
        "rules keep setting each other off, and were stopped at the limit (a depth of \
         {MAX_DEPTH}, or {MAX_TURN_LINES} lines in a turn); the loop runs through {} line {}",
        rule.origin.file, rule.origin.line
    )
}
