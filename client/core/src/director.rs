//! Picks the match that the wall enlarges, from scenes and events alone.

use std::collections::BTreeMap;

use labcade_shared::{
    Seat,
    scene::{Event, Phase, Scene, Value},
    timeline::{Frame, Seconds},
};

/// A match stays enlarged at least this long, so that an audience can take it in.
const MIN_FEATURED_TIME: Seconds = 8.0;
/// After that, the enlarged match loses this many points a second, so that others get a turn.
const OVERTIME_PENALTY: f64 = 2.0;
/// The enlarged match starts with this many extra points, so that ties do not flicker.
const FEATURED_BONUS: f64 = 15.0;
/// How long an enlarged match stays once it is over, for its end screen.
const END_SCREEN_TIME: Seconds = 4.0;
/// The excitement of events fades to about a third in this time.
const EXCITEMENT_FADE: Seconds = 5.0;
/// The most points that events can give. This is less than sudden death is worth.
const MAX_EXCITEMENT: f64 = 50.0;
/// A match that has not been observed for this long has left the wall.
const OBSERVATION_TIMEOUT: Seconds = 1.0;

/// A measure of how much is at stake in a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stakes {
    /// The score: 0 outside play, 10 in quiet play, and 100 or more at a climax.
    pub points: u32,
    /// A caption for whatever contributes the most points.
    pub reason: Option<&'static str>,
}

/// Returns what is at stake in a scene, judged by its phase, level, seats and the HUD values
/// `lives`, `time`, `health`, `score` and `sudden_death`.
pub fn stakes(scene: &Scene) -> Stakes {
    if scene.phase != Phase::Playing {
        return Stakes::default();
    }
    let seats = Seat::try_from(scene.players.len().max(1)).unwrap_or(Seat::MAX);
    let each = |name| (0..seats).filter_map(move |seat| scene.hud.for_seat(seat, name)?.number());
    let mut scores: Vec<_> = scene.hud.seats.iter().filter_map(|it| it.number("score")).collect();
    scores.sort_unstable_by(|first, second| second.cmp(first));
    let close = matches!(scores[..], [best, next, ..] if best > 0 && next >= best - best / 10);
    let time = each("time").min().filter(|seconds| (0..=30).contains(seconds));

    let parts = [
        (scene.hud.shared.get("sudden_death") == Some(&Value::Flag(true)), 100, "SUDDEN DEATH"),
        (time.is_some(), 60 - time.unwrap_or(0) as u32, "TIME IS RUNNING OUT"),
        (each("lives").any(|lives| lives == 1), 35, "LAST LIFE"),
        (each("health").any(|health| (1..=25).contains(&health)), 30, "LOW HEALTH"),
        (close, 25, "NECK AND NECK"),
        (seats > 1, 10, "SEVERAL PLAYERS"),
        (scene.level > 0, scene.level.min(5) * 4, "FAR ALONG"),
    ];
    let parts = parts.into_iter().filter(|(holds, ..)| *holds);
    Stakes {
        points: 10 + parts.clone().map(|(_, points, _)| points).sum::<u32>(),
        reason: parts.rev().max_by_key(|(_, points, _)| *points).map(|(.., reason)| reason),
    }
}

/// Returns the points of excitement that some events bring.
pub fn excitement(events: &[Event]) -> u32 {
    let points = |event: &Event| match event.kind.as_str() {
        Event::LEVEL => 25,
        Event::DEATH => 15,
        _ => 1,
    };
    events.iter().map(points).fold(0, u32::saturating_add)
}

/// Watches every match on the wall and features one.
#[derive(Clone, Debug, Default)]
pub struct Director {
    matches: BTreeMap<String, Observed>,
    /// The featured room's code, and when it was first featured.
    featured: Option<(String, Seconds)>,
}

#[derive(Clone, Debug, Default)]
struct Observed {
    at: Seconds,
    playing_at: Option<Seconds>,
    stakes: Stakes,
    excitement: f64,
}

impl Director {
    /// Records a match's latest frame.
    pub fn observe(&mut self, room: &str, frame: &Frame, now: Seconds) {
        let seen = self.matches.entry(room.into()).or_default();
        let faded = seen.excitement * (-(now - seen.at).max(0.0) / EXCITEMENT_FADE).exp();
        seen.excitement = (faded + f64::from(excitement(&frame.events))).min(MAX_EXCITEMENT);
        seen.stakes = stakes(&frame.scene);
        seen.at = now;
        if seen.stakes.points > 0 {
            seen.playing_at = Some(now);
        }
    }

    /// Returns the room to enlarge, or `None` while no match is being played.
    pub fn featured(&mut self, now: Seconds) -> Option<&str> {
        self.matches.retain(|_, seen| now - seen.at <= OBSERVATION_TIMEOUT);
        self.featured.take_if(|(room, _)| {
            let playing_at = self.matches.get(room).and_then(|seen| seen.playing_at);
            playing_at.is_none_or(|then| now - then > END_SCREEN_TIME)
        });
        let points = |seen: &Observed| f64::from(seen.stakes.points) + seen.excitement;
        let to_beat = self.featured.as_ref().and_then(|(room, since)| {
            let seen = self.matches.get(room)?;
            let overtime = now - since - MIN_FEATURED_TIME;
            let safe = overtime < 0.0 || seen.stakes.points == 0;
            Some(if safe {
                f64::INFINITY
            } else {
                points(seen) + FEATURED_BONUS - overtime * OVERTIME_PENALTY
            })
        });
        let current = self.featured.as_ref().map(|(room, _)| room);
        let rivals =
            self.matches.iter().filter(|it| it.1.stakes.points > 0 && Some(it.0) != current);
        let best = rivals.max_by(|first, second| points(first.1).total_cmp(&points(second.1)));
        if let Some((room, _)) = best.filter(|it| to_beat.is_none_or(|bar| points(it.1) > bar)) {
            self.featured = Some((room.clone(), now));
        }
        self.featured.as_ref().map(|(room, _)| room.as_str())
    }

    /// Returns a caption that says what is at stake in the enlarged match.
    pub fn reason(&self) -> Option<&'static str> {
        self.matches.get(&self.featured.as_ref()?.0)?.stakes.reason
    }
}
