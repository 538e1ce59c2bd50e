//! The worker that `serve --workers` keeps running beside the server, in a process of its own.

use std::{
    fs,
    io::{self, Write},
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    path::{Path, PathBuf},
    process::Stdio,
    time::Duration,
};

use labcade_lab::{Lab, staff::NewStaff};
use labcade_storage::store::{coursework::Role, private_file};

const TOKEN_FILE: &str = "worker-token";
/// A worker that was killed is started again after this long.
const RESTART_PAUSE: Duration = Duration::from_secs(2);

/// How the server starts its own worker.
pub struct LocalWorker {
    server: SocketAddr,
    token_file: PathBuf,
    jobs: u8,
}

impl LocalWorker {
    /// Gives the worker a token, unless the one in the data folder still works.
    pub fn prepare(lab: &Lab, data: &Path, mut server: SocketAddr, jobs: u8) -> io::Result<Self> {
        let token_file = data.join(TOKEN_FILE);
        if lab.staff.with_token(&fs::read_to_string(&token_file).unwrap_or_default()).is_none() {
            let name = format!("Worker on {:.60}", gethostname::gethostname().to_string_lossy());
            let added =
                lab.staff.add(&NewStaff { name, role: Role::Worker }).map_err(io::Error::other)?;
            writeln!(private_file().truncate(true).open(&token_file)?, "{}", added.token)?;
        }
        if server.ip().is_unspecified() {
            server.set_ip(if server.is_ipv4() {
                Ipv4Addr::LOCALHOST.into()
            } else {
                Ipv6Addr::LOCALHOST.into()
            });
        }
        Ok(Self { server, token_file, jobs })
    }

    /// Runs the worker on a thread of its own, until it stops by itself or the server exits.
    pub fn keep_running(self) {
        std::thread::spawn(move || {
            loop {
                match self.run_once() {
                    // It has said why, as when the machine has no sandbox or its token is revoked.
                    Ok(Some(1)) => return tracing::error!("the server's worker has stopped"),
                    Ok(_) => std::thread::sleep(RESTART_PAUSE),
                    Err(error) => {
                        return tracing::error!("cannot start the server's worker: {error}");
                    }
                }
            }
        });
    }

    /// Returns the worker's exit status. It exits when its input closes, however the server ends.
    fn run_once(&self) -> io::Result<Option<i32>> {
        let mut command = std::process::Command::new(std::env::current_exe()?);
        command.args([
            "worker",
            &format!("http://{}", self.server),
            "--until-input-ends",
            "--jobs",
        ]);
        command.arg(self.jobs.to_string()).arg("--token-file").arg(&self.token_file);
        let mut child = command
            .env_remove("LABCADE_ADMIN_TOKEN")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()?;
        let _input = child.stdin.take();
        Ok(child.wait()?.code())
    }
}
