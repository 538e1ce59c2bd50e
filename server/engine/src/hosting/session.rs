//! The conversation with one program that hosts a room, from its `game` line to the room's end.

use std::{collections::VecDeque, future::pending, sync::Arc, time::Duration};

use labcade_frames::{Frame, GameLine, Line, Reader, start_line, tick_line};
use labcade_match::{JoinRequest, MatchContext, Plan, Refusal, RunningMatch, ids};
use labcade_shared::{
    Tick,
    message::{ClientMessage, ErrorCode, Join, ServerMessage},
};
use labcade_support::{lock, timeout, unix_time};
use serde::Deserialize;
use serde_json::json;
use tokio::{
    sync::{mpsc, oneshot},
    task::block_in_place,
    time::{Instant, interval, sleep_until, timeout_at},
};

use super::{
    BREAKPOINT_TIME, FrameQueue, HostChannel, HostLink, HostNews, RoomNews, error_line,
    memory::{MemoryClaim, OUT_OF_MEMORY},
    message_line,
};
use crate::{
    Admission, Admitted, RoomId,
    connection::{MESSAGE_BURST, MESSAGES_PER_SECOND, RateLimiter},
    handle::Message,
};

/// The `game` line must follow `host` within this time.
const GAME_LINE_TIME: Duration = Duration::from_secs(10);
/// The room pauses when its program has owed a frame for this long.
const SILENCE_BEFORE_PAUSE: Duration = Duration::from_secs(2);
const DEADLINE_CHECK_PERIOD: Duration = Duration::from_millis(500);
/// Each restart may leave a result and a replay, so restarts come no faster than this.
const TIME_BETWEEN_RESTARTS: Duration = Duration::from_millis(250);
/// The host of a closed room waits no longer than this for its last result.
const RESULT_TIME: Duration = Duration::from_secs(5);
/// No `ping` or `leave` is longer, so a frame is rarely parsed twice.
const MAX_CONTROL_BYTES: usize = 128;
/// A longer line is parsed where it cannot hold up other tasks.
const MAX_QUICK_BYTES: usize = 64 << 10;

struct Session {
    admission: Admission,
    host: Admitted,
    /// The `host` message, without its secrets.
    request: Join,
    /// There is none while the host is disconnected.
    channel: Option<HostChannel>,
    reader: Reader,
    asset_memory: MemoryClaim,
    /// Counts the lines that nothing asked for.
    limiter: RateLimiter,
    room: Option<HostedRoom>,
    /// There is none while the game is stopped.
    game: Option<Game>,
    /// The requests whose frames have not come, oldest first.
    unanswered: VecDeque<Request>,
    last_seq: u64,
    /// Since when the host has been disconnected, or has owed a frame without sending one.
    awaited_since: Option<Instant>,
    is_away: bool,
    restarted_at: Option<Instant>,
}

struct HostedRoom {
    id: RoomId,
    code: String,
    token: String,
}

/// One run of the program, from one `game` line to the next.
struct Game {
    line: GameLine,
    tag: Option<String>,
    /// The frames of the room's match. There are none while a `start` is unanswered.
    frames: Option<FrameQueue>,
}

/// A `start` or a `tick` that was sent.
struct Request {
    seq: u64,
    line: String,
    tick: Tick,
    frames: FrameQueue,
    /// The match that the answer to a `start` begins.
    plan: Option<Box<Plan>>,
}

/// Why a session ends.
enum End {
    /// The host is refused, and its room, if it has one, is closed.
    Refused(Refusal),
    Left,
    Vanished,
    RoomClosed(String),
}

