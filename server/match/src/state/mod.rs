//! The state machine of one match and its seats.

mod hold;
mod input_queue;
mod phase;
mod pipeline;
mod seat;
#[cfg(test)]
mod tests;

use labcade_game_api::{
    pack::Pack,
    play::{Action, Input, Run, Save, Setup, SetupError, StepError},
};
use labcade_shared::{
    Name, Seat, TICKS_PER_SECOND, Tick,
    message::{Outcome, PAUSE_KEY, RESTART_KEY, SeatResult, Timing},
    scene::{Ack, Banner, Phase, Player, Scene, Value, Values},
};

use hold::Hold;
pub use input_queue::MAX_WAITING_INPUTS;
use phase::{Attendance, PhaseControl};
pub use pipeline::MAX_TICKS_IN_FLIGHT;
use pipeline::{Pipeline, TickInputs};
use seat::SeatState;

use crate::{Change, Event, Holder, Identity, RoomOptions, Speed, Standing};

/// Time in ticks. Unlike a scene's tick, a clock keeps counting while a match waits or is paused.
pub type Clock = u64;

/// Converts seconds to ticks of a [`Clock`].
pub const fn seconds(count: Clock) -> Clock {
    count * TICKS_PER_SECOND as Clock
}

/// How long a seat waits for its holder, since Wi-Fi drops are routine in a lab.
pub const SEAT_HOLD: Clock = seconds(120);
/// A client that has lost its connection is usually back within this time.
const SHORT_ABSENCE: Clock = seconds(10);
const INSTRUCTORS_PAUSE: &str = "The instructor has paused the game.";
const HOST_IS_AWAY: &str = "Waiting for the game's program.";
const GAME_STOPPED: &str = "It starts again when its author mends it.";

/// What a lockstep player's `step` meant to the match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepOutcome {
    /// The next tick was waiting for this step.
    Awaited,
    /// The seat had already stepped, or the match is not being played.
    Unneeded,
}

/// A match and its seats. The same events at the same [clock](MatchState::clock) always give the
/// same scenes.
pub struct MatchState {
    run: Run,
    options: RoomOptions,
    seats: Vec<SeatState>,
    control: PhaseControl,
    clock: Clock,
    speed: Speed,
    /// How far a slowed match has come towards its next tick, in per cent.
    progress: u8,
    /// The seat of the lone player, if they have asked for holds.
    holds_for: Option<Seat>,
    player_ids: Vec<String>,
    applied: TickInputs,
    /// Only a hosted match has one.
    pipeline: Option<Pipeline>,
    /// The game's own banner, while one that explains a pause stands in its place.
    covered_banner: Option<Banner>,
    /// The clock when the server stopped, if no player has come back since.
    unattended_since: Option<Clock>,
}

impl MatchState {
    /// Starts a match with every person's seat free.
    ///
    /// # Errors
    /// If the pack cannot be played that way, or a bot's seat is reserved.
    pub fn new(pack: &Pack, setup: &Setup, options: RoomOptions) -> Result<Self, SetupError> {
        let mut state = Self {
            run: Run::start(pack, setup)?,
            seats: SeatState::all(setup, &options)?,
            control: PhaseControl::new(setup.seats.len() > 1 || options.shared_start),
            clock: 0,
            speed: Speed::of(pack, setup),
            progress: 0,
            holds_for: None,
            player_ids: options.reserved.iter().map(|(_, player)| player.id.clone()).collect(),
            applied: TickInputs::default(),
            pipeline: None,
            covered_banner: None,
            unattended_since: None,
            options,
        };
        state.update_status();
        Ok(state)
    }

    /// Puts the match's id in its scenes.
    pub fn set_match_id(&mut self, id: &str) {
        self.run.scene_mut().match_id = id.into();
    }

