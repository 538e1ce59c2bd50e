//! Plays a match with no clock or network, in which bot programs take seats.

mod player;

use std::{fmt, sync::Arc, time::Duration};

use labcade_game_api::{
    pack::{Pack, content_hash, is_picture},
    play::{Controller, Input, Run, Setup, SetupError, StepError, TimedInput},
};
use labcade_programs::{Built, Recording, Stopped};
use labcade_shared::{
    Name, Seat, Tick,
    message::{MatchResult, Outcome, SeatResult},
    replay::{BotNote, Header},
    scene::Scene,
};

use self::player::Player;

/// A bot program in a seat.
#[derive(Clone, Debug)]
pub struct Bot {
    /// The seat, which the setup must leave to a person.
    pub seat: Seat,
    /// The name that scenes and the result show.
    pub name: String,
    /// The program.
    pub program: Built,
    /// The time that it may think. With none, only each answer is limited, as a hang.
    pub time_bank: Option<TimeBank>,
}

impl Bot {
    /// Checks that each bot has a seat to itself.
    ///
    /// # Errors
    /// The message names the seat that is missing or taken.
    pub fn check_seats(bots: &[Self], setup: &Setup) -> Result<(), SetupError> {
        for (index, Self { seat, .. }) in bots.iter().enumerate() {
            let missing = || SetupError(format!("there is no seat {seat}; seats count from 0"));
            let controller = setup.seats.get(usize::from(*seat)).ok_or_else(missing)?;
            if *controller != Controller::Person || bots[..index].iter().any(|it| it.seat == *seat)
            {
                return Err(SetupError(format!("seat {seat} is given to two players")));
            }
        }
        Ok(())
    }
}

/// A bot's time for a whole match, as on a chess clock. Starting up and its first answer are free,
/// and a sandboxed bot gets back the time that it waited for a core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeBank {
    /// The time that it begins with.
    pub initial: Duration,
    /// The time that each tick adds.
    pub increment: Duration,
}

/// A bot that crashed, hung, broke the protocol or ran out of time. Its seat has lost.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit {
    /// The bot's seat.
    pub seat: Seat,
    /// The tick of the scene that it did not answer.
    pub tick: Tick,
    /// The cause, and the end of its log. Both are for its author and staff only.
    pub stopped: Stopped,
}

impl fmt::Display for Forfeit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seat, tick, stopped } = self;
        write!(out, "the bot in seat {seat} forfeits on tick {tick}: {}", stopped.cause)
    }
}

/// How a match ended.
#[derive(Clone, Debug)]
pub struct Played {
    /// The last tick.
    pub ticks: Tick,
    /// Each seat's result. It is `Abandoned` if the match was left unfinished.
    pub seats: Vec<SeatResult>,
    /// The bots that forfeited, the earliest first.
    pub forfeits: Vec<Forfeit>,
    /// The replay's file, with every bot's notes, if the match was recorded.
    pub replay: Option<Vec<u8>>,
    /// The inputs of a recorded match, from which its pack and setup play it again.
    pub inputs: Vec<TimedInput>,
    /// The bots' notes in a recorded match.
    pub notes: Vec<BotNote>,
}

/// A match that is played one tick at a time. Dropping it ends its bots' processes.
pub struct BotMatch {
    pack: Pack,
    run: Run,
    players: Vec<Player>,
    forfeits: Vec<Forfeit>,
    recording: Option<Recording>,
    inputs: Vec<TimedInput>,
    notes: Vec<BotNote>,
}