impl From<Refusal> for End {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Opens a room for an admitted host, and serves it until it closes.
pub async fn run(admission: Admission, host: Admitted, request: Join, channel: HostChannel) {
    let hosts = admission.rooms.local().hosts.clone();
    let mut session = Session {
        admission,
        host,
        request: Join { seats: request.seats, seed: request.seed, ..Join::default() },
        channel: Some(channel),
        reader: Reader::default(),
        asset_memory: hosts.memory.claim(),
        limiter: RateLimiter::new(Instant::now().into_std()),
        room: None,
        game: None,
        unanswered: VecDeque::new(),
        last_seq: 0,
        awaited_since: None,
        is_away: false,
        restarted_at: None,
    };
    let (to_session, mut news) = mpsc::unbounded_channel();
    let token_hash = match session.open_room(to_session).await {
        Ok(token) => ids::token_hash(&token),
        Err(end) => return session.finish(end, news).await,
    };
    let (to_session, mut connections) = mpsc::channel(1);
    lock(&hosts.sessions).insert(token_hash.clone(), to_session);
    let Err(end) = session.serve(&mut news, &mut connections).await;
    lock(&hosts.sessions).remove(&token_hash);
    session.finish(end, news).await;
}

// The room's opening and end.
impl Session {
    /// Waits for the `game` line, opens a room that waits for the first frame, and returns the token.
    async fn open_room(&mut self, session: mpsc::UnboundedSender<RoomNews>) -> Result<String, End> {
        let limit = timeout(GAME_LINE_TIME);
        let Ok(line) = tokio::time::timeout(limit, next_line(&mut self.channel)).await else {
            let seconds = limit.as_secs();
            return Err(bad_message(format!(
                "no game line came within the limit of {seconds} seconds"
            )));
        };
        let Line::Game(line) = self.read(&line.ok_or(End::Left)?).map_err(bad_message)? else {
            return Err(bad_message("a program's first line must be its \"game\" line"));
        };
        let game = self.new_game(line)?;
        let (plan, frames) = self.plan(&game)?;
        let mut running = self.start_match(plan)?;
        running.state.set_host_away(true);
        let host = HostLink { frames, session };
        let room = block_in_place(|| self.admission.new_hosted_room(running, host))?;
        let (reply, opened) = oneshot::channel();
        self.admission.rooms.local().send(Message::OpenHostedRoom { room: Box::new(room), reply });
        let (id, code) = opened.await.map_err(|_| End::Left)??;
        let token = ids::host_token(&code);
        (self.room, self.game) = (Some(HostedRoom { id, code, token: token.clone() }), Some(game));
        Ok(token)
    }

    async fn serve(
        &mut self,
        news: &mut mpsc::UnboundedReceiver<RoomNews>,
        connections: &mut mpsc::Receiver<HostChannel>,
    ) -> Result<std::convert::Infallible, End> {
        self.greet().await;
        self.send_warnings().await;
        self.request_start().await;
        let mut checks = interval(DEADLINE_CHECK_PERIOD);
        loop {
            tokio::select! {
                biased;
                Some(channel) = connections.recv() => self.take_connection(channel).await,
                news = news.recv() => {
                    let moved = || RoomNews::Closed("the server has stopped running this room".into());
                    self.handle_news(news.unwrap_or_else(moved)).await?;
                }
                _ = checks.tick() => {}
                line = next_line(&mut self.channel) => match line {
                    Some(line) => self.handle_line(&line).await?,
                    None => self.channel = None,
                },
            }
            self.check_presence()?;
        }
    }

    /// Tells the room and the host that the session is over.
    async fn finish(mut self, end: End, mut news: mpsc::UnboundedReceiver<RoomNews>) {
        let minutes = BREAKPOINT_TIME.as_secs() / 60;
        let vanished = || format!("the program was silent for the limit of {minutes} minutes");
        let (for_room, refusal) = match end {
            End::Refused(refusal) => (Some(HostNews::Stopped), Some(refusal)),
            End::Left => (None, None),
            End::Vanished => {
                (Some(HostNews::Vanished), Some(Refusal::new(ErrorCode::Kicked, vanished())))
            }
            End::RoomClosed(reason) => (None, Some(Refusal::new(ErrorCode::Kicked, reason))),
        };
        for_room.into_iter().chain([HostNews::Left]).for_each(|news| self.tell_room(news));
        let deadline = Instant::now() + RESULT_TIME;
        while let Ok(Some(news)) = timeout_at(deadline, news.recv()).await {
            if let RoomNews::Result(result) = news {
                self.send(message_line(&ServerMessage::Result(result))).await;
            }
        }
        if let Some(refusal) = refusal {
            self.send(error_line(refusal.code, refusal.message)).await;
        }
    }
}

// The host's connection.
impl Session {
    /// Sends `hosting`, and then every request whose frame may have been lost.
    async fn greet(&mut self) {
        let Some(HostedRoom { code, token, .. }) = &self.room else { return };
        let link = block_in_place(|| self.admission.authority.room_link(code));
        let player = &self.host.secret;
        let hosting = json!({"type": "hosting", "room": code, "token": token, "link": link, "player": player});
        let requests = Vec::from_iter(self.unanswered.iter().map(|request| request.line.clone()));
        for line in [hosting.to_string()].into_iter().chain(requests) {
            self.send(line).await;
        }
    }

    async fn take_connection(&mut self, channel: HostChannel) {
        self.send(error_line(ErrorCode::Kicked, "this room was resumed from somewhere else")).await;
        self.channel = Some(channel);
        self.greet().await;
    }