    /// Makes a match that has not begun wait for its player's first press, and rest at deaths and
    /// levels. This does nothing unless that player could pause it, in real time.
    pub fn enable_holds(&mut self) {
        if self.may_pause() && !self.is_lockstep() {
            self.holds_for = self.find_seat(|seat| !seat.is_bot);
            self.control.hold = Some(Hold::Start);
        }
    }

    /// Makes this a hosted match, whose rules answer late. [`MatchState::tick`] then plays nothing.
    /// Each tick is first [requested](MatchState::request_tick), and is
    /// [played](MatchState::play) when the program has answered.
    pub fn enable_hosting(&mut self) {
        self.pipeline = Some(Pipeline::default());
    }

    /// Fixes the inputs of a hosted match's next tick, and returns that tick with them. Returns
    /// `None` if the match is not being played, or has [`MAX_TICKS_IN_FLIGHT`] ticks unplayed.
    pub fn request_tick(&mut self) -> Option<(Tick, Vec<Input>)> {
        let in_flight = self.pipeline.as_ref()?.in_flight.len();
        if self.scene().phase != Phase::Playing || in_flight >= MAX_TICKS_IN_FLIGHT {
            return None;
        }
        let (tick, mut due) = (self.scene().tick + 1 + in_flight as Tick, TickInputs::default());
        take_due_inputs(&mut self.seats, tick, &mut due);
        let inputs = due.inputs.clone();
        self.pipeline.as_mut()?.in_flight.push_back(due);
        Some((tick, inputs))
    }

    /// Pauses a hosted match while its program is away, or lets it go on.
    pub fn set_host_away(&mut self, is_away: bool) -> Change {
        self.control.host_is_away = is_away;
        self.update_status()
    }

    /// Ends a hosted match whose program has failed, with no winner, and says so on the screen.
    pub fn stop_hosted_game(&mut self) -> Change {
        let Some(pipeline) = &mut self.pipeline else { return Change::None };
        pipeline.has_stopped = true;
        self.options.no_restart = true;
        let scene = self.run.scene_mut();
        scene.events.clear();
        (scene.phase, scene.countdown) = (Phase::Ended, 0);
        scene.banner =
            Some(Banner { title: "THE GAME STOPPED".into(), lines: vec![GAME_STOPPED.into()] });
        self.update_players();
        Change::Status
    }

    /// Returns true if the program that rules the match is silent or disconnected.
    pub fn is_host_away(&self) -> bool {
        self.control.host_is_away
    }

    /// Takes in one event. An event that does not suit its seat's state does nothing.
    pub fn handle(&mut self, event: &Event) -> Change {
        let was_over = self.is_over();
        let hold_deadline = self.clock + SEAT_HOLD;
        if matches!(event, Event::Take { .. } | Event::Return { .. }) {
            self.unattended_since = None;
        }
        match event {
            Event::Input { seat, action, timing } => {
                return self.handle_input(*seat, action, *timing);
            }
            Event::Take { seat, holder, json, saves } => {
                if !self.player_ids.contains(&holder.identity.id) {
                    self.player_ids.push(holder.identity.id.clone());
                }
                // A person needs a moment to read a hosted game's keys. A script does not.
                if self.pipeline.is_some() && !json {
                    self.control.add_countdown();
                }
                self.forget_last_player(*seat, &holder.identity);
                self.change_seat(*seat, |seat| seat.take(holder, *json, saves));
            }
            Event::Return { seat, json } => self.change_seat(*seat, |seat| seat.reconnect(*json)),
            Event::Drop { seat } => self.change_seat(*seat, |seat| seat.hold_until(hold_deadline)),
            Event::Leave { seat } => self.change_seat(*seat, SeatState::free),
            Event::Rename { seat, name } => return self.rename(*seat, name),
            Event::Freeze { frozen } => self.control.frozen = *frozen,
            Event::Start => self.control.started = true,
            Event::CallTime => self.run.call_time(),
            Event::Stall { stalled } => {
                self.control.stalled = *stalled;
                self.control.wait_for_reconnection(self.clock);
            }
            Event::Recover => {
                self.seats.iter_mut().for_each(|seat| seat.hold_until(hold_deadline));
                if self.has_people() {
                    self.unattended_since.get_or_insert(self.clock);
                }
                self.control.wait_for_reconnection(self.clock);
            }
        }
        let change = self.update_status();
        if self.is_over() == was_over { change } else { Change::Status }
    }

