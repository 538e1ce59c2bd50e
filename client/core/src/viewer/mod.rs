//! One match on the screen, whether played, watched or replayed.

mod live;
mod names;
mod panel;
mod play;
mod roam;
mod start;
mod watch;

use labcade_shared::{
    Name, Seat,
    message::{Controls, ErrorCode, MatchResult, PERSONAL_CODE, Welcome},
    timeline::{CameraSmoother, Frame, Seconds},
};
use live::Live;
pub use panel::{NetStats, NetSwitches};
use roam::Roaming;
use start::Upload;
pub use watch::{Control, Scrubber};

use crate::{Client, Status, Target, http::escape, pictures::Pictures, playback::Playback};

/// A notice stays this long, and a little more for each character.
const NOTICE_TIME: Seconds = 6.0;
const NOTICE_TIME_PER_CHAR: Seconds = 0.06;

/// One match on the screen. Feed it input, call [`Viewer::update`], and draw [`Viewer::frame`].
pub struct Viewer {
    client: Client,
    now: Seconds,
    upload: Option<Upload>,
    live: Option<Live>,
    /// A replay, or beside `live` a rewind.
    playback: Option<Playback>,
    /// A control that needs the replay's marks, until they come.
    put_off: Option<Control>,
    roaming: Roaming,
    /// Why there is nothing to show, apart from what `live` and `playback` have to say.
    failure: Option<(Option<ErrorCode>, String)>,
    camera: Seat,
    smoother: CameraSmoother,
    frame: Option<Frame>,
    pictures: Pictures,
    /// Its text, and when it goes.
    notice: Option<(String, Seconds)>,
    switches: NetSwitches,
    hides_names: bool,
}

impl Viewer {
    /// Starts to connect or to load.
    pub fn new(client: &Client, target: Target, now: Seconds) -> Self {
        let mut viewer = Self {
            client: client.clone(),
            now,
            upload: None,
            live: None,
            playback: None,
            put_off: None,
            roaming: Roaming::default(),
            failure: None,
            camera: 0,
            smoother: CameraSmoother::default(),
            frame: None,
            pictures: Pictures::default(),
            notice: None,
            switches: NetSwitches::default(),
            hides_names: false,
        };
        viewer.show(target, now);
        viewer
    }

    /// Takes in what has arrived, and works out the frame for `now`.
    pub fn update(&mut self, now: Seconds) {
        let elapsed = now - std::mem::replace(&mut self.now, now);
        self.notice.take_if(|(_, until)| now > *until);
        self.finish_upload(now);
        self.roam(now);
        if let Some(text) = self.live.as_mut().and_then(|live| live.listen(self.switches, now)) {
            self.announce(text);
        }
        self.camera = self.seat().unwrap_or(self.camera);

        // The present is followed during a rewind too, so that returning to it takes no time.
        let present = self.live.as_mut().and_then(|it| it.frame(self.camera, self.switches, now));
        let past = self.play_back(now);
        let speed = self.playback.as_ref().map_or(1.0, |playback| playback.speed().max(1.0));
        if let Some(mut frame) = if self.playback.is_some() { past } else { present } {
            self.smoother.apply(&mut frame, elapsed * f64::from(speed));
            if self.hides_names {
                names::hide(&mut frame.scene);
            }
            self.frame = Some(frame);
        } else if let Some(frame) = &mut self.frame {
            frame.events.clear();
        }
    }

    /// What to draw. While the connection is lost it stands still.
    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    /// How things stand with the server.
    pub fn status(&self) -> Status {
        let status = match (&self.live, &self.playback) {
            (Some(live), _) => live.status(),
            (None, Some(playback)) => match playback.failure() {
                Some(words) => Status::Ended(words.into()),
                None if playback.replay().is_some() => Status::Live,
                None => Status::Connecting("Loading the replay...".into()),
            },
            _ if self.upload.is_some() => Status::Connecting("Sending in your fighter...".into()),
            _ => Status::Ended(match &self.failure {
                Some((_, words)) => words.clone(),
                None => "There is no match to show.".into(),
            }),
        };
        match status {
            Status::Ended(_) => self.roaming.status().unwrap_or(status),
            _ => status,
        }
    }

