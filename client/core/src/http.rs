//! Tracks HTTP requests, and turns their failures into messages for the user.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, de::DeserializeOwned};

use crate::{Fetch, Response};

/// The most characters of an error's text that are shown. A proxy may answer with a whole page.
const MAX_MESSAGE_CHARS: usize = 300;

/// A request that is waiting for its response.
pub(crate) struct PendingRequest(Box<dyn Fetch>);

/// Why a request failed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct HttpError {
    /// The response's status, or `None` if no response came.
    pub status: Option<u16>,
    /// The server's code for the error, or an empty string.
    pub code: String,
    message: String,
}

impl HttpError {
    pub fn needs_code(&self) -> bool {
        self.status == Some(401)
    }

    /// Returns true if asking again would get the same answer.
    pub fn is_refusal(&self) -> bool {
        self.status.is_some_and(|status| status < 500 && status != 429)
    }
}

impl fmt::Display for HttpError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl PendingRequest {
    pub fn new(fetch: Box<dyn Fetch>) -> Self {
        Self(fetch)
    }

    /// Returns the outcome of the request in `slot` once it has finished, and empties the slot.
    pub fn take(slot: &mut Option<Self>) -> Option<Result<Vec<u8>, HttpError>> {
        let answer = slot.as_mut()?.0.poll()?;
        *slot = None;
        Some(match answer {
            Ok(Response { status: 200..300, body }) => Ok(body),
            Ok(refusal) => Err(parse_error(&refusal)),
            Err(message) => Err(HttpError { status: None, code: String::new(), message }),
        })
    }

    /// Does what [`Self::take`] does, and parses the body as JSON.
    pub fn take_json<T: DeserializeOwned>(slot: &mut Option<Self>) -> Option<Result<T, HttpError>> {
        Some(Self::take(slot)?.and_then(|body| {
            serde_json::from_slice(&body).map_err(|_| HttpError {
                status: Some(200),
                code: String::new(),
                message: "it does not answer as a Labcade server does".into(),
            })
        }))
    }
}

/// The JSON body of an error response, which is either one refusal or a list of a file's faults.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorBody {
    code: String,
    message: String,
    line: Option<u32>,
    errors: Vec<ErrorBody>,
}

fn parse_error(response: &Response) -> HttpError {
    let (code, text) = match serde_json::from_slice::<ErrorBody>(&response.body) {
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
    HttpError { status: Some(response.status), code, message }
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
