//! Pushes the answers of some routes to lobbies, walls and dashboards, whenever they change.
//!
//! Each answer comes from the route itself, with the subscriber's own credentials, so it is exactly
//! what that page would have been sent had it asked. `docs/protocol.md` describes the messages.

mod topics;

use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
    net::SocketAddr,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use axum::{
    Router,
    body::{Body, to_bytes},
    extract::{ConnectInfo, Request},
    response::Response,
};
use futures_util::{SinkExt, StreamExt};
use hyper::{
    service::Service,
    upgrade::{OnUpgrade, Upgraded},
};
use hyper_util::{rt::TokioIo, service::TowerToHyperService};
use labcade_lab::Lab;
use labcade_support::timeout;
use serde::Deserialize;
use serde_json::json;
use tokio::{
    sync::Semaphore,
    time::{Instant, sleep, sleep_until},
};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{
        Message,
        protocol::{Role, WebSocketConfig},
    },
};

use super::listen::max_update_sockets;
use topics::{Sources, Stamp, Topic};

pub const UPDATES_PROTOCOL: &str = "labcade.v1.updates";

const MAX_SUBSCRIPTIONS: usize = 16;
const MAX_MESSAGE_BYTES: usize = 16 << 10;
/// A socket's messages are read no faster than this.
const PAUSE_AFTER_MESSAGE: Duration = Duration::from_millis(100);
/// An answer that is slow to make is not made again for this many times as long.
const REST_FOR_WORK: u32 = 20;
/// An answer that takes longer, as the refusal of a changed code does, lets the next one begin.
const MAX_TURN: Duration = Duration::from_millis(5);
/// A few things change with time alone, such as an interrupted attempt's ten minutes.
const MAX_ANSWER_AGE: Duration = Duration::from_secs(30);
/// A page that hears nothing for longer takes the server to be gone.
const HEARTBEAT: Duration = Duration::from_secs(10);
/// A socket that has no subscription, or answers no ping, for this long is closed.
const MAX_SILENCE: Duration = Duration::from_secs(30);

/// Serves every subscriber.
pub struct Publisher {
    lab: Arc<Lab>,
    api: TowerToHyperService<Router>,
    sources: Sources,
    /// Any more pages poll instead.
    max_sockets: usize,
    sockets: Semaphore,
    /// Only those who have been let in count towards the pace, so strangers cannot slow it.
    subscribers: Semaphore,
    /// Subscribers take turns, so that they never take more than one thread from everyone else.
    turn: Semaphore,
    started_at: Instant,
    hasher: RandomState,
}

/// A client's message, which replaces its subscriptions.
#[derive(Deserialize)]
struct Subscribe {
    subscribe: Vec<Wanted>,
}

#[derive(Deserialize, PartialEq)]
struct Wanted {
    id: u64,
    /// A path and query, such as `api/replays?limit=20`.
    path: String,
    #[serde(default)]
    headers: BTreeMap<String, String>,
}

struct Subscription {
    wanted: Wanted,
    topic: Topic,
    due: Instant,
    last: Option<LastAnswer>,
}

struct LastAnswer {
    stamp: Stamp,
    at: Instant,
    hash: u64,
}

/// One page's socket.
struct Subscriber<'a> {
    publisher: &'a Publisher,
    socket: WebSocketStream<TokioIo<Upgraded>>,
    address: SocketAddr,
    subscriptions: Vec<Subscription>,
    heard_at: Instant,
}

impl Publisher {
    pub fn new(lab: Arc<Lab>, api: Router) -> Arc<Self> {
        let max_sockets = max_update_sockets();
        let (sockets, subscribers) = (Semaphore::new(max_sockets), Semaphore::new(max_sockets));
        let (sources, hasher) = Default::default();
        Arc::new(Self {
            lab,
            api: TowerToHyperService::new(api),
            sources,
            max_sockets,
            sockets,
            subscribers,
            turn: Semaphore::new(1),
            started_at: Instant::now(),
            hasher,
        })
    }

    /// Serves one socket until it closes.
    pub async fn serve(self: Arc<Self>, upgraded: OnUpgrade, address: SocketAddr) {
        let (Ok(_place), Ok(stream)) = (self.sockets.try_acquire(), upgraded.await) else { return };
        let config = WebSocketConfig::default()
            .read_buffer_size(1_024)
            .write_buffer_size(0)
            .max_frame_size(Some(MAX_MESSAGE_BYTES))
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        let socket =
            WebSocketStream::from_raw_socket(TokioIo::new(stream), Role::Server, Some(config))
                .await;
        let (subscriptions, heard_at) = (Vec::new(), Instant::now());
        Subscriber { publisher: &self, socket, address, subscriptions, heard_at }.run().await;
    }

    /// Returns the next multiple of a period. Serving all subscribers together costs far less than
    /// waking for each.
    fn next_turn(&self, period: Duration) -> Instant {
        let turns = self.started_at.elapsed().div_duration_f64(period) as u32 + 1;
        self.started_at + period * turns
    }

    async fn answer(&self, subscription: &Subscription, address: SocketAddr) -> Option<Response> {
        let Subscription { wanted: Wanted { path, headers, .. }, topic, last, .. } = subscription;
        let mut request = Request::get(format!("/{path}")).extension(ConnectInfo(address));
        for (name, value) in headers {
            request = request.header(name, value);
        }
        if *topic == Topic::Rooms {
            // A first answer must not be older than one that the page has just fetched.
            request = request.extension(self.sources.rooms(&self.lab, last.is_none()).await.0);
        }
        self.api.call(request.body(Body::empty()).ok()?).await.ok()
    }
}

