//! Chooses the rooms that are on the wall, so that every match gets its turn.

use std::collections::BTreeMap;

use labcade_shared::{message::RoomListing, scene::Phase, timeline::Seconds};

/// The most matches on the wall at once.
const PLACES: usize = 16;
/// How long a match stays while others wait.
const TURN: Seconds = 20.0;
/// The least time between swaps, so that the wall never changes all at once.
const SWAP_GAP: Seconds = 1.5;

/// The rooms that are shown, in the order of their tiles.
#[derive(Default)]
pub struct Rotation {
    shown: Vec<String>,
    /// When each open room last came onto the wall.
    turn_began: BTreeMap<String, Seconds>,
    swapped_at: Seconds,
}

impl Rotation {
    /// Returns the rooms to show now. The `featured` one is first, and keeps its place.
    pub fn update(
        &mut self,
        rooms: &[RoomListing],
        featured: Option<&str>,
        now: Seconds,
    ) -> &[String] {
        let open: BTreeMap<_, _> =
            rooms.iter().map(|room| (room.room.as_str(), room.phase)).collect();
        self.shown.retain(|room| open.contains_key(room.as_str()));
        self.turn_began.retain(|room, _| open.contains_key(room.as_str()));
        if let Some(place) = self.shown.iter().position(|room| Some(room.as_str()) == featured) {
            self.shown.swap(0, place);
        }

        let idle = |room: &str| !matches!(open.get(room), Some(Phase::Playing | Phase::Countdown));
        while let Some(next) = self.longest_waiting(open.keys().copied(), idle) {
            if self.shown.len() < PLACES {
                self.shown.push(next.into());
            } else if let Some(place) = self.place_to_give_up(idle(next), idle, now) {
                self.shown[place] = next.into();
                self.swapped_at = now;
            } else {
                break;
            }
            self.turn_began.insert(next.into(), now);
        }
        &self.shown
    }

    fn began(&self, room: &str) -> Seconds {
        self.turn_began.get(room).copied().unwrap_or(Seconds::NEG_INFINITY)
    }

    fn longest_waiting<'a>(
        &self,
        open: impl Iterator<Item = &'a str>,
        idle: impl Fn(&str) -> bool,
    ) -> Option<&'a str> {
        let waiting = open.filter(|room| !self.shown.iter().any(|shown| shown == room));
        waiting.min_by(|a, b| idle(a).cmp(&idle(b)).then(self.began(a).total_cmp(&self.began(b))))
    }

    /// Returns the tile that a waiting room may take. A room that is not in play gives way first,
    /// and never takes the place of one that is.
    fn place_to_give_up(
        &self,
        newcomer_idle: bool,
        idle: impl Fn(&str) -> bool,
        now: Seconds,
    ) -> Option<usize> {
        let due = self.shown.iter().enumerate().skip(1).filter(|(_, room)| {
            let had_turn = now - self.began(room) >= TURN;
            if newcomer_idle { had_turn && idle(room) } else { had_turn || idle(room) }
        });
        let first = due.min_by(|(_, a), (_, b)| {
            idle(b).cmp(&idle(a)).then(self.began(a).total_cmp(&self.began(b)))
        });
        first.map(|(place, _)| place).filter(|_| now - self.swapped_at >= SWAP_GAP)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn rooms(count: usize) -> Vec<RoomListing> {
        (0..count)
            .map(|n| RoomListing { room: format!("R{n:03}"), ..RoomListing::default() })
            .collect()
    }

    #[test]
    fn every_match_of_a_large_class_gets_a_turn_while_the_featured_one_stays_first() {
        let (rooms, mut rotation, mut seen) = (rooms(200), Rotation::default(), BTreeSet::new());
        rotation.update(&rooms, None, 0.0);
        for half_seconds in 0..620 {
            let shown = rotation.update(&rooms, Some("R007"), f64::from(half_seconds) / 2.0);
            assert_eq!((shown.len(), shown[0].as_str()), (16, "R007"));
            seen.extend(shown.iter().cloned());
        }
        assert_eq!(seen.len(), 200);
    }

    #[test]
    fn matches_in_play_come_first_and_closed_rooms_are_forgotten() {
        let (mut rooms, mut rotation) = (rooms(17), Rotation::default());
        rooms[3].phase = Phase::Lost;
        for now in [0.0, 100.0] {
            assert!(!rotation.update(&rooms, None, now).contains(&rooms[3].room));
        }
        assert_eq!(rotation.update(&rooms[..2], None, 101.0), ["R000", "R001"]);
        assert_eq!(rotation.turn_began.len(), 2);
    }
}