    /// Lets a sixtieth of a second pass, which plays a tick if the match is running in real time.
    pub fn tick(&mut self) -> Change {
        self.clock += 1;
        let mut has_freed_seat = false;
        for seat in self.seats.iter_mut().filter(|seat| seat.has_expired(self.clock)) {
            seat.free();
            has_freed_seat = true;
        }
        if self.is_playing_in_real_time() && self.control.hold.is_none() {
            if has_freed_seat {
                self.update_players();
            }
            if self.pipeline.is_some() {
                return Change::None;
            }
            self.progress += self.speed.percent();
            let Some(rest) = self.progress.checked_sub(Speed::FULL.percent()) else {
                return Change::None;
            };
            self.progress = rest;
            return self.play();
        }
        if self.scene().phase == Phase::Countdown {
            self.control.count_down();
        }
        self.update_status()
    }

    /// Counts the calls of [`MatchState::tick`] that, with no event, would change nothing but the
    /// clock and the scene's tick. A server can make those calls later, all at once.
    pub fn idle_ticks(&self) -> Clock {
        let is_moving = self.is_playing_in_real_time() && !self.waits_for_input();
        if is_moving || self.scene().phase == Phase::Countdown {
            return 0;
        }
        let deadlines =
            self.seats.iter().filter_map(SeatState::deadline).chain(self.control.deadlines());
        let next = deadlines.filter(|&deadline| deadline > self.clock).min();
        next.map_or(Clock::MAX, |deadline| deadline - self.clock - 1)
    }

    /// Lets some of the [idle ticks](MatchState::idle_ticks) pass at once, unless they are ticks of
    /// play. Returns true if it did.
    pub fn skip(&mut self, ticks: Clock) -> bool {
        let is_still = !self.is_playing_in_real_time();
        self.clock += if is_still { ticks } else { 0 };
        is_still
    }

    /// Plays one tick at once, if the match is being played.
    pub fn play(&mut self) -> Change {
        if self.scene().phase != Phase::Playing {
            return Change::None;
        }
        let tick = self.scene().tick + 1;
        match self.pipeline.as_mut().map(|pipeline| pipeline.in_flight.pop_front()) {
            Some(Some(requested)) => self.applied = requested,
            Some(None) => return Change::None,
            None => take_due_inputs(&mut self.seats, tick, &mut self.applied),
        }
        for (player, seq) in self.run.scene_mut().players.iter_mut().zip(&self.applied.last_seqs) {
            player.ack = seq.map(|seq| Ack { seq, tick }).or(player.ack);
        }
        self.run.step(&self.applied.inputs);
        if self.failure().is_some() {
            return Change::None;
        }
        if self.options.time_limit.is_some_and(|limit| tick >= limit) {
            self.run.call_time();
        }
        self.show_speed();
        // The pause shows from the next call of `tick`, so a replay has this tick as it was played.
        // A match against bots has breaks of its own.
        if self.holds_for.is_some() && self.seats.len() == 1 && !self.is_over() {
            self.control.hold = Hold::after(&self.scene().events, self.clock);
        }
        Change::Played
    }

    /// Plays one tick at once with inputs that were recorded elsewhere, in place of the seats' own.
    pub fn play_recorded(&mut self, inputs: Vec<Input>) -> Change {
        let recorded = TickInputs { inputs, last_seqs: Vec::new() };
        self.pipeline.get_or_insert_default().in_flight = [recorded].into();
        self.play()
    }

