//! Plays a match. All its players share one state, and each has their own pointer and saves.

mod command;
mod everyday;
mod hints;
mod pointer;
mod reply;
mod save;
mod save_slots;
mod view;

use std::{collections::VecDeque, sync::Arc};

use labcade_shared::{
    Seat, Tick,
    scene::{Banner, Camera, Event, Log, Phase, Scene},
};

pub use self::view::View;
use self::{
    command::{Command, Question},
    hints::Hints,
    pointer::{Gesture, PressTarget},
    reply::{Code, Narrator, Reply},
    save_slots::SaveSlots,
};
use super::{
    layout::PAGE,
    rules::{MAX_TURN_LINES, PlayerAction, Turn},
    state::{State, UndoEntry},
    words::listed,
    world::{Direction, PageId, Place, Point, ShapeId, World},
};
use crate::{
    game::Match,
    play::{Action, Input, Save},
};

/// The most characters of a typed line that are read. The wire has the same limit.
const MAX_LINE: usize = 256;
/// The most commands on one line, and the most shapes that one command acts on.
const MAX_COMMANDS: usize = 8;
const MAX_SHAPES: usize = 64;
/// The most changes kept for `undo`. That is thousands of ordinary turns, in about two megabytes.
const MAX_UNDO_CHANGES: usize = 20_000;
const POINTS_PER_PAGE: i64 = 10;
const POINTS_FOR_WINNING: i64 = 100;

#[derive(Default)]
struct Player {
    asked: Option<Question>,
    /// The shapes that `it` and `them` stand for.
    recent: Vec<ShapeId>,
    /// The line whose first command `again` repeats.
    last_line: Option<String>,
    pressed: Option<PressTarget>,
    saves: SaveSlots,
}

pub struct AdventureMatch {
    world: Arc<World>,
    state: State,
    players: Vec<Player>,
    /// The changes of each turn that made any, oldest first.
    history: VecDeque<Vec<UndoEntry>>,
    changes_kept: usize,
    /// The pages that the last move led from and to.
    last_move: Option<(PageId, PageId)>,
    /// How many lines of rules the current input has run.
    rule_lines: usize,
    new_saves: Vec<(Seat, Save)>,
    log: Log,
    view: View,
    /// There are none in a contest.
    hints: Option<Hints>,
    out_of_time: bool,
}

impl AdventureMatch {
    pub fn new(world: Arc<World>, seats: Seat, has_hints: bool) -> Self {
        let mut state = State::new(&world);
        let mut opening = Reply::new(Code::Ok, format!("** {} **", world.title));
        opening.lines.extend(state.shown(&world, &world.premise));
        let mut turn = Turn::new(&world, &mut state);
        let (refusal, events) = (turn.begin().err(), turn.events);
        let arrival = Narrator { world: &world, state: &state }.turn(None, &events, refusal);
        state.take_undo_log();
        let mut log = Log::default();
        [opening, arrival].iter().for_each(|it| it.text().lines().for_each(|line| log.push(line)));
        Self {
            view: View::new(&world, &state),
            world,
            state,
            players: (0..seats).map(|_| Player::default()).collect(),
            history: VecDeque::new(),
            changes_kept: 0,
            last_move: None,
            rule_lines: 0,
            new_saves: Vec::new(),
            log,
            hints: has_hints.then(Hints::default),
            out_of_time: false,
        }
    }

    fn is_won(&self) -> bool {
        self.state.page() == self.world.end
    }

