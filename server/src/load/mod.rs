//! Trying a server with simulated players and spectators, all on one thread.

mod delays;
mod hands;
mod report;
mod stream;
mod target;
mod user;

use std::{
    cell::RefCell,
    collections::BTreeMap,
    rc::Rc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, stream::iter};
use labcade_shared::message::{ClientMessage, Join, Watch};
use tokio::{
    sync::watch,
    task::{JoinSet, LocalSet},
    time::{sleep, timeout},
};

use delays::Delays;
pub use report::Report;
use stream::Witness;
pub use target::Target;
use user::User;

/// Handshakes in flight, as when a class arrives together.
const ARRIVING_AT_ONCE: usize = 32;
/// About how many spectators decode and check their streams. The rest only count bytes.
const SAMPLE: u32 = 48;
/// Lets the arrivals' work end, and every stream show when its ticks are due.
const WARM_UP: Duration = Duration::from_millis(500);
/// For a handshake, a welcome or a countdown.
const PATIENCE: Duration = Duration::from_secs(15);
const FAREWELL: Duration = Duration::from_secs(10);
/// In less time, a quiet room may have sent nothing.
const SHORTEST_TRIAL: Duration = Duration::from_secs(1);
const TOO_SOON: &str = "the trial was interrupted too soon to judge the server";
/// How often this program checks that it is itself on time.
const PULSE: Duration = Duration::from_millis(10);

/// What to try.
pub struct Trial {
    pub target: Target,
    /// Opens each room.
    pub join: Join,
    pub rooms: u32,
    pub spectators: u32,
    pub length: Duration,
}

/// What the users have seen while being measured.
#[derive(Default)]
struct Tally {
    inputs: u64,
    key_delay: Delays,
    /// Of the ticks that changed something.
    spectator_delay: Delays,
    /// Of all ticks. A quiet one is only known to be quiet when the next record comes.
    tick_delay: Delays,
    /// How late this program's own timers were.
    own_delay: Delays,
    player_bytes: u64,
    spectator_bytes: u64,
    spectator_frames: u64,
    missed_ticks: u64,
    compared_scenes: u64,
    wrong_scenes: u64,
}

/// What the users share.
#[derive(Default)]
struct Ledger {
    tally: Tally,
    players: u32,
    spectators: u32,
    /// How many users met each trouble, from the start.
    troubles: BTreeMap<String, u32>,
}

impl Ledger {
    fn note(&mut self, trouble: String) {
        *self.troubles.entry(trouble).or_default() += 1;
    }
}

struct Crowd<'a> {
    trial: &'a Trial,
    ledger: Rc<RefCell<Ledger>>,
    users: RefCell<JoinSet<()>>,
    /// Set when it is time to leave.
    dismissal: watch::Sender<bool>,
}

struct Room {
    code: String,
    witness: Rc<RefCell<Witness>>,
}

impl Trial {
    /// Calls `on_start` when everyone is in. An interrupt ends the trial early. Fails, with the
    /// cause, if not even one room can be opened or nothing was measured.
    pub fn run(&self, on_start: impl FnOnce()) -> Result<Report, String> {
        let _ = rlimit::increase_nofile_limit(u64::MAX);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let crowd = Crowd {
            trial: self,
            ledger: Rc::default(),
            users: RefCell::default(),
            dismissal: watch::Sender::new(false),
        };
        LocalSet::new().block_on(&runtime.map_err(|error| error.to_string())?, async {
            let report = match unless_interrupted(crowd.gather()).await {
                Some(Ok(())) => crowd.measure(on_start).await.ok_or_else(|| TOO_SOON.into()),
                Some(Err(cause)) => Err(format!("cannot play on {}: {cause}", self.target)),
                None => Err(TOO_SOON.into()),
            };
            crowd.dismissal.send_replace(true);
            unless_interrupted(timeout(FAREWELL, crowd.users.take().join_all())).await;
            report
        })
    }
}

async fn unless_interrupted<T>(work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        outcome = work => Some(outcome),
        Ok(()) = tokio::signal::ctrl_c() => None,
    }
}

