//! What a deed does to the state. Play and the searches share this.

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

/// The most lines of rules in one turn. Rules that each set off two more would otherwise run for
/// ages without passing the depth.
pub const MAX_TURN_LINES: usize = 20_000;

/// Something that a player does in the world.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    Go(Direction),
    /// A verb with no shape, for the rules of the page and the world.
    Lone(Name),
    /// A verb, a shape at hand, and perhaps a second one.
    Act(Name, ShapeId, Option<ShapeId>),
}

impl Deed {
    pub fn on(verb: &str, shape: ShapeId) -> Self {
        Self::Act(verb.into(), shape, None)
    }

    /// The command that does it.
    pub fn command(&self, world: &World) -> String {
        let name = |shape: &ShapeId| &world.shapes[*shape].name;
        match self {
            Self::Go(way) => way.name().into(),
            Self::Lone(verb) => verb.to_string(),
            Self::Act(verb, shape, None) => format!("{verb} {}", name(shape)),
            Self::Act(verb, shape, Some(other)) => {
                format!("{verb} {} on {}", name(shape), name(other))
            }
        }
    }
}

/// Something to tell the players of a turn.
#[derive(Clone, Copy, Debug)]
pub enum Beat<'w> {
    Said(&'w str),
    Sound(&'w Name),
    Arrived,
    Looked(ShapeId),
    Took(ShapeId),
    Dropped(ShapeId),
}

/// Why a deed was not done, or not finished.
#[derive(Clone, Copy, Debug)]
pub enum Refusal<'w> {
    NoExit(Direction),
    Fixed(ShapeId),
    AlreadyHeld(ShapeId),
    NotHeld(ShapeId),
    NoRule,
    /// Rules set each other off past a limit, and were stopped at this one.
    Runaway(&'w Rule),
}

/// One deed being done.
pub struct Turn<'w, 's> {
    world: &'w World,
    state: &'s mut State,
    pub beats: Vec<Beat<'w>>,
    /// How many lines of rules have been looked at.
    pub lines: usize,
}

type Done<'w> = Result<(), Refusal<'w>>;

impl<'w, 's> Turn<'w, 's> {
    pub fn new(world: &'w World, state: &'s mut State) -> Self {
        Self { world, state, beats: Vec::new(), lines: 0 }
    }

    /// Arrives on the first page.
    pub fn begin(&mut self) -> Done<'w> {
        self.arrive(self.world.start, 0)
    }

    pub fn perform(&mut self, deed: &Deed) -> Done<'w> {
        let (world, page) = (self.world, self.state.page());
        match deed {
            Deed::Go(way) => {
                if let Some(rule) = self.lone_rule(way.name()) {
                    return self.run(rule, 0);
                }
                let to = self.state.exit(world, page, *way).ok_or(Refusal::NoExit(*way))?;
                self.arrive(to, 0)
            }
            Deed::Lone(verb) => {
                let rule = self.lone_rule(verb).ok_or(Refusal::NoRule)?;
                self.run(rule, 0)
            }
            Deed::Act(verb, shape, other) => self.act(verb, *shape, *other),
        }
    }

    fn act(&mut self, verb: &str, id: ShapeId, other: Option<ShapeId>) -> Done<'w> {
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
            (LOOK, _) => self.beats.push(Beat::Looked(id)),
            (TAKE, _) if held => return Err(Refusal::AlreadyHeld(id)),
            (DROP, _) if !held => return Err(Refusal::NotHeld(id)),
            (TAKE | DROP, _) if !shape.takeable => return Err(Refusal::Fixed(id)),
            (TAKE, _) => {
                self.state.put(world, id, Place::Held);
                self.beats.push(Beat::Took(id));
            }
            (DROP, _) => {
                self.state.put(world, id, Place::Page(self.state.page()));
                self.beats.push(Beat::Dropped(id));
            }
            _ => return Err(Refusal::NoRule),
        }
        Ok(())
    }

    /// The page's rule for a verb, or else the world's.
    fn lone_rule(&mut self, verb: &str) -> Option<&'w Rule> {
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

    fn arrive(&mut self, page: PageId, depth: usize) -> Done<'w> {
        self.state.change(Change::Page(page));
        self.state.change(Change::Visited(page, true));
        self.beats.push(Beat::Arrived);
        self.lone_rule(ENTER).map_or(Ok(()), |rule| self.run(rule, depth))
    }

    fn run(&mut self, rule: &'w Rule, depth: usize) -> Done<'w> {
        if depth >= MAX_DEPTH || (depth > 0 && self.lines > MAX_TURN_LINES) {
            return Err(Refusal::Runaway(rule));
        }
        self.lines += rule.effects.len();
        for effect in &rule.effects {
            match *effect {
                Effect::Say(ref text) => self.beats.push(Beat::Said(text)),
                Effect::Sound(ref name) => self.beats.push(Beat::Sound(name)),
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
pub fn runaway_message(rule: &Rule) -> String {
    format!(
        "rules keep setting each other off, and were stopped at the limit (a depth of \
         {MAX_DEPTH}, or {MAX_TURN_LINES} lines in a turn); the loop runs through {} line {}",
        rule.origin.file, rule.origin.line
    )
}
