//! Describes the state of a connection to its user.

/// The state of a [`Viewer`](crate::Viewer)'s connection, with a message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// The viewer has not got in yet, and keeps trying.
    Connecting(String),
    /// The viewer is connected, or is playing a replay.
    Live,
    /// The viewer lost its connection, and keeps trying.
    Reconnecting(String),
    /// The viewer has stopped trying.
    Ended(String),
}

impl Status {
    /// Returns the message for the user, or `None` if all is well.
    pub fn message(&self) -> Option<&str> {
        match self {
            Self::Live => None,
            Self::Connecting(message) | Self::Reconnecting(message) | Self::Ended(message) => {
                Some(message)
            }
        }
    }
}

/// Turns a server's message into a sentence, with a capital letter and a full stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut letters = text.trim().chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!text.trim().ends_with(['.', '!', '?'])).then_some('.');
    first.chain(letters).chain(stop).collect()
}