    /// Ends the match because these seats have given it up, and says so on the screen. The caller
    /// decides the outcomes.
    pub fn end_by_forfeit(&mut self, seats: &[Seat]) -> Change {
        let scene = self.run.scene_mut();
        let players = seats.iter().filter_map(|&seat| scene.players.get(usize::from(seat)));
        let lines = players.map(|player| format!("{} stopped.", player.name).into()).collect();
        scene.events.clear();
        (scene.phase, scene.countdown) = (Phase::Ended, 0);
        scene.banner = Some(Banner { title: "FORFEIT".into(), lines });
        Change::Status
    }

    /// Records that a lockstep seat is ready for the next tick.
    pub fn mark_stepped(&mut self, seat: Seat) -> StepOutcome {
        let is_waiting = self.is_lockstep() && self.scene().phase == Phase::Playing;
        let seat = self.seats.get_mut(usize::from(seat));
        let is_new = seat.is_some_and(|seat| !std::mem::replace(&mut seat.has_stepped, true));
        if is_new && is_waiting { StepOutcome::Awaited } else { StepOutcome::Unneeded }
    }

    /// Returns true if a lockstep tick is due, because every connected player has stepped.
    pub fn all_have_stepped(&self) -> bool {
        let mut connected = self.seats.iter().filter(|seat| seat.is_connected()).peekable();
        self.is_lockstep()
            && self.scene().phase == Phase::Playing
            && connected.peek().is_some()
            && connected.all(|seat| seat.has_stepped)
    }

    /// Returns the present scene.
    pub fn scene(&self) -> &Scene {
        self.run.scene()
    }

    /// Returns the ticks since the match was opened, played or not.
    pub fn clock(&self) -> Clock {
        self.clock
    }

    /// Returns the clock when the server stopped, if no player has come back since.
    pub fn unattended_since(&self) -> Option<Clock> {
        self.unattended_since
    }

    /// Returns true if the last tick changed only the scene's counters and players.
    pub fn is_at_rest(&self) -> bool {
        self.run.is_at_rest()
    }

    /// Returns true if the match has ended by its rules, or because time was called.
    pub fn is_over(&self) -> bool {
        self.scene().phase.is_over()
    }

    /// Returns the error of a step that failed. Such a match plays no more ticks, and is never over.
    pub fn failure(&self) -> Option<&StepError> {
        self.run.failure()
    }

    /// Returns the pack's keys.
    pub fn keys(&self) -> &[Name] {
        self.run.keys()
    }

    /// Returns true if the instructor has paused the match.
    pub fn is_frozen(&self) -> bool {
        self.control.frozen
    }

    /// Returns true if the server has stopped the match, and so sends it no ticks.
    pub fn is_stalled(&self) -> bool {
        self.control.stalled
    }

    /// Returns true if ticks wait for the players' steps. Built-in bots send no steps, so a match
    /// between them always runs in real time.
    pub fn is_lockstep(&self) -> bool {
        self.options.lockstep && self.has_people()
    }

    /// Returns true if this is one of the pack's keys, or `pause` or `restart`.
    pub fn has_key(&self, key: &str) -> bool {
        self.keys().iter().any(|known| known == key) || is_room_key(key)
    }

    /// Returns the inputs of the last tick that was played.
    pub fn applied_inputs(&self) -> &[Input] {
        &self.applied.inputs
    }

    /// Takes the saves that players have made since the last call.
    pub fn take_saves(&mut self) -> Vec<(Seat, Save)> {
        self.run.take_saves()
    }

    /// Returns each seat's standing. Before the end, every outcome is `outcome_if_running`.
    pub fn standings(&self, outcome_if_running: Outcome) -> Vec<Standing> {
        let mut results = self.run.results(outcome_if_running);
        if self.pipeline.as_ref().is_some_and(|pipeline| pipeline.has_stopped) {
            results.iter_mut().for_each(|result| result.outcome = Outcome::Interrupted);
        }
        self.seats.iter().zip(results).map(|(seat, result)| seat.standing(result)).collect()
    }

