//! Shows one match, whether it is played, watched or replayed.
//!
//! [`Viewer`] is what a front end talks to. It hands the work to a `LiveMatch` for the present, a
//! `Playback` for a replay or a rewind, a `RoomSwitcher` for going to other matches, a
//! `FighterUpload` for a match that needs a fighter first, and a `ContestTracker` for a match that
//! counts for a contest.

mod announcement;
mod attempts;
mod bot_offer;
mod contest;
mod death_scene;
mod fighter_upload;
mod hide_names;
mod live_match;
mod moments;
mod net_panel;
mod ranking;
mod room_switch;

use announcement::Announcement;
pub use attempts::Question;
use bot_offer::BotOffer;
use contest::ContestTracker;
use fighter_upload::{FighterUpload, UploadError};
use labcade_shared::{
    Name, Seat,
    message::{
        ClientMessage, Controls, ErrorCode, Join, MAX_COMMAND_CHARS, MatchResult, Outcome,
        PAUSE_KEY, PERSONAL_CODE, RESTART_KEY, Timing, Welcome,
    },
    program::is_program,
    replay::BotNote,
    scene::{Banner, Phase},
    timeline::{CameraSmoother, Frame, Seconds},
};
use live_match::LiveMatch;
pub use moments::Moments;
pub use net_panel::{NetStats, NetSwitches};
use ranking::Ranking;
use room_switch::{RoomSwitcher, Showing, Switch};

use crate::{
    Bindings, Client, Control, NewMatch, PadButton, Scrubber, Status, Target,
    http::escape,
    is_paused,
    pictures::PictureDownloads,
    playback::Playback,
    program::{self, bindings_name},
    session::{EntryRequest, contest_option},
    shared_keyboard::SharedKeyboard,
};

/// A notice stays for this long, and a little longer for each character.
const NOTICE_TIME: Seconds = 6.0;
const NOTICE_TIME_PER_CHAR: Seconds = 0.06;
/// The title of the banner that a server shows during the instructor's pause.
const PAUSED: &str = "PAUSED";

/// One match on the screen. Pass it input, call [`Viewer::update`], and draw [`Viewer::frame`].
///
/// A player's input is sent at once, without waiting for an update. A spectator's is ignored.
pub struct Viewer {
    client: Client,
    now: Seconds,
    upload: Option<FighterUpload>,
    upload_error: Option<UploadError>,
    live: Option<LiveMatch>,
    /// The replay that is playing. If there is also a live match, this is a rewind of that match.
    playback: Option<Playback>,
    /// The last rewind, whose replay the next one uses again.
    ended_rewind: Option<Playback>,
    switcher: RoomSwitcher,
    camera: Seat,
    smoother: CameraSmoother,
    frame: Option<Frame>,
    moments: Moments,
    ranking: Ranking,
    bot_offer: Option<BotOffer>,
    pictures: PictureDownloads,
    sounds: PictureDownloads,
    /// The notice's text, and when it disappears.
    notice: Option<(String, Seconds)>,
    announcement: Announcement,
    contest: Option<ContestTracker>,
    /// A target that names a contest, and is not entered until it is known what that costs.
    held_target: Option<Target>,
    /// When the open question was put.
    asked_at: Option<Seconds>,
    switches: NetSwitches,
    hides_names: bool,
}

impl Viewer {
    /// Starts to connect to the target, or to load it.
    pub fn new(client: &Client, target: Target, now: Seconds) -> Self {
        let mut viewer = Self::empty(client, now);
        viewer.show(target, now);
        viewer
    }

    fn empty(client: &Client, now: Seconds) -> Self {
        Self {
            client: client.clone(),
            now,
            upload: None,
            upload_error: None,
            live: None,
            playback: None,
            ended_rewind: None,
            switcher: RoomSwitcher::default(),
            camera: 0,
            smoother: CameraSmoother::default(),
            frame: None,
            moments: Moments::default(),
            ranking: Ranking::default(),
            bot_offer: None,
            pictures: PictureDownloads::default(),
            sounds: PictureDownloads::default(),
            notice: None,
            announcement: Announcement::default(),
            contest: None,
            held_target: None,
            asked_at: None,
            switches: NetSwitches::default(),
            hides_names: false,
        }
    }

