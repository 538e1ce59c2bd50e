//! Exchanges lines with a running program.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{ChildStdin, ChildStdout},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError},
    },
    thread,
    time::{Duration, Instant},
};

use labcade_frames::MAX_LINE_BYTES;

use crate::{Built, Cause, Stopped, log::Log, supervisor::Supervisor, workspace::Workspace};

/// A program that gives no answer for this long hangs.
pub const HANG: Duration = Duration::from_secs(10);
/// A program that has closed its output, or said that it crashed, gets this long to finish its log.
const EXIT_GRACE: Duration = Duration::from_secs(2);
/// A program that answers without reading its input is this many lines behind at most.
const MAX_UNREAD_LINES: usize = 64;
const CATCH_UP_PERIOD: Duration = Duration::from_millis(1);

/// A running program. Dropping it ends the process, and any that it started.
pub struct Process {
    supervisor: Supervisor,
    input: Option<SyncSender<String>>,
    output: Receiver<Result<String, Cause>>,
    patience: Duration,
    /// When the program began to owe an answer.
    asked: Instant,
    /// The time that this answer has been given beyond `patience`, on a busy machine.
    extra: Duration,
    /// How long other work has kept the program from a core, as far as that has been allowed for.
    starved: Duration,
    stopped: Option<Stopped>,
    _workspace: Arc<Workspace>,
}

impl Process {
    pub(crate) fn start(built: &Built) -> Result<Self, Stopped> {
        let start = || {
            let (supervisor, stdin, stdout) =
                Supervisor::start(&built.workspace, &built.launch, &built.place, built.echo)?;
            let (input, unwritten) = mpsc::sync_channel(MAX_UNREAD_LINES);
            let (read, output) = mpsc::sync_channel(1);
            let log = supervisor.log.clone();
            thread::Builder::new().spawn(move || write_lines(stdin, &unwritten))?;
            thread::Builder::new().spawn(move || read_lines(stdout, &read, &log))?;
            Ok(Self {
                supervisor,
                input: Some(input),
                output,
                patience: built.patience,
                asked: Instant::now(),
                extra: Duration::ZERO,
                starved: Duration::ZERO,
                stopped: None,
                _workspace: built.workspace.clone(),
            })
        };
        start().map_err(|error: io::Error| Stopped {
            cause: Cause::NotStarted(error.to_string()),
            log: String::new(),
        })
    }

    /// Sends a line, which has no line end, and starts the time that the answer may take. This waits
    /// only for a program that is far behind. If it has stopped, [`Process::receive`] says so.
    pub fn send(&mut self, line: &str) {
        (self.asked, self.extra) = (Instant::now(), Duration::ZERO);
        let mut line = format!("{line}\n");
        while let Some(input) = &self.input {
            match input.try_send(line) {
                Ok(()) => return,
                Err(TrySendError::Full(unsent)) if self.asked.elapsed() < self.patience => {
                    line = unsent;
                    thread::sleep(CATCH_UP_PERIOD);
                }
                Err(_) => break,
            }
        }
        (self.input, self.asked) = (None, Instant::now());
    }

    /// Waits for the next line. All the lines of one answer share one allowance of time.
    ///
    /// # Errors
    /// Fails if the program has ended, hangs, or is over a limit. Every later call fails likewise.
    pub fn receive(&mut self) -> Result<String, Stopped> {
        loop {
            if let Some(line) = self.receive_within(self.patience + self.extra)? {
                return Ok(line);
            }
            // A verdict must not depend on what else the machine is running.
            let lost = self.take_lost_time();
            if lost < self.patience / 10 || self.extra >= 5 * self.patience {
                let cause = self.supervisor.finish(Duration::ZERO);
                return Err(self.record(cause.unwrap_or(Cause::Hang(self.patience))));
            }
            self.extra += lost.min(self.patience);
        }
    }

