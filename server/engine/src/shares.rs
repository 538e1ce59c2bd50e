//! Decides which rooms give way when rooms or time run short, and whose joins must wait.
//!
//! A class shares one address, and a script can be a new guest at each join, so neither an address
//! nor an id tells who uses most. Rooms are therefore counted in three ways: by their opener, by
//! their opener's name, and all together if they were dropped unplayed.

use std::{
    cmp::Reverse,
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use labcade_match::{Clock, Identity, seconds};
use labcade_support::name_stem;

use crate::RoomId;

/// No person plays in this many rooms at once.
const MANY_FOR_ONE_OPENER: usize = 10;
/// A class may all be called Guest, but not with this many rooms that no one plays in.
const MANY_FOR_ONE_NAME: usize = 32;
/// This many dropped rooms may go on playing, or this few once the server is half busy.
const MAX_DROPPED_PLAYING: [usize; 2] = [32, 4];
/// One decision closes a quarter of a hog's rooms, up to this many, so that few joins need a decision.
const ROOMS_AT_ONCE: usize = 16;
/// A user's joins wait for this long after they were last found to use too much.
const LIMITED_TIME: Clock = seconds(10);

/// Whoever opened a room.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct User {
    id: u64,
    name: u64,
}

/// How one room that may be closed is being used.
pub(crate) struct RoomUse {
    pub room: RoomId,
    pub opener: User,
    pub opened_at: Clock,
    /// The match is a guest's attempt at a contest. It gives way only as one of a flood.
    pub is_attempt: bool,
    /// A player or a spectator is connected.
    pub is_attended: bool,
    /// Someone left moments ago, and may only be reconnecting.
    pub is_just_left: bool,
    /// No one has played in the room, or everyone left it within moments.
    pub is_unplayed: bool,
    /// The match plays every tick.
    pub takes_time: bool,
}

/// What has run short.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shortage {
    Rooms,
    Time,
}

/// How much everyone uses at one moment.
pub(crate) struct Census {
    rooms: Vec<RoomUse>,
    /// The counts for each opener's id, and for each name.
    counts: HashMap<u64, Counts>,
    dropped: usize,
}

#[derive(Clone, Copy, Default)]
struct Counts {
    all: usize,
    unplayed: usize,
    dropped: usize,
}

/// The users whose joins wait, each until a time.
#[derive(Default)]
pub(crate) struct Throttle(HashMap<u64, Clock>);

impl User {
    pub fn of(player: &Identity) -> Self {
        let hash = |key: (u8, &str)| {
            let mut hasher = DefaultHasher::new();
            key.hash(&mut hasher);
            hasher.finish()
        };
        Self { id: hash((0, &player.id)), name: hash((1, &name_stem(&player.name))) }
    }
}

impl RoomUse {
    /// Returns true if everyone has gone from a room that no one played in.
    pub fn is_dropped(&self) -> bool {
        self.is_unplayed && !self.is_attended
    }
}

impl Census {
    pub fn new(rooms: Vec<RoomUse>) -> Self {
        let mut counts = HashMap::<_, Counts>::with_capacity(rooms.len() + 1);
        for room in &rooms {
            for key in [room.opener.id, room.opener.name] {
                let counts = counts.entry(key).or_default();
                counts.all += 1;
                counts.unplayed += usize::from(room.is_unplayed);
                counts.dropped += usize::from(room.is_dropped());
            }
        }
        Self { dropped: rooms.iter().filter(|room| room.is_dropped()).count(), rooms, counts }
    }

    /// Chooses the rooms to close for a newcomer, or for the lab if there is none. The list is
    /// empty if the newcomer must be refused.
    pub fn rooms_to_close(&self, shortage: Shortage, newcomer: Option<User>) -> Vec<&RoomUse> {
        let own_excess = newcomer.map_or(0, |user| self.excess(user));
        let may_close = |room: &&RoomUse| {
            let is_own =
                newcomer.is_some_and(|it| it.id == room.opener.id || it.name == room.opener.name);
            match room.is_attended {
                _ if room.is_attempt && !self.is_in_flood(room) => false,
                true => !is_own && self.excess_of(room) > 2 * own_excess,
                false => self.weight(room) >= own_excess,
            }
        };
        let helps = |room: &&RoomUse| {
            shortage == Shortage::Rooms
                || (room.takes_time && (room.is_attended || !room.is_just_left))
        };
        let mut rooms = self.heaviest_first(self.rooms.iter().filter(helps).filter(may_close));
        let Some(&first) = rooms.first() else { return rooms };
        let is_hog = self.excess_of(first) > 0 || self.is_anonymous(first);
        rooms.truncate(if is_hog { (self.weight(first) / 4).clamp(1, ROOMS_AT_ONCE) } else { 1 });
        rooms.retain(|room| self.rank(room) == self.rank(first));
        rooms
    }

