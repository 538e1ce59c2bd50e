//! Fills a server with rooms in which no one moves, each with its player connected.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tempfile::TempDir;
use tokio_tungstenite::tungstenite::Message;

use super::{Row, Term};
use crate::{
    Result,
    crowd::{Crowd, connect_for},
};

const ROOMS: u32 = 4_000;
const GAMES: [&str; 5] = ["demolition", "frogger", "runner", "arena", "adventure"];

pub fn measure(term: &Term<'_>) -> Result<Vec<Row>> {
    let (programs, users) = (term.bench.programs(), ROOMS.div_ceil(term.bench.flags.shrink));
    let enter = async |address: &str, number: u32| loop {
        let mut socket = connect_for(address, "/ws", Some("labcade.v1.bincode")).await?;
        let join = json!({"type": "join", "game": GAMES[number as usize % GAMES.len()], "options": {"clock": "lockstep"}});
        socket.send(Message::text(join.to_string())).await?;
        match socket.next().await.ok_or("the socket closed")??.into_text()? {
            answer if answer.contains("overloaded") => {
                tokio::time::sleep(Duration::from_secs(1)).await
            }
            answer if answer.starts_with(r#"{"type":"welcome""#) => return Ok(socket),
            answer => return Err(answer.as_str().into()),
        }
    };
    let trial = |index: usize| {
        let folder = TempDir::new_in(&term.bench.scratch)?;
        let crowd = Crowd {
            users,
            press: None,
            warm_up: Duration::from_secs(2),
            seconds: term.bench.flags.seconds,
        };
        Ok(crowd.measure(term.serve(programs[index], &folder)?, enter)?.usage.cpu_percent)
    };
    Ok(vec![term.beside_baseline(format!("{users} rooms at rest"), 0.125, trial)?])
}
