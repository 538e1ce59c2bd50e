//! Hand-ins and workers, as tests use them.

use std::{
    fs::File,
    process::{Child, Stdio},
    time::UNIX_EPOCH,
};

use serde_json::{Value, json};

use crate::{Folder, Response, Server, text, until};

/// Returns the seconds since 1970.
pub fn now() -> u64 {
    UNIX_EPOCH.elapsed().unwrap().as_secs()
}

/// A hand-in, by its id.
pub struct HandIn(pub String);

impl HandIn {
    /// Sets a hand-in with these fields.
    #[track_caller]
    pub fn set(lab: &Server, mut fields: Value) -> Self {
        fields["kind"] = json!("hand-in");
        Self(text(&lab.admin("POST contests", fields.to_string()).ok().json()["id"]).into())
    }

    /// Sends a file as a player.
    pub fn send(&self, lab: &Server, player: &str, name: &str, body: impl AsRef<[u8]>) -> Response {
        lab.as_player(
            player,
            &format!("POST /api/contests/{}/submissions?name={name}", self.0),
            body,
        )
    }

    /// Hands in a file, and returns the version's id.
    #[track_caller]
    pub fn submit(&self, lab: &Server, player: &str, name: &str, body: impl AsRef<[u8]>) -> String {
        text(&self.send(lab, player, name, body).ok().json()["id"]).into()
    }

    /// Sends the instructor's request to a route under the hand-in's, such as `PUT /players/Ada/mark`.
    #[track_caller]
    pub fn admin(&self, lab: &Server, request: &str, body: Value) -> Value {
        let (method, rest) = request.split_once(' ').unwrap_or((request, ""));
        let body = if body.is_null() { String::new() } else { body.to_string() };
        lab.admin(&format!("{method} contests/{}{rest}", self.0), body).ok().json()
    }

    /// Returns the staff's rows.
    pub fn rows(&self, lab: &Server) -> Vec<Value> {
        self.admin(lab, "GET", Value::Null)["rows"].as_array().unwrap().clone()
    }

    /// Returns a player's own work.
    #[track_caller]
    pub fn work(&self, lab: &Server, player: &str) -> Value {
        lab.get_as(player, &format!("/api/contests/{}", self.0))["work"].take()
    }

    /// Waits until a player's latest version has been marked, and returns what they are shown.
    pub fn marking(&self, lab: &Server, player: &str) -> Value {
        until("the work is marked", || {
            let marking = self.work(lab, player)["versions"][0]["marking"].take();
            (!["waiting", "running"].contains(&text(&marking["status"]))).then_some(marking)
        })
    }
}

/// A worker's process, which is killed when this is dropped.
pub struct Worker {
    /// The process.
    pub child: Child,
    /// The worker's id among the staff.
    pub id: String,
    folder: Folder,
}

impl Worker {
    /// Starts a worker with a token of its own, and waits until the server has heard from it.
    pub fn start(lab: &Server, flags: &[&str]) -> Self {
        let ([id, token], folder) = (lab.add_staff("Worker", "worker"), Folder::new());
        folder.write("token", format!("\u{feff}{token}\r\n"));
        let mut command = folder.command();
        command.args(["worker", &lab.address, "--token-file", "token"]).args(flags);
        let log = File::create(folder.path("log")).unwrap();
        let child = command.stdout(Stdio::null()).stderr(log).spawn().unwrap();
        let worker = Self { child, id, folder };
        until("the worker asks for jobs", || {
            let staff = lab.admin("GET staff", "").ok().json();
            staff["workers"]["online"].as_array()?.contains(&json!(worker.id)).then_some(())
        });
        worker
    }

    /// Returns what the worker has logged.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path("log")).unwrap()
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the worker's log:\n{}", self.log());
        }
        // A worker that is asked to stop removes its temporary folders.
        if self.child.try_wait().is_ok_and(|status| status.is_none()) {
            crate::signal(&self.child, "TERM");
        }
        let _ = self.child.wait();
    }
}