impl BotMatch {
    /// Starts a match and its bots. `header` names the match, and its `game` and `controls` are
    /// filled in. A bot that cannot be started forfeits on the first step.
    ///
    /// # Errors
    /// Fails if the pack cannot be played that way, or a bot's seat is missing or taken.
    pub fn start(
        pack: &Pack,
        setup: &Setup,
        bots: &[Bot],
        header: Header,
        is_recorded: bool,
    ) -> Result<Self, SetupError> {
        Bot::check_seats(bots, setup)?;
        let mut run = Run::start(pack, setup)?;
        let (game, controls) = (pack.game.info().id.into(), pack.levels.controls(pack.game));
        let header = Header { game, controls, ..header };
        run.scene_mut().match_id = header.id.as_str().into();
        for bot in bots {
            run.scene_mut().players[usize::from(bot.seat)].name = bot.name.as_str().into();
        }
        let players = bots.iter().map(|bot| Player::start(bot, &header, run.keys())).collect();
        let recording = is_recorded.then(|| Recording::new(&header, run.scene()));
        let (forfeits, inputs, notes) = Default::default();
        Ok(Self { pack: pack.clone(), run, players, forfeits, recording, inputs, notes })
    }

    /// Returns the current scene.
    pub fn scene(&self) -> &Scene {
        self.run.scene()
    }

    /// Returns true if the match has ended or failed, or forfeits have left no contest.
    pub fn is_over(&self) -> bool {
        self.run.is_over() || self.is_walkover()
    }

    fn is_walkover(&self) -> bool {
        !self.forfeits.is_empty() && self.scene().players.len() - self.forfeits.len() < 2
    }

    /// Shows each bot the scene, and plays one tick with their inputs after these. The bots think
    /// one after another, so that none takes a core from the next.
    ///
    /// # Errors
    /// Fails if the game's rules cannot play the tick. The match is then over.
    pub fn step(&mut self, mut inputs: Vec<Input>) -> Result<(), StepError> {
        if self.is_over() {
            return self.run.failure().cloned().map_or(Ok(()), Err);
        }
        let tick = self.scene().tick;
        let scene = if self.players.is_empty() { String::new() } else { self.scene().to_json() };
        self.players.retain_mut(|player| {
            let seat = player.seat;
            let keep_note = |note| self.notes.extend(self.recording.is_some().then_some(note));
            match player.answer(&scene, tick, keep_note) {
                Ok(answer) => {
                    let shown = &mut self.run.scene_mut().players[usize::from(seat)];
                    shown.ack = answer.ack.or(shown.ack);
                    inputs.extend(answer.inputs);
                    true
                }
                Err(stopped) => {
                    self.run.scene_mut().players[usize::from(seat)].present = false;
                    inputs.extend(self.run.releases(seat));
                    self.forfeits.push(Forfeit { seat, tick, stopped });
                    false
                }
            }
        });
        if self.is_walkover() {
            return Ok(());
        }
        self.run.try_step(&inputs)?;
        if let Some(recording) = &mut self.recording {
            self.inputs
                .extend(inputs.into_iter().map(|input| TimedInput { tick: tick + 1, input }));
            recording.record(self.run.scene());
        }
        Ok(())
    }

    /// Plays until the match is over, or else ends it after this tick as the standings are.
    ///
    /// # Errors
    /// Fails if the game's rules cannot play a tick.
    pub fn play_to_end(&mut self, time_limit: Tick) -> Result<(), StepError> {
        while !self.is_over() && self.scene().tick < time_limit {
            self.step(Vec::new())?;
        }
        if !self.is_over() {
            self.run.call_time();
            if let Some(recording) = &mut self.recording {
                recording.record(self.run.scene());
            }
        }
        Ok(())
    }