    fn narrator(&self) -> Narrator<'_> {
        Narrator { world: &self.world, state: &self.state }
    }

    /// Handles one input. If it needs a reply, returns the command to echo and the reply.
    fn handle(&mut self, Input { seat, action }: &Input) -> Option<(String, Reply)> {
        let player = self.players.get_mut(usize::from(*seat))?;
        self.rule_lines = 0;
        match *action {
            Action::Key { .. } => {}
            Action::Saves { ref saves } => player.saves = SaveSlots::new(saves),
            Action::Pointer { x, y, down: true } => {
                player.pressed = PressTarget::at(&self.view, (x, y));
            }
            Action::Pointer { x, y, down: false } => return self.release(*seat, (x, y)),
            Action::Command { ref text } => {
                let line =
                    text.chars().take(MAX_LINE).map(|c| if c.is_control() { ' ' } else { c });
                let line = line.collect::<String>().trim().to_owned();
                let reply = self.obey(*seat, line.clone());
                return Some((line, reply));
            }
        }
        None
    }

    /// Carries out a typed line's commands in turn, until one fails.
    fn obey(&mut self, seat: Seat, mut line: String) -> Reply {
        let mut replies = Vec::new();
        loop {
            let (command, rest) = self.next_command(seat, line);
            let reply = self.execute(seat, command).unwrap_or_else(|refusal| refusal);
            let rest = rest.filter(|_| reply.code == Code::Ok && !self.is_won());
            replies.push(reply);
            let Some(rest) = rest else { break };
            if replies.len() == MAX_COMMANDS || self.rule_lines > MAX_TURN_LINES {
                replies.push(too_much());
                break;
            }
            self.end_turn();
            line = rest;
        }
        replies.into_iter().reduce(Reply::followed_by).unwrap_or_else(too_much)
    }

    /// Parses a line's first command, and returns it with the rest of the line.
    fn next_command(&mut self, seat: Seat, line: String) -> (Command, Option<String>) {
        let Player { asked, recent, last_line, .. } = &mut self.players[usize::from(seat)];
        let (world, state) = (&*self.world, &self.state);
        let parse = |line: &str, asked| match everyday::parse(world, state, recent, line, asked) {
            Command::Then(first, rest) => (*first, Some(rest)),
            command => (command, None),
        };
        let was_asked = asked.is_some();
        let (command, rest) = parse(&line, asked.take());
        *last_line = Some(match &command {
            Command::Again => {
                return (last_line.as_ref().map_or(command, |last| parse(last, None).0), rest);
            }
            // An answer makes no sense without its question.
            Command::Do(action) if was_asked => action.command(world),
            _ => line,
        });
        (command, rest)
    }

    /// Takes the open exit that leads to where the last move began.
    fn go_back(&mut self, seat: Seat) -> Reply {
        let page = self.state.page();
        let Some((from, _)) = self.last_move.filter(|&(_, to)| to == page) else {
            return Reply::new(Code::Cannot, "Which way is back: north, south, east or west?");
        };
        let leads_back = |way: &Direction| self.state.exit(&self.world, page, *way) == Some(from);
        match Direction::ALL.into_iter().find(leads_back) {
            Some(way) => self.perform(seat, &PlayerAction::Go(way)),
            None => Reply::new(Code::Cannot, "There is no way back from here."),
        }
    }

    /// Carries out a list's commands, except those whose shapes an earlier one has put out of reach.
    fn execute_each(&mut self, seat: Seat, commands: Vec<Command>) -> Reply {
        let (mut replies, mut shapes) = (Vec::new(), Vec::new());
        for command in commands {
            if self.is_won() {
                break;
            }
            if replies.len() == MAX_SHAPES || self.rule_lines > MAX_TURN_LINES {
                replies.push(too_much());
                break;
            }
            if let Command::Do(PlayerAction::Act(_, shape, other)) = command {
                if ![shape].into_iter().chain(other).all(|it| self.state.is_at_hand(it)) {
                    continue;
                }
                shapes.push(shape);
            }
            replies.push(self.execute(seat, command).unwrap_or_else(|refusal| refusal));
        }
        self.players[usize::from(seat)].recent = shapes;
        replies.into_iter().reduce(Reply::followed_by).unwrap_or_else(too_much)
    }

    fn release(&mut self, seat: Seat, at: Point) -> Option<(String, Reply)> {
        let player = &mut self.players[usize::from(seat)];
        let gesture = player.pressed.take()?.release(at, &self.world, &self.state, &self.view)?;
        player.asked = None;
        let (action, landing) = match gesture {
            Gesture::Do(action) => (Some(action), None),
            Gesture::Drop(action, shape, spot) => (Some(action), Some((shape, spot))),
            Gesture::Slide(shape, spot) => (None, Some((shape, spot))),
        };
        let reply = action.map(|action| (action.command(&self.world), self.perform(seat, &action)));
        // A rule may have sent the shape somewhere else.
        if let Some((shape, spot)) = landing
            && self.state.status(shape).place == Place::Page(self.state.page())
        {
            self.state.edit(shape, |status| status.spot = Some(spot));
        }
        reply
    }

    fn execute(&mut self, seat: Seat, command: Command) -> Result<Reply, Reply> {
        let player = &mut self.players[usize::from(seat)];
        Ok(match command {
            Command::Do(action) => self.perform(seat, &action),
            Command::Each(commands) => self.execute_each(seat, commands),
            Command::Then(first, _) => self.execute(seat, *first)?,
            Command::Look => Reply::ok(self.narrator().look()),
            Command::Inventory => self.narrator().inventory(),
            Command::Exits => self.narrator().exits(),
            Command::Back => self.go_back(seat),
            Command::Again => Reply::new(Code::Cannot, "There is nothing to do again."),
            Command::Help => self.narrator().help(),
            Command::Map => self.narrator().map(),
            Command::Hint => match &mut self.hints {
                Some(hints) => hints.give(&self.world, &self.state),
                None => Reply::new(Code::Cannot, "There are no hints in a contest."),
            },
            Command::Undo => self.undo(),
            Command::Reply(reply) => reply,
            Command::Ask(question, text) => {
                player.asked = Some(question);
                Reply::new(Code::Which, text)
            }
            Command::Save(name) => {
                let save = Save { name, data: save::write(&self.world, &self.state) };
                player.saves.put(save.clone())?;
                let reply = Reply::new(Code::Ok, format!("Saved as \"{}\".", save.name));
                self.new_saves.retain(|(owner, old)| (*owner, &old.name) != (seat, &save.name));
                self.new_saves.push((seat, save));
                reply
            }
            Command::Restore(name) => {
                let data = &player.saves.get(&name)?.data;
                let gone = save::restore(&self.world, &mut self.state, data).map_err(|cause| {
                    Reply::new(Code::Cannot, format!("Cannot restore \"{name}\": {cause}."))
                })?;
                let mut lines = vec![format!("Restored \"{name}\".")];
                if !gone.is_empty() {
                    let gone = listed(gone, "or");
                    lines.push(format!("The world has changed, and no longer has {gone}."));
                }
                Reply::ok([lines, self.narrator().look()].concat())
            }
        })
    }

    fn perform(&mut self, seat: Seat, action: &PlayerAction) -> Reply {
        if let PlayerAction::Act(_, shape, _) = action {
            self.players[usize::from(seat)].recent = vec![*shape];
        }
        let from = self.state.page();
        let mut turn = Turn::new(&self.world, &mut self.state);
        let (refusal, events) = (turn.perform(action).err(), turn.events);
        self.rule_lines += turn.lines;
        if self.state.page() != from {
            self.last_move = Some((from, self.state.page()));
        }
        self.narrator().turn(Some(action), &events, refusal)
    }

    fn undo(&mut self) -> Reply {
        let Some(entries) = self.history.pop_back() else {
            return Reply::new(Code::Cannot, "There is nothing to undo.");
        };
        let page = self.state.page();
        self.changes_kept -= entries.len();
        self.state.undo(&entries);
        self.view = View::new(&self.world, &self.state);
        let mut reply = Reply::new(Code::Ok, "Undone.");
        if self.state.page() != page {
            reply.lines.extend(self.narrator().look());
        }
        reply
    }

    /// Stores a turn's changes for `undo`, and rebuilds the view.
    fn end_turn(&mut self) {
        let entries = self.state.take_undo_log();
        if entries.is_empty() {
            return;
        }
        self.view = View::new(&self.world, &self.state);
        self.changes_kept += entries.len();
        self.history.push_back(entries);
        while self.changes_kept > MAX_UNDO_CHANGES && self.history.len() > 1 {
            self.changes_kept -= self.history.pop_front().map_or(0, |oldest| oldest.len());
        }
    }

    fn send_reply(&mut self, seat: Seat, echo: &str, reply: Reply, events: &mut Vec<Event>) {
        self.log.push(match self.players.len() {
            1 => format!("> {echo}"),
            _ => format!("> P{}: {echo}", seat + 1),
        });
        let said = reply.event().to(seat);
        said.text.lines().for_each(|line| self.log.push(line));
        events.push(said);
        events.extend(reply.sounds);
    }
}

