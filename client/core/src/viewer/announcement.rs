//! Keeps the instructor's announcement until it is withdrawn or dismissed.

use labcade_shared::timeline::Seconds;

use crate::Client;

/// The most characters that are shown, which is as many as a server accepts.
const MAX_CHARS: usize = 500;
/// A server repeats its announcement after a welcome. If none comes within this time, the
/// announcement was withdrawn while the client was away.
const REPEAT_TIME: Seconds = 3.0;

/// What a connection has learnt about the announcement.
pub(super) enum News {
    Welcomed,
    /// The connection is gone, so that silence means nothing.
    Lost,
    /// The announcement's text, which is empty if it was withdrawn.
    Text(String),
}

#[derive(Default)]
pub(super) struct Announcement {
    text: String,
    repeat_due: Option<Seconds>,
}

impl Announcement {
    /// Returns the text, unless there is none or the user has dismissed it.
    pub fn text(&self, client: &Client) -> Option<&str> {
        let is_dismissed = self.text == client.settings().dismissed_announcement;
        (!self.text.is_empty() && !is_dismissed).then_some(&self.text)
    }

    /// Hides the text. The settings remember it, because in a browser each room is a new page.
    pub fn dismiss(&self, client: &Client) {
        if self.text(client).is_some() {
            client.change_settings(|it| it.dismissed_announcement.clone_from(&self.text));
        }
    }

    pub fn update(&mut self, client: &Client, news: Vec<News>, now: Seconds) {
        for item in news {
            match item {
                News::Welcomed => self.repeat_due = Some(now + REPEAT_TIME),
                News::Lost => self.repeat_due = None,
                News::Text(text) => self.set(client, &text),
            }
        }
        if self.repeat_due.is_some_and(|due| now > due) {
            self.set(client, "");
        }
    }

    fn set(&mut self, client: &Client, text: &str) {
        // Line breaks go, so that no text can be taller than its length requires.
        let words: Vec<_> = text.split_whitespace().collect();
        self.text = words.join(" ").chars().take(MAX_CHARS).collect();
        self.repeat_due = None;
        // The same words may be announced again another day, and must then be seen.
        if self.text != client.settings().dismissed_announcement {
            client.change_settings(|settings| settings.dismissed_announcement.clear());
        }
    }
}