    /// Returns standings with no scores, for a match whose rules have failed.
    pub fn interrupted_standings(&self) -> Vec<Standing> {
        let standing = |(seat, player): (&SeatState, &Player)| {
            let name = player.name.to_string();
            seat.standing(SeatResult { name, score: 0, outcome: Outcome::Interrupted })
        };
        self.seats.iter().zip(&self.scene().players).map(standing).collect()
    }

    /// Returns a digest of the game's state, which recovery compares to check its simulation.
    pub fn checksum(&self) -> u32 {
        let scene = self.scene();
        let mut sum = crc32fast::Hasher::new();
        sum.update(&scene.level.to_le_bytes());
        sum.update(scene.grid.tiles());
        for entity in &scene.entities {
            sum.update(entity.kind.as_bytes());
            sum.update(&entity.x.at.to_le_bytes());
            sum.update(&entity.y.at.to_le_bytes());
        }
        for result in self.run.results(Outcome::Abandoned) {
            sum.update(&result.score.to_le_bytes());
        }
        sum.finalize()
    }

    /// Finds the seat that a player's join gets: one that is reserved for them, one that is held
    /// for them, or else a free one.
    pub fn seat_for(&self, player_id: &str) -> Option<Seat> {
        let is_reserved =
            |seat: &SeatState| seat.reserved_for.as_ref().is_some_and(|it| it.id == player_id);
        let is_held = |seat: &SeatState| {
            !seat.is_connected() && seat.holder().is_some_and(|it| it.identity.id == player_id)
        };
        self.find_seat(is_reserved)
            .or_else(|| self.find_seat(is_held))
            .or_else(|| self.find_seat(SeatState::is_open))
    }

    /// Finds a seat whose holder is away and has little to lose, since no play is under way or they
    /// have been gone for a while.
    pub fn deserted_seat(&self) -> Option<Seat> {
        let is_under_way = !self.is_over() && self.scene().tick > 0;
        let grace = if is_under_way { SHORT_ABSENCE } else { 0 };
        self.find_seat(|seat| {
            seat.deadline().is_some_and(|it| it + grace <= self.clock + SEAT_HOLD)
        })
    }

    /// Finds the seat that the token with this hash resumes.
    pub fn seat_of_token(&self, token_hash: &str) -> Option<Seat> {
        self.find_seat(|seat| seat.holder().is_some_and(|it| it.token_hash == token_hash))
    }

    /// Lists each held seat with its holder, whether or not they are connected.
    pub fn holders(&self) -> impl Iterator<Item = (Seat, &Holder)> {
        (0..).zip(&self.seats).filter_map(|(number, seat)| Some((number, seat.holder()?)))
    }

    /// Returns a seat's holder.
    pub fn holder(&self, seat: Seat) -> Option<&Holder> {
        self.seats.get(usize::from(seat))?.holder()
    }

    /// Returns the id of a seat's holder, even if they have just left.
    pub fn last_holder_id(&self, seat: Seat) -> Option<&str> {
        Some(&self.seats.get(usize::from(seat))?.last_holder.as_ref()?.identity.id)
    }

    /// Lists for each seat the player who gets its result, even if that player has left.
    pub fn seat_players(&self) -> impl Iterator<Item = Option<&Identity>> {
        self.seats.iter().map(SeatState::player)
    }

    /// Returns the ids of everyone who has or had a seat, or has one reserved.
    pub fn player_ids(&self) -> &[String] {
        &self.player_ids
    }

    /// Returns true if a seat's holder is connected.
    pub fn is_connected(&self, seat: Seat) -> bool {
        self.seats.get(usize::from(seat)).is_some_and(SeatState::is_connected)
    }

    /// Counts the seats that anyone could take.
    pub fn free_seats(&self) -> Seat {
        self.seats.iter().map(|seat| Seat::from(seat.is_open())).sum()
    }

