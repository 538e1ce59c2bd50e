//! How a connection stands, in words for its user.

/// How a [`Viewer`](crate::Viewer) stands with its server.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Status {
    /// It has yet to get in, and keeps trying.
    Connecting(String),
    /// All is well.
    Live,
    /// It was in, lost the connection, and keeps trying.
    Reconnecting(String),
    /// It has stopped trying, for this reason.
    Ended(String),
}

impl Status {
    /// What to tell the user, unless all is well.
    pub fn words(&self) -> Option<&str> {
        match self {
            Self::Live => None,
            Self::Connecting(words) | Self::Reconnecting(words) | Self::Ended(words) => Some(words),
        }
    }
}

/// A server's message, begun with a capital and ended with a stop.
pub(crate) fn sentence(text: &str) -> String {
    let mut letters = text.trim().chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    let stop = (!text.trim().ends_with(['.', '!', '?'])).then_some('.');
    first.chain(letters).chain(stop).collect()
}