impl Crowd<'_> {
    async fn gather(&self) -> Result<(), String> {
        let mut rooms = vec![self.open_room(0).await?];
        let others = (1..self.trial.rooms).map(|number| self.open_room(number));
        rooms.extend(self.arrive(others).await);
        let watched = rooms.iter().cycle().zip(0..self.trial.spectators);
        self.arrive(watched.map(|(room, number)| self.watch(room, number))).await;
        let counting_down = async {
            while !rooms.iter().all(|room| room.witness.borrow().has_begun) {
                sleep(PULSE).await;
            }
        };
        if timeout(PATIENCE, counting_down).await.is_err() {
            self.ledger.borrow_mut().note("a match never began".into());
        }
        sleep(WARM_UP).await;
        Ok(())
    }

    /// Gives what came of the arrivals that went well, and notes the others.
    async fn arrive<T>(
        &self,
        arrivals: impl Iterator<Item = impl Future<Output = Result<T, String>>>,
    ) -> Vec<T> {
        let outcomes: Vec<_> = iter(arrivals).buffer_unordered(ARRIVING_AT_ONCE).collect().await;
        let note = |trouble| self.ledger.borrow_mut().note(trouble);
        outcomes.into_iter().filter_map(|outcome| outcome.map_err(note).ok()).collect()
    }

    async fn open_room(&self, number: u32) -> Result<Room, String> {
        let name = Some(format!("Load test {}", number + 1));
        let join = Join { name: name.clone(), ..self.trial.join.clone() };
        let witness = Rc::default();
        let host = self.enter(ClientMessage::Join(join), Some(&witness)).await?;
        let (code, free_seats) = (host.room.clone(), host.free_seats());
        self.set_going(host);
        let (room, lab_code) = (Some(code.clone()), self.trial.join.code.clone());
        let join = Join { room, name, code: lab_code, ..Join::default() };
        for _ in 0..free_seats {
            self.set_going(self.enter(ClientMessage::Join(join.clone()), Some(&witness)).await?);
        }
        Ok(Room { code, witness })
    }

    async fn watch(&self, room: &Room, number: u32) -> Result<(), String> {
        let all = self.trial.spectators;
        let is_sampled = number == 0 || rand::random_ratio(SAMPLE.min(all), all);
        room.witness.borrow_mut().is_sampled |= is_sampled;
        let code = self.trial.join.code.clone();
        let watch = Watch { room: room.code.clone(), code, ..Watch::default() };
        let witness = is_sampled.then_some(&room.witness);
        self.set_going(self.enter(ClientMessage::Watch(watch), witness).await?);
        Ok(())
    }

    async fn enter(
        &self,
        request: ClientMessage,
        witness: Option<&Rc<RefCell<Witness>>>,
    ) -> Result<User, String> {
        let user = User::enter(&self.trial.target, request, witness.cloned(), self.ledger.clone());
        let late = |_| format!("no welcome came in {} seconds", PATIENCE.as_secs());
        timeout(PATIENCE, user).await.map_err(late)?
    }

    fn set_going(&self, user: User) {
        self.users.borrow_mut().spawn_local(user.stay(self.dismissal.subscribe()));
    }

    async fn measure(&self, on_start: impl FnOnce()) -> Option<Report> {
        let before = self.trial.target.metrics().await;
        on_start();
        self.ledger.borrow_mut().tally = Tally::default();
        let began = Instant::now();
        let pulse = async {
            while began.elapsed() < self.trial.length && self.has_users() {
                let due = Instant::now() + PULSE;
                sleep(PULSE).await;
                self.ledger.borrow_mut().tally.own_delay.add(due.elapsed());
            }
        };
        if unless_interrupted(pulse).await.is_none() && began.elapsed() < SHORTEST_TRIAL {
            return None;
        }
        let (ledger, length) = (self.ledger.take(), began.elapsed());
        let after = unless_interrupted(self.trial.target.metrics()).await.flatten();
        Some(Report::new(ledger, length, before, after))
    }

    fn has_users(&self) -> bool {
        let mut users = self.users.borrow_mut();
        while users.try_join_next().is_some() {}
        !users.is_empty()
    }
}
