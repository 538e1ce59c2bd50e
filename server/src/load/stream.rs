//! Checking a stream: no tick missing, none late, and each as the room's other users saw it.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use labcade_shared::{
    Name, TICKS_PER_SECOND,
    scene::{Phase, Scene},
};

use super::Tally;

/// Two seconds. A stream that is further behind is not compared, and fails on its delay.
const KEPT_SCENES: usize = 120;

/// What the users of one room have seen between them.
#[derive(Default)]
pub struct Witness {
    pub has_begun: bool,
    /// Whether a spectator checks this room.
    pub is_sampled: bool,
    /// The last ticks, as the first to get each saw it.
    recent: VecDeque<Scene>,
    /// When the match's tick 0 was played, going by the promptest tick so far.
    origin: Option<(Name, Instant)>,
}

impl Witness {
    /// How much later than the promptest tick this one came.
    fn delay(&mut self, scene: &Scene, now: Instant) -> Duration {
        let played = Duration::from_secs(scene.tick.into()) / TICKS_PER_SECOND;
        let implied = now.checked_sub(played).unwrap_or(now);
        self.origin.take_if(|(id, origin)| *id != scene.match_id || implied < *origin);
        implied - self.origin.get_or_insert_with(|| (scene.match_id.clone(), implied)).1
    }

    fn compare(&mut self, scene: &Scene, tally: &mut Tally) {
        let is_same_tick = |it: &&Scene| it.tick == scene.tick && it.match_id == scene.match_id;
        if let Some(first) = self.recent.iter().rfind(is_same_tick) {
            tally.compared_scenes += 1;
            tally.wrong_scenes += u64::from(first != scene);
            return;
        }
        if self.recent.len() == KEPT_SCENES {
            self.recent.pop_front();
        }
        self.recent.push_back(scene.clone());
    }
}

/// One user's place in a stream.
#[derive(Default)]
pub struct Follower {
    pub is_spectator: bool,
    last: Option<Scene>,
}

impl Follower {
    pub fn see(&mut self, scene: &Scene, now: Instant, witness: &mut Witness, tally: &mut Tally) {
        witness.has_begun |= !matches!(scene.phase, Phase::Waiting | Phase::Countdown);
        if !witness.is_sampled {
            return;
        }
        if scene.phase == Phase::Paused {
            witness.origin = None;
        }
        let last = self.last.replace(scene.clone());
        let last = last.filter(|last| last.match_id == scene.match_id && last.tick < scene.tick);
        let Some(mut foreseen) = last else { return };
        foreseen.advance();
        if foreseen.tick < scene.tick {
            tally.missed_ticks += u64::from(scene.tick - foreseen.tick);
            return;
        }
        witness.compare(scene, tally);
        let delay = witness.delay(scene, now);
        if self.is_spectator {
            tally.tick_delay.add(delay);
            if foreseen != *scene {
                tally.spectator_delay.add(delay);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use labcade_shared::scene::Scene;

    use super::{Follower, Tally, Witness};

    /// Each stream is a spectator's (tick, level, milliseconds after the start) in one room.
    fn tally(streams: &[&[(u32, u32, u64)]]) -> Tally {
        let mut witness = Witness { is_sampled: true, ..Witness::default() };
        let (start, mut tally) = (Instant::now(), Tally::default());
        for stream in streams {
            let mut follower = Follower { is_spectator: true, last: None };
            for &(tick, level, ms) in *stream {
                let now = start + Duration::from_millis(ms);
                follower.see(
                    &Scene { tick, level, ..Scene::default() },
                    now,
                    &mut witness,
                    &mut tally,
                );
            }
        }
        tally
    }

    #[test]
    fn a_gap_and_a_scene_that_differs_are_counted() {
        let whole = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)];
        let tally = tally(&[&whole, &[(0, 0, 0), (3, 0, 0)], &[(1, 0, 0), (2, 0, 0), (3, 9, 0)]]);
        assert_eq!((tally.missed_ticks, tally.compared_scenes, tally.wrong_scenes), (2, 2, 1));
    }

    #[test]
    fn delay_is_counted_from_when_a_tick_was_due_and_a_quiet_tick_is_no_change() {
        let prompt = [(2, 0, 33), (3, 0, 50)];
        let tally = tally(&[&prompt, &[(5, 0, 170), (6, 1, 170)], &[(8, 0, 400), (9, 0, 400)]]);
        let changes = tally.spectator_delay.spread();
        assert_eq!((changes.count, changes.max, tally.tick_delay.spread().max), (1, 70.0, 250.0));
    }
}
