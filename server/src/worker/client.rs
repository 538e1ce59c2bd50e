//! A worker's requests to its server.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use labcade_lab::coursework::jobs::messages::{Capacity, Lease, Renewal, Report};
use labcade_shared::address::Address;
use labcade_storage::report::printable;
use serde_json::{Value, json};
use ureq::{
    Agent,
    tls::{Certificate, RootCerts, TlsConfig},
};

use super::RETRY_PAUSE;

const MAX_BODY_BYTES: u64 = 64 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// This is longer than the server holds a request for a job, and covers the largest file.
const TOTAL_TIMEOUT: Duration = Duration::from_secs(120);

/// Why a request failed.
pub enum Fault {
    /// The server did not answer, or could not act just now.
    Unreachable,
    /// The server said no, for this reason.
    Refused(String),
}

pub struct Client {
    agent: Agent,
    server: Address,
    authorization: String,
    /// Whether the last request failed, so that an outage is logged once.
    is_cut_off: AtomicBool,
}

impl Client {
    pub fn new(server: Address, token: &str) -> Self {
        let roots = rustls_native_certs::load_native_certs().certs;
        let roots = Vec::from_iter(roots.iter().map(|root| Certificate::from_der(root).to_owned()));
        let tls = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots)).build();
        // A proxy or a redirect could show the token to another host.
        let config = Agent::config_builder().tls_config(tls).proxy(None).max_redirects(0);
        let config =
            config.timeout_connect(Some(CONNECT_TIMEOUT)).timeout_global(Some(TOTAL_TIMEOUT));
        let agent = config.http_status_as_error(false).build().into();
        Self {
            agent,
            server,
            authorization: format!("Bearer {token}"),
            is_cut_off: AtomicBool::new(false),
        }
    }

    pub fn lease(&self, capacity: Capacity) -> Result<Option<Lease>, Fault> {
        let answer = self.send("POST", "", json!(capacity).to_string().as_bytes())?;
        let unknown =
            |error| Fault::Refused(format!("the server's job needs a newer worker ({error})"));
        serde_json::from_slice(&answer).map_err(unknown)
    }

    pub fn renew(&self, job: &str, room: Option<String>) -> Result<(), Fault> {
        self.send("POST", &format!("/{job}/renew"), json!(Renewal { room }).to_string().as_bytes())
            .map(drop)
    }

    pub fn file(&self, job: &str, file: &str) -> Result<Vec<u8>, String> {
        self.send_until_answered("GET", &format!("/{job}/files/{file}"), &[])
    }

    pub fn finish(&self, job: &str, report: &Report, replays: &[u8]) -> Result<(), String> {
        let path = format!("/{job}/result");
        let body =
            |report: &Report, rest| [json!(report).to_string().as_bytes(), b"\n", rest].concat();
        self.send_until_answered("PUT", &path, &body(report, replays)).map(drop).inspect_err(
            |cause| {
                // Another worker would find the same, so the job ends with the reason.
                let _ = self.send(
                    "PUT",
                    &path,
                    &body(&Report::Failed(format!("its result was refused: {cause}")), &[]),
                );
            },
        )
    }

    fn send_until_answered(
        &self,
        method: &str,
        path: &str,
        body: &[u8],
    ) -> Result<Vec<u8>, String> {
        loop {
            match self.send(method, path, body) {
                Ok(answer) => return Ok(answer),
                Err(Fault::Refused(cause)) => return Err(cause),
                Err(Fault::Unreachable) => thread::sleep(RETRY_PAUSE),
            }
        }
    }

    fn send(&self, method: &str, path: &str, body: &[u8]) -> Result<Vec<u8>, Fault> {
        let exchange = || {
            let request = ureq::http::Request::builder()
                .method(method)
                .uri(self.server.http(&format!("api/worker/jobs{path}")));
            let request = request.header("authorization", &self.authorization);
            let mut response = match method {
                "GET" => self.agent.run(request.body(())?)?,
                _ => self.agent.run(request.body(body)?)?,
            };
            let bytes = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec()?;
            Ok::<_, ureq::Error>((response.status(), bytes))
        };
        let message = |status, bytes: &[u8]| match &serde_json::from_slice::<Value>(bytes)
            .unwrap_or_default()["message"]
        {
            Value::String(message) => printable(message),
            _ => printable(format!("{status} {:.200}", String::from_utf8_lossy(bytes)).trim()),
        };
        let answer = match exchange() {
            Ok((status, bytes)) if status.is_success() => Ok(Ok(bytes)),
            // These come from a proxy whose server is down, or from a server whose disk is full.
            Ok((status, bytes)) if [502, 503, 504, 507].contains(&status.as_u16()) => {
                Err(message(status, &bytes))
            }
            Ok((status, bytes)) => Ok(Err(Fault::Refused(message(status, &bytes)))),
            Err(error) => Err(error.to_string()),
        };
        match (self.is_cut_off.swap(answer.is_err(), Ordering::Relaxed), &answer) {
            (false, Err(cause)) => tracing::warn!("waiting for {}: {cause}", self.server),
            (true, Ok(_)) => tracing::info!("{} answers again", self.server),
            _ => {}
        }
        answer.unwrap_or(Err(Fault::Unreachable))
    }
}