    /// Chooses the dropped rooms that may not go on playing.
    pub fn dropped_over_budget(&self, is_half_busy: bool) -> Vec<&RoomUse> {
        let mut rooms = self.heaviest_first(
            self.rooms.iter().filter(|it| it.is_dropped() && it.takes_time && !it.is_attempt),
        );
        let [sure, if_busy] = MAX_DROPPED_PLAYING.map(|most| rooms.len().saturating_sub(most));
        let more =
            rooms.split_off(sure).into_iter().take(if is_half_busy { if_busy - sure } else { 0 });
        rooms.extend(more.filter(|room| !room.is_just_left));
        rooms
    }

    /// Returns true if some room could give way under overload.
    pub fn has_time_to_spare(&self) -> bool {
        self.rooms.iter().any(|it| it.takes_time && (!it.is_attended || self.excess_of(it) > 0))
    }

    /// Returns true if a room is only one of many that were dropped under different names.
    pub fn is_anonymous(&self, room: &RoomUse) -> bool {
        room.is_dropped()
            && self.dropped > MANY_FOR_ONE_NAME
            && self.of(room.opener.name).all < MANY_FOR_ONE_OPENER
    }

    fn heaviest_first<'a>(&self, rooms: impl Iterator<Item = &'a RoomUse>) -> Vec<&'a RoomUse> {
        let mut rooms = Vec::from_iter(rooms);
        rooms.sort_by_cached_key(|room| (Reverse(self.rank(room)), room.opened_at));
        rooms
    }

    fn rank(&self, room: &RoomUse) -> (usize, bool, bool, bool) {
        (self.weight(room), !room.is_attempt, !room.is_attended, room.is_unplayed)
    }

    fn weight(&self, room: &RoomUse) -> usize {
        let own = self.of(room.opener.id).all;
        let like_it = match (room.is_attended, room.is_unplayed) {
            (false, true) => self.dropped.max(self.of(room.opener.name).all),
            (true, true) => self.of(room.opener.name).unplayed,
            (_, false) => self.of(room.opener.name).all - self.of(room.opener.name).unplayed,
        };
        own.max(like_it)
    }

    /// Counts a user's rooms if they are more than any person needs, and otherwise returns 0.
    fn excess(&self, user: User) -> usize {
        let by_id = Some(self.of(user.id).all).filter(|&count| count >= MANY_FOR_ONE_OPENER);
        let by_name = Some(self.of(user.name).unplayed).filter(|&count| count >= MANY_FOR_ONE_NAME);
        by_id.max(by_name).unwrap_or(0)
    }

    /// A room that someone plays in answers for its own opener only, and not for their namesakes.
    fn excess_of(&self, room: &RoomUse) -> usize {
        let own = Some(self.of(room.opener.id).all).filter(|&count| count >= MANY_FOR_ONE_OPENER);
        if room.is_unplayed { self.excess(room.opener) } else { own.unwrap_or(0) }
    }

    fn is_in_flood(&self, room: &RoomUse) -> bool {
        room.is_unplayed && (self.excess(room.opener) > 0 || self.is_anonymous(room))
    }

    fn of(&self, key: u64) -> Counts {
        self.counts.get(&key).copied().unwrap_or_default()
    }
}

impl Throttle {
    /// Slows the users who keep dropping rooms, and frees those who have stopped.
    pub fn update(&mut self, census: &Census, now: Clock) {
        self.0.retain(|_, until| *until > now);
        let many = census.counts.iter().filter(|(_, counts)| counts.dropped >= MANY_FOR_ONE_NAME);
        self.0.extend(many.map(|(&key, _)| (key, now + LIMITED_TIME)));
    }