impl Subscriber<'_> {
    /// Returns `None` when the socket must close.
    async fn run(mut self) -> Option<()> {
        let (mut heartbeat_due, mut place) = (self.publisher.next_turn(timeout(HEARTBEAT)), None);
        loop {
            let due = self.subscriptions.iter().map(|it| it.due).fold(heartbeat_due, Instant::min);
            tokio::select! {
                biased;
                () = sleep_until(due) => self.send_changes().await?,
                message = self.socket.next() => self.receive(message?.ok()?).await?,
            }
            let is_let_in = self.subscriptions.iter().any(|it| it.last.is_some());
            place = place
                .or_else(|| self.publisher.subscribers.try_acquire().ok())
                .filter(|_| is_let_in);
            if heartbeat_due <= Instant::now() {
                heartbeat_due = self.publisher.next_turn(timeout(HEARTBEAT));
                (self.heard_at.elapsed() < timeout(MAX_SILENCE)).then_some(())?;
                self.socket.feed(Message::Ping(Default::default())).await.ok()?;
                self.socket.send(Message::text("{}")).await.ok()?;
            }
        }
    }

    async fn receive(&mut self, message: Message) -> Option<()> {
        if let Message::Text(text) = message {
            match serde_json::from_str::<Subscribe>(&text) {
                Ok(Subscribe { subscribe }) if subscribe.len() <= MAX_SUBSCRIPTIONS => {
                    self.replace_subscriptions(subscribe).await?;
                }
                _ => {
                    let message = format!(
                        "a message is {{\"subscribe\": [...]}}, with at most {MAX_SUBSCRIPTIONS} entries"
                    );
                    let error = json!({"type": "error", "code": "bad-message", "message": message});
                    self.socket.send(Message::text(error.to_string())).await.ok()?;
                }
            }
            self.send_changes().await?;
        }
        if !self.subscriptions.is_empty() {
            self.heard_at = Instant::now();
        }
        sleep(PAUSE_AFTER_MESSAGE).await;
        Some(())
    }

    async fn replace_subscriptions(&mut self, all_wanted: Vec<Wanted>) -> Option<()> {
        let mut earlier = std::mem::take(&mut self.subscriptions);
        for wanted in all_wanted {
            if let Some(index) = earlier.iter().position(|it| it.wanted == wanted) {
                self.subscriptions.push(earlier.swap_remove(index));
            } else if let Some(topic) = wanted.path.split('?').next().and_then(Topic::of) {
                self.subscriptions.push(Subscription {
                    wanted,
                    topic,
                    due: Instant::now(),
                    last: None,
                });
            } else {
                self.end_subscription(wanted.id, 404).await?;
            }
        }
        Some(())
    }

    async fn send_changes(&mut self) -> Option<()> {
        let (publisher, now) = (self.publisher, Instant::now());
        let subscribers =
            (publisher.max_sockets - publisher.subscribers.available_permits()) as u32;
        for mut subscription in std::mem::take(&mut self.subscriptions) {
            if subscription.due <= now {
                // There are few dashboards, and the class's lobbies must not slow them.
                let crowd = if subscription.wanted.path.starts_with("api/admin/") {
                    0
                } else {
                    subscribers
                };
                subscription.due = publisher.next_turn(subscription.topic.pace(crowd));
                if let Err(status) = self.send_if_changed(&mut subscription).await? {
                    // Asking again with a wrong code would count as guessing.
                    self.end_subscription(subscription.wanted.id, status).await?;
                    continue;
                }
            }
            self.subscriptions.push(subscription);
        }
        Some(())
    }

    /// The inner error is the status with which the route refused.
    async fn send_if_changed(
        &mut self,
        subscription: &mut Subscription,
    ) -> Option<Result<(), u16>> {
        let publisher = self.publisher;
        let stamp = publisher.sources.stamp(subscription.topic, &publisher.lab).await;
        let last = subscription.last.as_ref();
        if last
            .is_some_and(|last| last.stamp == stamp && last.at.elapsed() < timeout(MAX_ANSWER_AGE))
        {
            return Some(Ok(()));
        }
        // Someone who has not been let in yet must not hold up those who have.
        let turn = if last.is_some() { publisher.turn.acquire().await.ok() } else { None };
        let began = Instant::now();
        let answer = {
            let mut answer = pin!(publisher.answer(subscription, self.address));
            let in_time = tokio::time::timeout(MAX_TURN, &mut answer).await;
            drop(turn);
            match in_time {
                Ok(answer) => answer,
                Err(_) => answer.await,
            }
        };
        subscription.due = subscription.due.max(began + began.elapsed() * REST_FOR_WORK);
        let body = match answer {
            Some(response) if response.status().is_success() => response.into_body(),
            refusal => return Some(Err(refusal.map_or(400, |it| it.status().as_u16()))),
        };
        let body = to_bytes(body, usize::MAX).await.ok()?;
        let hash = publisher.hasher.hash_one(&body);
        if last.is_none_or(|last| last.hash != hash) {
            let (id, body) = (subscription.wanted.id, str::from_utf8(&body).ok()?);
            let message = format!(r#"{{"id":{id},"status":200,"body":{body}}}"#);
            self.socket.send(Message::text(message)).await.ok()?;
        }
        subscription.last = Some(LastAnswer { stamp, at: Instant::now(), hash });
        Some(Ok(()))
    }

    async fn end_subscription(&mut self, id: u64, status: u16) -> Option<()> {
        self.socket.send(Message::text(json!({"id": id, "status": status}).to_string())).await.ok()
    }
}