    /// Gives the bots the last scene and the result, and lets them end. `assets` are a game
    /// program's pictures and sounds, for the replay.
    pub fn finish(mut self, assets: Vec<(Name, Arc<[u8]>)>) -> Played {
        let has_failed = self.run.failure().is_some();
        let unfinished = if has_failed { Outcome::Interrupted } else { Outcome::Abandoned };
        let mut seats = self.run.results(unfinished);
        apply_forfeits(&mut seats, &self.forfeits, self.is_walkover());

        let (ticks, id) = (self.scene().tick, self.scene().match_id.to_string());
        let scene = self.scene().to_json();
        let result = MatchResult { r#match: id.clone(), replay: id, seats: seats.clone() };
        self.players.iter_mut().for_each(|player| player.finish(&scene, ticks, &result));

        let files = &self.pack.source;
        let pictures = files.files().filter(|(name, _)| is_picture(name));
        let pictures = pictures.filter_map(|(name, _)| files.bytes(name).cloned());
        let pictures = pictures.map(|bytes| (content_hash(&bytes), bytes));
        let replay = self.recording.map(|mut recording| {
            self.notes.iter().for_each(|note| recording.note(note.clone()));
            recording.finish(pictures.chain(assets), seats.clone())
        });
        Played {
            ticks,
            seats,
            forfeits: self.forfeits,
            replay,
            inputs: self.inputs,
            notes: self.notes,
        }
    }
}

/// A seat that forfeited loses. If that leaves a match with no winner, the best of the rest wins.
fn apply_forfeits(seats: &mut [SeatResult], forfeits: &[Forfeit], is_walkover: bool) {
    let has_forfeited = |seat: usize| forfeits.iter().any(|it| usize::from(it.seat) == seat);
    let (gone, mut rest): (Vec<_>, Vec<_>) =
        seats.iter_mut().enumerate().partition(|(seat, _)| has_forfeited(*seat));
    let has_won = |(_, seat): &(usize, &mut SeatResult)| seat.outcome == Outcome::Won;
    if is_walkover || gone.iter().any(has_won) && !rest.iter().any(has_won) {
        let best = rest.iter().map(|(_, seat)| seat.score).max();
        let is_shared = rest.iter().filter(|(_, seat)| Some(seat.score) == best).count() > 1;
        for (_, seat) in &mut rest {
            seat.outcome = match Some(seat.score) == best {
                true if is_shared => Outcome::Draw,
                true => Outcome::Won,
                false => Outcome::Lost,
            };
        }
    }
    gone.into_iter().for_each(|(_, seat)| seat.outcome = Outcome::Lost);
}

#[cfg(test)]
mod tests {
    use labcade_programs::{Cause, Stopped};
    use labcade_shared::message::{
        Outcome::{self, Abandoned, Draw, Lost, Won},
        SeatResult,
    };

    use super::{Forfeit, apply_forfeits};

    fn after_seat_0_forfeits(seats: &[(i64, Outcome)]) -> Vec<Outcome> {
        let seat = |&(score, outcome)| SeatResult { name: String::new(), score, outcome };
        let mut seats: Vec<_> = seats.iter().map(seat).collect();
        let stopped = Stopped { cause: Cause::Exited(1), log: String::new() };
        let is_walkover = seats.len() < 3;
        apply_forfeits(&mut seats, &[Forfeit { seat: 0, tick: 1, stopped }], is_walkover);
        seats.iter().map(|seat| seat.outcome).collect()
    }

    #[test]
    fn a_seat_that_forfeits_never_wins_or_costs_another_the_win() {
        assert_eq!(after_seat_0_forfeits(&[(9, Abandoned)]), [Lost]);
        assert_eq!(after_seat_0_forfeits(&[(9, Abandoned), (0, Abandoned)]), [Lost, Won]);
        assert_eq!(after_seat_0_forfeits(&[(9, Won), (1, Lost), (2, Lost)]), [Lost, Lost, Won]);
        assert_eq!(after_seat_0_forfeits(&[(9, Won), (2, Lost), (2, Lost)]), [Lost, Draw, Draw]);
        assert_eq!(after_seat_0_forfeits(&[(0, Won), (1, Won), (2, Won)]), [Lost, Won, Won]);
        assert_eq!(after_seat_0_forfeits(&[(0, Lost), (1, Lost), (2, Lost)]), [Lost; 3]);
    }
}