    /// Pauses the room while its host is away, and ends the session if that lasts.
    fn check_presence(&mut self) -> Result<(), End> {
        let is_awaited = self.channel.is_none() || !self.unanswered.is_empty();
        self.awaited_since = is_awaited.then(|| self.awaited_since.unwrap_or_else(Instant::now));
        let silence = self.awaited_since.map(|since| since.elapsed()).unwrap_or_default();
        if silence >= timeout(BREAKPOINT_TIME) {
            return Err(End::Vanished);
        }
        let is_away = self.channel.is_none() || silence >= SILENCE_BEFORE_PAUSE;
        if std::mem::replace(&mut self.is_away, is_away) != is_away {
            self.tell_room(HostNews::Away(is_away));
        }
        Ok(())
    }

    async fn send(&mut self, line: String) {
        if let Some(channel) = &self.channel {
            let _ = channel.sender.send(line).await;
        }
    }

    fn tell_room(&self, news: HostNews) {
        if let Some(room) = &self.room {
            self.admission.rooms.local().send(Message::Host { room: room.id, news });
        }
    }
}

// The host's lines.
impl Session {
    async fn handle_line(&mut self, line: &str) -> Result<(), End> {
        if !self.limiter.allows(Instant::now().into_std()) {
            let message = format!(
                "lines that nothing asked for came faster than the limit of {MESSAGES_PER_SECOND} a \
                 second, in bursts of {MESSAGE_BURST}"
            );
            return Err(Refusal::new(ErrorCode::TooFast, message).into());
        }
        let control = (line.len() <= MAX_CONTROL_BYTES).then(|| serde_json::from_str(line).ok());
        match control.flatten() {
            Some(ClientMessage::Leave) => return Err(End::Left),
            Some(ClientMessage::Ping { id }) => {
                let tick = self.unanswered.front().map_or(0, |request| request.tick);
                self.send(message_line(&ServerMessage::Pong { id, tick })).await;
                return Ok(());
            }
            _ if self.answers_earlier_run(line) => return Ok(()),
            _ => {}
        }
        match self.read(line) {
            Ok(Line::Game(line)) => self.restart(line).await?,
            Ok(Line::Frame(frame)) => self.handle_frame(frame).await?,
            Ok(Line::Asset) => self.limiter.refund(1),
            Ok(Line::Error(_)) => self.stop_game(),
            Err(fault) => self.reject(&fault).await,
        }
        self.send_warnings().await;
        Ok(())
    }

    async fn send_warnings(&mut self) {
        for text in self.reader.take_warnings() {
            self.send(message_line(&ServerMessage::Notice { text })).await;
        }
    }

    fn read(&mut self, line: &str) -> Result<Line, String> {
        // Even a small asset may be slow to check.
        let is_slow = line.len() > MAX_QUICK_BYTES || line.contains("asset");
        let mut read = || self.reader.read(line).map_err(|fault| fault.to_string());
        let line = if is_slow { block_in_place(read) } else { read() }?;
        if matches!(line, Line::Asset | Line::Game(_)) {
            let bytes = self.reader.assets().all().iter().map(|(_, bytes)| bytes.len()).sum();
            if !self.asset_memory.resize(bytes) {
                self.reader = Reader::default();
                self.asset_memory.resize(0);
                return Err(OUT_OF_MEMORY.into());
            }
        }
        Ok(line)
    }

    /// A request can cross a `game` line on the way. Its frame is known by the `seq` that it echoes.
    fn answers_earlier_run(&self, line: &str) -> bool {
        #[derive(Deserialize)]
        struct Echo {
            seq: u64,
        }
        let start = self.unanswered.front().filter(|request| request.plan.is_some());
        start.is_some_and(|start| {
            serde_json::from_str(line).is_ok_and(|Echo { seq }| seq < start.seq)
        })
    }

    async fn handle_frame(&mut self, frame: Frame) -> Result<(), End> {
        let Some(Request { frames, plan, .. }) = self.unanswered.pop_front() else {
            // A game that has stopped may still answer the ticks that were on their way.
            if self.game.is_some() {
                self.reject("a frame came that no start or tick had asked for").await;
            }
            return Ok(());
        };
        self.limiter.refund(1);
        self.awaited_since = None;
        frames.push(frame);
        if let Some((plan, game)) = plan.zip(self.game.as_mut()) {
            game.frames = Some(frames.clone());
            let running = self.start_match(*plan)?;
            self.tell_room(HostNews::Started(Box::new(running), frames));
        }
        Ok(())
    }