    /// Handles what has arrived, and works out the frame for `now`.
    pub fn update(&mut self, now: Seconds) {
        let elapsed = now - std::mem::replace(&mut self.now, now);
        self.notice.take_if(|(_, until)| now > *until);
        self.update_upload(now);
        self.update_switcher(now);
        if let Some(text) = self.live.as_mut().and_then(|live| live.poll(self.switches, now)) {
            self.show_notice(text);
        }
        if let Some(live) = &mut self.live {
            self.announcement.update(&self.client, std::mem::take(&mut live.news), now);
        }
        self.camera = self.seat().unwrap_or(self.camera);
        // The present is followed during a rewind too, so that returning to it takes no time.
        let present = self.live.as_mut().and_then(|it| it.frame(self.camera, self.switches, now));
        let past = self.update_playback(now);
        let speed = self.playback.as_ref().map_or(1.0, |playback| playback.speed().max(1.0));
        if let Some(mut frame) = if self.playback.is_some() { past } else { present } {
            self.smoother.apply(&mut frame, elapsed * f64::from(speed));
            if self.hides_names {
                hide_names::hide(&mut frame.scene);
            }
            self.frame = Some(frame);
        } else if let Some(frame) = &mut self.frame {
            frame.events.clear();
        }
        self.update_contest(now);
        self.follow_frame(now);
    }

    /// Returns the frame to draw. It stands still while the connection is lost.
    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    /// Returns what has just happened in the match.
    pub fn moments(&self) -> &Moments {
        &self.moments
    }

    /// Describes the user's best, their rank and the next score to beat, once the match is stored.
    pub fn ranking_lines(&self) -> Vec<String> {
        let own = self.result().zip(self.seat()).and_then(|(it, seat)| it.seats.get(seat as usize));
        own.map(|own| self.ranking.lines(own.score)).unwrap_or_default()
    }

    /// Returns the same match against bots, while the user waits alone in a room that they opened.
    pub fn match_with_bots(&self) -> Option<Target> {
        self.bot_offer.as_ref()?.new_match(&self.frame.as_ref()?.scene).map(Target::Play)
    }

    /// Says how the room of a resumed seat was opened, for [`Viewer::match_with_bots`].
    pub fn set_opened_as(&mut self, new: NewMatch) {
        self.bot_offer = BotOffer::new(new);
    }

    /// Returns the state of the connection, or of the replay's loading.
    pub fn status(&self) -> Status {
        if let Some(status) = self.entry_status() {
            return status;
        }
        let status = match (&self.live, &self.playback) {
            (Some(live), _) => live.status(),
            (None, Some(playback)) => match playback.failure() {
                Some(message) => Status::Ended(message.into()),
                None if playback.replay().is_some() => Status::Live,
                None => Status::Connecting("Loading the replay...".into()),
            },
            _ if self.upload.is_some() => Status::Connecting("Sending in your fighter...".into()),
            _ => Status::Ended(match &self.upload_error {
                Some(error) => error.message.clone(),
                None => "There is no match to show.".into(),
            }),
        };
        match status {
            Status::Ended(_) => self.switcher.status().unwrap_or(status),
            _ => status,
        }
    }

    /// Returns the server's error code, if that is why the status is [`Status::Ended`].
    pub fn refusal(&self) -> Option<ErrorCode> {
        let upload_code = self.upload_error.as_ref().and_then(|error| error.code);
        let early_code = upload_code.or_else(|| self.entry_refusal());
        early_code.or_else(|| self.live.as_ref()?.session().refusal())
    }

