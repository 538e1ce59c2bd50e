//! Sends HTTP requests with an ordinary client.

use std::collections::{BTreeMap, BTreeSet};

use labcade_shared::replay::Replay;
use serde_json::Value;

use crate::TIMEOUT;

/// One row of a CSV file, by its columns' headings.
pub type CsvRow = BTreeMap<String, String>;

/// A whole HTTP response.
pub struct Response {
    /// The status code.
    pub status: u16,
    /// The body's bytes.
    pub body: Vec<u8>,
}

impl Response {
    /// Asserts that the status is 200.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, 200, "{:.500}", self.text());
        self
    }

    /// Reads the body as text.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into()
    }

    /// Parses the body as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// Opens the body as a replay.
    #[track_caller]
    pub fn replay(&self) -> Replay {
        Replay::open(self.body.clone()).unwrap()
    }

    /// Returns all that a reader could get from the body. For a replay, that is its header, its
    /// files, its provenance, its summary, and every name and banner in its scenes.
    pub fn readable(&self) -> String {
        let Ok(replay) = Replay::open(self.body.clone()) else { return self.text() };
        let mut parts = BTreeSet::from([
            format!("{:?} {:?}", replay.header(), replay.summary()),
            format!("{:?}", replay.provenance::<Value>()),
        ]);
        parts.extend(
            replay
                .files()
                .map(|(name, bytes)| format!("{name} {}", String::from_utf8_lossy(&bytes))),
        );
        replay
            .for_each_tick(|scene| {
                parts.extend(scene.players.iter().map(|player| player.name.to_string()));
                parts.insert(format!("{:?}", scene.banner));
            })
            .unwrap();
        Vec::from_iter(parts).join("\n")
    }

    /// Parses the body as CSV with a row of headings.
    pub fn csv(&self) -> Vec<CsvRow> {
        csv::Reader::from_reader(&self.body[..]).deserialize().map(Result::unwrap).collect()
    }
}

/// `request` is a method and a path, such as `GET /healthz`.
pub(crate) fn send(
    address: &str,
    request: &str,
    headers: &[(&str, &str)],
    body: &[u8],
) -> Response {
    let (method, path) = request.split_once(' ').unwrap();
    let mut request =
        ureq::http::Request::builder().method(method).uri(format!("http://{address}{path}"));
    for (name, value) in headers {
        request = request.header(*name, *value);
    }
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent = config.timeout_global(Some(TIMEOUT)).build().new_agent();
    let response = match body {
        [] => agent.run(request.body(()).unwrap()),
        body => agent.run(request.body(body).unwrap()),
    };
    let (head, body) = response.unwrap().into_parts();
    Response { status: head.status.as_u16(), body: body.into_with_config().read_to_vec().unwrap() }
}
