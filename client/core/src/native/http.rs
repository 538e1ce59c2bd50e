//! Makes HTTP requests, each on its own thread.

use std::{
    sync::{
        Arc, OnceLock,
        mpsc::{self, Receiver, TryRecvError},
    },
    thread,
    time::Duration,
};

use ureq::{
    Agent, Error,
    tls::{Certificate, RootCerts, TlsConfig},
};

use super::describe_io_error;
use crate::{Fetch, Request, Response};

/// The largest body, which is enough for a long replay with a whole pack in it.
const MAX_BODY_BYTES: u64 = 128 << 20;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// This is generous, because an uploaded file may wait its turn to be checked.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(30);
/// This is enough for the largest body on slow Wi-Fi.
const TOTAL_TIMEOUT: Duration = Duration::from_secs(180);

/// One connection pool for plain HTTP and one for TLS. Reading the system's certificates takes a
/// while, so it is put off until the first secure request.
#[derive(Default)]
pub(super) struct Agents(Arc<[OnceLock<Agent>; 2]>);

pub(super) struct ResponseReceiver(Receiver<Result<Response, String>>);

impl Agents {
    pub fn fetch(&self, request: Request) -> ResponseReceiver {
        let (sender, receiver) = mpsc::channel();
        let agents = self.0.clone();
        let work = move || {
            let secure = request.url.starts_with("https:");
            let agent = agents[usize::from(secure)].get_or_init(|| agent(secure));
            sender.send(send(agent, request).map_err(describe_error)).ok();
        };
        // If the thread cannot start, the sender is dropped, and `poll` reports that.
        thread::Builder::new().name("http".into()).spawn(work).ok();
        ResponseReceiver(receiver)
    }
}

impl Fetch for ResponseReceiver {
    fn poll(&mut self) -> Option<Result<Response, String>> {
        match self.0.try_recv() {
            Ok(answer) => Some(answer),
            Err(TryRecvError::Empty) => None,
            Err(TryRecvError::Disconnected) => Some(Err("the request could not be made".into())),
        }
    }
}

fn agent(secure: bool) -> Agent {
    let roots = if secure { rustls_native_certs::load_native_certs().certs } else { Vec::new() };
    let roots: Vec<_> = roots.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots)).build())
        .http_status_as_error(false)
        // The WebSocket uses no proxy, so requests use none either. Following a redirect could send
        // the lab code to another host.
        .proxy(None)
        .max_redirects(0)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_recv_response(Some(RESPONSE_TIMEOUT))
        .timeout_global(Some(TOTAL_TIMEOUT))
        .build()
        .into()
}

fn send(agent: &Agent, Request { url, headers, body }: Request) -> Result<Response, Error> {
    let mut request = ureq::http::Request::builder().uri(url);
    for (name, value) in headers {
        request = request.header(name, value);
    }
    let mut response = match body {
        Some(body) => agent.run(request.method("POST").body(body)?)?,
        None => agent.run(request.body(())?)?,
    };
    let body = response.body_mut().with_config().limit(MAX_BODY_BYTES).read_to_vec()?;
    Ok(Response { status: response.status().as_u16(), body })
}

fn describe_error(error: Error) -> String {
    match error {
        Error::Io(error) => describe_io_error(&error),
        Error::Timeout(_) => "the server does not answer".into(),
        Error::BodyExceedsLimit(_) => format!("the answer is over {} MiB", MAX_BODY_BYTES >> 20),
        other => other.to_string(),
    }
}