    /// Returns whether the server refused because it wants a personal code, not the lab code.
    pub fn needs_personal_code(&self) -> bool {
        self.refusal() == Some(ErrorCode::BadCode)
            && self.status().message().is_some_and(|message| message.contains(PERSONAL_CODE))
    }

    /// Returns the room's last welcome. A replay has none.
    pub fn welcome(&self) -> Option<&Welcome> {
        self.live.as_ref()?.welcome()
    }

    /// Returns the game's bindings, rules and legend.
    pub fn controls(&self) -> Option<&Controls> {
        let recorded = || Some(&self.playback.as_ref()?.replay()?.header().controls);
        self.welcome().map(|welcome| &welcome.controls).or_else(recorded)
    }

    /// Returns the game's title, if a user's own program rules it.
    pub fn program_title(&self) -> Option<&str> {
        match self.welcome() {
            Some(welcome) => program::title(&welcome.game, &welcome.pack),
            None => {
                let header = self.playback.as_ref()?.replay()?.header();
                program::title(&header.game, &header.pack)
            }
        }
    }

    /// Returns the goal of the match. A program's game has the first line of its help.
    pub fn goal(&self) -> Option<&str> {
        match self.program_title() {
            Some(_) => self.controls()?.help.first().map(String::as_str),
            None => self.frame.as_ref()?.scene.stage.goal(),
        }
    }

    /// Returns whether the replay on screen has bots' notes that the user may read.
    pub fn has_bot_notes(&self) -> bool {
        self.playback.as_ref().is_some_and(Playback::has_notes)
    }

    /// Returns what each bot last noted, if that was within a second of the tick on screen.
    pub fn bot_notes(&self) -> Vec<&BotNote> {
        let shown = self.playback.as_ref().zip(self.frame.as_ref());
        shown.map(|(playback, frame)| playback.notes_at(frame.scene.tick)).unwrap_or_default()
    }

    /// Returns the user's seat, or `None` for a spectator.
    pub fn seat(&self) -> Option<Seat> {
        self.live.as_ref()?.seat()
    }