    /// Tells the host of a fault in one of its lines, and stops the game.
    async fn reject(&mut self, fault: &str) {
        let place = self.unanswered.front().map(|request| format!("tick {}: ", request.tick));
        self.send(error_line(ErrorCode::BadMessage, place.unwrap_or_default() + fault)).await;
        self.stop_game();
    }

    fn stop_game(&mut self) {
        self.unanswered.clear();
        if self.game.take().is_some() {
            self.tell_room(HostNews::Stopped);
        }
    }

    async fn restart(&mut self, line: GameLine) -> Result<(), End> {
        if let Some(last) = self.restarted_at {
            sleep_until(last + TIME_BETWEEN_RESTARTS).await;
        }
        (self.restarted_at, self.awaited_since) = (Some(Instant::now()), None);
        self.unanswered.clear();
        self.game = Some(self.new_game(line)?);
        self.request_start().await;
        Ok(())
    }
}

// The room's requests.
impl Session {
    async fn handle_news(&mut self, news: RoomNews) -> Result<(), End> {
        let current = self.game.as_ref().and_then(|game| game.frames.as_ref());
        match news {
            RoomNews::Tick(frames, tick, inputs) if current == Some(&frames) => {
                self.request(&tick_line(tick, &inputs), tick, frames, None).await;
            }
            RoomNews::Rematch(frames) if current == Some(&frames) => self.request_start().await,
            // The program has restarted or stopped since the room asked.
            RoomNews::Tick(..) | RoomNews::Rematch(_) => {}
            RoomNews::Result(result) => {
                self.send(message_line(&ServerMessage::Result(result))).await
            }
            RoomNews::Closed(reason) => return Err(End::RoomClosed(reason)),
        }
        Ok(())
    }

    async fn request_start(&mut self) {
        let Some(game) = self.game.take() else { return };
        let planned = self.plan(&game);
        self.game = Some(Game { frames: None, ..game });
        match planned {
            Ok((plan, frames)) => {
                let line = start_line(&plan.setup, &plan.pack.source);
                self.request(&line, 0, frames, Some(Box::new(plan))).await;
            }
            Err(refusal) => {
                self.send(error_line(refusal.code, refusal.message)).await;
                self.stop_game();
            }
        }
    }

    async fn request(
        &mut self,
        line: &str,
        tick: Tick,
        frames: FrameQueue,
        plan: Option<Box<Plan>>,
    ) {
        self.last_seq += 1;
        let (seq, fields) = (self.last_seq, line.strip_suffix('}').unwrap_or(line));
        let line = format!("{fields},\"seq\":{seq}}}");
        self.send(line.clone()).await;
        self.unanswered.push_back(Request { seq, line, tick, frames, plan });
    }

    fn new_game(&self, line: GameLine) -> Result<Game, Refusal> {
        let tag = block_in_place(|| self.admission.authority.allow_hosting(&self.host))?;
        Ok(Game { line, tag, frames: None })
    }

    /// Plans a match whose tick 0 shows the first frame in the returned queue, or else nothing.
    fn plan(&self, game: &Game) -> Result<(Plan, FrameQueue), Refusal> {
        let frames = FrameQueue::default();
        let source = frames.clone();
        let pack = labcade_frames::pack(&game.line, move |_| {
            Ok((source.pop().unwrap_or_default(), Box::new(source.clone())))
        });
        let plan = Plan::new(&pack.info().title, pack, &self.request, Vec::new())?;
        Ok((Plan { tag: game.tag.clone(), ..plan }, frames))
    }

    fn start_match(&self, plan: Plan) -> Result<RunningMatch, Refusal> {
        let request =
            JoinRequest { opener: self.host.identity.clone(), join: self.request.clone() };
        let bundle = self.admission.bundles.of_program(&plan.pack, self.reader.assets());
        let context = Arc::new(MatchContext::new(plan, Some(request), bundle, unix_time()));
        let mut running = RunningMatch::new(context)
            .map_err(|error| Refusal::new(ErrorCode::BadOption, error.0))?;
        running.state.enable_hosting();
        Ok(running)
    }
}

/// Returns the host's next line, or `None` when it disconnects. Without a connection, it waits.
async fn next_line(channel: &mut Option<HostChannel>) -> Option<String> {
    match channel {
        Some(channel) => channel.receiver.recv().await,
        None => pending().await,
    }
}

fn bad_message(message: impl Into<String>) -> End {
    Refusal::new(ErrorCode::BadMessage, message).into()
}