    /// The server's code for why it has [`Status::Ended`].
    pub fn refusal(&self) -> Option<ErrorCode> {
        let failure = self.failure.as_ref().and_then(|(code, _)| *code);
        failure.or_else(|| self.live.as_ref()?.session().refusal())
    }

    /// Whether it was refused for want of a personal code, rather than the lab code.
    pub fn needs_personal_code(&self) -> bool {
        self.refusal() == Some(ErrorCode::BadCode)
            && self.status().words().is_some_and(|words| words.contains(PERSONAL_CODE))
    }

    /// The room's last welcome; none in a replay.
    pub fn welcome(&self) -> Option<&Welcome> {
        self.live.as_ref()?.welcome()
    }

    /// How the game is played.
    pub fn controls(&self) -> Option<&Controls> {
        let recorded = || Some(&self.playback.as_ref()?.replay()?.header().controls);
        self.welcome().map(|welcome| &welcome.controls).or_else(recorded)
    }

    /// The user's seat; none for a spectator.
    pub fn seat(&self) -> Option<Seat> {
        self.live.as_ref()?.seat()
    }

    /// Whether two players share this keyboard.
    pub fn shares_keyboard(&self) -> bool {
        self.live.as_ref().is_some_and(|live| live.shares_keyboard)
    }

    /// An announcement or a passing error, for as long as it takes to read.
    pub fn notice(&self) -> Option<&str> {
        self.notice.as_ref().map(|(text, _)| text.as_str())
    }

    /// How the match on screen ended, once the server has stored that.
    pub fn result(&self) -> Option<&MatchResult> {
        let scene = &self.frame.as_ref()?.scene;
        let result = self.live.as_ref()?.result.as_ref();
        result.filter(|result| scene.match_id == result.r#match && scene.phase.is_over())
    }

    /// A link to share: to take a free seat, to watch this room, or to this moment of the replay.
    pub fn link(&self) -> Option<String> {
        let route = if let Some(playback) = &self.playback {
            format!("replay/{}#t={}", escape(playback.id()?), playback.position())
        } else {
            let room = escape(&self.welcome()?.room);
            let players = self.frame.iter().flat_map(|frame| &frame.scene.players);
            let has_room = players.into_iter().any(|player| player.name.is_empty());
            if has_room { format!("play?room={room}") } else { format!("watch/{room}") }
        };
        Some(self.client.address().http(&route))
    }

    /// Asks for the pack's pictures that the frame names, and hands over each one's hash and bytes
    /// once. A front end that draws no pictures never calls it.
    pub fn take_pictures(&mut self) -> Vec<(Name, Vec<u8>)> {
        let Some(frame) = &self.frame else { return Vec::new() };
        let playback = self.playback.as_ref();
        let server = playback.is_none_or(|it| it.id().is_some()).then_some(&self.client);
        self.pictures.take(&frame.scene, playback.and_then(Playback::replay), server, self.now)
    }

    /// How the network is doing.
    pub fn net_stats(&self) -> NetStats {
        self.live.as_ref().map(Live::stats).unwrap_or_default()
    }

    /// The network panel's switches.
    pub fn net_switches(&self) -> NetSwitches {
        self.switches
    }

    /// Sets them.
    pub fn set_net_switches(&mut self, switches: NetSwitches) {
        self.switches = switches;
    }

    /// Whether frames call the players `Player 1` and so on, as on a wall in a public place.
    pub fn hide_names(&mut self, hide: bool) {
        self.hides_names = hide;
    }

    fn announce(&mut self, text: String) {
        let until = self.now + NOTICE_TIME + NOTICE_TIME_PER_CHAR * text.chars().count() as f64;
        self.notice = Some((text, until));
    }
}
