//! The floor is the least that a server can do: one bare `write` to each socket on every tick.

use std::{
    io::Write,
    net::TcpListener,
    thread::sleep,
    time::{Duration, Instant},
};

use tokio_tungstenite::tungstenite;

use crate::Result;

/// A binary frame about as long as a tick of a duel.
const FRAME: &[u8] = b"\x82\x10sixteen bytes...";

pub fn serve(count: usize) -> Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    println!("listening on http://{}", listener.local_addr()?);
    let mut sockets = Vec::new();
    for socket in listener.incoming().take(count) {
        let socket = socket?;
        socket.set_nodelay(true)?;
        tungstenite::accept(&socket).map_err(|error| error.to_string())?;
        sockets.push(socket);
    }
    let start = Instant::now();
    for tick in 1.. {
        sleep((start + Duration::from_secs(tick) / 60).saturating_duration_since(Instant::now()));
        for socket in &mut sockets {
            socket.write_all(FRAME)?;
        }
    }
    Ok(())
}