    /// Returns true unless built-in bots or fighters play every seat.
    pub fn has_people(&self) -> bool {
        self.people().next().is_some()
    }

    /// Returns true if a quick join should bring this player here. No one is sent to wait for
    /// people who have gone, although a player may come back to their own seat.
    pub fn awaits(&self, player_id: &str) -> bool {
        let seat = self.seat_for(player_id).filter(|_| self.scene().phase == Phase::Waiting);
        seat.is_some_and(|seat| {
            self.holder(seat).is_some() || self.people().any(SeatState::is_connected)
        })
    }

    /// Returns true if no one holds a seat, and no reserved seat keeps the match waiting.
    pub fn is_empty(&self) -> bool {
        !self.people().any(SeatState::is_held)
            && (self.options.reserved.is_empty() || self.is_over())
    }

    /// Returns true if a seat has [`MAX_WAITING_INPUTS`] inputs waiting.
    pub fn is_input_queue_full(&self, seat: Seat) -> bool {
        self.seats.get(usize::from(seat)).is_some_and(|seat| seat.inputs.is_full())
    }

    /// Returns true if every seat's holder has asked for a rematch, and one of them is connected.
    pub fn wants_restart(&self) -> bool {
        let mut held = self.seats.iter().filter(|seat| seat.is_held());
        self.is_over()
            && !self.options.no_restart
            && self.seats.iter().any(SeatState::is_connected)
            && held.all(|seat| seat.wants_restart)
    }

    /// Forgets who asked for a rematch.
    pub fn cancel_restart(&mut self) {
        self.seats.iter_mut().for_each(|seat| seat.wants_restart = false);
    }

    /// Queues an input for the game. Only `pause` and `restart` act at once.
    fn handle_input(&mut self, seat: Seat, action: &Action, timing: Timing) -> Change {
        let (phase, next_tick) = (self.scene().phase, self.scene().tick + 1);
        let is_unknown = matches!(action, Action::Key { key, .. } if !self.has_key(key));
        let ends_hold = self.shown_hold(phase).is_some_and(|hold| hold.is_ended_by(action));
        let may_pause = self.may_pause();
        let seat = self.seats.get_mut(usize::from(seat)).filter(|seat| seat.is_connected());
        let Some(seat) = seat else { return Change::None };
        if let Action::Key { key, down } = action {
            if is_unknown || !seat.inputs.note_edge(key, *down) {
                seat.inputs.acknowledge(timing);
                return Change::None;
            }
            if is_room_key(key) {
                seat.inputs.acknowledge(timing);
                seat.wants_restart |= *down && key == RESTART_KEY && phase.is_over();
                if ends_hold {
                    self.control.release_hold();
                } else {
                    self.control.paused ^= *down && key == PAUSE_KEY && may_pause;
                }
                return self.update_status();
            }
        }
        if ends_hold {
            seat.inputs.push(action.clone(), Timing { tick: None, ..timing }, next_tick);
            self.control.release_hold();
            return self.update_status();
        }
        if phase == Phase::Playing {
            seat.inputs.push(action.clone(), timing, next_tick);
        } else {
            seat.inputs.push_outside_play(action, timing);
        }
        Change::None
    }

    fn rename(&mut self, seat: Seat, name: &str) -> Change {
        let Some(state) = self.seats.get(usize::from(seat)) else { return Change::None };
        let mut old_name = Name::from(state.player().map_or("", |it| &it.name));
        let is_bot = state.is_bot;
        // A fighter's name may hold its author's.
        if let Some(bot) =
            self.run.scene_mut().players.get_mut(usize::from(seat)).filter(|_| is_bot)
        {
            old_name = std::mem::replace(&mut bot.name, name.into());
        }
        self.change_seat(seat, |seat| seat.rename(name));
        if self.is_over() {
            // The game never draws its last scene again, and that may name the winner.
            self.run.scene_mut().replace_names(&[(old_name, name.into())]);
            self.update_players();
            return Change::Status;
        }
        match self.update_status() {
            Change::None if is_bot && !self.is_playing_in_real_time() => Change::Status,
            change => change,
        }
    }