    /// Waits for the next line until this long after the last [`Process::send`]. Returns `None`
    /// once that time has passed, and leaves the program running.
    ///
    /// # Errors
    /// Fails if the program has ended or is over a limit. Every later call fails likewise.
    pub fn receive_within(&mut self, allowance: Duration) -> Result<Option<String>, Stopped> {
        if let Some(stopped) = &self.stopped {
            return Err(stopped.clone());
        }
        let Some(left) = allowance.checked_sub(self.asked.elapsed()) else { return Ok(None) };
        match self.output.recv_timeout(left) {
            Ok(Ok(line)) => Ok(Some(line)),
            Ok(Err(cause)) => Err(self.stop(cause)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => {
                let cause = self.supervisor.finish(EXIT_GRACE);
                Err(self.record(cause.unwrap_or(Cause::ClosedOutput)))
            }
        }
    }

    /// Returns how long a sandboxed program has had to wait for a core since the last call.
    pub fn take_lost_time(&mut self) -> Duration {
        let starved = self.supervisor.monitor.as_ref().map(|it| it.starved()).unwrap_or_default();
        starved.saturating_sub(std::mem::replace(&mut self.starved, starved))
    }

    /// Ends the program because of something that it sent.
    pub fn stop(&mut self, cause: Cause) -> Stopped {
        let has_crashed = matches!(cause, Cause::Crashed { .. });
        self.input = None;
        self.supervisor.finish(if has_crashed { EXIT_GRACE } else { Duration::ZERO });
        self.record(cause)
    }

    /// Closes the program's input, and gives it a moment to end by itself.
    pub fn close(&mut self) {
        self.input = None;
        self.supervisor.finish(EXIT_GRACE);
    }

    fn record(&mut self, cause: Cause) -> Stopped {
        // The end of a flood says nothing, and differs from run to run.
        let log = if matches!(cause, Cause::Output(_)) { String::new() } else { self.log() };
        let limit = self.supervisor.monitor.as_ref().and_then(|it| it.explain(&cause, &log));
        self.stopped.get_or_insert(Stopped { cause: limit.unwrap_or(cause), log }).clone()
    }

    /// Returns true if the process has ended, though some of its lines may still be unread.
    pub fn has_ended(&self) -> bool {
        self.supervisor.has_ended()
    }

    /// Returns why the program stopped, once a call has failed.
    pub fn stopped(&self) -> Option<&Stopped> {
        self.stopped.as_ref()
    }

    /// Returns the last lines of the program's standard error.
    pub fn log(&self) -> String {
        self.supervisor.log.tail()
    }
}

fn write_lines(mut stdin: ChildStdin, lines: &Receiver<String>) {
    let _ = lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes()));
}

fn read_lines(stdout: ChildStdout, lines: &SyncSender<Result<String, Cause>>, log: &Log) {
    let mut stdout = BufReader::with_capacity(64 << 10, stdout);
    let mut has_spoken = false;
    loop {
        let mut bytes = Vec::new();
        let room = MAX_LINE_BYTES as u64 + 2;
        if !(&mut stdout).take(room).read_until(b'\n', &mut bytes).is_ok_and(|count| count > 0) {
            return;
        }
        if bytes.len() as u64 == room && !bytes.ends_with(b"\n") {
            let cause = format!("it is over {} KiB long", MAX_LINE_BYTES >> 10);
            let _ = lines.send(Err(Cause::BadLine(cause)));
            return;
        }
        let text = String::from_utf8_lossy(&bytes);
        let line = text.trim_start_matches('\u{feff}').trim();
        // A program may print before its kit has taken over standard output.
        has_spoken = has_spoken || line.starts_with('{') && line.contains("\"type\"");
        if !has_spoken {
            bytes.chunks(1_000).for_each(|part| log.push(part));
        } else if !line.is_empty() && lines.send(Ok(line.to_owned())).is_err() {
            return;
        }
    }
}
