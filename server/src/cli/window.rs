//! The flag `--open`, which starts the window client on this server.

use std::{
    env,
    net::{Ipv4Addr, SocketAddr},
    process::{Command, Stdio},
    thread,
};

/// Starts the `labcade` program from this program's own folder, if there is a display.
pub(super) fn open(mut address: SocketAddr, lab_code: Option<String>) {
    let has_display = cfg!(any(windows, target_os = "macos"))
        || env::var_os("DISPLAY").is_some_and(|display| !display.is_empty());
    if !has_display {
        return tracing::info!("no display, so no window: use a browser, or labcade-term");
    }
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    let started = env::current_exe().and_then(|server| {
        let mut client =
            Command::new(server.with_file_name(format!("labcade{}", env::consts::EXE_SUFFIX)));
        client.args(["--server", &address.to_string()]).stdin(Stdio::null());
        client.args(lab_code.map(|code| format!("--code={code}"))).spawn()
    });
    match started {
        // Waiting keeps a closed client from lingering as a zombie process.
        Ok(mut client) => drop(thread::spawn(move || client.wait())),
        Err(error) => tracing::warn!("cannot start labcade: {error}"),
    }
}