fn too_much() -> Reply {
    Reply::new(Code::Cannot, "That is enough for one line. Type the rest again.")
}

impl Match for AdventureMatch {
    fn step(&mut self, tick: Tick, inputs: &[Input], events: &mut Vec<Event>) {
        self.hints.iter_mut().for_each(|hints| hints.pass_time(tick));
        for input in inputs {
            if let Some((echo, reply)) = self.handle(input) {
                self.send_reply(input.seat, &echo, reply, events);
            }
            self.end_turn();
            if self.is_won() {
                events.push(Event::new(Event::LEVEL));
                break;
            }
        }
    }

    fn draw(&self, scene: &mut Scene) {
        if scene.views.is_empty() {
            scene.views = vec![Camera::fixed(PAGE); self.players.len()];
        }
        // Each rebuilt view has a new stage, so comparing pointers tells whether anything has
        // changed.
        if !Arc::ptr_eq(&scene.stage, &self.view.stage) {
            if scene.hud.shared.get("page") != self.view.hud.get("page") {
                scene.cut = scene.cut.wrapping_add(1);
            }
            scene.stage = self.view.stage.clone();
            scene.hud.shared = self.view.hud.clone();
        }
        scene.entities.extend_from_slice(&self.view.entities);
        scene.log = self.log.clone();
        if self.is_won() || self.out_of_time {
            let (phase, title) =
                if self.is_won() { (Phase::Won, "THE END") } else { (Phase::Lost, "TIME IS UP") };
            let (seen, pages) = (self.state.visited().len(), self.world.pages.len());
            let lines = vec![format!("You found {seen} of {pages} places").into()];
            (scene.phase, scene.banner) = (phase, Some(Banner { title: title.into(), lines }));
        }
    }

    fn waits_for_input(&self) -> bool {
        // A world that starts on its end page still reports that on its first tick.
        !self.is_won()
    }

    fn score(&self, _seat: Seat) -> i64 {
        self.state.visited().len() as i64 * POINTS_PER_PAGE
            + i64::from(self.is_won()) * POINTS_FOR_WINNING
    }

    fn call_time(&mut self) {
        self.out_of_time = true;
    }

    fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        std::mem::take(&mut self.new_saves)
    }
}