    /// Takes the name of a seat's last player out of the last scene, when someone else takes the
    /// seat. A later rename or erasure could no longer find it there.
    fn forget_last_player(&mut self, seat: Seat, newcomer: &Identity) {
        let last = self.seats.get(usize::from(seat)).and_then(SeatState::player);
        if let Some(last) = last.filter(|it| it.id != newcomer.id && self.is_over()) {
            let change = (last.name.as_str().into(), format!("Player {}", seat + 1).into());
            self.run.scene_mut().replace_names(&[change]);
        }
    }

    /// Changes a person's seat, and clears its acknowledgement, which a new connection cannot use.
    fn change_seat(&mut self, seat: Seat, change: impl FnOnce(&mut SeatState)) {
        if let Some(seat) = self.seats.get_mut(usize::from(seat)).filter(|seat| !seat.is_bot) {
            change(seat);
        }
        if let Some(player) = self.run.scene_mut().players.get_mut(usize::from(seat)) {
            player.ack = None;
        }
    }

    /// Brings the scene's phase, countdown, players and the room's HUD values up to date.
    fn update_status(&mut self) -> Change {
        let players_change = self.update_players();
        let phase = if self.is_over() {
            self.scene().phase
        } else {
            self.control.next_phase(self.clock, &self.attendance())
        };
        let countdown =
            if phase == Phase::Countdown { self.control.countdown_seconds() } else { 0 };
        let changes = [players_change, self.update_banner(phase), self.update_hud(phase)];
        let next_scene_includes_change = self.is_playing_in_real_time() && phase == Phase::Playing;
        let scene = self.run.scene_mut();
        if next_scene_includes_change {
            Change::None
        } else if (scene.phase, scene.countdown) == (phase, countdown) {
            if changes.contains(&Change::Status) { Change::Status } else { Change::None }
        } else {
            (scene.phase, scene.countdown) = (phase, countdown);
            Change::Status
        }
    }

    /// Tells everyone in the room, for as long as it lasts, why they cannot end a pause themselves.
    fn update_banner(&mut self, phase: Phase) -> Change {
        let reasons =
            [(self.control.frozen, INSTRUCTORS_PAUSE), (self.control.host_is_away, HOST_IS_AWAY)];
        let wanted = reasons.iter().find(|(applies, _)| *applies && phase == Phase::Paused);
        let banner = &mut self.run.scene_mut().banner;
        let is_shown = |reason| banner.as_ref().is_some_and(|it| it.lines == [reason]);
        let shown = reasons.iter().find(|(_, reason)| is_shown(*reason));
        if wanted == shown {
            return Change::None;
        }
        if shown.is_some() {
            *banner = self.covered_banner.take();
        }
        if let Some(&(_, reason)) = wanted {
            let lines = vec![reason.into()];
            self.covered_banner = banner.replace(Banner { title: "PAUSED".into(), lines });
        }
        Change::Status
    }

    /// Shows the hold, the speed and who has asked for a rematch. Each value is absent unless it
    /// applies, so an ordinary match has only its game's HUD.
    fn update_hud(&mut self, phase: Phase) -> Change {
        self.show_speed();
        let hold = self.shown_hold(phase).map(|hold| hold.name().into());
        let shows_rematch =
            phase.is_over() && !self.options.no_restart && self.people().count() > 1;
        let hud = &mut self.run.scene_mut().hud;
        let mut has_changed = self.holds_for.is_some() && show(&mut hud.shared, "hold", hold);
        if shows_rematch {
            if self.seats.iter().any(|seat| seat.wants_restart) {
                hud.seats.resize_with(self.seats.len(), Values::default);
            }
            for (seat, values) in self.seats.iter().zip(&mut hud.seats) {
                has_changed |= show(values, "rematch", seat.wants_restart.then(|| true.into()));
            }
        }
        if has_changed { Change::Status } else { Change::None }
    }

