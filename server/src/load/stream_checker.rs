//! Checks each user's stream of scenes for ticks that are missing, late, or different from what
//! the room's other users got.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use labcade_shared::{
    Name, TICKS_PER_SECOND,
    scene::{Phase, Scene},
};

use super::stats::Measurements;

/// A room's history covers two seconds. A stream that is further behind is not compared, but its
/// delay fails the test anyway.
const KEPT_SCENES: usize = 120;

/// What the users of one room have received, taken together.
#[derive(Default)]
pub struct RoomHistory {
    /// Whether the first match is past its countdown.
    pub has_begun: bool,
    /// Whether one of the room's spectators decodes scenes. Streams are checked only in such rooms.
    pub is_sampled: bool,
    /// The scenes of the latest ticks, each from the first user to receive that tick.
    recent: VecDeque<Scene>,
    /// The match's id, and the time of its tick 0 as estimated from the least delayed tick so far.
    match_start: Option<(Name, Instant)>,
}

impl RoomHistory {
    /// Returns how much more this tick was delayed than the match's least delayed tick.
    fn delay(&mut self, scene: &Scene, now: Instant) -> Duration {
        let played = Duration::from_secs(scene.tick.into()) / TICKS_PER_SECOND;
        let implied_start = now.checked_sub(played).unwrap_or(now);
        match &self.match_start {
            Some((id, start)) if *id == scene.match_id && *start <= implied_start => {
                implied_start - *start
            }
            _ => {
                self.match_start = Some((scene.match_id.clone(), implied_start));
                Duration::ZERO
            }
        }
    }

    /// Compares a scene with the first that was received for its tick, or keeps it as that first.
    fn compare(&mut self, scene: &Scene, measured: &mut Measurements) {
        let is_same_tick =
            |kept: &&Scene| kept.tick == scene.tick && kept.match_id == scene.match_id;
        if let Some(first) = self.recent.iter().rfind(is_same_tick) {
            measured.compared_scenes += 1;
            measured.wrong_scenes += u64::from(first != scene);
            return;
        }
        if self.recent.len() == KEPT_SCENES {
            self.recent.pop_front();
        }
        self.recent.push_back(scene.clone());
    }
}

/// Checks the stream of one user.
#[derive(Default)]
pub struct StreamChecker {
    pub is_spectator: bool,
    previous: Option<Scene>,
}

impl StreamChecker {
    pub fn handle_scene(
        &mut self,
        scene: &Scene,
        now: Instant,
        history: &mut RoomHistory,
        measured: &mut Measurements,
    ) {
        history.has_begun |= !matches!(scene.phase, Phase::Waiting | Phase::Countdown);
        if !history.is_sampled {
            return;
        }
        if scene.phase == Phase::Paused {
            // Ticks stand still during a pause, so the estimate must be made again.
            history.match_start = None;
        }
        let Some(mut predicted) = self.previous.replace(scene.clone()) else { return };
        if predicted.match_id != scene.match_id || predicted.tick >= scene.tick {
            return;
        }
        predicted.advance();
        if predicted.tick < scene.tick {
            measured.missed_ticks += u64::from(scene.tick - predicted.tick);
            return;
        }
        history.compare(scene, measured);
        let delay = history.delay(scene, now);
        if self.is_spectator {
            measured.tick_delay.add(delay);
            if predicted != *scene {
                measured.spectator_delay.add(delay);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, Instant};

    use labcade_shared::scene::Scene;

    use super::{Measurements, RoomHistory, StreamChecker};

    /// Checks the streams of one room's spectators. Each scene is given as its tick, its level and
    /// its arrival in milliseconds after the start.
    fn check(streams: &[&[(u32, u32, u64)]]) -> Measurements {
        let mut history = RoomHistory { is_sampled: true, ..RoomHistory::default() };
        let (start, mut measured) = (Instant::now(), Measurements::default());
        for stream in streams {
            let mut checker = StreamChecker { is_spectator: true, previous: None };
            for &(tick, level, ms) in *stream {
                let now = start + Duration::from_millis(ms);
                checker.handle_scene(
                    &Scene { tick, level, ..Scene::default() },
                    now,
                    &mut history,
                    &mut measured,
                );
            }
        }
        measured
    }

    #[test]
    fn a_gap_and_a_scene_that_differs_are_counted() {
        let whole = [(0, 0, 0), (1, 0, 0), (2, 0, 0), (3, 0, 0)];
        let measured =
            check(&[&whole, &[(0, 0, 0), (3, 0, 0)], &[(1, 0, 0), (2, 0, 0), (3, 9, 0)]]);
        assert_eq!(
            (measured.missed_ticks, measured.compared_scenes, measured.wrong_scenes),
            (2, 2, 1)
        );
    }

    #[test]
    fn delay_is_counted_from_when_a_tick_was_due_and_a_quiet_tick_is_no_change() {
        let prompt = [(2, 0, 33), (3, 0, 50)];
        let measured = check(&[&prompt, &[(5, 0, 170), (6, 1, 170)], &[(8, 0, 400), (9, 0, 400)]]);
        let changes = measured.spectator_delay.percentiles();
        assert_eq!(
            (changes.count, changes.max, measured.tick_delay.percentiles().max),
            (1, 70.0, 250.0)
        );
    }
}