    /// Returns whether two players share this keyboard.
    pub fn shares_keyboard(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.shares_keyboard)
    }

    /// Returns the seats of the user and of anyone who shares the keyboard.
    pub fn local_seats(&self) -> Vec<Seat> {
        self.live.as_ref().map(LiveMatch::seats).unwrap_or_default()
    }

    /// Returns the token that resumes the seat of the second player at this keyboard.
    pub fn second_token(&self) -> Option<&str> {
        self.live.as_ref()?.second_token()
    }

    /// Takes the second player's seat back, after the user's own has been asked for.
    pub fn resume_second_player(&mut self, token: &str, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.resume_second_player(token, now);
        }
    }

    /// Returns the bindings of each player at this keyboard. A spectator has none.
    pub fn layouts(&self) -> Vec<Bindings> {
        self.live.as_ref().map(LiveMatch::layouts).unwrap_or_default()
    }

    /// Binds a key of one of the players at this keyboard, as [`Client::rebind`] does.
    pub fn rebind(&self, player: usize, key: &str, button: &str) {
        match self.live.as_ref().zip(self.welcome()) {
            Some((live, welcome)) if live.shares_keyboard => {
                live.shared_keyboard.rebind(&self.client, welcome, player, key, button);
            }
            Some((_, welcome)) => {
                self.client.rebind(&bindings_name(welcome), &welcome.controls, key, button)
            }
            None => {}
        }
    }

    /// Gives everyone at this keyboard the game's default bindings.
    pub fn reset_bindings(&self) {
        match self.welcome() {
            Some(welcome) if self.shares_keyboard() => SharedKeyboard::reset(&self.client, welcome),
            Some(welcome) => self.client.reset_bindings(&bindings_name(welcome)),
            None => {}
        }
    }

    /// Reports what a key types, given its name on a US keyboard. A shared keyboard's bindings then
    /// keep their places on any layout.
    pub fn learn_key(&mut self, place: &str, typed: &str) {
        if let Some(live) = &mut self.live {
            live.shared_keyboard.learn(place, typed);
        }
    }

    /// Returns the instructor's announcement, until it is withdrawn or dismissed.
    pub fn announcement(&self) -> Option<&str> {
        self.announcement.text(&self.client)
    }

    /// Hides the announcement, in every room, for as long as it stands.
    pub fn dismiss_announcement(&mut self) {
        self.announcement.dismiss(&self.client);
    }

    /// Returns the banner of a match that is paused: the scene's own, under the title `PAUSED`.
    /// A [`Hold`](crate::Hold) has none.
    pub fn pause_banner(&self) -> Option<Banner> {
        let scene = &self.frame.as_ref().filter(|it| is_paused(&it.scene))?.scene;
        let own = scene.banner.iter().flat_map(|it| [&it.title].into_iter().chain(&it.lines));
        let lines = own.filter(|line| *line != PAUSED).cloned().collect();
        Some(Banner { title: PAUSED.into(), lines })
    }

    /// Returns whether the match has a pause that no player can end: the instructor's, or one for a
    /// program that is away.
    pub fn is_paused_by_instructor(&self) -> bool {
        self.frame.as_ref().is_some_and(|Frame { scene, .. }| {
            scene.phase == Phase::Paused
                && scene.banner.as_ref().is_some_and(|it| it.title == PAUSED)
        })
    }

    /// Returns a headline if the match was decided by a walkover. The status then gives the reason,
    /// which is no fault.
    pub fn walkover(&self) -> Option<&'static str> {
        let unplayed = self.live.as_ref()?.result.as_ref().filter(|it| it.replay.is_empty());
        let Some(result) = unplayed else {
            // A match that had begun is stored as abandoned, so only the server's last words tell.
            let is_named = || self.status().message().is_some_and(|it| it.contains("walkover"));
            return (self.refusal() == Some(ErrorCode::Kicked) && is_named()).then_some("WALKOVER");
        };
        let own = self.seat().and_then(|seat| result.seats.get(usize::from(seat)));
        Some(if own.is_some_and(|it| it.outcome == Outcome::Won) { "YOU WIN" } else { "WALKOVER" })
    }

    /// Returns the latest notice or minor error, for as long as it takes to read.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().map(|(text, _)| text.as_str())
    }

    /// Returns how the match on screen ended, once the server has stored the result.
    pub fn result(&self) -> Option<&MatchResult> {
        let scene = &self.frame.as_ref()?.scene;
        let result = self.live.as_ref()?.result.as_ref();
        result.filter(|result| scene.match_id == result.r#match && scene.phase.is_over())
    }

    /// Returns a link to share. It takes a free seat if there is one, or else watches this room. In
    /// a replay it goes to this moment.
    pub fn link(&self) -> Option<String> {
        let route = if let Some(playback) = &self.playback {
            format!("replay/{}#t={}", escape(playback.id()?), playback.position())
        } else {
            let room = escape(&self.welcome()?.room);
            let mut players = self.frame.iter().flat_map(|frame| &frame.scene.players);
            let has_free_seat = players.any(|player| player.name.is_empty());
            if has_free_seat { format!("play?room={room}") } else { format!("watch/{room}") }
        };
        Some(self.client.address().http(&route))
    }

    /// Requests the pack's pictures that the frame names, and returns each one's hash and bytes
    /// once. A program's picture comes again if its scenes drop it and then list it again.
    pub fn take_pictures(&mut self) -> Vec<(Name, Vec<u8>)> {
        self.take_assets(false)
    }

    /// Does what [`Viewer::take_pictures`] does, for a program's WAV files.
    pub fn take_sounds(&mut self) -> Vec<(Name, Vec<u8>)> {
        self.take_assets(true)
    }

    fn take_assets(&mut self, are_sounds: bool) -> Vec<(Name, Vec<u8>)> {
        let Some(Frame { scene, .. }) = &self.frame else { return Vec::new() };
        let playback = self.playback.as_ref();
        let server = playback.is_none_or(|it| it.id().is_some()).then_some(&self.client);
        let replay = playback.and_then(Playback::replay);
        if are_sounds {
            self.sounds.keep_only(program::sound_hashes(scene));
            self.sounds.take(program::sound_hashes(scene), replay, server, self.now)
        } else if is_program(scene) {
            self.pictures.keep_only(program::picture_hashes(scene));
            let hashes = program::pictures_in_use(scene).chain(program::picture_hashes(scene));
            self.pictures.take(hashes, replay, server, self.now)
        } else {
            self.pictures.take(scene.picture_hashes(), replay, server, self.now)
        }
    }

    /// Returns the network panel's figures.
    pub fn net_stats(&self) -> NetStats {
        self.live.as_ref().map(LiveMatch::stats).unwrap_or_default()
    }

    /// Returns the network panel's switches.
    pub fn net_switches(&self) -> NetSwitches {
        self.switches
    }

    /// Sets the network panel's switches.
    pub fn set_net_switches(&mut self, switches: NetSwitches) {
        self.switches = switches;
    }

    /// Sets whether frames call the players `Player 1` and so on, as on a wall in a public place.
    pub fn hide_names(&mut self, hide: bool) {
        self.hides_names = hide;
    }

    /// Reports that a button went down or up. Returns true if the button is bound to a key.
    /// Buttons are named as in [`Controls::bindings`].
    pub fn button(&mut self, button: &str, down: bool, now: Seconds) -> bool {
        self.live.as_mut().is_some_and(|live| live.button(button, down, now))
    }

    /// Reports that one of the game's keys went down or up with no button, as on touch controls.
    pub fn key(&mut self, key: &str, down: bool, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.key(key, down, now);
        }
    }

    /// Reports that a button of a gamepad went down or up. Pads are counted from 0.
    pub fn pad(&mut self, pad: usize, button: PadButton, down: bool, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.pad(pad, button, down, now);
        }
    }

    /// Releases every key. Call it when the window loses focus.
    pub fn release_all(&mut self, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.release_all(now);
        }
    }

    /// Sends a typed line, cut to the length that a server accepts.
    pub fn command(&mut self, text: &str, now: Seconds) {
        if let Some(live) = &mut self.live {
            let text = text.chars().take(MAX_COMMAND_CHARS).collect();
            live.send(&ClientMessage::Command { text, timing: Timing::default() }, now);
        }
    }

    /// Reports that the pointer's button went down or up, at a place in world pixels.
    pub fn pointer(&mut self, x: i32, y: i32, down: bool, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.send(&ClientMessage::Pointer { x, y, down, timing: Timing::default() }, now);
        }
    }

    /// Pauses or resumes a one-seat match.
    pub fn toggle_pause(&mut self, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.tap(PAUSE_KEY, now);
        }
    }

    /// Asks for a new match after the end, for everyone at this keyboard. It acts at once, even if
    /// that spends an attempt, so a front end calls [`Viewer::play_again`] instead.
    pub fn restart(&mut self, now: Seconds) {
        if let Some(live) = &mut self.live {
            live.tap_for_all(RESTART_KEY, now);
        }
    }

    /// Gives up the seat. Dropping the viewer without calling this keeps the seat for resuming.
    pub fn leave(&mut self) {
        if let Some(live) = &mut self.live {
            live.leave(self.now);
        }
    }

    /// Does what a spectator asks. It does nothing if the user has a seat.
    pub fn control(&mut self, control: Control, now: Seconds) {
        if self.seat().is_some() {
            return;
        }
        let seats = self.frame.as_ref().map_or(1, |frame| frame.scene.players.len().max(1));
        match control {
            Control::NextMatch => self.step_match(1),
            Control::PreviousMatch => self.step_match(-1),
            Control::NextCamera => self.camera = ((usize::from(self.camera) + 1) % seats) as Seat,
            Control::Camera(seat) if usize::from(seat) < seats => self.camera = seat,
            Control::Camera(_) => {}
            Control::Live if self.live.is_some() => self.end_rewind(),
            Control::Live => {}
            // Nothing lies ahead of the present.
            Control::Faster | Control::NextMark | Control::Skip(0..) if self.playback.is_none() => {
            }
            _ if self.walkover().is_some() => {}
            _ => self.control_playback(control, now),
        }
    }

    /// Returns where the spectator is in the match, or `None` for a player or before any frame.
    pub fn scrubber(&self) -> Option<Scrubber> {
        let tick = self.frame.as_ref().filter(|_| self.seat().is_none())?.scene.tick;
        let playback = self.playback.as_ref();
        Some(Scrubber {
            tick: playback.map_or(tick, Playback::position),
            ticks: playback.map_or(tick, Playback::length),
            paused: playback.is_some_and(Playback::is_paused),
            speed: playback.map_or(1.0, Playback::speed),
            live: playback.is_none(),
            running: self.live.is_some(),
            marks: playback.into_iter().flat_map(Playback::marks).copied().collect(),
        })
    }

    /// Follows a player from match to match, or with no name stays in this match. A part of the
    /// name is enough, in any letter case. It does nothing if the user has a seat.
    pub fn follow(&mut self, name: Option<&str>, now: Seconds) {
        if self.seat().is_none() {
            self.switcher.follow(name, now);
        }
    }

    /// Returns the name of the player who is being followed.
    pub fn following(&self) -> Option<&str> {
        self.switcher.following()
    }

    /// Drops the current match, and starts on a target.
    fn show(&mut self, target: Target, now: Seconds) {
        (self.live, self.playback, self.frame) = (None, None, None);
        (self.upload_error, self.camera) = (None, 0);
        (self.ended_rewind, self.bot_offer) = (None, None);
        self.contest = match &target {
            Target::Play(new) => {
                contest_option(&new.options).map(|id| ContestTracker::new(Some(id)))
            }
            Target::Join { .. } | Target::Resume { .. } => Some(ContestTracker::new(None)),
            _ => None,
        };
        if matches!(target, Target::Replay { .. } | Target::ReplayFile(_)) {
            self.announcement = Announcement::default();
        }
        let client = &self.client;
        let live = |entry| Some(LiveMatch::new(client, entry, now));
        let room_code = |typed: String| typed.trim().to_uppercase();
        match target {
            Target::Play(mut new) => match new.fighter.take() {
                Some(fighter) => self.upload = Some(FighterUpload::start(client, fighter, new)),
                None => self.open_room(new, now),
            },
            Target::Join { room } => {
                let join = Join { room: Some(room_code(room)), ..Join::default() };
                self.live = live(EntryRequest::Join(join));
            }
            Target::Resume { token } => self.live = live(EntryRequest::Resume(token)),
            Target::Watch { room } => self.live = live(EntryRequest::Watch(room_code(room))),
            Target::Follow { name } => self.follow(Some(&name), now),
            Target::Replay { id, tick } => {
                self.playback = Some(Playback::from_server(client, &id, tick, now));
            }
            Target::ReplayFile(bytes) => self.playback = Some(Playback::from_file(bytes, now)),
        }
    }

    fn open_room(&mut self, new: NewMatch, now: Seconds) {
        self.set_opened_as(new.clone());
        let NewMatch { game, pack, options, seats, seed, shared_keyboard, .. } = new;
        let seats = seats.or(shared_keyboard.then_some(2));
        let join = Join { game: Some(game), pack, options, seats, seed, ..Join::default() };
        let live = self.live.insert(LiveMatch::new(&self.client, EntryRequest::Join(join), now));
        live.shares_keyboard = shared_keyboard;
    }

    /// Brings up to date all that depends on the frame.
    fn follow_frame(&mut self, now: Seconds) {
        let Some(frame) = &self.frame else { return };
        let is_lone = self.seat().is_none() && frame.scene.players.len() < 2;
        self.moments.update(frame, &if is_lone { vec![0] } else { self.local_seats() }, now);
        if let Some(offer) = &mut self.bot_offer {
            offer.update(&self.client, &frame.scene);
        }
        let is_ranked = self.seat().is_some() && !is_program(&frame.scene);
        if is_ranked && self.result().is_some_and(|it| !it.replay.is_empty()) {
            self.ranking.update(&self.client, &frame.scene.match_id, now);
        }
    }

    fn end_rewind(&mut self) {
        self.ended_rewind = self.playback.take().or(self.ended_rewind.take());
    }

    fn update_upload(&mut self, now: Seconds) {
        let Some(mut upload) = self.upload.take() else { return };
        match upload.poll() {
            Ok(None) => self.upload = Some(upload),
            Ok(Some(new)) => self.open_room(new, now),
            Err(error) => self.upload_error = Some(error),
        }
    }

    fn step_match(&mut self, step: isize) {
        match (&self.live, &self.playback) {
            // A replay from a file is in no list.
            (None, Some(playback)) if playback.id().is_none() => {
                self.switcher = RoomSwitcher::default();
            }
            (None, Some(_)) => self.switcher.step_replays(&self.client, step),
            _ => self.switcher.step_rooms(&self.client, step),
        }
    }

    fn update_switcher(&mut self, now: Seconds) {
        let live = self.live.as_ref();
        let showing = Showing {
            room: live.and_then(LiveMatch::welcome).map(|welcome| welcome.room.as_str()),
            replay: self.playback.as_ref().and_then(Playback::id),
            is_live: self.status() == Status::Live,
            is_busy: live.is_some_and(|live| {
                self.playback.is_some() || matches!(live.status(), Status::Connecting(_))
            }),
            is_refused: self.refusal().is_some(),
        };
        match self.switcher.update(&self.client, &showing, now) {
            Some(Switch::Show(target)) => self.show(target, now),
            Some(Switch::Announce(text)) => self.show_notice(text),
            None => {}
        }
        if let Some(frame) = &self.frame
            && let Some(seat) = self.switcher.take_followed_seat(&frame.scene)
        {
            self.camera = seat;
        }
    }

    /// Passes a control to the playback. In a live match, it first starts a rewind.
    fn control_playback(&mut self, control: Control, now: Seconds) {
        if let (None, Some(Frame { scene, .. })) = (&self.playback, &self.frame) {
            let earlier = self.ended_rewind.take();
            self.playback = Some(Playback::rewind(&self.client, scene, earlier, now));
            self.live.iter_mut().for_each(LiveMatch::start_backlog);
        }
        let Some(playback) = &mut self.playback else { return };
        if control == Control::TogglePause && self.live.is_none() {
            playback.restart_if_finished();
        }
        playback.control(control);
    }

    /// Advances a replay or a rewind, and ends a rewind that has caught up or failed.
    fn update_playback(&mut self, now: Seconds) -> Option<Frame> {
        let playback = self.playback.as_mut()?;
        if let Some(present) = self.live.as_ref().and_then(|live| live.timeline.newest())
            && playback.id() == Some(&present.match_id)
        {
            playback.extend_to(present.tick);
        }
        let backlog = self.live.as_ref().and_then(|live| live.session().backlog.as_ref());
        let frame = playback.frame(now, self.camera, backlog);
        if let Some(control) = playback.take_deferred() {
            playback.control(control);
            return None;
        }
        if self.live.is_none() {
            playback.pause_at_end();
        } else if let Some(failure) = playback.failure().map(String::from) {
            self.playback = None;
            self.show_notice(failure);
        } else if playback.has_caught_up() {
            self.end_rewind();
        }
        frame
    }

    fn show_notice(&mut self, text: String) {
        let until = self.now + NOTICE_TIME + NOTICE_TIME_PER_CHAR * text.chars().count() as f64;
        self.notice = Some((text, until));
    }
}
