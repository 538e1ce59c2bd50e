//! Whole scenes for those who take JSON, rendered once and only when one of them is due.

use labcade_shared::{
    Tick,
    scene::{Phase, Scene},
};

use super::link::{Link, text_frame};
use crate::room::{Change, Clock};

/// "At least once a second", with room for a late tick.
const REPEAT_TICKS: Clock = 50;

#[derive(Default)]
pub struct JsonFeed {
    text: String,
    frame: Vec<u8>,
    /// Whether `text` is the present scene's.
    is_current: bool,
    /// What has happened since it was rendered.
    news: News,
    /// Counts the scenes that are worth sending.
    edition: u64,
    lockstep: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum News {
    #[default]
    None,
    /// Only comparing will tell.
    Maybe,
    Certain,
}

/// One who takes JSON scenes.
pub struct Reader {
    pub slot: usize,
    /// The fewest ticks between scenes.
    every: Tick,
    edition: u64,
    sent_at: Clock,
    sent_tick: Tick,
    sent_phase: Phase,
}

impl Reader {
    /// It is to be sent the present scene at once, by [`JsonFeed::restart`].
    pub fn new(slot: usize, every: Tick, now: Clock) -> Self {
        let every = if every > 1 { every } else { 0 };
        Self { slot, every, edition: 0, sent_at: now, sent_tick: 0, sent_phase: Phase::Waiting }
    }

    fn note_sent(&mut self, edition: u64, scene: &Scene) {
        (self.edition, self.sent_tick, self.sent_phase) = (edition, scene.tick, scene.phase);
    }
}

impl JsonFeed {
    /// In lockstep, and on a tick with events, a scene is sent even if it looks like the last.
    pub fn note(&mut self, change: Change, scene: &Scene, lockstep: bool) {
        self.lockstep = lockstep;
        self.is_current &= change == Change::None;
        self.news = self.news.max(match change {
            Change::None => News::None,
            Change::Played if lockstep || !scene.events.is_empty() => News::Certain,
            Change::Played | Change::Still => News::Maybe,
        });
    }

    pub fn is_lockstep(&self) -> bool {
        self.lockstep
    }

    /// Sends the scene if it has changed or is due again.
    pub fn serve(&mut self, reader: &mut Reader, link: &mut Link, scene: &Scene, now: Clock) {
        if !link.behind
            && let Some(frame) = self.due(reader, scene, now)
        {
            link.send_scenes(frame);
        }
    }

    /// The scene's frame if it has changed or is due again, which then counts as sent.
    pub fn due(&mut self, reader: &mut Reader, scene: &Scene, now: Clock) -> Option<&[u8]> {
        let is_overdue = now - reader.sent_at >= REPEAT_TICKS.max(reader.every.into());
        let may_send = scene.tick.abs_diff(reader.sent_tick) >= reader.every
            || scene.phase != reader.sent_phase;
        let may_differ = self.news != News::None || reader.edition != self.edition;
        if !(is_overdue || (may_send && may_differ)) {
            return None;
        }
        self.render(scene);
        (is_overdue || reader.edition != self.edition).then(|| {
            reader.note_sent(self.edition, scene);
            reader.sent_at = now;
            self.frame.as_slice()
        })
    }

    pub fn frame(&mut self, scene: &Scene) -> &[u8] {
        self.render(scene);
        &self.frame
    }

    /// Sends the scene whatever the reader has had.
    pub fn restart(&mut self, reader: &mut Reader, link: &mut Link, scene: &Scene) {
        link.send_whole_scene(self.frame(scene));
        reader.note_sent(self.edition, scene);
    }

    fn render(&mut self, scene: &Scene) {
        if self.is_current {
            return;
        }
        let text = scene.to_json();
        self.edition += u64::from(match std::mem::take(&mut self.news) {
            News::None => false,
            News::Maybe => around_tick(&text) != around_tick(&self.text),
            News::Certain => true,
        });
        (self.frame, self.text, self.is_current) = (text_frame(&text), text, true);
    }
}

/// A scene's JSON before and after its tick's number, which only its type and match precede.
fn around_tick(json: &str) -> Option<(&str, &str)> {
    let (before, rest) = json.split_once("\"tick\":")?;
    Some((before, rest.trim_start_matches(|c: char| c.is_ascii_digit())))
}