    /// A game may replace its whole HUD when it draws, so this follows every tick.
    fn show_speed(&mut self) {
        if self.speed != Speed::FULL {
            self.run.scene_mut().hud.shared.set("speed_percent", self.speed.percent());
        }
    }

    /// Returns the hold, if it alone keeps a connected player's match in this phase.
    fn shown_hold(&self, phase: Phase) -> Option<Hold> {
        let is_present = self.holds_for.is_some_and(|seat| self.is_connected(seat));
        self.control.lone_hold().filter(|_| phase == Phase::Paused && is_present)
    }

    /// Copies each person's name and presence into the scene.
    fn update_players(&mut self) -> Change {
        let mut change = Change::None;
        let players = self.seats.iter().zip(&mut self.run.scene_mut().players);
        for (seat, player) in players.filter(|(seat, _)| !seat.is_bot) {
            if (player.name.as_str(), player.present) != (seat.shown_name(), seat.is_connected()) {
                (player.name, player.present) = (seat.shown_name().into(), seat.is_connected());
                change = Change::Status;
            }
        }
        change
    }

    fn attendance(&self) -> Attendance {
        let is_attended = self.people().any(SeatState::is_connected) || !self.has_people();
        let is_full = is_attended && self.people().all(SeatState::is_held);
        Attendance {
            can_begin: if self.options.shared_start { self.control.started } else { is_full },
            all_connected: self.people().all(|seat| seat.is_connected() || !seat.is_held()),
            can_go_on: is_attended || self.options.no_pause || !self.options.reserved.is_empty(),
            lone_player_is_away: self.may_pause() && !is_attended,
        }
    }

    /// Only someone who plays alone, or against bots, can pause.
    fn may_pause(&self) -> bool {
        !self.options.no_pause && self.people().count() == 1
    }

    fn waits_for_input(&self) -> bool {
        self.run.waits_for_input()
            && self.control.hold.is_none()
            && self.speed == Speed::FULL
            && self.options.time_limit.is_none()
            && self.seats.iter().all(|seat| seat.inputs.is_empty())
    }

    /// Returns true if each call of [`MatchState::tick`] plays a tick.
    pub fn is_playing_in_real_time(&self) -> bool {
        self.scene().phase == Phase::Playing && !self.is_lockstep()
    }

    fn people(&self) -> impl Iterator<Item = &SeatState> {
        self.seats.iter().filter(|seat| !seat.is_bot)
    }

    fn find_seat(&self, suits: impl Fn(&SeatState) -> bool) -> Option<Seat> {
        (0..).zip(&self.seats).find(|(_, seat)| suits(seat)).map(|(number, _)| number)
    }
}

/// Takes the inputs that apply on `tick` out of the seats' queues.
fn take_due_inputs(seats: &mut [SeatState], tick: Tick, due: &mut TickInputs) {
    due.inputs.clear();
    due.last_seqs.clear();
    for (seat, number) in seats.iter_mut().zip(0..) {
        seat.has_stepped = false;
        due.last_seqs.push(seat.inputs.take_due(tick, number, &mut due.inputs));
    }
}

/// Sets or removes a HUD value. Returns true if that changed it.
fn show(values: &mut Values, name: &'static str, value: Option<Value>) -> bool {
    if values.get(name) == value.as_ref() {
        return false;
    }
    match value {
        Some(value) => _ = values.set(name, value),
        None => values.0.retain(|(known, _)| known != name),
    }
    true
}

/// Returns true for the keys that the room handles, which the game never sees.
fn is_room_key(key: &str) -> bool {
    key == PAUSE_KEY || key == RESTART_KEY
}
