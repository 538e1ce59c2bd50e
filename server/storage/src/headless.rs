//! Plays a match between bots with no room, as fast as one thread can.

use std::sync::Arc;

use labcade_match::{Event, FinishedMatch, MatchContext, Plan, Refusal, RunningMatch};
use labcade_shared::{
    message::{ErrorCode, Outcome},
    scene::{Phase, Scene},
};
use labcade_support::unix_time;

use crate::replays::{ReplayWriter, Replays};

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
    let refuse = |message| Refusal::new(ErrorCode::BadOption, message);
    let bundle = replays.catalog().bundle(&plan.pack);
    let context = Arc::new(MatchContext::new(plan.clone(), None, bundle, unix_time()));
    let mut running = RunningMatch::new(context.clone()).map_err(|error| refuse(error.0))?;
    if running.state.has_people() {
        return Err(refuse("only a match between bots can be played out".into()));
    }
    let mut writer = ReplayWriter::new(replays, context);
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