    pub fn slows(&self, user: User) -> bool {
        self.0.contains_key(&user.id) || self.0.contains_key(&user.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a room is attended, and whether it is unplayed.
    type State = (bool, bool);
    const DROPPED: State = (false, true);
    const AWAY: State = (false, false);
    const IDLE: State = (true, true);
    const PLAYING: State = (true, false);

    fn user(id: &str, name: &str) -> User {
        User::of(&Identity { id: id.into(), name: name.into() })
    }

    /// Ada has the oldest room, and is away from it. The others follow.
    fn census(others: impl Iterator<Item = (User, State)>) -> Census {
        let rooms = [(user("ada", "Ada"), AWAY)].into_iter().chain(others).zip(0..);
        let room = |((opener, (is_attended, is_unplayed)), opened_at)| {
            let room = RoomId::default();
            RoomUse {
                room,
                opener,
                opened_at,
                is_attempt: false,
                is_just_left: false,
                is_attended,
                is_unplayed,
                takes_time: true,
            }
        };
        Census::new(rooms.map(room).collect())
    }

    fn closed_for(census: &Census, newcomer: User) -> Vec<Clock> {
        census
            .rooms_to_close(Shortage::Rooms, Some(newcomer))
            .iter()
            .map(|it| it.opened_at)
            .collect()
    }

    #[test]
    fn a_script_gives_way_before_a_person_who_is_away_however_it_names_itself() {
        let letters = |number: usize| {
            number.to_string().bytes().map(|it| char::from(it + 49)).collect::<String>()
        };
        let scripts: [&dyn Fn(usize) -> (User, State); 6] = [
            &|_| (user("bot", "Bot"), PLAYING),
            &|number| (user(&letters(number), "Ada"), DROPPED),
            &|number| (user(&letters(number), &letters(number)), DROPPED),
            &|number| (user(&letters(number), &format!("Bot {number}")), AWAY),
            &|number| (user(&letters(number), &format!("Bot {number}")), IDLE),
            &|number| (user("bot", &letters(number)), IDLE),
        ];
        for (index, script) in scripts.into_iter().enumerate() {
            let census = census((0..100).map(script));
            let closed = closed_for(&census, user("bo", "Bo"));
            assert!(closed.first() == Some(&1) && !closed.contains(&0), "script {index}");
            assert!(!closed_for(&census, script(100).0).contains(&0), "script {index}");
        }
    }

    #[test]
    fn namesakes_who_only_sit_there_cost_no_one_their_match() {
        let guest = |number: usize| {
            (user(&number.to_string(), "Guest"), if number < 38 { PLAYING } else { IDLE })
        };
        let mut census = census((0..70).map(guest));
        assert_eq!(closed_for(&census, user("bo", "Bo")), Vec::from_iter(39..47));

        census
            .rooms
            .iter_mut()
            .for_each(|room| room.takes_time = room.is_attended && !room.is_unplayed);
        assert!(
            !census.has_time_to_spare() && census.rooms_to_close(Shortage::Time, None).is_empty()
        );
    }

    #[test]
    fn a_busy_server_lets_someone_who_has_just_dropped_out_reconnect() {
        let mut census =
            census((0..10).map(|number| (user(&number.to_string(), "Guest"), DROPPED)));
        assert_eq!([false, true].map(|is_busy| census.dropped_over_budget(is_busy).len()), [0, 6]);
        census.rooms.iter_mut().for_each(|room| room.is_just_left = true);
        assert!(
            census.dropped_over_budget(true).is_empty()
                && census.rooms_to_close(Shortage::Time, None).is_empty()
        );
    }

    #[test]
    fn a_guests_attempt_gives_way_only_as_one_of_a_flood() {
        for (count, closed) in [(5, vec![0]), (40, Vec::from_iter(1..=10))] {
            let mut census =
                census((0..count).map(|number| (user(&number.to_string(), "Guest"), DROPPED)));
            census.rooms.iter_mut().skip(1).for_each(|room| room.is_attempt = true);
            assert_eq!(closed_for(&census, user("bo", "Bo")), closed);
        }
    }

    #[test]
    fn a_class_that_plays_under_one_name_never_gives_way_but_an_empty_room_does() {
        let mut census =
            census((0..100).map(|number| (user(&number.to_string(), "Guest"), PLAYING)));
        assert_eq!(closed_for(&census, user("bo", "Bo")), [0]);
        census.rooms.remove(0);
        assert_eq!(closed_for(&census, user("bo", "Bo")), [0; 0]);
    }
}
