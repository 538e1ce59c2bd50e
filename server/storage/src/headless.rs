//! Plays a match between bots with no room, as fast as one thread can.

use std::sync::Arc;

use labcade_game_api::play::TimedInput;
use labcade_match::{
    Event, FinishedMatch, Holder, Identity, MatchContext, Plan, Refusal, RunningMatch,
};
use labcade_shared::{
    Seat, Tick,
    message::{ErrorCode, Outcome},
    replay::BotNote,
    scene::{Phase, Scene},
};
use labcade_support::unix_time;

use crate::replays::{ReplayWriter, Replays};

/// What bots' programs did in a match that was played elsewhere.
pub struct Transcript {
    /// The name that each program plays under, with its seat.
    pub programs: Vec<(Seat, String)>,
    /// The programs' inputs, in order.
    pub inputs: Vec<TimedInput>,
    /// The programs' notes, in order.
    pub notes: Vec<BotNote>,
    /// The last tick that was played, with the seats that then gave the match up, if any did.
    pub forfeit: Option<(Tick, Vec<Seat>)>,
}

/// Plays a match to its end, or until `stop` returns true, and leaves its replay in `replays`.
/// Nothing is journaled, and the caller stores the result.
///
/// # Errors
/// If the match has a person's seat, or cannot be played as planned.
pub fn play(
    plan: &Plan,
    replays: &Replays,
    mut stop: impl FnMut(&Scene) -> bool,
) -> Result<FinishedMatch, Refusal> {
    let mut running = start(plan, replays)?;
    if running.state.has_people() {
        return Err(refuse("only a match between bots can be played out".into()));
    }
    let mut writer = ReplayWriter::new(replays, running.context.clone());
    let mut change = running.state.handle(&Event::Start);
    let standings = loop {
        if let Some(segment) = running.encode(change) {
            writer.append(&segment);
        }
        let state = &mut running.state;
        change = match state.scene() {
            _ if state.failure().is_some() => break state.interrupted_standings(),
            _ if state.is_over() => break state.standings(Outcome::Abandoned),
            scene if scene.phase == Phase::Playing && stop(scene) => state.handle(&Event::CallTime),
            _ => state.tick(),
        };
    };
    let end = running.end("", standings, unix_time());
    writer.finish(&end.last_segment, &end.finished);
    Ok(end.finished)
}

/// Plays a match again from its transcript, as [`play`] does. The rules here decide the result, so
/// whoever made the transcript chose only the inputs. The plan must have a time limit.
///
/// # Errors
/// If the match cannot be played as planned.
pub fn play_transcript(
    plan: &Plan,
    replays: &Replays,
    transcript: Transcript,
) -> Result<FinishedMatch, Refusal> {
    let Transcript { programs, inputs, notes, forfeit } = transcript;
    let mut running = start(plan, replays)?;
    let mut writer = ReplayWriter::new(replays, running.context.clone());
    for (seat, name) in programs.iter().cloned() {
        let identity = Identity { id: String::new(), name };
        let holder = Holder { identity, token_hash: String::new(), sealed_secret: Vec::new() };
        running.state.handle(&Event::Take { seat, holder, json: true, saves: Vec::new() });
    }
    let (mut inputs, mut notes) = (inputs.into_iter().peekable(), notes.into_iter().peekable());
    let (mut change, mut losers) = (running.state.handle(&Event::Start), &[][..]);
    let mut standings = loop {
        if let Some(segment) = running.encode(change) {
            writer.append(&segment);
        }
        let (phase, tick) = (running.state.scene().phase, running.state.scene().tick);
        while let Some(note) = notes.next_if(|note| phase == Phase::Playing && note.tick <= tick) {
            running.add_note(note);
        }
        let state = &mut running.state;
        change = match (phase, &forfeit) {
            _ if state.failure().is_some() => break state.interrupted_standings(),
            _ if state.is_over() => break state.standings(Outcome::Abandoned),
            (Phase::Countdown, _) => state.tick(),
            (Phase::Playing, Some((last, seats))) if tick >= *last => {
                losers = seats;
                state.end_by_forfeit(seats)
            }
            (Phase::Playing, _) => {
                let due = std::iter::from_fn(|| inputs.next_if(|it| it.tick <= tick + 1));
                let own = due.filter(|it| programs.iter().any(|(seat, _)| *seat == it.input.seat));
                state.play_recorded(own.map(|it| it.input).collect())
            }
            _ => return Err(refuse("a seat has no program".into())),
        };
    };
    let count = standings.len();
    for (standing, seat) in standings.iter_mut().zip(0..) {
        standing.player_id = None;
        standing.outcome = match losers.len() {
            0 => standing.outcome,
            all if all == count => Outcome::Draw,
            _ if losers.contains(&seat) => Outcome::Lost,
            _ => Outcome::Won,
        };
    }
    let mut end = running.end("", standings, unix_time());
    end.finished.facts.player_ids.clear();
    writer.finish(&end.last_segment, &end.finished);
    Ok(end.finished)
}

fn start(plan: &Plan, replays: &Replays) -> Result<RunningMatch, Refusal> {
    let bundle = replays.catalog().bundle(&plan.pack);
    let context = Arc::new(MatchContext::new(plan.clone(), None, bundle, unix_time()));
    RunningMatch::new(context).map_err(|error| refuse(error.0))
}

fn refuse(message: String) -> Refusal {
    Refusal::new(ErrorCode::BadOption, message)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use labcade_match::Plan;
    use labcade_shared::{
        message::{Join, Outcome},
        replay::Replay,
    };

    use super::play;
    use crate::{catalog::Catalog, replays::Replays, store::Store};

    fn plan(options: &[(&str, &str)]) -> Plan {
        let (name, pack) = Catalog::new(None).pack("demolition", None).unwrap();
        let options = options.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let join = Join { seed: Some(1), options, ..Join::default() };
        Plan::new(&name, pack, &join, Vec::new()).unwrap()
    }

    #[test]
    fn a_match_between_bots_is_played_out_the_same_each_time_and_leaves_a_replay() {
        let data = tempfile::tempdir().unwrap();
        let catalog = Arc::new(Catalog::new(None));
        let store = Arc::new(Store::open(data.path()).unwrap());
        let replays = Replays::new(data.path(), u64::MAX, store, catalog, Default::default());
        replays.open(Default::default()).unwrap();
        let bots = plan(&[("mode", "versus"), ("bot0", "hunter"), ("bot1", "rookie")]);
        let [first, second] =
            [(); 2].map(|()| play(&bots, &replays, |it| it.tick >= 1_000).unwrap());
        assert_eq!((first.ticks, &first.seats), (1_000, &second.seats));
        assert_ne!(first.seats[0].outcome, Outcome::Abandoned);
        let replay = Replay::open(replays.read(&first.facts.id).unwrap()).unwrap();
        let mut ticks = Vec::new();
        replay.for_each_tick(|scene| ticks.push(scene.tick)).unwrap();
        assert!(ticks.into_iter().eq(0..=1_000));
        assert!(play(&plan(&[]), &replays, |_| true).is_err());
        assert_eq!(replays.erase(|facts| facts.id == first.facts.id), 1);
        assert_eq!([&first, &second].map(|it| replays.exists(&it.facts.id)), [false, true]);
    }
}
