//! HTTP requests whose failures are in words.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Fetch, Response};

/// The most of a failure's text that is shown: a proxy may answer with a whole page.
const MAX_MESSAGE_CHARS: usize = 300;

/// A request under way.
pub(crate) struct Pending(Box<dyn Fetch>);

/// Why a request gave nothing of use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    /// None if no answer came.
    pub status: Option<u16>,
    /// The server's code for the fault; may be empty.
    pub code: String,
    message: String,
}

impl Failure {
    pub fn needs_code(&self) -> bool {
        self.status == Some(401)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl Pending {
    pub fn new(fetch: Box<dyn Fetch>) -> Self {
        Self(fetch)
    }

    /// The body of the request in `slot`, which is emptied once it has finished.
    pub fn take(slot: &mut Option<Self>) -> Option<Result<Vec<u8>, Failure>> {
        let answer = slot.as_mut()?.0.poll()?;
        *slot = None;
        Some(match answer {
            Ok(Response { status: 200..300, body }) => Ok(body),
            Ok(refusal) => Err(explain(&refusal)),
            Err(message) => Err(Failure { status: None, code: String::new(), message }),
        })
    }

    /// The same, read as JSON.
    pub fn take_json<T: DeserializeOwned>(slot: &mut Option<Self>) -> Option<Result<T, Failure>> {
        Some(Self::take(slot)?.and_then(|body| {
            serde_json::from_slice(&body).map_err(|_| Failure {
                status: Some(200),
                code: String::new(),
                message: "it does not answer as a Labcade server does".into(),
            })
        }))
    }
}

/// A refusal or a verdict of `check`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Explanation {
    code: String,
    message: String,
    line: Option<u32>,
    errors: Vec<Explanation>,
}

fn explain(response: &Response) -> Failure {
    let (code, text) = match serde_json::from_slice::<Explanation>(&response.body) {
        Ok(whole) => {
            let first = whole.errors.first().unwrap_or(&whole);
            let line = first.line.map(|line| format!("line {line}: ")).unwrap_or_default();
            (first.code.clone(), line + &first.message)
        }
        Err(_) => (String::new(), String::from_utf8_lossy(&response.body).trim().to_owned()),
    };
    let message = if text.is_empty() || text.starts_with('<') {
        format!("it answered with status {}", response.status)
    } else {
        text.chars().take(MAX_MESSAGE_CHARS).collect()
    };
    Failure { status: Some(response.status), code, message }
}

/// Percent-encodes text for use as one segment of a path or one value of a query.
pub(crate) fn escape(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    utf8_percent_encode(text, ESCAPED).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaped_text_cannot_leave_its_place_in_an_address() {
        assert_eq!(escape("../é &x"), "%2E%2E%2F%C3%A9%20%26x");
    }
}
